//! The machine's own vectors. This is the only place where anything reaches into a lane.

mod numbers;
mod tables;

pub use numbers::{Doubles, Singles};
