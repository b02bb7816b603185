//! What each beam sees of the stars: the shape that one has in the picture, and a box around all that may light it.

use std::f64::consts::TAU;

use super::Starfield;
use super::star::{POINTS_WITHIN, SUMMED_BEYOND};
use super::weigh::{CUTOFF, KEPT};
use crate::beams::{Beam, SkyFrame, Tile};
use crate::camera::Projection;
use crate::lanes::{
    Bundle, Item, Kernel, Number, Planes, Real, Vector, inlined, math, record, when,
};
use crate::raster::{PIXEL_SPREAD, Size};
use crate::spectrum::TexelShift;
use crate::trace::Optics;

/// The standard deviation of a star's image, in pixels. Any narrower, and its flux would vary as
/// it moved across them.
const SPREAD: f64 = 0.6;
/// The least angle between neighboring rays that `f32` gives well enough to be scaled up.
const LEAST_SLOPE: f64 = 3e-6;
/// A star's radius in pixels is this many times a pixel over the Einstein ring's radius, within these limits. It is at least
/// the angle that `f32` can tell.
const CURVATURE: f64 = 0.7;
const RADII: [f64; 2] = [0.004, 0.05];
const LEAST_RADIUS: f64 = 1e-7;
/// More than any number in a [`Node`].
pub const NOTHING: f64 = 1e30;

#[derive(Clone, Copy)]
pub struct StarImage {
    projection: Projection,
    size: Size,
    most_stretch: f64,
    /// The angular size of a star. It is far under a pixel, and just enough to cover the curvature of
    /// a footprint on the Einstein ring, which would otherwise break a star's ring into beads.
    radius: f64,
}

impl StarImage {
    pub fn new(optics: &Optics) -> Self {
        let width = optics.camera.pixel_width(optics.size);
        let r = optics.camera.placement().r;
        // A distant camera's pixel spans the change of the deflection 4/b across it, here at b = 20.
        let (pixel, einstein) =
            if r.is_finite() { (width, 2.0 / r.sqrt()) } else { (width / 100.0, 1.0) };
        Self {
            projection: optics.camera.placement().projection,
            size: optics.size,
            most_stretch: (width / LEAST_SLOPE).max(1.0),
            radius: (pixel * (CURVATURE * pixel / einstein).clamp(RADII[0], RADII[1]))
                .max(LEAST_RADIUS),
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
        let tent = beam.share.splat(PIXEL_SPREAD.powi(2)).only(beam.share.below(1.0));
        let spread = inlined!(|stretch: V| (stretch.square() * SPREAD.powi(2) - tent).sqrt());
        let round = spread(tent.one());
        match self.projection.stretch(self.size, pixel) {
            None => [right * round, down * round],
            Some(([x, y], stretch)) => [
                (right * x + down * y) * spread(stretch.at_most(self.most_stretch)),
                (down * x - right * y) * round,
            ],
        }
    }
}

record! {
    /// A beam's Gaussian, whose covariance is that of its footprint plus that of a star. The star's part keeps it
    /// finite on a caustic.
    pub struct Sight<V> {
        direction: Vector<V>,
        /// These take an offset to standard deviations: along its streak, and to the side of that.
        rulers: [Vector<V>; 2],
        /// The length of that streak, in standard deviations.
        streak: V,
        /// The light in the beam from a flux of 1 at its middle.
        peak: V,
        /// About how far it reaches, in radians.
        reach: V,
        shift: V,
    }
}

record! {
    /// The least of some numbers over some beams. The greatest of a number is the least of its negative.
    pub struct Node<V> {
        /// Of each coordinate that they reach, and of its negative.
        corners: [Vector<V>; 2],
        reach: V,
        minus_streak: V,
        /// Of the shift, and of its negative.
        shifts: [V; 2],
    }
}

/// Gives each beam its sight and its node, and the light of the tiers that it sees summed.
pub struct TakeSights<'a> {
    pub tile: &'a Tile,
    /// The factor on each beam's starlight.
    pub gains: &'a Planes<f64>,
    pub frame: &'a SkyFrame,
    /// From the panorama's frame to that of the sights.
    pub turn: &'a [[f64; 3]; 3],
    pub image: &'a StarImage,
    pub field: &'a Starfield,
    /// The widths of the finest and the coarsest tier's cells.
    pub cells: [f64; 2],
    pub texel_shift: &'a TexelShift,
    pub sights: &'a mut Planes<Sight>,
    /// It is empty if there is to be no tree.
    pub nodes: &'a mut Planes<Node>,
    pub light: &'a mut Planes<Vector<f64>>,
}

