//! A model of the terminal's screen. It fits a rendered [`Picture`] to the screen, lays text over it, and returns the
//! escape sequences for what has changed. It does no input or output itself.
//!
//! In the *bitmap modes* (kitty and sixel) the picture is sent as an image. In the others it is made of character
//! cells.
//!
//! A picture's `light` is its linear RGB, `shown()` is that with any radio source in false color, and its `grade` is
//! the display transform (saturation, tone map and LUT). Its `frame` is its uncropped size, and its `region` is the
//! part of that which it covers.

use std::io;

use super::cells::{self, CellWriter, TerminalCell};
use super::graphics;
use super::mode::{Mode, is_windows_terminal};
use crate::camera::Projection;
use crate::color::Linear;
use crate::raster::{BorderMode, Raster, Region, Resampler, Size};
use crate::render::Picture;

/// The escapes of synchronized output (mode 2026), which prevents tearing: a terminal shows all that is between the
/// pair at once. Terminals that do not know them ignore them.
const BEGIN_SYNCHRONIZED_UPDATE: &[u8] = b"\x1b[?2026h";
const END_SYNCHRONIZED_UPDATE: &[u8] = b"\x1b[?2026l";

/// The ids of two kitty images that are double-buffered, so that one is always showing.
pub(super) const KITTY_IDS: [u32; 2] = [0x6b72_0001, 0x6b72_0002];

/// The color of the bars beside a letterboxed picture: a dark gray, which sets it off from black space.
const LETTERBOX_COLOR: Linear = Linear::rgb(0.018, 0.018, 0.018);

/// The size of a terminal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TerminalSize {
    /// The number of columns and rows.
    pub cells: Size,
    /// The size of one character cell, in pixels.
    pub cell_pixels: Size,
}

impl TerminalSize {
    /// A terminal whose cells' size is unknown. They are assumed to be twice as tall as they are wide.
    pub fn new(cells: Size) -> Self {
        // Windows Terminal lays sixels out on the VT340's cells of 10 × 20 pixels, whatever its font.
        let width = if is_windows_terminal() { 10 } else { 8 };
        Self { cells, cell_pixels: Size { width, height: 2 * width } }
    }
}

/// A terminal's screen: a picture, any message over it, and a status line under it.
#[derive(Debug)]
pub struct Screen {
    /// The picture is letterboxed to this size's aspect ratio. With `None` it fills the screen.
    pub letterbox: Option<Size>,
    mode: Mode,
    terminal_size: TerminalSize,
    /// The columns and rows that the picture and its bars fill: all but the status line.
    area: Size,
    /// The cells of `area` in row-major order. In a bitmap mode they are `None`.
    picture_cells: Vec<Option<TerminalCell>>,
    /// The escape sequences that draw the picture in a bitmap mode.
    image_escapes: Vec<u8>,
    /// Whether `image_escapes` has yet to be sent.
    image_is_new: bool,
    /// How many bitmaps have been encoded. Its parity picks one of the [`KITTY_IDS`].
    image_count: usize,
    /// The cells that the terminal shows, as of the last [`Self::update`].
    shown_cells: Vec<Option<TerminalCell>>,
}

impl Screen {
    /// An empty screen. With `has_status_line`, the last row is kept for that line, unless it is the only row.
    pub fn new(mode: Mode, terminal_size: TerminalSize, has_status_line: bool) -> Self {
        let height = (terminal_size.cells.height - usize::from(has_status_line)).max(1);
        let area = Size { height, ..terminal_size.cells };
        let picture_cells = vec![Some(TerminalCell::BLANK); area.area()];
        Self {
            letterbox: None,
            mode,
            terminal_size,
            area,
            picture_cells,
            image_escapes: Vec::new(),
            image_is_new: false,
            image_count: 0,
            shown_cells: Vec::new(),
        }
    }

    /// The size at which to render a picture, in square pixels, for it to be shown in full detail.
    pub fn resolution(&self) -> Size {
        self.picture_region(self.area_in_pixels()).size
    }

