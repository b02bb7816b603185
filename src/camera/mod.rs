//! The camera: from a point in the picture to the photon that arrives there. This is the first stage of tracing.
//!
//! A pixel becomes a *view*, a direction (forward, right, up), by the [`Projection`]. The view is rotated onto the
//! camera's axes, boosted into the tetrad of the FIDO (the zero-angular-momentum observer), and scaled by the metric
//! into a photon's momentum, following James et al. 2015.
//!
//! The camera knows the metric at one point, and nothing of where the photon has been. Every camera is at φ = 0 here:
//! the spacetime is axisymmetric, so shading adds the real azimuth.
//!
//! Lengths are in units of the hole's mass M. E and L are a photon's energy and axial angular momentum. A *distant*
//! camera is a telescope at infinity. A camera *falls* if its motion is given relative to an observer who has dropped
//! from rest at infinity, and so may be inside the horizon.

mod motion;
mod placement;
mod projection;

use nalgebra::{Matrix3, Matrix4, Rotation3, Vector3, Vector4};

pub use motion::{Motion, OnCamera, OnFido};
pub use placement::{Impossible, Placement};
pub use projection::Projection;

use crate::angle::Turn;
use crate::geodesic::{Photon, PhotonAtCamera};
use crate::kernel::{Number, math};
use crate::kerr::BlackHole;
use crate::raster::{Pixel, Size};

/// A camera whose [`Placement`] is physically possible.
///
/// ```
/// use kerr_render::camera::{Camera, Impossible, Motion, Placement};
/// use kerr_render::kerr::BlackHole;
///
/// let hole = BlackHole::new(0.9).unwrap();
/// let hovering = Placement { r: 1.8, ..Placement::default() };
/// assert!(Camera::new(hole, hovering).is_ok());
///
/// let standing = Placement { motion: Motion::Static, ..hovering };
/// assert_eq!(Camera::new(hole, standing), Err(Impossible::StaticInErgosphere(2.0)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    hole: BlackHole,
    placement: Placement,
    /// Relative to the FIDO. It has no meaning at or inside the horizon.
    velocity: OnFido,
    /// Rotates a view (forward, right, up) onto the camera's axes, those of [`OnCamera`].
    axes_from_view: Matrix3<f64>,
    /// Takes (1, forward, right, up) to the photon's E, du/ds, p_θ and L/sinθ, for u = 1/r and backward Mino time s.
    /// All four are linear in the view, so rotation and aberration together cost one matrix product per ray. (Mino time
    /// is the affine parameter, rescaled by 1/(r² + a² cos²θ) for the spin a.)
    photon_from_view: [[f64; 4]; 4],
    /// The cached [`Projection::half_width`].
    half_width: f64,
    sin_cos_theta: (f64, f64),
}

impl Camera {
    /// The camera with this placement, or the physical reason why there is none.
    pub fn new(hole: BlackHole, mut placement: Placement) -> Result<Self, Impossible> {
        let distant = matches!(placement.projection, Projection::Distant(_));
        if distant {
            (placement.r, placement.motion) = (f64::INFINITY, Motion::Fido);
            placement.turn = Turn { roll: placement.turn.roll, ..Turn::default() };
        }
        let velocity = placement.velocity(hole)?;
        let aim = if placement.aims_at_hole {
            // Aiming rotates the camera to where aberration moves the hole. A radial fall does not move it, so for a
            // falling camera only the velocity relative to that fall counts.
            let sideways = if placement.motion.falls() {
                placement.motion.relative_to_free_fall()
            } else {
                velocity.0
            };
            let outward = motion::boost(-sideways) * Vector4::new(1.0, 1.0, 0.0, 0.0);
            let seen = outward.fixed_rows::<3>(1).into_owned();
            Rotation3::rotation_between(&Vector3::x(), &seen).unwrap_or_default()
        } else {
            Rotation3::identity()
        };
        // `lift` is an extra pitch, as for a planetarium's dome. Before any turn the camera faces −x, toward the hole.
        let lift = Turn { pitch: placement.lift, ..Turn::default() };
        let unturned = Matrix3::from_diagonal(&Vector3::new(-1.0, 1.0, 1.0));
        let mut camera = Self {
            hole,
            placement,
            velocity,
            axes_from_view: (aim * placement.turn.rotation() * lift.rotation()).matrix() * unturned,
            photon_from_view: [[0.0; 4]; 4],
            half_width: placement.projection.half_width(),
            sin_cos_theta: placement.theta.sin_cos(),
        };
        camera.photon_from_view = rows(camera.photon_from_travel() * camera.travel_from_view());
        Ok(camera)
    }

