//! Filling an order: each frame is rendered, and goes to its file or into a video.

pub(crate) mod frame_list;
pub(crate) mod target;

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::{io, thread};

use rayon::prelude::*;

use super::{Codec, DeliveryError, Format, Gif, Mp4, Target, still};
use crate::assets::Assets;
use crate::render::{Device, Movie, Options, Picture, RenderError, StMap};
use crate::scene::Animation;
use target::OutputKind;

/// A GIF's palette is learned from about this many frames.
const PALETTE_FRAMES: usize = 8;

/// The work that is left on a [`Target`].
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
    movie: Movie,
    device: Device,
    provenance: String,
    /// The frames that are left to render, last first.
    queue: Vec<u32>,
    rays: usize,
}

/// What follows a delivery while it runs.
#[derive(Clone, Copy)]
pub struct Watch<'a> {
    /// Is called, from any thread, with each part of a frame that is finished.
    pub progress: &'a (dyn Fn(f64) + Sync),
    /// Is shown each picture before it is written, with the assets that it was made from.
    pub seen: &'a dyn Fn(&Picture, &Assets) -> Result<(), RenderError>,
    /// Once this is set, the delivery soon ends, and leaves no unfinished file.
    pub stop: Option<&'a AtomicBool>,
}

impl Default for Watch<'_> {
    fn default() -> Self {
        Self { progress: &|_| {}, seen: &|_, _| Ok(()), stop: None }
    }
}

/// What a delivery has done.
pub struct Receipt {
    /// The name that was asked for, or else the one that the file got.
    pub name: PathBuf,
    /// How many rays were traced.
    pub rays: usize,
}

impl<'a> Delivery<'a> {
    /// Its files will hold the scene's [`provenance`](crate::scene::Draft::provenance).
    pub fn new(
        target: &'a Target,
        animation: &'a Animation,
        assets: Assets,
        device: &Device,
        provenance: String,
    ) -> Self {
        let movie = Movie::new(animation, assets).on(device);
        let movie =
            if target.format() == Some(Format::Exr) { movie.with_one_exposure() } else { movie };
        let is_done = |frame: u32| {
            target.order.resume
                && still::holds_scene(&target.frame_path(frame), &target.stamp(&provenance, frame))
        };
        let queue =
            target.frames.par_iter().rev().copied().filter(|&frame| !is_done(frame)).collect();
        Self { target, animation, movie, device: device.clone(), provenance, queue, rays: 0 }
    }

    /// How many frames it will render.
    pub fn frames(&self) -> usize {
        self.queue.len()
    }

    /// How many of those would replace a file that an order to resume has found to be unfinished, or of another scene.
    pub fn stale(&self) -> usize {
        self.queue
            .iter()
            .filter(|&&frame| self.target.order.resume && self.target.frame_path(frame).exists())
            .count()
    }

    /// Renders and writes them.
    pub fn run(mut self, watch: Watch) -> Result<Receipt, DeliveryError> {
        let (target, mut name) = (self.target, self.target.path.clone());
        let written = match target.kind {
            _ if target.order.st_map => self.write_st_maps(watch),
            OutputKind::Still(format) | OutputKind::Sequence(format) => {
                self.for_each_frame(watch, |frame, picture, stamp| {
                    let given = still::save(picture, stamp, format, &target.destination(frame)?)?;
                    if target.order.output.is_none() {
                        name = given;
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

    /// Renders each frame in the queue, and gives it to a closure with its number and its stamp. That runs while a GPU
    /// renders the next. The CPU has no cores to spare for it, and would need the memory of two frames.
    fn for_each_frame(
        &mut self,
        watch: Watch,
        mut write: impl FnMut(u32, &Picture, &str) -> Result<(), DeliveryError> + Send,
    ) -> Result<(), DeliveryError> {
        let mut next = self.render_next(watch)?;
        while let Some((frame, picture)) = next {
            let (stamp, write) = (self.target.stamp(&self.provenance, frame), &mut write);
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
        let options =
            Options { keep: *keep, progress: watch.progress, stop: watch.stop, ..order.options() };
        let picture = if self.target.is_film {
            self.movie.frame(frame, self.queue.last().copied(), options)?
        } else {
            self.movie.still(options)?
        };
        self.rays += picture.rays;
        (watch.seen)(&picture, self.movie.assets())?;
        Ok(Some((frame, picture)))
    }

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

    fn write_video(&mut self, codec: Codec, watch: Watch) -> Result<(), DeliveryError> {
        let mp4 = Mp4::create(
            &self.target.destination(1)?,
            self.target.region.size,
            self.animation.fps(),
        )?
        .in_codec(codec);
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
