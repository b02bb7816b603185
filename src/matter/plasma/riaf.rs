//! `model = "riaf"`: an analytic radiatively inefficient accretion flow, whose density and temperature are powers of
//! the radius (after Broderick et al. 2011, ApJ 735, 110).
//!
//! This module gives the plasma's state at a point, and [`super::flow`] turns that into synchrotron radiation. The
//! velocity is a prescription that solves no equation of motion. `docs/astronomy.md` has the formulas. In this
//! [compute-kernel](crate::kernel) code, the type `V` is one float per SIMD lane.

use std::f64::consts::PI;

use super::Field;
use super::fluid::FluidSample;
use super::synchrotron::{Electrons, SynchrotronUnits};
use crate::geodesic::RaySegment;
use crate::kernel::{Real, Vector, math};
use crate::kerr::{FourVector, KerrSchildMetric};
use crate::matter::cgs::{BOLTZMANN, ELECTRON_REST_ENERGY, LIGHT_SPEED, PROTON_MASS};

/// The flow is cut off at this many times its [`radius`](Riaf::radius).
pub const CUTOFF_SIGMAS: f64 = 4.0;
/// The ray-marching steps per scale height.
const STEPS_PER_SCALE_HEIGHT: f64 = 7.0;
/// The ray-marching steps per unit of ln r.
const STEPS_PER_LN_R: f64 = 20.0;
/// The steps are chosen for at least this flattening, since the field changes with θ even in a round flow.
const MIN_STEP_FLATTENING: f64 = 3.0;

/// The settings of a hot, geometrically thick flow of thermal electrons.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Riaf {
    /// The electrons per cm³ at r = 1, before the Gaussian taper.
    pub density: f64,
    /// The density falls as r to minus this power.
    pub density_index: f64,
    /// The electrons' temperature at r = 1, in kelvin.
    pub temperature: f64,
    /// The temperature falls as r to minus this power.
    pub temperature_index: f64,
    /// The plasma β: the ions' pressure over the magnetic pressure.
    pub beta: f64,
    /// The geometry of the magnetic field.
    pub field: Field,
    /// The standard deviation, in M, of the Gaussian in r that tapers the density. M is the hole's mass.
    pub radius: f64,
    /// One over the standard deviation of the density in cosθ.
    pub flattening: f64,
    /// The specific angular momentum, roughly as a fraction of the Keplerian one.
    pub rotation: f64,
}

impl Riaf {
    /// The plasma at the midpoint of a ray-marching step, where the metric is `metric`. `isco` is the radius of the
    /// innermost stable circular orbit.
    #[inline(always)]
    pub(super) fn fluid_at<V: Real>(
        &self,
        segment: &RaySegment<V>,
        metric: &KerrSchildMetric<V>,
        units: &SynchrotronUnits,
        isco: f64,
    ) -> FluidSample<V> {
        let ln_r = math::ln(metric.r);
        let taper = Vector([metric.r * (1.0 / self.radius), metric.cos_theta * self.flattening])
            .length_squared();
        let density = math::exp((ln_r * -self.density_index - taper * 0.5).at_least(-50.0));
        // The field's strength at r = 1. Ions at the virial temperature have the pressure n m c²/6r, and B²/8π is that
        // over β.
        let gauss =
            (8.0 * PI * self.density * PROTON_MASS / (6.0 * self.beta)).sqrt() * LIGHT_SPEED;
        FluidSample {
            // `units` scales the density and the field from cgs. The temperature is kT/mc².
            electrons: Electrons {
                density: density * (self.density * units.per_electron).min(1e30),
                temperature: math::exp(ln_r * -self.temperature_index)
                    * (self.temperature * BOLTZMANN / ELECTRON_REST_ENERGY),
                field: (density / metric.r).sqrt() * (gauss * units.per_gauss),
            },
            velocity: self.velocity(metric, isco),
            field: self.field.direction(metric),
            // Steps per unit of Mino time, the ray's parameter. `polar_rate` and `du` are the rates of cosθ and of 1/r.
            step_rate: Vector([
                segment.polar_rate()
                    * (self.flattening.max(MIN_STEP_FLATTENING) * STEPS_PER_SCALE_HEIGHT),
                segment.du * metric.r * STEPS_PER_LN_R,
            ])
            .length(),
        }
    }

    /// The four-velocity. Far out the gas cancels the infall of the Kerr–Schild normal observer, and so circles. From
    /// about the innermost stable orbit inward it falls with that observer.
    #[inline(always)]
    fn velocity<V: Real>(&self, metric: &KerrSchildMetric<V>, isco: f64) -> FourVector<V> {
        let (r, a) = (metric.r, metric.hole.spin());
        let radial = metric.normal_infall_speed() * r.square() / (r.square() + isco * isco);
        // Solve u_φ = g_φφ U^φ + g_rφ U^r for U^φ, where U is the velocity's part within a slice of constant time. Here
        // u_φ and both components of the metric are divided by sin²θ, and `two_h` is 2r/ρ².
        let (u_phi, g_r_phi) = ((r + 2.0).sqrt() * self.rotation, (metric.two_h + 1.0) * -a);
        let azimuthal = (u_phi - g_r_phi * radial)
            / (metric.rho_squared - g_r_phi * metric.sin_theta.square() * a);
        metric.four_velocity(Vector([radial, r.zero(), azimuthal]))
    }
}
