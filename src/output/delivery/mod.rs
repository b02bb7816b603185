//! Runs a whole render job, from a request for files to those files on disk.
//!
//! An [`Order`](target::Order) is the request. A [`Target`] is an order that has been validated. A [`Delivery`] renders
//! the target's frames and writes each to its file or into a video, and returns a [`Receipt`].
//!
//! Each still file embeds a *stamp*: the scene's TOML text, with the options that affect its pixels. To resume a job is
//! to skip the files that already have the right stamp. A *film* is an animation, a *draft* is a scene file before
//! validation, and *assets* are the files loaded for it, such as textures.

pub(super) mod frame_list;
pub(super) mod target;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::{io, thread};

use rayon::prelude::*;

use super::{Codec, DeliveryError, Format, Gif, Mp4, Target, still};
use crate::assets::Assets;
use crate::render::{Device, Exposure, Movie, Options, Picture, RenderError, StMap};
use crate::scene::Animation;
use target::OutputKind;

/// A GIF's palette is trained on about this many frames.
const PALETTE_FRAMES: usize = 8;

/// A render job that is ready to run: the frames of a [`Target`] that remain to be rendered and written.
///
/// ```
/// use kerr_render::output::{Delivery, Order, Target, Watch};
/// use kerr_render::scene::{Animation, Draft};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("film.gif");
///
/// let draft = Draft::parse("render.width = 32\nanimation.duration = 0.1")?;
/// let film = Animation::new(&draft)?;
/// let order = Order { output: Some(path.clone()), ..Order::default() };
/// let target = Target::new(&film, &film.scene_at(0.0)?, &order)?;
/// target.prepare()?;
/// let delivery = Delivery::new(&target, &film, Default::default(), &Default::default(), draft.provenance());
/// delivery.run(Watch::default())?;
/// assert!(std::fs::read(path)?.starts_with(b"GIF"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Delivery<'a> {
    target: &'a Target,
    animation: &'a Animation,
    /// The renderer of the animation's frames, which runs on `device`: the CPU or a GPU.
    movie: Movie,
    device: Device,
    /// The scene's text, for the stamps.
    provenance: String,
    /// The frames that remain, in reverse order, so that the next is popped from the end.
    queue: Vec<u32>,
    /// The number of rays traced so far.
    rays: usize,
}

/// The callbacks and the cancellation flag with which a caller follows a running [`Delivery`].
#[derive(Clone, Copy)]
pub struct Watch<'a> {
    /// Called from any thread as work finishes, with that work's fraction of one frame.
    pub progress: &'a (dyn Fn(f64) + Sync),
    /// Called with each picture, and the files loaded for it, before the picture is written. An error ends the
    /// delivery.
    pub seen: &'a dyn Fn(&Picture, &Assets) -> Result<(), RenderError>,
    /// A cancellation flag. Soon after it is set, the delivery ends, and leaves no unfinished file.
    pub stop: Option<&'a AtomicBool>,
}

impl Default for Watch<'_> {
    fn default() -> Self {
        Self { progress: &|_| {}, seen: &|_, _| Ok(()), stop: None }
    }
}

/// The result of a finished [`Delivery`].
pub struct Receipt {
    /// The output path as it was given, or the generated name of the file if none was given.
    pub name: PathBuf,
    /// How many rays were traced.
    pub rays: usize,
}

impl<'a> Delivery<'a> {
    /// Plans the job, and for an order to resume, finds which frames are finished already. `provenance` is the
    /// [scene's text](crate::scene::Draft::provenance), which the files will embed.
    pub fn new(
        target: &'a Target,
        animation: &'a Animation,
        assets: Assets,
        device: &Device,
        provenance: String,
    ) -> Self {
        let movie = Movie::new(animation, assets).on(device);
        // A file in janskys is not scaled to the film's peak, so any peak will do.
        let is_in_janskys = matches!(target.format(), Some(Format::Fits | Format::Svg));
        let movie = if is_in_janskys { movie.with_peak(1.0) } else { movie };
        let (device, queue) = (device.clone(), Vec::new());
        let mut delivery = Self { target, animation, movie, device, provenance, queue, rays: 0 };
        let finished =
            if target.order.resume { delivery.finished_frames() } else { HashSet::new() };
        delivery.queue.extend(target.frames.iter().rev().filter(|frame| !finished.contains(frame)));
        delivery
    }

