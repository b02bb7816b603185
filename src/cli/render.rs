//! The main job: a scene to a picture, numbered frames or a video.

use std::io;
use std::path::PathBuf;
use std::thread;
use std::time::Instant;

use indicatif::{ProgressBar, ProgressStyle};
use kerr_render::output::{self, Codec, Format, Gif, Mp4};
use kerr_render::raster::Region;
use kerr_render::render::{Device, Keep, Movie, Options, Picks, Picture, Renderer, StMap, Totals};
use kerr_render::scene::{Animation, Scene};
use rayon::prelude::*;

use super::args::RenderArguments;
use super::source::load;
use super::target::{Kind, Target};
use super::{Failure, devices, say};

/// The progress bar's steps to a frame.
pub const TICKS: f64 = 1e6;
/// A GIF's palette is learned from about this many frames.
const PALETTE_FRAMES: usize = 8;

/// A part of a plasma's whole flux that is this small may be only the error of summing it.
const SURVEY_ERROR: f64 = 0.005;

struct Job<'a> {
    arguments: &'a RenderArguments,
    target: &'a Target,
    movie: Movie,
    device: Device,
    keep: Keep,
    /// Whether its pictures are frames of a film, and not the one still of a scene without time.
    is_film: bool,
    provenance: String,
    /// The frames that are left to render, last first.
    queue: Vec<u32>,
    bar: ProgressBar,
    rays: usize,
    /// What the summary calls the output, and what it says of a single picture.
    name: PathBuf,
    remark: String,
}

pub fn run(
    animation: &Animation,
    scene: &Scene,
    arguments: &RenderArguments,
) -> Result<(), Failure> {
    let started = Instant::now();
    let draft = animation.draft();
    let target = Target::new(animation, scene, arguments)?;
    let is_film =
        draft.is_animated() || !matches!(target.kind, Kind::Still(_)) || target.frames != [1];
    if is_film {
        animation.check_frames(&target.frames)?;
    }
    target.prepare()?;
    let assets = load(draft, scene)?;
    let pictures = if matches!(target.kind, Kind::Still(_)) { 1 } else { animation.frames() };
    let device = devices::choose(arguments.device, scene, &assets, pictures)?;
    let movie = Movie::new(animation, assets).on(&device);
    let mut job = Job {
        arguments,
        target: &target,
        movie: if target.format() == Some(Format::Exr) { movie.with_one_exposure() } else { movie },
        device,
        keep: match (target.kind, target.format()) {
            (Kind::Video(codec), _) => codec.keep(),
            (_, Some(Format::Exr | Format::Fits | Format::Svg)) => Keep::Light,
            (_, Some(Format::Png | Format::Ppm)) => Keep::Codes { deep: scene.film.deep },
            (_, Some(Format::Jpeg) | None) => Keep::Codes { deep: false },
        },
        is_film,
        provenance: draft.provenance(),
        queue: Vec::new(),
        bar: ProgressBar::hidden(),
        rays: 0,
        name: target.path.clone(),
        remark: String::new(),
    };
    job.queue =
        target.frames.par_iter().rev().copied().filter(|&frame| !job.is_done(frame)).collect();
    let count = job.queue.len();
    job.bar = progress_bar(count, arguments.quiet);

    let written = match target.kind {
        _ if arguments.st_map => job.st_maps(),
        Kind::Still(format) | Kind::Sequence(format) => job.stills(format),
        Kind::Video(codec) => job.video(animation, codec),
        Kind::Gif => job.gif(animation.fps()),
    };
    job.bar.finish_and_clear();
    if let Err(Failure::Io(error)) = written {
        return Err(
            io::Error::other(format!("cannot write {}: {error}", target.path.display())).into()
        );
    }
    written?;
    if !arguments.quiet {
        say(format!("{}, {:.2} s", job.summary(count), started.elapsed().as_secs_f64()));
    }
    Ok(())
}

