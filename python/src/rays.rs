//! Traces arrays of rays, in parallel batches, straight into the arrays of Python's `Rays`.
//!
//! The results are two tables with a column for each ray. The real one has a row for each of [`CROSSING_ROWS`] at each
//! crossing of the equatorial plane (a [`Passage`]), with the crossing varying fastest, and then a row for each of
//! [`SKY_ROWS`]. The complex one has the Walker–Penrose constant at each crossing. Python finds a row by its name.

use kerr_render::trace::{self, FanRays, Passage};
use numpy::{Complex64, PyReadonlyArrayDyn, PyReadwriteArrayDyn};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::errors::{Result, scene_error};
use crate::work::{self, Progress};

/// The number of rays that one thread traces at a time, so that their buffers stay in a core's cache. A call with no
/// more rays than this runs on the caller's thread.
pub const BATCH_SIZE: usize = 512;
/// The names of a crossing's real quantities: its Boyer–Lindquist r and φ, the frequency ratio g, the light's travel
/// time, the cosine of the emission angle, and the electric vector's position angle.
pub const CROSSING_ROWS: [&str; 6] = ["r", "phi", "shift", "delay", "cos", "evpa"];
/// For each of [`CROSSING_ROWS`], the index by which `FanRays`, a batch of traced rays, knows that quantity.
const CROSSING_COLUMNS: [usize; CROSSING_ROWS.len()] = {
    let Passage { r, phi, shift, delay, cos, evpa, walker_penrose: _ } = Passage::COLUMNS;
    [r, phi, shift, delay, cos, evpa]
};
/// The names of the quantities at a ray's end on the sky, in the order of [`FanRays::read_endings`]: g, the travel time
/// and the unit direction.
pub const SKY_ROWS: [&str; 5] = ["shift", "delay", "x", "y", "z"];

/// The family of rays through one observer or lamp.
#[pyclass(frozen, module = "kerr_render._native")]
pub struct Fan(pub trace::Fan);

/// Up to [`BATCH_SIZE`] rays, and their slice of each row of the results.
struct Batch<'a> {
    /// The two numbers that pick each ray from the fan: impact parameters, or angles.
    rays: [&'a [f64]; 2],
    reals: Vec<&'a mut [f64]>,
    constants: Vec<&'a mut [Complex64]>,
}

#[pymethods]
impl Fan {
    /// Traces `rays` into the tables `reals` and `constants`.
    ///
    /// `rays` are two arrays, each with its argument's name for errors, whose values must be within ±`limit`. Every
    /// array is C-contiguous, and its last axes are those of the rays.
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
            let numbers = numbers.as_slice().map_err(scene_error)?;
            match numbers.iter().find(|number| !(-limit..=limit).contains(*number)) {
                Some(number) => Err(scene_error(format!(
                    "`{name}` holds {number}, and must be within ±{limit:e}"
                ))),
                None => Ok(numbers),
            }
        });
        let (first, second) = (first?, second?);
        let count = first.len().max(1);
        let mut reals = batch_slicer(reals.as_slice_mut().map_err(scene_error)?, count);
        let mut constants = batch_slicer(constants.as_slice_mut().map_err(scene_error)?, count);
        let batches =
            first.chunks(BATCH_SIZE).zip(second.chunks(BATCH_SIZE)).map(|(first, second)| Batch {
                rays: [first, second],
                reals: reals(),
                constants: constants(),
            });
        let batches = Vec::from_iter(batches);
        if count <= BATCH_SIZE {
            py.detach(|| batches.into_iter().for_each(|batch| batch.trace(&self.0)));
            return Ok(());
        }
        let fraction = 1.0 / batches.len() as f64;
        work::run(py, &progress, |task| {
            batches.into_par_iter().filter(|_| !task.is_stopped()).for_each(|batch| {
                batch.trace(&self.0);
                task.advance(fraction);
            });
            Ok(())
        })
    }
}

/// A function that returns, on each call, the next batch's slice of every row of a table that is `width` rays wide.
fn batch_slicer<'a, T>(table: &'a mut [T], width: usize) -> impl FnMut() -> Vec<&'a mut [T]> {
    let mut rows = Vec::from_iter(table.chunks_mut(width).map(|row| row.chunks_mut(BATCH_SIZE)));
    move || rows.iter_mut().map(|row| row.next().unwrap_or_default()).collect()
}

impl Batch<'_> {
    fn trace(mut self, fan: &trace::Fan) {
        let (crossings, [first, second]) = (self.constants.len(), self.rays);
        let traced: FanRays =
            fan.trace(&Vec::from_iter(first.iter().zip(second).map(|(&a, &b)| [a, b])), crossings);
        let (crossing_rows, sky_rows) = self.reals.split_at_mut(CROSSING_ROWS.len() * crossings);
        for (index, row) in crossing_rows.iter_mut().enumerate() {
            // A crossing's `order` is its index along the ray.
            let (column, order) = (CROSSING_COLUMNS[index / crossings], index % crossings);
            traced.read_passages(order, column, row);
        }
        sky_rows.iter_mut().enumerate().for_each(|(column, row)| traced.read_endings(column, row));

        let [real_column, imaginary_column] = Passage::COLUMNS.walker_penrose;
        let mut parts = vec![0.0; 2 * first.len()];
        let (real, imaginary) = parts.split_at_mut(first.len());
        for (order, row) in self.constants.into_iter().enumerate() {
            traced.read_passages(order, real_column, real);
            traced.read_passages(order, imaginary_column, imaginary);
            for (constant, (&re, &im)) in row.iter_mut().zip(real.iter().zip(&*imaginary)) {
                *constant = Complex64 { re, im };
            }
        }
    }
}
