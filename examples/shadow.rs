//! Draws the shadow of a rapidly spinning hole in text. No ray is integrated: each is classified by its constants of
//! motion as coming from the horizon or from the sky.
//!
//!     cargo run --example shadow

use kerr_render::camera::{Camera, Placement, Projection};
use kerr_render::geodesic::{Classification, Origin};
use kerr_render::kerr::BlackHole;
use kerr_render::raster::Size;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let hole = BlackHole::new(0.999).ok_or("the spin must be between -1 and 1")?;
    let camera = Camera::new(
        hole,
        Placement { projection: Projection::Distant(18.0), ..Placement::default() },
    )?;
    let size = Size { width: 72, height: 48 };

    // A character is about twice as tall as it is wide.
    for row in (0..size.height).step_by(2) {
        let glyph =
            |col: usize| match camera.photon_at(size, [col as f64, row as f64 + 0.5]).origin() {
                Origin::Horizon => '#',
                Origin::Sky => '.',
            };
        println!("{}", (0..size.width).map(glyph).collect::<String>());
    }
    println!(
        "The middle ray: {}",
        Classification::of(&camera.photon_at(size, size.center())).reason
    );
    Ok(())
}
