//! Ctrl-C and a polite kill, while a file is being written.

/// Makes them leave no unfinished file. If that fails, they still leave every finished file whole.
pub fn clean_up_first() {
    let _ = ctrlc::set_handler(|| give_up(130));
    #[cfg(unix)]
    if let Ok(mut signals) = signal_hook::iterator::Signals::new([signal_hook::consts::SIGTERM]) {
        let watch = move || signals.forever().for_each(|signal| give_up(128 + signal));
        let _ = std::thread::Builder::new().spawn(watch);
    }
}

fn give_up(status: i32) {
    kerr_render::output::abandon_writes();
    std::process::exit(status);
}
