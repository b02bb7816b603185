//! One ray's run through the integrator, from its camera to the sky or the hole. It knows nothing of what is noted on the way.

use super::visitor::StepAttempt;
use crate::geodesic::Photon;
use crate::geodesic::rk45::OdeSystem;
use crate::geodesic::separated::{DU, ERROR_CONTROLLED, RayEquations, RayStep, StartOffsets, U};
use crate::kernel::{Bundle, Index, Item, Number, SoaBuffer, repeat, when};
use crate::trace::RayRequest;
use crate::trace::precision::{self, MIN_F32_TOLERANCE, Tolerance};

/// Only a ray that stays on the photon shell to the last bit takes this many steps. It keeps the
/// classifier's fate; its direction is lost to rounding however long one goes on.
const MAX_STEPS: f64 = 100_000.0;

pub struct RayIntegration<V: Number> {
    equations: RayEquations<V>,
    tolerance: V,
    /// The lanes that are followed.
    active: V::Mask,
    pub from_sky: V::Mask,
    pub from_outside: V::Mask,
    slot: Index<V::Single>,
}

impl<V: Number> RayIntegration<V> {
    /// That of an item's photon. A ray that needs more precision than the lanes have is not followed, and its aim is `deferred`.
    #[inline(always)]
    pub fn new(
        photon: Photon<V>,
        tolerance: &Tolerance,
        (item, aim): (Item<V::Single>, RayRequest<V::Single>),
        deferred: &mut SoaBuffer<RayRequest>,
    ) -> Self {
        let verdict = photon.classify();
        let (equations, from_sky) = (RayEquations::new(photon, verdict.from_sky), verdict.from_sky);
        let (tolerance, mut active) =
            (tolerance.for_ray(&equations, verdict.critical_margin), V::widen_mask(item.active));
        if V::IS_F32 {
            let is_too_fine = active
                & (tolerance.below(MIN_F32_TOLERANCE) | precision::energy_needs_f64(&photon));
            let too_fine = V::narrow_mask(is_too_fine);
            when!(too_fine => { deferred.push(item.zero, too_fine, aim) });
            active = active & !is_too_fine;
        }
        Self {
            equations,
            tolerance,
            active,
            from_sky,
            from_outside: verdict.from_outside,
            slot: Index(aim.slot),
        }
    }

    /// The same, with only some of its rays followed.
    #[inline(always)]
    pub fn restricted_to(self, wanted: V::Mask) -> Self {
        Self { active: self.active & wanted, ..self }
    }

    /// A ray from the horizon is followed down to the `deepest` u. Each step is shown to `visit`, which keeps a memory of the
    /// ray. The lanes that have ended are shown to `finish`, with the state that those from the sky have there, and the
    /// number of their steps.
    #[inline(always)]
    pub fn integrate<const N: usize, K, M: Bundle<V = V>>(
        self,
        (offsets, deepest): ([StartOffsets; 2], f64),
        (kernel, mut memory): (&mut K, M),
        visit: impl Fn(&mut K, M, &StepAttempt<V, N>) -> M,
        finish: impl Fn(&mut K, M, V::Mask, &[V; N], V),
    ) {
        let Self { mut equations, tolerance, active, from_sky, slot, .. } = self;
        let zero = tolerance.zero();
        let horizon = zero + 1.0 / equations.photon.hole.outer_horizon();
        let floor = V::select(from_sky, horizon, zero + deepest);
        let weights = precision::error_weights(&equations, tolerance);
        let mut y: [V; N] = equations.initial_state(&offsets);
        let (mut size, mut leg) =
            (precision::first_step_size(&equations, tolerance), equations.chart.leg_sign);
        // A ray that has ended has no steps left.
        let mut left = (zero + MAX_STEPS).zero_unless(active);
        repeat!(while left.above(0.0) => [y, size, leg, memory, left] {
            equations.chart.leg_sign = leg;
            let step = RayStep::attempt(&equations, &y, &equations.derivative(&y), size);
            let error = step.squared_error_of(ERROR_CONTROLLED, &weights);
            let accepted = left.above(0.0) & error.le(zero.one());
            memory = visit(kernel, memory, &StepAttempt { equations: &equations, step: &step, accepted, slot });

            let escaped = !step.end[U].above(0.0);
            let sunk = step.end[DU].above(0.0) & floor.lt(step.end[U]);
            let ended = accepted & (escaped | sunk) | left.int_eq(zero.one());
            when!(ended => {
                finish(kernel, memory, ended, &step.at(step.interpolant(U).solve(0.0)), -left + (MAX_STEPS + 1.0));
            });
            (y, size, left) = (step.end.if_else(accepted, y), step.next_size(error), (left - 1.0).zero_unless(!ended));
            let turned = accepted & !ended & equations.has_turned(&y);
            when!(turned => [y, leg] {
                equations.begin_leg(turned, &mut y);
                leg = equations.chart.leg_sign;
            });
        });
    }
}
