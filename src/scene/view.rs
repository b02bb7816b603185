//! The scene of an interactive view (the terminal preview and the browser studio), as the user and the clock change it.
//!
//! A *key* is a setting of the scene, such as `camera.phi`, and a [`Draft`] is a scene's keys before they are checked.
//! Every change is made to a draft and goes through the usual checks, so a [`View`] is always valid and can always be
//! saved. A *step* is the change that one press on the keyboard makes. The step sizes are chosen by eye.
//!
//! A checked `Scene` dereferences to its [`Parts`], where `optics` is what tracing needs, `look` what shading needs,
//! and `film` the exposure and tone mapping. A camera's `placement` is its position and projection, and a *still* is a
//! scene with no animation. A *distant* camera is at infinity, and its field of view is a length. A [`Report`] is an
//! error for the user.

use std::rc::Rc;
use std::sync::Arc;

use super::{Animation, Draft, Key, Parts, Report, Scene};
use crate::input::{FileSystem, Resolver};
use crate::kernel::math;
use crate::kerr::GasFlow;
use crate::shade::Shifts;
use crate::trace::Method;

/// How fast a circling camera goes around the spin axis, in degrees per second: once a minute.
const CIRCLING_RATE: f64 = 6.0;
/// The seconds that the disk's inner edge takes to orbit. Scene time is scaled to this, so that any disk visibly turns.
const INNER_ORBIT_SECONDS: f64 = 5.0;

/// A step around the spin axis, in degrees.
const AZIMUTH_STEP: f64 = 5.0;
/// A step toward a pole, in degrees. It is finer than the azimuth's, since a nearly edge-on disk changes fast with θ.
const THETA_STEP: f64 = 2.0;
/// A step of yaw or pitch, as a fraction of the field of view, so that it looks the same through any lens.
const PAN_STEP: f64 = 1.0 / 30.0;
/// A step of roll, in degrees.
const ROLL_STEP: f64 = 2.0;
/// The factor by which a step scales the distance or the field of view. Nine steps double it.
const ZOOM_STEP: f64 = 1.08;
/// The number of steps from spin 0 to spin 1.
const SPIN_STEPS: f64 = 20.0;
/// A step of exposure, in stops.
const EXPOSURE_STEP: f64 = 0.25;
/// The greatest magnitude of spin that steps reach.
const MAX_SPIN: f64 = 0.999;

/// One user action on a [`View`]. Each number counts steps (key presses), and may be negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    /// Moves the camera around the spin axis (`camera.phi`).
    Azimuth(f64),
    /// Moves the camera toward the south pole (`camera.theta`).
    Tilt(f64),
    /// Turns the camera to the right.
    Yaw(f64),
    /// Turns the camera upward.
    Pitch(f64),
    /// Rolls the camera clockwise.
    Roll(f64),
    /// Moves the camera outward. For a distant camera, it widens the field of view.
    Distance(f64),
    /// Widens the field of view.
    Field(f64),
    /// Raises the black hole's spin.
    Spin(f64),
    /// Raises the exposure compensation.
    Exposure(f64),
    /// Shows or hides the disk.
    Disk,
    /// Switches the Doppler and gravitational shifts on or off.
    Shifts,
    /// Switches between curved and flat spacetime.
    Lensing,
}

/// The state of an interactive view: a valid scene, its draft, and any animation that is being played.
#[derive(Clone)]
pub struct View {
    /// The present still, as a draft that could be saved.
    pub draft: Draft,
    /// The checked form of `draft`.
    pub scene: Scene,
    /// The animation that is being played. `None` for a still, and once the user has set a key that the animation
    /// controls.
    pub film: Option<Rc<Animation>>,
    /// The time within the animation, in seconds.
    pub seconds: f64,
    /// Reads the files that the scene names.
    pub(super) files: Arc<dyn Resolver>,
}

impl View {
    /// The view of `animation` at a time. It keeps the animation only if the scene [is animated](Draft::is_animated).
    pub fn new(animation: Rc<Animation>, seconds: f64) -> Result<Self, Report> {
        Self::from_files(animation, seconds, Arc::new(FileSystem))
    }

