//! The shape that a star has in the picture.

use super::Sight;
use crate::beams::{Beam, PIXEL_SPREAD, SkyPatch};
use crate::camera::Projection;
use crate::raster::{Pixel, Size};
use crate::trace::Optics;

/// The standard deviation of a star's image, in pixels. Any narrower, and its flux would vary as
/// it moved across them.
const SPREAD: f32 = 0.6;
/// The least angle between neighboring rays that `f32` gives well enough to be scaled up.
const LEAST_SLOPE: f64 = 3e-6;

#[derive(Clone, Copy)]
pub struct StarImage {
    projection: Projection,
    size: Size,
    most_stretch: f64,
    /// The angular size of a star. It is far under a pixel, and just enough to cover the curvature of
    /// a footprint on the Einstein ring, which would otherwise break a star's ring into beads.
    pub radius: f32,
}

impl StarImage {
    pub fn new(optics: &Optics) -> Self {
        let width = optics.camera.pixel_width(optics.size);
        let r = optics.camera.placement().r;
        // A distant camera's pixel spans the change of the deflection 4/b across it, here at b = 20.
        let (pixel, einstein) =
            if r.is_finite() { (width, 2.0 / r.sqrt()) } else { (width / 100.0, 1.0) };
        Self {
            projection: optics.camera.placement().projection,
            size: optics.size,
            most_stretch: (width / LEAST_SLOPE).max(1.0),
            radius: (pixel * (0.7 * pixel / einstein).clamp(0.004, 0.05)).max(1e-7) as f32,
        }
    }

    /// The part of the sky whose stars light a beam. On a map of the sphere they are drawn out as the
    /// map is, so that they are round on a dome or in a viewer.
    #[inline]
    pub fn sight(&self, patch: &SkyPatch, beam: &Beam, pixel: Pixel) -> Sight {
        // The tent widens what it sums.
        let tent = if beam.share.is_some() { PIXEL_SPREAD } else { 0.0 };
        let spread = |stretch: f32| ((SPREAD * stretch).powi(2) - tent.powi(2)).sqrt();
        let SkyPatch { direction, slopes: [right, down], drift, shift } = *patch;
        let axes = match self.projection.stretch(self.size, pixel) {
            None => [right * spread(1.0), down * spread(1.0)],
            Some((along, stretch)) => {
                let [x, y] = along.map(|part| part as f32);
                let long = spread(stretch.min(self.most_stretch) as f32);
                [(right * x + down * y) * long, (down * x - right * y) * spread(1.0)]
            }
        };
        Sight { direction, axes, drift, shift }
    }
}
