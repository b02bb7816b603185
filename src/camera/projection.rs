//! From a place in the picture to a direction of view.

use crate::angle::Degrees;
use crate::lanes::{Real, math};
use crate::raster::{Pixel, Region, Size};

/// How the picture maps to directions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// A pinhole camera with this horizontal field.
    Perspective(Degrees),
    /// Longitude and latitude, with this span of longitude.
    Equirectangular(Degrees),
    /// An equidistant fisheye whose circle, as wide as the picture, spans this angle.
    Fisheye(Degrees),
    /// Bardeen's screen at infinity, this wide in M.
    Distant(f64),
}

impl Projection {
    /// Whether a ray leaves through this place: a fisheye has none outside its circle.
    pub fn covers(self, size: Size, pixel: Pixel) -> bool {
        !matches!(self, Self::Fisheye(_))
            || size.screen_from_pixel(pixel).iter().map(|at| at * at).sum::<f64>() <= 1.0
    }

    /// Resets those of a region's values through which no ray leaves.
    pub(crate) fn mask<T: Default>(self, size: Size, region: Region, values: &mut [T]) {
        if matches!(self, Self::Fisheye(_)) {
            for (value, pixel) in values.iter_mut().zip(region.pixels()) {
                if !self.covers(size, pixel) {
                    *value = T::default();
                }
            }
        }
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

    /// Its field as a scene gives it: in degrees, or for a distant camera in M.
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

    /// How a map of the sphere draws out what is round there: a unit vector in the picture, and the
    /// factor along it. Any other picture is looked at flat, and has no stretch.
    #[inline]
    pub(crate) fn stretch(self, size: Size, pixel: Pixel) -> Option<([f64; 2], f64)> {
        let on_screen = || size.screen_from_pixel(pixel).map(|at| at * self.half_width());
        match self {
            Self::Equirectangular(_) => Some(([1.0, 0.0], 1.0 / on_screen()[1].cos().abs())),
            Self::Fisheye(_) => {
                let [x, y] = on_screen();
                let angle = (x * x + y * y).sqrt();
                (angle > 0.0).then(|| ([y / angle, x / angle], angle / angle.sin().abs()))
            }
            Self::Perspective(_) | Self::Distant(_) => None,
        }
    }

    /// Half the picture's width on its own screen: a tangent, an angle, or a length in M.
    pub(crate) fn half_width(self) -> f64 {
        match self {
            Self::Perspective(fov) => (fov.radians() / 2.0).tan(),
            Self::Equirectangular(fov) | Self::Fisheye(fov) => fov.radians() / 2.0,
            Self::Distant(field) => field / 2.0,
        }
    }

    /// The view through a place on the screen, whose units are those of [`Self::half_width`], as
    /// (forward, right, up). It is a unit vector, except that a distant camera's is (1, X, Y).
    #[inline(always)]
    pub(crate) fn view<V: Real>(self, x: V, y: V) -> [V; 3] {
        match self {
            Self::Perspective(_) => math::normalize([x.splat(1.0), x, y]),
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
