//! Works out from a star catalog's header which columns hold the positions and the magnitudes, and in which units.
//!
//! It knows the conventions of the VizieR and SIMBAD services, of Gaia's archive, and of the HYG (Hipparcos, Yale,
//! Gliese) database. Names are mostly compared in their [`normalized`] form: lower-case letters and digits alone. A
//! name that could mean two things is never guessed at: the user is asked to name the column in the scene's settings,
//! `Columns`.
//!
//! A [`Passband`] is *visual* if it can stand for Johnson's V: from `V` to `Unnamed` in the list below. Hp is
//! Hipparcos's band, Vt and Bt are Tycho's, and G, Bp and Rp are Gaia's.

use super::photometry::Passband;
use super::settings::{AngleUnit, Columns};
use super::text::normalized;

/// The normalized names that archives give each passband, with the passbands in order of preference.
const PASSBAND_NAMES: [(Passband, &[&str]); 11] = [
    (Passband::V, &["vmag", "magv", "fluxv", "v"]),
    (Passband::Hp, &["hpmag", "hp"]),
    (Passband::Vt, &["vtmag", "vt"]),
    (Passband::G, &["photgmeanmag", "gmag", "magg", "fluxg", "g"]),
    (Passband::Unnamed, &["mag", "magnitude", "appmag", "apparentmagnitude"]),
    (Passband::Bt, &["btmag", "bt"]),
    (Passband::B, &["bmag", "magb", "fluxb", "b"]),
    (Passband::Bp, &["photbpmeanmag", "bpmag"]),
    (Passband::Rp, &["photrpmeanmag", "rpmag"]),
    (
        Passband::BMinusV,
        &["bv", "bvcolor", "bvcolour", "bvindex", "bminusv", "ci", "colorindex", "colourindex"],
    ),
    (Passband::BpMinusRp, &["bprp"]),
];
/// What follows an angle's name in the name of a column that holds only its minutes, as in `RAm`.
const MINUTE_SUFFIXES: [&str; 5] = ["m", "min", "minute", "minutes", "arcmin"];
/// Columns that show a table to be from an archive, such as Gaia's or SIMBAD, whose plain `ra` is in degrees.
const GAIA_OR_SIMBAD_COLUMNS: [&str; 5] = ["ramdeg", "photgmeanmag", "sourceid", "mainid", "bprp"];
/// Columns that only the HYG catalogs have. Their plain `ra` is in hours.
const HYG_COLUMNS: [&str; 2] = ["proper", "propername"];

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
    /// The name gives no unit, as with `ra`.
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

/// The columns of a table that are read. An angle may have several, and is taken from the first that is not blank.
#[derive(Clone, Debug, PartialEq)]
pub struct ColumnRoles {
    pub right_ascension: Vec<CatalogColumn<ColumnUnit>>,
    pub declination: Vec<CatalogColumn<ColumnUnit>>,
    pub passbands: Vec<CatalogColumn<Passband>>,
    /// Whether the table lists the Sun, as HYG does. That row is skipped.
    pub has_sun: bool,
}

/// The outcome of reading a line as a header.
pub enum HeaderMatch {
    /// The line does not name both angles, and so is no header.
    None,
    /// The line names both angles, but cannot be used, for this reason.
    Unusable(String),
    /// The line could be read in two ways. No later line is tried, since this one is surely the header.
    Ambiguous(String),
    /// The line names all that a star needs.
    Complete(ColumnRoles),
}

