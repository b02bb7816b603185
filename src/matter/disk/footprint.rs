//! A beam's footprint on the equatorial disk, and stratified sampling of a footprint that one lookup cannot filter
//! well.
//!
//! A *beam* is the cone of rays that one traced ray stands for, and its footprint is a Gaussian in (r, φ). Splitting
//! that gives a row of *strata*: narrower footprints of equal weight, each of which is looked up once in the disk's
//! *pattern*, its gas or texture. This runs in a [compute kernel](crate::kernel), where `V` is one float per SIMD lane.
//! `repeat!` is a masked loop.

use crate::kernel::math::INVERSE_GOLDEN_RATIO;
use crate::kernel::{Bundle as _, Real, Vector, repeat};
use crate::matter::TimeSample;
use crate::texture::FootprintAxes;

/// Scales the cubic that approximates a Gaussian's quantile function. For even steps of u from −1 to 1, the strata's
/// centers are `QUANTILE_SCALE` u (1 + `QUANTILE_CUBIC` u²) standard deviations from the middle.
const QUANTILE_SCALE: f64 = 1.365;
/// The cubic coefficient of that quantile function: see [`QUANTILE_SCALE`].
const QUANTILE_CUBIC: f64 = 0.41;
/// The standard deviation of one of n strata is this over n, in units of the whole footprint's. With the quantile
/// function, that keeps the total variance exactly for four strata, and nearly for any other number.
pub const STRATUM_WIDTH: f64 = 1.52;

/// A point of the disk's pattern at one time, with the Gaussian over which the pattern is filtered there.
#[derive(Clone, Copy, Debug)]
pub struct DiskFootprint<V> {
    /// The Boyer–Lindquist radius, in units of the hole's mass M.
    pub r: V,
    /// The azimuth in radians, with the camera's azimuth added.
    pub phi: V,
    /// The time of emission less the frame's time, in M.
    pub time: V,
    /// The footprint's two axes: the changes of (r, φ) over one standard deviation.
    pub axes: FootprintAxes<V>,
}

/// A footprint that is split into a row of strata.
pub struct SplitFootprint<V> {
    /// A stratum's footprint, placed at the middle of the row.
    central: DiskFootprint<V>,
    /// The number of strata.
    count: V,
    /// Where each lookup lies within its stratum, from 0 to 1.
    offset: V,
    /// The change of (r, φ) from the middle of the row to an end, before the cubic term is applied.
    half_extent: Vector<V, 2>,
    /// [`QUANTILE_CUBIC`] for a Gaussian row, and 0 for a uniform one.
    cubic: f64,
}

/// Returns other axes for the same ellipse, of which only the first changes the given `coordinate`: 0 for r, 1 for φ.
#[inline(always)]
pub fn align_axes<V: Real>([a, b]: FootprintAxes<V>, coordinate: usize) -> FootprintAxes<V> {
    let sigma = (a[coordinate].square() + b[coordinate].square()).at_least(1e-30).sqrt();
    let (cos, sin) = (a[coordinate] / sigma, b[coordinate] / sigma);
    [a * cos + b * sin, b * cos - a * sin]
}

impl<V: Real> DiskFootprint<V> {
    /// Splits the footprint into `count` strata of equal probability along the first of the given axes, which must
    /// describe the footprint's own ellipse. A `count` of 1 leaves the footprint as it is.
    #[inline(always)]
    pub fn split_gaussian(
        &self,
        [split_axis, other_axis]: FootprintAxes<V>,
        count: V,
    ) -> SplitFootprint<V> {
        let axes = [split_axis * (count.recip() * STRATUM_WIDTH), other_axis]
            .if_else(count.above(1.5), self.axes);
        SplitFootprint {
            central: Self { axes, ..*self },
            count,
            offset: count.constant(0.5),
            half_extent: split_axis * count.splat(QUANTILE_SCALE),
            cubic: QUANTILE_CUBIC,
        }
    }

    /// Splits a radial interval of length `step` into `count` uniform strata. The footprint's first axis must span that
    /// interval. Where the disk's edges clip the beam to a `coverage` under 1, the other axis is turned to follow the
    /// edge: its radial part is scaled by the coverage.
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
    /// Thins the strata to one motion-blur time sample's share of a `budget` of lookups. A time sample's `offset` from
    /// the middle of the shutter interval, and its `length`, are fractions of that interval.
    ///
    /// Successive time samples then look at different places in each stratum, by a golden-ratio sequence that is
    /// symmetric about the middle of the shutter interval. The beam's `time_jitter`, from −½ to ½, shifts that
    /// sequence, so the beams within one pixel differ too.
    #[inline(always)]
    pub fn at_time_sample(
        self,
        TimeSample { offset, length }: TimeSample<V>,
        budget: V,
        time_jitter: V,
    ) -> Self {
        // The 0.01 keeps rounding error from adding a lookup.
        let count = (budget * length - 0.01).ceil().at_least(1.0).min(self.count);
        let sequence = (offset / length - time_jitter) * INVERSE_GOLDEN_RATIO + time_jitter + 0.5;
        Self {
            count,
            offset: V::select(count.lt(self.count), sequence - sequence.floor(), self.offset),
            ..self
        }
    }

    /// The mean of `lookup`, which returns RGBA, over the strata of each `live` lane. `lookup` is given a stratum and
    /// the mask of the lanes that have one with that index.
    #[inline(always)]
    pub fn mean(
        &self,
        live: V::Mask,
        lookup: impl Fn(&DiskFootprint<V>, V::Mask) -> Vector<V, 4>,
    ) -> Vector<V, 4> {
        let (count, weight) = (self.count.zero_unless(live), self.count.recip());
        let mut sum = Vector::filled(weight.zero());
        repeat!(for index in count => [sum] {
            let u = (index + self.offset) * 2.0 * weight - 1.0;
            let step = self.half_extent * (u * (u.square() * self.cubic + 1.0));
            let stratum =
                DiskFootprint { r: self.central.r + step[0], phi: self.central.phi + step[1], ..self.central };
            sum = sum.add_scaled(lookup(&stratum, index.lt(count)), weight);
        });
        sum
    }
}
