//! What the arguments ask to be written. All that can be wrong with it is found here, before any ray.

use std::fs;
use std::path::{Path, PathBuf};

use kerr_render::output::{Destination, Format, Gif};
use kerr_render::raster::{Region, Size};
use kerr_render::scene::{Animation, Scene};

use super::args::RenderArguments;
use super::{Failure, frames, refusal};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Still(Format),
    Sequence(Format),
    Mp4,
    Gif,
}

pub struct Target {
    /// The name as the user gave it.
    pub path: PathBuf,
    pub kind: Kind,
    pub frames: Vec<u32>,
    /// The picture's size, after any crop.
    pub size: Size,
    /// The name, if it was made up and so must not replace a file.
    unused: Option<Destination>,
    inputs: Vec<PathBuf>,
}

impl Target {
    pub fn new(
        animation: &Animation,
        scene: &Scene,
        arguments: &RenderArguments,
    ) -> Result<Self, Failure> {
        let name = animation.draft().name();
        let unused =
            arguments.output.is_none().then(|| Destination::unused(&name, "png")).transpose();
        let unused = unused.map_err(|error| refusal(Path::new(&format!("{name}.png")), error))?;
        let path = arguments
            .output
            .clone()
            .or(unused.as_ref().map(|unused| unused.path().into()))
            .unwrap_or_default();
        let kind = kind_of(&path)?;
        let frames = match &arguments.frames {
            Some(list) => list.within(animation.frames()).map_err(Failure::Argument)?,
            None if matches!(kind, Kind::Still(_)) => vec![1],
            None => (1..=animation.frames()).collect(),
        };
        let size = cropped(scene.optics.size, arguments.region)?;
        let target = Self { path, kind, frames, size, unused, inputs: animation.draft().inputs() };
        target
            .check(arguments, animation.fps(), scene)
            .map_err(|reason| refusal(&target.path, reason))?;
        if scene.film.deep && !matches!(target.format(), Some(Format::Png | Format::Ppm)) {
            super::say("warning: `film.bit_depth` has no effect except on a PNG or a PPM");
        }
        Ok(target)
    }

    fn check(&self, arguments: &RenderArguments, fps: f64, scene: &Scene) -> Result<(), String> {
        let Size { width, height } = self.size;
        let format = self.format();
        let numbered = "numbered frames, such as -o frames/shot.####.png";
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let printf = name
            .split('%')
            .skip(1)
            .any(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with("d."));
        let faults = [
        (printf, format!("frame numbers are written with #, as in {numbered}")),
(self.frames.is_empty() && !matches!(self.kind, Kind::Sequence(_)), "--frames names none of the film's frames".into()),
            (arguments.layers && format != Some(Format::Exr), "--layers needs a name that ends in .exr".into()),
            (arguments.st_map && format != Some(Format::Exr), "--st-map needs a name that ends in .exr".into()),
            (
                arguments.resume && !matches!(format, Some(Format::Png | Format::Exr)),
                format!("--resume needs PNG or EXR files, which hold their scene; render {numbered}, and join them with ffmpeg"),
            ),
            (
                matches!(self.kind, Kind::Still(_)) && self.frames.len() > 1,
                format!("it holds one frame, and --frames names {}; write {numbered}", self.frames.len()),
            ),
            (
                self.kind == Kind::Mp4 && (width | height) & 1 == 1,
                format!("an MP4's sides must be even, and this is {width} × {height}; {}x{} would work", width + width % 2, height + height % 2),
            ),
            (
                self.kind == Kind::Mp4 && width.max(height) > 16384,
                format!("H.264 has at most 16384 pixels on a side; write {numbered}"),
            ),
            (
                self.kind == Kind::Gif && fps > Gif::MAX_FPS,
                format!("a GIF plays at most {} frames a second; lower `animation.fps`, or write an MP4", Gif::MAX_FPS),
            ),
            (
                format == Some(Format::Fits) && scene.telescope().is_none(),
                "a FITS file is in Jy per pixel, so the scene needs [plasma] and projection = \"distant\"".into(),
            ),
        ];
        faults.into_iter().find(|(found, _)| *found).map_or(Ok(()), |(_, fault)| Err(fault))
    }

    pub fn format(&self) -> Option<Format> {
        match self.kind {
            Kind::Still(format) | Kind::Sequence(format) => Some(format),
            Kind::Mp4 | Kind::Gif => None,
        }
    }

    /// Makes a sequence's folder, and checks that the first file can be written and that no other
    /// is in the way.
    pub fn prepare(&self) -> Result<(), Failure> {
        if let (Kind::Sequence(_), Some(folder)) = (self.kind, self.path.parent()) {
            fs::create_dir_all(folder).map_err(|error| refusal(&self.path, error))?;
        }
        let existing =
            |frame: &&u32| matches!(self.kind, Kind::Sequence(_)) && self.file(**frame).exists();
        self.frames
            .iter()
            .take(1)
            .chain(self.frames.iter().filter(existing))
            .try_for_each(|&frame| self.destination(frame).map(drop))
    }

    pub fn file(&self, frame: u32) -> PathBuf {
        let numbered =
            frames::numbered(&self.path, frame).filter(|_| matches!(self.kind, Kind::Sequence(_)));
        numbered.unwrap_or_else(|| self.path.clone())
    }

    pub fn destination(&self, frame: u32) -> Result<Destination, Failure> {
        let path = self.file(frame);
        self.unused
            .clone()
            .map_or_else(|| Destination::replacing(&path, &self.inputs), Ok)
            .map_err(|error| refusal(&path, error))
    }
}

fn kind_of(path: &Path) -> Result<Kind, Failure> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    match (Format::of(path), extension.to_str()) {
        (Some(format), _) if frames::numbered(path, 1).is_some() => Ok(Kind::Sequence(format)),
        (Some(format), _) => Ok(Kind::Still(format)),
        (_, Some("mp4")) => Ok(Kind::Mp4),
        (_, Some("gif")) => Ok(Kind::Gif),
        _ => Err(refusal(path, "its name must end in .png, .jpg, .ppm, .exr, .fits, .mp4 or .gif")),
    }
}

fn cropped(frame: Size, region: Option<Region>) -> Result<Size, Failure> {
    match region {
        Some(region) if region.overlap(Region::whole(frame)) != Some(region) => {
            Err(Failure::Argument(format!(
                "--region must be within the {} × {} picture",
                frame.width, frame.height
            )))
        }
        _ => Ok(region.map_or(frame, |region| region.size)),
    }
}
