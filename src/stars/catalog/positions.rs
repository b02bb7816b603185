//! Works out from a star catalog's header which columns hold the positions, in which coordinate system and in which
//! unit.
//!
//! A *longitude* here may be a right ascension, and a *latitude* a declination. The system is the one that the scene's
//! `settings` give, or else the columns' names, or else the `notes` around the header. Names are compared in their
//! [`normalized`] form: lower-case letters and digits alone.

use super::notes::{Notes, parse_equinox};
use super::roles::{CatalogColumn, ColumnUnit, EquinoxColumn, PositionColumns};
use super::settings::{AngleUnit, Columns};
use super::system::{CoordinateSystem, J2000, Plane};
use super::text::{find_column, normalized};

/// How the names of a longitude and of a latitude begin, for each plane. The last pair leaves the plane open.
const STEMS: [(Option<Plane>, [&[&str]; 2]); 5] = [
    (Some(Plane::Equator), [&["rightascension", "ra"], &["declination", "decl", "dec", "de"]]),
    (
        Some(Plane::Galactic),
        [
            &[
                "l",
                "gl",
                "lii",
                "glon",
                "glong",
                "gall",
                "gallon",
                "gallong",
                "galacticl",
                "galacticlongitude",
            ],
            &["b", "gb", "bii", "glat", "galb", "gallat", "galacticb", "galacticlatitude"],
        ],
    ),
    (
        Some(Plane::Ecliptic),
        [
            &["elon", "elong", "ecllon", "ecllong", "eclipticlongitude", "lambda"],
            &["elat", "ecllat", "eclipticlatitude", "beta"],
        ],
    ),
    (Some(Plane::Supergalactic), [&["sgl", "sglon"], &["sgb", "sglat"]]),
    (None, [&["lon", "long", "longitude"], &["lat", "latitude"]]),
];
/// The planes by SIMBAD's names for its frames.
const SIMBAD_FRAMES: [(&str, Plane); 6] = [
    ("icrs", Plane::Equator),
    ("fk5", Plane::Equator),
    ("fk4", Plane::Equator),
    ("sgal", Plane::Supergalactic),
    ("gal", Plane::Galactic),
    ("ecl", Plane::Ecliptic),
];
/// The years of Hipparcos's and Gaia's positions, which are ICRS. In a column's name they are no equinoxes.
const SURVEY_EPOCHS: [f64; 3] = [1991.0, 2015.0, 2016.0];
/// What follows an angle's name in the name of a column that holds only its minutes, as in `RAm`.
const MINUTE_SUFFIXES: [&str; 5] = ["m", "min", "minute", "minutes", "arcmin"];
/// Columns that show a table to be from an archive, such as Gaia's or SIMBAD, whose plain `ra` is in degrees.
const GAIA_OR_SIMBAD_COLUMNS: [&str; 5] = ["ramdeg", "photgmeanmag", "sourceid", "mainid", "bprp"];
/// Columns that only the HYG catalogs have. Their plain `ra` is in hours.
pub const HYG_COLUMNS: [&str; 2] = ["proper", "propername"];
/// The most columns that are considered for one angle.
const MAX_CANDIDATES: usize = 32;

/// A column that may hold one of the two angles, with what its name says of the system.
#[derive(Clone)]
struct Candidate {
    column: CatalogColumn<ColumnUnit>,
    plane: Option<Plane>,
    equinox: Option<f64>,
    /// Whether the scene names this column.
    is_requested: bool,
}

/// A longitude's column and a latitude's.
type Pair<'a> = [&'a Candidate; 2];

/// Whether a line could name a longitude. It is a cheap test, which most lines fail before they are split into cells.
pub fn may_name_longitude(line: &str, settings: &Columns) -> bool {
    let (normal, requested) =
        (normalized(line), settings.right_ascension.as_deref().map(normalized));
    let stems = STEMS.iter().flat_map(|(_, [longitudes, _])| longitudes.iter().copied());
    let mut stems =
        stems.filter(|stem| stem.len() > 1).chain(["coord"]).chain(requested.as_deref());
    stems.any(|stem| normal.contains(stem))
        || line.split(|c: char| !c.is_alphanumeric()).any(|word| word.eq_ignore_ascii_case("l"))
}

