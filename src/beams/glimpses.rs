//! Where a tile's beams pass objects. Neighboring rays give each its footprint, as they do on a surface.

use super::scans::Scans;
use super::small::{WOUND_SLOPES, cover};
use super::{Grid, Points, Sweep};
use crate::lanes::{
    BLOCK, Bundle, Index, Item, Kernel, Planes, Real, Vector, inlined, record, repeat, when,
};
use crate::matter::{Aperture, Glimpse, Glow};
use crate::trace::{Encounter, Encounters};

/// The beams of shifted grids are narrower than a pixel only on a ball that is this many pixels in radius. They would
/// miss a smaller one, or count it twice.
const RESOLVED: f64 = 4.0;
/// An image whose light has turned this far about the hole lies along the shadow's rim, and may be too thin for the rays
/// on both sides of a scan to pass it.
const WOUND: f64 = 1.5 * std::f64::consts::PI;

record! {
    /// Where a glimpse is among all that its beam sees.
    pub struct Stacking<V> {
        beam: V,
        /// How many patches are in front of it, and the veil between the last of those and it.
        patches: V,
        veil: Glow<V>,
        /// The link to the next glimpse behind it.
        next: V,
    }
}

/// A link is 1 more than an index, or 0 for none.
#[derive(Clone, Debug, Default)]
pub struct Glimpses {
    pub queue: Planes<Glimpse>,
    pub depths: Planes<Stacking>,
    /// For each beam, the link to its nearest.
    pub nearest: Planes<f64>,
    /// For each small beam, the pixels from its middle to where an object's light is centered. A whole pixel beside it weighs
    /// that light just there, and the two must add up.
    pub offsets: Planes<Vector<f64, 2>>,
}

impl Glimpses {
    /// Those of the beams at the `points` in some blocks, and then of the small beams of any scans.
    pub(super) fn new(
        grid: &Grid,
        (points, blocks): (&Points, &[u32]),
        scans: Option<&Scans>,
        sweep: Option<&Sweep>,
    ) -> Self {
        let mut glimpses = Self::default();
        if grid.rays.encounters.is_empty() {
            return glimpses;
        }
        let (first, small) = (BLOCK * blocks.len(), scans.map_or(0, |scans| scans.segments.len()));
        glimpses.nearest.resize(first + small);
        glimpses.offsets.resize(first + small);
        let mut lister = Lister { grid, sweep, glimpses: &mut glimpses };
        PixelGlimpses { points, blocks, lister: &mut lister }.launch(first);
        if let Some(scans) = scans {
            SmallGlimpses { scans, first, lister: &mut lister }.launch(small);
        }
        glimpses
    }
}

/// The change of an encounter's impact between two rays, and how many of those pass the same image. One that does not
/// stands where the encounter is.
#[inline(always)]
pub fn change<V: Real>(
    [(first, from), (second, to)]: [(&Encounters, Index<V>); 2],
    own: &Encounter<V>,
    live: V::Mask,
) -> (Vector<V>, V) {
    let [from, to] = [first.like(from, own, live), second.like(to, own, live)];
    let step = second.get(to).impact.or_else(to.is_set(), own.impact)
        - first.get(from).impact.or_else(from.is_set(), own.impact);
    (step - own.heading * step.dot(own.heading), V::flag(from.is_set()) + V::flag(to.is_set()))
}

/// The change of the impact of a point's ray for one pixel to the right, and for one down.
#[inline(always)]
pub fn slopes<V: Real>(grid: &Grid, slot: V, own: &Encounter<V>, live: V::Mask) -> [Vector<V>; 2] {
    let (point, encounters) = (grid.lattice.point(slot), &grid.rays.encounters);
    let slope = inlined!(|step: [f64; 2]| {
        let step = Vector::splat(slot, step);
        let [from, to] =
            [Index(grid.lattice.slot(point - step)), Index(grid.lattice.slot(point + step))];
        let (change, pixels) = change([(encounters, from), (encounters, to)], own, live);
        change * pixels.at_least(1.0).recip()
    });
    [slope([1.0, 0.0]), slope([0.0, 1.0])]
}

struct Lister<'a> {
    grid: &'a Grid<'a>,
    sweep: Option<&'a Sweep<'a>>,
    glimpses: &'a mut Glimpses,
}

/// What a beam is made from.
#[derive(Clone, Copy)]
struct Makings<V> {
    beam: V,
    /// The slots of the rays at its ends, which are the same for a whole one, and of the point that it drifts with.
    ends: [V; 2],
    home: V,
    is_tent: V,
    /// For a small beam, the pixels to the right and down that each of its axes spans.
    spans: Option<[Vector<V, 2>; 2]>,
}

