//! Rays for measuring, and not for a picture: from any places on a distant screen, or in any directions from a place near
//! the hole. They keep all the digits that their tolerance gives them.

mod kernel;

use crate::angle::Degrees;
use crate::camera::{Camera, Impossible, Motion, OnFido, Placement, Projection};
use crate::geodesic::separated::StartOffsets;
use crate::kernel::{InstructionSet, RayKernel};
use crate::kerr::{BlackHole, GasFlow};
use crate::trace::{DelayConvention, Optics, RayRequests, delay, precision};
pub use kernel::Passage;
use kernel::{FanSkyEnd, TraceFan, TwoFloatBuffer};

/// A lamp or an observer outside the horizon.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "they are a camera's")]
pub struct Station {
    pub r: f64,
    pub theta: Degrees,
    pub phi: Degrees,
    pub motion: Motion,
}

impl Station {
    /// Its velocity past the FIDO along r, θ and φ, if there can be one like this.
    pub fn velocity(&self, hole: BlackHole) -> Result<[f64; 3], Impossible> {
        let velocity = self.camera(hole, self.motion)?.velocity();
        Ok(velocity.ok_or(Impossible::UnderHorizon(hole.outer_horizon()))?.spherical())
    }

    fn camera(&self, hole: BlackHole, motion: Motion) -> Result<Camera, Impossible> {
        let Self { r, theta, .. } = *self;
        Camera::new(
            hole,
            Placement { r, theta, motion, aims_at_hole: false, ..Placement::default() },
        )
    }
}

/// Rays that share one end.
///
/// ```
/// use kerr_render::{angle::Degrees, kerr::BlackHole, trace::Fan};
///
/// // Seen face-on without spin, gas on a circular orbit has g = √(1 − 3/r).
/// let fan = Fan::distant(BlackHole::new(0.0).unwrap(), Degrees(0.0), 1e-12)?;
/// let first = fan.trace(&[[9.0, 0.0]], 1).passage(0, 0).unwrap();
/// assert!((first.shift - (1.0 - 3.0 / first.r).sqrt()).abs() < 1e-11);
/// # Ok::<(), kerr_render::camera::Impossible>(())
/// ```
pub struct Fan {
    optics: Optics,
    offsets: [StartOffsets; 2],
    gas: GasFlow,
    /// Whether its light leaves that end. The spacetime is the same with t and φ both reversed, so such light is followed
    /// backward through that mirror.
    is_emitted: bool,
}

impl Fan {
    /// The rays that reach a distant observer at φ = 0. Each is given as a place on Bardeen's screen, to the right and
    /// upward in M. The `tolerance` is a scene's.
    pub fn distant(hole: BlackHole, theta: Degrees, tolerance: f64) -> Result<Self, Impossible> {
        let placement =
            Placement { theta, projection: Projection::Distant(1.0), ..Placement::default() };
        Ok(Self::new(Camera::new(hole, placement)?, 0.0, tolerance, false))
    }

    /// The rays that a station sees, or if `is_emitted` those that it sends. Each is given as two angles in its own frame, in
    /// degrees: that from straight inward, and the one around that direction from the north toward +φ.
    pub fn near(
        hole: BlackHole,
        station: Station,
        is_emitted: bool,
        tolerance: f64,
    ) -> Result<Self, Impossible> {
        // Its azimuth is then Boyer–Lindquist's, even if it falls.
        let motion = Motion::Velocity(OnFido::from_spherical(station.velocity(hole)?));
        let azimuth = (station.phi.0 % 360.0).to_radians() * if is_emitted { -1.0 } else { 1.0 };
        Ok(Self::new(station.camera(hole, motion)?, azimuth, tolerance, is_emitted))
    }

    fn new(camera: Camera, azimuth: f64, tolerance: f64, is_emitted: bool) -> Self {
        let optics = Optics { tolerance, timed: true, ..Optics::single_pixel(camera) };
        let offsets = delay::leg_offsets(&optics, DelayConvention::Travel)
            .map(|leg| StartOffsets { azimuth: leg.azimuth + azimuth, ..leg });
        Self { optics, offsets, gas: GasFlow::new(camera.hole()), is_emitted }
    }

    /// Follows some rays to their ends on this thread, and keeps the first few `passages` of each through the plane. It is
    /// fastest for some hundreds at a time, and takes no more than 2²⁴ passages in all.
    pub fn trace(&self, rays: &[[f64; 2]], passages: usize) -> FanRays {
        let (mut queue, instructions) =
            (RayRequests::from_pixels(rays, [0.0; 2]).queue, InstructionSet::chosen());
        let ray_count = rays.len();
        let mut found = FanRays {
            ray_count,
            max_passages: passages,
            passages: TwoFloatBuffer::new(ray_count * passages),
            sky_ends: TwoFloatBuffer::new(ray_count),
        };
        if instructions.has_simd() && precision::suits_f32(&self.optics, DelayConvention::Travel) {
            let mut follow = TraceFan::new(self, &queue, &mut found);
            follow.launch_f32(ray_count, instructions);
            queue = follow.deferred;
        }
        if !queue.is_empty() {
            found.passages.allocate_low();
            found.sky_ends.allocate_low();
            TraceFan::new(self, &queue, &mut found).launch_f64(queue.len(), instructions);
        }
        found
    }
}

/// What some rays of a [`Fan`] met.
pub struct FanRays {
    ray_count: usize,
    /// The most passages that a ray has here.
    max_passages: usize,
    /// By their order, and then by their ray.
    passages: TwoFloatBuffer<Passage>,
    sky_ends: TwoFloatBuffer<FanSkyEnd>,
}

impl FanRays {
    /// A ray's passage of some order, counted from 0 at the fan's own end.
    pub fn passage(&self, ray: usize, order: usize) -> Option<Passage> {
        let passage = (ray < self.ray_count && order < self.max_passages)
            .then(|| self.passages.host_get(order * self.ray_count + ray));
        passage.filter(|passage| passage.r > 0.0)
    }

    /// One number of each ray's passage of some order, or NaN. The numbers are counted in the order of [`Passage`]'s fields.
    pub fn read_passages(&self, order: usize, number: usize, values: &mut [f64]) {
        self.passages.read_column(number, order * self.ray_count, values);
    }

    /// The same for where each ray meets the sky. The numbers are: the frequency ratio g; the light's travel time, less
    /// r + 2 ln r for each end that is distant; and the x, y and z of its direction.
    pub fn read_endings(&self, number: usize, values: &mut [f64]) {
        self.sky_ends.read_column(number, 0, values);
    }
}
