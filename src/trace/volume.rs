//! Light that is gathered along a ray.
//!
//! Shading owns a [`Medium`], and the tracer hands it the interpolant of each step. The medium
//! leaves what it glows and hides between one crossing and the next. The tracer only stores that.

use crate::color::Linear;
use crate::geodesic::rk45::{Curve, unrolled};
use crate::geodesic::separated::{Chart, DN_Z, N_Z, RayStep, Separated, TIMED};
use crate::kerr::BlackHole;
use crate::lanes::{InstructionSet, Kernel, MAX_LANES, Mask, Real};

/// What lies behind less transmission than this is not gathered.
const OPAQUE: f64 = 2e-4;

/// A piece goes this part of the way to a substance that is ahead. It must never step over it.
const APPROACH: f64 = 0.6;

type Row = [f32; MAX_LANES];

/// Something that rays pass through.
pub trait Medium: Sync {
    /// Follows each ray of a stride from where it has got to, up to the fraction `until`.
    fn advance(&self, stride: &Stride, until: &Row, passage: &mut Passage);
}

/// A medium that glows and absorbs.
pub trait Substance: Sync {
    /// What a short `piece` of each `live` ray does. Mark it `#[inline(always)]`.
    fn sample<V: Real>(&self, piece: &Piece<V>, live: V::Mask) -> Sample<V>;
}

/// A short piece of a ray.
pub struct Piece<V: Real> {
    /// The state in its middle, as in [`crate::geodesic::separated`].
    pub y: [V; TIMED],
    pub chart: Chart<V>,
    /// Its length in Mino time.
    pub length: V,
    pub energy: V,
    pub momentum: V,
    /// About how fast the ray turns about the hole, and how far it has since the camera.
    pub frequency: V,
    pub angle: V,
}

pub struct Sample<V> {
    /// The light that leaves the piece toward the camera.
    pub light: [V; 3],
    pub transmission: V,
    /// The length that a piece may have within the substance.
    pub pace: V,
    /// About the least length from this piece's middle to the substance, which is not above 0 within it.
    pub clearance: V,
}

impl<V: Real> Piece<V> {
    /// About how fast cosθ changes. It has a term for a ray that is turning and has no such speed yet.
    #[inline(always)]
    pub fn rising(&self) -> V {
        (self.y[DN_Z].square() + (self.y[N_Z] * self.frequency).square()).sqrt()
    }
}

impl<V: Real> Sample<V> {
    /// A piece with nothing in it.
    #[inline(always)]
    pub fn empty(pace: V, clearance: V) -> Self {
        Self { light: [pace.zero(); 3], transmission: pace.splat(1.0), pace, clearance }
    }
}

/// One step of a packet of rays, at the precision that light needs.
pub struct Stride {
    hole: BlackHole,
    instructions: InstructionSet,
    lanes: usize,
    curves: [[Row; 5]; TIMED],
    size: Row,
    energy: Row,
    momentum: Row,
    frequency: Row,
    leg: Row,
    by_parts: Row,
}

/// How far a packet of rays has got, and what it has gathered: in rows, or in one vector of each.
pub struct Passage<T = Row> {
    /// The part of the stride that is done.
    fraction: T,
    angle: T,
    pace: T,
    /// The transmission from the camera.
    clear: T,
    /// The light and the transmission since the last crossing.
    light: [T; 3],
    through: T,
}

#[inline(always)]
pub(super) fn row<V: Real>(values: V) -> Row {
    let mut row = [0.0; MAX_LANES];
    store(values, &mut row, 0);
    row
}

#[inline(always)]
fn store<V: Real>(values: V, row: &mut Row, first: usize) {
    for (lane, value) in row[first..][..V::LANES].iter_mut().enumerate() {
        *value = values.lane(lane) as f32;
    }
}

#[inline(always)]
fn load<V: Real>(zero: V, row: &Row, first: usize) -> V {
    let values = &row[first..][..V::LANES];
    zero.fill(|lane| values[lane].into())
}

impl Stride {
    #[inline(always)]
    pub(super) fn new<V: Real, const N: usize>(
        rays: &Separated<V>,
        step: &RayStep<V, N>,
        instructions: InstructionSet,
    ) -> Self {
        let mut curves = [[[0.0; MAX_LANES]; 5]; TIMED];
        // A loop would index the step, which would then be kept whole in memory for every scene.
        unrolled!(variable < N => {
            let [c0, c1, c2, c3, c4] = step.curve(variable).0;
            curves[variable] = [row(c0), row(c1), row(c2), row(c3), row(c4)];
        });
        let (photon, chart) = (&rays.photon, &rays.chart);
        Self {
            hole: photon.hole,
            instructions,
            lanes: V::LANES,
            curves,
            size: row(step.size),
            energy: row(photon.energy),
            momentum: row(photon.momentum),
            frequency: row(rays.frequency()),
            leg: row(chart.leg),
            by_parts: row(chart.by_parts),
        }
    }
}

impl Passage {
    pub(super) fn new() -> Self {
        let (zeros, ones) = ([0.0; MAX_LANES], [1.0; MAX_LANES]);
        Self {
            fraction: zeros,
            angle: zeros,
            pace: zeros,
            clear: ones,
            light: [zeros; 3],
            through: ones,
        }
    }

