//! Tolerance for how people type: comparing names loosely, guessing what a misspelled one meant, and advising on common
//! mistakes in TOML.

pub const DECIMAL_POINT_HELP: &str = "write a decimal point, and no thousands separator";
pub const FORWARD_SLASHES_HELP: &str = "write the path with forward slashes";
pub const RELATIVE_PATHS_HELP: &str = "paths are relative to the scene file";

/// The Jaro–Winkler similarity (1 for equal words) that a guess must exceed. A wild guess is worse than none.
const MIN_SIMILARITY: f64 = 0.78;
/// Only this many characters of a word are compared, which bounds the work. Every valid name is shorter.
const MAX_WORD_LENGTH: usize = 64;

/// The form in which names are compared: lower case, and without `_`, `-` or spaces.
pub fn fold_name(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, '_' | '-' | ' ')).flat_map(char::to_lowercase).collect()
}

/// The candidate that a misspelled word most likely stands for, if any is similar enough.
pub fn closest_match<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let word: String = fold_name(word).chars().take(MAX_WORD_LENGTH).collect();
    let similarity = |candidate: &str| strsim::jaro_winkler(&word, &fold_name(candidate));
    let best = candidates.into_iter().max_by(|a, b| similarity(a).total_cmp(&similarity(b)))?;
    (similarity(best) > MIN_SIMILARITY).then_some(best)
}

/// Advice on a `key = value` line that is not valid TOML, with the corrected line. `None` if its mistake is not one of
/// the common ones.
pub fn syntax_help(line: &str) -> Option<String> {
    let (key, value) = line.split('#').next()?.split_once(['=', ':'])?;
    let key = key.trim();
    let value = value.trim().trim_end_matches([';', ',']);
    let unquoted = value.trim_matches(['"', '\'', '“', '”', '‘', '’', '„']);
    let number = value.replace(',', ".").trim_end_matches('°').parse::<f64>();
    let (advice, corrected) = match (number, value.to_lowercase().parse::<bool>()) {
        (Ok(_), _) if value.contains(',') => (DECIMAL_POINT_HELP, without_comma(value)),
        (Ok(number), _) => ("write it so", number.to_string()),
        (_, Ok(flag)) => ("write it in lower case", flag.to_string()),
        _ if value.contains('\\') => (FORWARD_SLASHES_HELP, with_slashes(unquoted)),
        _ if fold_name(key).ends_with("fps") && unquoted.contains('/') => {
            ("put a ratio in quotes", format!("\"{unquoted}\""))
        }
        _ if unquoted.starts_with(char::is_alphabetic) => {
            ("put words in straight quotes", format!("\"{unquoted}\""))
        }
        _ => return None,
    };
    // A line that is valid by itself has some other fault, such as a key that is given twice.
    let is_valid_toml = line.parse::<toml::Table>().is_ok();
    (!is_valid_toml).then(|| format!("{advice}: {key} = {corrected}"))
}

/// Corrects a number that has a comma: `1,5` gives `1.5`. If the comma could be a thousands separator, both readings
/// are offered: `1,500` gives `1500 or 1.500`.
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

/// Corrects a Windows path: with forward slashes, and in quotes.
pub fn with_slashes(path: &str) -> String {
    format!("\"{}\"", path.replace("\\\\", "/").replace('\\', "/"))
}
