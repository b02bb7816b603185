//! Builds each beam's star filter: the Gaussian on the sky with which it weights point stars.
//!
//! A *beam* is a bundle of rays at most a pixel wide. A star should look like a small round Gaussian in the picture.
//! The beam's ray differentials carry that shape onto the sky, where it is an ellipse, and normalizing it there gives
//! each image of a star its magnification (after James et al. 2015). With motion blur the filter is swept along a
//! *streak*. Each filter also gets a bounding box, a leaf of the bounding volume hierarchy (BVH) in [`super::search`].
//!
//! A [tier](super::tier) is the stars in one range of brightness, on a grid of cells. A beam *resolves* it, and sees
//! points, if its filter covers few cells, and otherwise sees its mean radiance. A filter ends at the *cutoff*, which
//! is √[`CUTOFF`] standard deviations from its center.
//!
//! A `Kernel` is a compute kernel, and `V` has one of its items per SIMD lane; see [`crate::kernel`]. `when!` is a
//! masked `if`, and lists what it changes. `map_each` maps each component, and `inlined!` forces a closure inline.
//! `record!` declares a struct that buffers can hold.

use std::f64::consts::TAU;

use super::Starfield;
use super::gaussian::{CUTOFF, TRUNCATED_INTEGRAL};
use super::tier::{RESOLVED_CELLS, UNRESOLVED_CELLS};
use crate::beams::{Beam, BeamTile, SkyRotation};
use crate::camera::Projection;
use crate::kernel::{
    Bundle as _, Item, Kernel, Number, Real, SoaBuffer, Vector, inlined, math, record, when,
};
use crate::raster::{PIXEL_FILTER_SIGMA, Size};
use crate::spectrum::RgbShift;
use crate::trace::Optics;

/// The standard deviation of a star's image, in pixels. A narrower star would flicker as it moved across pixels.
const STAR_SIGMA: f64 = 0.6;
/// The least angle between neighboring rays, in radians, that `f32` gives precisely enough to be scaled up.
const MIN_DIFFERENTIAL: f64 = 3e-6;
/// A star's own radius, in pixels, is this factor times the ratio of a pixel to the Einstein ring's radius.
const RADIUS_FACTOR: f64 = 0.7;
/// The bounds on that radius, in pixels.
const RADIUS_RANGE: [f64; 2] = [0.004, 0.05];
/// A further floor on that radius, in radians: about the least angle that `f32` resolves.
const MIN_RADIUS: f64 = 1e-7;
/// Every field of a [`BvhNode`] that holds no beam. It is greater than any real value, so taking minima ignores it.
pub const EMPTY_BOUND: f64 = 1e30;

/// The point spread function: the shape of a star's image in a picture.
#[derive(Clone, Copy)]
pub struct PointSpread {
    projection: Projection,
    size: Size,
    /// The most by which a star is stretched to follow the projection, as near a pole.
    max_stretch: f64,
    /// The standard deviation of a star itself, in radians. It is far under a pixel, and just enough to cover the
    /// curvature of a beam's footprint on the Einstein ring, which would otherwise break a star's ring into beads.
    star_radius: f64,
}

impl PointSpread {
    pub fn new(optics: &Optics) -> Self {
        // `optics` are the settings of tracing, and `r` is the camera's distance from the hole, in units of its mass.
        let width = optics.camera.pixel_width(optics.size);
        let r = optics.camera.placement().r;
        // A distant camera is at infinity, and its pixel is a length. The pixel's angle is then the change of the
        // deflection 4/b across it, at the impact parameter b = 20.
        let (pixel_angle, einstein_radius) =
            if r.is_finite() { (width, 2.0 / r.sqrt()) } else { (width / 100.0, 1.0) };
        Self {
            projection: optics.camera.placement().projection,
            size: optics.size,
            max_stretch: (width / MIN_DIFFERENTIAL).max(1.0),
            star_radius: (pixel_angle
                * (RADIUS_FACTOR * pixel_angle / einstein_radius)
                    .clamp(RADIUS_RANGE[0], RADIUS_RANGE[1]))
            .max(MIN_RADIUS),
        }
    }

