//! A picture's beams against rays that are each traced at a far tighter tolerance.

use kerr_render::raster::{Region, Size};
use kerr_render::scene::Draft;
use kerr_render::test_support::sky_beams;
use kerr_render::trace::{Optics, Tracer};
use nalgebra::Vector3;

/// Most of a picture's rays are interpolated, and the rest are traced only as well as it needs.
#[test]
fn a_pictures_beams_are_within_a_fiftieth_of_a_pixel_of_exact_rays() {
    for name in ["face-on", "star-field", "retrograde", "dome"] {
        let scene = Draft::open(name).unwrap().check().unwrap();
        let (exact, size) = (Optics { tolerance: 1e-10, ..scene.optics }, scene.optics.size);
        // One row of tiles, just above the middle of the frame.
        let (top, tile_size) = (size.height / 128 * 64 - 64, Size { width: 64, height: 64 });
        let tiles = (0..size.width).step_by(64).map(|left| Region { left, top, size: tile_size });
        let beams: Vec<_> = tiles.flat_map(|tile| sky_beams(&scene, tile)).collect();
        let pixels: Vec<_> = beams.iter().map(|beam| beam.pixel).collect();
        let mut worst = 0f64;
        for (beam, ray) in beams.iter().zip(Tracer::new(&exact).map(&pixels).rays()) {
            let error = ray.sky.unwrap().direction.cast() - Vector3::from(beam.direction);
            worst = worst.max(error.norm() / beam.pixel_angle);
        }
        println!("{name}: {worst:.4} of a pixel in {} beams", beams.len());
        assert!(worst < 0.02 && beams.len() > 50_000, "{name}: {worst}");
    }
}
