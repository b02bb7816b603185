//! Counter-based random numbers for [compute kernels](crate::kernel), and a sequential generator for ordinary code. A
//! `Real` is a float per SIMD lane, and a `Word` a wrapping `u32`.
//!
//! In a kernel a random number is a hash of what it is for (a pixel, a noise cell), with no generator state. So any
//! part of a picture can be rendered alone, and in any order.

use super::{Real, Word};

/// Large odd multipliers that combine up to three integer coordinates into one key for [`hash`], as a dot product.
pub const KEY_MULTIPLIERS: [u32; 3] = [0x9e37_79b1, 0x85eb_ca77, 0x3c6e_f373];

/// A 32-bit xorshift-multiply hash: each bit of the result depends on every bit of the key.
#[inline(always)]
pub fn hash<W: Word>(key: W) -> W {
    let key = (key ^ (key >> 15)) * 0x2c1b_3c6d;
    let key = (key ^ (key >> 13)) * 0x297a_2d39;
    key ^ (key >> 16)
}

/// The high 24 bits of a hash, as a number in [0, 1).
#[inline(always)]
pub fn uniform<V: Real>(hash: V::Word) -> V {
    V::from_int(hash >> 8) * (1.0 / f64::from(1 << 24))
}

/// Roberts' R2 low-discrepancy sequence at a pixel, as a 32-bit fixed-point fraction that [`uniform`] converts. Its
/// values are evenly distributed at every scale, and show no grid.
#[inline(always)]
pub fn r2_sequence<V: Real>([col, row]: [V; 2]) -> V::Word {
    // The multipliers are 2³²/ρ and 2³²/ρ², where ρ is the plastic number.
    col.to_int() * 3_242_174_889 + row.to_int() * 2_447_445_414
}

/// Steele, Lea and Flood's SplitMix64 generator. The field is its state, and at first the seed.
#[derive(Clone, Copy, Debug)]
pub struct SplitMix64(pub u64);

impl SplitMix64 {
    /// The next 64 random bits.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// The next number in [0, 1), with 24 random bits.
    #[inline]
    pub fn uniform(&mut self) -> f32 {
        (self.bits() >> 40) as i32 as f32 / (1 << 24) as f32
    }
}
