//! The preview's loop: take events, move time on, and draw when something has changed.

use std::io::{self, Write};
use std::path::Path;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crossterm::event::Event as Input;

use super::controls::{self, Action, Change, HELP, View};
use super::events::{Event, Events};
use super::painter::FRAME;
use super::terminal::{self, Terminal};
use super::{Mode, Painter, Quality, Screen};
use crate::camera::Projection;
use crate::output::{Destination, Format, Still};
use crate::render::Renderer;
use crate::scene::{Animation, Draft, Report, Scene};
use crate::shade::Assets;

/// How fast the camera circles, in degrees a second, and how long the disk's inner edge takes to go
/// around, in seconds.
const CIRCLING: f64 = 6.0;
const INNER_ORBIT: f64 = 5.0;

/// The rays are refined when they have not changed for this long.
const SETTLING: Duration = Duration::from_millis(200);
/// An editor may save in several steps, so a file is read this long after its last change.
const SAVING: Duration = Duration::from_millis(80);

/// What is left of a preview when the terminal has been given back.
#[derive(Debug, Default)]
pub struct Ending {
    /// A line about each file that it wrote.
    pub notes: Vec<String>,
    /// A render that is still going, and will end with such a line.
    pub render: Option<JoinHandle<String>>,
}

struct Session<'a> {
    reopen: &'a dyn Fn() -> Result<Draft, Report>,
    mode: Mode,
    events: Events,
    terminal: Terminal,
    screen: Screen,
    painter: Painter,
    written: View,
    view: View,
    assets: Assets,
    ending: Ending,
    message: String,
    paused: bool,
    circling: bool,
    held: Option<[f64; 2]>,
    /// When to read the scene again, and whether its other files have changed too.
    reload: Option<(Instant, bool)>,
    /// Until when the rays count as moving.
    moving: Instant,
    /// The quality of the picture on the screen, or `None` if it is out of date.
    drawn: Option<Quality>,
    last_frame: Instant,
    frame_time: f64,
    exposure: f64,
}

/// Shows a scene until the user quits. `reopen` reads it again when one of its files changes.
///
/// It takes over the process's terminal and its signals. A signal that ends programs ends this one,
/// once the terminal is restored.
pub fn run(
    animation: Animation,
    assets: Assets,
    mode: Mode,
    reopen: &dyn Fn() -> Result<Draft, Report>,
) -> io::Result<Ending> {
    let view = View::new(animation.into(), 0.0).map_err(io::Error::other)?;
    let events = Events::new()?;
    let terminal = Terminal::take(mode)?;
    events.listen()?;
    let mut session = Session {
        screen: Screen::new(mode, terminal.window(), true),
        written: view.clone(),
        reopen,
        mode,
        events,
        terminal,
        view,
        assets,
        painter: Painter::default(),
        ending: Ending::default(),
        message: String::new(),
        paused: false,
        circling: true,
        held: None,
        reload: None,
        moving: Instant::now() + FRAME,
        drawn: None,
        last_frame: Instant::now() - FRAME,
        frame_time: FRAME.as_secs_f64(),
        exposure: 0.0,
    };
    session.watch();
    loop {
        // All waiting events are taken before a frame, so that slow frames never fall behind them.
        let mut deadline = session.deadline();
        while let Some(event) = session.events.next(deadline) {
            if !session.handle(event)? {
                return Ok(session.ending);
            }
            deadline = Some(Instant::now().max(session.last_frame + FRAME));
        }
        session.frame()?;
    }
}

