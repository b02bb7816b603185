//! The scene that the page has open. Its TOML text is the source of truth, and each control works by changing that
//! text.
//!
//! A *film* is an animated scene, and a *still* is not. A *key* is a setting's dotted TOML path. A [`View`] is the
//! scene at one time, both as editable TOML (its `draft`) and in checked form (its `scene`).
//!
//! A *detached* view is the one exception: it is shown although the text does not describe it. There are two kinds:
//!
//! - A still that plays as a *turntable*: its disk rotates and its camera circles. Pausing writes it into the text.
//! - A view that has left its film, because the user moved the camera or set a key that the film animates. It lasts
//!   until the user makes it a keyframe, or goes back to the film.

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use kerr_render::camera::Projection;
use kerr_render::raster::Size;
use kerr_render::scene::{Animation, Change, Draft, Key, Report, Scene, View};
use kerr_render::shade::Shifts;
use kerr_render::trace::Method;
use serde_json::json;
use toml::{Table, Value};
use wasm_bindgen::prelude::*;

use crate::files::UserFiles;
use crate::problem::{Problem, Result};
use crate::ray;

/// A picture with at least this ratio of width to height may fill the window, since a wider window crops little of it.
const MIN_ASPECT_TO_FILL: f64 = 1.5;
/// Two cameras are in the same place if r differs by at most this fraction, and θ by at most this many degrees.
const SAME_POSITION_TOLERANCE: f64 = 1e-3;

/// A valid scene, viewed at one time. A change that throws may still have been applied as far as it could go.
#[wasm_bindgen]
pub struct Studio {
    text: String,
    /// The text as a function of time. A still has one too.
    animation: Rc<Animation>,
    /// The view that the text describes, at the current frame. Its `film` is `None` for a still.
    written: View,
    /// The view that is shown in place of `written`, if there is one.
    detached: Option<View>,
    /// The scene before the lensing was last toggled, and before the frequency shifts were. Once either is off, the
    /// text no longer says which tracing `Method` or which shifts to restore.
    before_toggle: [Option<Scene>; 2],
}

#[wasm_bindgen]
impl Studio {
    /// Parses and checks a scene's text. `frame` counts from 1, is clamped to the film, and is ignored for a still.
    #[wasm_bindgen(constructor)]
    pub fn new(text: String, frame: u32) -> Result<Studio> {
        let draft = Draft::parse(&text)?;
        let animation = Rc::new(Animation::from_files(&draft, &UserFiles)?);
        let frame = if draft.is_animated() { frame.clamp(1, animation.frames()) } else { 1 };
        let [shutter_opens, _] = animation.shutter(frame);
        let mut written = View::from_files(animation.clone(), shutter_opens, Arc::new(UserFiles))?;
        if written.film.is_none() {
            written.draft = draft;
        }
        Ok(Self { text, animation, written, detached: None, before_toggle: [None, None] })
    }

    /// Replaces the text, and keeps the frame. It drops any detached view. If the text is invalid, nothing changes.
    #[wasm_bindgen(js_name = setText)]
    pub fn set_text(&mut self, text: String) -> Result<()> {
        self.set_text_at(text, self.frame())
    }

    /// Goes to a frame of the film, and drops any detached view. It does nothing to a still.
    pub fn seek(&mut self, frame: u32) -> Result<()> {
        let [seconds, _] = self.animation.shutter(frame.clamp(1, self.animation.frames()));
        if self.is_film() {
            (self.written, self.detached) =
                (View::from_files(self.animation.clone(), seconds, Arc::new(UserFiles))?, None);
        }
        Ok(())
    }

    /// Advances a still's turntable by some seconds, in the detached view.
    #[wasm_bindgen(js_name = advanceTurntable)]
    pub fn advance_turntable(&mut self, seconds: f64) -> Result<()> {
        let camera_circles = true;
        self.detached = Some(self.view().later(seconds, camera_circles)?);
        Ok(())
    }

    /// Writes the time and the azimuth that a turntable has reached into the text. It does nothing to a film.
    #[wasm_bindgen(js_name = commitTurntable)]
    pub fn commit_turntable(&mut self) -> Result<()> {
        match self.detached.take_if(|_| self.written.film.is_none()) {
            Some(view) => self.adopt_text_of(&view),
            None => Ok(()),
        }
    }

    /// Restores a view that had left the film, from the text that `viewState` gave for it.
    #[wasm_bindgen(js_name = restoreDetachedView)]
    pub fn restore_detached_view(&mut self, text: String) -> Result<()> {
        let mut view = Self::new(text, 1)?.written;
        view.seconds = self.written.seconds;
        self.detached = Some(view);
        Ok(())
    }

