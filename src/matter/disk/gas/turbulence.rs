//! The disk's turbulence: fractal gradient noise in (ln r, φ, cosθ), with domain warping, advected by the orbiting gas.
//!
//! A fixed pattern under differential rotation would wind up into circles. Here the lattice of each
//! [octave](super::octaves) is a set of concentric *rings*, each of which rotates rigidly at its own orbit's rate.
//! Neighboring rings slide past each other, so an eddy is torn up in the time that shear would take, and the pattern's
//! statistics never change. This scheme is our own.
//!
//! Octaves are summed from coarse to fine, and each is faded by a low-pass gain for the *footprint*, a ray's Gaussian
//! filter. The sum stops where the footprint cannot resolve the next octave, or where the caller says that the rest
//! cannot matter. The variance that is left out is returned as *unresolved*, so that shading can restore its mean
//! effect. This runs in a [compute kernel](crate::kernel): `V` is one float per SIMD lane, and `live` masks the lanes
//! in use. `when!` is a masked `if`, `repeat!` is a masked loop, and `inlined!` inlines a closure.

use std::f64::consts::TAU;
use std::ops::Range;

use super::octaves::{OCTAVES, Octave};
use crate::kernel::math::{self, smoothstep};
use crate::kernel::random::hash;
use crate::kernel::{
    Bundle as _, Real, SoaBuffer, UniformIndex, Vector, inlined, record, repeat, when,
};
use crate::kerr::{BlackHole, GasFlow};
use crate::matter::disk::Disk;
use crate::matter::disk::footprint::DiskFootprint;
use crate::matter::noise::{NoiseSample, SLOPE_SCALE, gradient_noise, lowpass_gain};

/// An octave is dropped where its low-pass gain is under this. The gain is rescaled to reach 0 there, with no jump.
const MIN_LOWPASS_GAIN: f64 = 0.1;
/// An octave is nearly linear over this fraction of a cell.
const LINEAR_CELL_FRACTION: f64 = 0.3;
/// The cells by which a ring's lattice scrolls vertically in one orbit, so that the pattern changes even along a ring.
const EVOLUTION_RATE: f64 = 0.8;
/// The temperature is ridged noise, with its crests where an octave's value n is 0. A ridge is −√(n² + this), which
/// rounds the crest.
const RIDGE_ROUNDING: f64 = 0.1;
/// The mean of √(n² + [`RIDGE_ROUNDING`]), for a standard normal n.
const RIDGE_MEAN: f64 = 0.893;
/// The standard deviation of √(n² + [`RIDGE_ROUNDING`]), for a standard normal n.
const RIDGE_SIGMA: f64 = 0.55;

/// The longest period of the pattern, in orbits of the inner edge, so that `f32` can count its turns. A scene's own
/// period is divided into equal parts that are no longer.
const MAX_PERIOD_ORBITS: f64 = 512.0;
/// The end of a period is cross-faded into its start over at most this many orbits, and at most half of the period. A
/// cross-fade takes twice the work.
const CROSSFADE_ORBITS: f64 = 16.0;

record! {
    /// A point in the gas at one time, with the footprint over which the noise is filtered there.
    pub struct SamplePoint<V> {
        ln_r: V,
        /// The azimuth in radians, with the camera's azimuth added.
        phi: V,
        cos_theta: V,
        /// The time of emission less the animation frame's time, in units of the hole's mass M.
        time: V,
        /// The footprint's second moments: var(ln r) + var(cosθ), cov(ln r, φ) and var(φ).
        covariance: Vector<V>,
    }
}

impl<V: Real> SamplePoint<V> {
    /// The point in the equatorial plane at the center of a footprint on the flat disk. Its `axes` are the changes of
    /// (r, φ) over one standard deviation.
    #[inline(always)]
    pub fn from_footprint(footprint: &DiskFootprint<V>) -> Self {
        let [Vector([dr_a, dphi_a]), Vector([dr_b, dphi_b])] = footprint.axes;
        let (radial, azimuthal) =
            (Vector([dr_a, dr_b]) * footprint.r.recip(), Vector([dphi_a, dphi_b]));
        Self {
            ln_r: math::ln(footprint.r.at_least(1e-3)),
            phi: footprint.phi,
            cos_theta: footprint.r.zero(),
            time: footprint.time,
            covariance: Vector([
                radial.length_squared(),
                radial.dot(azimuthal),
                azimuthal.length_squared(),
            ]),
        }
    }
}

