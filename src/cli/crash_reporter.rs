//! Tells the user how to avoid the GPU if its driver crashes the process.
//!
//! A driver runs inside the process, and safe Rust cannot handle its segmentation fault. So the system's shell waits on a
//! pipe from this process, and prints the message if that pipe closes. On every ordinary way out, it is killed first.

use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, PoisonError};

/// The waiting shell. It is static so that a signal's handler can end it.
static SHELL: Mutex<Option<Child>> = Mutex::new(None);

/// While this value lives, a crash of the process is reported on standard error. A process has one at a time.
pub struct CrashReporter(());

impl CrashReporter {
    /// Starts to watch. `remedy` is how the user selects the CPU. Without a shell, a crash is not reported.
    pub fn start(remedy: &'static str) -> Self {
        let message = format!(
            "error: kerr-render ended abruptly while it used a GPU, whose driver may have crashed; {remedy} needs no GPU"
        );
        let mut shell = Command::new(if cfg!(windows) { "cmd" } else { "/bin/sh" });
        if cfg!(windows) {
            shell.args(["/d", "/c", &format!("set /p line= & 1>&2 echo {message}")]);
        } else {
            shell.args(["-c", r#"read -r line; echo "$0" >&2"#, &message]);
        }
        replace_shell(shell.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().ok());
        Self(())
    }

    /// Stops watching, for a process that is about to exit without dropping its values.
    pub(super) fn stop() {
        replace_shell(None);
    }
}

impl Drop for CrashReporter {
    fn drop(&mut self) {
        Self::stop();
    }
}

fn replace_shell(new: Option<Child>) {
    let mut shell = SHELL.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(mut old) = std::mem::replace(&mut *shell, new) {
        // These fail only if the shell has already ended.
        let _ = (old.kill(), old.wait());
    }
}
