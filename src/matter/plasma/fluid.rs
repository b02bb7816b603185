//! The state of a magnetized plasma at one point, as an analytic flow or a GRMHD snapshot reports it.

use super::synchrotron::Electrons;
use crate::kernel::{Vector, record};
use crate::kerr::FourVector;

record! {
    /// The plasma at the midpoint of a ray segment. Vectors have contravariant ingoing Kerr–Schild components.
    pub struct FluidSample<V> {
        /// The electrons' density and temperature, and the field's strength.
        electrons: Electrons<V>,
        /// The four-velocity u^μ.
        velocity: FourVector<V>,
        /// The direction of the magnetic field (B^r, B^θ, B^φ), of any length. Its strength is in `electrons`.
        field: Vector<V>,
        /// The ray-marching steps per unit of Mino time that resolve the plasma's structure here.
        step_rate: V,
    }
}
