//! The magnetic fields of the analytic models.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::kernel::{Number, Vector, math};
use crate::kerr::KerrSchildMetric;

/// A spiral field changes its sign over this much of cosθ.
const CURRENT_SHEET_WIDTH: f64 = 0.2;

/// The shape of a magnetic field, as a simulation would give it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Field {
    /// Along +z.
    Vertical,
    /// Outward above the plane, and inward below it.
    Radial,
    /// Toward +φ.
    Toroidal,
    /// A vertical field that the flow has drawn in and wound up, so that off the plane it has as much of the other two.
    Spiral,
}

impl Field {
    /// Its direction along r, θ and φ.
    #[inline(always)]
    pub(super) fn direction<V: Number>(
        self,
        &KerrSchildMetric { r, sin_theta, cos_theta, .. }: &KerrSchildMetric<V>,
    ) -> Vector<V> {
        let (zero, around) = (r.zero(), (r * sin_theta).recip());
        match self {
            Self::Vertical => Vector([cos_theta, -sin_theta / r, zero]),
            Self::Radial => Vector([math::copy_sign(r.one(), cos_theta), zero, zero]),
            Self::Toroidal => Vector([zero, zero, around]),
            Self::Spiral => {
                let side = cos_theta
                    / (cos_theta.square() + CURRENT_SHEET_WIDTH * CURRENT_SHEET_WIDTH).sqrt();
                Vector([cos_theta + side, -sin_theta / r, -side * sin_theta.square() * around])
            }
        }
    }
}
