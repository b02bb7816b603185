//! How the numbers in a camera file relate to the scene: its axes, its unit of length and its frame rate. Such a file
//! holds another 3D program's camera, as a `Pose` (position, orientation and field of view) for each frame.
//!
//! *World* space has the black hole at the origin, the spin along +z, and lengths in M, the hole's mass.

use nalgebra::{UnitQuaternion, Vector3};

use super::chan::Columns;
use super::format::MoveFormat;
use super::pose::Pose;
use crate::raster::Size;
use crate::scene::settings::{self, Projection, Settings, Up};
use crate::scene::{Problem, check};

/// What is needed to read or write a camera file, besides the file itself.
pub struct FileConventions<'a> {
    /// The scene's `[move]` table. Its `scale` is the length in M of one of the file's units, and `up` is the axis that
    /// points up in a Nuke `.chan` file.
    pub(super) settings: &'a settings::Move,
    pub(super) fps: f64,
    /// The image's size.
    pub(super) size: Size,
    /// Whether the scene's camera is a perspective one, which takes its field of view from a file.
    pub(super) is_perspective: bool,
    /// The columns of a `.chan` file, if the scene names them.
    pub(super) columns: Option<Columns>,
    /// The rotation from the file's axes to the world's.
    file_to_world: UnitQuaternion<f64>,
}

impl<'a> FileConventions<'a> {
    /// The conventions of a scene for one format. It fails if the image size or `move.columns` is invalid.
    pub fn new(settings: &'a Settings, fps: f64, format: MoveFormat) -> Result<Self, Problem> {
        let is_perspective = settings.camera.projection == Projection::Perspective;
        let (size, settings) = (check::size(settings)?, &settings.camera_move);
        let columns = settings.columns.as_deref().map(|names| Columns::parse(names, settings));
        let columns = columns
            .transpose()
            .map_err(|fault| Problem::new("move.columns", format!("`move.columns` {fault}")))?;
        // glTF always has +y up. A quarter turn about x takes that to the spin axis, +z.
        let is_z_up = format == MoveFormat::Chan && settings.up == Up::Z;
        let tilt = if is_z_up { 0.0 } else { 90f64.to_radians() };
        let file_to_world = UnitQuaternion::from_axis_angle(&Vector3::x_axis(), tilt);
        Ok(Self { settings, fps, size, is_perspective, columns, file_to_world })
    }

    /// The image's width over its height.
    pub(super) fn aspect(&self) -> f64 {
        self.size.width as f64 / self.size.height as f64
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
