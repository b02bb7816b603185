//! The light of one tile: its beams, traced and shaded at as many moments as each pixel's motion needs.

use std::sync::{Arc, OnceLock};

use super::pan::Pan;
use super::shutter::{DEEPEST, Moment, Shutter};
use super::sightings::Sightings;
use super::{Options, RenderError, tiling};
use crate::assets::Props;
use crate::beams::{Grid, Lattice, Points, Sweep, Tile};
use crate::lanes::gpu::{self, Fault, Gpu};
use crate::raster::Region;
use crate::scene::Scene;
use crate::shade::{Shader, Tally};
use crate::trace::Tracer;

/// How often the exposure is halved for a volume, all of whose pixels are marched through each time.
const DEEPEST_IN_VOLUME: u32 = 6;

pub struct Lighting {
    scene: Scene,
    /// `None` for a sharp picture.
    shutter: Option<Arc<Shutter>>,
    props: Props,
    /// Whether a tally has passes.
    passes: bool,
    /// The shader of each moment, by its id, once a tile has needed it.
    shaders: Vec<OnceLock<Box<Shader>>>,
    rays_move: bool,
    /// With one of these, the shutter is that of its wider picture.
    pan: Option<Pan>,
    sightings: Option<Sightings>,
    /// How often the exposure is halved for all pixels, and at the most.
    shallowest: u32,
    deepest: u32,
}

impl Lighting {
    pub fn new(scene: &Scene, shutter: Option<Arc<Shutter>>, props: Props, passes: bool) -> Self {
        let needed = shutter.as_deref().map_or(0.0, Shutter::moments);
        let deepest = if scene.optics.volume.is_some() { DEEPEST_IN_VOLUME } else { DEEPEST };
        let moments = if shutter.is_some() { Moment::IDS } else { Moment::WHOLE.id() + 1 };
        let shallowest = (needed.log2().ceil() as u32).min(deepest);
        let pan =
            shutter.as_ref().and_then(|shutter| Pan::new(scene, shutter, [shallowest, deepest]));
        let shutter = pan.as_ref().map(|pan| pan.shutter.clone()).or(shutter);
        let scenes = shutter.as_ref().map_or([scene; 3], |shutter| shutter.scenes(Moment::WHOLE));
        Self {
            sightings: Sightings::new(scenes, moments, shutter.as_deref()),
            scene: scene.clone(),
            rays_move: shutter.as_deref().is_some_and(Shutter::moves_rays),
            shutter,
            props,
            passes,
            shaders: (0..moments).map(|_| OnceLock::new()).collect(),
            pan,
            shallowest,
            deepest,
        }
    }

    /// The light in a tile, from its `kept` passes if there are any. There is none once it is `stopped`.
    pub fn light(
        &self,
        region: Region,
        kept: &[Tile],
        stopped: impl Fn() -> bool,
    ) -> Option<Tally> {
        let (optics, sampling) = (&self.scene.optics, self.scene.sampling);
        let mut tally = Tally::new(Lattice::new(region, sampling, 0), self.passes);
        if let Some(pan) = &self.pan {
            return self.smear(pan, region, &mut tally, stopped).then_some(tally);
        }
        let sightings =
            self.sightings.as_ref().filter(|sightings| sightings.may_be_in(region, &self.scene));
        for pass in 0..sampling.passes() {
            if stopped() {
                return None;
            }
            let lattice = Lattice::new(region, sampling, pass);
            if self.rays_move || sightings.is_some_and(|sightings| sightings.are_moving) {
                self.follow(lattice, sightings, &mut tally);
            } else if optics.volume.is_some() {
                Moment::all(self.shallowest)
                    .for_each(|moment| self.march(moment, (lattice, sightings), &mut tally));
            } else if let Some(tile) = kept.get(pass as usize).filter(|_| sightings.is_none()) {
                self.reshade(tile, &mut tally);
            } else {
                let tile = Tile::trace(&self.tracer(Moment::WHOLE, sightings), lattice);
                self.reshade(&tile, &mut tally);
                tally.rays += tile.rays;
            }
        }
        Some(tally)
    }

    /// The same on a GPU, where it is shown to a closure. A tile that does not fit is taken in parts.
    pub fn light_on(
        &self,
        gpu: &Gpu,
        tile: Region,
        options: &Options,
        take: &mut dyn FnMut(Region, &Tally),
    ) -> Result<(), RenderError> {
        match (gpu.run(|| self.light(tile, &[], || options.is_stopped())), tiling::halves(tile)) {
            (Err(Fault::Full), Some(halves)) => {
                halves.into_iter().try_for_each(|half| self.light_on(gpu, half, options, take))
            }
            (tally, _) => {
                let tally = tally?.ok_or(RenderError::Cancelled)?;
                Ok(gpu.run(|| take(tile, &tally))?)
            }
        }
    }

    pub fn rays_move(&self) -> bool {
        self.rays_move || self.sightings.as_ref().is_some_and(|sightings| sightings.are_moving)
    }

