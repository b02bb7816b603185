//! A bit set of the scene's objects (planets and stars), for one ray on each SIMD lane (see [`crate::kernel`]).
//!
//! The first search within an integrator step tests every object. This remembers which of them the ray approaches, so
//! that later searches in the same step test only those. The lanes `V` are floats, so the bits are kept in whole
//! numbers and handled by arithmetic. `exp2_int` is 2ⁿ, and `flag` makes a mask 1 or 0.

use crate::kernel::{Bundle as _, Real, Vector, math, record, unrolled};
use crate::matter::Object;

/// How many bits each word holds. `f32` represents all such whole numbers exactly.
const BITS_PER_WORD: usize = 20;
const WORDS: usize = Object::MAX_COUNT.div_ceil(BITS_PER_WORD);

record! {
    /// A set of objects, by their indices in the scene. Zeros are the empty set.
    pub struct CandidateMask<V> {
        words: Vector<V, WORDS>,
    }
}

impl<V: Real> CandidateMask<V> {
    /// The set of all objects. `zero` is 0 in every lane.
    #[inline(always)]
    pub fn all(zero: V) -> Self {
        Self::filled(zero + f64::from((1u32 << BITS_PER_WORD) - 1))
    }

    #[inline(always)]
    pub fn contains(&self, object: V) -> V::Mask {
        let (bit, selector) = Self::locate(object);
        // This shifts the object's bit to the first place after the binary point.
        let shifted = self.words.dot(selector) * (-bit - 1.0).exp2_int();
        !(shifted - shifted.floor()).below(0.5)
    }

    /// Adds an `object`, which must not be in the set yet, in the lanes of `mask`.
    #[inline(always)]
    pub fn with(self, object: V, mask: V::Mask) -> Self {
        let (bit, selector) = Self::locate(object);
        Self { words: self.words.add_scaled(selector, bit.exp2_int().zero_unless(mask)) }
    }

    /// An object's bit position within its word, and a one-hot vector that selects that word.
    #[inline(always)]
    fn locate(object: V) -> (V, Vector<V, WORDS>) {
        let (bit, word) = math::rem_div(object, object.splat(BITS_PER_WORD as f64));
        let mut flags = Vector::filled(object.zero());
        unrolled!(index < WORDS => { flags[index] = V::flag(word.int_eq(word.constant(index as f64))) });
        (bit, flags)
    }
}
