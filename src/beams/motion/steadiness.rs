//! Decides which pixels move steadily enough during a shutter interval to be shaded only once in it.
//!
//! Where the ray map changes steadily, a beam only slides over the sky, the disk and any objects, and shading blurs it
//! along that motion. Shading cannot do so for a curved path, for a discontinuity that sweeps over the pixel, or for a
//! volume. A pixel with any of those is *unsteady*, unless the motion is only about a pixel long, and the renderer
//! halves its interval. Each pixel is judged by its own rays and its neighbors' alone, so how the picture is cut into
//! tiles cannot show. The tests and their thresholds are this project's own.
//!
//! - The *ray map* takes a point of the image to what its ray finds. A *beam* is a ray with a footprint.
//! - A grid has a *point* for each pixel. Its *slot* is its index there, and a *block* is the slots of 4 × 4 points.
//! - A *hit* is a crossing of the equatorial plane, and its *order* is its index along the ray.
//! - An *object* is a sphere. A ray's `impact` on it leads from its center to the ray's closest approach, in its radii.
//! - A *volume* is a bound on participating media. `optics` has that, the camera and the picture's size.
//! - An interval's *depth* is how many times the exposure was halved to make it. Lengths are in the hole's mass M.
//!
//! `open` and `close` are the grids at the interval's start and end. A camera's `placement` has its r and θ.
//!
//! `V` is a number in each SIMD lane. `V::flag` turns a mask into 1 or 0, and `is_set` turns it back. `when!` and
//! `repeat!` are a masked `if` and loop, which may assign the variables in their brackets; see [`crate::kernel`].

use super::pixel_metric::PixelMetric;
use super::shutter_rays::{DEEP_SUBDIVISION, SMALL_IMAGE_AREA, ShutterRays};
use crate::beams::footprint::differentials::{RayStencil, impact_difference, impact_differentials};
use crate::beams::supersampling::cells;
use crate::beams::supersampling::discontinuity::{
    MAX_SKY_STEP, are_continuous, is_small_step, point_difference,
};
use crate::beams::supersampling::impact_parameters::MAX_ROUGH_IMPACT_STEP;
use crate::beams::{PointSet, RayGrid};
use crate::kernel::{
    BLOCK_SIZE, Bundle as _, Index, Item, Kernel, Real, Vector, inlined, repeat, when,
};
use crate::matter::{SurfacePoint, Volume};

/// The longest motion over the sky, in radians, that can count as straight.
pub const MAX_STRAIGHT_SKY_MOTION: f64 = 0.04;
/// How many pixels anything may move in one interval without being blurred. The pixel filter hides steps this long.
const MAX_STEP_PIXELS: f64 = 1.2;
/// The longer step that a volume may take from the depth [`DEEP_SUBDIVISION`] on. It has no detail finer than a pixel.
const MAX_DEEP_VOLUME_STEP_PIXELS: f64 = 2.0;
/// In a picture smaller than [`SMALL_IMAGE_AREA`], an edge's step shrinks with the picture's side, down to this.
const MIN_EDGE_STEP_PIXELS: f64 = 0.25;
/// How far the middle of a beam's path may be from the chord between its ends.
const MAX_SAGITTA_PIXELS: f64 = 0.15;
/// The most by which a beam's differentials on the sky may change during an interval, as a fraction of themselves.
const MAX_DEFORMATION: f64 = 0.3;
/// The longest motion of an object that is blurred in one interval.
const MAX_OBJECT_MOTION_PIXELS: f64 = 24.0;
/// A crossing of the plane within this factor of the disk's radii is used to estimate how fast the disk's edges move.
const NEAR_EDGE_FACTOR: f64 = 1.5;
/// The most that the shadow's edge moves as the spin a changes, in M for each radian of arcsin a.
const SHADOW_MOTION_PER_SPIN: f64 = 2.0;
/// A volume's light comes from within this many of its thicknesses (standard deviations in cosθ) of the equatorial
/// plane.
const VOLUME_THICKNESSES: f64 = 3.0;
/// The hole can pass right over a pixel within [`MAX_STRAIGHT_SKY_MOTION`] only if that angle spans more than this many
/// M at the hole's distance.
const MIN_HOLE_TRANSIT: f64 = 4.0;

