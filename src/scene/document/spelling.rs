//! Names and lines as people type them, and guesses at what they meant.

pub const DECIMAL_POINT_HELP: &str = "write a decimal point, and no thousands separator";
pub const FORWARD_SLASHES_HELP: &str = "write the path with forward slashes";
pub const RELATIVE_PATHS_HELP: &str = "paths are relative to the scene file";

/// A guess needs more than this Jaro–Winkler likeness, which is 1 for equal words. A wild guess is worse than none.
const MIN_SIMILARITY: f64 = 0.78;
/// Only this many letters of a word are compared, which bounds the work. Every name of ours is shorter.
const MAX_WORD_LENGTH: usize = 64;

/// A name without its letter case and separators.
pub fn fold_name(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, '_' | '-' | ' ')).flat_map(char::to_lowercase).collect()
}

/// The candidate that a misspelled word most likely stands for.
pub fn closest_match<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let word: String = fold_name(word).chars().take(MAX_WORD_LENGTH).collect();
    let likeness = |candidate: &str| strsim::jaro_winkler(&word, &fold_name(candidate));
    let best = candidates.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
    (likeness(best) > MIN_SIMILARITY).then_some(best)
}

/// Advice on a line that is not TOML, for the mistakes that people make most.
pub fn syntax_help(line: &str) -> Option<String> {
    let (key, value) = line.split('#').next()?.split_once(['=', ':'])?;
    let key = key.trim();
    let value = value.trim().trim_end_matches([';', ',']);
    let bare = value.trim_matches(['"', '\'', '“', '”', '‘', '’', '„']);
    let number = value.replace(',', ".").trim_end_matches('°').parse::<f64>();
    let (advice, meant) = match (number, value.to_lowercase().parse::<bool>()) {
        (Ok(_), _) if value.contains(',') => (DECIMAL_POINT_HELP, without_comma(value)),
        (Ok(number), _) => ("write it so", number.to_string()),
        (_, Ok(flag)) => ("write it in lower case", flag.to_string()),
        _ if value.contains('\\') => (FORWARD_SLASHES_HELP, with_slashes(bare)),
        _ if fold_name(key).ends_with("fps") && bare.contains('/') => {
            ("put a ratio in quotes", format!("\"{bare}\""))
        }
        _ if bare.starts_with(char::is_alphabetic) => {
            ("put words in straight quotes", format!("\"{bare}\""))
        }
        _ => return None,
    };
    // A line that is TOML by itself has some other fault, such as a key that is given twice.
    let is_sound = line.parse::<toml::Table>().is_ok();
    (!is_sound).then(|| format!("{advice}: {key} = {meant}"))
}

/// A number with a comma as a scene should have it: both ways, if the comma could part thousands.
pub fn without_comma(number: &str) -> String {
    let number = number.trim().trim_end_matches('°');
    let decimal = number.replace(',', ".");
    match number.split_once(',') {
        Some((whole, rest))
            if rest.len() == 3 && !whole.trim_start_matches('-').starts_with('0') =>
        {
            format!("{whole}{rest} or {decimal}")
        }
        _ => decimal,
    }
}

/// A Windows path as a scene should have it.
pub fn with_slashes(path: &str) -> String {
    format!("\"{}\"", path.replace("\\\\", "/").replace('\\', "/"))
}
