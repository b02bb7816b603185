//! Beams that move while the shutter is open.
//!
//! Where the map changes steadily, a beam only drifts over the sky and the disk, and shading draws that
//! drift. Any other pixel needs shorter moments. Each pixel is judged by its own rays and its neighbors',
//! so no choice follows the border of a tile.

use super::pixel_metric::PixelMetric;
use super::shutter_rays::{DEEP_SUBDIVISION, SMALL_IMAGE_AREA, ShutterRays};
use crate::beams::footprint::differentials::{RayStencil, impact_difference, impact_differentials};
use crate::beams::supersampling::cells;
use crate::beams::supersampling::discontinuity::{
    MAX_SKY_STEP, are_continuous, is_small_step, point_difference,
};
use crate::beams::supersampling::impact_parameters::MAX_ROUGH_IMPACT_STEP;
use crate::beams::{PointSet, RayGrid};
use crate::kernel::{BLOCK_SIZE, Bundle, Index, Item, Kernel, Real, Vector, inlined, repeat, when};
use crate::matter::{SurfacePoint, Volume};

/// The longest drift over the sky, in radians, that is taken to be straight.
pub const MAX_STRAIGHT_SKY_MOTION: f64 = 0.04;
/// How far, in pixels, an edge or a volume may move in a moment. The tent hides steps this long.
const MAX_STEP_PIXELS: f64 = 1.2;
/// The same for a volume, which has no detail finer than a pixel, once there are many moments.
const MAX_DEEP_VOLUME_STEP_PIXELS: f64 = 2.0;
/// In a picture with under this many pixels, edges are more of it. Their steps are then shorter in
/// proportion, down to this many pixels.
const MIN_EDGE_STEP_PIXELS: f64 = 0.25;
/// How far a beam's path may bow, in pixels, and by how much of itself its footprint may change.
const MAX_SAGITTA_PIXELS: f64 = 0.15;
const MAX_DEFORMATION: f64 = 0.3;
/// The most pixels by which an object may drift.
const MAX_OBJECT_MOTION_PIXELS: f64 = 24.0;
/// A crossing within this factor of the disk's radii tells how fast its edges move.
const NEAR_EDGE_FACTOR: f64 = 1.5;
/// The most that the shadow's edge moves, in M, for each radian of arcsin a.
const SHADOW_MOTION_PER_SPIN: f64 = 2.0;
/// The light of a volume comes from within this many of its thicknesses of the plane.
const VOLUME_THICKNESSES: f64 = 3.0;
/// The hole can pass over a point within a straight drift only if that spans this many M beside it.
const MIN_HOLE_TRANSIT: f64 = 4.0;

impl ShutterRays<'_> {
    /// Of some points, those for which the `middle` of the moment can stand.
    pub fn steady_points(&self, middle: &RayGrid, points: &PointSet) -> PointSet {
        let max_edge_step = (middle.optics.size.area() as f64 / SMALL_IMAGE_AREA)
            .sqrt()
            .clamp(MIN_EDGE_STEP_PIXELS, MAX_STEP_PIXELS);
        let (blocks, mut swept) = (middle.points.blocks(), PointSet::empty(&middle.lattice));
        FindSweptPoints { shutter_rays: self, middle, blocks: &blocks, swept: &mut swept }
            .launch(BLOCK_SIZE * blocks.len());
        if max_edge_step < 1.0 {
            // An edge that moves by less than a pixel may pass over no point at all.
            let [across, down] = cells::find_discontinuities(middle);
            swept = &swept | &(&across | &down);
        }

        let (blocks, mut steady) = (points.blocks(), PointSet::empty(&middle.lattice));
        let [before, after] = [self.open, self.close].map(|end| end.discontinuity_tests.disk);
        let resized = before.zip(after).map(|(before, after)| {
            (after.inner - before.inner).abs().max((after.outer - before.outer).abs())
        });
        FindSteadyPoints {
            shutter_rays: self,
            middle,
            blocks: &blocks,
            points,
            near_edge: &swept.dilated(),
            max_edge_step,
            disk_radius_change: resized.unwrap_or(0.0),
            outline_motion: self.outline_motion(middle),
            abs_cos_theta: middle.optics.camera.placement().theta.sin_cos().1.abs(),
            steady: &mut steady,
        }
        .launch(BLOCK_SIZE * blocks.len());
        steady
    }

    /// About how many pixels the shadow's edge moves as the spin changes, or the rim of an edge-on disk as it opens.
    fn outline_motion(&self, middle: &RayGrid) -> f64 {
        let [before, after] = [self.open, self.close].map(|end| end.optics.camera.placement());
        let rim = middle.optics.outer_radius().min(before.r);
        let opening = rim * (after.theta.radians() - before.theta.radians()).abs();
        let [from, to] = [self.open, self.close].map(|end| end.optics.camera.hole().spin().asin());
        opening.max(SHADOW_MOTION_PER_SPIN * (to - from).abs()) / middle.optics.pixel_length()
    }
}