impl ShutterRays<'_> {
    /// Those of `points` that are steady, so that their beams in `middle`, the grid in the middle of the interval, can
    /// stand for all of it.
    pub fn steady_points(&self, middle: &RayGrid, points: &PointSet) -> PointSet {
        let max_edge_step = (middle.optics.size.area() as f64 / SMALL_IMAGE_AREA)
            .sqrt()
            .clamp(MIN_EDGE_STEP_PIXELS, MAX_STEP_PIXELS);
        let (blocks, mut swept) = (middle.points.blocks(), PointSet::empty(&middle.lattice));
        FindSweptPoints { shutter_rays: self, middle, blocks: &blocks, swept: &mut swept }
            .launch(BLOCK_SIZE * blocks.len());
        if max_edge_step < 1.0 {
            // An edge that moves by less than a pixel may sweep over no point at all, so add the points beside edges.
            let [across, down] = cells::find_discontinuities(middle);
            swept = &swept | &(&across | &down);
        }

        let (blocks, mut steady) = (points.blocks(), PointSet::empty(&middle.lattice));
        let [before, after] = [self.open, self.close].map(|end| end.discontinuity_tests.disk);
        let radius_change = before.zip(after).map(|(before, after)| {
            (after.inner - before.inner).abs().max((after.outer - before.outer).abs())
        });
        FindSteadyPoints {
            shutter_rays: self,
            middle,
            blocks: &blocks,
            points,
            near_edge: &swept.dilated(),
            max_edge_step,
            disk_radius_change: radius_change.unwrap_or(0.0),
            outline_motion: self.outline_motion(middle),
            abs_cos_theta: middle.optics.camera.placement().theta.sin_cos().1.abs(),
            steady: &mut steady,
        }
        .launch(BLOCK_SIZE * blocks.len());
        steady
    }

    /// About how many pixels the shadow's edge moves as the spin changes, or the rim of an edge-on disk as the camera's
    /// inclination changes, whichever is more.
    fn outline_motion(&self, middle: &RayGrid) -> f64 {
        let [before, after] = [self.open, self.close].map(|end| end.optics.camera.placement());
        let rim = middle.optics.outer_radius().min(before.r);
        let opening = rim * (after.theta.radians() - before.theta.radians()).abs();
        let [from, to] = [self.open, self.close].map(|end| end.optics.camera.hole().spin().asin());
        opening.max(SHADOW_MOTION_PER_SPIN * (to - from).abs()) / middle.optics.pixel_length()
    }
}

/// Marks the points that a discontinuity sweeps over: those with one between their rays at the middle of the interval
/// and at either end.
struct FindSweptPoints<'a> {
    shutter_rays: &'a ShutterRays<'a>,
    middle: &'a RayGrid<'a>,
    blocks: &'a [u32],
    swept: &'a mut PointSet,
}

impl Kernel for FindSweptPoints<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let slot = item.in_listed_block(self.blocks);
        let (live, now) = (slot.is_marked(&self.middle.points.marks), self.middle.rays.ray(slot));
        for end in [self.shutter_rays.open, self.shutter_rays.close] {
            let then = end.rays.ray(slot);
            // `worst` is the code of the worst discontinuity between the two rays, or 0 for none.
            let mut worst = self.middle.discontinuity_tests.worst_between(&then, &now, live);
            // If the disk's radii are animated, an edge can also sweep over a hit that stands still.
            if let Some((middle_disk, end_disk)) = self
                .middle
                .discontinuity_tests
                .disk
                .zip(end.discontinuity_tests.disk)
                .filter(|(middle_disk, end_disk)| middle_disk != end_disk)
            {
                repeat!(for order in now.end.hit_count.min(then.end.hit_count).zero_unless(live) => [worst] {
                    let (is_on, was_on) = (middle_disk.contains_lanes(now.hit(order).hit.point.r), end_disk.contains_lanes(then.hit(order).hit.point.r));
                    worst = worst + (V::flag(is_on) - V::flag(was_on)).abs();
                });
            }
            slot.mark(&mut self.swept.marks, live & worst.is_set());
        }
    }
}

