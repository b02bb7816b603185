//! The handle to an open GPU, and the thread-local state that says whether this thread's launches go to one.

use std::cell::{Cell, RefCell};
use std::sync::{Arc, Mutex, PoisonError};

use super::context::{Driver, GpuContext, Usage};
use super::error::GpuError;
use crate::kernel::SoaStorage;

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
    pub fn shaders(&self) -> Vec<super::recorder::Shader> {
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
    cfg!(feature = "gpu") && IS_ACTIVE.get()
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
pub(super) fn with_context<T: Default>(work: impl FnOnce(&mut GpuContext) -> T) -> T {
    CONTEXT.with_borrow_mut(|session| session.as_deref_mut().map(work).unwrap_or_default())
}

/// Copies some records of this `width` to a place `at` in another slab.
pub fn copy(
    from: &SoaStorage,
    records: std::ops::Range<usize>,
    (to, at): (&mut SoaStorage, usize),
    width: usize,
) {
    with_context(|session| session.copy(from, records, (to, at), width));
}

/// Gives a new slab its room where no shader can reach it, which leaves more for those that one can.
pub fn allocate_unbound(slab: &SoaStorage, width: usize) {
    with_context(|session| session.allocate_unbound(slab, width));
}

/// Copies a slab's records to one on the host.
pub fn read_back(from: &SoaStorage, to: &mut SoaStorage, width: usize) {
    with_context(|session| session.read_back(from, to, width));
}
