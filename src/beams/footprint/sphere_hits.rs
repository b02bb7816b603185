//! Finds where a tile's beams meet objects (planets and stars, which are spheres), with a footprint on each.
//!
//! The tracer records each ray's closest approach to any object that it passes near. The approach's *impact vector*
//! leads from the sphere's center to the ray, in the sphere's radii. Its differences between neighboring rays give the
//! beam's cross section there, and a beam whose cross section may overlap the sphere gets a [`SphereHit`]. Shading
//! integrates over the overlap, so an object is antialiased with no extra rays.
//!
//! A *beam* is a ray with a footprint. A *pixel beam* surrounds a pixel's primary ray. At an edge, *scan lines* of
//! extra rays cross a quadtree *cell*, and each *interval* between two of those rays is a *subpixel beam*. A ray's
//! *slot* is its index in the grid, and a *block* is the slots of 4 × 4 pixels. With n fixed samples, a *tile* (a
//! rectangle of the picture) is traced in n *passes*. *Volume radiance* is the light of participating media, and
//! `shutter_rays` are the rays at the two ends of the shutter interval.
//!
//! `V` is a number in each SIMD lane, and `is_set` tests a flag or a link. `when!` and `repeat!` are a masked `if` and
//! loop, which may assign the variables in their brackets; see [`crate::kernel`].

use super::clip::clip_to_disk;
use super::differentials::{SHADOW_EDGE_DIFFERENTIALS, impact_difference, impact_differentials};
use crate::beams::supersampling::scans::Scans;
use crate::beams::{PointSet, RayGrid, ShutterRays};
use crate::kernel::{
    BLOCK_SIZE, Bundle as _, Index, Item, Kernel, Real, SoaBuffer, Vector, inlined, record, repeat,
    when,
};
use crate::matter::{BeamSection, Radiance, SphereHit};
use crate::trace::ClosestApproach;

/// With several passes, beams are narrowed to less than a pixel only on a sphere whose radius is more than this many
/// pixels. Narrow beams would miss a smaller sphere, or count it twice.
const RESOLVED_RADIUS: f64 = 4.0;
/// A lensed image whose light has swept more than this angle about the hole lies along the shadow's edge. It may be so
/// thin that the rays at a cell's corners, on the two sides of a scan line, do not both pass it.
const SHADOW_EDGE_ANGLE: f64 = 1.5 * std::f64::consts::PI;

record! {
    /// Where a sphere hit lies in its beam's order from front to back.
    pub struct SphereHitDepth<V> {
        /// The beam's index in its tile.
        beam: V,
        /// How many of the beam's hits on the disk are in front of the sphere.
        hits_in_front: V,
        /// The volume radiance between the last of those hits, or the camera, and the sphere.
        volume_radiance: Radiance<V>,
        /// The link to the beam's next sphere hit behind this one.
        next: V,
    }
}

/// The sphere hits of all of a tile's beams, as a linked list for each beam. A *link* is an index in `queue` plus 1, or
/// 0 for none. All buffers are empty if no ray passes an object.
#[derive(Clone, Debug, Default)]
pub struct SphereHits {
    pub queue: SoaBuffer<SphereHit>,
    /// One for each entry of `queue`.
    pub depths: SoaBuffer<SphereHitDepth>,
    /// For each beam, the link to its sphere hit that is nearest to the camera.
    pub nearest: SoaBuffer<f64>,
    /// For each subpixel beam, the offset in pixels from its middle to the centroid of the object's light. The light is
    /// splatted there, because a neighboring pixel beam filters it there, and the two shares must add up to the flux.
    pub centroid_offsets: SoaBuffer<Vector<f64, 2>>,
}

impl SphereHits {
    /// Finds the sphere hits of the pixel beams at `points`, which fill `blocks`, and then those of the subpixel beams
    /// of any `scans`. Beams are numbered as in their tile.
    pub(crate) fn new(
        grid: &RayGrid,
        (points, blocks): (&PointSet, &[u32]),
        scans: Option<&Scans>,
        shutter_rays: Option<&ShutterRays>,
    ) -> Self {
        let mut sphere_hits = Self::default();
        if grid.rays.approaches.is_empty() {
            return sphere_hits;
        }
        let (first_beam, subpixel_count) =
            (BLOCK_SIZE * blocks.len(), scans.map_or(0, |scans| scans.intervals.len()));
        sphere_hits.nearest.resize(first_beam + subpixel_count);
        sphere_hits.centroid_offsets.resize(first_beam + subpixel_count);
        let mut builder = SphereHitBuilder { grid, shutter_rays, sphere_hits: &mut sphere_hits };
        FindPixelSphereHits { points, blocks, builder: &mut builder }.launch(first_beam);
        if let Some(scans) = scans {
            FindSubpixelSphereHits { scans, first_beam, builder: &mut builder }
                .launch(subpixel_count);
        }
        sphere_hits
    }
}

