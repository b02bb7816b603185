//! Decodes image files into texels in linear sRGB.
//!
//! Each format's reader gives the file's raw samples and its [`ImageMetadata`](samples::ImageMetadata), from which
//! [`samples`] makes texels; only OpenEXR goes to texels directly. The `image` crate reads most formats. Three have
//! readers of their own, since tests show that `image` fills a truncated JPEG with gray and hides its CMYK samples,
//! misreads a TIFF's alpha and refuses its palette, and cannot read an EXR that is gray or has layers.

mod color;
mod common;
mod equirect;
mod error;
mod exr;
mod jpeg;
mod samples;
mod tiff;

use image::ImageFormat;

use crate::file_kind;
use crate::input::Contents;
pub use equirect::aspect_warning;
pub use error::Error;
use samples::Decoded;

/// Decodes an image, and applies its orientation. Returns the texels, and any layout of a panorama (whole, cropped or a
/// cube map) that the metadata give. The format is found from the contents. `extension` matters only for TGA, which has
/// no signature. The source has one type, since each type would need its own copy of every decoder.
pub fn decode(source: &mut dyn Contents, extension: &str) -> Result<Decoded, Error> {
    // The first two signatures are those of BigTIFF, and of a Radiance file from any program.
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
        _ => Err(Error::Format(file_kind::recognize(source.fill_buf()?))),
    }
}
