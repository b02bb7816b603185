//! The light of one tile: its beams, traced and shaded at as many moments as each pixel's motion needs.

use std::sync::{Arc, OnceLock};

use super::culling::TileCulling;
use super::tiling;
use crate::assets::Resources;
use crate::beams::{BeamTile, Lattice, PointSet, RayGrid, ShutterRays};
use crate::kernel::gpu::{self, Gpu, GpuError};
use crate::raster::Region;
use crate::render::motion_blur::pan::PanBlur;
use crate::render::motion_blur::shutter::{MAX_SHUTTER_DEPTH, Shutter, ShutterInterval};
use crate::render::{Options, RenderError};
use crate::scene::Scene;
use crate::shade::{FilmTile, TileShader};
use crate::trace::Tracer;

/// How often the exposure is halved for a volume, all of whose pixels are marched through each time.
const MAX_SHUTTER_DEPTH_IN_VOLUME: u32 = 6;

pub struct TileRenderer {
    scene: Scene,
    /// `None` for a sharp picture.
    shutter: Option<Arc<Shutter>>,
    resources: Resources,
    /// Whether a tally has passes.
    has_aovs: bool,
    /// The shader of each moment, by its id, once a tile has needed it.
    shaders: Vec<OnceLock<Box<TileShader>>>,
    rays_move: bool,
    /// With one of these, the shutter is that of its wider picture.
    pan: Option<PanBlur>,
    culling: Option<TileCulling>,
    /// How often the exposure is halved for all pixels, and at the most.
    min_depth: u32,
    max_depth: u32,
}

impl TileRenderer {
    pub fn new(
        scene: &Scene,
        shutter: Option<Arc<Shutter>>,
        resources: Resources,
        has_aovs: bool,
    ) -> Self {
        let needed = shutter.as_deref().map_or(0.0, Shutter::min_intervals);
        let max_depth = if scene.optics.volume.is_some() {
            MAX_SHUTTER_DEPTH_IN_VOLUME
        } else {
            MAX_SHUTTER_DEPTH
        };
        let moments = if shutter.is_some() {
            ShutterInterval::ID_LIMIT
        } else {
            ShutterInterval::WHOLE.id() + 1
        };
        let min_depth = (needed.log2().ceil() as u32).min(max_depth);
        let pan = shutter
            .as_ref()
            .and_then(|shutter| PanBlur::new(scene, shutter, [min_depth, max_depth]));
        let shutter = pan.as_ref().map(|pan| pan.shutter.clone()).or(shutter);
        let scenes =
            shutter.as_ref().map_or([scene; 3], |shutter| shutter.scenes(ShutterInterval::WHOLE));
        Self {
            culling: TileCulling::new(scenes, moments, shutter.as_deref()),
            scene: scene.clone(),
            rays_move: shutter.as_deref().is_some_and(Shutter::moves_rays),
            shutter,
            resources,
            has_aovs,
            shaders: (0..moments).map(|_| OnceLock::new()).collect(),
            pan,
            min_depth,
            max_depth,
        }
    }

    /// The light in a tile, from its `kept` passes if there are any. There is none once it is `stopped`.
    pub fn render(
        &self,
        region: Region,
        kept: &[BeamTile],
        stopped: impl Fn() -> bool,
    ) -> Option<FilmTile> {
        let (optics, sampling) = (&self.scene.optics, self.scene.sampling);
        let mut tally = FilmTile::new(Lattice::new(region, sampling, 0), self.has_aovs);
        if let Some(pan) = &self.pan {
            return self.render_pan(pan, region, &mut tally, stopped).then_some(tally);
        }
        let sightings = self
            .culling
            .as_ref()
            .filter(|sightings| sightings.may_show_object(region, &self.scene));
        for pass in 0..sampling.pass_count() {
            if stopped() {
                return None;
            }
            let lattice = Lattice::new(region, sampling, pass);
            if self.rays_move || sightings.is_some_and(|sightings| sightings.objects_move) {
                self.render_moving_rays(lattice, sightings, &mut tally);
            } else if optics.volume.is_some() {
                ShutterInterval::all_at_depth(self.min_depth).for_each(|moment| {
                    self.render_volume(moment, (lattice, sightings), &mut tally)
                });
            } else if let Some(tile) = kept.get(pass as usize).filter(|_| sightings.is_none()) {
                self.shade_all_intervals(tile, &mut tally);
            } else {
                let tile =
                    BeamTile::trace(&self.tracer(ShutterInterval::WHOLE, sightings), lattice);
                self.shade_all_intervals(&tile, &mut tally);
                tally.rays_traced += tile.rays_traced;
            }
        }
        Some(tally)
    }

    /// The same on a GPU, where it is shown to a closure. A tile that does not fit is taken in parts.
    pub fn render_on_gpu(
        &self,
        gpu: &Gpu,
        tile: Region,
        options: &Options,
        take: &mut dyn FnMut(Region, &FilmTile),
    ) -> Result<(), RenderError> {
        match (
            gpu.run(|| self.render(tile, &[], || options.is_cancelled())),
            tiling::split_in_half(tile),
        ) {
            (Err(GpuError::OutOfMemory), Some(halves)) => {
                halves.into_iter().try_for_each(|half| self.render_on_gpu(gpu, half, options, take))
            }
            (tally, _) => {
                let tally = tally?.ok_or(RenderError::Cancelled)?;
                Ok(gpu.run(|| take(tile, &tally))?)
            }
        }
    }

    pub fn rays_move(&self) -> bool {
        self.rays_move || self.culling.as_ref().is_some_and(|sightings| sightings.objects_move)
    }

