//! Blackbody colors through the CIE 1931 observer, and what a shift of frequency does to light.
//!
//! I_ν/ν³ is the same for every observer, so a blackbody at T is seen as a blackbody at gT. That one
//! replacement holds both the change of color and the beaming.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::color::Linear;

/// Which effects of the Doppler and gravitational shifts are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Shifts {
    /// Color and brightness, as they really are.
    All,
    /// Color, with no change of brightness.
    Color,
    /// Neither, as in the film.
    None,
}

/// An RGB texel has no spectrum, so it is shifted as a tinted blackbody of this temperature.
const TEXEL_KELVIN: f32 = 6500.0;

/// Planck's second radiation constant hc/k, in nanometer kelvins.
const HC_OVER_K: f64 = 1.438_776_877e7;

/// The table is indexed by a temperature's own bits: 64 entries to an octave, for 25 octaves.
const COLDEST: f32 = 64.0;
const DROPPED_BITS: u32 = 17;
const ENTRIES: u32 = 25 * 64;

/// Colors of luminance 1, with the logarithm of the true luminance in place of alpha.
static TABLE: LazyLock<Vec<Linear>> = LazyLock::new(|| {
    let rows = include_str!("../../data/cie-1931.csv").lines().skip(1).step_by(5);
    let observer: Vec<Vec<f64>> =
        rows.map(|row| row.split(',').filter_map(|cell| cell.parse().ok()).collect()).collect();
    let entry = |index: u32| {
        let kelvin = f64::from(f32::from_bits(COLDEST.to_bits() + (index << DROPPED_BITS)));
        let mut xyz = [0.0; 3];
        for row in &observer {
            let radiance =
                (row[0] / 555.0).powi(-5) / ((HC_OVER_K / (row[0] * kelvin)).exp() - 1.0);
            xyz.iter_mut().zip(&row[1..]).for_each(|(sum, response)| *sum += radiance * response);
        }
        Linear::from_xyz(xyz.map(|value| value / xyz[1])).with_alpha(xyz[1].ln() as f32)
    };
    (0..=ENTRIES).map(entry).collect()
});

/// The light of a blackbody.
///
/// ```
/// use kerr_render::shade::Blackbody;
///
/// let [red, green, blue, _] = Blackbody::new(3000.0).color().0;
/// assert!(red > green && green > blue);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Blackbody(Linear);

impl Blackbody {
    /// The blackbody at this temperature.
    #[inline(always)]
    pub fn new(kelvin: f32) -> Self {
        let bits =
            (kelvin.max(COLDEST).to_bits() - COLDEST.to_bits()).min((ENTRIES << DROPPED_BITS) - 1);
        let fraction = (bits & ((1 << DROPPED_BITS) - 1)) as f32 / (1 << DROPPED_BITS) as f32;
        let pair = &TABLE[(bits >> DROPPED_BITS) as usize..][..2];
        Self(pair[0].mix(pair[1], fraction))
    }

    /// Its color, at a luminance of 1.
    #[inline]
    pub fn color(self) -> Linear {
        self.0.with_alpha(1.0)
    }

    /// Its luminance over another's. The ratio stops at 10²⁰, so that sums of light stay finite.
    #[inline]
    pub fn luminance_over(self, other: Self) -> f32 {
        (self.0.alpha() - other.0.alpha()).clamp(-80.0, 46.0).exp()
    }
}

impl Shifts {
    /// A blackbody as it is seen under the shift g, in units of the luminance of `unit`.
    #[inline]
    pub(super) fn blackbody(self, kelvin: f32, g: f32, unit: Blackbody) -> Linear {
        let seen = Blackbody::new(if self == Self::None { kelvin } else { g * kelvin });
        let bright_as = if self == Self::Color { Blackbody::new(kelvin) } else { seen };
        seen.color() * bright_as.luminance_over(unit)
    }
}

/// The shift of light that is known only as RGB.
#[derive(Clone, Copy)]
pub(super) struct TexelShift {
    shifts: Shifts,
    white: Blackbody,
    per_white: Linear,
}

impl TexelShift {
    pub fn new(shifts: Shifts) -> Self {
        let white = Blackbody::new(TEXEL_KELVIN);
        Self { shifts, white, per_white: white.color().map(f32::recip) }
    }

    /// The factor on each channel under the shift g. Alpha is unchanged.
    #[inline]
    pub fn factor(self, g: f32) -> Linear {
        if self.shifts == Shifts::None {
            return Linear::WHITE;
        }
        let seen = self.shifts.blackbody(TEXEL_KELVIN, g, self.white) * self.per_white;
        seen.map(|channel| channel.max(0.0)).with_alpha(1.0)
    }
}
