//! Motion blur in image space, for a fast pan or zoom over a volume.
//!
//! To ray march a volume once for each pixel of such a move would cost dozens of pictures. But a camera that only
//! rotates or zooms sees the same rays, which a homography moves to other pixels. So each of a few shutter intervals
//! (equal parts of the exposure time) is rendered once, at its middle, on an *overscanned* frame that has a margin on
//! every side. Each output pixel then averages that image along its *path*: the parabola through where its ray is at
//! the interval's start, middle and end.
//!
//! This module decides whether the shortcut applies, and gives its geometry. [`crate::shade::FilmTile::smear`] does the
//! averaging. The method is our own, and its limits are empirical.
//!
//! A scene's [`Optics`] are all that its rays depend on: the camera, the picture's size, and the bounds of any *volume*
//! of gas. Its `look` holds the matter, the sky and the time. A *lattice block* is a small square of pixels whose rays
//! are interpolated together. A *tile* is a rectangle of pixels that is rendered at once.

use std::sync::Arc;

use super::shutter::{Shutter, ShutterInterval};
use crate::angle::Degrees;
use crate::beams::Lattice;
use crate::camera::{Placement, Projection};
use crate::kernel::Vector;
use crate::raster::{Region, Size};
use crate::scene::Scene;
use crate::shade::PanWarp;
use crate::trace::Optics;

/// The margin on each side of the overscanned frame, in pixels. Paths stay a lattice block short of its edge.
const OVERSCAN: usize = 36;
/// The shortcut is used only if some path is longer than this many pixels.
const MIN_PATH_LENGTH: f64 = 3.0;
/// The most pixels by which a path's middle may be off its chord's middle. A path that is further off has a cut between
/// shots, or a jolt of the camera, in it.
const MAX_PATH_SAGITTA: f64 = 4.0;
/// The most pixels by which a parabola with that sagitta leaves the bounding box of its ends and its middle.
const PATH_OVERSHOOT: f64 = MAX_PATH_SAGITTA / 4.0;
/// The most pixels by which the sky's own rotation may move it within one interval. Such motion is blurred before the
/// smear and not together with it, which is right only if it is short.
const MAX_SKY_MOTION: f64 = 1.0;
/// The limit in pixels on the gas's own motion within one interval. It is looser, since gas has no point lights.
const MAX_GAS_MOTION: f64 = 4.0;
/// The speed that is assumed for the gas, as a fraction of the speed of light.
const GAS_SPEED: f64 = 0.5;
/// The least distance that is assumed from the camera to the gas, as a fraction of the camera's r.
const MIN_GAS_DISTANCE: f64 = 0.1;

/// The plan for blurring one frame's pan or zoom in image space.
pub struct PanBlur {
    /// The frame's shutter, with every scene overscanned.
    pub shutter: Arc<Shutter>,
    /// The shutter's time is split into 2^`depth` intervals.
    pub depth: u32,
    /// The size of the frame without overscan.
    frame: Size,
}

impl PanBlur {
    /// Plans the blur at the least depth, from `min_depth` to `max_depth`, whose paths fit the overscan and are nearly
    /// straight. Returns `None` if there is no such depth, or unless the scene has a volume and no objects (planets or
    /// stars), and the camera stays in place while it rotates or zooms fast.
    pub fn new(
        scene: &Scene,
        shutter: &Arc<Shutter>,
        [min_depth, max_depth]: [u32; 2],
    ) -> Option<Self> {
        let only_pans = scene.look.matter.objects.is_empty()
            && shutter
                .coarse_scenes()
                .all(|other| only_pans_or_zooms(&scene.optics, &other.optics));
        if scene.optics.volume.is_none() || !only_pans {
            return None;
        }
        let min_depth =
            min_depth.max(intervals_for_other_motion(&scene.optics, shutter).log2().ceil() as u32);
        let (shutter, frame) =
            (Arc::new(shutter.clone().map_scenes(with_overscan)), scene.optics.size);
        let mut candidates =
            (min_depth..=max_depth).map(|depth| Self { shutter: shutter.clone(), depth, frame });
        let pan = candidates.find(|pan| {
            pan.probe_paths().all(|[start, end]| {
                start.length().max(end.length()) < (OVERSCAN - Lattice::BLOCK_SIDE) as f64
                    && (start + end).length() < 2.0 * MAX_PATH_SAGITTA
            })
        })?;
        let is_fast =
            pan.probe_paths().any(|[start, end]| (end - start).length() > MIN_PATH_LENGTH);
        is_fast.then_some(pan)
    }

    /// The homographies from the frame at an interval's start and end to the overscanned frame at its middle.
    pub fn warp(&self, interval: ShutterInterval) -> PanWarp {
        let [open, middle, close] = self.shutter.scenes(interval).map(|scene| &scene.optics);
        PanWarp {
            homographies: [open, close]
                .map(|end| end.camera.homography_to(&middle.camera, middle.size)),
            centers: [self.frame.center(), middle.size.center()],
        }
    }

