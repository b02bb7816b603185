//! Where rays pass the scene's objects.
//!
//! A ray meets a ball where it goes in, or else where it is nearest. Its impact vector there changes smoothly from one
//! ray to the next, across the limb too. It is noted for every ray that comes within a few pixels.

use std::f64::consts::PI;

use super::encounters::Encounter;
use super::roster::Roster;
use super::{Method, Optics};
use crate::angle::Degrees;
use crate::geodesic::Pose;
use crate::lanes::{
    Bundle, Planes, Real, Shared, Vector, gpu, inlined, math, record, repeat, when,
};
use crate::matter::{Glow, Object, parting};

/// A ray is noted within this many pixels of a ball. A beam needs its neighbors', and a coarse grid must not miss it.
const NEAR: f64 = 8.0;
/// Lensing widens that by at most this part of the ball's r, across which no map is linear.
const WIDEST_FAN: f64 = 0.5;
/// A ray whose impact parameter is b is bent by under this over b, for each radian of its first half turn.
const BENDING: f64 = 3.5;
/// The search ends after a move this short, or this many.
const SETTLED: f64 = 1e-4;
const MOST_MOVES: f64 = 8.0;
/// A ray that has turned by less than this since it met a ball is still at the same meeting.
const SAME_MEETING: f64 = 0.05;
/// The place of a meeting that is not there.
pub const NEVER: f64 = 1e30;

record! {
    /// An object, as rays meet it.
    pub struct Ball<V> {
        /// Its center's r, and that times sinθ and cosθ.
        r: V,
        level: V,
        height: V,
        radius: V,
        /// How far from its center any of its light is, in its radii.
        reach: V,
        /// At the picture's time, less the camera's.
        azimuth: V,
        rate: V,
        /// Its proper time in a unit of Boyer–Lindquist time.
        aging: V,
    }
}

/// The objects of a scene at one moment, for a [`Tracer`](super::Tracer).
#[derive(Clone, Debug)]
pub struct Solids {
    balls: Planes<Ball>,
    /// How many pixels from a ball a ray is noted, and how many M more.
    pixels: f64,
    slack: f64,
    pixel_length: f64,
    per_camera_r: f64,
    /// The least r that a ray must be followed to.
    pub(super) innermost: f64,
}

/// A part of a ray, with any parameter along it. Mark its methods `#[inline(always)]`.
pub trait Course<V: Real> {
    /// The parameter at its ends.
    fn span(&self) -> [V; 2];

    /// The photon's E and L.
    fn constants(&self) -> [V; 2];

    /// Whether it may come within a distance of the circle that a ball's center is on.
    fn may_near(&self, ball: &Ball<V>, distance: V) -> V::Mask;

    /// Where to begin the search for a ball.
    fn guess(&self, ball: &Ball<V>) -> V;

    fn pose(&self, at: V, ball: &Ball<V>) -> Pose<V>;

    /// The move to where something that is linear in a pose rises through 0, given its value and its rate.
    fn to_root(&self, value: V, rate: V) -> V;

    /// About how far the ray has turned about the hole, and 1/b, or 0 if nothing bends it.
    fn winding(&self, at: V) -> [V; 2];
}

record! {
    /// Where a ray last met a ball, or will next.
    pub struct Meeting<V> {
        /// The course's parameter.
        at: V,
        object: V,
        angle: V,
    }
}

