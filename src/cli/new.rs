//! `kerr-render new`: the built-in scenes, to start from.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use kerr_render::output::Destination;
use kerr_render::scene::{self, BUILT_IN, BuiltIn};

use super::{Failure, print};

/// There is no web site to hold the schema, so it is put in the current folder, where the scene is
/// about to be saved.
const SCHEMA: &str = ".kerr-render.schema.json";

pub fn run(name: Option<&str>) -> Result<(), Failure> {
    let Some(name) = name else {
        let lines =
            BUILT_IN.iter().map(|scene| format!("{:<18} {}\n", scene.name, scene.summary()));
        return print(lines.collect::<String>());
    };
    let scene = BuiltIn::named(name)?;
    // A scene works as well without the line that leads an editor to the schema.
    if write_schema().is_ok() {
        print(format!("#:schema ./{SCHEMA}\n"))?;
    }
    print(scene.text)
}

fn write_schema() -> io::Result<PathBuf> {
    Destination::replacing(Path::new(SCHEMA), &[])?
        .write(|file| writeln!(file, "{:#}", scene::schema()))
}
