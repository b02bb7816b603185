//! Light whose emissivity is a power of the frequency (Gold et al. 2020, 9 to 11).

use crate::kernel::{Number, math};
use crate::matter::cgs::{JANSKYS_PER_CGS, gravitational_radius};

/// The greatest opacity that is marched through. One that is greater has its surface in the same place.
const MAX_EXTINCTION: f64 = 1e10;

/// The light of a plasma where it is densest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PowerLaw {
    /// The frequency ν_p at which its emissivity and its absorption are given.
    pub reference_frequency: f64,
    /// The emissivity C, in erg/s/cm³/Hz/sr.
    pub emissivity: f64,
    /// The absorption A.
    pub absorption: f64,
    /// The spectral index α.
    pub spectral_index: f64,
}

/// The same as it is observed.
pub struct PowerLawCoefficients {
    pub spectral_index: f64,
    /// The optical depth of one M of it at rest, and its intensity in janskys per steradian.
    extinction: f64,
    pub intensity_unit: f64,
}

impl PowerLaw {
    /// Around a hole of some solar masses, and at a frequency.
    pub(super) fn coefficients(&self, mass: f64, frequency: f64) -> PowerLawCoefficients {
        let ratio = frequency / self.reference_frequency;
        let column =
            self.emissivity * ratio.powf(-self.spectral_index) * gravitational_radius(mass);
        let opacity = self.absorption * column * ratio.powf(-2.5);
        PowerLawCoefficients {
            spectral_index: self.spectral_index,
            extinction: opacity.min(MAX_EXTINCTION),
            // An opacity that is held down takes the emissivity with it, which keeps the source function.
            intensity_unit: column * JANSKYS_PER_CGS * (MAX_EXTINCTION / opacity).min(1.0),
        }
    }
}

impl PowerLawCoefficients {
    /// g³ j_ν and α_ν, each times the length 1/g, where the light has a `redshift` of 1/g.
    #[inline(always)]
    pub fn emission_and_absorption<V: Number>(&self, ln_density: V, redshift: V) -> [V; 2] {
        let glow = math::exp(
            (ln_density - math::ln(redshift) * (2.0 + self.spectral_index)).at_most(60.0),
        );
        [glow, glow * redshift.sqrt() * self.extinction]
    }
}
