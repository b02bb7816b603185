//! `tracer = "lens"`: the straight rays of flat space, each bent once toward the hole by the [deflection
//! lens](crate::lens). There is no disk.
//!
//! The compute kernel has one ray, or `Item`, per SIMD lane (see [`crate::kernel`]). `Optics` are the tracing settings.

use super::flat::{FlatCameraFrame, SightLine};
use crate::kernel::{Item, Number, Precision, RayKernel, math};
use crate::lens::Lens;
use crate::trace::ray_map::buffers::RayMapBuffers;
use crate::trace::{Optics, RayRequests, Tracer, precision};

/// The error of a ray's direction in `f32`, in radians. `f32` is used for pixels that are over a hundred times as wide.
const F32_ANGLE_ERROR: f64 = 3e-7;

/// The precision in which this camera's rays must be traced.
pub fn precision(Optics { camera, size, .. }: &Optics) -> Precision {
    let suits_f32 =
        precision::speed_suits_f32(camera) && camera.pixel_width(*size) > 100.0 * F32_ANGLE_ERROR;
    if suits_f32 { Precision::Single } else { Precision::Double }
}

/// Traces `requests`, and stores each result in the buffers of `map` at the request's index, `slot`.
pub fn trace(tracer: &Tracer, requests: &RayRequests, map: &mut RayMapBuffers, lens: Lens) {
    let optics = tracer.optics;
    TraceLensRays { optics, frame: FlatCameraFrame::new(&optics.camera), lens, requests, map }
        .launch_in(precision(optics), requests.queue.len(), tracer.instructions);
}

/// Bends each ray, and stores where it ends.
struct TraceLensRays<'a> {
    optics: &'a Optics,
    frame: FlatCameraFrame,
    lens: Lens,
    requests: &'a RayRequests,
    map: &'a mut RayMapBuffers,
}

impl RayKernel for TraceLensRays<'_> {
    #[inline(always)]
    fn run<V: Number>(&mut self, item: Item<V::Single>) {
        let request = self.requests.queue.get(item);
        let line = self.frame.sight_line(self.requests.view::<V>(self.optics, request.point));
        // `nearest` is the line's nearest point to the hole, and `start` is the camera's signed distance from there.
        let miss = line.nearest.length().at_least(1e-20);
        let (angle, captured) =
            self.lens.deflect(miss, line.start, self.optics.camera.placement().r);
        // Rotate toward the hole. The axis is at right angles to the ray, so Rodrigues' formula has only two terms.
        let (sin, cos) = math::sin_cos(angle);
        let direction = line.direction * cos - line.nearest * (sin / miss);
        let hit_count = miss.zero();
        SightLine { direction, ..line }.store_end(
            captured,
            hit_count,
            item,
            request.slot,
            self.map,
        );
    }
}
