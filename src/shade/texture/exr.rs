//! OpenEXR files as texels. Each pixel goes straight to its texel, so a panorama is never held as
//! floats.

use std::io::{Read, Seek};

use exr::meta::attribute::Chromaticities;
use exr::prelude::{Vec2, read, traits::*};
use moxcms::{Chromaticity, ColorPrimaries, ColorProfile};
use nalgebra::{Matrix3, Vector3};

use super::Texel;
use super::file::{Error, checked_size};
use crate::color::Linear;
use crate::raster::{OutOfMemory, Raster};

/// Decodes the first part of a file. It has `R`, `G` and `B`, or is gray in `Y`.
pub fn decode(source: impl Read + Seek) -> Result<Raster<Texel>, Error> {
    let reader = exr::block::read(source, false)?;
    let header = &reader.headers()[0];
    let has = |name: &str| header.channels.list.iter().any(|channel| channel.name.eq(name));
    let gray = !["R", "G", "B"].into_iter().all(has);
    if gray && !has("Y") {
        return Err(Error::Channels);
    }
    // What a viewer shows is the display window, which the pixels may underfill or overflow.
    let window = header.shared_attributes.display_window;
    let offset = header.own_attributes.layer_position - window.position;
    let size = checked_size(window.size.width(), window.size.height())?;
    let to_srgb = header.shared_attributes.chromaticities.map_or(Matrix3::identity(), srgb_from);

    // A refusal of memory should not wait until the whole file has been read.
    OutOfMemory::probe(size, size_of::<Texel>())?;
    let create = move |_, _: &_| Raster::new(size);
    let set = move |texels: &mut Result<Raster<Texel>, OutOfMemory>, at: Vec2<usize>, pixel| {
        let (r, g, b, y, alpha): (f32, f32, f32, f32, f32) = pixel;
        let rgb = if gray { Vector3::repeat(y) } else { to_srgb * Vector3::new(r, g, b) };
        let Vec2(col, row) = at.to_i32() + offset;
        let (col, row) = (col as usize, row as usize);
        if let Ok(texels) = texels
            && col < size.width
            && row < size.height
        {
            texels.values_mut()[row * size.width + col] =
                Texel::from(Linear([rgb.x, rgb.y, rgb.z, alpha.min(1.0)]));
        }
    };
    let channels = read().no_deep_data().largest_resolution_level().specific_channels();
    let colors = channels.optional("R", 0.0).optional("G", 0.0).optional("B", 0.0);
    let pixels = colors.optional("Y", 0.0).optional("A", 1.0).collect_pixels(create, set);
    let image = pixels.first_valid_layer().all_attributes().from_chunks(reader)?;
    Ok(image.layer_data.channel_data.pixels?)
}

/// From linear light with other primaries, such as those of ACES, with white taken to white.
fn srgb_from(Chromaticities { red, green, blue, white }: Chromaticities) -> Matrix3<f32> {
    let [red, green, blue, white] =
        [red, green, blue, white].map(|at| Chromaticity::new(at.0, at.1));
    let srgb = ColorProfile::new_srgb();
    let mut profile = srgb.clone();
    profile.update_rgb_colorimetry(white.to_xyyb(), ColorPrimaries { red, green, blue });
    Matrix3::from(profile.transform_matrix(&srgb).v).transpose().cast()
}
