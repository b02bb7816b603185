//! The traced beams of a picture, kept to be shaded again with another look.

use rayon::prelude::*;

use crate::beams::{BeamTile, Lattice};
use crate::raster::{CropWindow, OutOfMemory, Region};
use crate::render::cpu_tiles;
use crate::scene::Scene;
use crate::trace::Tracer;

/// Beams are worth keeping if there are no more than this many, which take about this many bytes each.
const MAX_CACHED_BEAMS: usize = 1 << 25;
const BYTES_PER_BEAM: usize = 128;

#[derive(Debug)]
pub struct BeamCache {
    scene: Scene,
    cutout: CropWindow,
    /// The passes of each of its tiles.
    tiles: Vec<Vec<BeamTile>>,
}

impl BeamCache {
    /// Whether a scene's beams can be kept. A volume's light is gathered as it is traced, so its
    /// cannot.
    pub fn supports(scene: &Scene) -> bool {
        let passes = scene.sampling.pass_count() as usize;
        scene.optics.volume.is_none()
            && scene.optics.size.area() * passes <= MAX_CACHED_BEAMS
            && OutOfMemory::probe(scene.optics.size, 2 * BYTES_PER_BEAM * passes).is_ok()
    }

    /// Traces the tiles that touch a cutout.
    pub(crate) fn trace(scene: &Scene, cutout: CropWindow) -> Self {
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
        let tiles = cpu_tiles(cutout).into_par_iter().with_max_len(1).map(trace).collect();
        Self { scene: scene.clone(), cutout, tiles }
    }

    /// How many rays were traced for it.
    pub fn rays(&self) -> usize {
        self.tiles.iter().flatten().map(|tile| tile.rays_traced).sum()
    }

    /// Whether these are the beams of a scene.
    pub fn is_valid_for(&self, scene: &Scene) -> bool {
        self.scene.shares_beams_with(scene)
    }

    /// The passes of a cutout's tile with this index, or none if it was traced for another cutout.
    pub(crate) fn sampling_passes(&self, cutout: CropWindow, tile: usize) -> &[BeamTile] {
        if cutout == self.cutout { &self.tiles[tile] } else { &[] }
    }
}
