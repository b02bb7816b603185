//! The magnetic field geometries of the analytic plasma models: the hot accretion flow and the orbiting hot spot. They
//! give a direction only. In this [compute-kernel](crate::kernel) code, the type `V` is one float per SIMD lane.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::kernel::{Number, Vector, math};
use crate::kerr::KerrSchildMetric;

/// The radial and toroidal parts of a spiral field reverse across the equator over about this much of cosθ.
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
    /// A vertical field that the flow has drawn in and wound up, so that off the plane it is also radial and toroidal.
    Spiral,
}

impl Field {
    /// The field's direction at a point, as contravariant Kerr–Schild components (B^r, B^θ, B^φ). It is not normalized.
    #[inline(always)]
    pub(super) fn direction<V: Number>(
        self,
        &KerrSchildMetric { r, sin_theta, cos_theta, .. }: &KerrSchildMetric<V>,
    ) -> Vector<V> {
        let (zero, unit_phi) = (r.zero(), (r * sin_theta).recip());
        match self {
            Self::Vertical => Vector([cos_theta, -sin_theta / r, zero]),
            Self::Radial => Vector([math::copy_sign(r.one(), cos_theta), zero, zero]),
            Self::Toroidal => Vector([zero, zero, unit_phi]),
            Self::Spiral => {
                let hemisphere = cos_theta
                    / (cos_theta.square() + CURRENT_SHEET_WIDTH * CURRENT_SHEET_WIDTH).sqrt();
                Vector([
                    cos_theta + hemisphere,
                    -sin_theta / r,
                    -hemisphere * sin_theta.square() * unit_phi,
                ])
            }
        }
    }
}
