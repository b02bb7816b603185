//! The rays through some points of a lattice and their neighbors, and any more that are added to them.

use super::interpolation::{Interpolation, interpolate_smooth_blocks};
use crate::beams::supersampling::discontinuity::DiscontinuityTests;
use crate::beams::supersampling::impact_parameters::{ImpactParameters, ThinFeatureTests};
use crate::beams::{Lattice, PointSet};
use crate::kernel::{BLOCK_SIZE, Item, Kernel, Real, SoaBuffer};
use crate::trace::{ImagePoint, Optics, RayMapBuffers, RayRequest, RayRequests, Tracer};

pub struct RayGrid<'a> {
    pub(crate) optics: &'a Optics,
    pub(crate) lattice: Lattice,
    pub(crate) discontinuity_tests: DiscontinuityTests,
    pub(crate) thin_feature_tests: ThinFeatureTests,
    /// The points that have rays.
    pub(crate) points: PointSet,
    /// Those from which the map is known not to break to the next.
    pub(crate) continuous: PointSet,
    /// In the lattice's slots, and after those any that are added.
    pub(crate) rays: RayMapBuffers,
    /// Those of the same rays, unless nothing will ask for them.
    pub(crate) impact_parameters: SoaBuffer<ImpactParameters>,
    /// How many rays were traced for it.
    pub rays_traced: usize,
}

impl<'a> RayGrid<'a> {
    /// Finds the rays that the beams at these points need. A grid of a moment `in_motion` has bearings.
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
        let aims = grid.requests_for(&remaining);
        grid.rays_traced += aims.queue.len();
        tracer.trace_requests(&aims, &mut grid.rays);
        if in_motion || thin_feature_tests.is_needed() {
            grid.compute_impact_parameters(&grid.requests_for(&grid.points));
        }
        grid
    }

    /// An empty queue of rays to be [added](Self::trace_batch).
    pub(crate) fn new_batch(&self) -> RayBatch {
        RayBatch { requests: RayRequests::new(self.lattice.origin()), first_slot: self.rays.len() }
    }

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

    fn compute_impact_parameters(&mut self, aims: &RayRequests) {
        self.impact_parameters.resize(self.rays.len());
        ImpactParameters::compute(self.optics, aims, &mut self.impact_parameters);
    }

    fn requests_for(&self, points: &PointSet) -> RayRequests {
        let blocks = points.blocks();
        let mut queue = SoaBuffer::with_capacity(points.count() + BLOCK_SIZE);
        RequestPointRays { lattice: &self.lattice, points, blocks: &blocks, queue: &mut queue }
            .launch(BLOCK_SIZE * blocks.len());
        RayRequests { origin: self.lattice.origin(), queue }
    }
}

/// Rays that are to be added to a grid.
pub struct RayBatch {
    requests: RayRequests,
    first_slot: usize,
}

impl RayBatch {
    /// Asks for a ray, and returns the slot that it will have.
    #[inline(always)]
    pub fn request<V: Real>(&mut self, mask: V::Mask, point: ImagePoint<V>) -> V {
        let first = self.first_slot as f64;
        let aim = crate::kernel::inlined!(|index: V| RayRequest { point, slot: index + first });
        self.requests.queue.push_with(point.coarse[0], mask, aim) + first
    }
}

struct RequestPointRays<'a> {
    lattice: &'a Lattice,
    points: &'a PointSet,
    blocks: &'a [u32],
    queue: &'a mut SoaBuffer<RayRequest>,
}

impl Kernel for RequestPointRays<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let at = item.in_listed_block(self.blocks);
        let aim = RayRequest {
            point: ImagePoint::from_coarse(self.lattice.point(at.index())),
            slot: at.index(),
        };
        self.queue.push(item.zero, at.is_marked(&self.points.marks), aim);
    }
}
