//! What the names in a catalog's header mean.

use super::photometry::Passband;
use super::{AngleUnit, Columns, fold};

/// What archives call each band, in lower case and without punctuation.
const BANDS: [(Passband, &[&str]); 11] = [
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
        Passband::BLessV,
        &["bv", "bvcolor", "bvcolour", "bvindex", "bminusv", "ci", "colorindex", "colourindex"],
    ),
    (Passband::BpLessRp, &["bprp"]),
];
/// The names of minutes, after an angle's own.
const MINUTES: [&str; 5] = ["m", "min", "minute", "minutes", "arcmin"];
/// Columns that only Gaia's archive and SIMBAD have, whose `ra` is in degrees. Then those that only the
/// HYG catalogs have, whose `ra` is in hours.
const DEGREES_BESIDE: [&str; 5] = ["ramdeg", "photgmeanmag", "sourceid", "mainid", "bprp"];
const HOURS_BESIDE: [&str; 2] = ["proper", "propername"];

/// What a column's name says of its unit, from the most telling to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unit {
    Degrees,
    /// As archives have it: degrees, but hours in a sexagesimal right ascension.
    Usual,
    Hours,
    Radians,
    /// The name says radians, but VizieR gives degrees under such names.
    NamedRadians,
    /// The name says nothing, as `ra` does.
    Unnamed,
}

impl Unit {
    /// Whether only the column's numbers can tell what it is.
    pub fn is_open(self) -> bool {
        self >= Self::NamedRadians
    }
}

