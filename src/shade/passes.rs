//! The light that shading adds up.

use crate::color::Linear;

/// The light in one pixel, by where it came from.
#[derive(Clone, Copy, Debug, Default)]
pub struct Passes {
    /// From the disk.
    pub disk: Linear,
    /// From the panorama.
    pub sky: Linear,
    /// From stars.
    pub stars: Linear,
}

impl Passes {
    /// All of it.
    #[inline]
    pub fn total(&self) -> Linear {
        (self.disk + self.sky + self.stars).with_alpha(1.0)
    }

    /// How much of the sky is in sight, from 0 to 1.
    pub fn sky_matte(&self) -> f32 {
        self.sky.alpha().clamp(0.0, 1.0)
    }

    pub(crate) fn map(&self, change: impl Fn(Linear) -> Linear) -> Self {
        Self { disk: change(self.disk), sky: change(self.sky), stars: change(self.stars) }
    }
}

/// What the pixels of one tile have gathered.
pub struct Tally {
    pub passes: Vec<Passes>,
    /// A plasma's intensity, which has no color. It is empty without a plasma.
    pub intensity: Vec<f32>,
    /// How many rays were traced for it.
    pub rays: usize,
}

impl Tally {
    pub fn new(pixels: usize, plasma: bool) -> Self {
        Self {
            passes: vec![Passes::default(); pixels],
            intensity: vec![0.0; if plasma { pixels } else { 0 }],
            rays: 0,
        }
    }
}
