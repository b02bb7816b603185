//! `tracer = "lens"`: the straight rays of flat space, each turned once toward the hole.

use super::flat::{Frames, Lines};
use super::map::RayPlanes;
use super::{Aims, Optics, Tracer, precision};
use crate::lanes::{Item, Number, Precision, RayKernel, math};
use crate::lens::Lens;

/// `f32` places a ray to about this angle, a hundredth of the narrowest pixel that it serves.
const SINGLE_ANGLE: f64 = 3e-7;

pub fn precision(Optics { camera, size, .. }: &Optics) -> Precision {
    let is_coarse = precision::is_slow(camera) && camera.pixel_width(*size) > 100.0 * SINGLE_ANGLE;
    if is_coarse { Precision::Single } else { Precision::Double }
}

pub fn trace(tracer: &Tracer, aims: &Aims, map: &mut RayPlanes, lens: Lens) {
    let optics = tracer.optics;
    Deflect { optics, frames: Frames::new(&optics.camera), lens, aims, map }.launch_in(
        precision(optics),
        aims.queue.len(),
        tracer.instructions,
    );
}

struct Deflect<'a> {
    optics: &'a Optics,
    frames: Frames,
    lens: Lens,
    aims: &'a Aims,
    map: &'a mut RayPlanes,
}

impl RayKernel for Deflect<'_> {
    #[inline(always)]
    fn run<V: Number>(&mut self, item: Item<V::Single>) {
        let aim = self.aims.queue.get(item);
        let lines = self.frames.lines(self.aims.view::<V>(self.optics, aim.place));
        let miss = lines.nearest.length().at_least(1e-20);
        let (angle, captured) = self.lens.bend(miss, lines.start, self.optics.camera.placement().r);
        // The axis of the turn is at right angles to the ray, so Rodrigues' formula has two terms.
        let (sin, cos) = math::sin_cos(angle);
        let direction = lines.direction * cos - lines.nearest * (sin / miss);
        Lines { direction, ..lines }.end(captured, miss.zero(), item, aim.slot, self.map);
    }
}
