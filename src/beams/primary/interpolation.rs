//! Rays that need not be traced.
//!
//! Over most of a picture the map is so smooth that one ray to a block is enough. Those rays, the nodes, are at
//! the blocks' corners. A block whose 4 × 4 nodes pass a check takes its rays from the bicubic through them.

use super::lattice::BLOCK_SIDE;
use crate::beams::supersampling::discontinuity::{
    MAX_RADIAL_STEP, MAX_SKY_STEP, azimuth_difference,
};
use crate::beams::supersampling::impact_parameters::ImpactParameters;
use crate::beams::{Lattice, PointSet};
use crate::kernel::cubic::{NODES, squared_differences};
use crate::kernel::{
    BLOCK_SIZE, Bundle, Item, Kernel, Number, Real, SoaBuffer, UniformIndex, Vector, inlined, math,
    record, unrolled, when,
};
use crate::matter::{Hit, Radiance, SurfacePoint};
use crate::trace::{
    ClosestApproach, DENSE_ORDERS, ImagePoint, Method, Optics, RayEnd, RayMapBuffers, RayRequest,
    RayRequests, Tracer,
};

/// The largest third difference of the nodes, as a part of the first. Beside a logarithmic singularity, such as
/// the photon ring is, the cubic is then within a 200th of a pixel.
const MAX_ROUGHNESS: f64 = 0.06;
/// The same for the impact on an object. The flux of a small one goes as the error in its slope.
const MAX_IMPACT_ROUGHNESS: f64 = 0.02;
/// The same for the shift, as a part of itself.
const MAX_SHIFT_ROUGHNESS: f64 = 2e-3;
/// The same for what a volume glows and hides.
const MAX_VOLUME_ROUGHNESS: f64 = 0.02;
/// A hit beyond this many times the outermost radius is never shaded, and only its place matters.
const UNSHADED_RADIUS_FACTOR: f64 = 1.5;
/// Nodes are traced only if they are under this part of the rays that they may stand for.
const MAX_NODE_FRACTION: f64 = 0.6;

/// The outcome of [`interpolate_smooth_blocks`].
pub struct Interpolation {
    /// The points whose rays could not be interpolated, and must be traced.
    pub remaining: PointSet,
    /// The interpolated points that are known to have no discontinuity between them and their next neighbors.
    pub continuous: PointSet,
    /// How many rays were traced at nodes.
    pub rays_traced: usize,
}

/// Writes into `rays` the interpolated rays of each block that holds any of `points` and is smooth enough.
pub fn interpolate_smooth_blocks(
    tracer: &Tracer,
    lattice: Lattice,
    points: &PointSet,
    rays: &mut RayMapBuffers,
) -> Interpolation {
    let optics = tracer.optics();
    let mut outcome = Interpolation {
        remaining: points.clone(),
        continuous: PointSet::empty(&lattice),
        rays_traced: 0,
    };
    // A small hole can hide between nodes.
    let is_hopeless = ImpactParameters::may_miss_hole(optics, BLOCK_SIDE as f64);
    if optics.method != Method::Kerr || !lattice.sampling.is_adaptive() || is_hopeless {
        return outcome;
    }
    let (mut blocks, stride) = (points.blocks(), lattice.blocks_across + NODES - 1);
    let slots = node_slots(&lattice, &blocks, stride);
    if slots.len() as f64 > MAX_NODE_FRACTION * points.count() as f64 {
        return outcome;
    }
    let mut aims = RayRequests { origin: lattice.origin(), queue: SoaBuffer::new(slots.len()) };
    RequestNodeRays { slots: &slots, stride, queue: &mut aims.queue }.launch(slots.len());
    // So can a pattern in a volume. The nodes then only find where there is none.
    let has_pattern = tracer.has_media() && optics.volume.is_some_and(|volume| !volume.is_smooth);
    let tracer = if has_pattern { tracer.with_media_bounds_only() } else { *tracer };
    let mut nodes = RayMapBuffers::default();
    tracer.allocate_slots(stride * (lattice.blocks_down + NODES - 1), &mut nodes);
    tracer.trace_requests(&aims, &mut nodes);
    outcome.rays_traced = aims.queue.len();

    let [mut smooth, mut calm] =
        [(); 2].map(|()| vec![0; (stride * lattice.blocks_down).div_ceil(BLOCK_SIZE)]);
    let has_media = tracer.has_media();
    CheckSmoothness {
        optics,
        nodes: &nodes,
        stride,
        has_media,
        has_pattern,
        smooth: &mut smooth,
        continuous: &mut calm,
    }
    .launch(stride * lattice.blocks_down);
    let is_among = |marks: &[u32], block: u32| {
        let node = block as usize / lattice.blocks_across * stride
            + block as usize % lattice.blocks_across;
        marks[node / BLOCK_SIZE] >> (node % BLOCK_SIZE) & 1 == 1
    };
    blocks.retain(|&block| is_among(&smooth, block));
    for &block in &blocks {
        let marks = std::mem::take(&mut outcome.remaining.marks[block as usize]);
        outcome.continuous.marks[block as usize] = if is_among(&calm, block) { marks } else { 0 };
    }
    InterpolateRays { lattice, blocks: &blocks, nodes: &nodes, stride, has_media, rays }
        .launch(BLOCK_SIZE * blocks.len());
    outcome
}

