//! A fast pan or zoom over a volume.
//!
//! To march through a volume at every pixel of such a move would take dozens of pictures. But a camera that only turns keeps
//! its rays, and moves them to other pixels. So each of a few moments is rendered once, as a wider picture, and then smeared.

use std::sync::Arc;

use super::shutter::{Moment, Shutter};
use crate::angle::Degrees;
use crate::beams::Lattice;
use crate::camera::{Placement, Projection};
use crate::lanes::Vector;
use crate::raster::{Region, Size};
use crate::scene::Scene;
use crate::shade::Slide;
use crate::trace::Optics;

/// The pixels by which the wider picture reaches past each side. Paths stay a block within that.
const MARGIN: usize = 36;
/// A moment's path must be longer than this many pixels to be worth it. It may bow by this many. One that bows more
/// has a cut or a jolt in it.
const SHORTEST: f64 = 3.0;
const BOW: f64 = 4.0;
/// So a path stays within this many pixels of the box around its ends and its middle.
const OVERSHOOT: f64 = BOW / 4.0;
/// All else that moves is blurred before it is smeared, and not along with it. So in one moment the sky may move by only this
/// many pixels, and the gas, which has no points of light, by this many.
const SKY_DRIFT: f64 = 1.0;
const GAS_DRIFT: f64 = 4.0;
/// That gas is taken to have this speed, and to be at least this part of the camera's r away.
const GAS_SPEED: f64 = 0.5;
const NEAREST_GAS: f64 = 0.1;

pub struct Pan {
    /// That of the wider picture.
    pub shutter: Arc<Shutter>,
    /// How often the exposure is halved.
    pub depth: u32,
    frame: Size,
}

impl Pan {
    /// There is none unless the camera turns or zooms fast, and stays in its place. The exposure may be halved from the first to the second of two `depths`.
    pub fn new(scene: &Scene, shutter: &Arc<Shutter>, [least, most]: [u32; 2]) -> Option<Self> {
        let only_pans = scene.look.matter.objects.is_empty()
            && shutter.survey().all(|other| only_turns(&scene.optics, &other.optics));
        if scene.optics.volume.is_none() || !only_pans {
            return None;
        }
        let least = least.max(moments_for_rest(&scene.optics, shutter).log2().ceil() as u32);
        let (shutter, frame) = (Arc::new(shutter.clone().changed(widened)), scene.optics.size);
        let mut pans = (least..=most).map(|depth| Self { shutter: shutter.clone(), depth, frame });
        let pan = pans.find(|pan| {
            pan.paths().all(|[start, end]| {
                start.length().max(end.length()) < (MARGIN - Lattice::SIDE) as f64
                    && (start + end).length() < 2.0 * BOW
            })
        })?;
        let is_fast = pan.paths().any(|[start, end]| (end - start).length() > SHORTEST);
        is_fast.then_some(pan)
    }

    pub fn slide(&self, moment: Moment) -> Slide {
        let [open, middle, close] = self.shutter.scenes(moment).map(|scene| &scene.optics);
        Slide {
            homographies: [open, close]
                .map(|end| end.camera.homography_to(&middle.camera, middle.size)),
            centers: [self.frame.center(), middle.size.center()],
        }
    }

    /// The part of the wider picture that slides through a tile. It is in whole blocks, so it has the same rays for every tile.
    pub fn source(&self, slide: &Slide, tile: Region) -> Region {
        let places = marks(tile).map(|pixel| slide.path(pixel));
        let places = Vec::from_iter(places.flat_map(|path| {
            [path.middle, path.middle + path.ends[0], path.middle + path.ends[1]]
        }));
        let [(left, width), (top, height)] = [0, 1].map(|axis| {
            let along = || places.iter().map(|place| place[axis]);
            let first = (along().fold(f64::MAX, f64::min) - OVERSHOOT) as usize / Lattice::SIDE
                * Lattice::SIDE;
            // A place is read from the pixel before it and the one after.
            let end = (along().fold(0.0, f64::max) + OVERSHOOT) as usize + 2;
            (first, (end - first).next_multiple_of(Lattice::SIDE))
        });
        Region { left, top, size: Size { width, height } }
    }

    /// The ends of the paths that are likely to be longest, in every moment.
    fn paths(&self) -> impl Iterator<Item = [Vector<f64, 2>; 2]> {
        let slides = Moment::all(self.depth).map(|moment| self.slide(moment));
        slides.flat_map(|slide| {
            marks(Region::whole(self.frame)).map(move |pixel| slide.path(pixel).ends)
        })
    }
}

/// The corners of a region, the middles of its sides, and its center.
fn marks(Region { left, top, size }: Region) -> impl Iterator<Item = Vector<f64, 2>> {
    let along = |first: usize, length: usize, mark: usize| {
        first as f64 + ((length - 1) * mark) as f64 / 2.0
    };
    (0..9).map(move |mark| {
        Vector([along(left, size.width, mark % 3), along(top, size.height, mark / 3)])
    })
}

/// Whether two optics have perspective cameras, and differ in nothing but the turns and the fields of those.
fn only_turns(one: &Optics, other: &Optics) -> bool {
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
fn moments_for_rest(optics: &Optics, shutter: &Shutter) -> f64 {
    let ([open, _, close], r) = (shutter.scenes(Moment::WHOLE), optics.camera.placement().r);
    let sky = shutter.total(|from, to| from.look.sky_turn_to(&to.look));
    let gas = (close.look.time - open.look.time).abs() * GAS_SPEED
        / (r - optics.outermost()).max(NEAREST_GAS * r);
    // An angle takes more pixels in the corners of a perspective picture, where there may be stars.
    let pixel = optics.camera.pixel_width(optics.size);
    let stretch = 1.0 + (Vector(optics.size.center()) * pixel).squared();
    (sky * stretch / SKY_DRIFT).max(gas / GAS_DRIFT) / pixel
}

/// The same scene with a margin.
fn widened(scene: &Scene) -> Scene {
    let Optics { camera, size, .. } = scene.optics;
    let wide = Size { width: size.width + 2 * MARGIN, height: size.height + 2 * MARGIN };
    let field = 2.0 * (camera.pixel_width(size) * wide.width as f64 / 2.0).atan();
    scene.with_view(wide, Projection::Perspective(Degrees(field.to_degrees())), scene.sampling)
}