    /// The region that the picture covers between its bars, in a raster of `size` that spans the whole of `area`.
    fn picture_region(&self, size: Size) -> Region {
        let aspect = |size: Size| size.width as f64 / size.height as f64;
        let relative_aspect =
            self.letterbox.map_or(1.0, |frame| aspect(frame) / aspect(self.area_in_pixels()));
        let scaled =
            |side: usize, scale: f64| ((side as f64 * scale).round() as usize).clamp(1, side);
        let (width, height) =
            (scaled(size.width, relative_aspect), scaled(size.height, 1.0 / relative_aspect));
        Region {
            left: (size.width - width) / 2,
            top: (size.height - height) / 2,
            size: Size { width, height },
        }
    }

    /// The size of `area` in square pixels. Outside the bitmap modes, a pixel is as wide as a cell.
    fn area_in_pixels(&self) -> Size {
        let Size { width, height } = self.area;
        let cell = self.terminal_size.cell_pixels;
        match self.mode {
            Mode::Kitty => Size { width: width * cell.width, height: height * cell.height },
            // The height is whole bands of six rows. A band that reached into the next row could scroll the screen.
            Mode::Sixel => {
                Size { width: width * cell.width, height: (height * cell.height / 6 * 6).max(1) }
            }
            _ => Size {
                width,
                height: ((height * cell.height + cell.width / 2) / cell.width).max(1),
            },
        }
    }

    /// Resamples a picture of any size to the screen, and encodes it for the next [`Self::update`] or [`Self::print`].
    pub fn set_picture(&mut self, picture: &Picture) -> io::Result<()> {
        let size = match self.mode {
            // The terminal scales a kitty image itself, so the picture keeps its resolution and only gains bars.
            Mode::Kitty => {
                let [whole, full, rendered] =
                    [self.area_in_pixels(), self.resolution(), picture.light.size()];
                Size {
                    width: whole.width * rendered.width / full.width,
                    height: whole.height * rendered.height / full.height,
                }
            }
            Mode::Sixel => self.area_in_pixels(),
            Mode::HalfBlocks(_) => Size { height: 2 * self.area.height, ..self.area },
            Mode::Spaces(_) | Mode::Ascii => self.area,
        };
        let (inside_bars, whole) = (self.picture_region(size), Region::whole(size));
        let mut light: Raster<Linear> =
            Resampler::new(picture.shown(), inside_bars.size, BorderMode::Mirror).to_raster()?;
        if inside_bars != whole {
            let mut letterboxed =
                Raster::from_rows(size, |_, pixels| pixels.fill(LETTERBOX_COLOR))?;
            letterboxed.paste(whole, inside_bars, light.values());
            light = letterboxed;
        }
        if matches!(self.mode, Mode::Kitty | Mode::Sixel) {
            // Wrap the resampled light in a picture with none of the optional outputs, to encode it as sRGB.
            return self.set_image(&Picture {
                light,
                codes: None,
                false_color: None,
                layers: None,
                radio: None,
                credits: Vec::new(),
                frame: size,
                region: whole,
                // A fisheye picture is masked to a circle. Its corners are already darkened, and the bars have changed
                // the frame's width. Any other projection keeps the fisheye's mask from being applied again.
                projection: Projection::Distant(1.0),
                grade: picture.grade.clone(),
                ..*picture
            });
        }
        let rows_per_cell = size.height / self.area.height;
        for (row, cells) in self.picture_cells.chunks_mut(size.width).enumerate() {
            let [upper, lower] = [0, rows_per_cell - 1]
                .map(|half| picture.grade.apply(light.row(row * rows_per_cell + half)));
            for (col, cell) in cells.iter_mut().enumerate() {
                *cell = Some(TerminalCell::from_pixels(
                    self.mode,
                    [upper[col], lower[col]],
                    [col, row],
                ));
            }
        }
        Ok(())
    }

