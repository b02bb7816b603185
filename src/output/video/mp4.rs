//! Video in an MP4 or in the QuickTime file that this descends from.
//! It is encoded by an `ffmpeg` on the PATH, which is fed through a pipe.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::process::{Child, Command, Stdio};

use super::spherical;
use crate::output::destination::PartialFile;
use crate::output::panorama::PanoramaCrop;
use crate::output::{Codec, Destination};
use crate::raster::Size;
use crate::render::Picture;
use crate::scene::ntsc_numerator;

/// A video that is being written. If it is dropped unfinished, nothing of it is left.
pub struct Mp4 {
    /// It is started by the first frame, which has the metadata.
    ffmpeg: Option<FfmpegProcess>,
    codec: Codec,
    partial_file: PartialFile,
    size: Size,
    fps: f64,
    is_flat: bool,
    panorama: Option<PanoramaCrop>,
}

struct FfmpegProcess(Child);

impl Drop for FfmpegProcess {
    fn drop(&mut self) {
        // These fail only if it has already ended.
        let _ = (self.0.kill(), self.0.wait());
    }
}

impl Mp4 {
    /// Checks that there is an ffmpeg that can encode H.264, or says what would work.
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
        })
    }

    /// The same in another codec.
    pub fn in_codec(self, codec: Codec) -> Self {
        Self { codec, ..self }
    }

    /// The same with no such tag, for a film that zooms and so is no one part of the sphere.
    pub fn flat(self) -> Self {
        Self { is_flat: true, ..self }
    }

    /// Adds a frame.
    pub fn add(&mut self, picture: &Picture) -> io::Result<()> {
        let bytes = self.codec.raw_frame(picture)?;
        if self.ffmpeg.is_none() {
            self.panorama = PanoramaCrop::of(picture).filter(|&panorama| {
                !self.is_flat && !spherical::rows_on_sphere(panorama).is_empty()
            });
            self.ffmpeg = Some(FfmpegProcess(self.command(picture)?.spawn()?));
        }
        let pipe = self.ffmpeg.as_mut().and_then(|ffmpeg| ffmpeg.0.stdin.as_mut());
        pipe.map_or(Ok(()), |pipe| pipe.write_all(&bytes)).or_else(|_| {
            self.wait().and(Err(io::Error::other("ffmpeg ended before the last frame")))
        })
    }

    /// Waits for ffmpeg, and puts the file in its place.
    pub fn finish(mut self) -> io::Result<()> {
        self.wait()?;
        if let Some(panorama) = self.panorama {
            spherical::tag(&self.partial_file.path(), panorama)?;
        }
        self.partial_file.finish().map(drop)
    }

    fn command(&self, first: &Picture) -> io::Result<Command> {
        let Size { width, height } = self.size;
        let rate = ntsc_numerator(self.fps)
            .map_or(self.fps.to_string(), |frames| format!("{frames}/1001"));
        // Rows past the poles are cut off, and the rest fill the frame.
        let (skipped, rows) = self.panorama.map_or((0, height), |panorama| {
            (-panorama.top.min(0), spherical::rows_on_sphere(panorama).len())
        });
        // With this prefix, no name can be taken for an option or a protocol.
        let mut name = OsString::from("file:");
        name.push(self.partial_file.path());
        // The matrix is not ffmpeg's default, and both the frames and the stream are tagged with it.
        let ([input, encoded], [matrix, primaries, curve]) =
            (self.codec.pixel_formats(), self.codec.color_tags());
        let filters = format!(
            "crop={width}:{rows}:0:{skipped},scale={width}:{height}:in_color_matrix={0}:out_color_matrix={0}:out_range=tv:\
             flags=accurate_rnd+full_chroma_int,format={encoded},setsar=1,\
             setparams=colorspace={matrix}:color_primaries={primaries}:color_trc={curve}:range=tv",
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
                // Left to itself, ffmpeg takes 119.88 for 120 and repeats a frame.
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
                curve,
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

    fn wait(&mut self) -> io::Result<()> {
        let status =
            self.ffmpeg.as_mut().ok_or_else(|| io::Error::other("it has no frames"))?.0.wait()?;
        let log = fs::read(self.partial_file.path().with_extension("log"))?;
        let log = String::from_utf8_lossy(&log);
        // Version 5 exits with 0 when there was no room for the end of the file.
        if status.success() && !log.contains("Error") {
            return Ok(());
        }
        Err(io::Error::other(format!("ffmpeg failed ({status}) {:.2000}", log.trim())))
    }
}