    /// The frames whose files are complete, and have the stamps that this job would give them.
    fn finished_frames(&mut self) -> HashSet<u32> {
        let (target, has_exposure) = (self.target, self.stamps_have_exposure());
        let existing = target.frames.iter().filter(|&&frame| target.frame_path(frame).exists());
        // A frame whose exposure fails is rendered again, which reports the failure.
        let candidates = Vec::from_iter(existing.filter_map(|&frame| {
            Some((frame, has_exposure.then(|| self.movie.exposure_of(frame)).transpose().ok()?))
        }));
        let is_finished = |&(frame, exposure): &(u32, Option<Exposure>)| {
            still::holds_scene(&target.frame_path(frame), &self.stamp(frame, exposure))
        };
        candidates.into_par_iter().filter(is_finished).map(|(frame, _)| frame).collect()
    }

    /// Whether each file's stamp is [its frame's own](Animation::frame_provenance), which needs the frame's exposure.
    fn stamps_have_exposure(&self) -> bool {
        self.animation.has_dump_sequence()
            && self.target.is_film
            && !self.target.order.st_map
            && self.target.format().is_some_and(Format::holds_scene)
    }

    /// The text to embed in a frame's file.
    fn stamp(&self, frame: u32, exposure: Option<Exposure>) -> String {
        let Some(Exposure { stops, peak }) = exposure.filter(|_| self.stamps_have_exposure())
        else {
            return self.target.stamp(&self.provenance, frame);
        };
        let files = self.movie.assets().files();
        let own = self.animation.frame_provenance(&self.provenance, frame, (stops, peak), files);
        self.target.stamp(&own, frame)
    }

    /// The number of frames that will be rendered.
    pub fn frames(&self) -> usize {
        self.queue.len()
    }

    /// For an order to resume, the number of existing files that will be replaced, because they are incomplete or come
    /// from another scene. It is 0 for any other order.
    pub fn stale(&self) -> usize {
        self.queue
            .iter()
            .filter(|&&frame| self.target.order.resume && self.target.frame_path(frame).exists())
            .count()
    }

    /// Renders and writes all frames that remain.
    pub fn run(mut self, watch: Watch) -> Result<Receipt, DeliveryError> {
        let (target, mut name) = (self.target, self.target.path.clone());
        let written = match target.kind {
            _ if target.order.st_map => self.write_st_maps(watch),
            OutputKind::Still(format) | OutputKind::Sequence(format) => {
                self.for_each_frame(watch, |frame, picture, stamp| {
                    let saved_as =
                        still::save(picture, stamp, format, &target.destination(frame)?)?;
                    if target.order.output.is_none() {
                        name = saved_as;
                    }
                    Ok(())
                })
            }
            OutputKind::Video(codec) => self.write_video(codec, watch),
            OutputKind::Gif => self.write_gif(watch),
        };
        if let Err(DeliveryError::Io(error)) = written {
            return Err(io::Error::other(format!(
                "cannot write {}: {error}",
                target.path.display()
            ))
            .into());
        }
        written.map(|()| Receipt { name, rays: self.rays })
    }

