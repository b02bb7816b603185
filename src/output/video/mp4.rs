//! Writes an MP4 or QuickTime video, by piping raw frames to the `ffmpeg` on the PATH.
//!
//! ffmpeg writes to a `PartialFile`: a scratch file, in a folder of its own that is removed on drop. When it has
//! finished, that file gets any 360° or HDR10 metadata, and is renamed into place.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::process::{Child, Command, Stdio};

use super::hdr10::Hdr10Metadata;
use super::{boxes, spherical};
use crate::output::destination::PartialFile;
use crate::output::panorama::PanoramaCrop;
use crate::output::{Codec, Destination};
use crate::raster::Size;
use crate::render::Picture;
use crate::scene::ntsc_numerator;

/// An MP4 or QuickTime video that is being written. If it is dropped unfinished, ffmpeg is stopped and no file is left.
pub struct Mp4 {
    /// `None` until the first frame, which supplies metadata for ffmpeg's arguments. It is declared before
    /// `partial_file` so that the process ends before the scratch folder is removed.
    ffmpeg: Option<FfmpegProcess>,
    codec: Codec,
    partial_file: PartialFile,
    size: Size,
    fps: f64,
    /// Whether to leave out the 360° metadata, even for equirectangular frames.
    is_flat: bool,
    /// The frames' rectangle within an equirectangular map of the whole sphere, if the video gets 360° metadata.
    panorama: Option<PanoramaCrop>,
    /// The MP4 boxes of metadata that are added once ffmpeg has finished.
    metadata: Vec<u8>,
}

/// A running ffmpeg, which is killed when this is dropped.
struct FfmpegProcess(Child);

impl Drop for FfmpegProcess {
    fn drop(&mut self) {
        // These fail only if the process has already ended.
        let _ = (self.0.kill(), self.0.wait());
    }
}

impl Mp4 {
    /// Checks that an ffmpeg that can encode H.264 is installed. The error tells the user what to do otherwise.
    pub fn check() -> io::Result<()> {
        Codec::H264.check()
    }

    /// Begins a video in H.264. The sides of `size` must be even. If its frames are equirectangular, it is tagged
    /// for 360° players.
    pub fn create(destination: &Destination, size: Size, fps: f64) -> io::Result<Self> {
        Ok(Self {
            ffmpeg: None,
            codec: Codec::H264,
            partial_file: destination.begin()?,
            size,
            fps,
            is_flat: false,
            panorama: None,
            metadata: Vec::new(),
        })
    }

    /// Selects another codec than H.264. Call it before the first frame is added.
    pub fn in_codec(self, codec: Codec) -> Self {
        Self { codec, ..self }
    }

    /// Leaves out the 360° metadata. It is for an animation that zooms, and so shows no fixed part of the sphere.
    pub fn flat(self) -> Self {
        Self { is_flat: true, ..self }
    }

    /// Encodes the next frame, which must have the video's size.
    pub fn add(&mut self, picture: &Picture) -> io::Result<()> {
        let bytes = self.codec.raw_frame(picture)?;
        if self.ffmpeg.is_none() {
            self.panorama = PanoramaCrop::of(picture).filter(|&panorama| {
                !self.is_flat && !spherical::rows_on_sphere(panorama).is_empty()
            });
            self.metadata = self.panorama.map(spherical::boxes).unwrap_or_default();
            if self.codec == Codec::Hdr10 {
                self.metadata.extend(Hdr10Metadata::new(picture.output.peak_nits).boxes());
            }
            self.ffmpeg = Some(FfmpegProcess(self.command(picture)?.spawn()?));
        }
        let pipe = self.ffmpeg.as_mut().and_then(|ffmpeg| ffmpeg.0.stdin.as_mut());
        // A broken pipe means that ffmpeg has exited. Prefer its own error message, if it has one.
        pipe.map_or(Ok(()), |pipe| pipe.write_all(&bytes)).or_else(|_| {
            self.wait().and(Err(io::Error::other("ffmpeg ended before the last frame")))
        })
    }

