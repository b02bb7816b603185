//! The compiled half of Python's `BlackHole`: radii, the shadow, fans of rays, and the orbits of particles.
//!
//! A *fan* is the family of rays through one observer or lamp, and its `tolerance` is the error allowed in one step of
//! the integrator. Coordinates are Boyer–Lindquist, lengths are in the hole's mass M, and angles are in degrees. The
//! Python half checks each argument's range.

use kerr_render::angle::Degrees;
use kerr_render::camera::{Motion, OnFido};
use kerr_render::geodesic::Worldline;
use kerr_render::kerr::BlackHole;
use kerr_render::trace::{self, Station};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::errors::{Error, Result, scene_error};
use crate::rays::Fan;
use crate::work;

/// A plunge ends at this multiple of the horizon's radius, where its coordinate time and azimuth are still finite.
const HORIZON_CLEARANCE: f64 = 1.0001;

type FlatArray<'py> = Bound<'py, PyArray1<f64>>;

/// A motion's name, or a velocity along r, θ and φ in units of c, relative to the FIDO: the local observer who hovers
/// with no angular momentum.
#[derive(FromPyObject)]
enum MotionArgument {
    Named(String),
    Velocity([f64; 3]),
}

/// A lamp, an observer or a particle at a position, with a motion.
fn station([r, theta, phi]: [f64; 3], motion: MotionArgument) -> Result<Station> {
    let motion = match motion {
        MotionArgument::Velocity(velocity) => Motion::Velocity(OnFido::from_spherical(velocity)),
        MotionArgument::Named(name) => match name.as_str() {
            "fido" => Motion::Fido,
            "static" => Motion::Static,
            "orbit" => Motion::Orbit,
            "free-fall" => Motion::FreeFall,
            _ => {
                return Err(scene_error(
                    r#"`motion` must be "fido", "static", "orbit", "free-fall" or three numbers"#,
                ));
            }
        },
    };
    Ok(Station { r, theta: Degrees(theta), phi: Degrees(phi), motion })
}

/// Rewords the library's error, which speaks of a camera where here there may be a lamp or a particle.
fn impossible_motion(reason: impl ToString) -> Error {
    scene_error(format!(
        "this `r` and `motion` are impossible: {}",
        reason.to_string().replace("the camera", "it")
    ))
}

#[pyclass(frozen, module = "kerr_render._native")]
pub struct Hole(BlackHole);

#[pymethods]
impl Hole {
    #[new]
    fn new(spin: f64) -> Result<Self> {
        BlackHole::new(spin).map(Self).ok_or_else(|| {
            scene_error(format!("`spin` is {spin}, and must be above -1 and below 1"))
        })
    }

    fn spin(&self) -> f64 {
        self.0.spin()
    }

    /// The radii of the outer (event) and the inner (Cauchy) horizon.
    fn horizons(&self) -> (f64, f64) {
        (self.0.outer_horizon(), self.0.inner_horizon())
    }

    fn isco(&self) -> f64 {
        self.0.isco()
    }

    /// The radii of the circular photon orbits toward +φ and toward −φ.
    fn photon_orbits(&self) -> (f64, f64) {
        self.0.photon_orbits().into()
    }

    /// The radius of the static limit at the polar angle `theta`.
    fn ergosphere(&self, theta: f64) -> f64 {
        self.0.ergosphere(theta.to_radians())
    }

    /// The shadow's outline on a distant screen, with x and y interleaved.
    fn shadow<'py>(&self, py: Python<'py>, theta: f64, points: usize) -> FlatArray<'py> {
        py.detach(|| trace::shadow(self.0, Degrees(theta), points).into_flattened())
            .into_pyarray(py)
    }

    /// The rays that reach a distant observer at the polar angle `theta`.
    fn distant_fan(&self, theta: f64, tolerance: f64) -> Result<Fan> {
        trace::Fan::distant(self.0, Degrees(theta), tolerance).map(Fan).map_err(impossible_motion)
    }

    /// The rays that reach an observer at `position` (r, θ, φ), or if `is_emitted` those that a lamp there sends.
    fn near_fan(
        &self,
        position: [f64; 3],
        motion: MotionArgument,
        is_emitted: bool,
        tolerance: f64,
    ) -> Result<Fan> {
        trace::Fan::near(self.0, station(position, motion)?, is_emitted, tolerance)
            .map(Fan)
            .map_err(impossible_motion)
    }

    /// Integrates a particle's geodesic for a `duration` of its proper time. Returns the rows (proper time, t, r, θ,
    /// φ), flattened, and its energy E, angular momentum L and Carter constant Q.
    fn orbit<'py>(
        &self,
        py: Python<'py>,
        position: [f64; 3],
        motion: MotionArgument,
        duration: f64,
        points: usize,
    ) -> Result<(FlatArray<'py>, [f64; 3])> {
        let (hole, start) = (self.0, station(position, motion)?);
        let velocity = start.velocity(hole).map_err(impossible_motion)?;
        // A particle that starts within the clearance still gets to fall half of the way to the horizon.
        let min_radius =
            (HORIZON_CLEARANCE * hole.outer_horizon()).min(start.r.midpoint(hole.outer_horizon()));
        let (rows, constants) = work::run_without_progress(py, || {
            let worldline =
                Worldline::new(hole, start.r, start.theta, Some(velocity), duration, min_radius)
                    .ok_or_else(|| {
                        scene_error("this `duration` is too long; the limit is some 500 orbits")
                    })?;
            let row = |index: usize| {
                let proper_time = worldline.duration() * index as f64 / (points - 1) as f64;
                let event = worldline.at(proper_time);
                let [time, azimuth] = worldline.boyer_lindquist(&event);
                [proper_time, time, event.r, event.theta.0, start.phi.0 + azimuth.to_degrees()]
            };
            Ok(((0..points).into_par_iter().map(row).collect::<Vec<_>>(), worldline.constants()))
        })?;
        Ok((rows.into_flattened().into_pyarray(py), constants))
    }
}
