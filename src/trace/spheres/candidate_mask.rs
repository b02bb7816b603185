//! A set of objects for each lane.

use crate::kernel::{Bundle, Real, Vector, math, record, unrolled};
use crate::matter::Object;

/// Each object is a bit of a word, which is a whole number that `f32` can hold.
const BITS_PER_WORD: usize = 20;
const WORDS: usize = Object::MAX_COUNT.div_ceil(BITS_PER_WORD);

record! {
    pub struct CandidateMask<V> {
        words: Vector<V, WORDS>,
    }
}

impl<V: Real> CandidateMask<V> {
    #[inline(always)]
    pub fn all(zero: V) -> Self {
        Self::filled(zero + f64::from((1u32 << BITS_PER_WORD) - 1))
    }

    #[inline(always)]
    pub fn contains(&self, object: V) -> V::Mask {
        let (bit, word) = Self::locate(object);
        let shifted = self.words.dot(word) * (-bit - 1.0).exp2_int();
        !(shifted - shifted.floor()).below(0.5)
    }

    /// With one more, which it does not hold yet, in the lanes of a mask.
    #[inline(always)]
    pub fn with(self, object: V, mask: V::Mask) -> Self {
        let (bit, word) = Self::locate(object);
        Self { words: self.words.add_scaled(word, bit.exp2_int().zero_unless(mask)) }
    }

    /// An object's bit, and a flag for each word that says whether it is there.
    #[inline(always)]
    fn locate(object: V) -> (V, Vector<V, WORDS>) {
        let (bit, word) = math::rem_div(object, object.splat(BITS_PER_WORD as f64));
        let mut flags = Vector::filled(object.zero());
        unrolled!(index < WORDS => { flags[index] = V::flag(word.int_eq(word.constant(index as f64))) });
        (bit, flags)
    }
}
