//! The camera: from a place in the picture to the photon that arrives there.
//!
//! It knows the metric at one place, and nothing of where the photon has been. Every camera is at
//! φ = 0 here: the spacetime is the same at every azimuth, so shading adds the real one.

mod motion;
mod projection;

use nalgebra::{Matrix3, Matrix4, Rotation3, Vector3, Vector4};

pub use motion::{Motion, OnCamera, OnFido};
pub use projection::Projection;

use crate::angle::{Degrees, Turn};
use crate::geodesic::{Arrival, Photon};
use crate::kerr::BlackHole;
use crate::lanes::{Real, math};
use crate::raster::{Pixel, Size};

/// Where a camera is, how it moves and where it looks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// The Boyer–Lindquist radius. A distant camera ignores it, its motion, and any turn but roll.
    pub r: f64,
    /// The angle from the spin axis.
    pub theta: Degrees,
    /// How it moves.
    pub motion: Motion,
    /// Whether it turns against aberration, to keep the hole in the frame.
    pub aims_at_hole: bool,
    /// How it is turned about its own axes.
    pub turn: Turn,
    /// A last turn upward, which takes a dome's zenith above what the camera faces.
    pub lift: Degrees,
    /// How its picture maps to directions.
    pub projection: Projection,
}

impl Default for Placement {
    /// A FIDO in the plane at r = 50 that looks at the hole through a field of 45°.
    fn default() -> Self {
        Self {
            r: 50.0,
            theta: Degrees(90.0),
            motion: Motion::Fido,
            aims_at_hole: true,
            turn: Turn::default(),
            lift: Degrees(0.0),
            projection: Projection::Perspective(Degrees(45.0)),
        }
    }
}

/// Why there can be no camera with some [`Placement`].
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Impossible {
    /// It is at or under the inner horizon, whose radius this is.
    #[error("the camera is not above the inner horizon at r = {0:.6}, where prediction ends")]
    UnderInnerHorizon(f64),
    /// It is not falling freely, and at or under the event horizon, whose radius this is.
    #[error("the camera is not above the horizon at r = {0:.6}, where everything must fall")]
    UnderHorizon(f64),
    /// It is static, and at or inside the ergosphere, whose radius this is.
    #[error(
        "nothing can stand still inside the ergosphere (r = {0:.6} at this theta), where space is \
         dragged around faster than light"
    )]
    StaticInErgosphere(f64),
    /// It would move past the FIDO at this multiple of the speed of light.
    #[error("the camera would move at {0:.4} times the speed of light")]
    FasterThanLight(f64),
}

/// A camera that can exist.
#[derive(Clone, Debug, PartialEq)]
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
        let velocity = checked_velocity(hole, &placement)?;
        let aim = if placement.aims_at_hole && placement.motion != Motion::FreeFall {
            let outward = motion::boost(-velocity.0) * Vector4::new(1.0, 1.0, 0.0, 0.0);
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
        let view = if self.is_distant() { [1.0, 0.0, 0.0] } else { self.view_of(size, pixel) };
        OnCamera(self.axes_from_view * Vector3::from(view))
    }

    /// The direction in which the FIDO sees a photon travel, when this camera sees it arrive from
    /// `look` (James et al. 2015, A.9).
    pub fn travel_on_fido(&self, look: OnCamera) -> Option<OnFido> {
        let photon = motion::boost(self.velocity()?.0) * (-look.0).insert_row(0, 1.0);
        Some(OnFido(photon.fixed_rows::<3>(1) / photon.x))
    }

    /// The photon that arrives at a place in the picture, with an energy of 1 for the camera.
    pub fn photon_at(&self, size: Size, pixel: Pixel) -> Photon {
        self.photon(self.view_of(size, pixel))
    }

    /// The photon that arrives from a direction, or `None` for a distant camera, whose rays all
    /// arrive from the same one.
    pub fn photon_from(&self, look: OnCamera) -> Option<Photon> {
        (!self.is_distant()).then(|| self.photon(self.view_from_look(look)))
    }

    pub(crate) fn is_distant(&self) -> bool {
        self.placement.r.is_infinite()
    }

    pub(crate) fn view_from_look(&self, look: OnCamera) -> [f64; 3] {
        (self.axes_from_view.transpose() * look.0).into()
    }

    pub(crate) fn view_of(&self, size: Size, pixel: Pixel) -> [f64; 3] {
        let [across, upward] = size.screen_from_pixel(pixel);
        self.view(across, upward)
    }

    /// The width of a pixel in the middle of the picture: an angle, or for a distant camera a length.
    pub(crate) fn pixel_width(&self, size: Size) -> f64 {
        2.0 * self.half_width / size.width as f64
    }

    /// The view (forward, right, up) through a place on the screen.
    #[inline(always)]
    pub(crate) fn view<V: Real>(&self, across: V, upward: V) -> [V; 3] {
        self.placement.projection.view(across * self.half_width, upward * self.half_width)
    }

    /// The photon that arrives from a view.
    #[inline(always)]
    pub(crate) fn photon<V: Real>(&self, [forward, right, up]: [V; 3]) -> Photon<V> {
        let [energy, du, p_theta, ell] =
            math::transform(&self.photon_from_view, [up.splat(1.0), forward, right, up]);
        let u = 1.0 / self.placement.r;
        let (sin, cos) = self.sin_cos_theta;
        Photon::new(self.hole, Arrival { u, sin, cos, energy, du, p_theta, ell })
    }

    /// Takes (1, forward, right, up) to the photon's energy and momentum for the FIDO.
    pub(crate) fn fido_from_view(&self) -> [[f64; 4]; 4] {
        rows(motion::boost(self.velocity.0) * self.travel_from_view())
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
        let drag = m.omega * m.sigma / m.rho * self.sin_cos_theta.0;
        if motion == Motion::FreeFall {
            // The boost and the metric both diverge at the horizon; their product does not.
            let s = motion::fall_speed(self.hole, r, &m);
            let radial = m.sigma / (r * r);
            return Matrix4::new(
                1.0,         -s,     drag,            0.0,
                -s * radial, radial, 0.0,             0.0,
                0.0,         0.0,    0.0,             -m.rho,
                0.0,         0.0,    m.sigma / m.rho, 0.0,
            );
        }
        let radial = m.rho * m.delta.sqrt() / (r * r);
        Matrix4::new(
            m.alpha, 0.0,    drag,            0.0,
            0.0,     radial, 0.0,             0.0,
            0.0,     0.0,    0.0,             -m.rho,
            0.0,     0.0,    m.sigma / m.rho, 0.0,
        ) * motion::boost(self.velocity.0)
    }
}

fn rows(matrix: Matrix4<f64>) -> [[f64; 4]; 4] {
    matrix.transpose().into()
}

fn checked_velocity(hole: BlackHole, placement: &Placement) -> Result<OnFido, Impossible> {
    let Placement { r, theta, motion, .. } = *placement;
    let velocity = motion.velocity(hole, r, &hole.metric(r, theta.radians()));
    let speed = velocity.0.norm();
    let ergosphere = hole.ergosphere(theta.radians());
    match motion {
        Motion::FreeFall if r > hole.inner_horizon() => Ok(velocity),
        Motion::FreeFall => Err(Impossible::UnderInnerHorizon(hole.inner_horizon())),
        _ if r <= hole.outer_horizon() => Err(Impossible::UnderHorizon(hole.outer_horizon())),
        Motion::Static if r <= ergosphere => Err(Impossible::StaticInErgosphere(ergosphere)),
        _ if speed < 1.0 => Ok(velocity),
        _ => Err(Impossible::FasterThanLight(speed)),
    }
}
