//! `tracer = "double-negative"`: the Hamiltonian ray equations of James et al. 2015 (A.15), from the renderer of the
//! studio Double Negative.
//!
//! This is the slow reference that the fast tracer is checked against, so it is plain `f64` code that takes one ray at
//! a time. The camera must be at a finite distance, outside the ergosphere and off the axis. A *delay* is how long ago
//! the light left a point, and a `shift` is the frequency ratio g, seen over emitted. `optics` are the settings of
//! tracing. A photon's `momentum` is its angular momentum L, and Q is its Carter constant.

use std::f64::consts::{FRAC_PI_2, PI};

use super::visitor::store_hit;
use crate::geodesic::hamiltonian::{DELAY, Hamiltonian, P_R, PHI, R, State, THETA};
use crate::geodesic::rk45::{OdeSystem, RkStep};
use crate::geodesic::separated::StartOffsets;
use crate::geodesic::{Classification, Origin, Photon};
use crate::kernel::{Bundle as _, Index, Vector, math};
use crate::kerr::GasFlow;
use crate::matter::SurfacePoint;
use crate::trace::ray_map::buffers::{MAX_HITS, RayEnd, RayMapBuffers};
use crate::trace::{Optics, RayRequests, Tracer, delay};

/// The factor on the scene's tolerance. These equations take many more steps than the separated ones of the default
/// tracer, and the errors of those steps add up.
const TOLERANCE_FACTOR: f64 = 1e-3;

/// Only a ray that stays on the photon shell to the last bit takes this many steps.
const MAX_STEPS: usize = 200_000;

/// Traces `requests`, and stores each result in the buffers of `map` at the request's index, `slot`.
pub fn trace(tracer: &Tracer, requests: &RayRequests, map: &mut RayMapBuffers) {
    let optics = tracer.optics;
    let offsets = delay::boyer_lindquist_offsets(optics, tracer.delay_convention);
    for request in (0..requests.queue.len()).map(|index| requests.queue.host_get(index)) {
        let photon = optics.camera.photon(requests.view::<f64>(optics, request.point));
        let from_sky = Classification::of(&photon).reason.origin() == Origin::Sky;
        if from_sky || optics.disk.is_some() {
            let mut crossings = Vec::new();
            let direction =
                Vector(integrate_ray(optics, &photon, offsets, from_sky, &mut crossings));
            for (order, &point) in crossings.iter().enumerate() {
                let is_kept = true;
                store_hit(map, Index(request.slot), order as f64, is_kept, point);
            }
            let sky =
                RayEnd { direction, shift: 1.0 / photon.energy, hit_count: 0.0, step_count: 0.0 };
            let end = sky.if_else(from_sky, RayEnd::filled(0.0));
            map.ends.host_set(
                request.slot as usize,
                RayEnd { hit_count: crossings.len() as f64, ..end },
            );
        }
    }
}

/// Integrates one ray to its end, and adds its crossings of the equatorial plane to `crossings`. Returns its direction
/// on the sky, which has no meaning unless it is `from_sky`. `offsets` are the azimuth and the delay at the camera.
fn integrate_ray(
    optics: &Optics,
    photon: &Photon,
    offsets: StartOffsets,
    from_sky: bool,
    crossings: &mut Vec<SurfacePoint>,
) -> [f64; 3] {
    let (equations, mut y) = Hamiltonian::new(photon);

    (y[PHI], y[DELAY]) = (offsets.azimuth, offsets.delay);
    let min_r = match optics.disk {
        Some(disk) if !from_sky => disk.inner,
        _ => photon.hole.outer_horizon() * (1.0 + 1e-6),
    };
    // The bending that is left beyond r is of order b/r², and the impact parameter b is at most about the camera's r.
    let max_r = (1e5 * y[R]).max(optics.disk.map_or(0.0, |disk| disk.outer));
    // The margin falls from 1 to 0 toward the shadow's edge, and errors grow as its inverse.
    let tolerance_factor = TOLERANCE_FACTOR * photon.classify().critical_margin;
    let weight = 1.0 / (optics.tolerance * tolerance_factor).max(1e-15);
    // J = Q + L² is about the square of the total angular momentum.
    let p_theta_scale = 1.0 + photon.j().abs().sqrt() / photon.energy;
    let in_plane = photon.at_camera.cos_theta == 0.0 && photon.at_camera.p_theta == 0.0;

    let mut derivative = equations.derivative(&y);
    let mut size = 0.01 * y[R];
    for _ in 0..MAX_STEPS {
        let step: RkStep<f64, 6> = RkStep::attempt(&equations, &y, &derivative, size);
        // The weights are those of r, θ, φ, p_r and p_θ.
        let error = step.squared_error(&[
            weight / y[R],
            weight,
            weight,
            weight / (1.0 + y[P_R].abs()),
            weight / p_theta_scale,
        ]);
        // Far out the error is small for any step, and a long one could jump over the hole.
        size = step.next_size(error).min(0.5 * y[R]);
        if error <= 1.0 {
            if let Some(fraction) =
                crossing_fraction(&step).filter(|_| optics.disk.is_some() && !in_plane)
            {
                crossings.push(surface_point(optics, photon, &step.at(fraction)));
            }
            (y, derivative) = (step.end, *step.end_derivative());
            if y[R] > max_r || y[R] < min_r && derivative[R] < 0.0 {
                break;
            }
        }
    }
    crossings.truncate(MAX_HITS as usize);
    equations.sky_direction(&y)
}

/// The fraction of a step at which it crosses the equatorial plane, if it does. That is at any odd multiple of 90°,
/// since a ray through a pole takes θ out of the range from 0 to π.
fn crossing_fraction(step: &RkStep<f64, 6>) -> Option<f64> {
    let (before, after) = (step.start[THETA], step.end[THETA]);
    let plane = (before / PI).floor() * PI + FRAC_PI_2;
    let crosses = before < plane && plane <= after || after <= plane && plane < before;
    crosses.then(|| step.interpolant(THETA).solve(plane))
}

/// The hit at a state `y` in the equatorial plane.
fn surface_point(optics: &Optics, photon: &Photon, y: &State) -> SurfacePoint {
    let u = 1.0 / y[R];
    // The rate of u in backward Mino time. `scaled_delta` is Δ/r².
    let du = photon.hole.scaled_delta(u) * y[P_R] * photon.energy;
    let phi = if y[THETA].sin() < 0.0 { y[PHI] + PI } else { y[PHI] };
    let shift = GasFlow::new(photon.hole).shift(photon.energy, photon.momentum, u, du);
    let delay = if optics.timed { y[DELAY] } else { 0.0 };
    SurfacePoint { r: y[R], phi: math::principal_angle(phi), shift, delay }
}
