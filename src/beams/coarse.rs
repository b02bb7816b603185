//! Rays that need not be traced.
//!
//! Over most of a picture the map is so smooth that one ray to a block is enough. Those rays, the nodes, are at
//! the blocks' corners. A block whose 4 × 4 nodes pass a check takes its rays from the bicubic through them.

use super::bearing::Bearing;
use super::breaks::{RADIAL_STEP, SKY_STEP, turn};
use super::lattice::SIDE;
use super::{Grid, Lattice, Points};
use crate::lanes::cubic::{self, NODES, differences};
use crate::lanes::{
    BLOCK, Bundle, Item, Kernel, Number, Planes, Real, Shared, Vector, inlined, math, record,
    unrolled, when,
};
use crate::matter::{Contact, Glow, Hit};
use crate::trace::{Aim, Aims, Encounter, End, Method, Optics, PLANAR, Place, RayPlanes, Tracer};

/// The largest third difference of the nodes, as a part of the first. Beside a logarithmic singularity, such as
/// the photon ring is, the cubic is then within a 200th of a pixel.
const ROUGHNESS: f64 = 0.06;
/// The same for the impact on an object. The flux of a small one goes as the error in its slope.
const IMPACT_ROUGHNESS: f64 = 0.02;
/// The same for the shift, as a part of itself.
const SHIFT_ROUGHNESS: f64 = 2e-3;
/// The same for what a volume glows and hides.
const VEIL_ROUGHNESS: f64 = 0.02;
/// A hit beyond this many times the outermost radius is never shaded, and only its place matters.
const FAR: f64 = 1.5;
/// Nodes are traced only if they are under this part of the rays that they may stand for.
const WORTHWHILE: f64 = 0.6;

/// Gives a grid those of its rays that can be interpolated, and returns the points that are left.
pub fn interpolate(tracer: &Tracer, grid: &mut Grid) -> Points {
    let Grid { optics, lattice, .. } = *grid;
    let mut rough = grid.points.clone();
    // A small hole can hide between nodes.
    let is_hopeless = Bearing::may_be_missed(optics, SIDE as f64);
    if optics.method != Method::Kerr || !lattice.sampling.is_adaptive() || is_hopeless {
        return rough;
    }
    let (mut blocks, stride) = (rough.blocks(), lattice.across + NODES - 1);
    let slots = nodes_of(&lattice, &blocks, stride);
    if slots.len() as f64 > WORTHWHILE * rough.count() as f64 {
        return rough;
    }
    let mut aims = Aims { origin: lattice.origin(), queue: Planes::new(slots.len()) };
    AimAtNodes { slots: &slots, stride, queue: &mut aims.queue }.launch(slots.len());
    // So can a pattern in a volume. The nodes then only find where there is none.
    let has_pattern = tracer.marches() && optics.volume.is_some_and(|volume| !volume.is_plain);
    let tracer = if has_pattern { tracer.scouting() } else { *tracer };
    let mut nodes = RayPlanes::default();
    tracer.make_room(stride * (lattice.down + NODES - 1), &mut nodes);
    tracer.fill(&aims, &mut nodes);
    grid.traced += aims.queue.len();

    let [mut smooth, mut calm] = [(); 2].map(|()| vec![0; (stride * lattice.down).div_ceil(BLOCK)]);
    let veiled = tracer.marches();
    CheckNodes {
        optics,
        nodes: &nodes,
        stride,
        veiled,
        has_pattern,
        smooth: &mut smooth,
        calm: &mut calm,
    }
    .launch(stride * lattice.down);
    let is_among = |marks: &[u32], block: u32| {
        let node = block as usize / lattice.across * stride + block as usize % lattice.across;
        marks[node / BLOCK] >> (node % BLOCK) & 1 == 1
    };
    blocks.retain(|&block| is_among(&smooth, block));
    for &block in &blocks {
        let marks = std::mem::take(&mut rough.marks[block as usize]);
        grid.calm.marks[block as usize] = if is_among(&calm, block) { marks } else { 0 };
    }
    Interpolate { lattice, blocks: &blocks, nodes: &nodes, stride, veiled, rays: &mut grid.rays }
        .launch(BLOCK * blocks.len());
    rough
}

