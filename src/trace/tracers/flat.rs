//! `tracer = "flat"`: the same scene in flat space, for comparison.
//!
//! Rays are straight, and the hole is a black sphere the size of its horizon. The camera and the gas keep their speeds
//! relative to the FIDO (the zero-angular-momentum observer), so aberration and Doppler shifts remain. A *delay* is how
//! long ago the light left a point, and `optics` are the settings of tracing. The compute kernel has one ray, or
//! `Item`, per SIMD lane (see [`crate::kernel`]). `V::Single` is its lanes `V` in `f32`, to which `narrow` rounds.

use super::visitor::store_hit;
use crate::camera::Camera;
use crate::kernel::{Bundle as _, Index, Item, Number, RayKernel, Vector, inlined, math};
use crate::kerr::GasFlow;
use crate::matter::SurfacePoint;
use crate::trace::ray_map::buffers::{RayEnd, RayMapBuffers};
use crate::trace::spheres::NO_APPROACH;
use crate::trace::spheres::straight_ray::StraightRay;
use crate::trace::{DelayConvention, Optics, RayRequests, Spheres, Tracer, delay};

/// Traces `requests`, and stores each result in the buffers of `map` at the request's index, `slot`.
pub fn trace(tracer: &Tracer, requests: &RayRequests, map: &mut RayMapBuffers) {
    let optics = tracer.optics;
    let camera_delay = delay::boyer_lindquist_offsets(optics, tracer.delay_convention).delay;
    let (frame, gas) = (FlatCameraFrame::new(&optics.camera), GasFlow::new(optics.camera.hole()));
    let spheres =
        tracer.spheres.map(|spheres| (spheres, tracer.delay_offset_from(DelayConvention::Picture)));
    TraceFlatRays { optics, frame, gas, camera_delay, spheres, requests, map }
        .launch_f64(requests.queue.len(), tracer.instructions);
}

/// Converts a camera's directions of view to straight lines in the hole's Cartesian frame, with the camera at φ = 0.
pub struct FlatCameraFrame {
    /// Takes (1, forward, right, up) to the photon's energy and momentum for the FIDO.
    fido_from_view: [[f64; 4]; 4],
    /// Rotates the FIDO's axes (e_r, e_φ, −e_θ) into the hole's frame.
    hole_from_fido: [[f64; 3]; 3],
    /// The camera's radius, which is infinite for a distant camera.
    r: f64,
}

/// A straight line of sight, in the hole's frame.
pub struct SightLine<V> {
    /// The point of the line that is nearest to the hole.
    pub nearest: Vector<V>,
    /// The unit direction, away from the camera.
    pub direction: Vector<V>,
    /// How far along the line the camera is, from `nearest`: negative if the hole is ahead.
    pub start: V,
    /// The frequency ratio g, seen over emitted, for a source at rest.
    pub shift: V,
}

impl FlatCameraFrame {
    pub fn new(camera: &Camera) -> Self {
        let (sin, cos) = camera.placement().theta.sin_cos();
        Self {
            fido_from_view: camera.fido_from_view(),
            hole_from_fido: [[sin, 0.0, -cos], [0.0, 1.0, 0.0], [cos, 0.0, sin]],
            r: camera.placement().r,
        }
    }

    /// The line along which the camera looks in a direction of view.
    #[inline(always)]
    pub fn sight_line<V: Number>(&self, [forward, right, up]: [V; 3]) -> SightLine<V> {
        let (one, r) = (up.one(), self.r);
        let [energy, x, y, z] = math::transform(&self.fido_from_view, [one, forward, right, up]);
        let (nearest, direction, start, shift) = if r.is_infinite() {
            ([one.zero(), -y, -z], [-one, one.zero(), one.zero()], one.splat(-1e30), one)
        } else {
            let [x, y, z] = [x, y, z].scaled(-energy.recip());
            let start = x * r;
            ([(y * y + z * z) * r, -start * y, -start * z], [x, y, z], start, energy.recip())
        };
        SightLine {
            nearest: Vector(nearest).transformed(&self.hole_from_fido),
            direction: Vector(direction).transformed(&self.hole_from_fido),
            start,
            shift,
        }
    }
}