/// Adds sphere hits to the lists, for pixel beams and subpixel beams alike.
struct SphereHitBuilder<'a> {
    grid: &'a RayGrid<'a>,
    shutter_rays: Option<&'a ShutterRays<'a>>,
    sphere_hits: &'a mut SphereHits,
}

/// The rays that a beam is made from, and the shape of its filter.
#[derive(Clone, Copy)]
struct BeamSource<V> {
    /// The beam's index in its tile.
    beam: V,
    /// The slots of the rays at the ends of its scan interval. For a pixel beam, both are its primary ray's.
    ends: [V; 2],
    /// The slot of the primary ray whose motion the beam takes.
    motion_slot: V,
    /// 1 if the beam's filter is a tent, and 0 if it is a box.
    is_tent: V,
    /// For a subpixel beam, the vectors from its middle to the middles of two of its sides, in pixels.
    pixel_axes: Option<[Vector<V, 2>; 2]>,
}

impl SphereHitBuilder<'_> {
    /// Adds a beam's sphere hits, from the farthest to the nearest, by going through its first ray's closest
    /// approaches. For each, `footprint` gives the impact vector at the beam's center and the two axes of its cross
    /// section.
    #[inline(always)]
    fn add_for_beam<V: Real>(
        &mut self,
        source: BeamSource<V>,
        live: V::Mask,
        footprint: impl Fn(&ClosestApproach<V>, V::Mask) -> [Vector<V>; 3],
    ) {
        let (approaches, zero) = (&self.grid.rays.approaches, source.beam.zero());
        let (mut link, mut next) =
            (approaches.last_link.get(Index(source.ends[0])).zero_unless(live), zero);
        repeat!(while link.is_set() => [link, next] {
            let (approach, in_list) = (approaches.get(link), link.is_set());
            let [first, second] = SphereHit::plane_axes(approach.direction);
            let project = inlined!(|vector: Vector<V>| Vector([vector.dot(first), vector.dot(second)]));
            let [center, along, across] = footprint(&approach, in_list);
            let section = BeamSection { center: project(center), axes: [project(along), project(across)], is_tent: source.is_tent };
            let mut motion = Vector::filled(zero);
            if let Some(shutter_rays) = self.shutter_rays {
                let (change, ray_count) = shutter_rays.impact_motion(Index(source.motion_slot), &approach, in_list);
                motion = project(change).if_else(ray_count.above(1.5), motion);
            }
            // The object gives light out to `max_impact` from its center, and `size` is the sum of the lengths of the
            // section's two axes.
            let overlaps = in_list & section.center.length().lt(approach.max_impact + section.size() + motion.length() * 0.5);
            when!(overlaps => [next] {
                let hit = SphereHit { object: approach.object, direction: approach.direction, shift: approach.shift, section, motion };
                let (hits_in_front, volume_radiance) = self.in_front(source.ends, approach.hits_in_front.zero_unless(overlaps));
                let index = self.sphere_hits.queue.push(zero, overlaps, hit);
                self.sphere_hits.depths.push_at(index, overlaps, SphereHitDepth { beam: source.beam, hits_in_front, volume_radiance: volume_radiance.over(approach.volume_radiance), next });
                next = index + 1.0;
                if let Some([along, across]) = source.pixel_axes {
                    let Vector([x, y]) = section.centroid(motion, overlaps);
                    self.sphere_hits.centroid_offsets.scatter(Index(source.beam), overlaps, along * x + across * y);
                }
            });
            link = approach.previous_link;
        });
        self.sphere_hits.nearest.scatter(Index(source.beam), next.is_set(), next);
    }

    /// How many of a beam's first `crossings` of the equatorial plane are hits on the disk, and the volume radiance
    /// from the last of those hits, or from the camera, to the last of the crossings.
    #[inline(always)]
    fn in_front<V: Real>(&self, [first, last]: [V; 2], crossings: V) -> (V, Radiance<V>) {
        let (rays, zero) = (&self.grid.rays, crossings.zero());
        let (mut disk_hits, mut volume_radiance) = (zero, Radiance::filled(zero));
        repeat!(for order in crossings => [disk_hits, volume_radiance] {
            let (a, b) = (rays.ray(Index(first)), rays.ray(Index(last)));
            // The tracer leaves the volume radiance empty in a scene with no participating media.
            if !rays.volume_radiance.dense(0).is_empty() {
                volume_radiance = volume_radiance.over(a.volume_radiance(order).mix(b.volume_radiance(order), zero + 0.5));
            }
            if let Some(thin_disk) = self.grid.optics.thin_disk() {
                let is_on_disk = clip_to_disk(thin_disk, a.hit(order), b.hit(order)).0.exists;
                (disk_hits, volume_radiance) = (disk_hits + V::flag(is_on_disk), Radiance::filled(zero).if_else(is_on_disk, volume_radiance));
            }
        });
        (disk_hits, volume_radiance)
    }
}

