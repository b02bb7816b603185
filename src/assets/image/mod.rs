//! Image files as texels in linear light.
//!
//! A reader gives a file's samples and its [`ImageMetadata`], and `samples` turns any of them into light. `image`
//! reads every format that it reads rightly. The tests show what it does to the other three: it fills a
//! cut JPEG with gray and hides its inks; it misreads a TIFF's alpha and refuses its palette; and it
//! cannot read an EXR that is gray or has layers.

mod color;
mod common;
mod equirect;
mod exr;
mod jpeg;
mod samples;
mod tiff;

use std::io::{self, BufRead, Seek};

use image::ImageFormat;

use crate::raster::{OutOfMemory, Size};
use crate::texture::TexelImage;
use equirect::PanoramaLayout;
pub use equirect::aspect_warning;
use samples::ImageMetadata;

/// The most texels on one side of a texture.
const MAX_SIDE: usize = 65536;

/// An image, and how it lies on the sphere if its tags say so.
pub type Decoded = (TexelImage, Option<PanoramaLayout>);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("it is not a PNG, JPEG, WebP, TIFF, BMP, TGA, GIF, QOI, PPM, HDR or EXR image")]
    Format,
    #[error("it is cut short or damaged ({0})")]
    Damaged(String),
    #[error(
        "it is of a kind that cannot be read ({0}); save it as an RGB PNG, or an RGB EXR with ZIP compression"
    )]
    Unsupported(String),
    #[error("its color profile is damaged or of an unknown kind ({0})")]
    Profile(#[from] moxcms::CmsError),
    #[error("its color space, {0:.40}, is not known; convert it to linear Rec. 709 or ACEScg")]
    ColorSpace(String),
    #[error("it is {0} texels, and the limits are 1 and {most}", most = Size::MAX)]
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

fn checked_size(width: usize, height: usize) -> Result<Size, Error> {
    let size = Size { width, height };
    let fits = width.max(height) <= MAX_SIDE && (1..=Size::MAX.area()).contains(&size.area());
    if fits { Ok(size) } else { Err(Error::Size(size)) }
}
