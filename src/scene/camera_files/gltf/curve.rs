//! [`Curve`]: one property of a glTF 2.0 document, such as a node's rotation, as a function of time in seconds.

use nalgebra::{DVector, Quaternion, UnitQuaternion};

use super::accessors::Buffers;
use super::document::{Interpolation, Sampler};
use crate::kernel::math::hermite;

pub struct Curve {
    /// The times of its keys (keyframes), in order. There are none for a constant property.
    pub times: Vec<f64>,
    /// The values at the keys, or the one constant value. For a cubic spline, each key has an in-tangent, a value and
    /// an out-tangent, in that order.
    values: Vec<f64>,
    /// The number of floats in one value: 1, 3, or 4 for a quaternion.
    components: usize,
    interpolation: Interpolation,
}

impl Curve {
    pub fn constant(value: &[f64]) -> Self {
        Self {
            times: Vec::new(),
            values: value.into(),
            components: value.len(),
            interpolation: Interpolation::Step,
        }
    }

    /// Reads the keys of a sampler. An error is a clause about the file, to follow "cannot read FILE:".
    pub fn read(
        sampler: &Sampler,
        buffers: &mut Buffers,
        components: usize,
    ) -> Result<Self, String> {
        let &Sampler { input, output, interpolation, .. } = sampler;
        let times = buffers.read_accessor(input, 1)?;
        let values = buffers.read_accessor(output, components)?;
        let per_key = if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        let (needed, found) = (times.len() * per_key, values.len() / components);
        if times.is_empty() || !times.is_sorted() || !times.iter().all(|time| time.is_finite()) {
            Err(format!("its accessor {input} does not hold the times of keys, in order"))
        } else if found != needed {
            Err(format!("its accessor {output} has {found} values, and its keys need {needed}"))
        } else {
            Ok(Self { times, values, components, interpolation })
        }
    }

    /// The value at a time, interpolated as glTF specifies. It is held constant outside the keys.
    pub fn at(&self, time: f64) -> DVector<f64> {
        let entry = |index: usize| {
            DVector::from_column_slice(&self.values[index * self.components..][..self.components])
        };
        let is_spline = self.interpolation == Interpolation::CubicSpline;
        let value = |key: usize| entry(if is_spline { 3 * key + 1 } else { key });
        // Key times are rounded to `f32`. The margin keeps a frame that is on a key from falling just short of it.
        let next = self.times.partition_point(|&at| at <= time + 2e-7 * time.abs());
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return value(next.saturating_sub(1));
        }
        let span = self.times[next] - self.times[next - 1];
        let (from, to, t) = (value(next - 1), value(next), (time - self.times[next - 1]) / span);
        if is_spline {
            // The slopes are the out-tangent of the key before, and the in-tangent of the key after.
            let [start, end] = [3 * next - 1, 3 * next].map(|index| entry(index) * span);
            (to - &from).zip_zip_map(&start, &end, |rise, start, end| hermite(t, rise, start, end))
                + from
        } else if self.components == 4 {
            let rotation = quaternion(&from).try_slerp(&quaternion(&to), t, 1e-9);
            rotation.map_or(from, |rotation| DVector::from_column_slice(rotation.coords.as_slice()))
        } else {
            from.lerp(&to, t)
        }
    }
}

/// The rotation whose quaternion is a multiple of x, y, z, w.
pub fn quaternion(numbers: &DVector<f64>) -> UnitQuaternion<f64> {
    UnitQuaternion::new_normalize(Quaternion::from(numbers.fixed_rows::<4>(0).into_owned()))
}