record! {
    /// Four uncorrelated channels of noise. Unfiltered, each has a mean of 0 and a variance of 1.
    pub struct TurbulenceSample<V> {
        density: V,
        dust: V,
        temperature: V,
        /// The density's outward gradient. A positive slope faces the center, and so the light.
        slope: V,
        /// The variance of `density` that the sum leaves out, from 0 to 1.
        unresolved_density_variance: V,
        /// The variance that the sum leaves out of each of the other three channels.
        unresolved_detail_variance: V,
    }
}

/// The turbulence of one disk, at one frame's time.
#[derive(Clone, Debug)]
pub struct Turbulence {
    /// The gas's orbital motion.
    flow: GasFlow,
    octaves: SoaBuffer<Octave>,
    /// The time after which the pattern repeats, in M.
    period: f64,
    /// The duration of the cross-fade from the end of a period to its start, in M.
    crossfade: f64,
    /// The frame's time, reduced to within half a period of 0.
    time: f64,
    seed: u32,
}

impl Turbulence {
    pub fn new(disk: &Disk, hole: BlackHole, time: f64) -> Self {
        let flow = GasFlow::new(hole);
        // The inner edge's orbital period is rounded to a power of two, so that it stays fixed while keyframes move the
        // edge a little.
        let orbit = flow.period(disk.edges.inner).log2().round().exp2();
        let max_period = MAX_PERIOD_ORBITS * orbit;
        let period =
            disk.gas.period.map_or(max_period, |period| period / (period / max_period).ceil());
        Self {
            flow,
            octaves: Octave::table(disk.gas.stretch),
            period,
            crossfade: (period / 2.0).min(CROSSFADE_ORBITS * orbit),
            time: time - period * (time / period).round(),
            // `0.0.to_int()` is 0 in the integer type that `hash` takes.
            seed: hash(0.0.to_int() + disk.gas.seed).into(),
        }
    }

    /// The noise at each `live` point.
    ///
    /// `octave_weight` is given the sum so far, and returns the weight of the next octave in the density, up to 1. At 0
    /// or less the sum stops.
    #[inline(always)]
    pub fn sample<V: Real>(
        &self,
        point: &SamplePoint<V>,
        live: V::Mask,
        octave_weight: impl Fn(&TurbulenceSample<V>) -> V,
    ) -> TurbulenceSample<V> {
        self.add_octaves(OctaveSum::new(point), 0..OCTAVES, point, live, octave_weight).noise
    }

    /// How many of the coarsest octaves are nearly linear over a distance in ln r.
    pub fn linear_octaves(&self, distance: f64) -> usize {
        (0..OCTAVES)
            .take_while(|&index| {
                self.octaves.host_get(index).frequency * distance < LINEAR_CELL_FRACTION
            })
            .count()
    }

    /// Adds a range of octaves to a `sum` of those before them. `octave_weight` is as for [`Self::sample`].
    #[inline(always)]
    pub fn add_octaves<V: Real>(
        &self,
        mut sum: OctaveSum<V>,
        octaves: Range<usize>,
        point: &SamplePoint<V>,
        live: V::Mask,
        octave_weight: impl Fn(&TurbulenceSample<V>) -> V,
    ) -> OctaveSum<V> {
        let weight = octave_weight(&sum.noise);
        when!(live & weight.above(0.0) => [sum] {
            sum = self.octave_loop((sum, weight), octaves, point, live, octave_weight);
        });
        sum
    }

