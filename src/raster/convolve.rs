//! The building blocks of separable convolution on the CPU: a weighted sum of rows, and Gaussian weights.
//!
//! A vertical blur is a weighted sum of neighboring rows, and a horizontal one is a weighted sum of shifted copies of
//! one row. The sum is a [compute kernel](crate::kernel), which `launch` runs over all the elements, with one `f32` per
//! SIMD lane: `V` is a vector of such lanes, and an [`Item`] says which elements they load and store. `splat` puts one
//! number in every lane.

use bytemuck::Pod;

use crate::kernel::{Item, Kernel, Real};

/// Sets `row` to `row_weight * row + Σ weight * other`, over the pairs in `others`. `T` must consist of `f32`s. If
/// `row_weight` is 0, the row's old contents are not read.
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

/// A discrete Gaussian of this variance in pixels², as the weight at each offset in pixels from its center. Below a
/// variance of 0.5 the samples of a Gaussian would not sum to 1, so three taps with the same variance replace it.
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
