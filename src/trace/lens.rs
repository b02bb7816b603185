//! `tracer = "lens"`: the straight rays of flat space, each turned once toward the hole.

use super::flat::Lines;
use super::{Batch, Escape, precision};
use crate::lanes::{Kernel, Mask, Real, math};
use crate::lens::Lens;

/// `f32` places a ray to about this angle, a hundredth of the narrowest pixel that it serves.
const SINGLE_ANGLE: f64 = 3e-7;

pub fn trace(batch: &mut Batch, lens: Lens) {
    let camera = &batch.optics.camera;
    let instructions = batch.instructions;
    if precision::is_slow(camera) && camera.pixel_width(batch.optics.size) > 100.0 * SINGLE_ANGLE {
        instructions.run_single(&mut Bend { batch, lens });
    } else {
        instructions.run_double(&mut Bend { batch, lens });
    }
}

struct Bend<'a, 'b> {
    batch: &'a mut Batch<'b>,
    lens: Lens,
}

impl Kernel for Bend<'_, '_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, zero: V) {
        let batch = &mut *self.batch;
        let camera = &batch.optics.camera;
        let fido_from_view = camera.fido_from_view();
        for packet in batch.indices().chunks(V::LANES) {
            let Lines { nearest, mut direction, start, shift } =
                Lines::new(camera, &fido_from_view, batch.views(zero, packet));
            let miss = math::dot(nearest, nearest).sqrt().at_least(1e-20);
            let (angle, captured) = self.lens.bend(miss, start, camera.placement().r);
            // The axis of the turn is at right angles to the ray, so Rodrigues' formula has two terms.
            let (sin, cos) = math::sin_cos(angle);
            for axis in 0..3 {
                direction[axis] = direction[axis] * cos - nearest[axis] * (sin / miss);
            }
            for lane in (!captured).lanes().take_while(|&lane| lane < packet.len()) {
                batch.map.set(
                    batch.first + packet[lane] as usize,
                    Some(Escape::from_lane(&direction, &shift, lane)),
                    &[],
                );
            }
        }
    }
}
