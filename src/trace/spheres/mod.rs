//! Ray–sphere intersection along curved rays, for the scene's objects: planets and stars, which may be in orbit.
//!
//! A ray's *approach* to a sphere is the point where it enters, or else where it passes nearest. The *impact vector*,
//! from the sphere's center to the ray, changes smoothly from one ray to the next, even across the limb. It is recorded
//! for every ray within the *capture radius*, a few pixels beyond the sphere, so that shading can antialias the sphere
//! from neighboring rays. The search and its bounds are our own.
//!
//! A sphere is round in Boyer–Lindquist r, θ and φ taken as spherical coordinates, and u is 1/r. A *delay* is how long
//! ago the light left a point. `V` has one ray per SIMD lane (see [`crate::kernel`]). `when!` and `repeat!` are `if`
//! and `while` for lanes, and list in brackets what they assign. `flag` makes a mask 1 or 0, and a `UniformIndex`
//! is the same in all lanes. [`curved_ray`] and [`straight_ray`] adapt the two kinds of ray to this search.

pub(super) mod candidate_mask;
pub(super) mod curved_ray;
pub(super) mod straight_ray;

use std::f64::consts::PI;

use super::ray_map::approaches::ClosestApproach;
use super::{Method, Optics};
use crate::angle::Degrees;
use crate::geodesic::RayPoint;
use crate::kernel::{
    Bundle as _, Real, SoaBuffer, UniformIndex, Vector, gpu, inlined, math, record, repeat, when,
};
use crate::matter::{Object, Radiance, lensing_divergence};
use candidate_mask::CandidateMask;

/// How many pixels beyond a sphere the capture radius extends. A ray's footprint comes from its neighbors' approaches,
/// and the coarse grid of rays with which a picture begins must not miss the sphere.
const CAPTURE_PIXELS: f64 = 8.0;
/// Lensing widens the capture radius by at most this fraction of the sphere's r. Lensing is not linear over more.
const MAX_LENSING_SPREAD: f64 = 0.5;
/// A ray with the impact parameter b is bent by less than `BENDING_BOUND`/b, for each radian of its first half turn.
const BENDING_BOUND: f64 = 3.5;
/// Newton's method ends after a change this small in the ray's parameter.
const SEARCH_TOLERANCE: f64 = 1e-4;
const MAX_SEARCH_ITERATIONS: f64 = 8.0;
/// Two approaches to one sphere are the same if the ray sweeps less than this many radians between them. Overlapping
/// steps can both find one.
const SAME_APPROACH_ANGLE: f64 = 0.05;
/// The parameter of an approach that does not exist. It lies beyond every real one.
pub const NO_APPROACH: f64 = 1e30;

record! {
    /// The geometry and the motion of one object. Lengths are in M.
    pub struct Sphere<V> {
        /// The center's Boyer–Lindquist radius.
        r: V,
        /// The center's r sinθ.
        axis_distance: V,
        /// The center's r cosθ.
        height: V,
        /// The sphere's own radius.
        radius: V,
        /// How far from the center the object gives any light, in its own radii.
        bounding_scale: V,
        /// The center's azimuth at the picture's time, less the camera's, in radians.
        azimuth: V,
        /// Ω = dφ/dt of the object about the spin axis.
        angular_velocity: V,
        /// dτ/dt: the object's proper time in a unit of Boyer–Lindquist time.
        proper_time_rate: V,
    }
}

/// The planets and stars of a scene at one time, prepared for a [`Tracer`](super::Tracer).
#[derive(Clone, Debug)]
pub struct Spheres {
    spheres: SoaBuffer<Sphere>,
    /// How many pixels beyond a sphere the capture radius extends.
    capture_pixels: f64,
    /// A further extension of the capture radius, in M.
    capture_margin: f64,
    /// A pixel's width at the hole, in M.
    pixel_length: f64,
    /// 1/r of the camera, or 0 for a distant one.
    camera_u: f64,
    /// The least r down to which a ray must be followed, to find all its approaches.
    pub(super) min_radius: f64,
}

/// A part of a ray, with a parameter that grows away from the camera. Mark each method `#[inline(always)]`.
pub trait ParametricRay<V: Real> {
    /// The parameter at the start and at the end.
    fn span(&self) -> [V; 2];