    /// The axes, at one standard deviation, of the Gaussian on the sky for a beam at `pixel` with these differentials.
    /// In a fisheye or an equirectangular picture they are stretched as the projection is, so that stars are round on
    /// a dome or in a 360° viewer.
    #[inline(always)]
    fn axes<V: Real>(
        &self,
        beam: &Beam<V>,
        [right, down]: [Vector<V>; 2],
        pixel: [V; 2],
    ) -> [Vector<V>; 2] {
        // A subpixel beam, whose `weight` (its fraction of a pixel) is under 1, is splatted with the pixel's tent
        // filter. That adds the tent's variance, which is taken off here.
        let tent_variance =
            beam.weight.splat(PIXEL_FILTER_SIGMA.powi(2)).zero_unless(beam.weight.below(1.0));
        let sigma =
            inlined!(|stretch: V| (stretch.square() * STAR_SIGMA.powi(2) - tent_variance).sqrt());
        let unstretched = sigma(tent_variance.one());
        match self.projection.stretch(self.size, pixel) {
            None => [right * unstretched, down * unstretched],
            // (x, y) is the unit vector in the picture along which the projection stretches.
            Some(([x, y], stretch)) => [
                (right * x + down * y) * sigma(stretch.at_most(self.max_stretch)),
                (down * x - right * y) * unstretched,
            ],
        }
    }
}

record! {
    /// A beam's Gaussian on the sky. Its covariance is that of the point spread function there plus that of a star
    /// itself, which keeps the magnification finite on a caustic.
    pub struct StarFilter<V> {
        /// The unit vector to its center.
        direction: Vector<V>,
        /// Dot products with these give an offset from the center in standard deviations: along the streak, if there is
        /// one, and across it.
        whitening: [Vector<V>; 2],
        /// In standard deviations.
        streak_length: V,
        /// The beam's radiance from a star of flux 1 at the center. It is 0 if the beam resolves no stars.
        peak: V,
        /// A bound on the distance from the center to the cutoff, in radians, without the streak.
        radius: V,
        /// The frequency ratio g of the sky's light, seen over emitted.
        shift: V,
    }
}

record! {
    /// The bounds of a group of beams' filters. Every field is a minimum over those beams, and a maximum is stored as
    /// the minimum of its negative, so that nodes are merged by one operation.
    pub struct BvhNode<V> {
        /// The low corner of the box around all the filters and their streaks, and the negative of its high corner.
        corners: [Vector<V>; 2],
        /// The least [`StarFilter::radius`].
        min_radius: V,
        /// The negative of a bound on the longest streak, in radians.
        minus_streak_length: V,
        /// The least frequency ratio g, and the negative of the greatest.
        shifts: [V; 2],
    }
}

