//! The time for which a frame is exposed, as the scenes at even steps through it.

use crate::scene::Scene;

/// The numbers of moments into which that time can be split, and the steps that give each a middle.
const SPLITS: [usize; 9] = [1, 2, 3, 4, 6, 8, 12, 24, 48];
const STEPS: usize = 96;

/// The scenes from a shutter's opening to its closing.
#[derive(Clone, Debug)]
pub struct Shutter(Vec<Scene>);

/// One of `count` equal parts of the time that a shutter is open.
#[derive(Clone, Copy)]
pub struct Moment {
    pub index: usize,
    pub count: usize,
}

impl Moment {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// The fewest moments that are at least this many, or else the most that there can be.
    pub fn count_for(wanted: f32) -> usize {
        SPLITS[SPLITS[..SPLITS.len() - 1].partition_point(|&count| (count as f32) < wanted)]
    }

    pub fn all(count: usize) -> impl Iterator<Item = Self> {
        (0..count).map(move |index| Self { index, count })
    }

    /// A number that no other moment has, under [`Self::ids`].
    pub fn id(self) -> usize {
        SPLITS.iter().take_while(|&&count| count < self.count).sum::<usize>() + self.index
    }

    pub fn ids() -> usize {
        SPLITS.iter().sum()
    }
}

impl Shutter {
    /// The shutter whose scene at each fraction from 0 to 1 is given.
    pub fn new<E>(scene: impl Fn(f64) -> Result<Scene, E>) -> Result<Self, E> {
        (0..=STEPS)
            .map(|step| scene(step as f64 / STEPS as f64))
            .collect::<Result<_, _>>()
            .map(Self)
    }

    /// The scenes at the start, in the middle and at the end of a moment.
    pub fn scenes(&self, Moment { index, count }: Moment) -> [&Scene; 3] {
        [0, 1, 2].map(|half| &self.0[(2 * index + half) * STEPS / (2 * count)])
    }

    /// Whether the rays change, and not only the sky and the disk under them.
    pub fn moves_rays(&self) -> bool {
        self.0.iter().any(|scene| scene.optics != self.0[0].optics)
    }

    /// The angle through which the sky turns.
    pub fn sky_turn(&self) -> f64 {
        self.0.windows(2).map(|pair| pair[0].look.sky_turn_to(&pair[1].look)).sum()
    }
}