    /// The photon's constants of motion: its energy E and its angular momentum L about the spin axis.
    fn energy_and_momentum(&self) -> [V; 2];

    /// A conservative test of whether the ray comes within `distance` of the circle about the spin axis on which the
    /// sphere's center lies.
    fn may_pass_within(&self, sphere: &Sphere<V>, distance: V) -> V::Mask;

    /// The parameter at which to begin the search for an approach to a sphere.
    fn initial_guess(&self, sphere: &Sphere<V>) -> V;

    /// The ray's position and velocity at a parameter. They need be accurate only near the sphere.
    fn point(&self, parameter: V, sphere: &Sphere<V>) -> RayPoint<V>;

    /// One step of Newton's method: the change in the parameter to where a linear function of the point rises through
    /// 0, given that function's value and its rate, on the scale of [`RayPoint::velocity`].
    fn step_to_root(&self, value: V, rate: V) -> V;

    /// About how many radians the ray has swept around the hole at a parameter, and the reciprocal 1/b of its impact
    /// parameter, or 0 if nothing bends it.
    fn winding(&self, parameter: V) -> [V; 2];
}

record! {
    /// Identifies an approach, so that a search can resume after it. Approaches are ordered by `parameter`, and then by
    /// `object`.
    pub struct ApproachKey<V> {
        /// The parameter of the [`ParametricRay`].
        parameter: V,
        /// The object's index in the scene, or −1 for none.
        object: V,
        /// About how many radians the ray has swept around the hole since the camera.
        swept_angle: V,
    }
}

