//! What is traced, and by which equations.

use crate::angle::{Degrees, Turn};
use crate::camera::{Camera, Placement, Projection};
use crate::kerr::BlackHole;
use crate::lens::Lens;
use crate::matter::{Annulus, Volume};
use crate::raster::Size;

/// Which equations a [`Tracer`](super::Tracer) solves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    /// The exact equations, separated, on SIMD lanes.
    Kerr,
    /// The exact equations as the Double Negative paper gives them.
    DoubleNegative,
    /// One bend of each straight ray. The hole has no spin, and there is no disk.
    Lens(Lens),
    /// Straight rays past a black ball the size of the horizon.
    Flat,
}

impl Method {
    /// The fastest that gives the same rays.
    pub(crate) fn fastest(self) -> Self {
        if self == Self::DoubleNegative { Self::Kerr } else { self }
    }
}

/// All that a ray map depends on. Two scenes with equal optics can share one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Optics {
    /// The camera, and with it the hole.
    pub camera: Camera,
    /// The picture's size.
    pub size: Size,
    /// The disk, if there is one.
    pub disk: Option<Annulus>,
    /// A bound on the glowing volumes, if there are any.
    pub volume: Option<Volume>,
    /// Which equations are solved.
    pub method: Method,
    /// The error allowed in one step of an ordinary ray.
    pub tolerance: f64,
    /// Whether crossings carry their delay.
    pub timed: bool,
}

impl Optics {
    /// No part of the critical curve is more than this many M from the hole.
    pub(crate) const MAX_SHADOW_RADIUS: f64 = 7.0;

    /// The tolerance that a scene has unless it says otherwise.
    pub const USUAL_TOLERANCE: f64 = 1e-5;

    /// The optics of a telescope whose one pixel is 1 M wide, so that a place in its picture is one on Bardeen's screen,
    /// upside down. It sees no matter yet.
    pub(crate) fn distant(hole: BlackHole, theta: Degrees, roll: Degrees) -> Option<Self> {
        let (projection, turn) = (Projection::Distant(1.0), Turn { roll, ..Turn::default() });
        Camera::new(hole, Placement { theta, projection, turn, ..Placement::default() })
            .ok()
            .map(Self::single_pixel)
    }

    /// Those of a camera with one pixel.
    pub(crate) fn single_pixel(camera: Camera) -> Self {
        let (size, tolerance) = (Size { width: 1, height: 1 }, Self::USUAL_TOLERANCE);
        Self {
            camera,
            size,
            disk: None,
            volume: None,
            method: Method::Kerr,
            tolerance,
            timed: false,
        }
    }

    /// The same for a ray that is told or drawn by itself, and so can afford to be right to six decimals.
    pub(crate) fn for_one_ray(&self) -> Self {
        Self { timed: true, tolerance: self.tolerance.min(1e-10), ..*self }
    }

    /// How many times the usual number of pieces its tolerance asks for, along a ray in a plasma.
    pub(crate) fn step_refinement(&self) -> f64 {
        (Self::USUAL_TOLERANCE / self.tolerance).powf(0.25).clamp(0.5, 10.0)
    }

    /// About how wide a pixel is at the hole, in M.
    pub(crate) fn pixel_length(&self) -> f64 {
        let distance = if self.camera.is_distant() { 1.0 } else { self.camera.placement().r };
        self.camera.pixel_width(self.size) * distance
    }

    /// The part of the plane whose hits are shaded. A ring that a volume fills is only passed through.
    pub(crate) fn thin_disk(&self) -> Option<Annulus> {
        self.disk.filter(|_| self.volume.is_none_or(|volume| volume.disk_thickness.is_none()))
    }

    /// The radii between which anything glows.
    pub(crate) fn emitting_annulus(&self) -> Option<Annulus> {
        self.disk.into_iter().chain(self.volume.map(|volume| volume.extent)).reduce(Annulus::union)
    }

    /// The impact parameter beyond which a ray meets nothing that glows. Rays are bent in by about 1 M,
    /// and those that go around the hole come from beside the shadow.
    pub(crate) fn image_radius(&self) -> f64 {
        self.outer_radius() + Self::MAX_SHADOW_RADIUS
    }

    /// The radius beyond which nothing glows, or 0 if nothing does at all.
    pub(crate) fn outer_radius(&self) -> f64 {
        self.emitting_annulus().map_or(0.0, |extent| extent.outer)
    }
}
