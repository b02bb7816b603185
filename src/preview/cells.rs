//! Encodes pixels and text as a terminal's character cells, and writes the difference between two grids of cells as
//! ANSI escape sequences.
//!
//! A pixel is a [`Display`] color: sRGB-encoded, from 0 to 1. The [`Mode`] says how a cell shows pixels: two as a half
//! block, one as a space's background, or one as a character of ASCII art. Its [`Depth`] is 24-bit or 256 colors.

use std::io::Write;

use super::ansi256;
use super::mode::{Depth, Mode};
use crate::color::Display;
use crate::film::quantize;

const UPPER_HALF: char = '▀';
/// The characters of ASCII art, from the darkest to the brightest.
const ASCII_RAMP: &[u8] = b" .:-=+*#%@";
/// The luma at which [`ASCII_RAMP`] begins, so that a faint sky stays blank.
const RAMP_BLACK: f32 = 0.08;
/// The gain on luma above [`RAMP_BLACK`], so that the ramp ends a little under white.
const RAMP_GAIN: f32 = 1.15;
/// Text is light gray on dark gray. Both are from the 256-color palette, which true-color terminals also have.
const TEXT_FOREGROUND: CellColor = CellColor::Indexed(252);
const TEXT_BACKGROUND: CellColor = CellColor::Indexed(234);

/// The color of a cell's glyph or background.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CellColor {
    /// The terminal's own foreground or background color.
    #[default]
    Default,
    /// An index into the 256-color ANSI palette.
    Indexed(u8),
    /// 8-bit sRGB.
    Rgb([u8; 3]),
}

/// One character cell of the terminal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TerminalCell {
    pub glyph: char,
    /// The glyph's color. It is always the default for a space, so that spaces which look alike compare equal.
    pub foreground: CellColor,
    pub background: CellColor,
}

impl TerminalCell {
    pub const BLANK: Self =
        Self { glyph: ' ', foreground: CellColor::Default, background: CellColor::Default };

    /// The picture's cell at `[col, row]`. `colors` are its upper and lower pixels, or its only pixel twice.
    pub fn from_pixels(mode: Mode, colors: [Display; 2], [col, row]: [usize; 2]) -> Self {
        let cell_color = |depth: Depth, color: Display, row: usize| match depth {
            Depth::True => CellColor::Rgb(quantize(color)),
            Depth::Ansi256 => CellColor::Indexed(ansi256::dithered_index(color, [col, row])),
        };
        match mode {
            Mode::HalfBlocks(depth) => {
                match [0, 1].map(|half| cell_color(depth, colors[half], 2 * row + half)) {
                    [upper, lower] if upper == lower => Self { background: lower, ..Self::BLANK },
                    [upper, lower] => {
                        Self { glyph: UPPER_HALF, foreground: upper, background: lower }
                    }
                }
            }
            Mode::Spaces(depth) => {
                Self { background: cell_color(depth, colors[0], row), ..Self::BLANK }
            }
            _ => {
                let [r, g, b] = colors[0].0;
                let luma = 0.3 * r + 0.6 * g + 0.1 * b;
                // The cast saturates, so any luma under `RAMP_BLACK` gives the first character.
                let step = ((luma - RAMP_BLACK) * RAMP_GAIN * ASCII_RAMP.len() as f32) as usize;
                Self { glyph: ASCII_RAMP[step.min(ASCII_RAMP.len() - 1)].into(), ..Self::BLANK }
            }
        }
    }

    /// A cell of text. A character that is not certain to be one cell wide (Latin, Greek or Cyrillic) becomes `?`.
    pub fn from_text(mode: Mode, glyph: char) -> Self {
        let glyph = if matches!(glyph, ' '..='~' | '¡'..='¬' | '®'..='ſ' | 'Α'..='я') {
            glyph
        } else {
            '?'
        };
        match mode {
            Mode::Ascii => Self { glyph, ..Self::BLANK },
            _ if glyph == ' ' => Self { background: TEXT_BACKGROUND, ..Self::BLANK },
            _ => Self { glyph, foreground: TEXT_FOREGROUND, background: TEXT_BACKGROUND },
        }
    }
}

/// Writes cells at the cursor. It tracks the terminal's current colors, so a run of one color needs one escape.
#[derive(Default)]
pub struct CellWriter {
    foreground: CellColor,
    background: CellColor,
}

impl CellWriter {
    /// Appends the cell's glyph, after one SGR (Select Graphic Rendition) escape for any colors that change.
    pub fn write(&mut self, cell: TerminalCell, out: &mut Vec<u8>) {
        let foreground_changes = cell.glyph != ' ' && cell.foreground != self.foreground;
        // SGR parameters that begin with 3 set the foreground, and those that begin with 4 the background.
        let changes = [
            (foreground_changes, b'3', cell.foreground),
            (cell.background != self.background, b'4', cell.background),
        ];
        let mut separator = &b"\x1b["[..];
        for (_, first_digit, color) in changes.into_iter().filter(|&(changed, ..)| changed) {
            out.extend(std::mem::replace(&mut separator, b";"));
            out.push(first_digit);
            let (kind, codes) = match &color {
                CellColor::Default => ("9", &[][..]),
                CellColor::Indexed(index) => ("8;5", std::slice::from_ref(index)),
                CellColor::Rgb(codes) => ("8;2", &codes[..]),
            };
            out.extend(kind.as_bytes());
            for &code in codes {
                out.push(b';');
                out.extend(itoa::Buffer::new().format(code).as_bytes());
            }
        }
        // The escape is closed only if one was opened.
        if separator == b";" {
            out.push(b'm');
        }
        (self.foreground, self.background) =
            (if foreground_changes { cell.foreground } else { self.foreground }, cell.background);
        out.extend(cell.glyph.encode_utf8(&mut [0; 4]).as_bytes());
    }

    /// Restores the terminal's default colors.
    pub fn reset_colors(self, out: &mut Vec<u8>) {
        if (self.foreground, self.background) != (CellColor::Default, CellColor::Default) {
            out.extend(b"\x1b[0m");
        }
    }
}

/// Appends the cells of `new` that differ from `old`, with the cursor movements to reach them.
///
/// Both grids are in row-major order. `old` is empty if what is on the screen is unknown. A `None` in `new` is a
/// cell that is not written to.
pub fn write_changes(
    old: &[Option<TerminalCell>],
    new: &[Option<TerminalCell>],
    columns: usize,
    out: &mut Vec<u8>,
) {
    let mut writer = CellWriter::default();
    let mut cursor = None;
    for (index, cell) in
        new.iter().enumerate().filter(|&(index, cell)| old.get(index) != Some(cell))
    {
        let (Some(cell), row, col) = (cell, index / columns, index % columns) else { continue };
        // The cursor stays, moves right, or jumps to a 1-based position. Writing to a `Vec` cannot fail.
        let _ = match cursor {
            Some((at_row, at_col)) if at_row == row && at_col == col => Ok(()),
            Some((at_row, at_col)) if at_row == row => write!(out, "\x1b[{}C", col - at_col),
            _ => write!(out, "\x1b[{};{}H", row + 1, col + 1),
        };
        writer.write(*cell, out);
        cursor = Some((row, col + 1));
    }
    writer.reset_colors(out);
}
