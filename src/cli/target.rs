//! What the arguments ask to be written. All that can be wrong with it is found here, before any ray.

use std::fs;
use std::path::{Path, PathBuf};

use kerr_render::assets::FileSystem;
use kerr_render::numbered::Numbered;
use kerr_render::output::{Codec, Destination, Format, Gif};
use kerr_render::raster::Region;
use kerr_render::render::Layer;
use kerr_render::scene::{Animation, Compression, Mp4Codec, Output, Scene};

use super::args::RenderArguments;
use super::{Failure, interrupt, say};

const NUMBERED: &str = "numbered frames, such as -o frames/shot.####.png";

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Still(Format),
    Sequence(Format),
    Video(Codec),
    Gif,
}

pub struct Target {
    /// The name as the user gave it.
    pub path: PathBuf,
    pub kind: Kind,
    pub frames: Vec<u32>,
    /// The part of the frame that is written.
    pub region: Region,
    /// The names of a sequence's files.
    numbered: Option<Numbered>,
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
        interrupt::clean_up_first();
        let (path, unused) = match &arguments.output {
            Some(path) => (path.clone(), None),
            None => {
                let name = animation.draft().name();
                let unused = Destination::unused(&name, "png").map_err(|error| {
                    Failure::cannot_write(Path::new(&format!("{name}.png")), error)
                })?;
                (unused.path().into(), Some(unused))
            }
        };
        // A name that was made up is the scene's own, whatever is in it.
        let numbered =
            Numbered::of(&path).filter(|_| unused.is_none() && Format::of(&path).is_some());
        let frame = Region::whole(scene.optics.size);
        let region = arguments.region.unwrap_or(frame);
        let kind = kind_of(
            &path,
            numbered.is_some(),
            scene.output,
            Codec::H264.can_hold(region.size, animation.fps()),
        )?;
        let frames = match &arguments.frames {
            Some(list) => list.within(animation.frames()).map_err(Failure::Argument)?,
            None if matches!(kind, Kind::Still(_)) => vec![1],
            None => (1..=animation.frames()).collect(),
        };
        if region.overlap(frame) != Some(region) {
            return Err(Failure::Argument(format!(
                "--region must be within the {} picture",
                frame.size
            )));
        }
        let target =
            Self { path, kind, frames, region, numbered, unused, inputs: animation.inputs() };
        if let Some(fault) = target
            .fault_in_options(arguments, scene)
            .or_else(|| target.fault_in_format(animation, scene))
        {
            return Err(Failure::cannot_write(&target.path, fault));
        }
        if scene.film.deep && !matches!(target.format(), Some(Format::Png | Format::Ppm)) {
            say("warning: `film.bit_depth` has no effect except on a PNG or a PPM");
        }
        target.warn_of_strays(animation.frames());
        Ok(target)
    }

    /// A program that joins the frames would take in those of an earlier, longer film.
    fn warn_of_strays(&self, frames: u32) {
        let numbers = self.numbered.iter().flat_map(|names| names.numbers(&FileSystem));
        let strays =
            Vec::from_iter(numbers.filter(|&frame| frame > frames).map(|frame| self.file(frame)));
        let which = match &strays[..] {
            [] => return,
            [only] => format!("{} is", only.display()),
            [first, .., last] => format!(
                "{} files, from {} to {}, are",
                strays.len(),
                first.display(),
                last.display()
            ),
        };
        say(format!("warning: the film ends at frame {frames}, so {which} not part of it"));
    }

    fn fault_in_options(&self, arguments: &RenderArguments, scene: &Scene) -> Option<String> {
        let is_exr = self.format() == Some(Format::Exr);
        let is_dwa = matches!(scene.output.compression, Compression::Dwaa | Compression::Dwab);
        let holds_scene = self.format().is_some_and(Format::holds_scene);
        Some(match (self.kind, self.frames.len()) {
            _ if arguments.layers.is_some() && !is_exr => {
                "--layers needs a name that ends in .exr".into()
            }
            _ if is_dwa && arguments.layers.is_some_and(|picks| picks.has(Layer::Rays)) => {
                "DWA takes the ray map's sky.Y for a luminance, and would blur it; \
                 pick --layers without `rays`, or another compression"
                    .into()
            }
            _ if arguments.st_map && !is_exr => "--st-map needs a name that ends in .exr".into(),
            _ if arguments.resume && !holds_scene => format!(
                "--resume needs PNG, JPEG or EXR files, which hold their scene; \
                 render {NUMBERED}, and join them with ffmpeg"
            ),
            // One task of a job array may well have no frames.
            (Kind::Sequence(_), _) => return None,
            (_, 0) => "--frames names none of the film's frames".into(),
            (Kind::Still(_), count @ 2..) => {
                format!("it holds one frame, and --frames names {count}; write {NUMBERED}")
            }
            _ => return None,
        })
    }

    fn fault_in_format(&self, animation: &Animation, scene: &Scene) -> Option<String> {
        let size = self.region.size;
        let [width, height] = [size.width, size.height].map(|side| side.next_multiple_of(2));
        Some(match self.kind {
            Kind::Video(_) if width * height != size.area() => format!(
                "a video's sides must be even, and this is {size}; {width}x{height} would work"
            ),
            Kind::Video(Codec::H264) if !Codec::H264.can_hold(size, animation.fps()) => format!(
                "{size} at this rate is past H.264's highest level, which holds 8192 × 4320 at 120 frames \
                 a second, so players would refuse it. Set `output.mp4` to \"hevc\", or write ProRes to a .mov"
            ),
            Kind::Video(codec) if !codec.can_hold(size, animation.fps()) => {
                format!("{} cannot be written at {size}; write {NUMBERED}", codec.name())
            }
            Kind::Video(Codec::Hdr10) if scene.look.lut.is_some() => {
                "`film.lut` is a grade for sRGB, and cannot make HDR10; remove it".into()
            }
            Kind::Gif if animation.fps() > Gif::MAX_FPS => format!(
                "a GIF plays at most {} frames a second; lower `animation.fps`, or write an MP4",
                Gif::MAX_FPS
            ),
            _ if matches!(self.format(), Some(Format::Fits | Format::Svg))
                && scene.telescope().is_none() =>
            {
                let needs = "projection = \"distant\", and a [plasma] or a `disk.accretion_rate`";
                format!("a FITS file or a figure is in janskys, so the scene needs {needs}")
            }
            _ => return None,
        })
    }

    pub fn format(&self) -> Option<Format> {
        match self.kind {
            Kind::Still(format) | Kind::Sequence(format) => Some(format),
            Kind::Video(_) | Kind::Gif => None,
        }
    }

    /// Makes a sequence's folder, and checks that the first file can be written and that no other
    /// is in the way.
    pub fn prepare(&self) -> Result<(), Failure> {
        let mut frames = self.frames.iter().copied();
        let first = frames.next();
        if let (Kind::Sequence(_), Some(folder)) = (self.kind, self.path.parent()) {
            fs::create_dir_all(folder).map_err(|error| Failure::cannot_write(&self.path, error))?;
            for frame in frames.filter(|&frame| self.file(frame).exists()) {
                self.destination(frame)?;
            }
        }
        first.map(|frame| self.destination(frame)).transpose()?;
        if let Kind::Video(codec) = self.kind {
            codec.check()?;
        }
        Ok(())
    }

    pub fn file(&self, frame: u32) -> PathBuf {
        self.numbered.as_ref().map_or_else(|| self.path.clone(), |names| names.file(frame))
    }

    pub fn destination(&self, frame: u32) -> Result<Destination, Failure> {
        let path = self.file(frame);
        self.unused
            .clone()
            .map_or_else(|| Destination::replacing(&path, &self.inputs), Ok)
            .map_err(|error| Failure::cannot_write(&path, error))
    }
}