impl From<AngleUnit> for Unit {
    fn from(unit: AngleUnit) -> Self {
        match unit {
            AngleUnit::Degrees => Self::Degrees,
            AngleUnit::Hours => Self::Hours,
            AngleUnit::Radians => Self::Radians,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column<T> {
    pub index: usize,
    pub name: String,
    pub holds: T,
}

/// The columns that are read. A star's angle is in the first of its columns that is not blank.
#[derive(Clone, Debug, PartialEq)]
pub struct Roles {
    pub right_ascension: Vec<Column<Unit>>,
    pub declination: Vec<Column<Unit>>,
    pub bands: Vec<Column<Passband>>,
    /// HYG begins with the Sun, which is not a star of the sky.
    pub has_sun: bool,
}

/// What a line is, if it is read as a header.
pub enum Header {
    /// It names no place on the sky.
    None,
    /// It cannot be used, for this reason.
    Lacking(String),
    /// It could be read in two ways. No later line is tried, since this one is surely the header.
    Ambiguous(String),
    /// It names all that a star needs.
    Whole(Roles),
}

impl Header {
    pub fn of(names: &[&str], asked: &Columns) -> Self {
        let folded: Vec<_> = names.iter().map(|name| fold(name)).collect();
        let has = |wanted: &[&str]| folded.iter().any(|name| wanted.contains(&name.as_str()));
        let stems: [&[&str]; 2] =
            [&["rightascension", "ra"], &["declination", "decl", "dec", "de"]];
        let mut right_ascension = angles(names, &asked.right_ascension, stems[0]);
        let mut declination = angles(names, &asked.declination, stems[1]);
        // Some catalogs spread an angle over columns such as RAh, RAm and RAs, or DEd, DEm and DEs.
        let is_whole = |column: &Column<Unit>| {
            let next = folded.get(column.index + 1).map_or("", String::as_str);
            let mut rests = stems.into_iter().flatten().filter_map(|stem| next.strip_prefix(stem));
            !rests.any(|rest| MINUTES.contains(&rest))
        };
        if right_ascension.is_empty() || declination.is_empty() && !has(&["ded"]) {
            return Self::None;
        }
        right_ascension.retain(is_whole);
        declination.retain(is_whole);
        if right_ascension.is_empty() || declination.is_empty() {
            let advice = "give each angle one, as 06:45:09 or in degrees";
            return Self::Lacking(format!("its minutes have columns of their own; {advice}"));
        }
        for column in &mut right_ascension {
            column.holds = match (asked.unit, column.holds) {
                (Some(unit), _) => unit.into(),
                (None, Unit::Unnamed) if has(&HOURS_BESIDE) && has(&["absmag"]) => Unit::Hours,
                (None, Unit::Unnamed) if has(&DEGREES_BESIDE) => Unit::Usual,
                (None, named) => named,
            };
        }
        right_ascension.sort_by_key(|column| column.holds.max(Unit::Usual));
        for column in &mut declination {
            column.holds = match (asked.unit, column.holds) {
                (Some(AngleUnit::Radians), Unit::Unnamed | Unit::Usual | Unit::NamedRadians) => {
                    Unit::Radians
                }
                (None | Some(AngleUnit::Hours), Unit::NamedRadians) => Unit::NamedRadians,
                _ => Unit::Degrees,
            };
        }
        // Numbers whose unit only all of them together can tell are not mixed with others.
        for columns in [&mut right_ascension, &mut declination] {
            let told = columns.iter().take_while(|column| !column.holds.is_open()).count();
            columns.truncate(if asked.unit.is_some() { 1 } else { told.max(1) });
        }
        match bands(names, asked) {
            Ok(bands) if bands.iter().any(|column| column.holds.is_visual()) => {
                Self::Whole(Roles {
                    right_ascension,
                    declination,
                    bands,
                    has_sun: has(&HOURS_BESIDE),
                })
            }
            Ok(_) => Self::Lacking(format!(
                "none of its columns ({:.300}) is known as a magnitude; name one with `stars.magnitude_column`",
                names.join(", ")
            )),
            Err(header) => header,
        }
    }
}

/// The index of the column that a scene names, however it is spelled.
fn named(names: &[&str], wanted: &str) -> Option<usize> {
    let alike = || names.iter().position(|name| fold(name) == fold(wanted));
    names.iter().position(|name| *name == wanted.trim()).or_else(alike)
}

/// The columns of one J2000 angle, best first.
fn angles(names: &[&str], asked: &Option<String>, stems: &[&str]) -> Vec<Column<Unit>> {
    let column = |index: usize, holds: Unit| Column { index, name: names[index].into(), holds };
    if let Some(wanted) = asked {
        let found = named(names, wanted);
        return Vec::from_iter(
            found.map(|index| column(index, unit_in(names[index], stems).unwrap_or(Unit::Unnamed))),
        );
    }
    let mut found: Vec<_> = (0..names.len())
        .filter_map(|index| Some(column(index, unit_in(names[index], stems)?)))
        .collect();
    // VizieR's own columns begin with `_`, and are in degrees where the catalog's may not be.
    found.sort_by_key(|column| (!column.name.starts_with('_'), column.holds));
    found
}

/// The unit in a name that is one of these stems with any frame and unit after it.
fn unit_in(name: &str, stems: &[&str]) -> Option<Unit> {
    let folded = fold(name);
    // SIMBAD has both angles in one column, such as "coord1 (ICRS,J2000/2000)".
    if folded.starts_with("coord") && (folded.contains("icrs") || folded.contains("fk5j2000")) {
        return Some(Unit::Usual);
    }
    let bare = folded.replace("j2000", "").replace("2000", "").replace("icrs", "");
    let is_parted = name.contains(|c: char| !c.is_alphanumeric());
    stems.iter().find_map(|stem| match bare.strip_prefix(stem)? {
        // An archive's names have no spaces.
        "" if bare == folded || name.contains(' ') => Some(Unit::Unnamed),
        "" => Some(Unit::Usual),
        "deg" | "mdeg" | "degree" | "degrees" | "dms" => Some(Unit::Degrees),
        // "rad" by itself is a radius.
        "d" if is_parted => Some(Unit::Degrees),
        "h" | "hr" | "hour" | "hours" | "hms" => Some(Unit::Hours),
        "rad" | "radians" => Some(Unit::NamedRadians),
        _ => None,
    })
}

/// The columns of magnitudes and colors, one for each band.
fn bands(names: &[&str], asked: &Columns) -> Result<Vec<Column<Passband>>, Header> {
    let mut found = Vec::new();
    let keys = [
        ("magnitude", &asked.magnitude, Passband::V..=Passband::Unnamed),
        ("color", &asked.color, Passband::BLessV..=Passband::BpLessRp),
    ];
    // The kinds of bands for which the scene names a column. No other column of those kinds is read.
    let mut settled = Vec::new();
    for (key, wanted, kinds) in keys {
        let Some(wanted) = wanted else { continue };
        let missing = || {
            Header::Lacking(format!(
                "it has no column {wanted:?} for `stars.{key}_column`, but only {:.300}",
                names.join(", ")
            ))
        };
        let index = named(names, wanted).ok_or_else(missing)?;
        let holds =
            band_of(names[index]).filter(|band| kinds.contains(band)).unwrap_or(*kinds.start());
        found.push(Column { index, name: names[index].into(), holds });
        settled.push(kinds);
    }
    if asked.color.is_some() {
        settled.push(Passband::Bt..=Passband::B);
    }
    let bands: Vec<_> = names.iter().map(|name| band_of(name)).collect();
    let context = Context::of(names, &bands);
    let other_meaning = |index: usize| context.other_meaning(names[index]);
    // A column that may mean something else is passed over. It is an error only if no other gives a magnitude.
    let mut doubt = None;
    for (holds, _) in
        BANDS.into_iter().filter(|(band, _)| !settled.iter().any(|kinds| kinds.contains(band)))
    {
        let is_free = |index: usize| found.iter().all(|column| column.index != index);
        let alike = (0..names.len()).filter(|&index| bands[index] == Some(holds) && is_free(index));
        let (sure, doubtful): (Vec<_>, Vec<_>) =
            alike.partition(|&index| other_meaning(index).is_none());
        let is_needed = holds.is_visual() && !found.iter().any(|column| column.holds.is_visual());
        match (&sure[..], doubtful.first()) {
            (&[first, second, ..], _) if is_needed => {
                return Err(ambiguous(format!(
                    "both {} and {} could be the magnitude",
                    names[first], names[second]
                )));
            }
            (&[index, ..], _) => found.push(Column { index, name: names[index].into(), holds }),
            (_, Some(&index)) if is_needed => {
                doubt = doubt.or(other_meaning(index).map(|meaning| (names[index], meaning)))
            }
            _ => {}
        }
    }
    match doubt.filter(|_| found.iter().all(|column| !column.holds.is_visual())) {
        Some((name, meaning)) => Err(ambiguous(format!("its column {name} may be {meaning}"))),
        None => Ok(found),
    }
}

fn ambiguous(problem: String) -> Header {
    Header::Ambiguous(format!(
        "{problem}; name the apparent magnitude with `stars.magnitude_column`"
    ))
}

/// The band in a name, which may end with its unit.
fn band_of(name: &str) -> Option<Passband> {
    let folded = fold(name);
    let is = |known: &&str| {
        folded.strip_prefix(known).is_some_and(|rest| rest.is_empty() || rest == "mag")
    };
    BANDS.into_iter().find(|(_, names)| names.iter().any(is)).map(|(band, _)| band)
}

/// What the names of a header say about one another.
struct Context {
    /// Whether a name says in full that it is a magnitude, as `Vmag` does and `V` does not.
    has_spelled: bool,
    /// Whether one has that `mag` in lower case.
    has_lower_case: bool,
    /// Whether it has both `B` and `V`, which are then Johnson's.
    has_b_and_v: bool,
    /// Whether Gaia's other bands show that a `g` in lower case is Gaia's G.
    is_g_gaias: bool,
    /// Whether it has the W of the velocities U, V and W, and the l of the place l and b.
    has_w: bool,
    has_l: bool,
}

impl Context {
    fn of(names: &[&str], bands: &[Option<Passband>]) -> Self {
        let has = |wanted: &str| names.iter().any(|name| fold(name) == wanted);
        let magnitudes = || {
            let all = names.iter().zip(bands);
            all.filter(|(_, band)| band.is_some_and(|band| band.is_visual())).map(|(name, _)| name)
        };
        Self {
            has_spelled: magnitudes().any(|name| !is_bare(name)),
            has_lower_case: magnitudes().any(|name| name.contains("mag")),
            is_g_gaias: bands
                .iter()
                .any(|band| matches!(band, Some(Passband::BpLessRp | Passband::Bp)))
                && !names.contains(&"Gmag"),
            has_b_and_v: names.contains(&"B") && names.contains(&"V"),
            has_w: has("w"),
            has_l: has("l") || has("gl"),
        }
    }

    /// What else archives mean by a column's name. They tell some quantities apart by letter case alone.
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
            _ if is_bare(name) && self.has_spelled => "anything",
            _ => return None,
        })
    }
}

/// Whether a name is a band's letters and no more.
fn is_bare(name: &str) -> bool {
    ["v", "hp", "vt", "g", "bt", "b"].contains(&&*fold(name))
}