/// Marks in `steady` those of `points` that are steady. It runs over the slots of `blocks`.
struct FindSteadyPoints<'a> {
    shutter_rays: &'a ShutterRays<'a>,
    middle: &'a RayGrid<'a>,
    blocks: &'a [u32],
    points: &'a PointSet,
    /// The points that a discontinuity sweeps over, and their neighbors.
    near_edge: &'a PointSet,
    /// How many pixels an edge may move during the interval.
    max_edge_step: f64,
    /// The larger change of the disk's inner and outer radius, in M.
    disk_radius_change: f64,
    /// See [`ShutterRays::outline_motion`].
    outline_motion: f64,
    /// The camera's |cosθ|.
    abs_cos_theta: f64,
    steady: &'a mut PointSet,
}

/// How a ray's crossings of the equatorial plane move during the interval.
#[derive(Clone, Copy)]
struct HitMotion<V> {
    /// At least 1 if any hit on the disk moves noticeably along a path that is not straight, and otherwise 0.
    is_curved: V,
    /// About how many pixels the disk's edges move.
    edge_pixels: V,
    /// About how many pixels the images of a volume move.
    volume_pixels: V,
}

impl Kernel for FindSteadyPoints<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let slot = item.in_listed_block(self.blocks);
        let (live, is_near_edge) =
            (slot.is_marked(&self.points.marks), slot.is_marked(&self.near_edge.marks));
        let stencil = RayStencil::new(self.middle, slot);
        let hits = self.hit_motion(&stencil, slot, live);
        let (volume, mut hole_pixels) = (self.middle.optics.volume, item.zero);
        when!(live & (is_near_edge | hole_pixels.splat(volume.is_some().into()).is_set()) => [hole_pixels] { hole_pixels = self.hole_motion(slot) });

        let mut is_unsteady = hits.is_curved.is_set()
            | is_near_edge & hits.edge_pixels.max(hole_pixels).above(self.max_edge_step);
        if let Some(volume) = volume {
            let step = if self.shutter_rays.depth >= DEEP_SUBDIVISION {
                MAX_DEEP_VOLUME_STEP_PIXELS
            } else {
                MAX_STEP_PIXELS
            };
            is_unsteady = is_unsteady
                | self.may_cross_volume(&stencil, slot, volume)
                    & hits.volume_pixels.max(hole_pixels).above(step);
        }
        if !self.middle.rays.approaches.is_empty() {
            is_unsteady = is_unsteady | self.is_object_unsteady(slot, live);
        }
        let mut steady = V::flag(live & !is_unsteady);
        when!(steady.is_set() & stencil.center.is_from_sky() => [steady] { steady = V::flag(self.is_straight_on_sky(&stencil, slot)) });
        slot.mark(&mut self.steady.marks, steady.is_set());
    }
}

