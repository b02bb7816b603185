//! Decodes the first image of a TIFF or BigTIFF file, through the `tiff-reader` crate.
//!
//! That crate is used, and not `tiff`, because it reads palettes and subsampled YCbCr.

use std::io::Read;

use ::exr::prelude::f16;
use image::metadata::Orientation;
use tiff_reader::{ByteOrder, ColorModel, ExtraSample, OpenOptions, TiffError, TiffFile};

use super::color::{ChannelLayout, ColorTags};
use super::error::{Error, checked_size, damaged, unsupported};
use super::samples::{AlphaMode, Decoded, ImageMetadata, RawSamples};
use crate::raster::{OutOfMemory, Size};

/// The codes of the TIFF tags that are read here.
const ORIENTATION: u16 = 274;
const SAMPLE_FORMAT: u16 = 339;
const XMP: u16 = 700;
const ICC_PROFILE: u16 = 34675;
/// The values of the SampleFormat tag for unsigned integers and for floats.
const UNSIGNED: u16 = 1;
const FLOAT: u16 = 3;

impl From<TiffError> for Error {
    fn from(error: TiffError) -> Self {
        if error.to_string().starts_with("unsupported") {
            unsupported(error)
        } else {
            damaged(error)
        }
    }
}

/// Decodes a TIFF file as upright texels, and returns them with any part of a panorama that its XMP says they cover.
pub fn decode(mut source: impl Read) -> Result<Decoded, Error> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes)?;
    crate::panics::catch(|| decode_file(&open(bytes)?)).map_err(damaged)?
}

/// Parses a file's tags, with no cache of strips or tiles, and without the crate's limit on the decoded size.
fn open(bytes: Vec<u8>) -> Result<TiffFile, TiffError> {
    let options =
        OpenOptions { block_cache_bytes: 0, decode_output_bytes: usize::MAX, ..Default::default() };
    TiffFile::from_bytes_with_options(bytes, options)
}

fn decode_file(file: &TiffFile) -> Result<Decoded, Error> {
    let image = file.ifd(0)?;
    let size = checked_size(image.width() as usize, image.height() as usize)?;
    let channel_layout = match image.color_model()? {
        ColorModel::Cmyk { .. } => ChannelLayout::Cmyk,
        ColorModel::Grayscale { .. } => ChannelLayout::Gray,
        ColorModel::Rgb { .. } | ColorModel::Palette { .. } | ColorModel::YCbCr { .. } => {
            ChannelLayout::Rgb
        }
        _ => return Err(unsupported("Lab, a mask or spot colors")),
    };
    let is_half = image.sample_format()?.contains(&FLOAT) && image.bits_per_sample()?.contains(&16);
    let (samples, channels) = if is_half {
        read_half_floats(file, size)?
    } else {
        read_samples(file, size, channel_layout)?
    };
    let alpha = match image.extra_samples()?.first() {
        _ if channels == channel_layout.channels() => AlphaMode::None,
        Some(ExtraSample::AssociatedAlpha) => AlphaMode::Premultiplied,
        Some(ExtraSample::UnassociatedAlpha) | None => AlphaMode::Straight,
        Some(_) => AlphaMode::None,
    };
    let bytes_of = |tag: u16| Some(image.tag(tag)?.value.as_bytes()?.to_vec());
    let orientation =
        image.tag(ORIENTATION).and_then(|tag| Orientation::from_exif(tag.value.as_u16()? as u8));
    let color_tags = ColorTags { icc: bytes_of(ICC_PROFILE), ..ColorTags::default() };
    let orientation = orientation.unwrap_or(Orientation::NoTransforms);
    ImageMetadata { size, channel_layout, alpha, color_tags, orientation, xmp: bytes_of(XMP) }
        .decode(samples)
}

/// The first image's samples, pixel by pixel, and how many each pixel has.
fn read_samples(
    file: &TiffFile,
    size: Size,
    colors: ChannelLayout,
) -> Result<(RawSamples, usize), Error> {
    // CMYK is left as it is stored, so that its ICC profile can convert it. The crate turns other colors into RGB.
    let (image, is_cmyk) = (file.ifd(0)?, colors == ChannelLayout::Cmyk);
    let layout = if is_cmyk { image.raster_layout() } else { image.decoded_raster_layout() }?;
    // Check that three copies of the samples would fit in memory.
    OutOfMemory::probe(size, 3 * layout.samples_per_pixel * layout.bytes_per_sample)?;
    let bytes = if is_cmyk { file.read_image_bytes(0) } else { file.read_decoded_image_bytes(0) }?;
    let samples = match (layout.sample_format, layout.bits_per_sample) {
        (UNSIGNED, 8) => RawSamples::U8(bytes),
        (UNSIGNED, 16) => RawSamples::U16(map_samples(bytes, u16::from_ne_bytes)),
        (UNSIGNED, 32) => {
            RawSamples::U16(map_samples(bytes, |long| (u32::from_ne_bytes(long) >> 16) as u16))
        }
        (FLOAT, 32) => RawSamples::F32(map_samples(bytes, f32::from_ne_bytes)),
        (FLOAT, 64) => {
            RawSamples::F32(map_samples(bytes, |double| f64::from_ne_bytes(double) as f32))
        }
        (_, bits) => return Err(unsupported(format!("these {bits}-bit samples"))),
    };
    Ok((samples, layout.samples_per_pixel))
}

/// The first image's samples as [`read_samples`] gives them, where they are half floats.
///
/// `tiff-reader` accepts those only with a feature that needs an older `half` crate than wgpu allows. So a copy of the
/// file loses its SampleFormat tag, and the same bits are read as unsigned integers.
fn read_half_floats(file: &TiffFile, size: Size) -> Result<(RawSamples, usize), Error> {
    let image = file.ifd(0)?;
    if matches!(
        image.color_model()?,
        ColorModel::Grayscale { white_is_zero: true, .. } | ColorModel::YCbCr { .. }
    ) {
        return Err(unsupported("half floats that are inverted or YCbCr"));
    }
    let channels = usize::from(image.samples_per_pixel());
    // Check that 8 bytes for each sample would fit in memory.
    OutOfMemory::probe(size, 8 * channels)?;

    // An image's directory is a count and then entries of one size, each of which begins with its tag's code.
    let (count_bytes, entry_bytes) = if file.is_bigtiff() { (8, 20) } else { (2, 12) };
    let code = match file.byte_order() {
        ByteOrder::LittleEndian => SAMPLE_FORMAT.to_le_bytes(),
        ByteOrder::BigEndian => SAMPLE_FORMAT.to_be_bytes(),
    };
    let mut bytes = file.raw_bytes().unwrap_or_default().to_vec();
    let entries = bytes[image.offset() as usize + count_bytes..].chunks_exact_mut(entry_bytes);
    for entry in entries.take(image.tags().len()).filter(|entry| entry.starts_with(&code)) {
        // No tag has the code 65535, so the reader passes over it.
        entry[..2].fill(0xff);
    }
    let bits = open(bytes)?.read_image_bytes(0)?;
    Ok((RawSamples::F32(map_samples(bits, |half| f16::from_ne_bytes(half).to_f32())), channels))
}

/// Converts each `N` bytes to one sample.
fn map_samples<const N: usize, T>(bytes: Vec<u8>, sample: impl Fn([u8; N]) -> T) -> Vec<T> {
    bytes.as_chunks().0.iter().copied().map(sample).collect()
}
