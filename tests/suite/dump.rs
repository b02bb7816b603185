//! Test data: writes GRMHD snapshots ("dumps") as HDF5 files in the Illinois format.
//!
//! The flow in them is the analytic RIAF (radiatively inefficient accretion flow). It is computed here from the
//! manual's formulas and shares no code with the renderer, so a snapshot and `plasma.model = "riaf"` check each other.

use std::collections::BTreeMap;
use std::f64::consts::{PI, TAU};

use hdf5_pure::{DatasetBuilder, FileBuilder, GroupBuilder};

/// The value of one HDF5 dataset. An array has its shape.
pub enum Dataset {
    Float(f64),
    Integer(i64),
    Text(&'static str),
    Texts(Vec<&'static str>),
    F32Array(Vec<f32>, [u64; 4]),
    F64Array(Vec<f64>, [u64; 4]),
}

/// The contents of a dump: its datasets, by their HDF5 paths.
pub struct Dump(pub BTreeMap<String, Dataset>);

const SPIN: f64 = 0.9;
/// The radius of the innermost stable circular orbit at [`SPIN`], in M, by Bardeen, Press and Teukolsky's formula.
const ISCO: f64 = 2.320883;
// In grams.
const PROTON_MASS: f64 = 1.67262192e-24;
const ELECTRON_MASS: f64 = 9.1093837e-28;

/// The settings that the analytic scene and the snapshot's scene share.
pub const COMMON_SETTINGS: &str =
    "black_hole.mass=4e6 camera.projection=distant camera.theta=140 camera.field=24";
/// The settings of the analytic RIAF that [`Dump::from_riaf`] tabulates.
pub const RIAF_SETTINGS: &str =
    "black_hole.spin=0.9 plasma.model=riaf plasma.density=2e7 plasma.field=vertical plasma.beta=5";

/// The settings under which a dump from [`Dump::from_riaf`] is the flow of [`RIAF_SETTINGS`].
pub fn snapshot_settings() -> String {
    // The unit of mass is the density scale times the cube of GM/c², which is 1.476625e5 cm for the Sun.
    let grams = 2e7 * (PROTON_MASS + ELECTRON_MASS) * (4e6 * 1.476625e5f64).powi(3);
    format!("plasma.model=snapshot plasma.mass_unit={grams:e} plasma.r_high=1")
}

/// The RIAF's eight primitive variables, in Kerr–Schild coordinates and code units: the density, the internal energy,
/// the velocity relative to the normal observer (r, θ, φ), and the magnetic field (r, θ, φ).
fn riaf_primitives(r: f64, theta: f64) -> [f64; 8] {
    let (sin, cos) = theta.sin_cos();
    let rho_squared = r * r + (SPIN * cos).powi(2);
    let z = 2.0 * r / rho_squared;
    // `dot` is the scalar product in the spatial part of the Kerr–Schild metric.
    let (g_r_phi, g_phi_phi) = (
        -SPIN * sin * sin * (1.0 + z),
        sin * sin * (rho_squared + (SPIN * sin).powi(2) * (1.0 + z)),
    );
    let dot = |a: [f64; 3], b: [f64; 3]| {
        (1.0 + z) * a[0] * b[0]
            + rho_squared * a[1] * b[1]
            + g_phi_phi * a[2] * b[2]
            + g_r_phi * (a[0] * b[2] + a[2] * b[0])
    };
    let u_r = z / (1.0 + z).sqrt() * r * r / (r * r + ISCO * ISCO);
    let u = [u_r, 0.0, (0.7 * (r + 2.0).sqrt() * sin * sin - g_r_phi * u_r) / g_phi_phi];

    let density = r.powf(-1.1) * (-0.5 * ((r / 25.0).powi(2) + (3.0 * cos).powi(2))).exp();
    // In units of the electron's rest energy, which is 5.93e9 K.
    let temperature = 3e11 / 5.92989658e9 * r.powf(-0.84);
    // A vertical field, scaled for a plasma beta of 5.
    let field = [cos, -sin / r, 0.0];
    let comoving_field_squared =
        (dot(field, field) + dot(field, u).powi(2)) / ((1.0 + dot(u, u)) * (1.0 + z));
    let strength = (density * PROTON_MASS
        / (PROTON_MASS + ELECTRON_MASS)
        / (3.0 * 5.0 * r)
        / comoving_field_squared)
        .sqrt();
    [
        density,
        4.5 * density * temperature * ELECTRON_MASS / PROTON_MASS,
        u[0],
        u[1],
        u[2],
        strength * field[0],
        strength * field[1],
        0.0,
    ]
}

impl Dump {
    /// The RIAF on a grid in modified Kerr–Schild (MKS) coordinates, out to r = 100, with these counts of cells
    /// along r, θ and φ.
    pub fn from_riaf(counts: [u64; 3]) -> Self {
        let (start, [n1, n2, n3]) = ([0.2, 0.0, 0.0], counts);
        let widths = [(100f64.ln() - start[0]) / n1 as f64, 1.0 / n2 as f64, TAU / n3 as f64];
        let mut primitives = Vec::new();
        for (i, j) in (0..n1).flat_map(|i| (0..n2).map(move |j| (i as f64 + 0.5, j as f64 + 0.5))) {
            let (r, x2) = ((start[0] + i * widths[0]).exp(), j * widths[1]);
            let dtheta_dx2 = PI * (1.0 + 0.5 * (TAU * x2).cos());
            // Vectors are stored in the grid's own basis, where x1 = ln r.
            let (cell, jacobian) = (
                riaf_primitives(r, PI * x2 + 0.25 * (TAU * x2).sin()),
                [1.0, 1.0, r, dtheta_dx2, 1.0, r, dtheta_dx2, 1.0],
            );
            primitives.extend(
                std::array::from_fn::<_, 8, _>(|index| (cell[index] / jacobian[index]) as f32)
                    .repeat(n3 as usize),
            );
        }
        let mut dump = Self(BTreeMap::new());
        for (axis, number) in (0..3).zip(1..) {
            dump = dump
                .with(&format!("header/n{number}"), Dataset::Integer(counts[axis] as i64))
                .with(&format!("header/geom/startx{number}"), Dataset::Float(start[axis]))
                .with(&format!("header/geom/dx{number}"), Dataset::Float(widths[axis]));
        }
        dump.with("prims", Dataset::F32Array(primitives, [n1, n2, n3, 8]))
            .with("t", Dataset::Float(0.0))
            .with("header/gam", Dataset::Float(13.0 / 9.0))
            .with("header/metric", Dataset::Text("MKS"))
            .with("header/geom/mks/a", Dataset::Float(SPIN))
            .with("header/geom/mks/hslope", Dataset::Float(0.5))
    }

    /// Adds or replaces a dataset.
    pub fn with(mut self, path: &str, dataset: Dataset) -> Self {
        self.0.insert(path.into(), dataset);
        self
    }

    /// Replaces the variables of each cell, which may change their number.
    pub fn with_cells(mut self, change: impl FnMut(&[f32]) -> Vec<f32>) -> Self {
        let Some(Dataset::F32Array(numbers, [n1, n2, n3, count])) = self.0.remove("prims") else {
            panic!("the dump has no 32-bit cells")
        };
        let numbers = Vec::from_iter(numbers.chunks(count as usize).flat_map(change));
        let count = numbers.len() as u64 / (n1 * n2 * n3);
        self.with("prims", Dataset::F32Array(numbers, [n1, n2, n3, count]))
    }

    /// The bytes of the HDF5 file.
    pub fn bytes(&self) -> Vec<u8> {
        self.bytes_stored(|_| {})
    }

    /// The bytes of the HDF5 file, after `store` has chosen the chunks and the filters of its cells.
    pub fn bytes_stored(&self, store: impl Fn(&mut DatasetBuilder)) -> Vec<u8> {
        let mut file = FileBuilder::new();
        for (name, dataset) in self.children("").0 {
            let builder = file.create_dataset(name);
            dataset.write_to(builder);
            if name == "prims" {
                store(builder);
            }
        }
        let header = self.fill_group("header/", file.create_group("header"));
        file.add_group(header.finish());
        file.finish().unwrap()
    }

    /// The datasets and the names of the groups that are directly under `path`, which is empty or ends in a slash.
    fn children(&self, path: &str) -> (impl Iterator<Item = (&str, &Dataset)>, Vec<&str>) {
        let all = Vec::from_iter(
            self.0.iter().filter_map(|(name, dataset)| Some((name.strip_prefix(path)?, dataset))),
        );
        let mut groups =
            Vec::from_iter(all.iter().filter_map(|(name, _)| Some(name.split_once('/')?.0)));
        groups.dedup();
        (all.into_iter().filter(|(name, _)| !name.contains('/')), groups)
    }

    /// Adds everything under `path` to a group, recursively.
    fn fill_group(&self, path: &str, mut group: GroupBuilder) -> GroupBuilder {
        let (datasets, groups) = self.children(path);
        datasets.for_each(|(name, dataset)| dataset.write_to(group.create_dataset(name)));
        for name in groups {
            let inner = self.fill_group(&format!("{path}{name}/"), group.create_group(name));
            group.add_group(inner.finish());
        }
        group
    }
}

impl Dataset {
    fn write_to(&self, dataset: &mut DatasetBuilder) {
        match self {
            Self::Float(number) => dataset.with_f64_data(&[*number]),
            Self::Integer(number) => dataset.with_i64_data(&[*number]),
            Self::Text(text) => dataset.with_ascii_strings(&[text]).unwrap(),
            Self::Texts(texts) => dataset.with_ascii_strings(texts).unwrap(),
            Self::F32Array(numbers, shape) => dataset.with_f32_data(numbers).with_shape(shape),
            Self::F64Array(numbers, shape) => dataset.with_f64_data(numbers).with_shape(shape),
        };
    }
}
