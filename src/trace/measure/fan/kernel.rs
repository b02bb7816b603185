//! The compute kernel that integrates a [`Fan`](super::Fan)'s rays, one ray per SIMD lane (see [`crate::kernel`]).
//! `when!` is a masked `if`, `narrow` rounds to `f32` lanes, and `flag` turns a mask into 1 or 0.
//!
//! A *fan* is a set of rays that share one end, its *origin*, which is *distant* if it is at infinity. A *passage* is a
//! crossing of the equatorial plane, and a *delay* is the light's travel time. In the integrator's state, `U` indexes u
//! = 1/r, and `DU` and `DN_Z` the derivatives of u and of cosθ in backward Mino time.
//!
//! The integrator only runs backward in time. The Kerr metric is unchanged when t and φ are both reversed, so light
//! that is *emitted* from the fan's origin is traced as the received light of that mirror image, and the results are
//! mirrored back.

use std::f64::consts::TAU;

use super::results::{FanRays, FanSkyEnd, Passage};
use crate::geodesic::separated::{
    self, DELAY, DN_Z, DU, RayEquations, STATE_WITH_DELAY, StartOffsets, U,
};
use crate::geodesic::{Photon, PhotonAtCamera};
use crate::kernel::{Item, Number, RayKernel, SoaBuffer, Vector, inlined, math, when};
use crate::kerr::GasFlow;
use crate::matter::{PhotonEvent, qu_rotation_to_screen};
use crate::trace::precision::Tolerance;
use crate::trace::tracers::integration::RayIntegration;
use crate::trace::tracers::visitor::StepAttempt;
use crate::trace::{Optics, RayRequest};

/// The observer or source that all the rays of a fan share.
pub struct FanOrigin {
    /// The settings of tracing: a camera at the origin, and the integrator's tolerance.
    pub optics: Optics,
    /// The azimuth and delay at the origin, for a ray that starts outward and for one that starts inward.
    pub offsets: [StartOffsets; 2],
    /// The motion of the gas in the equatorial plane.
    pub gas: GasFlow,
    /// Whether the light leaves the origin. Otherwise it arrives there.
    pub is_emitted: bool,
}

/// Integrates each requested ray, and stores its plane crossings and its end on the sky.
pub struct TraceFan<'a> {
    origin: &'a FanOrigin,
    /// Each request's `point` holds the two numbers that select a ray, and its `slot` is the ray's index.
    queue: &'a SoaBuffer<RayRequest>,
    results: &'a mut FanRays,
    tolerance: Tolerance,
    /// Output: the requests that `f32` lanes skipped because they need `f64`.
    pub deferred: SoaBuffer<RayRequest>,
}

impl<'a> TraceFan<'a> {
    pub fn new(
        origin: &'a FanOrigin,
        queue: &'a SoaBuffer<RayRequest>,
        results: &'a mut FanRays,
    ) -> Self {
        // Measurements need more accuracy than a picture's fraction of a pixel.
        let for_picture = false;
        Self {
            origin,
            queue,
            results,
            tolerance: Tolerance::new(&origin.optics, for_picture),
            deferred: SoaBuffer::default(),
        }
    }

    /// −1 for emitted light, which is traced with t and φ reversed, and otherwise 1.
    fn mirror_sign(&self) -> f64 {
        if self.origin.is_emitted { -1.0 } else { 1.0 }
    }

    /// The photon that two numbers select: X and Y on Bardeen's screen for a distant origin, and otherwise the angle
    /// from straight inward and the angle around that direction, in degrees.
    #[inline(always)]
    fn photon<V: Number>(&self, Vector([first, second]): Vector<V, 2>) -> Photon<V> {
        let (camera, mirror) = (&self.origin.optics.camera, self.mirror_sign());
        // `camera.photon` takes a view direction, as [forward, right, up].
        if camera.is_distant() {
            return camera.photon([first.one(), first, second]);
        }
        let ((sin, cos), (right, up)) =
            (math::sin_cos(first * (TAU / 360.0)), math::sin_cos(second * (TAU / 360.0)));
        // A photon that is emitted along a direction is the one that a camera sees by looking the opposite way.
        let Photon { hole, at_camera, .. } =
            camera.photon([cos * mirror, sin * right * mirror, sin * up * mirror]);
        // The mirror keeps E and L, and reverses the motion in r and θ.
        let (du, p_theta) = (at_camera.du * mirror, at_camera.p_theta * mirror);
        Photon::new(hole, PhotonAtCamera { du, p_theta, ..at_camera })
    }

