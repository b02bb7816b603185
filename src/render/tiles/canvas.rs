//! The exposed light of a cutout, while its tiles come in.

use std::sync::{Mutex, PoisonError};

use crate::color::Linear;
use crate::raster::{CropWindow, OutOfMemory, Raster, Region};
use crate::scene::Scene;
use crate::shade::{Aov, FilmTile, Passes};

pub struct Canvas {
    pub cutout: CropWindow,
    pub(crate) gain: Linear,
    /// All that has a color.
    pub light: Raster<Linear>,
    /// Any intensity, as shading gathers it.
    pub intensity: Option<Raster<f32>>,
    /// Its Q, U and V, if it has those.
    pub polarization: Vec<Raster<f32>>,
    /// The part whose passes are wanted, and those.
    pub passes: Option<(Region, Raster<Passes>)>,
    pub rays: usize,
}

impl Canvas {
    pub fn new(
        scene: &Scene,
        stops: f64,
        cutout: CropWindow,
        layered: Option<Region>,
    ) -> Result<Self, OutOfMemory> {
        let passes =
            layered.map(|region| Raster::zeroed(region.size).map(|passes| (region, passes)));
        Ok(Self {
            cutout,
            gain: scene.film.gain(stops),
            light: Raster::zeroed(cutout.size())?,
            intensity: scene
                .look
                .matter
                .band()
                .map(|_| Raster::zeroed(cutout.size()))
                .transpose()?,
            polarization: Vec::new(),
            passes: passes.transpose()?,
            rays: 0,
        })
    }

    /// Adds a tile to a canvas that threads share. It is held only while pixels are copied.
    pub fn add_tile(canvas: &Mutex<Self>, tile: Region, tally: &FilmTile) {
        let lock = || canvas.lock().unwrap_or_else(PoisonError::into_inner);
        let (gain, has_intensity, has_passes) = {
            let canvas = lock();
            (canvas.gain, canvas.intensity.is_some(), canvas.passes.is_some())
        };
        let (light, intensity) = expose_tile(tally, gain, has_intensity);
        let passes: Option<Vec<_>> = has_passes.then(|| {
            let [disk, sky, stars, objects] = [Aov::Matter, Aov::Sky, Aov::Stars, Aov::Objects]
                .map(|sheet| tally.read(sheet, gain, Linear::NONE));
            let passes = |index: usize| Passes {
                disk: disk[index],
                sky: sky[index],
                stars: stars[index],
                objects: objects[index],
            };
            (0..light.len()).map(passes).collect()
        });

        let canvas = &mut *lock();
        canvas.paste(tile, &light, &intensity);
        if let Some(((region, all), more)) = canvas.passes.as_mut().zip(passes) {
            all.paste(*region, tile, &more);
        }
        canvas.rays += tally.rays_traced;
    }

    pub fn paste(&mut self, tile: Region, light: &[Linear], intensity: &[f32]) {
        let own = self.cutout.region();
        for copy in self.cutout.seam_copies(tile) {
            self.light.paste(own, copy, light);
            self.intensity.iter_mut().for_each(|all| all.paste(own, copy, intensity));
        }
    }
}

/// A tile's light, and its intensity if that is wanted.
pub fn expose_tile(tally: &FilmTile, gain: Linear, has_intensity: bool) -> (Vec<Linear>, Vec<f32>) {
    let light = tally.read(Aov::Total, gain.with_alpha(0.0), Linear::rgb(0.0, 0.0, 0.0));
    let unexposed = has_intensity.then(|| tally.read(Aov::Total, Linear::WHITE, Linear::NONE));
    (light, unexposed.into_iter().flatten().map(Linear::alpha).collect())
}
