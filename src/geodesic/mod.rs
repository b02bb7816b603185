//! Geodesics of the Kerr metric: light rays, and the free fall of a camera.
//!
//! | item | gives |
//! | --- | --- |
//! | [`Photon`] | a ray's constants of motion, and whether it came from the sky or the horizon |
//! | [`Classification`] | the same answer, in the quantities of James et al. 2015 |
//! | [`Worldline`] | a timelike geodesic |
//!
//! The private modules hold two forms of the ray equations (`separated` and `hamiltonian`), their integrator (`rk45`),
//! and the pieces of a ray from which volumes and objects are shaded (`segment`). Nothing here knows of pixels or
//! color.
//!
//! James et al. 2015 is James, von Tunzelmann, Franklin and Thorne, Class. Quantum Grav. 32 (2015) 065001.

mod classifier;
pub(crate) mod hamiltonian;
mod photon;
pub(crate) mod rk45;
mod segment;
pub(crate) mod separated;
mod worldline;

pub use classifier::{Classification, Reason};
pub(crate) use photon::PhotonAtCamera;
pub use photon::{Origin, Photon};
pub(crate) use segment::{DenseStep, RayPoint, RaySegment};
pub use worldline::{Event, Worldline};
