//! The main job: a scene to a picture, numbered frames or a video.

use std::io;
use std::time::Instant;

use indicatif::{ProgressBar, ProgressStyle};
use kerr_render::InstructionSet;
use kerr_render::output::{self, Format, Gif, Mp4, Still};
use kerr_render::raster::Region;
use kerr_render::render::{Movie, Options, Picture, Renderer};
use kerr_render::scene::{Animation, Scene};
use kerr_render::shade::Assets;
use rayon::prelude::*;

use super::args::RenderArguments;
use super::target::{Kind, Target};
use super::{Failure, check_frames, clean_up_on_interrupt, load, say};

/// The progress bar's steps to a frame.
const TICKS: f64 = 1e6;

struct Job<'a> {
    animation: &'a Animation,
    arguments: &'a RenderArguments,
    target: &'a Target,
    assets: Assets,
    movie: Movie<'a>,
    bar: ProgressBar,
    /// Whether its pictures are frames of a film, and not the one still of a scene without time.
    is_film: bool,
    provenance: String,
    rays: usize,
    /// What the summary says of a single picture.
    remark: String,
}

pub fn run(
    animation: &Animation,
    scene: &Scene,
    arguments: &RenderArguments,
) -> Result<(), Failure> {
    let started = Instant::now();
    let draft = animation.draft();
    clean_up_on_interrupt();
    let target = Target::new(animation, scene, arguments)?;
    let is_film =
        draft.is_animated() || !matches!(target.kind, Kind::Still(_)) || target.frames != [1];
    if is_film {
        check_frames(animation, &target.frames)?;
    }
    target.prepare()?;
    let create = || {
        Mp4::create(&target.destination(1)?, target.size, animation.fps()).map_err(Failure::from)
    };
    let mp4 = (target.kind == Kind::Mp4).then(create).transpose()?;
    let assets = load(draft, scene)?;
    let mut job = Job {
        movie: Movie::new(animation, assets.clone()),
        bar: ProgressBar::hidden(),
        provenance: draft.provenance(),
        target: &target,
        animation,
        arguments,
        assets,
        is_film,
        rays: 0,
        remark: String::new(),
    };

    let finished = |frame: u32| {
        arguments.resume && output::holds_scene(&target.file(frame), &job.stamp(frame))
    };
    let frames: Vec<u32> =
        target.frames.par_iter().copied().filter(|&frame| !finished(frame)).collect();
    job.bar = progress_bar(frames.len(), arguments.quiet);
    let written = match (mp4, target.format()) {
        (_, Some(format)) => job.stills(&frames, format),
        (Some(mut mp4), _) => {
            job.each(&frames, |picture| mp4.add(picture)).and_then(|()| Ok(mp4.finish()?))
        }
        (None, None) => job.gif(&frames),
    };
    job.bar.finish_and_clear();
    written.map_err(|failure| match failure {
        Failure::Io(error) => {
            io::Error::other(format!("cannot write {}: {error}", target.path.display())).into()
        }
        other => other,
    })?;
    if !arguments.quiet {
        say(&format!("{}, {:.2} s", job.summary(frames.len()), started.elapsed().as_secs_f64()));
    }
    Ok(())
}

impl Job<'_> {
    /// All that decides a file's pixels, as the text that is stored in it.
    fn stamp(&self, frame: u32) -> String {
        let RenderArguments { layers, st_map, region, .. } = *self.arguments;
        let options = [
            self.is_film.then(|| format!(" --frames {frame}")),
            region.map(|Region { left, top, size }| {
                format!(" --region {left},{top},{}x{}", size.width, size.height)
            }),
            layers.then(|| " --layers".into()),
            st_map.then(|| " --st-map".into()),
        ];
        let options: String = options.into_iter().flatten().collect();
        if options.is_empty() {
            self.provenance.clone()
        } else {
            format!("{}\n# Rendered with{options}\n", self.provenance)
        }
    }

    fn picture(&mut self, frame: u32, next: Option<u32>) -> Result<Picture, Failure> {
        let progress = |part: f64| self.bar.inc((part * TICKS) as u64);
        let options = Options {
            region: self.arguments.region,
            passes: self.arguments.layers,
            progress: &progress,
            stop: None,
        };
        let picture = match self.is_film {
            true => self.movie.frame(frame, next, options)?,
            false => {
                Renderer::new(&self.movie.scene(frame)?, &self.assets).with(options).render()?
            }
        };
        self.rays += picture.rays;
        self.remark = match &picture.radio {
            Some(radio) => format!(", total flux {} Jy", significant(radio.total_flux())),
            None => format!(", exposure {:+.2} stops", picture.exposure),
        };
        Ok(picture)
    }

    fn each(
        &mut self,
        frames: &[u32],
        mut add: impl FnMut(&Picture) -> io::Result<()>,
    ) -> Result<(), Failure> {
        frames.iter().enumerate().try_for_each(|(index, &frame)| {
            Ok(add(&self.picture(frame, frames.get(index + 1).copied())?)?)
        })
    }

    fn stills(&mut self, frames: &[u32], format: Format) -> Result<(), Failure> {
        for (index, &frame) in frames.iter().enumerate() {
            let destination = self.target.destination(frame)?;
            let stamp = self.stamp(frame);
            let scene = self.movie.scene(frame)?;
            let region = self.arguments.region.unwrap_or(Region::whole(scene.optics.size));
            if self.arguments.st_map {
                output::save_st_map(&scene, region, &stamp, &destination)?;
                self.rays += region.size.area();
                self.bar.inc(TICKS as u64);
                continue;
            }
            let picture = self.picture(frame, frames.get(index + 1).copied())?;
            let fates = self
                .arguments
                .layers
                .then(|| output::fates(&scene, region, InstructionSet::best()))
                .transpose()?;
            Still { picture: &picture, scene: &stamp, fates: fates.as_ref() }
                .save(format, &destination)?;
        }
        Ok(())
    }

    fn gif(&mut self, frames: &[u32]) -> Result<(), Failure> {
        let moments = frames
            .iter()
            .step_by(frames.len().div_ceil(8))
            .map(|&frame| self.animation.shutter(frame)[0]);
        let samples =
            moments.map(|seconds| self.movie.thumbnail(seconds)).collect::<Result<Vec<_>, _>>()?;
        let mut gif = Gif::create(
            &self.target.destination(1)?,
            self.target.size,
            self.animation.fps(),
            &samples,
        )?;
        self.each(frames, |picture| gif.add(picture))?;
        Ok(gif.finish()?)
    }

    fn summary(&self, rendered: usize) -> String {
        let Target { path, size, frames, kind, .. } = self.target;
        let rays = self.rays as f64 / 1e6;
        let detail = match (kind, frames.len() - rendered) {
            (Kind::Still(_), 0) => self.remark.clone(),
            (_, 0) => format!(", {rendered} frames"),
            (_, kept) => format!(", {rendered} frames rendered and {kept} already finished"),
        };
        format!(
            "{}: {} × {}{detail}, {rays:.2} million rays",
            path.display(),
            size.width,
            size.height
        )
    }
}

/// A number to five significant digits.
fn significant(value: f64) -> String {
    let decimals = if value > 0.0 { (4.0 - value.log10().floor()).clamp(0.0, 60.0) } else { 0.0 };
    format!("{value:.*}", decimals as usize)
}

/// One bar for all the frames, with the time left. It draws only on a terminal.
fn progress_bar(frames: usize, quiet: bool) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%, {eta} left");
    let bar = if quiet {
        ProgressBar::hidden()
    } else {
        ProgressBar::new((frames as f64 * TICKS) as u64)
    };
    bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
