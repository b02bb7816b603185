//! Blackbody colors through the CIE 1931 observer, and what a shift of frequency does to light.
//!
//! I_ν/ν³ is the same for every observer, so a blackbody at T is seen as a blackbody at gT. That one
//! replacement holds both the change of color and the beaming.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::color::Linear;
use crate::kernel::{Bundle, Index, LookupTable, Real, Vector, inlined, math};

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
const TEXEL_KELVIN: f64 = 6500.0;
/// A blackbody's blue is well above 0 from this temperature on.
const MIN_TINT_KELVIN: f64 = 2500.0;
/// The most that compression adds to the logarithm of a luminance. Gas too cold to be seen must stay so under a
/// blueshift.
const MAX_LN_COMPRESSION_GAIN: f64 = 3.0;

/// The logarithm of 10²⁰, the greatest ratio of two luminances.
const MAX_LN_RATIO: f64 = 46.0;

/// Planck's second radiation constant hc/k, in nanometer kelvins.
const HC_OVER_K: f64 = 1.438_776_877e7;

/// The table is indexed by a temperature's bits as an `f32`, which grow about as its logarithm does. Of the mantissa's 23
/// bits the last 17 are dropped, and give the part of the way to the next entry. That leaves 64 entries to an octave.
const MIN_TABLE_KELVIN: f32 = 64.0;
const FRACTION_BITS: u32 = 17;
const TABLE_INTERVALS: u32 = 25 * 64;

/// Colors of luminance 1, with the logarithm of the true luminance in place of alpha.
static BLACKBODY_TABLE: LazyLock<LookupTable<[f32; 4]>> = LazyLock::new(|| {
    // Each row is a wavelength in nanometers, and its x̄, ȳ and z̄. A blackbody is smooth, so every fifth is enough.
    let rows = include_str!("../data/cie-1931.csv").lines().skip(1).step_by(5);
    let observer: Vec<Vec<f64>> =
        rows.map(|row| row.split(',').filter_map(|cell| cell.parse().ok()).collect()).collect();
    let entry = |index: u32| {
        let kelvin =
            f64::from(f32::from_bits(MIN_TABLE_KELVIN.to_bits() + (index << FRACTION_BITS)));
        let mut xyz = [0.0; 3];
        for row in &observer {
            let radiance =
                (row[0] / 555.0).powi(-5) / ((HC_OVER_K / (row[0] * kelvin)).exp() - 1.0);
            xyz.iter_mut().zip(&row[1..]).for_each(|(sum, response)| *sum += radiance * response);
        }
        Linear::from_xyz(xyz.map(|value| value / xyz[1])).with_alpha(xyz[1].ln() as f32).0
    };
    Vec::from_iter((0..=TABLE_INTERVALS).map(entry)).into()
});

/// A blackbody on each lane.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BlackbodyLanes<V> {
    /// At a luminance of 1.
    pub color: Vector<V>,
    ln_luminance: V,
}

impl<V: Real> BlackbodyLanes<V> {
    #[inline(always)]
    pub fn new(kelvin: V) -> Self {
        let hottest =
            f32::from_bits(MIN_TABLE_KELVIN.to_bits() + (TABLE_INTERVALS << FRACTION_BITS) - 1);
        let bits = kelvin.clamped(MIN_TABLE_KELVIN.into(), hottest.into()).to_bits();
        let bits = bits + MIN_TABLE_KELVIN.to_bits().wrapping_neg();
        let fraction =
            V::from_int(bits & ((1 << FRACTION_BITS) - 1)) * (1.0 / f64::from(1 << FRACTION_BITS));
        let (table, entry) = (&*BLACKBODY_TABLE, V::from_int(bits >> FRACTION_BITS));
        let Vector([red, green, blue, ln_luminance]) =
            Index(entry).gather_vec4(table).mix(Index(entry + 1.0).gather_vec4(table), fraction);
        Self { color: Vector([red, green, blue]), ln_luminance }
    }

    /// One from the host, on lanes like these.
    #[inline(always)]
    pub fn splat(lanes: V, Blackbody(one): Blackbody) -> Self {
        Self {
            color: Vector::splat(lanes, one.color.0),
            ln_luminance: lanes.splat(one.ln_luminance),
        }
    }

    /// Its luminance over another's. The ratio stops at 10²⁰, so that sums of light stay finite.
    #[inline(always)]
    pub fn luminance_over(self, other: Self) -> V {
        math::exp((self.ln_luminance - other.ln_luminance).at_most(MAX_LN_RATIO))
    }
}

