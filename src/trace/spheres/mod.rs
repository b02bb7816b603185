//! Where rays pass the scene's objects.
//!
//! A ray meets a ball where it goes in, or else where it is nearest. Its impact vector there changes smoothly from one
//! ray to the next, across the limb too. It is noted for every ray that comes within a few pixels.

pub(super) mod candidate_mask;
pub(super) mod curved_ray;
pub(super) mod straight_ray;

use std::f64::consts::PI;

use super::ray_map::approaches::ClosestApproach;
use super::{Method, Optics};
use crate::angle::Degrees;
use crate::geodesic::RayPoint;
use crate::kernel::{
    Bundle, Real, SoaBuffer, UniformIndex, Vector, gpu, inlined, math, record, repeat, when,
};
use crate::matter::{Object, Radiance, lensing_divergence};
use candidate_mask::CandidateMask;

/// A ray is noted within this many pixels of a ball. A beam needs its neighbors', and a coarse grid must not miss it.
const CAPTURE_PIXELS: f64 = 8.0;
/// Lensing widens that by at most this part of the ball's r, across which no map is linear.
const MAX_LENSING_SPREAD: f64 = 0.5;
/// A ray whose impact parameter is b is bent by under this over b, for each radian of its first half turn.
const BENDING_BOUND: f64 = 3.5;
/// The search ends after a move this short, or this many.
const SEARCH_TOLERANCE: f64 = 1e-4;
const MAX_SEARCH_ITERATIONS: f64 = 8.0;
/// A ray that has turned by less than this since it met a ball is still at the same meeting.
const SAME_APPROACH_ANGLE: f64 = 0.05;
/// The place of a meeting that is not there.
pub const NO_APPROACH: f64 = 1e30;

record! {
    /// An object, as rays meet it.
    pub struct Sphere<V> {
        /// Its center's r, and that times sinθ and cosθ.
        r: V,
        axis_distance: V,
        height: V,
        radius: V,
        /// How far from its center any of its light is, in its radii.
        bounding_scale: V,
        /// At the picture's time, less the camera's.
        azimuth: V,
        angular_velocity: V,
        /// Its proper time in a unit of Boyer–Lindquist time.
        proper_time_rate: V,
    }
}

/// The objects of a scene at one moment, for a [`Tracer`](super::Tracer).
#[derive(Clone, Debug)]
pub struct Spheres {
    spheres: SoaBuffer<Sphere>,
    /// How many pixels from a ball a ray is noted, and how many M more.
    capture_pixels: f64,
    capture_margin: f64,
    pixel_length: f64,
    camera_u: f64,
    /// The least r that a ray must be followed to.
    pub(super) min_radius: f64,
}

/// A part of a ray, with any parameter along it. Mark its methods `#[inline(always)]`.
pub trait ParametricRay<V: Real> {
    /// The parameter at its ends.
    fn span(&self) -> [V; 2];

    /// The photon's E and L.
    fn energy_and_momentum(&self) -> [V; 2];

    /// Whether it may come within a distance of the circle that a ball's center is on.
    fn may_pass_within(&self, ball: &Sphere<V>, distance: V) -> V::Mask;

    /// Where to begin the search for a ball.
    fn initial_guess(&self, ball: &Sphere<V>) -> V;

    fn point(&self, at: V, ball: &Sphere<V>) -> RayPoint<V>;

    /// The move to where something that is linear in a pose rises through 0, given its value and its rate.
    fn step_to_root(&self, value: V, rate: V) -> V;

    /// About how far the ray has turned about the hole, and 1/b, or 0 if nothing bends it.
    fn winding(&self, at: V) -> [V; 2];
}

record! {
    /// Where a ray last met a ball, or will next.
    pub struct ApproachKey<V> {
        /// The course's parameter.
        parameter: V,
        object: V,
        swept_angle: V,
    }
}