    /// Like [`Self::new`], but reads the scene's files through `files` and not from the file system.
    pub fn from_files(
        animation: Rc<Animation>,
        seconds: f64,
        files: Arc<dyn Resolver>,
    ) -> Result<Self, Report> {
        let (draft, scene) = (animation.draft_at(seconds)?, animation.scene_at(seconds)?);
        Ok(Self {
            draft,
            scene,
            film: animation.draft().is_animated().then_some(animation),
            seconds,
            files,
        })
    }

    fn at(&self, animation: Rc<Animation>, seconds: f64) -> Result<Self, Report> {
        Self::from_files(animation, seconds, self.files.clone())
    }

    /// The view `seconds` later. An animation advances, and starts again at its end. In a still, `camera.time` advances
    /// so that the disk turns, and if `circling` the camera also goes around the spin axis.
    pub fn later(&self, seconds: f64, circling: bool) -> Result<Self, Report> {
        if let Some(animation) = &self.film {
            return self
                .at(animation.clone(), (self.seconds + seconds).rem_euclid(animation.duration()));
        }
        let Parts { optics, look, .. } = &*self.scene;
        let flow = GasFlow::new(optics.camera.hole());
        // The gas's orbital period at the inner edge of the disk, or without a disk at that of the annulus which holds
        // all other glowing matter.
        let inner_period = optics
            .emitting_annulus()
            .map_or(0.0, |annulus| flow.period(optics.disk.unwrap_or(annulus).inner));
        let azimuth_change = if circling { CIRCLING_RATE * seconds } else { 0.0 };
        let mut later = self.clone();
        // This fails only when `camera.time` has reached the end of its range, where it can stay.
        let _ = later.set(
            "camera.time",
            to_millionths(look.time + inner_period / INNER_ORBIT_SECONDS * seconds),
        );
        later.set(
            "camera.phi",
            to_millionths((look.azimuth.0 + azimuth_change).rem_euclid(360.0)),
        )?;
        Ok(later)
    }

    /// The view at the start of its animation. A still goes back to the time of `original`, the scene before any
    /// change.
    pub fn rewound(&self, original: &Scene) -> Result<Self, Report> {
        if let Some(animation) = &self.film {
            return self.at(animation.clone(), 0.0);
        }
        let mut start = self.clone();
        start.set("camera.time", original.look.time).map(|()| start)
    }

    /// The camera's position, field of view and the spin, as one line for a status bar.
    pub fn summary(&self) -> String {
        let Parts { optics, look, .. } = &*self.scene;
        let placement = optics.camera.placement();
        let framing = if optics.camera.is_distant() {
            format!("field {:.1}", placement.projection.field())
        } else {
            format!("r {:.2}  fov {:.1}", placement.r, placement.projection.field())
        };
        let progress = match &self.film {
            Some(_) => format!("at {:.1} s", self.seconds),
            None => format!("phi {:.0}", look.azimuth.0),
        };
        format!(
            "{framing}  theta {:.1}  {progress}  spin {:.3}",
            placement.theta.0,
            optics.camera.hole().spin()
        )
    }

    /// Sets a key. If that would make the scene invalid, it returns the error and leaves the view unchanged.
    ///
    /// Setting a key that the animation [controls](Animation::drives) stops the animation: the view becomes the still
    /// of its present time.
    pub fn set(&mut self, key: &str, value: impl Into<toml::Value>) -> Result<(), Report> {
        let kept_animation = self.film.as_ref().filter(|animation| !animation.drives(key));
        let mut draft = kept_animation.map_or(&self.draft, |animation| animation.draft()).clone();
        draft.set(key, value)?;
        *self = match kept_animation {
            Some(animation) => {
                self.at(animation.edited(&draft, &*self.files)?.into(), self.seconds)?
            }
            // This checks the draft without rereading the header of any dump (a GRMHD simulation's file).
            None => Self {
                scene: draft.check_reusing_dump(&self.scene, &*self.files)?,
                draft,
                film: None,
                seconds: self.seconds,
                files: self.files.clone(),
            },
        };
        Ok(())
    }

