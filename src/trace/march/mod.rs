//! Ray marching through participating media, within one integrator step of a geodesic.
//!
//! The march goes from the camera outward, by the midpoint rule, in *segments* whose length the media choose. Those
//! lengths change smoothly from one ray to the next and are not jittered, so the picture has neither noise nor banding.
//! Empty space is skipped by each medium's *clearance*, about the least distance to it. Lengths are in Mino time, the
//! geodesic's parameter, and a *hit* is a crossing of the equatorial plane. `V` has one ray per SIMD lane (see
//! [`crate::kernel`]). `when!` and `repeat!` are a masked `if` and loop, and list what they change. `no_inline`
//! compiles an `inlined!` closure once for all callers. A `Bundle` is a group of lane values, as `record!` declares.
//!
//! The loop is [`RadiativeTransfer::march`]. [`radiance`] carries a color through it, and [`stokes`] carries Stokes
//! parameters. A [`DenseStep`] is an integrator step with its dense output, the interpolant of the ray within it. The
//! *map* holds the results of all rays, and a ray's *slot* is its index there.

mod propagator;
pub(super) mod radiance;
pub(super) mod stokes;

use super::ray_map::buffers::RayMapBuffers;
use super::tracers::visitor::NO_CROSSING;
use crate::geodesic::{DenseStep, RaySegment};
use crate::kernel::{Bundle, Index, Number, Real, inlined, record, repeat, when};

/// Early ray termination: light behind a transmittance that is less than this is not gathered.
pub const MIN_TRANSMITTANCE: f64 = 2e-4;
/// The fraction of the distance to a medium ahead that one segment may cover. It must never step over the medium.
const CLEARANCE_FRACTION: f64 = 0.6;
/// The shortest segment, as a fraction of the integrator step. A ray's first segment is this short, and only serves to
/// ask the media for a step size.
const MIN_SEGMENT_FRACTION: f64 = 1e-6;

record! {
    /// The march state of a ray, apart from the light that it has gathered.
    pub struct MarchProgress<V> {
        /// How many hits the march has passed.
        hit_count: V,
        /// About how many radians the ray has swept around the hole since the camera.
        swept_angle: V,
        /// The length that the next segment may have.
        step_size: V,
        /// The transmittance from the camera to the point that the march has reached.
        transmittance: V,
    }
}

impl<V: Number> MarchProgress<V> {
    /// The state at the camera.
    #[inline(always)]
    pub fn begin(zero: V) -> Self {
        Self { transmittance: zero.one(), ..Self::filled(zero) }
    }
}

/// A ray's whole march state: its progress, and the light that the transfer `T` has gathered.
pub type Marched<T, V> = (MarchProgress<V>, <T as RadiativeTransfer>::Light<V>);

/// The transfer equation for one kind of light. Mark each method `#[inline(always)]`.
pub trait RadiativeTransfer: Sized {
    /// What a ray accumulates.
    type Light<V: Number>: Bundle<V = V>;

    /// Adds a segment behind what the `active` rays have gathered, and updates their step size and transmittance.
    ///
    /// Also returns the fraction of the segment that was used. That is under 1 if a medium found the segment too long.
    fn add_segment<V: Real>(
        &self,
        marched: Marched<Self, V>,
        segment: &RaySegment<V>,
        active: V::Mask,
    ) -> (Marched<Self, V>, V);

    /// Called when the march reaches a hit, with the rays' slots and their mask. Returns the light to go on with.
    #[inline(always)]
    fn on_hit<V: Real>(
        &self,
        (_, light): Marched<Self, V>,
        _rays: (Index<V>, V::Mask),
        _map: &mut RayMapBuffers,
    ) -> Self::Light<V> {
        light
    }

    /// Marches the `active` rays through a step, from the fraction `from` of it to the fraction `to`.
    ///
    /// `hit_at` is the fraction at which the step has a hit, or [`NO_CROSSING`]. A segment ends there, and
    /// [`Self::on_hit`] is called, even for a ray that is already opaque.
    #[inline(always)]
    fn march<V: Real>(
        &self,
        mut marched: Marched<Self, V>,
        step: &DenseStep<V>,
        [from, to, mut hit_at]: [V; 3],
        (slot, active): (Index<V>, V::Mask),
        map: &mut RayMapBuffers,
    ) -> Marched<Self, V> {
        hit_at.no_inline(inlined!(move || {
            let mut fraction = from;
            let has_work = inlined!(|progress: &MarchProgress<V>, fraction: V, hit_at: V| {
                active & (fraction.lt(to) & progress.transmittance.above(MIN_TRANSMITTANCE) | hit_at.le(to))
            });
            repeat!(while has_work(&marched.0, fraction, hit_at) => [marched, fraction, hit_at] {
                let (running, progress) = (has_work(&marched.0, fraction, hit_at), marched.0);
                let remaining = hit_at.min(to) - fraction;
                let mut span = (progress.step_size / step.length).at_least(MIN_SEGMENT_FRACTION).min(remaining);
                let is_visible = running & progress.transmittance.above(MIN_TRANSMITTANCE);
                when!(is_visible => [marched, span] {
                    let (segment, used);
                    segment = step.segment(fraction, span, progress.swept_angle, progress.transmittance);
                    (marched, used) = self.add_segment(marched, &segment, is_visible);
                    marched.0.swept_angle = (segment.length * used).mul_add(segment.sweep_rate, progress.swept_angle);
                    span = (span * used).at_least(MIN_SEGMENT_FRACTION).min(remaining);
                });
                fraction = V::select(is_visible & span.lt(remaining), fraction + span, hit_at.min(to));
                let has_hit = running & hit_at.le(fraction);
                when!(has_hit => [marched, hit_at] {
                    marched.1 = self.on_hit(marched, (slot, has_hit), map);
                    (marched.0.hit_count, hit_at) = (marched.0.hit_count + 1.0, hit_at.splat(NO_CROSSING));
                });
            });
            marched
        }))
    }
}

/// The length of the segment after this one: the medium's own `step_size`, or more while the medium is far off.
/// `clearance` is the distance to it from this segment's midpoint.
#[inline(always)]
pub fn next_step_size<V: Number>(segment: &RaySegment<V>, step_size: V, clearance: V) -> V {
    ((clearance - segment.length * 0.5) * CLEARANCE_FRACTION).max(step_size)
}
