//! Beams that move while the shutter is open.
//!
//! Where the map changes steadily, a beam only drifts over the sky and the disk, and shading draws that
//! drift. Any other pixel needs shorter moments. Each pixel is judged by its own rays and its neighbors',
//! so no choice follows the border of a tile.

use super::bearing::ROUGH_BEARING_STEP;
use super::breaks::{SKY_STEP, are_close, is_near, step};
use super::stencil::Stencil;
use super::{Grid, Points, cells, glimpses};
use crate::lanes::{
    Address, BLOCK, Bundle, Index, Item, Kernel, Number, Real, Vector, inlined, repeat, when,
};
use crate::matter::{Contact, Volume};
use crate::trace::{Encounter, Nth};

/// The longest drift over the sky, in radians, that is taken to be straight.
pub const STRAIGHT_DRIFT: f64 = 0.04;
/// How far, in pixels, an edge or a volume may move in a moment. The tent hides steps this long.
const STEP: f64 = 1.2;
/// The same for a volume, which has no detail finer than a pixel, once there are many moments.
const BRIEF_STEP: f64 = 2.0;
/// There are many once the exposure has been halved this often.
const BRIEF: u32 = 3;
/// In a picture with under this many pixels, edges are more of it. Their steps are then shorter in
/// proportion, down to this many pixels.
const SMALL_PICTURE: f64 = 1e6;
const SHORTEST_STEP: f64 = 0.25;
/// How far a beam's path may bow, in pixels, and by how much of itself its footprint may change.
const BOW: f64 = 0.15;
const DEFORMATION: f64 = 0.3;
/// The most pixels by which an object may drift.
const OBJECT_DRIFT: f64 = 24.0;
/// A crossing within this factor of the disk's radii tells how fast its edges move.
const NEAR_EDGE: f64 = 1.5;
/// The most that the shadow's edge moves, in M, for each radian of arcsin a.
const SHADOW_PER_SPIN: f64 = 2.0;
/// The light of a volume comes from within this many of its thicknesses of the plane.
const DEPTH: f64 = 3.0;
/// A drift over the sky of more than this many radians is too far to follow.
const LONGEST_DRIFT: f64 = 0.5;
/// The hole can pass over a point within a straight drift only if that spans this many M beside it.
const CORE_DRIFT: f64 = 4.0;

/// The rays at the start and at the end of a moment.
pub struct Sweep<'a> {
    pub open: &'a Grid<'a>,
    pub close: &'a Grid<'a>,
    /// How often the exposure was halved to make it, and a place from 0 to 1 that differs from those of the moments
    /// beside it.
    pub depth: u32,
    pub offset: f64,
}

