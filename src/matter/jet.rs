//! A scene file's `[jet]`: two cones of emitting gas that flow out along the spin axis, as a medium for the ray
//! marcher.
//!
//! The gas moves radially at one speed relative to the FIDO, which is the zero-angular-momentum observer (ZAMO). It
//! absorbs nothing, and its spectrum is a power law of index α. So a frequency shift g keeps its color, and brightens a
//! steady flow by g^(2 + α) (Blandford and Königl 1979).
//!
//! The cross section is a Gaussian whose standard deviation, the jet's *width*, grows with r. The *knots* are
//! log-normal fractal noise that moves with the flow, and a *cell* is one of the noise's lattice. Shape and knots are
//! chosen by eye. A *beam* is a ray with its pixel's footprint.
//!
//! A segment is one step of the march. Its `u` is 1/r, `du` and `sweep_rate` are the rates of that and of its angle
//! about the hole in Mino time (the ray's parameter), and `delay` is how long before the frame its light left.
//!
//! In this [compute-kernel](crate::kernel) code, the type `V` is one float per SIMD lane, `live` masks the lanes in
//! use, and `when!` and `repeat!` are a masked `if` and loop that assign the listed variables.

use std::f64::consts::TAU;

use super::interface::kind::{HasMedium, MatterKind};
use super::noise::{gradient_noise, lowpass_gain};
use super::{Annulus, Medium, MediumSample, Radiance, RayCone, ShadingContext, Volume};
use crate::angle::Degrees;
use crate::color::Linear;
use crate::geodesic::RaySegment;
use crate::kernel::math::{self, smoothstep};
use crate::kernel::random::{KEY_MULTIPLIERS, hash};
use crate::kernel::{Bundle as _, Real, Vector, repeat, when};
use crate::kerr::BlackHole;
use crate::raster::PIXEL_FILTER_SIGMA;
use crate::spectrum::{ShiftModel, Shifts};

/// The radius at which the jet begins to emit, in units of the hole's mass M.
const START_RADIUS: f64 = 2.2;
/// The radius at which it has faded in.
const FULL_BRIGHTNESS_RADIUS: f64 = 7.0;
/// The last fraction of the jet's length, over which it fades out.
const FADE_FRACTION: f64 = 0.65;
/// The jet's width at r = 0, in M.
const BASE_WIDTH: f64 = 0.3;
/// The jet is cut off this many widths from the axis.
const CUTOFF_SIGMAS: f64 = 3.2;
/// The luminance seen through the middle of a jet that is 1 M wide, at rest and of brightness 1.
const LUMINANCE: f64 = 0.1;

/// The least speed of the knots, as a fraction of c. They are a pattern in the time at which the gas was launched, so
/// that keyframes on the speed only stretch them. Slower knots would be squashed flat.
const MIN_KNOT_SPEED: f64 = 0.2;
/// The length of a cell of the first octave, in M of launch time.
const KNOT_CELL_TIME: f64 = 11.0;
/// The first octave's cells per width of the jet.
const KNOT_CELLS_PER_SIGMA: f64 = 0.3;
/// The ratio of each octave's frequency to the one before, along the jet.
const LACUNARITY_ALONG: f64 = 1.55;
/// The ratio of each octave's frequency to the one before, across the jet.
const LACUNARITY_ACROSS: f64 = 2.0;
/// The ratio of each octave's amplitude to the one before.
const GAIN: f64 = 0.9;
const OCTAVES: f64 = 5.0;
/// The standard deviation of the logarithm of the emission, when [`Jet::knots`] is 1.
const CONTRAST: f64 = 1.6;
/// The radians by which the pattern twists about the axis per unit of ln r.
const TWIST: f64 = 1.5;
/// The longest period of the pattern, in M. A scene's own period is divided into equal parts that are no longer.
const MAX_PERIOD: f64 = 4096.0;

/// The most that one step may span across the jet, in widths.
const STEP_ACROSS: f64 = 0.2;
/// The most that one step may span in ln r.
const STEP_ALONG: f64 = 0.03;

/// The settings of a pair of jets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Jet {
    /// The gas's speed, as a fraction of the speed of light.
    pub speed: f64,
    /// The half-opening angle: two standard deviations from the axis, where the jet is a seventh as bright.
    pub opening: Degrees,
    /// The radius at which the jet has faded away, in M.
    pub length: f64,
    /// The jet's color, scaled by its brightness.
    pub light: Linear,
    /// The spectral index α.
    pub spectral_index: f64,
    /// How strongly the emission varies; 0 is smooth.
    pub knots: f64,
    /// The seed of the knots' noise.
    pub seed: u32,
    /// The time, in M, after which the knots repeat.
    pub period: Option<f64>,
}