/// The slots of some blocks' nodes. A block's first node has the same column and row as it has.
fn nodes_of(lattice: &Lattice, blocks: &[u32], stride: usize) -> Vec<u32> {
    let mut is_needed = vec![false; stride * (lattice.down + NODES - 1)];
    for &block in blocks {
        let (row, col) = (block / lattice.across as u32, block % lattice.across as u32);
        for row in row as usize..row as usize + NODES {
            is_needed[row * stride + col as usize..][..NODES].fill(true);
        }
    }
    (0..).zip(is_needed).filter_map(|(slot, is_needed)| is_needed.then_some(slot)).collect()
}

struct AimAtNodes<'a> {
    slots: &'a [u32],
    stride: usize,
    queue: &'a mut Planes<Aim>,
}

impl Kernel for AimAtNodes<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let slot = V::from_whole(V::gather(self.slots, item.index().whole()));
        let (col, row) = math::remainder(slot, item.zero + self.stride as f64);
        let pixels = Vector([col, row]).each(inlined!(|node: V| (node - 2.0) * SIDE as f64 - 0.5));
        self.queue.set(item, Aim { place: Place::whole(pixels), slot });
    }
}

/// A contact in terms that are smooth wherever the map is: 1/r passes through 0 where r is infinite, and the
/// azimuth is counted from one that is near it.
#[inline(always)]
fn smoothed<V: Number>(at: Contact<V>, near: V) -> Contact<V> {
    Contact { r: at.r.recip(), phi: turn(near, at.phi), ..at }
}

/// Marks the nodes that are the first of a smooth stencil, and of one that is also calm: it has no edge in it, and
/// no step that is long enough to be a break.
struct CheckNodes<'a> {
    optics: &'a Optics,
    nodes: &'a RayPlanes,
    stride: usize,
    veiled: bool,
    has_pattern: bool,
    smooth: &'a mut [u32],
    calm: &'a mut [u32],
}

record! {
    /// Two flags.
    struct Smoothness<V> {
        is_smooth: V,
        is_calm: V,
    }
}

impl<V: Number> Smoothness<V> {
    #[inline(always)]
    fn and(self, is_smooth: V::Mask, is_calm: V::Mask) -> Self {
        Self { is_smooth: self.is_smooth.only(is_smooth), is_calm: self.is_calm.only(is_calm) }
    }
}