impl Job<'_> {
    fn is_done(&self, frame: u32) -> bool {
        self.arguments.resume && output::holds_scene(&self.target.file(frame), &self.stamp(frame))
    }

    /// All that decides a file's pixels, as the text that is stored in it.
    fn stamp(&self, frame: u32) -> String {
        let RenderArguments { layers, st_map, region, .. } = *self.arguments;
        let options = [
            self.is_film.then(|| format!(" --frames {frame}")),
            region.map(|Region { left, top, size }| {
                format!(" --region {left},{top},{}x{}", size.width, size.height)
            }),
            layers.map(|picks| format!(" --layers={picks}")),
            st_map.then(|| " --st-map".into()),
        ];
        let options: String = options.into_iter().flatten().collect();
        if options.is_empty() {
            self.provenance.clone()
        } else {
            format!("{}\n# Rendered with{options}\n", self.provenance)
        }
    }

    /// Renders each frame in the queue, and gives it to a closure with its number and its stamp. That runs while a GPU
    /// renders the next. The CPU has no cores to spare for it, and would need the memory of two frames.
    fn each(
        &mut self,
        mut write: impl FnMut(u32, &Picture, &str) -> Result<(), Failure> + Send,
    ) -> Result<(), Failure> {
        let mut next = self.next()?;
        while let Some((frame, picture)) = next {
            let (stamp, write) = (self.stamp(frame), &mut write);
            let mut write = move || write(frame, &picture, &stamp);
            next = if self.device.is_gpu() && !self.queue.is_empty() {
                thread::scope(|scope| {
                    let writer = thread::Builder::new().spawn_scoped(scope, write)?;
                    let next = self.next();
                    writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(next)
                })?
            } else {
                write()?;
                self.next()?
            };
        }
        Ok(())
    }

    fn tell_of_device(&self) {
        if let Some(notice) = self.device.notice() {
            self.bar.suspend(|| say(format!("warning: {notice}")));
        }
    }

    /// Renders the next frame in the queue, and returns it with its number.
    fn next(&mut self) -> Result<Option<(u32, Picture)>, Failure> {
        let Some(frame) = self.queue.pop() else { return Ok(None) };
        let options = Options {
            region: self.arguments.region,
            layers: self.arguments.layers.is_some(),
            picks: self.arguments.layers.unwrap_or(Picks::ALL),
            keep: self.keep,
            progress: &|part| self.bar.inc((part * TICKS) as u64),
            stop: None,
        };
        let picture = if self.is_film {
            self.movie.frame(frame, self.queue.last().copied(), options)?
        } else {
            self.movie.still(options)?
        };
        self.tell_of_device();
        self.rays += picture.rays;
        if matches!(self.target.kind, Kind::Still(_)) && !self.arguments.quiet {
            self.remark = self.remark(&picture)?;
        }
        Ok(Some((frame, picture)))
    }

    fn remark(&self, picture: &Picture) -> Result<String, Failure> {
        let Some(radio) = &picture.radio else {
            return Ok(format!(", exposure {:+.2} stops", picture.exposure));
        };
        let inside = radio.total_flux();
        let whole = Renderer::new(&radio.scene, self.movie.assets())
            .whole_flux_around(picture.region, inside)?
            .unwrap_or(inside);
        let flux = if whole - inside > SURVEY_ERROR * whole {
            let part = if self.arguments.region.is_some() { "region" } else { "frame" };
            format!(
                ", flux {} Jy in the {part} and {} Jy outside it",
                significant(inside, 5),
                significant(whole - inside, 2)
            )
        } else {
            format!(", total flux {} Jy", significant(inside, 5))
        };
        let (degree, angle) = Totals { stokes: radio.total_stokes(), ..Totals::default() }.linear();
        let linear = radio
            .polarization
            .as_ref()
            .map(|_| format!(", {:.2}% polarized at {angle:.1}°", 100.0 * degree));
        let unit = radio.mass_unit.map(|grams| format!(", mass unit {grams:.4e} g"));
        Ok([Some(flux), linear, unit].into_iter().flatten().collect())
    }

    fn stills(&mut self, format: Format) -> Result<(), Failure> {
        let (target, mut name) = (self.target, PathBuf::new());
        self.each(|frame, picture, stamp| {
            name = output::save(picture, stamp, format, &target.destination(frame)?)?;
            Ok(())
        })?;
        if self.arguments.output.is_none() {
            self.name = name;
        }
        Ok(())
    }

    fn st_maps(&mut self) -> Result<(), Failure> {
        while let Some(frame) = self.queue.pop() {
            let map = StMap::on(&self.device, &self.movie.scene(frame)?, self.target.region)?;
            self.tell_of_device();
            output::save_st_map(&map, &self.stamp(frame), &self.target.destination(frame)?)?;
            self.rays += map.region.size.area();
            self.bar.inc(TICKS as u64);
        }
        Ok(())
    }

    fn video(&mut self, animation: &Animation, codec: Codec) -> Result<(), Failure> {
        let mp4 =
            Mp4::create(&self.target.destination(1)?, self.target.region.size, animation.fps())?
                .in_codec(codec);
        let mut mp4 = if animation.drives("camera.fov") { mp4.flat() } else { mp4 };
        self.each(|_, picture, _| Ok(mp4.add(picture)?))?;
        Ok(mp4.finish()?)
    }

    fn gif(&mut self, fps: f64) -> Result<(), Failure> {
        let frames = self.target.frames.iter().step_by(self.queue.len().div_ceil(PALETTE_FRAMES));
        let samples: Vec<_> =
            frames.map(|&frame| self.movie.thumbnail(frame)).collect::<Result<_, _>>()?;
        let mut gif =
            Gif::create(&self.target.destination(1)?, self.target.region.size, fps, &samples)?;
        self.each(|_, picture, _| Ok(gif.add(picture)?))?;
        Ok(gif.finish()?)
    }

    fn summary(&self, rendered: usize) -> String {
        let Target { region, frames, kind, .. } = self.target;
        let rays = self.rays as f64 / 1e6;
        let detail = match (kind, frames.len() - rendered) {
            (Kind::Still(_), 0) => self.remark.clone(),
            (Kind::Video(codec), _) => format!(", {rendered} frames of {}", codec.name()),
            (_, 0) => format!(", {rendered} frames"),
            (_, kept) => format!(", {rendered} frames rendered and {kept} already finished"),
        };
        format!(
            "{}: {}{detail}, {rays:.2} million rays on {}",
            self.name.display(),
            region.size,
            self.device.name()
        )
    }
}

/// A number to some significant digits.
fn significant(value: f64, digits: u8) -> String {
    let decimals = if value > 0.0 {
        (f64::from(digits) - 1.0 - value.log10().floor()).clamp(0.0, 60.0)
    } else {
        0.0
    };
    format!("{value:.*}", decimals as usize)
}

/// One bar for all the frames, with the time left. It draws only on a terminal.
pub fn progress_bar(frames: usize, quiet: bool) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%, {eta} left");
    let bar = if quiet {
        ProgressBar::hidden()
    } else {
        ProgressBar::new((frames as f64 * TICKS) as u64)
    };
    bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
