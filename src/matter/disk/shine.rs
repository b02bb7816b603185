//! The light of a parcel of gas. Hot gas glows. Dust lies over it, reddens it and then hides it, and is itself
//! lit by the inner disk.
//!
//! Each formula has a term that restores the mean effect of the detail that a footprint has averaged away, so the
//! gas has about the same brightness at any distance.

use super::Disk;
use super::gas::Temperatures;
use super::turbulence::Weather;
use crate::color::Linear;
use crate::lanes::math::{self, smoothstep};
use crate::lanes::{Bundle, Index, Real, Vector, inlined, when};
use crate::matter::Stage;
use crate::spectrum::{Blackbody, Radiator, Shifter, TexelShift};

/// The standard deviation of ln T, at a turbulence of 1. The light of very hot gas hardly follows its temperature, which
/// so varies up to this many times more.
const HEAT: f64 = 0.3;
const HOT_HEAT: f64 = 4.0;
/// Turbulent gas has a blackbody's luminance to this power, or all but its core would be black.
const COMPRESSION: f64 = 0.7;
/// hc/λk at 555 nm. Luminance L rises as T to the power of about a, which is this over T.
const GREEN_KELVIN: f64 = 26_000.0;
/// With a ramp: the standard deviations of the place on it and of ln L, at a turbulence of 1.
const RAMP_SWAY: f64 = 0.1;
const RAMP_HEAT: f64 = 0.9;

/// The dustiness rises by this many standard deviations from the inner edge to the outer, and by this many from no
/// dust to the most. It starts from this far below 0.
const DUST_OUTWARD: f64 = 2.8;
const DUST_RANGE: f64 = 4.0;
const DUST_START: f64 = 3.8;
/// The gas is reddened from this much less dustiness than hides it, and both set in over this standard deviation.
const REDDENING: f64 = 0.8;
const DUST_SOFTNESS: f64 = 0.2;
/// What thin dust lets through, and the part of that which thick dust does.
const EMBER: [f64; 3] = [0.42, 0.2, 0.08];
const SMOLDER: f64 = 0.08;
/// The part of the inner disk's light that dust scatters beside it. That falls as r to minus this power.
const ALBEDO: [f64; 3] = [0.016, 0.012, 0.0088];
const DIMMING: f64 = 1.1;
/// The standard deviation of the logarithm of the light on a slope: in a volume, and where it must stand for shadows too.
const RELIEF: f64 = 0.55;
const FLAT_RELIEF: f64 = 0.9;

/// What a parcel in a volume knows that one in the plane does not.
#[derive(Clone, Copy)]
pub struct Ambience<V> {
    pub loft: Loft<V>,
    /// The factor on the inner disk's light, from shadows and from the angle of scattering.
    pub lit: V,
}

/// How much dustier a parcel is for its height, over its footprint.
#[derive(Clone, Copy)]
pub struct Loft<V> {
    pub mean: V,
    pub variance: V,
}

impl<V: Real> Ambience<V> {
    #[inline(always)]
    pub fn flat(zero: V) -> Self {
        Self { loft: Loft { mean: zero, variance: zero }, lit: zero.one() }
    }
}

pub struct Shine {
    temperatures: Temperatures,
    /// Any ramp, with its last color twice.
    colors: Vec<Linear>,
    ln_inner: f64,
    per_span: f64,
    ln_hottest: f64,
    peak_kelvin: f64,
    peak: Blackbody,
    /// The light of dust beside the inner disk.
    lamp: [f64; 3],
    relief: f64,
    turbulence: f64,
    compression: f64,
    /// The dustiness at the inner edge, and the most of the gas that dust covers.
    dustiness: f64,
    most_dust: f64,
    shifter: Shifter,
    /// The shift of the lamp's light, and of a ramp's.
    tint_shift: TexelShift,
}

impl Shine {
    pub fn new(disk: &Disk, stage: &Stage, solidity: f64) -> Self {
        let Disk { gas, edges, .. } = disk;
        let (temperatures, peak) =
            (Temperatures::new(disk, stage.setting.hole), Blackbody::new(gas.temperature as f32));
        let ramp_start = gas.colors.first().copied();
        Self {
            ln_hottest: ramp_start.map_or(temperatures.hottest, |_| edges.inner).ln(),
            temperatures,
            colors: gas.colors.iter().chain(gas.colors.last()).copied().collect(),
            ln_inner: edges.inner.ln(),
            per_span: 1.0 / (edges.outer / edges.inner).ln(),
            peak_kelvin: gas.temperature,
            peak,
            lamp: (ramp_start.unwrap_or(peak.color()).color() * Vector(ALBEDO)).0,
            relief: FLAT_RELIEF + (RELIEF - FLAT_RELIEF) * solidity,
            turbulence: gas.turbulence,
            compression: 1.0 + (COMPRESSION - 1.0) * gas.artfulness(),
            dustiness: DUST_RANGE * gas.dust - DUST_START,
            most_dust: (10.0 * gas.dust).min(1.0) * gas.artfulness(),
            shifter: stage.shifter,
            tint_shift: match ramp_start {
                Some(_) => TexelShift::new(stage.shifter),
                None => TexelShift::as_of(gas.temperature, stage.shifter),
            },
        }
    }

