//! The objects that each ray of a map passes. Few rays have any, so they are in a linked list, from the farthest on.

use crate::lanes::{Address, Index, Planes, Real, Vector, record, repeat};
use crate::matter::Glow;

/// Two rays pass the same image of an object if they have turned about the hole by the same angle, within this.
const SAME_IMAGE: f64 = 1.0;

record! {
    /// Where a ray passes an object.
    pub struct Encounter<V> {
        /// Its index in the scene.
        object: V,
        /// From its center to the nearest point of the ray in its radii, and away from the camera. The frame has it at φ = 0.
        impact: Vector<V>,
        heading: Vector<V>,
        /// The frequency ratio g, seen over emitted, and the delay, as a hit has them.
        shift: V,
        delay: V,
        /// How far the ray has turned about the hole.
        angle: V,
        /// The greatest impact at which the object has any light.
        reach: V,
        /// How far it is from the hole, in its radii.
        remoteness: V,
        /// How many hits are in front of it, and what the media glow and hide between the last of those and it.
        hits: V,
        veil: Glow<V>,
        /// The link to the one in front of it.
        before: V,
    }
}

impl<V: Real> Encounter<V> {
    /// Whether another ray's is with the same image.
    #[inline(always)]
    pub fn is_like(&self, other: &Self) -> V::Mask {
        self.object.is(other.object) & (self.angle - other.angle).abs().below(SAME_IMAGE)
    }
}

/// A link is 1 more than an index in the list, or 0 for none.
#[derive(Clone, Debug, Default)]
pub struct Encounters {
    pub list: Planes<Encounter>,
    /// For each ray, the link to its farthest. It is empty without objects.
    pub last: Planes<f64>,
}

impl Encounters {
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn fetched(&self) -> Self {
        Self { list: self.list.fetched(), last: self.last.fetched() }
    }

    #[inline(always)]
    pub fn get<V: Real>(&self, link: V) -> Encounter<V> {
        self.list.get(Index((link - 1.0).at_least(0.0)))
    }

    /// Puts one behind that with a link, and returns the link to the farthest.
    #[inline(always)]
    pub fn add<V: Real>(&mut self, before: V, mask: V::Mask, encounter: Encounter<V>) -> V {
        V::select(
            mask,
            self.list.push(before, mask, Encounter { before, ..encounter }) + 1.0,
            before,
        )
    }

    /// The link to where a ray passes the same image as another does.
    #[inline(always)]
    pub fn like<V: Real>(&self, ray: impl Address<V>, other: &Encounter<V>, live: V::Mask) -> V {
        let (mut link, mut found) = (self.last.get(ray).only(live), ray.zero());
        repeat!(while link.is_set() => [link, found] {
            let own = self.get(link);
            let is_like = own.is_like(other);
            (link, found) = (own.before.only(!is_like), link.only(is_like));
        });
        found
    }

    /// Those of one ray, for the host, from the farthest to the nearest.
    pub fn of(&self, ray: usize) -> impl Iterator<Item = Encounter> {
        let at = |link: f64| (link > 0.0).then(|| self.list.at(link as usize - 1));
        let last = if self.is_empty() { None } else { at(self.last.at(ray)) };
        std::iter::successors(last, move |encounter| at(encounter.before))
    }
}
