//! A simulation's cells and its mass unit, each kept for as long as a look needs the same.

use std::path::{Path, PathBuf};

use super::cache::{CacheSlot, load_cached};
use super::dump::Dump;
use super::error::{LoadError, unreadable};
use crate::input::Resolver;
use crate::matter::{Heating, Model, Plasma, Scale, ScaledSnapshot, Snapshot, SnapshotCells};
use crate::polarimetry;

#[derive(Clone, Default)]
pub struct SnapshotCache {
    cells: CacheSlot<(PathBuf, Heating), SnapshotCells>,
    /// A mass unit that was fitted to a flux, which takes many pictures. It is kept by the plasma as the fit saw it.
    fitted_mass_unit: CacheSlot<Plasma, f64>,
    /// In grams: that one, or else the one that was given.
    mass_unit: Option<f64>,
}

impl SnapshotCache {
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
        let fit = match &snapshot.scale {
            Scale::Fitted(fit) => fit,
            &Scale::MassUnit(grams) => {
                return Ok(Self { cells, fitted_mass_unit: None, mass_unit: Some(grams) });
            }
        };
        // The fit has a dump and a frequency of its own, so every frame of a film finds the same one here.
        let model = Model::Snapshot(Snapshot { file: fit.file.clone(), ..snapshot.clone() });
        let seen = Plasma { frequency: fit.frequency, beam: 0.0, model, ..*plasma };
        let fitted_mass_unit = load_cached(&self.fitted_mass_unit, Some(seen), |plasma| {
            let own = load(&cells, &fit.file)?;
            let grams =
                own.map_or(Err(0.0), |own| polarimetry::fit_mass_unit(plasma, fit, &own.value));
            Ok((grams.map_err(|nearest| unreachable_flux(fit.janskys, nearest))?, None))
        })?;
        Ok(Self {
            cells,
            mass_unit: fitted_mass_unit.as_ref().map(|fitted| *fitted.value),
            fitted_mass_unit,
        })
    }

    pub fn scaled_snapshot(&self) -> Option<ScaledSnapshot> {
        Some(ScaledSnapshot {
            cells: self.cells.as_ref()?.value.clone(),
            mass_unit: self.mass_unit?,
        })
    }
}

fn unreachable_flux(wanted: f64, nearest: f64) -> LoadError {
    let message = format!(
        "no mass unit gives `plasma.flux` = {wanted} Jy, and the nearest flux is {nearest:.3e} Jy. \
         Are `black_hole.mass` and `distance` those of your source?"
    );
    LoadError::File { key: "plasma.flux", message }
}
