//! `[jet]`: two cones of glowing, knotted gas that flow out along the axis.
//!
//! The gas moves straight outward past the FIDO at one speed, hides nothing, and has a power law for its spectrum.
//! So a shift g keeps its color, and brightens a steady flow by g^(2 + α) (Blandford and Königl 1979).

use std::f64::consts::TAU;

use super::interface::kind::{HasMedium, MatterKind};
use super::noise::{gradient_noise, lowpass_gain};
use super::{Annulus, Medium, MediumSample, Radiance, RayCone, ShadingContext, Volume};
use crate::angle::Degrees;
use crate::color::Linear;
use crate::geodesic::RaySegment;
use crate::kernel::math::{self, smoothstep};
use crate::kernel::random::{KEY_MULTIPLIERS, hash};
use crate::kernel::{Bundle, Real, Vector, repeat, when};
use crate::kerr::BlackHole;
use crate::raster::PIXEL_FILTER_SIGMA;
use crate::spectrum::{ShiftModel, Shifts};

/// It lights up between these radii, and fades over this last part of its length.
const START_RADIUS: f64 = 2.2;
const FULL_BRIGHTNESS_RADIUS: f64 = 7.0;
const FADE_FRACTION: f64 = 0.65;
/// The standard deviation of its cross-section at the hole, in M. It ends this many of those from the axis.
const BASE_WIDTH: f64 = 0.3;
const CUTOFF_SIGMAS: f64 = 3.2;
/// At a brightness of 1 and at rest, it has this luminance through its middle where that deviation is 1 M.
const LUMINANCE: f64 = 0.1;

/// The knots are a pattern in the time at which the gas set out, so that keyframes on its speed only stretch them. They
/// go at least this fast, or they would be as flat as leaves.
const MIN_KNOT_SPEED: f64 = 0.2;
/// A cell of their first octave in that time, in M, and the cells across one standard deviation.
const KNOT_CELL_TIME: f64 = 11.0;
const KNOT_CELLS_PER_SIGMA: f64 = 0.3;
/// The ratios from each octave to the next: along, across, and in strength.
const LACUNARITY_ALONG: f64 = 1.55;
const LACUNARITY_ACROSS: f64 = 2.0;
const GAIN: f64 = 0.9;
const OCTAVES: f64 = 5.0;
/// The standard deviation of the logarithm of the light, at `knots` of 1.
const CONTRAST: f64 = 1.6;
/// The radians by which its strands wind in a unit of ln r.
const TWIST: f64 = 1.5;
/// The pattern repeats after this time, unless a period asks for less.
const MAX_PERIOD: f64 = 4096.0;

/// A piece of a ray spans at most this part of the cross-section's standard deviation, and this much of ln r.
const STEP_ACROSS: f64 = 0.2;
const STEP_ALONG: f64 = 0.03;

/// A pair of jets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Jet {
    /// In parts of the speed of light.
    pub speed: f64,
    /// The angle from the axis to where it is a seventh as bright.
    pub opening: Degrees,
    /// The radius at which it has faded away.
    pub length: f64,
    /// Its color, and with that its brightness.
    pub light: Linear,
    /// The spectral index α.
    pub spectral_index: f64,
    /// How strongly its light varies; 0 is smooth.
    pub knots: f64,
    /// Which pattern the knots have.
    pub seed: u32,
    /// The time, in M, after which that pattern repeats.
    pub period: Option<f64>,
}

impl MatterKind for Jet {
    fn volume(&self, _: BlackHole) -> Option<Volume> {
        Some(Volume::fading(Annulus { inner: START_RADIUS, outer: self.length }, f64::INFINITY))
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

    fn medium(&self, stage: &ShadingContext) -> Option<JetMedium> {
        let period = self.period.map_or(MAX_PERIOD, |period| period / (period / MAX_PERIOD).ceil());
        Some(JetMedium {
            jet: *self,
            hole: stage.view.hole,
            ray_cone: stage.ray_cone,
            shift_model: stage.shift_model,
            width_slope: self.opening.radians().sin() / 2.0,
            azimuth: (stage.view.azimuth.0 % 360.0).to_radians(),
            period,
            time: stage.view.time.rem_euclid(period),
            shutter_duration: stage.shutter_motion.map_or(0.0, |[_, time]| time),
            seed: hash(0.0.to_int() + self.seed).into(),
        })
    }
}

pub struct JetMedium {
    jet: Jet,
    hole: BlackHole,
    ray_cone: RayCone,
    shift_model: ShiftModel,
    /// The growth of its cross-section's standard deviation with r.
    width_slope: f64,
    azimuth: f64,
    /// The time after which the knots repeat, the picture's time within that, and how long the shutter is open.
    period: f64,
    time: f64,
    shutter_duration: f64,
    seed: u32,
}

impl JetMedium {
    /// The frequency ratio g, seen over emitted.
    #[inline(always)]
    fn shift<V: Real>(&self, piece: &RaySegment<V>, r: V, rho_squared: V) -> V {
        let delta = self.hole.scaled_delta(piece.u) * r * r;
        let [tt, t_phi, _] =
            self.hole.scaled_inverse_metric(r, delta, piece.sin_theta().square().at_least(1e-7));
        // The photon's energy and its outward momentum for the FIDO, each times ρ√Δ.
        let (energy, outward) =
            ((piece.energy * tt - piece.angular_momentum * t_phi) / tt.sqrt(), piece.du * r * r);
        let speed = self.jet.speed;
        ((rho_squared * delta * (1.0 - speed * speed)).sqrt() / (energy - outward * speed))
            .clamped(1e-3, 1e3)
    }

