//! The keys of `[plasma]`.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::matter::{Field, Fit};

table! {
    Plasma {
        /// Where it is, and how it shines.
        model: Model = Model::Gaussian,
        /// The observed frequency, in hertz.
        #[schemars(range(min = 1, max = 1e24))]
        frequency: f64 = 230e9,
        /// The full width at half maximum of a telescope's Gaussian beam, in microarcseconds.
        #[schemars(range(min = 0, max = 1e9))]
        beam: f64 = 0.0,
        /// The standard deviation of its density: in r, or from a hot spot's center. By default it is 10, or 25 for a RIAF,
        /// or 1 for a hot spot. Only that can have less than 1.
        #[schemars(range(min = 0.1, max = 1000))]
        radius: Option<f64> = None,
        /// The flattening h. The density goes as exp(−½ (h cosθ)²). By default it is 0, or 3 for a RIAF.
        #[schemars(range(min = 0, max = 1000))]
        flattening: Option<f64> = None,
        /// At 1 the plasma is nearly Keplerian, and at 0 it has no angular momentum. By default it is 0, or 0.7 for a RIAF.
        #[schemars(range(min = -2, max = 2))]
        rotation: Option<f64> = None,
        /// The shape of a magnetic field. By default a RIAF's is `"spiral"`, and a hot spot has none.
        field: Option<Field> = None,
        /// For a Gaussian or a hot spot: the frequency ν_p at which `emissivity` and `absorption` are given, in hertz.
        #[schemars(range(min = 1, max = 1e24))]
        reference_frequency: f64 = 230e9,
        /// The emissivity C at the center and at ν_p, in erg/s/cm³/Hz/sr.
        #[schemars(range(min = 0, max = 1))]
        emissivity: f64 = 3e-18,
        /// The absorption A: the absorption coefficient over the emissivity, at ν_p and in cgs.
        #[schemars(range(min = 0, max = 1e20))]
        absorption: f64 = 0.0,
        /// The index α. The emissivity goes as ν^−α.
        #[schemars(range(min = -3, max = 10))]
        spectral_index: f64 = 0.0,
        /// The radius of a hot spot's circular orbit. It is at φ = 0 at time 0.
        #[schemars(range(min = 1, max = 1000))]
        orbit: f64 = 9.0,
        /// For a RIAF: the electrons in a cm³, at r = 1.
        #[schemars(range(min = 0, max = 1e20))]
        density: f64 = 1e7,
        /// That goes as r to minus this power.
        #[schemars(range(min = -2, max = 5))]
        density_index: f64 = 1.1,
        /// Their temperature in kelvin, at r = 1.
        #[schemars(range(min = 1e7, max = 1e14))]
        temperature: f64 = 3e11,
        /// That goes as r to minus this power.
        #[schemars(range(min = 0, max = 3))]
        temperature_index: f64 = 0.84,
        /// The ions' pressure over the field's.
        #[schemars(range(min = 1e-3, max = 1e6))]
        beta: f64 = 10.0,
        /// For a snapshot: a GRMHD dump in the Illinois HDF5 format, which also gives the spin. A name such as
        /// `"dump_########.h5"` makes a film of all that are numbered so.
        file: Option<PathBuf> = None,
        /// Its unit of mass, in grams.
        #[schemars(range(min = 1, max = 1e45))]
        mass_unit: Option<f64> = None,
        /// Or the janskys that this unit is fitted to: those of the whole source, at the start of a film. A camera
        /// that is not distant takes them as seen from the axis.
        #[schemars(range(min = 1e-30, max = 1e30))]
        flux: Option<f64> = None,
        /// The ions' temperature over the electrons', where the field's pressure is more than the gas's.
        #[schemars(range(min = 0, max = 1e4))]
        r_low: f64 = 1.0,
        /// The same where it is less.
        #[schemars(range(min = 0, max = 1e4))]
        r_high: f64 = 40.0,
        /// Gas with a greater magnetization σ than this is left out.
        #[schemars(range(min = 0, max = 1e15))]
        sigma_cut: f64 = 1.0,
        /// The fit that a film starts with.
        #[serde(skip)]
        fit: Option<Fit> = None,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Model {
    /// The cloud of Gold et al. (2020), whose spectrum is a power law.
    Gaussian,
    /// An analytic hot flow, with polarized synchrotron light.
    Riaf,
    /// A Gaussian blob on an orbit, whose spectrum is a power law.
    HotSpot,
    /// A simulation from a `file`, with polarized synchrotron light.
    Snapshot,
}

impl Plasma {
    /// Its radius, its flattening and its rotation, whose defaults are its model's.
    pub fn shape(&self) -> [f64; 3] {
        let [radius, flattening, rotation] = match self.model {
            Model::Riaf => [25.0, 3.0, 0.7],
            Model::HotSpot => [1.0, 0.0, 0.0],
            Model::Gaussian | Model::Snapshot => [10.0, 0.0, 0.0],
        };
        [
            self.radius.unwrap_or(radius),
            self.flattening.unwrap_or(flattening),
            self.rotation.unwrap_or(rotation),
        ]
    }
}
