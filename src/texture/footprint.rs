//! The footprint of a beam of rays on a texture: an ellipse in texture coordinates, from the ray differentials.
//!
//! The coordinates (u, v) run from 0 to 1, rightward and downward. The functions are for [compute
//! kernels](crate::kernel): `V`, a `Number`, has one float per SIMD lane. `inlined!` forces a closure inline.

use std::f64::consts::{PI, TAU};

use crate::kernel::{Number, Vector, inlined, math};

/// Two conjugate semi-axes a and b of an ellipse, at one standard deviation. They need not be perpendicular: the
/// covariance is aaᵀ + bbᵀ.
pub type FootprintAxes<V> = [Vector<V, 2>; 2];

/// The area that one texture lookup averages over.
#[derive(Clone, Copy, Debug)]
pub struct Footprint<V> {
    /// The center, as (u, v).
    pub center: Vector<V, 2>,
    /// The semi-axes, in (u, v).
    pub axes: FootprintAxes<V>,
    /// The most texels that one standard deviation may span on the selected MIP level, which bounds the cost. A longer
    /// ellipse is read from a coarser level, and so is widened.
    pub max_anisotropy: V,
}

impl<V: Number> Footprint<V> {
    /// A footprint on a flat texture, in polar coordinates about its center. A radius of 1 touches the sides, and the
    /// angle is in radians counterclockwise from the right. `axes` are in (radius, angle).
    #[inline(always)]
    pub fn on_plane(radius: V, angle: V, axes: FootprintAxes<V>, max_anisotropy: V) -> Self {
        let (sin, cos) = math::sin_cos(angle);
        let (sin, cos) = (sin * 0.5, cos * 0.5);
        let to_uv = inlined!(|Vector([d_radius, d_angle]): Vector<V, 2>| {
            let tangential = d_angle * radius;
            Vector([d_radius * cos - tangential * sin, -(d_radius * sin + tangential * cos)])
        });
        Self {
            center: Vector([radius * cos + 0.5, -radius * sin + 0.5]),
            axes: [to_uv(axes[0]), to_uv(axes[1])],
            max_anisotropy,
        }
    }

    /// A footprint on an equirectangular panorama, about a unit `direction` in [the panorama's frame](equirect_uv).
    /// `axes` are differentials of the direction, and any `motion` is its change during the time that is sampled.
    #[inline(always)]
    pub fn on_sphere(
        direction: Vector<V>,
        axes: [Vector<V>; 2],
        motion: Option<Vector<V>>,
        max_anisotropy: V,
    ) -> Self {
        let [x, y, z] = direction.0;
        let sin_theta = (x * x + y * y).at_least(1e-14).sqrt();
        let inverse_sin_theta = sin_theta.recip();
        let to_uv = inlined!(|differential: Vector<V>| {
            let east = (y * differential[0] - x * differential[1]) * inverse_sin_theta;
            let south = z * (x * differential[0] + y * differential[1]) * inverse_sin_theta
                - sin_theta * differential[2];
            Vector([east * inverse_sin_theta * (1.0 / TAU), south * (1.0 / PI)])
        });
        let mut axes = [to_uv(axes[0]), to_uv(axes[1])];
        if let Some(motion) = motion {
            axes = with_motion_blur(axes, to_uv(motion));
        }
        Self { center: equirect_uv(direction), axes, max_anisotropy }
    }
}

/// The axes of a footprint that is swept uniformly along the vector `streak`.
///
/// A uniform segment has a variance of 1/12 of its squared length, and covariances add. The columns of the sum's
/// Cholesky factor are a pair of axes again, of which only the first changes the first coordinate.
#[inline(always)]
pub fn with_motion_blur<V: Number>(
    [a, b]: FootprintAxes<V>,
    streak: Vector<V, 2>,
) -> FootprintAxes<V> {
    let covariance = inlined!(|i: usize, j: usize| a[i] * a[j]
        + b[i] * b[j]
        + streak[i] * streak[j] * (1.0 / 12.0));
    let l00 = covariance(0, 0).sqrt().at_least(1e-18);
    let l10 = covariance(0, 1) / l00;
    let l11 = (covariance(1, 1) - l10 * l10).at_least(0.0).sqrt();
    [Vector([l00, l10]), Vector([l00.zero(), l11])]
}

/// The (u, v) of a direction on an equirectangular panorama. +z is at the top, −x is at the center, and +y is to the
/// right of that.
#[inline(always)]
pub fn equirect_uv<V: Number>(Vector([x, y, z]): Vector<V>) -> Vector<V, 2> {
    let longitude = math::approx_atan2(y, -x);
    let colatitude = math::approx_atan2((x * x + y * y).sqrt(), z);
    Vector([longitude * (1.0 / TAU) + 0.5, colatitude * (1.0 / PI)])
}
