//! Limb darkening: how a disk's intensity and polarization depend on μ, the cosine of the emission angle from its
//! normal.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::kernel::TabulatedFunction;

/// The intensity of a semi-infinite atmosphere that scatters by free electrons, at μ = 0, 0.05, … 1 (Chandrasekhar
/// 1960, Radiative Transfer, table XXIV).
const CHANDRASEKHAR_INTENSITY: [f64; 21] = [
    0.41441, 0.4749, 0.52397, 0.57001, 0.61439, 0.6577, 0.70029, 0.74234, 0.78398, 0.8253, 0.86637,
    0.90722, 0.94789, 0.98842, 1.02882, 1.06911, 1.10931, 1.14943, 1.18947, 1.22945, 1.26938,
];
/// The degree of linear polarization, from the same table.
const CHANDRASEKHAR_POLARIZATION: [f64; 21] = [
    0.11713, 0.08979, 0.07448, 0.06311, 0.0541, 0.04667, 0.04041, 0.03502, 0.03033, 0.02619,
    0.02252, 0.01923, 0.01627, 0.01358, 0.011123, 0.00888, 0.006818, 0.004919, 0.003155, 0.001522,
    0.0,
];

/// A law of limb darkening. Each leaves the surface's whole flux as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Limb {
    /// Equal intensity at every angle.
    None,
    /// Scattering by electrons, which also polarizes the light along the surface (Chandrasekhar 1960).
    Chandrasekhar,
    /// Darkened as 1 + 2.06 μ (Laor 1991).
    Laor,
    /// Brightened as ln(1 + 1/μ) (Haardt 1993).
    Haardt,
}

impl Limb {
    /// The intensity at μ, the cosine of the angle from the normal, relative to a surface with the same flux and no
    /// darkening.
    pub fn intensity(self, mu: f64) -> f64 {
        match self {
            Self::None => 1.0,
            Self::Chandrasekhar => interpolate(&CHANDRASEKHAR_INTENSITY, mu),
            Self::Laor => (1.0 + 2.06 * mu) / (1.0 + 2.06 * 2.0 / 3.0),
            Self::Haardt => (1.0 / mu.max(1e-4)).ln_1p(),
        }
    }

    /// The [intensity](Self::intensity) and the degree of polarization against μ, as piecewise cubics for a compute
    /// kernel.
    pub(super) fn tables(self) -> [TabulatedFunction; 2] {
        let degree = |mu: f64| {
            interpolate(&CHANDRASEKHAR_POLARIZATION, mu) * f64::from(self == Self::Chandrasekhar)
        };
        let [intensity_intervals, degree_intervals] = [200, 20];
        [
            TabulatedFunction::new([0.0, 1.0], intensity_intervals, |mu| self.intensity(mu)),
            TabulatedFunction::new([0.0, 1.0], degree_intervals, degree),
        ]
    }
}

/// Interpolates linearly in one of Chandrasekhar's tables.
fn interpolate(table: &[f64; 21], mu: f64) -> f64 {
    let position = mu.clamp(0.0, 1.0) * 20.0;
    let row = (position as usize).min(19);
    table[row] + (table[row + 1] - table[row]) * (position - row as f64)
}
