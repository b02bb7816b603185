//! The ways in which the program is ended early.

/// Makes Ctrl-C, a polite kill and a closed terminal leave no unfinished file. If that fails, they still
/// leave every finished file whole.
#[cfg(unix)]
pub fn clean_up_on_signal() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    // Under `nohup` a job is meant to outlive its terminal, and then its messages go elsewhere.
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

/// Ends the program. By the shells' custom, its status is 128 more than the signal's number.
fn clean_up_and_exit(status: i32) {
    crate::output::abandon_writes();
    std::process::exit(status);
}

/// Large allocations are asked for politely, but under a tight cap a small one can still be refused. Rust
/// then says so and aborts, and this makes that an ordinary failure.
pub fn exit_on_abort() {
    #[cfg(unix)]
    let _ = signal_hook::flag::register_conditional_shutdown(
        signal_hook::consts::SIGABRT,
        1,
        std::sync::Arc::new(true.into()),
    );
}
