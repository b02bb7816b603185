//! Rays for measurement, and not for a picture: from any points of a distant screen, or in any directions from a point
//! near the hole.
//!
//! A fan uses the integrator of `tracer = "kerr"`, in the compute kernel `TraceFan`, but does not fill a picture's
//! buffer of results, whose numbers are `f32`s. A fan's results keep all the digits that the tolerance gives them.

mod kernel;
mod results;
mod two_float;

use crate::angle::Degrees;
use crate::camera::{Camera, Impossible, Motion, OnFido, Placement, Projection};
use crate::geodesic::separated::StartOffsets;
use crate::kernel::{InstructionSet, RayKernel};
use crate::kerr::{BlackHole, GasFlow};
use crate::trace::{DelayConvention, Optics, RayRequests, delay, precision};
use kernel::{FanOrigin, TraceFan};
pub use results::{FanRays, Passage};

/// A point source or an observer outside the horizon.
#[derive(Clone, Copy, Debug)]
pub struct Station {
    /// The Boyer–Lindquist radius.
    pub r: f64,
    /// The angle from the spin axis.
    pub theta: Degrees,
    /// The Boyer–Lindquist azimuth.
    pub phi: Degrees,
    /// How the station moves.
    pub motion: Motion,
}

impl Station {
    /// The station's velocity relative to the FIDO (the zero-angular-momentum observer) along r, θ and φ, or the
    /// physical reason why it cannot exist.
    pub fn velocity(&self, hole: BlackHole) -> Result<[f64; 3], Impossible> {
        let velocity = self.camera(hole, self.motion)?.velocity();
        Ok(velocity.ok_or(Impossible::UnderHorizon(hole.outer_horizon()))?.spherical())
    }

    /// A camera at the station that looks along its own inward axis, with no correction for aberration.
    fn camera(&self, hole: BlackHole, motion: Motion) -> Result<Camera, Impossible> {
        let Self { r, theta, .. } = *self;
        Camera::new(
            hole,
            Placement { r, theta, motion, aims_at_hole: false, ..Placement::default() },
        )
    }
}

/// Rays that share one end, the *origin*: a distant observer or a [`Station`].
///
/// ```
/// use kerr_render::{angle::Degrees, kerr::BlackHole, trace::Fan};
///
/// // Seen face-on without spin, gas on a circular orbit has the frequency ratio g = √(1 − 3/r).
/// let fan = Fan::distant(BlackHole::new(0.0).unwrap(), Degrees(0.0), 1e-12)?;
/// let (ray, order) = (0, 0);
/// let first = fan.trace(&[[9.0, 0.0]], 1).passage(ray, order).unwrap();
/// assert!((first.shift - (1.0 - 3.0 / first.r).sqrt()).abs() < 1e-11);
/// # Ok::<(), kerr_render::camera::Impossible>(())
/// ```
pub struct Fan {
    origin: FanOrigin,
}

impl Fan {
    /// The rays that reach a distant observer at φ = 0. Each is selected by a point on Bardeen's screen (the
    /// image plane at infinity), to the right and upward in M. `tolerance` is the error allowed in one integrator step.
    pub fn distant(hole: BlackHole, theta: Degrees, tolerance: f64) -> Result<Self, Impossible> {
        let (screen_width, azimuth, is_emitted) = (1.0, 0.0, false);
        let projection = Projection::Distant(screen_width);
        let placement = Placement { theta, projection, ..Placement::default() };
        Ok(Self::new(Camera::new(hole, placement)?, azimuth, tolerance, is_emitted))
    }

    /// The rays that a station sees, or if `is_emitted` those that it sends. Each is selected by two angles in the
    /// station's frame, in degrees: the angle from straight inward, and the angle around that direction from the north
    /// toward +φ.
    pub fn near(
        hole: BlackHole,
        station: Station,
        is_emitted: bool,
        tolerance: f64,
    ) -> Result<Self, Impossible> {
        // A falling camera's azimuth is the ingoing Kerr–Schild one. With an explicit velocity it is Boyer–Lindquist φ.
        let motion = Motion::Velocity(OnFido::from_spherical(station.velocity(hole)?));
        let azimuth = (station.phi.0 % 360.0).to_radians() * if is_emitted { -1.0 } else { 1.0 };
        Ok(Self::new(station.camera(hole, motion)?, azimuth, tolerance, is_emitted))
    }

    fn new(camera: Camera, azimuth: f64, tolerance: f64, is_emitted: bool) -> Self {
        // `Optics` are the settings of tracing, and `timed` integrates each ray's travel time too. `offsets` are the
        // initial azimuth and time, for a ray whose first leg is outward and for one whose first leg is inward.
        let optics = Optics { tolerance, timed: true, ..Optics::single_pixel(camera) };
        let offsets = delay::leg_offsets(&optics, DelayConvention::Travel)
            .map(|leg| StartOffsets { azimuth: leg.azimuth + azimuth, ..leg });
        Self { origin: FanOrigin { optics, offsets, gas: GasFlow::new(camera.hole()), is_emitted } }
    }

    /// Traces `rays` to their ends on this thread, and keeps the first `passages` crossings of the equatorial plane by
    /// each. It is fastest for some hundreds of rays at a time. Rays times `passages` must not exceed 2²⁴.
    pub fn trace(&self, rays: &[[f64; 2]], passages: usize) -> FanRays {
        let screen_center = [0.0; 2];
        let (mut queue, instructions) =
            (RayRequests::from_pixels(rays, screen_center).queue, InstructionSet::chosen());
        let ray_count = rays.len();
        let mut results = FanRays::new(ray_count, passages);
        // Trace in `f32` if that can serve, and then in `f64` the rays that it deferred as needing more digits.
        if instructions.has_simd()
            && precision::suits_f32(&self.origin.optics, DelayConvention::Travel)
        {
            let mut kernel = TraceFan::new(&self.origin, &queue, &mut results);
            kernel.launch_f32(ray_count, instructions);
            queue = kernel.deferred;
        }
        if !queue.is_empty() {
            // An `f64` result is stored as the sum of two `f32`s, a high and a low one.
            results.passages.allocate_low();
            results.sky_ends.allocate_low();
            TraceFan::new(&self.origin, &queue, &mut results).launch_f64(queue.len(), instructions);
        }
        results
    }
}
