//! Emission and absorption that are powers of the frequency (Gold et al. 2020, ApJ 897, 148, equations 9 to 11).
//!
//! For a density N, which is 1 at its peak, and a frequency ν in the gas's rest frame:
//!
//! ```text
//! j_ν = C N (ν/ν_p)^−α        α_ν = A C N (ν/ν_p)^−(2.5 + α)
//! ```
//!
//! In this [compute-kernel](crate::kernel) code, the type `V` is one float per SIMD lane.

use crate::kernel::{Number, math};
use crate::matter::cgs::{JANSKYS_PER_CGS, gravitational_radius};

/// The greatest optical depth per M (the hole's gravitational radius) that is marched through. A greater one would have
/// its photosphere in the same place.
const MAX_EXTINCTION: f64 = 1e10;

/// A power-law emissivity and absorptivity, where a plasma is densest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PowerLaw {
    /// The frequency ν_p, in hertz, at which the emissivity and the absorption are given.
    pub reference_frequency: f64,
    /// The emissivity C, in erg/s/cm³/Hz/sr.
    pub emissivity: f64,
    /// The absorption A: the absorptivity over the emissivity at that frequency, in cgs units.
    pub absorption: f64,
    /// The spectral index α.
    pub spectral_index: f64,
}

/// A [`PowerLaw`] at the observed frequency, in the renderer's units.
pub struct PowerLawCoefficients {
    pub spectral_index: f64,
    /// The optical depth of one M of the densest gas, at rest.
    extinction: f64,
    /// The intensity that one M of that gas emits, in janskys per steradian. Rays accumulate intensity in this unit.
    pub intensity_unit: f64,
}

impl PowerLaw {
    /// The coefficients around a hole of `mass` solar masses, at an observed frequency in hertz.
    pub(super) fn coefficients(&self, mass: f64, frequency: f64) -> PowerLawCoefficients {
        let ratio = frequency / self.reference_frequency;
        let emission_per_m =
            self.emissivity * ratio.powf(-self.spectral_index) * gravitational_radius(mass);
        let extinction = self.absorption * emission_per_m * ratio.powf(-2.5);
        PowerLawCoefficients {
            spectral_index: self.spectral_index,
            extinction: extinction.min(MAX_EXTINCTION),
            // Where the extinction is capped, the emissivity is scaled with it, which keeps the source function.
            intensity_unit: emission_per_m
                * JANSKYS_PER_CGS
                * (MAX_EXTINCTION / extinction).min(1.0),
        }
    }
}

impl PowerLawCoefficients {
    /// The observed emission g³ j_ν and the absorption α_ν per unit of affine length, which is 1/g in the gas's frame.
    /// `redshift` is 1/g, the emitted over the observed frequency.
    #[inline(always)]
    pub fn emission_and_absorption<V: Number>(&self, ln_density: V, redshift: V) -> [V; 2] {
        let emission = math::exp(
            (ln_density - math::ln(redshift) * (2.0 + self.spectral_index)).at_most(60.0),
        );
        [emission, emission * redshift.sqrt() * self.extinction]
    }
}
