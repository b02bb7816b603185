//! JPEG files.

use std::io::Read;

use moxcms::ColorProfile;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{JpegDecoder, ScanlineReadStatus};

use super::color::Colors;
use super::samples::{Layout, Samples, orientation};
use super::{Error, MAX_SIDE, checked_size, damaged, unsupported};
use crate::raster::OutOfMemory;
use crate::shade::texture::Texels;

impl From<DecodeErrors> for Error {
    fn from(error: DecodeErrors) -> Self {
        if matches!(error, DecodeErrors::Unsupported(_)) {
            unsupported(error)
        } else {
            damaged(error)
        }
    }
}

pub fn decode(mut source: impl Read) -> Result<Texels, Error> {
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
    let (colors, space) = match decoder.input_colorspace() {
        Some(ColorSpace::Luma) => (Colors::Gray, ColorSpace::Luma),
        Some(ColorSpace::CMYK | ColorSpace::YCCK) => (Colors::Cmyk, ColorSpace::CMYK),
        _ => (Colors::Rgb, ColorSpace::RGB),
    };
    decoder.set_options(options.jpeg_set_out_colorspace(space));
    let layout = Layout {
        profile: decoder.icc_profile().map(|icc| ColorProfile::new_from_slice(&icc)).transpose()?,
        orientation: orientation(decoder.exif().map(Vec::as_slice)),
        ..Layout::plain(size, colors)
    };

    let mut codes = OutOfMemory::zeroed(size, colors.channels())?;
    if decoder.buffers_all_coefficients() == Some(true) {
        // The decoder keeps them twice, with a bit for each, and would call a refusal damage.
        OutOfMemory::probe(size, 2 * size_of::<i16>() * colors.channels() + 1)?;
    }
    decode_rows(decoder, &mut codes, size.width * colors.channels())?;
    if colors == Colors::Cmyk {
        // Adobe's files, and so all others, hold the paper that is left and not the ink.
        codes.iter_mut().for_each(|code| *code = !*code);
    }
    layout.texels(Samples::Bytes(codes))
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
    let mut bands = codes.chunks_mut(stride * 128).peekable();
    while let Some(band) = bands.next() {
        let next = bands.peek_mut();
        rayon::join(|| read(band), || next.map(|next| next.fill(u8::MAX))).0?;
    }
    Ok(())
}
