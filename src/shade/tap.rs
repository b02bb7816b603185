//! The parts of a moment at which a drifting beam looks at the disk or the sky.

use crate::color::Linear;

/// One of several equal parts of a moment.
#[derive(Clone, Copy)]
pub struct Tap {
    /// How far its middle is from the moment's, and its length, both in moments.
    pub offset: f32,
    pub length: f32,
}

impl Tap {
    pub const WHOLE: Self = Self { offset: 0.0, length: 1.0 };

    /// The mean of some light over this many taps.
    #[inline]
    pub fn mean(count: u32, mut light: impl FnMut(Self) -> Linear) -> Linear {
        let length = 1.0 / count as f32;
        let tap = |index: u32| Self { offset: (index as f32 + 0.5) * length - 0.5, length };
        (0..count).map(|index| light(tap(index))).sum::<Linear>() * length
    }
}
