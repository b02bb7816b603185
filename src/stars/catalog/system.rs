//! The celestial coordinate systems that catalogs use, and the rotation of each to J2000 right ascension and
//! declination.
//!
//! Each rotation is good to about an arcsecond. So J2000 stands for both ICRS and FK5, and FK4 differs from FK5 only by
//! its equinox.

use nalgebra::{Matrix3, Rotation3, Vector3};

use super::entry::CatalogEntry;
use super::settings::Coordinates;
use crate::stars::frame::galactic_from_j2000;

/// The equinox of today's catalogs, as a year.
pub const J2000: f64 = 2000.0;

/// The plane from which a system's latitude is measured. Of a table's positions, those that come first here are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Plane {
    Equator,
    Galactic,
    Ecliptic,
    Supergalactic,
}

impl Plane {
    /// Whether the system turns with the precession of the equinoxes.
    pub fn precesses(self) -> bool {
        matches!(self, Self::Equator | Self::Ecliptic)
    }
}

/// A system of longitude and latitude on the sky.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CoordinateSystem {
    pub plane: Plane,
    /// The year of the equinox. It is [`J2000`] for a plane that does not precess.
    pub equinox: f64,
}

impl From<Coordinates> for CoordinateSystem {
    fn from(coordinates: Coordinates) -> Self {
        let (plane, equinox) = match coordinates {
            Coordinates::J2000 => (Plane::Equator, J2000),
            Coordinates::B1950 => (Plane::Equator, 1950.0),
            Coordinates::Galactic => (Plane::Galactic, J2000),
            Coordinates::Ecliptic => (Plane::Ecliptic, J2000),
        };
        Self { plane, equinox }
    }
}

impl CoordinateSystem {
    /// Converts stars whose two angles are still in this system to J2000 right ascension and declination.
    pub fn convert_to_j2000(self, stars: &mut [CatalogEntry]) {
        if self == Coordinates::J2000.into() {
            return;
        }
        let rotation = self.j2000_from_own_axes();
        for star in stars {
            let [x, y, z] = (rotation * star.direction()).into();
            star.right_ascension = y.atan2(x).to_degrees().rem_euclid(360.0) as f32;
            star.declination = z.atan2(x.hypot(y)).to_degrees() as f32;
        }
    }

    fn j2000_from_own_axes(self) -> Matrix3<f64> {
        let turn = |axis, arcseconds: f64| {
            Rotation3::from_axis_angle(&axis, (arcseconds / 3600.0).to_radians()).into_inner()
        };
        let [x, y, z] = [Vector3::x_axis(), Vector3::y_axis(), Vector3::z_axis()];
        // The IAU's 1976 precession angles and mean obliquity (Lieske et al. 1977), at t centuries from J2000.
        let t = (self.equinox - J2000) / 100.0;
        let zeta = t * (2306.2181 + t * (0.30188 + t * 0.017998));
        let zed = t * (2306.2181 + t * (1.09468 + t * 0.018203));
        let theta = t * (2004.3109 - t * (0.42665 + t * 0.041833));
        let obliquity = 84381.448 - 46.8150 * t;
        let from_equator = turn(z, -zeta) * turn(y, theta) * turn(z, -zed);
        let from_galactic = galactic_from_j2000().transpose();
        match self.plane {
            Plane::Equator => from_equator,
            Plane::Ecliptic => from_equator * turn(x, obliquity),
            Plane::Galactic => from_galactic,
            // De Vaucouleurs's origin is at l = 137.37°, b = 0, and his pole at l = 47.37°, b = 6.32°.
            Plane::Supergalactic => {
                from_galactic * turn(z, 137.37 * 3600.0) * turn(x, (90.0 - 6.32) * 3600.0)
            }
        }
    }
}