    /// Moves the camera by some `steps`, each as large as one keystroke makes it. `Change::Field` zooms the field of
    /// view. In a film, this detaches the view.
    pub fn steer(&mut self, axis: &str, steps: f64) -> Result<()> {
        let change = match axis {
            "azimuth" => Change::Azimuth(steps),
            "tilt" => Change::Tilt(steps),
            "yaw" => Change::Yaw(steps),
            "pitch" => Change::Pitch(steps),
            "distance" => Change::Distance(steps),
            "field" => Change::Field(steps),
            _ => return Err(Problem::new(format!("the camera has no axis `{axis}`"))),
        };
        let written = self.written.scene.clone();
        self.edit(self.is_film(), |view| view.change(change, &written))
    }

    /// Turns an `effect` off or on: "lensing", or "shifts" for the frequency shifts.
    #[wasm_bindgen(js_name = toggleEffect)]
    pub fn toggle_effect(&mut self, effect: &str) -> Result<()> {
        let (change, index) = match effect {
            "lensing" => (Change::Lensing, 0),
            "shifts" => (Change::Shifts, 1),
            _ => return Err(Problem::new(format!("there is no effect `{effect}`"))),
        };
        let now = self.written.scene.clone();
        let before = self.before_toggle[index].replace(now.clone()).unwrap_or(now);
        let leaves_film = false;
        self.edit(leaves_film, |view| view.change(change, &before))
    }

    /// Sets a key from the text that the user typed. A number that is refused moves as near to that value as is valid,
    /// and the error is still thrown.
    pub fn set(&mut self, key: &str, typed: &str) -> Result<()> {
        let is_text = Key::at(key).is_some_and(|key| key.takes_text || key.takes_path);
        let value = if is_text { typed.trim().into() } else { Draft::parse_value(typed) };
        let number =
            |value: &Value| value.as_float().or(value.as_integer().map(|integer| integer as f64));
        let leaves_film = self.is_film() && self.animation.drives(key);
        self.edit(leaves_film, |view| {
            let from = view.draft.value(key).ok().flatten().as_ref().and_then(number);
            view.set(key, value.clone()).or_else(|error| match from.zip(number(&value)) {
                Some((from, goal)) => view.slide(key, from, goal),
                None => Err(error),
            })
        })
    }

    /// Removes a key, a table or one `[[object]]` from the text, and from any view that has left the film.
    pub fn unset(&mut self, key: &str) -> Result<()> {
        self.commit_turntable()?;
        let without = |draft: &Draft| {
            let mut draft = draft.clone();
            draft.unset(key).map(|_| draft.to_text())
        };
        let detached = self.detached.as_ref().and_then(|view| without(&view.draft).ok());
        self.set_text(without(self.animation.draft())?)?;
        detached.filter(|_| self.is_film()).map_or(Ok(()), |text| self.restore_detached_view(text))
    }

    /// Sets a key to a file's name. A new panorama also resets `sky.brightness`, which was chosen for the old one.
    #[wasm_bindgen(js_name = useFile)]
    pub fn use_file(&mut self, key: &str, name: &str) -> Result<()> {
        let leaves_film = false;
        self.edit(leaves_film, |view| view.set(key, name))?;
        if key == "sky.texture" { self.unset("sky.brightness") } else { Ok(()) }
    }

    /// The text that the scene would have with a key set to a file's name, so that the file can be tried first.
    #[wasm_bindgen(js_name = textWithFile)]
    pub fn text_with_file(&self, key: &str, name: &str) -> Result<String> {
        let mut draft = self.animation.draft().clone();
        draft.set(key, name)?;
        Ok(draft.to_text())
    }

    /// Adds the view as a keyframe, and goes to its frame. On a still, it starts a film with a keyframe at time 0.
    #[wasm_bindgen(js_name = addKeyframe)]
    pub fn add_keyframe(&mut self) -> Result<()> {
        self.commit_turntable()?;
        if !self.is_film() {
            let mut draft = self.animation.draft().clone();
            draft.set("keyframe", vec![Table::from_iter([("time".into(), 0.into())])])?;
            return self.set_text(draft.to_text());
        }
        let scene_file = None;
        let (animation, text, seconds) = self.animation.with_keyframe(self.view(), scene_file)?;
        let placement_of = |scene: &Scene| *scene.optics.camera.placement();
        let (wanted, found) =
            (placement_of(&self.view().scene), placement_of(&animation.scene_at(seconds)?));
        // A camera in free fall ignores the keyframe's position, and so ends up elsewhere.
        let radius_error = (wanted.r / found.r - 1.0).abs();
        let theta_error = (wanted.theta.0 - found.theta.0).abs();
        if radius_error.max(theta_error) > SAME_POSITION_TOLERANCE {
            return Err(Problem::new(
                "gravity moves this camera here, so a keyframe can turn it and zoom it, but not move it",
            ));
        }
        self.set_text_at(text, (seconds * animation.fps()).round() as u32 + 1)
    }

