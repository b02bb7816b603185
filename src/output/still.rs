//! The encoders of single pictures.

use std::io::{self, Seek, Write};
use std::path::Path;

use exr::prelude as exr;
use image::codecs::jpeg::JpegEncoder;
use image::{ExtendedColorType, ImageEncoder};
use rayon::prelude::*;

use super::{Destination, Fate};
use crate::raster::{OutOfMemory, Raster};
use crate::render::Picture;

/// The name under which a file holds the scene that made it.
const SCENE_KEY: &str = "kerr-render scene";

/// The format of a single picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Binary PPM (P6).
    Ppm,
    /// PNG.
    Png,
    /// JPEG.
    Jpeg,
    /// OpenEXR: linear light in 32-bit floats, before the tone map.
    Exr,
}

impl Format {
    /// The format that a file's extension names, in any letter case.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "ppm" => Some(Self::Ppm),
            "png" => Some(Self::Png),
            "jpg" | "jpeg" => Some(Self::Jpeg),
            "exr" => Some(Self::Exr),
            _ => None,
        }
    }
}

/// A picture, and what goes into a file with it.
#[derive(Clone, Copy, Debug)]
pub struct Still<'a> {
    /// The picture.
    pub picture: &'a Picture,
    /// The scene that made it, for a PNG or an EXR.
    pub scene: &'a str,
    /// Data layers, for an EXR.
    pub fates: Option<&'a Raster<Fate>>,
}

impl Still<'_> {
    /// Writes the file.
    pub fn save(&self, format: Format, destination: &Destination) -> io::Result<()> {
        destination.write(|file| match format {
            Format::Ppm => self.ppm(file),
            Format::Png => self.png(file),
            Format::Jpeg => self.jpeg(file),
            Format::Exr => self.exr(file),
        })
    }

    fn ppm(&self, mut file: impl Write) -> io::Result<()> {
        let (size, deep) = (self.picture.light.size(), self.picture.film.deep);
        write!(file, "P6\n{} {}\n{}\n", size.width, size.height, if deep { 65535 } else { 255 })?;
        file.write_all(&self.picture.to_srgb(deep)?)
    }

    fn png(&self, file: impl Write) -> io::Result<()> {
        let (size, deep) = (self.picture.light.size(), self.picture.film.deep);
        let mut encoder = png::Encoder::new(file, size.width as u32, size.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_depth(if deep { png::BitDepth::Sixteen } else { png::BitDepth::Eight });
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        // Dither leaves little for a slower setting to find.
        encoder.set_compression(png::Compression::Fast);
        encoder.add_itxt_chunk(SCENE_KEY.into(), self.scene.into())?;
        let mut writer = encoder.write_header()?;
        let mut stream = writer.stream_writer_with_size(1 << 20)?;
        stream.write_all(&self.picture.to_srgb(deep)?)?;
        stream.finish()?;
        Ok(writer.finish()?)
    }

    fn jpeg(&self, file: impl Write) -> io::Result<()> {
        let size = self.picture.light.size();
        let mut profile = moxcms::ColorProfile::new_srgb().encode().map_err(io::Error::other)?;
        // The header holds the time of its encoding, which would make every run's bytes differ.
        profile[24..36].copy_from_slice(&[7, 206, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0]);
        let mut encoder = JpegEncoder::new_with_quality(file, 95);
        encoder.set_icc_profile(profile).map_err(io::Error::other)?;
        let bytes = self.picture.to_srgb(false)?;
        encoder
            .write_image(&bytes, size.width as u32, size.height as u32, ExtendedColorType::Rgb8)
            .map_err(io::Error::other)
    }

    fn exr(&self, file: impl Write + Seek) -> io::Result<()> {
        let light = &self.picture.light;
        let mut channels = Vec::new();
        for (index, name) in ["R", "G", "B"].into_iter().enumerate() {
            channels.push(channel(name, light, |pixel| pixel.0[index])?);
        }
        if let Some(fates) = self.fates {
            for (index, name) in Fate::CHANNELS.into_iter().enumerate() {
                channels.push(channel(name, fates, |fate| fate.channels()[index])?);
            }
        }
        let mut attributes = exr::LayerAttributes::default();
        let scene = exr::Text::from_slice_unchecked(self.scene.as_bytes());
        attributes.other.insert(SCENE_KEY.into(), exr::AttributeValue::Text(scene));
        let (size, channels) = (light.size(), exr::AnyChannels::sort(channels.into()));
        let layer = exr::Layer::new(
            (size.width, size.height),
            attributes,
            exr::Encoding::SMALL_LOSSLESS,
            channels,
        );
        let mut image = exr::Image::from_layer(layer);
        image.attributes.chromaticities = Some(exr::attribute::Chromaticities {
            red: exr::Vec2(0.64, 0.33),
            green: exr::Vec2(0.30, 0.60),
            blue: exr::Vec2(0.15, 0.06),
            white: exr::Vec2(0.3127, 0.3290),
        });
        exr::WritableImage::write(&image).to_buffered(file).map_err(io::Error::other)
    }
}

fn channel<T: Copy + Default + Send + Sync>(
    name: &str,
    raster: &Raster<T>,
    value: impl Fn(&T) -> f32 + Send + Sync,
) -> Result<exr::AnyChannel<exr::FlatSamples>, OutOfMemory> {
    let mut samples = OutOfMemory::reserve(raster.size(), 1)?;
    samples.par_extend(raster.values().par_iter().map(value));
    Ok(exr::AnyChannel::new(name, exr::FlatSamples::F32(samples)))
}