impl<V: Number> SightLine<V> {
    /// Stores the ray's end at the index `slot` of the map: on the horizon where it is `blocked`, and otherwise on the
    /// sky. `hit_count` counts its crossings of the equatorial plane. `map_into` takes `slot` only for its type.
    #[inline(always)]
    pub fn store_end(
        &self,
        blocked: V::Mask,
        hit_count: V,
        item: Item<V::Single>,
        slot: V::Single,
        map: &mut RayMapBuffers,
    ) {
        let sky = RayEnd {
            direction: self.direction,
            shift: self.shift,
            hit_count,
            step_count: hit_count.zero(),
        };
        let end = RayEnd { hit_count, ..RayEnd::filled(hit_count.zero()) }.if_else(blocked, sky);
        map.ends.scatter(
            Index(slot),
            item.active,
            end.map_into(slot, inlined!(|value: V| value.narrow())),
        );
    }
}

/// Intersects each straight ray with the horizon, the equatorial plane and any objects (planets and stars).
struct TraceFlatRays<'a> {
    optics: &'a Optics,
    frame: FlatCameraFrame,
    /// The orbital motion of the disk's gas.
    gas: GasFlow,
    /// The delay that a hit at the camera itself would have.
    camera_delay: f64,
    /// Any objects, and how much greater this tracer's delays are than those from the picture's time.
    spheres: Option<(&'a Spheres, f64)>,
    requests: &'a RayRequests,
    map: &'a mut RayMapBuffers,
}

impl RayKernel for TraceFlatRays<'_> {
    #[inline(always)]
    fn run<V: Number>(&mut self, item: Item<V::Single>) {
        let Optics { camera, disk, timed, .. } = self.optics;
        let request = self.requests.queue.get(item);
        let sight_line = self.frame.sight_line(self.requests.view::<V>(self.optics, request.point));
        let SightLine { nearest, direction, start, shift } = sight_line;
        let horizon = camera.hole().outer_horizon();
        let blocked = nearest.length_squared().below(horizon * horizon) & start.below(0.0);
        let zero = start.zero();
        // `crossing` is the position along the line at which it crosses the equatorial plane, or else a huge number.
        let (mut hit_count, mut crossing) = (zero, start.splat(NO_APPROACH));
        let delay_at_nearest = if camera.is_distant() { zero } else { -start + self.camera_delay };

        // The matrix element is cosθ of the camera. A camera in the plane sees nothing of a thin disk.
        if disk.is_some() && self.frame.hole_from_fido[2][0] != 0.0 {
            let to_plane = -nearest[2] / direction[2];
            let [x, y, _] = (nearest + direction * to_plane).0;
            let r = (x * x + y * y).sqrt();
            let is_seen = start.lt(to_plane)
                & r.above(horizon)
                & r.below(1e30)
                & !(blocked & to_plane.above(0.0));
            let speed = self.gas.speed(r);
            let recession_speed = speed * (x * direction[1] - y * direction[0]) / r;

            let point = SurfacePoint {
                r,
                phi: math::atan2(y, x),
                // The Doppler factor of the gas, times that of the camera.
                shift: shift * (-speed * speed + 1.0).sqrt() / (recession_speed + 1.0),
                delay: if *timed { to_plane + delay_at_nearest } else { zero },
            };
            store_hit(
                self.map,
                Index(request.slot),
                hit_count,
                is_seen & V::widen_mask(item.active),
                point,
            );
            (hit_count, crossing) = (V::flag(is_seen), V::select(is_seen, to_plane, crossing));
        }
        if let Some((spheres, delay_offset)) = self.spheres {
            // The ray ends where it enters the horizon, or else beyond every object.
            let end = V::select(
                blocked,
                -(-nearest.length_squared() + horizon * horizon).at_least(0.0).sqrt(),
                start.splat(0.5 * NO_APPROACH),
            );
            let momentum = direction.cross(nearest)[2];
            let line = StraightRay {
                nearest,
                direction,
                span: [start, end],
                delay_at_nearest,
                energy_and_momentum: [shift.recip(), momentum / shift],
            };
            // The search runs in `f32`. It makes a linked list of where the ray passes objects, and returns its head.
            let line: StraightRay<V::Single> =
                line.map_into(item.zero, inlined!(|value: V| value.narrow()));
            let link = line.record_approaches(
                spheres,
                delay_offset,
                crossing.narrow(),
                item.active,
                self.map,
            );
            self.map.approaches.last_link.scatter(Index(request.slot), item.active, link);
        }
        sight_line.store_end(blocked, hit_count, item, request.slot, self.map);
    }
}
