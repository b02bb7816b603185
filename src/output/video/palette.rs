//! A palette of 256 colors fitted to a picture, for GIF and sixel.

use color_quant::NeuQuant;

use crate::film;

/// The palette is learned from at most this many pixels.
const TRAINING_PIXELS: usize = 30_000;

pub struct Palette {
    network: NeuQuant,
    /// The nearest entry to each color of six bits a channel, once it has been looked up.
    nearest: Vec<Option<u8>>,
}

impl Palette {
    /// The palette for some 8-bit sRGB pixels.
    pub fn new(pixels: &[[u8; 3]]) -> Self {
        // Most of a picture of space is dark, and would get most of the palette. So a bright
        // pixel counts three times.
        let lessons =
            pixels.iter().step_by((pixels.len() / TRAINING_PIXELS) | 1).flat_map(|&[r, g, b]| {
                std::iter::repeat_n([r, g, b, u8::MAX], if r.max(g).max(b) > 48 { 3 } else { 1 })
            });
        let lessons: Vec<_> = lessons.flatten().collect();
        // The network learns nothing from a small picture that it sees only once.
        let lessons = lessons.repeat((4 * TRAINING_PIXELS).div_ceil(lessons.len().max(1)));
        Self { network: NeuQuant::new(3, 256, &lessons), nearest: vec![None; 1 << 18] }
    }

    /// The entries, as red, green and blue bytes.
    pub fn colors(&self) -> Vec<u8> {
        self.network.color_map_rgb()
    }

    /// The entry for each pixel of a picture this wide. The dither depends on place alone, so a part
    /// of a film that stands still does not shimmer.
    pub fn indices(&mut self, pixels: &[[u8; 3]], width: usize) -> Vec<u8> {
        let mut entry = |(place, pixel): ([u32; 2], &[u8; 3])| {
            let threshold = film::dither_threshold(place.map(f64::from)) as f32;
            let coarse =
                pixel.map(|code| (f32::from(code) * (63.0 / 255.0) + threshold) as u8 as usize);
            *self.nearest[coarse[0] << 12 | coarse[1] << 6 | coarse[2]].get_or_insert_with(|| {
                let [r, g, b] = coarse.map(|level| (level * 255 / 63) as u8);
                self.network.index_of(&[r, g, b, u8::MAX]) as u8
            })
        };
        let mut entries = Vec::with_capacity(pixels.len());
        for (row, pixels) in (0..).zip(pixels.chunks(width)) {
            entries.extend((0..).map(|col| [col, row]).zip(pixels).map(&mut entry));
        }
        entries
    }
}