    /// Encodes a picture that already has the screen's shape, in a bitmap mode.
    fn set_image(&mut self, picture: &Picture) -> io::Result<()> {
        let is_16_bit = false;
        let bytes = picture.to_srgb(is_16_bit)?;
        let size = picture.light.size();
        self.picture_cells.fill(None);
        self.image_escapes.clear();
        (self.image_is_new, self.image_count) = (true, self.image_count + 1);
        if self.mode == Mode::Sixel {
            return graphics::write_sixel_image(bytes.as_chunks().0, size, &mut self.image_escapes);
        }
        graphics::write_kitty_image(
            bytes.as_chunks().0,
            size,
            self.area,
            KITTY_IDS[self.image_count % 2],
            &mut self.image_escapes,
        )?;
        graphics::write_kitty_delete(KITTY_IDS[1 - self.image_count % 2], &mut self.image_escapes)
    }

    /// The picture as lines to print where the cursor is, without escapes that position it.
    pub fn print(&self) -> Vec<u8> {
        if self.mode == Mode::Kitty {
            return [&self.image_escapes[..], &b"\n".repeat(self.area.height)].concat();
        }
        let mut out = self.image_escapes.clone();
        // A sixel image moves the cursor down by itself, and needs only one line break after it.
        let max_rows = if out.is_empty() { usize::MAX } else { 1 };
        for row in self.picture_cells.chunks(self.area.width).take(max_rows) {
            let mut writer = CellWriter::default();
            row.iter().flatten().for_each(|&cell| writer.write(cell, &mut out));
            writer.reset_colors(&mut out);
            out.push(b'\n');
        }
        out
    }

    /// The bytes that bring the terminal up to date, with `message` in a box at the top left of the picture and
    /// `status` in the last row. The result is empty if nothing has changed.
    pub fn update(&mut self, message: &str, status: &str) -> Vec<u8> {
        let columns = self.area.width;
        let mut wanted = self.picture_cells.clone();
        let text = |line: &[char], width: usize| {
            let padded = line.iter().copied().chain(std::iter::repeat(' ')).take(width);
            padded.map(|glyph| Some(TerminalCell::from_text(self.mode, glyph))).collect::<Vec<_>>()
        };
        let lines: Vec<Vec<char>> =
            message.lines().map(|line| format!(" {line}").chars().collect()).collect();
        let width = lines.iter().map(|line| line.len() + 1).max().unwrap_or(0).min(columns);
        for (row, line) in
            wanted.chunks_mut(columns).zip(lines.iter().flat_map(|line| line.chunks(columns)))
        {
            row[..width].copy_from_slice(&text(line, width));
        }
        if self.terminal_size.cells.height > self.area.height {
            wanted.extend(text(&status.chars().collect::<Vec<_>>(), columns));
        }

        // Text that no longer covers a bitmap is erased. That also erases any sixels there, so they are sent again.
        let wipe = |(old, new): (&Option<TerminalCell>, &Option<TerminalCell>)| {
            old.and(new.is_none().then_some(TerminalCell::BLANK))
        };
        let wiped: Vec<_> = self.shown_cells.iter().zip(&wanted).map(wipe).collect();
        let (mut out, unknown_cells) = (Vec::new(), &[]);
        cells::write_changes(unknown_cells, &wiped, columns, &mut out);
        if std::mem::take(&mut self.image_is_new) || self.mode == Mode::Sixel && !out.is_empty() {
            out.extend(b"\x1b[H".iter().chain(&self.image_escapes));
            self.shown_cells.iter_mut().take(self.area.area()).for_each(|cell| *cell = None);
        }
        cells::write_changes(&self.shown_cells, &wanted, columns, &mut out);
        self.shown_cells = wanted;
        if out.is_empty() {
            out
        } else {
            [BEGIN_SYNCHRONIZED_UPDATE, &out, END_SYNCHRONIZED_UPDATE].concat()
        }
    }
}
