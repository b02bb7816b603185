//! The frame buffer of a render. Each finished [`FilmTile`], which holds a tile's summed light, is exposed and copied
//! here. Once all are in, [`crate::render::develop`] adds glare and makes the picture.
//!
//! [`Linear`] is linear RGBA, and [`Passes`] is a pixel's light split by where it came from, for AOVs (compositing
//! layers). A *radio source* is matter that emits no color, but an intensity at one frequency: that of the scene's
//! observing *band*.

use std::sync::{Mutex, PoisonError};

use crate::color::Linear;
use crate::raster::{CropWindow, OutOfMemory, Raster, Region};
use crate::scene::Scene;
use crate::shade::{Aov, FilmTile, Passes};

/// The light in a crop window of the frame (the whole image), before glare. Each raster has the window's size, except
/// `passes`.
pub struct Canvas {
    pub window: CropWindow,
    /// The factor on each color channel, for the exposure and the white balance of the scene's `film` settings.
    pub(super) gain: Linear,
    /// The exposed linear RGB of the sky and of all matter that has a color.
    pub light: Raster<Linear>,
    /// For a radio source, the monochromatic intensity (Stokes I), unexposed and in the observing band's unit.
    pub intensity: Option<Raster<f32>>,
    /// Stokes Q, U and V in the unit of `intensity`, or empty if the light is unpolarized.
    pub polarization: Vec<Raster<f32>>,
    /// If AOVs of light are wanted: the region of the frame that they cover, and their exposed values.
    pub passes: Option<(Region, Raster<Passes>)>,
    /// The number of rays that were traced for the tiles so far.
    pub rays: usize,
}

impl Canvas {
    /// Allocates a black canvas for an exposure in `stops`. It has AOVs of light if an `aov_region` is given.
    pub fn new(
        scene: &Scene,
        stops: f64,
        window: CropWindow,
        aov_region: Option<Region>,
    ) -> Result<Self, OutOfMemory> {
        let passes =
            aov_region.map(|region| Raster::zeroed(region.size).map(|passes| (region, passes)));
        Ok(Self {
            window,
            gain: scene.film.gain(stops),
            light: Raster::zeroed(window.size())?,
            intensity: scene
                .look
                .matter
                .band()
                .map(|_| Raster::zeroed(window.size()))
                .transpose()?,
            polarization: Vec::new(),
            passes: passes.transpose()?,
            rays: 0,
        })
    }

    /// Exposes a finished tile, and copies it to a canvas that threads share. The lock is not held while it is exposed.
    pub fn add_tile(canvas: &Mutex<Self>, tile: Region, film_tile: &FilmTile) {
        let lock = || canvas.lock().unwrap_or_else(PoisonError::into_inner);
        let (gain, has_intensity, has_aovs) = {
            let canvas = lock();
            (canvas.gain, canvas.intensity.is_some(), canvas.passes.is_some())
        };
        let (light, intensity) = expose_tile(film_tile, gain, has_intensity);
        let passes: Option<Vec<_>> = has_aovs.then(|| {
            // `read` returns sum × gain + offset, and `Linear::NONE` is all zeros.
            let [disk, sky, stars, objects] = [Aov::Matter, Aov::Sky, Aov::Stars, Aov::Objects]
                .map(|aov| film_tile.read(aov, gain, Linear::NONE));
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
        if let Some(((region, raster), tile_passes)) = canvas.passes.as_mut().zip(passes) {
            raster.paste(*region, tile, &tile_passes);
        }
        canvas.rays += film_tile.rays_traced;
    }

    /// Copies a tile's exposed color and any intensity, both row by row, to where the tile overlaps the window. A
    /// window that wraps around the seam of a 360° frame may overlap it twice.
    pub fn paste(&mut self, tile: Region, light: &[Linear], intensity: &[f32]) {
        let bounds = self.window.region();
        for copy in self.window.seam_copies(tile) {
            self.light.paste(bounds, copy, light);
            self.intensity.iter_mut().for_each(|raster| raster.paste(bounds, copy, intensity));
        }
    }
}

/// Returns a tile's color times `gain`, with an alpha of 1, and its unexposed intensity, both row by row. The intensity
/// is empty unless `has_intensity` is set.
pub fn expose_tile(
    film_tile: &FilmTile,
    gain: Linear,
    has_intensity: bool,
) -> (Vec<Linear>, Vec<f32>) {
    // The fourth channel of `Aov::Total` holds the intensity. A gain of 0 and an offset of 1 turn it into an alpha.
    let opaque_black = Linear::rgb(0.0, 0.0, 0.0);
    let light = film_tile.read(Aov::Total, gain.with_alpha(0.0), opaque_black);
    let (unit_gain, no_offset) = (Linear::WHITE, Linear::NONE);
    let unexposed = has_intensity.then(|| film_tile.read(Aov::Total, unit_gain, no_offset));
    (light, unexposed.into_iter().flatten().map(Linear::alpha).collect())
}
