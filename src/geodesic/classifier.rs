//! The test by James et al. 2015 (A.5, A.6) of whether a ray came from the sky or from the horizon, in the paper's own
//! quantities. The formulas are rearranged so that they also hold without spin.
//!
//! A *trapped* ray is one on a spherical photon orbit, at constant r. This test explains single rays and serves the
//! slow reference tracer. Pictures use the equivalent [`Photon::origin`]. Lengths are in units of the hole's mass M.
//! The hole's spin is a, and a photon's `momentum` is its axial angular momentum L.

use std::fmt;

use super::{Origin, Photon};

/// Why a ray has its [`Origin`]. The symbols are the fields of [`Classification`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// b1 < b < b2 and q < q0, so the ray has no radial turning point, and it arrives moving outward.
    NeverTurnsAndRises,
    /// b1 < b < b2 and q < q0, so the ray has no radial turning point, and it arrives moving inward.
    NeverTurnsAndFalls,
    /// The ray has radial turning points, and the camera is at or above the upper one.
    AboveBarrier,
    /// The ray has radial turning points, and the camera is below the upper one.
    BelowBarrier,
    /// The ray's energy at infinity is not positive.
    NegativeEnergy,
    /// The ray reaches a camera inside the horizon without having crossed that horizon.
    NeverOutside,
}

impl Reason {
    /// The origin that follows from this reason.
    pub fn origin(self) -> Origin {
        match self {
            Self::NeverTurnsAndFalls | Self::AboveBarrier => Origin::Sky,
            _ => Origin::Horizon,
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::NeverTurnsAndRises => {
                "b1 < b < b2 and q < q0, so the ray never turns, and it arrives moving outward"
            }
            Self::NeverTurnsAndFalls => {
                "b1 < b < b2 and q < q0, so the ray never turns, and it arrives moving inward"
            }
            Self::AboveBarrier => "the ray has turning points, and the camera is above them",
            Self::BelowBarrier => "the ray has turning points, and the camera is below them",
            Self::NegativeEnergy => "the ray's energy is not positive, so it was never far away",
            Self::NeverOutside => "2 r+ E - a L is not positive, so the ray was never outside",
        })
    }
}

/// The quantities of James et al. 2015 for one ray, and the origin that they imply.
///
/// ```
/// use kerr_render::camera::{Camera, Placement, Projection};
/// use kerr_render::geodesic::{Classification, Origin};
/// use kerr_render::{kerr::BlackHole, raster::Size};
///
/// // Without spin the shadow's radius is √27 = 5.196, and here a pixel is 1 M wide.
/// let telescope = Placement { projection: Projection::Distant(1.0), ..Placement::default() };
/// let camera = Camera::new(BlackHole::new(0.0).unwrap(), telescope)?;
/// let at = |b| Classification::of(&camera.photon_at(Size { width: 1, height: 1 }, [b, 0.0]));
/// assert_eq!(at(5.19).reason.origin(), Origin::Horizon);
/// assert_eq!(at(5.20).reason.origin(), Origin::Sky);
/// # Ok::<(), kerr_render::camera::Impossible>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Classification {
    /// The axial angular momentum over the energy, L/E.
    pub b: f64,
    /// The Carter constant over the energy squared, Q/E².
    pub q: f64,
    /// The radius of the circular photon orbit toward +φ.
    pub r1: f64,
    /// The radius of the circular photon orbit toward −φ.
    pub r2: f64,
    /// The least b of a trapped ray.
    pub b1: f64,
    /// The greatest b of a trapped ray.
    pub b2: f64,
    /// The radius of the trapped ray with this b, if b1 < b < b2.
    pub r0: Option<f64>,
    /// The q of the trapped ray with this b, if b1 < b < b2.
    pub q0: Option<f64>,
    /// The radii outside the horizon where the radial potential R(r) is 0, lowest first.
    pub turning_points: Vec<f64>,
    /// Why the ray has its origin, which [`Reason::origin`] gives.
    pub reason: Reason,
}

impl Classification {
    /// Classifies a photon.
    pub fn of(photon: &Photon) -> Self {
        let (hole, energy) = (photon.hole, photon.energy);
        let (a, horizon) = (hole.spin(), hole.outer_horizon());
        let b = photon.momentum / energy;
        let q = photon.carter / (energy * energy);
        let [r1, r2] = hole.photon_orbits();
        let b1 = -a - 6.0 * (a.acos() / 3.0).cos();
        let b2 = -a + 6.0 * ((-a).acos() / 3.0).cos();
        let r0 = (b1 < b && b < b2).then(|| trapped_radius(a, b));
        let q0 = r0.map(|r0| {
            let delta = hole.metric(r0, 0.0).delta;
            4.0 * r0 * r0 * delta / (r0 - 1.0).powi(2) - (b - a).powi(2)
        });
        let turning_points = photon.turning_points();

        // `u` is 1/r, and `du` is its rate as the ray is traced backward: positive for a photon that arrives rising.
        let r = 1.0 / photon.at_camera.u;
        let reason = if r <= horizon && 2.0 * horizon * energy <= a * photon.momentum {
            Reason::NeverOutside
        } else if energy <= 0.0 {
            Reason::NegativeEnergy
        } else if q0.is_some_and(|q0| q < q0) {
            let rises = photon.at_camera.du > 0.0;
            if rises { Reason::NeverTurnsAndRises } else { Reason::NeverTurnsAndFalls }
        } else if r > turning_points.iter().sum::<f64>() / 2.0 {
            // The camera cannot be between the turning points, so their midpoint decides, safely from rounding.
            Reason::AboveBarrier
        } else {
            Reason::BelowBarrier
        };
        Self { b, q, r1, r2, b1, b2, r0, q0, turning_points, reason }
    }
}

/// The radius r0 of the trapped ray with this `b`: the largest root of r³ − 3r² + (a² + ab) r + a² − ab.
fn trapped_radius(a: f64, b: f64) -> f64 {
    // With x = r − 1 the cubic is x³ − 3mx − 2c. Three real roots take the trigonometric form, and one takes Cardano's.
    let m = (3.0 - a * a - a * b) / 3.0;
    let c = 1.0 - a * a;
    let root = (c * c - m.powi(3)).sqrt();
    if root.is_nan() {
        1.0 + 2.0 * m.sqrt() * ((c / m.powf(1.5)).min(1.0).acos() / 3.0).cos()
    } else {
        1.0 + (c + root).cbrt() + m / (c + root).cbrt()
    }
}