/// The slots of some blocks' nodes. A block's first node has the same column and row as it has.
fn node_slots(lattice: &Lattice, blocks: &[u32], stride: usize) -> Vec<u32> {
    let mut is_needed = vec![false; stride * (lattice.blocks_down + NODES - 1)];
    for &block in blocks {
        let (row, col) =
            (block / lattice.blocks_across as u32, block % lattice.blocks_across as u32);
        for row in row as usize..row as usize + NODES {
            is_needed[row * stride + col as usize..][..NODES].fill(true);
        }
    }
    (0..).zip(is_needed).filter_map(|(slot, is_needed)| is_needed.then_some(slot)).collect()
}

struct RequestNodeRays<'a> {
    slots: &'a [u32],
    stride: usize,
    queue: &'a mut SoaBuffer<RayRequest>,
}

impl Kernel for RequestNodeRays<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let slot = V::from_int(V::gather(self.slots, item.index().to_int()));
        let (col, row) = math::rem_div(slot, item.zero + self.stride as f64);
        let pixels =
            Vector([col, row]).map_each(inlined!(|node: V| (node - 2.0) * BLOCK_SIDE as f64 - 0.5));
        self.queue.set(item, RayRequest { point: ImagePoint::from_coarse(pixels), slot });
    }
}

/// A contact in terms that are smooth wherever the map is: 1/r passes through 0 where r is infinite, and the
/// azimuth is counted from one that is near it.
#[inline(always)]
fn to_smooth_coordinates<V: Number>(at: SurfacePoint<V>, near: V) -> SurfacePoint<V> {
    SurfacePoint { r: at.r.recip(), phi: azimuth_difference(near, at.phi), ..at }
}

/// Marks the nodes that are the first of a smooth stencil, and of one that is also calm: it has no edge in it, and
/// no step that is long enough to be a break.
struct CheckSmoothness<'a> {
    optics: &'a Optics,
    nodes: &'a RayMapBuffers,
    stride: usize,
    has_media: bool,
    has_pattern: bool,
    smooth: &'a mut [u32],
    continuous: &'a mut [u32],
}

record! {
    /// Two flags.
    struct Smoothness<V> {
        is_smooth: V,
        is_continuous: V,
    }
}

impl<V: Number> Smoothness<V> {
    #[inline(always)]
    fn and(self, is_smooth: V::Mask, is_calm: V::Mask) -> Self {
        Self {
            is_smooth: self.is_smooth.zero_unless(is_smooth),
            is_continuous: self.is_continuous.zero_unless(is_calm),
        }
    }
}

