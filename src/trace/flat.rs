//! `tracer = "flat"`: the same scene in flat space, for comparison.
//!
//! Rays are straight, and the hole is a black ball the size of its horizon. The camera and the gas
//! keep their speeds past the FIDO, so aberration and Doppler shifts remain.

use super::line::Line;
use super::map::{End, RayPlanes};
use super::solids::NEVER;
use super::visitor::put_hit;
use super::{Aims, Clock, Optics, Solids, Tracer, clock};
use crate::camera::Camera;
use crate::kerr::GasFlow;
use crate::lanes::{Bundle, Index, Item, Number, RayKernel, Vector, inlined, math};
use crate::matter::Contact;

pub fn trace(tracer: &Tracer, aims: &Aims, map: &mut RayPlanes) {
    let optics = tracer.optics;
    let lead = clock::boyer_lindquist(optics, tracer.clock).delay;
    let (frames, gas) = (Frames::new(&optics.camera), GasFlow::new(optics.camera.hole()));
    let solids = tracer.solids.map(|solids| (solids, tracer.lead(Clock::Picture)));
    Straight { optics, frames, gas, lead, solids, aims, map }
        .launch_double(aims.queue.len(), tracer.instructions);
}

/// The way from a camera's view to the hole's frame.
pub struct Frames {
    fido_from_view: [[f64; 4]; 4],
    hole_from_fido: [[f64; 3]; 3],
    r: f64,
}

/// Straight lines of sight, in the hole's frame.
pub struct Lines<V> {
    /// The point of each line that is nearest to the hole.
    pub nearest: Vector<V>,
    /// The unit direction, away from the camera.
    pub direction: Vector<V>,
    /// How far along the line the camera is, from `nearest`: negative if the hole is ahead.
    pub start: V,
    /// The frequency ratio for a source at rest.
    pub shift: V,
}

impl Frames {
    pub fn new(camera: &Camera) -> Self {
        let (sin, cos) = camera.placement().theta.sin_cos();
        Self {
            fido_from_view: camera.fido_from_view(),
            hole_from_fido: [[sin, 0.0, -cos], [0.0, 1.0, 0.0], [cos, 0.0, sin]],
            r: camera.placement().r,
        }
    }

    #[inline(always)]
    pub fn lines<V: Number>(&self, [forward, right, up]: [V; 3]) -> Lines<V> {
        let (one, r) = (up.one(), self.r);
        let [energy, x, y, z] = math::transform(&self.fido_from_view, [one, forward, right, up]);
        let (nearest, direction, start, shift) = if r.is_infinite() {
            ([one.zero(), -y, -z], [-one, one.zero(), one.zero()], one.splat(-1e30), one)
        } else {
            let [x, y, z] = [x, y, z].times(-energy.recip());
            let start = x * r;
            ([(y * y + z * z) * r, -start * y, -start * z], [x, y, z], start, energy.recip())
        };
        Lines {
            nearest: Vector(nearest).turned(&self.hole_from_fido),
            direction: Vector(direction).turned(&self.hole_from_fido),
            start,
            shift,
        }
    }
}

impl<V: Number> Lines<V> {
    /// Ends them on the sky, unless they are `blocked`.
    #[inline(always)]
    pub fn end(
        &self,
        blocked: V::Mask,
        hits: V,
        item: Item<V::Single>,
        slot: V::Single,
        map: &mut RayPlanes,
    ) {
        let sky = End { direction: self.direction, shift: self.shift, hits, steps: hits.zero() };
        let end = End { hits, ..End::filled(hits.zero()) }.or_else(blocked, sky);
        map.ends.scatter(
            Index(slot),
            item.exists,
            end.converted(slot, inlined!(|value: V| value.narrow())),
        );
    }
}

struct Straight<'a> {
    optics: &'a Optics,
    frames: Frames,
    gas: GasFlow,
    /// The delay at the camera.
    lead: f64,
    /// Any objects, and how much greater its delays are than the picture's.
    solids: Option<(&'a Solids, f64)>,
    aims: &'a Aims,
    map: &'a mut RayPlanes,
}

impl RayKernel for Straight<'_> {
    #[inline(always)]
    fn run<V: Number>(&mut self, item: Item<V::Single>) {
        let Optics { camera, disk, timed, .. } = self.optics;
        let aim = self.aims.queue.get(item);
        let lines = self.frames.lines(self.aims.view::<V>(self.optics, aim.place));
        let Lines { nearest, direction, start, shift } = lines;
        let horizon = camera.hole().outer_horizon();
        let blocked = nearest.squared().below(horizon * horizon) & start.below(0.0);
        let (mut hits, mut crossing) = (start.zero(), start.splat(NEVER));
        let passed = if camera.is_distant() { hits } else { -start + self.lead };

        // A camera in the plane sees nothing of it.
        if disk.is_some() && self.frames.hole_from_fido[2][0] != 0.0 {
            let along = -nearest[2] / direction[2];
            let [x, y, _] = (nearest + direction * along).0;
            let r = (x * x + y * y).sqrt();
            let is_seen =
                start.lt(along) & r.above(horizon) & r.below(1e30) & !(blocked & along.above(0.0));
            let speed = self.gas.speed(r);
            let receding = speed * (x * direction[1] - y * direction[0]) / r;

            let at = Contact {
                r,
                phi: math::atan2(y, x),
                shift: shift * (-speed * speed + 1.0).sqrt() / (receding + 1.0),
                delay: if *timed { along + passed } else { hits },
            };
            put_hit(self.map, Index(aim.slot), hits, is_seen & V::widen_mask(item.exists), at);
            (hits, crossing) = (V::flag(is_seen), V::select(is_seen, along, crossing));
        }
        if let Some((solids, lead)) = self.solids {
            let end = V::select(
                blocked,
                -(-nearest.squared() + horizon * horizon).at_least(0.0).sqrt(),
                start.splat(0.5 * NEVER),
            );
            let momentum = direction.cross(nearest)[2];
            let line = Line {
                nearest,
                direction,
                span: [start, end],
                passed,
                constants: [shift.recip(), momentum / shift],
            };
            let line: Line<V::Single> =
                line.converted(item.zero, inlined!(|value: V| value.narrow()));
            let link = line.pass(solids, lead, crossing.narrow(), item.exists, self.map);
            self.map.encounters.last.scatter(Index(aim.slot), item.exists, link);
        }
        lines.end(blocked, hits, item, aim.slot, self.map);
    }
}
