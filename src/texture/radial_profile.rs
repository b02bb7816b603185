//! The azimuthal average of a flat texture, as a function of the radius from its center.
//!
//! It replaces the texture for a lookup whose footprint is smeared all the way around the center. It is stored as a
//! prefix sum over concentric rings, like a summed-area table in one dimension, so a box filter of any width takes two
//! lookups.

use crate::color::Linear;
use crate::kernel::{Bundle as _, Index, Real, Vector, inlined};

/// Entry n is the sum of the mean colors of the innermost n rings, which are of equal width.
#[derive(Debug)]
pub struct RadialProfile(Vec<Linear>);

impl RadialProfile {
    /// Takes the mean of each ring, from the center outward.
    pub(super) fn from_ring_means(means: &[Linear]) -> Self {
        let mut sums = vec![Linear::NONE];
        for (ring, &mean) in means.iter().enumerate() {
            sums.push(mean + sums[ring]);
        }
        Self(sums)
    }

    /// For a [compute kernel](crate::kernel), with one lookup per SIMD lane: the mean RGBA about a `radius`, under a
    /// box filter with this standard `deviation`. A radius of 1 touches the texture's sides.
    #[inline(always)]
    pub fn mean<V: Real>(&self, radius: V, deviation: V) -> Vector<V, 4> {
        let (sums, count) = (Linear::as_vec4s(&self.0), (self.0.len() - 1) as f64);
        // `gather_vec4` reads each lane's RGBA entry, and `mix` interpolates linearly.
        let prefix_sum = inlined!(|position: V| {
            let ring = position.floor().at_most(count - 1.0);
            Index(ring).gather_vec4(sums).mix(Index(ring).gather_vec4(&sums[1..]), position - ring)
        });
        // A box's half-width is √3 standard deviations. From here on, lengths are in rings.
        let half_width = (deviation * (3f64.sqrt() * count)).at_least(0.5);
        let middle = (radius * count).clamped(0.0, count);
        let (from, to) =
            ((middle - half_width).at_least(0.0), (middle + half_width).at_most(count));
        (prefix_sum(to) - prefix_sum(from)) * (to - from).recip()
    }
}
