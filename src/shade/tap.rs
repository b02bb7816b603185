//! The parts of a moment at which a drifting beam looks at the disk or the sky.

use crate::color::Linear;

/// One of several equal parts of a moment.
#[derive(Clone, Copy)]
pub struct Tap {
    /// How far it is from the moment's middle, and its length, both in moments.
    pub offset: f32,
    pub length: f32,
}

impl Tap {
    pub const WHOLE: Self = Self { offset: 0.0, length: 1.0 };

    /// The same part, looked at somewhere else than in its middle. Consecutive indices are spread evenly.
    #[inline]
    pub fn staggered(self, index: usize) -> Self {
        const GOLDEN: f64 = 0.618_033_988_749_895;
        let within = (index as f64 * GOLDEN).fract() as f32 - 0.5;
        Self { offset: self.offset + within * self.length, ..self }
    }

    /// The mean of some light over this many taps.
    #[inline]
    pub fn mean(count: u32, mut light: impl FnMut(Self) -> Linear) -> Linear {
        let length = 1.0 / count as f32;
        let tap = |index: u32| Self { offset: (index as f32 + 0.5) * length - 0.5, length };
        (0..count).map(|index| light(tap(index))).sum::<Linear>() * length
    }
}
