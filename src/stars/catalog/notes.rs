//! Reads what a catalog's titles, comments and ECSV (Astropy's Enhanced CSV) metadata say of its coordinate system.
//!
//! That counts only for columns whose names leave the system open, as `ra` and `lon` do.

use std::ops::RangeInclusive;

use super::system::{J2000, Plane};

/// The years that are taken for an equinox.
const EQUINOXES: RangeInclusive<f64> = 1750.0..=2100.0;
/// The Julian date of J2000.
const J2000_JULIAN_DATE: f64 = 2_451_545.0;

/// What the text around a table's header says.
#[derive(Clone, Default)]
pub struct Notes {
    /// The plane that they name, if they name either the galactic one or the ecliptic.
    pub plane: Option<Plane>,
    /// The distinct equinoxes that they name, as years. With more than one, the table's is in doubt.
    pub equinoxes: Vec<f64>,
    /// Whether the table has an Astropy `SkyCoord`, whose columns have names such as `coord.ra`.
    pub has_sky_coord: bool,
}

impl Notes {
    pub fn parse(text: &str) -> Self {
        let text = text.to_ascii_lowercase();
        // A sign stays in its word, so that the pulsar B1950+08 is no equinox.
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !".+".contains(c));
        let words = words.map(|word| word.trim_end_matches('.'));
        let words = Vec::from_iter(words.filter(|word| !["", "of", "and", "is"].contains(word)));
        let following = |key: &'static str| {
            let places = (0..words.len()).filter(|&at| words[at] == key);
            Vec::from_iter(places.map(|at| &words[at + 1..]))
        };
        let stated = following("equinox").into_iter().filter_map(stated_equinox);
        let mut equinoxes = Vec::from_iter(stated);
        if equinoxes.is_empty() {
            let epochs =
                following("epoch").into_iter().filter_map(|rest| epoch_as_equinox(rest.first()?));
            equinoxes.extend(words.iter().filter_map(|word| mentioned_equinox(word)).chain(epochs));
        }
        equinoxes.sort_by(f64::total_cmp);
        equinoxes.dedup();
        let plane = match (words.contains(&"galactic"), text.contains("ecliptic")) {
            (true, false) => Some(Plane::Galactic),
            (false, true) => Some(Plane::Ecliptic),
            _ => None,
        };
        Self {
            plane,
            equinoxes,
            has_sky_coord: text.starts_with("# %ecsv") && text.contains("skycoord"),
        }
    }

    /// These notes, with `earlier` ones for whatever they leave unsaid.
    pub fn or(self, earlier: &Self) -> Self {
        let equinoxes =
            if self.equinoxes.is_empty() { earlier.equinoxes.clone() } else { self.equinoxes };
        Self { plane: self.plane.or(earlier.plane), equinoxes, ..self }
    }
}

/// The year of an equinox such as `B1950`, `J2000.0` or `1975`.
pub fn parse_equinox(word: &str) -> Option<f64> {
    let year = word.trim_start_matches(['b', 'B', 'j', 'J']).replace(',', ".").parse().ok();
    year.filter(|year| EQUINOXES.contains(year))
}

/// The equinox that an "epoch" stands for. Older lists use that word for their equinox, and newer ones for the date of
/// their positions, so only the standard equinoxes count.
pub fn epoch_as_equinox(word: &str) -> Option<f64> {
    parse_equinox(word).filter(|year| [1855.0, 1875.0, 1900.0, 1950.0, J2000].contains(year))
}

/// The equinox in the words after "equinox": a year, or an Astropy `Time`, whose Julian date follows `jd1`.
fn stated_equinox(words: &[&str]) -> Option<f64> {
    let mut words = words.iter().take(16).skip_while(|word| **word == "epoch");
    parse_equinox(words.next()?).or_else(|| {
        let date: f64 = words.skip_while(|word| **word != "jd1").nth(1)?.parse().ok()?;
        let year = J2000 + (date - J2000_JULIAN_DATE) / 365.25;
        Some((year * 100.0).round() / 100.0).filter(|year| EQUINOXES.contains(year))
    })
}

/// The equinox that a word implies by itself.
fn mentioned_equinox(word: &str) -> Option<f64> {
    match word {
        "icrs" | "fk5" => Some(J2000),
        "fk4" => Some(1950.0),
        _ if word.starts_with(['b', 'j']) => epoch_as_equinox(word),
        _ => None,
    }
}
