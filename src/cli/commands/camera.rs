//! `kerr-render camera`: exports a scene's camera animation as a glTF or `.chan` file for another 3D program.

use std::io::Write;

use crate::cli::args::CameraArguments;
use crate::cli::{Failure, output_file, print_message};
use crate::scene::MoveFormat;

pub fn run(arguments: &CameraArguments) -> Result<(), Failure> {
    // `open` reads and checks the scene. `reserve` checks the output's name and that it is writable.
    let (animation, _first_scene) = arguments.scene.open()?;
    let (destination, _extension) =
        output_file::reserve(&arguments.output, &["gltf", "glb", "chan"], &animation)?;
    let bytes =
        animation.camera_move(MoveFormat::of(&arguments.output).unwrap_or(MoveFormat::Gltf))?;
    destination.write(|file| file.write_all(&bytes))?;
    if !arguments.quiet {
        // The draft is the scene's settings as they were read, with any keyframes.
        let timing = match animation.draft().is_animated() && animation.frames() > 1 {
            true => format!("{} frames at {:.3} a second", animation.frames(), animation.fps()),
            false => "a camera that stands still".into(),
        };
        print_message(format!("{}: {timing}", arguments.output.display()));
    }
    Ok(())
}
