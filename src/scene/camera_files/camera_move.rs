//! [`CameraMove`]: the camera animation that a scene reads from the file that its key `move.file` names. A [`Pose`] is a
//! position, an orientation and perhaps a field of view (a *lens*). `FileConventions` relate the file's axes and units
//! to the scene's.

use std::path::{Path, PathBuf};

use super::conventions::FileConventions;
use super::format::MoveFormat;
use super::pose::Pose;
use super::spline::PoseSpline;
use super::{chan, gltf};
use crate::input::{Resolver, read_at_most};
use crate::scene::Problem;
use crate::scene::check::ineffective::no_effect;
use crate::scene::settings::{self, Settings};
use crate::scene::spelling::RELATIVE_PATHS_HELP;

/// The size limit of a glTF file, which may hold a whole model as well: 2 GiB.
const MAX_GLTF_BYTES: u64 = 2 << 30;
/// The size limit of a `.chan` file: 256 MiB, which is twice that of a million frames.
const MAX_CHAN_BYTES: u64 = 256 << 20;
/// The most frames for which a camera keeps moving after its last key, so as to reach its release or the film's end. A
/// move of N frames has its last key one frame before its end, and that end may be written rounded.
pub const MAX_COAST_FRAMES: f64 = 1.5;

/// A camera's animation from another program, in world axes and in units of M, the hole's mass.
pub struct CameraMove {
    /// Each pose with its frame, counted from 0, in order. There is at least one, and frames may be skipped.
    pub poses: Vec<(f64, Pose)>,
    /// Whether the poses have a field of view.
    pub has_lens: bool,
    /// The files that were read besides `move.file`: the external buffers of a glTF file.
    pub sidecar_files: Vec<PathBuf>,
    /// What is valid in the file, but probably not meant.
    pub warnings: Vec<Problem>,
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
        let limit = if format == MoveFormat::Chan { MAX_CHAN_BYTES } else { MAX_GLTF_BYTES };
        let bytes = read_at_most(files, &path, limit)
            .map_err(|error| refuse(error.to_string()).help(RELATIVE_PATHS_HELP))?;
        let (conventions, mut sidecar_files) =
            (FileConventions::new(settings, timing.fps, format)?, Vec::new());
        let mut read_sidecar = |name: &str| {
            let sidecar = path.with_file_name("").join(name);
            let bytes = read_at_most(files, &sidecar, MAX_GLTF_BYTES)
                .map_err(|error| format!("it needs {}: {error}", sidecar.display()));
            sidecar_files.push(sidecar);
            bytes
        };
        let mut warnings = Vec::new();
        let poses = match format {
            MoveFormat::Chan => {
                let settings::Move { camera, clip, .. } = &settings.camera_move;
                let keys = [("move.camera", camera), ("move.clip", clip)];
                let given = keys.into_iter().filter(|(_, value)| value.is_some());
                warnings.extend(given.map(|(key, _)| no_effect(key, "on a `.chan` file")));
                chan::read(&bytes, &conventions, &mut warnings)
            }
            MoveFormat::Gltf | MoveFormat::Glb => {
                gltf::read(&bytes, &conventions, &mut read_sidecar, &mut warnings)
            }
        };
        let poses: Vec<_> = poses
            .map_err(refuse)?
            .into_iter()
            .map(|(frame, pose)| (frame, conventions.to_world(pose)))
            .collect();
        if let Some((frame, _)) =
            poses.iter().find(|(_, pose)| !(pose.has_finite_view() && pose.position.norm() <= 1e12))
        {
            return Err(refuse(format!(
                "in frame {} its camera has no place within r = 1e12, or no turn or lens",
                frame + 1.0
            )));
        }
        let has_lens = poses.iter().all(|(_, pose)| pose.tan_half_fov.is_some());
        Ok(Some(Self {
            poses,
            has_lens,
            sidecar_files,
            warnings,
            fps: timing.fps,
            shutter: timing.shutter,
        }))
    }

    /// The duration in seconds, through the end of the last frame.
    pub fn duration(&self) -> f64 {
        self.poses.last().map_or(0.0, |(frame, _)| frame + 1.0) / self.fps
    }

    /// The pose at a time in seconds. The camera holds still once the last frame's shutter has closed.
    ///
    /// `release` is the time at which the camera begins to fall freely. If that is at the end of the last frame, the
    /// camera keeps moving until then.
    pub fn pose_at(&self, seconds: f64, release: Option<f64>) -> Pose {
        // A frame's pose is in the middle of its shutter interval.
        let half_shutter = self.shutter / 2.0;
        let frame_at = |seconds: f64| seconds * self.fps - half_shutter;
        let (frame, release) = (frame_at(seconds), release.map(frame_at));
        let last = self.poses[self.poses.len() - 1].0;
        let coasts_until = release.filter(|&release| release <= last + MAX_COAST_FRAMES);
        let stop = coasts_until.unwrap_or(last).max(last + half_shutter);
        let poses = match release {
            Some(release) if frame <= release => self.poses_that_lead_to(release),
            _ => &self.poses,
        };
        PoseSpline(poses).at(frame.min(stop))
    }

    /// The poses that give the path up to a release, which is at the frame `release`. The path may have a kink there,
    /// so later poses are left out, unless they are needed to span skipped frames.
    fn poses_that_lead_to(&self, release: f64) -> &[(f64, Pose)] {
        let count = self.poses.partition_point(|(frame, _)| *frame < release + 1e-3);
        match &self.poses[..count] {
            earlier @ [_, .., (last, _)] if release <= last + 1.0 => earlier,
            _ => &self.poses,
        }
    }
}
