//! JPEG files.

use std::io::Read;

use moxcms::ColorProfile;
use rayon::prelude::*;
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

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
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(&bytes), options);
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
    // Decoding has one thread, and the first touch of fresh memory is worth sharing out.
    codes.par_chunks_mut(1 << 18).for_each(|codes| codes.fill(u8::MAX));
    if decoder.buffers_all_coefficients() == Some(true) {
        OutOfMemory::probe(size, size_of::<i16>() * colors.channels())?;
    }
    decoder.decode_into(&mut codes)?;
    if colors == Colors::Cmyk {
        // Adobe's files, and so all others, hold the paper that is left and not the ink.
        codes.iter_mut().for_each(|code| *code = !*code);
    }
    layout.texels(Samples::Bytes(codes))
}