    /// Traces a lattice through a volume in the middle of a moment, and shades it.
    fn march(
        &self,
        moment: Moment,
        (lattice, sightings): (Lattice, Option<&Sightings>),
        tally: &mut Tally,
    ) {
        let tile = Tile::trace(&self.marching(moment, sightings), lattice);
        self.shader(moment).shade(&tile, moment.length(), tally);
        tally.rays += tile.rays;
    }

    /// Adds each moment of a pan to a tile. Returns whether it did, and was not `stopped`.
    fn smear(
        &self,
        pan: &Pan,
        tile: Region,
        tally: &mut Tally,
        stopped: impl Fn() -> bool,
    ) -> bool {
        Moment::all(pan.depth).all(|moment| {
            let (slide, sampling) = (pan.slide(moment), self.scene.sampling);
            let lattice = |pass: u32| Lattice::new(pan.source(&slide, tile), sampling, pass);
            let mut still = Tally::new(lattice(0), self.passes);
            (0..sampling.passes())
                .take_while(|_| !stopped())
                .for_each(|pass| self.march(moment, (lattice(pass), None), &mut still));
            tally.smear(&still, &slide);
            !stopped()
        })
    }

    /// Shades the same beams at each moment.
    fn reshade(&self, tile: &Tile, tally: &mut Tally) {
        for moment in Moment::all(self.shallowest) {
            self.shader(moment).shade(tile, moment.length(), tally);
        }
    }

    /// Traces and shades a lattice whose rays move.
    fn follow(&self, lattice: Lattice, sightings: Option<&Sightings>, tally: &mut Tally) {
        let points = Points::lighting(&lattice, &self.scene.optics);
        let [open, _, close] = self.scenes(Moment::WHOLE);
        let [open, close] = [(open, 0), (close, 1)].map(|(scene, end)| {
            let tracer = Tracer::for_picture_of(&scene.optics, &scene.look.matter)
                .among(sightings.map(|sightings| &sightings.ends[end]));
            Grid::trace(&tracer, lattice, &points, true)
        });
        tally.rays += open.traced + close.traced;
        self.expose(Moment::WHOLE, [&open, &close], (lattice, sightings), &points, tally);
    }

    /// Adds the light of some points during a moment: at once for those that drift steadily, and for the
    /// others in each half of it.
    fn expose(
        &self,
        moment: Moment,
        [open, close]: [&Grid; 2],
        (lattice, sightings): (Lattice, Option<&Sightings>),
        points: &Points,
        tally: &mut Tally,
    ) {
        let sweep = Sweep { open, close, depth: moment.depth, offset: moment.offset() };
        let mut middle = Grid::trace(&self.tracer(moment, sightings), lattice, points, true);
        let steady = match moment.depth {
            depth if depth < self.shallowest => Points::none(&lattice),
            depth if depth < self.deepest => sweep.steady(&middle, points),
            _ => points.clone(),
        };
        if !steady.is_empty() {
            let tracer = self.marching(moment, sightings);
            // Only the rays that are shaded now go through a volume.
            let mut marched =
                tracer.marches().then(|| Grid::trace(&tracer, lattice, &steady, false));
            let tile =
                Tile::new(&tracer, marched.as_mut().unwrap_or(&mut middle), &steady, Some(&sweep));
            self.shader(moment).shade(&tile, moment.length(), tally);
            tally.rays += marched.map_or(0, |grid| grid.traced);
        }
        tally.rays += middle.traced;
        let restless = points - &steady;
        if !restless.is_empty() {
            for (half, ends) in moment.halves().into_iter().zip([[open, &middle], [&middle, close]])
            {
                self.expose(half, ends, (lattice, sightings), &restless, tally);
            }
        }
    }

    fn scenes(&self, moment: Moment) -> [&Scene; 3] {
        self.shutter.as_ref().map_or([&self.scene; 3], |shutter| shutter.scenes(moment))
    }

    fn shader(&self, moment: Moment) -> &Shader {
        self.shaders[moment.id()].get_or_init(|| {
            let [open, scene, close] = self.scenes(moment);
            let ends = self.shutter.as_ref().map(|_| [&open.look, &close.look]);
            gpu::on_host(|| {
                Shader::new(&scene.optics, self.scene.sampling, &scene.look, ends, &self.props)
                    .into()
            })
        })
    }

    fn tracer<'a>(&'a self, moment: Moment, sightings: Option<&'a Sightings>) -> Tracer<'a> {
        let scenes @ [_, scene, _] = self.scenes(moment);
        Tracer::for_picture_of(&scene.optics, &scene.look.matter)
            .among(sightings.map(|sightings| sightings.during(moment, scenes)))
    }

    /// The same, through any media.
    fn marching<'a>(&'a self, moment: Moment, sightings: Option<&'a Sightings>) -> Tracer<'a> {
        self.tracer(moment, sightings).through(&self.shader(moment).media)
    }
}
