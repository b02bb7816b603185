//! What is on the terminal, and the bytes that change it. It does no input or output itself.

use std::io;

use super::cells::{self, CellWriter, TerminalCell};
use super::mode::is_windows_terminal;
use super::{Mode, graphics};
use crate::camera::Projection;
use crate::color::Linear;
use crate::raster::{BorderMode, Raster, Region, Resampler, Size};
use crate::render::Picture;

/// Terminals that know these show what is between them at once, and others ignore them.
const BEGIN_SYNCHRONIZED_UPDATE: &[u8] = b"\x1b[?2026h";
const END_SYNCHRONIZED_UPDATE: &[u8] = b"\x1b[?2026l";

/// The two kitty images that take turns, so that one is always showing.
pub(super) const KITTY_IDS: [u32; 2] = [0x6b72_0001, 0x6b72_0002];

/// The light beside a frame, which sets it off from black space.
const LETTERBOX_COLOR: Linear = Linear::rgb(0.018, 0.018, 0.018);

/// The size of a terminal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TerminalSize {
    /// In cells.
    pub cells: Size,
    /// One cell, in pixels.
    pub cell_pixels: Size,
}

impl TerminalSize {
    /// A window whose cells are twice as tall as they are wide.
    pub fn new(cells: Size) -> Self {
        // Windows Terminal lays sixels out on the VT340's cells, whatever its font.
        let width = if is_windows_terminal() { 10 } else { 8 };
        Self { cells, cell_pixels: Size { width, height: 2 * width } }
    }
}

/// A terminal's screen: a picture, any message over it, and a status line under it.
#[derive(Debug)]
pub struct Screen {
    /// A size whose shape the picture has, if it is not to fill the screen.
    pub letterbox: Option<Size>,
    mode: Mode,
    terminal_size: TerminalSize,
    /// The cells that the picture fills.
    area: Size,
    /// Those cells, or `None` for each that shows real pixels.
    picture_cells: Vec<Option<TerminalCell>>,
    /// The escapes that draw the real pixels.
    image_escapes: Vec<u8>,
    /// Whether those have yet to be sent.
    image_is_new: bool,
    /// How many images there have been, which says whose turn it is among the [`KITTY_IDS`].
    image_count: usize,
    /// The cells that the terminal has now.
    shown_cells: Vec<Option<TerminalCell>>,
}

impl Screen {
    /// An empty screen. With a `status` line, the picture leaves the last row free if there are two.
    pub fn new(mode: Mode, terminal_size: TerminalSize, status: bool) -> Self {
        let height = (terminal_size.cells.height - usize::from(status)).max(1);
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

    /// The size at which a picture of square pixels is shown in full detail.
    pub fn resolution(&self) -> Size {
        self.picture_region(self.area_in_pixels()).size
    }

    /// Where the picture is, in the whole screen at any size.
    fn picture_region(&self, size: Size) -> Region {
        let shape = |size: Size| size.width as f64 / size.height as f64;
        let wider = self.letterbox.map_or(1.0, |frame| shape(frame) / shape(self.area_in_pixels()));
        let part = |side: usize, part: f64| ((side as f64 * part).round() as usize).clamp(1, side);
        let (width, height) = (part(size.width, wider), part(size.height, 1.0 / wider));
        Region {
            left: (size.width - width) / 2,
            top: (size.height - height) / 2,
            size: Size { width, height },
        }
    }

    /// The screen, in square pixels.
    fn area_in_pixels(&self) -> Size {
        let Size { width, height } = self.area;
        let cell = self.terminal_size.cell_pixels;
        match self.mode {
            Mode::Kitty => Size { width: width * cell.width, height: height * cell.height },
            // A last band that reached into the next row could scroll the screen.
            Mode::Sixel => {
                Size { width: width * cell.width, height: (height * cell.height / 6 * 6).max(1) }
            }
            _ => Size {
                width,
                height: ((height * cell.height + cell.width / 2) / cell.width).max(1),
            },
        }
    }

    /// Takes a picture of any size, and fits it to the screen.
    pub fn set_picture(&mut self, picture: &Picture) -> io::Result<()> {
        let size = match self.mode {
            // The terminal enlarges a picture that has fewer pixels.
            Mode::Kitty => {
                let [whole, full, own] =
                    [self.area_in_pixels(), self.resolution(), picture.light.size()];
                Size {
                    width: whole.width * own.width / full.width,
                    height: whole.height * own.height / full.height,
                }
            }
            Mode::Sixel => self.area_in_pixels(),
            Mode::HalfBlocks(_) => Size { height: 2 * self.area.height, ..self.area },
            Mode::Spaces(_) | Mode::Ascii => self.area,
        };
        let (own, whole) = (self.picture_region(size), Region::whole(size));
        let mut light: Raster<Linear> =
            Resampler::new(picture.shown(), own.size, BorderMode::Mirror).to_raster()?;
        if own != whole {
            let mut barred = Raster::from_rows(size, |_, pixels| pixels.fill(LETTERBOX_COLOR))?;
            barred.paste(whole, own, light.values());
            light = barred;
        }
        if matches!(self.mode, Mode::Kitty | Mode::Sixel) {
            return self.set_image(&Picture {
                light,
                codes: None,
                false_color: None,
                layers: None,
                radio: None,
                credits: Vec::new(),
                frame: size,
                region: whole,
                // A fisheye has had its corners darkened, and is no longer as wide as this.
                projection: Projection::Distant(1.0),
                grade: picture.grade.clone(),
                ..*picture
            });
        }
        let per_cell = size.height / self.area.height;
        for (row, cells) in self.picture_cells.chunks_mut(size.width).enumerate() {
            let [upper, lower] =
                [0, per_cell - 1].map(|half| picture.grade.apply(light.row(row * per_cell + half)));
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

    fn set_image(&mut self, picture: &Picture) -> io::Result<()> {
        let bytes = picture.to_srgb(false)?;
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

    /// The picture as lines to print, with no movement of the cursor.
    pub fn print(&self) -> Vec<u8> {
        if self.mode == Mode::Kitty {
            return [&self.image_escapes[..], &b"\n".repeat(self.area.height)].concat();
        }
        let mut out = self.image_escapes.clone();
        for row in self.picture_cells.chunks(self.area.width).take(if out.is_empty() {
            usize::MAX
        } else {
            1
        }) {
            let mut pen = CellWriter::default();
            row.iter().flatten().for_each(|&cell| pen.write(cell, &mut out));
            pen.reset_colors(&mut out);
            out.push(b'\n');
        }
        out
    }

    /// The bytes that bring the terminal up to date. There are none if nothing has changed.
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

        // Text that has gone from over real pixels is wiped, and sixels are then drawn again.
        let wipe = |(old, new): (&Option<TerminalCell>, &Option<TerminalCell>)| {
            old.and(new.is_none().then_some(TerminalCell::BLANK))
        };
        let wiped: Vec<_> = self.shown_cells.iter().zip(&wanted).map(wipe).collect();
        let mut out = Vec::new();
        cells::write_changes(&[], &wiped, columns, &mut out);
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
