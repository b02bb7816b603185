//! Pictures as files. Each is tagged with its color space where its format can be, and is replaced
//! whole or not at all.

mod destination;
mod layers;
mod palette;
mod shaders;
mod still;

pub use destination::Destination;
pub use layers::{Fate, fates};
pub(crate) use palette::Palette;
pub use shaders::lens_shaders;
pub use still::{Format, Still};
