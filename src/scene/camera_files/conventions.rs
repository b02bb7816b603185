//! How the numbers in a camera file relate to the scene: its axes, its unit of length and its frame rate. Such a file
//! holds another 3D program's camera, as a `Pose` (position, orientation and field of view) for each frame.
//!
//! *World* space has the black hole at the origin, the spin along +z, and lengths in M, the hole's mass.

use nalgebra::{UnitQuaternion, Vector3};

use super::format::MoveFormat;
use super::pose::Pose;
use crate::scene::settings::{self, Settings, Up};
use crate::scene::{Problem, check};

/// What is needed to read or write a camera file, besides the file itself.
pub struct FileConventions<'a> {
    /// The scene's `[move]` table. Its `scale` is the length in M of one of the file's units, and `up` is the axis that
    /// points up in a Nuke `.chan` file.
    pub(super) settings: &'a settings::Move,
    pub(super) fps: f64,
    /// The image's width over its height.
    pub(super) aspect: f64,
    /// The rotation from the file's axes to the world's.
    file_to_world: UnitQuaternion<f64>,
}

impl<'a> FileConventions<'a> {
    /// The conventions of a scene for one format. It fails if the image size is invalid.
    pub fn new(settings: &'a Settings, fps: f64, format: MoveFormat) -> Result<Self, Problem> {
        let (size, settings) = (check::size(settings)?, &settings.camera_move);
        // glTF always has +y up. A quarter turn about x takes that to the spin axis, +z.
        let is_z_up = format == MoveFormat::Chan && settings.up == Up::Z;
        let tilt = if is_z_up { 0.0 } else { 90f64.to_radians() };
        let file_to_world = UnitQuaternion::from_axis_angle(&Vector3::x_axis(), tilt);
        Ok(Self { settings, fps, aspect: size.width as f64 / size.height as f64, file_to_world })
    }

    /// Converts a pose from the file's axes and units to world space.
    pub(super) fn to_world(&self, pose: Pose) -> Pose {
        Pose {
            position: self.file_to_world * pose.position * self.settings.scale,
            orientation: self.file_to_world * pose.orientation,
            ..pose
        }
    }

    /// The inverse of [`Self::to_world`].
    pub(super) fn to_file(&self, pose: Pose) -> Pose {
        Pose {
            position: self.file_to_world.inverse() * pose.position / self.settings.scale,
            orientation: self.file_to_world.inverse() * pose.orientation,
            ..pose
        }
    }
}
