//! PPM and Radiance HDR files, which say nothing of their colors.

use std::io::{BufRead, Seek};

use image::{ColorType, ImageDecoder, ImageFormat, ImageReader};

use super::color::Colors;
use super::samples::{Alpha, Layout, Samples};
use super::{Error, checked_size, damaged};
use crate::raster::{OutOfMemory, Size};
use crate::shade::texture::Texels;

pub fn decode(source: impl BufRead + Seek, format: ImageFormat) -> Result<Texels, Error> {
    let mut reader = ImageReader::with_format(source, format);
    reader.no_limits();
    let decoder = reader.into_decoder().map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    let size = checked_size(width as usize, height as usize)?;
    let kind: ColorType = decoder.color_type();
    let samples = match kind.bytes_per_pixel() / kind.channel_count() {
        1 => Samples::Bytes(read(decoder, size)?),
        2 => Samples::Words(read(decoder, size)?),
        _ => Samples::Floats(read(decoder, size)?),
    };
    let colors = if kind.has_color() { Colors::Rgb } else { Colors::Gray };
    let alpha = if kind.has_alpha() { Alpha::Straight } else { Alpha::None };
    Layout { alpha, ..Layout::plain(size, colors) }.texels(samples)
}

fn read<T: bytemuck::Pod>(decoder: impl ImageDecoder, size: Size) -> Result<Vec<T>, Error> {
    let kind = decoder.color_type();
    let mut samples = OutOfMemory::zeroed(size, kind.channel_count().into())?;
    // A decoder may hold the image once more, and would abort if it were refused.
    OutOfMemory::probe(size, kind.bytes_per_pixel().into())?;
    decoder.read_image(bytemuck::cast_slice_mut(&mut samples)).map_err(damaged)?;
    Ok(samples)
}
