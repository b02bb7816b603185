//! The time for which a frame is exposed, as the scenes at even steps through it.

use std::sync::OnceLock;

use crate::beams::{STRAIGHT_DRIFT, Sampling, Sweep, Tile};
use crate::raster::Region;
use crate::scene::Scene;
use crate::shade::{Assets, Passes, Shader};
use crate::trace::Tracer;

/// The most moments into which an exposure is split, and the steps that give each a middle.
const MOST_MOMENTS: usize = 32;
const STEPS: usize = 2 * MOST_MOMENTS;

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

    /// The scene halfway through.
    pub fn middle(&self) -> &Scene {
        &self.0[STEPS / 2]
    }

    /// Whether the rays stay the same throughout, and only the sky and the disk move under them.
    pub fn keeps_rays(&self) -> bool {
        self.0.iter().all(|scene| scene.optics == self.0[0].optics)
    }
}

/// Lights tiles over an exposure, which may be an instant.
pub(super) struct Exposure<'a> {
    scenes: &'a [Scene],
    assets: &'a Assets,
    /// The shader of the moment around each step. The larger the power of two that divides the
    /// step, the longer that moment is.
    shaders: Vec<OnceLock<Shader<'a>>>,
    rays_move: bool,
    /// The moments that the turning of the sky needs.
    least_moments: usize,
}

impl<'a> Exposure<'a> {
    pub fn new(scene: &'a Scene, shutter: Option<&'a Shutter>, assets: &'a Assets) -> Self {
        let scenes = shutter.map_or(std::slice::from_ref(scene), |shutter| &shutter.0);
        let turn: f64 = scenes.windows(2).map(|pair| pair[0].look.sky_turn_to(&pair[1].look)).sum();
        Self {
            scenes,
            assets,
            shaders: scenes.iter().map(|_| OnceLock::new()).collect(),
            rays_move: shutter.is_some_and(|shutter| !shutter.keeps_rays()),
            least_moments: whole_moments(turn as f32 / STRAIGHT_DRIFT),
        }
    }

    /// The middle and the last step of each of this many moments.
    fn steps(&self, moments: usize) -> impl Iterator<Item = (usize, usize)> + use<> {
        let half = self.scenes.len() / (2 * moments);
        (0..moments).map(move |moment| ((2 * moment + 1) * half, (2 * moment + 2) * half))
    }

    fn shader(&self, middle: usize, end: usize) -> &Shader<'a> {
        let [open, scene, close] = [2 * middle - end, middle, end].map(|step| &self.scenes[step]);
        self.shaders[middle].get_or_init(|| {
            let shader = Shader::new(&scene.optics, &scene.look, self.assets);
            if end > middle { shader.during(&open.look, &close.look) } else { shader }
        })
    }

    fn tracer(&self, middle: usize, end: usize) -> Tracer<'_> {
        Tracer::new(&self.scenes[middle].optics).through(self.shader(middle, end).medium())
    }

    /// Adds one pass of a tile's light to its pixels, and returns how many rays that took.
    pub fn light(
        &self,
        region: Region,
        sampling: Sampling,
        pass: u32,
        kept: Option<&Tile>,
        pixels: &mut [Passes],
    ) -> usize {
        let (mut moments, mut rays) = (self.least_moments, 0);
        let mut shade = |tile: &Tile, (middle, end): (usize, usize), moments: usize| {
            self.shader(middle, end).shade(tile, 1.0 / moments as f32, pixels);
        };
        let whole = (self.scenes.len() / 2, self.scenes.len() - 1);
        if !self.rays_move && self.shader(whole.0, whole.1).medium().is_none() {
            let traced = kept
                .is_none()
                .then(|| Tile::trace(&self.tracer(whole.0, whole.1), region, sampling, pass));
            if let Some(tile) = kept.or(traced.as_ref()) {
                self.steps(moments).for_each(|steps| shade(tile, steps, moments));
            }
            return traced.map_or(0, |tile| tile.rays);
        }

        let sweep = |(middle, end): (usize, usize)| {
            Sweep::trace(&self.tracer(middle, end), &Tracer::new(&self.scenes[end].optics), region)
        };
        let mut first = self.rays_move.then(|| sweep(whole));
        if let Some(first) = &first {
            moments = moments.max(whole_moments(first.moments()));
        }
        // Many moments smooth an edge by themselves.
        let sampling =
            if moments > 2 && sampling == Sampling::Auto { Sampling::Quick } else { sampling };
        for (middle, end) in self.steps(moments) {
            let sweep = first
                .take()
                .filter(|_| moments == 1)
                .or_else(|| self.rays_move.then(|| sweep((middle, end))));
            let tile = Tile::sweep(&self.tracer(middle, end), region, sampling, pass, sweep);
            shade(&tile, (middle, end), moments);
            rays += tile.rays;
        }
        rays
    }
}

fn whole_moments(wanted: f32) -> usize {
    (wanted.ceil() as usize).clamp(1, MOST_MOMENTS).next_power_of_two()
}
