//! What a scene says of a catalog's columns.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The columns of a catalog that a scene names. The others are known by their own names.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Columns {
    /// The right ascension's.
    pub right_ascension: Option<String>,
    /// The declination's.
    pub declination: Option<String>,
    /// The magnitude's.
    pub magnitude: Option<String>,
    /// The color index's.
    pub color: Option<String>,
    /// The unit of the right ascension.
    pub unit: Option<AngleUnit>,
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
