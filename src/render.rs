//! The pipeline from end to end: tiles are traced and shaded on all threads, and the film develops
//! the result. A picture's bytes do not depend on how many threads there are.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use rayon::prelude::*;

use crate::beams::{Region, Sampling, Tile};
use crate::camera::Size;
use crate::color::Linear;
use crate::film::{self, Film};
use crate::raster::{OutOfMemory, Raster};
use crate::scene::Scene;
use crate::shade::{Assets, Passes, Shader};
use crate::trace::{Optics, Tracer};

/// About how many pixels the exposure is metered on, whatever the picture's size.
const PROBE_PIXELS: f64 = 4096.0;

/// A developed picture.
#[derive(Clone, Debug)]
pub struct Picture {
    /// Its light, after exposure, white balance and glare, and before the tone map.
    pub light: Raster<Linear>,
    /// The film that it is on.
    pub film: Film,
    /// The exposure that it got, in stops.
    pub exposure: f64,
    /// How many rays were traced for it.
    pub rays: usize,
}

impl Picture {
    /// Its tone-mapped sRGB codes, row by row: a byte to a channel, or if `deep` two with the high
    /// one first.
    pub fn to_srgb(&self, deep: bool) -> Result<Vec<u8>, OutOfMemory> {
        let (size, each) = (self.light.size(), if deep { 6 } else { 3 });
        let mut bytes = OutOfMemory::reserve(size, each)?;
        bytes.resize(size.area() * each, 0);
        bytes.par_chunks_mut(size.width * each).enumerate().for_each(|(row, bytes)| {
            let colors = self.film.tone_map.apply(self.light.row(row));
            for (col, (bytes, color)) in bytes.chunks_exact_mut(each).zip(colors).enumerate() {
                let place = self.film.dither.then_some([col, row]);
                if deep {
                    bytes.copy_from_slice(
                        film::quantize(color, u16::MAX, place).map(u16::to_be_bytes).as_flattened(),
                    );
                } else {
                    bytes.copy_from_slice(
                        &film::quantize(color, u8::MAX.into(), place).map(|code| code as u8),
                    );
                }
            }
        });
        Ok(bytes)
    }
}

/// Renders a scene.
#[derive(Clone, Copy)]
pub struct Renderer<'a> {
    scene: &'a Scene,
    assets: &'a Assets,
    progress: &'a (dyn Fn(usize) + Sync),
    stop: &'a AtomicBool,
}

/// The traced beams of a whole picture, kept to be shaded again with another look.
#[derive(Debug)]
pub struct BeamMap {
    optics: Optics,
    sampling: Sampling,
    tiles: Vec<Vec<Tile>>,
}

impl BeamMap {
    /// Whether these are the beams of a scene.
    pub fn serves(&self, scene: &Scene) -> bool {
        let complete =
            self.tiles.iter().all(|passes| passes.len() == self.sampling.passes() as usize);
        complete && self.optics == scene.optics && self.sampling == scene.sampling
    }
}

impl<'a> Renderer<'a> {
    /// A renderer for a scene, whose textures and stars are in `assets`.
    pub fn new(scene: &'a Scene, assets: &'a Assets) -> Self {
        static NEVER: AtomicBool = AtomicBool::new(false);
        Self { scene, assets, progress: &|_| {}, stop: &NEVER }
    }

    /// Calls `progress`, from any thread, with the number of pixels in each tile that is finished.
    pub fn on_progress(self, progress: &'a (dyn Fn(usize) + Sync)) -> Self {
        Self { progress, ..self }
    }

    /// Skips all tiles once `stop` is set. What is then returned is incomplete.
    pub fn until(self, stop: &'a AtomicBool) -> Self {
        Self { stop, ..self }
    }

    /// The passes of a tile that are still wanted.
    fn passes(&self) -> impl Iterator<Item = u32> {
        (0..self.scene.sampling.passes()).take_while(|_| !self.stop.load(Ordering::Relaxed))
    }

    /// Traces the scene's beams, to be kept.
    pub fn trace(&self) -> BeamMap {
        let Scene { optics, sampling, .. } = self.scene;
        let tracer = Tracer::new(optics);
        let trace = |region| {
            self.passes().map(|pass| Tile::trace(&tracer, region, *sampling, pass)).collect()
        };
        let tiles = tiles(optics.size).into_par_iter().with_max_len(1).map(trace).collect();
        BeamMap { optics: optics.clone(), sampling: *sampling, tiles }
    }

