//! `kerr-render new`: the built-in scenes, to start from.

use std::fs;
use std::io::{self, Write};

use crate::cli::{Failure, print_output};
use crate::output::Destination;
use crate::scene::{self, BUILT_IN, BuiltIn, printable};

/// There is no web site to hold the schema, so it is put in a file.
const SCHEMA_FILE: &str = ".kerr-render.schema.json";

pub fn run(name: Option<&str>) -> Result<(), Failure> {
    let Some(name) = name else {
        let lines =
            BUILT_IN.iter().map(|scene| format!("{:<18} {}\n", scene.name, scene.summary()));
        return print_output(lines.collect::<String>());
    };
    let scene = BuiltIn::named(name)?;
    // A scene works as well without the line that leads an editor to the schema.
    if let Ok(address) = write_schema() {
        print_output(format!("#:schema {address}\n"))?;
    }
    print_output(scene.text)
}

/// Writes the schema, and returns its address for an editor, which starts from the scene's folder. Where
/// that folder is not known, the schema is in the current one and its address is absolute.
fn write_schema() -> io::Result<String> {
    let scene = fs::canonicalize("/dev/stdout")
        .ok()
        .filter(|path| path.is_file() && !path.starts_with("/dev"));
    let path = match &scene {
        Some(scene) => scene.with_file_name(SCHEMA_FILE),
        None => std::path::absolute(SCHEMA_FILE)?,
    };
    Destination::replacing(&path, &[])?.write(|file| writeln!(file, "{:#}", scene::schema()))?;
    let absolute = printable(&path.to_string_lossy()).replace('\n', "%0A").replace(' ', "%20");
    Ok(match scene {
        Some(_) => format!("./{SCHEMA_FILE}"),
        None if cfg!(windows) => format!("file:///{}", absolute.replace('\\', "/")),
        None => absolute,
    })
}
