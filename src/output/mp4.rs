//! H.264 video, from an `ffmpeg` on the PATH that is fed through a pipe.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::process::{Child, Command, Stdio};

use super::Destination;
use super::destination::Part;
use super::panorama::Panorama;
use super::spherical;
use crate::raster::Size;
use crate::render::Picture;
use crate::scene::ntsc_numerator;

const INPUT: &str = "-hide_banner -loglevel error -f rawvideo -pixel_format rgb24";

/// The pixels are sRGB: BT.709's primaries, with sRGB's own curve. They are converted with BT.709's
/// matrix, which is not ffmpeg's default, and both the frames and the stream are tagged so.
const CONVERSION: &str = "\
    out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_int,format=yuv420p,setsar=1,\
    setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv";
const ENCODING: &str = "\
    -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv \
    -c:v libx264 -crf 17 -preset medium -aq-mode 3 -movflags +faststart -f mp4 -y";

/// The limits of H.264's highest level, 6.2 (table A-1), in macroblocks of 16 × 16 pixels: in a frame,
/// and in a second. Then the longest side that x264 takes, in pixels.
const MOST_BLOCKS: usize = 139_264;
const MOST_BLOCKS_A_SECOND: f64 = 16_711_680.0;
const LONGEST_SIDE: usize = 16_384;

/// A video that is being written. If it is dropped unfinished, nothing of it is left.
pub struct Mp4 {
    /// It is started by the first frame, which has the metadata.
    ffmpeg: Option<Encoder>,
    part: Part,
    size: Size,
    fps: f64,
    is_flat: bool,
    panorama: Option<Panorama>,
}

struct Encoder(Child);

impl Drop for Encoder {
    fn drop(&mut self) {
        // These fail only if it has already ended.
        let _ = (self.0.kill(), self.0.wait());
    }
}

impl Mp4 {
    /// Checks that there is an ffmpeg that can do this, or says what would work.
    pub fn check() -> io::Result<()> {
        let advice = "install it, or write a .gif or numbered frames such as frames/shot.####.png";
        let encoders = Command::new("ffmpeg")
            .args(["-hide_banner", "-encoders"])
            .stdin(Stdio::null())
            .output();
        let encoders = encoders.map_err(|error| {
            io::Error::other(format!("an MP4 needs ffmpeg on the PATH ({error}); {advice}"))
        })?;
        // One that lists nothing is given its chance, and reports its own failure.
        let listed = String::from_utf8_lossy(&encoders.stdout);
        if listed.contains("Encoders:") && !listed.contains("libx264") {
            return Err(io::Error::other(format!("an MP4 needs an ffmpeg with libx264; {advice}")));
        }

        Ok(())
    }

    /// Whether H.264 can hold a video like this, so that players will take it.
    pub fn can_hold(size: Size, fps: f64) -> bool {
        let blocks = size.width.div_ceil(16) * size.height.div_ceil(16);
        blocks <= MOST_BLOCKS
            && blocks as f64 * fps <= MOST_BLOCKS_A_SECOND
            && size.width.max(size.height) <= LONGEST_SIDE
    }

    /// Begins a video. The sides of `size` must be even. If its frames are equirectangular, it is tagged
    /// for 360° players.
    pub fn create(destination: &Destination, size: Size, fps: f64) -> io::Result<Self> {
        Ok(Self {
            ffmpeg: None,
            part: destination.begin()?,
            size,
            fps,
            is_flat: false,
            panorama: None,
        })
    }

    /// The same with no such tag, for a film that zooms and so is no one part of the sphere.
    pub fn flat(self) -> Self {
        Self { is_flat: true, ..self }
    }

    /// Adds a frame.
    pub fn add(&mut self, picture: &Picture) -> io::Result<()> {
        let bytes = picture.to_srgb(false)?;
        if self.ffmpeg.is_none() {
            self.panorama = Panorama::of(picture).filter(|&panorama| {
                !self.is_flat && !spherical::rows_on_sphere(panorama).is_empty()
            });
            self.ffmpeg = Some(Encoder(self.command(&picture.credits)?.spawn()?));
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
            spherical::tag(&self.part.path(), panorama)?;
        }
        self.part.finish().map(drop)
    }

    fn command(&self, credits: &[&str]) -> io::Result<Command> {
        let Size { width, height } = self.size;
        let rate = ntsc_numerator(self.fps)
            .map_or(self.fps.to_string(), |frames| format!("{frames}/1001"));
        // Rows past the poles are cut off, and the rest fill the frame.
        let (skipped, rows) = self.panorama.map_or((0, height), |panorama| {
            (-panorama.top.min(0), spherical::rows_on_sphere(panorama).len())
        });
        // With this prefix, no name can be taken for an option or a protocol.
        let mut name = OsString::from("file:");
        name.push(self.part.path());
        let mut command = Command::new("ffmpeg");
        command
            .args(INPUT.split(' '))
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
            .args([
                "-vf",
                &format!("crop={width}:{rows}:0:{skipped},scale={width}:{height}:{CONVERSION}"),
            ])
            .args(["-metadata", &format!("comment={}", credits.join("\n"))])
            .args(ENCODING.split(' '))
            .arg(name)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(File::create(self.part.path().with_extension("log"))?);
        Ok(command)
    }

    fn wait(&mut self) -> io::Result<()> {
        let status =
            self.ffmpeg.as_mut().ok_or_else(|| io::Error::other("it has no frames"))?.0.wait()?;
        let log = fs::read(self.part.path().with_extension("log"))?;
        let log = String::from_utf8_lossy(&log);
        // Version 5 exits with 0 when there was no room for the end of the file.
        if status.success() && !log.contains("Error") {
            return Ok(());
        }
        Err(io::Error::other(format!("ffmpeg failed ({status}) {:.2000}", log.trim())))
    }
}