    /// Renders each frame in the queue, and passes its number, its picture and its stamp to `write`.
    ///
    /// With a GPU, `write` runs on another thread while the next frame renders. On the CPU the two take turns, since no
    /// core is idle, and to overlap them would need the memory of two frames.
    fn for_each_frame(
        &mut self,
        watch: Watch,
        mut write: impl FnMut(u32, &Picture, &str) -> Result<(), DeliveryError> + Send,
    ) -> Result<(), DeliveryError> {
        let mut next = self.render_next(watch)?;
        while let Some((frame, picture)) = next {
            let exposure = Exposure { stops: picture.exposure, peak: picture.peak };
            let (stamp, write) = (self.stamp(frame, Some(exposure)), &mut write);
            let mut write = move || write(frame, &picture, &stamp);
            next = if self.device.is_gpu() && !self.queue.is_empty() {
                thread::scope(|scope| {
                    let writer = thread::Builder::new().spawn_scoped(scope, write)?;
                    let next = self.render_next(watch).map_err(DeliveryError::from);
                    writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(next)
                })?
            } else {
                write()?;
                self.render_next(watch)?
            };
        }
        Ok(())
    }

    /// Renders the next frame in the queue, and returns it with its number.
    fn render_next(&mut self, watch: Watch) -> Result<Option<(u32, Picture)>, RenderError> {
        let Some(frame) = self.queue.pop() else { return Ok(None) };
        let Target { order, keep, .. } = self.target;
        // `keep` is the form of the pixels that the output needs: linear light, or sRGB code values.
        let options =
            Options { keep: *keep, progress: watch.progress, stop: watch.stop, ..order.options() };
        let picture = if self.target.is_film {
            // The renderer can reuse this frame's rays if it knows which frame comes next.
            let upcoming = self.queue.last().copied();
            self.movie.frame(frame, upcoming, options)?
        } else {
            self.movie.still(options)?
        };
        self.rays += picture.rays;
        (watch.seen)(&picture, self.movie.assets())?;
        Ok(Some((frame, picture)))
    }

    /// Writes an ST-map (the sky's UV coordinates that each pixel sees) for each frame, in place of its picture.
    fn write_st_maps(&mut self, watch: Watch) -> Result<(), DeliveryError> {
        while let Some(frame) = self.queue.pop() {
            Options { stop: watch.stop, ..Options::default() }.check_cancelled()?;
            let scene = self.movie.scene(frame).map_err(RenderError::from)?;
            let map = StMap::on(&self.device, &scene, self.target.region)?;
            let stamp = self.target.stamp(&self.provenance, frame);
            still::save_st_map(&map, &stamp, &self.target.destination(frame)?)?;
            self.rays += map.region.size.area();
            (watch.progress)(1.0);
        }
        Ok(())
    }

    /// Writes all frames into one video, at the path that the target gives for frame 1. `Mp4` writes QuickTime files
    /// too.
    fn write_video(&mut self, codec: Codec, watch: Watch) -> Result<(), DeliveryError> {
        let mp4 = Mp4::create(
            &self.target.destination(1)?,
            self.target.region.size,
            self.animation.fps(),
        )?
        .in_codec(codec);
        // 360° metadata states one field of view, so a video whose animation `drives` (changes) it is marked `flat`,
        // and gets none.
        let mut mp4 = if self.animation.drives("camera.fov") { mp4.flat() } else { mp4 };
        self.for_each_frame(watch, |_, picture, _| Ok(mp4.add(picture)?))?;
        Ok(mp4.finish()?)
    }

    fn write_gif(&mut self, watch: Watch) -> Result<(), DeliveryError> {
        let frames = self.target.frames.iter().step_by(self.queue.len().div_ceil(PALETTE_FRAMES));
        let samples: Vec<_> =
            frames.map(|&frame| self.movie.thumbnail(frame)).collect::<Result<_, _>>()?;
        let mut gif = Gif::create(
            &self.target.destination(1)?,
            self.target.region.size,
            self.animation.fps(),
            &samples,
        )?;
        self.for_each_frame(watch, |_, picture, _| Ok(gif.add(picture)?))?;
        Ok(gif.finish()?)
    }
}
