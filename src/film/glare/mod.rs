//! Veiling glare: the light that a lens scatters around everything bright. It is added after exposure and before
//! grading.
//!
//! The point spread function is a sum of Gaussians, the *halos*, whose widths are fixed fractions of the image's, so it
//! looks the same at any resolution. Each halo is blurred on the level of an image pyramid where it is a pixel or two
//! wide. Light is conserved: what would leave the *frame* (the whole image) is mirrored back into it. The halos are
//! chosen by eye.
//!
//! A *crop* is a render of a part of the frame. It holds only a *window* on each level: itself and a margin. So it
//! needs nearby light at full resolution, and light from further off only from ever smaller renders of the frame.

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

/// Each halo's standard deviation as a fraction of the image's width, and its share of the glare.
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

/// The settings of the glare.
#[derive(Clone, Copy)]
pub struct Glare {
    /// The fraction of all light that is scattered.
    pub fraction: f32,
    /// The fraction of the scattered light that goes into horizontal, anamorphic streaks, and not into halos.
    pub streaks: f32,
    /// A factor on the widths of the halos, and on the length of the streaks.
    pub size: f32,
}

/// Adds glare to the light in a crop window. `surroundings` renders the light outside that window. `P` is an image of
/// linear RGBA on the CPU or a GPU.
pub fn apply<P: GlareBuffer, E: From<P::Error>>(
    light: &mut P,
    window: CropWindow,
    projection: Projection,
    glare: Glare,
    surroundings: RenderSurroundings<P, E>,
) -> Result<(), E> {
    let level = PyramidLevel::first(window, projection).map_err(P::Error::from)?;
    // For a fisheye, this fills the pixels outside the image circle with the mirror image of those inside.
    light.mirror_rim(window, projection)?;
    let streaks = (glare.streaks > 0.0)
        .then(|| Streaks::new(light, window, glare.size.into()))
        .transpose()?;
    let halos = HALOS
        .map(|(halo, share)| (halo * glare.size, share * glare.fraction * (1.0 - glare.streaks)));
    GlarePyramid {
        width: window.frame().width,
        halos,
        unscattered: 1.0 - glare.fraction,
        surroundings,
    }
    .add_halos(light, &level, 0)?;
    if let Some(streaks) = streaks {
        streaks.add_to(light, window, glare.fraction * glare.streaks)?;
    }
    Ok(())
}

/// The halos of one image, and the recursion over the pyramid that adds them.
struct GlarePyramid<'a, P, E> {
    /// The frame's width at full resolution, in pixels.
    width: usize,
    /// Each halo's standard deviation as a fraction of that width, and its share of all light.
    halos: [(f32, f32); HALOS.len()],
    /// The share of all light that is not scattered.
    unscattered: f32,
    surroundings: RenderSurroundings<'a, P, E>,
}

impl<P: GlareBuffer, E: From<P::Error>> GlarePyramid<'_, P, E> {
    /// The level on which a halo is blurred, counted from 0 at full resolution.
    fn depth_of(&self, halo: f32) -> u32 {
        (halo * self.width as f32 / MIN_SIGMA_PIXELS).log2().max(0.0) as u32
    }

    /// Replaces a level's light with the sum of its own halos and of all wider ones, which are upsampled from the next
    /// level. The first level also keeps the unscattered light.
    fn add_halos(&self, light: &mut P, level: &PyramidLevel, depth: u32) -> Result<(), E> {
        let mut wider = None;
        if self.halos.iter().any(|&(halo, _)| self.depth_of(halo) > depth) {
            let next = level.next().map_err(P::Error::from)?;
            let mut coarse = level.downsample(light, &next, self.surroundings)?;
            self.add_halos(&mut coarse, &next, depth + 1)?;
            wider = Some((coarse, next.window));
        }
        let mut halos: Vec<_> =
            self.halos.iter().filter(|&&(halo, _)| self.depth_of(halo) == depth).collect();
        // Only the first level needs its unblurred light again. Any other blurs its last halo in place, to save memory.
        let last = halos.pop_if(|_| depth > 0);
        let mut blurred = Vec::new();
        for &(halo, share) in halos {
            let mut copy = light.copy()?;
            level.blur(&mut copy, halo)?;
            blurred.push((copy, share));
        }
        let mut own_weight = if depth == 0 { self.unscattered } else { 0.0 };
        if let Some(&(halo, share)) = last {
            level.blur(light, halo)?;
            own_weight = share;
        }
        // The sum is `own_weight` × `light`, plus the weighted `blurred` copies, plus the upsampled `overlay`.
        let overlay = wider.as_ref().map(|(coarse, window)| (coarse, [*window, level.window], 1.0));
        Ok(light.combine(own_weight, &blurred, overlay)?)
    }
}
