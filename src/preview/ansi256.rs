//! The ANSI palette of 256, dithered so that a patch gives the right light on average.
//!
//! Its color cube has nothing between 0 and 95, so the nearest entry to a dark color is a gray.
//! Here a color is a mixture, in linear light, of four corners of its cell of the cube. Where two of
//! them are gray, the finer ramp of grays takes their place.

use std::sync::LazyLock;

use crate::color::{Display, Linear};

/// The six 8-bit levels that each channel has in the cube, whose colors are the indices from 16 to 231.
const CUBE_CODES: [u8; 6] = [0, 95, 135, 175, 215, 255];

/// A tint this faint would be a few stray dots, which look like noise and not like color.
const MIN_TINT: f32 = 0.05;

struct PaletteTables {
    /// For each 8-bit code: the level of the cube under it, and how far its light is toward the next.
    cube_positions: [(usize, f32); 256],
    /// The light of each level of the cube.
    cube_levels: [f32; 6],
    /// Each gray's light and index, darkest first.
    grays: Vec<(f32, u8)>,
}

static TABLES: LazyLock<PaletteTables> = LazyLock::new(|| {
    let light = |code: u8| Linear::from([code; 3]).0[0];
    let cube_levels = CUBE_CODES.map(light);
    let cube_positions = std::array::from_fn(|code| {
        let under = CUBE_CODES[1..5].partition_point(|&level| usize::from(level) <= code);
        (
            under,
            (light(code as u8) - cube_levels[under])
                / (cube_levels[under + 1] - cube_levels[under]),
        )
    });
    // The last 24 indices are grays from 8 to 238. Black and white are the cube's first and last.
    let ramp = (0..24).map(|step| (light(8 + 10 * step), 232 + step));
    PaletteTables {
        cube_positions,
        cube_levels,
        grays: [(0.0, 16)].into_iter().chain(ramp).chain([(1.0, 231)]).collect(),
    }
});

/// The palette index for a color at a place. The first 16 are never used, as themes change them.
pub fn dithered_index(color: Display, [col, row]: [usize; 2]) -> u8 {
    let PaletteTables { cube_positions, cube_levels, grays } = &*TABLES;
    let channels = crate::film::quantize(color).map(|code| cube_positions[usize::from(code)]);
    let threshold = bayer_threshold(col, row);
    let corner = |threshold: f32| {
        let [r, g, b] = channels.map(|(under, toward)| under + usize::from(toward > threshold));
        (16 + 36 * r + 6 * g + b) as u8
    };
    let level = channels[0].0;
    if channels.iter().any(|&(under, _)| under != level) {
        return corner(threshold);
    }

    let [r, g, b] = channels.map(|(_, toward)| toward);
    let (least, most) = (r.min(g).min(b), r.max(g).max(b));
    let tint = if most - least < MIN_TINT { 0.0 } else { most - least };
    if threshold < tint {
        return corner(least + threshold);
    }
    let toward = if tint > 0.0 { least / (1.0 - tint) } else { (r + g + b) / 3.0 };
    let light = cube_levels[level] + (cube_levels[level + 1] - cube_levels[level]) * toward;
    let above = grays[1..grays.len() - 1].partition_point(|&(gray, _)| gray <= light) + 1;
    let (dark, darker) = grays[above - 1];
    let (bright, brighter) = grays[above];
    if (light - dark) / (bright - dark) > (threshold - tint) / (1.0 - tint) {
        brighter
    } else {
        darker
    }
}

/// Bayer's 8 × 8 thresholds. On a grid this coarse, their regular patterns look calmer than noise.
fn bayer_threshold(col: usize, row: usize) -> f32 {
    let rank =
        (0..3).fold(0, |rank, bit| rank << 2 | ((col ^ row) >> bit & 1) << 1 | row >> bit & 1);
    (rank as f32 + 0.5) / 64.0
}

#[cfg(test)]
mod tests {
    use super::*;

    /// xterm's palette.
    fn color_of(index: u8) -> [u8; 3] {
        match usize::from(index) {
            gray @ 232.. => [(8 + 10 * (gray - 232)) as u8; 3],
            cube => [36, 6, 1].map(|stride| CUBE_CODES[(cube - 16) / stride % 6]),
        }
    }

    #[test]
    fn a_patch_gives_the_light_of_its_color_and_dark_purple_stays_purple() {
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
