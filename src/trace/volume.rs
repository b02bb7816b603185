//! Light that is gathered along a ray.
//!
//! Shading owns a [`Medium`], and the tracer hands it the interpolant of each step. The medium
//! leaves what it glows and hides between one crossing and the next. The tracer only stores that.

use crate::color::Linear;
use crate::geodesic::rk45::Curve;
use crate::geodesic::separated::{Chart, RayStep, Separated, TIMED};
use crate::kerr::BlackHole;
use crate::lanes::{InstructionSet, Kernel, MAX_LANES, Mask, Real};

/// What lies behind less transmission than this is not gathered.
const OPAQUE: f64 = 2e-4;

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
    /// The length that the next piece may have.
    pub pace: V,
}

/// One step of a packet of rays, at the precision that light needs.
pub struct Stride {
    hole: BlackHole,
    instructions: InstructionSet,
    lanes: usize,
    curves: [[Row; 5]; TIMED],
    /// The step's size, then E, L, the frequency, and the chart's two numbers.
    constants: [Row; 6],
}

/// How far a packet of rays has got, and what it has gathered.
pub struct Passage {
    fraction: Row,
    angle: Row,
    pace: Row,
    /// The transmission from the camera.
    clear: Row,
    /// The light and the transmission since the last crossing.
    veil: [Row; 4],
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
        for (variable, rows) in curves.iter_mut().enumerate().take(N) {
            for (stored, coefficient) in rows.iter_mut().zip(step.curve(variable).0) {
                *stored = row(coefficient);
            }
        }
        let (photon, chart) = (&rays.photon, &rays.chart);
        let constants = [
            row(step.size),
            row(photon.energy),
            row(photon.momentum),
            row(rays.frequency()),
            row(chart.leg),
            row(chart.by_parts),
        ];
        Self { hole: photon.hole, instructions, lanes: V::LANES, curves, constants }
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
            veil: [zeros, zeros, zeros, ones],
        }
    }

    pub(super) fn begin_stride(&mut self) {
        self.fraction = [0.0; MAX_LANES];
    }

    /// Takes what one ray has gathered since this was last called, with what it hides as alpha.
    pub(super) fn take(&mut self, lane: usize) -> Linear {
        let [red, green, blue, clear] = std::array::from_fn(|channel| {
            std::mem::replace(&mut self.veil[channel][lane], if channel == 3 { 1.0 } else { 0.0 })
        });
        Linear([
            red,
            green,
            blue,
            if f64::from(self.clear[lane]) > OPAQUE { 1.0 - clear } else { 1.0 },
        ])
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
        let Passage { fraction, angle, pace, clear, veil } = &mut *self.passage;
        let [red, green, blue, through] = veil;
        let mut rows = [fraction, angle, pace, clear, red, green, blue, through];
        let mut state = [zero; 8];
        let mut constants = [zero; 6];
        let mut curves = [Curve([zero; 5]); TIMED];
        for i in 0..state.len() {
            state[i] = load(zero, rows[i], first);
        }
        let [mut at, mut angle, mut pace, mut clear, red, green, blue, mut through] = state;
        let mut light = [red, green, blue];
        let until = load(zero, self.until, first);
        if !(at.lt(until) & clear.above(OPAQUE)).any() {
            return;
        }
        for (value, row) in constants.iter_mut().zip(&stride.constants) {
            *value = load(zero, row, first);
        }
        for (curve, rows) in curves.iter_mut().zip(&stride.curves) {
            for (coefficient, row) in curve.0.iter_mut().zip(rows) {
                *coefficient = load(zero, row, first);
            }
        }
        let [size, energy, momentum, frequency, leg, by_parts] = constants;
        let chart = Chart { hole: stride.hole, leg, by_parts };

        loop {
            let live = at.lt(until) & clear.above(OPAQUE);
            if !live.any() {
                break;
            }
            let part = V::select(live, (pace / size).at_least(1e-6).min(until - at), zero);
            let mut piece = Piece {
                y: [zero; TIMED],
                chart,
                length: part * size,
                energy,
                momentum,
                frequency,
                angle,
            };
            for (value, curve) in piece.y.iter_mut().zip(&curves) {
                *value = curve.at(part * 0.5 + at);
            }
            let sample = self.substance.sample(&piece, live);
            for (sum, added) in light.iter_mut().zip(sample.light) {
                *sum = V::select(live, added.mul_add(through, *sum), *sum);
            }
            let transmission = V::select(live, sample.transmission, zero + 1.0);
            (through, clear) = (through * transmission, clear * transmission);
            pace = V::select(live, sample.pace, pace);
            angle = V::select(live, piece.length.mul_add(frequency, angle), angle);
            at = V::select(part.lt(until - at), at + part, until.max(at));
        }
        for (row, value) in
            rows.iter_mut().zip([at, angle, pace, clear, light[0], light[1], light[2], through])
        {
            store(value, row, first);
        }
    }
}
