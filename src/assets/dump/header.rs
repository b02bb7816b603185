//! A dump's header: its grid, in modified Kerr–Schild coordinates (MKS) or their "funky" variant (FMKS), its gas, and
//! the order of its variables.
//!
//! Each entry that changes the picture in the ray tracer ipole is either used as it is there, or refused. So are those
//! of iharm3d and KHARMA that ipole overlooks. In messages, "it" is the file, which the caller names.

use std::f64::consts::{PI, TAU};

use super::hdf5::Hdf5File;
use crate::kerr::BlackHole;
use crate::matter::{
    DumpHeader, FixedUnits, FmksParameters, MksGrid, MolecularWeights, PRIMITIVE_COUNT,
    SNAPSHOT_MAX_RADIUS,
};

/// The primitive variables in their usual order: density, internal energy, velocity and magnetic field.
pub const PRIMITIVE_NAMES: [&str; PRIMITIVE_COUNT] =
    ["RHO", "UU", "U1", "U2", "U3", "B1", "B2", "B3"];
/// The adiabatic index of relativistic electrons, for a dump that does not give its own.
const ELECTRON_INDEX: f64 = 4.0 / 3.0;
/// The adiabatic index of nonrelativistic ions, for a dump that does not give its own.
const ION_INDEX: f64 = 5.0 / 3.0;
/// The widest cone around either pole that a grid may lack, in degrees. Some simulations cut out a narrow one.
const MAX_POLAR_GAP: f64 = 15.0;
/// The range of a number that need only be finite.
const FINITE: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
const POSITIVE: [f64; 2] = [0.0, f64::INFINITY];

/// Reads the header, but for the names of the variables, and checks each value.
pub fn read(file: &Hdf5File) -> Result<DumpHeader, String> {
    let (group, is_fmks) = geometry(file)?;
    let grid = read_grid(file, group, is_fmks)?;
    let spin = file.number(&format!("{group}/a"), [-1.0, 1.0])?;
    let index_range = [1.0, 3.0];
    Ok(DumpHeader {
        hole: BlackHole::new(spin).ok_or("its spin is not that of a black hole")?,
        grid,
        radii: read_radii(file, group, &grid)?,
        adiabatic_indices: [
            file.number("header/gam", index_range)?,
            file.optional_number("header/gam_e", index_range)?.unwrap_or(ELECTRON_INDEX),
            file.optional_number("header/gam_p", index_range)?.unwrap_or(ION_INDEX),
        ],
        weights: file.has("header/weights")?.then(|| read_weights(file)).transpose()?,
        units: file.flag("header/has_radiation")?.then(|| read_units(file)).transpose()?,
        time: file.optional_number("t", [-1e12, 1e12])?,
    })
}

/// The index in `/prims` of each of [`PRIMITIVE_NAMES`], among its `variable_count`. With molecular weights the gas's
/// temperature follows, which is the first of the other variables.
pub fn columns(
    file: &Hdf5File,
    header: &DumpHeader,
    variable_count: usize,
) -> Result<Vec<usize>, String> {
    let mut columns = Vec::from_iter(0..PRIMITIVE_COUNT);
    if file.has("header/prim_names")? {
        let names = file.words("header/prim_names")?;
        for (column, wanted) in columns.iter_mut().zip(PRIMITIVE_NAMES) {
            // pyharm also calls the internal energy U.
            let is_wanted =
                |at: &usize| names[*at] == wanted || names[*at] == "U" && wanted == "UU";
            let found = Vec::from_iter((0..names.len().min(variable_count)).filter(is_wanted));
            let &[only] = &found[..] else {
                return Err(format!(
                    "its /header/prim_names, {names:?}, must name {wanted} once among its {variable_count} variables"
                ));
            };
            *column = only;
        }
    }
    if header.weights.is_some() {
        let temperature = (0..variable_count).find(|column| !columns.contains(column));
        columns.push(temperature.ok_or(
            "it has /header/weights, and so its /prims needs the gas's temperature as a ninth variable",
        )?);
    }
    Ok(columns)
}

/// The HDF5 group that has the coordinates' parameters, and whether those are FMKS, whose cells widen near the poles.
/// Dumps also call FMKS "MMKS".
fn geometry(file: &Hdf5File) -> Result<(&'static str, bool), String> {
    if file.has("header/has_derefine_poles")? {
        return Err("its /header/has_derefine_poles leaves its coordinates undefined, and ipole refuses it too; \
                    remove that flag, and set /header/metric to \"MKS\" or \"FMKS\", whichever the simulation used"
            .into());
    }
    // pyharm copies KHARMA's `base`: the coordinates that MKS or FMKS were applied to.
    if file.has("header/base")? {
        let base = file.word("header/base")?;
        if !base.split('_').any(|part| part == "KS") || base.starts_with("CARTESIAN") {
            return Err(format!(
                "its /header/base is {base:?}, and only spherical Kerr–Schild coordinates can be read"
            ));
        }
    }
    match file.word("header/metric")?.as_str() {
        "MKS" => Ok(("header/geom/mks", false)),
        "MMKS" | "FMKS" if file.has("header/geom/fmks")? => Ok(("header/geom/fmks", true)),
        "MMKS" | "FMKS" => Ok(("header/geom/mmks", true)),
        other => Err(format!("its coordinates are {other:?}, and only MKS and FMKS can be read")),
    }
}

