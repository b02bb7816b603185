//! Caches a picture's traced beams (rays with their footprints), so that later pictures need only shade them.
//!
//! Rays are traced from azimuth 0 at time 0, and shading adds the camera's azimuth and the time. So the beams stay
//! valid while the camera circles the hole's axis, the disk turns, or only textures and colors change.
//!
//! A *sampling pass* is a grid of one ray per pixel at its own subpixel offset, and a [`Lattice`] is its layout over a
//! tile, a rectangle of pixels. A `BeamTile` holds that pass's beams. A scene's `optics` hold the camera, the picture's
//! size and the bounds of any *volume* (ray-marched gas). A [`CropWindow`] is the part of the picture that is rendered.

use rayon::prelude::*;

use super::tiling::cpu_tiles;
use crate::beams::{BeamTile, Lattice};
use crate::raster::{CropWindow, OutOfMemory, Region};
use crate::scene::Scene;
use crate::trace::Tracer;

/// The most beams that are cached. At [`BYTES_PER_BEAM`] that is 4 GiB.
const MAX_CACHED_BEAMS: usize = 1 << 25;
/// About how much memory one cached beam takes.
const BYTES_PER_BEAM: usize = 128;

/// The traced beams of each CPU tile in a crop window of one scene.
#[derive(Debug)]
pub struct BeamCache {
    scene: Scene,
    window: CropWindow,
    /// Indexed by tile, in the order of [`cpu_tiles`], and then by sampling pass.
    tiles: Vec<Vec<BeamTile>>,
}

impl BeamCache {
    /// Whether a scene's beams can be cached, with memory to spare. Those of a scene with a volume cannot, since a
    /// volume is shaded while it is traced.
    pub fn supports(scene: &Scene) -> bool {
        let passes = scene.sampling.pass_count() as usize;
        scene.optics.volume.is_none()
            && scene.optics.size.area() * passes <= MAX_CACHED_BEAMS
            && OutOfMemory::probe(scene.optics.size, 2 * BYTES_PER_BEAM * passes).is_ok()
    }

    /// Traces all tiles that overlap a crop window, in parallel.
    pub(crate) fn trace(scene: &Scene, window: CropWindow) -> Self {
        // This tracer is only as accurate as a picture of this matter needs.
        let tracer = Tracer::for_picture_of_matter(&scene.optics, &scene.look.matter);
        let trace = |region: Region| {
            let passes = 0..scene.sampling.pass_count();
            passes
                .map(|pass| {
                    BeamTile::trace(&tracer, Lattice::new(region, scene.sampling, pass))
                        .shrunk_to_fit()
                })
                .collect()
        };
        let tiles = cpu_tiles(window).into_par_iter().with_max_len(1).map(trace).collect();
        Self { scene: scene.clone(), window, tiles }
    }

    /// The number of rays that were traced to fill the cache.
    pub fn rays(&self) -> usize {
        self.tiles.iter().flatten().map(|tile| tile.rays_traced).sum()
    }

    /// Whether `scene` has the same beams as the cached one, and so differs at most in its shading.
    pub fn is_valid_for(&self, scene: &Scene) -> bool {
        self.scene.shares_beams_with(scene)
    }

    /// Returns a tile's beams for each sampling pass, or none if the cache was traced for another crop window.
    pub(crate) fn sampling_passes(&self, window: CropWindow, tile: usize) -> &[BeamTile] {
        if window == self.window { &self.tiles[tile] } else { &[] }
    }
}
