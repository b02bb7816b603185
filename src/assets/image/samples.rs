//! A decoder's samples, and what they mean, as texels.

use image::metadata::Orientation;

use super::color::{ChannelLayout, ColorConversion, ColorTags};
use super::equirect::PanoramaLayout;
use super::error::Error;
use crate::color::Linear;
use crate::raster::{Raster, Size};
use crate::texture::TexelImage;

/// An image, and how it lies on the sphere if its tags say so.
pub type Decoded = (TexelImage, Option<PanoramaLayout>);

/// What an image's samples mean. They come pixel by pixel, and row by row.
pub struct ImageMetadata {
    pub size: Size,
    pub channel_layout: ChannelLayout,
    /// What the sample after those is, in each pixel.
    pub alpha: AlphaMode,
    pub color_tags: ColorTags,
    pub orientation: Orientation,
    pub xmp: Option<Vec<u8>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum AlphaMode {
    None,
    Straight,
    Premultiplied,
}

pub enum RawSamples {
    U8(Vec<u8>),
    U16(Vec<u16>),
    F32(Vec<f32>),
}

impl ImageMetadata {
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

    /// `white` is the greatest code, for samples that are whole numbers.
    fn convert<T: Copy + Sync + Into<f32>>(
        &self,
        samples: &[T],
        white: Option<f32>,
    ) -> Result<TexelImage, Error> {
        let conversion = ColorConversion::new(self.channel_layout, &self.color_tags, white)?;
        let channels = self.channel_layout.channels();
        let each = samples.len() / self.size.area();
        let value = |sample: T| sample.into() / white.unwrap_or(1.0);
        // A texel is light times alpha. Premultiplied floats are that already, but premultiplied codes are a code times alpha,
        // and must be divided before their curve is undone.
        let divides = self.alpha == AlphaMode::Premultiplied && white.is_some();
        let multiplies = self.alpha == AlphaMode::Straight || divides;

        Ok(TexelImage::draw(self.upright_size(), |row, texels| {
            let mut colors = Vec::with_capacity(texels.len() * channels);
            let mut alphas = Vec::with_capacity(texels.len());
            for col in 0..texels.len() {
                let pixel = &samples[self.stored_index(col, row) * each..][..each];
                let alpha = if self.alpha == AlphaMode::None {
                    1.0
                } else {
                    value(pixel[channels]).min(1.0)
                };
                let divisor = if divides && alpha > 0.0 { alpha } else { 1.0 };
                colors.extend(pixel[..channels].iter().map(|&sample| value(sample) / divisor));
                alphas.push(alpha);
            }
            for ((texel, [r, g, b]), alpha) in
                texels.iter_mut().zip(conversion.to_linear(colors)).zip(alphas)
            {
                let light = Linear::rgb(r, g, b);
                *texel = if multiplies { light * alpha } else { light.with_alpha(alpha) };
            }
        })?)
    }

    /// EXIF's orientations from 5 on have rows for columns.
    fn upright_size(&self) -> Size {
        let Size { width, height } = self.size;
        if self.orientation.to_exif() < 5 {
            self.size
        } else {
            Size { width: height, height: width }
        }
    }

    /// The index of the pixel that is shown at a place.
    fn stored_index(&self, col: usize, row: usize) -> usize {
        let orientation = self.orientation.to_exif();
        let (x, y) = if orientation < 5 { (col, row) } else { (row, col) };
        let x = if matches!(orientation, 2 | 3 | 7 | 8) { self.size.width - 1 - x } else { x };
        let y = if matches!(orientation, 3 | 4 | 6 | 7) { self.size.height - 1 - y } else { y };
        y * self.size.width + x
    }
}
