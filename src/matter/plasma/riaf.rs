//! `model = "riaf"`: a radiatively inefficient accretion flow, whose density and temperature are powers of the radius
//! (after Broderick et al. 2011, ApJ 735, 110). `docs/astronomy.md` has its formulas.

use std::f64::consts::PI;

use super::Field;
use super::fluid::FluidSample;
use super::synchrotron::{Electrons, SynchrotronUnits};
use crate::geodesic::RaySegment;
use crate::kernel::{Real, Vector, math};
use crate::kerr::{FourVector, KerrSchildMetric};
use crate::matter::cgs::{BOLTZMANN, ELECTRON_REST_ENERGY, LIGHT_SPEED, PROTON_MASS};

/// Nothing of it is left beyond this many of its radii.
pub const CUTOFF_SIGMAS: f64 = 4.0;
/// The pieces of a ray to a scale height, and to a unit of ln r. Its field needs as many as this flattening does.
const STEPS_PER_SCALE_HEIGHT: f64 = 7.0;
const STEPS_PER_LN_R: f64 = 20.0;
const MIN_STEP_FLATTENING: f64 = 3.0;

/// A hot, thick flow of thermal electrons.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Riaf {
    /// The electrons in a cm³ that it would have at r = 1.
    pub density: f64,
    /// That goes as r to minus this power.
    pub density_index: f64,
    /// Their temperature there, in kelvin.
    pub temperature: f64,
    /// That goes as r to minus this power.
    pub temperature_index: f64,
    /// The ions' pressure over the field's.
    pub beta: f64,
    /// The shape of that field.
    pub field: Field,
    /// The standard deviation of a Gaussian in r, by which its density tapers off.
    pub radius: f64,
    /// The same in cosθ is 1 over this.
    pub flattening: f64,
    /// Its angular momentum, over about Kepler's.
    pub rotation: f64,
}

impl Riaf {
    #[inline(always)]
    pub(super) fn fluid_at<V: Real>(
        &self,
        piece: &RaySegment<V>,
        place: &KerrSchildMetric<V>,
        units: &SynchrotronUnits,
        isco: f64,
    ) -> FluidSample<V> {
        let ln_r = math::ln(place.r);
        let taper = Vector([place.r * (1.0 / self.radius), place.cos_theta * self.flattening])
            .length_squared();
        let density = math::exp((ln_r * -self.density_index - taper * 0.5).at_least(-50.0));
        // Ions at the virial temperature have the pressure n m c²/6r.
        let gauss =
            (8.0 * PI * self.density * PROTON_MASS / (6.0 * self.beta)).sqrt() * LIGHT_SPEED;
        FluidSample {
            electrons: Electrons {
                density: density * (self.density * units.per_electron).min(1e30),
                temperature: math::exp(ln_r * -self.temperature_index)
                    * (self.temperature * BOLTZMANN / ELECTRON_REST_ENERGY),
                field: (density / place.r).sqrt() * (gauss * units.per_gauss),
            },
            velocity: self.velocity(place, isco),
            field: self.field.direction(place),
            step_rate: Vector([
                piece.polar_rate()
                    * (self.flattening.max(MIN_STEP_FLATTENING) * STEPS_PER_SCALE_HEIGHT),
                piece.du * place.r * STEPS_PER_LN_R,
            ])
            .length(),
        }
    }

    /// It holds out against the normal observer's fall until about the ISCO.
    #[inline(always)]
    fn velocity<V: Real>(&self, place: &KerrSchildMetric<V>, isco: f64) -> FourVector<V> {
        let (r, a) = (place.r, place.hole.spin());
        let outward = place.normal_infall_speed() * r.square() / (r.square() + isco * isco);
        // Its u_φ is g_φφ times its part along φ, and g_rφ times that one. All three are over sin²θ here.
        let (momentum, cross) = ((r + 2.0).sqrt() * self.rotation, (place.two_h + 1.0) * -a);
        let around = (momentum - cross * outward)
            / (place.rho_squared - cross * place.sin_theta.square() * a);
        place.four_velocity(Vector([outward, r.zero(), around]))
    }
}