/// Finds the sphere hits of the pixel beam in each slot of `blocks`.
struct FindPixelSphereHits<'a, 'b> {
    points: &'a PointSet,
    blocks: &'a [u32],
    builder: &'a mut SphereHitBuilder<'b>,
}

impl Kernel for FindPixelSphereHits<'_, '_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (at, grid) = (item.in_listed_block(self.blocks), self.builder.grid);
        // `weight` is 1/n for one of n passes, and `None` for a single pass.
        let (slot, weight) = (at.index(), grid.lattice.sample_weight());
        let live =
            at.is_marked(&self.points.marks) & grid.rays.approaches.last_link.get(at).is_set();
        let source = BeamSource {
            beam: item.index(),
            ends: [slot; 2],
            motion_slot: slot,
            is_tent: slot.splat(weight.is_none().into()),
            pixel_axes: None,
        };
        when!(live => {
            self.builder.add_for_beam(source, live, inlined!(|approach: &ClosestApproach<V>, live| {
                let mut axes = impact_differentials(grid, slot, approach, live);
                if let Some(weight) = weight {
                    // A box filter, from a whole pixel wide on a small sphere to the pass's share of one on a large.
                    let radii_per_pixel = axes[0].length().max(axes[1].length());
                    axes = axes.scaled((radii_per_pixel * RESOLVED_RADIUS).clamped(weight.sqrt(), 1.0) * 0.5);
                }
                [approach.impact, axes[0], axes[1]]
            }));
        });
    }
}

/// Finds the sphere hits of each scan interval's subpixel beam. The first such beam has the index `first_beam`.
struct FindSubpixelSphereHits<'a, 'b> {
    scans: &'a Scans,
    first_beam: usize,
    builder: &'a mut SphereHitBuilder<'b>,
}

impl Kernel for FindSubpixelSphereHits<'_, '_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (interval, approaches) =
            (self.scans.intervals.get(item), &self.builder.grid.rays.approaches);
        let live = item.active & approaches.last_link.get(Index(interval.ends[0])).is_set();
        when!(live => {
            let cell = self.scans.cells.get(Index(interval.cell));
            let per_line = item.zero + 1.0 / self.scans.lines_per_cell as f64;
            let transverse = Vector([interval.span[1], interval.span[0]]).normalized() * (cell.side * per_line);
            let pixel_axes = Some([interval.span, transverse].scaled(item.zero + 0.5));
            let source = BeamSource { beam: item.index() + self.first_beam as f64, ends: interval.ends, motion_slot: cell.root_slot, is_tent: item.zero, pixel_axes };
            self.builder.add_for_beam(source, live, inlined!(|approach: &ClosestApproach<V>, live| {
                let half_difference = inlined!(|[from, to]: [V; 2], otherwise: Vector<V>| {
                    let (change, ray_count) = impact_difference([(approaches, Index(from)), (approaches, Index(to))], approach, live);
                    (change * item.zero.constant(0.5)).if_else(ray_count.above(1.5), otherwise)
                });
                let along = half_difference(interval.ends, Vector::filled(item.zero));
                let sideways = approach.direction.cross(along).normalized().if_else(along.length_squared().above(1e-12), SphereHit::plane_axes(approach.direction)[0]);
                // The transverse axis of an image along the shadow's edge, for when the cell's corners do not pass it.
                // `hole_distance`, the object's distance from the hole in its own radii, turns an angle into an impact.
                let fallback = sideways * (approach.hole_distance * cell.side * SHADOW_EDGE_DIFFERENTIALS[0]).zero_unless(approach.swept_angle.above(SHADOW_EDGE_ANGLE));
                [approach.impact + along, along, half_difference(cell.transverse_slots, fallback) * per_line]
            }));
        });
    }
}