impl CheckNodes<'_> {
    /// The nodes of each row of a stencil, and then of each column.
    #[inline(always)]
    fn lines<V: Real>(&self, first: Item<V>) -> impl Iterator<Item = [Item<V>; NODES]> {
        let stride = self.stride as isize;
        (0..2 * NODES as isize).map(inlined!(move |line| {
            let (start, step) = if line < NODES as isize {
                (line * stride, 1)
            } else {
                (line - NODES as isize, stride)
            };
            let node = inlined!(|index: isize| first.moved(start + index * step));
            [node(0), node(1), node(2), node(3)]
        }))
    }

    #[inline(always)]
    fn judge_ends<V: Real>(
        &self,
        smoothness: Smoothness<V>,
        first: Item<V>,
        own: End<V>,
    ) -> Smoothness<V> {
        let (mut step, mut roughness, mut is_alike) = (first.zero, first.zero, first.exists);
        for line in self.lines(first) {
            let mut directions = [own.direction; NODES];
            unrolled!(index < NODES => {
                let end = self.nodes.ends.get(line[index]);
                let is_from_sky = V::flag(end.shift.above(0.0));
                is_alike = is_alike & end.hits.is(own.hits) & is_from_sky.is(V::flag(own.shift.above(0.0)));
                directions[index] = end.direction;
            });
            let [first, third] = differences(directions, step.one());
            step = (first[0] + first[1] + first[2]).max(step);
            roughness = (third[0] + third[1] + third[2]).max(roughness);
        }
        smoothness
            .and(is_alike & roughness.le(step * ROUGHNESS.powi(2)), step.below(SKY_STEP.powi(2)))
    }

    #[inline(always)]
    fn judge_hits<V: Real>(
        &self,
        smoothness: Smoothness<V>,
        first: Item<V>,
        hits: &Planes<Hit>,
        own: Hit<V>,
    ) -> Smoothness<V> {
        let (zero, r) = (first.zero, own.at.r);
        let mut farthest = r;
        let (mut step, mut third, mut nearest, mut is_alike) =
            (zero, Contact::filled(zero), zero, first.exists);
        for line in self.lines(first) {
            let mut contacts = [own.at; NODES];
            unrolled!(index < NODES => {
                let hit = hits.get(line[index]);
                contacts[index] = smoothed(hit.at, own.at.phi);
                (nearest, is_alike) = (contacts[index].r.max(nearest), is_alike & hit.surface.is(own.surface));
                farthest = hit.at.r.max(farthest);
            });
            let [first, more] = differences(contacts, zero.one());
            step = first.r.mul_add(r * r, first.phi).max(step);
            third = more.zip(third, &mut inlined!(|a: V, b| a.max(b)));
        }
        // Both limits are on changes of the place, in ln r and in radians.
        let limit = step * ROUGHNESS.powi(2);
        let shades_smoothly = third.delay.le(limit * r * r)
            & third.shift.le((own.at.shift * SHIFT_ROUGHNESS).square());
        let is_far = nearest.below(1.0 / (FAR * self.optics.outermost()));
        let mut is_calm = step.below(RADIAL_STEP.powi(2));
        for edge in self.optics.disk.iter().flat_map(|disk| [disk.inner, disk.outer]) {
            is_calm = is_calm & (farthest.below(edge) | nearest.below(1.0 / edge));
        }
        smoothness.and(
            is_alike & third.r.mul_add(r * r, third.phi).le(limit) & (shades_smoothly | is_far),
            is_calm,
        )
    }

    /// The nodes must pass no object, or all pass just one, and in the same way.
    #[inline(always)]
    fn judge_encounters<V: Real>(
        &self,
        smoothness: Smoothness<V>,
        first: Item<V>,
        own: V,
    ) -> Smoothness<V> {
        let (encounters, zero) = (&self.nodes.encounters, first.zero);
        let mut count = zero;
        for line in self.lines(first).take(NODES) {
            unrolled!(index < NODES => { count = count + V::flag(encounters.last.get(line[index]).is_set()) });
        }
        let mut is_smooth = V::flag(!count.is_set());
        when!(smoothness.is_smooth.is_set() & count.is(zero + (NODES * NODES) as f64) => [is_smooth] {
            let (own, mut impacts) = (encounters.get(own), [[Vector::filled(zero); NODES]; NODES]);
            let (mut step, mut roughness, mut is_alike) = (zero, zero, first.exists);
            for (row, line) in self.lines(first).take(NODES).enumerate() {
                for (col, node) in line.into_iter().enumerate() {
                    let other = encounters.get(encounters.last.get(node));
                    is_alike = is_alike & other.is_like(&own) & other.hits.is(own.hits) & !other.before.is_set();
                    impacts[row][col] = other.impact;
                }
            }
            for line in (0..NODES).flat_map(|index| [impacts[index], impacts.map(|row| row[index])]) {
                let [first, third] = differences(line, zero.one());
                (step, roughness) = ((first[0] + first[1] + first[2]).max(step), (third[0] + third[1] + third[2]).max(roughness));
            }
            is_smooth = V::flag(is_alike & roughness.le(step * IMPACT_ROUGHNESS.powi(2)));
        });
        smoothness.and(is_smooth.is_set(), first.exists)
    }

    #[inline(always)]
    fn veils_are_smooth<V: Real>(
        &self,
        first: Item<V>,
        veils: &Planes<Glow>,
        own: Glow<V>,
    ) -> V::Mask {
        let (mut roughness, mut cover) = (Glow::filled(first.zero), first.zero);
        for [a, b, c, d] in self.lines(first) {
            cover = cover
                + veils.get(a).cover
                + veils.get(b).cover
                + veils.get(c).cover
                + veils.get(d).cover;
            let [_, third] = differences(
                [veils.get(a), veils.get(b), veils.get(c), veils.get(d)],
                first.zero.one(),
            );
            roughness = third.zip(roughness, &mut inlined!(|a: V, b| a.max(b)));
        }
        let mut is_smooth = first.exists;
        if self.has_pattern {
            return is_smooth & !cover.above(0.0);
        }
        roughness.zip(
            own,
            &mut inlined!(|third: V, own: V| {
                is_smooth = is_smooth & third.le((own * VEIL_ROUGHNESS).square());
                own
            }),
        );
        is_smooth
    }
}

