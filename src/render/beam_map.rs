//! The traced beams of a picture, kept to be shaded again with another look.

use rayon::prelude::*;

use super::tiles;
use crate::beams::{Lattice, Tile};
use crate::raster::{Cutout, OutOfMemory, Region};
use crate::scene::Scene;
use crate::trace::Tracer;

/// Beams are worth keeping if there are no more than this many, which take about this many bytes each.
const MOST_KEPT: usize = 1 << 25;
const BEAM_BYTES: usize = 128;

#[derive(Debug)]
pub struct BeamMap {
    scene: Scene,
    cutout: Cutout,
    /// The passes of each of its tiles.
    tiles: Vec<Vec<Tile>>,
}

impl BeamMap {
    /// Whether a scene's beams can be kept. A volume's light is gathered as it is traced, so its
    /// cannot.
    pub fn can_keep(scene: &Scene) -> bool {
        let passes = scene.sampling.passes() as usize;
        scene.optics.volume.is_none()
            && scene.optics.size.area() * passes <= MOST_KEPT
            && OutOfMemory::probe(scene.optics.size, 2 * BEAM_BYTES * passes).is_ok()
    }

    /// Traces the tiles that touch a cutout.
    pub(super) fn trace(scene: &Scene, cutout: Cutout) -> Self {
        let tracer = Tracer::for_picture(&scene.optics);
        let trace = |region: Region| {
            let passes = 0..scene.sampling.passes();
            passes
                .map(|pass| {
                    Tile::trace(&tracer, Lattice::new(region, scene.sampling, pass)).shrunk()
                })
                .collect()
        };
        let tiles = tiles(cutout).into_par_iter().with_max_len(1).map(trace).collect();
        Self { scene: scene.clone(), cutout, tiles }
    }

    /// How many rays were traced for it.
    pub fn rays(&self) -> usize {
        self.tiles.iter().flatten().map(|tile| tile.rays).sum()
    }

    /// Whether these are the beams of a scene.
    pub fn serves(&self, scene: &Scene) -> bool {
        self.scene.shares_beams_with(scene)
    }

    /// The passes of a cutout's tile with this index, or none if it was traced for another cutout.
    pub(super) fn passes(&self, cutout: Cutout, tile: usize) -> &[Tile] {
        if cutout == self.cutout { &self.tiles[tile] } else { &[] }
    }
}
