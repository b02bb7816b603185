//! The ellipse that a beam covers on a texture.

use std::f64::consts::{PI, TAU};

use crate::kernel::{Number, Vector, inlined, math};

/// Two conjugate semi-axes of an ellipse, at one standard deviation.
pub type FootprintAxes<V> = [Vector<V, 2>; 2];

/// A part of a texture, whose coordinates run from 0 to 1 rightward and downward.
#[derive(Clone, Copy, Debug)]
pub struct Footprint<V> {
    pub center: Vector<V, 2>,
    pub axes: FootprintAxes<V>,
    /// The most texels that one standard deviation may span. A longer ellipse is widened.
    pub max_anisotropy: V,
}

impl<V: Number> Footprint<V> {
    /// The part of a plane around a radius and an angle from its center, given axes in those two. A radius
    /// of 1 touches its sides.
    #[inline(always)]
    pub fn on_plane(radius: V, angle: V, axes: FootprintAxes<V>, max_anisotropy: V) -> Self {
        let (sin, cos) = math::sin_cos(angle);
        let (sin, cos) = (sin * 0.5, cos * 0.5);
        let on_picture = inlined!(|Vector([outward, around]): Vector<V, 2>| {
            let along = around * radius;
            Vector([outward * cos - along * sin, -(outward * sin + along * cos)])
        });
        Self {
            center: Vector([radius * cos + 0.5, -radius * sin + 0.5]),
            axes: [on_picture(axes[0]), on_picture(axes[1])],
            max_anisotropy,
        }
    }

    /// The part of a panorama around a unit direction in its own frame, which moves by any `drift`.
    #[inline(always)]
    pub fn on_sphere(
        direction: Vector<V>,
        axes: [Vector<V>; 2],
        drift: Option<Vector<V>>,
        max_anisotropy: V,
    ) -> Self {
        let [x, y, z] = direction.0;
        let level = (x * x + y * y).at_least(1e-14).sqrt();
        let per_level = level.recip();
        let on_map = inlined!(|step: Vector<V>| {
            let east = (y * step[0] - x * step[1]) * per_level;
            let south = z * (x * step[0] + y * step[1]) * per_level - level * step[2];
            Vector([east * per_level * (1.0 / TAU), south * (1.0 / PI)])
        });
        let mut axes = [on_map(axes[0]), on_map(axes[1])];
        if let Some(drift) = drift {
            axes = with_motion_blur(axes, on_map(drift));
        }
        Self { center: equirect_uv(direction), axes, max_anisotropy }
    }
}

/// The axes of a footprint that is drawn out evenly along a streak. Covariances add, and the sum's
/// Cholesky factor is a pair of axes again, of which only the first changes the first coordinate.
#[inline(always)]
pub fn with_motion_blur<V: Number>(
    [a, b]: FootprintAxes<V>,
    streak: Vector<V, 2>,
) -> FootprintAxes<V> {
    let moment = inlined!(|i: usize, j: usize| a[i] * a[j]
        + b[i] * b[j]
        + streak[i] * streak[j] * (1.0 / 12.0));
    let first = moment(0, 0).sqrt().at_least(1e-18);
    let shared = moment(0, 1) / first;
    let rest = (moment(1, 1) - shared * shared).at_least(0.0).sqrt();
    [Vector([first, shared]), Vector([first.zero(), rest])]
}

/// Where a direction in a panorama's frame is on it, from 0 to 1 rightward and downward.
#[inline(always)]
pub fn equirect_uv<V: Number>(Vector([x, y, z]): Vector<V>) -> Vector<V, 2> {
    let longitude = math::approx_atan2(y, -x);
    let colatitude = math::approx_atan2((x * x + y * y).sqrt(), z);
    Vector([longitude * (1.0 / TAU) + 0.5, colatitude * (1.0 / PI)])
}
