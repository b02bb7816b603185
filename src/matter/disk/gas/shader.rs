//! The radiance of the disk's gas at a point, given the *turbulence* (fractal noise) there.
//!
//! Hot gas emits as a blackbody, or by a ramp of colors. Dust lies over it where a noisy *dustiness* is above 0: thin
//! dust reddens the gas and thick dust hides it. The dust also scatters the inner disk's light, and is shaded by the
//! slope of the density noise, as a bump map would be. Over a ramp the dust is gray, so that it keeps the ramp's hues.
//!
//! The shading is not linear in the noise. So each formula has a term in the noise's variance that keeps its mean the
//! same however much of that the *footprint* (a ray's Gaussian filter) removed, and the gas is about equally bright at
//! any level of detail. The noise's `dust`, `temperature` and `slope` have unit variance, of which
//! `unresolved_detail_variance` is that lost part.
//!
//! The *thin disk* is the gas as a flat surface, and a *volume* is the gas as clouds. The frequency shift g is observed
//! over emitted. The numbers are chosen by eye. This runs in a [compute kernel](crate::kernel): `V` is one float per
//! SIMD lane, and `live` masks the lanes in use. `when!` is a masked `if`, and `inlined!` inlines a closure.

use super::TemperatureTable;
use super::turbulence::TurbulenceSample;
use crate::color::{Linear, luminance};
use crate::kernel::math::{self, smoothstep};
use crate::kernel::{Bundle as _, Index, Real, Vector, inlined, when};
use crate::matter::ShadingContext;
use crate::matter::disk::Disk;
use crate::spectrum::{Blackbody, BlackbodyLanes, RgbShift, ShiftModel};

/// The standard deviation of ln T, when the setting `turbulence` is 1.
const TEMPERATURE_SIGMA: f64 = 0.3;
/// The luminance of very hot gas depends little on its temperature, so that is varied up to this many times more.
const HOT_GAS_BOOST: f64 = 4.0;
/// Turbulent gas has a blackbody's luminance to this power. Otherwise all but the disk's core would be black.
const LUMINANCE_EXPONENT: f64 = 0.7;
/// hc/λk at 555 nm, in kelvin. With a = this/T, the luminance L goes roughly as T to the power a.
const GREEN_KELVIN: f64 = 26_000.0;
/// With a ramp of colors: the standard deviation of the position on it, at a turbulence of 1.
const RAMP_POSITION_SIGMA: f64 = 0.1;
/// With a ramp of colors: the standard deviation of ln L, at a turbulence of 1.
const RAMP_LUMINANCE_SIGMA: f64 = 0.9;

/// The rise of the dustiness from the inner edge to the outer, in standard deviations of its noise.
const DUST_RADIAL_RISE: f64 = 2.8;
/// The rise of the dustiness as the setting `dust` goes from 0 to 1.
const DUST_RANGE: f64 = 4.0;
/// How far below 0 the dustiness is at the inner edge, at a `dust` of 0.
const DUST_THRESHOLD: f64 = 3.8;
/// The gas is reddened at this much less dustiness than hides it.
const REDDENING_LEAD: f64 = 0.8;
/// The least standard deviation of dustiness over which reddening and hiding set in.
const DUST_SOFTNESS: f64 = 0.2;
/// The RGB transmittance of thin dust.
const THIN_DUST_TRANSMITTANCE: [f64; 3] = [0.42, 0.2, 0.08];
/// The transmittance of thick dust, as a fraction of that of thin dust.
const THICK_DUST_FACTOR: f64 = 0.08;
/// The RGB fraction of the peak radiance that dust scatters next to the hottest radius.
const ALBEDO: [f64; 3] = [0.016, 0.012, 0.0088];
/// The scattered light falls as r to minus this power.
const SCATTERING_FALLOFF: f64 = 1.1;
/// The standard deviation of the logarithm of the slope shading, in a volume.
const VOLUME_RELIEF: f64 = 0.55;
/// The standard deviation of the logarithm of the slope shading on the thin disk, where it must stand for shadows too.
const FLAT_RELIEF: f64 = 0.9;

/// The inputs to shading that only a volume has.
#[derive(Clone, Copy)]
pub struct VolumeTerms<V> {
    pub dust_offset: DustOffset<V>,
    /// The factor on the light that dust scatters, from shadows and the phase function.
    pub illumination: V,
}

/// The dustiness that a point's height adds: its mean and its variance over the footprint.
#[derive(Clone, Copy)]
pub struct DustOffset<V> {
    pub mean: V,
    pub variance: V,
}

impl<V: Real> VolumeTerms<V> {
    /// The neutral terms, for the thin disk.
    #[inline(always)]
    pub fn flat(zero: V) -> Self {
        Self { dust_offset: DustOffset { mean: zero, variance: zero }, illumination: zero.one() }
    }
}

