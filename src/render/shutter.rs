//! The time for which a frame is exposed, as the scenes at even steps through it.

use std::sync::OnceLock;

use crate::beams::{Drifts, STRAIGHT_DRIFT, Sampling, Sweep, Tile};
use crate::raster::Region;
use crate::scene::Scene;
use crate::shade::{Assets, Shader, Tally};
use crate::trace::Tracer;

/// The numbers of moments into which an exposure can be split, and the steps that give each a middle.
const SPLITS: [usize; 9] = [1, 2, 3, 4, 6, 8, 12, 24, 48];
const STEPS: usize = 96;

/// The scenes of one exposure, from its start to its end.
#[derive(Clone, Debug)]
pub struct Shutter(Vec<Scene>);

impl Shutter {
    /// The exposure whose scene at each fraction from 0 to 1 is given.
    pub fn new<E>(scene: impl Fn(f64) -> Result<Scene, E>) -> Result<Self, E> {
        (0..=STEPS)
            .map(|step| scene(step as f64 / STEPS as f64))
            .collect::<Result<_, _>>()
            .map(Self)
    }

    /// Whether the rays stay the same throughout, and only the sky and the disk move under them.
    fn keeps_rays(&self) -> bool {
        self.0.iter().all(|scene| scene.optics == self.0[0].optics)
    }
}

/// Lights tiles over an exposure, which may be an instant.
pub struct Exposure<'a> {
    scenes: &'a [Scene],
    assets: &'a Assets,
    /// For each split, the shader of each moment.
    shaders: Vec<Vec<OnceLock<Shader<'a>>>>,
    rays_move: bool,
    /// The split that the turning of the sky needs.
    least_split: usize,
}

impl<'a> Exposure<'a> {
    pub fn new(scene: &'a Scene, shutter: Option<&'a Shutter>, assets: &'a Assets) -> Self {
        let scenes = shutter.map_or(std::slice::from_ref(scene), |shutter| &shutter.0);
        let splits = if shutter.is_some() { &SPLITS[..] } else { &SPLITS[..1] };
        let turn: f64 = scenes.windows(2).map(|pair| pair[0].look.sky_turn_to(&pair[1].look)).sum();
        Self {
            scenes,
            assets,
            shaders: splits
                .iter()
                .map(|&moments| (0..moments).map(|_| OnceLock::new()).collect())
                .collect(),
            rays_move: shutter.is_some_and(|shutter| !shutter.keeps_rays()),
            least_split: split_for(turn as f32 / STRAIGHT_DRIFT),
        }
    }

    /// The scenes at the start, in the middle and at the end of a moment.
    fn scenes(&self, split: usize, moment: usize) -> [&'a Scene; 3] {
        let half = self.scenes.len() / (2 * SPLITS[split]);
        [0, 1, 2].map(|step| &self.scenes[(2 * moment + step) * half])
    }

    fn shader(&self, split: usize, moment: usize) -> &Shader<'a> {
        self.shaders[split][moment].get_or_init(|| {
            let [open, scene, close] = self.scenes(split, moment);
            let shader = Shader::new(&scene.optics, &scene.look, self.assets);
            if self.scenes.len() > 1 { shader.during(&open.look, &close.look) } else { shader }
        })
    }

    fn tracer(&self, split: usize, moment: usize) -> Tracer<'_> {
        Tracer::new(&self.scenes(split, moment)[1].optics)
            .through(self.shader(split, moment).medium())
    }

    /// The light in a tile, from its `kept` passes if there are any, and how many rays were traced.
    /// It ends early once it is `stopped`.
    pub fn light(
        &self,
        region: Region,
        kept: &[Tile],
        stopped: impl Fn() -> bool,
    ) -> (Tally, usize) {
        let [_, Scene { optics, sampling, look, .. }, _] = self.scenes(0, 0);
        let mut tally = Tally::new(region.size.area(), look.plasma.is_some());
        let mut rays = 0;
        for pass in (0..sampling.passes()).take_while(|_| !stopped()) {
            if self.rays_move || self.shader(0, 0).medium().is_some() {
                rays += self.retrace(region, *sampling, pass, &mut tally);
            } else if let Some(tile) = kept.get(pass as usize) {
                self.reshade(tile, &mut tally);
            } else {
                let tile = Tile::trace(&self.tracer(0, 0), region, *sampling, pass);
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
        let moments = SPLITS[self.least_split];
        for moment in 0..moments {
            self.shader(self.least_split, moment).shade(tile, 1.0 / moments as f32, tally);
        }
    }

    /// Traces and shades a pass at each moment, and returns how many rays that took.
    fn retrace(&self, region: Region, sampling: Sampling, pass: u32, tally: &mut Tally) -> usize {
        let [.., close] = self.scenes(0, 0);
        let end = Tracer::new(&close.optics);
        let mut sweep = self.rays_move.then(|| Sweep::trace(&self.tracer(0, 0), &end, region));
        let split =
            sweep.as_ref().map_or(0, |sweep| split_for(sweep.moments())).max(self.least_split);
        let moments = SPLITS[split];
        let drifts = sweep.as_ref().map(|sweep| Drifts::new(sweep, moments));
        // Many moments smooth an edge by themselves.
        let sampling =
            if split > 1 && sampling == Sampling::Auto { Sampling::Quick } else { sampling };
        let mut rays = sweep.as_ref().map_or(0, Sweep::rays);
        for moment in 0..moments {
            let middle = sweep.take_if(|_| 2 * moment + 1 == moments);
            let tracer = self.tracer(split, moment);
            let tile = Tile::moving(&tracer, region, sampling, pass, middle, drifts.as_ref());
            self.shader(split, moment).shade(&tile, 1.0 / moments as f32, tally);
            rays += tile.rays;
        }
        rays
    }
}

/// The least split with this many moments, or else the greatest.
fn split_for(moments: f32) -> usize {
    SPLITS[..SPLITS.len() - 1].partition_point(|&split| (split as f32) < moments)
}