impl Spheres {
    /// Prepares `objects` for a picture with these optics, at this `time` and with the camera at this `azimuth`.
    pub(crate) fn new(optics: &Optics, objects: &[Object], azimuth: Degrees, time: f64) -> Self {
        let (hole, mut spheres) =
            (optics.camera.hole(), gpu::on_host(|| SoaBuffer::new(objects.len())));
        for (index, object) in objects.iter().enumerate() {
            let (&Object { r, radius, .. }, (sin, cos), angular_velocity) =
                (object, object.theta.sin_cos(), object.rate(hole));
            let time_rate_squared = if optics.method == Method::Flat {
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
                    proper_time_rate: time_rate_squared.sqrt(),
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

    /// Extends the capture radius by some more `pixels`, and by a `margin` in M.
    pub(crate) fn widened(self, pixels: f64, margin: f64) -> Self {
        Self {
            capture_pixels: self.capture_pixels + pixels,
            capture_margin: self.capture_margin + margin,
            ..self
        }
    }

    /// How near a sphere's center a ray must pass at a `parameter` for its approach to be recorded, in M.
    #[inline(always)]
    fn capture_radius<V: Real>(
        &self,
        sphere: &Sphere<V>,
        ray: &impl ParametricRay<V>,
        parameter: V,
    ) -> V {
        let ([angle, inverse_b], [energy, _]) = (ray.winding(parameter), ray.energy_and_momentum());
        let radius_ratio = sphere.r * self.camera_u;
        // The distance from the camera to the sphere, over the camera's r. A chord of the unit circle is at most 2.
        let distance = ((radius_ratio - 1.0).square() + angle.at_most(2.0).square() * radius_ratio)
            .sqrt()
            + sphere.radius * self.camera_u;
        // A bound on how far the ray has been bent, in radians. Past half a turn, all that it sweeps is deflection.
        let deflection = angle.at_most(PI) * (inverse_b * BENDING_BOUND).at_most(1.0)
            + (angle - PI).clamped(0.0, 20.0);
        // The width of the capture's pixels at the hole. Aberration widens them if the photon is seen blueshifted.
        let width = energy.abs().at_least(0.05).recip() * (self.capture_pixels * self.pixel_length);
        // `lensing_divergence` is the angle by which two rays so deflected diverge, per M between them.
        let lensing_spread =
            (lensing_divergence(deflection) * width).at_most(MAX_LENSING_SPREAD) * sphere.r;
        sphere.radius * sphere.bounding_scale
            + self.capture_margin
            + width * distance
            + lensing_spread
    }

    /// A conservative test of whether this part of each `active` ray approaches any sphere.
    #[inline(always)]
    pub(super) fn may_approach<V: Real>(
        &self,
        ray: &impl ParametricRay<V>,
        active: V::Mask,
    ) -> V::Mask {
        let [_, end] = ray.span();
        let (mut remaining, mut found) =
            ((end.zero() + self.spheres.len() as f64).zero_unless(active), end.zero());
        repeat!(in object from end.zero(), while remaining.above(0.0) => [remaining, found] {
            let sphere = self.spheres.get(UniformIndex::new(object));
            let is_near = ray.may_pass_within(&sphere, self.capture_radius(&sphere, ray, end));
            (remaining, found) = ((remaining - 1.0).zero_unless(!is_near), V::flag(is_near));
        });
        found.is_set()
    }

    /// Searches the `candidates` for the first approach along `ray` that comes `after` a given one. `delay_offset` is
    /// how much greater the ray's delays are than those from the picture's time.
    ///
    /// Returns:
    /// 1. that approach's parameter, or [`NO_APPROACH`];
    /// 2. the approach, whose `hits_in_front`, `volume_radiance` and `previous_link`, which describe what lies between
    ///    it and the camera, the caller must fill in;
    /// 3. how many spheres are approached after the given one, including this one;
    /// 4. the set of those spheres, which are the only candidates for the next search along the same `ray`.
    #[inline(always)]
    pub(super) fn next_approach<V: Real>(
        &self,
        ray: &impl ParametricRay<V>,
        (after, candidates): (ApproachKey<V>, CandidateMask<V>),
        delay_offset: f64,
        active: V::Mask,
    ) -> (V, ClosestApproach<V>, V, CandidateMask<V>) {
        let (zero, [start, end]) = (after.parameter.zero(), ray.span());
        let (mut first_parameter, mut found, mut count) =
            (zero + NO_APPROACH, ClosestApproach::filled(zero), zero);
        let mut remaining = (zero + self.spheres.len() as f64).zero_unless(active);
        let mut approached = CandidateMask::filled(zero);
        repeat!(in object from zero, while remaining.above(0.0) => [remaining, first_parameter, found, count, approached] {
            let sphere = self.spheres.get(UniformIndex::new(object));
            let is_candidate = active & candidates.contains(object);
            let mut max_capture = zero;
            when!(is_candidate => [max_capture] { max_capture = self.capture_radius(&sphere, ray, end) });
            let is_near = is_candidate & ray.may_pass_within(&sphere, max_capture);
            when!(is_near => [first_parameter, found, count, approached] {
                let (parameter, linear) = sphere.find_approach(ray, delay_offset, max_capture, is_near);
                let [swept_angle, _] = ray.winding(parameter);
                let is_later = after.parameter.lt(parameter)
                    | after.parameter.le(parameter) & after.object.lt(object);
                let is_repeat = after.object.int_eq(object)
                    & (swept_angle - after.swept_angle).abs().below(SAME_APPROACH_ANGLE);
                let is_new = is_later & !is_repeat;
                let is_approached = is_near & is_new & start.le(parameter) & parameter.le(end) & linear.u.above(0.0)
                    & linear.impact.length().lt(self.capture_radius(&sphere, ray, parameter));
                let [energy, momentum] = ray.energy_and_momentum();
                // E − ΩL is constant along a ray. Over dτ/dt, it is the photon's energy in the orbiting sphere's frame.
                let corotating_energy = (energy - sphere.angular_velocity * momentum).at_least(1e-6);
                let approach = ClosestApproach {
                    object,
                    impact: linear.impact * sphere.radius.recip(),
                    direction: linear.direction,
                    shift: (sphere.proper_time_rate / corotating_energy).at_most(1e3),
                    delay: linear.delay,
                    swept_angle,
                    max_impact: sphere.bounding_scale,
                    hole_distance: (linear.u * sphere.radius).recip(),
                    hits_in_front: zero,
                    volume_radiance: Radiance::filled(zero),
                    previous_link: zero,
                };
                let is_first = is_approached & parameter.lt(first_parameter);
                (first_parameter, found) = (parameter, approach).if_else(is_first, (first_parameter, found));
                (count, approached) = (count + V::flag(is_approached), approached.with(object, is_approached));
            });
            remaining = remaining - 1.0;
        });
        (first_parameter, found, count, approached)
    }
}

record! {
    /// The approach that a ray would make if it and the sphere both went straight on from one point of the ray. Vectors
    /// are in a frame that has the sphere at φ = 0.
    struct LinearApproach<V> {
        /// From the sphere's center to the nearest point of that line, in M.
        impact: Vector<V>,
        /// The line's unit direction relative to the sphere, away from the camera.
        direction: Vector<V>,
        /// 1/r and the delay at the point of the ray.
        u: V,
        delay: V,
    }
}

impl<V: Real> Sphere<V> {
    /// Finds the parameter at which `ray` approaches this sphere, by Newton's method. The result may lie beyond either
    /// end of its span. The search gives up once the ray clearly passes far outside the `capture_radius`.
    #[inline(always)]
    fn find_approach(
        &self,
        ray: &impl ParametricRay<V>,
        delay_offset: f64,
        capture_radius: V,
        active: V::Mask,
    ) -> (V, LinearApproach<V>) {
        let ([start, end], zero) = (ray.span(), capture_radius.zero());
        let (mut parameter, mut linear) =
            (ray.initial_guess(self).max(start).min(end), LinearApproach::filled(zero));
        let (mut target, mut last_change, mut remaining) =
            (parameter, zero.one(), (zero + MAX_SEARCH_ITERATIONS).zero_unless(active));
        repeat!(while remaining.above(0.0) => [parameter, target, last_change, remaining, linear] {
            let [value, rate];
            (linear, [value, rate]) = self.linearize(&ray.point(parameter, self), delay_offset);
            target = parameter + ray.step_to_root(value, rate);
            let next = target.max(start).min(end);
            // The search has nearly converged, and the ray misses by a wide margin.
            let is_far = (target - parameter).abs().below(0.05) & (capture_radius * 3.0).lt(linear.impact.length());
            let change = (next - parameter).abs();
            let goes_on = last_change.above(SEARCH_TOLERANCE) & change.above(0.0) & !is_far;
            remaining = (remaining - 1.0).zero_unless(goes_on);
            (parameter, last_change) = (next, change);
        });
        (target, linear)
    }

    /// The linear approach from a `point` of a ray. Also returns the value and the rate of the function whose root is
    /// sought: u times the signed distance along the ray past its entry into the sphere, or past its nearest point.
    #[inline(always)]
    fn linearize(&self, point: &RayPoint<V>, delay_offset: f64) -> (LinearApproach<V>, [V; 2]) {
        // The point is at `position`/`u`, rotated about the spin axis by `twist`. `velocity` and `du` are their rates
        // along the ray, and `scaled_delay_rate` is u² times the delay's.
        let (&RayPoint { u, du, delay, .. }, zero) = (point, point.u.zero());
        // Rotate into the frame that has the sphere at φ = 0, at the time when the light was at this point.
        let (sin, cos) = math::sin_cos(
            point.twist - self.azimuth + self.angular_velocity * (delay - delay_offset),
        );
        let rotate = inlined!(|Vector([x, y, z]): Vector<V>| Vector([
            x * cos - y * sin,
            x * sin + y * cos,
            z
        ]));
        let center = Vector([self.axis_distance, zero, self.height]);
        // This is 1/u within twice the sphere's r, and fades to 0 beyond. From afar the sphere will not go straight on
        // until the ray gets there, and is better taken to be at rest.
        let per_u = u.at_least(0.0) / u.square().max((self.r * 2.0).square().recip());
        let orbital_motion = Vector([
            zero,
            self.angular_velocity * self.axis_distance * point.scaled_delay_rate * per_u,
            zero,
        ]);
        // The point relative to the sphere, in homogeneous coordinates with the weight u.
        let (position, velocity) = (
            rotate(point.position) - center * u,
            rotate(point.velocity) - center * du + orbital_motion,
        );
        let along = velocity * u - position * du;
        let (direction, speed) = (along.normalized(), along.length().at_least(1e-18));
        let impact = direction.cross(position.cross(velocity)) * speed.recip();
        let half_chord = (self.radius.square() - impact.length_squared()).at_least(0.0).sqrt();
        (
            LinearApproach { impact, direction, u, delay },
            [position.dot(direction) + u * half_chord, velocity.dot(direction) + du * half_chord],
        )
    }
}
