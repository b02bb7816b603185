//! What is on the terminal, and the bytes that change it. It does no input or output itself.

use std::io;

use super::cells::{self, Cell, Pen};
use super::mode::is_windows_terminal;
use super::{Mode, graphics};
use crate::camera::Projection;
use crate::color::Linear;
use crate::raster::{Border, Raster, Region, Resampled, Size};
use crate::render::Picture;

/// Terminals that know these show what is between them at once, and others ignore them.
const BEGIN_FRAME: &[u8] = b"\x1b[?2026h";
const END_FRAME: &[u8] = b"\x1b[?2026l";

/// The two kitty images that take turns, so that one is always showing.
pub(super) const KITTY_IDS: [u32; 2] = [0x6b72_0001, 0x6b72_0002];

/// The light beside a frame, which sets it off from black space.
const BARS: Linear = Linear::rgb(0.018, 0.018, 0.018);

/// The size of a terminal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    /// In cells.
    pub cells: Size,
    /// One cell, in pixels.
    pub cell: Size,
}

impl Window {
    /// A window whose cells are twice as tall as they are wide.
    pub fn new(cells: Size) -> Self {
        // Windows Terminal lays sixels out on the VT340's cells, whatever its font.
        let width = if is_windows_terminal() { 10 } else { 8 };
        Self { cells, cell: Size { width, height: 2 * width } }
    }
}

/// A terminal's screen: a picture, any message over it, and a status line under it.
#[derive(Debug)]
pub struct Screen {
    /// A size whose shape the picture has, if it is not to fill the screen.
    pub frame: Option<Size>,
    mode: Mode,
    window: Window,
    /// The cells that the picture fills.
    area: Size,
    /// Those cells, or `None` for each that shows real pixels.
    picture: Vec<Option<Cell>>,
    /// The escapes that draw the real pixels.
    image: Vec<u8>,
    /// Whether those have yet to be sent.
    image_is_new: bool,
    /// How many images there have been, which says whose turn it is among the [`KITTY_IDS`].
    images: usize,
    /// The cells that the terminal has now.
    shown: Vec<Option<Cell>>,
}

impl Screen {
    /// An empty screen. With a `status` line, the picture leaves the last row free if there are two.
    pub fn new(mode: Mode, window: Window, status: bool) -> Self {
        let height = (window.cells.height - usize::from(status)).max(1);
        let area = Size { height, ..window.cells };
        let picture = vec![Some(Cell::BLANK); area.area()];
        Self {
            frame: None,
            mode,
            window,
            area,
            picture,
            image: Vec::new(),
            image_is_new: false,
            images: 0,
            shown: Vec::new(),
        }
    }

    /// The size at which a picture of square pixels is shown in full detail.
    pub fn resolution(&self) -> Size {
        self.within(self.whole()).size
    }

    /// Where the picture is, in the whole screen at any size.
    fn within(&self, size: Size) -> Region {
        let shape = |size: Size| size.width as f64 / size.height as f64;
        let wider = self.frame.map_or(1.0, |frame| shape(frame) / shape(self.whole()));
        let part = |side: usize, part: f64| ((side as f64 * part).round() as usize).clamp(1, side);
        let (width, height) = (part(size.width, wider), part(size.height, 1.0 / wider));
        Region {
            left: (size.width - width) / 2,
            top: (size.height - height) / 2,
            size: Size { width, height },
        }
    }

