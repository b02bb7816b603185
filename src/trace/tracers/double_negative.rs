//! `tracer = "double-negative"`: the paper's own equations, one ray at a time.
//!
//! It is the slow check on the kernels, and so is not one. It serves a camera that is at a finite distance, outside the ergosphere and off the axis.

use std::f64::consts::{FRAC_PI_2, PI};

use super::visitor::store_hit;
use crate::geodesic::hamiltonian::{DELAY, Hamiltonian, P_R, PHI, R, State, THETA};
use crate::geodesic::rk45::{OdeSystem, RkStep};
use crate::geodesic::separated::StartOffsets;
use crate::geodesic::{Classification, Origin, Photon};
use crate::kernel::{Bundle, Index, Vector, math};
use crate::kerr::GasFlow;
use crate::matter::SurfacePoint;
use crate::trace::ray_map::buffers::{MAX_HITS, RayEnd, RayMapBuffers};
use crate::trace::{Optics, RayRequests, Tracer, delay};

/// These equations take many more steps than the separated ones, whose errors add up.
const TOLERANCE_FACTOR: f64 = 1e-3;

/// See the same limit in the `kerr` tracer.
const MAX_STEPS: usize = 200_000;

pub fn trace(tracer: &Tracer, aims: &RayRequests, map: &mut RayMapBuffers) {
    let optics = tracer.optics;
    let offsets = delay::boyer_lindquist_offsets(optics, tracer.delay_convention);
    for aim in (0..aims.queue.len()).map(|index| aims.queue.host_get(index)) {
        let photon = optics.camera.photon(aims.view::<f64>(optics, aim.point));
        let from_sky = Classification::of(&photon).reason.origin() == Origin::Sky;
        if from_sky || optics.disk.is_some() {
            let mut crossings = Vec::new();
            let direction =
                Vector(integrate_ray(optics, &photon, offsets, from_sky, &mut crossings));
            for (order, &at) in crossings.iter().enumerate() {
                store_hit(map, Index(aim.slot), order as f64, true, at);
            }
            let sky =
                RayEnd { direction, shift: 1.0 / photon.energy, hit_count: 0.0, step_count: 0.0 };
            let end = sky.if_else(from_sky, RayEnd::filled(0.0));
            map.ends
                .host_set(aim.slot as usize, RayEnd { hit_count: crossings.len() as f64, ..end });
        }
    }
}

/// Follows one ray to its end, notes its crossings, and returns its direction on the sky.
fn integrate_ray(
    optics: &Optics,
    photon: &Photon,
    offsets: StartOffsets,
    from_sky: bool,
    crossings: &mut Vec<SurfacePoint>,
) -> [f64; 3] {
    let (ray, mut y) = Hamiltonian::new(photon);

    (y[PHI], y[DELAY]) = (offsets.azimuth, offsets.delay);
    let floor = match optics.disk {
        Some(disk) if !from_sky => disk.inner,
        _ => photon.hole.outer_horizon() * (1.0 + 1e-6),
    };
    // The bending that is left beyond r is of order b/r², and b is at most about the camera's r.
    let far = (1e5 * y[R]).max(optics.disk.map_or(0.0, |disk| disk.outer));
    let strictness = TOLERANCE_FACTOR * photon.classify().critical_margin;
    let angle = 1.0 / (optics.tolerance * strictness).max(1e-15);
    let lever = 1.0 + photon.j().abs().sqrt() / photon.energy;
    let in_plane = photon.at_camera.cos_theta == 0.0 && photon.at_camera.p_theta == 0.0;

    let mut slope = ray.derivative(&y);
    let mut size = 0.01 * y[R];
    for _ in 0..MAX_STEPS {
        let step: RkStep<f64, 6> = RkStep::attempt(&ray, &y, &slope, size);
        let error = step.squared_error(&[
            angle / y[R],
            angle,
            angle,
            angle / (1.0 + y[P_R].abs()),
            angle / lever,
        ]);
        // Far out the error is small for any step, and a long one could jump over the hole.
        size = step.next_size(error).min(0.5 * y[R]);
        if error <= 1.0 {
            if let Some(fraction) =
                crossing_fraction(&step).filter(|_| optics.disk.is_some() && !in_plane)
            {
                crossings.push(surface_point(optics, photon, &step.at(fraction)));
            }
            (y, slope) = (step.end, *step.end_derivative());
            if y[R] > far || y[R] < floor && slope[R] < 0.0 {
                break;
            }
        }
    }
    crossings.truncate(MAX_HITS as usize);
    ray.sky_direction(&y)
}

/// Where in a step θ passes an odd multiple of 90°. A ray through the pole takes θ out of 0 to π.
fn crossing_fraction(step: &RkStep<f64, 6>) -> Option<f64> {
    let (before, after) = (step.start[THETA], step.end[THETA]);
    let plane = (before / PI).floor() * PI + FRAC_PI_2;
    let crosses = before < plane && plane <= after || after <= plane && plane < before;
    crosses.then(|| step.interpolant(THETA).solve(plane))
}

fn surface_point(optics: &Optics, photon: &Photon, y: &State) -> SurfacePoint {
    let u = 1.0 / y[R];
    let du = photon.hole.scaled_delta(u) * y[P_R] * photon.energy;
    let phi = if y[THETA].sin() < 0.0 { y[PHI] + PI } else { y[PHI] };
    let shift = GasFlow::new(photon.hole).shift(photon.energy, photon.momentum, u, du);
    let delay = if optics.timed { y[DELAY] } else { 0.0 };
    SurfacePoint { r: y[R], phi: math::principal_angle(phi), shift, delay }
}
