//! Turns a decoder's raw samples into texels: applies the file's orientation and color tags (such as an ICC profile),
//! and premultiplies the alpha.

use image::metadata::Orientation;

use super::color::{ChannelLayout, ColorConversion, ColorTags};
use super::equirect::PanoramaLayout;
use super::error::Error;
use crate::color::Linear;
use crate::raster::{Raster, Size};
use crate::texture::TexelImage;

/// A decoded image, and how it maps onto the sphere if its metadata say so.
pub type Decoded = (TexelImage, Option<PanoramaLayout>);

/// What a file says about its samples, which are interleaved and in row-major order.
pub struct ImageMetadata {
    /// The size as stored, before the orientation is applied.
    pub size: Size,
    pub channel_layout: ChannelLayout,
    /// What the sample after each pixel's color channels is.
    pub alpha: AlphaMode,
    pub color_tags: ColorTags,
    /// The EXIF orientation.
    pub orientation: Orientation,
    /// The XMP packet, which may describe a panorama.
    pub xmp: Option<Vec<u8>>,
}

/// Whether an image has alpha, and whether its colors are already multiplied by it.
#[derive(Clone, Copy, PartialEq)]
pub enum AlphaMode {
    None,
    Straight,
    Premultiplied,
}

/// An image's samples, in the type that the file has.
pub enum RawSamples {
    U8(Vec<u8>),
    U16(Vec<u16>),
    F32(Vec<f32>),
}

impl ImageMetadata {
    /// Converts an image's samples to texels. Opaque, upright 8-bit sRGB is kept as it is.
    pub fn decode(&self, samples: RawSamples) -> Result<Decoded, Error> {
        let is_plain = self.channel_layout == ChannelLayout::Rgb
            && self.color_tags.is_srgb()
            && self.orientation == Orientation::NoTransforms;
        let texels = match samples {
            RawSamples::U8(codes) if is_plain && codes.len() == 3 * self.size.area() => {
                TexelImage::Srgb8(Raster::from_values(self.size, bytemuck::cast_vec(codes)))
            }
            RawSamples::U8(codes) => self.convert(&codes, Some(u8::MAX.into()))?,
            RawSamples::U16(codes) => self.convert(&codes, Some(u16::MAX.into()))?,
            RawSamples::F32(floats) => self.convert(&floats, None)?,
        };
        Ok((texels, self.xmp.as_deref().and_then(PanoramaLayout::from_xmp)))
    }

    /// Converts samples to linear texels. `white` is the greatest integer sample, or `None` for floats.
    fn convert<T: Copy + Sync + Into<f32>>(
        &self,
        samples: &[T],
        white: Option<f32>,
    ) -> Result<TexelImage, Error> {
        let conversion = ColorConversion::new(self.channel_layout, &self.color_tags, white)?;
        let channels = self.channel_layout.channels();
        let samples_per_pixel = samples.len() / self.size.area();
        let normalized = |sample: T| sample.into() / white.unwrap_or(1.0);
        // A texel is linear color times alpha. Premultiplied floats are that already. Premultiplied integers are an
        // encoded color times alpha, so they are divided by it, decoded, and multiplied again.
        let divides = self.alpha == AlphaMode::Premultiplied && white.is_some();
        let multiplies = self.alpha == AlphaMode::Straight || divides;

        Ok(TexelImage::draw(self.upright_size(), |row, texels| {
            let mut colors = Vec::with_capacity(texels.len() * channels);
            let mut alphas = Vec::with_capacity(texels.len());
            for col in 0..texels.len() {
                let pixel = &samples[self.stored_index(col, row) * samples_per_pixel..]
                    [..samples_per_pixel];
                let alpha = if self.alpha == AlphaMode::None {
                    1.0
                } else {
                    normalized(pixel[channels]).min(1.0)
                };
                let divisor = if divides && alpha > 0.0 { alpha } else { 1.0 };
                colors.extend(pixel[..channels].iter().map(|&sample| normalized(sample) / divisor));
                alphas.push(alpha);
            }
            for ((texel, [r, g, b]), alpha) in
                texels.iter_mut().zip(conversion.to_linear(colors)).zip(alphas)
            {
                // `Linear::rgb` has an alpha of 1, and a product scales all four channels.
                let color = Linear::rgb(r, g, b);
                *texel = if multiplies { color * alpha } else { color.with_alpha(alpha) };
            }
        })?)
    }

    /// The size as displayed. EXIF's orientations from 5 on exchange rows and columns.
    fn upright_size(&self) -> Size {
        let Size { width, height } = self.size;
        if self.orientation.to_exif() < 5 {
            self.size
        } else {
            Size { width: height, height: width }
        }
    }

    /// The index in the file of the pixel that is displayed at this column and row.
    fn stored_index(&self, col: usize, row: usize) -> usize {
        let orientation = self.orientation.to_exif();
        let (x, y) = if orientation < 5 { (col, row) } else { (row, col) };
        let x = if matches!(orientation, 2 | 3 | 7 | 8) { self.size.width - 1 - x } else { x };
        let y = if matches!(orientation, 3 | 4 | 6 | 7) { self.size.height - 1 - y } else { y };
        y * self.size.width + x
    }
}
