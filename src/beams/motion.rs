//! Beams that move while the shutter is open.
//!
//! Where the map changes steadily, a beam only drifts over the sky and the disk, and shading draws that
//! drift. Any other pixel needs shorter moments. Each pixel is judged by its own rays and its neighbors',
//! so no choice follows the border of a tile.

use nalgebra::Vector3;

use super::bearing::{Bearing, ROUGH_BEARING_STEP};
use super::breaks::{self, Break, SKY_STEP};
use super::grid::Grid;
use super::lattice::Point;
use crate::trace::{Crossing, Volume};

/// The longest drift over the sky, in radians, that is taken to be straight.
pub const STRAIGHT_DRIFT: f32 = 0.04;
/// How far, in pixels, an edge or a volume may move in a moment. The tent hides steps this long.
const STEP: f32 = 1.0;
/// The same for a volume, which has no detail finer than a pixel, once there are many moments.
const BRIEF_STEP: f32 = 2.0;
/// In a picture with under this many pixels, edges are more of it. Their steps are then shorter in
/// proportion, down to this many pixels.
const SMALL_PICTURE: f32 = 1e6;
const SHORTEST_STEP: f32 = 0.25;
/// How far a beam's path may bow, in pixels, and by how much of itself its footprint may change.
const BOW: f32 = 0.15;
const DEFORMATION: f32 = 0.3;
/// A crossing within this factor of the disk's radii tells how fast its edges move.
const NEAR_EDGE: f32 = 1.5;
/// The most that the shadow's edge moves, in M, for each radian of arcsin a.
const SHADOW_PER_SPIN: f64 = 2.0;
/// The light of a volume comes from within this many of its thicknesses of the plane.
const DEPTH: f64 = 3.0;

/// The rays at the start and at the end of a moment.
pub struct Sweep<'a> {
    pub open: &'a Grid<'a>,
    pub close: &'a Grid<'a>,
    /// If the moment is one of so many that they smooth one another's edges, a place from 0 to 1 that
    /// differs from theirs.
    pub brief: Option<f64>,
}