impl Spheres {
    /// Those in a picture with these optics, at this time and from this azimuth.
    pub(crate) fn new(optics: &Optics, objects: &[Object], azimuth: Degrees, time: f64) -> Self {
        let (hole, mut spheres) =
            (optics.camera.hole(), gpu::on_host(|| SoaBuffer::new(objects.len())));
        for (index, object) in objects.iter().enumerate() {
            let (&Object { r, radius, .. }, (sin, cos), angular_velocity) =
                (object, object.theta.sin_cos(), object.rate(hole));
            let aging = if optics.method == Method::Flat {
                1.0 - (angular_velocity * r * sin).powi(2)
            } else {
                object.proper_time_rate_squared(hole)
            };
            let azimuth = ((object.azimuth(hole, time).0 - azimuth.0) % 360.0).to_radians();
            let (axis_distance, height, bounding_scale) =
                (r * sin, r * cos, object.bounding_scale());
            spheres.host_set(
                index,
                Sphere {
                    r,
                    axis_distance,
                    height,
                    radius,
                    bounding_scale,
                    azimuth,
                    angular_velocity,
                    proper_time_rate: aging.sqrt(),
                },
            );
        }
        let innermost = objects
            .iter()
            .map(|object| (object.r - object.radius) * (1.0 - MAX_LENSING_SPREAD))
            .fold(NO_APPROACH, f64::min);
        Self {
            spheres,
            capture_pixels: CAPTURE_PIXELS,
            capture_margin: 0.0,
            pixel_length: optics.pixel_length(),
            camera_u: optics.camera.placement().r.recip(),
            min_radius: innermost.max(hole.outer_horizon()),
        }
    }

    /// The same, for rays that must be noted some more pixels away, and some more M.
    pub(crate) fn widened(self, pixels: f64, slack: f64) -> Self {
        Self {
            capture_pixels: self.capture_pixels + pixels,
            capture_margin: self.capture_margin + slack,
            ..self
        }
    }

    /// How near a ball's center a ray must be, to be noted.
    #[inline(always)]
    fn capture_radius<V: Real>(
        &self,
        ball: &Sphere<V>,
        course: &impl ParametricRay<V>,
        at: V,
    ) -> V {
        let ([angle, per_impact], [energy, _]) = (course.winding(at), course.energy_and_momentum());
        let ratio = ball.r * self.camera_u;
        let distance = ((ratio - 1.0).square() + angle.at_most(2.0).square() * ratio).sqrt()
            + ball.radius * self.camera_u;
        let bent = angle.at_most(PI) * (per_impact * BENDING_BOUND).at_most(1.0)
            + (angle - PI).clamped(0.0, 20.0);
        let width = energy.abs().at_least(0.05).recip() * (self.capture_pixels * self.pixel_length);
        let fan = (lensing_divergence(bent) * width).at_most(MAX_LENSING_SPREAD) * ball.r;
        ball.radius * ball.bounding_scale + self.capture_margin + width * distance + fan
    }

    /// Whether a course may meet any.
    #[inline(always)]
    pub(super) fn may_approach<V: Real>(
        &self,
        course: &impl ParametricRay<V>,
        live: V::Mask,
    ) -> V::Mask {
        let [_, end] = course.span();
        let (mut left, mut found) =
            ((end.zero() + self.spheres.len() as f64).zero_unless(live), end.zero());
        repeat!(in object from end.zero(), while left.above(0.0) => [left, found] {
            let ball = self.spheres.get(UniformIndex::new(object));
            let is_near = course.may_pass_within(&ball, self.capture_radius(&ball, course, end));
            (left, found) = ((left - 1.0).zero_unless(!is_near), V::flag(is_near));
        });
        found.is_set()
    }

    /// The first meeting on a course `after` another, how many there are in all, and with whom. Only those need be looked `among`
    /// for the one after. Delays are later than the picture's by a `lead`.
    #[inline(always)]
    pub(super) fn next_approach<V: Real>(
        &self,
        course: &impl ParametricRay<V>,
        (after, among): (ApproachKey<V>, CandidateMask<V>),
        lead: f64,
        live: V::Mask,
    ) -> (V, ClosestApproach<V>, V, CandidateMask<V>) {
        let (zero, [start, end]) = (after.parameter.zero(), course.span());
        let (mut first, mut found, mut count) =
            (zero + NO_APPROACH, ClosestApproach::filled(zero), zero);
        let mut left = (zero + self.spheres.len() as f64).zero_unless(live);
        let mut met = CandidateMask::filled(zero);
        repeat!(in object from zero, while left.above(0.0) => [left, first, found, count, met] {
            let (ball, is_among) = (self.spheres.get(UniformIndex::new(object)), live & among.contains(object));
            let mut widest = zero;
            when!(is_among => [widest] { widest = self.capture_radius(&ball, course, end) });
            let is_near = is_among & course.may_pass_within(&ball, widest);
            when!(is_near => [first, found, count, met] {
                let (at, sighting) = ball.find_approach(course, lead, widest, is_near);
                let [swept_angle, _] = course.winding(at);
                let is_new = (after.parameter.lt(at) | after.parameter.le(at) & after.object.lt(object))
                    & !(after.object.int_eq(object) & (swept_angle - after.swept_angle).abs().below(SAME_APPROACH_ANGLE));
                let is_met = is_near & is_new & start.le(at) & at.le(end) & sighting.u.above(0.0)
                    & sighting.impact.length().lt(self.capture_radius(&ball, course, at));
                let [energy, momentum] = course.energy_and_momentum();
                let encounter = ClosestApproach {
                    object,
                    impact: sighting.impact * ball.radius.recip(),
                    direction: sighting.direction,
                    // E − ΩL is the same all along a ray, and is its frequency on a clock that goes around with the ball.
                    shift: (ball.proper_time_rate / (energy - ball.angular_velocity * momentum).at_least(1e-6)).at_most(1e3),
                    delay: sighting.delay,
                    swept_angle,
                    max_impact: ball.bounding_scale,
                    hole_distance: (sighting.u * ball.radius).recip(),
                    hits_in_front: zero,
                    volume_radiance: Radiance::filled(zero),
                    previous_link: zero,
                };
                (first, found) = (at, encounter).if_else(is_met & at.lt(first), (first, found));
                (count, met) = (count + V::flag(is_met), met.with(object, is_met));
            });
            left = left - 1.0;
        });
        (first, found, count, met)
    }
}

