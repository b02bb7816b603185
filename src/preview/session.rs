//! The preview's loop: take events, move time on, and draw when something has changed.

use std::io;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crossterm::event::Event as Input;

use super::controls::{self, Action, HELP};
use super::events::{EventQueue, PreviewEvent};
use super::pacer::FramePacer;
use super::terminal::Terminal;
use super::{Mode, PreviewRenderer, Screen, Setup, export};
use crate::angle::Turn;
use crate::scene::{Animation, Change, Draft, Report, View};
use crate::shade::Assets;

/// An editor may save in several steps, so a file is read this long after its last change.
const RELOAD_DEBOUNCE: Duration = Duration::from_millis(80);

/// What is left of a preview when the terminal has been given back.
#[derive(Debug, Default)]
pub struct Ending {
    /// A line about each file that it wrote.
    pub notes: Vec<String>,
    /// A render that is still going, and will end with such a line.
    pub render: Option<JoinHandle<String>>,
}

struct PreviewSession<'a> {
    reopen: &'a dyn Fn() -> Result<Draft, Report>,
    mode: Mode,
    events: EventQueue,
    terminal: Terminal,
    screen: Screen,
    renderer: PreviewRenderer,
    pacer: FramePacer,
    /// The view as the scene's file has it, and as it is now.
    file_view: View,
    view: View,
    /// The scene that a keyframe made of one that had no file.
    created_draft: Option<Draft>,
    /// Whether the picture has the scene's own shape, and not the terminal's.
    is_framed: bool,
    assets: Assets,
    circling: bool,
    /// Where the mouse's button was last seen down.
    drag_position: Option<[f64; 2]>,
    reload: Option<PendingReload>,
    message: String,
    exposure: f64,
    ending: Ending,
}

/// When to read the scene again, and whether its other files have changed too.
struct PendingReload {
    when: Instant,
    assets_changed: bool,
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
    let events = EventQueue::new()?;
    let terminal = Terminal::acquire(mode)?;
    events.start_input_thread()?;
    let mut session = PreviewSession {
        reopen,
        mode,
        events,
        screen: Screen::new(mode, terminal.size(), true),
        terminal,
        renderer: PreviewRenderer::on(device),
        pacer: FramePacer::new(),
        file_view: view.clone(),
        view,
        created_draft: None,
        is_framed,
        assets,
        circling: true,
        drag_position: None,
        reload: None,
        message: String::new(),
        exposure: 0.0,
        ending: Ending::default(),
    };
    session.watch_inputs();
    loop {
        // All waiting events are taken before a frame, so that slow frames never fall behind them.
        let mut deadline = session.deadline();
        while let Some(event) = session.events.next(deadline) {
            if session.handle(event)?.is_break() {
                return Ok(session.ending);
            }
            deadline = Some(session.pacer.next_frame());
        }
        session.draw_frame()?;
    }
}

