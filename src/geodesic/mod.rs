//! Light rays: their constants of motion, where they came from, and the equations that they obey.
//! Also the free fall of a camera.
//!
//! "DN" is James, von Tunzelmann, Franklin and Thorne, Class. Quantum Grav. 32 (2015) 065001.
//! Nothing here knows of pixels or color.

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
