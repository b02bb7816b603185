//! The preview's event queue, which merges all that can wake it: terminal input, signals, changed files and finished
//! renders. Each source blocks on a thread of its own and nothing polls, so an idle preview uses no CPU.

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

/// How long the preview has to restore the terminal after a terminating signal, before the signal takes effect anyway.
#[cfg(unix)]
const EXIT_GRACE_PERIOD: std::time::Duration = std::time::Duration::from_secs(3);

/// Something that wakes the preview's event loop.
pub enum PreviewEvent {
    /// A key, a mouse event or a resize.
    Input(input::Event),
    /// The terminal can no longer be read.
    InputFailed(io::Error),
    /// The scene's file, or a file that it refers to, has changed. The path is canonical.
    FileChanged(PathBuf),
    /// A background render has ended. The text tells the user how.
    RenderFinished(String),
    /// The process has received the Unix signal of this number.
    #[cfg(unix)]
    Signal(i32),
}

/// The sending end of an [`EventQueue`], for other threads.
#[derive(Clone)]
pub struct EventSender {
    channel: Sender<PreviewEvent>,
    /// See [`EventQueue::pending_flag`].
    has_pending: Arc<AtomicBool>,
}

impl EventSender {
    /// Queues an event. Returns `false` if the queue has been dropped.
    pub fn send(&self, event: PreviewEvent) -> bool {
        let is_received = self.channel.send(event).is_ok();
        self.has_pending.store(true, Ordering::SeqCst);
        is_received
    }
}

/// The receiving end of the queue, which the event loop owns.
pub struct EventQueue {
    pub sender: EventSender,
    receiver: Receiver<PreviewEvent>,
    /// The watcher of the scene's files, which is held only to keep it running.
    watcher: Option<RecommendedWatcher>,
}

impl EventQueue {
    /// Makes an empty queue, and starts to forward signals to it.
    pub fn new() -> io::Result<Self> {
        let (channel, receiver) = mpsc::channel();
        let sender = EventSender { channel, has_pending: Arc::default() };
        #[cfg(unix)]
        forward_signals(sender.clone())?;
        Ok(Self { sender, receiver, watcher: None })
    }

    /// Starts a thread that forwards the terminal's input, except for mouse movements with no button down.
    pub fn start_input_thread(&self) -> io::Result<()> {
        // Polling installs crossterm's resize handler, which would otherwise miss a resize before the first read.
        input::poll(std::time::Duration::ZERO)?;
        let sender = self.sender.clone();
        let read = move || loop {
            match input::read() {
                Ok(input::Event::Mouse(mouse)) if mouse.kind == MouseEventKind::Moved => {}
                Ok(event) => {
                    if !sender.send(PreviewEvent::Input(event)) {
                        return;
                    }
                }
                Err(error) => {
                    sender.send(PreviewEvent::InputFailed(error));
                    return;
                }
            }
        };
        thread::Builder::new().spawn(read).map(drop)
    }

    /// Watches these files for changes, in place of those watched before. The watches are on their folders, since
    /// many editors save by replacing the file.
    pub fn watch(&mut self, files: &[PathBuf]) -> notify::Result<()> {
        let files: BTreeSet<_> = files.iter().filter_map(|file| file.canonicalize().ok()).collect();
        let sender = self.sender.clone();
        let watched = files.clone();
        let mut watcher =
            notify::recommended_watcher(move |change: notify::Result<notify::Event>| {
                let paths = change
                    .into_iter()
                    .filter(|change| !change.kind.is_access())
                    .flat_map(|change| change.paths);
                paths
                    .filter(|path| watched.contains(path))
                    .for_each(|path| _ = sender.send(PreviewEvent::FileChanged(path)));
            })?;
        for folder in BTreeSet::from_iter(files.iter().filter_map(|file| file.parent())) {
            watcher.watch(folder, RecursiveMode::NonRecursive)?;
        }
        self.watcher = Some(watcher);
        Ok(())
    }

    /// Waits for the next event, and clears the pending flag. Returns `None` if the deadline passes first.
    pub fn next(&self, deadline: Option<Instant>) -> Option<PreviewEvent> {
        self.sender.has_pending.store(false, Ordering::SeqCst);
        match deadline {
            Some(deadline) => {
                self.receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok()
            }
            None => self.receiver.recv().ok(),
        }
    }

    /// A flag that is set when an event arrives after the last call of [`Self::next`]. A slow render takes it as its
    /// stop flag, so that input interrupts it.
    pub fn pending_flag(&self) -> &AtomicBool {
        &self.sender.has_pending
    }
}

/// Starts a thread that turns signals into events. Once the queue is dropped, it gives them their default action.
#[cfg(unix)]
fn forward_signals(sender: EventSender) -> io::Result<()> {
    use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};

    let mut signals =
        signal_hook::iterator::Signals::new([SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGTSTP, SIGCONT])?;
    let forward = move || {
        for signal in signals.forever() {
            if sender.send(PreviewEvent::Signal(signal)) {
                if matches!(signal, SIGTSTP | SIGCONT) {
                    continue;
                }
                // The event loop normally ends the process within this time. It cannot if it is blocked on a write
                // to a terminal that has stopped reading.
                thread::sleep(EXIT_GRACE_PERIOD);
                let _ = crossterm::terminal::disable_raw_mode();
            }
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    };
    thread::Builder::new().spawn(forward).map(drop)
}
