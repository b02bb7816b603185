//! Objects among the rest of the foreground. Each is seen through what is in front of it, and hides what is behind.

use crate::beams::Tile;
use crate::lanes::{Bundle, Index, Item, Kernel, Planes, Real, repeat, when};
use crate::matter::Glow;

/// Adds one tap to the mean of what is in front of each glimpse, as far as its last patch there.
pub struct StackBefore<'a> {
    pub tile: &'a Tile,
    pub taps: &'a Planes<f64>,
    pub tap: f64,
    pub glows: &'a Planes<Glow>,
    pub fronts: &'a mut Planes<Glow>,
}

impl Kernel for StackBefore<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let Tile { beams, veils, next, veils_behind, glimpses, .. } = self.tile;
        let depth = glimpses.depths.get(item);
        when!(item.exists & depth.patches.is_set() => {
            let (mut patch, mut veil) = (beams.get(Index(depth.beam)).patch.at_least(0.0), veils.get(Index(depth.beam)));
            let count = self.taps.get(Index(patch)).at_least(1.0);
            let mut glow = Glow::filled(item.zero);
            repeat!(for index in depth.patches.only(item.exists & count.above(self.tap)) => [patch, veil, glow] {
                glow = glow.over(veil).over(self.glows.get(Index(patch)));
                (patch, veil) = (next.get(Index(patch)).at_least(0.0), veils_behind.get(Index(patch)));
            });
            self.fronts.set(item, self.fronts.get(item).plus(glow, count.recip()));
        });
    }
}

/// Puts the objects into each beam's foreground, and notes how much of that they are.
pub struct Eclipse<'a> {
    pub tile: &'a Tile,
    /// For each glimpse: what [`StackBefore`] has found, and the object's own light.
    pub fronts: &'a Planes<Glow>,
    pub faces: &'a Planes<Glow>,
    pub all: &'a mut Planes<Glow>,
    pub objects: &'a mut Planes<Glow>,
}

impl Kernel for Eclipse<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let glimpses = &self.tile.glimpses;
        let mut link = glimpses.nearest.get(item).only(item.exists);
        when!(link.is_set() => {
            // `passed` is the foreground so far as it would be without objects, and `matter` is what they leave of it.
            let [mut passed, mut matter, mut objects] = [Glow::filled(item.zero); 3];
            let mut clear = item.zero.one();
            repeat!(while link.is_set() => [link, passed, matter, objects, clear] {
                let at = Index((link - 1.0).at_least(0.0));
                let (depth, face) = (glimpses.depths.get(at), self.faces.get(at));
                let front = self.fronts.get(at).over(depth.veil);
                matter = matter.plus(front, clear).plus(passed, -clear);
                objects = objects.plus(face, clear * (-front.cover + 1.0).at_least(0.0));
                (link, passed, clear) = (depth.next, front, clear * (-face.cover + 1.0).at_least(0.0));
            });
            let matter = matter.plus(self.all.get(item), clear).plus(passed, -clear);
            self.all.set(item, matter.plus(objects, clear.one()));
            self.objects.set(item, objects);
        });
    }
}
