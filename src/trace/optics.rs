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

/// All that a ray map depends on. Two scenes with equal optics can share one.
#[derive(Clone, Debug, PartialEq)]
pub struct Optics {
    /// The camera, and with it the hole.
    pub camera: Camera,
    /// The picture's size.
    pub size: Size,
    /// The disk, if there is one.
    pub disk: Option<Annulus>,
    /// The radius down to which a glowing volume reaches, if there is one.
    pub volume: Option<f64>,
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
}