impl Solids {
    /// Those in a picture with these optics, at this time and from this azimuth.
    pub(crate) fn new(optics: &Optics, objects: &[Object], azimuth: Degrees, time: f64) -> Self {
        let (hole, mut balls) = (optics.camera.hole(), gpu::on_host(|| Planes::new(objects.len())));
        for (index, object) in objects.iter().enumerate() {
            let (&Object { r, radius, .. }, (sin, cos), rate) =
                (object, object.theta.sin_cos(), object.rate(hole));
            let aging = if optics.method == Method::Flat {
                1.0 - (rate * r * sin).powi(2)
            } else {
                object.aging(hole)
            };
            let azimuth = ((object.azimuth(hole, time).0 - azimuth.0) % 360.0).to_radians();
            let (level, height, reach) = (r * sin, r * cos, object.reach());
            balls.set_at(
                index,
                Ball { r, level, height, radius, reach, azimuth, rate, aging: aging.sqrt() },
            );
        }
        let innermost = objects
            .iter()
            .map(|object| (object.r - object.radius) * (1.0 - WIDEST_FAN))
            .fold(NEVER, f64::min);
        Self {
            balls,
            pixels: NEAR,
            slack: 0.0,
            pixel_length: optics.pixel_length(),
            per_camera_r: optics.camera.placement().r.recip(),
            innermost: innermost.max(hole.outer_horizon()),
        }
    }

    /// The same, for rays that must be noted some more pixels away, and some more M.
    pub(crate) fn widened(self, pixels: f64, slack: f64) -> Self {
        Self { pixels: self.pixels + pixels, slack: self.slack + slack, ..self }
    }

    /// How near a ball's center a ray must be, to be noted.
    #[inline(always)]
    fn capture<V: Real>(&self, ball: &Ball<V>, course: &impl Course<V>, at: V) -> V {
        let ([angle, per_impact], [energy, _]) = (course.winding(at), course.constants());
        let ratio = ball.r * self.per_camera_r;
        let distance = ((ratio - 1.0).square() + angle.at_most(2.0).square() * ratio).sqrt()
            + ball.radius * self.per_camera_r;
        let bent = angle.at_most(PI) * (per_impact * BENDING).at_most(1.0)
            + (angle - PI).within(0.0, 20.0);
        let width = energy.abs().at_least(0.05).recip() * (self.pixels * self.pixel_length);
        let fan = (parting(bent) * width).at_most(WIDEST_FAN) * ball.r;
        ball.radius * ball.reach + self.slack + width * distance + fan
    }

    /// Whether a course may meet any.
    #[inline(always)]
    pub(super) fn may_meet<V: Real>(&self, course: &impl Course<V>, live: V::Mask) -> V::Mask {
        let [_, end] = course.span();
        let (mut left, mut found) = ((end.zero() + self.balls.len() as f64).only(live), end.zero());
        repeat!(in object from end.zero(), while left.above(0.0) => [left, found] {
            let ball = self.balls.get(Shared::new(object));
            let is_near = course.may_near(&ball, self.capture(&ball, course, end));
            (left, found) = ((left - 1.0).only(!is_near), V::flag(is_near));
        });
        found.is_set()
    }

    /// The first meeting on a course `after` another, how many there are in all, and with whom. Only those need be looked `among`
    /// for the one after. Delays are later than the picture's by a `lead`.
    #[inline(always)]
    pub(super) fn next<V: Real>(
        &self,
        course: &impl Course<V>,
        (after, among): (Meeting<V>, Roster<V>),
        lead: f64,
        live: V::Mask,
    ) -> (V, Encounter<V>, V, Roster<V>) {
        let (zero, [start, end]) = (after.at.zero(), course.span());
        let (mut first, mut found, mut count) = (zero + NEVER, Encounter::filled(zero), zero);
        let mut left = (zero + self.balls.len() as f64).only(live);
        let mut met = Roster::filled(zero);
        repeat!(in object from zero, while left.above(0.0) => [left, first, found, count, met] {
            let (ball, is_among) = (self.balls.get(Shared::new(object)), live & among.holds(object));
            let mut widest = zero;
            when!(is_among => [widest] { widest = self.capture(&ball, course, end) });
            let is_near = is_among & course.may_near(&ball, widest);
            when!(is_near => [first, found, count, met] {
                let (at, sighting) = ball.search(course, lead, widest, is_near);
                let [angle, _] = course.winding(at);
                let is_new = (after.at.lt(at) | after.at.le(at) & after.object.lt(object))
                    & !(after.object.is(object) & (angle - after.angle).abs().below(SAME_MEETING));
                let is_met = is_near & is_new & start.le(at) & at.le(end) & sighting.u.above(0.0)
                    & sighting.impact.length().lt(self.capture(&ball, course, at));
                let [energy, momentum] = course.constants();
                let encounter = Encounter {
                    object,
                    impact: sighting.impact * ball.radius.recip(),
                    heading: sighting.heading,
                    // E − ΩL is the same all along a ray, and is its frequency on a clock that goes around with the ball.
                    shift: (ball.aging / (energy - ball.rate * momentum).at_least(1e-6)).at_most(1e3),
                    delay: sighting.delay,
                    angle,
                    reach: ball.reach,
                    remoteness: (sighting.u * ball.radius).recip(),
                    hits: zero,
                    veil: Glow::filled(zero),
                    before: zero,
                };
                (first, found) = (at, encounter).or_else(is_met & at.lt(first), (first, found));
                (count, met) = (count + V::flag(is_met), met.with(object, is_met));
            });
            left = left - 1.0;
        });
        (first, found, count, met)
    }
}