/// Marks the points that anything which breaks the map passes over.
struct FindSweptPoints<'a> {
    shutter_rays: &'a ShutterRays<'a>,
    middle: &'a RayGrid<'a>,
    blocks: &'a [u32],
    swept: &'a mut PointSet,
}

impl Kernel for FindSweptPoints<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let at = item.in_listed_block(self.blocks);
        let (live, now) = (at.is_marked(&self.middle.points.marks), self.middle.rays.ray(at));
        for end in [self.shutter_rays.open, self.shutter_rays.close] {
            let then = end.rays.ray(at);
            let mut worst = self.middle.discontinuity_tests.worst_between(&then, &now, live);
            // The edges themselves may have moved.
            if let Some((ours, theirs)) = self
                .middle
                .discontinuity_tests
                .disk
                .zip(end.discontinuity_tests.disk)
                .filter(|(ours, theirs)| ours != theirs)
            {
                repeat!(for order in now.end.hit_count.min(then.end.hit_count).zero_unless(live) => [worst] {
                    let (is_on, was_on) = (ours.contains_lanes(now.hit(order).hit.point.r), theirs.contains_lanes(then.hit(order).hit.point.r));
                    worst = worst + (V::flag(is_on) - V::flag(was_on)).abs();
                });
            }
            at.mark(&mut self.swept.marks, live & worst.is_set());
        }
    }
}

/// Marks the points that are steady.
struct FindSteadyPoints<'a> {
    shutter_rays: &'a ShutterRays<'a>,
    middle: &'a RayGrid<'a>,
    blocks: &'a [u32],
    points: &'a PointSet,
    near_edge: &'a PointSet,
    /// How many pixels an edge may move, and how far the disk's own edges do, in M.
    max_edge_step: f64,
    disk_radius_change: f64,
    /// See [`ShutterRays::outline_motion`].
    outline_motion: f64,
    /// The camera's |cosθ|.
    abs_cos_theta: f64,
    steady: &'a mut PointSet,
}

/// What the hits of a point's ray do during a moment.
#[derive(Clone, Copy)]
struct HitMotion<V> {
    /// A flag for a path that is not straight.
    is_curved: V,
    /// About how many pixels the disk's edges move, and any volume.
    edge_pixels: V,
    volume_pixels: V,
}

impl Kernel for FindSteadyPoints<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let at = item.in_listed_block(self.blocks);
        let (live, is_near_edge) =
            (at.is_marked(&self.points.marks), at.is_marked(&self.near_edge.marks));
        let stencil = RayStencil::new(self.middle, at);
        let hits = self.hit_motion(&stencil, at, live);
        let (volume, mut hole) = (self.middle.optics.volume, item.zero);
        when!(live & (is_near_edge | hole.splat(volume.is_some().into()).is_set()) => [hole] { hole = self.hole_motion(at) });

        let mut is_restless = hits.is_curved.is_set()
            | is_near_edge & hits.edge_pixels.max(hole).above(self.max_edge_step);
        if let Some(volume) = volume {
            let step = if self.shutter_rays.depth >= DEEP_SUBDIVISION {
                MAX_DEEP_VOLUME_STEP_PIXELS
            } else {
                MAX_STEP_PIXELS
            };
            is_restless = is_restless
                | self.may_cross_volume(&stencil, at, volume)
                    & hits.volume_pixels.max(hole).above(step);
        }
        if !self.middle.rays.approaches.is_empty() {
            is_restless = is_restless | self.is_object_unsteady(at, live);
        }
        let mut steady = V::flag(live & !is_restless);
        when!(steady.is_set() & stencil.center.is_from_sky() => [steady] { steady = V::flag(self.is_straight_on_sky(&stencil, at)) });
        at.mark(&mut self.steady.marks, steady.is_set());
    }
}

