//! The preview's loop: take events, move time on, and draw when something has changed.

use std::io;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crossterm::event::Event as Input;

use super::controls::{self, Action, HELP};
use super::events::{Event, Events};
use super::pace::Pace;
use super::terminal::Terminal;
use super::{Mode, Painter, Screen, Setup, export};
use crate::angle::Turn;
use crate::scene::{Animation, Change, Draft, Report, View};
use crate::shade::Assets;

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
    pace: Pace,
    /// The view as the scene's file has it, and as it is now.
    written: View,
    view: View,
    /// The scene that a keyframe made of one that had no file.
    adopted: Option<Draft>,
    /// Whether the picture has the scene's own shape, and not the terminal's.
    is_framed: bool,
    assets: Assets,
    circling: bool,
    /// Where the mouse's button was last seen down.
    held: Option<[f64; 2]>,
    reload: Option<Reload>,
    message: String,
    exposure: f64,
    ending: Ending,
}

/// When to read the scene again, and whether its other files have changed too.
struct Reload {
    when: Instant,
    assets: bool,
}

/// Shows a scene until the user quits. `reopen` reads it again when one of its files changes.
///
/// It takes over the process's terminal and its signals. A signal that ends programs ends this one,
/// once the terminal is restored.
pub fn run(
    animation: Animation,
    assets: Assets,
    setup: impl Into<Setup>,
    reopen: &dyn Fn() -> Result<Draft, Report>,
) -> io::Result<Ending> {
    let Setup { mode, device, is_framed } = setup.into();
    let view = View::new(animation.into(), 0.0).map_err(io::Error::other)?;
    let events = Events::new()?;
    let terminal = Terminal::take(mode)?;
    events.listen()?;
    let mut session = Session {
        reopen,
        mode,
        events,
        screen: Screen::new(mode, terminal.window(), true),
        terminal,
        painter: Painter::on(device),
        pace: Pace::new(),
        written: view.clone(),
        view,
        adopted: None,
        is_framed,
        assets,
        circling: true,
        held: None,
        reload: None,
        message: String::new(),
        exposure: 0.0,
        ending: Ending::default(),
    };
    session.watch();
    loop {
        // All waiting events are taken before a frame, so that slow frames never fall behind them.
        let mut deadline = session.deadline();
        while let Some(event) = session.events.next(deadline) {
            if session.handle(event)?.is_break() {
                return Ok(session.ending);
            }
            deadline = Some(session.pace.next_frame());
        }
        session.frame()?;
    }
}

