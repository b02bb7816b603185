//! Analytic antialiasing of spheres: the integral of a beam's pixel filter over a sphere's disc.
//!
//! A *beam* is a ray with its pixel's footprint. Its *section* is that footprint in the plane through the sphere's
//! center that is perpendicular to the ray. Lengths there are in the sphere's radii, so its silhouette, the *limb*, is
//! the unit circle. The section is a parallelogram, with a tent or a box filter over it.
//!
//! The filters of all beams add up to 1 everywhere. So the limb is smooth, and a sphere keeps its flux however small it
//! is, or however thin an arc lensing draws it into.
//!
//! In this [compute-kernel](crate::kernel) code, the type `V` is one float per SIMD lane, `live` masks the lanes in
//! use, `record!` declares a struct of `V`s, a `Bundle` is any aggregate of them, `inlined!` forces a closure inline,
//! and `repeat!` is a masked loop.

use crate::kernel::{Bundle, Number, Real, Vector, inlined, math, record, repeat};
use crate::matter::TimeSample;
use crate::raster::PIXEL_FILTER_SIGMA;
use crate::texture::with_motion_blur;

/// The fewest and the most strips into which a section is cut, unless it is taken as a point.
const STRIP_COUNTS: [f64; 2] = [4.0, 12.0];
/// The strips that are added per sphere's radius of the section's size.
const STRIPS_PER_RADIUS: f64 = 24.0;
/// A section may be taken as a point if its size is under this many radii.
const MAX_POINT_SIZE: f64 = 0.1;
/// A section that is taken as a point must be this many times its size inside the limb.
const POINT_LIMB_MARGIN: f64 = 3.0;
/// The time samples per section's size of motion, where the limb may pass through the section.
const EDGE_SAMPLE_RATE: f64 = 3.0;
/// The time samples per section's size of motion, where the section stays inside the limb.
const INTERIOR_SAMPLE_RATE: f64 = 0.3;
const MAX_TIME_SAMPLES: f64 = 48.0;
/// The nodes of two-point Gauss–Legendre quadrature are this far from the middle of a unit interval.
const GAUSS_NODE: f64 = 0.288_675_134_6;

record! {
    /// A beam's footprint in the plane through a sphere's center, in the sphere's radii.
    pub struct BeamSection<V> {
        /// The beam's center, from the sphere's.
        center: Vector<V, 2>,
        /// The vectors from the center to the midpoints of two adjacent sides.
        axes: [Vector<V, 2>; 2],
        /// 1 if the filter is a tent along each axis, and 0 if it is a box.
        is_tent: V,
    }
}

record! {
    /// A beam that overlaps an object, which is a planet or a star, or passes close to it.
    pub struct SphereHit<V> {
        /// The object's index in the scene.
        object: V,
        /// The ray's unit direction away from the camera, in Cartesian coordinates that have the object at φ = 0.
        direction: Vector<V>,
        /// The frequency shift g, observed over emitted.
        shift: V,
        section: BeamSection<V>,
        /// The change of the section's center over the shutter interval.
        motion: Vector<V, 2>,
    }
}

impl<V: Number> SphereHit<V> {
    /// The two unit vectors that span the section's plane, for a ray with this direction.
    #[inline(always)]
    pub fn plane_axes(direction: Vector<V>) -> [Vector<V>; 2] {
        let is_steep = V::flag(direction[2].abs().above(0.5));
        let first =
            direction.cross(Vector([is_steep, is_steep.zero(), -is_steep + 1.0])).normalized();
        [first, direction.cross(first)]
    }

    /// The sphere's normal at a `point` of the section's plane, and the cosine μ of its angle to the viewer. A point
    /// outside the limb takes the limb's normal.
    #[inline(always)]
    pub fn normal(&self, [first, second]: [Vector<V>; 2], point: Vector<V, 2>) -> (Vector<V>, V) {
        let point = point * point.length().at_least(1.0).recip();
        let mu = (-point.length_squared() + 1.0).at_least(0.0).sqrt();
        (first * point[0] + second * point[1] - self.direction * mu, mu)
    }
}

impl<V: Real> BeamSection<V> {
    /// A bound on the distance from the section's center to any part of it.
    #[inline(always)]
    pub fn size(&self) -> V {
        self.axes[0].length() + self.axes[1].length()
    }

    /// The section's axes, scaled to one standard deviation of its filter. `PIXEL_FILTER_SIGMA` is a tent's.
    #[inline(always)]
    pub fn sigma_axes(&self) -> [Vector<V, 2>; 2] {
        let [tent_sigma, box_sigma] = [PIXEL_FILTER_SIGMA, 3f64.sqrt().recip()];
        self.axes.scaled(self.is_tent * (tent_sigma - box_sigma) + box_sigma)
    }

    /// Whether the section stays well inside the limb over all of its motion.
    #[inline(always)]
    fn stays_inside_limb(&self, motion: Vector<V, 2>) -> V::Mask {
        (self.center.length() + (motion.length() + self.size()) * 2.0).below(1.0)
    }

    /// The section at one time sample of its motion, whose `offset` and `length` are fractions of the shutter interval.
    /// Inside the limb its axes are also widened by the blur over that sample's part of the motion, so that few samples
    /// are needed.
    #[inline(always)]
    pub fn at_time_sample(&self, motion: Vector<V, 2>, time_sample: TimeSample<V>) -> Self {
        let blurred =
            with_motion_blur(self.axes, motion * (time_sample.length * (1.0 / PIXEL_FILTER_SIGMA)));
        let axes = blurred.if_else(
            self.stays_inside_limb(motion) & motion.length_squared().above(0.0),
            self.axes,
        );
        Self { center: self.center.add_scaled(motion, time_sample.offset), axes, ..*self }
    }

