//! Writes a looping GIF. All frames share one palette, trained on a few sample frames, so that colors do not flicker.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use crate::output::destination::PartialFile;
use crate::output::{Destination, Palette};
use crate::raster::Size;
use crate::render::Picture;

/// A GIF that is being written. If one that goes to a file is dropped unfinished, no file is left.
pub struct Gif<W: Write = BufWriter<File>> {
    encoder: gif::Encoder<W>,
    palette: Palette,
    /// The scratch file that is renamed to the destination at the end, or `None` for the caller's own writer.
    partial_file: Option<PartialFile>,
    fps: f64,
    /// The number of frames written so far.
    frames: u32,
}

impl Gif {
    /// The highest frame rate that browsers honor. They slow down a GIF that is any faster.
    pub const MAX_FPS: f64 = 50.0;

    /// Starts a GIF file. Its palette is trained on `samples`, which may be small pictures of a few of its frames.
    pub fn create(
        destination: &Destination,
        size: Size,
        fps: f64,
        samples: &[Picture],
    ) -> io::Result<Self> {
        let partial = destination.begin()?;
        let file = BufWriter::new(File::create(partial.path())?);
        Ok(Self { partial_file: Some(partial), ..Self::new(file, size, fps, samples)? })
    }
}

impl<W: Write> Gif<W> {
    /// Starts a GIF in any writer. Its palette is trained on `samples`. The first of those supplies the `credits`
    /// (attributions for third-party data), which are stored as a comment.
    pub fn new(writer: W, size: Size, fps: f64, samples: &[Picture]) -> io::Result<Self> {
        let is_16_bit = false;
        let bytes = samples
            .iter()
            .map(|picture| picture.to_srgb(is_16_bit))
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

    /// Encodes the next frame. A picture's `region` is the rectangle of pixels that it covers.
    pub fn add(&mut self, picture: &Picture) -> io::Result<()> {
        let (Size { width, height }, is_16_bit, transparent_index) =
            (picture.region.size, false, None);
        let indices = self.palette.indices(picture.to_srgb(is_16_bit)?.as_chunks().0, width);
        let mut frame = gif::Frame::from_indexed_pixels(
            width as u16,
            height as u16,
            indices,
            transparent_index,
        );
        // A delay is in hundredths of a second. Rounding each frame's start keeps the mean rate right.
        let start = |frame: u32| (100.0 * f64::from(frame) / self.fps).round();
        frame.delay = (start(self.frames + 1) - start(self.frames)) as u16;
        self.frames += 1;
        self.encoder.write_frame(&frame).map_err(io::Error::other)
    }

    /// Ends the GIF, and moves any file to its destination.
    pub fn finish(self) -> io::Result<()> {
        self.encoder.into_inner().map_err(io::Error::other)?.flush()?;
        self.partial_file.map(PartialFile::finish).transpose().map(drop)
    }
}
