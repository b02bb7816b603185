//! TIFF files.

use std::io::{Cursor, Read};

use image::metadata::Orientation;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff_reader::{ColorModel, ExtraSample, OpenOptions, TiffError, TiffFile};

use super::color::{Colors, Space};
use super::samples::{Alpha, Samples};
use super::{Decoded, Error, Tags, checked_size, damaged, unsupported};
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
    let colors = match image.color_model()? {
        ColorModel::Cmyk { .. } => Colors::Cmyk,
        ColorModel::Grayscale { .. } => Colors::Gray,
        ColorModel::Rgb { .. } | ColorModel::Palette { .. } | ColorModel::YCbCr { .. } => {
            Colors::Rgb
        }
        _ => return Err(unsupported("Lab, a mask or spot colors")),
    };
    let is_half = image.sample_format()?.contains(&FLOAT) && image.bits_per_sample()?.contains(&16);
    let (samples, channels) = match file.raw_bytes().filter(|_| is_half) {
        Some(bytes) => {
            OutOfMemory::probe(size, 8 * usize::from(image.samples_per_pixel()))?;
            halves(bytes)?
        }
        None => samples(&file, size, colors)?,
    };
    let alpha = match image.extra_samples()?.first() {
        _ if channels == colors.channels() => Alpha::None,
        Some(ExtraSample::AssociatedAlpha) => Alpha::Premultiplied,
        Some(ExtraSample::UnassociatedAlpha) | None => Alpha::Straight,
        Some(_) => Alpha::None,
    };
    let bytes_of = |tag: u16| Some(image.tag(tag)?.value.as_bytes()?.to_vec());
    let turn =
        image.tag(ORIENTATION).and_then(|tag| Orientation::from_exif(tag.value.as_u16()? as u8));
    let space = Space { icc: bytes_of(ICC_PROFILE), ..Space::default() };
    let orientation = turn.unwrap_or(Orientation::NoTransforms);
    Tags { size, colors, alpha, space, orientation, xmp: bytes_of(XMP) }.apply(samples)
}

/// Its samples, and how many a pixel has.
fn samples(file: &TiffFile, size: Size, colors: Colors) -> Result<(Samples, usize), Error> {
    // Inks are left as they are, for their profile.
    let (image, is_ink) = (file.ifd(0)?, colors == Colors::Cmyk);
    let layout = if is_ink { image.raster_layout() } else { image.decoded_raster_layout() }?;
    OutOfMemory::probe(size, 3 * layout.samples_per_pixel * layout.bytes_per_sample)?;
    let bytes = if is_ink { file.read_image_bytes(0) } else { file.read_decoded_image_bytes(0) }?;
    let samples = match (layout.sample_format, layout.bits_per_sample) {
        (UNSIGNED, 8) => Samples::Bytes(bytes),
        (UNSIGNED, 16) => Samples::Words(each(bytes, u16::from_ne_bytes)),
        (UNSIGNED, 32) => {
            Samples::Words(each(bytes, |long| (u32::from_ne_bytes(long) >> 16) as u16))
        }
        (FLOAT, 32) => Samples::Floats(each(bytes, f32::from_ne_bytes)),
        (FLOAT, 64) => Samples::Floats(each(bytes, |double| f64::from_ne_bytes(double) as f32)),
        (_, bits) => return Err(unsupported(format!("these {bits}-bit samples"))),
    };
    Ok((samples, layout.samples_per_pixel))
}

/// The same for half floats, which only the `tiff` crate reads. It gives each channel a plane if the file does.
fn halves(file: &[u8]) -> Result<(Samples, usize), Error> {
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
        Samples::Floats((0..halves.len()).map(sample).collect()),
        halves.len() / (width as usize * height as usize),
    ))
}

fn each<const N: usize, T>(bytes: Vec<u8>, sample: impl Fn([u8; N]) -> T) -> Vec<T> {
    bytes.as_chunks().0.iter().copied().map(sample).collect()
}
