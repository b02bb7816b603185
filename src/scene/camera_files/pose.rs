//! [`Pose`]: a camera as 3D programs describe it, and its conversion to and from a scene's `[camera]` settings.
//!
//! The settings give a position as r, θ and φ, and an orientation as a yaw, pitch and roll (a [`Turn`]) away from
//! facing the hole. `Camera::local_to_world` is the orientation before that turn. A pose has a Cartesian position and
//! one absolute rotation.

use nalgebra::{Matrix3, Quaternion, Rotation3, SVector, UnitQuaternion, Vector3};

use crate::angle::Turn;
use crate::scene::settings::{Camera, Projection};

/// A pose as numbers that can be interpolated linearly: the position (3), the quaternion (4), and the logarithm of
/// [`Pose::tan_half_fov`] (1).
pub type PoseVector = SVector<f64, 8>;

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

    /// The pose as a vector to interpolate. Of the two quaternions of its rotation, this takes the one that is closer
    /// to that of `reference`, so that interpolation goes the short way.
    pub(super) fn to_vector(self, reference: &Self) -> PoseVector {
        let quaternion =
            self.orientation.coords * 1f64.copysign(self.orientation.dot(&reference.orientation));
        let log_lens = self.tan_half_fov.unwrap_or(1.0).ln();
        SVector::from_iterator(self.position.iter().chain(&quaternion).copied().chain([log_lens]))
    }

    /// The inverse of [`Self::to_vector`]. The field of view is kept only if `has_lens`.
    pub(super) fn from_vector(vector: PoseVector, has_lens: bool) -> Self {
        let quaternion = Quaternion::from(vector.fixed_rows::<4>(3).into_owned());
        Self {
            position: vector.fixed_rows::<3>(0).into(),
            orientation: UnitQuaternion::new_normalize(quaternion),
            tan_half_fov: has_lens.then(|| vector[7].exp()),
        }
    }
}
