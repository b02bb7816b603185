//! Interpolates primary rays from a coarse grid, so that most of them need not be traced.
//!
//! Over most of a picture the ray map (what a ray finds, as a function of its point in the image) is so smooth that one
//! traced ray for each block of 4 × 4 pixels is enough. Those rays, the *nodes*, are at the blocks' corners, and are
//! stored row by row with `stride` in a row. A block's *stencil* is the 4 × 4 nodes around it, and is addressed by its
//! `first`, top left, node. If the stencil passes a smoothness check, the block's rays are the bicubic Lagrange
//! interpolant of its nodes.
//!
//! The check is this project's own. Along each row and column of the stencil it compares the third difference, which
//! estimates the error, with the first. All differences are handled as squares.
//!
//! A ray's *slot* is its index in a buffer. Its *hits* are its crossings of the equatorial plane, and a hit's *order*
//! is its index among them. Hits and the ray's *end* on the sky have a `shift`, the frequency ratio g, which is 0 for
//! an end on the horizon. A hit's `delay` is the light's travel time. A ray's *impact vector* on an object (a sphere)
//! leads from the center to its closest approach. A *volume* is participating media, and its *pattern* is any fine
//! structure. A `Lattice` has a *point* for each pixel of a *region* of the picture, and a margin around it. `optics`
//! has the camera and the matter's extent.
//!
//! `V` is a number in each SIMD lane, and a `Bundle` or a `record!` is a struct of them. `V::flag` turns a mask into 1
//! or 0, and `is_set` turns it back. `when!` is a masked `if`, which may assign the variables in its brackets, and
//! `unrolled!` is an unrolled loop; see [`crate::kernel`].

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

/// The largest ratio of the nodes' third difference to their first, for sky directions and for hit points. Beside a
/// logarithmic singularity, such as the photon ring, the cubic is then accurate to a 200th of a pixel.
const MAX_ROUGHNESS: f64 = 0.06;
/// The largest such ratio for the impact vector on an object. It is stricter, since the error in a small object's flux
/// is proportional to the error in the derivative of that vector.
const MAX_IMPACT_ROUGHNESS: f64 = 0.02;
/// The largest third difference of a hit's frequency ratio g, as a fraction of g.
const MAX_SHIFT_ROUGHNESS: f64 = 2e-3;
/// The largest third difference of each component of the volume radiance, as a fraction of that component.
const MAX_VOLUME_ROUGHNESS: f64 = 0.02;
/// A hit beyond this many times the matter's outer radius is never shaded, so its g and its delay need not be smooth.
const UNSHADED_RADIUS_FACTOR: f64 = 1.5;
/// Interpolation is tried only if there are at most this many nodes for each ray that they might replace.
const MAX_NODE_FRACTION: f64 = 0.6;

/// The outcome of [`interpolate_smooth_blocks`].
pub struct Interpolation {
    /// The points whose rays could not be interpolated, and must be traced.
    pub remaining: PointSet,
    /// The interpolated points that are known to have no discontinuity between them and their neighbors to the right
    /// and below.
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
    // A hole that is small in the picture can lie between nodes and disturb none of them. `Method::Kerr` is the usual
    // integrator, and the others are references or simpler models.
    let may_miss_hole = ImpactParameters::may_miss_hole(optics, BLOCK_SIDE as f64);
    if optics.method != Method::Kerr || !lattice.sampling.is_adaptive() || may_miss_hole {
        return outcome;
    }
    let (mut blocks, stride) = (points.blocks(), lattice.blocks_across + NODES - 1);
    let slots = node_slots(&lattice, &blocks, stride);
    if slots.len() as f64 > MAX_NODE_FRACTION * points.count() as f64 {
        return outcome;
    }
    let mut requests = RayRequests { origin: lattice.origin(), queue: SoaBuffer::new(slots.len()) };
    RequestNodeRays { slots: &slots, stride, queue: &mut requests.queue }.launch(slots.len());
    // A volume's pattern can also lie between nodes. Such a volume is traced as an opaque shape that bounds it, and
    // only the blocks whose nodes all miss that *bound* are interpolated.
    let has_pattern = tracer.has_media() && optics.volume.is_some_and(|volume| !volume.is_smooth);
    let tracer = if has_pattern { tracer.with_media_bounds_only() } else { *tracer };
    let mut nodes = RayMapBuffers::default();
    tracer.allocate_slots(stride * (lattice.blocks_down + NODES - 1), &mut nodes);
    tracer.trace_requests(&requests, &mut nodes);
    outcome.rays_traced = requests.queue.len();

