//! What a beam sees of a ball: the integral of its profile over a disc.
//!
//! The profiles of a picture's beams add up to 1 everywhere. So an edge is smooth, and a ball keeps its flux however
//! small it is, or however thin an arc the lens draws it into.

use crate::kernel::{Bundle, Number, Real, Vector, inlined, math, record, repeat};
use crate::matter::TimeSample;
use crate::raster::PIXEL_FILTER_SIGMA;
use crate::texture::with_motion_blur;

/// The fewest and the most strips across a beam that has an edge in it, and how many more a radius of its size adds.
const STRIP_COUNTS: [f64; 2] = [4.0, 12.0];
const STRIPS_PER_RADIUS: f64 = 24.0;
/// A beam is taken as a point if it is smaller than this many radii, and is this many of its own sizes from the limb.
const MAX_POINT_SIZE: f64 = 0.1;
const POINT_LIMB_MARGIN: f64 = 3.0;
/// The taps along a drift, to the size of its aperture: where an edge may pass through it, and elsewhere.
const EDGE_SAMPLE_RATE: f64 = 3.0;
const INTERIOR_SAMPLE_RATE: f64 = 0.3;
const MAX_TIME_SAMPLES: f64 = 48.0;
/// Gauss's two nodes are this far from the middle of a unit interval.
const GAUSS_NODE: f64 = 0.288_675_134_6;

record! {
    /// A beam in the plane across it through a ball's center, in the ball's radii.
    pub struct BeamSection<V> {
        center: Vector<V, 2>,
        /// From its center to the middles of two of its sides.
        axes: [Vector<V, 2>; 2],
        /// A flag for a profile that is a tent along each of those, and not even.
        is_tent: V,
    }
}

record! {
    /// Where a beam passes an object.
    pub struct SphereHit<V> {
        /// Its index in the scene.
        object: V,
        /// Away from the camera, in a frame that has the object at φ = 0.
        direction: Vector<V>,
        /// The frequency ratio g, seen over emitted.
        shift: V,
        section: BeamSection<V>,
        /// How far that moves while the shutter is open.
        motion: Vector<V, 2>,
    }
}

impl<V: Number> SphereHit<V> {
    /// The axes of the plane of an aperture with this heading.
    #[inline(always)]
    pub fn plane_axes(heading: Vector<V>) -> [Vector<V>; 2] {
        let is_steep = V::flag(heading[2].abs().above(0.5));
        let first =
            heading.cross(Vector([is_steep, is_steep.zero(), -is_steep + 1.0])).normalized();
        [first, heading.cross(first)]
    }

    /// The ball's normal where it is seen at a point of the aperture's plane, and the cosine μ of that to the ray.
    /// Past the limb it is the limb's.
    #[inline(always)]
    pub fn normal(&self, [first, second]: [Vector<V>; 2], point: Vector<V, 2>) -> (Vector<V>, V) {
        let point = point * point.length().at_least(1.0).recip();
        let mu = (-point.length_squared() + 1.0).at_least(0.0).sqrt();
        (first * point[0] + second * point[1] - self.direction * mu, mu)
    }
}

impl<V: Real> BeamSection<V> {
    /// A bound on how far it reaches from its center.
    #[inline(always)]
    pub fn size(&self) -> V {
        self.axes[0].length() + self.axes[1].length()
    }

    /// Its axes at one standard deviation.
    #[inline(always)]
    pub fn sigma_axes(&self) -> [Vector<V, 2>; 2] {
        let [tent, even] = [PIXEL_FILTER_SIGMA, 3f64.sqrt().recip()];
        self.axes.scaled(self.is_tent * (tent - even) + even)
    }

    /// Whether it keeps well clear of the limb, all along a drift.
    #[inline(always)]
    fn stays_inside_limb(&self, drift: Vector<V, 2>) -> V::Mask {
        (self.center.length() + (drift.length() + self.size()) * 2.0).below(1.0)
    }

    /// Itself at one tap of a drift. Where it sees no edge it is drawn out over that tap, and so needs few.
    #[inline(always)]
    pub fn at_time_sample(&self, drift: Vector<V, 2>, tap: TimeSample<V>) -> Self {
        let drawn_out =
            with_motion_blur(self.axes, drift * (tap.length * (1.0 / PIXEL_FILTER_SIGMA)));
        let axes = drawn_out
            .if_else(self.stays_inside_limb(drift) & drift.length_squared().above(0.0), self.axes);
        Self { center: self.center.add_scaled(drift, tap.offset), axes, ..*self }
    }

    /// How many taps along a drift stand for all of it.
    #[inline(always)]
    pub fn time_sample_count(&self, drift: Vector<V, 2>) -> V {
        let rate = V::flag(self.stays_inside_limb(drift))
            * (INTERIOR_SAMPLE_RATE - EDGE_SAMPLE_RATE)
            + EDGE_SAMPLE_RATE;
        (drift.length() * rate / self.size().at_least(1e-12))
            .at_most(MAX_TIME_SAMPLES - 1.0)
            .floor()
            + 1.0
    }

