//! The source keeps the shape that `docs/architecture.md` gives it.

use std::path::Path;

use crate::support::*;

/// The text of a module, with all that are under it.
fn text_of(path: &Path) -> String {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| text_of(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_none() => text_of(&path.with_extension("rs")),
        Err(_) => std::fs::read_to_string(path).unwrap(),
    }
}

#[test]
fn a_module_uses_only_those_that_are_declared_before_it() {
    let library = text_of(&project("src/lib"));
    let declared =
        library.lines().filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod "));
    let modules: Vec<_> = declared.map(|name| name.trim_end_matches(';')).collect();
    assert!(modules.len() > 10);
    for (index, module) in modules.iter().enumerate() {
        for path in text_of(&project("src").join(module)).split("crate::").skip(1) {
            let used = path.split(|c: char| !c.is_alphanumeric()).next().unwrap();
            assert!(modules[..=index].contains(&used), "{module} uses crate::{path:.20}");
        }
    }
}