/// The best columns of positions in a header. It is `None` if the header does not name both angles, and an error if it
/// does, but they cannot be used.
pub fn find(
    names: &[&str],
    settings: &Columns,
    notes: &Notes,
) -> Option<Result<PositionColumns, String>> {
    let normal = Vec::from_iter(names.iter().map(|name| normalized(name)));
    let has = |wanted: &[&str]| normal.iter().any(|name| wanted.contains(&name.as_str()));
    let [longitudes, latitudes] = [0, 1].map(|axis| candidates(names, axis, settings, notes));
    let pairs =
        longitudes.iter().flat_map(|first| latitudes.iter().map(move |second| [first, second]));
    let mut pairs = Vec::from_iter(pairs.filter(|&pair| could_be_one_system(pair)));
    let is_equatorial = |candidate: &Candidate| candidate.plane == Some(Plane::Equator);
    // Some catalogs spread an angle over columns such as RAh, RAm and RAs, or DEd (`ded` below), DEm and DEs.
    if pairs.is_empty() && !(has(&["ded"]) && longitudes.iter().any(is_equatorial)) {
        return None;
    }
    pairs.retain(|pair| {
        !pair
            .iter()
            .any(|angle| normal.get(angle.column.index + 1).is_some_and(|next| holds_minutes(next)))
    });
    // In `RA (B1950), Dec` one label serves both angles, but such a pair is the last resort.
    let is_alike =
        |[first, second]: &Pair| (first.plane, first.equinox) == (second.plane, second.equinox);
    if pairs.iter().any(is_alike) {
        pairs.retain(is_alike);
    }
    let year_columns = [("equinox", EquinoxColumn::Equinox), ("epoch", EquinoxColumn::Epoch)];
    let years = year_columns.into_iter().find_map(|(wanted, kind)| {
        let index = normal.iter().position(|name| name == wanted)?;
        Some(CatalogColumn { index, name: names[index].into(), kind })
    });
    let has_equinoxes = years.as_ref().is_some_and(|column| column.kind == EquinoxColumn::Equinox);

    let mut problem = None;
    let mut usable = Vec::new();
    for pair in pairs {
        match system_of(pair, settings, notes, has_equinoxes) {
            Ok(system) => {
                // A system that the names state is surer than one from elsewhere in the file.
                let is_inferred =
                    is_unlabeled(pair, system) && (has_equinoxes || system.equinox != J2000);
                usable.push(((is_inferred, system.plane, system.equinox != J2000), system, pair));
            }
            Err(why) => problem = problem.or(Some(why)),
        }
    }
    let Some(&(rank, system, _)) = usable.iter().min_by_key(|(rank, ..)| *rank) else {
        let minutes =
            "its minutes have columns of their own; give each angle one, as 06:45:09 or in degrees";
        return Some(Err(problem.unwrap_or(minutes.into())));
    };
    usable.retain(|&(other_rank, other, _)| (other_rank, other) == (rank, system));
    if system.plane != Plane::Equator {
        // Beside `l` and `b` there may be a luminosity L and a magnitude B. The angles are the two that are adjacent.
        usable.sort_by_key(|(.., [first, second])| {
            (first.column.index + 1).abs_diff(second.column.index)
        });
        usable.truncate(1);
    }
    let [longitude, latitude] = [&longitudes, &latitudes].map(|all| {
        let is_used = |candidate: &&Candidate| {
            usable.iter().flat_map(|(.., pair)| pair).any(|used| std::ptr::eq(*used, *candidate))
        };
        Vec::from_iter(all.iter().filter(is_used).map(|candidate| candidate.column.clone()))
    });
    let is_open = settings.coordinates.is_none()
        && usable.iter().all(|&(.., pair)| is_unlabeled(pair, system));
    let mut position =
        PositionColumns { longitude, latitude, system, equinox: years.filter(|_| is_open) };
    let plain_unit = match system.plane {
        Plane::Equator if has(&HYG_COLUMNS) && has(&["absmag"]) => ColumnUnit::Hours,
        _ if has(&GAIA_OR_SIMBAD_COLUMNS) => ColumnUnit::Conventional,
        _ => ColumnUnit::Unnamed,
    };
    settle_units(&mut position, plain_unit, settings.unit);
    Some(Ok(position))
}

/// Whether two columns' names agree on the system, as far as each says.
fn could_be_one_system([first, second]: Pair) -> bool {
    // A name that gives no plane pairs with one that does only at the scene's request.
    let is_open = |angle: &Candidate| angle.plane.is_none() && angle.is_requested;
    (first.plane == second.plane || is_open(first) || is_open(second))
        && first.equinox.zip(second.equinox).is_none_or(|(one, other)| one == other)
}

