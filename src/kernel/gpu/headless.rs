//! Keeps a Vulkan driver's search for a desktop from printing errors, on a Linux machine that has none.
//!
//! Mesa's device selection layer connects to Wayland as adapters are listed. If `XDG_RUNTIME_DIR` is not set, Wayland's
//! library then writes an error straight to standard error. Nothing here needs a display, so that error is false.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use rustix::stdio::dup2_stderr;

const VARIABLE: &str = "XDG_RUNTIME_DIR";

/// Runs `work`. Where Wayland would complain, standard error is held back meanwhile, and all its other lines are then
/// passed on.
pub fn without_wayland_errors<T>(work: impl FnOnce() -> T) -> T {
    /// Standard error is the whole process's, so one thread at a time may redirect it.
    static REDIRECTION: Mutex<()> = Mutex::new(());
    if std::env::var_os(VARIABLE).is_some_and(|folder| Path::new(&folder).is_absolute()) {
        return work();
    }
    let _lock = REDIRECTION.lock().unwrap_or_else(PoisonError::into_inner);
    // If standard error cannot be held back, the complaint shows, and nothing else is harmed.
    let _held = HeldStderr::begin();
    work()
}

/// Standard error while it is redirected to a temporary file. To drop this restores it.
struct HeldStderr {
    original: OwnedFd,
    text: File,
}

impl HeldStderr {
    fn begin() -> io::Result<Self> {
        let (original, text) = (io::stderr().as_fd().try_clone_to_owned()?, tempfile::tempfile()?);
        dup2_stderr(&text)?;
        Ok(Self { original, text })
    }

    fn release(&mut self) -> io::Result<()> {
        dup2_stderr(&self.original)?;
        self.text.rewind()?;
        let (mut text, mut line) = (BufReader::new(&self.text), Vec::new());
        while text.read_until(b'\n', &mut line)? > 0 {
            if !String::from_utf8_lossy(&line).contains(VARIABLE) {
                io::stderr().write_all(&line)?;
            }
            line.clear();
        }
        Ok(())
    }
}

impl Drop for HeldStderr {
    fn drop(&mut self) {
        // A failure cannot be reported, since it is standard error that has failed.
        let _ = self.release();
    }
}
