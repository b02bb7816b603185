//! What a beam sees of a ball: the integral of its profile over a disc.
//!
//! The profiles of a picture's beams add up to 1 everywhere. So an edge is smooth, and a ball keeps its flux however
//! small it is, or however thin an arc the lens draws it into.

use crate::lanes::{Bundle, Number, Real, Vector, inlined, math, record, repeat};
use crate::raster::PIXEL_SPREAD;

/// The fewest and the most strips across a beam that has an edge in it, and how many more a radius of its size adds.
const STRIPS: [f64; 2] = [4.0, 12.0];
const STRIPS_PER_RADIUS: f64 = 24.0;
/// A beam is taken as a point if it is smaller than this many radii, and is this many of its own sizes from the limb.
const POINT: f64 = 0.1;
const CLEAR_OF_LIMB: f64 = 3.0;
/// The variance of a ball's light along a line, over that of an even profile from −1 to 1.
const BALL_VARIANCE: f64 = 0.7;
/// Gauss's two nodes are this far from the middle of a unit interval.
const GAUSS: f64 = 0.288_675_134_6;

record! {
    /// A beam in the plane across it through a ball's center, in the ball's radii.
    pub struct Aperture<V> {
        center: Vector<V, 2>,
        /// From its center to the middles of two of its sides.
        axes: [Vector<V, 2>; 2],
        /// A flag for a profile that is a tent along each of those, and not even.
        is_tent: V,
    }
}

record! {
    /// Where a beam passes an object.
    pub struct Glimpse<V> {
        /// Its index in the scene.
        object: V,
        /// Away from the camera, in a frame that has the object at φ = 0.
        heading: Vector<V>,
        /// The frequency ratio g, seen over emitted.
        shift: V,
        aperture: Aperture<V>,
        /// How far that moves while the shutter is open.
        drift: Vector<V, 2>,
    }
}

impl<V: Number> Glimpse<V> {
    /// The axes of the plane of an aperture with this heading.
    #[inline(always)]
    pub fn plane(heading: Vector<V>) -> [Vector<V>; 2] {
        let is_steep = V::flag(heading[2].abs().above(0.5));
        let first = heading.cross(Vector([is_steep, is_steep.zero(), -is_steep + 1.0])).unit();
        [first, heading.cross(first)]
    }

    /// The ball's normal where it is seen at a point of the aperture's plane, and the cosine μ of that to the ray.
    /// Past the limb it is the limb's.
    #[inline(always)]
    pub fn normal(&self, [first, second]: [Vector<V>; 2], point: Vector<V, 2>) -> (Vector<V>, V) {
        let point = point * point.length().at_least(1.0).recip();
        let mu = (-point.squared() + 1.0).at_least(0.0).sqrt();
        (first * point[0] + second * point[1] - self.heading * mu, mu)
    }
}

impl<V: Real> Aperture<V> {
    /// A bound on how far it reaches from its center.
    #[inline(always)]
    pub fn size(&self) -> V {
        self.axes[0].length() + self.axes[1].length()
    }

    /// Its axes at one standard deviation.
    #[inline(always)]
    pub fn deviations(&self) -> [Vector<V, 2>; 2] {
        let [tent, even] = [PIXEL_SPREAD, 3f64.sqrt().recip()];
        self.axes.times(self.is_tent * (tent - even) + even)
    }

    /// About where along each of its axes the light of a ball is centered, from −1 to 1. That is so for two Gaussians of
    /// their widths.
    #[inline(always)]
    pub fn centroid(&self) -> Vector<V, 2> {
        let ([a, b], center) = (self.axes, self.center);
        let (aa, ab, bb) = (a.squared() + BALL_VARIANCE, a.dot(b), b.squared() + BALL_VARIANCE);
        let determinant = a.area_with(b).square() + (aa + bb - BALL_VARIANCE) * BALL_VARIANCE;
        let solved = Vector([
            ab * b.dot(center) - bb * a.dot(center),
            ab * a.dot(center) - aa * b.dot(center),
        ]);
        solved.each(inlined!(|part: V| (part / determinant).within(-1.0, 1.0)))
    }

    /// Into how many strips it must be cut, and each of those into how many cells, to follow the light of a ball.
    #[inline(always)]
    pub fn strips(&self) -> V {
        let size = self.size();
        let is_point = size.below(POINT) & (size * CLEAR_OF_LIMB + self.center.length()).below(1.0);
        let strips = ((size * STRIPS_PER_RADIUS).floor() + STRIPS[0]).at_most(STRIPS[1]);
        V::select(is_point, size.one(), strips)
    }

    /// The part of its profile that is between two places along an axis.
    #[inline(always)]
    fn between(&self, from: V, to: V) -> V {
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
        let [long, short] =
            [first, second].or_else(second.squared().lt(first.squared()), [second, first]);
        let long = long.or_else(long.squared().above(1e-16), Vector::splat(radius, [1e-8, 0.0]));
        let (length, along) = (long.length(), long.unit());
        let aside = Vector([-along[1], along[0]]);
        let short = short * math::signed(length.one(), short.dot(aside));
        let (offset, width) = (self.center.dot(aside), short.dot(aside).at_least(1e-12));
        let rim =
            inlined!(|edge: V, middle: V, unit: V| ((edge - middle) / unit).within(-1.0, 1.0));
        let (lowest, highest) = (rim(-radius, offset, width), rim(radius, offset, width));
        let height = (highest - lowest) / strips.at_least(1.0);
        let mut sum = B::filled(radius.zero());
        repeat!(for strip in strips.only(height.above(0.0)) => [sum] {
            let y = (strip + 0.5).mul_add(height, lowest);
            let half_chord = inlined!(|y: V| (radius.square() - y.mul_add(width, offset).square()).at_least(0.0).sqrt());
            let half = (half_chord(y - height * GAUSS) + half_chord(y + height * GAUSS)) * 0.5;
            let middle = self.center.plus(short, y);
            let (first, last) = (rim(-half, middle.dot(along), length), rim(half, middle.dot(along), length));
            let (share, step) = (self.between(y - height * 0.5, y + height * 0.5), (last - first) / cells);
            repeat!(for cell in cells.only(step.above(0.0)) => [sum] {
                let x = (cell + 0.5).mul_add(step, first);
                sum = sum.plus(value(middle.plus(long, x)), share * self.between(x - step * 0.5, x + step * 0.5));
            });
        });
        sum
    }
}
