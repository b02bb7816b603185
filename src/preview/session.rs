//! The preview's event loop: it handles events, advances playback, and draws when something has changed.
//!
//! What it shows is a [`View`]: the scene at one time, with the user's changes. A view's `film` is the animation that
//! it is a frame of, if any. A [`Draft`] is a scene as written, and a [`Report`] is an error or a warning about one.
//! A scene's `optics` are all that its rays depend on, such as the camera and the picture's size, and its `look` is all
//! that shading depends on. [`Assets`] are the loaded files, such as textures, that a look needs.

use std::io;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crossterm::event::Event as Input;

use super::controls::{self, Action, HELP};
use super::events::{EventQueue, PreviewEvent};
use super::export;
use super::mode::{Mode, Setup};
use super::pacer::FramePacer;
use super::renderer::PreviewRenderer;
use super::screen::Screen;
use super::terminal::Terminal;
use crate::angle::Turn;
use crate::scene::{Animation, Change, Draft, Report, View};
use crate::shade::Assets;

/// An editor may save in several steps, so a file is read this long after its last change.
const RELOAD_DEBOUNCE: Duration = Duration::from_millis(80);
/// The screen's last row shows the view's settings and the frame rate.
const HAS_STATUS_LINE: bool = true;

/// What a preview leaves for its caller to report, once the terminal is restored.
#[derive(Debug, Default)]
pub struct Ending {
    /// The messages that should outlast the preview, such as one for each file that it wrote.
    pub notes: Vec<String>,
    /// A background render that is still running. Its thread returns one more such message.
    pub render: Option<JoinHandle<String>>,
}

/// The state of a running preview.
struct PreviewSession<'a> {
    /// Reads the scene again from its source.
    reopen: &'a dyn Fn() -> Result<Draft, Report>,
    mode: Mode,
    events: EventQueue,
    terminal: Terminal,
    screen: Screen,
    renderer: PreviewRenderer,
    pacer: FramePacer,
    /// The view as the scene's file has it, without the user's changes.
    file_view: View,
    /// The view that is shown.
    view: View,
    /// The scene to which a keyframe was last added. It replaces `reopen`, since it may be in a new file, and has no
    /// `--set` of the keyframe's keys.
    keyed_draft: Option<Draft>,
    /// Whether the picture is letterboxed to the scene's aspect ratio.
    is_framed: bool,
    assets: Assets,
    /// Whether the camera orbits the black hole's spin axis by itself.
    circling: bool,
    /// The column and row at which a mouse button was last seen down.
    drag_position: Option<[f64; 2]>,
    reload: Option<PendingReload>,
    /// The text that is shown over the picture. It is empty if there is none.
    message: String,
    /// The last picture's exposure in stops, for the status line.
    exposure: f64,
    ending: Ending,
}

/// A reload of the scene that waits for [`RELOAD_DEBOUNCE`] to pass.
struct PendingReload {
    when: Instant,
    /// Whether a file other than the scene's own, such as a texture, has changed.
    assets_changed: bool,
}

