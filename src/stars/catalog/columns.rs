//! Works out from a star catalog's header which columns hold the magnitudes, and joins those to its
//! [`positions`].
//!
//! It knows the conventions of the VizieR and SIMBAD services, of Gaia's archive, and of the HYG (Hipparcos, Yale,
//! Gliese) database. Names are mostly compared in their [`normalized`] form: lower-case letters and digits alone. A
//! name that could mean two things is never guessed at: the user is asked to name the column in the scene's settings,
//! `Columns`.
//!
//! A [`Passband`] is *visual* if it can stand for Johnson's V: from `V` to `Unnamed` in the list below. Hp is
//! Hipparcos's band, Vt and Bt are Tycho's, and G, Bp and Rp are Gaia's.

use super::notes::Notes;
use super::photometry::Passband;
use super::positions::{self, HYG_COLUMNS};
use super::roles::{CatalogColumn, ColumnRoles};
use super::settings::Columns;
use super::text::{find_column, normalized};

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

/// The outcome of reading a line as a header.
pub enum HeaderMatch {
    /// The line does not name both angles, and so is no header.
    None,
    /// The line names both angles, but cannot be used, for this reason.
    Unusable(String),
    /// The line could be read in two ways. No later line is tried, since this one is surely the header.
    Ambiguous(String),
    /// The line names all that a star needs.
    Complete(Box<ColumnRoles>),
}

impl HeaderMatch {
    /// Assigns roles to a header's column names. Any that the scene's `settings` name take precedence.
    pub fn parse(names: &[&str], settings: &Columns, notes: &Notes) -> Self {
        let position = match positions::find(names, settings, notes) {
            None => return Self::None,
            Some(Err(problem)) => return Self::Unusable(problem),
            Some(Ok(position)) => position,
        };
        match passband_columns(names, settings) {
            Ok(passbands) if passbands.iter().any(|column| column.kind.is_visual()) => {
                let has_sun = names.iter().any(|name| HYG_COLUMNS.contains(&&*normalized(name)));
                Self::Complete(ColumnRoles { position, passbands, has_sun }.into())
            }
            Ok(_) => Self::Unusable(format!(
                "none of its columns ({:.300}) is known as a magnitude; name one with `stars.magnitude_column`",
                names.join(", ")
            )),
            Err(header) => header,
        }
    }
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
    /// Whether the header has a galactic longitude l and no other latitude, so that B may be that.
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
            has_l: (has("l") || has("gl")) && !names.contains(&"b") && !has("gb"),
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