impl Session<'_> {
    fn is_turning(&self) -> bool {
        self.circling || self.view.film.is_some() || self.view.scene.look.matter.has_color()
    }

    /// When there is next something to do without an event.
    fn deadline(&self) -> Option<Instant> {
        if self.pace.at_rest(self.is_turning()) {
            self.reload.as_ref().map(|reload| reload.when)
        } else {
            Some(self.pace.next_frame())
        }
    }

    fn frame(&mut self) -> io::Result<()> {
        if let Some(reload) = self.reload.take_if(|reload| reload.when <= Instant::now()) {
            self.read_again(reload.assets);
        }
        let started = Instant::now();
        let quality = self.pace.quality(self.is_turning());
        if let Some(seconds) = self.pace.begin_frame(quality) {
            self.travel(self.view.later(seconds, self.circling));
        }
        if self.pace.drawn != Some(quality) {
            self.screen.frame = self.is_framed.then_some(self.view.scene.optics.size);
            let shape = self.screen.resolution();
            let film =
                self.view.film.as_ref().filter(|_| self.view.scene.look.matter.band().is_some());
            self.painter.follow(film, &self.assets, shape);
            let stop = self.events.waiting();
            if let Some(picture) =
                self.painter.paint(&self.view.scene, &self.assets, shape, quality, stop)?
            {
                self.screen.set_picture(&picture)?;
                self.painter.took(started.elapsed());
                self.pace.drawn = Some(quality);
                self.exposure = picture.exposure;
            }
        }
        if let Some(notice) = self.painter.device.notice() {
            self.note(notice);
        }
        let pace = self.pace.summary(self.is_turning());
        let status = format!(" {}  exp {:+.1}  {pace}  ? keys", self.view.summary(), self.exposure);
        self.terminal.send(&self.screen.update(&self.message, &status))
    }

    fn handle(&mut self, event: Event) -> io::Result<ControlFlow<()>> {
        match event {
            Event::Input(Input::Key(key)) => {
                if let Some(action) = controls::of_key(key) {
                    return self.act(action);
                }
            }
            Event::Input(Input::Mouse(mouse)) => {
                for change in controls::of_mouse(mouse, &mut self.held) {
                    self.change(change);
                }
            }
            Event::Input(Input::Resize(..)) => self.redraw()?,
            Event::Input(_) => {}
            Event::InputFailed(error) => return Err(error),
            Event::Edited(path) => self.plan_reload(path),
            Event::Rendered(note) => {
                self.ending.render = None;
                self.note(note);
            }
            #[cfg(unix)]
            Event::Signal(signal) => self.signal(signal)?,
        }
        Ok(ControlFlow::Continue(()))
    }

    fn act(&mut self, action: Action) -> io::Result<ControlFlow<()>> {
        match action {
            Action::Change(change) => self.change(change),
            Action::Scrub(seconds) => self.travel(self.view.later(seconds, self.circling)),
            Action::Rewind => self.travel(self.view.rewound(&self.written.scene)),
            Action::Circle => {
                self.circling = !self.circling;
                self.pace.paused &= !self.circling;
            }
            Action::Pause => self.pace.paused = !self.pace.paused,
            Action::Reset => self.travel(Ok(self.written.clone())),
            Action::Frame => {
                self.is_framed = !self.is_framed;
                self.pace.outdate(true);
            }
            Action::Keyframe => {
                if let Err(error) = self.add_keyframe() {
                    self.message = format!("cannot add a keyframe: {error}");
                }
            }
            Action::Save => match export::save(&self.view) {
                Ok(note) => self.note(note),
                Err(error) => self.note(format!("cannot save the view: {error}")),
            },
            Action::Render => self.render(),
            Action::Help if self.message == HELP => self.message.clear(),
            Action::Help => self.message = HELP.into(),
            #[cfg(unix)]
            Action::Suspend => self.signal(signal_hook::consts::SIGTSTP)?,
            #[cfg(not(unix))]
            Action::Suspend => {}
            Action::Quit => return Ok(ControlFlow::Break(())),
        }
        Ok(ControlFlow::Continue(()))
    }

    fn change(&mut self, change: Change) {
        let mut view = self.view.clone();
        let outcome = view.change(change, &self.written.scene);
        let orbits = matches!(change, Change::Azimuth(_) | Change::Tilt(_));
        if view.film.is_none() && (orbits || self.view.film.is_some()) {
            // The user has taken over.
            self.circling = false;
        }
        match (self.show(view, self.assets.clone()), outcome) {
            (Err(trouble), _) => self.message = trouble,
            (_, Err(refusal)) => self.message = refusal.message().into(),
            _ if self.message != HELP
                && matches!(change, Change::Yaw(_) | Change::Pitch(_) | Change::Roll(_)) =>
            {
                let Turn { yaw, pitch, roll } = self.view.scene.optics.camera.placement().turn;
                self.message =
                    format!("yaw {:.1}  pitch {:.1}  roll {:.1}", yaw.0, pitch.0, roll.0);
            }
            _ if self.message != HELP => self.message.clear(),
            _ => {}
        }
    }

    /// Goes to another moment, or pauses and says why it cannot.
    fn travel(&mut self, view: Result<View, Report>) {
        let view = view.map_err(|report| report.to_string());
        if let Err(trouble) = view.and_then(|view| self.show(view, self.assets.clone())) {
            self.message = trouble;
            self.pace.paused = true;
        }
    }

    /// Goes over to another view, unless the files that it needs beyond those `loaded` are at fault.
    fn show(&mut self, view: View, loaded: Assets) -> Result<(), String> {
        self.assets = loaded.reload(&view.scene.look).map_err(|error| {
            view.draft.locate(&error).map_or(error.to_string(), |report| report.to_string())
        })?;
        self.pace.outdate(view.scene.optics != self.view.scene.optics);
        self.view = view;
        Ok(())
    }

    fn plan_reload(&mut self, edited: PathBuf) {
        let is_scene =
            self.view.draft.file().and_then(|file| file.canonicalize().ok()) == Some(edited);
        let assets = !is_scene || self.reload.as_ref().is_some_and(|reload| reload.assets);
        self.reload = Some(Reload { when: Instant::now() + SAVING, assets });
    }

    fn read_again(&mut self, assets_too: bool) {
        let loaded = if assets_too { Assets::default() } else { self.assets.clone() };
        let shown_before = self.view.scene.clone();
        let shown = self.open_again().map_err(|report| report.to_string());
        match shown.and_then(|(view, warnings)| self.show(view, loaded).map(|()| warnings)) {
            Ok(warnings) => {
                // A keyframe's own save has changed nothing since, and what was said of it stays.
                if self.view.scene != shown_before
                    || !warnings.is_empty()
                    || self.ending.notes.last() != Some(&self.message)
                {
                    self.message =
                        warnings.iter().map(|warning| format!("{}\n", warning.message())).collect();
                }
                self.written = self.view.clone();
                self.watch();
            }
            Err(trouble) => self.message = trouble,
        }
    }

    /// The scene as it is now written, at the moment that the film has reached, and its warnings.
    fn open_again(&self) -> Result<(View, Vec<Report>), Report> {
        let animation = self.reopened()?;
        let seconds =
            self.view.film.as_ref().map_or(0.0, |_| self.view.seconds.min(animation.duration()));
        let warnings = animation.warnings();
        Ok((View::new(animation.into(), seconds)?, warnings))
    }

    fn reopened(&self) -> Result<Animation, Report> {
        Animation::new(&self.adopted.as_ref().map_or_else(self.reopen, Draft::reopened)?)
    }

    /// The file is read again first, so that nothing which was saved since is lost.
    fn add_keyframe(&mut self) -> io::Result<()> {
        let before = self.reopened().map_err(|report| io::Error::other(report.message()))?;
        let (film, seconds) = export::keyframe(&self.view, &before)?;
        let file = film.draft().file().map(|file| file.display().to_string()).unwrap_or_default();
        if before.draft().file().is_none() {
            self.adopted = Some(film.draft().clone());
        }
        self.travel(View::new(film.into(), seconds));
        (self.written, self.pace.paused, self.circling) = (self.view.clone(), true, false);
        self.watch();
        self.note(format!("added a keyframe at {seconds:.2} s to {file}"));
        Ok(())
    }

    fn watch(&mut self) {
        let files =
            self.view.film.as_ref().map_or_else(|| self.view.draft.inputs(), |film| film.inputs());
        if !files.is_empty()
            && let Err(error) = self.events.watch(&files)
        {
            self.message = format!("the scene will not reload when it is saved: {error}");
        }
    }

    fn redraw(&mut self) -> io::Result<()> {
        self.terminal.resume()?;
        self.screen = Screen::new(self.mode, self.terminal.window(), true);
        self.pace.outdate(true);
        Ok(())
    }

    #[cfg(unix)]
    fn signal(&mut self, signal: i32) -> io::Result<()> {
        if signal != signal_hook::consts::SIGCONT {
            super::terminal::restore();
            signal_hook::low_level::emulate_default_handler(signal)?;
        }
        self.redraw()
    }

    fn note(&mut self, note: String) {
        self.message.clone_from(&note);
        self.ending.notes.push(note);
    }

    fn render(&mut self) {
        if self.ending.render.is_some() {
            self.message = "the last render is still going".into();
            return;
        }
        match export::render(
            &self.view,
            self.assets.clone(),
            self.painter.device.clone(),
            self.events.post.clone(),
        ) {
            Ok((started, job)) => (self.message, self.ending.render) = (started, Some(job)),
            Err(error) => self.message = format!("cannot render: {error}"),
        }
    }
}
