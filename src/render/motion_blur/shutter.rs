//! The time for which a frame is exposed, halved again and again into moments.

use std::sync::{Arc, OnceLock};

use crate::angle::direction;
use crate::beams::MAX_STRAIGHT_SKY_MOTION;
use crate::matter::Object;
use crate::scene::{Report, Scene};
use crate::trace::Optics;

/// How often that time can be halved, and the steps that then give each moment a middle.
pub const MAX_SHUTTER_DEPTH: u32 = 8;
const TIME_STEPS: usize = 2 << MAX_SHUTTER_DEPTH;
/// What changes while it is open is found from the scenes at the ends of this many equal parts.
const COARSE_STEPS: usize = 4;
/// The most by which any light changes in a moment, as a part of itself.
const MAX_BRIGHTNESS_CHANGE: f64 = 0.15;
/// The most by which an edge of the gas moves, as a part of its width.
const MAX_DISK_EDGE_SHIFT: f64 = 0.01;
/// The most pixels by which a planet's spin moves its ground.
const MAX_PLANET_SPIN_PIXELS: f64 = 1.5;

/// The scenes from a shutter's opening to its closing, each made when it is first needed.
pub struct Shutter {
    build_scene: Box<dyn Fn(usize) -> Result<Scene, Report> + Send + Sync>,
    scene_cache: Vec<OnceLock<Box<Result<Scene, Report>>>>,
    /// The scene in the middle. It stands in for any that is impossible, until [`Self::check`] tells of that.
    middle: Scene,
}

/// One of the 2^`depth` equal parts of the time that a shutter is open.
#[derive(Clone, Copy)]
pub struct ShutterInterval {
    pub depth: u32,
    index: usize,
}

impl ShutterInterval {
    pub const WHOLE: Self = Self { depth: 0, index: 0 };
    /// A number that no [`Self::id`] reaches.
    pub const ID_LIMIT: usize = TIME_STEPS;

    pub fn all_at_depth(depth: u32) -> impl Iterator<Item = Self> {
        (0..1 << depth).map(move |index| Self { depth, index })
    }

    pub fn halves(self) -> [Self; 2] {
        [0, 1].map(|half| Self { depth: self.depth + 1, index: 2 * self.index + half })
    }

    /// Its part of the whole time.
    pub fn length(self) -> f64 {
        1.0 / (1 << self.depth) as f64
    }

    /// A place from 0 to 1. Those of any run of moments of one length are evenly spread.
    pub fn stratified_offset(self) -> f64 {
        self.index.reverse_bits() as f64 / usize::MAX as f64 + self.length() / 2.0
    }

    /// A number that no other moment has.
    pub fn id(self) -> usize {
        (1 << self.depth) + self.index
    }
}

impl Shutter {
    /// The shutter whose scene at each fraction from 0 to 1 is given.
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

    /// The same shutter, with a change to each of its scenes.
    pub fn map_scenes(
        self: Arc<Self>,
        change: impl Fn(&Scene) -> Scene + Send + Sync + 'static,
    ) -> Self {
        Self::from_steps(change(&self.middle), move |step| Ok(change(self.scene_at_step(step))))
    }

    /// The scenes at the start, in the middle and at the end of a moment.
    pub fn scenes(&self, ShutterInterval { depth, index }: ShutterInterval) -> [&Scene; 3] {
        [0, 1, 2].map(|half| self.scene_at_step((2 * index + half) << (MAX_SHUTTER_DEPTH - depth)))
    }

    /// Whether the rays change, and not only the sky and the disk under them.
    pub fn moves_rays(&self) -> bool {
        self.coarse_scenes().any(|scene| scene.optics != self.middle.optics)
    }

    /// How many moments all pixels need, for what changes under the rays and is not drawn as a drift.
    pub fn min_intervals(&self) -> f64 {
        let turn = self.total_change(|from, to| from.look.sky_rotation_to(&to.look));
        let light = self.total_change(|from, to| from.look.brightness_change_to(&to.look));
        let stretch = self.total_change(|from, to| {
            let Some((before, after)) = from.optics.disk.zip(to.optics.disk) else { return 0.0 };
            let outer = (after.outer - before.outer).abs();
            let pixel = from.optics.pixel_length();
            // A texture is stretched to the outer edge, and the gas's profile between both.
            if from.look.matter.is_textured() {
                2.0 * outer / pixel
            } else {
                let step = pixel.max(MAX_DISK_EDGE_SHIFT * before.width());
                outer.max((after.inner - before.inner).abs()) / step
            }
        });
        (turn / MAX_STRAIGHT_SKY_MOTION)
            .max(light / MAX_BRIGHTNESS_CHANGE)
            .max(stretch)
            .max(self.total_change(planet_spin_pixels) / MAX_PLANET_SPIN_PIXELS)
    }

    /// Whether all the scenes that were asked for are possible.
    pub fn check(&self) -> Result<(), Report> {
        let impossible =
            self.scene_cache.iter().find_map(|step| step.get()?.as_ref().as_ref().err());
        impossible.cloned().map_or(Ok(()), Err)
    }

    /// The sum of some change, from its opening to its closing.
    pub fn total_change(&self, change: impl Fn(&Scene, &Scene) -> f64) -> f64 {
        self.coarse_scenes()
            .zip(self.coarse_scenes().skip(1))
            .map(|(from, to)| change(from, to))
            .sum()
    }

    /// A few of its scenes, from the first to the last.
    pub fn coarse_scenes(&self) -> impl Iterator<Item = &Scene> {
        (0..=COARSE_STEPS).map(|part| self.scene_at_step(part * TIME_STEPS / COARSE_STEPS))
    }

    fn scene_at_step(&self, step: usize) -> &Scene {
        let scene = self.scene_cache[step].get_or_init(|| Box::new((self.build_scene)(step)));
        scene.as_ref().as_ref().unwrap_or(&self.middle)
    }
}

/// About the most pixels by which any planet's ground turns from one scene to another.
fn planet_spin_pixels(from: &Scene, to: &Scene) -> f64 {
    let (Optics { camera, size, .. }, look) = (&from.optics, &from.look);
    let eye = direction(camera.placement().theta, look.azimuth) * camera.placement().r;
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
