//! The keys of `[plasma]` in a scene's TOML file: matter that is rendered in physical units, as a radio telescope sees
//! it. A RIAF is a radiatively inefficient accretion flow, and a snapshot is one dump of a GRMHD simulation.
//!
//! `table!` makes a struct of lines `key: Type = default`. Lengths are in M, the hole's mass. A *distant* camera is at
//! infinity. A `Fit` is a target flux, with the dump, frequency and direction of view that must give it.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::matter::{Field, Fit};

table! {
    Plasma {
        /// The model of the plasma's distribution and emission.
        model: Model = Model::Gaussian,
        /// The observed frequency, in hertz.
        #[schemars(range(min = 1, max = 1e24))]
        frequency: f64 = 230e9,
        /// The full width at half maximum of the telescope's Gaussian beam, which blurs the image, in microarcseconds.
        #[schemars(range(min = 0, max = 1e9))]
        beam: f64 = 0.0,
        /// The standard deviation of the Gaussian density profile: in r, or from a hot spot's center. By default it is
        /// 10, or 25 for a RIAF, or 1 for a hot spot. Only a hot spot can have less than 1.
        #[schemars(range(min = 0.1, max = 1000))]
        radius: Option<f64> = None,
        /// The flattening h toward the equator: the density goes as exp(−½ (h cosθ)²). By default it is 0, or 3 for a
        /// RIAF.
        #[schemars(range(min = 0, max = 1000))]
        flattening: Option<f64> = None,
        /// How fast the plasma orbits: at 1 it is nearly Keplerian, and at 0 it has no angular momentum. By default it
        /// is 0, or 0.7 for a RIAF.
        #[schemars(range(min = -2, max = 2))]
        rotation: Option<f64> = None,
        /// The geometry of the magnetic field. By default it is `"spiral"` for a RIAF, and a hot spot has no field.
        field: Option<Field> = None,
        /// For a Gaussian or a hot spot: the frequency ν_p at which `emissivity` and `absorption` are given, in hertz.
        #[schemars(range(min = 1, max = 1e24))]
        reference_frequency: f64 = 230e9,
        /// For a Gaussian or a hot spot: the emissivity C at the center and at ν_p, in erg/s/cm³/Hz/sr.
        #[schemars(range(min = 0, max = 1))]
        emissivity: f64 = 3e-18,
        /// For a Gaussian or a hot spot: the absorption A, which is the absorption coefficient over the emissivity, at
        /// ν_p and in cgs units.
        #[schemars(range(min = 0, max = 1e20))]
        absorption: f64 = 0.0,
        /// For a Gaussian or a hot spot: the spectral index α. The emissivity goes as ν^−α.
        #[schemars(range(min = -3, max = 10))]
        spectral_index: f64 = 0.0,
        /// For a hot spot: the radius of its circular orbit. The spot is at φ = 0 at time 0.
        #[schemars(range(min = 1, max = 1000))]
        orbit: f64 = 9.0,
        /// For a RIAF: the number of electrons per cm³ at r = 1.
        #[schemars(range(min = 0, max = 1e20))]
        density: f64 = 1e7,
        /// For a RIAF: the density goes as r^−density_index.
        #[schemars(range(min = -2, max = 5))]
        density_index: f64 = 1.1,
        /// For a RIAF: the electron temperature at r = 1, in kelvin.
        #[schemars(range(min = 1e7, max = 1e14))]
        temperature: f64 = 3e11,
        /// For a RIAF: the temperature goes as r^−temperature_index.
        #[schemars(range(min = 0, max = 3))]
        temperature_index: f64 = 0.84,
        /// For a RIAF: the plasma β, which is the ion pressure over the magnetic pressure.
        #[schemars(range(min = 1e-3, max = 1e6))]
        beta: f64 = 10.0,
        /// For a snapshot: a GRMHD dump in the Illinois HDF5 format, which also gives the spin. A name such as
        /// `"dump_########.h5"` makes an animation of all the files that are numbered so.
        file: Option<PathBuf> = None,
        /// For a snapshot: the simulation's unit of mass, in grams. Give either this or `flux`.
        #[schemars(range(min = 1, max = 1e45))]
        mass_unit: Option<f64> = None,
        /// For a snapshot: the total flux, in janskys, to which the mass unit is fitted at the start of an animation.
        /// If the camera is not distant, it is the flux as seen from the spin axis.
        #[schemars(range(min = 1e-30, max = 1e30))]
        flux: Option<f64> = None,
        /// For a snapshot: R_low, the ion temperature over the electron temperature where the magnetic pressure exceeds
        /// the gas pressure.
        #[schemars(range(min = 0, max = 1e4))]
        r_low: f64 = 1.0,
        /// For a snapshot: R_high, the ion temperature over the electron temperature where the gas pressure exceeds the
        /// magnetic pressure.
        #[schemars(range(min = 0, max = 1e4))]
        r_high: f64 = 40.0,
        /// For a snapshot: gas whose magnetization σ exceeds this is left out.
        #[schemars(range(min = 0, max = 1e15))]
        sigma_cut: f64 = 1.0,
        /// Not a scene key. The conditions under which an animation fits the mass unit at time 0, which its later
        /// frames keep.
        #[serde(skip)]
        fit: Option<Fit> = None,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Model {
    /// The Gaussian cloud of Gold et al. (2020), whose spectrum is a power law.
    Gaussian,
    /// An analytic radiatively inefficient accretion flow (RIAF), with polarized synchrotron emission.
    Riaf,
    /// A Gaussian blob on a circular orbit, whose spectrum is a power law.
    HotSpot,
    /// A GRMHD simulation from a `file`, with polarized synchrotron emission.
    Snapshot,
}

impl Plasma {
    /// The values of `radius`, `flattening` and `rotation`, with the model's defaults filled in.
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
