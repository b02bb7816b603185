//! Distributes one picture's tiles among workers that share no memory, such as a web page's. Each worker has a
//! [`Helper`], and sends its tiles as plain numbers to the one [`Job`](crate::render::Job) that assembles the picture.

use std::sync::Arc;

use super::canvas::expose_tile;
use super::tile_renderer::TileRenderer;
use super::tiling::cpu_tiles;
use crate::color::Linear;
use crate::raster::Region;
use crate::render::motion_blur::shutter::Shutter;
use crate::render::{Exposure, RenderError, Renderer};
use crate::scene::Report;

/// A tile worker: it renders tiles on the CPU for the [`Job`](crate::render::Job) of another `Renderer`, and allocates
/// no frame buffer. That job must have the same scene, options and exposure, and no layers (AOVs).
///
/// ```
/// use kerr_render::{assets::Assets, render::Renderer, scene::Draft};
///
/// let scene = Draft::parse("render.width = 96\n[disk]")?.check()?;
/// let renderer = Renderer::new(&scene, &Assets::load(&scene.look)?);
/// let exposure = renderer.exposure()?;
/// let (helper, mut job) = (renderer.helper(exposure)?, renderer.start_with(exposure)?);
/// for index in 0..job.tiles_left() {
///     assert!(job.receive(index, &helper.tile(index)));
/// }
/// assert_eq!((job.tiles_left(), job.finish()?.light), (0, renderer.render()?.light));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Helper {
    tile_renderer: TileRenderer,
    tiles: Vec<Region>,
    /// The scenes for any motion blur.
    shutter: Option<Arc<Shutter>>,
    /// The factor on each channel, for the exposure and the white balance.
    gain: Linear,
    /// Whether some matter emits an intensity at one frequency (a radio source), which is sent after each tile's color.
    has_intensity: bool,
}

impl Renderer<'_> {
    /// Creates a worker that renders this picture's tiles with the given exposure. Its `resources` are the textures and
    /// the stars that shading reads, and `shutter` has the scenes for any motion blur.
    pub fn helper(&self, Exposure { stops, .. }: Exposure) -> Result<Helper, RenderError> {
        let (scene, has_aovs) = (&self.scene, false);
        Ok(Helper {
            tile_renderer: TileRenderer::new(
                scene,
                self.shutter.clone(),
                self.assets.resources(&scene.optics)?,
                has_aovs,
            ),
            // The window is the output region, with the margin that its glare needs.
            tiles: cpu_tiles(self.traced_window()),
            shutter: self.shutter.clone(),
            gain: scene.film.gain(stops),
            has_intensity: scene.look.matter.band().is_some(),
        })
    }
}

impl Helper {
    /// Renders the tile with this index, and returns it for [`Job::receive`](crate::render::Job::receive): each pixel's
    /// exposed linear RGBA, row by row, and then for a radio source one intensity per pixel. The result is empty if
    /// there is no such tile, or if [`Self::check`] fails.
    pub fn tile(&self, index: usize) -> Vec<f32> {
        // Beams are traced rays with their footprints, and a film tile is a tile's summed light, not yet exposed.
        let (no_cached_beams, never_cancelled) = (&[], || false);
        let film_tile = self
            .tiles
            .get(index)
            .and_then(|&tile| self.tile_renderer.render(tile, no_cached_beams, never_cancelled));
        let (light, intensity) = film_tile
            .filter(|_| self.check().is_ok())
            .map(|film_tile| expose_tile(&film_tile, self.gain, self.has_intensity))
            .unwrap_or_default();
        [bytemuck::cast_slice(&light), &intensity[..]].concat()
    }

    /// Fails if the scene was invalid at any time in the open shutter that the tiles so far have sampled.
    pub fn check(&self) -> Result<(), Report> {
        self.shutter.as_deref().map_or(Ok(()), Shutter::check)
    }
}