impl MatterKind for Jet {
    fn volume(&self, _: BlackHole) -> Option<Volume> {
        // Jets are not flattened toward the equatorial plane.
        let thickness = f64::INFINITY;
        Some(Volume::fading(Annulus { inner: START_RADIUS, outer: self.length }, thickness))
    }

    fn is_time_dependent(&self) -> bool {
        self.knots > 0.0
    }

    fn brightness_factors(&self) -> Vec<f64> {
        vec![self.light.luminance().into(), self.speed, self.opening.0, self.length]
    }
}

impl HasMedium for Jet {
    type Medium = JetMedium;

    fn medium(&self, context: &ShadingContext) -> Option<JetMedium> {
        let period = self.period.map_or(MAX_PERIOD, |period| period / (period / MAX_PERIOD).ceil());
        Some(JetMedium {
            jet: *self,
            hole: context.view.hole,
            ray_cone: context.ray_cone,
            shift_model: context.shift_model,
            width_slope: self.opening.radians().sin() / 2.0,
            azimuth: (context.view.azimuth.0 % 360.0).to_radians(),
            period,
            time: context.view.time.rem_euclid(period),
            shutter_duration: context.shutter_motion.map_or(0.0, |[_, time]| time),
            seed: hash(0.0.to_int() + self.seed).into(),
        })
    }
}

/// The jets, for one frame.
pub struct JetMedium {
    jet: Jet,
    hole: BlackHole,
    ray_cone: RayCone,
    shift_model: ShiftModel,
    /// The growth of the jet's width per unit of r.
    width_slope: f64,
    /// The camera's azimuth, in radians.
    azimuth: f64,
    /// The time after which the knots repeat, in M.
    period: f64,
    /// The frame's time, modulo that period.
    time: f64,
    /// The length of the shutter interval, in M.
    shutter_duration: f64,
    seed: u32,
}

impl JetMedium {
    /// The frequency shift g, observed over emitted.
    #[inline(always)]
    fn shift<V: Real>(&self, segment: &RaySegment<V>, r: V, rho_squared: V) -> V {
        let delta = self.hole.scaled_delta(segment.u) * r * r;
        // −g^tt and −g^tφ, each times ρ²Δ, where ρ² = r² + a² cos²θ and Δ = r² − 2r + a².
        let [tt, t_phi, _] =
            self.hole.scaled_inverse_metric(r, delta, segment.sin_theta().square().at_least(1e-7));
        // The photon's energy and outward momentum as the FIDO measures them, each times ρ√Δ.
        let (energy, outward) = (
            (segment.energy * tt - segment.angular_momentum * t_phi) / tt.sqrt(),
            segment.du * r * r,
        );
        let speed = self.jet.speed;
        ((rho_squared * delta * (1.0 - speed * speed)).sqrt() / (energy - outward * speed))
            .clamped(1e-3, 1e3)
    }

    /// The factor by which the knots scale the emission. Its mean is 1 at any level of detail. The jet's `width` and
    /// the beam's standard deviation are in M.
    #[inline(always)]
    fn knot_factor<V: Real>(
        &self,
        segment: &RaySegment<V>,
        r: V,
        width: V,
        beam_sigma: V,
        live: V::Mask,
    ) -> V {
        let zero = r.zero();
        let (sin, cos) = math::sin_cos(segment.azimuth() + self.azimuth + math::ln(r) * TWIST);
        let across = Vector([cos, sin]) * (segment.sin_theta() * r / width);
        let slowness = 1.0 / self.jet.speed.max(MIN_KNOT_SPEED);
        // The time of launch, negated and in periods.
        let along = (r * slowness + segment.delay() - self.time) * (1.0 / self.period);
        // The two jets have different knots. `KEY_MULTIPLIERS` are large odd numbers for hashing.
        let seed = V::flag(segment.cos_theta.above(0.0)).to_int() * KEY_MULTIPLIERS[2] + self.seed;
        // The footprint's variance across the jet, in widths², and along it, in M² of launch time.
        let variances = [
            (beam_sigma / width).square(),
            (beam_sigma * slowness).square() + self.shutter_duration.powi(2) / 12.0,
        ];

        let first_amplitude = ((1.0 - GAIN * GAIN) / (1.0 - GAIN.powf(2.0 * OCTAVES))).sqrt()
            * CONTRAST
            * self.jet.knots;
        let (mut sum, mut amplitude) = (zero, zero + first_amplitude);
        let mut frequencies = Vector([zero + KNOT_CELLS_PER_SIGMA, zero + 1.0 / KNOT_CELL_TIME]);
        repeat!(for octave in (zero + OCTAVES).zero_unless(live) => [sum, amplitude, frequencies] {
            // A period must hold a whole number of cells.
            let cells = (frequencies[1] * self.period).round().at_least(1.0);
            let variance =
                frequencies[0].square() * variances[0] + (cells * (1.0 / self.period)).square() * variances[1];
            let weight = lowpass_gain(variance) * amplitude;
            // The lattice also slides sideways along the jet, so that a short period is not seen to repeat.
            let Vector([x, z]) =
                across * frequencies[0] + Vector([octave * math::INVERSE_GOLDEN_RATIO, r * (0.5 / self.period)]);
            let yz_in_both_planes = [[along, z]; 2];
            let noise = gradient_noise(seed + octave.to_int() * KEY_MULTIPLIERS[1], x, yz_in_both_planes, cells);
            // Subtracting half the variance keeps the exponential's mean at 1.
            sum = sum + weight * (noise.value - weight * 0.5);
            amplitude = amplitude * GAIN;
            frequencies = frequencies * Vector::splat(r, [LACUNARITY_ACROSS, LACUNARITY_ALONG]);
        });
        math::exp(sum)
    }
}

