//! The mass unit that gives a snapshot a flux.

use std::sync::Arc;

use super::PolarizedObserver;
use crate::angle::Degrees;
use crate::matter::{Fit, Matter, Plasma, ScaledSnapshot, SnapshotCells, ViewContext};
use crate::trace::Optics;

/// The logarithm of the flux is found within this.
const LOG_FLUX_TOLERANCE: f64 = 5e-4;
/// The first try has this many grams for each solar mass, squared, which is near what M87* and Sgr A* need.
const INITIAL_GUESS: f64 = 1e6;
/// The flux goes as about this power of the unit, while the gas is thin.
const THIN_SLOPE: f64 = 2.0;
/// The most by which one try's logarithm differs from the last's, and the most tries.
const MAX_LOG_STEP: f64 = 7.0;
const MAX_ITERATIONS: usize = 24;

/// In grams, for a plasma that has the fit's own frequency. If there is none, the error is the nearest flux that was found.
pub fn fit_mass_unit(plasma: &Plasma, fit: &Fit, cells: &Arc<SnapshotCells>) -> Result<f64, f64> {
    let (hole, matter) =
        (cells.header.hole, Matter { plasma: Some(plasma.clone()), ..Matter::default() });
    let flux = |mass_unit: f64| {
        let snapshot = Some(ScaledSnapshot { cells: cells.clone(), mass_unit });
        let setting =
            ViewContext { hole, azimuth: fit.phi, time: 0.0, step_refinement: 1.0, snapshot };
        let observer = PolarizedObserver::new(
            &Optics::distant(hole, fit.theta, Degrees(0.0))?,
            &matter,
            &setting,
        )?;
        Some(observer.totals(None).ok()?.stokes[0])
    };

    // It is the secant method on logarithms, held between the tries that have fallen short and gone over.
    let (mut tried, mut bracket) =
        ((INITIAL_GUESS * plasma.mass.powi(2)).ln(), [f64::NEG_INFINITY, f64::INFINITY]);
    let (mut last, mut nearest) = (None, f64::NEG_INFINITY);
    for _ in 0..MAX_ITERATIONS {
        let excess = (flux(tried.exp()).unwrap_or(0.0) / fit.janskys).ln();
        if excess.abs() < LOG_FLUX_TOLERANCE {
            return Ok(tried.exp());
        }
        nearest = if excess.abs() < nearest.abs() { excess } else { nearest };
        bracket[usize::from(excess > 0.0)] = tried;
        let slope =
            last.replace((tried, excess)).map(|(before, was)| (excess - was) / (tried - before));
        let slope =
            slope.filter(|slope| slope.is_finite()).map_or(THIN_SLOPE, |slope| slope.max(0.01));
        let next = tried - (excess / slope).clamp(-MAX_LOG_STEP, MAX_LOG_STEP);
        tried = if bracket[0] < next && next < bracket[1] {
            next
        } else {
            bracket[0].midpoint(bracket[1])
        };
    }
    Err(nearest.exp() * fit.janskys)
}
