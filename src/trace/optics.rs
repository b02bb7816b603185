//! What is traced, and by which equations.

use super::{Crossing, Ray};
use crate::camera::Camera;
use crate::lens::Lens;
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

/// The part of the equatorial plane that a disk covers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Annulus {
    /// The inner radius, which is outside the horizon.
    pub inner: f64,
    /// The outer radius.
    pub outer: f64,
}

impl Annulus {
    /// Whether a radius is on the disk.
    pub fn contains(&self, r: f64) -> bool {
        (self.inner..=self.outer).contains(&r)
    }

    /// A ray's first crossing on the disk, and how many it made before that one.
    pub fn first_hit(&self, ray: &Ray) -> Option<(usize, Crossing)> {
        let order = ray.crossings.iter().position(|crossing| self.contains(crossing.r.into()))?;
        Some((order, ray.crossings[order]))
    }
}

/// Where a glowing volume is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Volume {
    /// The radii between which it lies.
    pub extent: Annulus,
    /// The standard deviation of its density in cosθ, which is infinite if it is round.
    pub thickness: f64,
}

impl Volume {
    /// The thinnest layer that `f32` can place a piece of a ray in. It is far under a pixel.
    pub(crate) const THINNEST: f64 = 1e-4;

    /// Whether it is so flat that it has images of its own, as a disk has.
    pub(crate) fn is_flat(&self) -> bool {
        self.thickness < 0.2
    }
}

/// All that a ray map depends on. Two scenes with equal optics can share one.
#[derive(Clone, Debug, PartialEq)]
pub struct Optics {
    /// The camera, and with it the hole.
    pub camera: Camera,
    /// The picture's size.
    pub size: Size,
    /// The disk, if there is one.
    pub disk: Option<Annulus>,
    /// The glowing volume, if there is one.
    pub volume: Option<Volume>,
    /// Which equations are solved.
    pub method: Method,
    /// The error allowed in one step of an ordinary ray.
    pub tolerance: f64,
    /// Whether crossings carry their delay.
    pub timed: bool,
}

impl Optics {
    /// About how wide a pixel is at the hole, in M.
    pub(crate) fn pixel_length(&self) -> f64 {
        let distance = if self.camera.is_distant() { 1.0 } else { self.camera.placement().r };
        self.camera.pixel_width(self.size) * distance
    }

    /// The impact parameter beyond which a ray meets nothing that glows. Rays are bent in by about 1 M,
    /// and those that go around the hole come from within 7 M.
    pub(crate) fn image_radius(&self) -> f64 {
        self.outermost() + 7.0
    }

    /// The radius beyond which nothing glows, or 0 if nothing does at all.
    pub(crate) fn outermost(&self) -> f64 {
        let extents = self.disk.into_iter().chain(self.volume.map(|volume| volume.extent));
        extents.map(|extent| extent.outer).fold(0.0, f64::max)
    }
}