impl Session<'_> {
    fn quality(&self) -> Quality {
        let turning =
            self.circling || self.view.film.is_some() || self.view.scene.look.disk.is_some();
        match () {
            () if Instant::now() < self.moving => Quality::Moving,
            () if turning && !self.paused => Quality::Turning,
            () => Quality::Final,
        }
    }

    /// When there is next something to do without an event.
    fn deadline(&self) -> Option<Instant> {
        let at_rest = self.drawn == Some(Quality::Final) && self.quality() == Quality::Final;
        if at_rest { self.reload.map(|(when, _)| when) } else { Some(self.last_frame + FRAME) }
    }

    fn frame(&mut self) -> io::Result<()> {
        let now = Instant::now();
        if let Some((_, all)) = self.reload.take_if(|(when, _)| *when <= now) {
            self.read_again(all);
        }
        let elapsed = (now - std::mem::replace(&mut self.last_frame, now)).as_secs_f64();
        let quality = self.quality();
        if !self.paused && quality != Quality::Final && self.drawn != Some(Quality::Final) {
            self.frame_time += 0.15 * (elapsed.min(2.0) - self.frame_time);
            self.advance(elapsed.min(2.0));
        }
        if self.drawn != Some(quality) {
            let scene = &self.view.scene;
            let shape = self.screen.resolution();
            if let Some(picture) =
                self.painter.paint(scene, &self.assets, shape, quality, self.events.waiting())?
            {
                self.screen.set_picture(&picture)?;
                self.painter.took(now.elapsed());
                (self.drawn, self.exposure) = (Some(quality), picture.exposure);
            }
        }
        let status = self.status();
        self.terminal.send(&self.screen.update(&self.message, &status))
    }

    /// Moves the film, or else the camera and the disk, on by some seconds.
    fn advance(&mut self, seconds: f64) {
        if let Some((animation, now)) = self.view.film.clone() {
            let time = if seconds.is_finite() {
                (now + seconds).rem_euclid(animation.duration())
            } else {
                0.0
            };
            match View::new(animation, time) {
                Ok(view) => _ = self.show(view),
                Err(report) => (self.message, self.paused) = (report.to_string(), true),
            }
            return;
        }
        let Scene { optics, look, .. } = &self.view.scene;
        let hole = optics.camera.hole();
        let rate = optics
            .disk
            .map_or(0.0, |disk| hole.orbital_period(disk.inner.max(hole.isco())) / INNER_ORBIT);
        let time = if seconds.is_finite() {
            look.time + rate * seconds
        } else {
            self.written.scene.look.time
        };
        let turn = if self.circling && seconds.is_finite() { CIRCLING * seconds } else { 0.0 };
        let azimuth = (look.azimuth.0 + turn).rem_euclid(360.0);
        // These fail only when time has run to the end of its range, where it can stay.
        let _ = (self.view.set("camera.time", time), self.view.set("camera.phi", azimuth));
        self.drawn = None;
    }

    fn status(&self) -> String {
        let Scene { optics, look, .. } = &self.view.scene;
        let camera = optics.camera.placement();
        let place = match camera.projection {
            Projection::Distant(field) => format!("field {field:.1}"),
            Projection::Perspective(fov)
            | Projection::Equirectangular(fov)
            | Projection::Fisheye(fov) => {
                format!("r {:.2}  fov {:.1}", camera.r, fov.0)
            }
        };
        let pace = match self.quality() {
            _ if self.paused => "paused".into(),
            Quality::Final => "still".into(),
            _ => format!("{:.0} fps", 1.0 / self.frame_time),
        };
        let theta = camera.theta.0;
        let phi = look.azimuth.0;
        let spin = optics.camera.hole().spin();
        let moment = self
            .view
            .film
            .as_ref()
            .map_or(format!("phi {phi:.0}"), |(_, seconds)| format!("at {seconds:.1} s"));
        format!(
            " {place}  theta {theta:.1}  {moment}  spin {spin:.3}  exp {:+.1}  {pace}  ? keys",
            self.exposure
        )
    }

    /// Returns whether to go on.
    fn handle(&mut self, event: Event) -> io::Result<bool> {
        match event {
            Event::Input(Input::Key(key)) => {
                return controls::of_key(key).map_or(Ok(true), |action| self.act(action));
            }
            Event::Input(Input::Mouse(mouse)) => controls::of_mouse(mouse, &mut self.held)
                .into_iter()
                .for_each(|change| self.change(change)),
            Event::Input(Input::Resize(..)) => self.redraw()?,
            Event::Input(_) => {}
            Event::InputFailed(error) => return Err(error),
            Event::Edited(path) => {
                let is_scene =
                    self.view.draft.file().and_then(|file| file.canonicalize().ok()) == Some(path);
                self.reload = Some((
                    Instant::now() + SAVING,
                    !is_scene || self.reload.is_some_and(|(_, all)| all),
                ));
            }
            Event::Rendered(note) => {
                self.ending.render = None;
                self.note(note);
            }
            #[cfg(unix)]
            Event::Signal(signal) => self.signal(signal)?,
        }
        Ok(true)
    }

    fn act(&mut self, action: Action) -> io::Result<bool> {
        match action {
            Action::Change(change) => self.change(change),
            Action::Scrub(seconds) => self.advance(seconds),
            Action::Circle => {
                (self.circling, self.paused) = (!self.circling, self.paused && self.circling)
            }
            Action::Pause => self.paused = !self.paused,
            Action::Reset => _ = self.show(self.written.clone()),
            Action::Save => self
                .note(self.save().unwrap_or_else(|error| format!("cannot save the view: {error}"))),
            Action::Render if self.ending.render.is_some() => {
                self.message = "the last render is still going".into()
            }
            Action::Render => {
                self.message =
                    self.render().unwrap_or_else(|error| format!("cannot render: {error}"))
            }
            Action::Help => {
                self.message = if self.message == HELP { String::new() } else { HELP.into() }
            }
            #[cfg(unix)]
            Action::Suspend => self.signal(signal_hook::consts::SIGTSTP)?,
            #[cfg(not(unix))]
            Action::Suspend => {}
            Action::Quit => return Ok(false),
        }
        Ok(true)
    }

    fn change(&mut self, change: Change) {
        let mut view = self.view.clone();
        let outcome = view.change(change, &self.written.scene);
        let help = self.message == HELP;
        self.circling &= view.film.is_some()
            || self.view.film.is_none() && !matches!(change, Change::Azimuth(_) | Change::Tilt(_));
        if self.show(view) {
            self.message = match outcome {
                Err(refusal) => refusal.message().into(),
                Ok(()) if help => HELP.into(),
                Ok(()) => String::new(),
            };
        }
    }

    /// Goes over to another view, unless its files cannot be loaded.
    fn show(&mut self, view: View) -> bool {
        self.show_with(view, &self.assets.clone())
    }

    fn show_with(&mut self, view: View, loaded: &Assets) -> bool {
        match loaded.reload(&view.scene.look) {
            Ok(assets) => {
                if self.drawn == Some(Quality::Final) {
                    self.last_frame = Instant::now() - FRAME;
                }
                if view.scene.optics != self.view.scene.optics || self.paused {
                    self.moving = Instant::now() + SETTLING;
                }
                (self.view, self.assets, self.drawn) = (view, assets, None);
                true
            }
            Err(error) => {
                self.message = view
                    .draft
                    .locate(&error)
                    .map_or(error.to_string(), |report| report.to_string());
                false
            }
        }
    }

    fn read_again(&mut self, all: bool) {
        let loaded = if all { Assets::default() } else { self.assets.clone() };
        let seconds = self.view.film.as_ref().map_or(0.0, |(_, seconds)| *seconds);
        let opened =
            (self.reopen)().and_then(|draft| Animation::new(&draft)).and_then(|animation| {
                let warnings = animation.warnings();
                let seconds = seconds.min(animation.duration());
                Ok((View::new(animation.into(), seconds)?, warnings))
            });
        match opened {
            Ok((view, warnings)) if self.show_with(view.clone(), &loaded) => {
                self.message =
                    warnings.iter().map(|warning| format!("{}\n", warning.message())).collect();
                self.written = view;
                self.watch();
            }
            Ok(_) => {}
            Err(report) => self.message = report.to_string(),
        }
    }

    fn watch(&mut self) {
        let files = self.view.draft.inputs();
        if let Some(Err(error)) = (!files.is_empty()).then(|| self.events.watch(&files)) {
            self.message = format!("the scene will not reload when it is saved: {error}");
        }
    }

    fn redraw(&mut self) -> io::Result<()> {
        self.terminal.resume()?;
        (self.screen, self.drawn) = (Screen::new(self.mode, self.terminal.window(), true), None);
        self.moving = Instant::now() + SETTLING;
        Ok(())
    }

    #[cfg(unix)]
    fn signal(&mut self, signal: i32) -> io::Result<()> {
        if signal != signal_hook::consts::SIGCONT {
            terminal::restore();
            signal_hook::low_level::emulate_default_handler(signal)?;
        }
        self.redraw()
    }

    fn note(&mut self, note: String) {
        self.message.clone_from(&note);
        self.ending.notes.push(note);
    }

    /// The view as a scene that renders to a file.
    fn for_file(&self) -> io::Result<Draft> {
        let mut draft = self.view.draft.clone();
        if draft.wants_terminal() {
            draft.set("render.backend", "image").map_err(io::Error::other)?;
        }
        Ok(draft)
    }

    fn save(&self) -> io::Result<String> {
        let draft = self.for_file()?;
        let destination = Destination::unused(&format!("{}-view", draft.name()), "toml")?;
        destination.write(|file| file.write_all(draft.to_toml(Path::to_path_buf).as_bytes()))?;
        Ok(format!("saved {}", destination.path().display()))
    }

    /// Starts a render on threads of its own, so that the preview goes on.
    fn render(&mut self) -> io::Result<String> {
        let draft = self.for_file()?;
        let scene = self.view.scene.clone();
        let assets = self.assets.clone();
        let destination = Destination::unused(&format!("{}-view", draft.name()), "png")?;
        let name = destination.path().display().to_string();
        let post = self.events.post.clone();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads());
        let pool = pool.build().map_err(io::Error::other)?;
        let started = format!("rendering {name} ...");
        let job = move || {
            let saved = pool.install(|| {
                let picture = Renderer::new(&scene, &assets).render()?;
                Still { picture: &picture, scene: &draft.provenance(), fates: None }
                    .save(Format::Png, &destination)
            });
            let note = saved.map_or_else(
                |error| format!("cannot write {name}: {error}"),
                |()| format!("rendered {name}"),
            );
            post.send(Event::Rendered(note.clone()));
            note
        };
        self.ending.render = Some(thread::Builder::new().spawn(job)?);
        Ok(started)
    }
}
