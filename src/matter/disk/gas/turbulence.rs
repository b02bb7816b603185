//! The disk's turbulence: fractal noise in (ln r, φ, cosθ) that the orbit carries.
//!
//! One pattern that turned with the gas would wind up into rings. Here each octave's lattice is a nest of rings,
//! each of which turns whole at its own orbit's rate. Neighbors slide past each other, so an eddy is torn up in
//! the time that shear would take to do it, and the pattern never ages.

use std::f64::consts::TAU;
use std::ops::Range;

use super::octaves::{OCTAVES, Octave};
use crate::kernel::math::{self, smoothstep};
use crate::kernel::random::hash;
use crate::kernel::{Bundle, Real, SoaBuffer, UniformIndex, Vector, inlined, record, repeat, when};
use crate::kerr::{BlackHole, GasFlow};
use crate::matter::disk::Disk;
use crate::matter::disk::footprint::DiskFootprint;
use crate::matter::noise::{NoiseSample, SLOPE_SCALE, gradient_noise, lowpass_gain};

/// An octave of which a footprint leaves less than this is left out.
const MIN_LOWPASS_GAIN: f64 = 0.1;
/// An octave is nearly linear over this part of a cell.
const LINEAR_CELL_FRACTION: f64 = 0.3;
/// The cells by which a ring's lattice rises in one orbit, so that even the ring's own gas keeps changing.
const EVOLUTION_RATE: f64 = 0.8;
/// Heat lies along ridges, where an octave of the density is 0. The variance that rounds their crests, and the mean
/// and the standard deviation of √(n² + that) for a normal n.
const RIDGE_ROUNDING: f64 = 0.1;
const RIDGE_MEAN: f64 = 0.893;
const RIDGE_SIGMA: f64 = 0.55;

/// A pattern repeats after this many of the inner edge's orbits unless the scene says otherwise, so that `f32`
/// can count its turns. Its end fades into its start for up to this many, and for no more than half of itself, since a fade takes twice the work.
const MAX_PERIOD_ORBITS: f64 = 512.0;
const CROSSFADE_ORBITS: f64 = 16.0;

record! {
    /// A place in the gas, and the footprint over which it is seen.
    pub struct SamplePoint<V> {
        ln_r: V,
        phi: V,
        /// cosθ.
        cos_theta: V,
        /// From the picture's time.
        time: V,
        /// The footprint's variance in ln r and in height together, its covariance, and its variance in φ.
        covariance: Vector<V>,
    }
}

impl<V: Real> SamplePoint<V> {
    #[inline(always)]
    pub fn from_footprint(spot: &DiskFootprint<V>) -> Self {
        let [Vector([dr_a, dphi_a]), Vector([dr_b, dphi_b])] = spot.axes;
        let (radial, around) = (Vector([dr_a, dr_b]) * spot.r.recip(), Vector([dphi_a, dphi_b]));
        Self {
            ln_r: math::ln(spot.r.at_least(1e-3)),
            phi: spot.phi,
            cos_theta: spot.r.zero(),
            time: spot.time,
            covariance: Vector([
                radial.length_squared(),
                radial.dot(around),
                around.length_squared(),
            ]),
        }
    }
}

record! {
    /// Four fields with no correlation. Unfiltered, each has a mean of 0 and a variance of 1.
    pub struct TurbulenceSample<V> {
        density: V,
        dust: V,
        temperature: V,
        /// How steeply the density rises outward, which turns a cloud toward the center.
        slope: V,
        /// The variance that the footprint has averaged away: of the density, and of each other field.
        unresolved_density: V,
        unresolved_detail: V,
    }
}

#[derive(Clone, Debug)]
pub struct Turbulence {
    flow: GasFlow,
    octaves: SoaBuffer<Octave>,
    period: f64,
    /// For how long the end of a period fades into its start.
    crossfade: f64,
    /// The picture's time, within half a period of 0.
    time: f64,
    seed: u32,
}

impl Turbulence {
    pub fn new(disk: &Disk, hole: BlackHole, time: f64) -> Self {
        let flow = GasFlow::new(hole);
        // A power of two stays as it is while keyframes move the edge a little.
        let orbit = flow.period(disk.edges.inner).log2().round().exp2();
        let longest = MAX_PERIOD_ORBITS * orbit;
        let period = disk.gas.period.map_or(longest, |period| period / (period / longest).ceil());
        Self {
            flow,
            octaves: Octave::table(disk.gas.stretch),
            period,
            crossfade: (period / 2.0).min(CROSSFADE_ORBITS * orbit),
            time: time - period * (time / period).round(),
            seed: hash(0.0.to_int() + disk.gas.seed).into(),
        }
    }

