//! What a crop needs from the rest of its frame, so that it has the whole picture's glare.

use super::Renderer;
use crate::color::Linear;
use crate::raster::{Border, OutOfMemory, Raster, Region, Resampled};
use crate::scene::{Sampling, Scene};
use crate::shade::Assets;

/// The frame is rendered in full within this part of its width from the crop. Beyond that, where
/// only the widest halos reach from, it has this many pixels.
const GLARE_MARGIN: f64 = 0.06;
const BACKDROP_PIXELS: usize = 1 << 17;

/// The part of the frame that must be rendered in full. A plasma's colors depend on all of it.
pub fn needed(scene: &Scene, wanted: Region) -> Region {
    let frame = scene.optics.size;
    let wraps = scene.optics.camera.placement().projection.goes_all_around();
    if scene.look.plasma.is_some() {
        Region::whole(frame)
    } else if scene.film.glare == 0.0 {
        wanted
    } else if frame.area() > 4 * BACKDROP_PIXELS && !wraps {
        wanted.grown((GLARE_MARGIN * frame.width as f64) as usize, frame)
    } else {
        Region::whole(frame)
    }
}

/// What the tiles are painted over: nothing, or a rough picture if glare must come from it.
pub fn backdrop(
    scene: &Scene,
    assets: &Assets,
    needed: Region,
    stops: f64,
) -> Result<Raster<Linear>, OutOfMemory> {
    let frame = scene.optics.size;
    if scene.film.glare == 0.0 || needed.size == frame {
        return Raster::new(frame);
    }
    let rough = Scene { sampling: Sampling::Auto, ..scene.with_pixels(BACKDROP_PIXELS) };
    let canvas = Renderer::new(&rough, assets).expose(None, stops)?;
    Resampled::new(&canvas.light, frame, Border::Mirror).to_raster()
}
