//! The rays through some points of a lattice and their neighbors, and any more that are added to them.

use super::bearing::{Bearing, Lookout};
use super::breaks::Breakers;
use super::{Lattice, Points, coarse};
use crate::lanes::{BLOCK, Item, Kernel, Planes, Real};
use crate::trace::{Aim, Aims, Optics, Place, RayPlanes, Tracer};

pub struct Grid<'a> {
    pub(super) optics: &'a Optics,
    pub(super) lattice: Lattice,
    pub(super) breakers: Breakers,
    pub(super) lookout: Lookout,
    /// The points that have rays.
    pub(super) points: Points,
    /// Those from which the map is known not to break to the next.
    pub(super) calm: Points,
    /// In the lattice's slots, and after those any that are added.
    pub(super) rays: RayPlanes,
    /// Those of the same rays, unless nothing will ask for them.
    pub(super) bearings: Planes<Bearing>,
    /// How many rays were traced for it.
    pub traced: usize,
}

impl<'a> Grid<'a> {
    /// Finds the rays that the beams at these points need. A grid of a moment `in_motion` has bearings.
    pub fn trace(tracer: &Tracer<'a>, lattice: Lattice, points: &Points, in_motion: bool) -> Self {
        let optics = tracer.optics();
        let lookout = Lookout::new(optics, lattice.sampling);
        let mut grid = Self {
            optics,
            lattice,
            breakers: Breakers::new(tracer),
            lookout,
            points: points.grown(),
            calm: Points::none(&lattice),
            rays: RayPlanes::default(),
            bearings: Planes::default(),
            traced: 0,
        };
        tracer.make_room(lattice.slots(), &mut grid.rays);
        let rough = coarse::interpolate(tracer, &mut grid);
        let aims = grid.aims(&rough);
        grid.traced += aims.queue.len();
        tracer.fill(&aims, &mut grid.rays);
        if in_motion || lookout.is_needed() {
            grid.take_bearings(&grid.aims(&grid.points));
        }
        grid
    }

    /// An empty queue of rays to be [added](Self::add).
    pub(super) fn more(&self) -> More {
        More { aims: Aims::new(self.lattice.origin()), first: self.rays.len() }
    }

    pub(super) fn add(&mut self, tracer: &Tracer, More { aims, first }: More) {
        self.traced += aims.queue.len();
        tracer.make_room(first + aims.queue.len(), &mut self.rays);
        tracer.fill(&aims, &mut self.rays);
        if self.lookout.is_needed() {
            self.take_bearings(&aims);
        }
    }

    fn take_bearings(&mut self, aims: &Aims) {
        self.bearings.resize(self.rays.len());
        Bearing::take(self.optics, aims, &mut self.bearings);
    }

    fn aims(&self, points: &Points) -> Aims {
        let blocks = points.blocks();
        let mut queue = Planes::with_room(points.count() + BLOCK);
        AimAtPoints { lattice: &self.lattice, points, blocks: &blocks, queue: &mut queue }
            .launch(BLOCK * blocks.len());
        Aims { origin: self.lattice.origin(), queue }
    }
}

/// Rays that are to be added to a grid.
pub struct More {
    aims: Aims,
    first: usize,
}

impl More {
    /// Asks for a ray, and returns the slot that it will have.
    #[inline(always)]
    pub fn ask<V: Real>(&mut self, mask: V::Mask, place: Place<V>) -> V {
        let first = self.first as f64;
        let aim = crate::lanes::inlined!(|index: V| Aim { place, slot: index + first });
        self.aims.queue.push_with(place.coarse[0], mask, aim) + first
    }
}

struct AimAtPoints<'a> {
    lattice: &'a Lattice,
    points: &'a Points,
    blocks: &'a [u32],
    queue: &'a mut Planes<Aim>,
}

impl Kernel for AimAtPoints<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let at = item.in_blocks(self.blocks);
        let aim = Aim { place: Place::whole(self.lattice.point(at.index())), slot: at.index() };
        self.queue.push(item.zero, at.is_marked(&self.points.marks), aim);
    }
}
