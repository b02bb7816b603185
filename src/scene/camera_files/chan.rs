//! Nuke's `.chan` files. Each line has a frame, a place, the angles about x, y and z in degrees, and perhaps a lens.

use nalgebra::{UnitQuaternion, Vector3};

use super::{FileConventions, Pose};
use crate::angle::euler_angles;
use crate::kernel::math::principal_angle;
use crate::scene::animation::plan::MAX_FRAMES;
use crate::scene::settings::{LensColumn, RotationOrder};

impl FileConventions<'_> {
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

    fn sensor_aspect(&self) -> f64 {
        self.settings
            .sensor_height
            .map_or(self.aspect, |height| self.settings.sensor_width / height)
    }

    /// The tangent of half the horizontal field, for a possible number in the lens's column.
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
    fn lens_column(&self, half_width: f64) -> f64 {
        match self.settings.lens {
            LensColumn::Angle => 2.0 * (half_width / self.sensor_aspect()).atan().to_degrees(),
            LensColumn::FocalLength => self.settings.sensor_width / (2.0 * half_width),
        }
    }
}

/// The poses, with their frames counted from the first. There is at least one.
pub fn read(bytes: &[u8], terms: &FileConventions) -> Result<Vec<(f64, Pose)>, String> {
    let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n");
    let mut poses: Vec<(f64, Pose)> = Vec::new();
    for (index, line) in text.split(['\n', '\r']).enumerate() {
        let fault = |what: &str| format!("line {} {what}", index + 1);
        let cells = split_columns(line.split('#').next().unwrap_or_default());
        let numbers: Option<Vec<f64>> = cells
            .iter()
            .map(|cell| cell.parse().ok().filter(|number: &f64| number.is_finite()))
            .collect();
        let is_title =
            poses.is_empty() && cells.iter().take(2).any(|cell| cell.parse::<f64>().is_err());
        if cells.is_empty() || is_title {
            continue;
        }
        let numbers = numbers.ok_or_else(|| fault("has something that is not a number"))?;
        let &[frame, x, y, z, _, _, _, ref rest @ ..] = &numbers[..] else {
            return Err(fault(&format!(
                "has {} numbers, and needs 7: a frame, a place and three angles",
                numbers.len()
            )));
        };
        let half_width = rest.first().map(|&lens| {
            terms.tan_half_fov(lens).ok_or_else(|| {
                fault("has an impossible lens; `move.lens` says what its eighth number is")
            })
        });
        let about =
            |axis: usize| UnitQuaternion::new(Vector3::ith(axis, numbers[4 + axis].to_radians()));
        let orientation = terms
            .axes_in_order()
            .into_iter()
            .fold(UnitQuaternion::identity(), |turn, axis| about(axis) * turn);
        let pose = Pose {
            position: Vector3::new(x, y, z),
            orientation,
            tan_half_fov: half_width.transpose()?,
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

/// A comma parts the cells of a line that nothing else does, and is otherwise a decimal point.
fn split_columns(line: &str) -> Vec<String> {
    let spaced =
        line.split(|c: char| c.is_whitespace() || c == ';').map(|cell| cell.trim_matches(','));
    let cells: Vec<_> = spaced.filter(|cell| !cell.is_empty()).collect();
    match cells[..] {
        [only] => only.split(',').map(String::from).collect(),
        _ => cells.iter().map(|cell| cell.replace(',', ".")).collect(),
    }
}

pub fn write(poses: &[Pose], terms: &FileConventions) -> Vec<u8> {
    let (order, mut angles, mut text) = (terms.axes_in_order(), [0.0; 3], String::new());
    for (index, pose) in poses.iter().enumerate() {
        // No angle wraps around, since the reader interpolates each.
        for (axis, angle) in order.into_iter().zip(euler_angles(pose.orientation.into(), order)) {
            angles[axis] += principal_angle(angle - angles[axis]);
        }
        let numbers = pose
            .position
            .iter()
            .copied()
            .chain(angles.map(f64::to_degrees))
            .chain(pose.tan_half_fov.map(|half| terms.lens_column(half)));
        text += &format!(
            "{}{}\n",
            index + 1,
            String::from_iter(numbers.map(|number| format!("\t{number:.12}")))
        );
    }
    text.into()
}
