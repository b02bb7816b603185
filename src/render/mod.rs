//! The pipeline from end to end: tiles are traced and shaded on all threads, and the film develops
//! the result. A picture's bytes do not depend on how many threads there are.

mod movie;
mod picture;
mod radio;
mod shutter;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

pub use movie::{Movie, MovieError};
pub use picture::Picture;
pub use radio::Radio;
pub use shutter::Shutter;

use crate::beams::{Sampling, Tile};
use crate::camera::Projection;
use crate::color::Linear;
use crate::film;
use crate::raster::{Border, OutOfMemory, Raster, Region, Resampled, Size};
use crate::scene::Scene;
use crate::shade::{Assets, Passes};
use crate::trace::{Optics, Tracer};
use shutter::Exposure;

/// About how many pixels the exposure is metered on, whatever the picture's size.
const PROBE_PIXELS: usize = 4096;

/// A crop needs the glare from the rest of the frame. That is rendered in full within this part of
/// the frame's width, and beyond it, where only the widest halos reach from, with this many pixels.
const GLARE_MARGIN: f64 = 0.06;
const BACKDROP_PIXELS: usize = 1 << 17;

/// What is wanted of a render, besides the picture of its scene.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// A crop, which must be within the frame.
    pub region: Option<Region>,
    /// Whether the picture keeps its [`Passes`].
    pub passes: bool,
    /// Is called, from any thread, with the part of the picture that each finished tile was.
    pub progress: &'a (dyn Fn(f64) + Sync),
    /// Once this is set all tiles are skipped, and what is returned is incomplete.
    pub stop: Option<&'a AtomicBool>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { region: None, passes: false, progress: &|_| {}, stop: None }
    }
}

/// Renders a scene.
#[derive(Clone, Copy)]
pub struct Renderer<'a> {
    scene: &'a Scene,
    shutter: Option<&'a Shutter>,
    assets: &'a Assets,
    options: Options<'a>,
}

/// The traced beams of a picture, kept to be shaded again with another look.
#[derive(Debug)]
pub struct BeamMap {
    optics: Optics,
    sampling: Sampling,
    /// The passes of each tile. One that was not needed has none.
    tiles: Vec<Vec<Tile>>,
}

impl BeamMap {
    /// How many rays were traced for it.
    pub fn rays(&self) -> usize {
        self.tiles.iter().flatten().map(|tile| tile.rays).sum()
    }

    /// Whether these are the beams of a scene.
    pub fn serves(&self, scene: &Scene) -> bool {
        self.optics == scene.optics && self.sampling == scene.sampling
    }
}

impl<'a> Renderer<'a> {
    /// A renderer for a scene, whose textures and stars are in `assets`.
    pub fn new(scene: &'a Scene, assets: &'a Assets) -> Self {
        Self { scene, shutter: None, assets, options: Options::default() }
    }

    /// A renderer that blurs the motion in an exposure.
    pub fn blurred(shutter: &'a Shutter, assets: &'a Assets) -> Self {
        Self { shutter: Some(shutter), ..Self::new(shutter.middle(), assets) }
    }

    /// The same, with other options.
    pub fn with(self, options: Options<'a>) -> Self {
        Self { options, ..self }
    }

    /// Traces, shades and develops the picture. Each tile's rays are dropped once it is shaded.
    pub fn render(&self) -> Result<Picture, OutOfMemory> {
        self.develop(None, self.exposure())
    }

    /// Traces the scene's beams, to be kept. There are none to keep in a scene with a volume, whose
    /// light is gathered as it is traced.
    pub fn trace(&self) -> BeamMap {
        let Scene { optics, sampling, .. } = self.scene;
        let tracer = Tracer::new(optics);
        let needed = self.needed();
        let trace = |region: Region| {
            let passes = self
                .passes()
                .take_while(|_| optics.volume.is_none() && region.overlap(needed).is_some());
            passes.map(|pass| Tile::trace(&tracer, region, *sampling, pass)).collect()
        };
        let tiles = tiles(optics.size).into_par_iter().with_max_len(1).map(trace).collect();
        BeamMap { optics: optics.clone(), sampling: *sampling, tiles }
    }

    /// The scene's exposure in stops: its own, or else metered on a small picture of fixed size.
    pub fn exposure(&self) -> f64 {
        let metered = || {
            let probe = Scene { sampling: Sampling::Quick, ..self.scene.with_pixels(PROBE_PIXELS) };
            let exposure = Exposure::new(&probe, None, self.assets);
            let Optics { camera, size, .. } = &probe.optics;
            let meter_tile = |region: Region| {
                let mut pixels = vec![Passes::default(); region.size.area()];
                exposure.light(region, probe.sampling, 0, None, &mut pixels);
                let covered = pixels
                    .into_iter()
                    .zip(region.pixels())
                    .filter(|(_, at)| camera.placement().projection.covers(*size, *at));
                covered.map(|(pixel, _)| [pixel.disk, pixel.sky + pixel.stars]).collect::<Vec<_>>()
            };
            let tiles: Vec<_> = tiles(*size).into_par_iter().map(meter_tile).collect();
            film::meter(tiles.into_iter().flatten())
        };
        self.scene.film.exposure.unwrap_or_else(metered) + self.scene.film.compensation
    }

