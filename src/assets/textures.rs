//! Loads a texture: decodes an image file or makes a built-in one, and builds its MIP map.

use std::path::Path;

use super::cache::LoadResult;
use super::error::image_error;
use super::{built_in, image};
use crate::input::Resolver;
use crate::panics;
use crate::texture::{TexelImage, Texture, TextureMapping, TextureSource};

/// Loads a texture, with any warning about it. `key` is the scene's setting that errors name, such as `sky.texture`.
///
/// `files` is a virtual file system, and `mapping` says whether the texture is flat or wraps a sphere. The Milky Way is
/// loaded at a quarter of its width; [`Panorama`](super::panorama::Panorama) decodes the full size on demand.
pub fn load_texture(
    files: &dyn Resolver,
    source: &TextureSource,
    key: &'static str,
    mapping: TextureMapping,
) -> LoadResult<Texture> {
    let (texels, warning) = match source {
        TextureSource::File(path) => {
            load_image(files, path, mapping).map_err(|error| image_error(key, path, error))?
        }
        TextureSource::MilkyWay => (built_in::decode(built_in::QUARTER_MILKY_WAY_JPEG, key)?, None),
        TextureSource::Grid => (built_in::grid()?, None),
        TextureSource::Nebula => (built_in::nebula()?, None),
        TextureSource::Swatches => (built_in::swatches()?, None),
    };
    Ok((Texture::new(texels, mapping)?, warning))
}

/// Decodes an image file. For a sphere, it is converted to equirectangular if its metadata give a layout, such as a
/// crop or a cube map. Otherwise it comes with a warning unless its shape is 2:1.
fn load_image(
    files: &dyn Resolver,
    path: &Path,
    mapping: TextureMapping,
) -> Result<(TexelImage, Option<String>), image::Error> {
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let mut file = files.open(path)?;
    let decoded =
        panics::catch(|| image::decode(&mut *file, &extension)).map_err(image::Error::Damaged)?;
    Ok(match (decoded?, mapping) {
        ((texels, _), TextureMapping::Plane) => (texels, None),
        ((texels, Some(layout)), TextureMapping::Sphere) => (layout.to_equirect(texels)?, None),
        ((texels, None), TextureMapping::Sphere) => {
            let warning = image::aspect_warning(texels.size());
            (texels, warning.map(|warning| format!("{}: {warning}", path.display())))
        }
    })
}
