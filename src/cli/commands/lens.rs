//! `kerr-render lens`: writes the deflection lens, a real-time approximation that bends each ray once, as a folder of
//! shaders for game engines.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use crate::cli::{Failure, print_message};
use crate::output::{DeliveryError, Destination, lens_shaders};

/// Writes the files into `folder`. If any of them would replace a different file, none is written.
pub fn run(folder: &Path) -> Result<(), Failure> {
    // `refused` is the error for an output that cannot be written.
    fs::create_dir_all(folder).map_err(|error| DeliveryError::refused(folder, error))?;
    // A `Destination` is a path that is checked to be writable, and to be none of a scene's `inputs`. There is no scene
    // here.
    let inputs = [];
    let mut files = Vec::new();
    for (name, text) in lens_shaders() {
        let path = folder.join(name);
        let destination = Destination::replacing(&path, &inputs)
            .map_err(|error| DeliveryError::refused(&path, error))?;
        // Never overwrite: the shaders are meant to be edited, and the folder may have a README of its own.
        let conflict = match fs::read(&path) {
            Ok(old) if old == text.as_bytes() => None,
            Ok(_) => Some("another file has that name".into()),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => Some(format!("a file that cannot be read has that name ({error})")),
        };
        if let Some(conflict) = conflict {
            let reason = format!("{conflict}; move it, or choose a new folder");
            return Err(DeliveryError::refused(&path, reason).into());
        }
        files.push((destination, text));
    }
    for (destination, text) in files {
        destination.write(|file| file.write_all(text.as_bytes()))?;
    }
    print_message(format!(
        "{}: open index.html, and see README.md for the shaders",
        folder.display()
    ));
    Ok(())
}
