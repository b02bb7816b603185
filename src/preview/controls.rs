//! What each key does to the scene. Every change goes through the scene's own checks.

use std::rc::Rc;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseEvent, MouseEventKind};

use crate::camera::Projection;
use crate::scene::{Animation, Draft, Report, Scene};
use crate::shade::Shifts;
use crate::trace::Method;

pub const HELP: &str = "\
arrows, drag   orbit the hole
+ -  wheel     closer, farther
f F            narrower, wider field (or Ctrl-wheel)
a A            less, more spin
e E            darker, brighter
d  g  l        disk, shifts, lensing on and off
c              circle the hole, or stop
space          pause
, .  Home      step back and on in time, or to the start
0              back to the scene as it is written
s              save this view as a new scene file
r              render this view to a new PNG, at full size
?              hide these keys
q  Esc         quit";

/// The fastest spin that the keys reach.
const MOST_SPIN: f64 = 0.999;

/// A change to the scene. Numbers are steps of a key, and may be negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Azimuth(f64),
    Tilt(f64),
    Distance(f64),
    Field(f64),
    Spin(f64),
    Exposure(f64),
    Disk,
    Shifts,
    Lensing,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Change(Change),
    /// A step in time, in seconds of the preview.
    Scrub(f64),
    Circle,
    Pause,
    Reset,
    Save,
    Render,
    Help,
    Suspend,
    Quit,
}

pub fn of_key(key: KeyEvent) -> Option<Action> {
    let control = key.modifiers.contains(KeyModifiers::CONTROL);
    let change = match key.code {
        _ if key.is_release() => return None,
        KeyCode::Char('c') if control => return Some(Action::Quit),
        KeyCode::Char('z') if control => return Some(Action::Suspend),
        KeyCode::Left => Change::Azimuth(-1.0),
        KeyCode::Right => Change::Azimuth(1.0),
        KeyCode::Up => Change::Tilt(-1.0),
        KeyCode::Down => Change::Tilt(1.0),
        _ if control => return None,
        KeyCode::Char('+' | '=') => Change::Distance(-1.0),
        KeyCode::Char('-' | '_') => Change::Distance(1.0),
        KeyCode::Char('f') => Change::Field(-1.0),
        KeyCode::Char('F') => Change::Field(1.0),
        KeyCode::Char('a') => Change::Spin(-1.0),
        KeyCode::Char('A') => Change::Spin(1.0),
        KeyCode::Char('e') => Change::Exposure(-1.0),
        KeyCode::Char('E') => Change::Exposure(1.0),
        KeyCode::Char('d') => Change::Disk,
        KeyCode::Char('g') => Change::Shifts,
        KeyCode::Char('l') => Change::Lensing,
        KeyCode::Char(',') => return Some(Action::Scrub(-0.25)),
        KeyCode::Char('.') => return Some(Action::Scrub(0.25)),
        KeyCode::Home => return Some(Action::Scrub(f64::NEG_INFINITY)),
        KeyCode::Char('c') => return Some(Action::Circle),
        KeyCode::Char(' ') => return Some(Action::Pause),
        KeyCode::Char('0') => return Some(Action::Reset),
        KeyCode::Char('s') => return Some(Action::Save),
        KeyCode::Char('r') => return Some(Action::Render),
        KeyCode::Char('?') => return Some(Action::Help),
        KeyCode::Char('q' | 'Q') | KeyCode::Esc => return Some(Action::Quit),
        _ => return None,
    };
    Some(Action::Change(change))
}

/// The changes that the mouse asks for. `held` is where its button was last seen down.
pub fn of_mouse(mouse: MouseEvent, held: &mut Option<[f64; 2]>) -> Vec<Change> {
    let [col, row] = [mouse.column, mouse.row].map(f64::from);
    let zoom = if mouse.modifiers.is_empty() { Change::Distance } else { Change::Field };
    let pressed = matches!(mouse.kind, MouseEventKind::Down(_) | MouseEventKind::Drag(_));
    match (mouse.kind, std::mem::replace(held, pressed.then_some([col, row]))) {
        (MouseEventKind::ScrollUp, _) => vec![zoom(-1.0)],
        (MouseEventKind::ScrollDown, _) => vec![zoom(1.0)],
        // The hand drags the scene, so the camera goes the other way.
        (MouseEventKind::Drag(_), Some([from_col, from_row])) => {
            vec![Change::Azimuth((from_col - col) / 3.0), Change::Tilt(from_row - row)]
        }
        _ => Vec::new(),
    }
}

