//! Image files as texels in linear light.

use std::io::{self, BufRead, Seek};

use image::metadata::Orientation;
use image::{ColorType, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

use super::color_profile::Conversion;
use super::{Texel, Texels};
use crate::color::{Linear, linear_from_srgb};
use crate::raster::{OutOfMemory, Raster, Size};

/// The most texels on one side of a texture.
const MAX_SIDE: usize = 65536;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("it is cut short")]
    CutShort,
    #[error("it is cut short, damaged, or not a PNG, JPEG, PPM, TIFF, HDR or EXR image ({0})")]
    Image(#[from] ImageError),
    #[error("it is cut short, damaged, or an unusual kind of EXR ({0})")]
    Exr(#[from] exr::error::Error),
    #[error("an EXR needs the channels R, G and B, or Y for gray")]
    Channels,
    #[error("its color profile is damaged or of an unknown kind ({0})")]
    Profile(#[from] moxcms::CmsError),
    #[error("it is {0} texels, and the limits are 1 and {most}", most = Size::LARGEST)]
    Size(Size),
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
}

/// Decodes an image, turned as its EXIF says. Floats are linear, and whole numbers are sRGB unless
/// they have a color profile.
pub fn decode(mut source: impl BufRead + Seek) -> Result<Texels, Error> {
    match image::guess_format(source.fill_buf()?) {
        Ok(ImageFormat::OpenExr) => return super::exr::decode(source).map(Texels::Floats),
        Ok(ImageFormat::Jpeg) if !jpeg_is_whole(&mut source)? => return Err(Error::CutShort),
        _ => source.rewind()?,
    }
    let mut reader = ImageReader::new(source).with_guessed_format()?;
    reader.limits(Limits::no_limits());
    let mut decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    let size = checked_size(width as usize, height as usize)?;
    let conversion = decoder.icc_profile()?.map_or(Ok(None), |icc| Conversion::new(&icc))?;
    let orientation = decoder.orientation()?;
    let is_plain = decoder.color_type() == ColorType::Rgb8
        && conversion.is_none()
        && orientation == Orientation::NoTransforms;
    // The decoder would abort if it were refused its memory, and may hold the image twice.
    let each = usize::from(decoder.color_type().bytes_per_pixel());
    OutOfMemory::probe(size, each + if is_plain { each } else { each.max(size_of::<Texel>()) })?;
    if is_plain {
        let mut codes = Raster::<[u8; 3]>::new(size)?;
        decoder.read_image(codes.values_mut().as_flattened_mut())?;
        return Ok(Texels::Codes(codes));
    }

    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    let mut texels = Raster::new(checked_size(image.width() as usize, image.height() as usize)?)?;
    convert(&image, conversion.as_ref(), &mut texels);
    Ok(Texels::Floats(texels))
}

pub(super) fn checked_size(width: usize, height: usize) -> Result<Size, Error> {
    let size = Size { width, height };
    let fits = width.max(height) <= MAX_SIDE && (1..=Size::LARGEST.area()).contains(&size.area());
    if fits { Ok(size) } else { Err(Error::Size(size)) }
}

fn convert(image: &DynamicImage, conversion: Option<&Conversion>, texels: &mut Raster<Texel>) {
    let curve = |codes: u32| -> Vec<[f32; 2]> {
        let fractions = (0..=codes).map(|code| code as f32 / codes as f32);
        fractions.map(|x| [if conversion.is_some() { x } else { linear_from_srgb(x) }, x]).collect()
    };
    if let Some(flat) = image.as_flat_samples_u8() {
        let curve = curve(u8::MAX.into());
        convert_codes(flat.samples, &curve, conversion, texels);
    } else if let Some(flat) = image.as_flat_samples_u16() {
        let curve = curve(u16::MAX.into());
        convert_codes(flat.samples, &curve, conversion, texels);
    } else if let Some(flat) = image.as_flat_samples_f32() {
        convert_floats(flat.samples, texels);
    }
}

/// Whether a JPEG's markers lead to its end. The decoder would fill in what is missing with gray.
fn jpeg_is_whole(source: &mut (impl BufRead + Seek)) -> io::Result<bool> {
    let mut length = [0; 2];
    while source.skip_until(0xff)? > 0 {
        match source.fill_buf()?.first() {
            Some(0xd9) => return Ok(true),
            // A segment is skipped whole, since it may hold a thumbnail with an end of its own.
            Some(0xc0..=0xcf | 0xda..=0xfe) => {
                source.consume(1);
                source.read_exact(&mut length)?;
                source.seek_relative((i64::from(u16::from_be_bytes(length)) - 2).max(0))?;
            }
            _ => {}
        }
    }
    Ok(false)
}

/// `curve` holds each code's value as a color and as an alpha.
fn convert_codes<T: Copy + Sync + Into<usize>>(
    samples: &[T],
    curve: &[[f32; 2]],
    conversion: Option<&Conversion>,
    texels: &mut Raster<Texel>,
) {
    let channels = samples.len() / texels.size().area();
    let color = |code: T| curve[code.into()][0];
    let alpha = |code: T| curve[code.into()][1];
    let rgba = |pixel: &[T]| match *pixel {
        [r, g, b] => [color(r), color(g), color(b), 1.0],
        [r, g, b, a] => [color(r), color(g), color(b), alpha(a)],
        [gray, a] => [color(gray), color(gray), color(gray), alpha(a)],
        _ => [color(pixel[0]), color(pixel[0]), color(pixel[0]), 1.0],
    };
    texels.update_rows(|row, texels| {
        let pixels = samples[row * texels.len() * channels..].chunks_exact(channels);
        let mut line: Vec<[f32; 4]> = pixels.take(texels.len()).map(rgba).collect();
        if let Some(conversion) = conversion {
            conversion.apply(&mut line);
        }
        for (texel, [r, g, b, alpha]) in texels.iter_mut().zip(line) {
            *texel = Texel::from(Linear::rgb(r, g, b) * alpha);
        }
    });
}

/// Float images are linear, and already multiplied by their alpha.
fn convert_floats(samples: &[f32], texels: &mut Raster<Texel>) {
    let channels = samples.len() / texels.size().area();
    texels.update_rows(|row, texels| {
        let pixels = samples[row * texels.len() * channels..].chunks_exact(channels);
        for (texel, pixel) in texels.iter_mut().zip(pixels) {
            let alpha = pixel.get(3).map_or(1.0, |alpha| alpha.min(1.0));
            *texel = Texel::from(Linear([pixel[0], pixel[1], pixel[2], alpha]));
        }
    });
}
