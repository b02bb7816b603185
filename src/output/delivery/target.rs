//! The request for a job's output files ([`Order`]), and its validation into a [`Target`].
//!
//! The output's name decides the format. Every mistake that can be foreseen is reported here, before any ray is traced,
//! so that a long render does not fail when it comes to be written. In messages a *film* is an animation, while
//! `scene.film` has the settings for exposure and encoding, of which `deep` asks for 16 bits per channel.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::assets::FileSystem;
use crate::numbered::Numbered;
use crate::output::destination::InputFiles;
use crate::output::{Codec, Destination, Format, FrameList, Gif};
use crate::raster::Region;
use crate::render::{Keep, Layer, Options, Picks, RenderError};
use crate::scene::{Animation, Compression, Mp4Codec, Output, Scene};

/// The alternative that several error messages suggest.
const SEQUENCE_HINT: &str = "numbered frames, such as frames/shot.####.png";

/// A request for output files. Each field is the command-line option of the same name.
#[derive(Clone, Debug, Default)]
pub struct Order {
    /// The path of a picture or a video, or a pattern for numbered frames such as `shot.####.png`. By default it is a
    /// PNG that is named after the scene, and replaces no file.
    pub output: Option<PathBuf>,
    /// The set of layers (AOVs) to add to an EXR file.
    pub layers: Option<Picks>,
    /// Whether to write an ST-map (the sky's UV coordinates that each pixel sees) in place of the picture.
    pub st_map: bool,
    /// The crop to render, in pixels. By default it is the whole frame.
    pub region: Option<Region>,
    /// The frames to render. By default they are all frames, or the first if `output` names a single picture.
    pub frames: Option<FrameList>,
    /// Whether to skip the files that are already complete, and were made from the same scene.
    pub resume: bool,
}

impl Order {
    /// The render options that this order sets: its crop, whether it has layers, and which (`picks`).
    pub fn options(&self) -> Options<'static> {
        let Self { region, layers, .. } = *self;
        Options {
            region,
            layers: layers.is_some(),
            picks: layers.unwrap_or(Picks::ALL),
            ..Options::default()
        }
    }

    /// Returns the text to embed in a file, which records all that decides its pixels: the scene's text, `provenance`,
    /// and a comment with this order's options. `frame` is `None` for a still.
    pub fn stamp(&self, provenance: &str, frame: Option<u32>) -> String {
        let options = [
            frame.map(|frame| format!(" --frames {frame}")),
            self.region.map(|Region { left, top, size }| {
                format!(" --region {left},{top},{}x{}", size.width, size.height)
            }),
            self.layers.map(|picks| format!(" --layers={picks}")),
            self.st_map.then(|| " --st-map".into()),
        ];
        let options: String = options.into_iter().flatten().collect();
        if options.is_empty() {
            provenance.into()
        } else {
            format!("{provenance}\n# Rendered with{options}\n")
        }
    }
}

/// Why an order's files were not written.
#[derive(Debug, thiserror::Error)]
pub enum DeliveryError {
    /// The order is invalid, or names a file that may not be written.
    #[error("{0}")]
    Refused(String),
    /// A picture could not be rendered.
    #[error(transparent)]
    Render(#[from] RenderError),
    /// A file could not be written.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl DeliveryError {
    /// Creates the error for a path that cannot be written, with the reason.
    pub fn refused(path: &Path, reason: impl Display) -> Self {
        Self::Refused(format!("cannot write {}: {reason}", path.display()))
    }
}

/// What an order's path asks for: one picture, a sequence of numbered pictures, a video or a GIF.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OutputKind {
    Still(Format),
    Sequence(Format),
    Video(Codec),
    Gif,
}

impl OutputKind {
    /// The form in which pictures must be rendered for this output: linear light, or sRGB code values.
    fn keep(self, deep: bool) -> Keep {
        match self {
            Self::Video(codec) => codec.keep(),
            Self::Gif => Keep::Codes { deep: false },
            Self::Still(format) | Self::Sequence(format) => match format {
                Format::Exr | Format::Fits | Format::Svg => Keep::Light,
                Format::Png | Format::Ppm => Keep::Codes { deep },
                Format::Jpeg => Keep::Codes { deep: false },
            },
        }
    }
}