impl CheckSmoothness<'_> {
    /// The nodes of each row of a stencil, and then of each column.
    #[inline(always)]
    fn rows_and_columns<V: Real>(&self, first: Item<V>) -> impl Iterator<Item = [Item<V>; NODES]> {
        let stride = self.stride as isize;
        (0..2 * NODES as isize).map(inlined!(move |line| {
            let (start, step) = if line < NODES as isize {
                (line * stride, 1)
            } else {
                (line - NODES as isize, stride)
            };
            let node = inlined!(|index: isize| first.offset(start + index * step));
            [node(0), node(1), node(2), node(3)]
        }))
    }

    #[inline(always)]
    fn check_ends<V: Real>(
        &self,
        smoothness: Smoothness<V>,
        first: Item<V>,
        own: RayEnd<V>,
    ) -> Smoothness<V> {
        let (mut step, mut roughness, mut is_alike) = (first.zero, first.zero, first.active);
        for line in self.rows_and_columns(first) {
            let mut directions = [own.direction; NODES];
            unrolled!(index < NODES => {
                let end = self.nodes.ends.get(line[index]);
                let is_from_sky = V::flag(end.shift.above(0.0));
                is_alike = is_alike & end.hit_count.int_eq(own.hit_count) & is_from_sky.int_eq(V::flag(own.shift.above(0.0)));
                directions[index] = end.direction;
            });
            let [first, third] = squared_differences(directions, step.one());
            step = (first[0] + first[1] + first[2]).max(step);
            roughness = (third[0] + third[1] + third[2]).max(roughness);
        }
        smoothness.and(
            is_alike & roughness.le(step * MAX_ROUGHNESS.powi(2)),
            step.below(MAX_SKY_STEP.powi(2)),
        )
    }

    #[inline(always)]
    fn check_hits<V: Real>(
        &self,
        smoothness: Smoothness<V>,
        first: Item<V>,
        hits: &SoaBuffer<Hit>,
        own: Hit<V>,
    ) -> Smoothness<V> {
        let (zero, r) = (first.zero, own.point.r);
        let mut farthest = r;
        let (mut step, mut third, mut nearest, mut is_alike) =
            (zero, SurfacePoint::filled(zero), zero, first.active);
        for line in self.rows_and_columns(first) {
            let mut contacts = [own.point; NODES];
            unrolled!(index < NODES => {
                let hit = hits.get(line[index]);
                contacts[index] = to_smooth_coordinates(hit.point, own.point.phi);
                (nearest, is_alike) = (contacts[index].r.max(nearest), is_alike & hit.surface.int_eq(own.surface));
                farthest = hit.point.r.max(farthest);
            });
            let [first, more] = squared_differences(contacts, zero.one());
            step = first.r.mul_add(r * r, first.phi).max(step);
            third = more.zip_with(third, &mut inlined!(|a: V, b| a.max(b)));
        }
        // Both limits are on changes of the place, in ln r and in radians.
        let limit = step * MAX_ROUGHNESS.powi(2);
        let shades_smoothly = third.delay.le(limit * r * r)
            & third.shift.le((own.point.shift * MAX_SHIFT_ROUGHNESS).square());
        let is_far = nearest.below(1.0 / (UNSHADED_RADIUS_FACTOR * self.optics.outer_radius()));
        let mut is_calm = step.below(MAX_RADIAL_STEP.powi(2));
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
    fn check_approaches<V: Real>(
        &self,
        smoothness: Smoothness<V>,
        first: Item<V>,
        own: V,
    ) -> Smoothness<V> {
        let (encounters, zero) = (&self.nodes.approaches, first.zero);
        let mut count = zero;
        for line in self.rows_and_columns(first).take(NODES) {
            unrolled!(index < NODES => { count = count + V::flag(encounters.last_link.get(line[index]).is_set()) });
        }
        let mut is_smooth = V::flag(!count.is_set());
        when!(smoothness.is_smooth.is_set() & count.int_eq(zero + (NODES * NODES) as f64) => [is_smooth] {
            let (own, mut impacts) = (encounters.get(own), [[Vector::filled(zero); NODES]; NODES]);
            let (mut step, mut roughness, mut is_alike) = (zero, zero, first.active);
            for (row, line) in self.rows_and_columns(first).take(NODES).enumerate() {
                for (col, node) in line.into_iter().enumerate() {
                    let other = encounters.get(encounters.last_link.get(node));
                    is_alike = is_alike & other.is_same_image(&own) & other.hits_in_front.int_eq(own.hits_in_front) & !other.previous_link.is_set();
                    impacts[row][col] = other.impact;
                }
            }
            for line in (0..NODES).flat_map(|index| [impacts[index], impacts.map(|row| row[index])]) {
                let [first, third] = squared_differences(line, zero.one());
                (step, roughness) = ((first[0] + first[1] + first[2]).max(step), (third[0] + third[1] + third[2]).max(roughness));
            }
            is_smooth = V::flag(is_alike & roughness.le(step * MAX_IMPACT_ROUGHNESS.powi(2)));
        });
        smoothness.and(is_smooth.is_set(), first.active)
    }

    #[inline(always)]
    fn is_volume_smooth<V: Real>(
        &self,
        first: Item<V>,
        veils: &SoaBuffer<Radiance>,
        own: Radiance<V>,
    ) -> V::Mask {
        let (mut roughness, mut cover) = (Radiance::filled(first.zero), first.zero);
        for [a, b, c, d] in self.rows_and_columns(first) {
            cover = cover
                + veils.get(a).opacity
                + veils.get(b).opacity
                + veils.get(c).opacity
                + veils.get(d).opacity;
            let [_, third] = squared_differences(
                [veils.get(a), veils.get(b), veils.get(c), veils.get(d)],
                first.zero.one(),
            );
            roughness = third.zip_with(roughness, &mut inlined!(|a: V, b| a.max(b)));
        }
        let mut is_smooth = first.active;
        if self.has_pattern {
            return is_smooth & !cover.above(0.0);
        }
        roughness.zip_with(
            own,
            &mut inlined!(|third: V, own: V| {
                is_smooth = is_smooth & third.le((own * MAX_VOLUME_ROUGHNESS).square());
                own
            }),
        );
        is_smooth
    }
}

