//! The means of a texture's rings, for a footprint that is drawn out all around its center.

use crate::color::Linear;
use crate::kernel::{Bundle, Index, Real, Vector, inlined};

/// The sum of the rings' means, from the center out to each.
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

    /// The mean of those about a radius, with this standard deviation. A radius of 1 touches the sides.
    #[inline(always)]
    pub fn mean<V: Real>(&self, radius: V, deviation: V) -> Vector<V, 4> {
        let (sums, count) = (Linear::as_vec4s(&self.0), (self.0.len() - 1) as f64);
        let up_to = inlined!(|place: V| {
            let ring = place.floor().at_most(count - 1.0);
            Index(ring).gather_vec4(sums).mix(Index(ring).gather_vec4(&sums[1..]), place - ring)
        });
        let half = (deviation * (3f64.sqrt() * count)).at_least(0.5);
        let middle = (radius * count).clamped(0.0, count);
        let (from, to) = ((middle - half).at_least(0.0), (middle + half).at_most(count));
        (up_to(to) - up_to(from)) * (to - from).recip()
    }
}
