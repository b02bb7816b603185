//! TIFF files.

use std::io::{Read, Seek};

use image::metadata::Orientation;
use moxcms::ColorProfile;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::{SampleFormat, Tag};
use tiff::{ColorType, TiffError};

use super::color::Colors;
use super::samples::{Alpha, Layout, Samples};
use super::{Error, checked_size, damaged, unsupported};
use crate::raster::{OutOfMemory, Size};
use crate::shade::texture::Texels;

impl From<TiffError> for Error {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::UnsupportedError(kind) => unsupported(kind),
            other => damaged(other),
        }
    }
}

pub fn decode(source: impl Read + Seek) -> Result<Texels, Error> {
    let mut decoder = Decoder::new(source)?;
    let (width, height) = decoder.dimensions()?;
    let size = checked_size(width as usize, height as usize)?;
    let kind = decoder.colortype()?;
    let colors = match kind {
        ColorType::Gray(_) | ColorType::GrayA(_) | ColorType::Multiband { num_samples: 2, .. } => {
            Colors::Gray
        }
        ColorType::RGB(_) | ColorType::RGBA(_) => Colors::Rgb,
        ColorType::YCbCr(8) => Colors::YCbCr,
        ColorType::CMYK(_) | ColorType::CMYKA(_) => Colors::Cmyk,
        other => return Err(unsupported(format!("{other:?}"))),
    };
    let channels = usize::from(kind.num_samples());
    let alpha = match decoder.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples)?.as_deref() {
        _ if channels == colors.channels() => Alpha::None,
        Some([0, ..]) => Alpha::None,
        Some([1, ..]) => Alpha::Premultiplied,
        _ => Alpha::Straight,
    };
    let icc = decoder.find_tag(Tag::IccProfile)?.map(|icc| icc.into_u8_vec()).transpose()?;
    let profile = icc.map(|icc| ColorProfile::new_from_slice(&icc)).transpose()?;
    let orientation = decoder.find_tag_unsigned(Tag::Orientation)?.and_then(Orientation::from_exif);
    let orientation = orientation.unwrap_or(Orientation::NoTransforms);

    let mut decoder = decoder.with_limits(Limits::unlimited());
    let samples = match (decoder.image_buffer_layout()?.sample_format, kind.bit_depth()) {
        (SampleFormat::Uint, 8) => Samples::Bytes(assemble(&mut decoder, size, channels, bytes)?),
        (SampleFormat::Uint, 16 | 32) => {
            Samples::Words(assemble(&mut decoder, size, channels, words)?)
        }
        (SampleFormat::IEEEFP, _) => {
            Samples::Floats(assemble(&mut decoder, size, channels, floats)?)
        }
        (format, bits) => return Err(unsupported(format!("{bits}-bit {format:?}"))),
    };
    Layout { size, colors, alpha, profile, orientation }.texels(samples)
}

/// Puts strips or tiles together, and interleaves any planes. The crate's own way of doing so panics on
/// planes of tiles that overhang the image.
fn assemble<T: bytemuck::Pod>(
    decoder: &mut Decoder<impl Read + Seek>,
    size: Size,
    channels: usize,
    samples_of: fn(DecodingResult) -> Vec<T>,
) -> Result<Vec<T>, Error> {
    let mut image = OutOfMemory::zeroed(size, channels)?;
    let is_planar = decoder.find_tag_unsigned(Tag::PlanarConfiguration)? == Some(2u16);
    let (planes, each) = if is_planar { (channels, 1) } else { (1, channels) };
    let (width, height) = decoder.chunk_dimensions();
    let chunk = checked_size(width as usize, (height as usize).min(size.height))?;
    OutOfMemory::probe(chunk, 3 * each * size_of::<T>())?;

    let mut index = 0;
    for plane in 0..planes {
        for top in (0..size.height).step_by(chunk.height) {
            for left in (0..size.width).step_by(chunk.width) {
                let samples = samples_of(decoder.read_chunk(index)?);
                let columns = chunk.width.min(size.width - left);
                for (row, line) in (top..size.height).zip(samples.chunks_exact(columns * each)) {
                    let pixels =
                        image[(row * size.width + left) * channels..].chunks_exact_mut(channels);
                    for (pixel, part) in pixels.zip(line.chunks_exact(each)) {
                        pixel[plane..][..each].copy_from_slice(part);
                    }
                }
                index += 1;
            }
        }
    }
    Ok(image)
}

fn bytes(chunk: DecodingResult) -> Vec<u8> {
    if let DecodingResult::U8(bytes) = chunk { bytes } else { Vec::new() }
}

fn words(chunk: DecodingResult) -> Vec<u16> {
    match chunk {
        DecodingResult::U16(words) => words,
        DecodingResult::U32(longs) => longs.iter().map(|long| (long >> 16) as u16).collect(),
        _ => Vec::new(),
    }
}

fn floats(chunk: DecodingResult) -> Vec<f32> {
    match chunk {
        DecodingResult::F16(halves) => halves.iter().map(|half| half.to_f32()).collect(),
        DecodingResult::F32(floats) => floats,
        DecodingResult::F64(doubles) => doubles.iter().map(|&double| double as f32).collect(),
        _ => Vec::new(),
    }
}
