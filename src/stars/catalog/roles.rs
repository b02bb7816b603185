//! Which of a star catalog's columns are read, and what each of them holds.

use super::photometry::Passband;
use super::settings::AngleUnit;
use super::system::CoordinateSystem;

/// What is known of an angle's unit from its column's name, from the most certain to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ColumnUnit {
    Degrees,
    /// The archives' convention: degrees, but hours in a sexagesimal right ascension.
    Conventional,
    Hours,
    Radians,
    /// The name says radians, but VizieR gives degrees under such names, so the values must decide.
    NamedRadians,
    /// The name gives no unit, as with `ra` or `glon`.
    Unnamed,
}

impl ColumnUnit {
    /// Whether only the column's values can tell its unit.
    pub fn is_undetermined(self) -> bool {
        self >= Self::NamedRadians
    }
}

impl From<AngleUnit> for ColumnUnit {
    fn from(unit: AngleUnit) -> Self {
        match unit {
            AngleUnit::Degrees => Self::Degrees,
            AngleUnit::Hours => Self::Hours,
            AngleUnit::Radians => Self::Radians,
        }
    }
}

/// A column that is read.
#[derive(Clone, Debug, PartialEq)]
pub struct CatalogColumn<T> {
    /// Its position in a row, from 0.
    pub index: usize,
    /// As in the header, for messages.
    pub name: String,
    /// An angle's unit, or a magnitude's passband.
    pub kind: T,
}

/// The columns of the stars' positions. An angle may have several, and is taken from the first that is not blank.
#[derive(Clone, Debug, PartialEq)]
pub struct PositionColumns {
    /// The right ascension, or another system's longitude.
    pub longitude: Vec<CatalogColumn<ColumnUnit>>,
    /// The declination, or another system's latitude.
    pub latitude: Vec<CatalogColumn<ColumnUnit>>,
    pub system: CoordinateSystem,
    /// A column that gives each row an equinox of its own.
    pub equinox: Option<CatalogColumn<EquinoxColumn>>,
}

/// What a column of years is called.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EquinoxColumn {
    Equinox,
    /// An epoch may also be the date of an observation.
    Epoch,
}

/// The columns of a table that are read.
#[derive(Clone, Debug, PartialEq)]
pub struct ColumnRoles {
    pub position: PositionColumns,
    pub passbands: Vec<CatalogColumn<Passband>>,
    /// Whether the table lists the Sun, as HYG does. That row is skipped.
    pub has_sun: bool,
}
