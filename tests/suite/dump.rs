//! Writes dumps in the Illinois format. The flow in them is the RIAF, from the manual's formulas and not from its code.

use std::collections::BTreeMap;
use std::f64::consts::{PI, TAU};

use hdf5_pure::{DatasetBuilder, FileBuilder, GroupBuilder};

pub enum Dataset {
    Float(f64),
    Integer(i64),
    Text(&'static str),
    F32Array(Vec<f32>, [u64; 4]),
    F64Array(Vec<f64>, [u64; 4]),
}

/// Its datasets, by their paths.
pub struct Dump(pub BTreeMap<String, Dataset>);

const SPIN: f64 = 0.9;
/// Bardeen, Press and Teukolsky's, for that spin.
const ISCO: f64 = 2.320883;
const PROTON_MASS: f64 = 1.67262192e-24;
const ELECTRON_MASS: f64 = 9.1093837e-28;

/// What both scenes have.
pub const COMMON_SETTINGS: &str =
    "black_hole.mass=4e6 camera.projection=distant camera.theta=140 camera.field=24";
pub const RIAF_SETTINGS: &str =
    "black_hole.spin=0.9 plasma.model=riaf plasma.density=2e7 plasma.field=vertical plasma.beta=5";

/// The same for a dump of it.
pub fn snapshot_settings() -> String {
    let grams = 2e7 * (PROTON_MASS + ELECTRON_MASS) * (4e6 * 1.476625e5f64).powi(3);
    format!("plasma.model=snapshot plasma.mass_unit={grams:e} plasma.r_high=1")
}

/// The density, the internal energy, and the velocity and the field along r, θ and φ.
fn riaf_primitives(r: f64, theta: f64) -> [f64; 8] {
    let (sin, cos) = theta.sin_cos();
    let rho_squared = r * r + (SPIN * cos).powi(2);
    let z = 2.0 * r / rho_squared;
    let (r_phi, phi_phi) = (
        -SPIN * sin * sin * (1.0 + z),
        sin * sin * (rho_squared + (SPIN * sin).powi(2) * (1.0 + z)),
    );
    let dot = |a: [f64; 3], b: [f64; 3]| {
        (1.0 + z) * a[0] * b[0]
            + rho_squared * a[1] * b[1]
            + phi_phi * a[2] * b[2]
            + r_phi * (a[0] * b[2] + a[2] * b[0])
    };
    let outward = z / (1.0 + z).sqrt() * r * r / (r * r + ISCO * ISCO);
    let u = [outward, 0.0, (0.7 * (r + 2.0).sqrt() * sin * sin - r_phi * outward) / phi_phi];

    let density = r.powf(-1.1) * (-0.5 * ((r / 25.0).powi(2) + (3.0 * cos).powi(2))).exp();
    let temperature = 3e11 / 5.92989658e9 * r.powf(-0.84);
    let field = [cos, -sin / r, 0.0];
    let felt = (dot(field, field) + dot(field, u).powi(2)) / ((1.0 + dot(u, u)) * (1.0 + z));
    let strength =
        (density * PROTON_MASS / (PROTON_MASS + ELECTRON_MASS) / (3.0 * 5.0 * r) / felt).sqrt();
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
    /// On an MKS grid, out to r = 100.
    pub fn from_riaf(counts: [u64; 3]) -> Self {
        let (start, [n1, n2, n3]) = ([0.2, 0.0, 0.0], counts);
        let widths = [(100f64.ln() - start[0]) / n1 as f64, 1.0 / n2 as f64, TAU / n3 as f64];
        let mut primitives = Vec::new();
        for (i, j) in (0..n1).flat_map(|i| (0..n2).map(move |j| (i as f64 + 0.5, j as f64 + 0.5))) {
            let (r, x2) = ((start[0] + i * widths[0]).exp(), j * widths[1]);
            let slope = PI * (1.0 + 0.5 * (TAU * x2).cos());
            let (cell, per) = (
                riaf_primitives(r, PI * x2 + 0.25 * (TAU * x2).sin()),
                [1.0, 1.0, r, slope, 1.0, r, slope, 1.0],
            );
            primitives.extend(
                std::array::from_fn::<_, 8, _>(|at| (cell[at] / per[at]) as f32)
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

    pub fn with(mut self, path: &str, datum: Dataset) -> Self {
        self.0.insert(path.into(), datum);
        self
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut file = FileBuilder::new();
        self.children("").0.for_each(|(name, datum)| datum.write_to(file.create_dataset(name)));
        let header = self.fill_group("header/", file.create_group("header"));
        file.add_group(header.finish());
        file.finish().unwrap()
    }

    /// The datasets and the groups that are just under a path.
    fn children(&self, path: &str) -> (impl Iterator<Item = (&str, &Dataset)>, Vec<&str>) {
        let all = Vec::from_iter(
            self.0.iter().filter_map(|(name, datum)| Some((name.strip_prefix(path)?, datum))),
        );
        let mut groups =
            Vec::from_iter(all.iter().filter_map(|(name, _)| Some(name.split_once('/')?.0)));
        groups.dedup();
        (all.into_iter().filter(|(name, _)| !name.contains('/')), groups)
    }

    fn fill_group(&self, path: &str, mut group: GroupBuilder) -> GroupBuilder {
        let (datasets, groups) = self.children(path);
        datasets.for_each(|(name, datum)| datum.write_to(group.create_dataset(name)));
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
            Self::F32Array(numbers, shape) => dataset.with_f32_data(numbers).with_shape(shape),
            Self::F64Array(numbers, shape) => dataset.with_f64_data(numbers).with_shape(shape),
        };
    }
}
