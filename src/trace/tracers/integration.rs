//! The adaptive Runge–Kutta loop that integrates a ray back from the camera to the sky or the hole.
//!
//! It knows nothing of what is recorded on the way: the caller sees each step. It also decides which rays `f32` cannot
//! serve, and defers those to a second run in `f64`. `V` has one ray, or `Item`, per SIMD lane (see [`crate::kernel`]),
//! and `V::Single` is those lanes in `f32`. `when!` and `repeat!` are `if` and `while` for lanes. The variables `y` are
//! those of the [separated](crate::geodesic::separated) equations, in which u = 1/r, and `DU` indexes its rate. A *leg*
//! is a part of a ray between radial turning points, and its sign is 1 inward and −1 outward.

use super::visitor::StepAttempt;
use crate::geodesic::Photon;
use crate::geodesic::rk45::OdeSystem;
use crate::geodesic::separated::{DU, ERROR_CONTROLLED, RayEquations, RayStep, StartOffsets, U};
use crate::kernel::{Bundle, Index, Item, Number, SoaBuffer, repeat, when};
use crate::trace::RayRequest;
use crate::trace::precision::{self, MIN_F32_TOLERANCE, Tolerance};

/// Only a ray that stays on the photon shell to the last bit takes this many steps. It keeps the origin, sky or
/// horizon, that the closed-form test gave it, and its direction is lost to rounding however long the loop goes on.
const MAX_STEPS: f64 = 100_000.0;

/// One ray on each lane, classified and ready to be integrated.
pub struct RayIntegration<V: Number> {
    equations: RayEquations<V>,
    tolerance: V,
    /// The lanes that will be integrated.
    active: V::Mask,
    /// Whether the ray reaches the celestial sphere. This is known in closed form, before any integration.
    pub from_sky: V::Mask,
    /// False for a ray that never was outside the horizon, which only a camera inside it sees.
    pub from_outside: V::Mask,
    /// The ray's index in the results.
    slot: Index<V::Single>,
}

impl<V: Number> RayIntegration<V> {
    /// Classifies the photon of a request, and chooses its tolerance, which tightens toward the shadow's edge (the
    /// critical curve). On `f32` lanes, a ray that needs `f64` is made inactive, and its request goes to `deferred`.
    #[inline(always)]
    pub fn new(
        photon: Photon<V>,
        tolerance: &Tolerance,
        (item, request): (Item<V::Single>, RayRequest<V::Single>),
        deferred: &mut SoaBuffer<RayRequest>,
    ) -> Self {
        let origin = photon.classify();
        let (equations, from_sky) = (RayEquations::new(photon, origin.from_sky), origin.from_sky);
        let (tolerance, mut active) =
            (tolerance.for_ray(&equations, origin.critical_margin), V::widen_mask(item.active));
        if V::IS_F32 {
            let needs_f64 = active
                & (tolerance.below(MIN_F32_TOLERANCE) | precision::energy_needs_f64(&photon));
            let is_deferred = V::narrow_mask(needs_f64);
            when!(is_deferred => { deferred.push(item.zero, is_deferred, request) });
            active = active & !needs_f64;
        }
        Self {
            equations,
            tolerance,
            active,
            from_sky,
            from_outside: origin.from_outside,
            slot: Index(request.slot),
        }
    }

    /// Makes the lanes that are not `wanted` inactive.
    #[inline(always)]
    pub fn restricted_to(self, wanted: V::Mask) -> Self {
        Self { active: self.active & wanted, ..self }
    }

    /// Integrates the active rays to their ends, with `N` variables in the ODE.
    ///
    /// - `offsets` are the initial azimuth and light delay, for an outward and for an inward first leg.
    /// - A ray from the horizon ends once it moves inward beyond `max_u`.
    /// - `visit` sees each attempted step, and returns the new `state`: whatever the caller keeps for the ray.
    /// - `finish` sees the mask of the lanes that have just ended, the variables at u = 0 (which have a meaning only
    ///   for a ray from the sky), and the number of steps.
    /// - `kernel`, the calling compute kernel, is passed to both, since two closures cannot both capture it mutably.
    #[inline(always)]
    pub fn integrate<const N: usize, K, M: Bundle<V = V>>(
        self,
        (offsets, max_u): ([StartOffsets; 2], f64),
        (kernel, mut state): (&mut K, M),
        visit: impl Fn(&mut K, M, &StepAttempt<V, N>) -> M,
        finish: impl Fn(&mut K, M, V::Mask, &[V; N], V),
    ) {
        let Self { mut equations, tolerance, active, from_sky, slot, .. } = self;
        let zero = tolerance.zero();
        let horizon_u = zero + 1.0 / equations.photon.hole.outer_horizon();
        let stop_u = V::select(from_sky, horizon_u, zero + max_u);
        let weights = precision::error_weights(&equations, tolerance);
        let mut y: [V; N] = equations.initial_state(&offsets);
        let (mut size, mut leg_sign) =
            (precision::first_step_size(&equations, tolerance), equations.chart.leg_sign);
        // A ray that has ended has no steps left.
        let mut steps_left = (zero + MAX_STEPS).zero_unless(active);
        repeat!(while steps_left.above(0.0) => [y, size, leg_sign, state, steps_left] {
            equations.chart.leg_sign = leg_sign;
            let step = RayStep::attempt(&equations, &y, &equations.derivative(&y), size);
            let error = step.squared_error_of(ERROR_CONTROLLED, &weights);
            let accepted = steps_left.above(0.0) & error.le(zero.one());
            state = visit(kernel, state, &StepAttempt { equations: &equations, step: &step, accepted, slot });

            let escaped = !step.end[U].above(0.0);
            let is_too_deep = step.end[DU].above(0.0) & stop_u.lt(step.end[U]);
            let ended = accepted & (escaped | is_too_deep) | steps_left.int_eq(zero.one());
            when!(ended => {
                let on_sky = step.at(step.interpolant(U).solve(0.0));
                finish(kernel, state, ended, &on_sky, -steps_left + (MAX_STEPS + 1.0));
            });
            (y, size) = (step.end.if_else(accepted, y), step.next_size(error));
            steps_left = (steps_left - 1.0).zero_unless(!ended);
            // Past a radial turning point, the ray goes on in the `chart` (Kerr coordinates) that suits its new leg.
            let turned = accepted & !ended & equations.has_turned(&y);
            when!(turned => [y, leg_sign] {
                equations.begin_leg(turned, &mut y);
                leg_sign = equations.chart.leg_sign;
            });
        });
    }
}
