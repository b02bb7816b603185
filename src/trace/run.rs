//! One ray's run through the integrator, from its camera to the sky or the hole. It knows nothing of what is noted on the way.

use super::Aim;
use super::precision::{self, SINGLE_TOLERANCE, Tolerance};
use super::visitor::Passing;
use crate::geodesic::Photon;
use crate::geodesic::rk45::System;
use crate::geodesic::separated::{CONTROLLED, DU, Offsets, RayStep, Separated, U};
use crate::lanes::{Bundle, Index, Item, Number, Planes, repeat, when};

/// Only a ray that stays on the photon shell to the last bit takes this many steps. It keeps the
/// classifier's fate; its direction is lost to rounding however long one goes on.
const TRAPPED_STEPS: f64 = 100_000.0;

pub struct Run<V: Number> {
    rays: Separated<V>,
    tolerance: V,
    /// The lanes that are followed.
    live: V::Mask,
    pub from_sky: V::Mask,
    pub from_outside: V::Mask,
    slot: Index<V::Single>,
}

impl<V: Number> Run<V> {
    /// That of an item's photon. A ray that needs more precision than the lanes have is not followed, and its aim is `deferred`.
    #[inline(always)]
    pub fn new(
        photon: Photon<V>,
        tolerance: &Tolerance,
        (item, aim): (Item<V::Single>, Aim<V::Single>),
        deferred: &mut Planes<Aim>,
    ) -> Self {
        let verdict = photon.verdict();
        let (rays, from_sky) = (Separated::new(photon, verdict.from_sky), verdict.from_sky);
        let (tolerance, mut live) =
            (tolerance.of(&rays, verdict.margin), V::widen_mask(item.exists));
        if V::SINGLE {
            let is_too_fine =
                live & (tolerance.below(SINGLE_TOLERANCE) | precision::is_feeble(&photon));
            let too_fine = V::narrow_mask(is_too_fine);
            when!(too_fine => { deferred.push(item.zero, too_fine, aim) });
            live = live & !is_too_fine;
        }
        Self {
            rays,
            tolerance,
            live,
            from_sky,
            from_outside: verdict.from_outside,
            slot: Index(aim.slot),
        }
    }

    /// The same, with only some of its rays followed.
    #[inline(always)]
    pub fn only(self, wanted: V::Mask) -> Self {
        Self { live: self.live & wanted, ..self }
    }

    /// A ray from the horizon is followed down to the `deepest` u. Each step is shown to `visit`, which keeps a memory of the
    /// ray. The lanes that have ended are shown to `finish`, with the state that those from the sky have there, and the
    /// number of their steps.
    #[inline(always)]
    pub fn integrate<const N: usize, K, M: Bundle<V = V>>(
        self,
        (offsets, deepest): ([Offsets; 2], f64),
        (kernel, mut memory): (&mut K, M),
        visit: impl Fn(&mut K, M, &Passing<V, N>) -> M,
        finish: impl Fn(&mut K, M, V::Mask, &[V; N], V),
    ) {
        let Self { mut rays, tolerance, live, from_sky, slot, .. } = self;
        let zero = tolerance.zero();
        let horizon = zero + 1.0 / rays.photon.hole.outer_horizon();
        let floor = V::select(from_sky, horizon, zero + deepest);
        let weights = precision::error_weights(&rays, tolerance);
        let mut y: [V; N] = rays.start(&offsets);
        let (mut size, mut leg) = (precision::first_step(&rays, tolerance), rays.chart.leg);
        // A ray that has ended has no steps left.
        let mut left = (zero + TRAPPED_STEPS).only(live);
        repeat!(while left.above(0.0) => [y, size, leg, memory, left] {
            rays.chart.leg = leg;
            let step = RayStep::take(&rays, &y, &rays.slope(&y), size);
            let error = step.error_of(CONTROLLED, &weights);
            let taken = left.above(0.0) & error.le(zero.one());
            memory = visit(kernel, memory, &Passing { rays: &rays, step: &step, taken, slot });

            let escaped = !step.end[U].above(0.0);
            let sunk = step.end[DU].above(0.0) & floor.lt(step.end[U]);
            let ended = taken & (escaped | sunk) | left.is(zero.one());
            when!(ended => {
                finish(kernel, memory, ended, &step.at(step.curve(U).solve(0.0)), -left + (TRAPPED_STEPS + 1.0));
            });
            (y, size, left) = (step.end.or_else(taken, y), step.next_size(error), (left - 1.0).only(!ended));
            let turned = taken & !ended & rays.has_turned(&y);
            when!(turned => [y, leg] {
                rays.begin_leg(turned, &mut y);
                leg = rays.chart.leg;
            });
        });
    }
}