    /// Waits for ffmpeg to finish, and moves the file to its destination.
    pub fn finish(mut self) -> io::Result<()> {
        self.wait()?;
        if !self.metadata.is_empty()
            && let Err(error) = boxes::add_to_video(&self.partial_file.path(), &self.metadata)
        {
            // The video is whole, and lacks only its metadata.
            return Err(self.partial_file.keep_despite(error));
        }
        self.partial_file.finish().map(drop)
    }

    /// Builds ffmpeg's command line. The `first` frame supplies the HDR metadata and the `credits`, which are
    /// attributions for third-party data.
    fn command(&self, first: &Picture) -> io::Result<Command> {
        let Size { width, height } = self.size;
        // An NTSC rate such as 29.97 is passed as its exact fraction.
        let rate = ntsc_numerator(self.fps)
            .map_or(self.fps.to_string(), |numerator| format!("{numerator}/1001"));
        // A panorama's rows past the poles are cropped away, and the rest are scaled to fill the frame. Its `top` is
        // negative by the number of rows past the upper pole.
        let (skipped, rows) = self.panorama.map_or((0, height), |panorama| {
            (-panorama.top.min(0), spherical::rows_on_sphere(panorama).len())
        });
        // With this prefix, ffmpeg cannot take the file's name for an option or a protocol.
        let mut name = OsString::from("file:");
        name.push(self.partial_file.path());
        // The Y′CbCr matrix is not ffmpeg's default, so convert with it explicitly, and tag the frames and the stream.
        // The `scale` filter names a matrix without the suffix "nc" (non-constant luminance).
        let ([input, encoded], [matrix, primaries, transfer]) =
            (self.codec.pixel_formats(), self.codec.color_tags());
        let filters = format!(
            "crop={width}:{rows}:0:{skipped},scale={width}:{height}:in_color_matrix={0}:out_color_matrix={0}:out_range=tv:\
             flags=accurate_rnd+full_chroma_int,format={encoded},setsar=1,\
             setparams=colorspace={matrix}:color_primaries={primaries}:color_trc={transfer}:range=tv",
            matrix.trim_end_matches("nc")
        );
        let mut command = Command::new("ffmpeg");
        command
            .args(["-hide_banner", "-loglevel", "error", "-f", "rawvideo", "-pixel_format", input])
            .args([
                "-video_size",
                &format!("{width}x{height}"),
                "-framerate",
                &rate,
                "-i",
                "pipe:0",
                // Without an output rate, ffmpeg rounds 119.88 to 120 and repeats a frame.
                "-r",
                &rate,
            ])
            .args(["-vf", &filters])
            .args(["-metadata", &format!("comment={}", first.credits.join("\n"))])
            .args([
                "-colorspace",
                matrix,
                "-color_primaries",
                primaries,
                "-color_trc",
                transfer,
                "-color_range",
                "tv",
            ])
            .args(self.codec.encoder_options(first).split(' '))
            .args(["-movflags", "+faststart", "-y"])
            .arg(name)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(File::create(self.partial_file.path().with_extension("log"))?);
        Ok(command)
    }

    /// Closes the pipe and waits for ffmpeg to exit. If it failed, the error quotes its log.
    fn wait(&mut self) -> io::Result<()> {
        let status =
            self.ffmpeg.as_mut().ok_or_else(|| io::Error::other("it has no frames"))?.0.wait()?;
        let log = fs::read(self.partial_file.path().with_extension("log"))?;
        let log = String::from_utf8_lossy(&log);
        // ffmpeg 5 exits with 0 when the disk fills as it ends the file, so check its log too.
        if status.success() && !log.contains("Error") {
            return Ok(());
        }
        Err(io::Error::other(format!("ffmpeg failed ({status}) {:.2000}", log.trim())))
    }
}
