//! Decodes JPEG files through `zune_jpeg`, including gray and CMYK ones. A truncated file is an error.

use std::io::Read;

use image::metadata::Orientation;
use zune_jpeg::errors::{DecodeErrors, UnsupportedSchemes};
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{JpegDecoder, ScanlineReadStatus};

use super::color::{ADOBE_RGB, ChannelLayout, ColorTags};
use super::error::{Error, MAX_SIDE, checked_size, damaged, refusal, unsupported};
use super::samples::{AlphaMode, Decoded, ImageMetadata, RawSamples};
use crate::raster::OutOfMemory;

/// The number of rows that are decoded at a time. They are some megabytes of a large panorama, which makes their page
/// faults worth handing to another thread.
const CHUNK_ROWS: usize = 128;

impl From<DecodeErrors> for Error {
    fn from(error: DecodeErrors) -> Self {
        match error {
            DecodeErrors::Unsupported(UnsupportedSchemes::LosslessHuffman) => {
                unsupported("lossless JPEG")
            }
            DecodeErrors::Unsupported(UnsupportedSchemes::ExtendedSequentialHuffman) => {
                unsupported("extended JPEG")
            }
            DecodeErrors::Unsupported(_) => unsupported("arithmetic coding"),
            other => refusal(other),
        }
    }
}

/// Returns the texels, and any layout of a panorama (which part of the sphere it covers) that the file's XMP gives.
pub fn decode(mut source: impl Read) -> Result<Decoded, Error> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes)?;
    let options = DecoderOptions::default()
        .set_strict_mode(false)
        .set_max_width(MAX_SIDE)
        .set_max_height(MAX_SIDE);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(&bytes[..]), options);
    // This mode makes a truncated file an error, and still forgives the quirks that strict mode would not.
    decoder.set_incremental_mode(true);
    decoder.decode_headers()?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    if width > 0 && height == 0 {
        return Err(unsupported("its height follows its pixels, in a DNL marker"));
    }
    let size = checked_size(width, height)?;
    let (channel_layout, output_space) = match decoder.input_colorspace() {
        Some(ColorSpace::Luma) => (ChannelLayout::Gray, ColorSpace::Luma),
        Some(ColorSpace::CMYK | ColorSpace::YCCK) => (ChannelLayout::Cmyk, ColorSpace::CMYK),
        _ => (ChannelLayout::Rgb, ColorSpace::RGB),
    };
    decoder.set_options(options.jpeg_set_out_colorspace(output_space));
    let exif = decoder.exif().map_or(&[][..], Vec::as_slice);
    // A camera that shoots in Adobe RGB says so only by "R03" in the interoperability index of its EXIF.
    let is_adobe = exif.windows(5).any(|bytes| matches!(bytes, b"\0R03\0" | b"\x04R03\0"));
    let metadata = ImageMetadata {
        size,
        channel_layout,
        alpha: AlphaMode::None,
        color_tags: ColorTags {
            // ffmpeg marks video levels by this comment, near the start of the file.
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
        // For a progressive file the decoder keeps every DCT coefficient twice, and a bit for each. It would report a
        // failed allocation as damage, so check that this many bytes for each pixel would fit.
        OutOfMemory::probe(size, 2 * size_of::<i16>() * channel_layout.channels() + 1)?;
    }
    decode_rows(decoder, &mut codes, size.width * channel_layout.channels())?;
    if channel_layout == ChannelLayout::Cmyk {
        // Adobe's CMYK files, and so all others, store inverted samples.
        codes.iter_mut().for_each(|code| *code = !*code);
    }
    metadata.decode(RawSamples::U8(codes))
}

/// Decodes into `codes`, the 8-bit samples, whose rows are `stride` bytes long, a chunk at a time. The decoder has one
/// thread, so another touches the next chunk's memory, and takes its page faults.
fn decode_rows(
    mut decoder: JpegDecoder<ZCursor<&[u8]>>,
    codes: &mut [u8],
    stride: usize,
) -> Result<(), Error> {
    let mut scanlines = decoder.scanline_output();
    let mut read = |mut chunk: &mut [u8]| {
        while !chunk.is_empty() {
            match scanlines.read_scanlines(chunk, stride)? {
                ScanlineReadStatus::RowsProcessed { rows } => chunk = &mut chunk[rows * stride..],
                _ => return Err(damaged("it ends too soon")),
            }
        }
        Ok(())
    };
    let mut chunks = codes.chunks_mut(stride * CHUNK_ROWS).peekable();
    while let Some(chunk) = chunks.next() {
        let next = chunks.peek_mut();
        rayon::join(|| read(chunk), || next.map(|next| next.fill(u8::MAX))).0?;
    }
    Ok(())
}
