//! The sky's texture. The Milky Way takes longer to decode than a small picture does to render, so it also comes at a
//! quarter of its size, and the whole is decoded only for a picture that can show it.

use std::sync::{Arc, OnceLock};

use super::built_in::{self, MilkyWayJpegs};
use super::cache::LoadResult;
use super::error::LoadError;
use super::textures::load_texture;
use crate::input::Resolver;
use crate::texture::{Texture, TextureMapping, TextureSource};
use crate::trace::Optics;

const KEY: &str = "sky.texture";
/// The small one serves a picture whose pixels span this many of its texels, since the whole would be read from
/// that level.
const MIN_TEXELS_PER_PIXEL: f64 = 1.5;

#[derive(Debug)]
pub enum Panorama {
    Decoded(Arc<Texture>),
    MilkyWay { small: Arc<Texture>, jpegs: MilkyWayJpegs, whole: OnceLock<Arc<Texture>> },
}

impl Panorama {
    /// Without its `jpegs`, the Milky Way is only the small one.
    pub fn load(
        source: &TextureSource,
        files: &dyn Resolver,
        jpegs: Option<MilkyWayJpegs>,
    ) -> LoadResult<Self> {
        let (texture, warning) = load_texture(files, source, KEY, TextureMapping::Sphere)?;
        Ok(match jpegs.filter(|_| *source == TextureSource::MilkyWay) {
            Some(jpegs) => {
                (Self::MilkyWay { small: texture.into(), jpegs, whole: OnceLock::new() }, None)
            }
            None => (Self::Decoded(texture.into()), warning),
        })
    }

    /// What there is of it without more work.
    pub fn coarse(&self) -> &Texture {
        let (Self::Decoded(texture) | Self::MilkyWay { small: texture, .. }) = self;
        texture
    }

    pub fn for_picture(
        &self,
        Optics { camera, size, .. }: &Optics,
    ) -> Result<Arc<Texture>, LoadError> {
        let (small, jpegs, whole) = match self {
            Self::Decoded(texture) => return Ok(texture.clone()),
            Self::MilkyWay { small, jpegs, whole } => (small, *jpegs, whole),
        };
        let texel = std::f64::consts::TAU / small.size().width as f64;
        if !camera.is_distant()
            && camera.pixel_width(*size) / camera.max_aberration_scale()
                > MIN_TEXELS_PER_PIXEL * texel
        {
            return Ok(small.clone());
        }
        // It is decoded outside the lock: a thread that waits for its parts may take up another picture.
        if whole.get().is_none() {
            let texture = built_in::milky_way(jpegs, small, KEY)?;
            whole.get_or_init(|| texture.into());
        }
        Ok(whole.get().unwrap_or(small).clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assets::built_in::{HALF_MILKY_WAY_JPEG, MILKY_WAY_JPEG, QUARTER_MILKY_WAY_JPEG};

    #[test]
    fn the_smaller_milky_ways_are_the_whole_ones_halvings() {
        let texture = |jpeg| {
            Texture::new(built_in::decode(jpeg, KEY).unwrap(), TextureMapping::Sphere).unwrap()
        };
        let whole = texture(MILKY_WAY_JPEG);
        for (jpeg, factor) in [(HALF_MILKY_WAY_JPEG, 2), (QUARTER_MILKY_WAY_JPEG, 4)] {
            let (stored, halved) =
                (texture(jpeg), whole.mip_level_within(whole.size().width / factor));
            assert_eq!(stored.size(), halved.size());
            let stored = stored.mip_level_within(usize::MAX);
            let pairs = stored.values().iter().zip(halved.values());
            let [error, light] = pairs.fold([0.0; 2], |[error, light], (stored, halved)| {
                let wanted = f64::from(halved.luminance());
                [error + (f64::from(stored.luminance()) - wanted).abs(), light + wanted]
            });
            assert!(error < 0.03 * light, "{}", error / light);
        }
    }
}