    /// Makes the picture at an exposure, from kept beams if they serve the scene.
    pub fn develop(&self, kept: Option<&BeamMap>, exposure: f64) -> Result<Picture, OutOfMemory> {
        let mut picture = self.expose(kept.filter(|map| map.serves(self.scene)), exposure)?;
        self.scene.film.veil(&mut picture.light, picture.projection)?;
        if let Some(region) = self.options.region {
            picture.light = picture.light.crop(region)?;
        }
        Ok(picture)
    }

    /// The whole frame's exposed light, and the passes of the part that is wanted.
    fn expose(&self, kept: Option<&BeamMap>, stops: f64) -> Result<Picture, OutOfMemory> {
        let Scene { optics, sampling, film, .. } = self.scene;
        let frame = optics.size;
        let projection = optics.camera.placement().projection;
        let wanted = self.options.region.unwrap_or(Region::whole(frame));
        let needed = self.needed();
        let passes = self.options.passes.then(|| Raster::new(wanted.size)).transpose()?;
        let intensity = self.scene.look.plasma.map(|_| Raster::new(frame)).transpose()?;
        let canvas = Mutex::new((self.backdrop(stops)?, passes, intensity));
        let rays = AtomicUsize::new(0);
        let exposure = Exposure::new(self.scene, self.shutter, self.assets);
        let gain = film.gain(stops);

        tiles(frame).into_par_iter().enumerate().with_max_len(1).for_each(|(index, region)| {
            let Some(part) = region.overlap(needed) else { return };
            let mut pixels = vec![Passes::default(); region.size.area()];
            for pass in self.passes() {
                let kept = kept.and_then(|map| map.tiles[index].get(pass as usize));
                rays.fetch_add(
                    exposure.light(region, *sampling, pass, kept, &mut pixels),
                    Ordering::Relaxed,
                );
            }
            if matches!(projection, Projection::Fisheye(_)) {
                let outside = pixels
                    .iter_mut()
                    .zip(region.pixels())
                    .filter(|(_, at)| !projection.covers(frame, *at));
                outside.for_each(|(pixel, _)| *pixel = Passes::default());
            }
            let (light, passes, intensity) =
                &mut *canvas.lock().unwrap_or_else(PoisonError::into_inner);
            light.paste(Region::whole(frame), region, &pixels, |pixel| {
                film::expose(pixel.total(), gain)
            });
            passes.iter_mut().for_each(|passes| {
                passes.paste(wanted, region, &pixels, |pixel| {
                    pixel.map(|light| film::expose(light, gain))
                })
            });
            let radio = |pixel: &Passes| Linear::rgb(pixel.radio(), 0.0, 0.0);
            intensity.iter_mut().for_each(|intensity| {
                intensity.paste(Region::whole(frame), region, &pixels, radio)
            });
            (self.options.progress)(part.size.area() as f64 / needed.size.area() as f64);
        });

        let (light, passes, intensity) =
            canvas.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut picture = Picture {
            light,
            passes,
            radio: None,
            region: wanted,
            frame,
            projection,
            film: *film,
            exposure: stops,
            rays: rays.into_inner(),
        };
        intensity
            .map_or(Ok(()), |intensity| radio::develop(intensity, self.scene, &mut picture))?;
        Ok(picture)
    }

    /// The passes of a tile that are still wanted.
    fn passes(&self) -> impl Iterator<Item = u32> {
        let stopped = || self.options.stop.is_some_and(|stop| stop.load(Ordering::Relaxed));
        (0..self.scene.sampling.passes()).take_while(move |_| !stopped())
    }

    /// The part of the frame that must be rendered in full. A plasma's colors depend on all of it.
    fn needed(&self) -> Region {
        let frame = self.scene.optics.size;
        let projection = self.scene.optics.camera.placement().projection;
        match self.options.region.filter(|_| self.scene.look.plasma.is_none()) {
            Some(region) if self.scene.film.glare == 0.0 => region,
            Some(region) if frame.area() > 4 * BACKDROP_PIXELS && !projection.goes_all_around() => {
                region.grown((GLARE_MARGIN * frame.width as f64) as usize, frame)
            }
            _ => Region::whole(frame),
        }
    }

    /// What the tiles are painted over: nothing, or a rough picture if glare must come from it.
    fn backdrop(&self, stops: f64) -> Result<Raster<Linear>, OutOfMemory> {
        let frame = self.scene.optics.size;
        if self.scene.film.glare == 0.0 || self.needed().size == frame {
            return Raster::new(frame);
        }
        let rough = Scene { sampling: Sampling::Auto, ..self.scene.with_pixels(BACKDROP_PIXELS) };
        Resampled::new(
            &Renderer::new(&rough, self.assets).expose(None, stops)?.light,
            frame,
            Border::Mirror,
        )
        .to_raster()
    }
}

/// The tiles of a picture. With its apron a tile is a whole number of SIMD vectors wide, and a
/// small picture has small ones so that every thread gets some.
fn tiles(size: Size) -> Vec<Region> {
    let side = if size.area() < 1 << 17 { 30 } else { 62 };
    let spans = |length: usize| {
        (0..length).step_by(side).map(move |start| (start, side.min(length - start)))
    };
    let row = |(top, height)| {
        spans(size.width).map(move |(left, width)| Region {
            left,
            top,
            size: Size { width, height },
        })
    };
    spans(size.height).flat_map(row).collect()
}
