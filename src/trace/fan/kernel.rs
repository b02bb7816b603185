//! Following a fan's rays, and what is noted of each.

use std::f64::consts::TAU;

use super::{Fan, FanRays};
use crate::geodesic::separated::{self, DELAY, DN_Z, DU, Separated, TIMED, U};
use crate::geodesic::{Arrival, Photon};
use crate::lanes::{
    Bundle, Index, Item, Number, Planes, RayKernel, Record, Vector, inlined, math, record, when,
};
use crate::matter::{Incidence, to_screen};
use crate::trace::Aim;
use crate::trace::precision::Tolerance;
use crate::trace::run::Run;
use crate::trace::visitor::Passing;

record! {
    /// Where a ray of a fan goes through the equatorial plane. The gas there is on a circular orbit, or plunges from the ISCO.
    pub struct Passage<V> {
        /// The Boyer–Lindquist radius.
        r: V,
        /// The Boyer–Lindquist azimuth, in degrees from 0 to 360.
        phi: V,
        /// The frequency ratio g between that gas and the fan's end: received over emitted.
        shift: V,
        /// The Boyer–Lindquist time that the light takes, less r + 2 ln r if the fan's end is beyond r = 10⁵.
        delay: V,
        /// The cosine of the angle between the light and the plane's normal, for the gas.
        cos: V,
        /// The angle on a distant sky, in degrees from north through east, of light whose electric vector lay in the plane.
        evpa: V,
        /// The real and the imaginary part of Walker and Penrose's constant for that light.
        walker_penrose: [V; 2],
    }
}

record! {
    pub struct Ending<V> {
        shift: V,
        delay: V,
        direction: Vector<V>,
    }
}

/// Records whose numbers are each the sum of two `f32`s, and so have 14 digits. One whose first number is 0 is absent.
pub struct Precise<R> {
    coarse: Planes<R>,
    /// It is empty until a ray needs it.
    fine: Planes<R>,
}

impl<R: Record> Precise<R> {
    pub fn new(length: usize) -> Self {
        Self { coarse: Planes::new(length), fine: Planes::default() }
    }

    pub fn refine(&mut self) {
        self.fine = Planes::new(self.coarse.len());
    }

    pub fn at(&self, index: usize) -> R {
        self.coarse.at(index).plus(self.fine.at(index), 1.0)
    }

    /// One number of each record from the `first` on, or NaN for one that is absent.
    pub fn read(&self, number: usize, first: usize, values: &mut [f64]) {
        let coarse = self.coarse.plane(number)[first..].iter().zip(&self.coarse.plane(0)[first..]);
        for (value, (&coarse, &presence)) in values.iter_mut().zip(coarse) {
            *value = if presence > 0.0 { coarse } else { f32::NAN }.into();
        }
        if !self.fine.is_empty() {
            values
                .iter_mut()
                .zip(&self.fine.plane(number)[first..])
                .for_each(|(value, &fine)| *value += f64::from(fine));
        }
    }

    #[inline(always)]
    fn put<V: Number>(&mut self, index: V::Single, mask: V::Mask, record: R::On<V>) {
        let mask = V::narrow_mask(mask);
        self.coarse.scatter(
            Index(index),
            mask,
            record.converted(index, inlined!(|value: V| value.narrow())),
        );
        if !V::SINGLE {
            let rest = record.converted(index, inlined!(|value: V| value.beyond_single().narrow()));
            self.fine.scatter(Index(index), mask, rest);
        }
    }
}

pub struct FollowFan<'a> {
    fan: &'a Fan,
    queue: &'a Planes<Aim>,
    found: &'a mut FanRays,
    tolerance: Tolerance,
    /// The rays that need more precision than the lanes have.
    pub deferred: Planes<Aim>,
}

impl<'a> FollowFan<'a> {
    pub fn new(fan: &'a Fan, queue: &'a Planes<Aim>, found: &'a mut FanRays) -> Self {
        Self {
            fan,
            queue,
            found,
            tolerance: Tolerance::new(&fan.optics, false),
            deferred: Planes::default(),
        }
    }