impl FindSteadyPoints<'_> {
    #[inline(always)]
    fn is_straight_on_sky<V: Real>(&self, stencil: &RayStencil<V>, at: Item<V>) -> V::Mask {
        let (open, close) = (
            RayStencil::new(self.shutter_rays.open, at),
            RayStencil::new(self.shutter_rays.close, at),
        );
        let [before, now, after] =
            [open.center.end.direction, stencil.center.end.direction, close.center.end.direction];
        let slopes = stencil.sky_differentials();
        // Beside the shadow the sky is wound up so tightly that no motion of it shows.
        let is_wound = slopes[0]
            .length_squared()
            .max(slopes[1].length_squared())
            .above((0.5 * MAX_SKY_STEP).powi(2));
        let ruler = PixelMetric::new(slopes);

        let changes = close.sky_differentials().add_scaled(open.sky_differentials(), at.zero - 1.0);
        let deformation =
            inlined!(|change: Vector<V>| ruler.length(change - now * now.dot(change)));
        let mut is_straight =
            (after - before).length_squared().below(MAX_STRAIGHT_SKY_MOTION.powi(2))
                & ruler.length(now - (before + after).normalized()).below(MAX_SAGITTA_PIXELS)
                & !deformation(changes[0]).max(deformation(changes[1])).above(MAX_DEFORMATION);
        if self.shutter_rays.open.optics.camera.placement().r * MAX_STRAIGHT_SKY_MOTION
            > MIN_HOLE_TRANSIT
        {
            let (from, to) = (
                self.shutter_rays.open.impact_parameters.get(at),
                self.shutter_rays.close.impact_parameters.get(at),
            );
            is_straight = is_straight
                & !self.shutter_rays.open.thin_feature_tests.straddle_core(
                    from,
                    to,
                    MAX_ROUGH_IMPACT_STEP,
                );
        }
        let is_unknown = !(open.center.is_from_sky() & close.center.is_from_sky());
        is_unknown | is_wound | is_straight | !ruler.length(after - before).above(MAX_STEP_PIXELS)
    }

    /// Whether an object passes over a point too fast to be drawn as a drift, or not on a straight line.
    #[inline(always)]
    fn is_object_unsteady<V: Real>(&self, at: Item<V>, live: V::Mask) -> V::Mask {
        let (encounters, slot) = (&self.middle.rays.approaches, Index(at.index()));
        let (mut link, mut swerves) = (encounters.last_link.get(at).zero_unless(live), at.zero);
        repeat!(while link.is_set() => [link, swerves] {
            let (now, running) = (encounters.get(link), link.is_set());
            let slopes = impact_differentials(self.middle, slot.0, &now, running);
            let (first, early) = impact_difference([(&self.shutter_rays.open.rays.approaches, slot), (encounters, slot)], &now, running);
            let (second, late) = impact_difference([(encounters, slot), (&self.shutter_rays.close.rays.approaches, slot)], &now, running);
            let reach = now.max_impact + slopes[0].length() + slopes[1].length() + first.length().max(second.length());
            let ruler = PixelMetric::new(slopes);
            let pixels = ruler.length(first + second);
            let is_straight = (early + late).above(3.5) & ruler.length(second - first).below(2.0 * MAX_SAGITTA_PIXELS) & pixels.below(MAX_OBJECT_MOTION_PIXELS);
            swerves = swerves + V::flag(now.impact.length().lt(reach) & pixels.above(MAX_STEP_PIXELS) & !is_straight);
            link = now.previous_link;
        });
        swerves.is_set()
    }

    /// An image that comes or goes, or is thinner than a pixel, is left to be judged by the speed of the hole.
    #[inline(always)]
    fn hit_motion<V: Real>(
        &self,
        stencil: &RayStencil<V>,
        at: Item<V>,
        live: V::Mask,
    ) -> HitMotion<V> {
        let (mut is_curved, mut edge_pixels, mut volume_pixels) = (at.zero, at.zero, at.zero);
        let (open, close) =
            (self.shutter_rays.open.rays.ray(at), self.shutter_rays.close.rays.ray(at));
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
            let nth = stencil.center.hit(order);
            let now = nth.hit.point;
            when!(order.lt(orders) & now.r.above(extent.inner / NEAR_EDGE_FACTOR) & now.r.below(extent.outer * NEAR_EDGE_FACTOR) => [is_curved, edge_pixels, volume_pixels] {
                let (open, close, [across, down]) = (open.hit(order), close.hit(order), stencil.hit_differentials(order, nth));
                let is_linear = is_small_step(now, now.add_scaled(across, order.one())) & is_small_step(now, now.add_scaled(down, order.one()));
                // A change of the hit, as lengths outward and around.
                let in_plane = inlined!(|change: SurfacePoint<V>| Vector([change.r, change.phi * now.r, at.zero]));
                let ruler = PixelMetric::new([in_plane(across), in_plane(down)]);
                let (first, second) = (in_plane(point_difference(open.hit.point, now)), in_plane(point_difference(now, close.hit.point)));
                let pixels = ruler.length(first + second).zero_unless(is_linear);

                if let Some(disk) = self.middle.discontinuity_tests.disk {
                    let is_straight = are_continuous(open, close) & ruler.length(second - first).below(2.0 * MAX_SAGITTA_PIXELS);
                    is_curved = is_curved + V::flag(disk.contains_lanes(now.r) & pixels.above(MAX_STEP_PIXELS) & !is_straight);
                    let moved = (close.hit.point.r - open.hit.point.r).abs() + self.disk_radius_change;
                    let speed = (moved / Vector([across.r, down.r]).length()).zero_unless(self.middle.discontinuity_tests.spans_faded_edge(now.r, moved));
                    let is_near_edge = now.r.above(disk.inner / NEAR_EDGE_FACTOR) & now.r.below(disk.outer * NEAR_EDGE_FACTOR);
                    edge_pixels = speed.zero_unless(is_linear & is_near_edge).max(edge_pixels);
                }
                if let Some(Volume { extent, .. }) = self.middle.optics.volume {
                    volume_pixels = pixels.zero_unless(extent.contains_lanes(now.r)).max(volume_pixels);
                }
            });
        });
        HitMotion { is_curved, edge_pixels, volume_pixels }
    }

    /// About how many pixels the shadow and its rings move at a point, or the rim of an edge-on disk.
    #[inline(always)]
    fn hole_motion<V: Real>(&self, at: Item<V>) -> V {
        let now = &self.middle.impact_parameters;
        let [across, down] = self.middle.lattice.neighbors(at);
        let slope = inlined!(|[before, after]: [_; 2]| (now.get::<V>(after).impact
            - now.get::<V>(before).impact)
            * (at.zero + 0.5));
        let drift = self.shutter_rays.close.impact_parameters.get(at).impact
            - self.shutter_rays.open.impact_parameters.get(at).impact;
        PixelMetric::new([slope(across), slope(down)]).length(drift).at_least(self.outline_motion)
    }

    /// Whether a point's ray may pass through a volume. Nothing draws the drift of one.
    #[inline(always)]
    fn may_cross_volume<V: Real>(
        &self,
        stencil: &RayStencil<V>,
        at: Item<V>,
        volume: Volume,
    ) -> V::Mask {
        // A ray that never crosses the plane is nearest to it at one of its ends.
        let lowest = stencil.center.end.direction[2].abs().at_most(self.abs_cos_theta);
        let stays_above = !stencil.center.end.hit_count.is_set()
            & lowest.above(VOLUME_THICKNESSES * volume.max_thickness);
        !stays_above
            & self.middle.thin_feature_tests.may_hit_matter(self.middle.impact_parameters.get(at))
    }
}
