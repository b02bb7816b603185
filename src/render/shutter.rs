//! The time for which a frame is exposed, halved again and again into moments.

use std::sync::{Arc, OnceLock};

use crate::angle::direction;
use crate::beams::STRAIGHT_DRIFT;
use crate::matter::Object;
use crate::scene::{Report, Scene};
use crate::trace::Optics;

/// How often that time can be halved, and the steps that then give each moment a middle.
pub const DEEPEST: u32 = 8;
const STEPS: usize = 2 << DEEPEST;
/// What changes while it is open is found from the scenes at the ends of this many equal parts.
const SURVEYED: usize = 4;
/// The most by which any light changes in a moment, as a part of itself.
const STEADY_LIGHT: f64 = 0.15;
/// The most by which an edge of the gas moves, as a part of its width.
const STEADY_PROFILE: f64 = 0.01;
/// The most pixels by which a planet's spin moves its ground.
const STEADY_GROUND: f64 = 1.5;

/// The scenes from a shutter's opening to its closing, each made when it is first needed.
pub struct Shutter {
    scene_at: Box<dyn Fn(usize) -> Result<Scene, Report> + Send + Sync>,
    steps: Vec<OnceLock<Box<Result<Scene, Report>>>>,
    /// The scene in the middle. It stands in for any that is impossible, until [`Self::check`] tells of that.
    middle: Scene,
}

/// One of the 2^`depth` equal parts of the time that a shutter is open.
#[derive(Clone, Copy)]
pub struct Moment {
    pub depth: u32,
    index: usize,
}

impl Moment {
    pub const WHOLE: Self = Self { depth: 0, index: 0 };
    /// A number that no [`Self::id`] reaches.
    pub const IDS: usize = STEPS;

    pub fn all(depth: u32) -> impl Iterator<Item = Self> {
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
    pub fn offset(self) -> f64 {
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
        Ok(Self::of_steps(middle, move |step| scene_at(step as f64 / STEPS as f64)))
    }

    fn of_steps(
        middle: Scene,
        scene_at: impl Fn(usize) -> Result<Scene, Report> + Send + Sync + 'static,
    ) -> Self {
        let steps = (0..=STEPS).map(|_| OnceLock::new()).collect();
        Self { scene_at: Box::new(scene_at), steps, middle }
    }

    /// The same shutter, with a change to each of its scenes.
    pub fn changed(
        self: Arc<Self>,
        change: impl Fn(&Scene) -> Scene + Send + Sync + 'static,
    ) -> Self {
        Self::of_steps(change(&self.middle), move |step| Ok(change(self.step(step))))
    }

    /// The scenes at the start, in the middle and at the end of a moment.
    pub fn scenes(&self, Moment { depth, index }: Moment) -> [&Scene; 3] {
        [0, 1, 2].map(|half| self.step((2 * index + half) << (DEEPEST - depth)))
    }

    /// Whether the rays change, and not only the sky and the disk under them.
    pub fn moves_rays(&self) -> bool {
        self.survey().any(|scene| scene.optics != self.middle.optics)
    }

    /// How many moments all pixels need, for what changes under the rays and is not drawn as a drift.
    pub fn moments(&self) -> f64 {
        let turn = self.total(|from, to| from.look.sky_turn_to(&to.look));
        let light = self.total(|from, to| from.look.light_change_to(&to.look));
        let stretch = self.total(|from, to| {
            let Some((before, after)) = from.optics.disk.zip(to.optics.disk) else { return 0.0 };
            let outer = (after.outer - before.outer).abs();
            let pixel = from.optics.pixel_length();
            // A texture is stretched to the outer edge, and the gas's profile between both.
            if from.look.matter.is_painted() {
                2.0 * outer / pixel
            } else {
                let step = pixel.max(STEADY_PROFILE * before.width());
                outer.max((after.inner - before.inner).abs()) / step
            }
        });
        (turn / STRAIGHT_DRIFT)
            .max(light / STEADY_LIGHT)
            .max(stretch)
            .max(self.total(spin) / STEADY_GROUND)
    }

    /// Whether all the scenes that were asked for are possible.
    pub fn check(&self) -> Result<(), Report> {
        let impossible = self.steps.iter().find_map(|step| step.get()?.as_ref().as_ref().err());
        impossible.cloned().map_or(Ok(()), Err)
    }

    /// The sum of some change, from its opening to its closing.
    pub fn total(&self, change: impl Fn(&Scene, &Scene) -> f64) -> f64 {
        self.survey().zip(self.survey().skip(1)).map(|(from, to)| change(from, to)).sum()
    }

    /// A few of its scenes, from the first to the last.
    pub fn survey(&self) -> impl Iterator<Item = &Scene> {
        (0..=SURVEYED).map(|part| self.step(part * STEPS / SURVEYED))
    }

    fn step(&self, step: usize) -> &Scene {
        let scene = self.steps[step].get_or_init(|| Box::new((self.scene_at)(step)));
        scene.as_ref().as_ref().unwrap_or(&self.middle)
    }
}

/// About the most pixels by which any planet's ground turns from one scene to another.
fn spin(from: &Scene, to: &Scene) -> f64 {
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