    /// The factor on its light, whose mean is 1. The beam's standard deviation is given in M.
    #[inline(always)]
    fn knot_factor<V: Real>(
        &self,
        piece: &RaySegment<V>,
        r: V,
        width: V,
        beam: V,
        live: V::Mask,
    ) -> V {
        let zero = r.zero();
        let (sin, cos) = math::sin_cos(piece.azimuth() + self.azimuth + math::ln(r) * TWIST);
        let across = Vector([cos, sin]) * (piece.sin_theta() * r / width);
        let slowness = 1.0 / self.jet.speed.max(MIN_KNOT_SPEED);
        let along = (r * slowness + piece.delay() - self.time) * (1.0 / self.period);
        let seed = V::flag(piece.cos_theta.above(0.0)).to_int() * KEY_MULTIPLIERS[2] + self.seed;
        let blurs = [
            (beam / width).square(),
            (beam * slowness).square() + self.shutter_duration.powi(2) / 12.0,
        ];

        let first = ((1.0 - GAIN * GAIN) / (1.0 - GAIN.powf(2.0 * OCTAVES))).sqrt()
            * CONTRAST
            * self.jet.knots;
        let (mut sum, mut strength) = (zero, zero + first);
        let mut frequencies = Vector([zero + KNOT_CELLS_PER_SIGMA, zero + 1.0 / KNOT_CELL_TIME]);
        repeat!(for octave in (zero + OCTAVES).zero_unless(live) => [sum, strength, frequencies] {
            let cells = (frequencies[1] * self.period).round().at_least(1.0);
            let blur = frequencies[0].square() * blurs[0] + (cells * (1.0 / self.period)).square() * blurs[1];
            let weight = lowpass_gain(blur) * strength;
            // The lattice also drifts sideways along the jet, so that a short pattern is not seen to repeat.
            let Vector([x, z]) = across * frequencies[0] + Vector([octave * math::INVERSE_GOLDEN_RATIO, r * (0.5 / self.period)]);
            let grain = gradient_noise(seed + octave.to_int() * KEY_MULTIPLIERS[1], x, [[along, z]; 2], cells);
            sum = sum + weight * (grain.value - weight * 0.5);
            (strength, frequencies) = (strength * GAIN, frequencies * Vector::splat(r, [LACUNARITY_ACROSS, LACUNARITY_ALONG]));
        });
        math::exp(sum)
    }
}

impl Medium for JetMedium {
    #[inline(always)]
    fn sample<V: Real>(&self, piece: &RaySegment<V>, live: V::Mask) -> MediumSample<V> {
        let Jet { length, light, spectral_index, knots, .. } = self.jet;
        let u = piece.u.at_least(0.5 / length);
        let r = u.recip();
        // A jet that is narrower than the beam is widened to it, and keeps its light.
        let beam = self.ray_cone.widths(piece, r)[0] * PIXEL_FILTER_SIGMA;
        let width = Vector([r * self.width_slope + BASE_WIDTH, beam]).length();
        let (angle, radial) = (width * u, piece.du.abs() * r);
        let aside = (piece.sin_theta() - angle * CUTOFF_SIGMAS)
            / (piece.sweep_rate + radial * angle * CUTOFF_SIGMAS);
        let beyond = (-piece.u + 1.0 / length).max(u - 1.0 / START_RADIUS)
            / (piece.du.abs() + u * piece.sweep_rate * 0.3);
        let pace = Vector([piece.sweep_rate / (angle * STEP_ACROSS), radial * (1.0 / STEP_ALONG)])
            .length()
            .recip();

        let mut sample = MediumSample::empty(pace, aside.max(beyond));
        let inside = live & sample.clearance.below(0.0);
        when!(inside => [sample] {
            let rho_squared = r * r + (piece.cos_theta * self.hole.spin()).square();
            let profile = math::exp((piece.sin_theta() / angle).square() * -0.5) - (-0.5 * CUTOFF_SIGMAS * CUTOFF_SIGMAS).exp();
            let envelope = smoothstep((r - START_RADIUS) * (1.0 / (FULL_BRIGHTNESS_RADIUS - START_RADIUS))) * smoothstep((-r + length) * (1.0 / (FADE_FRACTION * length)));
            // The two jets part smoothly, however wide they are.
            let parted = smoothstep(piece.cos_theta.abs() * 2.0);
            let mut glow = profile * envelope * parted / width.square() * (LUMINANCE / TAU.sqrt());
            if self.shift_model.shown == Shifts::All {
                let g = self.shift_model.effective_shift(self.shift(piece, r, rho_squared));
                glow = glow * math::exp(math::ln(g) * (2.0 + spectral_index));
            }
            if knots > 0.0 {
                glow = glow * self.knot_factor(piece, r, width, beam, inside);
            }
            sample.source = Radiance { color: Vector::splat(r, light.color().0), ..sample.source }.scaled(glow * rho_squared * piece.length);
        });
        sample
    }
}