    pub(super) fn begin_stride(&mut self) {
        self.fraction = [0.0; MAX_LANES];
    }

    /// Takes what one ray has gathered since this was last called, with what it hides as alpha.
    pub(super) fn take(&mut self, lane: usize) -> Linear {
        let [red, green, blue] = self.light.each_mut().map(|row| std::mem::take(&mut row[lane]));
        let through = std::mem::replace(&mut self.through[lane], 1.0);
        let is_opaque = f64::from(self.clear[lane]) <= OPAQUE;
        Linear([red, green, blue, if is_opaque { 1.0 } else { 1.0 - through }])
    }

    #[inline(always)]
    fn load<V: Real>(&self, zero: V, first: usize) -> Passage<V> {
        let [red, green, blue] = &self.light;
        Passage {
            fraction: load(zero, &self.fraction, first),
            angle: load(zero, &self.angle, first),
            pace: load(zero, &self.pace, first),
            clear: load(zero, &self.clear, first),
            light: [load(zero, red, first), load(zero, green, first), load(zero, blue, first)],
            through: load(zero, &self.through, first),
        }
    }

    #[inline(always)]
    fn store<V: Real>(&mut self, lanes: &Passage<V>, first: usize) {
        store(lanes.fraction, &mut self.fraction, first);
        store(lanes.angle, &mut self.angle, first);
        store(lanes.pace, &mut self.pace, first);
        store(lanes.clear, &mut self.clear, first);
        for (&values, row) in lanes.light.iter().zip(&mut self.light) {
            store(values, row, first);
        }
        store(lanes.through, &mut self.through, first);
    }
}

impl<V: Real> Passage<V> {
    /// The rays that have yet to reach a fraction, and can still be seen.
    #[inline(always)]
    fn short_of(&self, until: V) -> V::Mask {
        self.fraction.lt(until) & self.clear.above(OPAQUE)
    }

    #[inline(always)]
    fn gather(&mut self, sample: Sample<V>, length: V, live: V::Mask) {
        for (sum, added) in self.light.iter_mut().zip(sample.light) {
            *sum = V::select(live, added.mul_add(self.through, *sum), *sum);
        }
        self.through = V::select(live, self.through * sample.transmission, self.through);
        self.clear = V::select(live, self.clear * sample.transmission, self.clear);
        let ahead = (sample.clearance - length * 0.5) * APPROACH;
        self.pace = V::select(live, ahead.max(sample.pace), self.pace);
    }
}

impl<S: Substance> Medium for S {
    fn advance(&self, stride: &Stride, until: &Row, passage: &mut Passage) {
        stride.instructions.run_single(&mut March { substance: self, stride, until, passage });
    }
}

/// The midpoint rule, in pieces whose length the substance chooses. Those lengths change smoothly
/// from one ray to the next, so the picture has neither noise nor bands.
struct March<'a, S> {
    substance: &'a S,
    stride: &'a Stride,
    until: &'a Row,
    passage: &'a mut Passage,
}

impl<S: Substance> Kernel for March<'_, S> {
    #[inline(always)]
    fn run<V: Real>(&mut self, zero: V) {
        for first in (0..self.stride.lanes).step_by(V::LANES) {
            self.march(zero, first);
        }
    }
}

impl<S: Substance> March<'_, S> {
    #[inline(always)]
    fn march<V: Real>(&mut self, zero: V, first: usize) {
        let stride = self.stride;
        let mut rays = self.passage.load(zero, first);
        let until = load(zero, self.until, first);
        let mut live = rays.short_of(until);
        if !live.any() {
            return;
        }
        let mut curves = [Curve([zero; 5]); TIMED];
        for (curve, rows) in curves.iter_mut().zip(&stride.curves) {
            for (coefficient, row) in curve.0.iter_mut().zip(rows) {
                *coefficient = load(zero, row, first);
            }
        }
        let size = load(zero, &stride.size, first);
        let (leg, by_parts) = (load(zero, &stride.leg, first), load(zero, &stride.by_parts, first));
        let mut piece = Piece {
            y: [zero; TIMED],
            chart: Chart { hole: stride.hole, leg, by_parts },
            length: zero,
            energy: load(zero, &stride.energy, first),
            momentum: load(zero, &stride.momentum, first),
            frequency: load(zero, &stride.frequency, first),
            angle: zero,
        };

        while live.any() {
            let left = until - rays.fraction;
            let part = V::select(live, (rays.pace / size).at_least(1e-6).min(left), zero);
            for (value, curve) in piece.y.iter_mut().zip(&curves) {
                *value = curve.at(part * 0.5 + rays.fraction);
            }
            (piece.length, piece.angle) = (part * size, rays.angle);
            rays.gather(self.substance.sample(&piece, live), piece.length, live);
            rays.angle =
                V::select(live, piece.length.mul_add(piece.frequency, rays.angle), rays.angle);
            rays.fraction =
                V::select(part.lt(left), rays.fraction + part, until.max(rays.fraction));
            live = rays.short_of(until);
        }
        self.passage.store(&rays, first);
    }
}
