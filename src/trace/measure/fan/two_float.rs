//! Storage for `f64` results in compute kernels' buffers, which hold only `f32`s: each is kept as the sum of two.
//!
//! A *record* is a struct of numbers, and a [`SoaBuffer`] keeps one *column*, or array, for each of them.
//! [`TwoFloatBuffer::put`] is kernel code: its `V` has one number per SIMD lane, and `R::On<V>` is the record `R` on
//! those lanes (see [`crate::kernel`]).

use crate::kernel::{Bundle as _, Index, Number, Record, SoaBuffer, inlined};

/// Records whose numbers are each the sum of two `f32`s, and so have about 14 digits.
///
/// A record whose first number is 0 is absent: it has not been written.
pub struct TwoFloatBuffer<R> {
    /// Each number, rounded to `f32`.
    high: SoaBuffer<R>,
    /// What that rounding lost. Empty until [`Self::allocate_low`] is called.
    low: SoaBuffer<R>,
}

impl<R: Record> TwoFloatBuffer<R> {
    /// A buffer of `length` absent records.
    pub fn new(length: usize) -> Self {
        Self { high: SoaBuffer::new(length), low: SoaBuffer::default() }
    }

    /// Allocates the low halves. Call this before a kernel writes from `f64` lanes.
    pub fn allocate_low(&mut self) {
        self.low = SoaBuffer::new(self.high.len());
    }

    /// Reads one record, outside a kernel.
    pub fn host_get(&self, index: usize) -> R {
        self.high.host_get(index).add_scaled(self.low.host_get(index), 1.0)
    }

    /// Fills `values` with one column of the records from index `first` on. An absent record gives NaN.
    pub fn read_column(&self, column: usize, first: usize, values: &mut [f64]) {
        let highs = self.high.column(column)[first..].iter().zip(&self.high.column(0)[first..]);
        for (value, (&high, &presence)) in values.iter_mut().zip(highs) {
            *value = if presence > 0.0 { high } else { f32::NAN }.into();
        }
        if !self.low.is_empty() {
            values
                .iter_mut()
                .zip(&self.low.column(column)[first..])
                .for_each(|(value, &low)| *value += f64::from(low));
        }
    }

    /// Writes `record` at `index`, for the lanes of `mask`. The lanes `V` may be `f64`, and `narrow` rounds them to the
    /// `f32` lanes `V::Single`. `map_into` maps each field, and takes `index` only as a sample of the new type.
    #[inline(always)]
    pub fn put<V: Number>(&mut self, index: V::Single, mask: V::Mask, record: R::On<V>) {
        let mask = V::narrow_mask(mask);
        let high = record.map_into(index, inlined!(|value: V| value.narrow()));
        self.high.scatter(Index(index), mask, high);
        if !V::IS_F32 {
            let low = record.map_into(index, inlined!(|value: V| value.f32_residual().narrow()));
            self.low.scatter(Index(index), mask, low);
        }
    }
}