/// The shader of one disk's gas, for one frame.
pub struct GasShader {
    /// T/T_peak against radius.
    temperatures: TemperatureTable,
    /// The ramp of colors, with its last one twice for interpolation. It is empty for a blackbody.
    colors: Vec<Linear>,
    /// ln r at the inner edge.
    ln_inner: f64,
    /// One over the disk's span in ln r.
    inverse_ln_span: f64,
    /// ln r where the disk is hottest, or at the inner edge if it has a ramp.
    ln_peak_radius: f64,
    peak_kelvin: f64,
    /// The blackbody at the peak temperature, whose luminance is the unit.
    peak: Blackbody,
    /// The RGB transmittance of thin dust.
    dust_transmittance: [f64; 3],
    /// The radiance of lit dust at the hottest radius.
    dust_color: [f64; 3],
    /// The standard deviation of the logarithm of the slope shading.
    relief: f64,
    turbulence: f64,
    luminance_exponent: f64,
    /// The mean dustiness at the inner edge.
    inner_dustiness: f64,
    /// The greatest fraction of the gas that dust covers.
    max_dust_coverage: f64,
    /// Which effects of the frequency shift are shown, and how strongly.
    shift_model: ShiftModel,
    /// Turns g into an RGB factor, for scattered light and a ramp's colors.
    rgb_shift: RgbShift,
}

impl GasShader {
    /// The `volume_blend` runs from 0 for the thin disk to 1 for a full volume.
    pub fn new(disk: &Disk, context: &ShadingContext, volume_blend: f64) -> Self {
        let Disk { gas, edges, .. } = disk;
        let (temperatures, peak) = (
            TemperatureTable::new(disk, context.view.hole),
            Blackbody::new(gas.temperature as f32),
        );
        let ramp_start = gas.colors.first().copied();
        let gray_over_ramp =
            |rgb: [f64; 3]| if ramp_start.is_some() { [luminance(Vector(rgb)); 3] } else { rgb };
        Self {
            ln_peak_radius: ramp_start.map_or(temperatures.peak_radius, |_| edges.inner).ln(),
            temperatures,
            colors: gas.colors.iter().chain(gas.colors.last()).copied().collect(),
            ln_inner: edges.inner.ln(),
            inverse_ln_span: 1.0 / (edges.outer / edges.inner).ln(),
            peak_kelvin: gas.temperature,
            peak,
            dust_transmittance: gray_over_ramp(THIN_DUST_TRANSMITTANCE),
            dust_color: (ramp_start.unwrap_or(peak.color()).color()
                * Vector(gray_over_ramp(ALBEDO)))
            .0,
            relief: FLAT_RELIEF + (VOLUME_RELIEF - FLAT_RELIEF) * volume_blend,
            turbulence: gas.turbulence,
            // The stylization is 0 for smooth gas, and rises to 1 with the turbulence.
            luminance_exponent: 1.0 + (LUMINANCE_EXPONENT - 1.0) * gas.stylization(),
            inner_dustiness: DUST_RANGE * gas.dust - DUST_THRESHOLD,
            max_dust_coverage: (10.0 * gas.dust).min(1.0) * gas.stylization(),
            shift_model: context.shift_model,
            rgb_shift: match ramp_start {
                Some(_) => RgbShift::new(context.shift_model),
                None => RgbShift::at_temperature(gas.temperature, context.shift_model),
            },
        }
    }

    /// The fraction of the way in ln r from the inner edge to the outer.
    #[inline(always)]
    fn radial_fraction<V: Real>(&self, ln_r: V) -> V {
        ((ln_r - self.ln_inner) * self.inverse_ln_span).clamped(0.0, 1.0)
    }

    /// The fraction of the gas that any dust covers, and the fraction that thick dust hides.
    #[inline(always)]
    pub fn dust_coverage<V: Real>(
        &self,
        ln_r: V,
        noise: &TurbulenceSample<V>,
        offset: DustOffset<V>,
    ) -> [V; 2] {
        let dustiness = self.radial_fraction(ln_r) * DUST_RADIAL_RISE
            + self.inner_dustiness
            + noise.dust
            + offset.mean;
        // The threshold's softness is a Gaussian. A smoothstep of width 1 matches a standard deviation of about 0.22.
        let steepness =
            (noise.unresolved_detail_variance + offset.variance + DUST_SOFTNESS * DUST_SOFTNESS)
                .sqrt()
                .recip()
                * 0.22;
        [dustiness + REDDENING_LEAD, dustiness].map_each(inlined!(|dustiness: V| {
            smoothstep(dustiness * steepness + 0.5) * self.max_dust_coverage
        }))
    }

