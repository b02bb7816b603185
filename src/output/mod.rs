//! Pictures as files. Each is tagged with its color space where its format can be, and is replaced
//! whole or not at all.

mod destination;
mod layers;
mod still;

pub use destination::Destination;
pub use layers::{Fate, fates};
pub use still::{Format, Still};