    /// What to render, as the JSON of a `ViewState` in `src/types.ts`. It is cheap enough for each step of playback.
    #[wasm_bindgen(js_name = viewState)]
    pub fn view_state(&self) -> String {
        let (view, is_on_film) = (self.view(), self.is_film() && self.detached.is_none());
        let text =
            self.detached.as_ref().map_or_else(|| self.text.clone(), |view| view.draft.to_text());
        let (size, placement) = (view.scene.optics.size, view.scene.optics.camera.placement());
        let is_planar =
            matches!(placement.projection, Projection::Perspective(_) | Projection::Distant(_));
        let is_wide = size.width as f64 >= MIN_ASPECT_TO_FILL * size.height as f64;
        // `fills` is whether the picture may take the window's shape. A telescope's image in physical units may not.
        json!({
            "text": text,
            "frame": is_on_film.then(|| self.frame()),
            "size": [size.width, size.height],
            "fills": is_planar && view.scene.telescope().is_none() && is_wide,
        })
        .to_string()
    }

    /// What the controls show, as the JSON of a `SceneState` in `src/types.ts`.
    pub fn state(&self) -> String {
        let (View { draft, scene, .. }, animation) = (self.view(), &self.animation);
        // A view's draft is a still, with no `[animation]` or camera `[move]`, so the controls get those from the film.
        // Setting them cannot fail, since they have been checked.
        let mut shown = draft.clone();
        for name in ["animation", "move"] {
            if let Some(table) = animation.draft().table().get(name) {
                _ = shown.set(name, table.clone());
            }
        }
        let timing = json!({
            "frames": animation.frames(),
            "fps": animation.fps(),
            "frame": self.frame(),
            "keyframes": animation.keyframes(),
        });
        json!({
            "text": self.text,
            "values": shown.values(),
            "given": animation.draft().table(),
            "warnings": Vec::from_iter(animation.warnings().into_iter().map(Problem::from)),
            "files": Vec::from_iter(animation.inputs().iter().filter_map(|path| Path::file_name(path)?.to_str())),
            "film": self.is_film().then_some(timing),
            "detached": self.is_film() && self.detached.is_some(),
            "distant": scene.optics.camera.is_distant(),
            "lensing": scene.optics.method != Method::Flat,
            "shifts": scene.look.shifts != Shifts::None,
        })
        .to_string()
    }

    /// The JSON of [`ray::describe`] for the current view.
    pub fn ray(&self, width: usize, height: usize, across: f64, down: f64) -> String {
        json!(ray::describe(&self.view().scene, Size { width, height }, [across, down])).to_string()
    }
}

impl Studio {
    /// The view that is shown.
    fn view(&self) -> &View {
        self.detached.as_ref().unwrap_or(&self.written)
    }

    fn is_film(&self) -> bool {
        self.written.film.is_some()
    }

    /// The film's current frame, counted from 1.
    fn frame(&self) -> u32 {
        (self.written.seconds * self.animation.fps()).round() as u32 + 1
    }

    /// Applies a change to the text and to any detached view. If it `leaves_film`, it goes only to the detached view,
    /// which is made if there is none.
    fn edit(
        &mut self,
        leaves_film: bool,
        change: impl Fn(&mut View) -> std::result::Result<(), Report>,
    ) -> Result<()> {
        self.commit_turntable()?;
        if leaves_film {
            let view = self.detached.get_or_insert_with(|| self.written.clone());
            view.film = None;
            return Ok(change(view)?);
        }
        let mut view = self.written.clone();
        let outcome = change(&mut view);
        self.adopt_text_of(&view)?;
        if let Some(mut view) = self.detached.clone() {
            _ = change(&mut view);
            // The view is rendered from its text, so the controls must show that and not the draft's overrides.
            self.restore_detached_view(view.draft.to_text())?;
        }
        Ok(outcome?)
    }

    /// Makes a changed view's text the scene's text, and keeps any detached view.
    fn adopt_text_of(&mut self, view: &View) -> Result<()> {
        let text = view.film.as_ref().map_or(&view.draft, |film| film.draft()).to_text();
        let detached = self.detached.clone();
        self.set_text(text)?;
        self.detached = detached;
        Ok(())
    }

    fn set_text_at(&mut self, text: String, frame: u32) -> Result<()> {
        *self = Self { before_toggle: self.before_toggle.clone(), ..Self::new(text, frame)? };
        Ok(())
    }
}
