//! [`StepVisitor`], through which the integration loop shows each step of a ray, and the simplest visitor,
//! [`CrossingRecorder`].
//!
//! A *hit* is a recorded crossing of the equatorial plane, and its *delay* is how long ago the light left it. The other
//! visitors march through media, or record a path. `V` has one ray per SIMD lane (see [`crate::kernel`]). The state is
//! that of the [separated](crate::geodesic::separated) equations, in which u = 1/r and n_z = cosθ. `DU` indexes the
//! rate of u, which is positive inward. The `map` holds the results of all rays. `V::Single` is the lanes in `f32`, to
//! which `narrow` rounds, a `Bundle` is a struct of lanes, and `when!` is `if` for lanes.

use crate::geodesic::separated::{DU, N_Z, RayEquations, RayStep, U};
use crate::kernel::{Bundle, Index, Number, inlined, math, record, when};
use crate::kerr::GasFlow;
use crate::matter::{Hit, SurfacePoint};
use crate::trace::Tracer;
use crate::trace::ray_map::buffers::{MAX_HITS, RayMapBuffers};

/// The fraction of a step that stands for "no crossing in this step". It lies beyond the step's end, which is at 1.
pub const NO_CROSSING: f64 = 2.0;

/// One attempted integrator step of a ray, with a state of `N` variables.
pub struct StepAttempt<'a, V: Number, const N: usize> {
    pub equations: &'a RayEquations<V>,
    pub step: &'a RayStep<V, N>,
    /// The lanes whose step passed the error test. A visitor must ignore the others.
    pub accepted: V::Mask,
    /// The ray's index in the ray map.
    pub slot: Index<V::Single>,
}

impl<V: Number, const N: usize> StepAttempt<'_, V, N> {
    /// The lanes whose step is accepted and crosses the equatorial plane. A step that starts in the plane does not
    /// count.
    #[inline(always)]
    pub fn crosses_plane(&self) -> V::Mask {
        let [before, after] = [self.step.start[N_Z], self.step.end[N_Z]];
        self.accepted
            & (before.above(0.0) & !after.above(0.0) | before.below(0.0) & !after.below(0.0))
    }

    /// For the lanes that [cross the plane](Self::crosses_plane): the fraction of the step at which they do, the state
    /// there, and whether that is valid. It is not if a last step has overshot the sky, or the horizon on its way in.
    #[inline(always)]
    pub fn plane_crossing(&self) -> (V, [V; N], V::Mask) {
        let fraction = self.step.interpolant(N_Z).solve(0.0);
        let y = self.step.at(fraction);
        let is_inside_horizon =
            y[DU].above(0.0) & y[U].above(1.0 / self.equations.photon.hole.outer_horizon());
        (fraction, y, y[U].above(0.0) & !is_inside_horizon)
    }
}

/// Records what a ray meets, as it is integrated. Mark each method `#[inline(always)]`.
pub trait StepVisitor {
    /// What the visitor keeps for each ray, from one step to the next.
    type State<V: Number>: Bundle<V = V>;

    /// The state of a ray at the camera. `zero` is 0 in every lane.
    fn begin<V: Number>(&self, zero: V) -> Self::State<V>;

    /// Looks at one step, and returns the new state. Steps come in order from the camera.
    fn visit<V: Number, const N: usize>(
        &mut self,
        state: Self::State<V>,
        attempt: &StepAttempt<V, N>,
        map: &mut RayMapBuffers,
    ) -> Self::State<V>;

    /// Stores the results of the rays that have just `ended`, and returns how many hits each has.
    fn end<V: Number>(
        &mut self,
        state: Self::State<V>,
        slot: Index<V::Single>,
        ended: V::Mask,
        map: &mut RayMapBuffers,
    ) -> V;
}