impl Lister<'_> {
    /// Lists the glimpses of a beam. A closure gives the impact at its center and its axes, for each of its first ray's
    /// encounters.
    #[inline(always)]
    fn list<V: Real>(
        &mut self,
        source: Makings<V>,
        live: V::Mask,
        footprint: impl Fn(&Encounter<V>, V::Mask) -> [Vector<V>; 3],
    ) {
        let (encounters, zero) = (&self.grid.rays.encounters, source.beam.zero());
        let (mut link, mut next) = (encounters.last.get(Index(source.ends[0])).only(live), zero);
        repeat!(while link.is_set() => [link, next] {
            let (own, running) = (encounters.get(link), link.is_set());
            let [first, second] = Glimpse::plane(own.heading);
            let flat = inlined!(|vector: Vector<V>| Vector([vector.dot(first), vector.dot(second)]));
            let [center, along, across] = footprint(&own, running);
            let aperture = Aperture { center: flat(center), axes: [flat(along), flat(across)], is_tent: source.is_tent };
            let mut drift = Vector::filled(zero);
            if let Some(sweep) = self.sweep {
                let (change, ends) = sweep.past_object(Index(source.home), &own, running);
                drift = flat(change).or_else(ends.above(1.5), drift);
            }
            let is_seen = running & aperture.center.length().lt(own.reach + aperture.size() + drift.length() * 0.5);
            when!(is_seen => [next] {
                let glimpse = Glimpse { object: own.object, heading: own.heading, shift: own.shift, aperture, drift };
                let (patches, veil) = self.in_front(source.ends, own.hits.only(is_seen));
                let index = self.glimpses.queue.push(zero, is_seen, glimpse);
                self.glimpses.depths.push_beside(index, is_seen, Stacking { beam: source.beam, patches, veil: veil.over(own.veil), next });
                next = index + 1.0;
                if let Some([along, across]) = source.spans {
                    let Vector([x, y]) = aperture.centroid(drift, is_seen);
                    self.glimpses.offsets.scatter(Index(source.beam), is_seen, along * x + across * y);
                }
            });
            link = own.before;
        });
        self.glimpses.nearest.scatter(Index(source.beam), next.is_set(), next);
    }

    /// How many patches a beam has among its first `hits`, and its veil since the last of those.
    #[inline(always)]
    fn in_front<V: Real>(&self, [first, last]: [V; 2], hits: V) -> (V, Glow<V>) {
        let (rays, zero) = (&self.grid.rays, hits.zero());
        let (mut patches, mut veil) = (zero, Glow::filled(zero));
        repeat!(for order in hits => [patches, veil] {
            let (a, b) = (rays.ray(Index(first)), rays.ray(Index(last)));
            if !rays.veils.planar(0).is_empty() {
                veil = veil.over(a.veil(order).mix(b.veil(order), zero + 0.5));
            }
            if let Some(sheet) = self.grid.optics.sheet() {
                let is_on = cover(sheet, a.hit(order), b.hit(order)).0.exists;
                (patches, veil) = (patches + V::flag(is_on), Glow::filled(zero).or_else(is_on, veil));
            }
        });
        (patches, veil)
    }
}

struct PixelGlimpses<'a, 'b> {
    points: &'a Points,
    blocks: &'a [u32],
    lister: &'a mut Lister<'b>,
}

impl Kernel for PixelGlimpses<'_, '_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (at, grid) = (item.in_blocks(self.blocks), self.lister.grid);
        let (slot, share) = (at.index(), grid.lattice.share());
        let live = at.is_marked(&self.points.marks) & grid.rays.encounters.last.get(at).is_set();
        let source = Makings {
            beam: item.index(),
            ends: [slot; 2],
            home: slot,
            is_tent: slot.splat(share.is_none().into()),
            spans: None,
        };
        when!(live => {
            self.lister.list(source, live, inlined!(|own: &Encounter<V>, live| {
                let mut axes = slopes(grid, slot, own, live);
                if let Some(share) = share {
                    let pixel = axes[0].length().max(axes[1].length());
                    axes = axes.times((pixel * RESOLVED).within(share.sqrt(), 1.0) * 0.5);
                }
                [own.impact, axes[0], axes[1]]
            }));
        });
    }
}

struct SmallGlimpses<'a, 'b> {
    scans: &'a Scans,
    first: usize,
    lister: &'a mut Lister<'b>,
}

impl Kernel for SmallGlimpses<'_, '_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (segment, encounters) =
            (self.scans.segments.get(item), &self.lister.grid.rays.encounters);
        let live = item.exists & encounters.last.get(Index(segment.ends[0])).is_set();
        when!(live => {
            let cell = self.scans.cells.get(Index(segment.cell));
            let per_line = item.zero + 1.0 / self.scans.lines as f64;
            let aside = Vector([segment.span[1], segment.span[0]]).unit() * (cell.side * per_line);
            let spans = Some([segment.span, aside].times(item.zero + 0.5));
            let source = Makings { beam: item.index() + self.first as f64, ends: segment.ends, home: cell.home, is_tent: item.zero, spans };
            self.lister.list(source, live, inlined!(|own: &Encounter<V>, live| {
                let half = inlined!(|[from, to]: [V; 2], otherwise: Vector<V>| {
                    let (change, ends) = change([(encounters, Index(from)), (encounters, Index(to))], own, live);
                    (change * item.zero.constant(0.5)).or_else(ends.above(1.5), otherwise)
                });
                let along = half(segment.ends, Vector::filled(item.zero));
                let sideways = own.heading.cross(along).unit().or_else(along.squared().above(1e-12), Glimpse::plane(own.heading)[0]);
                let wound = sideways * (own.remoteness * cell.side * WOUND_SLOPES[0]).only(own.angle.above(WOUND));
                [own.impact + along, along, half(cell.abreast, wound) * per_line]
            }));
        });
    }
}
