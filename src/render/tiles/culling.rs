//! The objects that a picture's rays must look out for, and the tiles that have none in sight.

use std::sync::OnceLock;

use crate::beams::{ImpactParameters, MAX_SKY_STEP};
use crate::kernel::gpu;
use crate::raster::Region;
use crate::render::motion_blur::shutter::{Shutter, ShutterInterval};
use crate::scene::Scene;
use crate::trace::{Ray, Spheres, Tracer};

/// A tile is searched with rays that are this many pixels apart.
const PROBE_SPACING: usize = 8;
/// How far things move in a moment is found from its ends, and this allows for a path that is not straight.
const CURVED_PATH_FACTOR: f64 = 1.5;

/// The solids of a scene that has objects, each laid out once a tile has needed it.
pub struct TileCulling {
    /// For the middle of each moment, by its id.
    per_interval: Vec<OnceLock<Box<Spheres>>>,
    /// For the start and the end of the exposure.
    pub at_shutter_ends: [Spheres; 2],
    /// For the search.
    for_probes: Spheres,
    /// Whether they move past the rays while the shutter is open.
    pub objects_move: bool,
}

impl TileCulling {
    /// The `scenes` are those at the start, in the middle and at the end of the exposure.
    pub fn new(
        scenes @ [open, middle, close]: [&Scene; 3],
        moments: usize,
        shutter: Option<&Shutter>,
    ) -> Option<Self> {
        let laid_out = |scene: &Scene| Some(with_motion_margin(scene.spheres()?, scenes));
        Some(Self {
            for_probes: laid_out(middle)?.widened(PROBE_SPACING as f64, 0.0),
            at_shutter_ends: [laid_out(open)?, laid_out(close)?],
            per_interval: (0..moments).map(|_| OnceLock::new()).collect(),
            objects_move: shutter.is_some()
                && (object_displacement(open, middle) > 0.0
                    || object_displacement(middle, close) > 0.0),
        })
    }

    /// Those in the middle of a moment that has these scenes.
    pub fn spheres_during(&self, moment: ShutterInterval, scenes: [&Scene; 3]) -> &Spheres {
        let laid_out = || {
            scenes[1].spheres().map_or_else(
                || self.for_probes.clone(),
                |solids| with_motion_margin(solids, scenes),
            )
        };
        self.per_interval[moment.id()].get_or_init(|| laid_out().into())
    }

    /// Whether a tile may show any, at any time. It may wherever the lens is too strong for a few rays to tell. A
    /// GPU's tile is too large to be worth a search.
    pub fn may_show_object(&self, tile: Region, scene: &Scene) -> bool {
        if gpu::is_active() || ImpactParameters::may_miss_hole(&scene.optics, PROBE_SPACING as f64)
        {
            return true;
        }
        let [columns, rows] =
            [(tile.left, tile.size.width), (tile.top, tile.size.height)].map(|(first, length)| {
                (0..length.div_ceil(PROBE_SPACING) + 2).map(move |step| {
                    (first + step * PROBE_SPACING) as f64 - 0.5 * PROBE_SPACING as f64
                })
            });
        let pixels: Vec<_> =
            rows.flat_map(|row| columns.clone().map(move |col| [col, row])).collect();
        let map =
            Tracer::for_picture(&scene.optics).with_spheres(Some(&self.for_probes)).map(&pixels);
        let (rays, pitch) = (Vec::from_iter(map.rays()), columns.len());
        let part = |a: &Ray, b: &Ray| match (a.sky, b.sky) {
            (Some(a), Some(b)) => f64::from((a.direction - b.direction).norm()) > MAX_SKY_STEP,
            (a, b) => a.is_some() != b.is_some(),
        };
        rays.iter().any(Ray::passes_near_object)
            || rays.chunks(pitch).any(|row| row.windows(2).any(|pair| part(&pair[0], &pair[1])))
            || rays.iter().zip(&rays[pitch..]).any(|(above, below)| part(above, below))
    }
}

/// Some solids, for rays that must be noted wherever one passes in the course of some scenes.
fn with_motion_margin(solids: Spheres, [open, middle, close]: [&Scene; 3]) -> Spheres {
    let both = |measure: fn(&Scene, &Scene) -> f64| {
        CURVED_PATH_FACTOR * (measure(open, middle) + measure(middle, close))
    };
    solids.widened(both(view_shift_pixels), both(object_displacement) + both(camera_displacement))
}

/// The most M by which an object moves from one scene to another, as seen from the camera's azimuth.
fn object_displacement(from: &Scene, to: &Scene) -> f64 {
    let places = |scene: &Scene| {
        let (hole, look) = (scene.optics.camera.hole(), &scene.look);
        let turn = nalgebra::Rotation3::from_axis_angle(
            &nalgebra::Vector3::z_axis(),
            -look.azimuth.radians(),
        );
        Vec::from_iter(
            look.matter
                .objects
                .iter()
                .map(|object| (turn * object.center(hole, look.time), object.radius)),
        )
    };
    let moves = places(from).into_iter().zip(places(to));
    moves
        .map(|((from, before), (to, after))| (to - from).norm() + (after - before).abs())
        .fold(0.0, f64::max)
}

/// The same for the camera, apart from its azimuth.
fn camera_displacement(from: &Scene, to: &Scene) -> f64 {
    let [from, to] = [from, to].map(|scene| scene.optics.camera.placement());
    let turn = to.theta.radians() - from.theta.radians();
    if from.r.is_finite() { (to.r - from.r).hypot(turn * from.r) } else { 0.0 }
}

/// About the most pixels by which the view turns, zooms or is aberrated.
fn view_shift_pixels(from: &Scene, to: &Scene) -> f64 {
    let (size, [before, after]) = (from.optics.size, [from, to].map(|scene| &scene.optics.camera));
    let places = [size.center(), [0.0; 2], [size.width as f64, size.height as f64]];
    let turn = places.map(|pixel| (after.look(size, pixel).0 - before.look(size, pixel).0).norm());
    let boost = before
        .velocity()
        .zip(after.velocity())
        .map_or(0.0, |(from, to)| (to.0 - from.0).norm() / (1.0 - from.0.norm()));
    if before.is_distant() {
        let [before, after] = [before, after].map(|camera| camera.placement());
        let zoom = (after.projection.field() / before.projection.field()).ln().abs();
        let turn =
            (after.theta.0 - before.theta.0).abs() + (after.turn.roll.0 - before.turn.roll.0).abs();
        return (zoom + turn.to_radians()) * size.width as f64;
    }
    (turn.into_iter().fold(0.0, f64::max) + boost) / before.pixel_width(size)
}