impl Sweep<'_> {
    /// How far a point's ray moves over the sky, or nothing if that is too far to follow.
    #[inline(always)]
    pub(super) fn on_sky<V: Real>(&self, at: impl Address<V>) -> Vector<V> {
        let (open, close) = (self.open.rays.ray(at), self.close.rays.ray(at));
        let drift = close.end.direction - open.end.direction;
        let is_known =
            open.is_from_sky() & close.is_from_sky() & drift.squared().below(LONGEST_DRIFT.powi(2));
        drift.or_else(is_known, Vector::filled(at.zero()))
    }

    /// The same for a hit that is at a point, or is like the one there.
    #[inline(always)]
    pub(super) fn on_surface<V: Real>(
        &self,
        at: impl Address<V>,
        order: V,
        now: Nth<V>,
    ) -> Contact<V> {
        let (open, close) = (self.open.rays.ray(at).hit(order), self.close.rays.ray(at).hit(order));
        step(open.hit.at, close.hit.at)
            .or_else(are_close(open, now) & are_close(now, close), Contact::filled(at.zero()))
    }

    /// The same for the impact on an object, with how many of the moment's ends pass that.
    #[inline(always)]
    pub(super) fn past_object<V: Real>(
        &self,
        at: Index<V>,
        now: &Encounter<V>,
        live: V::Mask,
    ) -> (Vector<V>, V) {
        glimpses::change(
            [(&self.open.rays.encounters, at), (&self.close.rays.encounters, at)],
            now,
            live,
        )
    }

    /// Where across each cell to scan it, if one scan is enough since other moments scan it elsewhere. In a small
    /// picture edges count for too much, unless they are those of a volume, which are soft.
    pub(super) fn single_scan(&self) -> Option<f64> {
        let optics = self.open.optics;
        let is_large = 2.0 * optics.size.area() as f64 > SMALL_PICTURE;
        (is_large && self.depth > 0 || optics.volume.is_some() && self.depth >= BRIEF)
            .then_some(self.offset)
    }

    /// Of some points, those for which the `middle` of the moment can stand.
    pub fn steady(&self, middle: &Grid, points: &Points) -> Points {
        let edge_step =
            (middle.optics.size.area() as f64 / SMALL_PICTURE).sqrt().clamp(SHORTEST_STEP, STEP);
        let (blocks, mut swept) = (middle.points.blocks(), Points::none(&middle.lattice));
        FindSwept { sweep: self, middle, blocks: &blocks, swept: &mut swept }
            .launch(BLOCK * blocks.len());
        if edge_step < 1.0 {
            // An edge that moves by less than a pixel may pass over no point at all.
            let [across, down] = cells::breaks(middle);
            swept = &swept | &(&across | &down);
        }

        let (blocks, mut steady) = (points.blocks(), Points::none(&middle.lattice));
        let [before, after] = [self.open, self.close].map(|end| end.breakers.disk);
        let resized = before.zip(after).map(|(before, after)| {
            (after.inner - before.inner).abs().max((after.outer - before.outer).abs())
        });
        Judge {
            sweep: self,
            middle,
            blocks: &blocks,
            points,
            near_edge: &swept.grown(),
            edge_step,
            resized: resized.unwrap_or(0.0),
            reshaped: self.reshaping(middle),
            height: middle.optics.camera.placement().theta.sin_cos().1.abs(),
            steady: &mut steady,
        }
        .launch(BLOCK * blocks.len());
        steady
    }

    /// About how many pixels the shadow's edge moves as the spin changes, or the rim of an edge-on disk as it opens.
    fn reshaping(&self, middle: &Grid) -> f64 {
        let [before, after] = [self.open, self.close].map(|end| end.optics.camera.placement());
        let rim = middle.optics.outermost().min(before.r);
        let opening = rim * (after.theta.radians() - before.theta.radians()).abs();
        let [from, to] = [self.open, self.close].map(|end| end.optics.camera.hole().spin().asin());
        opening.max(SHADOW_PER_SPIN * (to - from).abs()) / middle.optics.pixel_length()
    }
}

/// Marks the points that anything which breaks the map passes over.
struct FindSwept<'a> {
    sweep: &'a Sweep<'a>,
    middle: &'a Grid<'a>,
    blocks: &'a [u32],
    swept: &'a mut Points,
}

impl Kernel for FindSwept<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let at = item.in_blocks(self.blocks);
        let (live, now) = (at.is_marked(&self.middle.points.marks), self.middle.rays.ray(at));
        for end in [self.sweep.open, self.sweep.close] {
            let then = end.rays.ray(at);
            let mut worst = self.middle.breakers.between(&then, &now, live);
            // The edges themselves may have moved.
            if let Some((ours, theirs)) = self
                .middle
                .breakers
                .disk
                .zip(end.breakers.disk)
                .filter(|(ours, theirs)| ours != theirs)
            {
                repeat!(for order in now.end.hits.min(then.end.hits).only(live) => [worst] {
                    let (is_on, was_on) = (ours.holds(now.hit(order).hit.at.r), theirs.holds(then.hit(order).hit.at.r));
                    worst = worst + (V::flag(is_on) - V::flag(was_on)).abs();
                });
            }
            at.mark(&mut self.swept.marks, live & worst.is_set());
        }
    }
}

/// Marks the points that are steady.
struct Judge<'a> {
    sweep: &'a Sweep<'a>,
    middle: &'a Grid<'a>,
    blocks: &'a [u32],
    points: &'a Points,
    near_edge: &'a Points,
    /// How many pixels an edge may move, and how far the disk's own edges do, in M.
    edge_step: f64,
    resized: f64,
    /// See [`Sweep::reshaping`].
    reshaped: f64,
    /// The camera's |cosθ|.
    height: f64,
    steady: &'a mut Points,
}

/// What the hits of a point's ray do during a moment.
#[derive(Clone, Copy)]
struct HitsMove<V> {
    /// A flag for a path that is not straight.
    bends: V,
    /// About how many pixels the disk's edges move, and any volume.
    edges: V,
    volume: V,
}

