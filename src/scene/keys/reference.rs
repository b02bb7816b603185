//! Generates the key reference in `docs/scene.md` from the declarations of the scene's settings, and tests that the
//! file is up to date.
//!
//! A [`Key`] declares one setting of a scene file, or a table of them, and [`ROOT`] holds the tables. A key's `words`
//! are the fixed strings that it accepts, and `inline` the inline TOML tables, each with its description. Its `schema`
//! is its JSON schema, and `header()` is a table's `[name]`.

use super::{Key, ROOT, format_number};

/// The line of `docs/scene.md` after which all is generated.
const MARK: &str = "<!-- The rest is made from src/scene/settings by a test. -->\n";

/// A key's row in a Markdown table: its name, default, range and description.
fn row(key: &Key) -> String {
    let default = key.schema.get("default").filter(|value| !value.is_null());
    let default = default.map(|value| value.as_f64().map_or(value.to_string(), format_number));
    let default = default.map(|value| format!("`{value}`")).unwrap_or_default();
    let range = key.range.map(|range| range.map(format_number).join(" to ")).unwrap_or_default();
    let words = key.words.iter().map(|(word, doc)| format!("<br>`\"{word}\"`: {doc}"));
    let forms: String =
        words.chain(key.inline.iter().map(|(_, doc)| format!("<br>{doc}"))).collect();
    format!("| `{}` | {default} | {range} | {}{forms} |\n", key.name, key.help)
}

/// The section for one of the scene's tables.
fn section(table: &Key) -> String {
    let heading = "| key | default | range | meaning |\n| --- | --- | --- | --- |";
    let rows: String = table.members.iter().map(row).collect();
    format!("\n## `{}`\n\n{}\n\n{heading}\n{rows}", table.header(), table.help)
}

/// To regenerate the reference, run this test with `UPDATE_DOCS=1`.
#[test]
fn the_scene_reference_is_the_codes_own() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/scene.md");
    let read = || std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let sections: String = ROOT.members.iter().map(section).collect();
    let wanted = format!("{}{MARK}{sections}", read().split_once(MARK).unwrap().0);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &wanted).unwrap();
    }
    assert!(read() == wanted, "run this test with UPDATE_DOCS=1");
}