/// Whether a pair's system has an equinox that their names do not give.
fn is_unlabeled(pair: Pair, system: CoordinateSystem) -> bool {
    system.plane.precesses() && pair.iter().all(|angle| angle.equinox.is_none())
}

/// The coordinate system of a pair of columns. `has_equinoxes` says that each row gives its own equinox.
fn system_of(
    [first, second]: Pair,
    settings: &Columns,
    notes: &Notes,
    has_equinoxes: bool,
) -> Result<CoordinateSystem, String> {
    let columns = format!("its columns {} and {}", first.column.name, second.column.name);
    let (plane, equinox) = (first.plane.or(second.plane), first.equinox.or(second.equinox));
    let is_requested = first.is_requested || second.is_requested;
    if let Some(wanted) = settings.coordinates.map(CoordinateSystem::from) {
        let agrees = plane.is_none_or(|plane| plane == wanted.plane)
            && equinox.is_none_or(|year| year == wanted.equinox || !wanted.plane.precesses());
        return (agrees || is_requested).then_some(wanted).ok_or_else(|| {
            format!("{columns} are named for another system than `stars.coordinates`; remove that key, or choose the columns with `stars.ra_column` and `stars.dec_column`")
        });
    }
    let is_lon_lat = first.column.name.split('.').any(|part| parse_name(part, 0).is_some());
    let plane =
        plane.or(notes.plane.filter(|_| is_lon_lat)).or(is_requested.then_some(Plane::Equator));
    let plane = plane.ok_or_else(|| {
        format!("{columns} may be galactic or ecliptic; say which with `stars.coordinates`")
    })?;
    let equinox = match (equinox, &notes.equinoxes[..]) {
        _ if !plane.precesses() => J2000,
        (Some(year), _) | (None, &[year]) => year,
        (None, [one, other, ..]) if !has_equinoxes => {
            return Err(format!(
                "{columns} may have the equinox {one} or {other}, since its comments name both; say which with `stars.coordinates`"
            ));
        }
        (None, _) => J2000,
    };
    Ok(CoordinateSystem { plane, equinox })
}

/// Gives each column its unit. `plain_unit` is that of a longitude whose name has none, and `given` is the scene's.
fn settle_units(position: &mut PositionColumns, plain_unit: ColumnUnit, given: Option<AngleUnit>) {
    for column in &mut position.longitude {
        column.kind = match (given, column.kind) {
            (Some(unit), _) => unit.into(),
            (None, ColumnUnit::Unnamed) => plain_unit,
            (None, named) => named,
        };
    }
    position.longitude.sort_by_key(|column| column.kind.max(ColumnUnit::Conventional));
    for column in &mut position.latitude {
        column.kind = match (given, column.kind) {
            (
                Some(AngleUnit::Radians),
                ColumnUnit::Unnamed | ColumnUnit::Conventional | ColumnUnit::NamedRadians,
            ) => ColumnUnit::Radians,
            (None | Some(AngleUnit::Hours), ColumnUnit::NamedRadians) => ColumnUnit::NamedRadians,
            _ => ColumnUnit::Degrees,
        };
    }
    // A column of undetermined unit is rescaled after the whole table is read, so it cannot be mixed with others.
    for columns in [&mut position.longitude, &mut position.latitude] {
        let determined_count =
            columns.iter().take_while(|column| !column.kind.is_undetermined()).count();
        columns.truncate(if given.is_some() { 1 } else { determined_count.max(1) });
    }
}

/// The columns that may hold the longitude (`axis` 0) or the latitude (1), best first. If the scene names one, it is
/// the only one.
fn candidates(names: &[&str], axis: usize, settings: &Columns, notes: &Notes) -> Vec<Candidate> {
    let requested = [&settings.right_ascension, &settings.declination][axis];
    let candidate = |index: usize| {
        let name = names[index];
        let member = name.rsplit_once('.').filter(|_| notes.has_sky_coord || requested.is_some());
        let meaning = parse_name(name, axis).or_else(|| parse_name(member?.1, axis));
        let unknown = || (None, without_equinox(&normalized(name)).1, ColumnUnit::Unnamed);
        let (plane, equinox, kind) = meaning.or_else(|| requested.is_some().then(unknown))?;
        let column = CatalogColumn { index, name: name.into(), kind };
        Some(Candidate { column, plane, equinox, is_requested: requested.is_some() })
    };
    let mut found = match requested {
        Some(wanted) => Vec::from_iter(find_column(names, wanted).and_then(candidate)),
        None => Vec::from_iter((0..names.len()).filter_map(candidate).take(MAX_CANDIDATES)),
    };
    // VizieR's own columns begin with `_`, and are in degrees where the catalog's may not be.
    found.sort_by_key(|Candidate { column, .. }| (!column.name.starts_with('_'), column.kind));
    found
}