impl Kernel for CheckSmoothness<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let inner = item.offset(self.stride as isize + 1);
        let own = self.nodes.ends.get(inner);
        // There is one more veil than there are hits.
        let are_planar =
            own.hit_count.below(DENSE_ORDERS as f64 + if self.has_media { -0.5 } else { 0.5 });
        let mut smoothness =
            Smoothness::filled(V::flag(item.active & own.step_count.above(0.0) & are_planar));
        when!(smoothness.is_smooth.is_set() => [smoothness] { smoothness = self.check_ends(smoothness, item, own) });
        for order in 0..DENSE_ORDERS {
            let (hits, veils) =
                (self.nodes.hits.dense(order), self.nodes.volume_radiance.dense(order));
            when!(smoothness.is_smooth.is_set() & own.hit_count.above(order as f64) => [smoothness] {
                smoothness = self.check_hits(smoothness, item, hits, hits.get(inner));
            });
            if self.has_media {
                when!(smoothness.is_smooth.is_set() & !own.hit_count.below(order as f64) => [smoothness] {
                    smoothness = smoothness.and(self.is_volume_smooth(item, veils, veils.get(inner)), item.active);
                });
            }
        }
        if !self.nodes.approaches.is_empty() {
            smoothness =
                self.check_approaches(smoothness, item, self.nodes.approaches.last_link.get(inner));
        }
        item.mark(self.smooth, smoothness.is_smooth.is_set());
        item.mark(self.continuous, smoothness.is_continuous.is_set());
    }
}

struct InterpolateRays<'a> {
    lattice: Lattice,
    blocks: &'a [u32],
    nodes: &'a RayMapBuffers,
    stride: usize,
    has_media: bool,
    rays: &'a mut RayMapBuffers,
}

impl Kernel for InterpolateRays<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (at, stride) = (item.in_listed_block(self.blocks), self.stride as isize);
        let [block, within] = self.lattice.locate(at.index());
        let first = UniformIndex::new(block[1] * stride as f64 + block[0]);
        let weights = inlined!(|pixel: V| Lattice::cubic_weights(pixel));
        let (across, down) = (weights(within[0]), weights(within[1]));

        let own = self.nodes.ends.get(first);
        let end =
            bicubic(first, stride, [across, down], inlined!(|node| self.nodes.ends.get(node)));
        self.rays.ends.set(at, RayEnd { hit_count: own.hit_count, step_count: item.zero, ..end });
        let encounters = &self.nodes.approaches;
        if !encounters.is_empty() {
            let passes = encounters.last_link.get(first).is_set();
            when!(passes => {
                let of = inlined!(|node: UniformIndex<V>| encounters.list.get(UniformIndex::new(encounters.last_link.get(node) - 1.0)));
                let ClosestApproach { object, max_impact, hits_in_front, .. } = of(first);
                let smooth = bicubic(first, stride, [across, down], of);
                let link = self.rays.approaches.add(item.zero, passes, ClosestApproach { object, max_impact, hits_in_front, ..smooth });
                self.rays.approaches.last_link.set(at, link);
            });
        }
        for order in 0..DENSE_ORDERS {
            when!(own.hit_count.above(order as f64) => {
                let hits = self.nodes.hits.dense(order);
                let Hit { surface, point: near } = hits.get(first);
                let smooth = bicubic(first, stride, [across, down], inlined!(|node| to_smooth_coordinates(hits.get(node).point, near.phi)));
                let r = smooth.r.at_least(1e-20).recip();
                let contact = SurfacePoint { r, phi: azimuth_difference(-near.phi, smooth.phi), ..smooth };
                self.rays.hits.dense_mut(order).set(at, Hit { surface, point: contact });
            });
            if self.has_media {
                let veils = self.nodes.volume_radiance.dense(order);
                let veil = bicubic(first, stride, [across, down], inlined!(|node| veils.get(node)));
                self.rays.volume_radiance.dense_mut(order).set(at, veil);
            }
        }
    }
}

#[inline(always)]
fn bicubic<V: Real, B: Bundle<V = V>>(
    first: UniformIndex<V>,
    stride: isize,
    [across, down]: [[V; NODES]; 2],
    node: impl Fn(UniformIndex<V>) -> B,
) -> B {
    let mut sum = B::filled(across[0].zero());
    for (row, down) in (0..).zip(down) {
        unrolled!(col < NODES => { sum = sum.add_scaled(node(first.offset(row * stride + col as isize)), across[col] * down) });
    }
    sum
}
