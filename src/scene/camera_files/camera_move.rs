//! [`CameraMove`]: the camera animation that a scene reads from the file that its key `move.file` names, and its
//! interpolation between frames. A [`Pose`] is a position, an orientation and perhaps a field of view (a *lens*), and a
//! [`PoseVector`] is one as numbers that can be blended linearly. `FileConventions` relate the file's axes and units to
//! the scene's.

use std::path::{Path, PathBuf};

use super::conventions::FileConventions;
use super::format::MoveFormat;
use super::pose::{Pose, PoseVector};
use super::{chan, gltf};
use crate::input::{Resolver, read_at_most};
use crate::scene::Problem;
use crate::scene::settings::{self, Settings};
use crate::scene::spelling::RELATIVE_PATHS_HELP;

/// The size limit of a camera file: 2 GiB, since a glTF file may hold a whole model as well.
const MAX_BYTES: u64 = 2 << 30;

/// A camera's animation from another program, in world axes and in units of M, the hole's mass.
pub struct CameraMove {
    /// Each pose with its frame, counted from 0, in order. There is at least one, and frames may be skipped.
    pub poses: Vec<(f64, Pose)>,
    /// Whether the poses have a field of view.
    pub has_lens: bool,
    /// The files that were read besides `move.file`: the external buffers of a glTF file.
    pub sidecar_files: Vec<PathBuf>,
    fps: f64,
    /// The fraction of a frame for which the shutter is open.
    shutter: f64,
}

impl CameraMove {
    /// Reads the file that `move.file` names, relative to `folder`, through `files`. `None` if the scene names none.
    pub fn read(
        settings: &Settings,
        timing: &settings::Animation,
        folder: &Path,
        files: &dyn Resolver,
    ) -> Result<Option<Self>, Problem> {
        let Some(path) = settings.camera_move.file.as_ref().map(|name| folder.join(name)) else {
            return Ok(None);
        };
        let refuse = |reason: String| {
            Problem::new("move.file", format!("cannot read {}: {reason}", path.display()))
        };
        let format = MoveFormat::of(&path)
            .ok_or_else(|| refuse("its name must end in .chan, .gltf or .glb".into()))?;
        let bytes = read_at_most(files, &path, MAX_BYTES)
            .map_err(|error| refuse(error.to_string()).help(RELATIVE_PATHS_HELP))?;
        let (conventions, mut sidecar_files) =
            (FileConventions::new(settings, timing.fps, format)?, Vec::new());
        let mut read_sidecar = |name: &str| {
            let sidecar = path.with_file_name("").join(name);
            let bytes = read_at_most(files, &sidecar, MAX_BYTES)
                .map_err(|error| format!("it needs {}: {error}", sidecar.display()));
            sidecar_files.push(sidecar);
            bytes
        };
        let poses = match format {
            MoveFormat::Chan => chan::read(&bytes, &conventions),
            MoveFormat::Gltf | MoveFormat::Glb => {
                gltf::read(&bytes, &conventions, &mut read_sidecar)
            }
        };
        let poses: Vec<_> = poses
            .map_err(refuse)?
            .into_iter()
            .map(|(frame, pose)| (frame, conventions.to_world(pose)))
            .collect();
        if let Some((frame, _)) = poses.iter().find(|(_, pose)| {
            !pose.to_vector(pose).norm().is_finite() || pose.position.norm() > 1e12
        }) {
            return Err(refuse(format!(
                "in frame {} its camera has no place within r = 1e12, or no turn or lens",
                frame + 1.0
            )));
        }
        let has_lens = poses.iter().all(|(_, pose)| pose.tan_half_fov.is_some());
        Ok(Some(Self { poses, has_lens, sidecar_files, fps: timing.fps, shutter: timing.shutter }))
    }

    /// The duration in seconds, through the end of the last frame.
    pub fn duration(&self) -> f64 {
        self.poses.last().map_or(0.0, |(frame, _)| frame + 1.0) / self.fps
    }

    /// The pose at a time in seconds. It is a linear blend of the parabolas through the three poses around each end of
    /// the interval that holds that time, as in a Catmull–Rom spline. The camera holds still once the last frame's
    /// shutter has closed.
    ///
    /// `release` is the time at which the camera begins to fall freely. The path has a kink there, so poses after it
    /// are not used before it.
    pub fn pose_at(&self, seconds: f64, release: Option<f64>) -> Pose {
        // A frame's pose is in the middle of its shutter interval.
        let (poses, half_shutter) = (&self.poses, self.shutter / 2.0);
        let frame =
            (seconds * self.fps - half_shutter).min(poses[poses.len() - 1].0 + half_shutter);
        let usable_count = match release.filter(|&release| seconds <= release) {
            Some(release) => poses.partition_point(|(key_frame, _)| {
                *key_frame < release * self.fps - half_shutter + 1e-3
            }),
            None => poses.len(),
        };
        // A parabola needs three poses.
        let poses = &poses[..usable_count.max(poses.len().min(3))];
        let after =
            poses.partition_point(|(key_frame, _)| *key_frame <= frame).min(poses.len() - 1);
        // Each quaternion takes the sign that is nearer that of `reference`.
        let (before, reference) = (after.saturating_sub(1), &poses[after].1);
        let parabola_around = |middle: usize| {
            let first = middle.saturating_sub(1).min(poses.len().saturating_sub(3));
            let three = &poses[first..poses.len().min(first + 3)];
            let lagrange_weight = |key_frame: f64| {
                three
                    .iter()
                    .filter(|(other, _)| *other != key_frame)
                    .map(|(other, _)| (frame - other) / (key_frame - other))
                    .product::<f64>()
            };
            three
                .iter()
                .map(|(key_frame, pose)| pose.to_vector(reference) * lagrange_weight(*key_frame))
                .sum::<PoseVector>()
        };
        let fraction = if after > before {
            (frame - poses[before].0) / (poses[after].0 - poses[before].0)
        } else {
            0.0
        };
        let blend = parabola_around(before).lerp(&parabola_around(after), fraction);
        Pose::from_vector(blend, self.has_lens)
    }
}
