//! Shading: from beams to light. It integrates no geodesic.
//!
//! One scale serves all light. At a brightness of 1, a white texel has luminance 1, and so has the
//! disk's peak temperature, unshifted.

mod assets;
mod disk;
mod hash;
mod look;
mod plasma;
mod shader;
mod spectrum;
mod stars;
mod texture;

pub(crate) use assets::read_at_most;
pub use assets::{Assets, LoadError};
pub use disk::{Disk, DiskTexture, Gas, Profile};
pub(crate) use look::place_on_panorama;
pub use look::{Catalog, Look, Sky, SkyTexture, Stars};
pub use plasma::Plasma;
pub use shader::Passes;
pub(crate) use shader::Shader;
pub use spectrum::{Blackbody, Shifts};
pub use stars::Frame;
pub(crate) use texture::builtin::MILKY_WAY_JPEG;
