//! `tracer = "flat"`: the same scene in flat space, for comparison.
//!
//! Rays are straight, and the hole is a black ball the size of its horizon. The camera and the gas
//! keep their speeds past the FIDO, so aberration and Doppler shifts remain.

use super::{Batch, Crossing, Escape, clock};
use crate::camera::Camera;
use crate::kerr::GasFlow;
use crate::lanes::{Kernel, Mask, Real, math};

pub fn trace(batch: &mut Batch) {
    batch.instructions.run_double(&mut Flat(batch));
}

/// Straight lines of sight, in the hole's frame.
pub struct Lines<V> {
    /// The point of each line that is nearest to the hole.
    pub nearest: [V; 3],
    /// The unit direction, away from the camera.
    pub direction: [V; 3],
    /// How far along the line the camera is, from `nearest`: negative if the hole is ahead.
    pub start: V,
    /// The frequency ratio for a source at rest.
    pub shift: V,
}

impl<V: Real> Lines<V> {
    #[inline(always)]
    pub fn new(
        camera: &Camera,
        fido_from_view: &[[f64; 4]; 4],
        [forward, right, up]: [V; 3],
    ) -> Self {
        let one = up.splat(1.0);
        let r = camera.placement().r;
        let (sin, cos) = camera.placement().theta.sin_cos();
        let hole_from_fido = [[sin, 0.0, -cos], [0.0, 1.0, 0.0], [cos, 0.0, sin]];
        let [energy, x, y, z] = math::transform(fido_from_view, [one, forward, right, up]);
        let (nearest, direction, start, shift) = if camera.is_distant() {
            ([one.zero(), -y, -z], [-one, one.zero(), one.zero()], one.splat(-1e30), one)
        } else {
            let [x, y, z] = math::scale([x, y, z], -energy.recip());
            let start = x * r;
            ([(y * y + z * z) * r, -start * y, -start * z], [x, y, z], start, energy.recip())
        };
        Self {
            nearest: math::transform(&hole_from_fido, nearest),
            direction: math::transform(&hole_from_fido, direction),
            start,
            shift,
        }
    }
}

struct Flat<'a, 'b>(&'a mut Batch<'b>);

impl Kernel for Flat<'_, '_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, zero: V) {
        let batch = &mut *self.0;
        let camera = &batch.optics.camera;
        let fido_from_view = camera.fido_from_view();
        let horizon = camera.hole().outer_horizon();
        for packet in batch.indices().chunks(V::LANES) {
            let lines = Lines::new(camera, &fido_from_view, batch.views(zero, packet));
            let through_ball = math::dot(lines.nearest, lines.nearest).below(horizon * horizon);
            let blocked = (through_ball & lines.start.below(0.0)).bits();
            for (lane, &index) in packet.iter().enumerate() {
                let blocked = blocked >> lane & 1 == 1;
                let sky =
                    (!blocked).then(|| Escape::from_lane(&lines.direction, &lines.shift, lane));
                let crossing =
                    batch.optics.disk.and_then(|_| crossing(batch, &lines, lane, blocked));
                batch.map.set(batch.first + index as usize, sky, crossing.as_slice());
            }
        }
    }
}

/// Where one line meets the equatorial plane, if it does so in sight of the camera.
#[inline(always)]
fn crossing<V: Real>(
    batch: &Batch,
    lines: &Lines<V>,
    lane: usize,
    blocked: bool,
) -> Option<Crossing> {
    let camera = &batch.optics.camera;
    let hole = batch.optics.camera.hole();
    let [nearest, direction] = [&lines.nearest, &lines.direction].map(|v| v.map(|v| v.lane(lane)));
    let along = -nearest[2] / direction[2];
    let start = lines.start.lane(lane);
    let [x, y] = [0, 1].map(|axis| nearest[axis] + along * direction[axis]);
    let r = x.hypot(y);
    let ahead = along > start && camera.placement().theta.sin_cos().1 != 0.0;
    (ahead && r.is_finite() && r > hole.outer_horizon() && !(blocked && along > 0.0)).then(|| {
        let speed = hole.orbital_speed(GasFlow::new(hole).orbit_at(r));
        let receding = speed * (x * direction[1] - y * direction[0]) / r;
        let shift = lines.shift.lane(lane) * (1.0 - speed * speed).sqrt() / (1.0 + receding);
        let lead = if camera.is_distant() {
            0.0
        } else {
            clock::boyer_lindquist(batch.optics, batch.clock).delay - start
        };
        let delay = if batch.optics.timed { along + lead } else { 0.0 };
        Crossing::from_lane(&[r, y.atan2(x), shift, delay], 0)
    })
}