    // One bit for each stencil, at the index of its first node.
    let [mut smooth, mut continuous] =
        [(); 2].map(|()| vec![0; (stride * lattice.blocks_down).div_ceil(BLOCK_SIZE)]);
    let has_media = tracer.has_media();
    CheckSmoothness {
        optics,
        nodes: &nodes,
        stride,
        has_media,
        has_pattern,
        smooth: &mut smooth,
        continuous: &mut continuous,
    }
    .launch(stride * lattice.blocks_down);
    let is_marked = |marks: &[u32], block: u32| {
        let node = block as usize / lattice.blocks_across * stride
            + block as usize % lattice.blocks_across;
        marks[node / BLOCK_SIZE] >> (node % BLOCK_SIZE) & 1 == 1
    };
    blocks.retain(|&block| is_marked(&smooth, block));
    for &block in &blocks {
        let marks = std::mem::take(&mut outcome.remaining.marks[block as usize]);
        outcome.continuous.marks[block as usize] =
            if is_marked(&continuous, block) { marks } else { 0 };
    }
    InterpolateRays { lattice, blocks: &blocks, nodes: &nodes, stride, has_media, rays }
        .launch(BLOCK_SIZE * blocks.len());
    outcome
}

/// The slots of all the nodes in some blocks' stencils. A stencil's first node has its block's column and row.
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

/// Writes a ray request for each node in `slots`.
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
        // Node 2 is at the corner of the region, half a pixel before its first pixel's center. One block before it is
        // the lattice's margin, and one more is the reach of a stencil.
        let pixels =
            Vector([col, row]).map_each(inlined!(|node: V| (node - 2.0) * BLOCK_SIDE as f64 - 0.5));
        self.queue.set(item, RayRequest { point: ImagePoint::from_coarse(pixels), slot });
    }
}

/// Converts a hit point to coordinates that are smooth wherever the ray map is. `r` becomes 1/r, which passes through 0
/// where r is infinite, and `phi` is counted from a nearby azimuth, so that it does not wrap around.
#[inline(always)]
fn to_smooth_coordinates<V: Number>(point: SurfacePoint<V>, reference_phi: V) -> SurfacePoint<V> {
    SurfacePoint { r: point.r.recip(), phi: azimuth_difference(reference_phi, point.phi), ..point }
}

/// Checks the stencil that begins at each node, and sets that node's bit in `smooth` and in `continuous`.
///
/// Each check takes the stencil's `first` node, and compares all its nodes with a `reference`: the value at the top
/// left corner of the block itself.
struct CheckSmoothness<'a> {
    optics: &'a Optics,
    nodes: &'a RayMapBuffers,
    stride: usize,
    has_media: bool,
    /// Whether the volume has a pattern, so that the nodes were traced through its bound alone.
    has_pattern: bool,
    smooth: &'a mut [u32],
    continuous: &'a mut [u32],
}

record! {
    /// The verdict on a stencil, as flags of 0 or 1.
    struct Smoothness<V> {
        /// The block can be interpolated.
        is_smooth: V,
        /// No edge of the disk lies in the stencil, and no step between its nodes is long enough to be a discontinuity.
        is_continuous: V,
    }
}