/// Reads an optional parameter of the coordinates. It may be in their `group`, or above it, where pyharm puts those that
/// the Illinois format lacks.
fn stray_parameter(file: &Hdf5File, group: &str, name: &str) -> Result<Option<f64>, String> {
    [group, "header/geom", "header"]
        .into_iter()
        .find_map(|group| file.optional_number(&format!("{group}/{name}"), FINITE).transpose())
        .transpose()
}

/// Reads the grid: its cell counts, its origin and spacing, and the parameters of its coordinates, from their `group`.
fn read_grid(file: &Hdf5File, group: &str, is_fmks: bool) -> Result<MksGrid, String> {
    let parameter = |name: &str, range: [f64; 2]| file.number(&format!("{group}/{name}"), range);
    let per_axis = |name: &str, ranges: [[f64; 2]; 3]| {
        let [first, second, third] =
            [0, 1, 2].map(|axis| file.number(&format!("header/{name}{}", axis + 1), ranges[axis]));
        Ok::<_, String>([first?, second?, third?])
    };
    if let Some(offset) = stray_parameter(file, group, "R0")?.filter(|&offset| offset != 0.0) {
        return Err(format!(
            "its radius is R0 + exp(x1) with R0 = {offset}, and only 0 can be read"
        ));
    }
    let counts = per_axis("n", [[1.0, 65536.0], [0.5, 65536.0], [0.5, 65536.0]])?;
    let start = per_axis(
        "geom/startx",
        [[-10.0, SNAPSHOT_MAX_RADIUS.ln() - 1.0], [-1.0, 1.0], [-7.0, 7.0]],
    )?;
    let read_fmks = || {
        if !file.has(&format!("{group}/mks_smooth"))? && file.has(&format!("{group}/poly_xt"))? {
            return Err(
                "its MMKS has no mks_smooth, and so is pyharm's own; only MKS and FMKS can be read"
                    .into(),
            );
        }
        let zero_point = stray_parameter(file, group, "fmks_zero_point")?.unwrap_or(start[0]);
        Ok::<_, String>(FmksParameters {
            mks_smooth: parameter("mks_smooth", [-1e-9, 10.0])?,
            poly_xt: parameter("poly_xt", [0.1, 10.0])?,
            poly_alpha: parameter("poly_alpha", [0.0, 100.0])?,
            zero_point: (zero_point.abs() < 10.0).then_some(zero_point).ok_or_else(|| {
                format!("its fmks_zero_point is {zero_point}, and must be between -10 and 10")
            })?,
        })
    };
    Ok(MksGrid {
        counts: counts.map(|count| count.round() as usize),
        start,
        widths: per_axis("geom/dx", [[1e-6, 10.0], [1e-6, 1.01], [1e-6, 7.0]])?,
        hslope: parameter("hslope", [-1e-9, 2.0])?,
        fmks: is_fmks.then(read_fmks).transpose()?,
    })
}

/// Checks that a grid reaches from pole to pole, and around the axis.
pub fn check_angles(grid: &MksGrid) -> Result<(), String> {
    let [north, south] = [grid.start[1], grid.end(1)];
    // FMKS tends to MKS far from the hole, so the angles are those of MKS.
    let theta = |x2: f64| MksGrid { fmks: None, ..*grid }.theta_and_jacobian(0.0, x2)[0];
    let widest_gap = theta(north).max(PI - theta(south)).to_degrees();
    if widest_gap > MAX_POLAR_GAP || north.min(1.0 - south) < -0.01 * grid.widths[1] {
        return Err(format!(
            "its cells span θ from {:.1}° to {:.1}°, and must reach from pole to pole, with no ghost cells",
            theta(north).to_degrees(),
            theta(south).to_degrees()
        ));
    }
    // A simulation may cover only a wedge of azimuth, which is then repeated around the axis.
    let wedges = TAU / (grid.end(2) - grid.start[2]);
    if grid.counts[2] > 1 && (wedges / wedges.round() - 1.0).abs() > 1e-3 {
        return Err(format!(
            "its cells span {:.1}° of azimuth, which does not go into a whole turn",
            360.0 / wedges
        ));
    }
    Ok(())
}

/// The radii between which there is gas: within the grid, within the header's own two, and from 1 to
/// [`SNAPSHOT_MAX_RADIUS`]. Older files spell the header's as `Rin` and `Rout`.
fn read_radii(file: &Hdf5File, group: &str, grid: &MksGrid) -> Result<[f64; 2], String> {
    let stated = |names: [&str; 2]| {
        let read = |name| file.optional_number(&format!("{group}/{name}"), FINITE).transpose();
        names.into_iter().find_map(read).transpose()
    };
    let inner = stated(["r_in", "Rin"])?.unwrap_or(0.0).max(grid.start[0].exp()).max(1.0);
    let outer = stated(["r_out", "Rout"])?.unwrap_or(f64::MAX).min(grid.end(0).exp());
    let outer = outer.min(SNAPSHOT_MAX_RADIUS);
    (inner < outer).then_some([inner, outer]).ok_or_else(|| {
        format!("its r_in, its r_out and its grid leave no gas: from r = {inner} to {outer}")
    })
}

fn read_weights(file: &Hdf5File) -> Result<MolecularWeights, String> {
    let weight = |name: &str| file.number(&format!("header/weights/{name}"), POSITIVE);
    Ok(MolecularWeights {
        electrons: weight("mu_e")?,
        ions: weight("mu_i")?,
        all: weight("mu_tot")?,
    })
}

fn read_units(file: &Hdf5File) -> Result<FixedUnits, String> {
    Ok(FixedUnits {
        mass_unit: file.number("header/units/M_unit", POSITIVE)?,
        length_unit: file.number("header/units/L_unit", POSITIVE)?,
    })
}
