//! Fits the mass unit of a GRMHD snapshot to an observed flux.
//!
//! A simulation's densities are scale-free, and the *mass unit* converts them to grams. It is found by the secant
//! method on the logarithms of the unit and of the flux, with bisection as a safeguard. Each iteration traces all the
//! emitting gas.

use std::sync::Arc;

use super::PolarizedObserver;
use crate::angle::Degrees;
use crate::matter::{Fit, Matter, Plasma, ScaledSnapshot, SnapshotCells, ViewContext};
use crate::trace::Optics;

/// The fit ends when the flux's natural logarithm is within this of the target's.
const LOG_FLUX_TOLERANCE: f64 = 5e-4;
/// The first guess in grams, over the square of the hole's mass in solar masses. It is near what M87* and Sgr A* need.
const INITIAL_GUESS: f64 = 1e6;
/// d ln(flux)/d ln(unit) while the gas is optically thin, roughly. It is used until two iterations give a slope.
const THIN_SLOPE: f64 = 2.0;
/// The most by which the unit's natural logarithm changes in one iteration.
const MAX_LOG_STEP: f64 = 7.0;
const MAX_ITERATIONS: usize = 24;

/// The mass unit in grams at which the snapshot whose grid is `cells` has the flux `fit.janskys`, for a distant
/// observer at the polar angle `fit.theta` and the azimuth `fit.phi`. `plasma`, the scene's settings for the emitting
/// gas, must already be set to the fit's frequency.
///
/// If no unit gives that flux, the error is the nearest flux that was found, in janskys.
pub fn fit_mass_unit(plasma: &Plasma, fit: &Fit, cells: &Arc<SnapshotCells>) -> Result<f64, f64> {
    let (hole, matter) =
        (cells.header.hole, Matter { plasma: Some(plasma.clone()), ..Matter::default() });
    // The total Stokes I in janskys, with no region masked out and the default number of ray-marching steps.
    let flux = |mass_unit: f64| {
        let snapshot = Some(ScaledSnapshot { cells: cells.clone(), mass_unit });
        let view =
            ViewContext { hole, azimuth: fit.phi, time: 0.0, step_refinement: 1.0, snapshot };
        let (roll, hidden_region) = (Degrees(0.0), None);
        let observer =
            PolarizedObserver::new(&Optics::distant(hole, fit.theta, roll)?, &matter, &view)?;
        Some(observer.totals(hidden_region).ok()?.stokes[0])
    };

    // `bracket` holds the latest guesses that gave too little flux and too much. `plasma.mass` is the hole's.
    let (mut ln_unit, mut bracket) =
        ((INITIAL_GUESS * plasma.mass.powi(2)).ln(), [f64::NEG_INFINITY, f64::INFINITY]);
    let (mut last, mut nearest) = (None, f64::NEG_INFINITY);
    for _ in 0..MAX_ITERATIONS {
        let ln_ratio = (flux(ln_unit.exp()).unwrap_or(0.0) / fit.janskys).ln();
        if ln_ratio.abs() < LOG_FLUX_TOLERANCE {
            return Ok(ln_unit.exp());
        }
        nearest = if ln_ratio.abs() < nearest.abs() { ln_ratio } else { nearest };
        bracket[usize::from(ln_ratio > 0.0)] = ln_unit;
        let slope = last.replace((ln_unit, ln_ratio)).map(|(last_ln_unit, last_ln_ratio)| {
            (ln_ratio - last_ln_ratio) / (ln_unit - last_ln_unit)
        });
        let slope =
            slope.filter(|slope| slope.is_finite()).map_or(THIN_SLOPE, |slope| slope.max(0.01));
        let next = ln_unit - (ln_ratio / slope).clamp(-MAX_LOG_STEP, MAX_LOG_STEP);
        ln_unit = if bracket[0] < next && next < bracket[1] {
            next
        } else {
            bracket[0].midpoint(bracket[1])
        };
    }
    Err(nearest.exp() * fit.janskys)
}
