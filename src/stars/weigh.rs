//! The light that a short list of stars gives a block of beams.

use std::f64::consts::TAU;
use std::ops::Range;

use super::sight::Sight;
use super::star::{Star, as_points};
use crate::lanes::{
    BLOCK, Bundle, Item, Kernel, Number, Planes, Real, Shared, Vector, inlined, math, repeat, when,
};
use crate::spectrum::{Shifter, TexelShift};

/// The Gaussian ends at this many variances, and is lowered to reach 0 there.
pub const CUTOFF: f64 = 12.0;
/// Its height there, e^(−`CUTOFF`/2). The fit in [`bell`] is for the same range.
const RIM: f64 = 0.002_478_752;
/// The part of the Gaussian's integral that is then left.
pub const KEPT: f64 = 1.0 - RIM * (1.0 + CUTOFF / 2.0);
/// A streak of this many standard deviations is as good as none, and a shorter one would lose digits.
const SHORTEST_STREAK: f64 = 0.3;

/// Gives each star of a list the light that it has under one shift.
pub struct Tint<'a> {
    pub stars: &'a mut Planes<Star>,
    pub shifter: Shifter,
    pub shift: f64,
}

impl Kernel for Tint<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        self.stars.set(item, self.stars.get(item).tinted(self.shifter, item.zero + self.shift));
    }
}

/// Adds each star of a list to some beams of one block.
pub struct Weigh<'a> {
    pub beams: Range<usize>,
    pub sights: &'a Planes<Sight>,
    pub stars: &'a Planes<Star>,
    pub are_streaked: bool,
    /// If their brightness follows the shift, the one that they are [tinted](Tint) for.
    pub tinted: Option<(&'a TexelShift, f64)>,
    pub light: &'a mut Planes<Vector<f64>>,
}

impl Kernel for Weigh<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (at, zero) = (item.moved((self.beams.start / BLOCK * BLOCK) as isize), item.zero);
        let sight = self.sights.get(at);
        let live = sight.peak.above(0.0)
            & !at.index().below(self.beams.start as f64)
            & at.index().below(self.beams.end as f64);
        let mut sum = Vector::filled(zero);
        repeat!(for index in zero + self.stars.len() as f64 => [sum] {
            sum = sight.add(sum, self.stars.get(Shared::new(index)), self.are_streaked, live);
        });
        // Each beam's own shift is close to that one, and changes every star about as it does a white one.
        let mut gain = sight.peak;
        if let Some((texel_shift, shift)) = self.tinted {
            gain = gain * texel_shift.brightening(sight.shift, shift);
        }
        let before = self.light.get(at);
        self.light.set(at, before.plus(sum, gain).or_else(live, before));
    }
}

impl<V: Real> Sight<V> {
    /// Adds a star's light to a sum, in parts of its peak.
    #[inline(always)]
    pub fn add(
        &self,
        mut sum: Vector<V>,
        star: Star<V>,
        is_streaked: bool,
        live: V::Mask,
    ) -> Vector<V> {
        let offset = star.direction - self.direction;
        let (along, aside) = (offset.dot(self.rulers[0]), offset.dot(self.rulers[1]).square());
        let share = as_points(self.reach * star.density);
        if !is_streaked {
            return sum
                .plus(star.light, (bell(along.mul_add(along, aside)) - RIM).at_least(0.0) * share);
        }
        let streak = self.streak.at_least(SHORTEST_STREAK);
        let is_near =
            live & aside.below(CUTOFF) & (along.abs() - streak * 0.5).below(CUTOFF.sqrt());
        when!(is_near => [sum] { sum = sum.plus(star.light, streaked(along, aside, streak) * streak.recip() * share) });
        sum
    }
}

/// The Gaussian at this many variances from its middle, up to the cutoff. It is the eighth power of a minimax fit to
/// e^(−x/16), and within 3e-5 of itself.
#[inline(always)]
fn bell<V: Number>(variances: V) -> V {
    const FIT: [f64; 5] = [9.999961e-01, -6.248563e-02, 1.944109e-03, -3.863254e-05, 4.342742e-07];
    math::polynomial(variances.at_most(CUTOFF + 0.01), &FIT).square().square().square()
}

/// Its integral along a line of this length, whose middle is `along` the line and this many variances to the side.
#[inline(always)]
fn streaked<V: Number>(along: V, aside: V, length: V) -> V {
    let chord = (-aside + CUTOFF).at_least(0.0).sqrt();
    let whole = bell(aside) * (0.5 * TAU.sqrt());
    // From the middle to one end (Abramowitz and Stegun 1964, 26.2.16, within 1e-5).
    let integral = inlined!(|end: V| {
        let reach = end.abs().min(chord);
        let t = (reach * 0.33267 + 1.0).recip();
        let tail = bell(reach.mul_add(reach, aside))
            * t
            * math::polynomial(t, &[0.436_183_6, -0.120_167_6, 0.937_298]);
        math::signed(whole - tail - reach * RIM, end)
    });
    (integral(along + length * 0.5) - integral(along - length * 0.5)).at_least(0.0)
}
