//! [`Pose`]: a camera as 3D programs describe it, and its conversion to and from a scene's `[camera]` settings.
//!
//! The settings give a position as r, θ and φ, and an orientation as a yaw, pitch and roll (a [`Turn`]) away from
//! facing the hole. `Camera::local_to_world` is the orientation before that turn. A pose has a Cartesian position and
//! one absolute rotation.

use nalgebra::{Matrix3, Rotation3, SVector, UnitQuaternion, Vector3};

use crate::angle::Turn;
use crate::scene::settings::{Camera, Projection};

/// A change from one pose to another, as numbers that can be interpolated: the displacement (3), the rotation vector in
/// world axes (3), and the change in the logarithm of [`Pose::tan_half_fov`] (1).
pub type PoseChange = SVector<f64, 7>;

/// A camera at one time. It looks along its own −z, with +y up.
#[derive(Clone, Copy, Debug)]
pub struct Pose {
    pub(super) position: Vector3<f64>,
    pub(super) orientation: UnitQuaternion<f64>,
    /// The tangent of half the horizontal field of view. `None` if the camera is not a perspective one, or if its file
    /// gives no lens.
    pub(super) tan_half_fov: Option<f64>,
}

impl Pose {
    /// The pose of a scene's camera, in world axes (the hole at the origin, its spin along +z) and in M, its mass.
    pub fn from_camera(camera: &Camera) -> Self {
        let rotation =
            camera.local_to_world() * camera.turn().rotation() * Self::pose_to_camera_axes(camera);
        let is_perspective = camera.projection == Projection::Perspective;
        Self {
            position: camera.position(),
            orientation: rotation.into(),
            tan_half_fov: is_perspective.then(|| (camera.fov().to_radians() / 2.0).tan()),
        }
    }

    /// Gives a scene's camera this position and orientation. A perspective camera also gets any field of view.
    pub fn apply(&self, camera: &mut Camera) {
        let position = self.position;
        camera.r = position.norm();
        camera.theta = position.xy().norm().atan2(position.z).to_degrees();
        camera.phi = position.y.atan2(position.x).to_degrees();
        camera.set_turn(Turn::from_rotation(
            camera.local_to_world().inverse()
                * self.orientation.to_rotation_matrix()
                * Self::pose_to_camera_axes(camera).inverse(),
        ));
        if let Some(tan_half_fov) =
            self.tan_half_fov.filter(|_| camera.projection == Projection::Perspective)
        {
            camera.fov = Some(2.0 * tan_half_fov.atan().to_degrees());
        }
    }

    /// The rotation from a pose's own axes (right, up, back) to those of a camera after its yaw, pitch and roll (back,
    /// right, up). It includes the further pitch that points a planetarium dome's image at its zenith.
    fn pose_to_camera_axes(camera: &Camera) -> Rotation3<f64> {
        let axes = Matrix3::from_columns(&[Vector3::y(), Vector3::z(), Vector3::x()]);
        Turn { pitch: camera.dome_pitch(), ..Turn::default() }.rotation()
            * Rotation3::from_matrix_unchecked(axes)
    }

    /// [`Self::tan_half_fov`] for a file that must have one. A fisheye or a 360° camera is given 90°.
    pub(super) fn tan_half_fov_or_default(&self) -> f64 {
        self.tan_half_fov.unwrap_or(1.0)
    }

    /// Whether the orientation is a rotation, and the field of view is over 0 and under 180°.
    pub(super) fn has_finite_view(&self) -> bool {
        (self.orientation.coords.norm() + self.tan_half_fov_or_default().ln()).is_finite()
    }

    /// The change from this pose to another. The rotation is the short way around.
    pub(super) fn change_to(&self, other: &Self) -> PoseChange {
        let displacement = other.position - self.position;
        let rotation = match self.orientation.coords == other.orientation.coords {
            // A held camera has no change at all, whatever the rounding.
            true => Vector3::zeros(),
            false => self.orientation.rotation_to(&other.orientation).scaled_axis(),
        };
        let zoom = (other.tan_half_fov_or_default() / self.tan_half_fov_or_default()).ln();
        SVector::from_iterator(displacement.iter().chain(&rotation).copied().chain([zoom]))
    }

    /// The inverse of [`Self::change_to`].
    pub(super) fn changed_by(&self, change: &PoseChange) -> Self {
        Self {
            position: self.position + change.fixed_rows::<3>(0),
            orientation: UnitQuaternion::new(change.fixed_rows::<3>(3)) * self.orientation,
            tan_half_fov: self.tan_half_fov.map(|tangent| tangent * change[6].exp()),
        }
    }
}
