//! A star as a catalog gives it, converted to common units.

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