    /// −1 in the mirror through which emitted light is followed, and otherwise 1.
    fn mirror(&self) -> f64 {
        if self.fan.is_emitted { -1.0 } else { 1.0 }
    }

    #[inline(always)]
    fn photon<V: Number>(&self, Vector([first, second]): Vector<V, 2>) -> Photon<V> {
        let (camera, mirror) = (&self.fan.optics.camera, self.mirror());
        if camera.is_distant() {
            return camera.photon([first.one(), first, second]);
        }
        let ((sin, cos), (right, up)) =
            (math::sin_cos(first * (TAU / 360.0)), math::sin_cos(second * (TAU / 360.0)));
        // Light that goes one way is seen by looking the other.
        let Photon { hole, arrival, .. } =
            camera.photon([cos * mirror, sin * right * mirror, sin * up * mirror]);
        Photon::new(
            hole,
            Arrival { du: arrival.du * mirror, p_theta: arrival.p_theta * mirror, ..arrival },
        )
    }

    /// A frequency ratio for light that is followed backward, as that of this fan's light.
    #[inline(always)]
    fn received<V: Number>(&self, shift: V) -> V {
        if self.fan.is_emitted { shift.recip() } else { shift }
    }

    #[inline(always)]
    fn passage<V: Number>(
        &self,
        Separated { photon, chart, .. }: &Separated<V>,
        y: &[V; TIMED],
    ) -> Passage<V> {
        let (mirror, zero) = (self.mirror(), y[U].zero());
        let event = Incidence::in_plane(photon, y[U], y[DU] * mirror, y[DN_Z] * mirror);
        let sight =
            event.seen_by(self.fan.gas.velocity(y[U]), Vector([zero, zero, zero.one(), zero]));
        let (turns, Vector([q, u])) =
            (chart.azimuth(y) * (mirror / TAU), sight.across.complex_times(to_screen(photon)));
        Passage {
            r: event.place.r,
            phi: (turns - turns.floor()) * 360.0,
            shift: self.received(sight.shift),
            delay: chart.delay(y),
            cos: sight.cos.abs(),
            evpa: math::atan2(u, q) * (180.0 / TAU),
            walker_penrose: (sight.constant * photon.k().sqrt()).0,
        }
    }
}

impl RayKernel for FollowFan<'_> {
    #[inline(always)]
    fn run<V: Number>(&mut self, item: Item<V::Single>) {
        let aim = self.queue.get(item);
        let photon = self.photon::<V>(aim.place.widened());
        let run = Run::new(photon, &self.tolerance, (item, aim), &mut self.deferred);
        let from_sky = run.from_sky;
        run.integrate::<TIMED, _, _>(
(self.fan.offsets, 1.0 / photon.hole.outer_horizon()),
            (self, photon.energy.zero()),
            inlined!(|follow: &mut Self, mut order: V, passing: &Passing<V, TIMED>| {
                let crosses = passing.crosses() & order.below(follow.found.kept as f64);
                when!(crosses => [order] {
                    let (_, y, is_real) = passing.crossing();
                    let (passage, index) = (follow.passage(passing.rays, &y), order.narrow() * follow.found.count as f64);
                    follow.found.passages.put::<V>(index + aim.slot, crosses & is_real, passage);
                    order = order + V::flag(is_real);
                });
                order
            }),
            inlined!(|follow: &mut Self, _, ended: V::Mask, at: &[V; TIMED], _| {
                let Vector([x, y, z]) = separated::sky_direction(at);
                let direction = Vector([x, y * follow.mirror(), z]);
                let ending = Ending { shift: follow.received(photon.energy.recip()), delay: at[DELAY], direction };
                follow.found.endings.put::<V>(aim.slot, ended & from_sky, ending);
            }),
        );
    }
}
