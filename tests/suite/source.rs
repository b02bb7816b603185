//! The source keeps the shape that `docs/architecture.md` gives it: its imports all point one way.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// The names along a path such as `crate::trace::Tracer`, or those that lead from the crate's root to a module.
type Names = Vec<String>;

/// The code of each module of the library, without its comments and its unit tests.
struct Modules(BTreeMap<Names, String>);

impl Modules {
    fn of_library() -> Self {
        let mut modules = Self(BTreeMap::new());
        modules.add(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), Vec::new());
        modules
    }

    fn add(&mut self, path: &Path, module: Names) {
        if let Ok(folder) = path.read_dir() {
            for path in folder.map(|entry| entry.unwrap().path()) {
                match path.file_stem().unwrap().to_str().unwrap() {
                    "lib" | "mod" => self.add(&path, module.clone()),
                    name => self.add(&path, [&module[..], &[name.into()]].concat()),
                }
            }
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = std::fs::read_to_string(path).unwrap();
            let lines = text.lines().take_while(|line| *line != "mod tests {");
            let code = lines.filter(|line| !line.trim_start().starts_with("//"));
            self.0.insert(module, code.collect::<Vec<_>>().join("\n"));
        }
    }

    /// The module that defines what a path names, as seen from another module. Re-exports are followed.
    fn resolve(&self, from: &Names, path: &[String]) -> Names {
        let Some((first, rest)) = path.split_first() else { return from.clone() };
        let child = [from, &path[..1]].concat();
        match first.as_str() {
            "crate" => self.resolve(&Vec::new(), rest),
            "super" => self.resolve(&from[..from.len() - 1].to_vec(), rest),
            _ if self.0.contains_key(&child) => self.resolve(&child, rest),
            _ => {
                let statements = self.0[from].split(';').filter_map(|text| text.split_once("use "));
                let mut imports = statements.flat_map(|(_, import)| paths_in(import));
                let import = imports.find(|import| import.last() == Some(first));
                import.map_or(from.clone(), |import| self.resolve(from, &import))
            }
        }
    }

    /// The other modules whose items a module names.
    fn used_by(&self, module: &Names) -> BTreeSet<Names> {
        let paths = paths_in(&self.0[module]);
        let used = paths.iter().map(|path| self.resolve(module, path));
        used.filter(|used| used != module).collect()
    }
}

/// Every path of two or more names in some code, with lists such as `a::{b, c}` written out.
fn paths_in(code: &str) -> Vec<Names> {
    let spaced = code.replace("::{", " ::{ ").replace("::", " :: ").replace(":: {", "::{");
    let tokens = spaced.split_whitespace().flat_map(|word| match word {
        "::" | "::{" => vec![word],
        _ => word.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_').collect(),
    });
    let (mut paths, mut path, mut prefixes) = (Vec::new(), Names::new(), Vec::<Names>::new());
    let mut continues = false;
    for token in tokens {
        match token {
            "::" => continues = true,
            "::{" => prefixes.push(std::mem::take(&mut path)),
            _ => {
                if !std::mem::take(&mut continues) {
                    paths.push(path);
                    path = prefixes.last().cloned().unwrap_or_default();
                }
                let name = token.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '_');
                path.extend((!name.is_empty()).then(|| name.into()));
                if token.ends_with('}') {
                    prefixes.pop();
                }
            }
        }
    }
    paths.into_iter().chain([path]).filter(|path| path.len() > 1).collect()
}

/// Each group of modules that import one another in a circle. A file may use what its folder's `mod.rs` defines.
fn circles(modules: &Modules) -> BTreeSet<BTreeSet<String>> {
    let imports = |module: &Names| {
        modules.used_by(module).into_iter().filter(|used| !module.starts_with(used)).collect()
    };
    let imports: BTreeMap<_, Vec<Names>> =
        modules.0.keys().map(|module| (module, imports(module))).collect();
    let reachable = |start: &Names| {
        let (mut seen, mut next) = (BTreeSet::new(), Vec::from_iter(&imports[start]));
        while let Some(module) = next.pop() {
            if seen.insert(module) {
                next.extend(&imports[module]);
            }
        }
        seen
    };
    let reach: BTreeMap<_, _> = imports.keys().map(|&module| (module, reachable(module))).collect();
    let circle = |module: &Names| -> BTreeSet<_> {
        let members = reach[module].iter().filter(|other| reach[*other].contains(module));
        members.map(|member| member.join("::")).collect()
    };
    modules.0.keys().map(circle).filter(|circle| !circle.is_empty()).collect()
}

#[test]
fn a_module_uses_only_those_that_are_declared_before_it() {
    let modules = Modules::of_library();
    let lines = modules.0[&Names::new()].lines();
    let declared = lines.filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod "));
    let order: Vec<_> = declared.map(|name| name.trim_end_matches(';')).collect();
    assert!(order.len() > 10);
    let rank =
        |module: &Names| order.iter().position(|name| module.starts_with(&[name.to_string()]));
    for module in modules.0.keys().filter(|module| rank(module).is_some()) {
        for used in modules.used_by(module) {
            assert!(rank(&used) <= rank(module), "{module:?} uses {used:?}");
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let found = circles(&Modules::of_library());
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn a_circle_through_a_re_export_is_found() {
    let files = [
        ("", "mod a;\nmod b;"),
        ("a", "mod inner;\npub use inner::{A, Other};"),
        ("a inner", "use crate::b::{self, B};"),
        ("b", "fn f() { crate::a::A::new(); }"),
    ];
    let files = files
        .map(|(module, code)| (module.split_whitespace().map(Into::into).collect(), code.into()));
    assert_eq!(circles(&Modules(files.into())), [["a::inner".into(), "b".into()].into()].into());
}
