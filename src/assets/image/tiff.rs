//! TIFF files.

use std::io::{Cursor, Read};

use image::metadata::Orientation;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff_reader::{ColorModel, ExtraSample, OpenOptions, TiffError, TiffFile};

use super::color::{ChannelLayout, ColorTags};
use super::error::{Error, checked_size, damaged, unsupported};
use super::samples::{AlphaMode, Decoded, ImageMetadata, RawSamples};
use crate::raster::{OutOfMemory, Size};

/// The numbers of some tags.
const ORIENTATION: u16 = 274;
const XMP: u16 = 700;
const ICC_PROFILE: u16 = 34675;
/// The values of SampleFormat.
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

pub fn decode(mut source: impl Read) -> Result<Decoded, Error> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes)?;
    let options =
        OpenOptions { block_cache_bytes: 0, decode_output_bytes: usize::MAX, ..Default::default() };
    let file = TiffFile::from_bytes_with_options(bytes, options)?;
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
    let (samples, channels) = match file.raw_bytes().filter(|_| is_half) {
        Some(bytes) => {
            OutOfMemory::probe(size, 8 * usize::from(image.samples_per_pixel()))?;
            read_half_floats(bytes)?
        }
        None => read_samples(&file, size, channel_layout)?,
    };
    let alpha = match image.extra_samples()?.first() {
        _ if channels == channel_layout.channels() => AlphaMode::None,
        Some(ExtraSample::AssociatedAlpha) => AlphaMode::Premultiplied,
        Some(ExtraSample::UnassociatedAlpha) | None => AlphaMode::Straight,
        Some(_) => AlphaMode::None,
    };
    let bytes_of = |tag: u16| Some(image.tag(tag)?.value.as_bytes()?.to_vec());
    let turn =
        image.tag(ORIENTATION).and_then(|tag| Orientation::from_exif(tag.value.as_u16()? as u8));
    let color_tags = ColorTags { icc: bytes_of(ICC_PROFILE), ..ColorTags::default() };
    let orientation = turn.unwrap_or(Orientation::NoTransforms);
    ImageMetadata { size, channel_layout, alpha, color_tags, orientation, xmp: bytes_of(XMP) }
        .decode(samples)
}

/// Its samples, and how many a pixel has.
fn read_samples(
    file: &TiffFile,
    size: Size,
    colors: ChannelLayout,
) -> Result<(RawSamples, usize), Error> {
    // Inks are left as they are, for their profile.
    let (image, is_ink) = (file.ifd(0)?, colors == ChannelLayout::Cmyk);
    let layout = if is_ink { image.raster_layout() } else { image.decoded_raster_layout() }?;
    OutOfMemory::probe(size, 3 * layout.samples_per_pixel * layout.bytes_per_sample)?;
    let bytes = if is_ink { file.read_image_bytes(0) } else { file.read_decoded_image_bytes(0) }?;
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

/// The same for half floats, which only the `tiff` crate reads. It gives each channel a plane if the file does.
fn read_half_floats(file: &[u8]) -> Result<(RawSamples, usize), Error> {
    let mut decoder =
        Decoder::new(Cursor::new(file)).map_err(damaged)?.with_limits(Limits::unlimited());
    let ((width, height), mut read) =
        (decoder.dimensions().map_err(damaged)?, DecodingResult::F16(Vec::new()));
    let planes = decoder.read_image_to_buffer(&mut read).map_err(damaged)?.planes;
    let DecodingResult::F16(halves) = read else {
        return Err(unsupported("samples of several kinds"));
    };
    let sample =
        |index: usize| halves[index % planes * (halves.len() / planes) + index / planes].to_f32();
    Ok((
        RawSamples::F32((0..halves.len()).map(sample).collect()),
        halves.len() / (width as usize * height as usize),
    ))
}

fn map_samples<const N: usize, T>(bytes: Vec<u8>, sample: impl Fn([u8; N]) -> T) -> Vec<T> {
    bytes.as_chunks().0.iter().copied().map(sample).collect()
}