record! {
    /// A ball as it is seen from a point of a ray, if both went straight on from there. The frame has the ball at φ = 0.
    struct LinearApproach<V> {
        /// From its center to the nearest point of that line, and along the line.
        impact: Vector<V>,
        direction: Vector<V>,
        u: V,
        delay: V,
    }
}

impl<V: Real> Sphere<V> {
    /// Where a course meets it, which may be past either end. That is Newton's method, for as long as it may be `near`.
    #[inline(always)]
    fn find_approach(
        &self,
        course: &impl ParametricRay<V>,
        lead: f64,
        near: V,
        live: V::Mask,
    ) -> (V, LinearApproach<V>) {
        let ([start, end], zero) = (course.span(), near.zero());
        let (mut at, mut sighting) =
            (course.initial_guess(self).max(start).min(end), LinearApproach::filled(zero));
        let (mut goal, mut moved, mut left) =
            (at, zero.one(), (zero + MAX_SEARCH_ITERATIONS).zero_unless(live));
        repeat!(while left.above(0.0) => [at, goal, moved, left, sighting] {
            let [value, rate];
            (sighting, [value, rate]) = self.linearize(&course.point(at, self), lead);
            goal = at + course.step_to_root(value, rate);
            let next = goal.max(start).min(end);
            let is_far = (goal - at).abs().below(0.05) & (near * 3.0).lt(sighting.impact.length());
            left = (left - 1.0).zero_unless(moved.above(SEARCH_TOLERANCE) & (next - at).abs().above(0.0) & !is_far);
            (at, moved) = (next, (next - at).abs());
        });
        (goal, sighting)
    }

    /// Returns too something that rises through 0 at the meeting, and its rate.
    #[inline(always)]
    fn linearize(&self, pose: &RayPoint<V>, lead: f64) -> (LinearApproach<V>, [V; 2]) {
        let (&RayPoint { u, du, delay, .. }, zero) = (pose, pose.u.zero());
        let (sin, cos) =
            math::sin_cos(pose.twist - self.azimuth + self.angular_velocity * (delay - lead));
        let turned = inlined!(|Vector([x, y, z]): Vector<V>| Vector([
            x * cos - y * sin,
            x * sin + y * cos,
            z
        ]));
        let center = Vector([self.axis_distance, zero, self.height]);
        // From afar the ball will not go straight on until the ray gets there, and is better taken to be at rest.
        let per_u = u.at_least(0.0) / u.square().max((self.r * 2.0).square().recip());
        let own = Vector([
            zero,
            self.angular_velocity * self.axis_distance * pose.scaled_delay_rate * per_u,
            zero,
        ]);
        let (place, velocity) =
            (turned(pose.position) - center * u, turned(pose.velocity) - center * du + own);
        let along = velocity * u - place * du;
        let (direction, speed) = (along.normalized(), along.length().at_least(1e-18));
        let impact = direction.cross(place.cross(velocity)) * speed.recip();
        let depth = (self.radius.square() - impact.length_squared()).at_least(0.0).sqrt();
        (
            LinearApproach { impact, direction, u, delay },
            [place.dot(direction) + u * depth, velocity.dot(direction) + du * depth],
        )
    }
}
