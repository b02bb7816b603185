//! The means of a texture's rings, for a footprint that is drawn out all around its center.

use std::f64::consts::TAU;

use super::{Footprint, Texture};
use crate::color::Linear;
use crate::kernel::{Bundle, Index, Item, Kernel, Real, Vector, inlined, repeat};

/// The mean of each ring is found from this many pieces of it, and for at most this many rings.
const ARCS_PER_RING: f64 = 96.0;
const MAX_RINGS: usize = 1024;
/// The most texels that one standard deviation of a piece may span.
const MAX_ANISOTROPY: f64 = 24.0;

/// The sum of the rings' means, from the center out to each.
#[derive(Debug)]
pub struct RadialProfile(Vec<Linear>);

impl RadialProfile {
    pub(super) fn new(texture: &Texture) -> Self {
        let count = texture.size().width.min(MAX_RINGS);
        let mut sums = vec![Linear::NONE; count + 1];
        AverageRings { texture, means: &mut sums[1..] }.launch(count);
        for ring in 0..count {
            sums[ring + 1] = sums[ring + 1] + sums[ring];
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

struct AverageRings<'a> {
    texture: &'a Texture,
    means: &'a mut [Linear],
}

impl Kernel for AverageRings<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (zero, width, step) = (item.zero, 1.0 / self.means.len() as f64, TAU / ARCS_PER_RING);
        let axes =
            [Vector::splat(zero, [0.5 * width, 0.0]), Vector::splat(zero, [0.0, 0.5 * step])];
        let (radius, mut sum) = ((item.index() + 0.5) * width, Vector::filled(zero));
        repeat!(for piece in zero + ARCS_PER_RING => [sum] {
            let footprint = Footprint::on_plane(radius, piece * step, axes, zero + MAX_ANISOTROPY);
            sum = sum + self.texture.sample(&footprint, item.active);
        });
        item.store_vec4(Linear::as_vec4s_mut(self.means), sum * (zero + 1.0 / ARCS_PER_RING));
    }
}
