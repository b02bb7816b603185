//! Textures in linear light: a picture and its halvings, for kernels to filter. They know nothing of files.

mod ewa;
mod footprint;
mod mip_map;
mod radial_profile;
mod ring_means;
mod texel;

use std::path::PathBuf;

pub use footprint::{Footprint, FootprintAxes, equirect_uv, with_motion_blur};
pub use mip_map::{Texture, TextureMapping, solid_angle};
pub use radial_profile::RadialProfile;
pub use texel::{Texel, TexelImage};

/// Where a texture's texels come from.
#[derive(Clone, Debug, PartialEq)]
pub enum TextureSource {
    File(PathBuf),
    MilkyWay,
    Grid,
    Nebula,
    Swatches,
}
