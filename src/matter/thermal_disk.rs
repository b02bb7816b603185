//! A scene file's `[disk]` with an `accretion_rate`: an opaque thin disk in physical units, observed at one frequency.
//!
//! Its effective temperature T is that of Page and Thorne (1974). With f the spectral hardening factor, its intensity
//! is B_ν(fT)/f⁴ times a [limb-darkening law](Limb), and any polarization is parallel to its surface. It is rendered
//! only as Stokes parameters, for a distant observer. In this [compute-kernel](crate::kernel) code, the type `V` is one
//! float per SIMD lane.

use std::f64::consts::PI;

use super::cgs::{
    self, BOLTZMANN, JANSKYS_PER_CGS, LIGHT_SPEED, PLANCK, PROTON_MASS, STEFAN_BOLTZMANN,
    THOMSON_CROSS_SECTION,
};
use super::fluid_frame::PhotonEvent;
use super::interface::kind::MatterKind;
use super::{Annulus, Band, Limb, RaySpacing, Stokes};
use crate::geodesic::RaySegment;
use crate::kernel::{Real, TabulatedFunction, Vector, math};
use crate::kerr::BlackHole;

/// The radiative efficiency that defines the Eddington accretion rate: Ṁ = L/(efficiency × c²).
const EFFICIENCY: f64 = 0.1;
/// hν/kT at the peak of a blackbody's B_ν, by Wien's displacement law.
const WIEN: f64 = 2.821_439;
/// The disk is dark where kT/hν is under this, since the occupation number there nears the least that `f32` can hold.
const MIN_KT_OVER_H_NU: f64 = 1.0 / 80.0;
/// Beyond this radius, in M, the disk cools outward and no frequency is shifted by more than a few tenths.
const OUTER_DISK_RADIUS: f64 = 50.0;
/// The number of cubic intervals in the table of temperature.
const TABLE_INTERVALS: usize = 256;

/// An opaque thin disk that radiates the energy of what it accretes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ThermalDisk {
    /// The hole's mass, in solar masses.
    pub mass: f64,
    /// The hole's distance, in parsecs.
    pub distance: f64,
    /// The observed frequency, in hertz.
    pub frequency: f64,
    /// The disk's inner and outer radius, in units of the hole's mass M.
    pub edges: Annulus,
    /// The accretion rate, in units of the Eddington luminosity over 0.1 c².
    pub accretion_rate: f64,
    /// The spectral hardening factor: the color temperature over the effective temperature.
    pub hardening: f64,
    /// The law of limb darkening.
    pub limb: Limb,
}

impl ThermalDisk {
    /// The spacing of rays on the observer's screen that resolves the disk: in M, or as a fraction of the distance from
    /// the hole if that is greater.
    pub(super) const RAY_SPACING: RaySpacing = RaySpacing { absolute: 0.1, relative: 0.02 };

    /// The color temperature as a function of radius, expressed as the frequency kT/h in hertz. `flux` is Page and
    /// Thorne's, per unit of accreted power.
    fn temperature(&self, hole: BlackHole) -> impl Fn(f64) -> f64 {
        let (r_g, flux) = (cgs::gravitational_radius(self.mass), hole.page_thorne_profile());
        let eddington_luminosity =
            4.0 * PI * r_g * PROTON_MASS * LIGHT_SPEED.powi(3) / THOMSON_CROSS_SECTION;
        let accreted_power = self.accretion_rate * eddington_luminosity / EFFICIENCY;
        move |r| {
            (accreted_power * flux(r) / (r_g * r_g * STEFAN_BOLTZMANN)).powf(0.25)
                * self.hardening
                * BOLTZMANN
                / PLANCK
        }
    }

    /// The frequency in hertz at which the hottest radius is brightest, before any shift.
    pub fn peak_frequency(&self, hole: BlackHole) -> f64 {
        let radii = (1..100).map(|step| hole.isco() * (1.0 + 0.01 * f64::from(step)));
        WIEN * radii.map(self.temperature(hole)).fold(0.0, f64::max)
    }