    /// The weather at each `live` parcel. Given the weather so far, `wanted` says from 1 to 0 how much finer octaves
    /// could still matter.
    #[inline(always)]
    pub fn sample<V: Real>(
        &self,
        parcel: &SamplePoint<V>,
        live: V::Mask,
        wanted: impl Fn(&TurbulenceSample<V>) -> V,
    ) -> TurbulenceSample<V> {
        self.add_octaves(OctaveSum::new(parcel), 0..OCTAVES, parcel, live, wanted).noise
    }

    /// How many octaves are so coarse that they are nearly linear over a distance in ln r.
    pub fn linear_octaves(&self, distance: f64) -> usize {
        (0..OCTAVES)
            .take_while(|&index| {
                self.octaves.host_get(index).frequency * distance < LINEAR_CELL_FRACTION
            })
            .count()
    }

    /// Adds some octaves to a sum of those before them.
    #[inline(always)]
    pub fn add_octaves<V: Real>(
        &self,
        mut sum: OctaveSum<V>,
        octaves: Range<usize>,
        parcel: &SamplePoint<V>,
        live: V::Mask,
        wanted: impl Fn(&TurbulenceSample<V>) -> V,
    ) -> OctaveSum<V> {
        let heed = wanted(&sum.noise);
        when!(live & heed.above(0.0) => [sum] { sum = self.octave_loop((sum, heed), octaves, parcel, live, wanted) });
        sum
    }

    /// The same, given the `heed` that the first of them is to get.
    #[inline(always)]
    fn octave_loop<V: Real>(
        &self,
        (mut sum, mut heed): (OctaveSum<V>, V),
        octaves: Range<usize>,
        parcel: &SamplePoint<V>,
        live: V::Mask,
        wanted: impl Fn(&TurbulenceSample<V>) -> V,
    ) -> OctaveSum<V> {
        let zero = parcel.ln_r.zero();
        // The light left in some period, and may have left as that one fades into the next or the last.
        let periods = (parcel.time + self.time) * (1.0 / self.period);
        let (own, part) = (periods.round(), periods - periods.round());
        let joined = smoothstep((part.abs() - 0.5) * (self.period / self.crossfade) + 0.5);
        let clock = own * -self.period + self.time;

        let rings_of = inlined!(|index: V, place: Vector<V>| {
            let rings = self.lattice_point(
                &self.octaves.get(UniformIndex::new(index)),
                place,
                parcel.covariance,
            );
            LatticePoint {
                lowpass_gain: rings.lowpass_gain.zero_unless(index.below(octaves.end as f64)),
                ..rings
            }
        });
        let first = zero + octaves.start as f64;
        let mut rings = rings_of(first, sum.position);
        repeat!(in index from first, while live & rings.lowpass_gain.above(0.0) & heed.above(0.0) => [sum, rings, heed] {
            // The next rings are found first, so that the processor has work while it waits for this octave.
            let (octave, next) = (self.octaves.get(UniformIndex::new(index)), rings_of(index + 1.0, sum.position + sum.pending_warp));
            let mut grain = self.octave_noise(&octave, &rings, clock, parcel.time);
            when!(live & joined.above(0.0) => [grain] {
                let other = self.octave_noise(&octave, &rings, clock - math::copy_sign(zero + self.period, part), parcel.time);
                grain = grain.scaled((-joined + 1.0).sqrt()).add_scaled(other, joined.sqrt());
            });
            sum = sum.with_octave(&octave, grain, rings.lowpass_gain, heed);
            (rings, heed) = (next, wanted(&sum.noise));
        });
        sum
    }

