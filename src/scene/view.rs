//! The scene that a live view shows, as its user and time change it. Every change goes through the
//! scene's own checks, so none can make it impossible.

use std::rc::Rc;
use std::sync::Arc;

use super::{Animation, Draft, Key, Parts, Report, Scene};
use crate::input::{FileSystem, Resolver};
use crate::kernel::math;
use crate::kerr::GasFlow;
use crate::shade::Shifts;
use crate::trace::Method;

/// How fast the camera circles, in degrees a second: once a minute.
const CIRCLING_RATE: f64 = 6.0;
/// The seconds in which the disk's inner edge goes around. Time is scaled to that, so that any disk is seen to turn.
const INNER_ORBIT_SECONDS: f64 = 5.0;

/// A step around the spin axis, in degrees.
const AZIMUTH_STEP: f64 = 5.0;
/// A step toward a pole, in degrees. It is finer, since a disk that is nearly edge-on changes fast with it.
const THETA_STEP: f64 = 2.0;
/// A step of yaw or pitch, as a part of the field, so that it looks the same through any lens.
const PAN_STEP: f64 = 1.0 / 30.0;
/// A step of roll, in degrees.
const ROLL_STEP: f64 = 2.0;
/// The factor of a step in distance or in field. Nine of them double it.
const ZOOM_STEP: f64 = 1.08;
/// The steps from no spin to a spin of 1.
const SPIN_STEPS: f64 = 20.0;
/// A step of exposure, in stops.
const EXPOSURE_STEP: f64 = 0.25;
/// The fastest spin that the keys reach.
const MAX_SPIN: f64 = 0.999;

/// A change to the scene. Numbers are steps of a key, and may be negative.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each is a key of the preview")]
pub enum Change {
    Azimuth(f64),
    Tilt(f64),
    Yaw(f64),
    Pitch(f64),
    Roll(f64),
    Distance(f64),
    Field(f64),
    Spin(f64),
    Exposure(f64),
    Disk,
    Shifts,
    Lensing,
}

/// A scene that is possible, the draft that it came from, and any film that it is a moment of.
#[derive(Clone)]
pub struct View {
    /// The still that it is.
    pub draft: Draft,
    /// The same, checked.
    pub scene: Scene,
    /// The film, unless the user has taken over from it.
    pub film: Option<Rc<Animation>>,
    /// How far into that film it is.
    pub seconds: f64,
    pub(super) files: Arc<dyn Resolver>,
}

impl View {
    /// The view at a moment. Only a scene that speaks of time is played as a film.
    pub fn new(animation: Rc<Animation>, seconds: f64) -> Result<Self, Report> {
        Self::from_files(animation, seconds, Arc::new(FileSystem))
    }

    /// The same for a scene whose files are not the machine's.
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

    /// The view some seconds later: the film's, or else with the disk turned and the camera `circling`.
    pub fn later(&self, seconds: f64, circling: bool) -> Result<Self, Report> {
        if let Some(animation) = &self.film {
            return self
                .at(animation.clone(), (self.seconds + seconds).rem_euclid(animation.duration()));
        }
        let Parts { optics, look, .. } = &*self.scene;
        let flow = GasFlow::new(optics.camera.hole());
        let orbit = optics
            .emitting_annulus()
            .map_or(0.0, |all| flow.period(optics.disk.unwrap_or(all).inner));
        let turn = if circling { CIRCLING_RATE * seconds } else { 0.0 };
        let mut later = self.clone();
        // This fails only when time has run to the end of its range, where it can stay.
        let _ = later
            .set("camera.time", to_millionths(look.time + orbit / INNER_ORBIT_SECONDS * seconds));
        later.set("camera.phi", to_millionths((look.azimuth.0 + turn).rem_euclid(360.0)))?;
        Ok(later)
    }

    /// The view at the start of the film, or else at the time that is `written`.
    pub fn rewound(&self, written: &Scene) -> Result<Self, Report> {
        if let Some(animation) = &self.film {
            return self.at(animation.clone(), 0.0);
        }
        let mut start = self.clone();
        start.set("camera.time", written.look.time).map(|()| start)
    }

    /// Its values, for the status line.
    pub fn summary(&self) -> String {
        let Parts { optics, look, .. } = &*self.scene;
        let at = optics.camera.placement();
        let place = if optics.camera.is_distant() {
            format!("field {:.1}", at.projection.field())
        } else {
            format!("r {:.2}  fov {:.1}", at.r, at.projection.field())
        };
        let moment = match &self.film {
            Some(_) => format!("at {:.1} s", self.seconds),
            None => format!("phi {:.0}", look.azimuth.0),
        };
        format!(
            "{place}  theta {:.1}  {moment}  spin {:.3}",
            at.theta.0,
            optics.camera.hole().spin()
        )
    }

    /// Sets a key, unless that makes the scene impossible. Setting one that a film drives takes
    /// over from the film, at the moment that it has reached.
    pub fn set(&mut self, key: &str, value: impl Into<toml::Value>) -> Result<(), Report> {
        let film = self.film.as_ref().filter(|animation| !animation.drives(key));
        let mut draft = film.map_or(&self.draft, |animation| animation.draft()).clone();
        draft.set(key, value)?;
        *self = match film {
            Some(_) => {
                self.at(Animation::from_files(&draft, &*self.files)?.into(), self.seconds)?
            }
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

    /// Makes as much of a change as is possible, and says why if that is not all. `written` is the
    /// scene before any change.
    pub fn change(&mut self, change: Change, written: &Scene) -> Result<(), Report> {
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
                    // This is refused, with the reason why there is no further step.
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
                if written.look.shifts == Shifts::Color { "color" } else { "all" },
            ),
            Change::Lensing if optics.method != Method::Flat => self.set("render.tracer", "flat"),
            Change::Lensing => self.set(
                "render.tracer",
                match written.optics.method {
                    Method::Lens(_) => "lens",
                    Method::DoubleNegative => "double-negative",
                    Method::Kerr | Method::Flat => "kerr",
                },
            ),
        }
    }

    /// Adds to one of the camera's own angles.
    fn add_to_angle(&mut self, key: &str, degrees: f64) -> Result<(), Report> {
        let angle = self.draft.get(key).and_then(toml::Value::as_float).unwrap_or(0.0) + degrees;
        self.set(key, (angle * 1e9).round() / 1e9)
    }

    /// Moves a number toward a goal, and stops at the last possible value on the way. If that is short of it, it says why.
    pub fn slide(&mut self, key: &str, mut from: f64, mut goal: f64) -> Result<(), Report> {
        let (mut refusal, is_whole) =
            (self.set(key, rounded(goal)), Key::at(key).is_some_and(|key| key.whole));
        // The search ends within a thousandth of the limit, or within 1 for a whole number.
        let near_enough = |from: f64, goal: f64| {
            (1e-3 * goal.abs().max(from.abs()).max(1e-6)).max(is_whole.into())
        };
        while refusal.is_err() && (goal - from).abs() > near_enough(from, goal) && goal.is_finite()
        {
            let middle = rounded(from.midpoint(goal));
            let middle = if is_whole { middle.round() } else { middle };
            match self.set(key, middle) {
                Ok(()) => from = middle,
                nearer => (goal, refusal) = (middle, nearer),
            }
        }
        refusal
    }
}

/// Rounds a sum of many small steps, so that their rounding errors are not saved with the scene.
fn to_millionths(value: f64) -> f64 {
    (value * 1e6).round() / 1e6
}

/// Five significant digits, so that a saved scene is pleasant to read.
fn rounded(value: f64) -> f64 {
    math::round_to_digits(value, 5)
}
