//! The camera: from a place in the picture to the photon that arrives there.
//!
//! It knows the metric at one place, and nothing of where the photon has been. Every camera is at
//! φ = 0 here: the spacetime is the same at every azimuth, so shading adds the real one.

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

/// A camera that can exist.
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
    velocity: OnFido,
    /// Takes (forward, right, up) to the camera's axes.
    axes_from_view: Matrix3<f64>,
    /// Takes (1, forward, right, up) to the photon's E, du/ds, p_θ and L/sinθ. All four are linear
    /// in the view, so turning, aiming and aberration cost one product a ray.
    photon_from_view: [[f64; 4]; 4],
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
            // A fall straight inward leaves the inward direction where it is.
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

    /// Gives it a wider or a narrower projection of the same kind.
    pub(crate) fn zoom(&mut self, projection: Projection) {
        (self.placement.projection, self.half_width) = (projection, projection.half_width());
    }

    /// The hole that it is near.
    pub fn hole(&self) -> BlackHole {
        self.hole
    }

    /// Where it is. A distant camera's radius is infinite.
    pub fn placement(&self) -> &Placement {
        &self.placement
    }

    /// Its velocity relative to the FIDO, or `None` at and inside the horizon, where there is none.
    pub fn velocity(&self) -> Option<OnFido> {
        (self.placement.r > self.hole.outer_horizon()).then_some(self.velocity)
    }

    /// The direction in which it looks through a place in the picture.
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

    /// The photon that arrives at a place in the picture, with an energy of 1 for the camera.
    pub fn photon_at(&self, size: Size, pixel: Pixel) -> Photon {
        self.photon(self.view_through(size, pixel))
    }

    /// Whether it is a telescope at infinity.
    pub fn is_distant(&self) -> bool {
        self.placement.r.is_infinite()
    }

    fn view_through(&self, size: Size, pixel: Pixel) -> [f64; 3] {
        let [across, upward] = size.screen_from_pixel(pixel);
        self.view(across, upward)
    }

    /// The width of a pixel in the middle of the picture: an angle, or for a distant camera a length.
    pub(crate) fn pixel_width(&self, size: Size) -> f64 {
        2.0 * self.half_width / size.width as f64
    }

    /// For two perspective cameras that differ only in their turn and their field: takes (1, x, y), in pixels to the right and
    /// down from the center of its picture, to a multiple of the same in the other's.
    pub(crate) fn homography_to(&self, other: &Self, size: Size) -> [[f64; 3]; 3] {
        let [own, others] = [self, other].map(|camera| camera.pixel_width(size));
        let view_from_pixel =
            |width: f64| Matrix3::from_diagonal(&Vector3::new(1.0, width, -width));
        let turn = other.axes_from_view.transpose() * self.axes_from_view;
        (view_from_pixel(others.recip()) * turn * view_from_pixel(own)).transpose().into()
    }

    /// The most by which its speed magnifies or shrinks any part of its view.
    pub(crate) fn max_aberration_scale(&self) -> f64 {
        let speed = self.velocity().map_or(1.0, |velocity| velocity.0.norm());
        ((1.0 + speed) / (1.0 - speed)).sqrt()
    }

    /// The view (forward, right, up) through a place on the screen.
    #[inline(always)]
    pub(crate) fn view<V: Number>(&self, across: V, upward: V) -> [V; 3] {
        self.placement.projection.view(across * self.half_width, upward * self.half_width)
    }

    /// The photon that arrives from a view.
    #[inline(always)]
    pub(crate) fn photon<V: Number>(&self, [forward, right, up]: [V; 3]) -> Photon<V> {
        let [energy, du, p_theta, ell] =
            math::transform(&self.photon_from_view, [up.splat(1.0), forward, right, up]);
        let u = 1.0 / self.placement.r;
        let (sin_theta, cos_theta) = self.sin_cos_theta;
        Photon::new(self.hole, PhotonAtCamera { u, sin_theta, cos_theta, energy, du, p_theta, ell })
    }

    /// Takes (1, forward, right, up) to the photon's energy and momentum for the FIDO.
    pub(crate) fn fido_from_view(&self) -> [[f64; 4]; 4] {
        rows(self.fido_from_camera() * self.travel_from_view())
    }

    /// The boost from its own frame to the FIDO's. For one that falls, that is two in turn.
    fn fido_from_camera(&self) -> Matrix4<f64> {
        let Placement { r, theta, motion, .. } = self.placement;
        let carrier = if motion.falls() {
            Motion::FreeFall.velocity(self.hole, r, &self.hole.metric(r, theta.radians()))
        } else {
            self.velocity
        };
        motion::boost(carrier.0) * motion::boost(motion.relative_to_free_fall())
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
            // Bardeen's screen, where k = (1, −X, −Y): E = du/ds = 1, p_θ = Y and L/sinθ = −X.
            return Matrix4::new(
                1.0, 0.0, 0.0,  0.0,
                1.0, 0.0, 0.0,  0.0,
                0.0, 0.0, 0.0, -1.0,
                0.0, 0.0, 1.0,  0.0,
            );
        }
        let m = self.hole.metric(r, theta.radians());
        let [radial, polar, around] = m.scale_factors();
        let drag = m.omega * around * self.sin_cos_theta.0;
        if motion.falls() {
            // The boost and the metric both diverge at the horizon; their product does not.
            let s = self.hole.free_fall_rate(r) / m.sigma;
            let radial = m.sigma / (r * r);
            return Matrix4::new(
                1.0,         -s,     drag,   0.0,
                -s * radial, radial, 0.0,    0.0,
                0.0,         0.0,    0.0,    -polar,
                0.0,         0.0,    around, 0.0,
            ) * motion::boost(motion.relative_to_free_fall());
        }
        Matrix4::new(
            m.alpha, 0.0,              drag,   0.0,
            0.0,     radial / (r * r), 0.0,    0.0,
            0.0,     0.0,              0.0,    -polar,
            0.0,     0.0,              around, 0.0,
        ) * motion::boost(self.velocity.0)
    }
}

fn rows(matrix: Matrix4<f64>) -> [[f64; 4]; 4] {
    matrix.transpose().into()
}
