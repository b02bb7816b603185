//! Decodes OpenEXR files. Each pixel is packed straight into its `Texel`, four 16-bit floats, so a large panorama is
//! never held as `f32`s.

use std::io::{Read, Seek};

use exr::meta::attribute::EnvironmentMap;
use exr::meta::header::Header;
use exr::prelude::{Text, Vec2, read, traits::*};
use nalgebra::{Matrix3, Vector3};

use super::color::{primaries_named, srgb_from};
use super::equirect::PanoramaLayout;
use super::error::{Error, checked_size, damaged, unsupported};
use super::samples::Decoded;
use crate::color::Linear;
use crate::raster::{OutOfMemory, Raster};
use crate::texture::{Texel, TexelImage};

impl From<exr::error::Error> for Error {
    fn from(error: exr::error::Error) -> Self {
        match error {
            exr::error::Error::NotSupported(kind) => unsupported(kind),
            other => damaged(other),
        }
    }
}

/// Decodes the main layer, and converts its primaries to sRGB's. The format's colors are already linear and
/// premultiplied. Returns the texels, and the panorama's layout if the file is marked as an environment map.
pub fn decode(source: impl Read + Seek) -> Result<Decoded, Error> {
    let is_pedantic = false;
    let reader = exr::block::read(source, is_pedantic)?;
    let (header, first_channel) = find_main_layer(reader.headers())?;
    if header.deep {
        return Err(unsupported("deep data"));
    }
    let is_gray = first_channel == "Y";
    if is_gray && header.channels.list.iter().any(|channel| channel.name.eq("RY")) {
        return Err(unsupported("its colors are stored as luminance and chroma"));
    }
    let layer = &first_channel[..first_channel.len() - 1];
    let [green, blue, alpha] = ["G", "B", "A"].map(|name| format!("{layer}{name}"));
    // The image is the display window. The data window, which has the pixels, may be smaller or larger.
    let window = header.shared_attributes.display_window;
    let offset = header.own_attributes.layer_position - window.position;
    let size = checked_size(window.size.width(), window.size.height())?;
    // The color space's name, as the Color Interop Forum defines it, overrules the chromaticities.
    let id = header.own_attributes.other.get(&Text::from("colorInteropID"));
    let id = id.and_then(|id| id.to_text().ok()).map(Text::to_string).unwrap_or_default();
    let chromaticities = header.shared_attributes.chromaticities;
    let chromaticities =
        chromaticities.map(|at| [at.red, at.green, at.blue, at.white].map(|Vec2(x, y)| [x, y]));
    let to_srgb = match primaries_named(&id).or(chromaticities) {
        Some(primaries) => srgb_from(primaries)?,
        None if ["", "data", "unknown"].contains(&&*id) => Matrix3::identity(),
        None => return Err(Error::ColorSpace(id)),
    };
    let layout = header.own_attributes.environment_map.map(|map| match map {
        EnvironmentMap::LatitudeLongitude => PanoramaLayout::Whole,
        EnvironmentMap::Cube => PanoramaLayout::Cube,
    });

    // `probe` checks that the texels would fit in memory now, and not after the whole file has been read.
    OutOfMemory::probe(size, size_of::<Texel>())?;
    let create = move |_, _: &_| Raster::new(size);
    let set = move |texels: &mut Result<Raster<Texel>, OutOfMemory>, at: Vec2<usize>, pixel| {
        let (r, g, b, alpha): (f32, f32, f32, f32) = pixel;
        let rgb = if is_gray { Vector3::repeat(r) } else { to_srgb * Vector3::new(r, g, b) };
        let Vec2(col, row) = at.to_i32() + offset;
        let (col, row) = (col as usize, row as usize);
        if let Ok(texels) = texels
            && col < size.width
            && row < size.height
        {
            texels.values_mut()[row * size.width + col] =
                Linear([rgb.x, rgb.y, rgb.z, alpha.min(1.0)]).into();
        }
    };
    let channels = read().no_deep_data().largest_resolution_level().specific_channels();
    let channels = channels
        .required(&*first_channel)
        .optional(&*green, 0.0)
        .optional(&*blue, 0.0)
        .optional(&*alpha, 1.0);
    let image = channels.collect_pixels(create, set).first_valid_layer().all_attributes();
    Ok((TexelImage::Float16(image.from_chunks(reader)?.layer_data.channel_data.pixels?), layout))
}

/// The header of the part that holds the picture, and the name of its first channel: `R`, or else the red of a
/// renderer's beauty layer, or else `Y` for gray.
fn find_main_layer(headers: &[Header]) -> Result<(&Header, String), Error> {
    let names = || {
        headers.iter().flat_map(|header| {
            header.channels.list.iter().map(move |channel| (header, channel.name.to_string()))
        })
    };
    let find = |wanted: fn(&str) -> bool| names().find(|(_, name)| wanted(name));
    let found = find(|name| name == "R")
        .or_else(|| {
            find(|name| [".Combined.R", "rgba.R", "beauty.R"].iter().any(|end| name.ends_with(end)))
        })
        .or_else(|| find(|name| name == "Y"));
    found.filter(|(_, name)| name.is_ascii()).ok_or_else(|| {
        let names: Vec<_> = names().map(|(_, name)| name).take(12).collect();
        unsupported(format!("it needs the channels R, G and B, or Y, and has {}", names.join(", ")))
    })
}
