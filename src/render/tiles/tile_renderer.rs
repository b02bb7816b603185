//! Renders one tile: traces its beams (rays with their footprints), and shades them into a [`FilmTile`], which sums
//! each pixel's light.
//!
//! Each sampling pass over the tile has one [`Lattice`], a grid of sample points with one to a pixel. Motion blur
//! splits the time that the shutter is open into [`ShutterInterval`]s; at depth d there are 2^d of them. The method is
//! the cheapest that suits the scene:
//!
//! | while the shutter is open | method |
//! | --- | --- |
//! | the rays stay fixed, and there is no volume | trace once, and shade once for each interval |
//! | the rays stay fixed, in a volume | trace and shade each interval, since ray marching shades as it traces |
//! | the camera only pans or zooms, fast, over a volume | render each interval, and smear it in image space |
//! | the rays or the objects move otherwise | halve the intervals for each pixel until its motion is steady |
//!
//! A *volume* is participating media, such as a thick disk or a jet. A scene's `optics` are what tracing depends on
//! (the camera, the hole, the image size and the matter's bounds), and its `look` is what shading depends on. A
//! [`RayGrid`] holds the rays of a lattice, and a [`BeamTile`] the beams that are built from them. A `PointSet` is a
//! subset of a lattice's points.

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

/// The greatest depth of shutter intervals in a scene with a volume, where each interval costs a ray march per pixel.
const MAX_SHUTTER_DEPTH_IN_VOLUME: u32 = 6;

/// Renders the tiles of one picture. All threads share it.
pub struct TileRenderer {
    scene: Scene,
    /// `None` for a picture with no motion blur. With `pan`, this is the shutter of the pan's overscanned frame.
    shutter: Option<Arc<Shutter>>,
    resources: Resources,
    /// Whether film tiles keep the light of each source (disk, sky, stars, objects) as well as the total.
    has_aovs: bool,
    /// The shader of each shutter interval, indexed by the interval's id, and built when a tile first needs it.
    shaders: Vec<OnceLock<Box<TileShader>>>,
    /// Whether the camera, the hole or the matter's bounds change while the shutter is open.
    rays_move: bool,
    /// The image-space blur of a fast pan or zoom, if it applies.
    pan: Option<PanBlur>,
    /// `None` if the scene has no objects (planets or nearby stars).
    culling: Option<TileCulling>,
    /// The depth of shutter intervals that every pixel is subdivided to.
    min_depth: u32,
    /// The depth beyond which no pixel is subdivided.
    max_depth: u32,
}

impl TileRenderer {
    /// Plans the picture's motion blur and culling. `resources` are the textures and the stars that shading reads.
    pub fn new(
        scene: &Scene,
        shutter: Option<Arc<Shutter>>,
        resources: Resources,
        has_aovs: bool,
    ) -> Self {
        // The number of intervals that a pixel needs even if its ray is fixed, as when the sky turns.
        let min_intervals = shutter.as_deref().map_or(0.0, Shutter::min_intervals);
        let max_depth = if scene.optics.volume.is_some() {
            MAX_SHUTTER_DEPTH_IN_VOLUME
        } else {
            MAX_SHUTTER_DEPTH
        };
        let id_count = if shutter.is_some() {
            ShutterInterval::ID_LIMIT
        } else {
            ShutterInterval::WHOLE.id() + 1
        };
        let min_depth = (min_intervals.log2().ceil() as u32).min(max_depth);
        let pan = shutter
            .as_ref()
            .and_then(|shutter| PanBlur::new(scene, shutter, [min_depth, max_depth]));
        let shutter = pan.as_ref().map(|pan| pan.shutter.clone()).or(shutter);
        let scenes =
            shutter.as_ref().map_or([scene; 3], |shutter| shutter.scenes(ShutterInterval::WHOLE));
        Self {
            culling: TileCulling::new(scenes, id_count, shutter.as_deref()),
            scene: scene.clone(),
            rays_move: shutter.as_deref().is_some_and(Shutter::moves_rays),
            shutter,
            resources,
            has_aovs,
            shaders: (0..id_count).map(|_| OnceLock::new()).collect(),
            pan,
            min_depth,
            max_depth,
        }
    }

