//! Camera animation in the files of other 3D programs: `.chan`, as Nuke and Houdini write it, and glTF. The user
//! manual calls it a *move*.
//!
//! A file has a [`Pose`] for each frame, which is the camera in the middle of that frame's shutter interval. Its
//! Cartesian space is the scene's, with the Boyer–Lindquist r, θ and φ taken as spherical coordinates. An orientation
//! is relative to where the camera aims, so it leaves out aberration, the shift of directions that the camera's speed
//! causes.
//!
//! [`CameraMove`] reads and interpolates a file, and [`write()`] makes one. Neither knows of keyframes or free fall.

mod camera_move;
mod chan;
mod conventions;
mod format;
mod gltf;
mod pose;
mod spline;

pub use camera_move::{CameraMove, MAX_COAST_FRAMES};
pub use conventions::FileConventions;
pub use format::MoveFormat;
pub use pose::Pose;

/// The bytes of a camera file with one frame for each of `poses`, which are in world axes and in M, the hole's mass.
/// `conventions` give the file's own axes, unit of length and frame rate.
pub fn write(
    poses: impl Iterator<Item = Pose>,
    conventions: &FileConventions,
    format: MoveFormat,
) -> Vec<u8> {
    let poses: Vec<_> = poses.map(|pose| conventions.to_file(pose)).collect();
    match format {
        MoveFormat::Chan => chan::write(&poses, conventions),
        MoveFormat::Gltf | MoveFormat::Glb => {
            gltf::write(&poses, conventions, format == MoveFormat::Glb)
        }
    }
}