/// Whether a name is that of a picture or a film.
pub fn is_picture(path: &Path) -> bool {
    kind_of(path, false, Output::default(), true).is_ok()
}

fn kind_of(
    path: &Path,
    is_numbered: bool,
    output: Output,
    fits_h264: bool,
) -> Result<Kind, Failure> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    match (Format::of(path), extension.to_str()) {
        (Some(format), _) if is_numbered => Ok(Kind::Sequence(format)),
        (Some(format), _) => Ok(Kind::Still(format)),
        (_, Some("mp4")) => Ok(Kind::Video(match output.mp4 {
            Mp4Codec::Auto if !fits_h264 => Codec::Hevc,
            Mp4Codec::Auto | Mp4Codec::H264 => Codec::H264,
            Mp4Codec::Hevc => Codec::Hevc,
            Mp4Codec::Hdr10 => Codec::Hdr10,
        })),
        (_, Some("mov")) => Ok(Kind::Video(Codec::ProRes(output.mov))),
        (_, Some("gif")) => Ok(Kind::Gif),
        _ => Err(Failure::cannot_write(
            path,
            "its name must end in .png, .jpg, .ppm, .exr, .fits, .svg, .mp4, .mov or .gif",
        )),
    }
}

/// A place for a table or a figure with one of these extensions, and which one that is.
pub fn document<'a>(
    path: &Path,
    extensions: &[&'a str],
    animation: &Animation,
) -> Result<(Destination, &'a str), Failure> {
    let given = path.extension().unwrap_or_default();
    let Some(extension) = extensions.iter().find(|known| given.eq_ignore_ascii_case(known)) else {
        let reason = format!("its name must end in .{}", extensions.join(" or ."));
        return Err(Failure::cannot_write(path, reason));
    };
    interrupt::clean_up_first();
    let destination = Destination::replacing(path, &animation.inputs());
    Ok((destination.map_err(|error| Failure::cannot_write(path, error))?, extension))
}