impl Sweep<'_> {
    /// How far a point's ray moves over the sky, or nothing if that is too far to follow.
    #[inline]
    pub(super) fn on_sky(&self, point: Point) -> Vector3<f32> {
        let ends = self.open.ray(point).sky.zip(self.close.ray(point).sky);
        let drift = ends.map(|(open, close)| close.direction - open.direction);
        drift.filter(|drift| drift.norm_squared() < 0.25).unwrap_or_default()
    }

    /// The same for a crossing that is at a point, or is like the one there.
    #[inline]
    pub(super) fn on_disk(&self, point: Point, order: usize, crossing: &Crossing) -> Crossing {
        let ends = self.crossings(point, order).filter(|(open, close)| {
            breaks::are_close(open, crossing) && breaks::are_close(crossing, close)
        });
        ends.map(|(open, close)| breaks::step(open, close)).unwrap_or_default()
    }

    #[inline]
    fn crossings(&self, point: Point, order: usize) -> Option<(&Crossing, &Crossing)> {
        self.open.ray(point).crossings.get(order).zip(self.close.ray(point).crossings.get(order))
    }

    /// Where across each cell to scan it, if one scan is enough. In a small picture edges count for too
    /// much, unless they are those of a volume, which are soft.
    pub(super) fn single_scan(&self) -> Option<f64> {
        let optics = self.open.optics;
        self.brief
            .filter(|_| optics.volume.is_some() || 2.0 * optics.size.area() as f32 > SMALL_PICTURE)
    }

    /// Sorts points into those for which the `middle` of the moment can stand, and the others.
    pub fn sort(&self, middle: &Grid, points: &[Point]) -> (Vec<Point>, Vec<Point>) {
        let edge_step =
            (middle.optics.size.area() as f32 / SMALL_PICTURE).sqrt().clamp(SHORTEST_STEP, STEP);
        let volume_step = if self.brief.is_some() { BRIEF_STEP } else { STEP };
        let is_swept: Vec<_> = middle
            .points
            .iter()
            .map(|&at| self.is_swept(middle, at) || edge_step < STEP && is_beside_break(middle, at))
            .collect();
        points.iter().partition(|&&[col, row]| {
            let point = [col, row];
            let is_near_edge = (row - 1..=row + 1)
                .any(|row| is_swept[middle.slot([col - 1, row])..][..3].contains(&true));
            self.is_straight_on_sky(middle, point)
                && self.is_straight_on_disk(middle, point)
                && !(is_near_edge && self.edges_move(middle, point) > edge_step)
                && !middle
                    .optics
                    .volume
                    .is_some_and(|volume| self.volume_moves(middle, point, volume) > volume_step)
        })
    }

    /// Whether anything that breaks the map passes over a point.
    #[inline]
    fn is_swept(&self, middle: &Grid, point: Point) -> bool {
        let now = middle.ray(point);
        [self.open, self.close].into_iter().any(|end| {
            let then = end.ray(point);
            let is_passed = |(now, then): (&Crossing, &Crossing)| {
                middle.plane.disk.contains(now.r) != end.plane.disk.contains(then.r)
            };
            middle.plane.between(&then, &now) != Break::None
                || now.crossings.iter().zip(then.crossings).any(is_passed)
        })
    }

    #[inline]
    fn is_straight_on_sky(&self, middle: &Grid, point: Point) -> bool {
        let [Some(open), Some(now), Some(close)] =
            [self.open, middle, self.close].map(|grid| Some(grid.ray(point).sky?.direction))
        else {
            return true;
        };
        let slopes = middle.sky_slopes(point, now);
        // Beside the shadow the sky is wound up so tightly that no motion of it shows.
        if slopes.iter().any(|slope| slope.norm_squared() > (0.5 * SKY_STEP).powi(2)) {
            return true;
        }
        let footprint = Footprint::new(slopes);
        let is_deformed = || {
            let (before, after) =
                (self.open.sky_slopes(point, open), self.close.sky_slopes(point, close));
            let along_sky = |change: Vector3<f32>| change - now * now.dot(&change);
            (0..2).any(|axis| footprint.pixels(along_sky(after[axis] - before[axis])) > DEFORMATION)
        };
        footprint.pixels(close - open) <= STEP
            || (close - open).norm() < STRAIGHT_DRIFT
                && footprint.pixels(now - (open + close).normalize()) < BOW
                && !is_deformed()
                && !self.passes_core(point)
    }

    /// Whether the hole may have passed over a point between the rays. Only one that is small in the
    /// picture can, within a straight drift.
    fn passes_core(&self, point: Point) -> bool {
        self.open.optics.camera.placement().r * f64::from(STRAIGHT_DRIFT) > 4.0 && {
            let [open, close] =
                [self.open, self.close].map(|end| end.bearing(point.map(f64::from)));
            open.straddles_core(&close, self.open.optics, ROUGH_BEARING_STEP)
        }
    }

    #[inline]
    fn is_straight_on_disk(&self, middle: &Grid, point: Point) -> bool {
        let crossings = middle.ray(point).crossings.iter().enumerate();
        crossings.filter(|(_, now)| middle.plane.disk.contains(now.r)).all(|(order, now)| {
            // An image that comes or goes, or is thinner than a pixel, is judged by the speed of its edges.
            let Some((open, close)) = self.crossings(point, order) else { return true };
            let Some(footprint) = Footprint::in_plane(middle, point, order, now) else {
                return true;
            };
            let (first, second) = (breaks::step(open, now), breaks::step(now, close));
            footprint.pixels(in_plane(first.plus(second, 1.0), now)) <= STEP
                || breaks::are_close(open, close)
                    && footprint.pixels(in_plane(second.plus(first, -1.0), now)) < 2.0 * BOW
        })
    }

    /// About how many pixels the edges near a point move.
    fn edges_move(&self, middle: &Grid, point: Point) -> f32 {
        let [before, now, after] = [self.open, middle, self.close].map(|grid| grid.plane.disk);
        let resized = (after.inner - before.inner).abs().max((after.outer - before.outer).abs());
        let crossings = middle.ray(point).crossings.iter().enumerate();
        let near = crossings
            .filter(|(_, at)| (now.inner / NEAR_EDGE..now.outer * NEAR_EDGE).contains(&at.r));
        let speeds = near.filter_map(|(order, crossing)| {
            let (open, close) = self.crossings(point, order)?;
            let [across, down] = Footprint::in_plane(middle, point, order, crossing)?.slopes;
            Some(((close.r - open.r).abs() + resized) / across.x.hypot(down.x))
        });
        speeds.fold(self.hole_moves(middle, point), f32::max)
    }

    /// About how many pixels the shadow and its rings move at a point, or the rim of an edge-on disk.
    fn hole_moves(&self, middle: &Grid, point: Point) -> f32 {
        let [col, row] = point.map(f64::from);
        let change = |from: Bearing, to: Bearing| (to.impact - from.impact).cast::<f32>();
        let slope = |[right, down]: [f64; 2]| {
            change(
                middle.bearing([col - right, row - down]),
                middle.bearing([col + right, row + down]),
            )
        };
        let drift = change(self.open.bearing([col, row]), self.close.bearing([col, row]));
        let [before, after] = [self.open, self.close].map(|end| end.optics.camera.placement());
        let rim = middle.optics.outermost().min(before.r);
        let opening = rim * (after.theta.radians() - before.theta.radians()).abs();
        let sideways = Footprint::new([slope([0.5, 0.0]), slope([0.0, 0.5])]).pixels(drift);
        let [from, to] = [self.open, self.close].map(|end| end.optics.camera.hole().spin().asin());
        let reshaped = SHADOW_PER_SPIN * (to - from).abs();
        sideways.max((opening.max(reshaped) / middle.optics.pixel_length()) as f32)
    }

    /// About how many pixels a volume moves at a point. Nothing draws its drift.
    fn volume_moves(&self, middle: &Grid, point: Point, volume: Volume) -> f32 {
        let ray = middle.ray(point);
        let height = middle.optics.camera.placement().theta.sin_cos().1.abs();
        let top = DEPTH * volume.thickness;
        // A ray that never crosses the plane is nearest to it at one of its ends.
        let stays_above = ray.crossings.is_empty()
            && ray.sky.is_some_and(|sky| height.min(sky.direction.z.abs().into()) > top);
        let bearing = middle.bearing(point.map(f64::from));
        if stays_above || !bearing.may_meet(middle.optics) {
            return 0.0;
        }
        let crossings = ray.crossings.iter().enumerate();
        let within = crossings.filter(|(_, now)| volume.extent.contains(now.r.into()));
        let speeds = within.filter_map(|(order, now)| {
            let (open, close) = self.crossings(point, order)?;
            let footprint = Footprint::in_plane(middle, point, order, now)?;
            Some(footprint.pixels(in_plane(breaks::step(open, close), now)))
        });
        speeds.fold(self.hole_moves(middle, point), f32::max)
    }
}

