//! Reads a *dump*, one snapshot of a GRMHD simulation, in the Illinois format. The code iharm3d writes that, and the
//! tool pyharm converts the code KHARMA's output to it.
//!
//! It is an HDF5 file, in which each value of the header is a dataset. `/prims` holds the primitive variables of each
//! cell of a grid in modified Kerr–Schild coordinates (MKS), or in their "funky" variant (FMKS). The grid's three axes
//! go with r, θ and φ. In messages, "it" is the file, which the caller names.

use std::f64::consts::TAU;
use std::fmt::Display;
use std::path::Path;

use hdf5_pure::{Dataset, File, ReadSeekSource};

use crate::input::Resolver;
use crate::kerr::BlackHole;
use crate::matter::{
    DumpHeader, FmksParameters, Heating, MksGrid, PRIMITIVE_COUNT, SNAPSHOT_MAX_RADIUS,
    SnapshotCells,
};

/// The most cells that are kept in memory, which take 4 GiB.
const MAX_CELLS: usize = 1 << 27;
/// The adiabatic index of relativistic electrons, for a dump that does not give its own.
const ELECTRON_INDEX: f64 = 4.0 / 3.0;
/// The adiabatic index of nonrelativistic ions, for a dump that does not give its own.
const ION_INDEX: f64 = 5.0 / 3.0;
const HDF5_SIGNATURE: &[u8] = b"\x89HDF\r\n\x1a\n";
/// The primitive variables in the file's order: density, internal energy, velocity and magnetic field.
const PRIMITIVE_NAMES: [&str; PRIMITIVE_COUNT] = ["RHO", "UU", "U1", "U2", "U3", "B1", "B2", "B3"];

/// An open dump, of which only the header has been read.
pub struct Dump {
    pub header: DumpHeader,
    primitives: Dataset,
}

impl Dump {
    /// Opens a dump and checks its header. An error is a clause about the file, such as "it is not an HDF5 file".
    pub fn open(files: &dyn Resolver, path: &Path) -> Result<Self, String> {
        crate::panics::catch(|| Self::read_header(files, path)).map_err(damaged)?
    }

    fn read_header(files: &dyn Resolver, path: &Path) -> Result<Self, String> {
        // `files` is a virtual file system, and `keep` opens a reader that may outlive it.
        let mut bytes = files.keep(path).map_err(text)?;
        let is_hdf5 = bytes.fill_buf().map_err(text)?.starts_with(HDF5_SIGNATURE);
        let file =
            File::from_source(ReadSeekSource::new(bytes).map_err(text)?).map_err(|error| {
                if is_hdf5 { damaged(error) } else { "it is not an HDF5 file".into() }
            })?;
        if file.dataset("header/n1").is_err() && file.group("Info").is_ok() {
            return Err("it has KHARMA's own blocks; `pyharm convert` makes a dump of it".into());
        }
        let (primitives, grid) = (dataset(&file, "prims")?, read_mesh(&file)?);
        let shape = primitives.shape().map_err(damaged)?;
        if !matches!(shape[..], [n1, n2, n3, count] if [n1, n2, n3] == grid.counts.map(|n| n as u64) && count >= 8)
        {
            return Err(format!(
                "its /prims has the shape {shape:?}, and must have {:?} cells of 8 or more numbers",
                grid.counts
            ));
        }

        let spin = read_in_range(&file, &format!("{}/a", geometry(&file)?.0), [-1.0, 1.0])?;
        let adiabatic_index = |name: &str| read_in_range(&file, name, [1.0, 3.0]);
        let adiabatic_index_or = |name: &str, usual: f64| {
            if file.dataset(name).is_ok() { adiabatic_index(name) } else { Ok(usual) }
        };
        let header = DumpHeader {
            hole: BlackHole::new(spin).ok_or("its spin is not that of a black hole")?,
            grid,
            adiabatic_indices: [
                adiabatic_index("header/gam")?,
                adiabatic_index_or("header/gam_e", ELECTRON_INDEX)?,
                adiabatic_index_or("header/gam_p", ION_INDEX)?,
            ],
            time: read_in_range(&file, "t", [-1e12, 1e12]).unwrap_or(0.0),
        };
        // The stored grid ends at `SNAPSHOT_MAX_RADIUS`, and has ghost cells for interpolation.
        if header.stored_counts().iter().map(|&count| count as f64).product::<f64>()
            > MAX_CELLS as f64
        {
            return Err(format!(
                "it has over {MAX_CELLS} cells within r = {SNAPSHOT_MAX_RADIUS}, which is the limit"
            ));
        }
        // This finds a file that is cut short, before any long work.
        let last = grid.counts.map(|count| count as u64 - 1);
        primitives
            .read_f32_region(&[last[0], last[1], last[2], 0], &[1, 1, 1, shape[3]])
            .map_err(damaged)?;
        Ok(Self { header, primitives })
    }

    /// Reads the cells, one shell of constant r at a time, so that the file's own numbers are never all in memory.
    /// `heating` gives the ratio of the ions' temperature to the electrons'.
    pub fn cells(&self, heating: Heating) -> Result<SnapshotCells, String> {
        let ([_, theta_count, phi_count], mut table) = (self.header.grid.counts, Vec::new());
        // `SnapshotCells` packs each cell into two entries of `table`.
        table
            .try_reserve_exact(2 * self.header.stored_counts().iter().product::<usize>())
            .map_err(|_| "there is not enough memory for its cells")?;
        SnapshotCells::new(self.header, heating, table, |shell| {
            let [start, count] = [[shell, 0, 0, 0], [1, theta_count, phi_count, PRIMITIVE_COUNT]]
                .map(|all| all.map(|n| n as u64));
            let read = || self.primitives.read_f32_region(&start, &count);
            let numbers = crate::panics::catch(read).map_err(damaged)?.map_err(damaged)?;
            match numbers.iter().position(|number| !number.is_finite()) {
                None => Ok(numbers.as_chunks().0.to_vec()),
                Some(at) => {
                    let cell =
                        [shell, at / PRIMITIVE_COUNT / phi_count, at / PRIMITIVE_COUNT % phi_count];
                    Err(format!(
                        "its {} is {} in the cell {cell:?}",
                        PRIMITIVE_NAMES[at % PRIMITIVE_COUNT],
                        numbers[at]
                    ))
                }
            }
        })
    }
}

