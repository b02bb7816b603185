//! H.264 video, from an `ffmpeg` on the PATH that is fed through a pipe.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::process::{Child, Command, Stdio};

use super::Destination;
use super::destination::Part;
use crate::raster::Size;
use crate::render::Picture;

const INPUT: &str = "-hide_banner -loglevel error -f rawvideo -pixel_format rgb24";

/// The pixels are sRGB: BT.709's primaries, with sRGB's own curve. They are converted with BT.709's
/// matrix, which is not ffmpeg's default, and both the frames and the stream are tagged so.
const ENCODING: &str = "\
    -vf scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_int,format=yuv420p,\
    setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv \
    -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv \
    -c:v libx264 -crf 17 -preset medium -aq-mode 3 -movflags +faststart -f mp4 -y";

/// A video that is being written. If it is dropped unfinished, nothing of it is left.
pub struct Mp4 {
    ffmpeg: Encoder,
    part: Part,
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

    /// Starts ffmpeg. The sides of `size` must be even.
    pub fn create(destination: &Destination, size: Size, fps: f64) -> io::Result<Self> {
        let part = destination.begin()?;
        // With this prefix, no name can be taken for an option or a protocol.
        let mut name = OsString::from("file:");
        name.push(part.path());
        let child = Command::new("ffmpeg")
            .args(INPUT.split(' '))
            .args(["-video_size", &format!("{}x{}", size.width, size.height)])
            .args(["-framerate", &fps.to_string(), "-i", "pipe:0"])
            .args(ENCODING.split(' '))
            .arg(name)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(File::create(part.path().with_extension("log"))?)
            .spawn()?;
        Ok(Self { ffmpeg: Encoder(child), part })
    }

    /// Adds a frame.
    pub fn add(&mut self, picture: &Picture) -> io::Result<()> {
        let bytes = picture.to_srgb(false)?;
        let sent = self.ffmpeg.0.stdin.as_mut().map_or(Ok(()), |pipe| pipe.write_all(&bytes));
        sent.or_else(|_| {
            self.wait().and(Err(io::Error::other("ffmpeg ended before the last frame")))
        })
    }

    /// Waits for ffmpeg, and puts the file in its place.
    pub fn finish(mut self) -> io::Result<()> {
        self.wait()?;
        self.part.finish().map(drop)
    }

    fn wait(&mut self) -> io::Result<()> {
        let status = self.ffmpeg.0.wait()?;
        let log = fs::read(self.part.path().with_extension("log"))?;
        let log = String::from_utf8_lossy(&log);
        // Version 5 exits with 0 when there was no room for the end of the file.
        if status.success() && !log.contains("Error") {
            return Ok(());
        }
        Err(io::Error::other(format!("ffmpeg failed ({status}) {:.2000}", log.trim())))
    }
}
