//! Shading: from beams to light. It integrates no geodesic.
//!
//! One scale serves all light. At a brightness of 1, a white texel has luminance 1, and so has the
//! disk's peak temperature, unshifted.

mod assets;
mod credits;
mod disk;
mod look;
mod passes;
mod plasma;
mod random;
mod shader;
mod sky;
mod spectrum;
mod stars;
mod tap;
mod texture;
pub(crate) mod typical;

pub use assets::{Assets, LoadError};
pub use credits::CREDITS;
pub(crate) use credits::credits;
pub use disk::{Disk, DiskTexture, Gas, Profile};

pub use look::{Catalog, Look, Sky, SkyTexture, Stars};
pub use passes::Passes;
pub(crate) use passes::Tally;
pub use plasma::Plasma;
pub(crate) use shader::Shader;
pub use spectrum::{Blackbody, Shifts};
pub use stars::Frame;
pub use stars::catalog::{AngleUnit, Columns};
pub(crate) use texture::builtin::MILKY_WAY_JPEG;
pub(crate) use texture::place_on_panorama;
