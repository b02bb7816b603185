//! The time that a frame's shutter is open, as a binary tree of intervals, and the scene at each time in it.
//!
//! Motion blur renders each interval once, at its middle. Shading blurs steady motion over the sky and the disk within
//! an interval, but no other change. So [`Shutter::min_intervals`] says how many intervals keep those other changes
//! too small to see. Its limits are empirical.
//!
//! A scene's [`Optics`] are all that its rays depend on, such as the camera and the accretion disk's radii. Its `look`
//! is what shading depends on: the matter, the sky, the time and the camera's azimuth. A [`Report`] says why a scene is
//! invalid. Lengths are in M, the black hole's mass.

use std::sync::{Arc, OnceLock};

use crate::angle::direction;
use crate::beams::MAX_STRAIGHT_SKY_MOTION;
use crate::matter::Object;
use crate::scene::{Report, Scene};
use crate::trace::Optics;

/// How many times the shutter's time can be halved.
pub const MAX_SHUTTER_DEPTH: u32 = 8;
/// The number of equal time steps on which scenes are sampled: two for each of the shortest intervals, so that every
/// interval has a start, a middle and an end on a step.
const TIME_STEPS: usize = 2 << MAX_SHUTTER_DEPTH;
/// The number of equal steps over which the change during the whole shutter is estimated.
const COARSE_STEPS: usize = 4;
/// The greatest relative change of any brightness within one interval.
const MAX_BRIGHTNESS_CHANGE: f64 = 0.15;
/// The most by which an edge of a procedural disk moves within one interval, as a fraction of the disk's radial width.
/// A move of one pixel is always allowed.
const MAX_DISK_EDGE_SHIFT: f64 = 0.01;
/// The most pixels by which a planet's rotation moves its surface within one interval.
const MAX_PLANET_SPIN_PIXELS: f64 = 1.5;

/// The scenes from a shutter's opening to its closing, each built when it is first needed.
pub struct Shutter {
    /// Builds the scene at a time step, from 0 (open) to [`TIME_STEPS`] (closed).
    build_scene: Box<dyn Fn(usize) -> Result<Scene, Report> + Send + Sync>,
    /// The results of `build_scene` so far, indexed by time step.
    scene_cache: Vec<OnceLock<Box<Result<Scene, Report>>>>,
    /// The scene halfway through. It stands in for any invalid scene, which [`Self::check`] reports afterward.
    middle: Scene,
}

/// One of the 2^`depth` equal intervals of the time that a shutter is open.
#[derive(Clone, Copy)]
pub struct ShutterInterval {
    pub depth: u32,
    /// The position among the intervals of this depth, from 0 for the earliest.
    index: usize,
}

impl ShutterInterval {
    pub const WHOLE: Self = Self { depth: 0, index: 0 };
    /// Every [`Self::id`] is less than this.
    pub const ID_LIMIT: usize = TIME_STEPS;

    /// The 2^`depth` intervals of a depth, in order of time.
    pub fn all_at_depth(depth: u32) -> impl Iterator<Item = Self> {
        (0..1 << depth).map(move |index| Self { depth, index })
    }

    pub fn halves(self) -> [Self; 2] {
        [0, 1].map(|half| Self { depth: self.depth + 1, index: 2 * self.index + half })
    }

    /// The interval's fraction of the whole time, which is also its weight in the picture.
    pub fn length(self) -> f64 {
        1.0 / (1 << self.depth) as f64
    }

    /// A sample offset from 0 to 1: the base-2 radical inverse (van der Corput sequence) of the index, centered in its
    /// stratum. So the offsets of consecutive intervals of one depth are evenly spread.
    pub fn stratified_offset(self) -> f64 {
        self.index.reverse_bits() as f64 / usize::MAX as f64 + self.length() / 2.0
    }

    /// A number that is unique over all depths: the interval's index in a binary heap whose root is 1.
    pub fn id(self) -> usize {
        (1 << self.depth) + self.index
    }
}

impl Shutter {
    /// Creates a shutter from a function that gives the scene at each fraction of its time, from 0 to 1. Fails if the
    /// scene at ½ is invalid.
    pub fn new(
        scene_at: impl Fn(f64) -> Result<Scene, Report> + Send + Sync + 'static,
    ) -> Result<Self, Report> {
        let middle = scene_at(0.5)?;
        Ok(Self::from_steps(middle, move |step| scene_at(step as f64 / TIME_STEPS as f64)))
    }

    fn from_steps(
        middle: Scene,
        scene_at: impl Fn(usize) -> Result<Scene, Report> + Send + Sync + 'static,
    ) -> Self {
        let scene_cache = (0..=TIME_STEPS).map(|_| OnceLock::new()).collect();
        Self { build_scene: Box::new(scene_at), scene_cache, middle }
    }

