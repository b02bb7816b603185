//! `model = "hot-spot"`: a Gaussian blob on a circular equatorial orbit, which rotates rigidly at the rate of its
//! center.
//!
//! Each segment (a ray-marching step) sees the blob where it was when the light left. Distances from its center treat
//! r, θ and φ as spherical coordinates. It has a power-law spectrum, is polarized if it has a magnetic field, and has
//! no Faraday effects.
//!
//! A segment's `u` is 1/r, its `delay` is how long before the frame its light left, and its `sweep_rate` is its angular
//! speed about the hole. Rates are per unit of Mino time (the ray's parameter), and the *gap* is 1 − r₊/r, the relative
//! distance from the horizon.
//!
//! In this [compute-kernel](crate::kernel) code, the type `V` is one float per SIMD lane, `live` masks the lanes in
//! use, and `when!` is a masked `if`.

use super::Field;
use super::power_law::{PowerLaw, PowerLawCoefficients};
use super::step_control::{PlasmaStepControl, STEPS_PER_OPTICAL_DEPTH};
use crate::geodesic::RaySegment;
use crate::kernel::{Bundle as _, Real, Vector, math, when};
use crate::kerr::{BlackHole, FourVector};
use crate::matter::fluid_frame::PhotonEvent;
use crate::matter::{PolarizedSample, TransferCoefficients, ViewContext};

/// The density is cut off at this many standard deviations from the center.
const CUTOFF_SIGMAS: f64 = 5.0;
const STEP_CONTROL: PlasmaStepControl =
    PlasmaStepControl { per_ln_r: 6.0, per_ln_gap: 4.0, per_radian: 6.0, min_gap: 1e-3 };
/// The ray-marching steps per standard deviation of the density.
const STEPS_PER_SIGMA: f64 = 2.0;

/// The settings of a blob that orbits the hole. It is at φ = 0 at time 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HotSpot {
    /// The emission and absorption at the blob's center.
    pub light: PowerLaw,
    /// The radius of the orbit, in units of the hole's mass M.
    pub orbit: f64,
    /// The standard deviation of the density, in M.
    pub radius: f64,
    /// The magnetic field that polarizes the emission, if there is one.
    pub field: Option<Field>,
}

impl HotSpot {
    /// The greatest radius at which the blob has any density.
    pub(super) fn max_radius(&self) -> f64 {
        self.orbit + CUTOFF_SIGMAS * self.radius
    }
}

/// A hot spot, for one view.
pub struct HotSpotMedium {
    spot: HotSpot,
    hole: BlackHole,
    power_law: PowerLawCoefficients,
    /// The orbit's dφ/dt.
    angular_velocity: f64,
    /// The camera's azimuth less the blob's at the frame's time, in radians.
    camera_lead: f64,
    /// A factor on the number of steps.
    step_refinement: f64,
}

impl HotSpotMedium {
    pub(super) fn new(spot: HotSpot, power_law: PowerLawCoefficients, view: &ViewContext) -> Self {
        let &ViewContext { hole, azimuth, time, step_refinement, .. } = view;
        let angular_velocity = hole.angular_velocity(spot.orbit);
        Self {
            spot,
            hole,
            power_law,
            angular_velocity,
            camera_lead: math::principal_angle(azimuth.radians() - angular_velocity * time),
            step_refinement,
        }
    }

