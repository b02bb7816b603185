//! Reads and writes Nuke's `.chan` camera files.
//!
//! Each line of text has a frame number, a position, the Euler angles about x, y and z in degrees, and optionally a
//! lens column. The format does not record its rotation order or what the lens column means, so the scene's `[move]`
//! table gives those, as the `settings` of [`FileConventions`]. The lens is either the vertical field of view in
//! degrees (`LensColumn::Angle`) or the focal length in millimeters, the unit of the sensor's size. A `Pose` is the
//! camera's position, orientation and field of view in one frame.

use nalgebra::{UnitQuaternion, Vector3};

use super::conventions::FileConventions;
use super::pose::Pose;
use crate::angle::euler_angles;
use crate::kernel::math::principal_angle;
use crate::scene::settings::{LensColumn, MAX_FRAMES, RotationOrder};

impl FileConventions<'_> {
    /// The axes (0 is x) in the order in which their rotations are applied.
    fn axes_in_order(&self) -> [usize; 3] {
        match self.settings.order {
            RotationOrder::Xyz => [0, 1, 2],
            RotationOrder::Xzy => [0, 2, 1],
            RotationOrder::Yxz => [1, 0, 2],
            RotationOrder::Yzx => [1, 2, 0],
            RotationOrder::Zxy => [2, 0, 1],
            RotationOrder::Zyx => [2, 1, 0],
        }
    }

    /// The sensor's width over its height, which by default is the image's.
    fn sensor_aspect(&self) -> f64 {
        self.settings
            .sensor_height
            .map_or(self.aspect, |height| self.settings.sensor_width / height)
    }

    /// The tangent of half the horizontal field of view, from the value in the lens column. `None` if that is out of
    /// range.
    fn tan_half_fov(&self, lens: f64) -> Option<f64> {
        match self.settings.lens {
            LensColumn::Angle => (lens > 0.0 && lens < 180.0)
                .then(|| (lens.to_radians() / 2.0).tan() * self.sensor_aspect()),
            LensColumn::FocalLength => {
                (lens > 0.0).then(|| self.settings.sensor_width / (2.0 * lens))
            }
        }
    }

    /// The inverse of [`Self::tan_half_fov`].
    fn lens_column(&self, tan_half_fov: f64) -> f64 {
        match self.settings.lens {
            LensColumn::Angle => 2.0 * (tan_half_fov / self.sensor_aspect()).atan().to_degrees(),
            LensColumn::FocalLength => self.settings.sensor_width / (2.0 * tan_half_fov),
        }
    }
}

/// Parses a file into poses in its own axes and units, each with its frame counted from the first. There is at least
/// one. An error is a clause about the file, to follow "cannot read FILE:".
pub fn read(bytes: &[u8], conventions: &FileConventions) -> Result<Vec<(f64, Pose)>, String> {
    let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n");
    let mut poses: Vec<(f64, Pose)> = Vec::new();
    for (index, line) in text.split(['\n', '\r']).enumerate() {
        let fault = |what: &str| format!("line {} {what}", index + 1);
        let columns = split_columns(line.split('#').next().unwrap_or_default());
        let numbers: Option<Vec<f64>> = columns
            .iter()
            .map(|column| column.parse().ok().filter(|number: &f64| number.is_finite()))
            .collect();
        let is_header =
            poses.is_empty() && columns.iter().take(2).any(|column| column.parse::<f64>().is_err());
        if columns.is_empty() || is_header {
            continue;
        }
        let numbers = numbers.ok_or_else(|| fault("has something that is not a number"))?;
        let &[frame, x, y, z, _, _, _, ref rest @ ..] = &numbers[..] else {
            return Err(fault(&format!(
                "has {} numbers, and needs 7: a frame, a place and three angles",
                numbers.len()
            )));
        };
        let tan_half_fov = rest.first().map(|&lens| {
            conventions.tan_half_fov(lens).ok_or_else(|| {
                fault("has an impossible lens; `move.lens` says what its eighth number is")
            })
        });
        let rotation_about =
            |axis: usize| UnitQuaternion::new(Vector3::ith(axis, numbers[4 + axis].to_radians()));
        let orientation = conventions
            .axes_in_order()
            .into_iter()
            .fold(UnitQuaternion::identity(), |rotation, axis| rotation_about(axis) * rotation);
        let pose = Pose {
            position: Vector3::new(x, y, z),
            orientation,
            tan_half_fov: tan_half_fov.transpose()?,
        };
        match (poses.first(), poses.last()) {
            (_, Some((last, _))) if frame < last + 1e-3 => {
                return Err(fault("does not have a later frame than the one before"));
            }
            (_, Some((_, last))) if last.tan_half_fov.is_some() != pose.tan_half_fov.is_some() => {
                return Err(fault("has another number of columns than the one before"));
            }
            (Some((first, _)), _)
                if frame - first >= MAX_FRAMES || poses.len() as f64 >= MAX_FRAMES =>
            {
                return Err(fault(&format!("is past the limit of {MAX_FRAMES} frames")));
            }
            _ => poses.push((frame, pose)),
        }
    }
    let first = poses.first().ok_or("it has no line of numbers")?.0;
    Ok(poses.into_iter().map(|(frame, pose)| (frame - first, pose)).collect())
}

/// Splits a line at whitespace or semicolons, and then reads a comma as a decimal point. A line that has no such
/// separator is split at its commas.
fn split_columns(line: &str) -> Vec<String> {
    let split_at_spaces =
        line.split(|c: char| c.is_whitespace() || c == ';').map(|column| column.trim_matches(','));
    let columns: Vec<_> = split_at_spaces.filter(|column| !column.is_empty()).collect();
    match columns[..] {
        [only] => only.split(',').map(String::from).collect(),
        _ => columns.iter().map(|column| column.replace(',', ".")).collect(),
    }
}

/// Writes one line for each pose, with frames numbered from 1. The poses are in the file's axes and units.
pub fn write(poses: &[Pose], conventions: &FileConventions) -> Vec<u8> {
    let (order, mut angles, mut text) = (conventions.axes_in_order(), [0.0; 3], String::new());
    for (index, pose) in poses.iter().enumerate() {
        // Keep each angle continuous, with no wrap at ±180°, since the program that reads them interpolates each.
        for (axis, angle) in order.into_iter().zip(euler_angles(pose.orientation.into(), order)) {
            angles[axis] += principal_angle(angle - angles[axis]);
        }
        let numbers = pose
            .position
            .iter()
            .copied()
            .chain(angles.map(f64::to_degrees))
            .chain(pose.tan_half_fov.map(|tan_half_fov| conventions.lens_column(tan_half_fov)));
        text += &format!(
            "{}{}\n",
            index + 1,
            String::from_iter(numbers.map(|number| format!("\t{number:.12}")))
        );
    }
    text.into()
}
