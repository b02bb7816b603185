//! Tile culling for objects (planets and nearby stars), which the tracer sees as spheres.
//!
//! To test each step of a ray against spheres is costly, and most tiles show none. So a sparse grid of probe rays is
//! traced first, and a tile whose probes find nothing is rendered as if the scene had no objects.
//!
//! The tracer records a ray's closest approach to a sphere only within a *capture margin* of it. This module also
//! widens that margin by how far things move while the shutter is open, so that motion blur misses no object. The
//! bounds are our own estimates. Lengths are in M, the hole's mass.
//!
//! A scene's `optics` are what tracing depends on (the camera, the hole and the image size), and its `look` is what
//! shading depends on (the matter, the time and the camera's azimuth). A camera's `placement()` has its r, θ, `turn`
//! (yaw, pitch and roll) and projection. A [`ShutterInterval`] is a part of the time that the shutter is open.

use std::sync::OnceLock;

use crate::beams::{ImpactParameters, MAX_SKY_STEP};
use crate::kernel::gpu;
use crate::raster::Region;
use crate::render::motion_blur::shutter::{Shutter, ShutterInterval};
use crate::scene::Scene;
use crate::trace::{Ray, Spheres, Tracer};

/// The distance between probe rays, in pixels.
const PROBE_SPACING: usize = 8;
/// A safety factor on motion that is measured along chords, since the true path may be curved.
const CURVED_PATH_FACTOR: f64 = 1.5;

/// The spheres of a scene's objects at each time that a picture needs, and the test of whether a tile may show one.
pub struct TileCulling {
    /// The spheres at the middle of each shutter interval, indexed by its id, and built when a tile first needs them.
    per_interval: Vec<OnceLock<Box<Spheres>>>,
    /// The spheres at the shutter's opening and at its closing.
    pub at_shutter_ends: [Spheres; 2],
    /// The spheres for probe rays, whose margin also covers the gaps between those rays.
    for_probes: Spheres,
    /// Whether any object changes its size, or moves relative to the camera's azimuth, while the shutter is open.
    pub objects_move: bool,
}

impl TileCulling {
    /// Takes the scenes at the shutter's opening, middle and closing, and a bound on the ids of its intervals. Returns
    /// `None` if the scene has no objects.
    pub fn new(
        scenes @ [open, middle, close]: [&Scene; 3],
        id_count: usize,
        shutter: Option<&Shutter>,
    ) -> Option<Self> {
        let build_spheres = |scene: &Scene| Some(with_motion_margin(scene.spheres()?, scenes));
        Some(Self {
            // `widened` takes a margin in pixels, and one in M.
            for_probes: build_spheres(middle)?.widened(PROBE_SPACING as f64, 0.0),
            at_shutter_ends: [build_spheres(open)?, build_spheres(close)?],
            per_interval: (0..id_count).map(|_| OnceLock::new()).collect(),
            objects_move: shutter.is_some()
                && (object_displacement(open, middle) > 0.0
                    || object_displacement(middle, close) > 0.0),
        })
    }

    /// Returns the spheres at the middle of an interval, given the scenes at its start, middle and end.
    pub fn spheres_during(&self, interval: ShutterInterval, scenes: [&Scene; 3]) -> &Spheres {
        let build_spheres = || {
            scenes[1].spheres().map_or_else(
                || self.for_probes.clone(),
                |spheres| with_motion_margin(spheres, scenes),
            )
        };
        self.per_interval[interval.id()].get_or_init(|| build_spheres().into())
    }

