//! The beams of a tile: what shading is given.

use super::glimpses::Glimpses;
use super::small::add_small_beams;
use super::stencil::Stencil;
use super::{Grid, Lattice, Points, Sweep, cells, scans};
use crate::lanes::{
    BLOCK, Bundle, Item, Kernel, Number, Planes, Real, Vector, record, repeat, when,
};
use crate::matter::{Annulus, Contact, Glow, Patch, Patches};
use crate::raster::PIXEL_SPREAD;
use crate::trace::Tracer;

/// The most texels that one standard deviation of a whole pixel's footprint may span. A longer one is
/// read from a coarser level. Many small beams average each other, so they can do with less, down to this.
const LONGEST: f64 = 20.0;
const LONGEST_IF_SMALL: f64 = 3.0;

record! {
    /// Where a beam meets the celestial sphere.
    pub struct SkyPatch<V> {
        direction: Vector<V>,
        /// It is 0 for a beam from the horizon.
        shift: V,
        /// The change of direction for one pixel to the right, and for one pixel down.
        slopes: [Vector<V>; 2],
    }
}

record! {
    /// A bundle of rays that is narrow enough for the map to be linear across it.
    pub struct Beam<V> {
        /// In pixels from the tile's first.
        place: Vector<V, 2>,
        /// The part of a pixel's area that it stands for. It is 0 for one that only fills up a block.
        share: V,
        /// The standard deviations of its profile, in pixels to the right and down.
        spread: Vector<V, 2>,
        /// The index of its nearest patch, or −1.
        patch: V,
        sky: SkyPatch<V>,
    }
}

impl<V: Number> Beam<V> {
    /// The most texels that one standard deviation of its footprint may span.
    #[inline(always)]
    pub fn longest(&self) -> V {
        (self.spread[0].min(self.spread[1]).square() * (LONGEST / PIXEL_SPREAD.powi(2)))
            .at_least(LONGEST_IF_SMALL)
    }
}

/// Neighbors in its list of beams are close in the picture.
#[derive(Clone, Debug)]
pub struct Tile {
    pub lattice: Lattice,
    pub beams: Planes<Beam>,
    /// The blocks of the lattice whose pixels its first beams are, one each. Any beams after those are small.
    pub blocks: Vec<u32>,
    /// The pixels that sum small beams.
    pub summed: Points,
    /// The change of each beam's direction while the shutter is open. It is empty if the rays stand still.
    pub drifts: Planes<Vector<f64>>,
    /// What the media glow and hide in front of each beam's nearest patch. It is empty without media.
    pub veils: Planes<Glow>,
    /// The images of surfaces in all beams.
    pub queue: Patches,
    /// For each of those, the index of the next behind it or −1, and any veil between the two.
    pub next: Planes<f64>,
    pub veils_behind: Planes<Glow>,
    pub glimpses: Glimpses,
    /// How many rays were traced for it.
    pub rays: usize,
}

impl Tile {
    /// Traces the beams of a whole lattice.
    pub fn trace(tracer: &Tracer, lattice: Lattice) -> Self {
        let points = Points::lighting(&lattice, tracer.optics());
        Self::new(tracer, &mut Grid::trace(tracer, lattice, &points, false), &points, None)
    }

    /// The beams of some of a grid's points, which drift as any `sweep` says. Rays that they need are
    /// added to the grid.
    pub fn new(tracer: &Tracer, grid: &mut Grid, points: &Points, sweep: Option<&Sweep>) -> Self {
        let lattice = grid.lattice;
        let broken = if lattice.sampling.is_adaptive() {
            &cells::broken(grid) & points
        } else {
            Points::none(&lattice)
        };
        let scans = (!broken.is_empty())
            .then(|| scans::scan(tracer, grid, &broken, sweep.and_then(Sweep::single_scan)));
        let smooth = points - &broken;
        let blocks = smooth.blocks();

        let count = BLOCK * blocks.len() + scans.as_ref().map_or(0, |scans| scans.segments.len());
        let mut tile = Self {
            lattice,
            beams: Planes::new(count),
            blocks: Vec::new(),
            summed: broken,
            drifts: if sweep.is_some() { Planes::new(count) } else { Planes::default() },
            veils: if tracer.marches() { Planes::new(count) } else { Planes::default() },
            queue: Patches::default(),
            next: Planes::default(),
            veils_behind: Planes::default(),
            glimpses: Glimpses::new(grid, (&smooth, &blocks), scans.as_ref(), sweep),
            rays: grid.traced,
        };
        let mut builder = Builder { tile: &mut tile, sheet: grid.optics.sheet(), sweep };
        PixelBeams { grid, points: &smooth, blocks: &blocks, builder: &mut builder }
            .launch(BLOCK * blocks.len());
        if let Some(scans) = &scans {
            add_small_beams(grid, scans, BLOCK * blocks.len(), &mut builder);
        }
        match lattice.share() {
            Some(_) => tile.summed = Points::pixels(&lattice, grid.optics),
            None => tile.blocks = blocks,
        }
        tile
    }

