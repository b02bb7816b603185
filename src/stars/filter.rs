//! What each beam sees of the stars: the shape that one has in the picture, and a box around all that may light it.

use std::f64::consts::TAU;

use super::Starfield;
use super::gaussian::{CUTOFF, TRUNCATED_INTEGRAL};
use super::tier::{RESOLVED_CELLS, UNRESOLVED_CELLS};
use crate::beams::{Beam, BeamTile, SkyRotation};
use crate::camera::Projection;
use crate::kernel::{
    Bundle, Item, Kernel, Number, Real, SoaBuffer, Vector, inlined, math, record, when,
};
use crate::raster::{PIXEL_FILTER_SIGMA, Size};
use crate::spectrum::RgbShift;
use crate::trace::Optics;

/// The standard deviation of a star's image, in pixels. Any narrower, and its flux would vary as
/// it moved across them.
const STAR_SIGMA: f64 = 0.6;
/// The least angle between neighboring rays that `f32` gives well enough to be scaled up.
const MIN_DIFFERENTIAL: f64 = 3e-6;
/// A star's radius in pixels is this many times a pixel over the Einstein ring's radius, within these limits. It is at least
/// the angle that `f32` can tell.
const RADIUS_FACTOR: f64 = 0.7;
const RADIUS_RANGE: [f64; 2] = [0.004, 0.05];
const MIN_RADIUS: f64 = 1e-7;
/// More than any number in a [`BvhNode`].
pub const EMPTY_BOUND: f64 = 1e30;

#[derive(Clone, Copy)]
pub struct PointSpread {
    projection: Projection,
    size: Size,
    max_stretch: f64,
    /// The angular size of a star. It is far under a pixel, and just enough to cover the curvature of
    /// a footprint on the Einstein ring, which would otherwise break a star's ring into beads.
    star_radius: f64,
}

impl PointSpread {
    pub fn new(optics: &Optics) -> Self {
        let width = optics.camera.pixel_width(optics.size);
        let r = optics.camera.placement().r;
        // A distant camera's pixel spans the change of the deflection 4/b across it, here at b = 20.
        let (pixel, einstein) =
            if r.is_finite() { (width, 2.0 / r.sqrt()) } else { (width / 100.0, 1.0) };
        Self {
            projection: optics.camera.placement().projection,
            size: optics.size,
            max_stretch: (width / MIN_DIFFERENTIAL).max(1.0),
            star_radius: (pixel
                * (RADIUS_FACTOR * pixel / einstein).clamp(RADIUS_RANGE[0], RADIUS_RANGE[1]))
            .max(MIN_RADIUS),
        }
    }

    /// The axes of the Gaussian on the sky whose stars light a beam at a pixel. On a map of the sphere they are
    /// drawn out as the map is, so that stars are round on a dome or in a viewer.
    #[inline(always)]
    fn axes<V: Real>(
        &self,
        beam: &Beam<V>,
        [right, down]: [Vector<V>; 2],
        pixel: [V; 2],
    ) -> [Vector<V>; 2] {
        // The tent widens what it sums.
        let tent =
            beam.weight.splat(PIXEL_FILTER_SIGMA.powi(2)).zero_unless(beam.weight.below(1.0));
        let spread = inlined!(|stretch: V| (stretch.square() * STAR_SIGMA.powi(2) - tent).sqrt());
        let round = spread(tent.one());
        match self.projection.stretch(self.size, pixel) {
            None => [right * round, down * round],
            Some(([x, y], stretch)) => [
                (right * x + down * y) * spread(stretch.at_most(self.max_stretch)),
                (down * x - right * y) * round,
            ],
        }
    }
}

record! {
    /// A beam's Gaussian, whose covariance is that of its footprint plus that of a star. The star's part keeps it
    /// finite on a caustic.
    pub struct StarFilter<V> {
        direction: Vector<V>,
        /// These take an offset to standard deviations: along its streak, and to the side of that.
        whitening: [Vector<V>; 2],
        /// The length of that streak, in standard deviations.
        streak_length: V,
        /// The light in the beam from a flux of 1 at its middle.
        peak: V,
        /// About how far it reaches, in radians.
        radius: V,
        shift: V,
    }
}

record! {
    /// The least of some numbers over some beams. The greatest of a number is the least of its negative.
    pub struct BvhNode<V> {
        /// Of each coordinate that they reach, and of its negative.
        corners: [Vector<V>; 2],
        min_radius: V,
        minus_streak_length: V,
        /// Of the shift, and of its negative.
        shifts: [V; 2],
    }
}

/// Gives each beam its sight and its node, and the light of the tiers that it sees summed.
pub struct BuildStarFilters<'a> {
    pub tile: &'a BeamTile,
    /// The factor on each beam's starlight.
    pub gains: &'a SoaBuffer<f64>,
    pub sky_rotation: &'a SkyRotation,
    /// From the panorama's frame to that of the sights.
    pub search_from_panorama: &'a [[f64; 3]; 3],
    pub point_spread: &'a PointSpread,
    pub field: &'a Starfield,
    /// The widths of the finest and the coarsest tier's cells.
    pub cell_width_range: [f64; 2],
    pub texel_shift: &'a RgbShift,
    pub filters: &'a mut SoaBuffer<StarFilter>,
    /// It is empty if there is to be no tree.
    pub leaves: &'a mut SoaBuffer<BvhNode>,
    pub radiance: &'a mut SoaBuffer<Vector<f64>>,
}

