//! A picture that is shared among renderers with no memory in common, such as a web page's workers.

use super::canvas::expose_tile;
use super::tile_renderer::TileRenderer;
use crate::color::Linear;
use crate::raster::Region;
use crate::render::{Exposure, RenderError, Renderer, cpu_tiles};

/// Makes tiles for another renderer's [`Job`](crate::render::Job), and needs no room for the picture. That job must have the same
/// scene, options and exposure, and no layers.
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
    gain: Linear,
    has_intensity: bool,
}

impl Renderer<'_> {
    /// One who helps with this picture.
    pub fn helper(&self, Exposure { stops, .. }: Exposure) -> Result<Helper, RenderError> {
        let scene = &self.scene;
        Ok(Helper {
            tile_renderer: TileRenderer::new(
                scene,
                self.shutter.clone(),
                self.assets.resources(&scene.optics)?,
                false,
            ),
            tiles: cpu_tiles(self.traced_cutout()),
            gain: scene.film.gain(stops),
            has_intensity: scene.look.matter.band().is_some(),
        })
    }
}

impl Helper {
    /// The numbers of the tile with this index: its light, and then any intensity.
    pub fn tile(&self, index: usize) -> Vec<f32> {
        let tally =
            self.tiles.get(index).and_then(|&tile| self.tile_renderer.render(tile, &[], || false));
        let (light, intensity) = tally
            .map(|tally| expose_tile(&tally, self.gain, self.has_intensity))
            .unwrap_or_default();
        [bytemuck::cast_slice(&light), &intensity[..]].concat()
    }
}
