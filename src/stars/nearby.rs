//! The search for stars on a GPU, where each beam goes through the cells around it by itself.

use super::cube::{CORNER, Cube, facing};
use super::sight::Sight;
use super::star::{SUMMED_BEYOND, Star};
use crate::beams::{SkyFrame, Tile};
use crate::lanes::{Bundle, Item, Kernel, Planes, Real, Vector, inlined, repeat, when};
use crate::spectrum::{Shifter, Shifts};

/// The end of a streak that goes less far than this toward a face is taken to be this far.
const SHALLOWEST: f64 = 0.05;

/// A tier, as the stars in each cell of a grid.
pub trait Binned {
    fn cube(&self) -> Cube;

    /// Adds each star of one cell to a sum.
    fn fold<V: Real>(
        &self,
        face: V,
        cell: Vector<V, 2>,
        sum: Vector<V>,
        add: impl Fn(Vector<V>, Star<V>) -> Vector<V>,
    ) -> Vector<V>;
}

/// The beams of a tile, and what they see.
pub struct Seekers<'a> {
    pub tile: &'a Tile,
    pub frame: &'a SkyFrame,
    /// In the panorama's frame.
    pub sights: &'a Planes<Sight>,
    pub shifter: Shifter,
}

impl Seekers<'_> {
    /// Their light so far, with that of one more tier's points.
    pub fn add(&self, tier: impl Binned, before: &Planes<Vector<f64>>) -> Planes<Vector<f64>> {
        let mut after = Planes::new(before.len());
        SeekStars { seekers: self, tier, before, after: &mut after }.launch_on_gpu(before.len());
        after
    }
}

struct SeekStars<'a, T> {
    seekers: &'a Seekers<'a>,
    tier: T,
    before: &'a Planes<Vector<f64>>,
    after: &'a mut Planes<Vector<f64>>,
}

impl<T: Binned> Kernel for SeekStars<'_, T> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let Seekers { tile, frame, sights, .. } = self.seekers;
        let (sight, mut sum) = (sights.get(item), Vector::filled(item.zero));
        let live = sight.peak.above(0.0)
            & sight.reach.below(SUMMED_BEYOND * self.tier.cube().cell_width());
        when!(live => [sum] {
            let (_, drift) = frame.turned(tile.beams.get(item).sky, tile.drifts.get(item));
            let half = drift.map_or(sum, inlined!(|drift: Vector<V>| drift * item.zero.constant(0.5)));
            repeat!(for face in item.zero.constant(6.0) => [sum] {
                let ends = [facing(face, sight.direction - half), facing(face, sight.direction + half)];
                let is_near = live & (ends[0].0.max(ends[1].0) + sight.reach).above(CORNER);
                when!(is_near => [sum] { sum = self.on_face(face, ends, &sight, sum, is_near) });
            });
        });
        self.after.set(item, self.before.get(item).plus(sum, sight.peak));
    }
}

impl<T: Binned> SeekStars<'_, T> {
    /// Adds the stars within reach of a streak, which on a face is a straight line between its `ends`.
    #[inline(always)]
    fn on_face<V: Real>(
        &self,
        face: V,
        ends: [(V, Vector<V, 2>); 2],
        sight: &Sight<V>,
        mut sum: Vector<V>,
        live: V::Mask,
    ) -> Vector<V> {
        let (cube, Seekers { frame, shifter, .. }) = (self.tier.cube(), self.seekers);
        let (per_width, last) = (1.0 / cube.cell_width(), (cube.0 - 1) as f64);
        let in_cells = inlined!(|(depth, aside): (V, Vector<V, 2>)| {
            aside.each(inlined!(|aside: V| (aside / depth.at_least(SHALLOWEST) + 1.0) * per_width))
        });
        let (from, to) = (in_cells(ends[0]), in_cells(ends[1]));
        // Two directions are on a face at most the sine of their angle apart, over the product of their depths.
        let depth = ends[0].0.min(ends[1].0).at_least(SHALLOWEST);
        let margin = sight.reach * per_width / (depth * (depth - sight.reach).at_least(CORNER));
        // The first of the lines that are within that of two places, and how many there are.
        let lines = inlined!(|a: V, b: V| {
            let first = (a.min(b) - margin).floor().at_least(0.0);
            (first, (a.max(b) + margin).floor().at_most(last) - first + 1.0)
        });
        let add = inlined!(|sum: Vector<V>, star: Star<V>| {
            let star = if shifter.shown == Shifts::None {
                star
            } else {
                star.tinted(*shifter, sight.shift)
            };
            sight.add(sum, star, frame.is_moving(), live)
        });
        let (rise, (top, rows)) = (to[1] - from[1], lines(from[1], to[1]));
        repeat!(for down in rows => [sum] {
            let row = top + down;
            let parts = [row - margin, row + margin + 1.0].each(inlined!(|y: V| ((y - from[1]) / rise).within(0.0, 1.0)));
            let [a, b] = parts.or_else(rise.abs().above(1.0), [rise.zero(), rise.one()]);
            let (left, columns) = lines(from[0].mix(to[0], a), from[0].mix(to[0], b));
            repeat!(for across in columns => [sum] { sum = self.tier.fold(face, Vector([left + across, row]), sum, add) });
        });
        sum
    }
}
