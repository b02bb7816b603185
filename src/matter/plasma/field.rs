//! The magnetic fields of the analytic models.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::kerr::Ingoing;
use crate::lanes::{Number, Vector, math};

/// A spiral field changes its sign over this much of cosθ.
const SHEET: f64 = 0.2;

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
    pub(super) fn at<V: Number>(self, &Ingoing { r, sin, cos, .. }: &Ingoing<V>) -> Vector<V> {
        let (zero, around) = (r.zero(), (r * sin).recip());
        match self {
            Self::Vertical => Vector([cos, -sin / r, zero]),
            Self::Radial => Vector([math::signed(r.one(), cos), zero, zero]),
            Self::Toroidal => Vector([zero, zero, around]),
            Self::Spiral => {
                let side = cos / (cos.square() + SHEET * SHEET).sqrt();
                Vector([cos + side, -sin / r, -side * sin.square() * around])
            }
        }
    }
}
