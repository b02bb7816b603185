//! Real pixels: the kitty graphics protocol, and DEC's sixels.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compression, write::ZlibEncoder};

use crate::output::Palette;
use crate::raster::Size;

/// Kitty draws an image under cells that have a background color if its z is below −2³⁰.
const KITTY_Z_UNDER_TEXT: i32 = -(1 << 30) - 1;
/// The most bytes of payload that its protocol allows in one escape.
const KITTY_CHUNK_BYTES: usize = 4096;

/// Shows a picture at the cursor, scaled to fill some cells. `q=2` stops the terminal from replying.
pub fn write_kitty_image(
    pixels: &[[u8; 3]],
    size: Size,
    cells: Size,
    id: u32,
    out: &mut Vec<u8>,
) -> io::Result<()> {
    let mut packer = ZlibEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(pixels.as_flattened())?;
    let payload = BASE64_STANDARD.encode(packer.finish()?);
    let mut keys = format!(
        "a=T,f=24,o=z,i={id},s={},v={},c={},r={},z={KITTY_Z_UNDER_TEXT},C=1,",
        size.width, size.height, cells.width, cells.height
    );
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

/// Removes an image, and frees its memory in the terminal.
pub fn write_kitty_delete(id: u32, out: &mut Vec<u8>) -> io::Result<()> {
    write!(out, "\x1b_Ga=d,d=I,i={id},q=2\x1b\\")
}

/// Shows a picture at the cursor, in bands of six rows, with a palette of its own.
pub fn write_sixel_image(pixels: &[[u8; 3]], size: Size, out: &mut Vec<u8>) -> io::Result<()> {
    let mut palette = Palette::new(pixels);
    write!(out, "\x1bP0;1q\"1;1;{};{}", size.width, size.height)?;
    for (index, color) in palette.colors().as_chunks::<3>().0.iter().enumerate() {
        let [r, g, b] = color.map(|code| (u32::from(code) * 100 + 127) / 255);
        write!(out, "#{index};2;{r};{g};{b}")?;
    }
    let indices = palette.indices(pixels, size.width);
    // For each color, the columns that have it and their six bits.
    let mut marks = vec![Vec::<(usize, u8)>::new(); 256];
    for (number, band) in indices.chunks(6 * size.width).enumerate() {
        for col in 0..size.width {
            for (bit, &color) in band[col..].iter().step_by(size.width).enumerate() {
                match marks[usize::from(color)].last_mut() {
                    Some((last, bits)) if *last == col => *bits |= 1 << bit,
                    _ => marks[usize::from(color)].push((col, 1 << bit)),
                }
            }
        }
        out.extend((number > 0).then_some(b'-'));
        for (color, marks) in marks.iter_mut().enumerate().filter(|(_, marks)| !marks.is_empty()) {
            write!(out, "#{color}")?;
            let mut cursor = 0;
            for run in marks.chunk_by(|a, b| (a.0 + 1, a.1) == *b) {
                write_sixel_run(0, run[0].0 - cursor, out)?;
                write_sixel_run(run[0].1, run.len(), out)?;
                cursor = run[0].0 + run.len();
            }
            out.push(b'$');
            marks.clear();
        }
    }
    out.write_all(b"\x1b\\")
}

/// A run of one sixel. `!` and a count are shorter than the run itself from four on.
fn write_sixel_run(bits: u8, count: usize, out: &mut Vec<u8>) -> io::Result<()> {
    if count > 3 {
        write!(out, "!{count}")?;
    }
    out.extend(std::iter::repeat_n(b'?' + bits, if count > 3 { 1 } else { count }));
    Ok(())
}