/// Records a hit wherever a ray crosses the equatorial plane.
#[derive(Clone, Copy)]
pub struct CrossingRecorder {
    /// The motion of the gas in the plane, or `None` if no matter lies there, and nothing is to be recorded.
    gas: Option<GasFlow>,
    /// Whether hits carry their delay.
    timed: bool,
}

record! {
    /// What [`CrossingRecorder::record_crossing`] found in one step.
    pub struct CrossingResult<V> {
        /// How many hits the ray has, including any in this step.
        hit_count: V,
        /// The fraction of the step at which a hit was recorded, or [`NO_CROSSING`].
        fraction: V,
    }
}

impl CrossingRecorder {
    pub fn new(tracer: &Tracer) -> Self {
        let optics = tracer.optics;
        // `flat_extent` is the radii of any media so flat that they have distinct lensed images, as a disk does.
        let has_matter_in_plane = optics.disk.is_some()
            || optics.volume.is_some_and(|volume| volume.flat_extent.is_some());
        Self {
            gas: has_matter_in_plane.then(|| GasFlow::new(optics.camera.hole())),
            timed: optics.timed,
        }
    }

    /// Stores a hit for each ray that crosses the plane in this step, after the `hit_count` that it already has.
    #[inline(always)]
    pub fn record_crossing<V: Number, const N: usize>(
        &self,
        hit_count: V,
        attempt: &StepAttempt<V, N>,
        map: &mut RayMapBuffers,
    ) -> CrossingResult<V> {
        let mut crossed = CrossingResult { hit_count, fraction: hit_count.splat(NO_CROSSING) };
        let Some(gas) = self.gas else { return crossed };
        let (&StepAttempt { equations, slot, .. }, crosses) = (attempt, attempt.crosses_plane());
        when!(crosses => [crossed] {
            let ((fraction, y, is_valid), photon) = (attempt.plane_crossing(), &equations.photon);
            let is_kept = crosses & is_valid & hit_count.below(MAX_HITS);
            // The `chart` converts the state to Boyer–Lindquist coordinates. `shift` is the frequency ratio g.
            let point = SurfacePoint {
                r: y[U].recip(),
                phi: math::principal_angle(equations.chart.azimuth(&y)),
                shift: gas.shift(photon.energy, photon.momentum, y[U], y[DU]),
                delay: if self.timed { equations.chart.delay(&y) } else { hit_count.zero() },
            };
            store_hit(map, slot, hit_count, is_kept, point);
            crossed = CrossingResult { hit_count: hit_count + 1.0, fraction }.if_else(is_kept, crossed);
        });
        crossed
    }
}

/// Appends a hit to each ray in `mask`, after the `hit_count` that it has. The equatorial plane is surface number 0.
#[inline(always)]
pub fn store_hit<V: Number>(
    map: &mut RayMapBuffers,
    slot: Index<V::Single>,
    hit_count: V,
    mask: V::Mask,
    point: SurfacePoint<V>,
) {
    // `map_into` maps each field, and takes `zero` only as a sample of the new type.
    let zero = slot.0.zero();
    let hit =
        Hit { surface: zero, point: point.map_into(zero, inlined!(|value: V| value.narrow())) };
    map.hits.put(slot, hit_count.narrow(), V::narrow_mask(mask), hit);
}

impl StepVisitor for CrossingRecorder {
    /// The number of hits so far.
    type State<V: Number> = V;

    #[inline(always)]
    fn begin<V: Number>(&self, zero: V) -> V {
        zero
    }

    #[inline(always)]
    fn visit<V: Number, const N: usize>(
        &mut self,
        hit_count: V,
        attempt: &StepAttempt<V, N>,
        map: &mut RayMapBuffers,
    ) -> V {
        self.record_crossing(hit_count, attempt, map).hit_count
    }

    #[inline(always)]
    fn end<V: Number>(
        &mut self,
        hit_count: V,
        _: Index<V::Single>,
        _: V::Mask,
        _: &mut RayMapBuffers,
    ) -> V {
        hit_count
    }
}
