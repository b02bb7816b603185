//! From light to what a display can show: saturation, the tone map, and any LUT.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::color::{Display, Linear, REC2020_FROM_RGB, luminance, pq_from_nits, srgb_from_linear};
use crate::kernel::{Bundle, Item, Kernel, Number, Real, Vector, inlined, math};
use crate::lut::Lut;

/// Bright colors get at least as much green as gold has, which is this part of the way from its blue to its red.
const GOLD: f64 = 0.58;
/// The light at which half of the missing green has been added: for a pure color, and for a pale one.
const PURE_ONSET: f64 = 7.0;
const PALE_ONSET: f64 = 0.4;
/// The most of a bright green that spills into a dimmer channel.
const SPILL: f64 = 0.12;
/// The part of its saturation that a color has before the curve, which then deepens it again.
const INSET: f64 = 0.9;
/// The factor in the curve that keeps middle gray where it is.
const SHOULDER: f64 = 6.38;

/// How light is fitted to a display.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ToneMap {
    /// A long shoulder, on which warm colors run through gold to white, as on film.
    Filmic,
    /// Each channel is clipped at 1.
    None,
}

impl ToneMap {
    /// The colors that a display shows for a row of light, with nothing else done to them.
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
}

/// All that is done to light for a display, in this order.
#[derive(Clone, Debug)]
pub struct Grade {
    pub(super) saturation: f64,
    pub(super) tone_map: ToneMap,
    pub(super) lut: Option<Arc<Lut>>,
    /// For an HDR display: those of a light of 1, and the most.
    pub(super) nits: Option<[f64; 2]>,
}

impl Grade {
    /// The colors that a display shows for a row of light.
    pub fn apply(&self, light: &[Linear]) -> Vec<Display> {
        let mut colors = vec![[0.0; 4]; light.len()];
        ApplyGrade { grade: self, light, colors: &mut colors }.launch(light.len());
        colors.into_iter().map(|[red, green, blue, _]| Display([red, green, blue])).collect()
    }

    /// The same for HDR10, which no LUT for sRGB suits.
    pub(crate) fn for_hdr(&self, white_nits: f64, peak_nits: f64) -> Self {
        Self { lut: None, nits: Some([white_nits, peak_nits]), ..self.clone() }
    }

    /// The same for each lane.
    #[inline(always)]
    pub(super) fn apply_lanes<V: Real>(
        &self,
        Vector([red, green, blue, _]): Vector<V, 4>,
    ) -> [V; 3] {
        let is_filmic = self.tone_map == ToneMap::Filmic;
        // An HDR display has colors that sRGB does not, but the curve cannot take them.
        let least = if self.nits.is_some() && !is_filmic { -1e12 } else { 0.0 };
        let mut rgb =
            [red, green, blue].map_each(inlined!(|channel: V| channel.clamped(least, 1e12)));
        let saturation = if is_filmic { self.saturation * INSET } else { self.saturation };
        if saturation != 1.0 {
            let saturated = [luminance(Vector(rgb)); 3].mix(rgb, red.splat(saturation));
            rgb = saturated.map_each(inlined!(|channel: V| channel.at_least(least)));
        }
        if let Some([white, peak]) = self.nits {
            // The curve begins as the power 1.5, so this keeps the shadows as they are and lifts only the shoulder.
            let room = peak / white;
            if is_filmic {
                rgb = filmic(rgb.scaled(red.splat(room.powf(-1.0 / 1.5)))).scaled(red.splat(room));
            }
            return math::transform(&REC2020_FROM_RGB, rgb)
                .map_each(inlined!(|channel: V| pq_from_nits((channel * white).at_most(peak))));
        }
        if is_filmic {
            rgb = filmic(rgb);
        }
        let shown = rgb.map_each(inlined!(|channel: V| srgb_from_linear(channel.at_most(1.0))));
        match &self.lut {
            Some(lut) => lut.apply(shown),
            None => shown,
        }
    }
}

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

/// Each channel follows an S-curve that never quite reaches 1. Bright light also spills into the neighboring
/// channel, as it does between a film's layers. So red turns gold before it turns white, and is never pink.
#[inline(always)]
fn filmic<V: Number>([red, green, blue]: [V; 3]) -> [V; 3] {
    let (least, most) = (red.min(blue), red.max(blue));
    let (gap, peak) = (most - least, most.max(green) + 1e-9);
    let purity = gap / peak;
    let spill = peak
        / (peak + (purity * purity * purity).square() * (PURE_ONSET - PALE_ONSET) + PALE_ONSET);
    let green = (gap * GOLD + least - green).at_least(0.0).mul_add(spill, green);
    let filled =
        inlined!(|channel: V| (green - channel).at_least(0.0).mul_add(spill * SPILL, channel));
    [filled(red), green, filled(blue)].map_each(inlined!(|light: V| {
        // 1 − 1/√(1 + x), in a form that keeps the digits of a small x.
        let x = light * light.sqrt() * SHOULDER;
        x / ((x + 1.0).sqrt() + x + 1.0)
    }))
}
