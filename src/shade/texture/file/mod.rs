//! Image files as texels in linear light.
//!
//! A file for each format says what its decoder's samples mean, and `samples` turns any of them into
//! light. The formats' own crates are called, since `image` hides CMYK, kinds of alpha and most color
//! tags, and fills in a truncated JPEG with gray.

mod color;
mod exr;
mod jpeg;
mod png;
mod samples;
mod simple;
mod tiff;

use std::io::{self, BufRead, Seek};

use image::ImageFormat;

use super::Texels;
use crate::raster::{OutOfMemory, Size};

/// The most texels on one side of a texture.
const MAX_SIDE: usize = 65536;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("it is not a PNG, JPEG, PPM, TIFF, HDR or EXR image")]
    Format,
    #[error("it is cut short or damaged ({0})")]
    Damaged(String),
    #[error(
        "it is of a kind that cannot be read ({0}); save it as an RGB PNG, or an EXR with ZIP compression"
    )]
    Unsupported(String),
    #[error("its color profile is damaged or of an unknown kind ({0})")]
    Profile(#[from] moxcms::CmsError),
    #[error("it is {0} texels, and the limits are 1 and {most}", most = Size::LARGEST)]
    Size(Size),
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
}

fn damaged(cause: impl ToString) -> Error {
    Error::Damaged(cause.to_string().trim().into())
}

fn unsupported(kind: impl ToString) -> Error {
    Error::Unsupported(kind.to_string())
}

/// Decodes an image of any format, whatever its name, and turns it as its EXIF says.
pub fn decode(mut source: impl BufRead + Seek) -> Result<Texels, Error> {
    let start = source.fill_buf()?;
    let is_big_tiff = start.starts_with(b"II+\0") || start.starts_with(b"MM\0+");
    match if is_big_tiff { Ok(ImageFormat::Tiff) } else { image::guess_format(start) } {
        Ok(ImageFormat::OpenExr) => exr::decode(source),
        Ok(ImageFormat::Jpeg) => jpeg::decode(source),
        Ok(ImageFormat::Png) => png::decode(source),
        Ok(ImageFormat::Tiff) => tiff::decode(source),
        Ok(format @ (ImageFormat::Pnm | ImageFormat::Hdr)) => simple::decode(source, format),
        _ => Err(Error::Format),
    }
}

fn checked_size(width: usize, height: usize) -> Result<Size, Error> {
    let size = Size { width, height };
    let fits = width.max(height) <= MAX_SIDE && (1..=Size::LARGEST.area()).contains(&size.area());
    if fits { Ok(size) } else { Err(Error::Size(size)) }
}