    #[inline(always)]
    fn lattice_point<V: Real>(
        &self,
        octave: &Octave<V>,
        Vector([ln_r, phi, height]): Vector<V>,
        blur: Vector<V>,
    ) -> LatticePoint<V> {
        let radial = ln_r.mul_add(octave.frequency, octave.radial_offset);
        let rate = inlined!(|ring: V| {
            self.flow.angular_velocity_from_r_three_halves(math::approx_exp2(
                (ring - octave.radial_offset) * octave.log2_period_step,
            )) * (1.0 / TAU)
        });
        LatticePoint {
            radial,
            turns: ln_r.mul_add(octave.shear, phi) * (1.0 / TAU),
            vertical: height * octave.frequency,
            rates: [rate(radial.floor()), rate(radial.floor() + 1.0)],
            lowpass_gain: lowpass_gain(octave.variance_weights.dot(blur))
                * (1.0 + MIN_LOWPASS_GAIN)
                - MIN_LOWPASS_GAIN,
        }
    }

    /// One octave, a `time` after the `clock`.
    #[inline(always)]
    fn octave_noise<V: Real>(
        &self,
        octave: &Octave<V>,
        rings: &LatticePoint<V>,
        clock: V,
        time: V,
    ) -> NoiseSample<V> {
        let on_ring = inlined!(|ring: V, rate: V| {
            // The clock's many turns must not take the digits of the delay's few.
            let (early, late) = (rate * clock, rate * time);
            let risen = (early + late)
                .mul_add(ring.constant(EVOLUTION_RATE), ring * math::INVERSE_GOLDEN_RATIO);
            [rings.turns - (early - early.round() + late), rings.vertical + risen]
        });
        let first = rings.radial.floor();
        let places = [on_ring(first, rings.rates[0]), on_ring(first + 1.0, rings.rates[1])];
        gradient_noise(
            octave.frequency.to_bits() + self.seed,
            rings.radial,
            places,
            octave.cells_around,
        )
    }
}

record! {
    /// Where a parcel is among the rings of an octave.
    struct LatticePoint<V> {
        /// In cells across them, turns around them and cells up, before they have moved.
        radial: V,
        turns: V,
        vertical: V,
        /// The turns in an M of the ring before it, and of the one after.
        rates: [V; 2],
        /// The part of the octave that its footprint leaves.
        lowpass_gain: V,
    }
}

record! {
    /// The weather from the first few octaves.
    pub struct OctaveSum<V> {
        noise: TurbulenceSample<V>,
        /// The parcel's (ln r, φ, cosθ), as all but the last have displaced it, and the last one's push.
        position: Vector<V>,
        pending_warp: Vector<V>,
        /// The rise of the density in a unit of ln r.
        density_gradient: V,
    }
}

impl<V: Real> OctaveSum<V> {
    #[inline(always)]
    pub fn new(parcel: &SamplePoint<V>) -> Self {
        let (zero, one) = (parcel.ln_r.zero(), parcel.ln_r.one());
        Self {
            noise: TurbulenceSample {
                unresolved_density: one,
                unresolved_detail: one,
                ..TurbulenceSample::filled(zero)
            },
            position: Vector([parcel.ln_r, parcel.phi, parcel.cos_theta]),
            pending_warp: Vector::filled(zero),
            density_gradient: zero,
        }
    }

    /// The same a step away, over which its octaves are [linear](Turbulence::linear_octaves).
    #[inline(always)]
    pub fn extrapolated(mut self, step: Vector<V>) -> Self {
        self.noise.density = self.density_gradient.mul_add(step[0], self.noise.density);
        Self { position: self.position + step, ..self }
    }

    /// With another octave, of which this part is `left`. The density takes only so much `heed` of it.
    #[inline(always)]
    fn with_octave(
        self,
        octave: &Octave<V>,
        NoiseSample { value, secondary: dust, slope }: NoiseSample<V>,
        left: V,
        heed: V,
    ) -> Self {
        let (before, Vector([main, detail])) = (self.noise, octave.amplitudes * left);
        let ridge = ((value.square() + RIDGE_ROUNDING).sqrt() - RIDGE_MEAN) * (-1.0 / RIDGE_SIGMA);
        // Ridges are half as wide as the octave, and fade sooner.
        Self {
            noise: TurbulenceSample {
                density: value.mul_add(main * heed, before.density),
                unresolved_density: before.unresolved_density - main.square(),
                ..before.add_scaled(
                    TurbulenceSample {
                        dust,
                        temperature: ridge * left,
                        slope,
                        unresolved_detail: -detail,
                        ..before
                    },
                    detail,
                )
            },
            position: self.position + self.pending_warp,
            pending_warp: octave.warp * (value * left),
            density_gradient: slope
                .mul_add(main * heed * octave.frequency * SLOPE_SCALE, self.density_gradient),
        }
    }
}
