//! All that can wake the preview, in one queue: keys, signals, changed files and finished renders.
//! Nothing polls, so a preview at rest uses no CPU.

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Instant;

use crossterm::event::{self as input, MouseEventKind};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};

/// After a signal to end, the preview has this long to give the terminal back before it is ended regardless.
#[cfg(unix)]
const EXIT_GRACE_PERIOD: std::time::Duration = std::time::Duration::from_secs(3);

pub enum PreviewEvent {
    Input(input::Event),
    InputFailed(io::Error),
    /// This file of the scene has changed.
    FileChanged(PathBuf),
    /// A render has ended, with this to say.
    RenderFinished(String),
    #[cfg(unix)]
    Signal(i32),
}

/// The end of the queue that other threads send to.
#[derive(Clone)]
pub struct EventSender {
    sender: Sender<PreviewEvent>,
    has_pending: Arc<AtomicBool>,
}

impl EventSender {
    /// Returns whether anyone is still listening.
    pub fn send(&self, event: PreviewEvent) -> bool {
        let heard = self.sender.send(event).is_ok();
        self.has_pending.store(true, Ordering::SeqCst);
        heard
    }
}

pub struct EventQueue {
    pub sender: EventSender,
    receiver: Receiver<PreviewEvent>,
    watcher: Option<RecommendedWatcher>,
}

impl EventQueue {
    pub fn new() -> io::Result<Self> {
        let (sender, receiver) = mpsc::channel();
        let post = EventSender { sender, has_pending: Arc::default() };
        #[cfg(unix)]
        forward_signals(post.clone())?;
        Ok(Self { sender: post, receiver, watcher: None })
    }

    /// Starts to read keys and the mouse.
    pub fn start_input_thread(&self) -> io::Result<()> {
        // This sets up crossterm's watch for resizes, which would miss one that came before it.
        input::poll(std::time::Duration::ZERO)?;
        let post = self.sender.clone();
        let read = move || loop {
            match input::read() {
                Ok(input::Event::Mouse(mouse)) if mouse.kind == MouseEventKind::Moved => {}
                Ok(event) => {
                    if !post.send(PreviewEvent::Input(event)) {
                        return;
                    }
                }
                Err(error) => {
                    post.send(PreviewEvent::InputFailed(error));
                    return;
                }
            }
        };
        thread::Builder::new().spawn(read).map(drop)
    }

    /// Watches these files in place of any others. It watches their folders, since an editor saves
    /// by replacing a file.
    pub fn watch(&mut self, files: &[PathBuf]) -> notify::Result<()> {
        let files: BTreeSet<_> = files.iter().filter_map(|file| file.canonicalize().ok()).collect();
        let post = self.sender.clone();
        let watched = files.clone();
        let mut watcher =
            notify::recommended_watcher(move |change: notify::Result<notify::Event>| {
                let paths = change
                    .into_iter()
                    .filter(|change| !change.kind.is_access())
                    .flat_map(|change| change.paths);
                paths
                    .filter(|path| watched.contains(path))
                    .for_each(|path| _ = post.send(PreviewEvent::FileChanged(path)));
            })?;
        for folder in BTreeSet::from_iter(files.iter().filter_map(|file| file.parent())) {
            watcher.watch(folder, RecursiveMode::NonRecursive)?;
        }
        self.watcher = Some(watcher);
        Ok(())
    }

    /// The next event, unless the deadline comes first.
    pub fn next(&self, deadline: Option<Instant>) -> Option<PreviewEvent> {
        self.sender.has_pending.store(false, Ordering::SeqCst);
        match deadline {
            Some(deadline) => {
                self.receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok()
            }
            None => self.receiver.recv().ok(),
        }
    }

    /// Set when an event arrives, so that long work can make way for it.
    pub fn pending_flag(&self) -> &AtomicBool {
        &self.sender.has_pending
    }
}

/// Turns signals into events while there is a preview, and lets them act as usual after it.
#[cfg(unix)]
fn forward_signals(post: EventSender) -> io::Result<()> {
    use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};

    let mut signals =
        signal_hook::iterator::Signals::new([SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGTSTP, SIGCONT])?;
    let forward = move || {
        for signal in signals.forever() {
            if post.send(PreviewEvent::Signal(signal)) {
                if matches!(signal, SIGTSTP | SIGCONT) {
                    continue;
                }
                // The preview ends by itself, unless it is stuck on a terminal that has stopped reading.
                thread::sleep(EXIT_GRACE_PERIOD);
                let _ = crossterm::terminal::disable_raw_mode();
            }
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    };
    thread::Builder::new().spawn(forward).map(drop)
}
