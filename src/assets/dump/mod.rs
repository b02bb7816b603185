//! Reads a *dump*, one snapshot of a GRMHD simulation, in the Illinois format. The code iharm3d writes that, and the
//! tool pyharm converts the code KHARMA's output to it.
//!
//! It is an HDF5 file, in which each value of the header is a dataset. `/prims` holds the primitive variables of each
//! cell of a grid whose three axes go with r, θ and φ. In messages, "it" is the file, which the caller names.
//!
//! | file | its job |
//! | --- | --- |
//! | `hdf5` | opens the file, reads single values, and says why a read failed |
//! | `header` | the grid, the gas and the order of the variables |
//! | `shells` | reads `/prims`, however it is chunked and compressed |

mod hdf5;
mod header;
mod shells;

use std::path::Path;

use crate::input::Resolver;
use crate::matter::{DumpHeader, Heating, SNAPSHOT_MAX_RADIUS, SnapshotCells};
use hdf5::{Hdf5File, catching_panics};
use header::PRIMITIVE_NAMES;
use shells::CellArray;

/// The most cells that are kept in memory, which take 4 GiB.
const MAX_CELLS: usize = 1 << 27;

/// An open dump, of which only the header has been read.
pub struct Dump {
    pub header: DumpHeader,
    primitives: CellArray,
    /// Where each variable that the header needs is, along the last axis of `primitives`.
    columns: Vec<usize>,
}

impl Dump {
    /// Opens a dump and checks its header. An error is a clause about the file, such as "it is not an HDF5 file".
    pub fn open(files: &dyn Resolver, path: &Path) -> Result<Self, String> {
        catching_panics(|| Self::read_header(Hdf5File::open(files, path)?))
    }

    fn read_header(file: Hdf5File) -> Result<Self, String> {
        if !file.has("header/n1")? && file.has("Info")? {
            return Err("it has KHARMA's own blocks; `pyharm convert` makes a dump of it".into());
        }
        let (dataset, header) = (file.dataset("prims")?, header::read(&file)?);
        // The stored grid ends at `SNAPSHOT_MAX_RADIUS`, and has ghost cells for interpolation.
        if header.stored_counts().iter().map(|&count| count as f64).product::<f64>()
            > MAX_CELLS as f64
        {
            return Err(format!(
                "it has over {MAX_CELLS} cells within r = {SNAPSHOT_MAX_RADIUS}, which is the limit"
            ));
        }
        let primitives = CellArray::new(&file, dataset, header.grid.counts)?;
        header::check_angles(&header.grid)?;
        let columns = header::columns(&file, &header, primitives.variable_count())?;
        Ok(Self { header, primitives, columns })
    }

    /// Reads the cells, one shell of constant r at a time. `heating` gives the ratio of the ions' temperature to the
    /// electrons'.
    pub fn cells(&self, heating: Heating) -> Result<SnapshotCells, String> {
        let mut table = Vec::new();
        // `SnapshotCells` packs each cell into two entries of `table`.
        table
            .try_reserve_exact(2 * self.header.stored_counts().iter().product::<usize>())
            .map_err(|_| "there is not enough memory for its cells")?;
        let mut shells = catching_panics(|| self.primitives.shells(&self.columns))?;
        SnapshotCells::new(self.header, heating, table, |shell| {
            let numbers = catching_panics(|| shells.read(shell))?;
            let Some(at) = numbers.iter().position(|number| !number.is_finite()) else {
                return Ok(numbers);
            };
            let (cell, azimuths) = (at / self.columns.len(), self.header.grid.counts[2]);
            Err(format!(
                "its {} is {} in the cell {:?}",
                PRIMITIVE_NAMES.get(at % self.columns.len()).unwrap_or(&"temperature"),
                numbers[at],
                [shell, cell / azimuths, cell % azimuths]
            ))
        })
    }
}
