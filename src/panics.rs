//! Turns a dependency's panic into an ordinary error.
//!
//! A crate that parses users' files may panic on a damaged one, and that must not end the program.

use std::panic::{AssertUnwindSafe, catch_unwind, set_hook, take_hook};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};

/// How many calls of [`catch`] are under way. The count is the whole process's, since a parser may panic on a thread
/// of rayon's pool, which hands the panic on to the caller.
static CATCHING: AtomicUsize = AtomicUsize::new(0);

/// Runs a parser, and returns the message of any panic as the error, in place of printing it.
/// WebAssembly cannot unwind, so there a panic still ends the Web Worker that runs it.
pub fn catch<T>(parse: impl FnOnce() -> T) -> Result<T, String> {
    static SILENCE: Once = Once::new();
    SILENCE.call_once(|| {
        let report = take_hook();
        set_hook(Box::new(move |panic| {
            if !is_catching() {
                report(panic);
            }
        }));
    });
    CATCHING.fetch_add(1, Ordering::SeqCst);
    let outcome = catch_unwind(AssertUnwindSafe(parse));
    CATCHING.fetch_sub(1, Ordering::SeqCst);
    outcome.map_err(|payload| {
        let literal = payload.downcast_ref::<&str>().copied();
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        literal.or(formatted).unwrap_or("its reader failed").into()
    })
}

/// Whether a panic at this moment is taken to be a parser's, which a panic hook should leave to [`catch`].
pub fn is_catching() -> bool {
    cfg!(panic = "unwind") && CATCHING.load(Ordering::SeqCst) > 0
}
