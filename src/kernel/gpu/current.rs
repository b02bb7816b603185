//! The handle to an open GPU, and the thread-local state that sends this thread's kernel launches to it.
//!
//! [`Gpu::run`] moves the GPU's [`GpuContext`] (its allocations, shaders and pending commands) into a thread-local, as
//! OpenGL makes a context current. So buffers and kernels need no reference to a device. A `Driver` wraps the graphics
//! API. A *launch* runs one compute kernel, and the *host* is the CPU. An [`SoaStorage`] holds records as a structure
//! of arrays, and `width` is its number of columns.

use std::cell::{Cell, RefCell};
use std::sync::{Arc, Mutex, PoisonError};

use super::context::{Driver, GpuContext, Usage};
use super::error::GpuError;
use crate::kernel::SoaStorage;

/// A shared handle to an open GPU, which one thread at a time can use. The context is absent while a thread has it.
#[derive(Clone)]
pub struct Gpu(Arc<Mutex<Option<Box<GpuContext>>>>);

thread_local! {
    /// The context of the GPU that this thread is using, if any.
    static CONTEXT: RefCell<Option<Box<GpuContext>>> = const { RefCell::new(None) };
    /// Whether launches go to that GPU. It is false within [`on_host`], although the context stays.
    static IS_ACTIVE: Cell<bool> = const { Cell::new(false) };
}

impl Gpu {
    pub fn new(driver: impl Driver + 'static) -> Self {
        Self(Arc::new(Mutex::new(Some(Box::new(GpuContext::new(Box::new(driver)))))))
    }

    /// Runs `work`, with every kernel that it launches on this thread going to the GPU. After an error the remaining
    /// launches do nothing, and the error is returned at the end.
    ///
    /// `work` must not wait for rayon, whose other threads may be blocked on this GPU.
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> Result<T, GpuError> {
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        CONTEXT.set(slot.take());
        let result = with_gpu_active(true, work);
        *slot = CONTEXT.take();
        let error = match slot.as_mut() {
            Some(context) => context.end_run(),
            // An earlier run panicked, and never gave the context back.
            None => Some(GpuError::Failed("its work was cut off".into())),
        };
        error.map_or(Ok(result), Err)
    }

    /// The totals of the GPU's work since it was opened.
    pub fn usage(&self) -> Usage {
        let slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        slot.as_ref().map(|context| context.usage).unwrap_or_default()
    }

    /// The name and WGSL source of every shader that has been compiled for this GPU.
    pub fn shaders(&self) -> Vec<super::recorder::Shader> {
        self.run(|| with_context(|context| context.shaders.clone())).unwrap()
    }

    /// Whether the GPU's shaders can use `f64`.
    pub fn has_f64(&self) -> bool {
        self.run(lacks_f64).is_ok_and(|lacks| !lacks)
    }
}

/// Whether launches on this thread go to a GPU.
#[inline]
pub fn is_active() -> bool {
    // `cfg!` is a constant, so a build without GPU support drops the code that turns each kernel into WGSL.
    cfg!(feature = "gpu") && IS_ACTIVE.get()
}

/// Whether launches on this thread go to a GPU that has no `f64`.
pub fn lacks_f64() -> bool {
    is_active() && !with_context(|context| context.driver.has_f64())
}

/// Runs `work` with its launches and its new buffers on the CPU, even within [`Gpu::run`].
pub fn on_host<T>(work: impl FnOnce() -> T) -> T {
    with_gpu_active(false, work)
}

/// Runs `work` with [`IS_ACTIVE`] set to a value, and restores the old one even after a panic.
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

/// Calls `work` with this thread's context. With none it returns the default, so that a kernel can be turned into WGSL
/// with no GPU.
pub(super) fn with_context<T: Default>(work: impl FnOnce(&mut GpuContext) -> T) -> T {
    CONTEXT.with_borrow_mut(|context| context.as_deref_mut().map(work).unwrap_or_default())
}

/// Queues a copy on the GPU of a range of `records` into another storage, from its record `start` on.
pub fn copy(
    from: &SoaStorage,
    records: std::ops::Range<usize>,
    (to, start): (&mut SoaStorage, usize),
    width: usize,
) {
    with_context(|context| context.copy(from, records, (to, start), width));
}

/// Allocates a new storage in a heap (a GPU buffer) that is not bound to shaders, which leaves the bound heaps free.
pub fn allocate_unbound(storage: &SoaStorage, width: usize) {
    with_context(|context| context.allocate_unbound(storage, width));
}

/// Waits for the GPU, and copies the records of `from` into the host memory of `to`.
pub fn read_back(from: &SoaStorage, to: &mut SoaStorage, width: usize) {
    with_context(|context| context.read_back(from, to, width));
}