    /// The same in no more memory than it needs, to be kept.
    pub fn shrunk(mut self) -> Self {
        self.queue.patches.shrink();
        self.next.shrink();
        self
    }
}

/// Puts a beam together, from its farthest patch to its nearest.
pub struct Builder<'a> {
    tile: &'a mut Tile,
    /// The part of the plane whose hits are patches.
    pub sheet: Option<Annulus>,
    pub sweep: Option<&'a Sweep<'a>>,
}

record! {
    /// What is behind the part of a beam that has yet to be put together.
    pub struct Behind<V> {
        /// The index of the nearest patch, or −1.
        patch: V,
        /// In front of that.
        veil: Glow<V>,
    }
}

impl<V: Number> Behind<V> {
    #[inline(always)]
    pub fn nothing(zero: V) -> Self {
        Self { patch: zero - 1.0, veil: Glow::filled(zero) }
    }
}

impl Builder<'_> {
    pub fn has_veils(&self) -> bool {
        !self.tile.veils.is_empty()
    }

    #[inline(always)]
    pub fn add_patch<V: Real>(
        &mut self,
        mask: V::Mask,
        patch: Patch<V>,
        drift: Contact<V>,
        behind: Behind<V>,
    ) -> Behind<V> {
        let zero = behind.patch.zero();
        let index = self.tile.queue.patches.push(zero, mask, patch);
        if self.sweep.is_some() {
            self.tile.queue.drifts.push_beside(index, mask, drift);
        }
        if self.has_veils() {
            self.tile.veils_behind.push_beside(index, mask, behind.veil);
        }
        self.tile.next.push_beside(index, mask, behind.patch);
        Behind { patch: index, veil: Glow::filled(zero) }
    }

    #[inline(always)]
    pub fn add_beam<V: Real>(
        &mut self,
        item: Item<V>,
        beam: Beam<V>,
        drift: Vector<V>,
        behind: Behind<V>,
    ) {
        self.tile.beams.set(item, Beam { patch: behind.patch, ..beam });
        if self.sweep.is_some() {
            self.tile.drifts.set(item, drift);
        }
        if self.has_veils() {
            self.tile.veils.set(item, behind.veil);
        }
    }
}

/// The beam around each point's own ray.
struct PixelBeams<'a, 'b> {
    grid: &'a Grid<'a>,
    points: &'a Points,
    blocks: &'a [u32],
    builder: &'a mut Builder<'b>,
}

impl Kernel for PixelBeams<'_, '_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (at, zero, lattice) = (item.in_blocks(self.blocks), item.zero, &self.grid.lattice);
        let (live, stencil) = (at.is_marked(&self.points.marks), Stencil::new(self.grid, at));
        let (ray, share) = (&stencil.here, lattice.share().unwrap_or(1.0));
        let spread = zero + PIXEL_SPREAD * share.sqrt();
        let beam = Beam {
            place: lattice.point(at.index()) + Vector::splat(zero, lattice.offset),
            share: (zero + share).only(live),
            spread: Vector([spread; 2]),
            patch: zero,
            sky: SkyPatch {
                direction: ray.end.direction,
                shift: ray.end.shift.only(live),
                slopes: stencil.sky_slopes(),
            },
        };

        let mut stagger = zero;
        if share < 1.0 {
            stagger = lattice
                .stagger(lattice.point(at.index()), zero + (lattice.offset[0] / share).floor());
        }
        let builder = &mut *self.builder;
        let mut behind = Behind::nothing(zero);
        let orders = ray.end.hits + f64::from(builder.has_veils());
        repeat!(for back in orders.only(live) => [behind] {
            let order = orders - back - 1.0;
            if let Some(sheet) = builder.sheet {
                let nth = ray.hit(order);
                let is_on = live & nth.exists & sheet.holds(nth.hit.at.r);
                when!(is_on => [behind] {
                    let patch = Patch {
                        hit: nth.hit,
                        coverage: zero.one(),
                        axes: stencil.hit_slopes(order, nth).times(spread),
                        share: beam.share,
                        longest: beam.longest(),
                        stagger,
                    };
                    let mut drift = Contact::filled(zero);
                    if let Some(sweep) = builder.sweep {
                        drift = sweep.on_surface(at, order, nth);
                    }
                    behind = builder.add_patch(is_on, patch, drift, behind);
                });
            }
            if builder.has_veils() {
                behind.veil = ray.veil(order).over(behind.veil);
            }
        });
        let drift = match builder.sweep {
            Some(sweep) => sweep.on_sky(at),
            None => Vector::filled(zero),
        };
        builder.add_beam(item, beam, drift, behind);
    }
}