/// An [`Order`] that has been validated against a scene, for a [`Delivery`](crate::output::Delivery) to carry out.
pub struct Target {
    pub(super) order: Order,
    /// The path or the pattern as the user gave it, or else the generated name.
    pub(super) path: PathBuf,
    pub(crate) kind: OutputKind,
    /// The form in which pictures must be rendered: linear light, or sRGB code values.
    pub(super) keep: Keep,
    /// The frames to write, in order, numbered from 1.
    pub(crate) frames: Vec<u32>,
    /// The part of the frame that is written.
    pub(crate) region: Region,
    /// Whether the pictures are frames of an animation, rather than the one still of a scene that is not animated.
    pub(super) is_film: bool,
    /// Warnings to show to the user.
    pub warnings: Vec<String>,
    /// The pattern of a sequence's file names.
    numbered: Option<Numbered>,
    /// The destination if the order gave no path. Its name is generated, so it must not replace any file.
    generated_destination: Option<Destination>,
    /// The scene's input files, which no output may replace.
    inputs: InputFiles,
}

impl Target {
    /// Validates an order against an animation. `scene` is the animation's scene at its start.
    pub fn new(animation: &Animation, scene: &Scene, order: &Order) -> Result<Self, DeliveryError> {
        let (path, generated_destination) = match &order.output {
            Some(path) => (path.clone(), None),
            None => {
                // The draft is the scene file before validation, and has its name.
                let name = animation.draft().name();
                let unused = Destination::unused(&name, "png").map_err(|error| {
                    DeliveryError::refused(Path::new(&format!("{name}.png")), error)
                })?;
                (unused.path().into(), Some(unused))
            }
        };
        // A generated name comes from the scene's, and is never a pattern, even if it looks like one.
        let numbered = Numbered::of(&path)
            .filter(|_| generated_destination.is_none() && Format::of(&path).is_some());
        // The optics are the camera and the picture's size.
        let frame = Region::whole(scene.optics.size);
        let region = order.region.unwrap_or(frame);
        let kind = kind_of(
            &path,
            numbered.is_some(),
            scene.output,
            Codec::H264.can_hold(region.size, animation.fps()),
        )?;
        let frames = match &order.frames {
            Some(list) => list.within(animation.frames()).map_err(DeliveryError::Refused)?,
            None if matches!(kind, OutputKind::Still(_)) => vec![1],
            None => (1..=animation.frames()).collect(),
        };
        if !frame.holds(region) {
            return Err(DeliveryError::Refused(format!(
                "the region must be within the {} picture",
                frame.size
            )));
        }
        let is_film = animation.draft().is_animated()
            || !matches!(kind, OutputKind::Still(_))
            || frames != [1];
        let mut target = Self {
            order: order.clone(),
            path,
            kind,
            keep: kind.keep(scene.film.deep),
            frames,
            region,
            is_film,
            warnings: Vec::new(),
            numbered,
            generated_destination,
            inputs: InputFiles::new(&animation.inputs()),
        };
        if let Some(problem) =
            target.problem_in_options(scene).or_else(|| target.problem_in_format(animation, scene))
        {
            return Err(DeliveryError::refused(&target.path, problem));
        }
        if is_film {
            animation.check_frames(&target.frames).map_err(RenderError::from)?;
        }
        if scene.film.deep && !matches!(target.format(), Some(Format::Png | Format::Ppm)) {
            target.warnings.push("`film.bit_depth` has no effect except on a PNG or a PPM".into());
        }
        target.warnings.extend(target.leftover_frames_warning(animation.frames()));
        Ok(target)
    }

