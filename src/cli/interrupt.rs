//! Signal handling: ends the program cleanly when it is interrupted, or when it aborts for lack of memory.

/// Makes Ctrl-C, `SIGTERM` and a closed terminal remove any partly written files before the program exits. If the
/// handler cannot be installed, a signal still leaves every finished file whole.
#[cfg(unix)]
pub fn clean_up_on_signal() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    // Under `nohup` a job is meant to outlive its terminal. Standard error is then redirected, so `SIGHUP` is left
    // alone.
    let hang_up = std::io::IsTerminal::is_terminal(&std::io::stderr()).then_some(SIGHUP);
    let wanted = [SIGINT, SIGTERM].into_iter().chain(hang_up);
    if let Ok(mut signals) = signal_hook::iterator::Signals::new(wanted) {
        let watch = move || signals.forever().for_each(|signal| clean_up_and_exit(128 + signal));
        let _ = std::thread::Builder::new().spawn(watch);
    }
}

#[cfg(not(unix))]
pub fn clean_up_on_signal() {
    let _ = ctrlc::set_handler(|| clean_up_and_exit(130));
}

/// Removes any partly written files, and exits. By the shells' custom, `status` is 128 plus the signal's number.
fn clean_up_and_exit(status: i32) {
    crate::output::abandon_writes();
    super::CrashReporter::stop();
    std::process::exit(status);
}

/// Turns an abort into exit status 1. Large allocations are fallible and give an ordinary error, but under a tight
/// memory limit a small one can still fail. Rust then prints a message and aborts.
pub fn exit_on_abort() {
    #[cfg(unix)]
    {
        let (status, always) = (1, std::sync::Arc::new(true.into()));
        let _ = signal_hook::flag::register_conditional_shutdown(
            signal_hook::consts::SIGABRT,
            status,
            always,
        );
    }
}
