//! The built-in textures: the Milky Way, whose JPEGs are compiled in, and three procedural ones, whose colors and
//! numbers are chosen by eye.
//!
//! Panoramas are equirectangular. Texture coordinates (u, v) run from 0 to 1, rightward and downward. `Linear` is
//! premultiplied linear RGBA, `Texel` is that packed into 16-bit floats, and `palette` decodes sRGB written as
//! 0xRRGGBB. A `TexelImage` is one decoded image, and a `Texture` is one with its MIP levels.

use std::f32::consts::{PI, TAU};
use std::io::Cursor;

use super::error::{LoadError, image_error, unreadable};
use super::image;
use crate::color::{Linear, palette};
use crate::kernel::math;
use crate::kernel::random::SplitMix64;
use crate::raster::{BorderMode, OutOfMemory, Raster, Resampler, Size};
use crate::texture::{Texel, TexelImage, Texture, TextureMapping};

/// NASA's Deep Star Maps 2020, in galactic coordinates and without its point stars.
pub const MILKY_WAY_JPEG: &[u8] = include_bytes!("../../textures/milky-way.jpg");
/// MIP level 1 of the Milky Way, which takes far less time to decode than to compute.
pub const HALF_MILKY_WAY_JPEG: &[u8] = include_bytes!("../../textures/milky-way-2.jpg");
/// MIP level 2 of the Milky Way.
pub const QUARTER_MILKY_WAY_JPEG: &[u8] = include_bytes!("../../textures/milky-way-4.jpg");

