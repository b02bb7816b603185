//! The ellipse that a beam covers on a texture.

use std::f64::consts::{PI, TAU};

use nalgebra::Vector3;

use crate::lanes::{Real, math};

/// A part of a texture, whose coordinates run from 0 to 1 rightward and downward.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    pub center: [f32; 2],
    /// Two conjugate semi-axes of the ellipse at one standard deviation.
    pub axes: [[f32; 2]; 2],
    /// The most texels that one standard deviation may span. A longer ellipse is widened.
    pub longest: f32,
}

impl Footprint {
    /// The part of a panorama around a unit direction in its own frame, which moves by any `drift`.
    #[inline]
    pub fn on_sphere(
        d: Vector3<f32>,
        axes: [Vector3<f32>; 2],
        drift: Option<Vector3<f32>>,
        longest: f32,
    ) -> Self {
        Self::around(place_on_panorama(d), d, axes, drift, longest)
    }

    /// The same, for a direction whose place is known.
    #[inline]
    pub fn around(
        center: [f32; 2],
        d: Vector3<f32>,
        axes: [Vector3<f32>; 2],
        drift: Option<Vector3<f32>>,
        longest: f32,
    ) -> Self {
        let level = (d.x * d.x + d.y * d.y).max(1e-14).sqrt();
        let per_level = 1.0 / level;
        let on_map = |step: Vector3<f32>| {
            let east = (d.y * step.x - d.x * step.y) * per_level;
            let south = d.z * (d.x * step.x + d.y * step.y) * per_level - level * step.z;
            [east * per_level * (1.0 / TAU) as f32, south * (1.0 / PI) as f32]
        };
        let axes = [on_map(axes[0]), on_map(axes[1])];
        Self { center, axes: drift.map_or(axes, |drift| with_streak(axes, on_map(drift))), longest }
    }
}

/// The axes of a footprint that is drawn out evenly along a streak. Covariances add, and the sum's
/// Cholesky factor is a pair of axes again.
#[inline]
pub fn with_streak([a, b]: [[f32; 2]; 2], streak: [f32; 2]) -> [[f32; 2]; 2] {
    let moment = |i: usize, j: usize| a[i] * a[j] + b[i] * b[j] + streak[i] * streak[j] / 12.0;
    let first = moment(0, 0).sqrt().max(1e-18);
    let shared = moment(0, 1) / first;
    [[first, shared], [0.0, (moment(1, 1) - shared * shared).max(0.0).sqrt()]]
}

/// Where a unit direction in a panorama's frame is on it, from 0 to 1 rightward and downward.
#[inline]
pub fn place_on_panorama(direction: Vector3<f32>) -> [f32; 2] {
    place_on_lanes(direction.cast::<f64>().into()).map(|at| at as f32)
}

#[inline(always)]
pub fn place_on_lanes<V: Real>([x, y, z]: [V; 3]) -> [V; 2] {
    let longitude = math::rough_atan2(y, -x);
    let colatitude = math::rough_atan2((x * x + y * y).sqrt(), z);
    [longitude * (1.0 / TAU) + 0.5, colatitude * (1.0 / PI)]
}
