//! The state of a magnetized plasma at one point, as an analytic flow or a simulation's snapshot reports it.
//!
//! `V` is one float per SIMD lane, and `record!` declares a struct of `V`s.

use super::synchrotron::Electrons;
use crate::kernel::{Vector, record};
use crate::kerr::FourVector;

record! {
    /// The plasma at the midpoint of a ray-marching step. Vectors have contravariant ingoing Kerr–Schild components.
    pub struct FluidSample<V> {
        /// The electrons' density and temperature, and the field's strength.
        electrons: Electrons<V>,
        /// The four-velocity u^μ.
        velocity: FourVector<V>,
        /// The direction of the magnetic field (B^r, B^θ, B^φ), of any length. Its strength is in `electrons`.
        field: Vector<V>,
        /// The ray-marching steps per unit of Mino time (the ray's parameter) that resolve the plasma's structure here.
        step_rate: V,
    }
}
