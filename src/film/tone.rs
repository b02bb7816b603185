//! Grading: from exposed linear light to display values, by saturation, a tone map, the display's transfer function and
//! any color lookup table (LUT).
//!
//! The tone maps are our own, and their numbers are chosen by eye. The compute kernel here handles one item per SIMD
//! lane: see [`crate::kernel`]. `map_each` maps an array, and `inlined!` forces a closure inline.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::color::{Display, Linear, REC2020_FROM_RGB, luminance, pq_from_nits, srgb_from_linear};
use crate::kernel::{Bundle as _, Item, Kernel, Number, Real, Vector, inlined, math};
use crate::lut::Lut;

/// Bright colors gain green until they have as much as gold does: this fraction of the way from the lesser of red and
/// blue to the greater.
const GOLD: f64 = 0.58;
/// The brightness at which a fully saturated color has gained half of its missing green.
const PURE_ONSET: f64 = 7.0;
/// The brightness at which a pale color has gained half of its missing green.
const PALE_ONSET: f64 = 0.4;
/// The greatest fraction of green's excess that spills into a dimmer red or blue.
const SPILL: f64 = 0.12;
/// The factor on saturation before the curve, which then raises the saturation again.
const INSET: f64 = 0.9;
/// The factor in the curve that keeps middle gray where it is.
const SHOULDER: f64 = 6.38;
/// The value of its greatest channel at which the hue-preserving tone map has taken a color halfway to white.
const HALF_WHITE: f64 = 2.7;

/// How light is fitted to a display.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ToneMap {
    /// A long shoulder, on which warm colors run through gold to white, as on film.
    Filmic,
    /// The same shoulder, on which every color keeps its hue, and only the brightest light pales to white.
    HuePreserving,
    /// Each channel is clipped at 1.
    None,
}

impl ToneMap {
    /// Tone-maps linear light and encodes it as sRGB, with no other grading.
    ///
    /// ```
    /// use kerr_render::{color::Linear, film::ToneMap};
    ///
    /// let shown = ToneMap::Filmic.apply(&[Linear::rgb(1.0, 0.5, 0.1) * 1000.0]);
    /// assert!(shown[0].0.iter().all(|&channel| channel > 0.99)); // bright orange goes to white
    /// ```
    pub fn apply(self, light: &[Linear]) -> Vec<Display> {
        Grade { saturation: 1.0, tone_map: self, lut: None, nits: None }.apply(light)
    }

    /// Compresses linear light toward the range from 0 to 1. The result is still linear, and is not yet clipped.
    #[inline(always)]
    fn compress<V: Number>(self, rgb: [V; 3]) -> [V; 3] {
        match self {
            Self::Filmic => filmic(rgb),
            Self::HuePreserving => hue_preserving(rgb),
            Self::None => rgb,
        }
    }
}

/// The steps from exposed linear light to display values: saturation, the tone map and any LUT, in that order.
#[derive(Clone, Debug)]
pub struct Grade {
    pub(super) saturation: f64,
    pub(super) tone_map: ToneMap,
    pub(super) lut: Option<Arc<Lut>>,
    /// For an HDR display: the nits at which a luminance of 1 is shown, and the display's peak.
    pub(super) nits: Option<[f64; 2]>,
}

impl Grade {
    /// Grades pixels of linear light to display values.
    pub fn apply(&self, light: &[Linear]) -> Vec<Display> {
        let mut colors = vec![[0.0; 4]; light.len()];
        ApplyGrade { grade: self, light, colors: &mut colors }.launch(light.len());
        colors.into_iter().map(|[red, green, blue, _]| Display([red, green, blue])).collect()
    }

    /// This grade for HDR10: Rec. 2020 primaries and the PQ curve. The LUT is dropped, since it is made for sRGB.
    pub(crate) fn for_hdr(&self, white_nits: f64, peak_nits: f64) -> Self {
        Self { lut: None, nits: Some([white_nits, peak_nits]), ..self.clone() }
    }

