//! The mass unit that gives a snapshot a flux.

use std::sync::Arc;

use super::Observer;
use crate::angle::Degrees;
use crate::matter::{Cells, Fit, Matter, Plasma, Setting, Weighed};
use crate::trace::Optics;

/// The logarithm of the flux is found within this.
const PRECISION: f64 = 5e-4;
/// The first try has this many grams for each solar mass, squared, which is near what M87* and Sgr A* need.
const FIRST_TRY: f64 = 1e6;
/// The flux goes as about this power of the unit, while the gas is thin.
const USUAL_SLOPE: f64 = 2.0;
/// The most by which one try's logarithm differs from the last's, and the most tries.
const LONGEST_STEP: f64 = 7.0;
const TRIES: usize = 24;

/// In grams, for a plasma that has the fit's own frequency. If there is none, the error is the nearest flux that was found.
pub fn mass_unit(plasma: &Plasma, fit: &Fit, cells: &Arc<Cells>) -> Result<f64, f64> {
    let (hole, matter) =
        (cells.header.hole, Matter { plasma: Some(plasma.clone()), ..Matter::default() });
    let flux = |mass_unit: f64| {
        let snapshot = Some(Weighed { cells: cells.clone(), mass_unit });
        let setting = Setting { hole, azimuth: fit.phi, time: 0.0, fineness: 1.0, snapshot };
        let observer =
            Observer::new(&Optics::distant(hole, fit.theta, Degrees(0.0))?, &matter, &setting)?;
        Some(observer.totals(None).ok()?.stokes[0])
    };

    // It is the secant method on logarithms, held between the tries that have fallen short and gone over.
    let (mut tried, mut bracket) =
        ((FIRST_TRY * plasma.mass.powi(2)).ln(), [f64::NEG_INFINITY, f64::INFINITY]);
    let (mut last, mut nearest) = (None, f64::NEG_INFINITY);
    for _ in 0..TRIES {
        let excess = (flux(tried.exp()).unwrap_or(0.0) / fit.janskys).ln();
        if excess.abs() < PRECISION {
            return Ok(tried.exp());
        }
        nearest = if excess.abs() < nearest.abs() { excess } else { nearest };
        bracket[usize::from(excess > 0.0)] = tried;
        let slope =
            last.replace((tried, excess)).map(|(before, was)| (excess - was) / (tried - before));
        let slope =
            slope.filter(|slope| slope.is_finite()).map_or(USUAL_SLOPE, |slope| slope.max(0.01));
        let next = tried - (excess / slope).clamp(-LONGEST_STEP, LONGEST_STEP);
        tried = if bracket[0] < next && next < bracket[1] {
            next
        } else {
            bracket[0].midpoint(bracket[1])
        };
    }
    Err(nearest.exp() * fit.janskys)
}