    /// The number of pictures in the whole job, whichever frames this order selects. Choose between CPU and GPU by
    /// this, so that all orders that share a job's frames choose alike.
    pub fn pictures(&self, animation: &Animation) -> u32 {
        if matches!(self.kind, OutputKind::Still(_)) { 1 } else { animation.frames() }
    }

    /// Returns a warning if numbered files exist past the animation's last frame, as a longer earlier render leaves. A
    /// program that joins the frames into a video would include them.
    fn leftover_frames_warning(&self, frames: u32) -> Option<String> {
        let numbers = self.numbered.iter().flat_map(|names| names.numbers(&FileSystem));
        let leftovers = Vec::from_iter(
            numbers.filter(|&frame| frame > frames).map(|frame| self.frame_path(frame)),
        );
        let which = match &leftovers[..] {
            [] => return None,
            [only] => format!("{} is", only.display()),
            [first, .., last] => format!(
                "{} files, from {} to {}, are",
                leftovers.len(),
                first.display(),
                last.display()
            ),
        };
        Some(format!("the film ends at frame {frames}, so {which} not part of it"))
    }

    /// Returns the message for the first conflict between the order's options and its output, if there is any.
    fn problem_in_options(&self, scene: &Scene) -> Option<String> {
        let order = &self.order;
        let is_exr = self.format() == Some(Format::Exr);
        let is_dwa = matches!(scene.output.compression, Compression::Dwaa | Compression::Dwab);
        let holds_scene = self.format().is_some_and(Format::holds_scene);
        Some(match (self.kind, self.frames.len()) {
            _ if order.layers.is_some() && !is_exr => "layers need a name that ends in .exr".into(),
            _ if is_dwa && order.layers.is_some_and(|picks| picks.has(Layer::Rays)) => {
                "DWA takes the ray map's sky.Y for a luminance, and would blur it; \
                 leave `rays` out of the layers, or pick another compression"
                    .into()
            }
            _ if order.st_map && !is_exr => "an ST-map needs a name that ends in .exr".into(),
            _ if order.resume && !holds_scene => format!(
                "only PNG, JPEG and EXR files can be resumed, since they hold their scene; \
                 render {SEQUENCE_HINT}, and join them with ffmpeg"
            ),
            // One task of a render farm's job array may well have no frames.
            (OutputKind::Sequence(_), _) => return None,
            (_, 0) => "none of the film's frames is asked for".into(),
            (OutputKind::Still(_), count @ 2..) => {
                format!("it holds one frame, and {count} are asked for; write {SEQUENCE_HINT}")
            }
            _ => return None,
        })
    }

    /// Returns the message for the first reason that the output's format cannot hold this scene, if there is any.
    fn problem_in_format(&self, animation: &Animation, scene: &Scene) -> Option<String> {
        let size = self.region.size;
        // The next even size, since chroma subsampling needs one.
        let [width, height] = [size.width, size.height].map(|side| side.next_multiple_of(2));
        Some(match self.kind {
            OutputKind::Video(_) if width * height != size.area() => format!(
                "a video's sides must be even, and this is {size}; {width}x{height} would work"
            ),
            OutputKind::Video(Codec::H264) if !Codec::H264.can_hold(size, animation.fps()) => {
                format!(
                    "{size} at this rate is past H.264's highest level, which holds 8192 × 4320 at 120 frames \
                     a second, so players would refuse it. Set `output.mp4` to \"hevc\", or write ProRes to a .mov"
                )
            }
            OutputKind::Video(codec) if !codec.can_hold(size, animation.fps()) => {
                format!("{} cannot be written at {size}; write {SEQUENCE_HINT}", codec.name())
            }
            OutputKind::Video(Codec::Hdr10) if scene.look.lut.is_some() => {
                "`film.lut` is a grade for sRGB, and cannot make HDR10; remove it".into()
            }
            OutputKind::Gif if animation.fps() > Gif::MAX_FPS => format!(
                "a GIF plays at most {} frames a second; lower `animation.fps`, or write an MP4",
                Gif::MAX_FPS
            ),
            // A scene has a telescope if a distant camera sees matter in physical units.
            _ if matches!(self.format(), Some(Format::Fits | Format::Svg))
                && scene.telescope().is_none() =>
            {
                let needs = "projection = \"distant\", and a [plasma] or a `disk.accretion_rate`";
                format!("a FITS file or a figure is in janskys, so the scene needs {needs}")
            }
            _ => return None,
        })
    }