impl FindSteadyPoints<'_> {
    /// Whether one straight streak can stand for a ray's motion over the sky, or that motion cannot show.
    #[inline(always)]
    fn is_straight_on_sky<V: Real>(&self, stencil: &RayStencil<V>, slot: Item<V>) -> V::Mask {
        let (open, close) = (
            RayStencil::new(self.shutter_rays.open, slot),
            RayStencil::new(self.shutter_rays.close, slot),
        );
        let [before, now, after] =
            [open.center.end.direction, stencil.center.end.direction, close.center.end.direction];
        let differentials = stencil.sky_differentials();
        // Beside the shadow each pixel averages so much of the sky that no motion of it shows.
        let is_strongly_lensed = differentials[0]
            .length_squared()
            .max(differentials[1].length_squared())
            .above((0.5 * MAX_SKY_STEP).powi(2));
        let metric = PixelMetric::new(differentials);

        let changes =
            close.sky_differentials().add_scaled(open.sky_differentials(), slot.zero - 1.0);
        let deformation =
            inlined!(|change: Vector<V>| metric.length(change - now * now.dot(change)));
        let mut is_straight =
            (after - before).length_squared().below(MAX_STRAIGHT_SKY_MOTION.powi(2))
                & metric.length(now - (before + after).normalized()).below(MAX_SAGITTA_PIXELS)
                & !deformation(changes[0]).max(deformation(changes[1])).above(MAX_DEFORMATION);
        // A far, small hole can pass over the point between the three rays, and deflect none of them. Their impact
        // parameters then straddle the *core*, the region around the hole that is about the size of its shadow.
        if self.shutter_rays.open.optics.camera.placement().r * MAX_STRAIGHT_SKY_MOTION
            > MIN_HOLE_TRANSIT
        {
            let (from, to) = (
                self.shutter_rays.open.impact_parameters.get(slot),
                self.shutter_rays.close.impact_parameters.get(slot),
            );
            is_straight = is_straight
                & !self.shutter_rays.open.thin_feature_tests.straddle_core(
                    from,
                    to,
                    MAX_ROUGH_IMPACT_STEP,
                );
        }
        let is_unknown = !(open.center.is_from_sky() & close.center.is_from_sky());
        is_unknown
            | is_strongly_lensed
            | is_straight
            | !metric.length(after - before).above(MAX_STEP_PIXELS)
    }

    /// Whether an object passes over a point too far, or on too curved a path, to be blurred in one interval.
    #[inline(always)]
    fn is_object_unsteady<V: Real>(&self, at: Item<V>, live: V::Mask) -> V::Mask {
        let (approaches, slot) = (&self.middle.rays.approaches, Index(at.index()));
        let (mut link, mut unsteady_count) =
            (approaches.last_link.get(at).zero_unless(live), at.zero);
        repeat!(while link.is_set() => [link, unsteady_count] {
            let (now, in_list) = (approaches.get(link), link.is_set());
            let differentials = impact_differentials(self.middle, slot.0, &now, in_list);
            let (first_half, early_count) = impact_difference([(&self.shutter_rays.open.rays.approaches, slot), (approaches, slot)], &now, in_list);
            let (second_half, late_count) = impact_difference([(approaches, slot), (&self.shutter_rays.close.rays.approaches, slot)], &now, in_list);
            // The object gives light out to an impact of `max_impact`.
            let visible_radius = now.max_impact + differentials[0].length() + differentials[1].length() + first_half.length().max(second_half.length());
            let metric = PixelMetric::new(differentials);
            let pixels = metric.length(first_half + second_half);
            // A count of 4 says that the ray passes this image at all three times.
            let is_straight = (early_count + late_count).above(3.5) & metric.length(second_half - first_half).below(2.0 * MAX_SAGITTA_PIXELS) & pixels.below(MAX_OBJECT_MOTION_PIXELS);
            unsteady_count = unsteady_count + V::flag(now.impact.length().lt(visible_radius) & pixels.above(MAX_STEP_PIXELS) & !is_straight);
            link = now.previous_link;
        });
        unsteady_count.is_set()
    }

    /// Measures the motion of a ray's crossings near the matter, over all image orders. An image that appears, vanishes
    /// or is thinner than a pixel is left out, and [`Self::hole_motion`] stands for it.
    #[inline(always)]
    fn hit_motion<V: Real>(
        &self,
        stencil: &RayStencil<V>,
        slot: Item<V>,
        live: V::Mask,
    ) -> HitMotion<V> {
        let (mut is_curved, mut edge_pixels, mut volume_pixels) = (slot.zero, slot.zero, slot.zero);
        let (open, close) =
            (self.shutter_rays.open.rays.ray(slot), self.shutter_rays.close.rays.ray(slot));
        let Some(extent) = self.middle.optics.emitting_annulus() else {
            return HitMotion { is_curved, edge_pixels, volume_pixels };
        };
        let orders = stencil
            .center
            .end
            .hit_count
            .min(open.end.hit_count)
            .min(close.end.hit_count)
            .zero_unless(live);
        repeat!(for order in orders => [is_curved, edge_pixels, volume_pixels] {
            let crossing = stencil.center.hit(order);
            let now = crossing.hit.point;
            when!(order.lt(orders) & now.r.above(extent.inner / NEAR_EDGE_FACTOR) & now.r.below(extent.outer * NEAR_EDGE_FACTOR) => [is_curved, edge_pixels, volume_pixels] {
                let (open, close, [across, down]) = (open.hit(order), close.hit(order), stencil.hit_differentials(order, crossing));
                let is_linear = is_small_step(now, now.add_scaled(across, order.one())) & is_small_step(now, now.add_scaled(down, order.one()));
                // A change of the hit as lengths in the plane, radial and azimuthal.
                let in_plane = inlined!(|change: SurfacePoint<V>| Vector([change.r, change.phi * now.r, slot.zero]));
                let metric = PixelMetric::new([in_plane(across), in_plane(down)]);
                let (first_half, second_half) = (in_plane(point_difference(open.hit.point, now)), in_plane(point_difference(now, close.hit.point)));
                let pixels = metric.length(first_half + second_half).zero_unless(is_linear);

                if let Some(disk) = self.middle.discontinuity_tests.disk {
                    let is_straight = are_continuous(open, close) & metric.length(second_half - first_half).below(2.0 * MAX_SAGITTA_PIXELS);
                    is_curved = is_curved + V::flag(disk.contains_lanes(now.r) & pixels.above(MAX_STEP_PIXELS) & !is_straight);
                    let moved = (close.hit.point.r - open.hit.point.r).abs() + self.disk_radius_change;
                    // The disk's gas fades out at each edge, which looks sharp only to a motion that spans that zone.
                    let moved_pixels = (moved / Vector([across.r, down.r]).length()).zero_unless(self.middle.discontinuity_tests.spans_faded_edge(now.r, moved));
                    let is_near_edge = now.r.above(disk.inner / NEAR_EDGE_FACTOR) & now.r.below(disk.outer * NEAR_EDGE_FACTOR);
                    edge_pixels = moved_pixels.zero_unless(is_linear & is_near_edge).max(edge_pixels);
                }
                if let Some(Volume { extent, .. }) = self.middle.optics.volume {
                    volume_pixels = pixels.zero_unless(extent.contains_lanes(now.r)).max(volume_pixels);
                }
            });
        });
        HitMotion { is_curved, edge_pixels, volume_pixels }
    }

    /// About how many pixels the shadow and the rings around it move at a point, from the change of the ray's impact
    /// parameters about the hole, which `impact` here encodes as a unit vector. It is at least `outline_motion`.
    #[inline(always)]
    fn hole_motion<V: Real>(&self, slot: Item<V>) -> V {
        let now = &self.middle.impact_parameters;
        let [across, down] = self.middle.lattice.neighbors(slot);
        let differential = inlined!(|[before, after]: [_; 2]| (now.get::<V>(after).impact
            - now.get::<V>(before).impact)
            * (slot.zero + 0.5));
        let motion = self.shutter_rays.close.impact_parameters.get(slot).impact
            - self.shutter_rays.open.impact_parameters.get(slot).impact;
        PixelMetric::new([differential(across), differential(down)])
            .length(motion)
            .at_least(self.outline_motion)
    }

    /// Whether a point's ray may pass through a volume, whose motion shading cannot blur.
    #[inline(always)]
    fn may_cross_volume<V: Real>(
        &self,
        stencil: &RayStencil<V>,
        slot: Item<V>,
        volume: Volume,
    ) -> V::Mask {
        // A ray that never crosses the plane has its least |cosθ| at one of its ends: the camera or the sky.
        let min_abs_cos_theta = stencil.center.end.direction[2].abs().at_most(self.abs_cos_theta);
        let stays_above = !stencil.center.end.hit_count.is_set()
            & min_abs_cos_theta.above(VOLUME_THICKNESSES * volume.max_thickness);
        !stays_above
            & self.middle.thin_feature_tests.may_hit_matter(self.middle.impact_parameters.get(slot))
    }
}
