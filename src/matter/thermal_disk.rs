//! A `[disk]` with an `accretion_rate`: Page and Thorne's, at one frequency and in physical units.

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

/// The part of its mass that gas is taken to shine away, in the definition of Eddington's rate.
const EFFICIENCY: f64 = 0.1;
/// hν/kT where a blackbody is brightest, for each unit of frequency.
const WIEN: f64 = 2.821_439;
/// The cubics of its temperature.
const TABLE_INTERVALS: usize = 256;

/// An opaque thin disk that shines with what it accretes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ThermalDisk {
    /// The hole's mass, in solar masses.
    pub mass: f64,
    /// Its distance, in parsecs.
    pub distance: f64,
    /// The observed frequency, in hertz.
    pub frequency: f64,
    /// Where it is.
    pub edges: Annulus,
    /// In units of Eddington's luminosity over 0.1 c².
    pub accretion_rate: f64,
    /// Its color temperature over its effective one.
    pub hardening: f64,
    /// How its light depends on the angle.
    pub limb: Limb,
}

impl ThermalDisk {
    pub(super) const RAY_SPACING: RaySpacing = RaySpacing { absolute: 0.1, relative: 0.02 };

    /// The color temperature at each radius, as the frequency kT/h.
    fn temperature(&self, hole: BlackHole) -> impl Fn(f64) -> f64 {
        let (length, flux) = (cgs::gravitational_radius(self.mass), hole.page_thorne_profile());
        let eddington =
            4.0 * PI * length * PROTON_MASS * LIGHT_SPEED.powi(3) / THOMSON_CROSS_SECTION;
        let power = self.accretion_rate * eddington / EFFICIENCY;
        move |r| {
            (power * flux(r) / (length * length * STEFAN_BOLTZMANN)).powf(0.25)
                * self.hardening
                * BOLTZMANN
                / PLANCK
        }
    }

    /// The frequency at which its hottest ring is brightest, before any shift.
    pub fn peak_frequency(&self, hole: BlackHole) -> f64 {
        let radii = (1..100).map(|step| hole.isco() * (1.0 + 0.01 * f64::from(step)));
        WIEN * radii.map(self.temperature(hole)).fold(0.0, f64::max)
    }

    pub(super) fn emitter(&self, hole: BlackHole) -> ThermalEmitter {
        let (isco, temperature) = (hole.isco(), self.temperature(hole));
        let widest = (self.edges.outer / isco).ln().max(1.0).sqrt();
        let heat = |root: f64| (temperature(isco * (root * root).exp()) / self.frequency).min(1e30);
        ThermalEmitter {
            hole,
            edges: self.edges,
            isco,
            temperature: TabulatedFunction::new([0.0, widest], TABLE_INTERVALS, heat),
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
        // Rays gather the number of photons in a mode.
        let intensity_unit =
            2.0 * PLANCK * frequency.powi(3) / LIGHT_SPEED.powi(2) / hardening.powi(4)
                * JANSKYS_PER_CGS;
        Some(Band { mass, distance, frequency, beam: 0.0, intensity_unit })
    }

    fn brightness_factors(&self) -> Vec<f64> {
        vec![self.accretion_rate, self.frequency]
    }
}

pub struct ThermalEmitter {
    hole: BlackHole,
    edges: Annulus,
    isco: f64,
    /// kT/hν against √ln(r/isco), in which it rises smoothly from 0.
    temperature: TabulatedFunction,
    /// The intensity and the degree of polarization, against μ.
    limb_tables: [TabulatedFunction; 2],
}

impl ThermalEmitter {
    /// Whether a ray that is in the plane is on the disk, and the light there.
    #[inline(always)]
    pub fn stokes<V: Real>(&self, piece: &RaySegment<V>) -> (V::Mask, Stokes<V>) {
        let (event, zero) =
            (PhotonEvent::at_segment(piece, self.hole, 2.0 * self.edges.outer), piece.u.zero());
        let r = event.metric.r;
        let orbit = Vector([zero.one(), zero, zero, self.hole.keplerian_angular_velocity(r)]);
        let velocity = orbit * (-event.metric.norm_squared(orbit)).sqrt().recip();
        let sight = event.in_fluid_frame(velocity, Vector([zero, zero, zero.one(), zero]));

        let heat = self.temperature.eval(math::ln(r * (1.0 / self.isco)).at_least(0.0).sqrt())
            * sight.shift;
        let photons = heat * math::planck_factor(heat.recip());
        let intensity = photons * self.limb_tables[0].eval(sight.cos.abs());
        let linear = sight.unit_qu * (intensity * self.limb_tables[1].eval(sight.cos.abs()));
        let shines = r.above(self.isco) & heat.above(1.0 / 80.0);
        let light = [
            intensity.zero_unless(shines),
            linear[0].zero_unless(shines),
            linear[1].zero_unless(shines),
            zero,
        ];
        (self.edges.contains_lanes(r), Vector(light))
    }
}
