//! Veiling glare: the light that a lens scatters around every bright thing.
//!
//! It is a sum of Gaussians whose widths are fixed parts of the picture's, so it looks the same at
//! any size. Each is blurred on the level of a pyramid where it is a pixel or two wide. No light is
//! made or lost: what would leave the frame is mirrored back into it.
//!
//! A crop has a cutout on each level, which is a margin around it there. So it needs the light nearby in
//! full, and the light further off only from ever smaller pictures.

mod buffer;
mod fisheye;
mod gpu;
mod level;
mod streak;

use crate::camera::Projection;
use crate::raster::CropWindow;
pub use buffer::{GlareBuffer, RenderSurroundings};
use level::PyramidLevel;
pub use level::with_margin;
use streak::Streaks;

/// Each Gaussian's standard deviation in widths of the picture, and its share of the glare.
const HALOS: [(f32, f32); 7] = [
    (1.0 / 1024.0, 0.1),
    (1.0 / 512.0, 0.15),
    (1.0 / 256.0, 0.22),
    (1.0 / 128.0, 0.27),
    (1.0 / 64.0, 0.19),
    (1.0 / 32.0, 0.045),
    (1.0 / 10.0, 0.025),
];
/// The least standard deviation of a halo on its own level, in pixels.
const MIN_SIGMA_PIXELS: f32 = 0.9;

/// What a lens does to light.
#[derive(Clone, Copy)]
pub struct Glare {
    /// The part of it that is scattered, and the part of that which goes into streaks.
    pub fraction: f32,
    pub streaks: f32,
    /// A factor on the widths of the halos, and on the length of the streaks.
    pub size: f32,
}

/// Scatters some of the light in a cutout.
pub fn apply<P: GlareBuffer, E: From<P::Error>>(
    light: &mut P,
    cutout: CropWindow,
    projection: Projection,
    glare: Glare,
    surroundings: RenderSurroundings<P, E>,
) -> Result<(), E> {
    let level = PyramidLevel::first(cutout, projection).map_err(P::Error::from)?;
    light.mirror_rim(cutout, projection)?;
    let streaks = (glare.streaks > 0.0)
        .then(|| Streaks::new(light, cutout, glare.size.into()))
        .transpose()?;
    let halos = HALOS
        .map(|(halo, share)| (halo * glare.size, share * glare.fraction * (1.0 - glare.streaks)));
    GlarePyramid {
        width: cutout.frame().width,
        halos,
        unscattered: 1.0 - glare.fraction,
        surroundings,
    }
    .add_halos(light, &level, 0)?;
    if let Some(streaks) = streaks {
        streaks.add_to(light, cutout, glare.fraction * glare.streaks)?;
    }
    Ok(())
}

struct GlarePyramid<'a, P, E> {
    width: usize,
    /// Each halo's width and its part of all light, and the part that is not scattered.
    halos: [(f32, f32); HALOS.len()],
    unscattered: f32,
    surroundings: RenderSurroundings<'a, P, E>,
}

impl<P: GlareBuffer, E: From<P::Error>> GlarePyramid<'_, P, E> {
    fn depth_of(&self, halo: f32) -> u32 {
        (halo * self.width as f32 / MIN_SIGMA_PIXELS).log2().max(0.0) as u32
    }

    /// Replaces one level with its halos and all wider ones, which come back up from the next level.
    /// The first also keeps the light that is not scattered.
    fn add_halos(&self, light: &mut P, level: &PyramidLevel, depth: u32) -> Result<(), E> {
        let mut wider = None;
        if self.halos.iter().any(|&(halo, _)| self.depth_of(halo) > depth) {
            let next = level.next().map_err(P::Error::from)?;
            let mut coarse = level.downsample(light, &next, self.surroundings)?;
            self.add_halos(&mut coarse, &next, depth + 1)?;
            wider = Some((coarse, next.cutout));
        }
        let mut halos: Vec<_> =
            self.halos.iter().filter(|&&(halo, _)| self.depth_of(halo) == depth).collect();
        // Any level but the first has no more use for its own light, and its last halo takes that memory.
        let last = halos.pop_if(|_| depth > 0);
        let mut blurred = Vec::new();
        for &(halo, share) in halos {
            let mut copy = light.copy()?;
            level.blur(&mut copy, halo)?;
            blurred.push((copy, share));
        }
        let mut kept = if depth == 0 { self.unscattered } else { 0.0 };
        if let Some(&(halo, share)) = last {
            level.blur(light, halo)?;
            kept = share;
        }
        let overlay = wider.as_ref().map(|(coarse, cutout)| (coarse, [*cutout, level.cutout], 1.0));
        Ok(light.combine(kept, &blurred, overlay)?)
    }
}
