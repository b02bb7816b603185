//! The scene's settings for reading a star catalog whose header leaves its columns, its unit or its coordinates in
//! doubt.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The columns of a catalog that a scene names. A column that is `None` is recognized by its name in the header.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Columns {
    /// The name of the column with the right ascension, or another longitude.
    pub right_ascension: Option<String>,
    /// The name of the column with the declination, or another latitude.
    pub declination: Option<String>,
    /// The name of the column with the apparent magnitude.
    pub magnitude: Option<String>,
    /// The name of the column with the color index.
    pub color: Option<String>,
    /// The unit of the right ascension.
    pub unit: Option<AngleUnit>,
    /// The coordinate system of the positions.
    pub coordinates: Option<Coordinates>,
}

/// A celestial coordinate system.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Coordinates {
    /// Right ascension and declination of J2000, or of the ICRS.
    J2000,
    /// Right ascension and declination of B1950.
    B1950,
    /// Galactic longitude and latitude.
    Galactic,
    /// Ecliptic longitude and latitude of J2000.
    Ecliptic,
}

/// The unit of a right ascension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum AngleUnit {
    /// From 0 to 360.
    Degrees,
    /// From 0 to 24.
    Hours,
    /// From 0 to 2π. The declination is then in radians too.
    Radians,
}
