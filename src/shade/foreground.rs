//! All that is in front of the sky in each beam: its patches and veils, one over another.

use super::eclipse::{Eclipse, StackBefore};
use crate::beams::Tile;
use crate::lanes::{BLOCK, Bundle, Index, Item, Kernel, Planes, Real, repeat, when};
use crate::matter::{Due, Faces, Glow, Surfaces};

/// For each beam. Either is empty if there is none of it.
pub struct Foreground {
    pub all: Planes<Glow>,
    /// The part of that which is objects.
    pub objects: Planes<Glow>,
}

/// Patches that are `blurred` are taken at several taps.
pub fn foreground(
    tile: &Tile,
    surfaces: &[Box<dyn Surfaces>],
    faces: &Faces,
    blurred: bool,
) -> Foreground {
    let (beams, glimpses) = (tile.beams.len(), &tile.glimpses.queue);
    let mut fronts =
        if glimpses.is_empty() { Planes::default() } else { Planes::new(glimpses.len()) };
    let mut front =
        Foreground { all: stack(tile, surfaces, blurred, &mut fronts), objects: Planes::default() };
    if !glimpses.is_empty() {
        let Foreground { all, objects } = &mut front;
        all.resize(beams);
        objects.resize(beams);
        Eclipse { tile, fronts: &fronts, faces: &faces.shade(glimpses), all, objects }
            .launch(beams);
    }
    front
}

/// The patches and veils of each beam. Those in front of each glimpse go into `fronts`.
fn stack(
    tile: &Tile,
    surfaces: &[Box<dyn Surfaces>],
    blurred: bool,
    fronts: &mut Planes<Glow>,
) -> Planes<Glow> {
    let (beams, patches) = (tile.beams.len(), tile.queue.patches.len());
    if patches == 0 {
        return tile.veils.clone();
    }
    let mut taps = Planes::default();
    if blurred {
        taps.resize(patches);
        for (number, surface) in surfaces.iter().enumerate() {
            surface.count_taps(number, &tile.queue, &mut taps);
        }
        ShareTaps { tile, taps: &mut taps }.launch(beams);
    }
    let (mut glows, mut front) = (Planes::new(patches), Planes::new(beams));
    let mut due = Planes::with_room(patches + BLOCK);
    for tap in (0..if blurred { u32::MAX } else { 1 }).map(f64::from) {
        due.clear();
        ListDue { taps: &taps, tap, due: &mut due }.launch(patches);
        if due.is_empty() {
            break;
        }
        for (number, surface) in surfaces.iter().enumerate() {
            surface.shade(number, &tile.queue, &due, &mut glows);
        }
        Stack { tile, taps: &taps, tap, glows: &glows, front: &mut front }.launch(beams);
        if !fronts.is_empty() {
            StackBefore { tile, taps: &taps, tap, glows: &glows, fronts }
                .launch(tile.glimpses.queue.len());
        }
    }
    front
}

/// Queues the patches that have a tap with this index.
struct ListDue<'a> {
    taps: &'a Planes<f64>,
    tap: f64,
    due: &'a mut Planes<Due>,
}

impl Kernel for ListDue<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let due = Due {
            patch: item.index(),
            tap: item.zero + self.tap,
            taps: self.taps.get(item).at_least(1.0),
        };
        self.due.push(item.zero, item.exists & due.tap.lt(due.taps), due);
    }
}

/// Gives all of a beam's patches the taps of the one that needs most, since what one hides of the next changes as
/// they drift.
struct ShareTaps<'a> {
    tile: &'a Tile,
    taps: &'a mut Planes<f64>,
}

impl Kernel for ShareTaps<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let first = self.tile.beams.get(item).patch;
        let (mut patch, mut most) = (first, item.zero);
        repeat!(while item.exists & !patch.below(0.0) => [patch, most] {
            (patch, most) = (self.tile.next.get(Index(patch)), self.taps.get(Index(patch)).max(most));
        });
        patch = first;
        repeat!(while item.exists & !patch.below(0.0) => [patch] {
            self.taps.scatter(Index(patch), item.exists & !patch.below(0.0), most);
            patch = self.tile.next.get(Index(patch));
        });
    }
}

/// Adds one tap to the mean of each beam that has so many.
struct Stack<'a> {
    tile: &'a Tile,
    taps: &'a Planes<f64>,
    tap: f64,
    glows: &'a Planes<Glow>,
    front: &'a mut Planes<Glow>,
}

impl Kernel for Stack<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let Tile { beams, veils, next, veils_behind, .. } = self.tile;
        let (mut patch, mut count) = (beams.get(item).patch, item.zero.one());
        if !self.taps.is_empty() {
            when!(item.exists & !patch.below(0.0) => [count] { count = self.taps.get(Index(patch)) });
        }
        let live = item.exists & count.above(self.tap);
        when!(live => {
            let mut glow = veils.get(item);
            repeat!(while live & !patch.below(0.0) => [patch, glow] {
                glow = glow.over(self.glows.get(Index(patch)));
                if !veils_behind.is_empty() {
                    glow = glow.over(veils_behind.get(Index(patch)));
                }
                patch = next.get(Index(patch));
            });
            let before = self.front.get(item);
            self.front.set(item, before.plus(glow, count.recip()).or_else(live, before));
        });
    }
}