impl Kernel for Judge<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let at = item.in_blocks(self.blocks);
        let (live, is_near_edge) =
            (at.is_marked(&self.points.marks), at.is_marked(&self.near_edge.marks));
        let stencil = Stencil::new(self.middle, at);
        let hits = self.hits_move(&stencil, at, live);
        let (volume, mut hole) = (self.middle.optics.volume, item.zero);
        when!(live & (is_near_edge | hole.splat(volume.is_some().into()).is_set()) => [hole] { hole = self.hole_moves(at) });

        let mut is_restless =
            hits.bends.is_set() | is_near_edge & hits.edges.max(hole).above(self.edge_step);
        if let Some(volume) = volume {
            let step = if self.sweep.depth >= BRIEF { BRIEF_STEP } else { STEP };
            is_restless = is_restless
                | self.may_glow(&stencil, at, volume) & hits.volume.max(hole).above(step);
        }
        if !self.middle.rays.encounters.is_empty() {
            is_restless = is_restless | self.object_swerves(at, live);
        }
        let mut steady = V::flag(live & !is_restless);
        when!(steady.is_set() & stencil.here.is_from_sky() => [steady] { steady = V::flag(self.is_straight_on_sky(&stencil, at)) });
        at.mark(&mut self.steady.marks, steady.is_set());
    }
}

