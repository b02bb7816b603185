//! Runs work on a thread pool with the GIL released, while the calling thread polls for Ctrl-C and reports progress.
//!
//! The pool is this module's own and not rayon's global one, so that it can be resized, and started again after a fork.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::Result;

/// How often the calling thread checks for Ctrl-C and reports progress.
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// Progress is summed atomically as an integer, in which this many ticks are the whole of the work.
const TICKS: f64 = 1e15;

/// A Python function that is called with the fraction of the work that is done, from 0 to 1.
pub type Progress = Option<Py<PyAny>>;

/// The state that running work shares with the thread that waits for it.
#[derive(Default)]
pub struct Task {
    /// Set when the work should end early.
    pub stop: AtomicBool,
    /// The progress, in [`TICKS`].
    done: AtomicU64,
}

impl Task {
    /// Counts a further fraction of the work as done.
    pub fn advance(&self, fraction: f64) {
        self.done.fetch_add((fraction * TICKS) as u64, Ordering::Relaxed);
    }

    pub fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    /// Runs Python's signal handlers, and then the progress callback. Either may raise.
    fn poll(&self, py: Python, progress: &Progress) -> PyResult<()> {
        py.check_signals()?;
        let done = (self.done.load(Ordering::Relaxed) as f64 / TICKS).min(1.0);
        progress.iter().try_for_each(|callback| callback.call1(py, (done,)).map(drop))
    }
}

/// Runs `work` on the pool, and waits for it. An exception from a signal handler or from `progress` sets
/// [`Task::stop`], and is raised once the work has ended.
pub fn run<T: Send>(
    py: Python,
    progress: &Progress,
    work: impl FnOnce(&Task) -> Result<T> + Send,
) -> Result<T> {
    let (pool, task) = (pool(py)?, &Task::default());
    py.detach(|| {
        pool.in_place_scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            scope.spawn(move |_| drop(sender.send(work(task))));
            loop {
                match receiver.recv_timeout(POLL_INTERVAL) {
                    Ok(result) => return result,
                    Err(RecvTimeoutError::Timeout) => Python::attach(|py| task.poll(py, progress))
                        .inspect_err(|_| task.stop.store(true, Ordering::Relaxed))?,
                    // The work panicked, and the scope will resume that panic.
                    Err(RecvTimeoutError::Disconnected) => {
                        return Err(PyOSError::new_err("the work was cut off").into());
                    }
                }
            }
        })
    })
}

/// [`run`] for short work, which reports no progress and does not stop early.
pub fn run_without_progress<T: Send>(
    py: Python,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    run(py, &None, |_| work())
}

struct PoolState {
    /// The number of threads, or 0 for one per core.
    count: usize,
    /// The pool once it is started, with the id of the process that started it.
    pool: Option<(u32, Arc<ThreadPool>)>,
}

/// Locks the pool's state. The `Python` token shows that the GIL is held, so the lock is never held during a fork.
fn lock_state(_: Python) -> MutexGuard<'static, PoolState> {
    static STATE: Mutex<PoolState> = Mutex::new(PoolState { count: 0, pool: None });
    let mut state = STATE.lock().unwrap_or_else(PoisonError::into_inner);
    // A forked child inherits its parent's pool without the threads, so it can neither use the pool nor drop it.
    std::mem::forget(state.pool.take_if(|(process, _)| *process != std::process::id()));
    state
}

/// This process's pool, which is started on first use.
fn pool(py: Python) -> PyResult<Arc<ThreadPool>> {
    let mut state = lock_state(py);
    if let Some((_, pool)) = &state.pool {
        return Ok(pool.clone());
    }
    let pool = ThreadPoolBuilder::new().num_threads(state.count).build();
    let pool =
        pool.map_err(|error| PyOSError::new_err(format!("cannot start the threads ({error})")))?;
    Ok(state.pool.insert((std::process::id(), pool.into())).1.clone())
}

/// Sets the number of threads for later calls, or with 0 one per core. Running work keeps its pool.
#[pyfunction]
pub fn set_threads(py: Python, count: usize) {
    *lock_state(py) = PoolState { count, pool: None };
}