impl HeaderMatch {
    /// Assigns roles to a header's column names. Any that the scene's `settings` name take precedence.
    pub fn parse(names: &[&str], settings: &Columns) -> Self {
        let normal: Vec<_> = names.iter().map(|name| normalized(name)).collect();
        let has = |wanted: &[&str]| normal.iter().any(|name| wanted.contains(&name.as_str()));
        let stems: [&[&str]; 2] =
            [&["rightascension", "ra"], &["declination", "decl", "dec", "de"]];
        let mut right_ascension = angle_columns(names, &settings.right_ascension, stems[0]);
        let mut declination = angle_columns(names, &settings.declination, stems[1]);
        // Some catalogs spread an angle over columns such as RAh, RAm and RAs, or DEd (`ded` below), DEm and DEs.
        let has_no_minutes_column = |column: &CatalogColumn<ColumnUnit>| {
            let next = normal.get(column.index + 1).map_or("", String::as_str);
            let mut rests = stems.into_iter().flatten().filter_map(|stem| next.strip_prefix(stem));
            !rests.any(|rest| MINUTE_SUFFIXES.contains(&rest))
        };
        if right_ascension.is_empty() || declination.is_empty() && !has(&["ded"]) {
            return Self::None;
        }
        right_ascension.retain(has_no_minutes_column);
        declination.retain(has_no_minutes_column);
        if right_ascension.is_empty() || declination.is_empty() {
            let advice = "give each angle one, as 06:45:09 or in degrees";
            return Self::Unusable(format!("its minutes have columns of their own; {advice}"));
        }
        for column in &mut right_ascension {
            column.kind = match (settings.unit, column.kind) {
                (Some(unit), _) => unit.into(),
                (None, ColumnUnit::Unnamed) if has(&HYG_COLUMNS) && has(&["absmag"]) => {
                    ColumnUnit::Hours
                }
                (None, ColumnUnit::Unnamed) if has(&GAIA_OR_SIMBAD_COLUMNS) => {
                    ColumnUnit::Conventional
                }
                (None, named) => named,
            };
        }
        right_ascension.sort_by_key(|column| column.kind.max(ColumnUnit::Conventional));
        for column in &mut declination {
            column.kind = match (settings.unit, column.kind) {
                (
                    Some(AngleUnit::Radians),
                    ColumnUnit::Unnamed | ColumnUnit::Conventional | ColumnUnit::NamedRadians,
                ) => ColumnUnit::Radians,
                (None | Some(AngleUnit::Hours), ColumnUnit::NamedRadians) => {
                    ColumnUnit::NamedRadians
                }
                _ => ColumnUnit::Degrees,
            };
        }
        // A column of undetermined unit is rescaled after the whole table is read, so it cannot be mixed with others.
        for columns in [&mut right_ascension, &mut declination] {
            let determined_count =
                columns.iter().take_while(|column| !column.kind.is_undetermined()).count();
            columns.truncate(if settings.unit.is_some() { 1 } else { determined_count.max(1) });
        }
        match passband_columns(names, settings) {
            Ok(passbands) if passbands.iter().any(|column| column.kind.is_visual()) => {
                Self::Complete(ColumnRoles {
                    right_ascension,
                    declination,
                    passbands,
                    has_sun: has(&HYG_COLUMNS),
                })
            }
            Ok(_) => Self::Unusable(format!(
                "none of its columns ({:.300}) is known as a magnitude; name one with `stars.magnitude_column`",
                names.join(", ")
            )),
            Err(header) => header,
        }
    }
}

/// The index of the column that a scene names: an exact match, or else one that is equal when normalized.
fn find_column(names: &[&str], wanted: &str) -> Option<usize> {
    let matching = || names.iter().position(|name| normalized(name) == normalized(wanted));
    names.iter().position(|name| *name == wanted.trim()).or_else(matching)
}

/// The columns of one J2000 angle, best first: the one that the scene has `requested`, or else all whose names begin
/// with one of `stems`. The angle is the right ascension or the declination.
fn angle_columns(
    names: &[&str],
    requested: &Option<String>,
    stems: &[&str],
) -> Vec<CatalogColumn<ColumnUnit>> {
    let column =
        |index: usize, kind: ColumnUnit| CatalogColumn { index, name: names[index].into(), kind };
    if let Some(wanted) = requested {
        let found = find_column(names, wanted);
        return Vec::from_iter(found.map(|index| {
            column(index, unit_in_name(names[index], stems).unwrap_or(ColumnUnit::Unnamed))
        }));
    }
    let mut found: Vec<_> = (0..names.len())
        .filter_map(|index| Some(column(index, unit_in_name(names[index], stems)?)))
        .collect();
    // VizieR's own columns begin with `_`, and are in degrees where the catalog's may not be.
    found.sort_by_key(|column| (!column.name.starts_with('_'), column.kind));
    found
}