    /// Grades one pixel per lane, to three display values from 0 to 1.
    #[inline(always)]
    pub(super) fn apply_lanes<V: Real>(
        &self,
        Vector([red, green, blue, _]): Vector<V, 4>,
    ) -> [V; 3] {
        let has_curve = self.tone_map != ToneMap::None;
        // Negative channels are colors outside sRGB's gamut. An HDR display can show them, but the tone curve cannot
        // take them.
        let min_channel = if self.nits.is_some() && !has_curve { -1e12 } else { 0.0 };
        let mut rgb =
            [red, green, blue].map_each(inlined!(|channel: V| channel.clamped(min_channel, 1e12)));
        let is_filmic = self.tone_map == ToneMap::Filmic;
        let saturation = if is_filmic { self.saturation * INSET } else { self.saturation };
        if saturation != 1.0 {
            let saturated = [luminance(Vector(rgb)); 3].mix(rgb, red.splat(saturation));
            rgb = saturated.map_each(inlined!(|channel: V| channel.at_least(min_channel)));
        }
        if let Some([white, peak]) = self.nits {
            // The curve begins as the power 1.5, so this scaling keeps the shadows as they are and lifts only the
            // shoulder.
            let headroom = peak / white;
            if has_curve {
                let compressed =
                    self.tone_map.compress(rgb.scaled(red.splat(headroom.powf(-1.0 / 1.5))));
                rgb = compressed.scaled(red.splat(headroom));
            }
            return math::transform(&REC2020_FROM_RGB, rgb)
                .map_each(inlined!(|channel: V| pq_from_nits((channel * white).at_most(peak))));
        }
        let encoded = self
            .tone_map
            .compress(rgb)
            .map_each(inlined!(|channel: V| srgb_from_linear(channel.at_most(1.0))));
        match &self.lut {
            Some(lut) => lut.apply(encoded),
            None => encoded,
        }
    }
}

/// The kernel of [`Grade::apply`], with one item per pixel.
struct ApplyGrade<'a> {
    grade: &'a Grade,
    light: &'a [Linear],
    colors: &'a mut [[f32; 4]],
}

impl Kernel for ApplyGrade<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let [red, green, blue] =
            self.grade.apply_lanes(item.load_vec4(Linear::as_vec4s(self.light)));
        item.store_vec4(self.colors, Vector([red, green, blue, item.zero]));
    }
}

/// The filmic tone map, in linear light. Each channel follows the S-curve. Bright light also spills into the
/// neighboring channel, as between photographic film's layers. So red turns gold before white, and never pink.
#[inline(always)]
fn filmic<V: Number>([red, green, blue]: [V; 3]) -> [V; 3] {
    let (lesser, greater) = (red.min(blue), red.max(blue));
    let (chroma, peak) = (greater - lesser, greater.max(green) + 1e-9);
    let purity = chroma / peak;
    let spill = peak
        / (peak + (purity * purity * purity).square() * (PURE_ONSET - PALE_ONSET) + PALE_ONSET);
    let green = (chroma * GOLD + lesser - green).at_least(0.0).mul_add(spill, green);
    let with_spill =
        inlined!(|channel: V| (green - channel).at_least(0.0).mul_add(spill * SPILL, channel));
    [with_spill(red), green, with_spill(blue)].map_each(inlined!(|light: V| s_curve(light)))
}

/// The hue-preserving tone map, in linear light. The greatest channel follows the S-curve, and the others keep their
/// ratios to it until the light is bright enough to pale. They are mixed with white as square roots, which are close to
/// sRGB's codes, so the hue that a color picker shows stays as it is.
#[inline(always)]
fn hue_preserving<V: Number>(rgb: [V; 3]) -> [V; 3] {
    let peak = rgb[0].max(rgb[1]).max(rgb[2]) + 1e-9;
    // The fourth power keeps the body of a disk saturated, and whitens only its hottest filaments.
    let overexposure = (peak * HALF_WHITE.recip()).at_most(1e3).square().square();
    let whiteness = overexposure / (overexposure + 1.0);
    let (inverse_peak, shown_peak) = (peak.recip(), s_curve(peak));
    rgb.map_each(inlined!(|channel: V| {
        let root = (channel * inverse_peak).sqrt();
        (-root + 1.0).mul_add(whiteness, root).square() * shown_peak
    }))
}

/// The tone curve. It begins as the power 1.5, keeps middle gray, and never quite reaches 1.
#[inline(always)]
fn s_curve<V: Number>(light: V) -> V {
    // 1 − 1/√(1 + x), in a form that has no cancellation at small x.
    let x = light * light.sqrt() * SHOULDER;
    x / ((x + 1.0).sqrt() + x + 1.0)
}
