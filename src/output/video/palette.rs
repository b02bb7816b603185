//! Color quantization to 256 colors, for GIFs and for sixel graphics in a terminal. The palette is trained by NeuQuant
//! (Dekker 1994), and pixels are mapped to it with a dither that is fixed to their positions.

use color_quant::NeuQuant;

use crate::film;

/// About how many pixels the palette is trained on.
const TRAINING_PIXELS: usize = 30_000;
/// A pixel with any 8-bit channel above this counts as bright.
const BRIGHT_CODE: u8 = 48;
/// NeuQuant learns from one in this many of its training pixels.
const SAMPLING_FACTOR: i32 = 3;

/// A palette of 256 sRGB colors.
pub struct Palette {
    /// NeuQuant's self-organizing map, whose neurons are the palette's entries.
    network: NeuQuant,
    /// A cache of the nearest entry to each color of 6 bits per channel, indexed by its packed red, green and blue.
    nearest: Vec<Option<u8>>,
}

impl Palette {
    /// Trains a palette on 8-bit sRGB pixels.
    pub fn new(pixels: &[[u8; 3]]) -> Self {
        // Most of a picture of space is dark, and would get most of the palette. So a bright pixel counts three times.
        let stride = (pixels.len() / TRAINING_PIXELS) | 1;
        let weighted = pixels.iter().step_by(stride).flat_map(|&[r, g, b]| {
            std::iter::repeat_n(
                [r, g, b, u8::MAX],
                if r.max(g).max(b) > BRIGHT_CODE { 3 } else { 1 },
            )
        });
        let rgba: Vec<_> = weighted.flatten().collect();
        // NeuQuant does not converge on a small picture that it sees only once, so repeat that.
        let rgba = rgba.repeat((4 * TRAINING_PIXELS).div_ceil(rgba.len().max(1)));
        Self { network: NeuQuant::new(SAMPLING_FACTOR, 256, &rgba), nearest: vec![None; 1 << 18] }
    }

    /// The entries, as red, green and blue bytes.
    pub fn colors(&self) -> Vec<u8> {
        self.network.color_map_rgb()
    }

    /// Returns the palette index of each pixel of a picture that is `width` pixels wide. The dither depends only on a
    /// pixel's position, so the still parts of an animation do not shimmer.
    pub fn indices(&mut self, pixels: &[[u8; 3]], width: usize) -> Vec<u8> {
        let mut entry = |(position, pixel): ([u32; 2], &[u8; 3])| {
            // The threshold is from 0 to 1, so adding it and truncating is a dithered rounding.
            let threshold = film::dither_threshold(position.map(f64::from)) as f32;
            let six_bit =
                pixel.map(|code| (f32::from(code) * (63.0 / 255.0) + threshold) as u8 as usize);
            *self.nearest[six_bit[0] << 12 | six_bit[1] << 6 | six_bit[2]].get_or_insert_with(
                || {
                    let [r, g, b] = six_bit.map(|level| (level * 255 / 63) as u8);
                    self.network.index_of(&[r, g, b, u8::MAX]) as u8
                },
            )
        };
        let mut entries = Vec::with_capacity(pixels.len());
        for (row, pixels) in (0..).zip(pixels.chunks(width)) {
            entries.extend((0..).map(|col| [col, row]).zip(pixels).map(&mut entry));
        }
        entries
    }
}