/// The unit that a name gives, if it is one of `stems` followed by no more than a reference frame (J2000 or ICRS) and a
/// unit.
fn unit_in_name(name: &str, stems: &[&str]) -> Option<ColumnUnit> {
    let normal = normalized(name);
    // SIMBAD has both angles in one column, such as "coord1 (ICRS,J2000/2000)".
    if normal.starts_with("coord") && (normal.contains("icrs") || normal.contains("fk5j2000")) {
        return Some(ColumnUnit::Conventional);
    }
    let bare = normal.replace("j2000", "").replace("2000", "").replace("icrs", "");
    let has_separator = name.contains(|c: char| !c.is_alphanumeric());
    stems.iter().find_map(|stem| match bare.strip_prefix(stem)? {
        // A frame's name implies the archives' convention, unless a space shows that the name is not an archive's.
        "" if bare == normal || name.contains(' ') => Some(ColumnUnit::Unnamed),
        "" => Some(ColumnUnit::Conventional),
        "deg" | "mdeg" | "degree" | "degrees" | "dms" => Some(ColumnUnit::Degrees),
        // `ra_d` is in degrees, but `rad` is a radius.
        "d" if has_separator => Some(ColumnUnit::Degrees),
        "h" | "hr" | "hour" | "hours" | "hms" => Some(ColumnUnit::Hours),
        "rad" | "radians" => Some(ColumnUnit::NamedRadians),
        _ => None,
    })
}

/// The columns of magnitudes and color indices, at most one for each passband.
fn passband_columns(
    names: &[&str],
    settings: &Columns,
) -> Result<Vec<CatalogColumn<Passband>>, HeaderMatch> {
    let mut found = Vec::new();
    let keys = [
        ("magnitude", &settings.magnitude, Passband::V..=Passband::Unnamed),
        ("color", &settings.color, Passband::BMinusV..=Passband::BpMinusRp),
    ];
    // The ranges of passbands for which the scene names a column. No other column in those ranges is read.
    let mut settled = Vec::new();
    for (key, wanted, kinds) in keys {
        let Some(wanted) = wanted else { continue };
        let missing = || {
            HeaderMatch::Unusable(format!(
                "it has no column {wanted:?} for `stars.{key}_column`, but only {:.300}",
                names.join(", ")
            ))
        };
        let index = find_column(names, wanted).ok_or_else(missing)?;
        let kind =
            passband_of(names[index]).filter(|band| kinds.contains(band)).unwrap_or(*kinds.start());
        found.push(CatalogColumn { index, name: names[index].into(), kind });
        settled.push(kinds);
    }
    if settings.color.is_some() {
        settled.push(Passband::Bt..=Passband::B);
    }
    let bands: Vec<_> = names.iter().map(|name| passband_of(name)).collect();
    let context = HeaderContext::new(names, &bands);
    let other_meaning = |index: usize| context.other_meaning(names[index]);
    // A column that may mean something else is passed over. It is an error only if no other gives a magnitude.
    let mut ambiguity = None;
    for (kind, _) in PASSBAND_NAMES
        .into_iter()
        .filter(|(band, _)| !settled.iter().any(|kinds| kinds.contains(band)))
    {
        let is_free = |index: usize| found.iter().all(|column| column.index != index);
        let matching =
            (0..names.len()).filter(|&index| bands[index] == Some(kind) && is_free(index));
        let (sure, doubtful): (Vec<_>, Vec<_>) =
            matching.partition(|&index| other_meaning(index).is_none());
        let is_needed = kind.is_visual() && !found.iter().any(|column| column.kind.is_visual());
        match (&sure[..], doubtful.first()) {
            (&[first, second, ..], _) if is_needed => {
                return Err(ambiguous(format!(
                    "both {} and {} could be the magnitude",
                    names[first], names[second]
                )));
            }
            (&[index, ..], _) => {
                found.push(CatalogColumn { index, name: names[index].into(), kind })
            }
            (_, Some(&index)) if is_needed => {
                ambiguity =
                    ambiguity.or(other_meaning(index).map(|meaning| (names[index], meaning)))
            }
            _ => {}
        }
    }
    match ambiguity.filter(|_| found.iter().all(|column| !column.kind.is_visual())) {
        Some((name, meaning)) => Err(ambiguous(format!("its column {name} may be {meaning}"))),
        None => Ok(found),
    }
}

