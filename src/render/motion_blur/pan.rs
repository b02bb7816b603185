//! A fast pan or zoom over a volume.
//!
//! To march through a volume at every pixel of such a move would take dozens of pictures. But a camera that only turns keeps
//! its rays, and moves them to other pixels. So each of a few moments is rendered once, as a wider picture, and then smeared.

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

/// The pixels by which the wider picture reaches past each side. Paths stay a block within that.
const OVERSCAN: usize = 36;
/// A moment's path must be longer than this many pixels to be worth it. It may bow by this many. One that bows more
/// has a cut or a jolt in it.
const MIN_PATH_LENGTH: f64 = 3.0;
const MAX_PATH_SAGITTA: f64 = 4.0;
/// So a path stays within this many pixels of the box around its ends and its middle.
const PATH_OVERSHOOT: f64 = MAX_PATH_SAGITTA / 4.0;
/// All else that moves is blurred before it is smeared, and not along with it. So in one moment the sky may move by only this
/// many pixels, and the gas, which has no points of light, by this many.
const MAX_SKY_MOTION: f64 = 1.0;
const MAX_GAS_MOTION: f64 = 4.0;
/// That gas is taken to have this speed, and to be at least this part of the camera's r away.
const GAS_SPEED: f64 = 0.5;
const MIN_GAS_DISTANCE: f64 = 0.1;

pub struct PanBlur {
    /// That of the wider picture.
    pub shutter: Arc<Shutter>,
    /// How often the exposure is halved.
    pub depth: u32,
    frame: Size,
}

impl PanBlur {
    /// There is none unless the camera turns or zooms fast, and stays in its place. The exposure may be halved from the first to the second of two `depths`.
    pub fn new(scene: &Scene, shutter: &Arc<Shutter>, [least, most]: [u32; 2]) -> Option<Self> {
        let only_pans = scene.look.matter.objects.is_empty()
            && shutter
                .coarse_scenes()
                .all(|other| only_pans_or_zooms(&scene.optics, &other.optics));
        if scene.optics.volume.is_none() || !only_pans {
            return None;
        }
        let least =
            least.max(intervals_for_other_motion(&scene.optics, shutter).log2().ceil() as u32);
        let (shutter, frame) =
            (Arc::new(shutter.clone().map_scenes(with_overscan)), scene.optics.size);
        let mut pans = (least..=most).map(|depth| Self { shutter: shutter.clone(), depth, frame });
        let pan = pans.find(|pan| {
            pan.probe_paths().all(|[start, end]| {
                start.length().max(end.length()) < (OVERSCAN - Lattice::BLOCK_SIDE) as f64
                    && (start + end).length() < 2.0 * MAX_PATH_SAGITTA
            })
        })?;
        let is_fast =
            pan.probe_paths().any(|[start, end]| (end - start).length() > MIN_PATH_LENGTH);
        is_fast.then_some(pan)
    }

    pub fn warp(&self, moment: ShutterInterval) -> PanWarp {
        let [open, middle, close] = self.shutter.scenes(moment).map(|scene| &scene.optics);
        PanWarp {
            homographies: [open, close]
                .map(|end| end.camera.homography_to(&middle.camera, middle.size)),
            centers: [self.frame.center(), middle.size.center()],
        }
    }

    /// The part of the wider picture that slides through a tile. It is in whole blocks, so it has the same rays for every tile.
    pub fn source_region(&self, slide: &PanWarp, tile: Region) -> Region {
        let places = probe_points(tile).map(|pixel| slide.path(pixel));
        let places = Vec::from_iter(places.flat_map(|path| {
            [path.middle, path.middle + path.ends[0], path.middle + path.ends[1]]
        }));
        let [(left, width), (top, height)] = [0, 1].map(|axis| {
            let along = || places.iter().map(|place| place[axis]);
            let first = (along().fold(f64::MAX, f64::min) - PATH_OVERSHOOT) as usize
                / Lattice::BLOCK_SIDE
                * Lattice::BLOCK_SIDE;
            // A place is read from the pixel before it and the one after.
            let end = (along().fold(0.0, f64::max) + PATH_OVERSHOOT) as usize + 2;
            (first, (end - first).next_multiple_of(Lattice::BLOCK_SIDE))
        });
        Region { left, top, size: Size { width, height } }
    }

    /// The ends of the paths that are likely to be longest, in every moment.
    fn probe_paths(&self) -> impl Iterator<Item = [Vector<f64, 2>; 2]> {
        let slides = ShutterInterval::all_at_depth(self.depth).map(|moment| self.warp(moment));
        slides.flat_map(|slide| {
            probe_points(Region::whole(self.frame)).map(move |pixel| slide.path(pixel).ends)
        })
    }
}

/// The corners of a region, the middles of its sides, and its center.
fn probe_points(Region { left, top, size }: Region) -> impl Iterator<Item = Vector<f64, 2>> {
    let along = |first: usize, length: usize, mark: usize| {
        first as f64 + ((length - 1) * mark) as f64 / 2.0
    };
    (0..9).map(move |mark| {
        Vector([along(left, size.width, mark % 3), along(top, size.height, mark / 3)])
    })
}

/// Whether two optics have perspective cameras, and differ in nothing but the turns and the fields of those.
fn only_pans_or_zooms(one: &Optics, other: &Optics) -> bool {
    let (&Placement { turn, projection, .. }, theirs) =
        (one.camera.placement(), other.camera.placement());
    let are_flat = matches!(
        [projection, theirs.projection],
        [Projection::Perspective(_), Projection::Perspective(_)]
    );
    let is_in_place = Placement { turn, projection, ..*theirs } == *one.camera.placement()
        && one.camera.hole() == other.camera.hole();
    are_flat && is_in_place && Optics { camera: one.camera, ..*other } == *one
}

/// How many moments the motion of the sky and of the gas needs.
fn intervals_for_other_motion(optics: &Optics, shutter: &Shutter) -> f64 {
    let ([open, _, close], r) =
        (shutter.scenes(ShutterInterval::WHOLE), optics.camera.placement().r);
    let sky = shutter.total_change(|from, to| from.look.sky_rotation_to(&to.look));
    let gas = (close.look.time - open.look.time).abs() * GAS_SPEED
        / (r - optics.outer_radius()).max(MIN_GAS_DISTANCE * r);
    // An angle takes more pixels in the corners of a perspective picture, where there may be stars.
    let pixel = optics.camera.pixel_width(optics.size);
    let stretch = 1.0 + (Vector(optics.size.center()) * pixel).length_squared();
    (sky * stretch / MAX_SKY_MOTION).max(gas / MAX_GAS_MOTION) / pixel
}

/// The same scene with a margin.
fn with_overscan(scene: &Scene) -> Scene {
    let Optics { camera, size, .. } = scene.optics;
    let wide = Size { width: size.width + 2 * OVERSCAN, height: size.height + 2 * OVERSCAN };
    let field = 2.0 * (camera.pixel_width(size) * wide.width as f64 / 2.0).atan();
    scene.with_view(wide, Projection::Perspective(Degrees(field.to_degrees())), scene.sampling)
}
