//! Following a fan's rays, and what is noted of each.

use std::f64::consts::TAU;

use super::{Fan, FanRays};
use crate::geodesic::separated::{self, DELAY, DN_Z, DU, RayEquations, STATE_WITH_DELAY, U};
use crate::geodesic::{Photon, PhotonAtCamera};
use crate::kernel::{
    Bundle, Index, Item, Number, RayKernel, Record, SoaBuffer, Vector, inlined, math, record, when,
};
use crate::matter::{PhotonEvent, qu_rotation_to_screen};
use crate::trace::RayRequest;
use crate::trace::precision::Tolerance;
use crate::trace::tracers::integration::RayIntegration;
use crate::trace::tracers::visitor::StepAttempt;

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
    pub struct FanSkyEnd<V> {
        shift: V,
        delay: V,
        direction: Vector<V>,
    }
}

/// Records whose numbers are each the sum of two `f32`s, and so have 14 digits. One whose first number is 0 is absent.
pub struct TwoFloatBuffer<R> {
    high: SoaBuffer<R>,
    /// It is empty until a ray needs it.
    low: SoaBuffer<R>,
}

impl<R: Record> TwoFloatBuffer<R> {
    pub fn new(length: usize) -> Self {
        Self { high: SoaBuffer::new(length), low: SoaBuffer::default() }
    }

    pub fn allocate_low(&mut self) {
        self.low = SoaBuffer::new(self.high.len());
    }

    pub fn host_get(&self, index: usize) -> R {
        self.high.host_get(index).add_scaled(self.low.host_get(index), 1.0)
    }

    /// One number of each record from the `first` on, or NaN for one that is absent.
    pub fn read_column(&self, number: usize, first: usize, values: &mut [f64]) {
        let coarse = self.high.column(number)[first..].iter().zip(&self.high.column(0)[first..]);
        for (value, (&coarse, &presence)) in values.iter_mut().zip(coarse) {
            *value = if presence > 0.0 { coarse } else { f32::NAN }.into();
        }
        if !self.low.is_empty() {
            values
                .iter_mut()
                .zip(&self.low.column(number)[first..])
                .for_each(|(value, &fine)| *value += f64::from(fine));
        }
    }

    #[inline(always)]
    fn put<V: Number>(&mut self, index: V::Single, mask: V::Mask, record: R::On<V>) {
        let mask = V::narrow_mask(mask);
        self.high.scatter(
            Index(index),
            mask,
            record.map_into(index, inlined!(|value: V| value.narrow())),
        );
        if !V::IS_F32 {
            let rest = record.map_into(index, inlined!(|value: V| value.f32_residual().narrow()));
            self.low.scatter(Index(index), mask, rest);
        }
    }
}

pub struct TraceFan<'a> {
    fan: &'a Fan,
    queue: &'a SoaBuffer<RayRequest>,
    results: &'a mut FanRays,
    tolerance: Tolerance,
    /// The rays that need more precision than the lanes have.
    pub deferred: SoaBuffer<RayRequest>,
}

impl<'a> TraceFan<'a> {
    pub fn new(fan: &'a Fan, queue: &'a SoaBuffer<RayRequest>, results: &'a mut FanRays) -> Self {
        Self {
            fan,
            queue,
            results,
            tolerance: Tolerance::new(&fan.optics, false),
            deferred: SoaBuffer::default(),
        }
    }

    /// −1 in the mirror through which emitted light is followed, and otherwise 1.
    fn mirror_sign(&self) -> f64 {
        if self.fan.is_emitted { -1.0 } else { 1.0 }
    }

    #[inline(always)]
    fn photon<V: Number>(&self, Vector([first, second]): Vector<V, 2>) -> Photon<V> {
        let (camera, mirror) = (&self.fan.optics.camera, self.mirror_sign());
        if camera.is_distant() {
            return camera.photon([first.one(), first, second]);
        }
        let ((sin, cos), (right, up)) =
            (math::sin_cos(first * (TAU / 360.0)), math::sin_cos(second * (TAU / 360.0)));
        // Light that goes one way is seen by looking the other.
        let Photon { hole, at_camera, .. } =
            camera.photon([cos * mirror, sin * right * mirror, sin * up * mirror]);
        Photon::new(
            hole,
            PhotonAtCamera {
                du: at_camera.du * mirror,
                p_theta: at_camera.p_theta * mirror,
                ..at_camera
            },
        )
    }

    /// A frequency ratio for light that is followed backward, as that of this fan's light.
    #[inline(always)]
    fn received_over_emitted<V: Number>(&self, shift: V) -> V {
        if self.fan.is_emitted { shift.recip() } else { shift }
    }

    #[inline(always)]
    fn passage<V: Number>(
        &self,
        RayEquations { photon, chart, .. }: &RayEquations<V>,
        y: &[V; STATE_WITH_DELAY],
    ) -> Passage<V> {
        let (mirror, zero) = (self.mirror_sign(), y[U].zero());
        let event =
            PhotonEvent::in_equatorial_plane(photon, y[U], y[DU] * mirror, y[DN_Z] * mirror);
        let sight = event.in_fluid_frame(
            self.fan.gas.four_velocity(y[U]),
            Vector([zero, zero, zero.one(), zero]),
        );
        let (turns, Vector([q, u])) = (
            chart.azimuth(y) * (mirror / TAU),
            sight.unit_qu.complex_mul(qu_rotation_to_screen(photon)),
        );
        Passage {
            r: event.metric.r,
            phi: (turns - turns.floor()) * 360.0,
            shift: self.received_over_emitted(sight.shift),
            delay: chart.delay(y),
            cos: sight.cos.abs(),
            evpa: math::atan2(u, q) * (180.0 / TAU),
            walker_penrose: (sight.kappa_phase * photon.k().sqrt()).0,
        }
    }
}

impl RayKernel for TraceFan<'_> {
    #[inline(always)]
    fn run<V: Number>(&mut self, item: Item<V::Single>) {
        let aim = self.queue.get(item);
        let photon = self.photon::<V>(aim.point.to_full_precision());
        let run = RayIntegration::new(photon, &self.tolerance, (item, aim), &mut self.deferred);
        let from_sky = run.from_sky;
        run.integrate::<STATE_WITH_DELAY, _, _>(
(self.fan.offsets, 1.0 / photon.hole.outer_horizon()),
            (self, photon.energy.zero()),
            inlined!(|follow: &mut Self, mut order: V, passing: &StepAttempt<V, STATE_WITH_DELAY>| {
                let crosses = passing.crosses_plane() & order.below(follow.results.max_passages as f64);
                when!(crosses => [order] {
                    let (_, y, is_real) = passing.plane_crossing();
                    let (passage, index) = (follow.passage(passing.equations, &y), order.narrow() * follow.results.ray_count as f64);
                    follow.results.passages.put::<V>(index + aim.slot, crosses & is_real, passage);
                    order = order + V::flag(is_real);
                });
                order
            }),
            inlined!(|follow: &mut Self, _, ended: V::Mask, at: &[V; STATE_WITH_DELAY], _| {
                let Vector([x, y, z]) = separated::sky_direction(at);
                let direction = Vector([x, y * follow.mirror_sign(), z]);
                let ending = FanSkyEnd { shift: follow.received_over_emitted(photon.energy.recip()), delay: at[DELAY], direction };
                follow.results.sky_ends.put::<V>(aim.slot, ended & from_sky, ending);
            }),
        );
    }
}