    /// The region of the overscanned frame that a tile's paths cross. It is aligned to lattice blocks, so that a pixel
    /// is interpolated from the same rays whichever tile needs it.
    pub fn source_region(&self, warp: &PanWarp, tile: Region) -> Region {
        let paths = probe_points(tile).map(|pixel| warp.path(pixel));
        // A path's `ends` are offsets from its `middle`.
        let points = Vec::from_iter(paths.flat_map(|path| {
            [path.middle, path.middle + path.ends[0], path.middle + path.ends[1]]
        }));
        let [(left, width), (top, height)] = [0, 1].map(|axis| {
            let coordinates = || points.iter().map(|point| point[axis]);
            let first = (coordinates().fold(f64::MAX, f64::min) - PATH_OVERSHOOT) as usize
                / Lattice::BLOCK_SIDE
                * Lattice::BLOCK_SIDE;
            // Bilinear interpolation also reads the next pixel, and the end is exclusive.
            let end = (coordinates().fold(0.0, f64::max) + PATH_OVERSHOOT) as usize + 2;
            (first, (end - first).next_multiple_of(Lattice::BLOCK_SIDE))
        });
        Region { left, top, size: Size { width, height } }
    }

    /// For each interval and each of the frame's [`probe_points`], the offsets in pixels from a path's middle to its
    /// start and to its end. These paths are likely to be the longest.
    fn probe_paths(&self) -> impl Iterator<Item = [Vector<f64, 2>; 2]> {
        let warps = ShutterInterval::all_at_depth(self.depth).map(|interval| self.warp(interval));
        warps.flat_map(|warp| {
            probe_points(Region::whole(self.frame)).map(move |pixel| warp.path(pixel).ends)
        })
    }
}

/// A 3 × 3 grid of pixel positions: the corners of a region, the middles of its sides, and its center.
fn probe_points(Region { left, top, size }: Region) -> impl Iterator<Item = Vector<f64, 2>> {
    let coordinate = |first: usize, length: usize, index: usize| {
        first as f64 + ((length - 1) * index) as f64 / 2.0
    };
    (0..9).map(move |index| {
        Vector([coordinate(left, size.width, index % 3), coordinate(top, size.height, index / 3)])
    })
}

/// Whether two optics both have perspective cameras, and differ in nothing but orientation and field of view.
fn only_pans_or_zooms(one: &Optics, other: &Optics) -> bool {
    // A placement is a camera's position, motion, `turn` (yaw, pitch and roll) and projection.
    let (&Placement { turn, projection, .. }, other_placement) =
        (one.camera.placement(), other.camera.placement());
    let are_perspective = matches!(
        [projection, other_placement.projection],
        [Projection::Perspective(_), Projection::Perspective(_)]
    );
    let is_in_place = Placement { turn, projection, ..*other_placement } == *one.camera.placement()
        && one.camera.hole() == other.camera.hole();
    are_perspective && is_in_place && Optics { camera: one.camera, ..*other } == *one
}

/// The number of intervals that keeps the sky's and the gas's own motion within their limits. It is not rounded.
fn intervals_for_other_motion(optics: &Optics, shutter: &Shutter) -> f64 {
    let ([open, _, close], r) =
        (shutter.scenes(ShutterInterval::WHOLE), optics.camera.placement().r);
    let sky_angle = shutter.total_change(|from, to| from.look.sky_rotation_to(&to.look));
    // The time is in M (the hole's mass), and `outer_radius` is that of all the gas.
    let gas_angle = (close.look.time - open.look.time).abs() * GAS_SPEED
        / (r - optics.outer_radius()).max(MIN_GAS_DISTANCE * r);
    // A perspective picture stretches angles by 1 + tan² toward its corners, where there may be stars.
    let pixel_angle = optics.camera.pixel_width(optics.size);
    let stretch = 1.0 + (Vector(optics.size.center()) * pixel_angle).length_squared();
    (sky_angle * stretch / MAX_SKY_MOTION).max(gas_angle / MAX_GAS_MOTION) / pixel_angle
}

/// Returns the scene with [`OVERSCAN`] more pixels on each side, and a field of view that keeps each pixel's ray.
fn with_overscan(scene: &Scene) -> Scene {
    let Optics { camera, size, .. } = scene.optics;
    let wide = Size { width: size.width + 2 * OVERSCAN, height: size.height + 2 * OVERSCAN };
    let field = 2.0 * (camera.pixel_width(size) * wide.width as f64 / 2.0).atan();
    scene.with_view(wide, Projection::Perspective(Degrees(field.to_degrees())), scene.sampling)
}