/// The JPEGs of the Milky Way at its full size, and at half of that.
pub type MilkyWayJpegs = [&'static [u8]; 2];

/// Decodes one of the Milky Way's JPEGs. `key` is the scene's setting that errors name, such as `sky.texture`.
pub fn decode(jpeg: &[u8], key: &'static str) -> Result<TexelImage, LoadError> {
    let (texels, _layout) = image::decode(&mut Cursor::new(jpeg), "jpg")
        .map_err(|error| image_error(key, "milky-way".as_ref(), error))?;
    Ok(texels)
}

/// The Milky Way at its full size. `quarter` is the decoded quarter-size texture, which supplies MIP level 2.
pub fn milky_way(
    [full, half]: MilkyWayJpegs,
    quarter: &Texture,
    key: &'static str,
) -> Result<Texture, LoadError> {
    let another_picture =
        || unreadable(key, "milky-way".as_ref(), "another picture was given in its place");
    let codes = |jpeg: &[u8], scale: usize| {
        let Size { width, height } = quarter.size();
        let size = Size { width: scale * width, height: scale * height };
        match decode(jpeg, key)? {
            TexelImage::Srgb8(codes) if codes.size() == size => Ok(codes),
            _ => Err(another_picture()),
        }
    };
    // The full size is allocated last, so that it can grow in place to hold the smaller levels.
    let (half, full) = rayon::join(|| codes(half, 2), || codes(full, 4));
    let (full, half) = (full?, half?);
    let smaller = [half.values(), quarter.srgb8_texels().ok_or_else(another_picture)?];
    Ok(Texture::with_mip_levels(full, &smaller, TextureMapping::Sphere)?)
}

/// Turns a function of (u, v) into one that fills a row, given its index, with the colors at its texels' centers.
fn row_filler(
    size: Size,
    color: impl Fn([f32; 2]) -> Linear + Sync,
) -> impl Fn(usize, &mut [Linear]) + Sync {
    move |row, texels| {
        let v = (row as f32 + 0.5) / size.height as f32;
        for (col, texel) in texels.iter_mut().enumerate() {
            *texel = color([(col as f32 + 0.5) / size.width as f32, v]);
        }
    }
}

/// A panorama of 10° checks between light lines. Each quarter of longitude has its own hue, which is darker in the
/// south.
pub fn grid() -> Result<TexelImage, OutOfMemory> {
    let quarters = palette([0x3f8fd2, 0xe0533d, 0xf2b632, 0x45b07c]);
    let size = Size { width: 2880, height: 1440 };
    let check = |[u, v]: [f32; 2]| {
        let (across, down) = (u * 36.0, v * 18.0);
        let on_line = |at: f32| (at - (at + 0.5) as u32 as f32).abs() < 0.025;
        if on_line(across) || on_line(down) {
            return Linear::rgb(0.85, 0.85, 0.85);
        }
        let shade = if (across as u32 + down as u32).is_multiple_of(2) { 1.0 } else { 0.6 };
        let hemisphere = if v < 0.5 { 0.8 } else { 0.25 };
        (quarters[(u * 4.0) as usize] * (shade * hemisphere)).with_alpha(1.0)
    };
    TexelImage::draw(size, row_filler(size, check))
}

/// A panorama of random stars on deep purple and blue clouds. The stars are baked into the texture, so unlike a
/// catalog's point stars they are lensed into arcs. That makes the lensing visible even in a preview in a terminal.
pub fn nebula() -> Result<TexelImage, OutOfMemory> {
    // The blue is one of the 256 ANSI colors, so that much of the sky needs no dither in a terminal.
    let [night, blue, purple] = palette([0x00001c, 0x00005f, 0x50005f]);
    let small = Size { width: 512, height: 256 };
    let clouds = Raster::from_rows(
        small,
        row_filler(small, |[u, v]| {
            let (sin, cos) = (u * TAU).sin_cos();
            let (sin_theta, z) = (v * PI).sin_cos();
            let (x, y) = (sin_theta * cos, sin_theta * sin);
            let ripple = 0.5 * (7.0 * y - 5.0 * z + 2.0 * (6.0 * x + 3.0 * z).sin()).sin();
            let hue = 0.5 + 0.5 * (4.0 * z + 3.0 * y + ripple).sin();
            let density = 0.5 + 0.5 * (5.0 * y - 4.0 * z + 2.0 * x + 1.5 * ripple + 2.5).cos();
            night.mix(blue.mix(purple, (1.8 * hue - 0.8).max(0.0)), (0.3 + 1.6 * density).min(1.0))
        }),
    )?;

    let size = Size { width: 2048, height: 1024 };
    let mut sky = Raster::zeroed(size)?;
    Resampler::new(&clouds, size, BorderMode::Wrap)
        .for_each_row(sky.values_mut(), |_, colors, texels| Texel::pack(colors, texels));
    let [cool, warm] = palette([0xb8ccff, 0xffe6c0]);
    // Splat Gaussian stars, uniformly over the sphere. Each is stretched by 1/sin θ in the map, to be round on the sky.
    let mut random = SplitMix64(1);
    for _ in 0..1600 {
        let z = 0.999 * (2.0 * random.uniform() - 1.0);
        let x = random.uniform() * size.width as f32;
        let y = z.acos() / PI * size.height as f32;
        let sin_theta = (1.0 - z * z).sqrt();
        let star_color = cool.mix(warm, random.uniform()) * (0.5 + 9.0 * random.uniform().powi(5));
        let half_width = (3.0 / sin_theta) as isize;
        for row in (y as isize - 3..=y as isize + 3).filter(|&row| (row as usize) < size.height) {
            for col in x as isize - half_width..=x as isize + half_width {
                let distance_squared =
                    ((col as f32 + 0.5 - x) * sin_theta).powi(2) + (row as f32 + 0.5 - y).powi(2);
                let index = row as usize * size.width + BorderMode::Wrap.index(col, size.width);
                let texel = &mut sky.values_mut()[index];
                *texel = Texel::from(
                    Linear::from(*texel) + star_color * (-distance_squared / 0.9).exp(),
                );
            }
        }
    }
    Ok(TexelImage::Float16(sky))
}

/// A flat texture of paint swatches with transparent gaps between them, in 8 rings of 48 sectors. There is one hue for
/// each 30° of azimuth, which is paler toward the center.
pub fn swatches() -> Result<TexelImage, OutOfMemory> {
    let hues = palette([
        0xe23b32, 0xf0742a, 0xf7a823, 0xf2d62c, 0xa3cc39, 0x3fae54, 0x1fae9f, 0x269bd6, 0x3569c9,
        0x6a4fc4, 0xa844b5, 0xdb3f86,
    ]);
    let side = 2048;
    // `turns` is the azimuth, plus a whole turn to keep it positive.
    let swatch = |radius: f32, turns: f32| {
        let ring = radius * 8.0;
        let sector = turns * 48.0 + 0.5;
        // `inset` is the distance to the middle of the nearest gap, in texels.
        let to_edge = |at: f32| (at - (at + 0.5) as u32 as f32).abs();
        let inset =
            (to_edge(ring) / 8.0).min(to_edge(sector) / 48.0 * TAU * radius) * side as f32 / 2.0;
        let paleness = (7.0 - (ring as u32).min(7) as f32) / 7.0;
        let color = hues[sector as usize / 4 % 12].mix(Linear::WHITE, 0.9 * paleness.powi(2));
        let shade = if (sector as u32).is_multiple_of(2) { 1.0 } else { 0.62 };
        (color * shade).with_alpha(1.0) * (inset - 4.0).clamp(0.0, 1.0)
    };
    let centers = Vec::from_iter((0..side).map(|at| 2.0 * (at as f32 + 0.5) / side as f32 - 1.0));
    TexelImage::draw(Size { width: side, height: side }, |row, texels| {
        let y = -centers[row];
        // The angles have a loop of their own, which the compiler vectorizes.
        let angles =
            Vec::from_iter(centers.iter().map(|&x| math::atan2(f64::from(y), f64::from(x)) as f32));
        for ((texel, x), angle) in texels.iter_mut().zip(&centers).zip(angles) {
            *texel = swatch((x * x + y * y).sqrt(), angle / TAU + 1.0);
        }
    })
}
