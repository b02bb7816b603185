//! A star as a catalog gives it, converted to common units.

use nalgebra::Vector3;

/// One star of a catalog.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CatalogEntry {
    /// In degrees, J2000.
    pub right_ascension: f32,
    /// In degrees, J2000.
    pub declination: f32,
    /// The apparent magnitude in Johnson's V band.
    pub magnitude: f32,
    /// Johnson's B−V.
    pub color_index: f32,
}

impl CatalogEntry {
    /// The unit vector toward the star, with x at a right ascension of 0 and z at the north pole.
    pub fn direction(&self) -> Vector3<f64> {
        let [ra, dec] =
            [self.right_ascension, self.declination].map(|angle| f64::from(angle).to_radians());
        Vector3::new(dec.cos() * ra.cos(), dec.cos() * ra.sin(), dec.sin())
    }
}