fn text(error: impl Display) -> String {
    error.to_string()
}

fn damaged(error: impl Display) -> String {
    format!("it is cut short or damaged ({error})")
}

/// Opens a dataset that the format requires.
fn dataset(file: &File, name: &str) -> Result<Dataset, String> {
    file.dataset(name).map_err(|error| match error {
        hdf5_pure::Error::Format(hdf5_pure::FormatError::PathNotFound(_)) => {
            format!("it has no /{name}, as a dump in the Illinois format does")
        }
        other => damaged(other),
    })
}

/// Reads a dataset that must have exactly one value. `read` selects its type.
fn read_scalar<T>(
    file: &File,
    name: &str,
    read: impl Fn(&Dataset) -> Result<Vec<T>, hdf5_pure::Error>,
) -> Result<T, String> {
    let dataset = dataset(file, name)?;
    if dataset.shape().map_err(damaged)?.iter().any(|&length| length != 1) {
        return Err(format!("its /{name} is not one value"));
    }
    let value =
        read(&dataset).map_err(|error| format!("its /{name} cannot be read ({error})"))?.pop();
    value.ok_or_else(|| format!("its /{name} is empty"))
}

/// Reads a number that must be strictly between `low` and `high`. So a range that allows 0 begins just under it.
fn read_in_range(file: &File, name: &str, [low, high]: [f64; 2]) -> Result<f64, String> {
    let value = read_scalar(file, name, Dataset::read_f64)?;
    (low < value && value < high)
        .then_some(value)
        .ok_or_else(|| format!("its /{name} is {value}, and must be between {low} and {high}"))
}

/// The HDF5 group that has the coordinates' parameters, and whether those are FMKS, whose cells widen near the poles.
/// Dumps also call FMKS "MMKS".
fn geometry(file: &File) -> Result<(&'static str, bool), String> {
    let metric = read_scalar(file, "header/metric", Dataset::read_string)?;
    match metric.trim_matches(['\0', ' ']).to_ascii_uppercase().as_str() {
        "MKS" => Ok(("header/geom/mks", false)),
        "MMKS" | "FMKS" if file.group("header/geom/fmks").is_ok() => Ok(("header/geom/fmks", true)),
        "MMKS" | "FMKS" => Ok(("header/geom/mmks", true)),
        other => Err(format!("its coordinates are {other:?}, and only MKS and FMKS can be read")),
    }
}

/// Reads and checks the grid: its cell counts, its origin and spacing, and the parameters of its coordinates. Those
/// have the dump's own names: `hslope` crowds cells toward the equator, and FMKS's three widen them near the poles.
fn read_mesh(file: &File) -> Result<MksGrid, String> {
    let (group, is_fmks) = geometry(file)?;
    let parameter =
        |name: &str, range: [f64; 2]| read_in_range(file, &format!("{group}/{name}"), range);
    let per_axis = |name: &str, ranges: [[f64; 2]; 3]| {
        let [first, second, third] = [0, 1, 2]
            .map(|axis| read_in_range(file, &format!("header/{name}{}", axis + 1), ranges[axis]));
        Ok::<_, String>([first?, second?, third?])
    };
    let read_fmks = || {
        if file.dataset(&format!("{group}/mks_smooth")).is_err()
            && parameter("poly_xt", [0.0, 10.0]).is_ok()
        {
            return Err(
                "its MMKS has no mks_smooth, and so is pyharm's own; only MKS and FMKS can be read"
                    .into(),
            );
        }
        Ok::<_, String>(FmksParameters {
            mks_smooth: parameter("mks_smooth", [-1e-9, 10.0])?,
            poly_xt: parameter("poly_xt", [0.1, 10.0])?,
            poly_alpha: parameter("poly_alpha", [0.0, 100.0])?,
        })
    };
    let grid = MksGrid {
        counts: per_axis("n", [[1.0, 65536.0], [0.5, 65536.0], [0.5, 65536.0]])?
            .map(|count| count.round() as usize),
        start: per_axis(
            "geom/startx",
            [[-10.0, SNAPSHOT_MAX_RADIUS.ln() - 1.0], [-0.5, 0.5], [-7.0, 7.0]],
        )?,
        widths: per_axis("geom/dx", [[1e-6, 10.0], [1e-6, 1.01], [1e-6, 7.0]])?,
        hslope: parameter("hslope", [-1e-9, 2.0])?,
        fmks: is_fmks.then(read_fmks).transpose()?,
    };
    // A simulation may cover only a wedge of azimuth, which is then repeated around the axis.
    let wedges = TAU / (grid.widths[2] * grid.counts[2] as f64);
    if grid.counts[2] > 1 && (wedges / wedges.round() - 1.0).abs() > 1e-3 {
        return Err(format!(
            "its cells span {:.1}° of azimuth, which does not go into a whole turn",
            360.0 / wedges
        ));
    }
    Ok(grid)
}
