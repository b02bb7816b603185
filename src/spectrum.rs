//! Blackbody colors through the CIE 1931 standard observer, and the effect of a frequency shift on color and
//! brightness.
//!
//! The *shift* g is the observed frequency over the emitted one, Doppler and gravitational together. I_ν/ν³ is the same
//! for every observer, so a blackbody at T is seen as a blackbody at gT. That one substitution gives both the change of
//! color and the relativistic beaming. Colors are linear sRGB. The functions that are generic over `V` serve [compute
//! kernels](crate::kernel), with one value per SIMD lane. `splat` broadcasts a number to all lanes. `map_each` maps
//! each component, and `inlined!` forces a closure inline.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::color::Linear;
use crate::kernel::{Bundle as _, Index, LookupTable, Real, Vector, inlined, math};

/// Which effects of the Doppler and gravitational shifts are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Shifts {
    /// Color and brightness, as they really are.
    All,
    /// Color, with no change of brightness.
    Color,
    // "The film" is the movie Interstellar.
    /// Neither, as in the film.
    None,
}

/// An RGB texel has no spectrum, so it is shifted as if it were a tinted blackbody of this temperature.
const TEXEL_KELVIN: f64 = 6500.0;
/// The coldest blackbody that [`RgbShift`] tints. It divides by the color, whose blue is well above 0 from here on.
const MIN_TINT_KELVIN: f64 = 2500.0;
/// The most that [range compression](ShiftModel::compressed_blackbody) adds to the natural logarithm of a luminance.
/// Gas that is too cold to be seen must stay so under a blueshift.
const MAX_LN_COMPRESSION_GAIN: f64 = 3.0;

/// ln 10²⁰: the limit on the ratio of two luminances.
const MAX_LN_RATIO: f64 = 46.0;

/// Planck's second radiation constant hc/k, in nanometer kelvins.
const HC_OVER_K: f64 = 1.438_776_877e7;

/// The temperature of the first entry in [`BLACKBODY_TABLE`].
const MIN_TABLE_KELVIN: f32 = 64.0;
/// The low bits of a temperature's 23-bit mantissa, which interpolate between entries. That leaves 64 entries to an
/// octave.
const FRACTION_BITS: u32 = 17;
/// The table spans 25 octaves of temperature.
const TABLE_INTERVALS: u32 = 25 * 64;

/// Blackbody colors at a luminance of 1, each with the natural logarithm of its true luminance, in arbitrary units, in
/// place of alpha. The index is the high bits of the temperature as an `f32`, which are nearly its logarithm.
static BLACKBODY_TABLE: LazyLock<LookupTable<[f32; 4]>> = LazyLock::new(|| {
    // Each row is a wavelength in nanometers, and the color matching functions x̄, ȳ and z̄ there. A blackbody's
    // spectrum is smooth, so every fifth row is enough.
    let rows = include_str!("../data/cie-1931.csv").lines().skip(1).step_by(5);
    let observer: Vec<Vec<f64>> =
        rows.map(|row| row.split(',').filter_map(|cell| cell.parse().ok()).collect()).collect();
    let entry = |index: u32| {
        let kelvin =
            f64::from(f32::from_bits(MIN_TABLE_KELVIN.to_bits() + (index << FRACTION_BITS)));
        let mut xyz = [0.0; 3];
        for row in &observer {
            // Planck's law, up to a constant factor.
            let radiance =
                (row[0] / 555.0).powi(-5) / ((HC_OVER_K / (row[0] * kelvin)).exp() - 1.0);
            xyz.iter_mut().zip(&row[1..]).for_each(|(sum, response)| *sum += radiance * response);
        }
        Linear::from_xyz(xyz.map(|value| value / xyz[1])).with_alpha(xyz[1].ln() as f32).0
    };
    Vec::from_iter((0..=TABLE_INTERVALS).map(entry)).into()
});

/// The color and the luminance of a blackbody, for each SIMD lane.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BlackbodyLanes<V> {
    /// The color, normalized to a luminance of 1.
    pub color: Vector<V>,
    /// The natural logarithm of the luminance, in arbitrary units.
    ln_luminance: V,
}

impl<V: Real> BlackbodyLanes<V> {
    /// Interpolates the table. The temperature is clamped to its range, from 64 K to about 2 × 10⁹ K.
    #[inline(always)]
    pub fn new(kelvin: V) -> Self {
        let hottest =
            f32::from_bits(MIN_TABLE_KELVIN.to_bits() + (TABLE_INTERVALS << FRACTION_BITS) - 1);
        let bits = kelvin.clamped(MIN_TABLE_KELVIN.into(), hottest.into()).to_bits();
        // Integer lanes have no subtraction, so add the negative.
        let bits = bits + MIN_TABLE_KELVIN.to_bits().wrapping_neg();
        let fraction =
            V::from_int(bits & ((1 << FRACTION_BITS) - 1)) * (1.0 / f64::from(1 << FRACTION_BITS));
        let (table, entry) = (&*BLACKBODY_TABLE, V::from_int(bits >> FRACTION_BITS));
        let Vector([red, green, blue, ln_luminance]) =
            Index(entry).gather_vec4(table).mix(Index(entry + 1.0).gather_vec4(table), fraction);
        Self { color: Vector([red, green, blue]), ln_luminance }
    }

    /// Broadcasts a blackbody from ordinary, scalar code to every lane. `lanes` is any value of the number type.
    #[inline(always)]
    pub fn splat(lanes: V, Blackbody(blackbody): Blackbody) -> Self {
        Self {
            color: Vector::splat(lanes, blackbody.color.0),
            ln_luminance: lanes.splat(blackbody.ln_luminance),
        }
    }

