//! `model = "hot-spot"`: a Gaussian blob on a circular orbit, all of which turns at the rate of its center.

use super::Field;
use super::pace::{PER_DEPTH, Pacing};
use super::power_law::{PowerLaw, Shining};
use crate::geodesic::Piece;
use crate::kerr::{BlackHole, FourVector};
use crate::lanes::{Bundle, Real, Vector, math, when};
use crate::matter::sight::Incidence;
use crate::matter::{Coefficients, Polarized, Setting};

/// Nothing of it is left beyond this many of its radii.
const EDGE: f64 = 5.0;
const PACING: Pacing = Pacing { per_ln_r: 6.0, per_ln_gap: 4.0, per_radian: 6.0, least_gap: 1e-3 };
/// The pieces of a ray to one of its radii.
const PER_RADIUS: f64 = 2.0;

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
    pub(super) fn outermost(&self) -> f64 {
        self.orbit + EDGE * self.radius
    }
}

pub struct SpotMedium {
    spot: HotSpot,
    hole: BlackHole,
    shining: Shining,
    /// Its angular velocity, and how far the camera is ahead of it at the picture's time.
    rate: f64,
    lead: f64,
    fineness: f64,
}

impl SpotMedium {
    pub(super) fn new(spot: HotSpot, shining: Shining, setting: &Setting) -> Self {
        let &Setting { hole, azimuth, time, fineness, .. } = setting;
        let rate = hole.angular_velocity(spot.orbit);
        Self {
            spot,
            hole,
            shining,
            rate,
            lead: math::principal_angle(azimuth.radians() - rate * time),
            fineness,
        }
    }

    #[inline(always)]
    pub fn sample<V: Real>(&self, piece: &Piece<V>, live: V::Mask) -> Polarized<V> {
        let (HotSpot { orbit, radius, .. }, zero) = (self.spot, piece.u.zero());
        let event = Incidence::of(piece, self.hole, 2.0 * self.spot.outermost());
        let (place, gap) = (event.place, -piece.u * self.hole.outer_horizon() + 1.0);
        // The delay has no limit far from the hole, where it does not matter.
        let (sin, cos) = math::sin_cos(
            piece.azimuth() + (piece.delay() * self.rate).within(-1e4, 1e4) + self.lead,
        );
        let offset = Vector([
            place.r * place.sin * cos - orbit,
            place.r * place.sin * sin,
            place.r * place.cos,
        ]);
        let distance = offset.length() * (1.0 / radius);

        let turning = Vector([zero.one(), zero, zero, zero + self.rate]);
        let slowing = -place.squared(turning);
        let mut coefficients = Coefficients::filled(zero);
        when!(live & distance.below(EDGE) & slowing.above(0.0) & gap.above(PACING.least_gap) => [coefficients] {
            coefficients = self.coefficients(&event, turning * slowing.sqrt().recip(), distance.square() * -0.5);
        });

        // A piece that is beyond where its event is taken to be has no true momentum there.
        let aging = event.momentum[0].only(piece.u.above(0.5 / self.spot.outermost()));
        // The ray and the spot both move, at about the speed of light at the most.
        let speed = place.rho_squared * (aging * (self.rate * orbit) + piece.energy.abs() * 1.2)
            + place.r * piece.frequency;
        let (course, crossing) = (PACING.rate(piece, place.r, gap.abs()), speed * (1.0 / radius));
        let rate = (course + crossing * PER_RADIUS + coefficients.absorption[0] * PER_DEPTH)
            * self.fineness;
        let clearance = ((distance - EDGE) / crossing).min(course.recip() * 3.0);

        Polarized {
            coefficients: coefficients.times(piece.length),
            pace: PACING.pace(piece, [rate, gap], self.spot.outermost()),
            clearance,
        }
    }

    /// With a field it is the synchrotron light of electrons in a power law (Rybicki and Lightman 1979, 6.36 and 6.38).
    #[inline(always)]
    fn coefficients<V: Real>(
        &self,
        event: &Incidence<V>,
        velocity: FourVector<V>,
        ln_density: V,
    ) -> Coefficients<V> {
        let (place, index) = (&event.place, self.shining.spectral_index.max(-0.5));
        let [glow, dimming] =
            self.shining.rates(ln_density, event.shift(velocity).recip()).times(place.rho_squared);
        let Some(field) = self.spot.field else { return Coefficients::plain(glow, dimming) };
        let sight = event.seen_by(velocity, place.field(field.at(place), velocity));
        let (pitch, zero) = (math::power(sight.sin.at_least(1e-6), index + 1.0), glow.zero());
        let emitted = sight.across * zero.splat((index + 1.0) / (index + 5.0 / 3.0));
        let absorbed = sight.across * zero.splat((index + 1.5) / (index + 13.0 / 6.0));
        Coefficients {
            emission: Vector([zero.one(), emitted[0], emitted[1], zero]) * (glow * pitch),
            absorption: Vector([zero.one(), absorbed[0], absorbed[1], zero])
                * (dimming * pitch * sight.sin.sqrt()),
            rotation: Vector::filled(zero),
        }
    }
}