impl Judge<'_> {
    #[inline(always)]
    fn is_straight_on_sky<V: Real>(&self, stencil: &Stencil<V>, at: Item<V>) -> V::Mask {
        let (open, close) = (Stencil::new(self.sweep.open, at), Stencil::new(self.sweep.close, at));
        let [before, now, after] =
            [open.here.end.direction, stencil.here.end.direction, close.here.end.direction];
        let slopes = stencil.sky_slopes();
        // Beside the shadow the sky is wound up so tightly that no motion of it shows.
        let is_wound = slopes[0].squared().max(slopes[1].squared()).above((0.5 * SKY_STEP).powi(2));
        let ruler = Ruler::new(slopes);

        let changes = close.sky_slopes().plus(open.sky_slopes(), at.zero - 1.0);
        let deformation =
            inlined!(|change: Vector<V>| ruler.pixels(change - now * now.dot(change)));
        let mut is_straight = (after - before).squared().below(STRAIGHT_DRIFT.powi(2))
            & ruler.pixels(now - (before + after).unit()).below(BOW)
            & !deformation(changes[0]).max(deformation(changes[1])).above(DEFORMATION);
        if self.sweep.open.optics.camera.placement().r * STRAIGHT_DRIFT > CORE_DRIFT {
            let (from, to) = (self.sweep.open.bearings.get(at), self.sweep.close.bearings.get(at));
            is_straight =
                is_straight & !self.sweep.open.lookout.straddle_core(from, to, ROUGH_BEARING_STEP);
        }
        let is_unknown = !(open.here.is_from_sky() & close.here.is_from_sky());
        is_unknown | is_wound | is_straight | !ruler.pixels(after - before).above(STEP)
    }

    /// Whether an object passes over a point too fast to be drawn as a drift, or not on a straight line.
    #[inline(always)]
    fn object_swerves<V: Real>(&self, at: Item<V>, live: V::Mask) -> V::Mask {
        let (encounters, slot) = (&self.middle.rays.encounters, Index(at.index()));
        let (mut link, mut swerves) = (encounters.last.get(at).only(live), at.zero);
        repeat!(while link.is_set() => [link, swerves] {
            let (now, running) = (encounters.get(link), link.is_set());
            let slopes = glimpses::slopes(self.middle, slot.0, &now, running);
            let (first, early) = glimpses::change([(&self.sweep.open.rays.encounters, slot), (encounters, slot)], &now, running);
            let (second, late) = glimpses::change([(encounters, slot), (&self.sweep.close.rays.encounters, slot)], &now, running);
            let reach = now.reach + slopes[0].length() + slopes[1].length() + first.length().max(second.length());
            let ruler = Ruler::new(slopes);
            let pixels = ruler.pixels(first + second);
            let is_straight = (early + late).above(3.5) & ruler.pixels(second - first).below(2.0 * BOW) & pixels.below(OBJECT_DRIFT);
            swerves = swerves + V::flag(now.impact.length().lt(reach) & pixels.above(STEP) & !is_straight);
            link = now.before;
        });
        swerves.is_set()
    }

    /// An image that comes or goes, or is thinner than a pixel, is left to be judged by the speed of the hole.
    #[inline(always)]
    fn hits_move<V: Real>(&self, stencil: &Stencil<V>, at: Item<V>, live: V::Mask) -> HitsMove<V> {
        let (mut bends, mut edges, mut volume) = (at.zero, at.zero, at.zero);
        let (open, close) = (self.sweep.open.rays.ray(at), self.sweep.close.rays.ray(at));
        let Some(extent) = self.middle.optics.extent() else {
            return HitsMove { bends, edges, volume };
        };
        let orders = stencil.here.end.hits.min(open.end.hits).min(close.end.hits).only(live);
        repeat!(for order in orders => [bends, edges, volume] {
            let nth = stencil.here.hit(order);
            let now = nth.hit.at;
            when!(order.lt(orders) & now.r.above(extent.inner / NEAR_EDGE) & now.r.below(extent.outer * NEAR_EDGE) => [bends, edges, volume] {
                let (open, close, [across, down]) = (open.hit(order), close.hit(order), stencil.hit_slopes(order, nth));
                let is_linear = is_near(now, now.plus(across, order.one())) & is_near(now, now.plus(down, order.one()));
                // A change of the hit, as lengths outward and around.
                let in_plane = inlined!(|change: Contact<V>| Vector([change.r, change.phi * now.r, at.zero]));
                let ruler = Ruler::new([in_plane(across), in_plane(down)]);
                let (first, second) = (in_plane(step(open.hit.at, now)), in_plane(step(now, close.hit.at)));
                let pixels = ruler.pixels(first + second).only(is_linear);

                if let Some(disk) = self.middle.breakers.disk {
                    let is_straight = are_close(open, close) & ruler.pixels(second - first).below(2.0 * BOW);
                    bends = bends + V::flag(disk.holds(now.r) & pixels.above(STEP) & !is_straight);
                    let moved = (close.hit.at.r - open.hit.at.r).abs() + self.resized;
                    let speed = (moved / Vector([across.r, down.r]).length()).only((now.r * self.middle.breakers.bare_rim).lt(moved));
                    let is_near_edge = now.r.above(disk.inner / NEAR_EDGE) & now.r.below(disk.outer * NEAR_EDGE);
                    edges = speed.only(is_linear & is_near_edge).max(edges);
                }
                if let Some(Volume { extent, .. }) = self.middle.optics.volume {
                    volume = pixels.only(extent.holds(now.r)).max(volume);
                }
            });
        });
        HitsMove { bends, edges, volume }
    }

    /// About how many pixels the shadow and its rings move at a point, or the rim of an edge-on disk.
    #[inline(always)]
    fn hole_moves<V: Real>(&self, at: Item<V>) -> V {
        let now = &self.middle.bearings;
        let [across, down] = self.middle.lattice.neighbors(at);
        let slope = inlined!(|[before, after]: [_; 2]| (now.get::<V>(after).impact
            - now.get::<V>(before).impact)
            * (at.zero + 0.5));
        let drift =
            self.sweep.close.bearings.get(at).impact - self.sweep.open.bearings.get(at).impact;
        Ruler::new([slope(across), slope(down)]).pixels(drift).at_least(self.reshaped)
    }

    /// Whether a point's ray may pass through a volume. Nothing draws the drift of one.
    #[inline(always)]
    fn may_glow<V: Real>(&self, stencil: &Stencil<V>, at: Item<V>, volume: Volume) -> V::Mask {
        // A ray that never crosses the plane is nearest to it at one of its ends.
        let lowest = stencil.here.end.direction[2].abs().at_most(self.height);
        let stays_above = !stencil.here.end.hits.is_set() & lowest.above(DEPTH * volume.tallest);
        !stays_above & self.middle.lookout.may_meet(self.middle.bearings.get(at))
    }
}

/// What one pixel to the right and one down are on some surface, as a measure of lengths there.
struct Ruler<V> {
    slopes: [Vector<V>; 2],
    /// The square of a least width, which keeps the measure finite where the map folds, and above the
    /// rounding of the rays.
    width: V,
    per_determinant: V,
}

impl<V: Number> Ruler<V> {
    #[inline(always)]
    fn new([a, b]: [Vector<V>; 2]) -> Self {
        let trace = a.squared() + b.squared();
        let width = trace * 1e-4 + 1e-12;
        Self {
            slopes: [a, b],
            width,
            per_determinant: (a.cross(b).squared() + width * (trace + width)).recip(),
        }
    }

    /// The length in pixels of a step along the surface.
    #[inline(always)]
    fn pixels(&self, step: Vector<V>) -> V {
        let across = step.cross(self.slopes[0]).squared() + step.cross(self.slopes[1]).squared();
        ((across + self.width * step.squared()) * self.per_determinant).sqrt()
    }
}