/// A scene that is possible, the draft that it came from, and any film that it is a moment of.
#[derive(Clone)]
pub struct View {
    pub draft: Draft,
    pub scene: Scene,
    /// The film, and how many seconds into it this is.
    pub film: Option<(Rc<Animation>, f64)>,
}

impl View {
    /// The view at a moment. Only a scene that speaks of time is played as a film.
    pub fn new(animation: Rc<Animation>, seconds: f64) -> Result<Self, Report> {
        let (draft, scene) = (animation.draft_at(seconds)?, animation.scene_at(seconds)?);
        Ok(Self {
            draft,
            scene,
            film: animation.draft().is_animated().then_some((animation, seconds)),
        })
    }

    /// Sets a key, unless that makes the scene impossible. Setting one that a film drives takes
    /// over from the film, at the moment that it has reached.
    pub fn set(&mut self, key: &str, value: impl Into<toml::Value>) -> Result<(), Report> {
        let film = self.film.as_ref().filter(|(animation, _)| !animation.drives(key));
        let mut draft = film.map_or(&self.draft, |(animation, _)| animation.draft()).clone();
        draft.set(key, value)?;
        *self = match film {
            Some(&(_, seconds)) => Self::new(Animation::new(&draft)?.into(), seconds)?,
            None => Self { scene: draft.check()?, draft, film: None },
        };
        Ok(())
    }

    /// Makes as much of a change as is possible, and says why if that is not all. `written` is the
    /// scene before any change.
    pub fn change(&mut self, change: Change, written: &Scene) -> Result<(), Report> {
        let Scene { optics, look, film, .. } = &self.scene;
        let placement = optics.camera.placement();
        let spin = optics.camera.hole().spin();
        let (field_key, field) = match placement.projection {
            Projection::Distant(field) => ("camera.field", field),
            Projection::Perspective(fov)
            | Projection::Equirectangular(fov)
            | Projection::Fisheye(fov) => ("camera.fov", fov.0),
        };
        match change {
            Change::Azimuth(steps) => {
                self.set("camera.phi", rounded((look.azimuth.0 + 5.0 * steps).rem_euclid(360.0)))
            }
            Change::Tilt(steps) => {
                self.slide("camera.theta", placement.theta.0, placement.theta.0 + 2.0 * steps)
            }
            Change::Distance(steps) if placement.r.is_finite() => {
                self.slide("camera.r", placement.r, placement.r * 1.08f64.powf(steps))
            }
            Change::Distance(steps) | Change::Field(steps) => {
                self.slide(field_key, field, field * 1.08f64.powf(steps))
            }
            Change::Spin(steps) => {
                let wanted = ((spin * 20.0).round() + steps) / 20.0;
                if wanted.abs() > MOST_SPIN && spin.abs() < MOST_SPIN {
                    self.slide("black_hole.spin", spin, MOST_SPIN.copysign(wanted))
                } else if wanted.abs() > MOST_SPIN {
                    self.set("black_hole.spin", wanted.signum())
                } else {
                    self.slide("black_hole.spin", spin, wanted)
                }
            }
            Change::Exposure(steps) => {
                self.slide("film.compensation", film.compensation, film.compensation + 0.25 * steps)
            }
            Change::Disk => self.set("disk.visible", look.disk.is_none()),
            Change::Shifts if look.shifts != Shifts::None => self.set("render.shifts", "none"),
            Change::Shifts => self.set(
                "render.shifts",
                if written.look.shifts == Shifts::Color { "color" } else { "all" },
            ),
            Change::Lensing if optics.method != Method::Flat => self.set("render.tracer", "flat"),
            Change::Lensing => self.set(
                "render.tracer",
                if matches!(written.optics.method, Method::Lens(_)) { "lens" } else { "kerr" },
            ),
        }
    }

    /// Moves a number toward a goal, and stops at the last possible value on the way.
    fn slide(&mut self, key: &str, mut from: f64, mut goal: f64) -> Result<(), Report> {
        let refusal = self.set(key, rounded(goal));
        while refusal.is_err()
            && (goal - from).abs() > 1e-3 * (goal.abs().max(from.abs())).max(1e-6)
        {
            let middle = rounded((from + goal) / 2.0);
            *if self.set(key, middle).is_ok() { &mut from } else { &mut goal } = middle;
        }
        refusal
    }
}

/// Five significant digits, so that a saved scene is pleasant to read.
fn rounded(value: f64) -> f64 {
    format!("{value:.4e}").parse().unwrap_or(value)
}