    /// The part of the disk that emits at its frequency. The rest is too cold, and only hides what is behind it.
    pub(crate) fn bright_annulus(&self, hole: BlackHole) -> Annulus {
        let temperature = self.temperature(hole);
        let is_bright = |r: f64| temperature(r) > MIN_KT_OVER_H_NU * self.frequency;
        let Annulus { inner, outer } = self.edges;
        let least = inner.max(OUTER_DISK_RADIUS).min(outer);
        Annulus { inner, outer: math::bisect(least, outer, is_bright) }
    }

    /// Tabulates the disk for a compute kernel.
    pub(super) fn emitter(&self, hole: BlackHole) -> ThermalEmitter {
        let (isco, temperature) = (hole.isco(), self.temperature(hole));
        let max_root = (self.edges.outer / isco).ln().max(1.0).sqrt();
        let kt_over_h_nu =
            |root: f64| (temperature(isco * (root * root).exp()) / self.frequency).min(1e30);
        ThermalEmitter {
            hole,
            edges: self.edges,
            isco,
            temperature: TabulatedFunction::new([0.0, max_root], TABLE_INTERVALS, kt_over_h_nu),
            limb_tables: self.limb.tables(),
        }
    }
}

impl MatterKind for ThermalDisk {
    fn annulus(&self) -> Option<Annulus> {
        Some(self.edges)
    }

    fn band(&self) -> Option<Band> {
        let Self { mass, distance, frequency, hardening, .. } = *self;
        // Rays accumulate the photon occupation number, 1/(e^(hν/kT) − 1). This is the janskys per steradian in one.
        let intensity_unit =
            2.0 * PLANCK * frequency.powi(3) / LIGHT_SPEED.powi(2) / hardening.powi(4)
                * JANSKYS_PER_CGS;
        let telescope_beam = 0.0;
        Some(Band { mass, distance, frequency, beam: telescope_beam, intensity_unit })
    }

    fn brightness_factors(&self) -> Vec<f64> {
        vec![self.accretion_rate, self.frequency]
    }
}

/// A thermal disk in the form that a compute kernel shades.
pub struct ThermalEmitter {
    hole: BlackHole,
    edges: Annulus,
    /// The radius of the innermost stable circular orbit, inside which the disk is dark.
    isco: f64,
    /// kT/hν against √ln(r/isco), in which variable it rises smoothly from 0.
    temperature: TabulatedFunction,
    /// The relative intensity and the degree of polarization, against the cosine μ of the emission angle.
    limb_tables: [TabulatedFunction; 2],
}

impl ThermalEmitter {
    /// For a ray-marching step whose midpoint is in the equatorial plane: whether it is on the disk, and the observed
    /// Stokes parameters in a [basis](super::fluid_frame) that is parallel transported along the ray.
    #[inline(always)]
    pub fn stokes<V: Real>(&self, segment: &RaySegment<V>) -> (V::Mask, Stokes<V>) {
        let (event, zero) =
            (PhotonEvent::at_segment(segment, self.hole, 2.0 * self.edges.outer), segment.u.zero());
        let r = event.metric.r;
        let orbit = Vector([zero.one(), zero, zero, self.hole.keplerian_angular_velocity(r)]);
        let velocity = orbit * (-event.metric.norm_squared(orbit)).sqrt().recip();
        let normal = Vector([zero, zero, zero.one(), zero]);
        // The photon as the gas sees it. `shift` is the observed over the emitted frequency, `cos` is ±μ, and `unit_qu`
        // is the Q and U of light that is fully polarized along the surface.
        let ray = event.in_fluid_frame(velocity, normal);

        let kt_over_h_nu =
            self.temperature.eval(math::ln(r * (1.0 / self.isco)).at_least(0.0).sqrt()) * ray.shift;
        // `planck_factor` is x/(eˣ − 1).
        let occupation = kt_over_h_nu * math::planck_factor(kt_over_h_nu.recip());
        let intensity = occupation * self.limb_tables[0].eval(ray.cos.abs());
        let linear = ray.unit_qu * (intensity * self.limb_tables[1].eval(ray.cos.abs()));
        let emits = r.above(self.isco) & kt_over_h_nu.above(MIN_KT_OVER_H_NU);
        let stokes = [
            intensity.zero_unless(emits),
            linear[0].zero_unless(emits),
            linear[1].zero_unless(emits),
            zero,
        ];
        (self.edges.contains_lanes(r), Vector(stokes))
    }
}