    /// Returns a shutter whose scenes are this one's with `change` applied. An invalid scene is still recorded in this
    /// shutter, and not in the new one.
    pub fn map_scenes(
        self: Arc<Self>,
        change: impl Fn(&Scene) -> Scene + Send + Sync + 'static,
    ) -> Self {
        Self::from_steps(change(&self.middle), move |step| Ok(change(self.scene_at_step(step))))
    }

    /// The scenes at the start, the middle and the end of an interval.
    pub fn scenes(&self, ShutterInterval { depth, index }: ShutterInterval) -> [&Scene; 3] {
        [0, 1, 2].map(|half| self.scene_at_step((2 * index + half) << (MAX_SHUTTER_DEPTH - depth)))
    }

    /// Whether the rays change while the shutter is open, so that they must be traced again and not only shaded again.
    pub fn moves_rays(&self) -> bool {
        self.coarse_scenes().any(|scene| scene.optics != self.middle.optics)
    }

    /// The number of intervals that every pixel needs, even if its ray is fixed. It is not rounded, and may be 0.
    pub fn min_intervals(&self) -> f64 {
        // The sky's rotation is in radians. Past `MAX_STRAIGHT_SKY_MOTION`, its trails are too curved for one interval.
        let sky_rotation = self.total_change(|from, to| from.look.sky_rotation_to(&to.look));
        let brightness_change =
            self.total_change(|from, to| from.look.brightness_change_to(&to.look));
        let for_disk_edges = self.total_change(|from, to| {
            let Some((before, after)) = from.optics.disk.zip(to.optics.disk) else { return 0.0 };
            let outer_shift = (after.outer - before.outer).abs();
            let pixel = from.optics.pixel_length(); // A pixel's width at the hole, in M.
            // A texture is scaled to the outer edge, and may move half a pixel. Procedural gas depends on both edges.
            if from.look.matter.is_textured() {
                2.0 * outer_shift / pixel
            } else {
                let max_shift = pixel.max(MAX_DISK_EDGE_SHIFT * before.width());
                outer_shift.max((after.inner - before.inner).abs()) / max_shift
            }
        });
        (sky_rotation / MAX_STRAIGHT_SKY_MOTION)
            .max(brightness_change / MAX_BRIGHTNESS_CHANGE)
            .max(for_disk_edges)
            .max(self.total_change(planet_spin_pixels) / MAX_PLANET_SPIN_PIXELS)
    }

    /// Returns the error of the earliest invalid scene among those that have been built.
    pub fn check(&self) -> Result<(), Report> {
        let first_error =
            self.scene_cache.iter().find_map(|step| step.get()?.as_ref().as_ref().err());
        first_error.cloned().map_or(Ok(()), Err)
    }

    /// Sums a measure of the change between two scenes over consecutive [`Self::coarse_scenes`].
    pub fn total_change(&self, change: impl Fn(&Scene, &Scene) -> f64) -> f64 {
        self.coarse_scenes()
            .zip(self.coarse_scenes().skip(1))
            .map(|(from, to)| change(from, to))
            .sum()
    }

    /// A few evenly spaced scenes, from the opening to the closing inclusive.
    pub fn coarse_scenes(&self) -> impl Iterator<Item = &Scene> {
        (0..=COARSE_STEPS).map(|part| self.scene_at_step(part * TIME_STEPS / COARSE_STEPS))
    }

    fn scene_at_step(&self, step: usize) -> &Scene {
        let scene = self.scene_cache[step].get_or_init(|| Box::new((self.build_scene)(step)));
        scene.as_ref().as_ref().unwrap_or(&self.middle)
    }
}

/// Estimates the most pixels by which any planet's rotation moves its surface between two scenes. Lensing is ignored.
fn planet_spin_pixels(from: &Scene, to: &Scene) -> f64 {
    let (Optics { camera, size, .. }, look) = (&from.optics, &from.look);
    let eye = direction(camera.placement().theta, look.azimuth) * camera.placement().r;
    // An object is a planet or a star, and its yaw is its rotation about its own axis. `pixel_width` is an angle, or in
    // M for a camera at infinity.
    let pixels = |(before, after): (&Object, &Object)| {
        let distance = if camera.is_distant() {
            1.0
        } else {
            (before.center(camera.hole(), look.time) - eye).norm()
        };
        (after.yaw().radians() - before.yaw().radians()).abs() * before.radius
            / (distance * camera.pixel_width(*size))
    };
    look.matter.objects.iter().zip(&to.look.matter.objects).map(pixels).fold(0.0, f64::max)
}
