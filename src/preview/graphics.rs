//! Encodes a bitmap for a terminal, by the kitty graphics protocol or in DEC's sixel format. Pixels are 8-bit sRGB,
//! in row-major order.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compression, write::ZlibEncoder};

use crate::output::Palette;
use crate::raster::Size;

/// The z-index of a kitty image. Below −2³⁰ an image is drawn under cells that have a background color, such as those
/// of text that is laid over it.
const KITTY_Z_UNDER_TEXT: i32 = -(1 << 30) - 1;
/// The most bytes of payload that the kitty protocol allows in one escape sequence.
const KITTY_CHUNK_BYTES: usize = 4096;

/// Appends the escapes that show a kitty image of `size` pixels at the cursor, scaled to fill `cells`, the columns and
/// rows of characters. `id` is the number by which the terminal knows the image.
pub fn write_kitty_image(
    pixels: &[[u8; 3]],
    size: Size,
    cells: Size,
    id: u32,
    out: &mut Vec<u8>,
) -> io::Result<()> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(pixels.as_flattened())?;
    let payload = BASE64_STANDARD.encode(encoder.finish()?);
    // Transmit and display (a=T) 24-bit RGB (f=24) that is compressed by zlib (o=z), and leave the cursor (C=1).
    let mut keys = format!(
        "a=T,f=24,o=z,i={id},s={},v={},c={},r={},z={KITTY_Z_UNDER_TEXT},C=1,",
        size.width, size.height, cells.width, cells.height
    );
    // Only the first chunk has those keys. q=2 stops the terminal from replying, and m=1 says that more chunks follow.
    let mut chunks = payload.as_bytes().chunks(KITTY_CHUNK_BYTES).peekable();
    while let Some(chunk) = chunks.next() {
        write!(
            out,
            "\x1b_G{}q=2,m={};",
            std::mem::take(&mut keys),
            u8::from(chunks.peek().is_some())
        )?;
        out.extend(chunk);
        out.extend(b"\x1b\\");
    }
    Ok(())
}

/// Appends the escape that removes a kitty image and frees its memory in the terminal.
pub fn write_kitty_delete(id: u32, out: &mut Vec<u8>) -> io::Result<()> {
    write!(out, "\x1b_Ga=d,d=I,i={id},q=2\x1b\\")
}

/// Appends a sixel image at the cursor, with a palette of up to 256 colors that is fitted to it.
///
/// A sixel is a column of six pixels, as a bit mask. The image is sent in bands of six rows, and each band is
/// overprinted once for each color in it.
pub fn write_sixel_image(pixels: &[[u8; 3]], size: Size, out: &mut Vec<u8>) -> io::Result<()> {
    let mut palette = Palette::new(pixels);
    // Begin the sixel data, with square pixels and the image's size.
    write!(out, "\x1bP0;1q\"1;1;{};{}", size.width, size.height)?;
    for (index, color) in palette.colors().as_chunks::<3>().0.iter().enumerate() {
        // A sixel palette is in percent.
        let [r, g, b] = color.map(|code| (u32::from(code) * 100 + 127) / 255);
        write!(out, "#{index};2;{r};{g};{b}")?;
    }
    let indices = palette.indices(pixels, size.width);
    // For each color, the band's columns that contain it, each with the mask of its rows.
    let mut sixels = vec![Vec::<(usize, u8)>::new(); 256];
    for (band_index, band) in indices.chunks(6 * size.width).enumerate() {
        for col in 0..size.width {
            for (bit, &color) in band[col..].iter().step_by(size.width).enumerate() {
                match sixels[usize::from(color)].last_mut() {
                    Some((last, bits)) if *last == col => *bits |= 1 << bit,
                    _ => sixels[usize::from(color)].push((col, 1 << bit)),
                }
            }
        }
        // `-` moves down to the next band, `#` selects a color, and `$` returns to the start of the band.
        out.extend((band_index > 0).then_some(b'-'));
        for (color, sixels) in
            sixels.iter_mut().enumerate().filter(|(_, sixels)| !sixels.is_empty())
        {
            write!(out, "#{color}")?;
            let mut cursor = 0;
            // A run is a series of adjacent columns with one mask. The gap before it is filled with empty sixels.
            for run in sixels.chunk_by(|a, b| (a.0 + 1, a.1) == *b) {
                write_sixel_run(0, run[0].0 - cursor, out)?;
                write_sixel_run(run[0].1, run.len(), out)?;
                cursor = run[0].0 + run.len();
            }
            out.push(b'$');
            sixels.clear();
        }
    }
    out.write_all(b"\x1b\\")
}

/// Appends `count` copies of one sixel. From four copies on, run-length encoding (`!` and the count) is shorter.
fn write_sixel_run(bits: u8, count: usize, out: &mut Vec<u8>) -> io::Result<()> {
    if count > 3 {
        write!(out, "!{count}")?;
    }
    out.extend(std::iter::repeat_n(b'?' + bits, if count > 3 { 1 } else { count }));
    Ok(())
}