impl Kernel for BuildStarFilters<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let gain = self.gains.get(item);
        let (live, mut node) = (gain.above(0.0), BvhNode::filled(item.zero + EMPTY_BOUND));
        when!(live => [node] { node = self.build(item, gain, live) });
        if !self.leaves.is_empty() {
            self.leaves.set(item, node);
        }
    }
}

impl BuildStarFilters<'_> {
    #[inline(always)]
    fn build<V: Real>(&mut self, item: Item<V>, gain: V, live: V::Mask) -> BvhNode<V> {
        let beam = self.tile.beams.get(item);
        let (patch, drift) =
            self.sky_rotation.to_panorama(beam.sky, self.tile.sky_motion.get(item));
        let corner = self.tile.lattice.region;
        let pixel = beam.position + Vector::splat(gain, [corner.left as f64, corner.top as f64]);
        let axes = self.point_spread.axes(&beam, patch.differentials, pixel.0);
        let size = self.point_spread.star_radius.powi(2);
        let radius =
            ((axes[0].length_squared() + axes[1].length_squared() + 3.0 * size) * CUTOFF).sqrt();

        let is_summed = live & radius.above(RESOLVED_CELLS * self.cell_width_range[0]);
        when!(is_summed => {
            let light = self.field.unresolved_radiance(patch.direction, axes, radius, is_summed) * self.texel_shift.factor(patch.shift);
            self.radiance.set(item, (light * gain).if_else(is_summed, Vector::filled(item.zero)));
        });

        let (direction, axes) = (
            patch.direction.transformed(self.search_from_panorama),
            [
                axes[0].transformed(self.search_from_panorama),
                axes[1].transformed(self.search_from_panorama),
            ],
        );
        let (mut whitening, per_area) = whitening(direction, axes, size);
        let (mut streak_length, mut half) = (item.zero, Vector::filled(item.zero));
        if let Some(drift) = drift {
            let drift = drift.transformed(self.search_from_panorama);
            let along = Vector([drift.dot(whitening[0]) + 1e-6, drift.dot(whitening[1])]);
            streak_length = along.length();
            let Vector([cos, sin]) = along * streak_length.recip();
            whitening =
                [whitening[0] * cos + whitening[1] * sin, whitening[1] * cos - whitening[0] * sin];
            half = drift.map_each(inlined!(|part: V| part.abs() * 0.5));
        }
        let has_points = live & radius.below(UNRESOLVED_CELLS * self.cell_width_range[1]);
        let peak = (per_area * gain * (1.0 / (TAU * TRUNCATED_INTEGRAL))).zero_unless(has_points);
        self.filters.set(
            item,
            StarFilter { direction, whitening, streak_length, peak, radius, shift: patch.shift },
        );

        // The sphere curves away from the footprint's plane by half the distance squared.
        let length = (half[0] + half[1] + half[2]) * 2.0;
        let sag = (radius + length * 0.5).square() * 0.5;
        let variances = axes[0] * axes[0] + axes[1] * axes[1];
        let extent = variances
            .map_each(inlined!(|variance: V| ((variance + size) * CUTOFF).sqrt() + sag))
            + half;
        let node = BvhNode {
            corners: [direction - extent, -direction - extent],
            min_radius: radius,
            minus_streak_length: -length,
            shifts: [patch.shift, -patch.shift],
        };
        node.if_else(has_points, BvhNode::filled(item.zero + EMPTY_BOUND))
    }
}

/// Two vectors that take an offset from a direction to standard deviations, of the Gaussian that has these axes and
/// this much more variance all around. Then one over the product of its standard deviations.
#[inline(always)]
fn whitening<V: Number>(
    Vector([x, y, z]): Vector<V>,
    [a, b]: [Vector<V>; 2],
    more: f64,
) -> ([Vector<V>; 2], V) {
    // Two unit vectors at right angles to the direction (Duff et al. 2017).
    let sign = math::copy_sign(z.one(), z);
    let bend = -(sign + z).recip();
    let first = Vector([sign * x * x * bend + 1.0, sign * x * y * bend, -sign * x]);
    let second = Vector([x * y * bend, y * y * bend + sign, -y]);

    // The inverse of the covariance's Cholesky factor, on those.
    let (across, down) =
        (Vector([a.dot(first), b.dot(first)]), Vector([a.dot(second), b.dot(second)]));
    let determinant = across.perp_dot(down).square()
        + (across.length_squared() + down.length_squared() + more) * more;
    let (variance, per_area) = (across.length_squared() + more, determinant.sqrt().recip());
    let per_deviation = variance.sqrt().recip();
    let rest = (second * variance - first * across.dot(down)) * (per_deviation * per_area);
    ([first * per_deviation, rest], per_area)
}