    /// How many time samples the section's motion needs.
    #[inline(always)]
    pub fn time_sample_count(&self, motion: Vector<V, 2>) -> V {
        let rate = V::flag(self.stays_inside_limb(motion))
            * (INTERIOR_SAMPLE_RATE - EDGE_SAMPLE_RATE)
            + EDGE_SAMPLE_RATE;
        (motion.length() * rate / self.size().at_least(1e-12))
            .at_most(MAX_TIME_SAMPLES - 1.0)
            .floor()
            + 1.0
    }

    /// The centroid of the part of the section that the sphere covers, averaged over the motion. It is given along each
    /// of the section's axes, from −1 to 1.
    #[inline(always)]
    pub fn centroid(&self, motion: Vector<V, 2>, live: V::Mask) -> Vector<V, 2> {
        let (sample_count, one) =
            (self.time_sample_count(motion).zero_unless(live), self.is_tent.one());
        // The covered weight, and its first moment about the section's center.
        let mut sum = (one.zero(), Vector::filled(one.zero()));
        repeat!(for index in sample_count => [sum] {
            let moved = self.at_time_sample(motion, TimeSample::new(index, sample_count));
            let strips = moved.strip_count().at_most(STRIP_COUNTS[0]).zero_unless(index.lt(sample_count));
            sum = sum.add_scaled(moved.integral(one, [strips; 2], inlined!(|point| (one, point - moved.center))), one);
        });
        // Express the offset in the axes by least squares, regularized for axes that are nearly parallel.
        let scale = self.size().at_least(1e-12).recip();
        let ([a, b], offset) = (self.axes.scaled(scale), sum.1 * (scale / sum.0.at_least(1e-20)));
        let (aa, ab, bb) = (a.length_squared() + 1e-5, a.dot(b), b.length_squared() + 1e-5);
        let solved = Vector([
            bb * a.dot(offset) - ab * b.dot(offset),
            aa * b.dot(offset) - ab * a.dot(offset),
        ]);
        solved
            .map_each(inlined!(|component: V| (component / (aa * bb - ab * ab)).clamped(-1.0, 1.0)))
    }

    /// How many strips the section needs to resolve the sphere's shading, and how many cells each strip needs.
    #[inline(always)]
    pub fn strip_count(&self) -> V {
        let size = self.size();
        let is_point = size.below(MAX_POINT_SIZE)
            & (size * POINT_LIMB_MARGIN + self.center.length()).below(1.0);
        let strips =
            ((size * STRIPS_PER_RADIUS).floor() + STRIP_COUNTS[0]).at_most(STRIP_COUNTS[1]);
        V::select(is_point, size.one(), strips)
    }

    /// The filter's integral between two coordinates along one axis, each from −1 to 1.
    #[inline(always)]
    fn filter_weight(&self, from: V, to: V) -> V {
        let cumulative = inlined!(|at: V| at * (-at.abs() + 1.0).mul_add(self.is_tent, at.one()));
        (cumulative(to) - cumulative(from)) * 0.5
    }

    /// The integral of `value` times the filter, over the part of the section that is within `radius` of the sphere's
    /// center.
    ///
    /// That part is cut into `strips` along the section's longer axis, which end exactly at the circle. Each strip is
    /// cut into `cells`, and `value` is taken at the midpoint of each.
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
        let across = Vector([-along[1], along[0]]);
        let short = short * math::copy_sign(length.one(), short.dot(across));
        let (offset, width) = (self.center.dot(across), short.dot(across).at_least(1e-12));
        // x and y are coordinates along the long and the short axis, from −1 to 1.
        let to_coordinate =
            inlined!(|edge: V, middle: V, unit: V| ((edge - middle) / unit).clamped(-1.0, 1.0));
        let (lowest, highest) =
            (to_coordinate(-radius, offset, width), to_coordinate(radius, offset, width));
        let height = (highest - lowest) / strips.at_least(1.0);
        let mut sum = B::filled(radius.zero());
        repeat!(for strip in strips.zero_unless(height.above(0.0)) => [sum] {
            let y = (strip + 0.5).mul_add(height, lowest);
            let half_chord =
                inlined!(|y: V| (radius.square() - y.mul_add(width, offset).square()).at_least(0.0).sqrt());
            let mean_half_chord = (half_chord(y - height * GAUSS_NODE) + half_chord(y + height * GAUSS_NODE)) * 0.5;
            let middle = self.center.add_scaled(short, y);
            let first = to_coordinate(-mean_half_chord, middle.dot(along), length);
            let last = to_coordinate(mean_half_chord, middle.dot(along), length);
            let (strip_weight, step) = (self.filter_weight(y - height * 0.5, y + height * 0.5), (last - first) / cells);
            repeat!(for cell in cells.zero_unless(step.above(0.0)) => [sum] {
                let x = (cell + 0.5).mul_add(step, first);
                sum = sum.add_scaled(
                    value(middle.add_scaled(long, x)),
                    strip_weight * self.filter_weight(x - step * 0.5, x + step * 0.5),
                );
            });
        });
        sum
    }
}
