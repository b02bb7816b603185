//! The light of one tile: its beams, traced and shaded at as many moments as their motion needs.

use std::sync::OnceLock;

use super::shutter::{Moment, Shutter};
use crate::beams::{Drifts, STRAIGHT_DRIFT, Sampling, Sweep, Tile};
use crate::raster::Region;
use crate::scene::Scene;
use crate::shade::{Assets, Shader, Tally};
use crate::trace::Tracer;

pub struct Lighting<'a> {
    scene: &'a Scene,
    /// `None` for a sharp picture.
    shutter: Option<&'a Shutter>,
    assets: &'a Assets,
    /// The shader of each moment, by its id, once a tile has needed it.
    shaders: Vec<OnceLock<Shader<'a>>>,
    rays_move: bool,
    /// The moments that the turning of the sky needs.
    least_moments: usize,
}

impl<'a> Lighting<'a> {
    pub fn new(scene: &'a Scene, shutter: Option<&'a Shutter>, assets: &'a Assets) -> Self {
        let turn = shutter.map_or(0.0, Shutter::sky_turn);
        Self {
            scene,
            shutter,
            assets,
            shaders: (0..shutter.map_or(1, |_| Moment::ids())).map(|_| OnceLock::new()).collect(),
            rays_move: shutter.is_some_and(Shutter::moves_rays),
            least_moments: Moment::count_for(turn as f32 / STRAIGHT_DRIFT),
        }
    }

    /// The light in a tile, from its `kept` passes if there are any, and how many rays were traced.
    /// It ends early once it is `stopped`.
    pub fn light(
        &self,
        region: Region,
        kept: &[Tile],
        stopped: impl Fn() -> bool,
    ) -> (Tally, usize) {
        let Scene { optics, sampling, look, .. } = self.scene;
        let mut tally = Tally::new(region.size.area(), look.plasma.is_some());
        let mut rays = 0;
        for pass in (0..sampling.passes()).take_while(|_| !stopped()) {
            if self.rays_move || optics.volume.is_some() {
                rays += self.retrace(region, pass, &mut tally);
            } else if let Some(tile) = kept.get(pass as usize) {
                self.reshade(tile, &mut tally);
            } else {
                let tile = Tile::trace(&Tracer::new(optics), region, *sampling, pass);
                self.reshade(&tile, &mut tally);
                rays += tile.rays;
            }
        }
        let projection = optics.camera.placement().projection;
        projection.mask(optics.size, region, &mut tally.passes);
        projection.mask(optics.size, region, &mut tally.intensity);
        (tally, rays)
    }

    /// Shades the same beams at each moment.
    fn reshade(&self, tile: &Tile, tally: &mut Tally) {
        for moment in Moment::all(self.least_moments) {
            self.shader(moment).shade(tile, 1.0 / moment.count as f32, tally);
        }
    }

    /// Traces and shades a pass at each moment, and returns how many rays that took.
    fn retrace(&self, region: Region, pass: u32, tally: &mut Tally) -> usize {
        let [.., close] = self.scenes(Moment::WHOLE);
        let end = Tracer::new(&close.optics);
        let mut sweep =
            self.rays_move.then(|| Sweep::trace(&self.tracer(Moment::WHOLE), &end, region));
        let count =
            Moment::count_for(sweep.as_ref().map_or(0.0, Sweep::moments)).max(self.least_moments);
        let drifts = sweep.as_ref().map(|sweep| Drifts::new(sweep, count));
        let sampling = match self.scene.sampling {
            // Many moments smooth an edge by themselves.
            Sampling::Auto if count > 2 => Sampling::Quick,
            sampling => sampling,
        };
        let mut rays = sweep.as_ref().map_or(0, Sweep::rays);
        for moment in Moment::all(count) {
            let middle = sweep.take_if(|_| 2 * moment.index + 1 == count);
            let tile =
                Tile::moving(&self.tracer(moment), region, sampling, pass, middle, drifts.as_ref());
            self.shader(moment).shade(&tile, 1.0 / count as f32, tally);
            rays += tile.rays;
        }
        rays
    }

    fn scenes(&self, moment: Moment) -> [&'a Scene; 3] {
        self.shutter.map_or([self.scene; 3], |shutter| shutter.scenes(moment))
    }

    fn shader(&self, moment: Moment) -> &Shader<'a> {
        self.shaders[moment.id()].get_or_init(|| {
            let [open, scene, close] = self.scenes(moment);
            let shader = Shader::new(&scene.optics, &scene.look, self.assets);
            if self.shutter.is_some() { shader.during(&open.look, &close.look) } else { shader }
        })
    }

    fn tracer(&self, moment: Moment) -> Tracer<'_> {
        let [_, scene, _] = self.scenes(moment);
        Tracer::new(&scene.optics).through(self.shader(moment).medium())
    }
}
