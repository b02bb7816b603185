//! The rays of one pass over a tile: a primary ray at each point of a lattice, and the rays that supersampling adds.
//!
//! A *tile* is a rectangle of the picture. Its [`Lattice`] has one point for each pixel, in *blocks* of 4 × 4. A fixed
//! count of n rays to a pixel takes n *passes*, each with a shifted lattice. A ray is known by its *slot*, which is its
//! index in the grid's buffers. The lattice gives the slots of the primary rays, and added rays take those after them.
//!
//! `V` is a number in each SIMD lane, a `Kernel` is a compute kernel, and a `SoaBuffer` is a structure of arrays; see
//! [`crate::kernel`].

use super::interpolation::{Interpolation, interpolate_smooth_blocks};
use crate::beams::supersampling::discontinuity::DiscontinuityTests;
use crate::beams::supersampling::impact_parameters::{ImpactParameters, ThinFeatureTests};
use crate::beams::{Lattice, PointSet};
use crate::kernel::{BLOCK_SIZE, Item, Kernel, Real, SoaBuffer};
use crate::trace::{ImagePoint, Optics, RayMapBuffers, RayRequest, RayRequests, Tracer};

/// The rays of one pass over a tile, and the tests that find discontinuities between them.
pub struct RayGrid<'a> {
    /// All that the rays' paths depend on, such as the camera and the picture's size.
    pub(crate) optics: &'a Optics,
    pub(crate) lattice: Lattice,
    pub(crate) discontinuity_tests: DiscontinuityTests,
    /// The tests for a hole or an edge-on disk that is so thin that it may lie between two rays.
    pub(crate) thin_feature_tests: ThinFeatureTests,
    /// The lattice's points that have rays: those that were asked for, and their neighbors.
    pub(crate) points: PointSet,
    /// The points that are known to have no discontinuity between them and their neighbors to the right and below.
    pub(crate) continuous: PointSet,
    /// What each ray found, by slot.
    pub(crate) rays: RayMapBuffers,
    /// Each ray's impact parameters about the hole, by slot. It is empty unless the thin-feature tests or motion blur
    /// need them.
    pub(crate) impact_parameters: SoaBuffer<ImpactParameters>,
    /// How many rays were traced for the grid, not counting interpolated ones.
    pub rays_traced: usize,
}

impl<'a> RayGrid<'a> {
    /// Interpolates or traces the rays at `points` and at their neighbors, which ray differentials need. `in_motion`
    /// asks for the primary rays' impact parameters in any case, for the tests of motion blur.
    pub fn trace(
        tracer: &Tracer<'a>,
        lattice: Lattice,
        points: &PointSet,
        in_motion: bool,
    ) -> Self {
        let optics = tracer.optics();
        let thin_feature_tests = ThinFeatureTests::new(optics, lattice.sampling);
        let (points, mut rays) = (points.dilated(), RayMapBuffers::default());
        tracer.allocate_slots(lattice.slot_count(), &mut rays);
        let Interpolation { remaining, continuous, rays_traced } =
            interpolate_smooth_blocks(tracer, lattice, &points, &mut rays);
        let mut grid = Self {
            optics,
            lattice,
            discontinuity_tests: DiscontinuityTests::new(tracer),
            thin_feature_tests,
            points,
            continuous,
            rays,
            impact_parameters: SoaBuffer::default(),
            rays_traced,
        };
        let requests = grid.requests_for(&remaining);
        grid.rays_traced += requests.queue.len();
        tracer.trace_requests(&requests, &mut grid.rays);
        if in_motion || thin_feature_tests.is_needed() {
            grid.compute_impact_parameters(&grid.requests_for(&grid.points));
        }
        grid
    }

    /// Begins a batch of rays to add. It must be [traced](Self::trace_batch) before another is begun.
    pub(crate) fn new_batch(&self) -> RayBatch {
        RayBatch { requests: RayRequests::new(self.lattice.origin()), first_slot: self.rays.len() }
    }

    /// Traces a batch of rays into the slots that it gave them.
    pub(crate) fn trace_batch(
        &mut self,
        tracer: &Tracer,
        RayBatch { requests, first_slot }: RayBatch,
    ) {
        self.rays_traced += requests.queue.len();
        tracer.allocate_slots(first_slot + requests.queue.len(), &mut self.rays);
        tracer.trace_requests(&requests, &mut self.rays);
        if self.thin_feature_tests.is_needed() {
            self.compute_impact_parameters(&requests);
        }
    }

    fn compute_impact_parameters(&mut self, requests: &RayRequests) {
        self.impact_parameters.resize(self.rays.len());
        ImpactParameters::compute(self.optics, requests, &mut self.impact_parameters);
    }

    fn requests_for(&self, points: &PointSet) -> RayRequests {
        let blocks = points.blocks();
        let mut queue = SoaBuffer::with_capacity(points.count() + BLOCK_SIZE);
        RequestPointRays { lattice: &self.lattice, points, blocks: &blocks, queue: &mut queue }
            .launch(BLOCK_SIZE * blocks.len());
        RayRequests { origin: self.lattice.origin(), queue }
    }
}

/// A work queue of rays that are to be added to a [`RayGrid`].
pub struct RayBatch {
    requests: RayRequests,
    /// The slot of the batch's first ray.
    first_slot: usize,
}

impl RayBatch {
    /// Queues a ray through `point`, in pixels from the lattice's origin, for each lane of `mask`. Returns its slot.
    #[inline(always)]
    pub fn request<V: Real>(&mut self, mask: V::Mask, point: ImagePoint<V>) -> V {
        let first = self.first_slot as f64;
        let request = crate::kernel::inlined!(|index: V| RayRequest { point, slot: index + first });
        let lanes = point.coarse[0]; // Only its type matters.
        self.requests.queue.push_with(lanes, mask, request) + first
    }
}

/// Queues a ray request for each of `points`. It runs over the slots of `blocks`, the blocks that hold them.
struct RequestPointRays<'a> {
    lattice: &'a Lattice,
    points: &'a PointSet,
    blocks: &'a [u32],
    queue: &'a mut SoaBuffer<RayRequest>,
}

impl Kernel for RequestPointRays<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let slot = item.in_listed_block(self.blocks);
        let request = RayRequest {
            point: ImagePoint::from_coarse(self.lattice.point(slot.index())),
            slot: slot.index(),
        };
        self.queue.push(item.zero, slot.is_marked(&self.points.marks), request);
    }
}
