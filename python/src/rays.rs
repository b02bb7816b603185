//! Tracing arrays of rays into arrays of results.

use kerr_render::trace::{self, FanRays};
use numpy::{Complex64, PyReadonlyArrayDyn, PyReadwriteArrayDyn};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::errors::{Result, refusal};
use crate::work::{self, Progress};

/// The rays that are traced at a time. Their tables then stay in a core's cache, and so few need no other thread.
pub const BATCH: usize = 512;
/// The results are a table with a row for each of these numbers of each passage, and then for each of these of a ray's
/// end on the sky. Both are in the library's order, and Python finds a row by its name here.
pub const PASSAGE: [&str; 6] = ["r", "phi", "shift", "delay", "cos", "evpa"];
pub const ENDING: [&str; 5] = ["shift", "delay", "x", "y", "z"];
/// A passage's last two numbers are the parts of its Walker–Penrose constant, which goes into a table of its own.
const CONSTANT: [usize; 2] = [PASSAGE.len(), PASSAGE.len() + 1];

#[pyclass(frozen, module = "kerr_render._native")]
pub struct Fan(pub trace::Fan);

/// Some rays, and their parts of each row of the results.
struct Batch<'a> {
    rays: [&'a [f64]; 2],
    reals: Vec<&'a mut [f64]>,
    constants: Vec<&'a mut [Complex64]>,
}

#[pymethods]
impl Fan {
    /// Every array is in C's order, and its last axes are those of the rays. A ray's numbers must be within `limit`.
    fn trace(
        &self,
        py: Python,
        rays: [(String, PyReadonlyArrayDyn<f64>); 2],
        limit: f64,
        mut reals: PyReadwriteArrayDyn<f64>,
        mut constants: PyReadwriteArrayDyn<Complex64>,
        progress: Progress,
    ) -> Result<()> {
        let [first, second] = rays.each_ref().map(|(name, numbers)| {
            let numbers = numbers.as_slice().map_err(refusal)?;
            match numbers.iter().find(|number| !(-limit..=limit).contains(*number)) {
                Some(number) => {
                    Err(refusal(format!("`{name}` holds {number}, and must be within ±{limit:e}")))
                }
                None => Ok(numbers),
            }
        });
        let (first, second) = (first?, second?);
        let count = first.len().max(1);
        let mut reals = by_batch(reals.as_slice_mut().map_err(refusal)?, count);
        let mut constants = by_batch(constants.as_slice_mut().map_err(refusal)?, count);
        let batches = first.chunks(BATCH).zip(second.chunks(BATCH)).map(|(first, second)| Batch {
            rays: [first, second],
            reals: reals(),
            constants: constants(),
        });
        let batches = Vec::from_iter(batches);
        if count <= BATCH {
            py.detach(|| batches.into_iter().for_each(|batch| batch.trace(&self.0)));
            return Ok(());
        }
        let part = 1.0 / batches.len() as f64;
        work::run(py, &progress, |task| {
            batches.into_par_iter().filter(|_| !task.is_stopped()).for_each(|batch| {
                batch.trace(&self.0);
                task.advance(part);
            });
            Ok(())
        })
    }
}

/// Gives the next batch's part of each row of a table, whenever it is called.
fn by_batch<'a, T>(table: &'a mut [T], width: usize) -> impl FnMut() -> Vec<&'a mut [T]> {
    let mut rows = Vec::from_iter(table.chunks_mut(width).map(|row| row.chunks_mut(BATCH)));
    move || rows.iter_mut().map(|row| row.next().unwrap_or_default()).collect()
}

impl Batch<'_> {
    fn trace(mut self, fan: &trace::Fan) {
        let (passages, [first, second]) = (self.constants.len(), self.rays);
        let found: FanRays =
            fan.trace(&Vec::from_iter(first.iter().zip(second).map(|(&a, &b)| [a, b])), passages);
        let (crossed, ended) = self.reals.split_at_mut(PASSAGE.len() * passages);
        for (index, row) in crossed.iter_mut().enumerate() {
            found.read_passages(index % passages, index / passages, row);
        }
        ended.iter_mut().enumerate().for_each(|(number, row)| found.read_endings(number, row));

        let mut parts = vec![0.0; 2 * first.len()];
        let (real, imaginary) = parts.split_at_mut(first.len());
        for (order, row) in self.constants.into_iter().enumerate() {
            found.read_passages(order, CONSTANT[0], real);
            found.read_passages(order, CONSTANT[1], imaginary);
            for (constant, (&re, &im)) in row.iter_mut().zip(real.iter().zip(&*imaginary)) {
                *constant = Complex64 { re, im };
            }
        }
    }
}
