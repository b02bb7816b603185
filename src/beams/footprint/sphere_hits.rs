//! Where a tile's beams pass objects. Neighboring rays give each its footprint, as they do on a surface.

use super::clip::clip_to_disk;
use super::differentials::{SHADOW_EDGE_DIFFERENTIALS, impact_difference, impact_differentials};
use crate::beams::supersampling::scans::Scans;
use crate::beams::{PointSet, RayGrid, ShutterRays};
use crate::kernel::{
    BLOCK_SIZE, Bundle, Index, Item, Kernel, Real, SoaBuffer, Vector, inlined, record, repeat, when,
};
use crate::matter::{BeamSection, Radiance, SphereHit};
use crate::trace::ClosestApproach;

/// The beams of shifted grids are narrower than a pixel only on a ball that is this many pixels in radius. They would
/// miss a smaller one, or count it twice.
const RESOLVED_RADIUS: f64 = 4.0;
/// An image whose light has turned this far about the hole lies along the shadow's rim, and may be too thin for the rays
/// on both sides of a scan to pass it.
const SHADOW_EDGE_ANGLE: f64 = 1.5 * std::f64::consts::PI;

record! {
    /// Where a glimpse is among all that its beam sees.
    pub struct SphereHitDepth<V> {
        beam: V,
        /// How many patches are in front of it, and the veil between the last of those and it.
        hits_in_front: V,
        volume_radiance: Radiance<V>,
        /// The link to the next glimpse behind it.
        next: V,
    }
}

/// A link is 1 more than an index, or 0 for none.
#[derive(Clone, Debug, Default)]
pub struct SphereHits {
    pub queue: SoaBuffer<SphereHit>,
    pub depths: SoaBuffer<SphereHitDepth>,
    /// For each beam, the link to its nearest.
    pub nearest: SoaBuffer<f64>,
    /// For each small beam, the pixels from its middle to where an object's light is centered. A whole pixel beside it weighs
    /// that light just there, and the two must add up.
    pub centroid_offsets: SoaBuffer<Vector<f64, 2>>,
}

impl SphereHits {
    /// Those of the beams at the `points` in some blocks, and then of the small beams of any scans.
    pub(crate) fn new(
        grid: &RayGrid,
        (points, blocks): (&PointSet, &[u32]),
        scans: Option<&Scans>,
        shutter_rays: Option<&ShutterRays>,
    ) -> Self {
        let mut glimpses = Self::default();
        if grid.rays.approaches.is_empty() {
            return glimpses;
        }
        let (first_beam, small) =
            (BLOCK_SIZE * blocks.len(), scans.map_or(0, |scans| scans.intervals.len()));
        glimpses.nearest.resize(first_beam + small);
        glimpses.centroid_offsets.resize(first_beam + small);
        let mut lister = SphereHitBuilder { grid, shutter_rays, sphere_hits: &mut glimpses };
        FindPixelSphereHits { points, blocks, builder: &mut lister }.launch(first_beam);
        if let Some(scans) = scans {
            FindSubpixelSphereHits { scans, first_beam, builder: &mut lister }.launch(small);
        }
        glimpses
    }
}

struct SphereHitBuilder<'a> {
    grid: &'a RayGrid<'a>,
    shutter_rays: Option<&'a ShutterRays<'a>>,
    sphere_hits: &'a mut SphereHits,
}

/// What a beam is made from.
#[derive(Clone, Copy)]
struct BeamSource<V> {
    beam: V,
    /// The slots of the rays at its ends, which are the same for a whole one, and of the point that it drifts with.
    ends: [V; 2],
    motion_slot: V,
    is_tent: V,
    /// For a small beam, the pixels to the right and down that each of its axes spans.
    pixel_axes: Option<[Vector<V, 2>; 2]>,
}

