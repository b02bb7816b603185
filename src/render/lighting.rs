//! The light of one tile: its beams, traced and shaded at as many moments as each pixel's motion needs.

use std::sync::OnceLock;

use super::shutter::{DEEPEST, Moment, Shutter};
use crate::beams::{Grid, Lattice, Point, Sweep, Tile};
use crate::raster::Region;
use crate::scene::Scene;
use crate::shade::{Assets, Shader, Tally};
use crate::trace::Tracer;

/// How often the exposure is halved for a volume, all of whose pixels are marched through each time.
const DEEPEST_IN_VOLUME: u32 = 6;

/// After it is halved this often, its moments are brief.
const BRIEF: u32 = 3;

pub struct Lighting<'a> {
    scene: &'a Scene,
    /// `None` for a sharp picture.
    shutter: Option<&'a Shutter<'a>>,
    assets: &'a Assets,
    /// The shader of each moment, by its id, once a tile has needed it.
    shaders: Vec<OnceLock<Box<Shader<'a>>>>,
    rays_move: bool,
    /// How often the exposure is halved for all pixels, and at the most.
    shallowest: u32,
    deepest: u32,
}

impl<'a> Lighting<'a> {
    pub fn new(scene: &'a Scene, shutter: Option<&'a Shutter>, assets: &'a Assets) -> Self {
        let needed = shutter.map_or(0.0, Shutter::moments);
        let deepest = if scene.optics.volume.is_some() { DEEPEST_IN_VOLUME } else { DEEPEST };
        let moments = if shutter.is_some() { Moment::IDS } else { Moment::WHOLE.id() + 1 };
        Self {
            scene,
            shutter,
            assets,
            shaders: (0..moments).map(|_| OnceLock::new()).collect(),
            rays_move: shutter.is_some_and(Shutter::moves_rays),
            shallowest: (needed.log2().ceil() as u32).min(deepest),
            deepest,
        }
    }

    /// The light in a tile, from its `kept` passes if there are any. It ends early once it is `stopped`.
    pub fn light(&self, region: Region, kept: &[Tile], stopped: impl Fn() -> bool) -> Tally {
        let Scene { optics, sampling, look, .. } = self.scene;
        let mut tally = Tally::new(region.size.area(), look.plasma.is_some());
        for pass in (0..sampling.passes()).take_while(|_| !stopped()) {
            let lattice = Lattice::new(region, *sampling, pass);
            if self.rays_move {
                self.follow(lattice, &mut tally);
            } else if optics.volume.is_some() {
                for moment in Moment::all(self.shallowest) {
                    let tile = Tile::trace(&self.tracer(moment), lattice);
                    self.shader(moment).shade(&tile, moment.length(), &mut tally);
                    tally.rays += tile.rays;
                }
            } else if let Some(tile) = kept.get(pass as usize) {
                self.reshade(tile, &mut tally);
            } else {
                let tile = Tile::trace(&Tracer::new(optics), lattice);
                self.reshade(&tile, &mut tally);
                tally.rays += tile.rays;
            }
        }
        let projection = optics.camera.placement().projection;
        projection.mask(optics.size, region, &mut tally.passes);
        projection.mask(optics.size, region, &mut tally.intensity);
        tally
    }

    /// Shades the same beams at each moment.
    fn reshade(&self, tile: &Tile, tally: &mut Tally) {
        for moment in Moment::all(self.shallowest) {
            self.shader(moment).shade(tile, moment.length(), tally);
        }
    }

    /// Traces and shades a lattice whose rays move.
    fn follow(&self, lattice: Lattice, tally: &mut Tally) {
        let points = lattice.points();
        let [open, _, close] = self.scenes(Moment::WHOLE);
        let [open, close] =
            [open, close].map(|scene| Grid::trace(&Tracer::new(&scene.optics), lattice, &points));
        tally.rays += open.traced() + close.traced();
        self.expose(
            Moment::WHOLE,
            Sweep { open: &open, close: &close, brief: None },
            lattice,
            &points,
            tally,
        );
    }

    /// Adds the light of some points during a moment: at once for those that drift steadily, and for the
    /// others in each half of it.
    fn expose(
        &self,
        moment: Moment,
        sweep: Sweep,
        lattice: Lattice,
        points: &[Point],
        tally: &mut Tally,
    ) {
        let [_, scene, _] = self.scenes(moment);
        let mut middle = Grid::trace(&Tracer::new(&scene.optics), lattice, points);
        let (steady, restless) = match moment.depth {
            depth if depth < self.shallowest => (Vec::new(), points.to_vec()),
            depth if depth < self.deepest => sweep.sort(&middle, points),
            _ => (points.to_vec(), Vec::new()),
        };
        if !steady.is_empty() {
            let tracer = self.tracer(moment);
            // Only the rays that are shaded now go through a volume.
            let mut marched = scene.optics.volume.map(|_| Grid::trace(&tracer, lattice, &steady));
            let tile =
                Tile::new(&tracer, marched.as_mut().unwrap_or(&mut middle), &steady, Some(&sweep));
            self.shader(moment).shade(&tile, moment.length(), tally);
            tally.rays += marched.map_or(0, |grid| grid.traced());
        }
        tally.rays += middle.traced();
        if !restless.is_empty() {
            let ends = [(sweep.open, &middle), (&middle, sweep.close)];
            for (half, (open, close)) in moment.halves().into_iter().zip(ends) {
                let brief = (half.depth >= BRIEF).then(|| half.offset());
                self.expose(half, Sweep { open, close, brief }, lattice, &restless, tally);
            }
        }
    }

    fn scenes(&self, moment: Moment) -> [&'a Scene; 3] {
        self.shutter.map_or([self.scene; 3], |shutter| shutter.scenes(moment))
    }

    fn shader(&self, moment: Moment) -> &Shader<'a> {
        self.shaders[moment.id()].get_or_init(|| {
            let [open, scene, close] = self.scenes(moment);
            let shader = Shader::new(&scene.optics, &scene.look, self.assets);
            Box::new(if self.shutter.is_some() {
                shader.during(&open.look, &close.look)
            } else {
                shader
            })
        })
    }

    fn tracer(&self, moment: Moment) -> Tracer<'_> {
        let [_, scene, _] = self.scenes(moment);
        Tracer::new(&scene.optics).through(self.shader(moment).medium())
    }
}