    /// The format of each file, or `None` for a video or a GIF.
    pub fn format(&self) -> Option<Format> {
        match self.kind {
            OutputKind::Still(format) | OutputKind::Sequence(format) => Some(format),
            OutputKind::Video(_) | OutputKind::Gif => None,
        }
    }

    /// Readies the file system. It creates a sequence's folder, and checks that the first file can be written, that any
    /// others that exist can be replaced, and that a video's encoder is installed.
    pub fn prepare(&self) -> Result<(), DeliveryError> {
        let mut frames = self.frames.iter().copied();
        let first = frames.next();
        if let (OutputKind::Sequence(_), Some(folder)) = (self.kind, self.path.parent()) {
            fs::create_dir_all(folder)
                .map_err(|error| DeliveryError::refused(&self.path, error))?;
            for frame in frames.filter(|&frame| self.frame_path(frame).exists()) {
                self.destination(frame)?;
            }
        }
        first.map(|frame| self.destination(frame)).transpose()?;
        if let OutputKind::Video(codec) = self.kind {
            codec.check()?;
        }
        Ok(())
    }

    /// The text to embed in a frame's file. See [`Order::stamp`].
    pub(super) fn stamp(&self, provenance: &str, frame: u32) -> String {
        self.order.stamp(provenance, self.is_film.then_some(frame))
    }

    /// The path of a frame's file. Unless the output is a sequence, it is the same for all frames.
    pub(super) fn frame_path(&self, frame: u32) -> PathBuf {
        self.numbered.as_ref().map_or_else(|| self.path.clone(), |names| names.file(frame))
    }

    /// Returns the handle that writes a frame's file atomically, after checking that it is writable and is no input.
    pub fn destination(&self, frame: u32) -> Result<Destination, DeliveryError> {
        let path = self.frame_path(frame);
        self.generated_destination
            .clone()
            .map_or_else(|| Destination::replacing_except(&path, &self.inputs), Ok)
            .map_err(|error| DeliveryError::refused(&path, error))
    }
}

/// Whether a path's extension is that of a picture or a video that can be written.
pub fn is_picture(path: &Path) -> bool {
    // Neither of these changes which extensions are accepted.
    let (is_numbered, fits_h264) = (false, true);
    kind_of(path, is_numbered, Output::default(), fits_h264).is_ok()
}

/// Chooses the kind of output from a path's extension and the scene's `output` settings. With the automatic codec, an
/// MP4 is H.264 if it `fits_h264`, and otherwise HEVC.
fn kind_of(
    path: &Path,
    is_numbered: bool,
    output: Output,
    fits_h264: bool,
) -> Result<OutputKind, DeliveryError> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    match (Format::of(path), extension.to_str()) {
        (Some(format), _) if is_numbered => Ok(OutputKind::Sequence(format)),
        (Some(format), _) => Ok(OutputKind::Still(format)),
        (_, Some("mp4")) => Ok(OutputKind::Video(match output.mp4 {
            Mp4Codec::Auto if !fits_h264 => Codec::Hevc,
            Mp4Codec::Auto | Mp4Codec::H264 => Codec::H264,
            Mp4Codec::Hevc => Codec::Hevc,
            Mp4Codec::Hdr10 => Codec::Hdr10,
        })),
        (_, Some("mov")) => Ok(OutputKind::Video(Codec::ProRes(output.mov))),
        (_, Some("gif")) => Ok(OutputKind::Gif),
        _ => Err(DeliveryError::refused(
            path,
            "its name must end in .png, .jpg, .ppm, .exr, .fits, .svg, .mp4, .mov or .gif",
        )),
    }
}
