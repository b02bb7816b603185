//! The cache for a snapshot of a GRMHD simulation: its cells, which are read from its *dump* file, and its mass unit.
//!
//! A simulation's densities have no scale, and the *mass unit* turns them into grams. The scene either gives it, or
//! gives a flux that it is fitted to. A `CacheSlot<K, V>` holds one `V`, which is loaded again when its key changes.

use std::path::{Path, PathBuf};

use super::cache::{CacheSlot, load_cached};
use super::dump::Dump;
use super::error::{LoadError, unreadable};
use crate::input::Resolver;
use crate::matter::{
    FixedUnits, Heating, Model, Plasma, Scale, ScaledSnapshot, Snapshot, SnapshotCells,
};
use crate::polarimetry;

/// The fraction by which a scene's units may differ from a simulation's, since codes differ on the mass of the Sun.
const UNIT_TOLERANCE: f64 = 2e-3;

/// A loaded snapshot, or nothing if the scene has none.
#[derive(Clone, Default)]
pub struct SnapshotCache {
    /// The cells, by the dump's path and the prescription for the electrons' temperature.
    cells: CacheSlot<(PathBuf, Heating), SnapshotCells>,
    /// A mass unit that was fitted to a flux, keyed by the plasma's settings in that fit. A fit renders many pictures.
    fitted_mass_unit: CacheSlot<Plasma, f64>,
    /// The mass unit in use, in grams: fitted or given.
    mass_unit: Option<f64>,
}

impl SnapshotCache {
    /// The cache for a scene's `plasma`, which shares whatever `self` already has of it.
    pub fn reload(&self, files: &dyn Resolver, plasma: Option<&Plasma>) -> Result<Self, LoadError> {
        let Some((plasma, snapshot)) = plasma.and_then(|plasma| Some((plasma, plasma.snapshot()?)))
        else {
            return Ok(Self::default());
        };
        let load = |old: &CacheSlot<_, _>, file: &Path| {
            load_cached(old, Some((file.into(), snapshot.heating)), |_| {
                let cells = Dump::open(files, file).and_then(|dump| dump.cells(snapshot.heating));
                Ok((cells.map_err(|problem| unreadable("plasma.file", file, problem))?, None))
            })
        };
        let cells = load(&self.cells, &snapshot.file)?;
        if let Some(units) = cells.as_ref().and_then(|cells| cells.value.header.units) {
            check_units(units, plasma.mass, snapshot)?;
        }
        let fit = match &snapshot.scale {
            Scale::Fitted(fit) => fit,
            &Scale::MassUnit(grams) => {
                return Ok(Self { cells, fitted_mass_unit: None, mass_unit: Some(grams) });
            }
        };
        // The fit has its own dump and frequency, and no blur by a telescope's `beam`. So every frame of an animation
        // has the same key here, and shares one fit.
        let model = Model::Snapshot(Snapshot { file: fit.file.clone(), ..snapshot.clone() });
        let fit_plasma = Plasma { frequency: fit.frequency, beam: 0.0, model, ..*plasma };
        let fitted_mass_unit = load_cached(&self.fitted_mass_unit, Some(fit_plasma), |plasma| {
            let fit_cells = load(&cells, &fit.file)?;
            // A fit's error is the nearest flux that it found. With no cells that would be 0.
            let grams = fit_cells.map_or(Err(0.0), |fit_cells| {
                polarimetry::fit_mass_unit(plasma, fit, &fit_cells.value)
            });
            Ok((grams.map_err(|nearest| unreachable_flux(fit.janskys, nearest))?, None))
        })?;
        Ok(Self {
            cells,
            mass_unit: fitted_mass_unit.as_ref().map(|fitted| *fitted.value),
            fitted_mass_unit,
        })
    }

    /// The cells together with their mass unit.
    pub fn scaled_snapshot(&self) -> Option<ScaledSnapshot> {
        Some(ScaledSnapshot {
            cells: self.cells.as_ref()?.value.clone(),
            mass_unit: self.mass_unit?,
        })
    }
}

/// Refuses to rescale a simulation that has radiation, and so holds only in its own `units`. `hole_mass` is the scene's,
/// in solar masses.
fn check_units(units: FixedUnits, hole_mass: f64, snapshot: &Snapshot) -> Result<(), LoadError> {
    let agrees = |ours: f64, theirs: f64| (ours / theirs - 1.0).abs() < UNIT_TOLERANCE;
    let has_mass_unit =
        matches!(snapshot.scale, Scale::MassUnit(grams) if agrees(grams, units.mass_unit));
    if has_mass_unit && agrees(hole_mass, units.hole_mass()) {
        return Ok(());
    }
    let message = format!(
        "{} has radiation, and so holds only in its own units: set `black_hole.mass` = {:.4e}, \
         and `plasma.mass_unit` = {:.4e} in place of any `flux`",
        snapshot.file.display(),
        units.hole_mass(),
        units.mass_unit
    );
    Err(LoadError::File { key: "plasma.file", message })
}

/// The error of a fit that failed. Both fluxes are in janskys.
fn unreachable_flux(wanted: f64, nearest: f64) -> LoadError {
    let message = format!(
        "no mass unit gives `plasma.flux` = {wanted} Jy, and the nearest flux is {nearest:.3e} Jy. \
         Are `black_hole.mass` and `distance` those of your source?"
    );
    LoadError::File { key: "plasma.flux", message }
}
