//! Image files as texels in linear light.
//!
//! A reader gives a file's samples and its [`ImageMetadata`], and `samples` turns any of them into light. `image`
//! reads every format that it reads rightly. The tests show what it does to the other three: it fills a
//! cut JPEG with gray and hides its inks; it misreads a TIFF's alpha and refuses its palette; and it
//! cannot read an EXR that is gray or has layers.

mod color;
mod common;
mod equirect;
mod error;
mod exr;
mod jpeg;
mod samples;
mod tiff;

use std::io::{BufRead, Seek};

use image::ImageFormat;

pub use equirect::aspect_warning;
pub use error::Error;
use samples::Decoded;

/// Decodes an image, upright. Only a TGA file, which has no signature, is known by its name's `extension`.
pub fn decode(mut source: impl BufRead + Seek, extension: &str) -> Result<Decoded, Error> {
    let format = match source.fill_buf()? {
        [b'I', b'I', b'+', 0, ..] | [b'M', b'M', 0, b'+', ..] => Ok(ImageFormat::Tiff),
        [b'#', b'?', ..] => Ok(ImageFormat::Hdr),
        start => image::guess_format(start),
    };
    match format {
        Ok(ImageFormat::OpenExr) => exr::decode(source),
        Ok(ImageFormat::Jpeg) => jpeg::decode(source),
        Ok(ImageFormat::Tiff) => tiff::decode(source),
        Ok(ImageFormat::Hdr) => common::decode_radiance(source),
        Ok(format) if format.reading_enabled() => common::decode(source, format),
        _ if extension.eq_ignore_ascii_case("tga") => common::decode(source, ImageFormat::Tga),
        _ => Err(Error::Format),
    }
}
