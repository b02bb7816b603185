//! Ordered (Bayer) dithering to the 256-color ANSI palette, such that an area's mean in linear light is its color.
//!
//! The palette holds a 6 × 6 × 6 color cube and a ramp of 24 grays. The cube has no level between the 8-bit codes 0
//! and 95, so the nearest entry to any dark color is a gray, and plain quantization would lose its hue.
//!
//! Instead, all three channels are compared with one threshold. That mixes four corners of the color's cell of the
//! cube, with the weights of tetrahedral interpolation. In a cell on the cube's diagonal, two of those corners are
//! gray, and their share is drawn from the finer gray ramp instead. That refinement is our own.

use std::sync::LazyLock;

use crate::color::{Display, Linear};

/// The sRGB codes of each channel's six levels in the color cube, whose palette indices are 16 to 231.
const CUBE_CODES: [u8; 6] = [0, 95, 135, 175, 215, 255];

/// If the colored corners' share of the pixels is under this, the color is drawn as gray. A few stray dots look like
/// noise and not like a tint.
const MIN_TINT: f32 = 0.05;

struct PaletteTables {
    /// For each 8-bit code: the cube's level at or below it (0 to 4), and the fraction of the way from that level to
    /// the next, in linear light.
    cube_positions: [(usize, f32); 256],
    /// The linear value of each of the cube's levels.
    cube_levels: [f32; 6],
    /// Each gray's linear value and palette index, from black to white.
    grays: Vec<(f32, u8)>,
}

static TABLES: LazyLock<PaletteTables> = LazyLock::new(|| {
    // `Linear::from` decodes 8-bit sRGB to linear light.
    let linear = |code: u8| Linear::from([code; 3]).0[0];
    let cube_levels = CUBE_CODES.map(linear);
    let cube_positions = std::array::from_fn(|code| {
        let level = CUBE_CODES[1..5].partition_point(|&level_code| usize::from(level_code) <= code);
        (
            level,
            (linear(code as u8) - cube_levels[level])
                / (cube_levels[level + 1] - cube_levels[level]),
        )
    });
    // The last 24 indices are grays from 8 to 238. Black and white are the cube's first and last.
    let ramp = (0..24).map(|step| (linear(8 + 10 * step), 232 + step));
    PaletteTables {
        cube_positions,
        cube_levels,
        grays: [(0.0, 16)].into_iter().chain(ramp).chain([(1.0, 231)]).collect(),
    }
});

/// The palette index that shows `color`, which is sRGB-encoded from 0 to 1, at a pixel. Indices 0 to 15 are never used,
/// since themes redefine them.
pub fn dithered_index(color: Display, [col, row]: [usize; 2]) -> u8 {
    let PaletteTables { cube_positions, cube_levels, grays } = &*TABLES;
    let channels = crate::film::quantize(color).map(|code| cube_positions[usize::from(code)]);
    let threshold = bayer_threshold(col, row);
    let corner = |threshold: f32| {
        let [r, g, b] = channels.map(|(level, fraction)| level + usize::from(fraction > threshold));
        (16 + 36 * r + 6 * g + b) as u8
    };
    // Off the cube's diagonal, the channels' levels differ, and the gray ramp is of no use.
    let red_level = channels[0].0;
    if channels.iter().any(|&(level, _)| level != red_level) {
        return corner(threshold);
    }

    // Thresholds between the least and the greatest fraction give a colored corner. `tint` is their share.
    let [r, g, b] = channels.map(|(_, fraction)| fraction);
    let (min_fraction, max_fraction) = (r.min(g).min(b), r.max(g).max(b));
    let tint =
        if max_fraction - min_fraction < MIN_TINT { 0.0 } else { max_fraction - min_fraction };
    if threshold < tint {
        return corner(min_fraction + threshold);
    }
    // The remaining pixels must average to one gray, which is dithered between its two neighbors in the ramp.
    let fraction = if tint > 0.0 { min_fraction / (1.0 - tint) } else { (r + g + b) / 3.0 };
    let gray_value =
        cube_levels[red_level] + (cube_levels[red_level + 1] - cube_levels[red_level]) * fraction;
    let above = grays[1..grays.len() - 1].partition_point(|&(gray, _)| gray <= gray_value) + 1;
    let (dark, dark_index) = grays[above - 1];
    let (bright, bright_index) = grays[above];
    if (gray_value - dark) / (bright - dark) > (threshold - tint) / (1.0 - tint) {
        bright_index
    } else {
        dark_index
    }
}

/// The threshold, from 0 to 1, of the 8 × 8 Bayer matrix at a pixel. With pixels as large as a terminal's, its regular
/// patterns look calmer than noise.
fn bayer_threshold(col: usize, row: usize) -> f32 {
    // The matrix's entry interleaves the bits of `col ^ row` and `row`, in reverse order.
    let rank =
        (0..3).fold(0, |rank, bit| rank << 2 | ((col ^ row) >> bit & 1) << 1 | row >> bit & 1);
    (rank as f32 + 0.5) / 64.0
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The sRGB color of an index from 16 up, in xterm's palette.
    fn color_of(index: u8) -> [u8; 3] {
        match usize::from(index) {
            gray @ 232.. => [(8 + 10 * (gray - 232)) as u8; 3],
            cube => [36, 6, 1].map(|stride| CUBE_CODES[(cube - 16) / stride % 6]),
        }
    }

    #[test]
    fn dithered_pixels_average_to_their_color_in_linear_light() {
        for bytes in [
            [40, 10, 70],
            [10, 16, 60],
            [30, 30, 30],
            [250, 160, 40],
            [120, 100, 110],
            [255; 3],
            [0; 3],
        ] {
            let color = Display(bytes.map(|code: u8| f32::from(code) / 255.0));
            let shown =
                (0..64).map(|i| Linear::from(color_of(dithered_index(color, [i % 8, i / 8]))));
            let mean = shown.sum::<Linear>() * (1.0 / 64.0);
            for (got, wanted) in mean.0.iter().zip(Linear::from(bytes).0) {
                assert!((got - wanted).abs() < 0.002 + 0.03 * wanted, "{bytes:?} gives {mean:?}");
            }
        }
    }
}