impl SphereHitBuilder<'_> {
    /// Lists the glimpses of a beam. A closure gives the impact at its center and its axes, for each of its first ray's
    /// encounters.
    #[inline(always)]
    fn add_for_beam<V: Real>(
        &mut self,
        source: BeamSource<V>,
        live: V::Mask,
        footprint: impl Fn(&ClosestApproach<V>, V::Mask) -> [Vector<V>; 3],
    ) {
        let (encounters, zero) = (&self.grid.rays.approaches, source.beam.zero());
        let (mut link, mut next) =
            (encounters.last_link.get(Index(source.ends[0])).zero_unless(live), zero);
        repeat!(while link.is_set() => [link, next] {
            let (own, running) = (encounters.get(link), link.is_set());
            let [first, second] = SphereHit::plane_axes(own.direction);
            let flat = inlined!(|vector: Vector<V>| Vector([vector.dot(first), vector.dot(second)]));
            let [center, along, across] = footprint(&own, running);
            let section = BeamSection { center: flat(center), axes: [flat(along), flat(across)], is_tent: source.is_tent };
            let mut motion = Vector::filled(zero);
            if let Some(sweep) = self.shutter_rays {
                let (change, ends) = sweep.impact_motion(Index(source.motion_slot), &own, running);
                motion = flat(change).if_else(ends.above(1.5), motion);
            }
            let is_seen = running & section.center.length().lt(own.max_impact + section.size() + motion.length() * 0.5);
            when!(is_seen => [next] {
                let glimpse = SphereHit { object: own.object, direction: own.direction, shift: own.shift, section, motion };
                let (hits_in_front, veil) = self.in_front(source.ends, own.hits_in_front.zero_unless(is_seen));
                let index = self.sphere_hits.queue.push(zero, is_seen, glimpse);
                self.sphere_hits.depths.push_at(index, is_seen, SphereHitDepth { beam: source.beam, hits_in_front, volume_radiance: veil.over(own.volume_radiance), next });
                next = index + 1.0;
                if let Some([along, across]) = source.pixel_axes {
                    let Vector([x, y]) = section.centroid(motion, is_seen);
                    self.sphere_hits.centroid_offsets.scatter(Index(source.beam), is_seen, along * x + across * y);
                }
            });
            link = own.previous_link;
        });
        self.sphere_hits.nearest.scatter(Index(source.beam), next.is_set(), next);
    }

    /// How many patches a beam has among its first `hits`, and its veil since the last of those.
    #[inline(always)]
    fn in_front<V: Real>(&self, [first, last]: [V; 2], hits: V) -> (V, Radiance<V>) {
        let (rays, zero) = (&self.grid.rays, hits.zero());
        let (mut patches, mut veil) = (zero, Radiance::filled(zero));
        repeat!(for order in hits => [patches, veil] {
            let (a, b) = (rays.ray(Index(first)), rays.ray(Index(last)));
            if !rays.volume_radiance.dense(0).is_empty() {
                veil = veil.over(a.volume_radiance(order).mix(b.volume_radiance(order), zero + 0.5));
            }
            if let Some(sheet) = self.grid.optics.thin_disk() {
                let is_on = clip_to_disk(sheet, a.hit(order), b.hit(order)).0.exists;
                (patches, veil) = (patches + V::flag(is_on), Radiance::filled(zero).if_else(is_on, veil));
            }
        });
        (patches, veil)
    }
}

struct FindPixelSphereHits<'a, 'b> {
    points: &'a PointSet,
    blocks: &'a [u32],
    builder: &'a mut SphereHitBuilder<'b>,
}

impl Kernel for FindPixelSphereHits<'_, '_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (at, grid) = (item.in_listed_block(self.blocks), self.builder.grid);
        let (slot, share) = (at.index(), grid.lattice.sample_weight());
        let live =
            at.is_marked(&self.points.marks) & grid.rays.approaches.last_link.get(at).is_set();
        let source = BeamSource {
            beam: item.index(),
            ends: [slot; 2],
            motion_slot: slot,
            is_tent: slot.splat(share.is_none().into()),
            pixel_axes: None,
        };
        when!(live => {
            self.builder.add_for_beam(source, live, inlined!(|own: &ClosestApproach<V>, live| {
                let mut axes = impact_differentials(grid, slot, own, live);
                if let Some(share) = share {
                    let pixel = axes[0].length().max(axes[1].length());
                    axes = axes.scaled((pixel * RESOLVED_RADIUS).clamped(share.sqrt(), 1.0) * 0.5);
                }
                [own.impact, axes[0], axes[1]]
            }));
        });
    }
}

struct FindSubpixelSphereHits<'a, 'b> {
    scans: &'a Scans,
    first_beam: usize,
    builder: &'a mut SphereHitBuilder<'b>,
}

impl Kernel for FindSubpixelSphereHits<'_, '_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (segment, encounters) =
            (self.scans.intervals.get(item), &self.builder.grid.rays.approaches);
        let live = item.active & encounters.last_link.get(Index(segment.ends[0])).is_set();
        when!(live => {
            let cell = self.scans.cells.get(Index(segment.cell));
            let per_line = item.zero + 1.0 / self.scans.lines_per_cell as f64;
            let aside = Vector([segment.span[1], segment.span[0]]).normalized() * (cell.side * per_line);
            let pixel_axes = Some([segment.span, aside].scaled(item.zero + 0.5));
            let source = BeamSource { beam: item.index() + self.first_beam as f64, ends: segment.ends, motion_slot: cell.root_slot, is_tent: item.zero, pixel_axes };
            self.builder.add_for_beam(source, live, inlined!(|own: &ClosestApproach<V>, live| {
                let half = inlined!(|[from, to]: [V; 2], otherwise: Vector<V>| {
                    let (change, ends) = impact_difference([(encounters, Index(from)), (encounters, Index(to))], own, live);
                    (change * item.zero.constant(0.5)).if_else(ends.above(1.5), otherwise)
                });
                let along = half(segment.ends, Vector::filled(item.zero));
                let sideways = own.direction.cross(along).normalized().if_else(along.length_squared().above(1e-12), SphereHit::plane_axes(own.direction)[0]);
                let wound = sideways * (own.hole_distance * cell.side * SHADOW_EDGE_DIFFERENTIALS[0]).zero_unless(own.swept_angle.above(SHADOW_EDGE_ANGLE));
                [own.impact + along, along, half(cell.transverse_slots, wound) * per_line]
            }));
        });
    }
}