    /// The loop of [`Self::add_octaves`], given the `weight` of the first octave in the range. A `UniformIndex` is the
    /// same in all lanes.
    #[inline(always)]
    fn octave_loop<V: Real>(
        &self,
        (mut sum, mut weight): (OctaveSum<V>, V),
        octaves: Range<usize>,
        point: &SamplePoint<V>,
        live: V::Mask,
        octave_weight: impl Fn(&TurbulenceSample<V>) -> V,
    ) -> OctaveSum<V> {
        let zero = point.ln_r.zero();
        // Find the period in which the light left, and whether it left during the cross-fade to the next or the last.
        let periods = (point.time + self.time) * (1.0 / self.period);
        let (cycle, phase) = (periods.round(), periods - periods.round());
        let fade = smoothstep((phase.abs() - 0.5) * (self.period / self.crossfade) + 0.5);
        let frame_time = cycle * -self.period + self.time;

        let locate = inlined!(|index: V, position: Vector<V>| {
            let lattice = self.lattice_point(
                &self.octaves.get(UniformIndex::new(index)),
                position,
                point.covariance,
            );
            LatticePoint {
                lowpass_gain: lattice.lowpass_gain.zero_unless(index.below(octaves.end as f64)),
                ..lattice
            }
        });
        let first = zero + octaves.start as f64;
        let mut lattice = locate(first, sum.position);
        repeat!(in index from first, while live & lattice.lowpass_gain.above(0.0) & weight.above(0.0)
            => [sum, lattice, weight]
        {
            // The next octave's lattice point is found first, so that the processor has work while it waits for this
            // octave. So each octave's warp takes effect two octaves later.
            let octave = self.octaves.get(UniformIndex::new(index));
            let next = locate(index + 1.0, sum.position + sum.pending_warp);
            let mut noise = self.octave_noise(&octave, &lattice, frame_time, point.time);
            when!(live & fade.above(0.0) => [noise] {
                // The weights' squares add up to 1, which keeps the variance.
                let other_time = frame_time - math::copy_sign(zero + self.period, phase);
                let other = self.octave_noise(&octave, &lattice, other_time, point.time);
                noise = noise.scaled((-fade + 1.0).sqrt()).add_scaled(other, fade.sqrt());
            });
            sum = sum.with_octave(&octave, noise, lattice.lowpass_gain, weight);
            (lattice, weight) = (next, octave_weight(&sum.noise));
        });
        sum
    }

    /// Locates a warped position (ln r, φ, cosθ) in an octave's lattice, and finds the octave's gain for a footprint.
    #[inline(always)]
    fn lattice_point<V: Real>(
        &self,
        octave: &Octave<V>,
        Vector([ln_r, phi, cos_theta]): Vector<V>,
        covariance: Vector<V>,
    ) -> LatticePoint<V> {
        let radial = ln_r.mul_add(octave.frequency, octave.radial_offset);
        // A ring's radius to the power 1.5 gives its Keplerian rate.
        let rate = inlined!(|ring: V| {
            self.flow.angular_velocity_from_r_three_halves(math::approx_exp2(
                (ring - octave.radial_offset) * octave.log2_period_step,
            )) * (1.0 / TAU)
        });
        LatticePoint {
            radial,
            turns: ln_r.mul_add(octave.shear, phi) * (1.0 / TAU),
            vertical: cos_theta * octave.frequency,
            rates: [rate(radial.floor()), rate(radial.floor() + 1.0)],
            lowpass_gain: lowpass_gain(octave.variance_weights.dot(covariance))
                * (1.0 + MIN_LOWPASS_GAIN)
                - MIN_LOWPASS_GAIN,
        }
    }

    /// One octave's noise at `time_offset` after `frame_time`, both in M.
    #[inline(always)]
    fn octave_noise<V: Real>(
        &self,
        octave: &Octave<V>,
        lattice: &LatticePoint<V>,
        frame_time: V,
        time_offset: V,
    ) -> NoiseSample<V> {
        let on_ring = inlined!(|ring: V, rate: V| {
            // The frame's many whole turns are removed before the offset's few are added, to keep their precision.
            let (frame_turns, offset_turns) = (rate * frame_time, rate * time_offset);
            let scroll = (frame_turns + offset_turns)
                .mul_add(ring.constant(EVOLUTION_RATE), ring * math::INVERSE_GOLDEN_RATIO);
            [
                lattice.turns - (frame_turns - frame_turns.round() + offset_turns),
                lattice.vertical + scroll,
            ]
        });
        let inner_ring = lattice.radial.floor();
        let on_rings =
            [on_ring(inner_ring, lattice.rates[0]), on_ring(inner_ring + 1.0, lattice.rates[1])];
        // Each octave has its own seed. `on_rings` has the point's (turns, vertical cells) on the ring to either side.
        gradient_noise(
            octave.frequency.to_bits() + self.seed,
            lattice.radial,
            on_rings,
            octave.cells_around,
        )
    }
}