    /// Applies as much of `change` as leaves the scene valid. If that is not all of it, the error says why.
    ///
    /// `original` is the scene before any change. Switching the shifts or the lensing back on restores its choice.
    pub fn change(&mut self, change: Change, original: &Scene) -> Result<(), Report> {
        let Parts { optics, look, film, .. } = &*self.scene;
        let placement = optics.camera.placement();
        let spin = optics.camera.hole().spin();
        let field = placement.projection.field();
        let field_key = if optics.camera.is_distant() { "camera.field" } else { "camera.fov" };
        match change {
            Change::Azimuth(steps) => self.set(
                "camera.phi",
                rounded((look.azimuth.0 + AZIMUTH_STEP * steps).rem_euclid(360.0)),
            ),
            Change::Tilt(steps) => self.slide(
                "camera.theta",
                placement.theta.0,
                placement.theta.0 + THETA_STEP * steps,
            ),
            Change::Yaw(steps) => self.add_to_angle("camera.yaw", PAN_STEP * field * steps),
            Change::Pitch(steps) => self.add_to_angle("camera.pitch", PAN_STEP * field * steps),
            Change::Roll(steps) => self.add_to_angle("camera.roll", ROLL_STEP * steps),
            Change::Distance(steps) if placement.r.is_finite() => {
                self.slide("camera.r", placement.r, placement.r * ZOOM_STEP.powf(steps))
            }
            Change::Distance(steps) | Change::Field(steps) => {
                self.slide(field_key, field, field * ZOOM_STEP.powf(steps))
            }
            Change::Spin(steps) => {
                let wanted = ((spin * SPIN_STEPS).round() + steps) / SPIN_STEPS;
                if wanted.abs() > MAX_SPIN && spin.abs() < MAX_SPIN {
                    self.slide("black_hole.spin", spin, MAX_SPIN.copysign(wanted))
                } else if wanted.abs() > MAX_SPIN {
                    // A spin of ±1 is always refused, and its error tells the user why there is no further step.
                    self.set("black_hole.spin", wanted.signum())
                } else {
                    self.slide("black_hole.spin", spin, wanted)
                }
            }
            Change::Exposure(steps) => self.slide(
                "film.compensation",
                film.compensation,
                film.compensation + EXPOSURE_STEP * steps,
            ),
            Change::Disk => self.set("disk.visible", optics.disk.is_none()),
            Change::Shifts if look.shifts != Shifts::None => self.set("render.shifts", "none"),
            Change::Shifts => self.set(
                "render.shifts",
                if original.look.shifts == Shifts::Color { "color" } else { "all" },
            ),
            Change::Lensing if optics.method != Method::Flat => self.set("render.tracer", "flat"),
            Change::Lensing => self.set(
                "render.tracer",
                match original.optics.method {
                    Method::Lens(_) => "lens",
                    Method::DoubleNegative => "double-negative",
                    Method::Kerr | Method::Flat => "kerr",
                },
            ),
        }
    }

    /// Adds to the camera's yaw, pitch or roll. The sum is rounded to nine decimals, so that it is saved cleanly.
    fn add_to_angle(&mut self, key: &str, degrees: f64) -> Result<(), Report> {
        let angle = self.draft.get(key).and_then(toml::Value::as_float).unwrap_or(0.0) + degrees;
        self.set(key, (angle * 1e9).round() / 1e9)
    }

    /// Moves a numeric key from its valid value `from` toward `goal`. If `goal` is invalid, this bisects for the last
    /// valid value on the way, sets that, and returns the error that stopped it.
    pub fn slide(&mut self, key: &str, mut from: f64, mut goal: f64) -> Result<(), Report> {
        // A key is `whole` if it takes only integers.
        let (mut outcome, is_whole) =
            (self.set(key, rounded(goal)), Key::at(key).is_some_and(|key| key.whole));
        // The search ends within a thousandth of the limit, or within 1 for a whole number.
        let near_enough = |from: f64, goal: f64| {
            (1e-3 * goal.abs().max(from.abs()).max(1e-6)).max(is_whole.into())
        };
        while outcome.is_err() && (goal - from).abs() > near_enough(from, goal) && goal.is_finite()
        {
            let middle = rounded(from.midpoint(goal));
            let middle = if is_whole { middle.round() } else { middle };
            match self.set(key, middle) {
                Ok(()) => from = middle,
                nearer_error => (goal, outcome) = (middle, nearer_error),
            }
        }
        outcome
    }
}

/// Rounds a sum of many small steps, so that their rounding errors are not saved with the scene.
fn to_millionths(value: f64) -> f64 {
    (value * 1e6).round() / 1e6
}

/// Rounds to five significant digits, so that a saved scene is pleasant to read.
fn rounded(value: f64) -> f64 {
    math::round_to_digits(value, 5)
}
