//! A GIF that plays over and over, with one palette for all of its frames so that none flickers.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use crate::output::destination::PartialFile;
use crate::output::{Destination, Palette};
use crate::raster::Size;
use crate::render::Picture;

/// A GIF that is being written. If it is dropped unfinished, nothing of its file is left.
pub struct Gif<W: Write = BufWriter<File>> {
    encoder: gif::Encoder<W>,
    palette: Palette,
    partial_file: Option<PartialFile>,
    fps: f64,
    frames: u32,
}

impl Gif {
    /// Browsers slow down a GIF that is any faster than this.
    pub const MAX_FPS: f64 = 50.0;

    /// Starts a file whose palette suits the `samples`.
    pub fn create(
        destination: &Destination,
        size: Size,
        fps: f64,
        samples: &[Picture],
    ) -> io::Result<Self> {
        let part = destination.begin()?;
        let file = BufWriter::new(File::create(part.path())?);
        Ok(Self { partial_file: Some(part), ..Self::new(file, size, fps, samples)? })
    }
}

impl<W: Write> Gif<W> {
    /// Starts a GIF in any writer, with a palette that suits the `samples`.
    pub fn new(writer: W, size: Size, fps: f64, samples: &[Picture]) -> io::Result<Self> {
        let bytes = samples
            .iter()
            .map(|picture| picture.to_srgb(false))
            .collect::<Result<Vec<_>, _>>()?
            .concat();
        let palette = Palette::new(bytes.as_chunks().0);
        let mut encoder =
            gif::Encoder::new(writer, size.width as u16, size.height as u16, &palette.colors())
                .map_err(io::Error::other)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
        if let Some(first) = samples.first().filter(|first| !first.credits.is_empty()) {
            let credits = first.credits.join("\n");
            encoder
                .write_raw_extension(gif::Extension::Comment.into(), &[credits.as_bytes()])
                .map_err(io::Error::other)?;
        }
        Ok(Self { encoder, palette, partial_file: None, fps, frames: 0 })
    }

    /// Adds a frame.
    pub fn add(&mut self, picture: &Picture) -> io::Result<()> {
        let size = picture.region.size;
        let indices = self.palette.indices(picture.to_srgb(false)?.as_chunks().0, size.width);
        let mut frame =
            gif::Frame::from_indexed_pixels(size.width as u16, size.height as u16, indices, None);
        // A delay is in hundredths of a second. Rounding each frame's start keeps the mean rate right.
        let start = |frame: u32| (100.0 * f64::from(frame) / self.fps).round();
        frame.delay = (start(self.frames + 1) - start(self.frames)) as u16;
        self.frames += 1;
        self.encoder.write_frame(&frame).map_err(io::Error::other)
    }

    /// Ends it, and puts any file in its place.
    pub fn finish(self) -> io::Result<()> {
        self.encoder.into_inner().map_err(io::Error::other)?.flush()?;
        self.partial_file.map(PartialFile::finish).transpose().map(drop)
    }
}
