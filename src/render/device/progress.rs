//! The progress of a picture that may be begun twice: on a GPU, and then on the CPU.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Passes on the fractions of a picture that are finished, so that they add up to 1 however often it is begun.
pub struct RestartableProgress<'a> {
    report: &'a (dyn Fn(f64) + Sync),
    fractions: Mutex<Fractions>,
}

#[derive(Default)]
struct Fractions {
    reported: f64,
    /// The part of `reported` that the current attempt has yet to render again.
    to_repeat: f64,
}

impl<'a> RestartableProgress<'a> {
    pub fn new(report: &'a (dyn Fn(f64) + Sync)) -> Self {
        Self { report, fractions: Mutex::default() }
    }

    /// Begins an attempt at the picture.
    pub fn restart(&self) {
        let mut fractions = self.lock();
        fractions.to_repeat = fractions.reported;
    }

    /// Reports as much of a finished `fraction` as is new, even if that is 0.
    pub fn advance(&self, fraction: f64) {
        let mut fractions = self.lock();
        let repeated = fraction.min(fractions.to_repeat);
        fractions.to_repeat -= repeated;
        fractions.reported += fraction - repeated;
        drop(fractions);
        (self.report)(fraction - repeated);
    }

    fn lock(&self) -> MutexGuard<'_, Fractions> {
        self.fractions.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