impl Kernel for TakeSights<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let gain = self.gains.get(item);
        let (live, mut node) = (gain.above(0.0), Node::filled(item.zero + NOTHING));
        when!(live => [node] { node = self.take(item, gain, live) });
        if !self.nodes.is_empty() {
            self.nodes.set(item, node);
        }
    }
}

impl TakeSights<'_> {
    #[inline(always)]
    fn take<V: Real>(&mut self, item: Item<V>, gain: V, live: V::Mask) -> Node<V> {
        let beam = self.tile.beams.get(item);
        let (patch, drift) = self.frame.turned(beam.sky, self.tile.drifts.get(item));
        let corner = self.tile.lattice.region;
        let pixel = beam.place + Vector::splat(gain, [corner.left as f64, corner.top as f64]);
        let axes = self.image.axes(&beam, patch.slopes, pixel.0);
        let size = self.image.radius.powi(2);
        let reach = ((axes[0].squared() + axes[1].squared() + 3.0 * size) * CUTOFF).sqrt();

        let is_summed = live & reach.above(POINTS_WITHIN * self.cells[0]);
        when!(is_summed => {
            let light = self.field.summed(patch.direction, axes, reach, is_summed) * self.texel_shift.factor(patch.shift);
            self.light.set(item, (light * gain).or_else(is_summed, Vector::filled(item.zero)));
        });

        let (direction, axes) = (
            patch.direction.turned(self.turn),
            [axes[0].turned(self.turn), axes[1].turned(self.turn)],
        );
        let (mut rulers, per_area) = rulers(direction, axes, size);
        let (mut streak, mut half) = (item.zero, Vector::filled(item.zero));
        if let Some(drift) = drift {
            let drift = drift.turned(self.turn);
            let along = Vector([drift.dot(rulers[0]) + 1e-6, drift.dot(rulers[1])]);
            streak = along.length();
            let Vector([cos, sin]) = along * streak.recip();
            rulers = [rulers[0] * cos + rulers[1] * sin, rulers[1] * cos - rulers[0] * sin];
            half = drift.each(inlined!(|part: V| part.abs() * 0.5));
        }
        let has_points = live & reach.below(SUMMED_BEYOND * self.cells[1]);
        let peak = (per_area * gain * (1.0 / (TAU * KEPT))).only(has_points);
        self.sights.set(item, Sight { direction, rulers, streak, peak, reach, shift: patch.shift });

        // The sphere curves away from the footprint's plane by half the distance squared.
        let length = (half[0] + half[1] + half[2]) * 2.0;
        let sag = (reach + length * 0.5).square() * 0.5;
        let variances = axes[0] * axes[0] + axes[1] * axes[1];
        let extent = variances
            .each(inlined!(|variance: V| ((variance + size) * CUTOFF).sqrt() + sag))
            + half;
        let node = Node {
            corners: [direction - extent, -direction - extent],
            reach,
            minus_streak: -length,
            shifts: [patch.shift, -patch.shift],
        };
        node.or_else(has_points, Node::filled(item.zero + NOTHING))
    }
}

/// Two vectors that take an offset from a direction to standard deviations, of the Gaussian that has these axes and
/// this much more variance all around. Then one over the product of its standard deviations.
#[inline(always)]
fn rulers<V: Number>(
    Vector([x, y, z]): Vector<V>,
    [a, b]: [Vector<V>; 2],
    more: f64,
) -> ([Vector<V>; 2], V) {
    // Two unit vectors at right angles to the direction (Duff et al. 2017).
    let sign = math::signed(z.one(), z);
    let bend = -(sign + z).recip();
    let first = Vector([sign * x * x * bend + 1.0, sign * x * y * bend, -sign * x]);
    let second = Vector([x * y * bend, y * y * bend + sign, -y]);

    // The inverse of the covariance's Cholesky factor, on those.
    let (across, down) =
        (Vector([a.dot(first), b.dot(first)]), Vector([a.dot(second), b.dot(second)]));
    let determinant =
        across.area_with(down).square() + (across.squared() + down.squared() + more) * more;
    let (variance, per_area) = (across.squared() + more, determinant.sqrt().recip());
    let per_deviation = variance.sqrt().recip();
    let rest = (second * variance - first * across.dot(down)) * (per_deviation * per_area);
    ([first * per_deviation, rest], per_area)
}
