//! The settings of tracing: the camera, the bounds of the matter, and which equations are solved. Lengths are in M, the
//! hole's mass. A camera's `Placement` is where it is, how it moves and where it looks.

use crate::angle::{Degrees, Turn};
use crate::camera::{Camera, Placement, Projection};
use crate::kerr::BlackHole;
use crate::lens::Lens;
use crate::matter::{Annulus, Volume};
use crate::raster::Size;

/// Which equations a [`Tracer`](super::Tracer) solves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    /// The exact geodesic equations in separated form, on SIMD lanes or a GPU.
    Kerr,
    /// The exact geodesic equations as James et al. 2015 give them, one ray at a time: a slow reference.
    DoubleNegative,
    /// An approximation that bends each straight ray once. The hole has no spin, and there is no disk.
    Lens(Lens),
    /// Straight rays past a black sphere the size of the horizon.
    Flat,
}

impl Method {
    /// The fastest method that gives the same rays as this one.
    pub(crate) fn fastest(self) -> Self {
        if self == Self::DoubleNegative { Self::Kerr } else { self }
    }
}

/// All that a ray map, the record of what a picture's rays meet, depends on. Scenes with equal optics can share one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Optics {
    /// The camera, and with it the hole.
    pub camera: Camera,
    /// The picture's size in pixels.
    pub size: Size,
    /// The radii of the disk in the equatorial plane, if there is one.
    pub disk: Option<Annulus>,
    /// A bound on the participating media, if there are any.
    pub volume: Option<Volume>,
    /// Which equations are solved.
    pub method: Method,
    /// The error allowed in one integrator step. Rays near the shadow's edge, or in a narrow field, get a tighter one.
    pub tolerance: f64,
    /// Whether each crossing of the equatorial plane carries its delay: how long ago the light left there. Matter that
    /// moves needs this. It takes one more variable to integrate.
    pub timed: bool,
}

impl Optics {
    /// A bound on the radius of the critical curve (the shadow's edge) for any spin, in M.
    pub(crate) const MAX_SHADOW_RADIUS: f64 = 7.0;

    /// A [smooth disk](Self::for_smooth_disk) of any greater radius is traced as precisely as one of this, in M.
    const SMOOTH_DISK_RADIUS: f64 = 100.0;

    /// The default of [`Self::tolerance`].
    pub const USUAL_TOLERANCE: f64 = 1e-5;

    /// The optics of a telescope at infinity whose one pixel is 1 M wide, with no matter. The pixel coordinates (x, y)
    /// are then the point (x, −y) of Bardeen's screen, the image plane in units of M.
    pub(crate) fn distant(hole: BlackHole, theta: Degrees, roll: Degrees) -> Option<Self> {
        let screen_width = 1.0;
        let (projection, turn) =
            (Projection::Distant(screen_width), Turn { roll, ..Turn::default() });
        Camera::new(hole, Placement { theta, projection, turn, ..Placement::default() })
            .ok()
            .map(Self::single_pixel)
    }

    /// The default optics for a picture of one pixel from this camera, with no matter.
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

    /// These optics for a single ray that is reported or drawn, which can afford delays and six correct decimals.
    pub(crate) fn for_one_ray(&self) -> Self {
        Self { timed: true, tolerance: self.tolerance.min(1e-10), ..*self }
    }

    /// These optics for a disk with no pattern, whose light changes only over a fraction of the radius. Rays are
    /// otherwise made to meet a disk within a fixed length, which for a very wide one would need `f64`.
    pub(crate) fn for_smooth_disk(&self) -> Self {
        let excess = self.disk.map_or(1.0, |disk| disk.outer / Self::SMOOTH_DISK_RADIUS).max(1.0);
        Self { tolerance: self.tolerance * excess, ..*self }
    }

    /// The factor on the number of ray-marching steps in a plasma. It is 1 at the default tolerance, and grows as that
    /// tightens.
    pub(crate) fn step_refinement(&self) -> f64 {
        (Self::USUAL_TOLERANCE / self.tolerance).powf(0.25).clamp(0.5, 10.0)
    }

    /// About how wide a pixel is at the hole, in M.
    pub(crate) fn pixel_length(&self) -> f64 {
        // A pixel's width is an angle, except for a camera at infinity, where it is in M already.
        let distance = if self.camera.is_distant() { 1.0 } else { self.camera.placement().r };
        self.camera.pixel_width(self.size) * distance
    }

    /// The disk, if it is to be shaded as a surface. A thick disk is a medium, and rays only pass through its plane.
    pub(crate) fn thin_disk(&self) -> Option<Annulus> {
        self.disk.filter(|_| self.volume.is_none_or(|volume| volume.disk_thickness.is_none()))
    }

    /// The radii between which the disk and all media lie, if there are any.
    pub(crate) fn emitting_annulus(&self) -> Option<Annulus> {
        self.disk.into_iter().chain(self.volume.map(|volume| volume.extent)).reduce(Annulus::union)
    }

    /// The impact parameter in M beyond which a ray meets no disk or medium. Lensing moves an image outward by about
    /// 1 M, and rays that go around the hole come from beside the shadow.
    pub(crate) fn image_radius(&self) -> f64 {
        self.outer_radius() + Self::MAX_SHADOW_RADIUS
    }

    /// The outer radius of the disk and all media, or 0 if there are none.
    pub(crate) fn outer_radius(&self) -> f64 {
        self.emitting_annulus().map_or(0.0, |extent| extent.outer)
    }
}
