//! One integrator step of a geodesic, as a [`ParametricRay`] along which to search for objects, which are spheres.
//!
//! An *approach* is where the ray enters a sphere, or passes nearest to it. A sphere's `r` is its center's distance
//! from the hole, and its `height` is r cosθ. u is 1/r, and a *delay* is how long ago the light left a point. `V` has
//! one ray per SIMD lane (see [`crate::kernel`]), and `V::flag` makes a mask 1 or 0.

use super::{ParametricRay, Sphere};
use crate::geodesic::{DenseStep, RayPoint};
use crate::kernel::{Real, math};

/// Each step but the first is searched from this fraction of a step before its start, so that rounding cannot lose an
/// approach between two steps.
const OVERLAP: f64 = 0.005;
/// A point's delay and azimuth, which diverge at infinity, are exact out to this multiple of the sphere's r.
const MAX_RADIUS_RATIO: f64 = 20.0;
/// A point's delay and azimuth, which diverge at the horizon, are exact in to this multiple of the horizon's radius.
const MIN_HORIZON_RATIO: f64 = 1.03;

/// A step of a geodesic. Its parameter is the fraction of the step, from 0 to 1.
pub struct CurvedRay<'a, V> {
    /// The step's dense output. Its `length` is in Mino time, and its `sweep_rate` in radians per unit of that.
    step: &'a DenseStep<V>,
    /// About how many radians the ray swept around the hole before this step.
    start_angle: V,
    /// About how many radians the ray sweeps in this step.
    pub step_angle: V,
    /// The lower and upper bounds of u within the step, and those of cosθ.
    bounds: [[V; 2]; 2],
    /// The event horizon's radius.
    horizon: f64,
}

impl<'a, V: Real> CurvedRay<'a, V> {
    #[inline(always)]
    pub fn new(step: &'a DenseStep<V>, start_angle: V, horizon: f64) -> Self {
        Self {
            step,
            start_angle,
            step_angle: step.sweep_rate * step.length,
            bounds: step.bounds(),
            horizon,
        }
    }
}

impl<V: Real> ParametricRay<V> for CurvedRay<'_, V> {
    #[inline(always)]
    fn span(&self) -> [V; 2] {
        [V::flag(self.start_angle.above(0.0)) * -OVERLAP, self.start_angle.one()]
    }

    #[inline(always)]
    fn energy_and_momentum(&self) -> [V; 2] {
        [self.step.energy, self.step.angular_momentum]
    }

    #[inline(always)]
    fn may_pass_within(&self, sphere: &Sphere<V>, distance: V) -> V::Mask {
        let [[min_u, max_u], [min_cos, max_cos]] = self.bounds;
        // A step that begins just past an approach may still have to record it, because of the overlap.
        let distance = distance + sphere.r * (OVERLAP * 2.0);
        let is_at_radius = (min_u * (sphere.r - distance)).at_least(0.0).below(1.0)
            & (max_u * (sphere.r + distance)).above(1.0);
        is_at_radius
            & (min_cos * sphere.r - sphere.height)
                .max(sphere.height - max_cos * sphere.r)
                .lt(distance * 2.0)
    }

    /// The fraction at which the ray would reach the sphere's r, if u changed linearly.
    #[inline(always)]
    fn initial_guess(&self, sphere: &Sphere<V>) -> V {
        let [start_u, end_u] = self.step.u_at_ends();
        (sphere.r.recip() - start_u)
            / math::copy_sign((end_u - start_u).abs().at_least(1e-20), end_u - start_u)
    }

    #[inline(always)]
    fn point(&self, parameter: V, sphere: &Sphere<V>) -> RayPoint<V> {
        let min_u = (sphere.r * MAX_RADIUS_RATIO).recip();
        let max_u = parameter.splat(1.0 / (MIN_HORIZON_RATIO * self.horizon));
        self.step.point(parameter, [min_u, max_u])
    }

    /// A step toward the root of a function with this `value` and `rate`. In flat space a point's homogeneous
    /// coordinates are sinusoids of Mino time, and solving for one converges from farther away than a tangent does.
    #[inline(always)]
    fn step_to_root(&self, value: V, rate: V) -> V {
        math::approx_atan2(-value * self.step.sweep_rate, rate) / self.step_angle.at_least(1e-20)
    }

    #[inline(always)]
    fn winding(&self, parameter: V) -> [V; 2] {
        let swept_angle = self.step_angle.mul_add(parameter, self.start_angle);
        let inverse_impact_parameter = self.step.energy.abs() / self.step.sweep_rate;
        [swept_angle, inverse_impact_parameter]
    }
}
