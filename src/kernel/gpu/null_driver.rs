//! A [`Driver`] that needs no GPU, for tests of the host's side of the back end.

use super::context::{Driver, LOST};
use super::faults::{FaultInjection, FaultInjector};
use super::memory::{Command, CommandBatch, FINISHED_WORKGROUPS, READBACK_STAGING};
use super::recorder::Shader;

/// A GPU whose workgroups do nothing but count themselves as finished, so all its results are 0.
pub struct NullDriver {
    injector: FaultInjector,
    finished_workgroups: u32,
    /// The first word of the staging heap.
    staged_count: u32,
}

impl NullDriver {
    pub fn new(faults: FaultInjection) -> Self {
        Self { injector: FaultInjector::new(faults), finished_workgroups: 0, staged_count: 0 }
    }
}

impl Driver for NullDriver {
    fn has_f64(&self) -> bool {
        false
    }

    fn compile(&mut self, _: &Shader) -> Result<(), String> {
        Ok(())
    }

    fn submit(&mut self, batch: &CommandBatch) -> Result<(), String> {
        for command in self.injector.surviving_commands(batch) {
            match command {
                Command::Dispatch { groups, .. } => {
                    self.finished_workgroups = self.finished_workgroups.wrapping_add(groups);
                }
                Command::Copy { from: FINISHED_WORKGROUPS, to: (READBACK_STAGING, 0), .. } => {
                    self.staged_count = self.finished_workgroups;
                }
                Command::Copy { .. } | Command::Clear { .. } => {}
            }
        }
        if self.injector.is_lost() { Err(LOST.into()) } else { Ok(()) }
    }

    /// As in a browser, the host sees only what a command has copied to the staging heap.
    fn read_back(&mut self, words: &mut [u32]) -> Result<(), String> {
        words[0] = self.staged_count;
        Ok(())
    }
}
