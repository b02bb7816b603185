//! The light of a parcel of gas. Hot gas glows. Dust lies over it, reddens it and then hides it, and is itself
//! lit by the inner disk.
//!
//! Each formula has a term that restores the mean effect of the detail that a footprint has averaged away, so the
//! gas has about the same brightness at any distance.

use super::TemperatureTable;
use super::turbulence::TurbulenceSample;
use crate::color::Linear;
use crate::kernel::math::{self, smoothstep};
use crate::kernel::{Bundle, Index, Real, Vector, inlined, when};
use crate::matter::ShadingContext;
use crate::matter::disk::Disk;
use crate::spectrum::{Blackbody, BlackbodyLanes, RgbShift, ShiftModel};

/// The standard deviation of ln T, at a turbulence of 1. The light of very hot gas hardly follows its temperature, which
/// so varies up to this many times more.
const TEMPERATURE_SIGMA: f64 = 0.3;
const HOT_GAS_BOOST: f64 = 4.0;
/// Turbulent gas has a blackbody's luminance to this power, or all but its core would be black.
const LUMINANCE_EXPONENT: f64 = 0.7;
/// hc/λk at 555 nm. Luminance L rises as T to the power of about a, which is this over T.
const GREEN_KELVIN: f64 = 26_000.0;
/// With a ramp: the standard deviations of the place on it and of ln L, at a turbulence of 1.
const RAMP_POSITION_SIGMA: f64 = 0.1;
const RAMP_LUMINANCE_SIGMA: f64 = 0.9;

/// The dustiness rises by this many standard deviations from the inner edge to the outer, and by this many from no
/// dust to the most. It starts from this far below 0.
const DUST_RADIAL_RISE: f64 = 2.8;
const DUST_RANGE: f64 = 4.0;
const DUST_THRESHOLD: f64 = 3.8;
/// The gas is reddened from this much less dustiness than hides it, and both set in over this standard deviation.
const REDDENING_LEAD: f64 = 0.8;
const DUST_SOFTNESS: f64 = 0.2;
/// What thin dust lets through, and the part of that which thick dust does.
const THIN_DUST_TRANSMITTANCE: [f64; 3] = [0.42, 0.2, 0.08];
const THICK_DUST_FACTOR: f64 = 0.08;
/// The part of the inner disk's light that dust scatters beside it. That falls as r to minus this power.
const ALBEDO: [f64; 3] = [0.016, 0.012, 0.0088];
const SCATTERING_FALLOFF: f64 = 1.1;
/// The standard deviation of the logarithm of the light on a slope: in a volume, and where it must stand for shadows too.
const VOLUME_RELIEF: f64 = 0.55;
const FLAT_RELIEF: f64 = 0.9;

/// What a parcel in a volume knows that one in the plane does not.
#[derive(Clone, Copy)]
pub struct VolumeTerms<V> {
    pub dust_offset: DustOffset<V>,
    /// The factor on the inner disk's light, from shadows and from the angle of scattering.
    pub illumination: V,
}

/// How much dustier a parcel is for its height, over its footprint.
#[derive(Clone, Copy)]
pub struct DustOffset<V> {
    pub mean: V,
    pub variance: V,
}

impl<V: Real> VolumeTerms<V> {
    #[inline(always)]
    pub fn flat(zero: V) -> Self {
        Self { dust_offset: DustOffset { mean: zero, variance: zero }, illumination: zero.one() }
    }
}

pub struct GasShader {
    temperatures: TemperatureTable,
    /// Any ramp, with its last color twice.
    colors: Vec<Linear>,
    ln_inner: f64,
    inverse_ln_span: f64,
    ln_peak_radius: f64,
    peak_kelvin: f64,
    peak: Blackbody,
    /// The light of dust beside the inner disk.
    dust_color: [f64; 3],
    relief: f64,
    turbulence: f64,
    luminance_exponent: f64,
    /// The dustiness at the inner edge, and the most of the gas that dust covers.
    inner_dustiness: f64,
    max_dust_coverage: f64,
    shift_model: ShiftModel,
    /// The shift of the lamp's light, and of a ramp's.
    rgb_shift: RgbShift,
}

impl GasShader {
    pub fn new(disk: &Disk, stage: &ShadingContext, solidity: f64) -> Self {
        let Disk { gas, edges, .. } = disk;
        let (temperatures, peak) =
            (TemperatureTable::new(disk, stage.view.hole), Blackbody::new(gas.temperature as f32));
        let ramp_start = gas.colors.first().copied();
        Self {
            ln_peak_radius: ramp_start.map_or(temperatures.peak_radius, |_| edges.inner).ln(),
            temperatures,
            colors: gas.colors.iter().chain(gas.colors.last()).copied().collect(),
            ln_inner: edges.inner.ln(),
            inverse_ln_span: 1.0 / (edges.outer / edges.inner).ln(),
            peak_kelvin: gas.temperature,
            peak,
            dust_color: (ramp_start.unwrap_or(peak.color()).color() * Vector(ALBEDO)).0,
            relief: FLAT_RELIEF + (VOLUME_RELIEF - FLAT_RELIEF) * solidity,
            turbulence: gas.turbulence,
            luminance_exponent: 1.0 + (LUMINANCE_EXPONENT - 1.0) * gas.stylization(),
            inner_dustiness: DUST_RANGE * gas.dust - DUST_THRESHOLD,
            max_dust_coverage: (10.0 * gas.dust).min(1.0) * gas.stylization(),
            shift_model: stage.shift_model,
            rgb_shift: match ramp_start {
                Some(_) => RgbShift::new(stage.shift_model),
                None => RgbShift::at_temperature(gas.temperature, stage.shift_model),
            },
        }
    }