impl PreviewSession<'_> {
    fn is_animated(&self) -> bool {
        self.circling || self.view.film.is_some() || self.view.scene.look.matter.has_color()
    }

    /// When there is next something to do without an event.
    fn deadline(&self) -> Option<Instant> {
        if self.pacer.is_idle(self.is_animated()) {
            self.reload.as_ref().map(|reload| reload.when)
        } else {
            Some(self.pacer.next_frame())
        }
    }

    fn draw_frame(&mut self) -> io::Result<()> {
        if let Some(reload) = self.reload.take_if(|reload| reload.when <= Instant::now()) {
            self.reload_scene(reload.assets_changed);
        }
        let started = Instant::now();
        let quality = self.pacer.quality(self.is_animated());
        if let Some(seconds) = self.pacer.begin_frame(quality) {
            self.seek(self.view.later(seconds, self.circling));
        }
        if self.pacer.drawn_quality != Some(quality) {
            self.screen.letterbox = self.is_framed.then_some(self.view.scene.optics.size);
            let shape = self.screen.resolution();
            let film =
                self.view.film.as_ref().filter(|_| self.view.scene.look.matter.band().is_some());
            self.renderer.set_film(film, &self.assets, shape);
            let stop = self.events.pending_flag();
            if let Some(picture) =
                self.renderer.render(&self.view.scene, &self.assets, shape, quality, stop)?
            {
                self.screen.set_picture(&picture)?;
                self.renderer.record_frame_time(started.elapsed());
                self.pacer.drawn_quality = Some(quality);
                self.exposure = picture.exposure;
            }
        }
        if let Some(notice) = self.renderer.device.notice() {
            self.note(notice);
        }
        let pace = self.pacer.summary(self.is_animated());
        let status = format!(" {}  exp {:+.1}  {pace}  ? keys", self.view.summary(), self.exposure);
        self.terminal.send(&self.screen.update(&self.message, &status))
    }

    fn handle(&mut self, event: PreviewEvent) -> io::Result<ControlFlow<()>> {
        match event {
            PreviewEvent::Input(Input::Key(key)) => {
                if let Some(action) = controls::key_action(key) {
                    return self.perform(action);
                }
            }
            PreviewEvent::Input(Input::Mouse(mouse)) => {
                for change in controls::mouse_changes(mouse, &mut self.drag_position) {
                    self.apply_change(change);
                }
            }
            PreviewEvent::Input(Input::Resize(..)) => self.reset_screen()?,
            PreviewEvent::Input(_) => {}
            PreviewEvent::InputFailed(error) => return Err(error),
            PreviewEvent::FileChanged(path) => self.schedule_reload(path),
            PreviewEvent::RenderFinished(note) => {
                self.ending.render = None;
                self.note(note);
            }
            #[cfg(unix)]
            PreviewEvent::Signal(signal) => self.handle_signal(signal)?,
        }
        Ok(ControlFlow::Continue(()))
    }

    fn perform(&mut self, action: Action) -> io::Result<ControlFlow<()>> {
        match action {
            Action::Change(change) => self.apply_change(change),
            Action::Scrub(seconds) => self.seek(self.view.later(seconds, self.circling)),
            Action::Rewind => self.seek(self.view.rewound(&self.file_view.scene)),
            Action::ToggleCircling => {
                self.circling = !self.circling;
                self.pacer.paused &= !self.circling;
            }
            Action::TogglePause => self.pacer.paused = !self.pacer.paused,
            Action::Reset => self.seek(Ok(self.file_view.clone())),
            Action::ToggleLetterbox => {
                self.is_framed = !self.is_framed;
                self.pacer.invalidate(true);
            }
            Action::AddKeyframe => {
                if let Err(error) = self.add_keyframe() {
                    self.message = format!("cannot add a keyframe: {error}");
                }
            }
            Action::Save => match export::save_scene(&self.view) {
                Ok(note) => self.note(note),
                Err(error) => self.note(format!("cannot save the view: {error}")),
            },
            Action::Render => self.start_render(),
            Action::ToggleHelp if self.message == HELP => self.message.clear(),
            Action::ToggleHelp => self.message = HELP.into(),
            #[cfg(unix)]
            Action::Suspend => self.handle_signal(signal_hook::consts::SIGTSTP)?,
            #[cfg(not(unix))]
            Action::Suspend => {}
            Action::Quit => return Ok(ControlFlow::Break(())),
        }
        Ok(ControlFlow::Continue(()))
    }

    fn apply_change(&mut self, change: Change) {
        let mut view = self.view.clone();
        let outcome = view.change(change, &self.file_view.scene);
        let orbits = matches!(change, Change::Azimuth(_) | Change::Tilt(_));
        if view.film.is_none() && (orbits || self.view.film.is_some()) {
            // The user has taken over.
            self.circling = false;
        }
        match (self.set_view(view, self.assets.clone()), outcome) {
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
    fn seek(&mut self, view: Result<View, Report>) {
        let view = view.map_err(|report| report.to_string());
        if let Err(trouble) = view.and_then(|view| self.set_view(view, self.assets.clone())) {
            self.message = trouble;
            self.pacer.paused = true;
        }
    }

    /// Goes over to another view, unless the files that it needs beyond those `loaded` are at fault.
    fn set_view(&mut self, view: View, loaded: Assets) -> Result<(), String> {
        self.assets = loaded.reload(&view.scene.look).map_err(|error| {
            view.draft.locate(&error).map_or(error.to_string(), |report| report.to_string())
        })?;
        self.pacer.invalidate(view.scene.optics != self.view.scene.optics);
        self.view = view;
        Ok(())
    }

    fn schedule_reload(&mut self, edited: PathBuf) {
        let is_scene =
            self.view.draft.file().and_then(|file| file.canonicalize().ok()) == Some(edited);
        let assets_changed =
            !is_scene || self.reload.as_ref().is_some_and(|reload| reload.assets_changed);
        self.reload =
            Some(PendingReload { when: Instant::now() + RELOAD_DEBOUNCE, assets_changed });
    }

    fn reload_scene(&mut self, assets_too: bool) {
        let loaded = if assets_too { Assets::default() } else { self.assets.clone() };
        let shown_before = self.view.scene.clone();
        let shown = self.reopen_view().map_err(|report| report.to_string());
        match shown.and_then(|(view, warnings)| self.set_view(view, loaded).map(|()| warnings)) {
            Ok(warnings) => {
                // A keyframe's own save has changed nothing since, and what was said of it stays.
                if self.view.scene != shown_before
                    || !warnings.is_empty()
                    || self.ending.notes.last() != Some(&self.message)
                {
                    self.message =
                        warnings.iter().map(|warning| format!("{}\n", warning.message())).collect();
                }
                self.file_view = self.view.clone();
                self.watch_inputs();
            }
            Err(trouble) => self.message = trouble,
        }
    }

    /// The scene as it is now written, at the moment that the film has reached, and its warnings.
    fn reopen_view(&self) -> Result<(View, Vec<Report>), Report> {
        let animation = self.reopen_animation()?;
        let seconds =
            self.view.film.as_ref().map_or(0.0, |_| self.view.seconds.min(animation.duration()));
        let warnings = animation.warnings();
        Ok((View::new(animation.into(), seconds)?, warnings))
    }

    fn reopen_animation(&self) -> Result<Animation, Report> {
        Animation::new(&self.created_draft.as_ref().map_or_else(self.reopen, Draft::reopened)?)
    }

    /// The file is read again first, so that nothing which was saved since is lost.
    fn add_keyframe(&mut self) -> io::Result<()> {
        let before =
            self.reopen_animation().map_err(|report| io::Error::other(report.message()))?;
        let (film, seconds) = export::add_keyframe(&self.view, &before)?;
        let file = film.draft().file().map(|file| file.display().to_string()).unwrap_or_default();
        if before.draft().file().is_none() {
            self.created_draft = Some(film.draft().clone());
        }
        self.seek(View::new(film.into(), seconds));
        (self.file_view, self.pacer.paused, self.circling) = (self.view.clone(), true, false);
        self.watch_inputs();
        self.note(format!("added a keyframe at {seconds:.2} s to {file}"));
        Ok(())
    }

    fn watch_inputs(&mut self) {
        let files =
            self.view.film.as_ref().map_or_else(|| self.view.draft.inputs(), |film| film.inputs());
        if !files.is_empty()
            && let Err(error) = self.events.watch(&files)
        {
            self.message = format!("the scene will not reload when it is saved: {error}");
        }
    }

    fn reset_screen(&mut self) -> io::Result<()> {
        self.terminal.resume()?;
        self.screen = Screen::new(self.mode, self.terminal.size(), true);
        self.pacer.invalidate(true);
        Ok(())
    }

    #[cfg(unix)]
    fn handle_signal(&mut self, signal: i32) -> io::Result<()> {
        if signal != signal_hook::consts::SIGCONT {
            super::terminal::restore();
            signal_hook::low_level::emulate_default_handler(signal)?;
        }
        self.reset_screen()
    }

    fn note(&mut self, note: String) {
        self.message.clone_from(&note);
        self.ending.notes.push(note);
    }

    fn start_render(&mut self) {
        if self.ending.render.is_some() {
            self.message = "the last render is still going".into();
            return;
        }
        match export::start_render(
            &self.view,
            self.assets.clone(),
            self.renderer.device.clone(),
            self.events.sender.clone(),
        ) {
            Ok((started, job)) => (self.message, self.ending.render) = (started, Some(job)),
            Err(error) => self.message = format!("cannot render: {error}"),
        }
    }
}
