//! TIFF files.

use std::io::Read;

use image::metadata::Orientation;
use tiff_reader::{ColorModel, ExtraSample, OpenOptions, TiffError, TiffFile};

use super::color::{Colors, Space};
use super::samples::{Alpha, Samples};
use super::{Decoded, Error, Tags, checked_size, damaged, unsupported};
use crate::raster::OutOfMemory;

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
    let (colors, layout) = match image.color_model()? {
        ColorModel::Cmyk { .. } => (Colors::Cmyk, image.raster_layout()?),
        ColorModel::Grayscale { .. } => (Colors::Gray, image.decoded_raster_layout()?),
        ColorModel::Rgb { .. } | ColorModel::Palette { .. } | ColorModel::YCbCr { .. } => {
            (Colors::Rgb, image.decoded_raster_layout()?)
        }
        _ => return Err(unsupported("Lab, a mask or spot colors")),
    };
    OutOfMemory::probe(size, 3 * layout.samples_per_pixel * layout.bytes_per_sample)?;
    // Inks are left as they are, for their profile.
    let bytes = if colors == Colors::Cmyk {
        file.read_image_bytes(0)
    } else {
        file.read_decoded_image_bytes(0)
    }?;
    let samples = match (layout.sample_format, layout.bits_per_sample) {
        (UNSIGNED, 8) => Samples::Bytes(bytes),
        (UNSIGNED, 16) => Samples::Words(each(bytes, u16::from_ne_bytes)),
        (UNSIGNED, 32) => {
            Samples::Words(each(bytes, |long| (u32::from_ne_bytes(long) >> 16) as u16))
        }
        (FLOAT, 16) => {
            Samples::Floats(each(bytes, |half| exr::prelude::f16::from_ne_bytes(half).to_f32()))
        }
        (FLOAT, 32) => Samples::Floats(each(bytes, f32::from_ne_bytes)),
        (FLOAT, 64) => Samples::Floats(each(bytes, |double| f64::from_ne_bytes(double) as f32)),
        (_, bits) => return Err(unsupported(format!("these {bits}-bit samples"))),
    };
    let alpha = match image.extra_samples()?.first() {
        _ if layout.samples_per_pixel == colors.channels() => Alpha::None,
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

fn each<const N: usize, T>(bytes: Vec<u8>, sample: impl Fn([u8; N]) -> T) -> Vec<T> {
    bytes.as_chunks().0.iter().copied().map(sample).collect()
}
