//! A picture as character cells, and the fewest bytes that turn one grid of cells into another.

use std::io::Write;

use super::{Depth, Mode, ansi256};
use crate::color::Display;
use crate::film::quantize;

const UPPER_HALF: char = '▀';
/// Characters from the darkest to the brightest.
const ASCII_RAMP: &[u8] = b" .:-=+*#%@";
/// The ramp begins at this luma, so that a faint sky stays blank.
const RAMP_BLACK: f32 = 0.08;
/// Luma above that is stretched by this, so that the ramp ends a little under white.
const RAMP_GAIN: f32 = 1.15;
/// A message is light gray on dark gray, from the palette of 256 that terminals of either depth have.
const TEXT_FOREGROUND: CellColor = CellColor::Indexed(252);
const TEXT_BACKGROUND: CellColor = CellColor::Indexed(234);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CellColor {
    #[default]
    Default,
    Indexed(u8),
    Rgb([u8; 3]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TerminalCell {
    pub glyph: char,
    /// It is the default on a space, so that spaces compare equal.
    pub foreground: CellColor,
    pub background: CellColor,
}

impl TerminalCell {
    pub const BLANK: Self =
        Self { glyph: ' ', foreground: CellColor::Default, background: CellColor::Default };

    /// A cell of the picture. `colors` are its upper and lower pixels, or its one pixel twice.
    pub fn from_pixels(mode: Mode, colors: [Display; 2], [col, row]: [usize; 2]) -> Self {
        let ink = |depth: Depth, color: Display, row: usize| match depth {
            Depth::True => CellColor::Rgb(quantize(color)),
            Depth::Ansi256 => CellColor::Indexed(ansi256::dithered_index(color, [col, row])),
        };
        match mode {
            Mode::HalfBlocks(depth) => {
                match [0, 1].map(|half| ink(depth, colors[half], 2 * row + half)) {
                    [upper, lower] if upper == lower => Self { background: lower, ..Self::BLANK },
                    [upper, lower] => {
                        Self { glyph: UPPER_HALF, foreground: upper, background: lower }
                    }
                }
            }
            Mode::Spaces(depth) => Self { background: ink(depth, colors[0], row), ..Self::BLANK },
            _ => {
                let [r, g, b] = colors[0].0;
                let luma = 0.3 * r + 0.6 * g + 0.1 * b;
                let step = ((luma - RAMP_BLACK) * RAMP_GAIN * ASCII_RAMP.len() as f32) as usize;
                Self { glyph: ASCII_RAMP[step.min(ASCII_RAMP.len() - 1)].into(), ..Self::BLANK }
            }
        }
    }

    /// A cell of a message. Only characters that are certain to be one cell wide are kept.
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

/// Writes cells, and remembers the terminal's colors so that a run of one shares an escape code.
#[derive(Default)]
pub struct CellWriter {
    foreground: CellColor,
    background: CellColor,
}

impl CellWriter {
    pub fn write(&mut self, cell: TerminalCell, out: &mut Vec<u8>) {
        let new_ink = cell.glyph != ' ' && cell.foreground != self.foreground;
        let changes = [
            (new_ink, b'3', cell.foreground),
            (cell.background != self.background, b'4', cell.background),
        ];
        let mut opening = &b"\x1b["[..];
        for (_, layer, color) in changes.into_iter().filter(|&(changed, ..)| changed) {
            out.extend(std::mem::replace(&mut opening, b";"));
            out.push(layer);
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
        if opening == b";" {
            out.push(b'm');
        }
        (self.foreground, self.background) =
            (if new_ink { cell.foreground } else { self.foreground }, cell.background);
        out.extend(cell.glyph.encode_utf8(&mut [0; 4]).as_bytes());
    }

    /// Goes back to the terminal's own colors.
    pub fn reset_colors(self, out: &mut Vec<u8>) {
        if (self.foreground, self.background) != (CellColor::Default, CellColor::Default) {
            out.extend(b"\x1b[0m");
        }
    }
}

/// Writes the cells of `new` that differ from `old`, which is empty if the screen is unknown.
/// `None` is a cell that is left as it is.
pub fn write_changes(
    old: &[Option<TerminalCell>],
    new: &[Option<TerminalCell>],
    columns: usize,
    out: &mut Vec<u8>,
) {
    let mut pen = CellWriter::default();
    let mut cursor = None;
    for (index, cell) in
        new.iter().enumerate().filter(|&(index, cell)| old.get(index) != Some(cell))
    {
        let (Some(cell), row, col) = (cell, index / columns, index % columns) else { continue };
        // Writing to a list of bytes cannot fail.
        let _ = match cursor {
            Some((at_row, at_col)) if at_row == row && at_col == col => Ok(()),
            Some((at_row, at_col)) if at_row == row => write!(out, "\x1b[{}C", col - at_col),
            _ => write!(out, "\x1b[{};{}H", row + 1, col + 1),
        };
        pen.write(*cell, out);
        cursor = Some((row, col + 1));
    }
    pen.reset_colors(out);
}
