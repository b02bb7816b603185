//! Random numbers that depend only on what they are for, so that any part of a picture can be
//! drawn alone and in any order.

use super::{Real, Word};

/// Odd numbers whose multiples are far apart, for joining several numbers into one key.
pub const KEY_MULTIPLIERS: [u32; 3] = [0x9e37_79b1, 0x85eb_ca77, 0x3c6e_f373];

/// A word each of whose bits depends on all of a key's.
#[inline(always)]
pub fn hash<W: Word>(key: W) -> W {
    let key = (key ^ (key >> 15)) * 0x2c1b_3c6d;
    let key = (key ^ (key >> 13)) * 0x297a_2d39;
    key ^ (key >> 16)
}

/// The high 24 bits of a hash, as a number from 0 up to 1.
#[inline(always)]
pub fn uniform<V: Real>(hash: V::Word) -> V {
    V::from_int(hash >> 8) * (1.0 / f64::from(1 << 24))
}

/// A word for a column and a row, whose high bits follow Roberts' R2 sequence. That is even at every scale, and has no
/// visible grid.
#[inline(always)]
pub fn r2_sequence<V: Real>([col, row]: [V; 2]) -> V::Word {
    col.to_int() * 3_242_174_889 + row.to_int() * 2_447_445_414
}

/// A stream of numbers for the host, from Steele, Lea and Flood's SplitMix64.
#[derive(Clone, Copy, Debug)]
pub struct SplitMix64(pub u64);

impl SplitMix64 {
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A number from 0 up to 1.
    #[inline]
    pub fn uniform(&mut self) -> f32 {
        (self.bits() >> 40) as i32 as f32 / (1 << 24) as f32
    }
}
