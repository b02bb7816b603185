//! The coefficients of polarized radiative transfer, which a magnetized plasma gives to the ray marcher.
//!
//! With 𝐏 = (Q, U, V), emission j, absorption α and Faraday coefficients ρ, the equations along a ray are
//!
//! ```text
//! dI/dl = j_I − α_I I − 𝛂·𝐏        d𝐏/dl = 𝐣 − 𝛂 I − α_I 𝐏 + 𝛒 × 𝐏
//! ```
//!
//! Q and U are in the [ray's basis](crate::matter::fluid_frame), which is parallel transported along it. A segment is
//! one step of the march. In this [compute-kernel](crate::kernel) code, the type `V` is one float per SIMD lane, and
//! `record!` declares a struct of `V`s.

use crate::kernel::{Bundle as _, Number, Vector, record};

/// The Stokes parameters I, Q, U and V.
pub type Stokes<V = f64> = Vector<V, 4>;

record! {
    /// The coefficients of polarized transfer, each multiplied by a path length.
    pub struct TransferCoefficients<V> {
        /// j, as observed: it includes the factor g³, where g is the observed over the emitted frequency.
        emission: Stokes<V>,
        /// α. Its first component is an optical depth.
        absorption: Stokes<V>,
        /// ρ: Faraday conversion in Q and U, and Faraday rotation in V. The polarization (Q, U, V) turns about this
        /// vector, by its length in radians.
        rotation: Vector<V>,
    }
}

record! {
    /// What a medium contributes to one segment, and how the march should go on: a
    /// [`MediumSample`](crate::matter::MediumSample) with polarization.
    pub struct PolarizedSample<V> {
        /// The coefficients for the whole segment.
        coefficients: TransferCoefficients<V>,
        /// The longest segment that resolves the medium here, in Mino time, the parameter along a ray.
        step_size: V,
        /// An estimate of the least Mino time from the segment's midpoint to the medium. It is 0 or less inside.
        clearance: V,
    }
}

impl<V: Number> TransferCoefficients<V> {
    /// The coefficients of matter that neither emits nor changes any polarization.
    #[inline(always)]
    pub fn unpolarized(emission: V, absorption: V) -> Self {
        let mut coefficients = Self::filled(emission.zero());
        (coefficients.emission[0], coefficients.absorption[0]) = (emission, absorption);
        coefficients
    }
}

/// How far apart rays may be on a distant observer's screen, and still resolve the emitting matter. The greater limit
/// holds.
#[derive(Clone, Copy)]
pub struct RaySpacing {
    /// The spacing, in units of the hole's mass M.
    pub absolute: f64,
    /// The spacing as a fraction of the rays' distance from the hole on the screen.
    pub relative: f64,
}
