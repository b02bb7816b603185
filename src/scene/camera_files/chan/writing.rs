//! Writes a `.chan` file, with Nuke's columns unless the scene's `move.columns` names others.

use super::columns::Columns;
use crate::angle::euler_angles;
use crate::kernel::math::principal_angle;
use crate::scene::camera_files::conventions::FileConventions;
use crate::scene::camera_files::pose::Pose;

/// Writes one line for each pose, with frames numbered from 1. The poses are in the file's axes and units, and there is
/// at least one.
pub fn write(poses: &[Pose], conventions: &FileConventions) -> Vec<u8> {
    let settings = conventions.settings;
    let nuke = Columns::nuke(settings, poses[0].tan_half_fov.is_some());
    let columns = conventions.columns.as_ref().unwrap_or(&nuke);
    let (order, mut angles, mut text) = (settings.order.axes(), [0.0; 3], String::new());
    for (frame, pose) in (1..).zip(poses) {
        // Keep each angle continuous, with no wrap at ±180°, since the program that reads them interpolates each.
        for (axis, angle) in order.into_iter().zip(euler_angles(pose.orientation.into(), order)) {
            angles[axis] += principal_angle(angle - angles[axis]);
        }
        text += &columns.row(frame, pose, angles, settings).join("\t");
        text.push('\n');
    }
    text.into()
}