    /// Renders the tile that covers `region`. `cached_beams` holds the traced beams of each sampling pass, or is empty.
    /// Returns `None` if `is_cancelled` becomes true.
    pub fn render(
        &self,
        region: Region,
        cached_beams: &[BeamTile],
        is_cancelled: impl Fn() -> bool,
    ) -> Option<FilmTile> {
        let (optics, sampling) = (&self.scene.optics, self.scene.sampling);
        let mut film_tile = FilmTile::new(Lattice::new(region, sampling, 0), self.has_aovs);
        if let Some(pan) = &self.pan {
            return self.render_pan(pan, region, &mut film_tile, is_cancelled).then_some(film_tile);
        }
        // From here on, `culling` is `None` unless this tile may show an object.
        let culling =
            self.culling.as_ref().filter(|culling| culling.may_show_object(region, &self.scene));
        for pass in 0..sampling.pass_count() {
            if is_cancelled() {
                return None;
            }
            let lattice = Lattice::new(region, sampling, pass);
            if self.rays_move || culling.is_some_and(|culling| culling.objects_move) {
                self.render_moving_rays(lattice, culling, &mut film_tile);
            } else if optics.volume.is_some() {
                ShutterInterval::all_at_depth(self.min_depth).for_each(|interval| {
                    self.render_volume(interval, (lattice, culling), &mut film_tile)
                });
            } else if let Some(beams) =
                cached_beams.get(pass as usize).filter(|_| culling.is_none())
            {
                self.shade_all_intervals(beams, &mut film_tile);
            } else {
                let beams = BeamTile::trace(&self.tracer(ShutterInterval::WHOLE, culling), lattice);
                self.shade_all_intervals(&beams, &mut film_tile);
                film_tile.rays_traced += beams.rays_traced;
            }
        }
        Some(film_tile)
    }

    /// Renders a tile on a GPU, and passes it to `consume`, whose compute kernels also run there. A tile that does not
    /// fit in the GPU's memory is split, and `consume` is called for each part.
    pub fn render_on_gpu(
        &self,
        gpu: &Gpu,
        tile: Region,
        options: &Options,
        consume: &mut dyn FnMut(Region, &FilmTile),
    ) -> Result<(), RenderError> {
        match (
            // No beams are cached for a GPU.
            gpu.run(|| self.render(tile, &[], || options.is_cancelled())),
            tiling::split_in_half(tile),
        ) {
            (Err(GpuError::OutOfMemory), Some(halves)) => halves
                .into_iter()
                .try_for_each(|half| self.render_on_gpu(gpu, half, options, consume)),
            (film_tile, _) => {
                let film_tile = film_tile?.ok_or(RenderError::Cancelled)?;
                Ok(gpu.run(|| consume(tile, &film_tile))?)
            }
        }
    }

    /// Whether rays must be traced at several times, because they or the objects move while the shutter is open.
    pub fn rays_move(&self) -> bool {
        self.rays_move || self.culling.as_ref().is_some_and(|culling| culling.objects_move)
    }

    /// Traces and ray marches a lattice at the middle of an interval, and adds its light, weighted by the interval.
    fn render_volume(
        &self,
        interval: ShutterInterval,
        (lattice, culling): (Lattice, Option<&TileCulling>),
        film_tile: &mut FilmTile,
    ) {
        let beams = BeamTile::trace(&self.volume_tracer(interval, culling), lattice);
        self.shader(interval).shade(&beams, interval.length(), film_tile);
        film_tile.rays_traced += beams.rays_traced;
    }

    /// Renders each interval of a pan with the camera held still, and smears that into `film_tile` along the pixels'
    /// paths. Returns `false` if it was cancelled.
    fn render_pan(
        &self,
        pan: &PanBlur,
        tile: Region,
        film_tile: &mut FilmTile,
        is_cancelled: impl Fn() -> bool,
    ) -> bool {
        let sampling = self.scene.sampling;
        for interval in ShutterInterval::all_at_depth(pan.depth) {
            // The warp says how the image moves during the interval, and `source` is what it carries into the tile.
            let warp = pan.warp(interval);
            let source = pan.source_region(&warp, tile);
            let lattice = |pass: u32| Lattice::new(source, sampling, pass);
            let mut unsmeared = FilmTile::new(lattice(0), self.has_aovs);
            for pass in (0..sampling.pass_count()).take_while(|_| !is_cancelled()) {
                self.render_volume(interval, (lattice(pass), None), &mut unsmeared);
            }
            if is_cancelled() {
                return false;
            }
            film_tile.smear(&unsmeared, &warp);
        }
        true
    }

    /// Shades the same beams once for each interval at the minimum depth.
    fn shade_all_intervals(&self, beams: &BeamTile, film_tile: &mut FilmTile) {
        for interval in ShutterInterval::all_at_depth(self.min_depth) {
            self.shader(interval).shade(beams, interval.length(), film_tile);
        }
    }

