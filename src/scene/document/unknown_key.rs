//! The error for a name that is not one of a table's keys, with advice on what was meant.

use crate::scene::Problem;
use crate::scene::keys::{Key, ROOT};
use crate::scene::spelling::{closest_match, fold_name};

const INCLINATION_HELP: &str = "the disk lies in the hole's equatorial plane, and the jets along its axis, so move \
    the camera: `camera.theta` is the inclination, and `camera.roll` slants the picture";

/// Names that people expect, for which a key with a like spelling would be the wrong guess. Each row has the tables,
/// the names, and the advice.
#[rustfmt::skip]
const EXPECTED_NAMES: [(&str, &str, &str); 10] = [
    ("black_hole disk jet plasma", "tilt inclination angle theta pitch roll yaw", INCLINATION_HELP),
    ("black_hole", "radius size r",             "lengths are in the hole's mass, so `camera.r` and `camera.fov` set how large it looks"),
    ("disk",       "radius size r width",       "the disk's edges are `inner` and `outer`"),
    ("disk",       "height",                    "did you mean `thickness`?"),
    ("disk",       "speed rotation spin",       "the gas moves on orbits, which `black_hole.spin` changes; `animation.rate` sets how fast a film plays them"),
    ("camera",     "distance radius",           "the distance from the hole is `r`"),
    ("camera",     "inclination elevation",     "the angle from the spin axis is `theta`"),
    ("camera",     "speed velocity",            "the camera's velocity is its `motion`"),
    ("camera",     "zoom lens focallength",     "the field of view is `fov`, in degrees"),
    ("sky stars",  "tilt rotation",             "`sky.yaw`, `sky.pitch` and `sky.roll` turn the sky and its stars"),
];

/// The error for a `name` that is not a key of the table `parent`. `path` is that table's dotted path, with a final
/// dot.
pub fn unknown_key(name: &str, parent: &Key, path: &str) -> Problem {
    let full_path = format!("{path}{name}");
    Problem::new(&full_path, format!("unknown key `{full_path}`")).help(advice(name, parent))
}

fn advice(name: &str, parent: &Key) -> String {
    let has = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
    let expected = EXPECTED_NAMES
        .iter()
        .find(|(tables, names, _)| has(tables, &parent.name) && has(names, &fold_name(name)));
    if let Some((.., advice)) = expected {
        return advice.to_string();
    }
    let own_names = Vec::from_iter(parent.members.iter().map(|key| key.name.as_str()));
    // A keyframe may also hold any of the scene's tables.
    let table_names = ROOT.members.iter().map(|table| table.name.as_str());
    let table_names = table_names.filter(|_| parent.name == "keyframe");
    let near_miss = closest_match(name, own_names.iter().copied().chain(table_names));
    let elsewhere = ROOT.members.iter().filter(|table| !table.repeats);
    let elsewhere = Vec::from_iter(
        elsewhere
            .filter_map(|table| Some(format!("`{}.{}`", table.name, table.member(name)?.name))),
    );
    // At the root or in a keyframe, a key has only lost its table's name. In another table it may mean something else.
    let holds_tables = parent.name.is_empty() || parent.name == "keyframe";
    let guess = match near_miss {
        _ if holds_tables && !elsewhere.is_empty() => {
            return format!("did you mean {}?", elsewhere.join(" or "));
        }
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("the keys here are {}.", own_names.join(", ")),
    };
    match elsewhere.is_empty() {
        true => guess.trim_end_matches('.').into(),
        false => format!("{guess} Elsewhere there is {}", elsewhere.join(", and ")),
    }
}