/// The plane, the equinox and the unit that a name gives, if it is one of the [`STEMS`] of this `axis` with no more than
/// an equinox and a unit.
fn parse_name(name: &str, axis: usize) -> Option<(Option<Plane>, Option<f64>, ColumnUnit)> {
    let normal = normalized(name);
    let is_frame = |(frame, _): &(&str, Plane)| {
        normal.contains(frame) && (name.contains('(') || ["icrs", "fk5"].contains(frame))
    };
    // SIMBAD has both angles in one column, with its frame, epoch and equinox: "coord1 (FK4,B1950/1950)".
    if let Some((frame, plane)) = SIMBAD_FRAMES.into_iter().find(is_frame)
        && normal.starts_with("coord")
    {
        let stated =
            name.rsplit_once('/').and_then(|(_, year)| parse_equinox(year.trim_end_matches(')')));
        let usual = if frame == "fk4" { 1950.0 } else { J2000 };
        return Some((
            Some(plane),
            stated.filter(|_| frame != "icrs").or(Some(usual)),
            ColumnUnit::Conventional,
        ));
    }
    let (bare, equinox) = without_equinox(&normal);
    let has_separator = name.contains(|c: char| !c.is_alphanumeric());
    let unit = |plane: Option<Plane>, stem: &str| match bare.strip_prefix(stem)? {
        // An equinox implies the archives' convention, unless a space shows that the name is not an archive's.
        "" if equinox.is_none() || name.contains(' ') => Some(ColumnUnit::Unnamed),
        "" => Some(ColumnUnit::Conventional),
        "deg" | "mdeg" | "degree" | "degrees" | "dms" => Some(ColumnUnit::Degrees),
        // `ra_d` is in degrees, but `rad` is a radius.
        "d" if has_separator => Some(ColumnUnit::Degrees),
        "h" | "hr" | "hour" | "hours" | "hms" if plane == Some(Plane::Equator) => {
            Some(ColumnUnit::Hours)
        }
        "rad" | "radians" => Some(ColumnUnit::NamedRadians),
        _ => None,
    };
    STEMS.into_iter().find_map(|(plane, stems)| {
        Some((plane, equinox, stems[axis].iter().find_map(|stem| unit(plane, stem))?))
    })
}

/// A normalized name without any reference frame and year, and the equinox that those give.
fn without_equinox(normal: &str) -> (String, Option<f64>) {
    let frames = [("icrs", J2000), ("fk5", J2000), ("fk4", 1950.0)];
    let frame = frames.into_iter().find(|(frame, _)| normal.contains(frame));
    let rest = frame.map_or(normal.into(), |(frame, _)| normal.replace(frame, ""));
    let (before, digits_on) = rest.split_at(rest.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
    let Some(year) = digits_on.get(..4).and_then(parse_equinox) else {
        return (rest, frame.map(|(_, year)| year));
    };
    let after = digits_on.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_epoch =
        SURVEY_EPOCHS.contains(&year) || normal.contains("icrs") || before.contains("ep");
    let bare = format!("{}{after}", before.strip_suffix(['b', 'j']).unwrap_or(before));
    (bare, Some(if is_epoch { J2000 } else { year }))
}

/// Whether a normalized name is that of a column with only an angle's minutes.
fn holds_minutes(normal: &str) -> bool {
    let (bare, _) = without_equinox(normal);
    let stems = STEMS.iter().flat_map(|(_, stems)| stems.iter().copied().flatten());
    // `Bm` and `Lm` are magnitudes.
    let mut rests = stems.filter(|stem| stem.len() > 1).filter_map(|stem| bare.strip_prefix(stem));
    rests.any(|rest| MINUTE_SUFFIXES.contains(&rest))
}
