//! Image textures in linear light, for the sky, the accretion disk and planets. They know nothing of files, which the
//! module `assets` decodes.
//!
//! A [`Texture`] is a MIP map. A [compute kernel](crate::kernel) samples it over the elliptical [`Footprint`] of a beam
//! of rays, by EWA (elliptical weighted average) filtering. Its [`RadialProfile`], the mean color at each radius,
//! serves a footprint that motion blur smears all the way around the texture's center.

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

/// Where a texture's texels come from: an image file, or one of the built-in textures.
#[derive(Clone, Debug, PartialEq)]
pub enum TextureSource {
    File(PathBuf),
    /// A panorama of the Milky Way.
    MilkyWay,
    /// A panorama of colored checks, which shows the lensing.
    Grid,
    /// A procedural panorama of clouds and stars.
    Nebula,
    /// Paint swatches, for the accretion disk.
    Swatches,
}
