//! Long work: on threads of its own and without the GIL, while the caller's thread looks out for Ctrl-C and tells of progress.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::Result;

/// How often the caller's thread looks for Ctrl-C and tells of progress.
const GLANCE: Duration = Duration::from_millis(50);
/// The steps in which progress is counted, to the whole of the work.
const TICKS: f64 = 1e15;

/// A Python function that is told the part of the work that is done.
pub type Progress = Option<Py<PyAny>>;

/// What some work shares with the thread that waits for it.
#[derive(Default)]
pub struct Task {
    pub stop: AtomicBool,
    done: AtomicU64,
}

impl Task {
    /// Counts another part of the work as done.
    pub fn advance(&self, part: f64) {
        self.done.fetch_add((part * TICKS) as u64, Ordering::Relaxed);
    }

    pub fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    fn glance(&self, py: Python, progress: &Progress) -> PyResult<()> {
        py.check_signals()?;
        let done = (self.done.load(Ordering::Relaxed) as f64 / TICKS).min(1.0);
        progress.iter().try_for_each(|tell| tell.call1(py, (done,)).map(drop))
    }
}

/// Does some work. An exception from a signal or from `progress` stops it, and is raised once it has ended.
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
                match receiver.recv_timeout(GLANCE) {
                    Ok(result) => return result,
                    Err(RecvTimeoutError::Timeout) => {
                        Python::attach(|py| task.glance(py, progress))
                            .inspect_err(|_| task.stop.store(true, Ordering::Relaxed))?
                    }
                    // The scope passes on the work's panic.
                    Err(RecvTimeoutError::Disconnected) => {
                        return Err(PyOSError::new_err("the work was cut off").into());
                    }
                }
            }
        })
    })
}

/// The same for work that is soon over.
pub fn briefly<T: Send>(py: Python, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    run(py, &None, |_| work())
}

struct Threads {
    /// 0 for one to each core.
    count: usize,
    /// With the id of the process that started them.
    started: Option<(u32, Arc<ThreadPool>)>,
}

/// It is locked only under the GIL, and so never while a process forks.
fn threads(_: Python) -> MutexGuard<'static, Threads> {
    static THREADS: Mutex<Threads> = Mutex::new(Threads { count: 0, started: None });
    let mut threads = THREADS.lock().unwrap_or_else(PoisonError::into_inner);
    // A forked child has its parent's pool and none of its threads, so it can neither use nor end that.
    std::mem::forget(threads.started.take_if(|(process, _)| *process != std::process::id()));
    threads
}

fn pool(py: Python) -> PyResult<Arc<ThreadPool>> {
    let mut threads = threads(py);
    if let Some((_, pool)) = &threads.started {
        return Ok(pool.clone());
    }
    let pool = ThreadPoolBuilder::new().num_threads(threads.count).build();
    let pool =
        pool.map_err(|error| PyOSError::new_err(format!("cannot start the threads ({error})")))?;
    Ok(threads.started.insert((std::process::id(), pool.into())).1.clone())
}

#[pyfunction]
pub fn set_threads(py: Python, count: usize) {
    *threads(py) = Threads { count, started: None };
}
