//! A camera's move as other programs have it: a place, a turn and a lens for each frame.
//!
//! Their space is ours, with r, θ and φ taken as spherical coordinates. A turn is from where the camera aims, so it
//! leaves out aberration. A frame's pose is that in the middle of its exposure.

mod chan;
mod gltf;

use std::path::{Path, PathBuf};

use nalgebra::{Matrix3, Quaternion, Rotation3, SVector, UnitQuaternion, Vector3};

use super::document::spelling::RELATIVE_PATHS_HELP;
use super::settings::{self, Camera, Projection, Settings, Up};
use super::{Animation, Problem, Report, check};
use crate::angle::Turn;
use crate::input::{Resolver, read_at_most};

/// The most bytes in a file. A glTF file may hold a whole ship as well.
const MAX_BYTES: u64 = 2 << 30;

/// The format of a camera's move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoveFormat {
    /// Nuke's columns of numbers.
    Chan,
    /// glTF 2.0, as text.
    Gltf,
    /// The same as a binary file.
    Glb,
}

impl MoveFormat {
    /// The format that a file's extension names, in any letter case.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "chan" => Some(Self::Chan),
            "gltf" => Some(Self::Gltf),
            "glb" => Some(Self::Glb),
            _ => None,
        }
    }
}

/// A camera at one moment. It looks along its own −z, with +y up.
#[derive(Clone, Copy, Debug)]
pub struct Pose {
    position: Vector3<f64>,
    orientation: UnitQuaternion<f64>,
    /// The tangent of half its horizontal field, if it has an ordinary lens.
    tan_half_fov: Option<f64>,
}

/// What a file's numbers mean.
struct FileConventions<'a> {
    settings: &'a settings::Move,
    fps: f64,
    /// The picture's width over its height.
    aspect: f64,
    /// Takes the file's axes to the hole's.
    file_to_world: UnitQuaternion<f64>,
}

/// A move that has been read.
pub struct CameraMove {
    /// Each pose, with its frame counted from 0.
    pub poses: Vec<(f64, Pose)>,
    pub has_lens: bool,
    /// The other files that it was read from.
    pub sidecar_files: Vec<PathBuf>,
    fps: f64,
    shutter: f64,
}

impl<'a> FileConventions<'a> {
    fn new(settings: &'a Settings, fps: f64, format: MoveFormat) -> Result<Self, Problem> {
        let (size, settings) = (check::size(settings)?, &settings.camera_move);
        let tilt = if format == MoveFormat::Chan && settings.up == Up::Z {
            0.0
        } else {
            90f64.to_radians()
        };
        let file_to_world = UnitQuaternion::from_axis_angle(&Vector3::x_axis(), tilt);
        Ok(Self { settings, fps, aspect: size.width as f64 / size.height as f64, file_to_world })
    }

    /// A file's pose, on the hole's axes and in M.
    fn to_world(&self, pose: Pose) -> Pose {
        Pose {
            position: self.file_to_world * pose.position * self.settings.scale,
            orientation: self.file_to_world * pose.orientation,
            ..pose
        }
    }

    /// The inverse of [`Self::to_world`].
    fn to_file(&self, pose: Pose) -> Pose {
        Pose {
            position: self.file_to_world.inverse() * pose.position / self.settings.scale,
            orientation: self.file_to_world.inverse() * pose.orientation,
            ..pose
        }
    }
}

impl Pose {
    fn from_camera(camera: &Camera) -> Self {
        let turn =
            camera.local_to_world() * camera.turn().rotation() * Self::pose_to_camera_axes(camera);
        let has_lens = camera.projection == Projection::Perspective;
        Self {
            position: camera.position(),
            orientation: turn.into(),
            tan_half_fov: has_lens.then(|| (camera.fov().to_radians() / 2.0).tan()),
        }
    }

    /// Gives a camera this place, this turn and any lens.
    pub fn position(&self, camera: &mut Camera) {
        let place = self.position;
        camera.r = place.norm();
        (camera.theta, camera.phi) =
            (place.xy().norm().atan2(place.z).to_degrees(), place.y.atan2(place.x).to_degrees());
        camera.set_turn(Turn::from_rotation(
            camera.local_to_world().inverse()
                * self.orientation.to_rotation_matrix()
                * Self::pose_to_camera_axes(camera).inverse(),
        ));
        if let Some(half_width) =
            self.tan_half_fov.filter(|_| camera.projection == Projection::Perspective)
        {
            camera.fov = Some(2.0 * half_width.atan().to_degrees());
        }
    }

    /// Takes a pose's own axes to those of a camera that has had its yaw, its pitch and its roll.
    fn pose_to_camera_axes(camera: &Camera) -> Rotation3<f64> {
        let axes = Matrix3::from_columns(&[Vector3::y(), Vector3::z(), Vector3::x()]);
        Turn { pitch: camera.dome_pitch(), ..Turn::default() }.rotation()
            * Rotation3::from_matrix_unchecked(axes)
    }

