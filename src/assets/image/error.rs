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
    /// The file has another format, which is named if it is recognized.
    #[error(
        "it is {}; a texture must be a PNG, JPEG, WebP, TIFF, BMP, TGA, GIF, QOI, PPM, HDR or EXR image",
        .0.unwrap_or("of an unknown format")
    )]
    Format(Option<&'static str>),
    #[error("it is cut short or damaged ({0})")]
    Damaged(String),
    #[error(
        "it is of a kind that cannot be read ({0}); save it as an RGB PNG, or an RGB EXR with ZIP compression"
    )]
    Unsupported(String),
    #[error("its color profile is damaged or of an unknown kind ({0}); save it as sRGB")]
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
    Error::Unsupported(kind.to_string().trim().into())
}

/// The error for a decoder's message, where only its words tell a feature that the decoder lacks from damage.
pub fn refusal(cause: impl ToString) -> Error {
    let words = cause.to_string().to_lowercase();
    let lacks_feature = ["support", "reads require"].iter().any(|word| words.contains(word));
    if lacks_feature { unsupported(cause) } else { damaged(cause) }
}

/// The size, unless it is empty, or has a side over `MAX_SIDE`, or has more texels than the largest picture.
pub fn checked_size(width: usize, height: usize) -> Result<Size, Error> {
    let size = Size { width, height };
    let fits = width.max(height) <= MAX_SIDE && (1..=Size::MAX.area()).contains(&size.area());
    if fits { Ok(size) } else { Err(Error::Size(size)) }
}