fn ambiguous(problem: String) -> HeaderMatch {
    HeaderMatch::Ambiguous(format!(
        "{problem}; name the apparent magnitude with `stars.magnitude_column`"
    ))
}

/// The passband that a column's name stands for. The name may end with the unit, `mag`.
fn passband_of(name: &str) -> Option<Passband> {
    let normal = normalized(name);
    let is_match = |known: &&str| {
        normal.strip_prefix(known).is_some_and(|rest| rest.is_empty() || rest == "mag")
    };
    PASSBAND_NAMES.into_iter().find(|(_, names)| names.iter().any(is_match)).map(|(band, _)| band)
}

/// Facts about a whole header, which help to tell what one of its names means.
struct HeaderContext {
    /// Whether a name says in full that it is a magnitude, as `Vmag` does and `V` does not.
    has_explicit_magnitude: bool,
    /// Whether a magnitude's name has `mag` in lower case, so that one in capitals is meant to differ.
    has_lower_case: bool,
    /// Whether the header has both `B` and `V`, which are then Johnson's.
    has_b_and_v: bool,
    /// Whether Gaia's other bands show that a `g` in lower case is Gaia's G.
    is_g_gaias: bool,
    /// Whether the header has a W, so that V may be one of the galactic velocities U, V and W.
    has_w: bool,
    /// Whether the header has a galactic longitude l, so that B may be the latitude.
    has_l: bool,
}

impl HeaderContext {
    fn new(names: &[&str], bands: &[Option<Passband>]) -> Self {
        let has = |wanted: &str| names.iter().any(|name| normalized(name) == wanted);
        let magnitudes = || {
            let all = names.iter().zip(bands);
            all.filter(|(_, band)| band.is_some_and(|band| band.is_visual())).map(|(name, _)| name)
        };
        Self {
            has_explicit_magnitude: magnitudes().any(|name| !is_bare_passband(name)),
            has_lower_case: magnitudes().any(|name| name.contains("mag")),
            is_g_gaias: bands
                .iter()
                .any(|band| matches!(band, Some(Passband::BpMinusRp | Passband::Bp)))
                && !names.contains(&"Gmag"),
            has_b_and_v: names.contains(&"B") && names.contains(&"V"),
            has_w: has("w"),
            has_l: has("l") || has("gl"),
        }
    }

    /// What else a name that looks like a magnitude's may mean here, if anything. Archives tell some quantities apart
    /// by letter case alone.
    fn other_meaning(&self, name: &str) -> Option<&'static str> {
        let sloan = "the g band, and not Gaia's G";
        Some(match (name.split([' ', '(', '[']).next().unwrap_or(name), name) {
            ("VMag" | "GMag" | "BMag" | "GMAG", _) => "an absolute magnitude, as it is in VizieR",
            ("VMAG" | "BMAG", _) if self.has_lower_case => "an absolute magnitude",
            ("gmag" | "g_mag" | "g", _) if !self.is_g_gaias => sloan,
            (_, "Mag g" | "mag_g" | "FLUX_g") => sloan,
            (_, "v") => "a velocity",
            (_, "V") if self.has_w => "a velocity",
            (_, "b") => "a galactic latitude",
            (_, "B") if self.has_l => "a galactic latitude",
            (_, "B" | "V") if self.has_b_and_v => return None,
            _ if is_bare_passband(name) && self.has_explicit_magnitude => "anything",
            _ => return None,
        })
    }
}

/// Whether a name is only a passband's letters, as `V` is.
fn is_bare_passband(name: &str) -> bool {
    ["v", "hp", "vt", "g", "bt", "b"].contains(&&*normalized(name))
}
