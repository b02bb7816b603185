//! The light that a short list of stars gives a block of beams.

use std::ops::Range;

use super::filter::StarFilter;
use super::gaussian::{CUTOFF, VALUE_AT_CUTOFF, gaussian, gaussian_line_integral};
use super::star::PointStar;
use super::tier::resolved_fraction;
use crate::kernel::{
    BLOCK_SIZE, Bundle, Item, Kernel, Real, SoaBuffer, UniformIndex, Vector, repeat, when,
};
use crate::spectrum::{RgbShift, ShiftModel};

/// A streak of this many standard deviations is as good as none, and a shorter one would lose digits.
const MIN_STREAK_LENGTH: f64 = 0.3;

/// Gives each star of a list the light that it has under one shift.
pub struct ShiftStars<'a> {
    pub stars: &'a mut SoaBuffer<PointStar>,
    pub shifter: ShiftModel,
    pub shift: f64,
}

impl Kernel for ShiftStars<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        self.stars.set(item, self.stars.get(item).shifted(self.shifter, item.zero + self.shift));
    }
}

/// Adds each star of a list to some beams of one block.
pub struct AccumulateStars<'a> {
    pub beams: Range<usize>,
    pub filters: &'a SoaBuffer<StarFilter>,
    pub stars: &'a SoaBuffer<PointStar>,
    pub are_streaked: bool,
    /// If their brightness follows the shift, the one that they are [tinted](ShiftStars) for.
    pub shared_shift: Option<(&'a RgbShift, f64)>,
    pub radiance: &'a mut SoaBuffer<Vector<f64>>,
}

impl Kernel for AccumulateStars<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (at, zero) =
            (item.offset((self.beams.start / BLOCK_SIZE * BLOCK_SIZE) as isize), item.zero);
        let sight = self.filters.get(at);
        let live = sight.peak.above(0.0)
            & !at.index().below(self.beams.start as f64)
            & at.index().below(self.beams.end as f64);
        let mut sum = Vector::filled(zero);
        repeat!(for index in zero + self.stars.len() as f64 => [sum] {
            sum = sight.add_star(sum, self.stars.get(UniformIndex::new(index)), self.are_streaked, live);
        });
        // Each beam's own shift is close to that one, and changes every star about as it does a white one.
        let mut gain = sight.peak;
        if let Some((texel_shift, shift)) = self.shared_shift {
            gain = gain * texel_shift.luminance_ratio(sight.shift, shift);
        }
        let before = self.radiance.get(at);
        self.radiance.set(at, before.add_scaled(sum, gain).if_else(live, before));
    }
}

impl<V: Real> StarFilter<V> {
    /// Adds a star's light to a sum, in parts of its peak.
    #[inline(always)]
    pub fn add_star(
        &self,
        mut sum: Vector<V>,
        star: PointStar<V>,
        is_streaked: bool,
        live: V::Mask,
    ) -> Vector<V> {
        let offset = star.direction - self.direction;
        let (along, aside) =
            (offset.dot(self.whitening[0]), offset.dot(self.whitening[1]).square());
        let share = resolved_fraction(self.radius * star.cells_per_radian);
        if !is_streaked {
            return sum.add_scaled(
                star.flux,
                (gaussian(along.mul_add(along, aside)) - VALUE_AT_CUTOFF).at_least(0.0) * share,
            );
        }
        let streak = self.streak_length.at_least(MIN_STREAK_LENGTH);
        let is_near =
            live & aside.below(CUTOFF) & (along.abs() - streak * 0.5).below(CUTOFF.sqrt());
        when!(is_near => [sum] { sum = sum.add_scaled(star.flux, gaussian_line_integral(along, aside, streak) * streak.recip() * share) });
        sum
    }
}
