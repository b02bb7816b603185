//! Why an image cannot be decoded, and the limits on its size. The caller puts the file's name before each message.

use std::io;

use crate::raster::{OutOfMemory, Size};

/// The most texels on one side of a texture.
pub const MAX_SIDE: usize = 65536;

/// Why an image file could not be decoded.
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

/// The error for a file that is truncated or corrupt.
pub fn damaged(cause: impl ToString) -> Error {
    Error::Damaged(cause.to_string().trim().into())
}

/// The error for a valid file that uses a feature which cannot be read.
pub fn unsupported(kind: impl ToString) -> Error {
    Error::Unsupported(kind.to_string())
}

/// The size, unless it is empty, or has a side over `MAX_SIDE`, or has more texels than the largest picture.
pub fn checked_size(width: usize, height: usize) -> Result<Size, Error> {
    let size = Size { width, height };
    let fits = width.max(height) <= MAX_SIDE && (1..=Size::MAX.area()).contains(&size.area());
    if fits { Ok(size) } else { Err(Error::Size(size)) }
}