    /// Its place, its quaternion and the logarithm of its lens, to be interpolated. Of the two quaternions of its turn,
    /// this has the one that is closer to that of a pose `near` it, so that a blend goes the short way.
    fn to_vector(&self, near: &Self) -> SVector<f64, 8> {
        let turn = self.orientation.coords * 1f64.copysign(self.orientation.dot(&near.orientation));
        SVector::from_iterator(
            self.position
                .iter()
                .chain(&turn)
                .copied()
                .chain([self.tan_half_fov.unwrap_or(1.0).ln()]),
        )
    }
}

impl CameraMove {
    /// That of a scene, if it has one.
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
        let (terms, mut sidecar_files) =
            (FileConventions::new(settings, timing.fps, format)?, Vec::new());
        let mut beside = |name: &str| {
            let part = path.with_file_name("").join(name);
            let bytes = read_at_most(files, &part, MAX_BYTES)
                .map_err(|error| format!("it needs {}: {error}", part.display()));
            sidecar_files.push(part);
            bytes
        };
        let poses = match format {
            MoveFormat::Chan => chan::read(&bytes, &terms),
            MoveFormat::Gltf | MoveFormat::Glb => gltf::read(&bytes, &terms, &mut beside),
        };
        let poses: Vec<_> = poses
            .map_err(refuse)?
            .into_iter()
            .map(|(frame, pose)| (frame, terms.to_world(pose)))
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

    /// In seconds, through its last frame.
    pub fn duration(&self) -> f64 {
        self.poses.last().map_or(0.0, |(frame, _)| frame + 1.0) / self.fps
    }

    /// The pose at a moment: a blend of the parabolas through the poses around it, as in a Catmull–Rom spline. It holds
    /// still after its last frame. Until any `release` it knows no later pose, since the path has a kink there.
    pub fn pose_at(&self, seconds: f64, release: Option<f64>) -> Pose {
        let (poses, half) = (&self.poses, self.shutter / 2.0);
        let frame = (seconds * self.fps - half).min(poses[poses.len() - 1].0 + half);
        let known = match release.filter(|&release| seconds <= release) {
            Some(release) => {
                poses.partition_point(|(at, _)| *at < release * self.fps - half + 1e-3)
            }
            None => poses.len(),
        };
        let poses = &poses[..known.max(poses.len().min(3))];
        let after = poses.partition_point(|(at, _)| *at <= frame).min(poses.len() - 1);
        let (before, near) = (after.saturating_sub(1), &poses[after].1);
        let around = |middle: usize| {
            let first = middle.saturating_sub(1).min(poses.len().saturating_sub(3));
            let three = &poses[first..poses.len().min(first + 3)];
            let weight = |at: f64| {
                three
                    .iter()
                    .filter(|(other, _)| *other != at)
                    .map(|(other, _)| (frame - other) / (at - other))
                    .product::<f64>()
            };
            three
                .iter()
                .map(|(at, pose)| pose.to_vector(near) * weight(*at))
                .sum::<SVector<f64, 8>>()
        };
        let part = if after > before {
            (frame - poses[before].0) / (poses[after].0 - poses[before].0)
        } else {
            0.0
        };
        let numbers = around(before).lerp(&around(after), part);
        Pose {
            position: numbers.fixed_rows::<3>(0).into(),
            orientation: UnitQuaternion::new_normalize(Quaternion::from(
                numbers.fixed_rows::<4>(3).into_owned(),
            )),
            tan_half_fov: self.has_lens.then(|| numbers[7].exp()),
        }
    }
}

impl Animation {
    /// A file of its camera's move, with the scale, the axes and the lens of its `[move]`. A scene that says nothing of
    /// time has one frame in it.
    pub fn camera_move(&self, format: MoveFormat) -> Result<Vec<u8>, Report> {
        let refuse = |problem: Problem| self.draft.error(&problem);
        if self.base_settings.camera.projection == Projection::Distant {
            return Err(refuse(Problem::new(
                "camera.projection",
                "a distant camera has no place to write",
            )));
        }
        let terms =
            FileConventions::new(&self.base_settings, self.fps(), format).map_err(refuse)?;
        let frames = Vec::from_iter(1..=if self.draft.is_animated() { self.frames } else { 1 });
        self.check_frames(&frames)?;
        let pose = |frame: u32| {
            terms.to_file(Pose::from_camera(&self.settings_at(self.mid_shutter(frame)).camera))
        };
        let poses: Vec<_> = frames.into_iter().map(pose).collect();
        Ok(match format {
            MoveFormat::Chan => chan::write(&poses, &terms),
            MoveFormat::Gltf | MoveFormat::Glb => {
                gltf::write(&poses, &terms, format == MoveFormat::Glb)
            }
        })
    }
}