impl Kernel for CheckNodes<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let inner = item.moved(self.stride as isize + 1);
        let own = self.nodes.ends.get(inner);
        // There is one more veil than there are hits.
        let are_planar = own.hits.below(PLANAR as f64 + if self.veiled { -0.5 } else { 0.5 });
        let mut smoothness =
            Smoothness::filled(V::flag(item.exists & own.steps.above(0.0) & are_planar));
        when!(smoothness.is_smooth.is_set() => [smoothness] { smoothness = self.judge_ends(smoothness, item, own) });
        for order in 0..PLANAR {
            let (hits, veils) = (self.nodes.hits.planar(order), self.nodes.veils.planar(order));
            when!(smoothness.is_smooth.is_set() & own.hits.above(order as f64) => [smoothness] {
                smoothness = self.judge_hits(smoothness, item, hits, hits.get(inner));
            });
            if self.veiled {
                when!(smoothness.is_smooth.is_set() & !own.hits.below(order as f64) => [smoothness] {
                    smoothness = smoothness.and(self.veils_are_smooth(item, veils, veils.get(inner)), item.exists);
                });
            }
        }
        if !self.nodes.encounters.is_empty() {
            smoothness =
                self.judge_encounters(smoothness, item, self.nodes.encounters.last.get(inner));
        }
        item.mark(self.smooth, smoothness.is_smooth.is_set());
        item.mark(self.calm, smoothness.is_calm.is_set());
    }
}

struct Interpolate<'a> {
    lattice: Lattice,
    blocks: &'a [u32],
    nodes: &'a RayPlanes,
    stride: usize,
    veiled: bool,
    rays: &'a mut RayPlanes,
}

impl Kernel for Interpolate<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (at, stride) = (item.in_blocks(self.blocks), self.stride as isize);
        let [block, within] = self.lattice.locate(at.index());
        let first = Shared::new(block[1] * stride as f64 + block[0]);
        let weights = inlined!(|pixel: V| cubic::weights((pixel + 0.5) * (1.0 / SIDE as f64)));
        let (across, down) = (weights(within[0]), weights(within[1]));

        let own = self.nodes.ends.get(first);
        let end =
            bicubic(first, stride, [across, down], inlined!(|node| self.nodes.ends.get(node)));
        self.rays.ends.set(at, End { hits: own.hits, steps: item.zero, ..end });
        let encounters = &self.nodes.encounters;
        if !encounters.is_empty() {
            let passes = encounters.last.get(first).is_set();
            when!(passes => {
                let of = inlined!(|node: Shared<V>| encounters.list.get(Shared::new(encounters.last.get(node) - 1.0)));
                let Encounter { object, reach, hits, .. } = of(first);
                let smooth = bicubic(first, stride, [across, down], of);
                let link = self.rays.encounters.add(item.zero, passes, Encounter { object, reach, hits, ..smooth });
                self.rays.encounters.last.set(at, link);
            });
        }
        for order in 0..PLANAR {
            when!(own.hits.above(order as f64) => {
                let hits = self.nodes.hits.planar(order);
                let Hit { surface, at: near } = hits.get(first);
                let smooth = bicubic(first, stride, [across, down], inlined!(|node| smoothed(hits.get(node).at, near.phi)));
                let r = smooth.r.at_least(1e-20).recip();
                let contact = Contact { r, phi: turn(-near.phi, smooth.phi), ..smooth };
                self.rays.hits.planar_mut(order).set(at, Hit { surface, at: contact });
            });
            if self.veiled {
                let veils = self.nodes.veils.planar(order);
                let veil = bicubic(first, stride, [across, down], inlined!(|node| veils.get(node)));
                self.rays.veils.planar_mut(order).set(at, veil);
            }
        }
    }
}

#[inline(always)]
fn bicubic<V: Real, B: Bundle<V = V>>(
    first: Shared<V>,
    stride: isize,
    [across, down]: [[V; NODES]; 2],
    node: impl Fn(Shared<V>) -> B,
) -> B {
    let mut sum = B::filled(across[0].zero());
    for (row, down) in (0..).zip(down) {
        unrolled!(col < NODES => { sum = sum.plus(node(first.moved(row * stride + col as isize)), across[col] * down) });
    }
    sum
}