record! {
    /// A sample point's position in one octave's lattice, before the rings have rotated.
    struct LatticePoint<V> {
        /// The radial coordinate, in cells. The rings are at whole numbers.
        radial: V,
        /// The sheared azimuth, in turns.
        turns: V,
        /// The vertical coordinate, in cells.
        vertical: V,
        /// The angular velocities of the rings inside and outside the point, in turns per M.
        rates: [V; 2],
        /// The fraction of the octave's amplitude that the footprint lets through. At 0 or less the octave is dropped.
        lowpass_gain: V,
    }
}

record! {
    /// The state of a sum over the first few octaves, from which it can be resumed.
    pub struct OctaveSum<V> {
        noise: TurbulenceSample<V>,
        /// The point's (ln r, φ, cosθ), as warped by all but the last octave.
        position: Vector<V>,
        /// The last octave's warp, which is not yet in `position`.
        pending_warp: Vector<V>,
        /// The derivative of the density with respect to ln r.
        density_gradient: V,
    }
}

impl<V: Real> OctaveSum<V> {
    /// The empty sum, in which all of the variance is unresolved.
    #[inline(always)]
    pub fn new(point: &SamplePoint<V>) -> Self {
        let (zero, one) = (point.ln_r.zero(), point.ln_r.one());
        Self {
            noise: TurbulenceSample {
                unresolved_density_variance: one,
                unresolved_detail_variance: one,
                ..TurbulenceSample::filled(zero)
            },
            position: Vector([point.ln_r, point.phi, point.cos_theta]),
            pending_warp: Vector::filled(zero),
            density_gradient: zero,
        }
    }

    /// The sum at a `step` in (ln r, φ, cosθ) from here, over which its octaves must be
    /// [nearly linear](Turbulence::linear_octaves). Only the density's radial change is extrapolated.
    #[inline(always)]
    pub fn extrapolated(mut self, step: Vector<V>) -> Self {
        self.noise.density = self.density_gradient.mul_add(step[0], self.noise.density);
        Self { position: self.position + step, ..self }
    }

    /// Adds one octave's noise with its low-pass `gain`. The density's part is also scaled by `weight`. `secondary` is
    /// an uncorrelated second noise, and `slope` times `SLOPE_SCALE` is the radial derivative of `value`, per cell.
    #[inline(always)]
    fn with_octave(
        self,
        octave: &Octave<V>,
        NoiseSample { value, secondary: dust, slope }: NoiseSample<V>,
        gain: V,
        weight: V,
    ) -> Self {
        let (before, Vector([density_amplitude, detail_amplitude])) =
            (self.noise, octave.amplitudes * gain);
        let ridge = ((value.square() + RIDGE_ROUNDING).sqrt() - RIDGE_MEAN) * (-1.0 / RIDGE_SIGMA);
        // Ridges are half as wide as the octave's cells, so they take the gain twice and fade sooner.
        Self {
            noise: TurbulenceSample {
                density: value.mul_add(density_amplitude * weight, before.density),
                unresolved_density_variance: before.unresolved_density_variance
                    - density_amplitude.square(),
                ..before.add_scaled(
                    TurbulenceSample {
                        dust,
                        temperature: ridge * gain,
                        slope,
                        unresolved_detail_variance: -detail_amplitude,
                        ..before
                    },
                    detail_amplitude,
                )
            },
            position: self.position + self.pending_warp,
            pending_warp: octave.warp * (value * gain),
            density_gradient: slope.mul_add(
                density_amplitude * weight * octave.frequency * SLOPE_SCALE,
                self.density_gradient,
            ),
        }
    }
}
