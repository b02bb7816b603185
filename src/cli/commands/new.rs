//! `kerr-render new`: lists the built-in scenes, or prints one for the user to start from.

use std::fs;
use std::io::{self, Write};

use crate::cli::{Failure, print_output};
use crate::output::Destination;
use crate::scene::{self, BUILT_IN, BuiltIn, printable};

/// The file in which the JSON schema is put for editors, since there is no web site to hold it.
const SCHEMA_FILE: &str = ".kerr-render.schema.json";

pub fn run(name: Option<&str>) -> Result<(), Failure> {
    let Some(name) = name else {
        let lines =
            BUILT_IN.iter().map(|scene| format!("{:<18} {}\n", scene.name, scene.summary()));
        return print_output(lines.collect::<String>());
    };
    let scene = BuiltIn::named(name)?;
    // The `#:schema` line leads a TOML editor to the schema. A scene works without it, so a failure is ignored.
    if let Ok(address) = write_schema() {
        print_output(format!("#:schema {address}\n"))?;
    }
    print_output(scene.text)
}

/// Writes the schema, and returns the address by which the scene refers to it.
///
/// If standard output is redirected to a file, the schema goes beside that file and its address is relative. Otherwise,
/// as in a pipe, it goes in the current folder and its address is absolute.
fn write_schema() -> io::Result<String> {
    let scene_file = fs::canonicalize("/dev/stdout")
        .ok()
        .filter(|path| path.is_file() && !path.starts_with("/dev"));
    let path = match &scene_file {
        Some(scene_file) => scene_file.with_file_name(SCHEMA_FILE),
        None => std::path::absolute(SCHEMA_FILE)?,
    };
    // `replacing` checks that the path is writable and is none of a scene's input files, of which there are none here.
    let protected_inputs = [];
    Destination::replacing(&path, &protected_inputs)?
        .write(|file| writeln!(file, "{:#}", scene::schema()))?;
    // `printable` replaces every control character but the newline.
    let absolute = printable(&path.to_string_lossy()).replace('\n', "%0A").replace(' ', "%20");
    Ok(match scene_file {
        Some(_) => format!("./{SCHEMA_FILE}"),
        None if cfg!(windows) => format!("file:///{}", absolute.replace('\\', "/")),
        None => absolute,
    })
}