    /// The RGB radiance of opaque gas and its dust, under the frequency shift g.
    #[inline(always)]
    pub fn radiance<V: Real>(
        &self,
        ln_r: V,
        noise: &TurbulenceSample<V>,
        volume: VolumeTerms<V>,
        g: V,
        live: V::Mask,
    ) -> Vector<V> {
        let radial_fraction = self.radial_fraction(ln_r);
        let mut radiance = if self.colors.is_empty() {
            self.blackbody(radial_fraction, noise, g)
        } else {
            self.ramp(radial_fraction, noise, g)
        };
        if self.max_dust_coverage > 0.0 {
            let [covered, hidden] = self.dust_coverage(ln_r, noise, volume.dust_offset);
            when!(live & covered.above(0.0) => [radiance] {
                let through_dust =
                    Vector::splat(g, self.dust_transmittance) * (covered - hidden * (1.0 - THICK_DUST_FACTOR));
                // A log-normal factor, whose mean is 1 however much of the slope's variance is resolved.
                let slope_shading = math::exp(
                    noise.slope * self.relief + (noise.unresolved_detail_variance - 1.0) * (0.5 * self.relief.powi(2)),
                );
                let transmitted = radiance * (through_dust + Vector::filled(-covered + 1.0));
                let scattered = self.scattered(ln_r, g);
                radiance = transmitted.add_scaled(scattered, hidden * slope_shading * volume.illumination);
            });
        }
        radiance
    }

    /// The radiance that unshadowed dust scatters from the inner disk, under the frequency shift g.
    #[inline(always)]
    pub fn scattered<V: Real>(&self, ln_r: V, g: V) -> Vector<V> {
        let falloff = math::approx_exp2(
            (ln_r - self.ln_peak_radius).at_least(0.0)
                * (-SCATTERING_FALLOFF * std::f64::consts::LOG2_E),
        );
        Vector::splat(g, self.dust_color) * self.rgb_shift.factor(g) * falloff
    }

    /// The emission of gas whose temperature the turbulence perturbs.
    #[inline(always)]
    fn blackbody<V: Real>(
        &self,
        radial_fraction: V,
        noise: &TurbulenceSample<V>,
        g: V,
    ) -> Vector<V> {
        let mut kelvin = self.temperatures.at(radial_fraction) * self.peak_kelvin;
        if self.turbulence > 0.0 {
            let a = (kelvin.at_least(1.0).recip() * GREEN_KELVIN).at_most(12.0);
            let ln_t_sigma = ((a + 1.0).recip() * HOT_GAS_BOOST).at_least(1.0)
                * (TEMPERATURE_SIGMA * self.turbulence);
            // Hot filaments add more light than cool ones take away, as if ln T were higher by half its variance times
            // L″/L′, with derivatives by ln T. That ratio follows from Planck's law, where b approximates a/(e^a − 1).
            // The correction takes out the resolved variance's part of this gain.
            let b = (a * 0.5 + 1.0).square().recip();
            let curvature = (a + b) * self.luminance_exponent + b - 1.0;
            let correction =
                curvature * (noise.unresolved_detail_variance - 1.0) * ln_t_sigma.square() * 0.5;
            kelvin = kelvin * math::exp(noise.temperature.mul_add(ln_t_sigma, correction));
        }
        // The shifted blackbody, whose emitted luminance, in units of the peak's, is raised to the exponent. `splat`
        // copies a value to every lane, and takes `g` only for its type.
        self.shift_model.compressed_blackbody(
            kelvin,
            g,
            BlackbodyLanes::splat(g, self.peak),
            self.luminance_exponent,
        )
    }

    /// The emission of gas that has a ramp of colors. Hot filaments are brighter, and take their colors from further
    /// in. `gather_vec4` reads each lane's color at an `Index`.
    #[inline(always)]
    fn ramp<V: Real>(&self, radial_fraction: V, noise: &TurbulenceSample<V>, g: V) -> Vector<V> {
        let (colors, ln_l_sigma) =
            (Linear::as_vec4s(&self.colors), RAMP_LUMINANCE_SIGMA * self.turbulence);
        let perturbed =
            radial_fraction - noise.temperature * (RAMP_POSITION_SIGMA * self.turbulence);
        let ramp_position = perturbed.clamped(0.0, 1.0) * (colors.len() - 2) as f64;
        let stop = Index(ramp_position.floor());
        let Vector([red, green, blue, _]) =
            stop.gather_vec4(colors).mix(stop.gather_vec4(&colors[1..]), ramp_position - stop.0);
        let brightness = math::exp(
            noise.temperature * ln_l_sigma
                + (noise.unresolved_detail_variance - 1.0) * (0.5 * ln_l_sigma * ln_l_sigma),
        );
        Vector([red, green, blue]) * self.rgb_shift.factor(g) * brightness
    }
}
