//! Projections: from a point in the picture to a direction of view, in the camera's own frame.
//!
//! *Screen* coordinates run to the right and upward from the picture's center; `screen_from_pixel` gives them with the
//! picture's width spanning −1 to 1. M is the hole's mass, as a length. `V` is one number, or one per SIMD lane.

use std::ops::Range;

use crate::angle::Degrees;
use crate::kernel::{Number, Vector, math};
use crate::raster::{Pixel, Region, Size};

/// How the picture maps to directions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// A pinhole camera with this horizontal field of view.
    Perspective(Degrees),
    /// Longitude and latitude, with this span of longitude.
    Equirectangular(Degrees),
    /// An equidistant fisheye whose circle, as wide as the picture, spans this angle.
    Fisheye(Degrees),
    /// A telescope at infinity. Its image plane, Bardeen's screen, is this wide in M.
    Distant(f64),
}

impl Projection {
    /// Whether a ray leaves through this point of the picture: a fisheye has none outside its circle.
    pub fn covers(self, size: Size, pixel: Pixel) -> bool {
        !matches!(self, Self::Fisheye(_))
            || size.screen_from_pixel(pixel).iter().map(|at| at * at).sum::<f64>() <= 1.0
    }

    /// The columns through which rays leave, in one `row` of a `region`. Both count from the region's top left corner.
    pub(crate) fn covered_columns(self, size: Size, region: Region, row: usize) -> Range<usize> {
        if !matches!(self, Self::Fisheye(_)) {
            return 0..region.size.width;
        }
        let [middle, _] = size.center();
        let [_, upward] = size.screen_from_pixel([middle, (region.top + row) as f64]);
        let half_chord = (1.0 - upward * upward).sqrt() * size.width as f64 / 2.0;
        let column_in_region =
            |col: f64| (col - region.left as f64).clamp(0.0, region.size.width as f64) as usize;
        column_in_region((middle - half_chord).ceil())
            ..column_in_region((middle + half_chord).floor() + 1.0)
    }

    /// Resets to their default those `values`, in one `row` of a `region`, through which no ray leaves.
    pub(crate) fn clear_uncovered<T: Default>(
        self,
        size: Size,
        region: Region,
        row: usize,
        values: &mut [T],
    ) {
        let Range { start, end } = self.covered_columns(size, region, row);
        values[..start].fill_with(T::default);
        values[end..].fill_with(T::default);
    }

    /// The angles that a picture spans through its middle, across and upward, in radians. A distant
    /// camera has none.
    pub fn spans(self, size: Size) -> Option<[f64; 2]> {
        let aspect = size.height as f64 / size.width as f64;
        let halves = [self.half_width(), self.half_width() * aspect];
        match self {
            Self::Perspective(_) => Some(halves.map(|half| 2.0 * half.atan())),
            Self::Equirectangular(_) | Self::Fisheye(_) => Some(halves.map(|half| 2.0 * half)),
            Self::Distant(_) => None,
        }
    }

    /// The horizontal field of view as a scene file gives it: in degrees, or for a distant camera in M.
    pub fn field(self) -> f64 {
        match self {
            Self::Perspective(fov) | Self::Equirectangular(fov) | Self::Fisheye(fov) => fov.0,
            Self::Distant(field) => field,
        }
    }

    /// Whether the picture's left edge joins its right.
    pub fn goes_all_around(self) -> bool {
        matches!(self, Self::Equirectangular(fov) if fov.0 >= 360.0)
    }

    /// How an equirectangular or fisheye projection distorts a small circle on the sky, at a pixel: the unit vector in
    /// the picture along which the circle is stretched, and the factor. Other projections are meant to be seen on a
    /// flat screen, and give `None`.
    #[inline(always)]
    pub(crate) fn stretch<V: Number>(self, size: Size, pixel: [V; 2]) -> Option<([V; 2], V)> {
        if matches!(self, Self::Perspective(_) | Self::Distant(_)) {
            return None;
        }
        let [x, y] = size.screen_from_pixel(pixel);
        // The exact center has no radial direction, so it takes that of a point just beside it.
        let (x, y) = (x * self.half_width() + 1e-12, y * self.half_width());
        Some(if let Self::Equirectangular(_) = self {
            ([x.one(), x.zero()], math::sin_cos(y).1.abs().at_least(1e-12).recip())
        } else {
            let angle = (x * x + y * y).sqrt();
            ([y / angle, x / angle], angle / math::sin_cos(angle).0.abs().at_least(1e-30))
        })
    }

    /// Half the picture's width in the projection's own units: a tangent, an angle in radians, or a length in M.
    pub(crate) fn half_width(self) -> f64 {
        match self {
            Self::Perspective(fov) => (fov.radians() / 2.0).tan(),
            Self::Equirectangular(fov) | Self::Fisheye(fov) => fov.radians() / 2.0,
            Self::Distant(field) => field / 2.0,
        }
    }

    /// The view (forward, right, up) through the screen point (x, y), which is in the units of [`Self::half_width`]. It
    /// is a unit vector, except that a distant camera's is (1, x, y).
    #[inline(always)]
    pub(crate) fn view<V: Number>(self, x: V, y: V) -> [V; 3] {
        match self {
            Self::Perspective(_) => Vector([x.one(), x, y]).normalized().0,
            Self::Equirectangular(_) => {
                let (longitude, latitude) = (math::sin_cos(x), math::sin_cos(y));
                [latitude.1 * longitude.1, latitude.1 * longitude.0, latitude.0]
            }
            Self::Fisheye(_) => {
                let angle = (x * x + y * y).sqrt().at_least(1e-30);
                let (sin, cos) = math::sin_cos(angle);
                [cos, x * (sin / angle), y * (sin / angle)]
            }
            Self::Distant(_) => [x.splat(1.0), x, y],
        }
    }
}
