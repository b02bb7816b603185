//! `tracer = "lens"`: the straight rays of flat space, each turned once toward the hole.

use super::flat::{FlatCameraFrame, SightLine};
use crate::kernel::{Item, Number, Precision, RayKernel, math};
use crate::lens::Lens;
use crate::trace::ray_map::buffers::RayMapBuffers;
use crate::trace::{Optics, RayRequests, Tracer, precision};

/// `f32` places a ray to about this angle, a hundredth of the narrowest pixel that it serves.
const F32_ANGLE_ERROR: f64 = 3e-7;

pub fn precision(Optics { camera, size, .. }: &Optics) -> Precision {
    let is_coarse =
        precision::speed_suits_f32(camera) && camera.pixel_width(*size) > 100.0 * F32_ANGLE_ERROR;
    if is_coarse { Precision::Single } else { Precision::Double }
}

pub fn trace(tracer: &Tracer, requests: &RayRequests, map: &mut RayMapBuffers, lens: Lens) {
    let optics = tracer.optics;
    TraceLensRays { optics, frame: FlatCameraFrame::new(&optics.camera), lens, requests, map }
        .launch_in(precision(optics), requests.queue.len(), tracer.instructions);
}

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
        let aim = self.requests.queue.get(item);
        let lines = self.frame.sight_line(self.requests.view::<V>(self.optics, aim.point));
        let miss = lines.nearest.length().at_least(1e-20);
        let (angle, captured) =
            self.lens.deflect(miss, lines.start, self.optics.camera.placement().r);
        // The axis of the turn is at right angles to the ray, so Rodrigues' formula has two terms.
        let (sin, cos) = math::sin_cos(angle);
        let direction = lines.direction * cos - lines.nearest * (sin / miss);
        SightLine { direction, ..lines }.store_end(captured, miss.zero(), item, aim.slot, self.map);
    }
}
