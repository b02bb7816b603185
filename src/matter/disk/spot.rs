//! A footprint on the disk, and the mean of some light over one that is too wide to be taken at once.

use crate::lanes::math::GOLDEN;
use crate::lanes::{Bundle, Real, Vector, repeat};
use crate::matter::Tap;
use crate::texture::Axes;

/// Equal parts of a Gaussian have their middles about [`REACH`] u (1 + [`BULGE`] u²) standard deviations
/// out, for even steps of u from −1 to 1. Each is [`PART`] over their number wide. For four parts these
/// keep the variance exactly, and for any other number nearly.
const REACH: f64 = 1.365;
const BULGE: f64 = 0.41;
pub const PART: f64 = 1.52;

/// A place on the disk and in time, and its footprint.
#[derive(Clone, Copy, Debug)]
pub struct Spot<V> {
    pub r: V,
    pub phi: V,
    /// From the picture's time.
    pub time: V,
    /// The changes of (r, φ) over one standard deviation.
    pub axes: Axes<V>,
}

/// A spot as a row of narrower ones.
pub struct Split<V> {
    /// The one in the middle of the row.
    spot: Spot<V>,
    count: V,
    /// Where each is in its own part of the row, from 0 to 1.
    phase: V,
    /// From there to an end of the row, before it bulges.
    reach: Vector<V, 2>,
    bulge: f64,
}

/// The same ellipse, as one axis that holds all the change of a coordinate, and one that holds none.
#[inline(always)]
pub fn along<V: Real>([a, b]: Axes<V>, coordinate: usize) -> Axes<V> {
    let whole = (a[coordinate].square() + b[coordinate].square()).at_least(1e-30).sqrt();
    let (cos, sin) = (a[coordinate] / whole, b[coordinate] / whole);
    [a * cos + b * sin, b * cos - a * sin]
}

impl<V: Real> Spot<V> {
    /// Equal parts of its Gaussian, side by side along the first of these axes.
    #[inline(always)]
    pub fn in_parts(&self, [long, other]: Axes<V>, count: V) -> Split<V> {
        let axes = [long * (count.recip() * PART), other].or_else(count.above(1.5), self.axes);
        Split {
            spot: Self { axes, ..*self },
            count,
            phase: count.constant(0.5),
            reach: long * count.splat(REACH),
            bulge: BULGE,
        }
    }

    /// Equal parts of a step in radius, which its first axis is along. If an edge has cut
    /// that step down to a `coverage`, its other axis is turned as far to follow the edge.
    #[inline(always)]
    pub fn across(&self, step: V, count: V, coverage: V) -> Split<V> {
        let [first, other] = self.axes;
        let excess = (other[0] / first[0]).only(first[0].abs().above(1e-20)) * (-coverage + 1.0);
        let spot = Self { axes: [first * count.recip(), other - first * excess], ..*self };
        Split {
            spot,
            count,
            phase: count.constant(0.5),
            reach: Vector([step * 0.5, step.zero()]),
            bulge: 0.0,
        }
    }
}

impl<V: Real> Split<V> {
    /// Only one tap's share of its row, if all the taps together take about this many `spots`. Taps take turns along the row, and
    /// those before and after the middle one mirror each other. Small beams begin at their own `stagger`.
    #[inline(always)]
    pub fn at_tap(self, Tap { offset, length }: Tap<V>, spots: V, stagger: V) -> Self {
        let count = (spots * length - 0.01).ceil().at_least(1.0).min(self.count);
        let turns = (offset / length - stagger) * GOLDEN + stagger + 0.5;
        Self {
            count,
            phase: V::select(count.lt(self.count), turns - turns.floor(), self.phase),
            ..self
        }
    }

    /// The mean of some light over the row, for the `live` lanes. It is told which lanes have each spot.
    #[inline(always)]
    pub fn mean(
        &self,
        live: V::Mask,
        light: impl Fn(&Spot<V>, V::Mask) -> Vector<V, 4>,
    ) -> Vector<V, 4> {
        let (count, each) = (self.count.only(live), self.count.recip());
        let mut sum = Vector::filled(each.zero());
        repeat!(for index in count => [sum] {
            let even = (index + self.phase) * 2.0 * each - 1.0;
            let step = self.reach * (even * (even.square() * self.bulge + 1.0));
            let spot = Spot { r: self.spot.r + step[0], phi: self.spot.phi + step[1], ..self.spot };
            sum = sum.plus(light(&spot, index.lt(count)), each);
        });
        sum
    }
}
