//! A black hole's radii, its shadow and its orbits.

use kerr_render::angle::Degrees;
use kerr_render::camera::{Motion, OnFido};
use kerr_render::geodesic::Worldline;
use kerr_render::kerr::BlackHole;
use kerr_render::trace::{self, Station};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::errors::{Result, refusal};
use crate::rays::Fan;
use crate::work;

/// An orbit ends at this multiple of the horizon's radius, where its time and azimuth are still finite.
const CLEARANCE: f64 = 1.0001;

type Numbers<'py> = Bound<'py, PyArray1<f64>>;

/// A motion's name, or a velocity past the FIDO along r, θ and φ.
#[derive(FromPyObject)]
enum Moving {
    Named(String),
    Velocity([f64; 3]),
}

fn station([r, theta, phi]: [f64; 3], motion: Moving) -> Result<Station> {
    let motion = match motion {
        Moving::Velocity(velocity) => Motion::Velocity(OnFido::from_spherical(velocity)),
        Moving::Named(name) => match name.as_str() {
            "fido" => Motion::Fido,
            "static" => Motion::Static,
            "orbit" => Motion::Orbit,
            "free-fall" => Motion::FreeFall,
            _ => {
                return Err(refusal(
                    r#"`motion` must be "fido", "static", "orbit", "free-fall" or three numbers"#,
                ));
            }
        },
    };
    Ok(Station { r, theta: Degrees(theta), phi: Degrees(phi), motion })
}

/// The library speaks of a camera, which here may be a lamp or a particle.
fn impossible(reason: impl ToString) -> crate::errors::Raised {
    refusal(format!(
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
        BlackHole::new(spin)
            .map(Self)
            .ok_or_else(|| refusal(format!("`spin` is {spin}, and must be above -1 and below 1")))
    }

    fn spin(&self) -> f64 {
        self.0.spin()
    }

    fn horizons(&self) -> (f64, f64) {
        (self.0.outer_horizon(), self.0.inner_horizon())
    }

    fn isco(&self) -> f64 {
        self.0.isco()
    }

    fn photon_orbits(&self) -> (f64, f64) {
        self.0.photon_orbits().into()
    }

    fn ergosphere(&self, theta: f64) -> f64 {
        self.0.ergosphere(theta.to_radians())
    }

    fn shadow<'py>(&self, py: Python<'py>, theta: f64, points: usize) -> Numbers<'py> {
        py.detach(|| trace::shadow(self.0, Degrees(theta), points).into_flattened())
            .into_pyarray(py)
    }

    fn distant(&self, theta: f64, tolerance: f64) -> Result<Fan> {
        trace::Fan::distant(self.0, Degrees(theta), tolerance).map(Fan).map_err(impossible)
    }

    fn near(
        &self,
        place: [f64; 3],
        motion: Moving,
        is_emitted: bool,
        tolerance: f64,
    ) -> Result<Fan> {
        trace::Fan::near(self.0, station(place, motion)?, is_emitted, tolerance)
            .map(Fan)
            .map_err(impossible)
    }

    /// For each point its proper time, t, r, θ and φ; and the constants of motion.
    fn orbit<'py>(
        &self,
        py: Python<'py>,
        place: [f64; 3],
        motion: Moving,
        duration: f64,
        points: usize,
    ) -> Result<(Numbers<'py>, [f64; 3])> {
        let (hole, start) = (self.0, station(place, motion)?);
        let velocity = start.velocity(hole).map_err(impossible)?;
        let floor = (CLEARANCE * hole.outer_horizon()).min(start.r.midpoint(hole.outer_horizon()));
        let (rows, constants) = work::briefly(py, || {
            let line = Worldline::new(hole, start.r, start.theta, Some(velocity), duration, floor)
                .ok_or_else(|| {
                    refusal("this `duration` is too long; the limit is some 500 orbits")
                })?;
            let row = |index: usize| {
                let proper_time = line.duration() * index as f64 / (points - 1) as f64;
                let event = line.at(proper_time);
                let [time, azimuth] = line.boyer_lindquist(&event);
                [proper_time, time, event.r, event.theta.0, start.phi.0 + azimuth.to_degrees()]
            };
            Ok(((0..points).into_par_iter().map(row).collect::<Vec<_>>(), line.constants()))
        })?;
        Ok((rows.into_flattened().into_pyarray(py), constants))
    }
}
