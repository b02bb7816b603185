//! A set of objects for each lane.

use crate::lanes::{Bundle, Real, Vector, math, record, unrolled};
use crate::matter::Object;

/// Each object is a bit of a word, which is a whole number that `f32` can hold.
const BITS: usize = 20;
const WORDS: usize = Object::MOST.div_ceil(BITS);

record! {
    pub struct Roster<V> {
        words: Vector<V, WORDS>,
    }
}

impl<V: Real> Roster<V> {
    #[inline(always)]
    pub fn all(zero: V) -> Self {
        Self::filled(zero + f64::from((1u32 << BITS) - 1))
    }

    #[inline(always)]
    pub fn holds(&self, object: V) -> V::Mask {
        let (bit, word) = Self::place(object);
        let shifted = self.words.dot(word) * (-bit - 1.0).power_of_two();
        !(shifted - shifted.floor()).below(0.5)
    }

    /// With one more, which it does not hold yet, in the lanes of a mask.
    #[inline(always)]
    pub fn with(self, object: V, mask: V::Mask) -> Self {
        let (bit, word) = Self::place(object);
        Self { words: self.words.plus(word, bit.power_of_two().only(mask)) }
    }

    /// An object's bit, and a flag for each word that says whether it is there.
    #[inline(always)]
    fn place(object: V) -> (V, Vector<V, WORDS>) {
        let (bit, word) = math::remainder(object, object.splat(BITS as f64));
        let mut flags = Vector::filled(object.zero());
        unrolled!(index < WORDS => { flags[index] = V::flag(word.is(word.constant(index as f64))) });
        (bit, flags)
    }
}
