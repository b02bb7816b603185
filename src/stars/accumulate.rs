//! Sums a short list of stars into a block of beams: the last step of the [search](super::search) for stars.
//!
//! A *beam* is a narrow bundle of rays, and a *block* is [`BLOCK_SIZE`] consecutive beams. Each star's flux is weighted
//! by the beam's [`StarFilter`], a truncated Gaussian on the sky. With motion blur the weight is that Gaussian's mean
//! along the *streak*, the line over which the beam moves. A *shift* is a frequency ratio g, seen over emitted.
//!
//! A `Kernel` is a compute kernel, and `V` has one of its items per SIMD lane; see [`crate::kernel`]. `when!` and
//! `repeat!` are a masked `if` and loop, and list what they change. A `UniformIndex` is the same in every lane, and
//! `item.zero` is 0 in every lane. Stars are sorted by brightness into [tiers](super::tier), each with its own grid.

use std::ops::Range;

use super::filter::StarFilter;
use super::gaussian::{CUTOFF, VALUE_AT_CUTOFF, gaussian, gaussian_line_integral};
use super::star::PointStar;
use super::tier::resolved_fraction;
use crate::kernel::{
    BLOCK_SIZE, Bundle as _, Item, Kernel, Real, SoaBuffer, UniformIndex, Vector, repeat, when,
};
use crate::spectrum::{RgbShift, ShiftModel};

/// Shorter streaks are lengthened to this many standard deviations. So short a streak shows no blur, and a shorter one
/// would lose precision in the difference of two integrals.
const MIN_STREAK_LENGTH: f64 = 0.3;

/// Replaces each star of a list by the star as it is seen at one shift.
pub struct ShiftStars<'a> {
    pub stars: &'a mut SoaBuffer<PointStar>,
    pub shift_model: ShiftModel,
    pub shift: f64,
}

impl Kernel for ShiftStars<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        self.stars
            .set(item, self.stars.get(item).shifted(self.shift_model, item.zero + self.shift));
    }
}

/// Adds every star of a list to the `radiance` of each of `beams`. It runs over the one block of beams that holds them.
pub struct AccumulateStars<'a> {
    pub beams: Range<usize>,
    pub filters: &'a SoaBuffer<StarFilter>,
    pub stars: &'a SoaBuffer<PointStar>,
    /// Whether there is motion blur.
    pub are_streaked: bool,
    /// If brightness follows the shift: how it does so for white light, and the shift that [`ShiftStars`] has applied
    /// to `stars`.
    pub shared_shift: Option<(&'a RgbShift, f64)>,
    pub radiance: &'a mut SoaBuffer<Vector<f64>>,
}

impl Kernel for AccumulateStars<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (beam, zero) =
            (item.offset((self.beams.start / BLOCK_SIZE * BLOCK_SIZE) as isize), item.zero);
        let filter = self.filters.get(beam);
        // `peak` is the filter's value at its center, and is 0 for a beam that sees no point stars.
        let live = filter.peak.above(0.0)
            & !beam.index().below(self.beams.start as f64)
            & beam.index().below(self.beams.end as f64);
        let mut sum = Vector::filled(zero);
        repeat!(for index in zero + self.stars.len() as f64 => [sum] {
            sum = filter.add_star(sum, self.stars.get(UniformIndex::new(index)), self.are_streaked, live);
        });
        // A beam's own shift is close to the shared one, so one factor, that of white light, corrects every star.
        let mut gain = filter.peak;
        if let Some((rgb_shift, shift)) = self.shared_shift {
            gain = gain * rgb_shift.luminance_ratio(filter.shift, shift);
        }
        let before = self.radiance.get(beam);
        self.radiance.set(beam, before.add_scaled(sum, gain).if_else(live, before));
    }
}

impl<V: Real> StarFilter<V> {
    /// Returns `sum` plus a star's flux, weighted by the unnormalized filter, and by how far the beam resolves it (sees
    /// it as a point). The result is meaningful only in the `live` lanes.
    #[inline(always)]
    pub fn add_star(
        &self,
        mut sum: Vector<V>,
        star: PointStar<V>,
        is_streaked: bool,
        live: V::Mask,
    ) -> Vector<V> {
        let offset = star.direction - self.direction;
        // The whitening axes give the offset in standard deviations, along the streak and across it.
        let (along, across_squared) =
            (offset.dot(self.whitening[0]), offset.dot(self.whitening[1]).square());
        // A star fades out, in favor of a mean glow, as the filter's angular radius spans more cells of its grid.
        let resolved = resolved_fraction(self.radius * star.cells_per_radian);
        if !is_streaked {
            return sum.add_scaled(
                star.flux,
                (gaussian(along.mul_add(along, across_squared)) - VALUE_AT_CUTOFF).at_least(0.0)
                    * resolved,
            );
        }
        let streak = self.streak_length.at_least(MIN_STREAK_LENGTH);
        let is_near =
            live & across_squared.below(CUTOFF) & (along.abs() - streak * 0.5).below(CUTOFF.sqrt());
        when!(is_near => [sum] { sum = sum.add_scaled(star.flux, gaussian_line_integral(along, across_squared, streak) * streak.recip() * resolved) });
        sum
    }
}