/// Writes each beam's filter and its leaf of the BVH, and starts its `radiance` with that of the unresolved tiers.
pub struct BuildStarFilters<'a> {
    /// The beams of one rectangle of the picture.
    pub tile: &'a BeamTile,
    /// The factor on each beam's starlight. A beam for which it is 0 is skipped.
    pub gains: &'a SoaBuffer<f64>,
    pub sky_rotation: &'a SkyRotation,
    /// The rotation, by rows, from the coordinates of the sky's panorama to those in which filters and boxes are given.
    pub search_from_panorama: &'a [[f64; 3]; 3],
    pub point_spread: &'a PointSpread,
    /// All the tiers.
    pub field: &'a Starfield,
    /// The widths of the finest and of the coarsest tier's cells, in radians.
    pub cell_width_range: [f64; 2],
    /// Turns a frequency ratio g into a factor on each channel.
    pub rgb_shift: &'a RgbShift,
    pub filters: &'a mut SoaBuffer<StarFilter>,
    /// It is empty on a GPU, which builds no BVH.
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
    /// Writes one beam's filter and unresolved radiance, and returns its leaf.
    #[inline(always)]
    fn build<V: Real>(&mut self, item: Item<V>, gain: V, live: V::Mask) -> BvhNode<V> {
        let beam = self.tile.beams.get(item);
        // Where the beam meets the sky, and how far that moves over the shutter interval, in the panorama's frame.
        let (hit, motion) = self.sky_rotation.to_panorama(beam.sky, self.tile.sky_motion.get(item));
        let region = self.tile.lattice.region;
        let pixel = beam.position + Vector::splat(gain, [region.left as f64, region.top as f64]);
        let axes = self.point_spread.axes(&beam, hit.differentials, pixel.0);
        let star_variance = self.point_spread.star_radius.powi(2);
        let radius = ((axes[0].length_squared() + axes[1].length_squared() + 3.0 * star_variance)
            * CUTOFF)
            .sqrt();

        let has_unresolved = live & radius.above(RESOLVED_CELLS * self.cell_width_range[0]);
        when!(has_unresolved => {
            let radiance = self.field.unresolved_radiance(hit.direction, axes, radius, has_unresolved) * self.rgb_shift.factor(hit.shift);
            self.radiance.set(item, (radiance * gain).if_else(has_unresolved, Vector::filled(item.zero)));
        });

        let (direction, axes) = (
            hit.direction.transformed(self.search_from_panorama),
            [
                axes[0].transformed(self.search_from_panorama),
                axes[1].transformed(self.search_from_panorama),
            ],
        );
        let (mut whitening, inverse_area) = whitening(direction, axes, star_variance);
        let (mut streak_length, mut half_streak) = (item.zero, Vector::filled(item.zero));
        if let Some(motion) = motion {
            let motion = motion.transformed(self.search_from_panorama);
            // Turn the whitened axes so that the first is along the streak. The 1e-6 gives a still beam a direction.
            let along = Vector([motion.dot(whitening[0]) + 1e-6, motion.dot(whitening[1])]);
            streak_length = along.length();
            let Vector([cos, sin]) = along * streak_length.recip();
            whitening =
                [whitening[0] * cos + whitening[1] * sin, whitening[1] * cos - whitening[0] * sin];
            half_streak = motion.map_each(inlined!(|component: V| component.abs() * 0.5));
        }
        let has_resolved = live & radius.below(UNRESOLVED_CELLS * self.cell_width_range[1]);
        let peak =
            (inverse_area * gain * (1.0 / (TAU * TRUNCATED_INTEGRAL))).zero_unless(has_resolved);
        self.filters.set(
            item,
            StarFilter { direction, whitening, streak_length, peak, radius, shift: hit.shift },
        );

        // The box must also hold the sphere's curve away from the tangent plane, which is half the distance squared.
        let length = (half_streak[0] + half_streak[1] + half_streak[2]) * 2.0;
        let sagitta = (radius + length * 0.5).square() * 0.5;
        let variances = axes[0] * axes[0] + axes[1] * axes[1];
        let extent = variances
            .map_each(inlined!(
                |variance: V| ((variance + star_variance) * CUTOFF).sqrt() + sagitta
            ))
            + half_streak;
        let node = BvhNode {
            corners: [direction - extent, -direction - extent],
            min_radius: radius,
            minus_streak_length: -length,
            shifts: [hit.shift, -hit.shift],
        };
        node.if_else(has_resolved, BvhNode::filled(item.zero + EMPTY_BOUND))
    }
}

/// The whitening transform of a Gaussian around a unit direction, with the axes `a` and `b` and an isotropic
/// `extra_variance`. Returns two vectors whose dot products with an offset give it in standard deviations, and the
/// inverse of the product of the two principal standard deviations.
#[inline(always)]
fn whitening<V: Number>(
    Vector([x, y, z]): Vector<V>,
    [a, b]: [Vector<V>; 2],
    extra_variance: f64,
) -> ([Vector<V>; 2], V) {
    // An orthonormal basis of the tangent plane (Duff et al. 2017).
    let sign = math::copy_sign(z.one(), z);
    let factor = -(sign + z).recip();
    let first = Vector([sign * x * x * factor + 1.0, sign * x * y * factor, -sign * x]);
    let second = Vector([x * y * factor, y * y * factor + sign, -y]);

    // The inverse of the Cholesky factor of the covariance, in that basis.
    let (on_first, on_second) =
        (Vector([a.dot(first), b.dot(first)]), Vector([a.dot(second), b.dot(second)]));
    let determinant = on_first.perp_dot(on_second).square()
        + (on_first.length_squared() + on_second.length_squared() + extra_variance)
            * extra_variance;
    let (variance, inverse_area) =
        (on_first.length_squared() + extra_variance, determinant.sqrt().recip());
    let inverse_sigma = variance.sqrt().recip();
    let second_row =
        (second * variance - first * on_first.dot(on_second)) * (inverse_sigma * inverse_area);
    ([first * inverse_sigma, second_row], inverse_area)
}
