//! From light to what a display can show.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::color::{Display, Linear, srgb_from_linear};
use crate::lanes::random::uniform;
use crate::lanes::{Bundle, Item, Kernel, Number, Real, Vector, inlined};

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
        let mut colors = vec![[0.0; 4]; light.len()];
        Show { tone_map: self, light, colors: &mut colors }.launch(light.len());
        colors.into_iter().map(|[red, green, blue, _]| Display([red, green, blue])).collect()
    }

    /// The same for each lane.
    #[inline(always)]
    fn show<V: Number>(self, Vector([red, green, blue, _]): Vector<V, 4>) -> [V; 3] {
        let mut rgb = [red, green, blue].each(inlined!(|channel: V| channel.within(0.0, 1e12)));
        if self == Self::Filmic {
            rgb = filmic(rgb);
        }
        rgb.each(inlined!(|channel: V| srgb_from_linear(channel.at_most(1.0))))
    }
}

struct Show<'a> {
    tone_map: ToneMap,
    light: &'a [Linear],
    colors: &'a mut [[f32; 4]],
}

impl Kernel for Show<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let [red, green, blue] = self.tone_map.show(item.load_four(Linear::fours(self.light)));
        item.store_four(self.colors, Vector([red, green, blue, item.zero]));
    }
}

/// How a row of light becomes sRGB codes.
#[derive(Clone, Copy)]
pub struct Encoding {
    pub tone_map: ToneMap,
    /// Whether a channel has two bytes, with the high one first, and not one.
    pub deep: bool,
    /// The place of the row's first pixel in the picture, if it is dithered.
    pub dither: Option<[usize; 2]>,
}

impl Encoding {
    pub fn write(self, light: &[Linear], bytes: &mut [u8]) {
        let [mut low, mut high] =
            [light.len(), if self.deep { light.len() } else { 0 }].map(|count| vec![0; count]);
        Encode { encoding: self, light, low: &mut low, high: &mut high }.launch(light.len());
        if self.deep {
            for (pixel, (low, high)) in
                bytes.as_chunks_mut().0.iter_mut().zip(low.into_iter().zip(high))
            {
                let ([r, g, b, _], [red, green, blue, _]) = (low.to_le_bytes(), high.to_le_bytes());
                *pixel = [red, r, green, g, blue, b];
            }
        } else {
            for (pixel, low) in bytes.as_chunks_mut::<3>().0.iter_mut().zip(low) {
                pixel.copy_from_slice(&low.to_le_bytes()[..3]);
            }
        }
    }
}

struct Encode<'a> {
    encoding: Encoding,
    light: &'a [Linear],
    /// For each pixel, the low bytes of its codes, and any high ones.
    low: &'a mut [u32],
    high: &'a mut [u32],
}

impl Kernel for Encode<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let Encoding { tone_map, deep, dither } = self.encoding;
        let color = tone_map.show(item.load_four(Linear::fours(self.light)));
        let offset = match dither {
            Some([left, top]) => threshold([item.index() + left as f64, item.zero + top as f64]),
            None => item.zero + 0.5,
        };
        let most = if deep { u16::MAX } else { u8::MAX.into() };
        let code = inlined!(|channel: usize| code(color[channel], most, offset).whole());
        let (red, green, blue) = (code(0), code(1), code(2));
        let bytes = inlined!(|shift: u32| (red >> shift) & 0xff
            | ((green >> shift) & 0xff) << 8
            | ((blue >> shift) & 0xff) << 16);
        item.store(self.low, bytes(0));
        if deep {
            item.store(self.high, bytes(8));
        }
    }
}

/// How much the steep middle of the curve deepens pale colors, as a film's does.
const RICHNESS: f64 = 0.75;

/// The brightest channel follows an S-curve that keeps middle gray. The gaps from it to the others
/// all change by one factor, which leaves the hue as it is, and they close on the shoulder. Gaps are
/// taken between square roots, where equal steps look equal: in linear light, orange would turn pink.
#[inline(always)]
fn filmic<V: Number>(mut rgb: [V; 3]) -> [V; 3] {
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

/// A channel as a number up to `most`, whose whole part is its code.
#[inline(always)]
fn code<V: Number>(channel: V, most: u16, threshold: V) -> V {
    (channel * f64::from(most) + threshold).within(0.0, most.into())
}

/// The 8-bit codes of a color.
#[cfg(feature = "terminal")]
#[inline]
pub fn quantize(color: Display) -> [u8; 3] {
    color.0.map(|channel| code(channel.into(), 255, 0.5) as u8)
}

/// The dither threshold at a pixel, between 0 and 1. It follows Roberts' R2 sequence, which is even at every
/// scale and has no visible grid.
#[inline(always)]
pub fn threshold<V: Real>([col, row]: [V; 2]) -> V {
    uniform::<V>(col.whole() * 3_242_174_889 + row.whole() * 2_447_445_414) * 0.98 + 0.01
}
