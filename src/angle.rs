//! Angles in degrees, as scenes give them, and rotations as Euler angles. A bare `f64` angle is always in radians.

use nalgebra::{Rotation3, Vector3};

/// An angle in degrees.
///
/// ```
/// assert_eq!(kerr_render::angle::Degrees(90.0).sin_cos(), (1.0, 0.0));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Degrees(pub f64);

impl Degrees {
    /// The angle in radians.
    pub fn radians(self) -> f64 {
        self.0.to_radians()
    }

    /// The sine and the cosine. They are exact at multiples of 90°, so that a camera can be exactly on the spin axis or
    /// in the equatorial plane.
    pub fn sin_cos(self) -> (f64, f64) {
        let (sin, cos) = self.radians().sin_cos();
        if self.0 % 90.0 == 0.0 { (sin.round(), cos.round()) } else { (sin, cos) }
    }
}

/// The unit vector at the polar angle `theta` from +z, and the azimuth `phi` from +x toward +y.
pub(crate) fn direction(theta: Degrees, phi: Degrees) -> Vector3<f64> {
    let ((sin, cos), (y, x)) = (theta.sin_cos(), phi.sin_cos());
    Vector3::new(sin * x, sin * y, cos)
}

/// The Tait–Bryan angles of a rotation, in radians, about the three different fixed axes `[i, j, k]` in the order in
/// which they are applied.
///
/// The first rotation is factored out before the other two are found, so the result is valid even in gimbal lock.
pub(crate) fn euler_angles(rotation: Rotation3<f64>, [i, j, k]: [usize; 3]) -> [f64; 3] {
    // +1 if the axes are in cyclic order.
    let sign = if (i + 1) % 3 == j { 1.0 } else { -1.0 };
    let first = (sign * rotation[(k, j)]).atan2(rotation[(k, k)]);
    let rest = rotation * Rotation3::new(Vector3::ith(i, -first));
    [first, (-sign * rest[(k, i)]).atan2(rest[(k, k)]), (-sign * rest[(i, j)]).atan2(rest[(j, j)])]
}

/// An orientation as yaw, pitch and roll, of something that at first faces −x, with +y on its right and +z up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Turn {
    /// The first rotation, to the right.
    pub yaw: Degrees,
    /// The second rotation, upward.
    pub pitch: Degrees,
    /// The last rotation, clockwise as seen from behind.
    pub roll: Degrees,
}

impl Turn {
    /// The orientation that results if a roll about the original line of sight comes before these rotations.
    pub(crate) fn after_roll(self, roll: Degrees) -> Self {
        Self::from_rotation(Self { roll, ..Self::default() }.rotation() * self.rotation())
    }

    /// The inverse of [`Self::rotation`].
    pub(crate) fn from_rotation(rotation: Rotation3<f64>) -> Self {
        let [roll, pitch, yaw] = euler_angles(rotation, [0, 1, 2]);
        let [yaw, pitch, roll] = [-yaw, pitch, -roll].map(|angle| Degrees(angle.to_degrees()));
        Self { yaw, pitch, roll }
    }

    /// The rotation that takes a direction from the turned object's axes to the original axes.
    pub(crate) fn rotation(self) -> Rotation3<f64> {
        Rotation3::from_axis_angle(&Vector3::z_axis(), -self.yaw.radians())
            * Rotation3::from_axis_angle(&Vector3::y_axis(), self.pitch.radians())
            * Rotation3::from_axis_angle(&Vector3::x_axis(), -self.roll.radians())
    }
}
