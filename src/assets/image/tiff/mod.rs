//! Decodes the main image of a TIFF or BigTIFF file, through the `tiff-reader` crate.
//!
//! That crate is used, and not `tiff`, because it reads palettes and subsampled YCbCr. It is stricter than libtiff, by
//! which most files are written and tested, so [`directory`] and [`lenient`] rewrite in memory what it would refuse.

mod directory;
mod lenient;

use std::io::Read;

use ::exr::prelude::f16;
use image::metadata::Orientation;
use tiff_reader::constants::{TAG_SAMPLE_FORMAT, TAG_WHITE_POINT};
use tiff_reader::{ColorModel, ExtraSample, Ifd, TiffError, TiffFile};

use super::color::{ChannelLayout, ColorTags, Primaries};
use super::error::{Error, checked_size, refusal, unsupported};
use super::samples::{AlphaMode, Decoded, ImageMetadata, RawSamples};
use crate::raster::{OutOfMemory, Size};
use directory::EditableTiff;

/// The codes of the TIFF tags that are read here.
const ORIENTATION: u16 = 274;
const PRIMARY_CHROMATICITIES: u16 = 319;
const XMP: u16 = 700;
const ICC_PROFILE: u16 = 34675;
/// The values of the SampleFormat tag for unsigned integers, signed ones and floats.
const UNSIGNED: u16 = 1;
const SIGNED: u16 = 2;
const FLOAT: u16 = 3;

impl From<TiffError> for Error {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::UnsupportedCompression(code) => unsupported(match code {
                2..=4 => "fax compression".into(),
                6 => "old-style JPEG compression, as in a camera's raw file".into(),
                34676 | 34677 => "LogLuv compression".into(),
                34712 => "JPEG 2000 compression".into(),
                34925 => "LZMA compression".into(),
                50002 | 52546 => "JPEG XL compression".into(),
                _ => format!("compression number {code}"),
            }),
            TiffError::DecodeOutputAllocationFailed { .. } => {
                Self::Io(std::io::ErrorKind::OutOfMemory.into())
            }
            TiffError::DecompressionFailed { reason, .. }
                if reason.contains("do not match TIFF block") =>
            {
                unsupported("JPEG compression, with strips of another size than its tags give")
            }
            other => refusal(other),
        }
    }
}

/// Decodes a TIFF file as upright texels, and returns them with any part of a panorama that its XMP says they cover.
pub fn decode(mut source: impl Read) -> Result<Decoded, Error> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes)?;
    decode_file(&EditableTiff::new(bytes)?.open()?)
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
        leniently(file, |file| read_samples(file, size, channel_layout))?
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
    let color_tags = ColorTags {
        icc: bytes_of(ICC_PROFILE),
        primaries: primaries(image),
        ..ColorTags::default()
    };
    let orientation = orientation.unwrap_or(Orientation::NoTransforms);
    ImageMetadata { size, channel_layout, alpha, color_tags, orientation, xmp: bytes_of(XMP) }
        .decode(samples)
}

/// The chromaticities in an image's tags. Some programs write zeros to mean unknown.
fn primaries(image: &Ifd) -> Option<Primaries> {
    let numbers = |tag: u16| image.tag(tag)?.value.as_f64_vec();
    let all = numbers(PRIMARY_CHROMATICITIES)?.into_iter().chain(numbers(TAG_WHITE_POINT)?);
    let all = Vec::from_iter(all.map(|number| number as f32));
    let primaries: Primaries = all.as_chunks().0.try_into().ok()?;
    (primaries[3][1] > 0.0 && all.iter().all(|number| number.is_finite())).then_some(primaries)
}

/// Calls `read` on a file, and if that finds damage, again on a copy that is decompressed by libtiff's looser rules.
fn leniently<T>(file: &TiffFile, read: impl Fn(&TiffFile) -> Result<T, Error>) -> Result<T, Error> {
    match read(file) {
        Err(Error::Damaged(_)) if lenient::can_decompress(file) => {
            read(&lenient::decompress(file)?)
        }
        outcome => outcome,
    }
}

/// The image's samples, pixel by pixel, and how many each pixel has.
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
        (SIGNED, _) => return Err(unsupported("signed integers")),
        (_, bits) => return Err(unsupported(format!("these {bits}-bit samples"))),
    };
    Ok((samples, layout.samples_per_pixel))
}

/// The image's samples as [`read_samples`] gives them, where they are half floats.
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

    let mut copy = EditableTiff::copy_of(file)?;
    copy.remove(TAG_SAMPLE_FORMAT);
    let bits = leniently(&copy.open()?, |file| Ok(file.read_image_bytes(0)?))?;
    Ok((RawSamples::F32(map_samples(bits, |half| f16::from_ne_bytes(half).to_f32())), channels))
}

/// Converts each `N` bytes to one sample.
fn map_samples<const N: usize, T>(bytes: Vec<u8>, sample: impl Fn([u8; N]) -> T) -> Vec<T> {
    bytes.as_chunks().0.iter().copied().map(sample).collect()
}
