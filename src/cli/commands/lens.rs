//! `kerr-render lens`: writes the deflection lens, a real-time approximation that bends each ray once, as a folder of
//! shaders for game engines.

use std::fs;
use std::io::Write;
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
        // Never overwrite: the shaders are meant to be edited, and the folder may have a README of its own.
        if fs::read(&path).is_ok_and(|old| old != text.as_bytes()) {
            let reason = "another file has that name; move it, or choose a new folder";
            return Err(DeliveryError::refused(&path, reason).into());
        }
        let destination = Destination::replacing(&path, &inputs)
            .map_err(|error| DeliveryError::refused(&path, error))?;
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
