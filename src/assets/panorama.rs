//! The sky's equirectangular texture, with lazy decoding of the built-in Milky Way.
//!
//! The Milky Way takes longer to decode than a small picture takes to render. So it is first loaded at a quarter of its
//! width, and the full size is decoded only for a picture that can resolve it.

use std::sync::{Arc, OnceLock};

use super::built_in::{self, MilkyWayJpegs};
use super::cache::LoadResult;
use super::error::LoadError;
use super::textures::load_texture;
use crate::input::Resolver;
use crate::texture::{Texture, TextureMapping, TextureSource};
use crate::trace::Optics;

/// The scene's setting that errors name.
const KEY: &str = "sky.texture";
/// The quarter size is enough for a picture whose pixels span more than this many of its texels, since the full size
/// would be read from that MIP level anyway.
const MIN_TEXELS_PER_PIXEL: f64 = 1.5;

/// A loaded sky.
#[derive(Debug)]
pub enum Panorama {
    /// A texture with no more detail to come.
    Decoded(Arc<Texture>),
    /// The Milky Way at a quarter of its width, and at its full size once that has been decoded from the `jpegs`.
    MilkyWay { quarter: Arc<Texture>, jpegs: MilkyWayJpegs, full: OnceLock<Arc<Texture>> },
}

impl Panorama {
    /// Loads a panorama from a file or a built-in `source`, with any warning. Without the `jpegs` of its larger sizes,
    /// the Milky Way stays at a quarter of its width.
    pub fn load(
        source: &TextureSource,
        files: &dyn Resolver,
        jpegs: Option<MilkyWayJpegs>,
    ) -> LoadResult<Self> {
        let (texture, warning) = load_texture(files, source, KEY, TextureMapping::Sphere)?;
        Ok(match jpegs.filter(|_| *source == TextureSource::MilkyWay) {
            Some(jpegs) => {
                (Self::MilkyWay { quarter: texture.into(), jpegs, full: OnceLock::new() }, None)
            }
            None => (Self::Decoded(texture.into()), warning),
        })
    }

    /// The texture that is available without more decoding.
    pub fn coarse(&self) -> &Texture {
        let (Self::Decoded(texture) | Self::MilkyWay { quarter: texture, .. }) = self;
        texture
    }

    /// The texture for a picture with this camera and size, which is decoded in full if the picture needs that.
    pub fn for_picture(
        &self,
        Optics { camera, size, .. }: &Optics,
    ) -> Result<Arc<Texture>, LoadError> {
        let (quarter, jpegs, full) = match self {
            Self::Decoded(texture) => return Ok(texture.clone()),
            Self::MilkyWay { quarter, jpegs, full } => (quarter, *jpegs, full),
        };
        let texel_angle = std::f64::consts::TAU / quarter.size().width as f64;
        // A moving camera's aberration can magnify the sky, so that a pixel spans less of it. A pixel's width is an
        // angle, unless the camera is a telescope at infinity.
        if !camera.is_distant()
            && camera.pixel_width(*size) / camera.max_aberration_scale()
                > MIN_TEXELS_PER_PIXEL * texel_angle
        {
            return Ok(quarter.clone());
        }
        // Decode outside the lock. A rayon thread that waits for the decoder's tasks may take up another picture, and
        // come here again.
        if full.get().is_none() {
            let texture = built_in::milky_way(jpegs, quarter, KEY)?;
            full.get_or_init(|| texture.into());
        }
        Ok(full.get().unwrap_or(quarter).clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assets::built_in::{HALF_MILKY_WAY_JPEG, MILKY_WAY_JPEG, QUARTER_MILKY_WAY_JPEG};

    #[test]
    fn the_smaller_milky_ways_are_mip_levels_of_the_full_one() {
        let texture = |jpeg| {
            Texture::new(built_in::decode(jpeg, KEY).unwrap(), TextureMapping::Sphere).unwrap()
        };
        let full = texture(MILKY_WAY_JPEG);
        for (jpeg, factor) in [(HALF_MILKY_WAY_JPEG, 2), (QUARTER_MILKY_WAY_JPEG, 4)] {
            let (stored, halved) =
                (texture(jpeg), full.mip_level_within(full.size().width / factor));
            assert_eq!(stored.size(), halved.size());
            let stored = stored.mip_level_within(usize::MAX); // The finest level.
            let pairs = stored.values().iter().zip(halved.values());
            let [error, total] = pairs.fold([0.0; 2], |[error, total], (stored, halved)| {
                let wanted = f64::from(halved.luminance());
                [error + (f64::from(stored.luminance()) - wanted).abs(), total + wanted]
            });
            assert!(error < 0.03 * total, "{}", error / total);
        }
    }
}