record! {
    /// A ball as it is seen from a point of a ray, if both went straight on from there. The frame has the ball at φ = 0.
    struct Sighting<V> {
        /// From its center to the nearest point of that line, and along the line.
        impact: Vector<V>,
        heading: Vector<V>,
        u: V,
        delay: V,
    }
}

impl<V: Real> Ball<V> {
    /// Where a course meets it, which may be past either end. That is Newton's method, for as long as it may be `near`.
    #[inline(always)]
    fn search(
        &self,
        course: &impl Course<V>,
        lead: f64,
        near: V,
        live: V::Mask,
    ) -> (V, Sighting<V>) {
        let ([start, end], zero) = (course.span(), near.zero());
        let (mut at, mut sighting) =
            (course.guess(self).max(start).min(end), Sighting::filled(zero));
        let (mut goal, mut moved, mut left) = (at, zero.one(), (zero + MOST_MOVES).only(live));
        repeat!(while left.above(0.0) => [at, goal, moved, left, sighting] {
            let [value, rate];
            (sighting, [value, rate]) = self.sight(&course.pose(at, self), lead);
            goal = at + course.to_root(value, rate);
            let next = goal.max(start).min(end);
            let is_far = (goal - at).abs().below(0.05) & (near * 3.0).lt(sighting.impact.length());
            left = (left - 1.0).only(moved.above(SETTLED) & (next - at).abs().above(0.0) & !is_far);
            (at, moved) = (next, (next - at).abs());
        });
        (goal, sighting)
    }

    /// Returns too something that rises through 0 at the meeting, and its rate.
    #[inline(always)]
    fn sight(&self, pose: &Pose<V>, lead: f64) -> (Sighting<V>, [V; 2]) {
        let (&Pose { u, du, delay, .. }, zero) = (pose, pose.u.zero());
        let (sin, cos) = math::sin_cos(pose.turn - self.azimuth + self.rate * (delay - lead));
        let turned = inlined!(|Vector([x, y, z]): Vector<V>| Vector([
            x * cos - y * sin,
            x * sin + y * cos,
            z
        ]));
        let center = Vector([self.level, zero, self.height]);
        // From afar the ball will not go straight on until the ray gets there, and is better taken to be at rest.
        let per_u = u.at_least(0.0) / u.square().max((self.r * 2.0).square().recip());
        let own = Vector([zero, self.rate * self.level * pose.lag * per_u, zero]);
        let (place, velocity) =
            (turned(pose.place) - center * u, turned(pose.velocity) - center * du + own);
        let along = velocity * u - place * du;
        let (heading, speed) = (along.unit(), along.length().at_least(1e-18));
        let impact = heading.cross(place.cross(velocity)) * speed.recip();
        let depth = (self.radius.square() - impact.squared()).at_least(0.0).sqrt();
        (
            Sighting { impact, heading, u, delay },
            [place.dot(heading) + u * depth, velocity.dot(heading) + du * depth],
        )
    }
}