    /// The screen, in square pixels.
    fn whole(&self) -> Size {
        let Size { width, height } = self.area;
        let cell = self.window.cell;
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
                let [whole, full, own] = [self.whole(), self.resolution(), picture.light.size()];
                Size {
                    width: whole.width * own.width / full.width,
                    height: whole.height * own.height / full.height,
                }
            }
            Mode::Sixel => self.whole(),
            Mode::HalfBlocks(_) => Size { height: 2 * self.area.height, ..self.area },
            Mode::Spaces(_) | Mode::Ascii => self.area,
        };
        let (own, whole) = (self.within(size), Region::whole(size));
        let mut light: Raster<Linear> =
            Resampled::new(picture.shown(), own.size, Border::Mirror).to_raster()?;
        if own != whole {
            let mut barred = Raster::from_rows(size, |_, pixels| pixels.fill(BARS))?;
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
        for (row, cells) in self.picture.chunks_mut(size.width).enumerate() {
            let [upper, lower] =
                [0, per_cell - 1].map(|half| picture.grade.apply(light.row(row * per_cell + half)));
            for (col, cell) in cells.iter_mut().enumerate() {
                *cell = Some(Cell::of_pixels(self.mode, [upper[col], lower[col]], [col, row]));
            }
        }
        Ok(())
    }

    fn set_image(&mut self, picture: &Picture) -> io::Result<()> {
        let bytes = picture.to_srgb(false)?;
        let size = picture.light.size();
        self.picture.fill(None);
        self.image.clear();
        (self.image_is_new, self.images) = (true, self.images + 1);
        if self.mode == Mode::Sixel {
            return graphics::sixel(bytes.as_chunks().0, size, &mut self.image);
        }
        graphics::kitty(
            bytes.as_chunks().0,
            size,
            self.area,
            KITTY_IDS[self.images % 2],
            &mut self.image,
        )?;
        graphics::kitty_delete(KITTY_IDS[1 - self.images % 2], &mut self.image)
    }

    /// The picture as lines to print, with no movement of the cursor.
    pub fn print(&self) -> Vec<u8> {
        if self.mode == Mode::Kitty {
            return [&self.image[..], &b"\n".repeat(self.area.height)].concat();
        }
        let mut out = self.image.clone();
        for row in
            self.picture.chunks(self.area.width).take(if out.is_empty() { usize::MAX } else { 1 })
        {
            let mut pen = Pen::default();
            row.iter().flatten().for_each(|&cell| pen.write(cell, &mut out));
            pen.lift(&mut out);
            out.push(b'\n');
        }
        out
    }

    /// The bytes that bring the terminal up to date. There are none if nothing has changed.
    pub fn update(&mut self, message: &str, status: &str) -> Vec<u8> {
        let columns = self.area.width;
        let mut wanted = self.picture.clone();
        let text = |line: &[char], width: usize| {
            let padded = line.iter().copied().chain(std::iter::repeat(' ')).take(width);
            padded.map(|glyph| Some(Cell::of_text(self.mode, glyph))).collect::<Vec<_>>()
        };
        let lines: Vec<Vec<char>> =
            message.lines().map(|line| format!(" {line}").chars().collect()).collect();
        let width = lines.iter().map(|line| line.len() + 1).max().unwrap_or(0).min(columns);
        for (row, line) in
            wanted.chunks_mut(columns).zip(lines.iter().flat_map(|line| line.chunks(columns)))
        {
            row[..width].copy_from_slice(&text(line, width));
        }
        if self.window.cells.height > self.area.height {
            wanted.extend(text(&status.chars().collect::<Vec<_>>(), columns));
        }

        // Text that has gone from over real pixels is wiped, and sixels are then drawn again.
        let wipe = |(old, new): (&Option<Cell>, &Option<Cell>)| {
            old.and(new.is_none().then_some(Cell::BLANK))
        };
        let wiped: Vec<_> = self.shown.iter().zip(&wanted).map(wipe).collect();
        let mut out = Vec::new();
        cells::write_changes(&[], &wiped, columns, &mut out);
        if std::mem::take(&mut self.image_is_new) || self.mode == Mode::Sixel && !out.is_empty() {
            out.extend(b"\x1b[H".iter().chain(&self.image));
            self.shown.iter_mut().take(self.area.area()).for_each(|cell| *cell = None);
        }
        cells::write_changes(&self.shown, &wanted, columns, &mut out);
        self.shown = wanted;
        if out.is_empty() { out } else { [BEGIN_FRAME, &out, END_FRAME].concat() }
    }
}
