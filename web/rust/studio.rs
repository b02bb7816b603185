//! The scene on the page. Its text is the whole truth, and each control changes that.
//!
//! The one exception is a view that has strayed from the text: one that is turning by itself, or that has left its film.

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

use crate::files::Files;
use crate::problem::{Problem, Result};
use crate::ray;

/// A frame that is at least this wide for its height loses little in a wider window.
const WIDE: f64 = 1.5;
/// A camera is elsewhere if it differs by this part of its radius, or by this many degrees.
const ELSEWHERE: f64 = 1e-3;

/// A scene that is possible, at one moment. A change that is thrown back has still gone as far as it could.
#[wasm_bindgen]
pub struct Studio {
    text: String,
    film: Rc<Animation>,
    written: View,
    strayed: Option<View>,
    /// The scene as it was before its lensing, and before its shifts, were last switched. The text of one that is off does not
    /// say which tracer or which shifts should come back.
    unswitched: [Option<Scene>; 2],
}

#[wasm_bindgen]
impl Studio {
    /// The scene in a text, at a frame of any film, or as near to that as it has.
    #[wasm_bindgen(constructor)]
    pub fn new(text: String, frame: u32) -> Result<Studio> {
        let draft = Draft::parse(&text)?;
        let film = Rc::new(Animation::from_files(&draft, &Files)?);
        let frame = if draft.is_animated() { frame.clamp(1, film.frames()) } else { 1 };
        let mut written = View::from_files(film.clone(), film.shutter(frame)[0], Arc::new(Files))?;
        if written.film.is_none() {
            written.draft = draft;
        }
        Ok(Self { text, film, written, strayed: None, unswitched: [None, None] })
    }

    /// Takes up another text of the same scene, if that is possible.
    pub fn rewrite(&mut self, text: String) -> Result<()> {
        self.rewrite_at(text, self.frame())
    }

    /// Goes to a frame of its film.
    pub fn seek(&mut self, frame: u32) -> Result<()> {
        let seconds = self.film.shutter(frame.clamp(1, self.film.frames()))[0];
        if self.is_film() {
            (self.written, self.strayed) =
                (View::from_files(self.film.clone(), seconds, Arc::new(Files))?, None);
        }
        Ok(())
    }

    /// Lets a still's disk turn and its camera circle, for some seconds.
    pub fn drift(&mut self, seconds: f64) -> Result<()> {
        self.strayed = Some(self.view().later(seconds, true)?);
        Ok(())
    }

    /// Writes down where that has led.
    pub fn settle(&mut self) -> Result<()> {
        match self.strayed.take_if(|_| self.written.film.is_none()) {
            Some(view) => self.adopt(&view),
            None => Ok(()),
        }
    }

    /// Takes up a view that had left the film, given its text.
    pub fn stray(&mut self, text: String) -> Result<()> {
        let mut view = Self::new(text, 1)?.written;
        view.seconds = self.written.seconds;
        self.strayed = Some(view);
        Ok(())
    }

    /// Moves the camera by some steps of the preview's keys. A film's camera leaves its film.
    pub fn steer(&mut self, way: &str, steps: f64) -> Result<()> {
        let change = match way {
            "azimuth" => Change::Azimuth(steps),
            "tilt" => Change::Tilt(steps),
            "yaw" => Change::Yaw(steps),
            "pitch" => Change::Pitch(steps),
            "distance" => Change::Distance(steps),
            _ => Change::Field(steps),
        };
        let written = self.written.scene.clone();
        self.edit(self.is_film(), |view| view.change(change, &written))
    }

    /// Switches "lensing" or "shifts" off or on.
    pub fn switch(&mut self, what: &str) -> Result<()> {
        let (change, index) =
            if what == "lensing" { (Change::Lensing, 0) } else { (Change::Shifts, 1) };
        let now = self.written.scene.clone();
        let before = self.unswitched[index].replace(now.clone()).unwrap_or(now);
        self.edit(false, |view| view.change(change, &before))
    }

    /// Gives a key the value that was typed. A number goes as far toward that as it can.
    pub fn set(&mut self, key: &str, typed: &str) -> Result<()> {
        let is_text = Key::at(key).is_some_and(|key| key.takes_text || key.takes_path);
        let value = if is_text { typed.trim().into() } else { Draft::parse_value(typed) };
        let number =
            |value: &Value| value.as_float().or(value.as_integer().map(|whole| whole as f64));
        self.edit(self.is_film() && self.film.drives(key), |view| {
            let from = view.draft.value(key).ok().flatten().as_ref().and_then(number);
            view.set(key, value.clone()).or_else(|refusal| match from.zip(number(&value)) {
                Some((from, goal)) => view.slide(key, from, goal),
                None => Err(refusal),
            })
        })
    }

    /// Takes away a key, a table or an object.
    pub fn unset(&mut self, key: &str) -> Result<()> {
        self.settle()?;
        let without = |draft: &Draft| {
            let mut draft = draft.clone();
            draft.unset(key).map(|_| draft.to_text())
        };
        let strayed = self.strayed.as_ref().and_then(|view| without(&view.draft).ok());
        self.rewrite(without(self.film.draft())?)?;
        strayed.filter(|_| self.is_film()).map_or(Ok(()), |text| self.stray(text))
    }