/// Whether the map breaks between a point and the next to its right or below it. An edge that moves by less
/// than a pixel may pass over no point at all.
fn is_beside_break(grid: &Grid, [col, row]: Point) -> bool {
    let mut next = [[col + 1, row], [col, row + 1]].into_iter().filter_map(|next| grid.find(next));
    next.any(|slot| grid.plane.between(&grid.ray([col, row]), &grid.rays.ray(slot)) != Break::None)
}

/// A change of a crossing, as lengths outward and around.
#[inline]
fn in_plane(change: Crossing, at: &Crossing) -> Vector3<f32> {
    Vector3::new(change.r, change.phi * at.r, 0.0)
}

/// What one pixel to the right and one down are on some surface, as a measure of lengths there.
struct Footprint {
    slopes: [Vector3<f32>; 2],
    /// The square of a least width, which keeps the measure finite where the map folds, and above the
    /// rounding of the rays.
    width: f32,
    per_determinant: f32,
}

impl Footprint {
    #[inline]
    fn new([a, b]: [Vector3<f32>; 2]) -> Self {
        let trace = a.norm_squared() + b.norm_squared();
        let width = 1e-4 * trace + 1e-12;
        let determinant = a.cross(&b).norm_squared() + width * (trace + width);
        Self { slopes: [a, b], width, per_determinant: 1.0 / determinant }
    }

    /// That of a crossing, unless its neighbors are too far from it to tell.
    #[inline]
    fn in_plane(grid: &Grid, point: Point, order: usize, at: &Crossing) -> Option<Self> {
        let slopes = grid.disk_slopes(point, order, at);
        let is_linear = slopes.iter().all(|&slope| breaks::are_close(at, &at.plus(slope, 1.0)));
        is_linear.then(|| Self::new(slopes.map(|slope| in_plane(slope, at))))
    }

    /// The length in pixels of a step along the surface.
    #[inline]
    fn pixels(&self, step: Vector3<f32>) -> f32 {
        let [a, b] = &self.slopes;
        let across = step.cross(a).norm_squared() + step.cross(b).norm_squared();
        ((across + self.width * step.norm_squared()) * self.per_determinant).sqrt()
    }
}