    /// The transfer coefficients of one segment of each `live` ray, and how the march should go on.
    #[inline(always)]
    pub fn sample<V: Real>(&self, segment: &RaySegment<V>, live: V::Mask) -> PolarizedSample<V> {
        let (HotSpot { orbit, radius, .. }, zero) = (self.spot, segment.u.zero());
        let event = PhotonEvent::at_segment(segment, self.hole, 2.0 * self.spot.max_radius());
        let (metric, gap) = (event.metric, -segment.u * self.hole.outer_horizon() + 1.0);
        // The segment's azimuth from the blob. The delay is unbounded far from the hole, where it does not matter.
        let (sin, cos) = math::sin_cos(
            segment.azimuth()
                + (segment.delay() * self.angular_velocity).clamped(-1e4, 1e4)
                + self.camera_lead,
        );
        let offset = Vector([
            metric.r * metric.sin_theta * cos - orbit,
            metric.r * metric.sin_theta * sin,
            metric.r * metric.cos_theta,
        ]);
        let distance = offset.length() * (1.0 / radius);

        let corotating = Vector([zero.one(), zero, zero, zero + self.angular_velocity]);
        let norm = -metric.norm_squared(corotating);
        let mut coefficients = TransferCoefficients::filled(zero);
        // The norm is positive only where rigid rotation is slower than light.
        let has_gas = live
            & distance.below(CUTOFF_SIGMAS)
            & norm.above(0.0)
            & gap.above(STEP_CONTROL.min_gap);
        when!(has_gas => [coefficients] {
            coefficients = self.coefficients(&event, corotating * norm.sqrt().recip(), distance.square() * -0.5);
        });

        // The event is the segment's midpoint, with a clamped radius. Beyond the clamp, its momentum is not the
        // photon's.
        let dt_d_lambda =
            event.momentum[0].zero_unless(segment.u.above(0.5 / self.spot.max_radius()));
        // A bound on the ray's speed relative to the blob, in M per unit of Mino time. Both move, at about the speed of
        // light at most.
        let speed = metric.rho_squared
            * (dt_d_lambda * (self.angular_velocity * orbit) + segment.energy.abs() * 1.2)
            + metric.r * segment.sweep_rate;
        let (geodesic_rate, sigmas_per_time) =
            (STEP_CONTROL.step_rate(segment, metric.r, gap.abs()), speed * (1.0 / radius));
        let rate = (geodesic_rate
            + sigmas_per_time * STEPS_PER_SIGMA
            + coefficients.absorption[0] * STEPS_PER_OPTICAL_DEPTH)
            * self.step_refinement;
        // The Mino time that the ray may skip as empty.
        let clearance =
            ((distance - CUTOFF_SIGMAS) / sigmas_per_time).min(geodesic_rate.recip() * 3.0);

        PolarizedSample {
            coefficients: coefficients.scaled(segment.length),
            step_size: STEP_CONTROL.step_size(segment, [rate, gap], self.spot.max_radius()),
            clearance,
        }
    }

    /// The transfer coefficients per unit of Mino time. With a field they are those of synchrotron radiation from
    /// electrons with a power-law distribution (Rybicki and Lightman 1979, 6.36 and 6.38).
    #[inline(always)]
    fn coefficients<V: Real>(
        &self,
        event: &PhotonEvent<V>,
        velocity: FourVector<V>,
        ln_density: V,
    ) -> TransferCoefficients<V> {
        let (metric, alpha) = (&event.metric, self.power_law.spectral_index.max(-0.5));
        let [emission, absorption] = self
            .power_law
            .emission_and_absorption(ln_density, event.shift(velocity).recip())
            .scaled(metric.rho_squared);
        let Some(field) = self.spot.field else {
            return TransferCoefficients::unpolarized(emission, absorption);
        };
        let ray = event
            .in_fluid_frame(velocity, metric.comoving_field(field.direction(metric), velocity));
        // `ray.sin` is the sine of the photon's angle to the field, and `unit_qu` is the Stokes Q and U of light that
        // is fully polarized perpendicular to the field.
        let (pitch_factor, zero) =
            (math::pow(ray.sin.at_least(1e-6), alpha + 1.0), emission.zero());
        let emitted_qu = ray.unit_qu * zero.splat((alpha + 1.0) / (alpha + 5.0 / 3.0));
        let absorbed_qu = ray.unit_qu * zero.splat((alpha + 1.5) / (alpha + 13.0 / 6.0));
        TransferCoefficients {
            emission: Vector([zero.one(), emitted_qu[0], emitted_qu[1], zero])
                * (emission * pitch_factor),
            absorption: Vector([zero.one(), absorbed_qu[0], absorbed_qu[1], zero])
                * (absorption * pitch_factor * ray.sin.sqrt()),
            rotation: Vector::filled(zero),
        }
    }
}