    /// The place from 0 on the inner edge to 1 on the outer.
    #[inline(always)]
    fn outward<V: Real>(&self, ln_r: V) -> V {
        ((ln_r - self.ln_inner) * self.per_span).within(0.0, 1.0)
    }

    /// How much of the gas is reddened or hidden by dust, and how much is hidden.
    #[inline(always)]
    pub fn dust<V: Real>(&self, ln_r: V, weather: &Weather<V>, loft: Loft<V>) -> [V; 2] {
        let dustiness =
            self.outward(ln_r) * DUST_OUTWARD + self.dustiness + weather.dust + loft.mean;
        // A smoothstep has about the variance of a Gaussian that is 0.22 as wide.
        let steepness =
            (weather.lost + loft.variance + DUST_SOFTNESS * DUST_SOFTNESS).sqrt().recip() * 0.22;
        [dustiness + REDDENING, dustiness].each(inlined!(|dustiness: V| {
            smoothstep(dustiness * steepness + 0.5) * self.most_dust
        }))
    }

    /// The light of a parcel under the shift g.
    #[inline(always)]
    pub fn light<V: Real>(
        &self,
        ln_r: V,
        weather: &Weather<V>,
        around: Ambience<V>,
        g: V,
        live: V::Mask,
    ) -> Vector<V> {
        let outward = self.outward(ln_r);
        let mut light = if self.colors.is_empty() {
            self.blackbody(outward, weather, g)
        } else {
            self.ramp(outward, weather, g)
        };
        if self.most_dust > 0.0 {
            let [reddened, hidden] = self.dust(ln_r, weather, around.loft);
            when!(live & reddened.above(0.0) => [light] {
                let ember = Vector::splat(g, EMBER) * (reddened - hidden * (1.0 - SMOLDER));
                let facing = math::exp(weather.slope * self.relief + (weather.lost - 1.0) * (0.5 * self.relief.powi(2)));
                let through = light * (ember + Vector::filled(-reddened + 1.0));
                light = through.plus(self.scattered(ln_r, g), hidden * facing * around.lit);
            });
        }
        light
    }

    /// The light of dust that the inner disk shines on.
    #[inline(always)]
    pub fn scattered<V: Real>(&self, ln_r: V, g: V) -> Vector<V> {
        let nearness = math::rough_exp2(
            (ln_r - self.ln_hottest).at_least(0.0) * (-DIMMING * std::f64::consts::LOG2_E),
        );
        Vector::splat(g, self.lamp) * self.tint_shift.factor(g) * nearness
    }

    #[inline(always)]
    fn blackbody<V: Real>(&self, outward: V, weather: &Weather<V>, g: V) -> Vector<V> {
        let mut kelvin = self.temperatures.at(outward) * self.peak_kelvin;
        if self.turbulence > 0.0 {
            let a = (kelvin.at_least(1.0).recip() * GREEN_KELVIN).at_most(12.0);
            let heat = ((a + 1.0).recip() * HOT_HEAT).at_least(1.0) * (HEAT * self.turbulence);
            // Hot filaments add more light than cool ones take away, by half the variance times L″/L′ in ln T.
            // That follows from Planck's law, with b for about a/(e^a − 1).
            let b = (a * 0.5 + 1.0).square().recip();
            let steepness = (a + b) * self.compression + b - 1.0;
            let restored = steepness * (weather.lost - 1.0) * heat.square() * 0.5;
            kelvin = kelvin * math::exp(weather.heat.mul_add(heat, restored));
        }
        self.shifter.compressed(kelvin, g, Radiator::splat(g, self.peak), self.compression)
    }

    /// Hot filaments take their colors from further in.
    #[inline(always)]
    fn ramp<V: Real>(&self, outward: V, weather: &Weather<V>, g: V) -> Vector<V> {
        let (colors, heat) = (Linear::fours(&self.colors), RAMP_HEAT * self.turbulence);
        let swayed = outward - weather.heat * (RAMP_SWAY * self.turbulence);
        let place = swayed.within(0.0, 1.0) * (colors.len() - 2) as f64;
        let step = Index(place.floor());
        let Vector([red, green, blue, _]) =
            step.read_four(colors).mix(step.read_four(&colors[1..]), place - step.0);
        let brightness =
            math::exp(weather.heat * heat + (weather.lost - 1.0) * (0.5 * heat * heat));
        Vector([red, green, blue]) * self.tint_shift.factor(g) * brightness
    }
}