    /// The place from 0 on the inner edge to 1 on the outer.
    #[inline(always)]
    fn radial_fraction<V: Real>(&self, ln_r: V) -> V {
        ((ln_r - self.ln_inner) * self.inverse_ln_span).clamped(0.0, 1.0)
    }

    /// How much of the gas is reddened or hidden by dust, and how much is hidden.
    #[inline(always)]
    pub fn dust_coverage<V: Real>(
        &self,
        ln_r: V,
        weather: &TurbulenceSample<V>,
        loft: DustOffset<V>,
    ) -> [V; 2] {
        let dustiness = self.radial_fraction(ln_r) * DUST_RADIAL_RISE
            + self.inner_dustiness
            + weather.dust
            + loft.mean;
        // A smoothstep has about the variance of a Gaussian that is 0.22 as wide.
        let steepness = (weather.unresolved_detail + loft.variance + DUST_SOFTNESS * DUST_SOFTNESS)
            .sqrt()
            .recip()
            * 0.22;
        [dustiness + REDDENING_LEAD, dustiness].map_each(inlined!(|dustiness: V| {
            smoothstep(dustiness * steepness + 0.5) * self.max_dust_coverage
        }))
    }

    /// The light of a parcel under the shift g.
    #[inline(always)]
    pub fn radiance<V: Real>(
        &self,
        ln_r: V,
        weather: &TurbulenceSample<V>,
        around: VolumeTerms<V>,
        g: V,
        live: V::Mask,
    ) -> Vector<V> {
        let outward = self.radial_fraction(ln_r);
        let mut light = if self.colors.is_empty() {
            self.blackbody(outward, weather, g)
        } else {
            self.ramp(outward, weather, g)
        };
        if self.max_dust_coverage > 0.0 {
            let [reddened, hidden] = self.dust_coverage(ln_r, weather, around.dust_offset);
            when!(live & reddened.above(0.0) => [light] {
                let ember = Vector::splat(g, THIN_DUST_TRANSMITTANCE) * (reddened - hidden * (1.0 - THICK_DUST_FACTOR));
                let facing = math::exp(weather.slope * self.relief + (weather.unresolved_detail - 1.0) * (0.5 * self.relief.powi(2)));
                let through = light * (ember + Vector::filled(-reddened + 1.0));
                light = through.add_scaled(self.scattered(ln_r, g), hidden * facing * around.illumination);
            });
        }
        light
    }

    /// The light of dust that the inner disk shines on.
    #[inline(always)]
    pub fn scattered<V: Real>(&self, ln_r: V, g: V) -> Vector<V> {
        let nearness = math::approx_exp2(
            (ln_r - self.ln_peak_radius).at_least(0.0)
                * (-SCATTERING_FALLOFF * std::f64::consts::LOG2_E),
        );
        Vector::splat(g, self.dust_color) * self.rgb_shift.factor(g) * nearness
    }

    #[inline(always)]
    fn blackbody<V: Real>(&self, outward: V, weather: &TurbulenceSample<V>, g: V) -> Vector<V> {
        let mut kelvin = self.temperatures.at(outward) * self.peak_kelvin;
        if self.turbulence > 0.0 {
            let a = (kelvin.at_least(1.0).recip() * GREEN_KELVIN).at_most(12.0);
            let heat = ((a + 1.0).recip() * HOT_GAS_BOOST).at_least(1.0)
                * (TEMPERATURE_SIGMA * self.turbulence);
            // Hot filaments add more light than cool ones take away, by half the variance times L″/L′ in ln T.
            // That follows from Planck's law, with b for about a/(e^a − 1).
            let b = (a * 0.5 + 1.0).square().recip();
            let steepness = (a + b) * self.luminance_exponent + b - 1.0;
            let restored = steepness * (weather.unresolved_detail - 1.0) * heat.square() * 0.5;
            kelvin = kelvin * math::exp(weather.temperature.mul_add(heat, restored));
        }
        self.shift_model.compressed_blackbody(
            kelvin,
            g,
            BlackbodyLanes::splat(g, self.peak),
            self.luminance_exponent,
        )
    }

    /// Hot filaments take their colors from further in.
    #[inline(always)]
    fn ramp<V: Real>(&self, outward: V, weather: &TurbulenceSample<V>, g: V) -> Vector<V> {
        let (colors, heat) =
            (Linear::as_vec4s(&self.colors), RAMP_LUMINANCE_SIGMA * self.turbulence);
        let swayed = outward - weather.temperature * (RAMP_POSITION_SIGMA * self.turbulence);
        let place = swayed.clamped(0.0, 1.0) * (colors.len() - 2) as f64;
        let step = Index(place.floor());
        let Vector([red, green, blue, _]) =
            step.gather_vec4(colors).mix(step.gather_vec4(&colors[1..]), place - step.0);
        let brightness = math::exp(
            weather.temperature * heat + (weather.unresolved_detail - 1.0) * (0.5 * heat * heat),
        );
        Vector([red, green, blue]) * self.rgb_shift.factor(g) * brightness
    }
}