    /// Where along each of its axes the ball is centered in it, from −1 to 1, as it drifts.
    #[inline(always)]
    pub fn centroid(&self, drift: Vector<V, 2>, live: V::Mask) -> Vector<V, 2> {
        let (taps, one) = (self.time_sample_count(drift).zero_unless(live), self.is_tent.one());
        let mut sum = (one.zero(), Vector::filled(one.zero()));
        repeat!(for index in taps => [sum] {
            let moved = self.at_time_sample(drift, TimeSample::new(index, taps));
            let strips = moved.strip_count().at_most(STRIP_COUNTS[0]).zero_unless(index.lt(taps));
            sum = sum.add_scaled(moved.integral(one, [strips; 2], inlined!(|point| (one, point - moved.center))), one);
        });
        // Least squares, with a little more on the diagonal for axes that are all but parallel.
        let unit = self.size().at_least(1e-12).recip();
        let ([a, b], offset) = (self.axes.scaled(unit), sum.1 * (unit / sum.0.at_least(1e-20)));
        let (aa, ab, bb) = (a.length_squared() + 1e-5, a.dot(b), b.length_squared() + 1e-5);
        let solved = Vector([
            bb * a.dot(offset) - ab * b.dot(offset),
            aa * b.dot(offset) - ab * a.dot(offset),
        ]);
        solved.map_each(inlined!(|part: V| (part / (aa * bb - ab * ab)).clamped(-1.0, 1.0)))
    }

    /// Into how many strips it must be cut, and each of those into how many cells, to follow the light of a ball.
    #[inline(always)]
    pub fn strip_count(&self) -> V {
        let size = self.size();
        let is_point = size.below(MAX_POINT_SIZE)
            & (size * POINT_LIMB_MARGIN + self.center.length()).below(1.0);
        let strips =
            ((size * STRIPS_PER_RADIUS).floor() + STRIP_COUNTS[0]).at_most(STRIP_COUNTS[1]);
        V::select(is_point, size.one(), strips)
    }

    /// The part of its profile that is between two places along an axis.
    #[inline(always)]
    fn filter_weight(&self, from: V, to: V) -> V {
        let before = inlined!(|at: V| at * (-at.abs() + 1.0).mul_add(self.is_tent, at.one()));
        (before(to) - before(from)) * 0.5
    }

    /// The integral of something over the part of it that is within a radius, in some strips and cells. The strips run
    /// along its longer axis, and end just at that circle.
    #[inline(always)]
    pub fn integral<B: Bundle<V = V>>(
        &self,
        radius: V,
        [strips, cells]: [V; 2],
        value: impl Fn(Vector<V, 2>) -> B,
    ) -> B {
        let [first, second] = self.axes;
        let [long, short] = [first, second]
            .if_else(second.length_squared().lt(first.length_squared()), [second, first]);
        let long =
            long.if_else(long.length_squared().above(1e-16), Vector::splat(radius, [1e-8, 0.0]));
        let (length, along) = (long.length(), long.normalized());
        let aside = Vector([-along[1], along[0]]);
        let short = short * math::copy_sign(length.one(), short.dot(aside));
        let (offset, width) = (self.center.dot(aside), short.dot(aside).at_least(1e-12));
        let rim =
            inlined!(|edge: V, middle: V, unit: V| ((edge - middle) / unit).clamped(-1.0, 1.0));
        let (lowest, highest) = (rim(-radius, offset, width), rim(radius, offset, width));
        let height = (highest - lowest) / strips.at_least(1.0);
        let mut sum = B::filled(radius.zero());
        repeat!(for strip in strips.zero_unless(height.above(0.0)) => [sum] {
            let y = (strip + 0.5).mul_add(height, lowest);
            let half_chord = inlined!(|y: V| (radius.square() - y.mul_add(width, offset).square()).at_least(0.0).sqrt());
            let half = (half_chord(y - height * GAUSS_NODE) + half_chord(y + height * GAUSS_NODE)) * 0.5;
            let middle = self.center.add_scaled(short, y);
            let (first, last) = (rim(-half, middle.dot(along), length), rim(half, middle.dot(along), length));
            let (share, step) = (self.filter_weight(y - height * 0.5, y + height * 0.5), (last - first) / cells);
            repeat!(for cell in cells.zero_unless(step.above(0.0)) => [sum] {
                let x = (cell + 0.5).mul_add(step, first);
                sum = sum.add_scaled(value(middle.add_scaled(long, x)), share * self.filter_weight(x - step * 0.5, x + step * 0.5));
            });
        });
        sum
    }
}
