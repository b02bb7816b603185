//! The encoders of single pictures.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::Path;

use image::codecs::jpeg::JpegEncoder;
use image::{ExtendedColorType, ImageEncoder};

use super::exr::{self, Channels};
use super::{Destination, Fate, fits, panorama};
use crate::raster::Raster;
use crate::render::Picture;

/// The name under which a file holds the scene that made it.
pub(super) const SCENE_KEY: &str = "kerr-render scene";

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
    /// FITS: a distant plasma's flux, in janskys per pixel.
    Fits,
}

impl Format {
    /// The format that a file's extension names, in any letter case.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "ppm" => Some(Self::Ppm),
            "png" => Some(Self::Png),
            "jpg" | "jpeg" => Some(Self::Jpeg),
            "exr" => Some(Self::Exr),
            "fits" => Some(Self::Fits),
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
            Format::Exr => Channels::of_picture(self.picture, self.fates)?.write(
                self.picture.region,
                self.picture.frame,
                self.scene,
                file,
            ),
            Format::Fits => fits::write(self.picture, file),
        })
    }

    fn ppm(&self, mut file: impl Write) -> io::Result<()> {
        let size = self.picture.light.size();
        let deep = self.picture.film.deep;
        write!(file, "P6\n{} {}\n{}\n", size.width, size.height, if deep { 65535 } else { 255 })?;
        file.write_all(&self.picture.to_srgb(deep)?)
    }

    fn png(&self, file: impl Write) -> io::Result<()> {
        let size = self.picture.light.size();
        let deep = self.picture.film.deep;
        let mut encoder = png::Encoder::new(file, size.width as u32, size.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_depth(if deep { png::BitDepth::Sixteen } else { png::BitDepth::Eight });
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        // Dither leaves little for a slower setting to find.
        encoder.set_compression(png::Compression::Fast);
        encoder.add_itxt_chunk(SCENE_KEY.into(), self.scene.into())?;
        if let Some(xmp) = panorama::xmp(self.picture) {
            encoder.add_itxt_chunk("XML:com.adobe.xmp".into(), xmp)?;
        }
        let mut writer = encoder.write_header()?;
        let mut stream = writer.stream_writer_with_size(1 << 20)?;
        stream.write_all(&self.picture.to_srgb(deep)?)?;
        stream.finish()?;
        Ok(writer.finish()?)
    }

    fn jpeg(&self, mut file: impl Write) -> io::Result<()> {
        let size = self.picture.light.size();
        let mut profile = moxcms::ColorProfile::new_srgb().encode().map_err(io::Error::other)?;
        // The header holds the time of its encoding, which would make every run's bytes differ.
        profile[24..36].copy_from_slice(&[7, 206, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0]);
        let mut jpeg = Vec::new();
        let mut encoder = JpegEncoder::new_with_quality(&mut jpeg, 95);
        encoder.set_icc_profile(profile).map_err(io::Error::other)?;
        let bytes = self.picture.to_srgb(false)?;
        encoder
            .write_image(&bytes, size.width as u32, size.height as u32, ExtendedColorType::Rgb8)
            .map_err(io::Error::other)?;
        panorama::xmp(self.picture).iter().for_each(|xmp| panorama::add_to_jpeg(&mut jpeg, xmp));
        file.write_all(&jpeg)
    }
}

/// Whether a PNG or an EXR file is whole, and holds this text as its scene.
pub fn holds_scene(path: &Path, scene: &str) -> bool {
    let in_png = || {
        let mut decoder = png::Decoder::new(BufReader::new(File::open(path).ok()?));
        decoder.set_limits(png::Limits { bytes: usize::MAX });
        let mut reader = decoder.read_info().ok()?;
        let text = reader
            .info()
            .utf8_text
            .iter()
            .find(|chunk| chunk.keyword == SCENE_KEY)?
            .get_text()
            .ok()?;
        reader.finish().ok().map(|()| text.into_bytes())
    };
    let found = if Format::of(path) == Some(Format::Exr) { exr::scene_in(path) } else { in_png() };
    found.is_some_and(|found| found == scene.as_bytes())
}