    /// Whether a tile may show an object at any time while the shutter is open. The answer is conservative: it is
    /// `true` wherever lensing is too strong for sparse rays to tell, and on a GPU, whose tiles are too large to cull.
    pub fn may_show_object(&self, tile: Region, scene: &Scene) -> bool {
        // The probes are no guide if the whole hole could lie unseen between two of them.
        if gpu::is_active() || ImpactParameters::may_miss_hole(&scene.optics, PROBE_SPACING as f64)
        {
            return true;
        }
        // The probes' grid starts half a spacing before the tile, and ends past it.
        let [columns, rows] =
            [(tile.left, tile.size.width), (tile.top, tile.size.height)].map(|(first, length)| {
                (0..length.div_ceil(PROBE_SPACING) + 2).map(move |step| {
                    (first + step * PROBE_SPACING) as f64 - 0.5 * PROBE_SPACING as f64
                })
            });
        let pixels: Vec<_> =
            rows.flat_map(|row| columns.clone().map(move |col| [col, row])).collect();
        // `for_picture` is accurate to a small fraction of a pixel, and `map` traces a ray through each point.
        let map =
            Tracer::for_picture(&scene.optics).with_spheres(Some(&self.for_probes)).map(&pixels);
        let (rays, row_length) = (Vec::from_iter(map.rays()), columns.len());
        // Neighboring probes that end far apart on the sky (in radians), or on both sides of the shadow's edge, may
        // miss an object. A ray's `sky` is `None` unless it escapes.
        let diverge = |a: &Ray, b: &Ray| match (a.sky, b.sky) {
            (Some(a), Some(b)) => f64::from((a.direction - b.direction).norm()) > MAX_SKY_STEP,
            (a, b) => a.is_some() != b.is_some(),
        };
        rays.iter().any(Ray::passes_near_object)
            || rays
                .chunks(row_length)
                .any(|row| row.windows(2).any(|pair| diverge(&pair[0], &pair[1])))
            || rays.iter().zip(&rays[row_length..]).any(|(above, below)| diverge(above, below))
    }
}

/// Widens the spheres' capture margin by how far the objects and the camera move over three consecutive scenes.
fn with_motion_margin(spheres: Spheres, [open, middle, close]: [&Scene; 3]) -> Spheres {
    let over_both_halves = |measure: fn(&Scene, &Scene) -> f64| {
        CURVED_PATH_FACTOR * (measure(open, middle) + measure(middle, close))
    };
    spheres.widened(
        over_both_halves(view_shift_pixels),
        over_both_halves(object_displacement) + over_both_halves(camera_displacement),
    )
}

/// The most by which any object's surface moves between two scenes, in M, in axes that turn with the camera's azimuth.
fn object_displacement(from: &Scene, to: &Scene) -> f64 {
    let centers_and_radii = |scene: &Scene| {
        let (hole, look) = (scene.optics.camera.hole(), &scene.look);
        let to_camera_azimuth = nalgebra::Rotation3::from_axis_angle(
            &nalgebra::Vector3::z_axis(),
            -look.azimuth.radians(),
        );
        Vec::from_iter(
            look.matter
                .objects
                .iter()
                .map(|object| (to_camera_azimuth * object.center(hole, look.time), object.radius)),
        )
    };
    let pairs = centers_and_radii(from).into_iter().zip(centers_and_radii(to));
    pairs
        .map(|((from, old_radius), (to, new_radius))| {
            (to - from).norm() + (new_radius - old_radius).abs()
        })
        .fold(0.0, f64::max)
}

/// How far the camera moves in r and θ between two scenes, in M. It is 0 for a distant camera.
fn camera_displacement(from: &Scene, to: &Scene) -> f64 {
    let [from, to] = [from, to].map(|scene| scene.optics.camera.placement());
    let theta_change = to.theta.radians() - from.theta.radians();
    if from.r.is_finite() { (to.r - from.r).hypot(theta_change * from.r) } else { 0.0 }
}

/// Estimates the most pixels by which the image shifts between two scenes, through rotation, zoom and aberration.
fn view_shift_pixels(from: &Scene, to: &Scene) -> f64 {
    let (size, [before, after]) = (from.optics.size, [from, to].map(|scene| &scene.optics.camera));
    let probe_pixels = [size.center(), [0.0; 2], [size.width as f64, size.height as f64]];
    // How far the unit view direction (`look`) through each of those pixels changes, which is about an angle in
    // radians.
    let rotation =
        probe_pixels.map(|pixel| (after.look(size, pixel).0 - before.look(size, pixel).0).norm());
    // The angle of aberration, in radians, that the change of velocity can cause.
    let aberration = before
        .velocity()
        .zip(after.velocity())
        .map_or(0.0, |(from, to)| (to.0 - from.0).norm() / (1.0 - from.0.norm()));
    if before.is_distant() {
        let [before, after] = [before, after].map(|camera| camera.placement());
        // A distant camera is at infinity, and its `field` is the width of its view in M. Its angles are in degrees.
        let zoom = (after.projection.field() / before.projection.field()).ln().abs();
        let rotation =
            (after.theta.0 - before.theta.0).abs() + (after.turn.roll.0 - before.turn.roll.0).abs();
        return (zoom + rotation.to_radians()) * size.width as f64;
    }
    (rotation.into_iter().fold(0.0, f64::max) + aberration) / before.pixel_width(size)
}