    /// Traces, shades and develops the picture. Each tile's rays are dropped once it is shaded.
    pub fn render(&self) -> Result<Picture, OutOfMemory> {
        self.develop(None, self.exposure())
    }

    /// The scene's exposure in stops: its own, or else metered on a small picture of fixed size.
    pub fn exposure(&self) -> f64 {
        let Scene { optics, look, film, .. } = self.scene;
        let metered = || {
            let aspect = optics.size.width as f64 / optics.size.height as f64;
            let [width, height] =
                [aspect, 1.0 / aspect].map(|ratio| (PROBE_PIXELS * ratio).sqrt().ceil() as usize);
            let probe = Optics { size: Size { width, height }, ..optics.clone() };
            let (tracer, shader) = (Tracer::new(&probe), Shader::new(&probe, look, self.assets));
            let meter_tile = |region: Region| {
                let mut pixels = vec![Passes::default(); region.size.area()];
                shader.shade(&Tile::trace(&tracer, region, Sampling::Quick, 0), &mut pixels);
                let covered = |(_, at): &(Passes, _)| {
                    probe.camera.placement().projection.covers(probe.size, *at)
                };
                let pixels = pixels.into_iter().zip(region.pixels()).filter(covered);
                pixels.map(|(pixel, _)| [pixel.disk, pixel.sky + pixel.stars]).collect::<Vec<_>>()
            };
            let tiles: Vec<_> = tiles(probe.size).into_par_iter().map(meter_tile).collect();
            film::meter(tiles.into_iter().flatten())
        };
        film.exposure.unwrap_or_else(metered) + film.compensation
    }

    /// Makes the picture at an exposure, from kept beams if they serve the scene.
    pub fn develop(&self, kept: Option<&BeamMap>, exposure: f64) -> Result<Picture, OutOfMemory> {
        let Scene { optics, sampling, look, film, .. } = self.scene;
        let kept = kept.filter(|map| map.serves(self.scene));
        let (tracer, shader) = (Tracer::new(optics), Shader::new(optics, look, self.assets));
        let (light, rays) = (Mutex::new(Raster::new(optics.size)?), AtomicUsize::new(0));
        let gain = film.gain(exposure);

        tiles(optics.size).into_par_iter().enumerate().with_max_len(1).for_each(
            |(index, region)| {
                let mut pixels = vec![Passes::default(); region.size.area()];
                for pass in self.passes() {
                    if let Some(map) = kept {
                        shader.shade(&map.tiles[index][pass as usize], &mut pixels);
                    } else {
                        let tile = Tile::trace(&tracer, region, *sampling, pass);
                        rays.fetch_add(tile.rays, Ordering::Relaxed);
                        shader.shade(&tile, &mut pixels);
                    }
                }
                // The limit keeps the glare's sums finite.
                let exposed = |pixel: &Passes| {
                    (pixel.total() * gain).map(|channel| channel.clamp(-1e30, 1e30))
                };
                if let Ok(mut light) = light.lock() {
                    paste(&mut light, region, pixels.iter().map(exposed));
                }
                (self.progress)(region.size.area());
            },
        );

        let mut light = light.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner());
        film.veil(&mut light, optics.camera.placement().projection)?;
        Ok(Picture { light, film: *film, exposure, rays: rays.into_inner() })
    }
}

fn paste<T: Copy + Default + Send + Sync>(
    raster: &mut Raster<T>,
    region: Region,
    mut values: impl Iterator<Item = T>,
) {
    let width = raster.size().width;
    for row in region.top..region.top + region.size.height {
        let line = &mut raster.values_mut()[row * width + region.left..][..region.size.width];
        line.iter_mut().zip(&mut values).for_each(|(old, new)| *old = new);
    }
}

/// The tiles of a picture. With its apron a tile is a whole number of SIMD vectors wide, and a
/// small picture has small ones so that every thread gets some.
pub(crate) fn tiles(size: Size) -> Vec<Region> {
    let side = if size.area() < 1 << 17 { 30 } else { 62 };
    let spans = |length: usize| {
        (0..length).step_by(side).map(move |start| (start, side.min(length - start)))
    };
    spans(size.height)
        .flat_map(|(top, height)| {
            spans(size.width).map(move |(left, width)| Region {
                left,
                top,
                size: Size { width, height },
            })
        })
        .collect()
}
