//! A weighted sum of rows, which is all that a blur down the columns or along a row is.

use bytemuck::Pod;

use crate::kernel::{Item, Kernel, Real};

/// Replaces a row with this `kept` part of itself, and some others with their weights. Each is made of
/// `f32`s.
pub fn accumulate_rows<T: Pod>(row: &mut [T], row_weight: f32, others: &[(&[T], f32)]) {
    let row: &mut [f32] = bytemuck::cast_slice_mut(row);
    let count = row.len();
    AccumulateRows { row, row_weight, others }.launch(count);
}

struct AccumulateRows<'a, T> {
    row: &'a mut [f32],
    row_weight: f32,
    others: &'a [(&'a [T], f32)],
}

impl<T: Pod> Kernel for AccumulateRows<'_, T> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let mut sum = if self.row_weight == 0.0 {
            item.zero
        } else {
            item.load(self.row) * f64::from(self.row_weight)
        };
        for &(other, weight) in self.others {
            sum = item.load(bytemuck::cast_slice(other)).mul_add(sum.splat(weight.into()), sum);
        }
        item.store(bytemuck::cast_slice_mut(self.row), sum.to_bits());
    }
}

/// The weight of a pixel at each offset from the middle of a Gaussian of this variance. One that is
/// narrower than the pixels would not add up to 1, and three taps of the same variance stand for it.
pub fn gaussian_weights(variance: f64) -> impl Fn(f64) -> f64 {
    move |offset| match offset.abs() {
        _ if variance >= 0.5 => {
            (-0.5 * offset * offset / variance).exp() / (std::f64::consts::TAU * variance).sqrt()
        }
        ..0.5 => 1.0 - variance,
        ..1.5 => variance / 2.0,
        _ => 0.0,
    }
}