    /// Traces a lattice at the shutter's opening and closing, and starts the adaptive subdivision between the two.
    fn render_moving_rays(
        &self,
        lattice: Lattice,
        culling: Option<&TileCulling>,
        film_tile: &mut FilmTile,
    ) {
        // The points whose rays reach a pixel that the projection covers. A fisheye's corners are not covered.
        let points = PointSet::contributing(&lattice, &self.scene.optics);
        let [open, _, close] = self.scenes(ShutterInterval::WHOLE);
        let [open, close] = [(open, 0), (close, 1)].map(|(scene, end)| {
            let tracer = Tracer::for_picture_of_matter(&scene.optics, &scene.look.matter)
                .with_spheres(culling.map(|culling| &culling.at_shutter_ends[end]));
            let needs_impact_parameters = true;
            RayGrid::trace(&tracer, lattice, &points, needs_impact_parameters)
        });
        film_tile.rays_traced += open.rays_traced + close.rays_traced;
        self.render_interval(
            ShutterInterval::WHOLE,
            [&open, &close],
            (lattice, culling),
            &points,
            film_tile,
        );
    }

    /// Adds the light of `points` during an interval, given their rays at its start and its end. Points whose motion is
    /// steady (close to linear) are shaded once, along that motion. The rest recurse into the interval's two halves.
    fn render_interval(
        &self,
        interval: ShutterInterval,
        [open, close]: [&RayGrid; 2],
        (lattice, culling): (Lattice, Option<&TileCulling>),
        points: &PointSet,
        film_tile: &mut FilmTile,
    ) {
        let shutter_rays = ShutterRays {
            open,
            close,
            depth: interval.depth,
            // Where, from 0 to 1, antialiasing samples cross an edge in the image. It differs between intervals.
            scan_offset: interval.stratified_offset(),
        };
        // The test of steadiness reads the rays' impact parameters, which say how closely they aim at the hole.
        let needs_impact_parameters = true;
        let mut middle = RayGrid::trace(
            &self.tracer(interval, culling),
            lattice,
            points,
            needs_impact_parameters,
        );
        let steady = match interval.depth {
            depth if depth < self.min_depth => PointSet::empty(&lattice),
            depth if depth < self.max_depth => shutter_rays.steady_points(&middle, points),
            _ => points.clone(),
        };
        if !steady.is_empty() {
            let tracer = self.volume_tracer(interval, culling);
            // Ray marching is costly, so `middle` skipped it. March only the rays that are shaded at this depth.
            let needs_impact_parameters = false;
            let mut marched = tracer
                .has_media()
                .then(|| RayGrid::trace(&tracer, lattice, &steady, needs_impact_parameters));
            let beams = BeamTile::new(
                &tracer,
                marched.as_mut().unwrap_or(&mut middle),
                &steady,
                Some(&shutter_rays),
            );
            self.shader(interval).shade(&beams, interval.length(), film_tile);
            film_tile.rays_traced += marched.map_or(0, |grid| grid.rays_traced);
        }
        film_tile.rays_traced += middle.rays_traced;
        let unsteady = points - &steady;
        if !unsteady.is_empty() {
            for (half, ends) in
                interval.halves().into_iter().zip([[open, &middle], [&middle, close]])
            {
                self.render_interval(half, ends, (lattice, culling), &unsteady, film_tile);
            }
        }
    }

    /// The scenes at the start, the middle and the end of an interval.
    fn scenes(&self, interval: ShutterInterval) -> [&Scene; 3] {
        self.shutter.as_ref().map_or([&self.scene; 3], |shutter| shutter.scenes(interval))
    }

    fn shader(&self, interval: ShutterInterval) -> &TileShader {
        self.shaders[interval.id()].get_or_init(|| {
            let [open, scene, close] = self.scenes(interval);
            let ends = self.shutter.as_ref().map(|_| [&open.look, &close.look]);
            // A shader outlives this tile, so it is built in CPU memory even while a GPU is active.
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

    /// The tracer for the middle of an interval, accurate to a small fraction of a pixel. It takes the matter only to
    /// know how far the disk's edges fade. It ignores volumes, and tests for objects, as spheres, only if `culling` is
    /// given.
    fn tracer<'a>(
        &'a self,
        interval: ShutterInterval,
        culling: Option<&'a TileCulling>,
    ) -> Tracer<'a> {
        let scenes @ [_, scene, _] = self.scenes(interval);
        Tracer::for_picture_of_matter(&scene.optics, &scene.look.matter)
            .with_spheres(culling.map(|culling| culling.spheres_during(interval, scenes)))
    }

    /// Like [`Self::tracer`], but it also ray marches through any volumes.
    fn volume_tracer<'a>(
        &'a self,
        interval: ShutterInterval,
        culling: Option<&'a TileCulling>,
    ) -> Tracer<'a> {
        self.tracer(interval, culling).with_media(&self.shader(interval).media)
    }
}