    /// The ratio of this luminance to `other`'s. It is limited to 10²⁰, so that sums of radiance stay finite.
    #[inline(always)]
    pub fn luminance_over(self, other: Self) -> V {
        math::exp((self.ln_luminance - other.ln_luminance).at_most(MAX_LN_RATIO))
    }
}

/// The color and the luminance of a blackbody.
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
    /// The blackbody at this temperature, in kelvins.
    pub fn new(kelvin: f32) -> Self {
        Self(BlackbodyLanes::new(kelvin.into()))
    }

    /// The color, normalized to a luminance of 1.
    pub fn color(self) -> Linear {
        let [red, green, blue] = self.0.color.0.map(|channel| channel as f32);
        Linear::rgb(red, green, blue)
    }

    /// The ratio of this luminance to `other`'s. It is limited to 10²⁰, so that sums of radiance stay finite.
    pub fn luminance_over(self, other: Self) -> f32 {
        self.0.luminance_over(other.0) as f32
    }
}

/// The artistic controls on the frequency shift: which of its effects a picture shows, and how strongly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ShiftModel {
    pub shown: Shifts,
    /// The exponent that each shift is raised to: 1 is physical, and 0 is no shift.
    strength: f64,
}

impl ShiftModel {
    pub fn new(shown: Shifts, strength: f64) -> Self {
        Self { shown: if strength == 0.0 { Shifts::None } else { shown }, strength }
    }

    /// The shift g raised to the model's strength. This does not look at `shown`.
    #[inline(always)]
    pub fn effective_shift<V: Real>(self, g: V) -> V {
        if self.strength == 1.0 {
            g
        } else {
            math::exp(math::ln(g.at_least(1e-30)) * self.strength)
        }
    }

    /// The observed RGB radiance of a blackbody under the shift g, in units of the luminance of `unit`.
    #[inline(always)]
    pub fn blackbody<V: Real>(self, kelvin: V, g: V, unit: BlackbodyLanes<V>) -> Vector<V> {
        self.compressed_blackbody(kelvin, g, unit, 1.0)
    }

    /// Like [`Self::blackbody`], with the emitted luminance (in units of `unit`) raised to a `power`. A power under 1
    /// compresses the range of an accretion disk's brightness, and leaves its colors and its beaming as they are.
    #[inline(always)]
    pub fn compressed_blackbody<V: Real>(
        self,
        kelvin: V,
        g: V,
        unit: BlackbodyLanes<V>,
        power: f64,
    ) -> Vector<V> {
        let observed = BlackbodyLanes::new(if self.shown == Shifts::None {
            kelvin
        } else {
            self.effective_shift(g) * kelvin
        });
        let needs_emitted =
            self.shown == Shifts::Color || self.shown == Shifts::All && power != 1.0;
        let ln_emitted =
            if needs_emitted { BlackbodyLanes::new(kelvin) } else { observed }.ln_luminance;
        let ln_gain =
            ((ln_emitted - unit.ln_luminance) * (power - 1.0)).at_most(MAX_LN_COMPRESSION_GAIN);
        let ln_luminance =
            ln_gain + if self.shown == Shifts::Color { ln_emitted } else { observed.ln_luminance };
        observed.color * BlackbodyLanes { ln_luminance, ..observed }.luminance_over(unit)
    }
}

/// Shifts light that is known only as RGB, such as a texel. Each channel is scaled as that channel of a reference
/// blackbody is, which is an approximation of our own.
#[derive(Clone, Copy)]
pub(crate) struct RgbShift {
    model: ShiftModel,
    /// The temperature of the reference blackbody.
    kelvin: f64,
    /// The reference blackbody, unshifted.
    white: Blackbody,
    /// The reciprocal of each channel of its color.
    inverse_white: [f64; 3],
}

impl RgbShift {
    /// The shift for a texel, whose reference is at [`TEXEL_KELVIN`].
    pub fn new(model: ShiftModel) -> Self {
        Self::at_temperature(TEXEL_KELVIN, model)
    }

    /// The shift for light that came from a blackbody of this temperature. One below [`MIN_TINT_KELVIN`] is taken to be
    /// that warm.
    pub fn at_temperature(kelvin: f64, model: ShiftModel) -> Self {
        let kelvin = kelvin.max(MIN_TINT_KELVIN);
        let white = Blackbody::new(kelvin as f32);
        Self { model, kelvin, white, inverse_white: white.0.color.0.map(f64::recip) }
    }

    /// The luminance under the shift g, over the luminance under a nearby shift `from`.
    #[inline(always)]
    pub fn luminance_ratio<V: Real>(&self, g: V, from: f64) -> V {
        let before = Blackbody(BlackbodyLanes::new(self.model.effective_shift(from) * self.kelvin));
        BlackbodyLanes::new(self.model.effective_shift(g) * self.kelvin)
            .luminance_over(BlackbodyLanes::splat(g, before))
    }

    /// The factor by which the shift g multiplies each channel.
    #[inline(always)]
    pub fn factor<V: Real>(&self, g: V) -> Vector<V> {
        if self.model.shown == Shifts::None {
            return Vector::filled(g.one());
        }
        let observed =
            self.model.blackbody(g.splat(self.kelvin), g, BlackbodyLanes::splat(g, self.white));
        (observed * Vector::splat(g, self.inverse_white))
            .map_each(inlined!(|channel: V| channel.at_least(0.0)))
    }
}
