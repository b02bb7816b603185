//! What matter does to the Stokes parameters of a ray.

use super::plasma::PlasmaMedium;
use super::thermal::ThermalFace;
use crate::lanes::{Bundle, Number, Vector, record};

/// I, Q, U and V.
pub type Stokes<V = f64> = Vector<V, 4>;

record! {
    /// The coefficients of transfer, each times a length. They are on the ray's own axes.
    pub struct Coefficients<V> {
        /// The light that is given off, as the camera would have it.
        emission: Stokes<V>,
        absorption: Stokes<V>,
        /// Faraday's conversion and rotation: the axis in Q, U and V that the light turns about, as long as that angle.
        rotation: Vector<V>,
    }
}

record! {
    /// As a [`Sample`](super::Sample), for polarized light.
    pub struct Polarized<V> {
        coefficients: Coefficients<V>,
        pace: V,
        clearance: V,
    }
}

impl<V: Number> Coefficients<V> {
    /// Those of light that has no polarization.
    #[inline(always)]
    pub fn plain(emission: V, absorption: V) -> Self {
        let mut all = Self::filled(emission.zero());
        (all.emission[0], all.absorption[0]) = (emission, absorption);
        all
    }
}

/// All the matter of a scene, as a distant telescope has it.
pub enum Emitter {
    Plasma(Box<PlasmaMedium>),
    Disk(Box<ThermalFace>),
}

/// How far apart rays may be on a distant screen, and still miss nothing of a source.
#[derive(Clone, Copy)]
pub struct Detail {
    /// In M, or as a part of their distance from the hole if that is more.
    pub finest: f64,
    pub grade: f64,
}
