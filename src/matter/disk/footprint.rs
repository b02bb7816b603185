//! A footprint on the disk, and the mean of some light over one that is too wide to be taken at once.

use crate::kernel::math::INVERSE_GOLDEN_RATIO;
use crate::kernel::{Bundle, Real, Vector, repeat};
use crate::matter::TimeSample;
use crate::texture::FootprintAxes;

/// Equal parts of a Gaussian have their middles about [`QUANTILE_SCALE`] u (1 + [`QUANTILE_CUBIC`] u²) standard deviations
/// out, for even steps of u from −1 to 1. Each is [`STRATUM_WIDTH`] over their number wide. For four parts these
/// keep the variance exactly, and for any other number nearly.
const QUANTILE_SCALE: f64 = 1.365;
const QUANTILE_CUBIC: f64 = 0.41;
pub const STRATUM_WIDTH: f64 = 1.52;

/// A place on the disk and in time, and its footprint.
#[derive(Clone, Copy, Debug)]
pub struct DiskFootprint<V> {
    pub r: V,
    pub phi: V,
    /// From the picture's time.
    pub time: V,
    /// The changes of (r, φ) over one standard deviation.
    pub axes: FootprintAxes<V>,
}

/// A spot as a row of narrower ones.
pub struct SplitFootprint<V> {
    /// The one in the middle of the row.
    central: DiskFootprint<V>,
    count: V,
    /// Where each is in its own part of the row, from 0 to 1.
    offset: V,
    /// From there to an end of the row, before it bulges.
    half_extent: Vector<V, 2>,
    cubic: f64,
}

/// The same ellipse, as one axis that holds all the change of a coordinate, and one that holds none.
#[inline(always)]
pub fn align_axes<V: Real>([a, b]: FootprintAxes<V>, coordinate: usize) -> FootprintAxes<V> {
    let whole = (a[coordinate].square() + b[coordinate].square()).at_least(1e-30).sqrt();
    let (cos, sin) = (a[coordinate] / whole, b[coordinate] / whole);
    [a * cos + b * sin, b * cos - a * sin]
}

impl<V: Real> DiskFootprint<V> {
    /// Equal parts of its Gaussian, side by side along the first of these axes.
    #[inline(always)]
    pub fn split_gaussian(&self, [long, other]: FootprintAxes<V>, count: V) -> SplitFootprint<V> {
        let axes =
            [long * (count.recip() * STRATUM_WIDTH), other].if_else(count.above(1.5), self.axes);
        SplitFootprint {
            central: Self { axes, ..*self },
            count,
            offset: count.constant(0.5),
            half_extent: long * count.splat(QUANTILE_SCALE),
            cubic: QUANTILE_CUBIC,
        }
    }

    /// Equal parts of a step in radius, which its first axis is along. If an edge has cut
    /// that step down to a `coverage`, its other axis is turned as far to follow the edge.
    #[inline(always)]
    pub fn split_radially(&self, step: V, count: V, coverage: V) -> SplitFootprint<V> {
        let [first, other] = self.axes;
        let excess =
            (other[0] / first[0]).zero_unless(first[0].abs().above(1e-20)) * (-coverage + 1.0);
        let central = Self { axes: [first * count.recip(), other - first * excess], ..*self };
        SplitFootprint {
            central,
            count,
            offset: count.constant(0.5),
            half_extent: Vector([step * 0.5, step.zero()]),
            cubic: 0.0,
        }
    }
}

impl<V: Real> SplitFootprint<V> {
    /// Only one tap's share of its row, if all the taps together take about this many `spots`. Taps take turns along the row, and
    /// those before and after the middle one mirror each other. Small beams begin at their own `stagger`.
    #[inline(always)]
    pub fn at_time_sample(
        self,
        TimeSample { offset, length }: TimeSample<V>,
        spots: V,
        stagger: V,
    ) -> Self {
        let count = (spots * length - 0.01).ceil().at_least(1.0).min(self.count);
        let turns = (offset / length - stagger) * INVERSE_GOLDEN_RATIO + stagger + 0.5;
        Self {
            count,
            offset: V::select(count.lt(self.count), turns - turns.floor(), self.offset),
            ..self
        }
    }

    /// The mean of some light over the row, for the `live` lanes. It is told which lanes have each spot.
    #[inline(always)]
    pub fn mean(
        &self,
        live: V::Mask,
        light: impl Fn(&DiskFootprint<V>, V::Mask) -> Vector<V, 4>,
    ) -> Vector<V, 4> {
        let (count, each) = (self.count.zero_unless(live), self.count.recip());
        let mut sum = Vector::filled(each.zero());
        repeat!(for index in count => [sum] {
            let even = (index + self.offset) * 2.0 * each - 1.0;
            let step = self.half_extent * (even * (even.square() * self.cubic + 1.0));
            let spot = DiskFootprint { r: self.central.r + step[0], phi: self.central.phi + step[1], ..self.central };
            sum = sum.add_scaled(light(&spot, index.lt(count)), each);
        });
        sum
    }
}
