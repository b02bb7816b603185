//! Validates `[plasma]` and builds the [`Plasma`] of its model: a Gaussian cloud, an orbiting hot spot, a radiatively
//! inefficient accretion flow (RIAF), or a snapshot (a *dump*) of a GRMHD simulation. Lengths are in M, the hole's
//! mass.
//!
//! `radius` is the standard deviation of the density, `flattening` squeezes it toward the equator, and `rotation` runs
//! from 0 (no angular momentum) to 1 (nearly Keplerian). `orbit` is a hot spot's orbital radius, `field` is the
//! magnetic field's geometry, `beta` is gas pressure over magnetic pressure, and each `_index` is a power law's
//! exponent.

use std::path::Path;

use crate::angle::Degrees;
use crate::kerr::BlackHole;
use crate::matter::{
    Field, Fit, Gaussian, Heating, HotSpot, Model, Plasma, PowerLaw, Riaf, Scale, Snapshot,
};
use crate::scene::Problem;
use crate::scene::settings::{self, Projection, Settings};

const MICROARCSECONDS_PER_DEGREE: f64 = 3.6e9;
/// The greatest ratio of a hot spot's orbital radius to its size. The work of resolving the spot grows as its square.
const MAX_ORBIT_IN_SPOT_RADII: f64 = 100.0;
/// The greatest flattening of a RIAF. The work of resolving the flow grows as its square.
const MAX_RIAF_FLATTENING: f64 = 20.0;

/// Builds the plasma from `given`, the `[plasma]` table of `settings`. A dump's path is relative to `folder`.
pub fn plasma(
    given: &settings::Plasma,
    settings: &Settings,
    hole: BlackHole,
    folder: &Path,
) -> Result<Plasma, Problem> {
    let &settings::Plasma {
        reference_frequency,
        emissivity,
        absorption,
        spectral_index,
        orbit,
        field,
        ..
    } = given;
    let &settings::Plasma { density, density_index, temperature, temperature_index, beta, .. } =
        given;
    let light = PowerLaw { reference_frequency, emissivity, absorption, spectral_index };
    let [radius, flattening, rotation] = given.shape();
    let model = match given.model {
        settings::Model::Snapshot => Model::Snapshot(snapshot(given, &settings.camera, folder)?),
        // The first photon orbit is the one toward +φ, the way that the spot goes.
        settings::Model::HotSpot if orbit <= hole.photon_orbits()[0] => {
            let message = format!(
                "`plasma.orbit` must be outside the orbit of light, at r = {:.4}",
                hole.photon_orbits()[0]
            );
            return Err(Problem::new("plasma.orbit", message)
                .help(format!("orbits are stable from r = {:.4}", hole.isco())));
        }
        settings::Model::HotSpot if orbit > MAX_ORBIT_IN_SPOT_RADII * radius => {
            let message = format!(
                "a hot spot on this orbit needs a `plasma.radius` of at least {}",
                orbit / MAX_ORBIT_IN_SPOT_RADII
            );
            return Err(Problem::new("plasma.radius", message));
        }
        settings::Model::Riaf if flattening > MAX_RIAF_FLATTENING => {
            let message = format!(
                "a RIAF is thick, and its `plasma.flattening` is at most {MAX_RIAF_FLATTENING}"
            );
            return Err(Problem::new("plasma.flattening", message));
        }
        settings::Model::HotSpot => Model::HotSpot(HotSpot { light, orbit, radius, field }),
        _ if radius < 1.0 => {
            return Err(Problem::new(
                "plasma.radius",
                "`plasma.radius` must be at least 1, except for a hot spot",
            ));
        }
        settings::Model::Gaussian => {
            Model::Gaussian(Gaussian { light, radius, flattening, rotation })
        }
        settings::Model::Riaf => {
            let field = field.unwrap_or(Field::Spiral);
            Model::Riaf(Riaf {
                density,
                density_index,
                temperature,
                temperature_index,
                beta,
                field,
                radius,
                flattening,
                rotation,
            })
        }
    };
    Ok(Plasma {
        mass: settings.black_hole.mass,
        distance: settings.black_hole.distance,
        frequency: given.frequency,
        // The full width at half maximum of the telescope's Gaussian blur.
        beam: Degrees(given.beam / MICROARCSECONDS_PER_DEGREE).radians(),
        model,
    })
}

/// Builds a GRMHD snapshot. A simulation has no scale of density, so exactly one of `mass_unit` and `flux` must set it:
/// `flux` by a `Fit`, the flux density that one view must have.
fn snapshot(
    given: &settings::Plasma,
    camera: &settings::Camera,
    folder: &Path,
) -> Result<Snapshot, Problem> {
    let no_file =
        || Problem::new("plasma.model", "a snapshot needs `plasma.file`, which names a dump");
    let file = folder.join(given.file.as_ref().ok_or_else(no_file)?);
    let scale = match (given.mass_unit, given.flux) {
        (Some(grams), None) => Scale::MassUnit(grams),
        (None, Some(janskys)) => {
            // The flux is that of a distant observer: the camera if it is distant, and otherwise one on the axis.
            let observer_angles = if camera.projection == Projection::Distant {
                [camera.theta, camera.phi]
            } else {
                [0.0; 2]
            };
            let [theta, phi] = observer_angles.map(Degrees);
            let new_fit =
                || Fit { janskys, file: file.clone(), frequency: given.frequency, theta, phi };
            // An animation passes on the fit of its first frame, so that the mass unit does not follow the camera.
            Scale::Fitted(Fit { janskys, ..given.fit.clone().unwrap_or_else(new_fit) })
        }
        (None, None) => {
            return Err(Problem::new("plasma.model", "a snapshot needs `plasma.flux` or `plasma.mass_unit`, which say how much gas it has")
                .help("flux = 0.5 fits the mass unit to that many janskys"));
        }
        (Some(_), Some(_)) => {
            return Err(Problem::new(
                "plasma.flux",
                "`plasma.flux` fits the mass unit, and `plasma.mass_unit` gives it",
            )
            .help("remove one of the two"));
        }
    };
    Ok(Snapshot {
        file,
        // The ion-to-electron temperature ratios of the R–β model, and the magnetization above which gas is left out.
        heating: Heating { low: given.r_low, high: given.r_high },
        sigma_cut: given.sigma_cut,
        scale,
    })
}
