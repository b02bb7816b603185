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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Vector;
    use crate::raster::Size;
    use crate::scene::Draft;
    use crate::trace::Optics;

    /// Most of a picture's rays are interpolated, and the rest are traced only as well as it needs.
    #[test]
    fn a_pictures_beams_are_within_a_fiftieth_of_a_pixel_of_exact_rays() {
        for name in ["face-on", "star-field", "retrograde", "dome"] {
            let scene = Draft::open(name).unwrap().check().unwrap();
            let (exact, size) = (Optics { tolerance: 1e-10, ..scene.optics }, scene.optics.size);
            let (mut worst, mut traced, mut beams) = (0f64, 0, 0);
            for left in (0..size.width).step_by(64) {
                let top = size.height / 128 * 64 - 64;
                let region = Region { left, top, size: Size { width: 64, height: 64 } };
                let lattice = Lattice::new(region, scene.sampling, 0);
                let tile = BeamTile::trace(
                    &Tracer::for_picture_of_matter(&scene.optics, &scene.look.matter),
                    lattice,
                );
                let all = (0..tile.beams.len()).map(|index| tile.beams.host_get(index));
                let whole: Vec<_> =
                    all.filter(|beam| beam.weight == 1.0 && beam.sky.shift > 0.0).collect();
                let pixels: Vec<_> = whole
                    .iter()
                    .map(|beam| [left as f64 + beam.position[0], top as f64 + beam.position[1]])
                    .collect();
                for (beam, ray) in whole.iter().zip(Tracer::new(&exact).map(&pixels).rays()) {
                    let error =
                        Vector(ray.sky.unwrap().direction.cast().into()) - beam.sky.direction;
                    let pixel =
                        beam.sky.differentials[0].length().max(beam.sky.differentials[1].length());
                    worst = worst.max(error.length() / pixel);
                }
                (traced, beams) = (traced + tile.rays_traced, beams + whole.len());
            }
            println!("{name}: {worst:.4} of a pixel; {traced} rays for {beams} beams");
            assert!(worst < 0.02 && beams > 50_000, "{name}: {worst}");
        }
    }
}
