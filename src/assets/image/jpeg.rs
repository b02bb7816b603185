//! JPEG files.

use std::io::Read;

use image::metadata::Orientation;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{JpegDecoder, ScanlineReadStatus};

use super::color::{ADOBE_RGB, ChannelLayout, ColorTags};
use super::error::{Error, MAX_SIDE, checked_size, damaged, unsupported};
use super::samples::{AlphaMode, Decoded, ImageMetadata, RawSamples};
use crate::raster::OutOfMemory;

/// The rows that are decoded at a time: some megabytes of a large panorama, which are worth handing to another thread.
const CHUNK_ROWS: usize = 128;

impl From<DecodeErrors> for Error {
    fn from(error: DecodeErrors) -> Self {
        if matches!(error, DecodeErrors::Unsupported(_)) {
            unsupported(error)
        } else {
            damaged(error)
        }
    }
}

pub fn decode(mut source: impl Read) -> Result<Decoded, Error> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes)?;
    let options = DecoderOptions::default()
        .set_strict_mode(false)
        .set_max_width(MAX_SIDE)
        .set_max_height(MAX_SIDE);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(&bytes[..]), options);
    // This makes an early end an error, and still forgives the quirks that strict mode would not.
    decoder.set_incremental_mode(true);
    decoder.decode_headers()?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    let size = checked_size(width, height)?;
    let (channel_layout, space) = match decoder.input_colorspace() {
        Some(ColorSpace::Luma) => (ChannelLayout::Gray, ColorSpace::Luma),
        Some(ColorSpace::CMYK | ColorSpace::YCCK) => (ChannelLayout::Cmyk, ColorSpace::CMYK),
        _ => (ChannelLayout::Rgb, ColorSpace::RGB),
    };
    decoder.set_options(options.jpeg_set_out_colorspace(space));
    let exif = decoder.exif().map_or(&[][..], Vec::as_slice);
    // A camera that shoots in Adobe RGB says so only by "R03" in the interoperability index of its EXIF.
    let is_adobe = exif.windows(5).any(|bytes| matches!(bytes, b"\0R03\0" | b"\x04R03\0"));
    let tags = ImageMetadata {
        size,
        channel_layout,
        alpha: AlphaMode::None,
        color_tags: ColorTags {
            // This comment is how ffmpeg marks television's range.
            is_limited_range: bytes.windows(10).take(256).any(|bytes| bytes == b"CS=ITU601\0"),
            icc: decoder.icc_profile(),
            primaries: is_adobe.then_some(ADOBE_RGB),
            ..ColorTags::default()
        },
        orientation: Orientation::from_exif_chunk(exif).unwrap_or(Orientation::NoTransforms),
        xmp: decoder.xmp().cloned(),
    };
    let mut codes = OutOfMemory::zeroed(size, channel_layout.channels())?;
    if decoder.buffers_all_coefficients() == Some(true) {
        // The decoder keeps them twice, with a bit for each, and would call a refusal damage.
        OutOfMemory::probe(size, 2 * size_of::<i16>() * channel_layout.channels() + 1)?;
    }
    decode_rows(decoder, &mut codes, size.width * channel_layout.channels())?;
    if channel_layout == ChannelLayout::Cmyk {
        // Adobe's files, and so all others, hold the paper that is left and not the ink.
        codes.iter_mut().for_each(|code| *code = !*code);
    }
    tags.decode(RawSamples::U8(codes))
}

/// Decodes a band of rows at a time. That takes one thread, so another makes the slow first touch of
/// the next band's memory.
fn decode_rows(
    mut decoder: JpegDecoder<ZCursor<&[u8]>>,
    codes: &mut [u8],
    stride: usize,
) -> Result<(), Error> {
    let mut scanlines = decoder.scanline_output();
    let mut read = |mut band: &mut [u8]| {
        while !band.is_empty() {
            match scanlines.read_scanlines(band, stride)? {
                ScanlineReadStatus::RowsProcessed { rows } => band = &mut band[rows * stride..],
                _ => return Err(damaged("it ends too soon")),
            }
        }
        Ok(())
    };
    let mut bands = codes.chunks_mut(stride * CHUNK_ROWS).peekable();
    while let Some(band) = bands.next() {
        let next = bands.peek_mut();
        rayon::join(|| read(band), || next.map(|next| next.fill(u8::MAX))).0?;
    }
    Ok(())
}
