//! The light that a short list of stars gives a block of beams.

use std::f64::consts::TAU;
use std::ops::Range;

use super::filter::StarFilter;
use super::star::{PointStar, resolved_fraction};
use crate::kernel::{
    BLOCK_SIZE, Bundle, Item, Kernel, Number, Real, SoaBuffer, UniformIndex, Vector, inlined, math,
    repeat, when,
};
use crate::spectrum::{RgbShift, ShiftModel};

/// The Gaussian ends at this many variances, and is lowered to reach 0 there.
pub const CUTOFF: f64 = 12.0;
/// Its height there, e^(−`CUTOFF`/2). The fit in [`bell`] is for the same range.
const VALUE_AT_CUTOFF: f64 = 0.002_478_752;
/// The part of the Gaussian's integral that is then left.
pub const TRUNCATED_INTEGRAL: f64 = 1.0 - VALUE_AT_CUTOFF * (1.0 + CUTOFF / 2.0);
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

/// The Gaussian at this many variances from its middle, up to the cutoff. It is the eighth power of a minimax fit to
/// e^(−x/16), and within 3e-5 of itself.
#[inline(always)]
fn gaussian<V: Number>(variances: V) -> V {
    const FIT: [f64; 5] = [9.999961e-01, -6.248563e-02, 1.944109e-03, -3.863254e-05, 4.342742e-07];
    math::polynomial(variances.at_most(CUTOFF + 0.01), &FIT).square().square().square()
}

/// Its integral along a line of this length, whose middle is `along` the line and this many variances to the side.
#[inline(always)]
fn gaussian_line_integral<V: Number>(along: V, aside: V, length: V) -> V {
    let chord = (-aside + CUTOFF).at_least(0.0).sqrt();
    let whole = gaussian(aside) * (0.5 * TAU.sqrt());
    // From the middle to one end (Abramowitz and Stegun 1964, 26.2.16, within 1e-5).
    let integral = inlined!(|end: V| {
        let reach = end.abs().min(chord);
        let t = (reach * 0.33267 + 1.0).recip();
        let tail = gaussian(reach.mul_add(reach, aside))
            * t
            * math::polynomial(t, &[0.436_183_6, -0.120_167_6, 0.937_298]);
        math::copy_sign(whole - tail - reach * VALUE_AT_CUTOFF, end)
    });
    (integral(along + length * 0.5) - integral(along - length * 0.5)).at_least(0.0)
}