impl Medium for JetMedium {
    #[inline(always)]
    fn sample<V: Real>(&self, segment: &RaySegment<V>, live: V::Mask) -> MediumSample<V> {
        let Jet { length, light, spectral_index, knots, .. } = self.jet;
        let u = segment.u.at_least(0.5 / length);
        let r = u.recip();
        // A jet that is narrower than the beam is widened to it, and keeps its flux.
        let [unlensed_width, _] = self.ray_cone.widths(segment, r);
        let beam_sigma = unlensed_width * PIXEL_FILTER_SIGMA;
        let width = Vector([r * self.width_slope + BASE_WIDTH, beam_sigma]).length();
        let (angular_width, radial_rate) = (width * u, segment.du.abs() * r);
        // Estimates of the Mino time that the ray needs to reach the jet. Each is negative within its bounds. The
        // greater is the sample's `clearance`, for empty-space skipping.
        let time_to_cone = (segment.sin_theta() - angular_width * CUTOFF_SIGMAS)
            / (segment.sweep_rate + radial_rate * angular_width * CUTOFF_SIGMAS);
        let time_to_ends = (-segment.u + 1.0 / length).max(u - 1.0 / START_RADIUS)
            / (segment.du.abs() + u * segment.sweep_rate * 0.3);
        let step_size = Vector([
            segment.sweep_rate / (angular_width * STEP_ACROSS),
            radial_rate * (1.0 / STEP_ALONG),
        ])
        .length()
        .recip();

        let mut sample = MediumSample::empty(step_size, time_to_cone.max(time_to_ends));
        let inside = live & sample.clearance.below(0.0);
        when!(inside => [sample] {
            let rho_squared = r * r + (segment.cos_theta * self.hole.spin()).square();
            let at_cutoff = (-0.5 * CUTOFF_SIGMAS * CUTOFF_SIGMAS).exp();
            let profile = math::exp((segment.sin_theta() / angular_width).square() * -0.5) - at_cutoff;
            let fade_in = smoothstep((r - START_RADIUS) * (1.0 / (FULL_BRIGHTNESS_RADIUS - START_RADIUS)));
            let envelope = fade_in * smoothstep((-r + length) * (1.0 / (FADE_FRACTION * length)));
            // Both jets fade toward the equatorial plane, so they stay apart however wide they are.
            let midplane_fade = smoothstep(segment.cos_theta.abs() * 2.0);
            let mut emission = profile * envelope * midplane_fade / width.square() * (LUMINANCE / TAU.sqrt());
            // A scene may turn off the shift's effect on brightness, or weaken the shift by a power.
            if self.shift_model.shown == Shifts::All {
                let g = self.shift_model.effective_shift(self.shift(segment, r, rho_squared));
                emission = emission * math::exp(math::ln(g) * (2.0 + spectral_index));
            }
            if knots > 0.0 {
                emission = emission * self.knot_factor(segment, r, width, beam_sigma, inside);
            }
            // The path's affine length is ρ² times its Mino time.
            sample.source = Radiance { color: Vector::splat(r, light.color().0), ..sample.source }
                .scaled(emission * rho_squared * segment.length);
        });
        sample
    }
}