/// The light of a blackbody.
///
/// ```
/// use kerr_render::shade::Blackbody;
///
/// let [red, green, blue, _] = Blackbody::new(3000.0).color().0;
/// assert!(red > green && green > blue);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Blackbody(BlackbodyLanes<f64>);

impl Blackbody {
    /// The blackbody at this temperature.
    pub fn new(kelvin: f32) -> Self {
        Self(BlackbodyLanes::new(kelvin.into()))
    }

    /// Its color, at a luminance of 1.
    pub fn color(self) -> Linear {
        let [red, green, blue] = self.0.color.0.map(|channel| channel as f32);
        Linear::rgb(red, green, blue)
    }

    /// Its luminance over another's. The ratio stops at 10²⁰, so that sums of light stay finite.
    pub fn luminance_over(self, other: Self) -> f32 {
        self.0.luminance_over(other.0) as f32
    }
}

/// How a picture shows the shifts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ShiftModel {
    pub shown: Shifts,
    /// Each shift is raised to this power.
    strength: f64,
}

impl ShiftModel {
    pub fn new(shown: Shifts, strength: f64) -> Self {
        Self { shown: if strength == 0.0 { Shifts::None } else { shown }, strength }
    }

    /// As much of the shift g as is shown, if any is.
    #[inline(always)]
    pub fn effective_shift<V: Real>(self, g: V) -> V {
        if self.strength == 1.0 {
            g
        } else {
            math::exp(math::ln(g.at_least(1e-30)) * self.strength)
        }
    }

    /// A blackbody as it is seen under the shift g, in units of the luminance of `unit`.
    #[inline(always)]
    pub fn blackbody<V: Real>(self, kelvin: V, g: V, unit: BlackbodyLanes<V>) -> Vector<V> {
        self.compressed_blackbody(kelvin, g, unit, 1.0)
    }

    /// The same, if its luminance before the shift is raised to a `power`. One under 1 compresses the range of a disk's
    /// brightness, and leaves its colors and its beaming as they are.
    #[inline(always)]
    pub fn compressed_blackbody<V: Real>(
        self,
        kelvin: V,
        g: V,
        unit: BlackbodyLanes<V>,
        power: f64,
    ) -> Vector<V> {
        let seen = BlackbodyLanes::new(if self.shown == Shifts::None {
            kelvin
        } else {
            self.effective_shift(g) * kelvin
        });
        let needs_own = self.shown == Shifts::Color || self.shown == Shifts::All && power != 1.0;
        let own = if needs_own { BlackbodyLanes::new(kelvin) } else { seen }.ln_luminance;
        let lifted = ((own - unit.ln_luminance) * (power - 1.0)).at_most(MAX_LN_COMPRESSION_GAIN);
        let ln_luminance =
            lifted + if self.shown == Shifts::Color { own } else { seen.ln_luminance };
        seen.color * BlackbodyLanes { ln_luminance, ..seen }.luminance_over(unit)
    }
}

/// The shift of light that is known only as RGB.
#[derive(Clone, Copy)]
pub(crate) struct RgbShift {
    model: ShiftModel,
    kelvin: f64,
    white: Blackbody,
    inverse_white: [f64; 3],
}

impl RgbShift {
    pub fn new(shifter: ShiftModel) -> Self {
        Self::at_temperature(TEXEL_KELVIN, shifter)
    }

    /// That of light which came from a blackbody. One that is too cold to have all three channels is taken to be warmer.
    pub fn at_temperature(kelvin: f64, model: ShiftModel) -> Self {
        let kelvin = kelvin.max(MIN_TINT_KELVIN);
        let white = Blackbody::new(kelvin as f32);
        Self { model, kelvin, white, inverse_white: white.0.color.0.map(f64::recip) }
    }

    /// The factor on its luminance, from one shift to another that is close to it.
    #[inline(always)]
    pub fn luminance_ratio<V: Real>(&self, g: V, from: f64) -> V {
        let before = Blackbody(BlackbodyLanes::new(self.model.effective_shift(from) * self.kelvin));
        BlackbodyLanes::new(self.model.effective_shift(g) * self.kelvin)
            .luminance_over(BlackbodyLanes::splat(g, before))
    }

    /// The factor on each channel under the shift g.
    #[inline(always)]
    pub fn factor<V: Real>(&self, g: V) -> Vector<V> {
        if self.model.shown == Shifts::None {
            return Vector::filled(g.one());
        }
        let seen =
            self.model.blackbody(g.splat(self.kelvin), g, BlackbodyLanes::splat(g, self.white));
        (seen * Vector::splat(g, self.inverse_white))
            .map_each(inlined!(|channel: V| channel.at_least(0.0)))
    }
}
