//! Loads a texture: decodes an image file or makes a built-in one, and builds its MIP map.

use std::path::Path;

use super::cache::LoadResult;
use super::error::image_error;
use super::{built_in, image};
use crate::input::Resolver;
use crate::texture::{TexelImage, Texture, TextureMapping, TextureSource};

pub fn load_texture(
    files: &dyn Resolver,
    source: &TextureSource,
    key: &'static str,
    wrap: TextureMapping,
) -> LoadResult<Texture> {
    let (texels, warning) = match source {
        TextureSource::File(path) => {
            load_image(files, path, wrap).map_err(|error| image_error(key, path, error))?
        }
        TextureSource::MilkyWay => (built_in::decode(built_in::QUARTER_MILKY_WAY_JPEG, key)?, None),
        TextureSource::Grid => (built_in::grid()?, None),
        TextureSource::Nebula => (built_in::nebula()?, None),
        TextureSource::Swatches => (built_in::swatches()?, None),
    };
    Ok((Texture::new(texels, wrap)?, warning))
}

fn load_image(
    files: &dyn Resolver,
    path: &Path,
    wrap: TextureMapping,
) -> Result<(TexelImage, Option<String>), image::Error> {
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    Ok(match (image::decode(files.open(path)?, &extension)?, wrap) {
        ((texels, _), TextureMapping::Plane) => (texels, None),
        ((texels, Some(layout)), TextureMapping::Sphere) => (layout.to_equirect(texels)?, None),
        ((texels, None), TextureMapping::Sphere) => {
            let doubt = image::aspect_warning(texels.size());
            (texels, doubt.map(|doubt| format!("{}: {doubt}", path.display())))
        }
    })
}