    /// Gives a file to a key. A new panorama does not get the brightness that suited the old.
    #[wasm_bindgen(js_name = useFile)]
    pub fn use_file(&mut self, key: &str, name: &str) -> Result<()> {
        self.edit(false, |view| view.set(key, name))?;
        if key == "sky.texture" { self.unset("sky.brightness") } else { Ok(()) }
    }

    /// Its text if a file were given to a key.
    #[wasm_bindgen(js_name = textWithFile)]
    pub fn text_with_file(&self, key: &str, name: &str) -> Result<String> {
        let mut draft = self.film.draft().clone();
        draft.set(key, name)?;
        Ok(draft.to_text())
    }

    /// Adds the view as a keyframe, and goes there. A still's first one begins its film.
    #[wasm_bindgen(js_name = addKeyframe)]
    pub fn add_keyframe(&mut self) -> Result<()> {
        self.settle()?;
        if !self.is_film() {
            let mut draft = self.film.draft().clone();
            draft.set("keyframe", vec![Table::from_iter([("time".into(), 0.into())])])?;
            return self.rewrite(draft.to_text());
        }
        let (film, text, seconds) = self.film.with_keyframe(self.view(), None)?;
        let place = |scene: &Scene| *scene.optics.camera.placement();
        let (wanted, found) = (place(&self.view().scene), place(&film.scene_at(seconds)?));
        if (wanted.r / found.r - 1.0).abs().max((wanted.theta.0 - found.theta.0).abs()) > ELSEWHERE
        {
            return Err(Problem::new(
                "gravity moves this camera here, so a keyframe can turn it and zoom it, but not move it",
            ));
        }
        self.rewrite_at(text, (seconds * film.fps()).round() as u32 + 1)
    }

    /// What changes as it plays.
    pub fn moment(&self) -> String {
        let (view, is_on_film) = (self.view(), self.is_film() && self.strayed.is_none());
        let text =
            self.strayed.as_ref().map_or_else(|| self.text.clone(), |view| view.draft.to_text());
        let (size, placement) = (view.scene.optics.size, view.scene.optics.camera.placement());
        let is_flat =
            matches!(placement.projection, Projection::Perspective(_) | Projection::Distant(_));
        json!({
            "text": text,
            "frame": is_on_film.then(|| self.frame()),
            "size": [size.width, size.height],
            "fills": is_flat && view.scene.telescope().is_none() && size.width as f64 >= WIDE * size.height as f64,
        })
        .to_string()
    }

    /// All else that the page shows.
    pub fn state(&self) -> String {
        let (View { draft, scene, .. }, film) = (self.view(), &self.film);
        // A view is a still, so the controls for time show its film's tables. Those have been checked already.
        let mut shown = draft.clone();
        for name in ["animation", "move"] {
            if let Some(table) = film.draft().table().get(name) {
                _ = shown.set(name, table.clone());
            }
        }
        let timing = json!({ "frames": film.frames(), "fps": film.fps(), "frame": self.frame(), "keyframes": film.keyframes() });
        json!({
            "text": self.text,
            "values": shown.values(),
            "given": film.draft().table(),
            "warnings": Vec::from_iter(film.warnings().into_iter().map(Problem::from)),
            "files": Vec::from_iter(film.inputs().iter().filter_map(|path| Path::file_name(path)?.to_str())),
            "film": self.is_film().then_some(timing),
            "strayed": self.is_film() && self.strayed.is_some(),
            "distant": scene.optics.camera.is_distant(),
            "lensing": scene.optics.method != Method::Flat,
            "shifts": scene.look.shifts != Shifts::None,
        })
        .to_string()
    }

    /// The ray through a place in a picture of this size.
    pub fn ray(&self, width: usize, height: usize, across: f64, down: f64) -> String {
        json!(ray::describe(&self.view().scene, Size { width, height }, [across, down])).to_string()
    }
}

impl Studio {
    fn view(&self) -> &View {
        self.strayed.as_ref().unwrap_or(&self.written)
    }

    fn is_film(&self) -> bool {
        self.written.film.is_some()
    }

    fn frame(&self) -> u32 {
        (self.written.seconds * self.film.fps()).round() as u32 + 1
    }

    /// Makes a change in the text and in any strayed view, or if it `leaves_film` only in such a view.
    fn edit(
        &mut self,
        leaves_film: bool,
        change: impl Fn(&mut View) -> std::result::Result<(), Report>,
    ) -> Result<()> {
        self.settle()?;
        if leaves_film {
            let view = self.strayed.get_or_insert_with(|| self.written.clone());
            view.film = None;
            return Ok(change(view)?);
        }
        let mut view = self.written.clone();
        let outcome = change(&mut view);
        self.adopt(&view)?;
        self.strayed.iter_mut().for_each(|view| drop(change(view)));
        Ok(outcome?)
    }

    /// Makes a view's text its own, and keeps any strayed view.
    fn adopt(&mut self, view: &View) -> Result<()> {
        let text = view.film.as_ref().map_or(&view.draft, |film| film.draft()).to_text();
        let strayed = self.strayed.clone();
        self.rewrite(text)?;
        self.strayed = strayed;
        Ok(())
    }

    fn rewrite_at(&mut self, text: String, frame: u32) -> Result<()> {
        *self = Self { unswitched: self.unswitched.clone(), ..Self::new(text, frame)? };
        Ok(())
    }
}