    /// Traces a lattice through a volume in the middle of a moment, and shades it.
    fn render_volume(
        &self,
        moment: ShutterInterval,
        (lattice, sightings): (Lattice, Option<&TileCulling>),
        tally: &mut FilmTile,
    ) {
        let tile = BeamTile::trace(&self.volume_tracer(moment, sightings), lattice);
        self.shader(moment).shade(&tile, moment.length(), tally);
        tally.rays_traced += tile.rays_traced;
    }

    /// Adds each moment of a pan to a tile. Returns whether it did, and was not `stopped`.
    fn render_pan(
        &self,
        pan: &PanBlur,
        tile: Region,
        tally: &mut FilmTile,
        stopped: impl Fn() -> bool,
    ) -> bool {
        ShutterInterval::all_at_depth(pan.depth).all(|moment| {
            let (slide, sampling) = (pan.warp(moment), self.scene.sampling);
            let lattice = |pass: u32| Lattice::new(pan.source_region(&slide, tile), sampling, pass);
            let mut still = FilmTile::new(lattice(0), self.has_aovs);
            (0..sampling.pass_count())
                .take_while(|_| !stopped())
                .for_each(|pass| self.render_volume(moment, (lattice(pass), None), &mut still));
            tally.smear(&still, &slide);
            !stopped()
        })
    }

    /// Shades the same beams at each moment.
    fn shade_all_intervals(&self, tile: &BeamTile, tally: &mut FilmTile) {
        for moment in ShutterInterval::all_at_depth(self.min_depth) {
            self.shader(moment).shade(tile, moment.length(), tally);
        }
    }

    /// Traces and shades a lattice whose rays move.
    fn render_moving_rays(
        &self,
        lattice: Lattice,
        sightings: Option<&TileCulling>,
        tally: &mut FilmTile,
    ) {
        let points = PointSet::contributing(&lattice, &self.scene.optics);
        let [open, _, close] = self.scenes(ShutterInterval::WHOLE);
        let [open, close] = [(open, 0), (close, 1)].map(|(scene, end)| {
            let tracer = Tracer::for_picture_of_matter(&scene.optics, &scene.look.matter)
                .with_spheres(sightings.map(|sightings| &sightings.at_shutter_ends[end]));
            RayGrid::trace(&tracer, lattice, &points, true)
        });
        tally.rays_traced += open.rays_traced + close.rays_traced;
        self.render_interval(
            ShutterInterval::WHOLE,
            [&open, &close],
            (lattice, sightings),
            &points,
            tally,
        );
    }

    /// Adds the light of some points during a moment: at once for those that drift steadily, and for the
    /// others in each half of it.
    fn render_interval(
        &self,
        moment: ShutterInterval,
        [open, close]: [&RayGrid; 2],
        (lattice, sightings): (Lattice, Option<&TileCulling>),
        points: &PointSet,
        tally: &mut FilmTile,
    ) {
        let sweep = ShutterRays {
            open,
            close,
            depth: moment.depth,
            scan_offset: moment.stratified_offset(),
        };
        let mut middle = RayGrid::trace(&self.tracer(moment, sightings), lattice, points, true);
        let steady = match moment.depth {
            depth if depth < self.min_depth => PointSet::empty(&lattice),
            depth if depth < self.max_depth => sweep.steady_points(&middle, points),
            _ => points.clone(),
        };
        if !steady.is_empty() {
            let tracer = self.volume_tracer(moment, sightings);
            // Only the rays that are shaded now go through a volume.
            let mut marched =
                tracer.has_media().then(|| RayGrid::trace(&tracer, lattice, &steady, false));
            let tile = BeamTile::new(
                &tracer,
                marched.as_mut().unwrap_or(&mut middle),
                &steady,
                Some(&sweep),
            );
            self.shader(moment).shade(&tile, moment.length(), tally);
            tally.rays_traced += marched.map_or(0, |grid| grid.rays_traced);
        }
        tally.rays_traced += middle.rays_traced;
        let restless = points - &steady;
        if !restless.is_empty() {
            for (half, ends) in moment.halves().into_iter().zip([[open, &middle], [&middle, close]])
            {
                self.render_interval(half, ends, (lattice, sightings), &restless, tally);
            }
        }
    }

    fn scenes(&self, moment: ShutterInterval) -> [&Scene; 3] {
        self.shutter.as_ref().map_or([&self.scene; 3], |shutter| shutter.scenes(moment))
    }

    fn shader(&self, moment: ShutterInterval) -> &TileShader {
        self.shaders[moment.id()].get_or_init(|| {
            let [open, scene, close] = self.scenes(moment);
            let ends = self.shutter.as_ref().map(|_| [&open.look, &close.look]);
            gpu::on_host(|| {
                TileShader::new(
                    &scene.optics,
                    self.scene.sampling,
                    &scene.look,
                    ends,
                    &self.resources,
                )
                .into()
            })
        })
    }

    fn tracer<'a>(
        &'a self,
        moment: ShutterInterval,
        sightings: Option<&'a TileCulling>,
    ) -> Tracer<'a> {
        let scenes @ [_, scene, _] = self.scenes(moment);
        Tracer::for_picture_of_matter(&scene.optics, &scene.look.matter)
            .with_spheres(sightings.map(|sightings| sightings.spheres_during(moment, scenes)))
    }

    /// The same, through any media.
    fn volume_tracer<'a>(
        &'a self,
        moment: ShutterInterval,
        sightings: Option<&'a TileCulling>,
    ) -> Tracer<'a> {
        self.tracer(moment, sightings).with_media(&self.shader(moment).media)
    }
}