    /// Replaces the projection with a wider or a narrower one of the same kind.
    pub(crate) fn zoom(&mut self, projection: Projection) {
        (self.placement.projection, self.half_width) = (projection, projection.half_width());
    }

    /// The black hole that the camera is near.
    pub fn hole(&self) -> BlackHole {
        self.hole
    }

    /// Where the camera is. A distant camera's radius is infinite.
    pub fn placement(&self) -> &Placement {
        &self.placement
    }

    /// The velocity relative to the FIDO, or `None` at and inside the horizon, where there is no FIDO.
    pub fn velocity(&self) -> Option<OnFido> {
        (self.placement.r > self.hole.outer_horizon()).then_some(self.velocity)
    }

    /// The direction in which the camera looks through a point in a picture of this `size`.
    pub fn look(&self, size: Size, pixel: Pixel) -> OnCamera {
        let view = if self.is_distant() { [1.0, 0.0, 0.0] } else { self.view_through(size, pixel) };
        OnCamera(self.axes_from_view * Vector3::from(view))
    }

    /// The direction in which the FIDO sees a photon travel, when this camera sees it arrive from
    /// `look` (James et al. 2015, A.9).
    pub fn travel_on_fido(&self, look: OnCamera) -> Option<OnFido> {
        self.velocity()?;
        let photon = self.fido_from_camera() * (-look.0).insert_row(0, 1.0);
        Some(OnFido(photon.fixed_rows::<3>(1) / photon.x))
    }

    /// The photon that arrives at a point in a picture of this `size`, with an energy of 1 in the camera's frame.
    pub fn photon_at(&self, size: Size, pixel: Pixel) -> Photon {
        self.photon(self.view_through(size, pixel))
    }

    /// Whether the camera is a telescope at infinity.
    pub fn is_distant(&self) -> bool {
        self.placement.r.is_infinite()
    }

    fn view_through(&self, size: Size, pixel: Pixel) -> [f64; 3] {
        let [across, upward] = size.screen_from_pixel(pixel);
        self.view(across, upward)
    }

    /// The width of a pixel in the middle of the picture: in radians, or for a distant camera in M.
    pub(crate) fn pixel_width(&self, size: Size) -> f64 {
        2.0 * self.half_width / size.width as f64
    }

    /// The homography from this camera's picture to `other`'s, by rows. Both must be perspective cameras that differ
    /// only in their orientation and their field of view. It acts on (1, x, y), in pixels right and down from the
    /// center.
    pub(crate) fn homography_to(&self, other: &Self, size: Size) -> [[f64; 3]; 3] {
        let [own_width, other_width] = [self, other].map(|camera| camera.pixel_width(size));
        let view_from_pixel =
            |width: f64| Matrix3::from_diagonal(&Vector3::new(1.0, width, -width));
        let turn = other.axes_from_view.transpose() * self.axes_from_view;
        (view_from_pixel(other_width.recip()) * turn * view_from_pixel(own_width))
            .transpose()
            .into()
    }

    /// The greatest factor by which aberration magnifies or shrinks angles in the view. It is infinite at and inside
    /// the horizon.
    pub(crate) fn max_aberration_scale(&self) -> f64 {
        let speed = self.velocity().map_or(1.0, |velocity| velocity.0.norm());
        ((1.0 + speed) / (1.0 - speed)).sqrt()
    }

    /// The view (forward, right, up) through a point of the screen. `across` and `upward` are from the picture's
    /// center, in halves of its width.
    #[inline(always)]
    pub(crate) fn view<V: Number>(&self, across: V, upward: V) -> [V; 3] {
        self.placement.projection.view(across * self.half_width, upward * self.half_width)
    }

