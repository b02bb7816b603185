//! Light rays: their constants of motion, where they came from, and the equations that they obey.
//! Also the free fall of a camera.
//!
//! "DN" is James, von Tunzelmann, Franklin and Thorne, Class. Quantum Grav. 32 (2015) 065001.
//! Nothing here knows of pixels or color.

mod classifier;
pub(crate) mod hamiltonian;
mod photon;
mod piece;
pub(crate) mod rk45;
pub(crate) mod separated;
mod worldline;

pub use classifier::{Classification, Origin, Reason};
pub(crate) use photon::Arrival;
pub use photon::Photon;
pub(crate) use piece::{Piece, Pose, Stride};
pub use worldline::{Event, Worldline};
