//! Writes PNG files that are tagged as sRGB and embed the text of their scene file, and reads that back.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::Path;

use super::metadata::SCENE_KEY;
use crate::output::panorama;
use crate::render::Picture;

/// Encodes a picture with 8 bits per channel, or 16 if the scene's `film` (encoding) settings ask for `deep` color. The
/// TOML text `scene` goes in an `iTXt` chunk, as does any XMP (panorama metadata and credits).
pub fn write(picture: &Picture, scene: &str, file: impl Write) -> io::Result<()> {
    let size = picture.region.size;
    let deep = picture.film.deep;
    let mut encoder = png::Encoder::new(file, size.width as u32, size.height as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_depth(if deep { png::BitDepth::Sixteen } else { png::BitDepth::Eight });
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    // Dithered pixels are noisy, so a slower setting would save little.
    encoder.set_compression(png::Compression::Fast);
    encoder.add_itxt_chunk(SCENE_KEY.into(), scene.into())?;
    if let Some(xmp) = panorama::xmp_packet(picture) {
        encoder.add_itxt_chunk("XML:com.adobe.xmp".into(), xmp)?;
    }
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer_with_size(1 << 20)?;
    picture.write_srgb(deep, &mut stream)?;
    stream.finish()?;
    Ok(writer.finish()?)
}

/// Returns the scene text that a PNG file embeds, or `None` if it has none, or is truncated or unreadable.
pub fn embedded_scene(path: &Path) -> Option<String> {
    let mut decoder = png::Decoder::new(BufReader::new(File::open(path).ok()?));
    decoder.set_limits(png::Limits { bytes: usize::MAX });
    let mut reader = decoder.read_info().ok()?;
    reader.finish().ok()?;
    reader.info().utf8_text.iter().find(|chunk| chunk.keyword == SCENE_KEY)?.get_text().ok()
}
