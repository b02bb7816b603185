//! PNG files, tagged as sRGB and holding their scene.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::Path;

use super::metadata::SCENE_KEY;
use crate::output::panorama;
use crate::render::Picture;

pub fn write(picture: &Picture, scene: &str, file: impl Write) -> io::Result<()> {
    let size = picture.region.size;
    let deep = picture.film.deep;
    let mut encoder = png::Encoder::new(file, size.width as u32, size.height as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_depth(if deep { png::BitDepth::Sixteen } else { png::BitDepth::Eight });
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    // Dither leaves little for a slower setting to find.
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

/// The scene that a file holds, if the whole file can be read.
pub fn embedded_scene(path: &Path) -> Option<String> {
    let mut decoder = png::Decoder::new(BufReader::new(File::open(path).ok()?));
    decoder.set_limits(png::Limits { bytes: usize::MAX });
    let mut reader = decoder.read_info().ok()?;
    reader.finish().ok()?;
    reader.info().utf8_text.iter().find(|chunk| chunk.keyword == SCENE_KEY)?.get_text().ok()
}