impl<V: Number> Smoothness<V> {
    #[inline(always)]
    fn and(self, is_smooth: V::Mask, is_continuous: V::Mask) -> Self {
        Self {
            is_smooth: self.is_smooth.zero_unless(is_smooth),
            is_continuous: self.is_continuous.zero_unless(is_continuous),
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

    /// Checks the rays' ends: all have as many hits, all or none reach the sky, and their directions there are smooth.
    #[inline(always)]
    fn check_ends<V: Real>(
        &self,
        smoothness: Smoothness<V>,
        first: Item<V>,
        reference: RayEnd<V>,
    ) -> Smoothness<V> {
        let (mut max_step_squared, mut max_third, mut is_same_kind) =
            (first.zero, first.zero, first.active);
        for line in self.rows_and_columns(first) {
            let mut directions = [reference.direction; NODES];
            unrolled!(index < NODES => {
                let end = self.nodes.ends.get(line[index]);
                let is_from_sky = V::flag(end.shift.above(0.0));
                is_same_kind = is_same_kind & end.hit_count.int_eq(reference.hit_count) & is_from_sky.int_eq(V::flag(reference.shift.above(0.0)));
                directions[index] = end.direction;
            });
            let [step, third] = squared_differences(directions, max_step_squared.one());
            max_step_squared = (step[0] + step[1] + step[2]).max(max_step_squared);
            max_third = (third[0] + third[1] + third[2]).max(max_third);
        }
        smoothness.and(
            is_same_kind & max_third.le(max_step_squared * MAX_ROUGHNESS.powi(2)),
            max_step_squared.below(MAX_SKY_STEP.powi(2)),
        )
    }

    /// Checks the rays' hits of one image order: all are on one surface, and vary smoothly.
    #[inline(always)]
    fn check_hits<V: Real>(
        &self,
        smoothness: Smoothness<V>,
        first: Item<V>,
        hits: &SoaBuffer<Hit>,
        reference: Hit<V>,
    ) -> Smoothness<V> {
        let (zero, r) = (first.zero, reference.point.r);
        let mut max_r = r;
        let (mut max_step_squared, mut max_third, mut max_inverse_r, mut is_same_kind) =
            (zero, SurfacePoint::filled(zero), zero, first.active);
        for line in self.rows_and_columns(first) {
            let mut points = [reference.point; NODES];
            unrolled!(index < NODES => {
                let hit = hits.get(line[index]);
                points[index] = to_smooth_coordinates(hit.point, reference.point.phi);
                (max_inverse_r, is_same_kind) = (points[index].r.max(max_inverse_r), is_same_kind & hit.surface.int_eq(reference.surface));
                max_r = hit.point.r.max(max_r);
            });
            let [step, third] = squared_differences(points, zero.one());
            max_step_squared = step.r.mul_add(r * r, step.phi).max(max_step_squared);
            max_third = third.zip_with(max_third, &mut inlined!(|a: V, b| a.max(b)));
        }
        // The differences of 1/r are scaled by r², which makes them squared changes of ln r, comparable with those of
        // the azimuth. The delay's are compared with lengths on the disk.
        let limit = max_step_squared * MAX_ROUGHNESS.powi(2);
        let shades_smoothly = max_third.delay.le(limit * r * r)
            & max_third.shift.le((reference.point.shift * MAX_SHIFT_ROUGHNESS).square());
        let is_far =
            max_inverse_r.below(1.0 / (UNSHADED_RADIUS_FACTOR * self.optics.outer_radius()));
        let mut is_continuous = max_step_squared.below(MAX_RADIAL_STEP.powi(2));
        for edge in self.optics.disk.iter().flat_map(|disk| [disk.inner, disk.outer]) {
            is_continuous = is_continuous & (max_r.below(edge) | max_inverse_r.below(1.0 / edge));
        }
        smoothness.and(
            is_same_kind
                & max_third.r.mul_add(r * r, max_third.phi).le(limit)
                & (shades_smoothly | is_far),
            is_continuous,
        )
    }

    /// Checks the rays' closest approaches to objects. Either no node has any, or each has exactly one, to the same
    /// lensed image of one object, with a smooth impact vector. `reference` is the link (the index plus 1, or 0 for
    /// none) to the reference node's approach.
    #[inline(always)]
    fn check_approaches<V: Real>(
        &self,
        smoothness: Smoothness<V>,
        first: Item<V>,
        reference: V,
    ) -> Smoothness<V> {
        let (approaches, zero) = (&self.nodes.approaches, first.zero);
        let mut count = zero;
        for line in self.rows_and_columns(first).take(NODES) {
            unrolled!(index < NODES => { count = count + V::flag(approaches.last_link.get(line[index]).is_set()) });
        }
        let mut is_smooth = V::flag(!count.is_set());
        when!(smoothness.is_smooth.is_set() & count.int_eq(zero + (NODES * NODES) as f64) => [is_smooth] {
            let (reference, mut impacts) = (approaches.get(reference), [[Vector::filled(zero); NODES]; NODES]);
            let (mut max_step_squared, mut max_third, mut is_same_kind) = (zero, zero, first.active);
            for (row, line) in self.rows_and_columns(first).take(NODES).enumerate() {
                for (col, node) in line.into_iter().enumerate() {
                    let other = approaches.get(approaches.last_link.get(node));
                    is_same_kind = is_same_kind & other.is_same_image(&reference) & other.hits_in_front.int_eq(reference.hits_in_front) & !other.previous_link.is_set();
                    impacts[row][col] = other.impact;
                }
            }
            for line in (0..NODES).flat_map(|index| [impacts[index], impacts.map(|row| row[index])]) {
                let [step, third] = squared_differences(line, zero.one());
                (max_step_squared, max_third) = ((step[0] + step[1] + step[2]).max(max_step_squared), (third[0] + third[1] + third[2]).max(max_third));
            }
            is_smooth = V::flag(is_same_kind & max_third.le(max_step_squared * MAX_IMPACT_ROUGHNESS.powi(2)));
        });
        smoothness.and(is_smooth.is_set(), first.active)
    }

    /// Whether the volume radiance in front of the hits of one order is smooth. For a volume with a pattern, whether
    /// all the nodes miss its bound.
    #[inline(always)]
    fn is_volume_smooth<V: Real>(
        &self,
        first: Item<V>,
        volume_radiance: &SoaBuffer<Radiance>,
        reference: Radiance<V>,
    ) -> V::Mask {
        let (mut max_third, mut opacity) = (Radiance::filled(first.zero), first.zero);
        for [a, b, c, d] in self.rows_and_columns(first) {
            opacity = opacity
                + volume_radiance.get(a).opacity
                + volume_radiance.get(b).opacity
                + volume_radiance.get(c).opacity
                + volume_radiance.get(d).opacity;
            let [_, third] = squared_differences(
                [
                    volume_radiance.get(a),
                    volume_radiance.get(b),
                    volume_radiance.get(c),
                    volume_radiance.get(d),
                ],
                first.zero.one(),
            );
            max_third = third.zip_with(max_third, &mut inlined!(|a: V, b| a.max(b)));
        }
        let mut is_smooth = first.active;
        if self.has_pattern {
            return is_smooth & !opacity.above(0.0);
        }
        max_third.zip_with(
            reference,
            &mut inlined!(|third: V, reference: V| {
                is_smooth = is_smooth & third.le((reference * MAX_VOLUME_ROUGHNESS).square());
                reference
            }),
        );
        is_smooth
    }
}

impl Kernel for CheckSmoothness<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let inner = item.offset(self.stride as isize + 1);
        let reference = self.nodes.ends.get(inner);
        // Only the first `DENSE_ORDERS`, which every ray has room for, are interpolated, and volume radiance takes one
        // more order than the hits do. A node with no integrator steps was not traced.
        let fits_dense_orders = reference
            .hit_count
            .below(DENSE_ORDERS as f64 + if self.has_media { -0.5 } else { 0.5 });
        let mut smoothness = Smoothness::filled(V::flag(
            item.active & reference.step_count.above(0.0) & fits_dense_orders,
        ));
        when!(smoothness.is_smooth.is_set() => [smoothness] { smoothness = self.check_ends(smoothness, item, reference) });
        for order in 0..DENSE_ORDERS {
            let (hits, volume_radiance) =
                (self.nodes.hits.dense(order), self.nodes.volume_radiance.dense(order));
            when!(smoothness.is_smooth.is_set() & reference.hit_count.above(order as f64) => [smoothness] {
                smoothness = self.check_hits(smoothness, item, hits, hits.get(inner));
            });
            if self.has_media {
                when!(smoothness.is_smooth.is_set() & !reference.hit_count.below(order as f64) => [smoothness] {
                    smoothness = smoothness.and(self.is_volume_smooth(item, volume_radiance, volume_radiance.get(inner)), item.active);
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

/// Writes the interpolated ray of each point in `blocks`.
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
        let (slot, stride) = (item.in_listed_block(self.blocks), self.stride as isize);
        let [block, within] = self.lattice.locate(slot.index());
        // All the lanes are in one block, so they read the same nodes.
        let first = UniformIndex::new(block[1] * stride as f64 + block[0]);
        let (across, down) = (Lattice::cubic_weights(within[0]), Lattice::cubic_weights(within[1]));

        let reference = self.nodes.ends.get(first);
        let end =
            bicubic(first, stride, [across, down], inlined!(|node| self.nodes.ends.get(node)));
        self.rays
            .ends
            .set(slot, RayEnd { hit_count: reference.hit_count, step_count: item.zero, ..end });
        let approaches = &self.nodes.approaches;
        if !approaches.is_empty() {
            let has_approach = approaches.last_link.get(first).is_set();
            when!(has_approach => {
                let approach_at = inlined!(|node: UniformIndex<V>| approaches.list.get(UniformIndex::new(approaches.last_link.get(node) - 1.0)));
                let ClosestApproach { object, max_impact, hits_in_front, .. } = approach_at(first);
                let interpolated = bicubic(first, stride, [across, down], approach_at);
                let link = self.rays.approaches.add(item.zero, has_approach, ClosestApproach { object, max_impact, hits_in_front, ..interpolated });
                self.rays.approaches.last_link.set(slot, link);
            });
        }
        for order in 0..DENSE_ORDERS {
            when!(reference.hit_count.above(order as f64) => {
                let hits = self.nodes.hits.dense(order);
                let Hit { surface, point: near } = hits.get(first);
                let interpolated = bicubic(first, stride, [across, down], inlined!(|node| to_smooth_coordinates(hits.get(node).point, near.phi)));
                // Back from the smooth coordinates to r and φ.
                let r = interpolated.r.at_least(1e-20).recip();
                let point = SurfacePoint { r, phi: azimuth_difference(-near.phi, interpolated.phi), ..interpolated };
                self.rays.hits.dense_mut(order).set(slot, Hit { surface, point });
            });
            if self.has_media {
                let volume_radiance = self.nodes.volume_radiance.dense(order);
                let radiance = bicubic(
                    first,
                    stride,
                    [across, down],
                    inlined!(|node| volume_radiance.get(node)),
                );
                self.rays.volume_radiance.dense_mut(order).set(slot, radiance);
            }
        }
    }
}

/// The weighted sum of a value over a stencil's 4 × 4 nodes, with separable weights for its columns and its rows.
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