/// Shows a scene interactively until the user quits. `reopen` reads the scene again when one of its files changes.
///
/// This takes over the process's terminal and signal handlers. A terminating signal still ends the process, after the
/// terminal is restored.
pub fn run(
    animation: Animation,
    assets: Assets,
    setup: impl Into<Setup>,
    reopen: &dyn Fn() -> Result<Draft, Report>,
) -> io::Result<Ending> {
    let Setup { mode, device, is_framed } = setup.into();
    let start_seconds = 0.0;
    let view = View::new(animation.into(), start_seconds).map_err(io::Error::other)?;
    let events = EventQueue::new()?;
    let terminal = Terminal::acquire(mode)?;
    events.start_input_thread()?;
    let mut session = PreviewSession {
        reopen,
        mode,
        events,
        screen: Screen::new(mode, terminal.size(), HAS_STATUS_LINE),
        terminal,
        renderer: PreviewRenderer::on(device),
        pacer: FramePacer::new(),
        file_view: view.clone(),
        view,
        keyed_draft: None,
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
        // The queue is drained before each frame, so that slow frames never lag behind the input.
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
    /// Whether the picture changes with time. Matter that has a color (a disk, a jet or an object) is taken to move.
    fn is_animated(&self) -> bool {
        self.circling || self.view.film.is_some() || self.view.scene.look.matter.has_color()
    }

    /// When the loop must wake if no event arrives, or `None` if it may sleep until one does.
    fn deadline(&self) -> Option<Instant> {
        if self.pacer.is_idle(self.is_animated()) {
            self.reload.as_ref().map(|reload| reload.when)
        } else {
            Some(self.pacer.next_frame())
        }
    }

    /// Does any reload that is due, advances playback, renders if the picture is out of date, and updates the terminal.
    fn draw_frame(&mut self) -> io::Result<()> {
        if let Some(reload) = self.reload.take_if(|reload| reload.when <= Instant::now()) {
            self.reload_scene(reload.assets_changed);
        }
        let started = Instant::now();
        // The quality is a level of progressive refinement: coarse while the view moves, and finer once it rests.
        let quality = self.pacer.quality(self.is_animated());
        if let Some(seconds) = self.pacer.begin_frame(quality) {
            self.seek(self.view.later(seconds, self.circling));
        }
        if self.pacer.drawn_quality != Some(quality) {
            self.screen.letterbox = self.is_framed.then_some(self.view.scene.optics.size);
            let resolution = self.screen.resolution();
            // Matter with a `band` (an observing frequency) emits a radio intensity and not a color. The
            // intensity that is shown as white must be the same for the whole animation.
            let radio_film =
                self.view.film.as_ref().filter(|_| self.view.scene.look.matter.band().is_some());
            self.renderer.set_film(radio_film, &self.assets, resolution);
            let stop = self.events.pending_flag();
            if let Some(picture) =
                self.renderer.render(&self.view.scene, &self.assets, resolution, quality, stop)?
            {
                self.screen.set_picture(&picture)?;
                self.renderer.record_frame_time(started.elapsed());
                self.pacer.drawn_quality = Some(quality);
                self.exposure = picture.exposure;
            }
        }
        // The notice says that a GPU has failed, and that the CPU has taken over.
        if let Some(notice) = self.renderer.device.notice() {
            self.note(notice);
        }
        let playback = self.pacer.summary(self.is_animated());
        let status =
            format!(" {}  exp {:+.1}  {playback}  ? keys", self.view.summary(), self.exposure);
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
                let rays_changed = true;
                self.pacer.invalidate(rays_changed);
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

    /// Applies one of the user's changes to the view, and shows the reason if the scene does not allow it.
    fn apply_change(&mut self, change: Change) {
        let mut view = self.view.clone();
        let outcome = view.change(change, &self.file_view.scene);
        // These two change the camera's φ and θ.
        let orbits = matches!(change, Change::Azimuth(_) | Change::Tilt(_));
        if view.film.is_none() && (orbits || self.view.film.is_some()) {
            // The user has moved the camera by hand, or has ended an animation by changing something that it controls.
            self.circling = false;
        }
        match (self.set_view(view, self.assets.clone()), outcome) {
            (Err(error), _) => self.message = error,
            (_, Err(refusal)) => self.message = refusal.message().into(),
            _ if self.message != HELP
                && matches!(change, Change::Yaw(_) | Change::Pitch(_) | Change::Roll(_)) =>
            {
                // The placement is the camera's position and orientation. Its angles are in degrees.
                let Turn { yaw, pitch, roll } = self.view.scene.optics.camera.placement().turn;
                self.message =
                    format!("yaw {:.1}  pitch {:.1}  roll {:.1}", yaw.0, pitch.0, roll.0);
            }
            _ if self.message != HELP => self.message.clear(),
            _ => {}
        }
    }

    /// Replaces the view that is shown. If the new one is an error, playback pauses and the error is shown.
    fn seek(&mut self, view: Result<View, Report>) {
        let view = view.map_err(|report| report.to_string());
        if let Err(error) = view.and_then(|view| self.set_view(view, self.assets.clone())) {
            self.message = error;
            self.pacer.paused = true;
        }
    }

    /// Shows another view, reusing the `loaded` assets. If a file that it needs cannot be loaded, the old view stays.
    fn set_view(&mut self, view: View, loaded: Assets) -> Result<(), String> {
        self.assets = loaded.reload(&view.scene.look).map_err(|error| {
            // `locate` makes a report that quotes the scene's line which names the file.
            view.draft.locate(&error).map_or(error.to_string(), |report| report.to_string())
        })?;
        self.pacer.invalidate(view.scene.optics != self.view.scene.optics);
        self.view = view;
        Ok(())
    }

    /// Starts or extends the wait before a reload, after the file `edited` has changed.
    fn schedule_reload(&mut self, edited: PathBuf) {
        let is_scene =
            self.view.draft.file().and_then(|file| file.canonicalize().ok()) == Some(edited);
        let assets_changed =
            !is_scene || self.reload.as_ref().is_some_and(|reload| reload.assets_changed);
        self.reload =
            Some(PendingReload { when: Instant::now() + RELOAD_DEBOUNCE, assets_changed });
    }

    /// Reads the scene again, and shows it with its warnings. On an error the old view stays.
    fn reload_scene(&mut self, assets_changed: bool) {
        let loaded = if assets_changed { Assets::default() } else { self.assets.clone() };
        let shown_before = self.view.scene.clone();
        let shown = self.reopen_view().map_err(|report| report.to_string());
        match shown.and_then(|(view, warnings)| self.set_view(view, loaded).map(|()| warnings)) {
            Ok(warnings) => {
                // Adding a keyframe saves the file, which causes a reload. Its message must survive that.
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
            Err(error) => self.message = error,
        }
    }

    /// Reads the scene again. Returns its view at the time that playback has reached, and its warnings.
    fn reopen_view(&self) -> Result<(View, Vec<Report>), Report> {
        let animation = self.reopen_animation()?;
        let seconds =
            self.view.film.as_ref().map_or(0.0, |_| self.view.seconds.min(animation.duration()));
        let warnings = animation.warnings();
        Ok((View::new(animation.into(), seconds)?, warnings))
    }

    fn reopen_animation(&self) -> Result<Animation, Report> {
        Animation::new(&self.keyed_draft.as_ref().map_or_else(self.reopen, Draft::reopened)?)
    }

    /// Adds the view to the scene's file as a keyframe, and pauses there. The file is read again first, so that no
    /// edit that was saved in the meantime is lost.
    fn add_keyframe(&mut self) -> io::Result<()> {
        let before =
            self.reopen_animation().map_err(|report| io::Error::other(report.message()))?;
        let (film, seconds) = export::add_keyframe(&self.view, &before)?;
        let file = film.draft().file().map(|file| file.display().to_string()).unwrap_or_default();
        let omission = match film.draft().changes_projection() {
            true => ", without the field of view: the file has another projection",
            false => "",
        };
        self.keyed_draft = Some(film.draft().clone());
        self.seek(View::new(film.into(), seconds));
        (self.file_view, self.pacer.paused, self.circling) = (self.view.clone(), true, false);
        self.watch_inputs();
        self.note(format!("added a keyframe at {seconds:.2} s to {file}{omission}"));
        Ok(())
    }

    /// Watches every file that the scene reads, so that saving one reloads it.
    fn watch_inputs(&mut self) {
        let files =
            self.view.film.as_ref().map_or_else(|| self.view.draft.inputs(), |film| film.inputs());
        if !files.is_empty()
            && let Err(error) = self.events.watch(&files)
        {
            self.message = format!("the scene will not reload when it is saved: {error}");
        }
    }

    /// Starts from a blank screen, after a resize or after the process was stopped.
    fn reset_screen(&mut self) -> io::Result<()> {
        self.terminal.resume()?;
        self.screen = Screen::new(self.mode, self.terminal.size(), HAS_STATUS_LINE);
        let rays_changed = true;
        self.pacer.invalidate(rays_changed);
        Ok(())
    }

    /// Restores the terminal and gives a signal its default action, which ends or stops the process. When the process
    /// continues, the screen is drawn again.
    #[cfg(unix)]
    fn handle_signal(&mut self, signal: i32) -> io::Result<()> {
        if signal != signal_hook::consts::SIGCONT {
            super::terminal::restore();
            signal_hook::low_level::emulate_default_handler(signal)?;
        }
        self.reset_screen()
    }

    /// Shows a message, and also keeps it for the caller to print after the preview.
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
