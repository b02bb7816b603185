//! Running kernels on a GPU.
//!
//! Within [`Gpu::run`], each launch is recorded as a shader and dispatched, and [`SoaBuffer`](super::SoaBuffer) live on the
//! device. So the code that sizes tables and launches kernels is the same as on the CPU. What a kernel reads and
//! writes decides what travels:
//!
//! | a kernel has | on a GPU |
//! | --- | --- |
//! | `SoaBuffer` | They stay there. If it appends to one, the host waits to learn the length |
//! | a [`Table`](super::Table) | It is sent once, or if it is huge then each page is when it is first read |
//! | a slice | It is sent with the launch. One that it writes is waited for, and comes back |
//!
//! A launch that finds a queue too short or a page missing is run again. So a kernel that appends, or reads a `Table`,
//! must give the same result when it is run twice. Queues fill in any order, and no light may depend on that order.

mod bind;
mod context;
#[cfg(feature = "gpu")]
pub mod driver;
mod launch;
mod memory;
mod pages;
pub mod recorder;
#[cfg(feature = "gpu")]
#[cfg_attr(target_family = "wasm", path = "waiting_on_web.rs")]
pub mod waiting;

use std::cell::{Cell, RefCell};
use std::sync::{Arc, Mutex, PoisonError};

pub use context::{Driver, Usage};
pub(super) use launch::{Workload, launch};
pub(super) use memory::Allocation;
#[cfg(test)]
pub use memory::CommandBatch;
pub(super) use pages::Residency;

use super::SoaStorage;
use context::GpuContext;

/// Why a GPU did not do some work.
#[derive(Clone, Debug, thiserror::Error)]
pub enum GpuError {
    /// Less work at a time may fit.
    #[error("the work does not fit in its memory")]
    OutOfMemory,
    /// It can do no more.
    #[error("{0}")]
    Failed(String),
}

/// An open GPU. Threads take turns at it.
#[derive(Clone)]
pub struct Gpu(Arc<Mutex<Option<Box<GpuContext>>>>);

thread_local! {
    /// That of the GPU whose turn this thread has.
    static CONTEXT: RefCell<Option<Box<GpuContext>>> = const { RefCell::new(None) };
    static IS_ACTIVE: Cell<bool> = const { Cell::new(false) };
}

impl Gpu {
    pub fn new(driver: impl Driver + 'static) -> Self {
        Self(Arc::new(Mutex::new(Some(Box::new(GpuContext::new(Box::new(driver)))))))
    }

    /// Does some work, with all that it launches on this thread going to the GPU. After a fault, launches do nothing.
    /// The work must not wait for rayon, whose other threads may be waiting for their turn.
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> Result<T, GpuError> {
        let mut turn = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        CONTEXT.set(turn.take());
        let result = with_gpu_active(true, work);
        *turn = CONTEXT.take();
        let fault = turn
            .as_mut()
            .map_or(Some(GpuError::Failed("its work was cut off".into())), |session| {
                session.end_run()
            });
        fault.map_or(Ok(result), Err)
    }

    /// What it has done so far.
    pub fn usage(&self) -> Usage {
        let turn = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        turn.as_ref().map(|session| session.usage).unwrap_or_default()
    }

    /// The kernel and the text of each shader that it has compiled.
    #[cfg(test)]
    pub fn shaders(&self) -> Vec<recorder::Shader> {
        self.run(|| with_context(|session| session.shaders.clone())).unwrap()
    }

    /// Whether it has `f64`.
    pub fn has_f64(&self) -> bool {
        self.run(lacks_f64).is_ok_and(|lacks| !lacks)
    }
}

/// Whether launches on this thread go to a GPU.
#[inline]
pub fn is_active() -> bool {
    // A build that has no driver is then without the code that records each kernel.
    cfg!(any(test, feature = "gpu")) && IS_ACTIVE.get()
}

/// Whether they go to one that has no `f64`.
pub fn lacks_f64() -> bool {
    is_active() && !with_context(|session| session.driver.has_f64())
}

/// Does some work on the CPU, even within [`Gpu::run`].
pub fn on_host<T>(work: impl FnOnce() -> T) -> T {
    with_gpu_active(false, work)
}

fn with_gpu_active<T>(is_active: bool, work: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            IS_ACTIVE.set(self.0);
        }
    }
    let _restore = Restore(IS_ACTIVE.replace(is_active));
    work()
}

/// Without a GPU the result is the default, so that a kernel can be recorded just for its text.
fn with_context<T: Default>(work: impl FnOnce(&mut GpuContext) -> T) -> T {
    CONTEXT.with_borrow_mut(|session| session.as_deref_mut().map(work).unwrap_or_default())
}

/// Copies some records of this `width` to a place `at` in another slab.
pub(super) fn copy(
    from: &SoaStorage,
    records: std::ops::Range<usize>,
    (to, at): (&mut SoaStorage, usize),
    width: usize,
) {
    with_context(|session| session.copy(from, records, (to, at), width));
}

/// Gives a new slab its room where no shader can reach it, which leaves more for those that one can.
pub(super) fn allocate_unbound(slab: &SoaStorage, width: usize) {
    with_context(|session| session.allocate_unbound(slab, width));
}

/// Copies a slab's records to one on the host.
pub(super) fn read_back(from: &SoaStorage, to: &mut SoaStorage, width: usize) {
    with_context(|session| session.read_back(from, to, width));
}
