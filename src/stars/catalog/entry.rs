//! One star of a catalog.

/// One star: J2000 degrees, the V magnitude and B−V.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CatalogEntry {
    pub right_ascension: f32,
    pub declination: f32,
    pub magnitude: f32,
    pub color_index: f32,
}
