//! From light to what a display can show.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::color::{Display, Linear, srgb_from_linear};
use crate::lanes::{InstructionSet, Kernel, Real, math};

/// How light is fitted to a display.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ToneMap {
    /// A long shoulder, on which bright colors go to white and keep their hue.
    Filmic,
    /// Each channel is clipped at 1.
    None,
}

impl ToneMap {
    /// The colors that a display shows for a row of light.
    ///
    /// ```
    /// use kerr_render::{color::Linear, film::ToneMap};
    ///
    /// let shown = ToneMap::Filmic.apply(&[Linear::rgb(1.0, 0.5, 0.1) * 1000.0]);
    /// assert!(shown[0].0.iter().all(|&channel| channel > 0.99)); // bright orange goes to white
    /// ```
    pub fn apply(self, light: &[Linear]) -> Vec<Display> {
        let mut row = Row { tone_map: self, light, colors: vec![Display::default(); light.len()] };
        InstructionSet::best().run_single(&mut row);
        row.colors
    }
}

struct Row<'a> {
    tone_map: ToneMap,
    light: &'a [Linear],
    colors: Vec<Display>,
}

impl Kernel for Row<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, zero: V) {
        for (light, colors) in self.light.chunks(V::LANES).zip(self.colors.chunks_mut(V::LANES)) {
            let mut rgb = [zero; 3];
            for (channel, values) in rgb.iter_mut().enumerate() {
                let value =
                    zero.fill(|lane| light.get(lane).map_or(0.0, |pixel| pixel.0[channel].into()));
                *values = value.at_least(0.0).at_most(1e12);
            }
            if self.tone_map == ToneMap::Filmic {
                rgb = filmic(rgb);
            }
            for (channel, values) in rgb.iter().enumerate() {
                let codes = srgb_from_linear(values.at_most(1.0));
                for (lane, color) in colors.iter_mut().enumerate() {
                    color.0[channel] = codes.lane(lane) as f32;
                }
            }
        }
    }
}

/// How much the steep middle of the curve deepens pale colors, as a film's does.
const RICHNESS: f64 = 0.75;

/// The brightest channel follows an S-curve that keeps middle gray. The gaps from it to the others
/// all change by one factor, which leaves the hue as it is, and they close on the shoulder. Gaps are
/// taken between square roots, where equal steps look equal: in linear light, orange would turn pink.
#[inline(always)]
fn filmic<V: Real>(mut rgb: [V; 3]) -> [V; 3] {
    let peak = rgb[0].max(rgb[1]).max(rgb[2]).at_least(1e-12);
    let steepened = peak * peak.sqrt().sqrt();
    let level = steepened / (steepened + 0.534);
    let per_peak = peak.recip();
    let palest = (rgb[0].min(rgb[1]).min(rgb[2]) * per_peak).sqrt();
    let gap = (palest * RICHNESS + 1.0) * (-(level.square() * level).square() * level + 1.0);
    for channel in &mut rgb {
        *channel = (((*channel * per_peak).sqrt() - 1.0) * gap + 1.0).square() * level;
    }
    rgb
}

/// The whole numbers up to `most` for a color, dithered if its place in the picture is given.
#[inline]
pub fn quantize(color: Display, most: u16, place: Option<[usize; 2]>) -> [u16; 3] {
    let threshold = place.map_or(0.5, threshold);
    color.0.map(|channel| math::cell(channel * f32::from(most) + threshold) as u16)
}

/// A dither threshold between 0 and 1. It follows Roberts' R2 sequence, which is even at every
/// scale and has no visible grid.
#[inline]
pub fn threshold([col, row]: [usize; 2]) -> f32 {
    let turn = (col as u32)
        .wrapping_mul(3_242_174_889)
        .wrapping_add((row as u32).wrapping_mul(2_447_445_414));
    0.01 + 0.98 * (turn >> 8) as i32 as f32 / (1 << 24) as f32
}
