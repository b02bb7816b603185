//! Image files as texels in linear light.

use std::io::{self, BufRead, Seek};
use std::sync::Arc;

use image::{DynamicImage, ImageDecoder, ImageError, ImageReader, Limits};
use moxcms::{CmsError, ColorProfile, DataColorSpace, Layout, TransformF32Executor};

use super::Texel;
use crate::color::{Display, Linear, linear_from_srgb};
use crate::raster::{OutOfMemory, Raster, Size, Stored};

/// The most texels in a texture, and on one side of it.
pub const MAX_TEXELS: usize = 32768 * 16384;
pub const MAX_SIDE: usize = 65536;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error("it is cut short, damaged, or not a PNG, JPEG, PPM, TIFF, HDR or EXR image ({0})")]
    Image(#[from] ImageError),
    #[error("its color profile is damaged or of an unknown kind ({0})")]
    Profile(#[from] CmsError),
    #[error("it is {} × {} texels, and the limits are 1 and 32768 × 16384", .0.width, .0.height)]
    Size(Size),
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
}

/// Decodes an image, turned as its EXIF says. Whole numbers are sRGB and floats are linear, unless
/// it has a color profile.
pub fn decode(mut source: impl BufRead + Seek) -> Result<Raster<Texel>, Error> {
    if source.fill_buf()?.starts_with(&[0xff, 0xd8]) && !jpeg_is_whole(&mut source)? {
        return Err(io::Error::other("it is cut short").into());
    }
    source.rewind()?;
    let mut reader = ImageReader::new(source).with_guessed_format()?;
    reader.limits(Limits::no_limits());
    let mut decoder = reader.into_decoder()?;
    let size = size_of_image(decoder.dimensions());
    if !(1..=MAX_TEXELS).contains(&size.area()) || size.width.max(size.height) > MAX_SIDE {
        return Err(Error::Size(size));
    }
    // The decoder would abort if it were refused this.
    OutOfMemory::probe(
        size,
        usize::from(decoder.color_type().bytes_per_pixel()) + size_of::<Texel>(),
    )?;

    let profile =
        decoder.icc_profile()?.map(|icc| ColorProfile::new_from_slice(&icc)).transpose()?;
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);

    let conversion = profile.as_ref().and_then(Conversion::new).transpose()?;
    let curve = |codes: u32| -> Vec<[f32; 2]> {
        let fractions = (0..=codes).map(|code| code as f32 / codes as f32);
        fractions.map(|x| [if conversion.is_some() { x } else { linear_from_srgb(x) }, x]).collect()
    };
    let size = size_of_image((image.width(), image.height()));
    let conversion = conversion.as_ref();
    Ok(if let (Some(plain), None) = (image.as_rgb8(), conversion) {
        plain_texels(size, plain)?
    } else if let Some(flat) = image.as_flat_samples_u8() {
        let curve = curve(u8::MAX.into());
        texels(size, flat.samples, |code| curve[usize::from(code)], conversion)?
    } else if let Some(flat) = image.as_flat_samples_u16() {
        let curve = curve(u16::MAX.into());
        texels(size, flat.samples, |code| curve[usize::from(code)], conversion)?
    } else {
        let samples = image.as_flat_samples_f32().map_or(&[][..], |flat| flat.samples);
        float_texels(size, samples)?
    })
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

fn size_of_image((width, height): (u32, u32)) -> Size {
    Size { width: width as usize, height: height as usize }
}

/// Opaque 8-bit sRGB, as most panoramas are, needs no arithmetic: each code has its own bits.
fn plain_texels(size: Size, samples: &[u8]) -> Result<Raster<Texel>, OutOfMemory> {
    let grays: [Texel; 256] =
        std::array::from_fn(|code| Texel::store(Display::from_bytes([code as u8; 3]).linear()));
    Raster::from_rows(size, |row, texels| {
        for (texel, codes) in texels.iter_mut().zip(&samples.as_chunks::<3>().0[row * size.width..])
        {
            let bits = |channel: usize| grays[usize::from(codes[channel])].0[0];
            *texel = Texel([bits(0), bits(1), bits(2), grays[0].0[3]]);
        }
    })
}

/// `decode` gives a sample's value as a color and as an alpha.
fn texels<T: Copy + Sync>(
    size: Size,
    samples: &[T],
    decode: impl Fn(T) -> [f32; 2] + Sync,
    conversion: Option<&Conversion>,
) -> Result<Raster<Texel>, OutOfMemory> {
    let channels = samples.len() / size.area();
    Raster::from_rows(size, |row, texels| {
        let pixels = samples[row * size.width * channels..].chunks_exact(channels).take(size.width);
        let color = |sample: T| decode(sample)[0];
        let mut line: Vec<[f32; 4]> = pixels
            .map(|pixel| match *pixel {
                [r, g, b] => [color(r), color(g), color(b), 1.0],
                [r, g, b, alpha] => [color(r), color(g), color(b), decode(alpha)[1]],
                [gray, alpha] => Linear::WHITE.map(|_| color(gray)).with_alpha(decode(alpha)[1]).0,
                _ => Linear::WHITE.map(|_| color(pixel[0])).with_alpha(1.0).0,
            })
            .collect();
        if let Some(conversion) = conversion {
            conversion.apply(&mut line);
        }
        for (texel, [r, g, b, alpha]) in texels.iter_mut().zip(line) {
            *texel = Texel::store(Linear::rgb(r, g, b) * alpha);
        }
    })
}

/// Float images are linear, and already multiplied by their alpha.
fn float_texels(size: Size, samples: &[f32]) -> Result<Raster<Texel>, OutOfMemory> {
    let channels = samples.len() / size.area();
    Raster::from_rows(size, |row, texels| {
        let pixels = samples[row * size.width * channels..].chunks_exact(channels);
        for (texel, pixel) in texels.iter_mut().zip(pixels) {
            let alpha = pixel.get(3).map_or(1.0, |alpha| alpha.min(1.0));
            *texel = Texel::store(Linear([pixel[0], pixel[1], pixel[2], alpha]));
        }
    })
}

/// From a file's color profile to linear sRGB.
struct Conversion {
    transform: Arc<TransformF32Executor>,
    gray: bool,
}

impl Conversion {
    /// `None` for a profile that does not describe the decoded pixels: CMYK is already RGB by then.
    fn new(profile: &ColorProfile) -> Option<Result<Self, CmsError>> {
        let layout = match profile.color_space {
            DataColorSpace::Rgb => Layout::Rgba,
            DataColorSpace::Gray => Layout::GrayAlpha,
            _ => return None,
        };
        let srgb = ColorProfile::new_srgb();
        let transform =
            profile.create_transform_f32(layout, &srgb, Layout::Rgba, Default::default());
        Some(transform.map(|transform| Self { transform, gray: layout == Layout::GrayAlpha }))
    }

    fn apply(&self, line: &mut [[f32; 4]]) {
        let first = if self.gray { 2 } else { 0 };
        let source: Vec<f32> = line.iter().flat_map(|pixel| &pixel[first..]).copied().collect();
        // It fails only for buffers of unequal lengths.
        let _ = self.transform.transform(&source, line.as_flattened_mut());
        for pixel in line {
            pixel[..3].iter_mut().for_each(|channel| *channel = linear_from_srgb(*channel));
        }
    }
}
