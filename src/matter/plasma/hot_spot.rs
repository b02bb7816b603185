//! `model = "hot-spot"`: a Gaussian blob on a circular orbit, all of which turns at the rate of its center.

use super::Field;
use super::power_law::{PowerLaw, PowerLawCoefficients};
use super::step_control::{PlasmaStepControl, STEPS_PER_OPTICAL_DEPTH};
use crate::geodesic::RaySegment;
use crate::kernel::{Bundle, Real, Vector, math, when};
use crate::kerr::{BlackHole, FourVector};
use crate::matter::fluid_frame::PhotonEvent;
use crate::matter::{PolarizedSample, TransferCoefficients, ViewContext};

/// Nothing of it is left beyond this many of its radii.
const CUTOFF_SIGMAS: f64 = 5.0;
const STEP_CONTROL: PlasmaStepControl =
    PlasmaStepControl { per_ln_r: 6.0, per_ln_gap: 4.0, per_radian: 6.0, min_gap: 1e-3 };
/// The pieces of a ray to one of its radii.
const STEPS_PER_SIGMA: f64 = 2.0;

/// A blob that goes around the hole, and is at φ = 0 at time 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HotSpot {
    /// Its light.
    pub light: PowerLaw,
    /// The radius of its orbit.
    pub orbit: f64,
    /// The standard deviation of its density.
    pub radius: f64,
    /// The field that polarizes its light, if there is one.
    pub field: Option<Field>,
}

impl HotSpot {
    pub(super) fn max_radius(&self) -> f64 {
        self.orbit + CUTOFF_SIGMAS * self.radius
    }
}

pub struct HotSpotMedium {
    spot: HotSpot,
    hole: BlackHole,
    power_law: PowerLawCoefficients,
    /// Its angular velocity, and how far the camera is ahead of it at the picture's time.
    angular_velocity: f64,
    camera_lead: f64,
    step_refinement: f64,
}

impl HotSpotMedium {
    pub(super) fn new(
        spot: HotSpot,
        power_law: PowerLawCoefficients,
        setting: &ViewContext,
    ) -> Self {
        let &ViewContext { hole, azimuth, time, step_refinement, .. } = setting;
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

    #[inline(always)]
    pub fn sample<V: Real>(&self, piece: &RaySegment<V>, live: V::Mask) -> PolarizedSample<V> {
        let (HotSpot { orbit, radius, .. }, zero) = (self.spot, piece.u.zero());
        let event = PhotonEvent::at_segment(piece, self.hole, 2.0 * self.spot.max_radius());
        let (place, gap) = (event.metric, -piece.u * self.hole.outer_horizon() + 1.0);
        // The delay has no limit far from the hole, where it does not matter.
        let (sin, cos) = math::sin_cos(
            piece.azimuth()
                + (piece.delay() * self.angular_velocity).clamped(-1e4, 1e4)
                + self.camera_lead,
        );
        let offset = Vector([
            place.r * place.sin_theta * cos - orbit,
            place.r * place.sin_theta * sin,
            place.r * place.cos_theta,
        ]);
        let distance = offset.length() * (1.0 / radius);

        let turning = Vector([zero.one(), zero, zero, zero + self.angular_velocity]);
        let slowing = -place.norm_squared(turning);
        let mut coefficients = TransferCoefficients::filled(zero);
        when!(live & distance.below(CUTOFF_SIGMAS) & slowing.above(0.0) & gap.above(STEP_CONTROL.min_gap) => [coefficients] {
            coefficients = self.coefficients(&event, turning * slowing.sqrt().recip(), distance.square() * -0.5);
        });

        // A piece that is beyond where its event is taken to be has no true momentum there.
        let aging = event.momentum[0].zero_unless(piece.u.above(0.5 / self.spot.max_radius()));
        // The ray and the spot both move, at about the speed of light at the most.
        let speed = place.rho_squared
            * (aging * (self.angular_velocity * orbit) + piece.energy.abs() * 1.2)
            + place.r * piece.sweep_rate;
        let (course, crossing) =
            (STEP_CONTROL.step_rate(piece, place.r, gap.abs()), speed * (1.0 / radius));
        let rate = (course
            + crossing * STEPS_PER_SIGMA
            + coefficients.absorption[0] * STEPS_PER_OPTICAL_DEPTH)
            * self.step_refinement;
        let clearance = ((distance - CUTOFF_SIGMAS) / crossing).min(course.recip() * 3.0);

        PolarizedSample {
            coefficients: coefficients.scaled(piece.length),
            step_size: STEP_CONTROL.step_size(piece, [rate, gap], self.spot.max_radius()),
            clearance,
        }
    }

    /// With a field it is the synchrotron light of electrons in a power law (Rybicki and Lightman 1979, 6.36 and 6.38).
    #[inline(always)]
    fn coefficients<V: Real>(
        &self,
        event: &PhotonEvent<V>,
        velocity: FourVector<V>,
        ln_density: V,
    ) -> TransferCoefficients<V> {
        let (place, index) = (&event.metric, self.power_law.spectral_index.max(-0.5));
        let [glow, dimming] = self
            .power_law
            .emission_and_absorption(ln_density, event.shift(velocity).recip())
            .scaled(place.rho_squared);
        let Some(field) = self.spot.field else {
            return TransferCoefficients::unpolarized(glow, dimming);
        };
        let sight =
            event.in_fluid_frame(velocity, place.comoving_field(field.direction(place), velocity));
        let (pitch, zero) = (math::pow(sight.sin.at_least(1e-6), index + 1.0), glow.zero());
        let emitted = sight.unit_qu * zero.splat((index + 1.0) / (index + 5.0 / 3.0));
        let absorbed = sight.unit_qu * zero.splat((index + 1.5) / (index + 13.0 / 6.0));
        TransferCoefficients {
            emission: Vector([zero.one(), emitted[0], emitted[1], zero]) * (glow * pitch),
            absorption: Vector([zero.one(), absorbed[0], absorbed[1], zero])
                * (dimming * pitch * sight.sin.sqrt()),
            rotation: Vector::filled(zero),
        }
    }
}