    /// The photon that arrives from the direction of a view.
    #[inline(always)]
    pub(crate) fn photon<V: Number>(&self, [forward, right, up]: [V; 3]) -> Photon<V> {
        let [energy, du, p_theta, ell] =
            math::transform(&self.photon_from_view, [up.splat(1.0), forward, right, up]);
        let u = 1.0 / self.placement.r;
        let (sin_theta, cos_theta) = self.sin_cos_theta;
        Photon::new(self.hole, PhotonAtCamera { u, sin_theta, cos_theta, energy, du, p_theta, ell })
    }

    /// Takes (1, forward, right, up) to the photon's four-momentum in the FIDO's tetrad, by rows.
    pub(crate) fn fido_from_view(&self) -> [[f64; 4]; 4] {
        rows(self.fido_from_camera() * self.travel_from_view())
    }

    /// The Lorentz transformation from the camera's frame to the FIDO's. For a falling camera it is two boosts in turn:
    /// to the frame of free fall from infinity, and from there to the FIDO's.
    fn fido_from_camera(&self) -> Matrix4<f64> {
        let Placement { r, theta, motion, .. } = self.placement;
        let base_velocity = if motion.falls() {
            Motion::FreeFall.velocity(self.hole, r, &self.hole.metric(r, theta.radians()))
        } else {
            self.velocity
        };
        motion::boost(base_velocity.0) * motion::boost(motion.relative_to_free_fall())
    }

    /// Takes (1, view) to (1, k), where k is the photon's direction of travel on the camera's axes.
    fn travel_from_view(&self) -> Matrix4<f64> {
        let mut matrix = Matrix4::identity();
        matrix.fixed_view_mut::<3, 3>(1, 1).copy_from(&-self.axes_from_view);
        matrix
    }

    /// Takes (1, k) to E, du/ds, p_θ and L/sinθ (James et al. 2015, A.11, undivided by E).
    #[rustfmt::skip]
    fn photon_from_travel(&self) -> Matrix4<f64> {
        let Placement { r, theta, motion, .. } = self.placement;
        if self.is_distant() {
            // Bardeen's screen at infinity, where k = (1, −X, −Y): E = du/ds = 1, p_θ = Y and L/sinθ = −X.
            return Matrix4::new(
                1.0, 0.0, 0.0,  0.0,
                1.0, 0.0, 0.0,  0.0,
                0.0, 0.0, 0.0, -1.0,
                0.0, 0.0, 1.0,  0.0,
            );
        }
        // `m` has the lapse α, the frame-dragging rate ω and Σ = √((r² + a²)² − a² Δ sin²θ). The scale factors take a
        // momentum in the FIDO's tetrad to Δp_r, p_θ and L/sinθ. The columns below are t, r, φ and −θ in that tetrad.
        let m = self.hole.metric(r, theta.radians());
        let [radial, polar, azimuthal] = m.scale_factors();
        let drag = m.omega * azimuthal * self.sin_cos_theta.0;
        if motion.falls() {
            // The boost by the free-fall speed s and the metric both diverge at the horizon, but their product does
            // not.
            let s = self.hole.free_fall_rate(r) / m.sigma;
            let radial = m.sigma / (r * r);
            return Matrix4::new(
                1.0,         -s,     drag,   0.0,
                -s * radial, radial, 0.0,    0.0,
                0.0,         0.0,    0.0,    -polar,
                0.0,         0.0,    azimuthal, 0.0,
            ) * motion::boost(motion.relative_to_free_fall());
        }
        Matrix4::new(
            m.alpha, 0.0,              drag,   0.0,
            0.0,     radial / (r * r), 0.0,    0.0,
            0.0,     0.0,              0.0,    -polar,
            0.0,     0.0,              azimuthal, 0.0,
        ) * motion::boost(self.velocity.0)
    }
}

/// A matrix as an array of its rows.
fn rows(matrix: Matrix4<f64>) -> [[f64; 4]; 4] {
    matrix.transpose().into()
}
