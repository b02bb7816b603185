//! Fault injection, for tests: makes a driver behave as a GPU does that lacks a feature, fails, or has its work killed.

use super::memory::{Command, CommandBatch};

/// The faults that a GPU is to have. Submissions and dispatches are counted from 1, since the GPU was opened.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default)]
pub struct FaultInjection {
    /// Hides the adapter's support for `f64`.
    pub no_f64: bool,
    /// The device is destroyed at this submission.
    pub lost_at: Option<usize>,
    /// The creation of a buffer of more bytes than this fails.
    pub largest_buffer: Option<u64>,
    /// This dispatch never runs its last workgroup, and no error is reported.
    pub killed_dispatch: Option<usize>,
    /// This submission never runs the second half of its commands, and no error is reported.
    pub killed_submission: Option<usize>,
}

/// Follows a driver's submissions, and applies the faults that are due.
pub struct FaultInjector {
    pub faults: FaultInjection,
    submissions: usize,
    dispatches: usize,
}

impl FaultInjector {
    pub fn new(faults: FaultInjection) -> Self {
        Self { faults, submissions: 0, dispatches: 0 }
    }

    /// Counts a submission, and returns the commands of it that are to run.
    pub fn surviving_commands(&mut self, batch: &CommandBatch) -> Vec<Command> {
        let mut commands = batch.commands.clone();
        for command in &mut commands {
            if let Command::Dispatch { groups, .. } = command {
                self.dispatches += 1;
                *groups -= u32::from(self.faults.killed_dispatch == Some(self.dispatches));
            }
        }
        self.submissions += 1;
        if self.faults.killed_submission == Some(self.submissions) {
            commands.truncate(commands.len() / 2);
        }
        commands
    }

    /// Whether the device is lost at the submission that was counted last.
    pub fn is_lost(&self) -> bool {
        self.faults.lost_at == Some(self.submissions)
    }
}
