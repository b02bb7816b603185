//! What the names in a catalog's header mean.

use super::photometry::Passband;
use super::settings::{AngleUnit, Columns};
use super::text::normalized;

/// What archives call each band, in lower case and without punctuation.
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
/// The names of minutes, after an angle's own.
const MINUTE_SUFFIXES: [&str; 5] = ["m", "min", "minute", "minutes", "arcmin"];
/// Columns that only Gaia's archive and SIMBAD have, whose `ra` is in degrees. Then those that only the
/// HYG catalogs have, whose `ra` is in hours.
const GAIA_OR_SIMBAD_COLUMNS: [&str; 5] = ["ramdeg", "photgmeanmag", "sourceid", "mainid", "bprp"];
const HYG_COLUMNS: [&str; 2] = ["proper", "propername"];

/// What a column's name says of its unit, from the most telling to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ColumnUnit {
    Degrees,
    /// As archives have it: degrees, but hours in a sexagesimal right ascension.
    Conventional,
    Hours,
    Radians,
    /// The name says radians, but VizieR gives degrees under such names.
    NamedRadians,
    /// The name says nothing, as `ra` does.
    Unnamed,
}

impl ColumnUnit {
    /// Whether only the column's numbers can tell what it is.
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

#[derive(Clone, Debug, PartialEq)]
pub struct CatalogColumn<T> {
    pub index: usize,
    pub name: String,
    pub kind: T,
}

/// The columns that are read. A star's angle is in the first of its columns that is not blank.
#[derive(Clone, Debug, PartialEq)]
pub struct ColumnRoles {
    pub right_ascension: Vec<CatalogColumn<ColumnUnit>>,
    pub declination: Vec<CatalogColumn<ColumnUnit>>,
    pub passbands: Vec<CatalogColumn<Passband>>,
    /// HYG begins with the Sun, which is not a star of the sky.
    pub has_sun: bool,
}

/// What a line is, if it is read as a header.
pub enum HeaderMatch {
    /// It names no place on the sky.
    None,
    /// It cannot be used, for this reason.
    Unusable(String),
    /// It could be read in two ways. No later line is tried, since this one is surely the header.
    Ambiguous(String),
    /// It names all that a star needs.
    Complete(ColumnRoles),
}

impl HeaderMatch {
    pub fn parse(names: &[&str], asked: &Columns) -> Self {
        let folded: Vec<_> = names.iter().map(|name| normalized(name)).collect();
        let has = |wanted: &[&str]| folded.iter().any(|name| wanted.contains(&name.as_str()));
        let stems: [&[&str]; 2] =
            [&["rightascension", "ra"], &["declination", "decl", "dec", "de"]];
        let mut right_ascension = angle_columns(names, &asked.right_ascension, stems[0]);
        let mut declination = angle_columns(names, &asked.declination, stems[1]);
        // Some catalogs spread an angle over columns such as RAh, RAm and RAs, or DEd, DEm and DEs.
        let is_whole = |column: &CatalogColumn<ColumnUnit>| {
            let next = folded.get(column.index + 1).map_or("", String::as_str);
            let mut rests = stems.into_iter().flatten().filter_map(|stem| next.strip_prefix(stem));
            !rests.any(|rest| MINUTE_SUFFIXES.contains(&rest))
        };
        if right_ascension.is_empty() || declination.is_empty() && !has(&["ded"]) {
            return Self::None;
        }
        right_ascension.retain(is_whole);
        declination.retain(is_whole);
        if right_ascension.is_empty() || declination.is_empty() {
            let advice = "give each angle one, as 06:45:09 or in degrees";
            return Self::Unusable(format!("its minutes have columns of their own; {advice}"));
        }
        for column in &mut right_ascension {
            column.kind = match (asked.unit, column.kind) {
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
            column.kind = match (asked.unit, column.kind) {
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
        // Numbers whose unit only all of them together can tell are not mixed with others.
        for columns in [&mut right_ascension, &mut declination] {
            let told = columns.iter().take_while(|column| !column.kind.is_undetermined()).count();
            columns.truncate(if asked.unit.is_some() { 1 } else { told.max(1) });
        }
        match passband_columns(names, asked) {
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

/// The index of the column that a scene names, however it is spelled.
fn find_column(names: &[&str], wanted: &str) -> Option<usize> {
    let alike = || names.iter().position(|name| normalized(name) == normalized(wanted));
    names.iter().position(|name| *name == wanted.trim()).or_else(alike)
}

/// The columns of one J2000 angle, best first.
fn angle_columns(
    names: &[&str],
    asked: &Option<String>,
    stems: &[&str],
) -> Vec<CatalogColumn<ColumnUnit>> {
    let column =
        |index: usize, kind: ColumnUnit| CatalogColumn { index, name: names[index].into(), kind };
    if let Some(wanted) = asked {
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

/// The unit in a name that is one of these stems with any frame and unit after it.
fn unit_in_name(name: &str, stems: &[&str]) -> Option<ColumnUnit> {
    let folded = normalized(name);
    // SIMBAD has both angles in one column, such as "coord1 (ICRS,J2000/2000)".
    if folded.starts_with("coord") && (folded.contains("icrs") || folded.contains("fk5j2000")) {
        return Some(ColumnUnit::Conventional);
    }
    let bare = folded.replace("j2000", "").replace("2000", "").replace("icrs", "");
    let is_parted = name.contains(|c: char| !c.is_alphanumeric());
    stems.iter().find_map(|stem| match bare.strip_prefix(stem)? {
        // An archive's names have no spaces.
        "" if bare == folded || name.contains(' ') => Some(ColumnUnit::Unnamed),
        "" => Some(ColumnUnit::Conventional),
        "deg" | "mdeg" | "degree" | "degrees" | "dms" => Some(ColumnUnit::Degrees),
        // "rad" by itself is a radius.
        "d" if is_parted => Some(ColumnUnit::Degrees),
        "h" | "hr" | "hour" | "hours" | "hms" => Some(ColumnUnit::Hours),
        "rad" | "radians" => Some(ColumnUnit::NamedRadians),
        _ => None,
    })
}

/// The columns of magnitudes and colors, one for each band.
fn passband_columns(
    names: &[&str],
    asked: &Columns,
) -> Result<Vec<CatalogColumn<Passband>>, HeaderMatch> {
    let mut found = Vec::new();
    let keys = [
        ("magnitude", &asked.magnitude, Passband::V..=Passband::Unnamed),
        ("color", &asked.color, Passband::BMinusV..=Passband::BpMinusRp),
    ];
    // The kinds of bands for which the scene names a column. No other column of those kinds is read.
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
    if asked.color.is_some() {
        settled.push(Passband::Bt..=Passband::B);
    }
    let bands: Vec<_> = names.iter().map(|name| passband_of(name)).collect();
    let context = HeaderContext::new(names, &bands);
    let other_meaning = |index: usize| context.other_meaning(names[index]);
    // A column that may mean something else is passed over. It is an error only if no other gives a magnitude.
    let mut doubt = None;
    for (kind, _) in PASSBAND_NAMES
        .into_iter()
        .filter(|(band, _)| !settled.iter().any(|kinds| kinds.contains(band)))
    {
        let is_free = |index: usize| found.iter().all(|column| column.index != index);
        let alike = (0..names.len()).filter(|&index| bands[index] == Some(kind) && is_free(index));
        let (sure, doubtful): (Vec<_>, Vec<_>) =
            alike.partition(|&index| other_meaning(index).is_none());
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
                doubt = doubt.or(other_meaning(index).map(|meaning| (names[index], meaning)))
            }
            _ => {}
        }
    }
    match doubt.filter(|_| found.iter().all(|column| !column.kind.is_visual())) {
        Some((name, meaning)) => Err(ambiguous(format!("its column {name} may be {meaning}"))),
        None => Ok(found),
    }
}

fn ambiguous(problem: String) -> HeaderMatch {
    HeaderMatch::Ambiguous(format!(
        "{problem}; name the apparent magnitude with `stars.magnitude_column`"
    ))
}

/// The band in a name, which may end with its unit.
fn passband_of(name: &str) -> Option<Passband> {
    let folded = normalized(name);
    let is = |known: &&str| {
        folded.strip_prefix(known).is_some_and(|rest| rest.is_empty() || rest == "mag")
    };
    PASSBAND_NAMES.into_iter().find(|(_, names)| names.iter().any(is)).map(|(band, _)| band)
}

/// What the names of a header say about one another.
struct HeaderContext {
    /// Whether a name says in full that it is a magnitude, as `Vmag` does and `V` does not.
    has_explicit_magnitude: bool,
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
            _ if is_bare_passband(name) && self.has_explicit_magnitude => "anything",
            _ => return None,
        })
    }
}

/// Whether a name is a band's letters and no more.
fn is_bare_passband(name: &str) -> bool {
    ["v", "hp", "vt", "g", "bt", "b"].contains(&&*normalized(name))
}