    /// Converts a frequency ratio from "at the origin over at the far end" to "received over emitted".
    #[inline(always)]
    fn received_over_emitted<V: Number>(&self, shift: V) -> V {
        if self.origin.is_emitted { shift.recip() } else { shift }
    }

    /// Measures a ray at the state `y`, which lies in the equatorial plane.
    #[inline(always)]
    fn passage<V: Number>(
        &self,
        RayEquations { photon, chart, .. }: &RayEquations<V>,
        y: &[V; STATE_WITH_DELAY],
    ) -> Passage<V> {
        let (mirror, zero) = (self.mirror_sign(), y[U].zero());
        let event =
            PhotonEvent::in_equatorial_plane(photon, y[U], y[DU] * mirror, y[DN_Z] * mirror);
        let gas_velocity = self.origin.gas.four_velocity(y[U]);
        let plane_normal = Vector([zero, zero, zero.one(), zero]);
        let in_gas = event.in_fluid_frame(gas_velocity, plane_normal);
        // The `chart`, the coordinates of the integration, converts the state to Boyer–Lindquist coordinates. `unit_qu`
        // is Q + iU of light that is polarized in the plane, and `qu_rotation_to_screen` turns it so that north is the
        // spin axis.
        let turns = chart.azimuth(y) * (mirror / TAU);
        let Vector([stokes_q, stokes_u]) =
            in_gas.unit_qu.complex_mul(qu_rotation_to_screen(photon));
        Passage {
            r: event.metric.r,
            phi: (turns - turns.floor()) * 360.0,
            shift: self.received_over_emitted(in_gas.shift),
            delay: chart.delay(y),
            cos: in_gas.cos.abs(),
            // The electric vector's position angle: half the phase of Q + iU, in degrees.
            evpa: math::atan2(stokes_u, stokes_q) * (180.0 / TAU),
            // The Walker–Penrose constant κ has the magnitude √K, where K is Carter's Q + (L − aE)².
            walker_penrose: (in_gas.kappa_phase * photon.k().sqrt()).0,
        }
    }
}

impl RayKernel for TraceFan<'_> {
    #[inline(always)]
    fn run<V: Number>(&mut self, item: Item<V::Single>) {
        let request = self.queue.get(item);
        let photon = self.photon::<V>(request.point.to_full_precision());
        let integration =
            RayIntegration::new(photon, &self.tolerance, (item, request), &mut self.deferred);
        // Whether the ray, followed backward, reaches the celestial sphere.
        let from_sky = integration.from_sky;
        // A ray from the horizon ends beyond `max_u`. The first closure sees each step, and the second the ray's end.
        // The state that is carried from step to step is `order`, the number of passages so far.
        let max_u = 1.0 / photon.hole.outer_horizon();
        integration.integrate::<STATE_WITH_DELAY, _, _>(
            (self.origin.offsets, max_u),
            (self, photon.energy.zero()),
            inlined!(|kernel: &mut Self, mut order: V, attempt: &StepAttempt<V, STATE_WITH_DELAY>| {
                let crosses = attempt.crosses_plane() & order.below(kernel.results.max_passages as f64);
                when!(crosses => [order] {
                    // The crossing is not valid if the step has overshot the sky or the horizon.
                    let (_, y, is_valid) = attempt.plane_crossing();
                    let passage = kernel.passage(attempt.equations, &y);
                    let first_index = order.narrow() * kernel.results.ray_count as f64;
                    kernel.results.passages.put::<V>(first_index + request.slot, crosses & is_valid, passage);
                    order = order + V::flag(is_valid);
                });
                order
            }),
            inlined!(|kernel: &mut Self, _, ended: V::Mask, on_sky: &[V; STATE_WITH_DELAY], _| {
                let Vector([x, y, z]) = separated::sky_direction(on_sky);
                let direction = Vector([x, y * kernel.mirror_sign(), z]);
                let shift = kernel.received_over_emitted(photon.energy.recip());
                let end = FanSkyEnd { shift, delay: on_sky[DELAY], direction };
                kernel.results.sky_ends.put::<V>(request.slot, ended & from_sky, end);
            }),
        );
    }
}
