//! What matter does to the Stokes parameters of a ray.

use crate::kernel::{Bundle, Number, Vector, record};

/// I, Q, U and V.
pub type Stokes<V = f64> = Vector<V, 4>;

record! {
    /// The coefficients of transfer, each times a length. They are on the ray's own axes.
    pub struct TransferCoefficients<V> {
        /// The light that is given off, as the camera would have it.
        emission: Stokes<V>,
        absorption: Stokes<V>,
        /// Faraday's conversion and rotation: the axis in Q, U and V that the light turns about, as long as that angle.
        rotation: Vector<V>,
    }
}

record! {
    /// As a [`MediumSample`](crate::matter::MediumSample), for polarized light.
    pub struct PolarizedSample<V> {
        coefficients: TransferCoefficients<V>,
        step_size: V,
        clearance: V,
    }
}

impl<V: Number> TransferCoefficients<V> {
    /// Those of light that has no polarization.
    #[inline(always)]
    pub fn unpolarized(emission: V, absorption: V) -> Self {
        let mut all = Self::filled(emission.zero());
        (all.emission[0], all.absorption[0]) = (emission, absorption);
        all
    }
}

/// How far apart rays may be on a distant screen, and still miss nothing of a source.
#[derive(Clone, Copy)]
pub struct RaySpacing {
    /// In M, or as a part of their distance from the hole if that is more.
    pub absolute: f64,
    pub relative: f64,
}
