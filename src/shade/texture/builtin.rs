//! The textures that are compiled in or drawn at start-up.

use std::f32::consts::TAU;
use std::io::Cursor;

use super::{Texel, file};
use crate::camera::Size;
use crate::color::{Display, Linear};
use crate::raster::{OutOfMemory, Raster, Stored};

/// ESO/S. Brunier's panorama, in galactic coordinates and without its point stars.
pub fn milky_way() -> Result<Raster<Texel>, file::Error> {
    file::decode(Cursor::new(include_bytes!("../../../textures/milky-way.jpg")))
}

/// A texture from its color at each place, in coordinates from 0 to 1.
fn draw(
    size: Size,
    color: impl Fn([f32; 2]) -> Linear + Sync,
) -> Result<Raster<Texel>, OutOfMemory> {
    Raster::from_rows(size, |row, texels| {
        let v = (row as f32 + 0.5) / size.height as f32;
        for (col, texel) in texels.iter_mut().enumerate() {
            *texel = Texel::store(color([(col as f32 + 0.5) / size.width as f32, v]));
        }
    })
}

fn palette<const N: usize>(codes: [u32; N]) -> [Linear; N] {
    codes.map(|code| Display::from_bytes([16, 8, 0].map(|shift| (code >> shift) as u8)).linear())
}

/// Checks of 10°, with a color to each quarter of longitude that is darker in the south.
pub fn grid() -> Result<Raster<Texel>, OutOfMemory> {
    let quarters = palette([0x3f8fd2, 0xe0533d, 0xf2b632, 0x45b07c]);
    draw(Size { width: 2880, height: 1440 }, |[u, v]| {
        let (across, down) = (u * 36.0, v * 18.0);
        let on_line = |at: f32| (at - (at + 0.5) as u32 as f32).abs() < 0.025;
        if on_line(across) || on_line(down) {
            return Linear::rgb(0.85, 0.85, 0.85);
        }
        let check = if (across as u32 + down as u32).is_multiple_of(2) { 1.0 } else { 0.6 };
        let hemisphere = if v < 0.5 { 0.8 } else { 0.25 };
        (quarters[(u * 4.0) as usize] * (check * hemisphere)).with_alpha(1.0)
    })
}

/// Paint swatches with gaps between them: a hue to each 30° of azimuth, paler toward the center.
pub fn swatches() -> Result<Raster<Texel>, OutOfMemory> {
    let hues = palette([
        0xe23b32, 0xf0742a, 0xf7a823, 0xf2d62c, 0xa3cc39, 0x3fae54, 0x1fae9f, 0x269bd6, 0x3569c9,
        0x6a4fc4, 0xa844b5, 0xdb3f86,
    ]);
    let side = 2048;
    draw(Size { width: side, height: side }, |[u, v]| {
        let (x, y) = (2.0 * u - 1.0, 1.0 - 2.0 * v);
        let radius = (x * x + y * y).sqrt();
        let turns = crate::lanes::math::atan2(f64::from(y), f64::from(x)) as f32 / TAU + 1.0;
        let (ring, sector) = (radius * 8.0, turns * 24.0);
        // The distance to the nearest gap, in texels.
        let to_edge = |at: f32| (at - (at + 0.5) as u32 as f32).abs();
        let inset =
            (to_edge(ring) / 8.0).min(to_edge(sector) / 24.0 * TAU * radius) * side as f32 / 2.0;
        let paleness = (7.0 - (ring as u32).min(7) as f32) / 7.0;
        let color = hues[sector as usize / 2 % 12].mix(Linear::WHITE, 0.9 * paleness.powi(2));
        let shade = if (sector as u32).is_multiple_of(2) { 1.0 } else { 0.62 };
        (color * shade).with_alpha(1.0) * (inset - 7.0).clamp(0.0, 1.0)
    })
}
