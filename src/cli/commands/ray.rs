//! `kerr-render ray`: traces one ray, which is chosen by its pixel or by its direction, and prints what happens to it.
//! It can also plot the ray's path.
//!
//! [`Optics`] is a picture's geometry: its camera and size, its matter's bounds, and the `method` by which rays are
//! traced. The camera's *local sky* is the sphere of directions in its own frame. A *distant* camera is at infinity.

use std::io::Write;
use std::path::Path;

use crate::angle::{Degrees, Turn};
use crate::camera::{Camera, Placement, Projection};
use crate::cli::args::RayArguments;
use crate::cli::{Failure, output_file, print_output};
use crate::output::{RayDiagnostics, plot};
use crate::raster::{Pixel, Size};
use crate::scene::Animation;
use crate::trace::{Method, Optics};

pub fn run(arguments: &RayArguments) -> Result<(), Failure> {
    let (animation, scene) = arguments.scene.open()?;
    let (optics, pixel) = match arguments.local_sky {
        Some(angles) => ray_on_local_sky(scene.optics, angles)?,
        None => ray_through_pixel(scene.optics, arguments.pixel)?,
    };
    if let Some(path) = &arguments.plot {
        write_plot(&optics, pixel, arguments.fan, path, &animation)?;
    }
    let diagnostics = RayDiagnostics::new(&scene, &optics, pixel);
    print_output(if arguments.json {
        format!("{:#}\n", serde_json::Value::Object(diagnostics.values()))
    } else {
        diagnostics.text()
    })
}

/// Writes an SVG plot of the ray's path, or of a `fan` of that many rays along its row and column of pixels.
fn write_plot(
    optics: &Optics,
    pixel: Pixel,
    fan: Option<u16>,
    path: &Path,
    animation: &Animation,
) -> Result<(), Failure> {
    // These methods have straight rays, or rays with one bend.
    if matches!(optics.method, Method::Flat | Method::Lens(_)) {
        return Err(Failure::argument("--plot draws exact rays; add --set render.tracer=kerr"));
    }
    // `reserve` checks that the file is writable, and is not one that the scene is made from.
    let (destination, _) = output_file::reserve(path, &["svg"], animation)?;
    destination.write(|file| file.write_all(plot::paths(optics, pixel, fan).as_bytes()))?;
    Ok(())
}

/// Checks that a ray leaves `pixel`, which by default is the image's center. Pixel centers are at whole numbers.
fn ray_through_pixel(optics: Optics, pixel: Option<Pixel>) -> Result<(Optics, Pixel), Failure> {
    let size = optics.size;
    let [col, row] = pixel.unwrap_or(size.center());
    let within =
        |coordinate: f64, length: usize| (-0.5..=length as f64 - 0.5).contains(&coordinate);
    let covered = optics.camera.placement().projection.covers(size, [col, row]);
    if within(col, size.width) && within(row, size.height) && covered {
        Ok((optics, [col, row]))
    } else {
        Err(Failure::Argument(format!("no ray leaves pixel {col},{row} of this {size} picture")))
    }
}

/// The optics and the pixel whose ray has these angles, in degrees, on the camera's local sky. An unturned
/// equirectangular image with one pixel per degree is a map of that sky, with φ increasing to the left.
fn ray_on_local_sky(optics: Optics, [theta, phi]: [f64; 2]) -> Result<(Optics, Pixel), Failure> {
    if optics.camera.is_distant() || !(0.0..=180.0).contains(&theta) {
        let message = "--local-sky needs a camera that is not distant, and a THETA from 0 to 180";
        return Err(Failure::argument(message));
    }
    // No correction for aberration, no yaw, pitch or roll, and no extra pitch for a planetarium's dome.
    let unturned = Placement {
        aims_at_hole: false,
        turn: Turn::default(),
        lift: Degrees(0.0),
        projection: Projection::Equirectangular(Degrees(360.0)),
        ..*optics.camera.placement()
    };
    let camera = Camera::new(optics.camera.hole(), unturned).map_err(Failure::argument)?;
    let size = Size { width: 360, height: 180 };
    Ok((Optics { camera, size, ..optics }, [359.5 - phi.rem_euclid(360.0), theta - 0.5]))
}
