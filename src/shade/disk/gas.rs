//! A disk of glowing gas: its temperature, its turbulence and how much it hides.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::turbulence::{Spot, Turbulence, smoothstep};
use crate::color::Linear;
use crate::kerr::BlackHole;
use crate::shade::spectrum::{Blackbody, Shifts};
use crate::trace::Annulus;

/// How the temperature falls with radius.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Profile {
    /// That of a real thin accretion disk (Page and Thorne 1974).
    PageThorne,
    /// As r^−¼ from the inner edge.
    Power,
    /// It does not.
    Uniform,
}

/// What the gas is like.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gas {
    /// The peak temperature, in kelvin.
    pub temperature: f64,
    /// How the temperature falls with radius.
    pub profile: Profile,
    /// The strength of the turbulence; 0 is smooth.
    pub turbulence: f64,
    /// Which pattern the turbulence has.
    pub seed: u32,
    /// The time, in M, after which that pattern repeats.
    pub period: Option<f64>,
}

/// The temperature is tabulated at this many steps in ln r.
const STEPS: usize = 2048;
/// Page and Thorne's gas is cold at the ISCO. Gas that is drawn inside it keeps this much of the
/// peak temperature there, and cools as it falls.
const PLUNGE_TEMPERATURE: f64 = 0.7;
/// The standard deviations of ln T and of the logit of the opacity, at a turbulence of 1.
const TEMPERATURE_CONTRAST: f32 = 0.13;
const OPACITY_CONTRAST: f32 = 3.0;
/// hc/λk at 555 nm. By Wien's law, luminance rises as T to the power of about this over T.
const GREEN_KELVIN: f32 = 26_000.0;
/// Gas that is seen with this much of the peak's luminance hides half of what it otherwise would.
const DIM: f32 = 0.015;

pub struct GasShader {
    /// (T/T_peak)², which rises linearly from the ISCO.
    squares: Vec<f32>,
    inner: f32,
    per_span: f32,
    peak_kelvin: f32,
    peak: Blackbody,
    strength: f32,
    /// 0 for a smooth opaque disk, whose edges are sharp, and soon 1 for any other.
    softness: f32,
    turbulence: Turbulence,
}

/// The gas at one spot.
#[derive(Clone, Copy)]
pub struct Parcel {
    pub kelvin: f32,
    /// How much of the spot it fills.
    pub fill: f32,
}

impl GasShader {
    pub fn new(gas: &Gas, opacity: f64, hole: BlackHole, disk: Annulus) -> Self {
        let span = (disk.outer / disk.inner).ln();
        let radii = (0..=STEPS).map(|step| disk.inner * (span * step as f64 / STEPS as f64).exp());
        let flux: Vec<f64> = radii.map(|r| gas.profile.flux(hole, disk, r)).collect();
        let most = flux.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        Self {
            squares: flux.iter().map(|flux| (flux / most).sqrt() as f32).collect(),
            inner: disk.inner as f32,
            per_span: 1.0 / span as f32,
            peak_kelvin: gas.temperature as f32,
            peak: Blackbody::new(gas.temperature as f32),
            strength: gas.turbulence as f32,
            softness: (10.0 * (gas.turbulence + 1.0 - opacity)).min(1.0) as f32,
            turbulence: Turbulence::new(hole, disk.outer, gas.seed, gas.period),
        }
    }

    pub fn is_turbulent(&self) -> bool {
        self.strength > 0.0
    }

    #[inline]
    pub fn parcel(&self, spot: &Spot) -> Parcel {
        let outward = ((spot.r / self.inner).ln() * self.per_span).clamp(0.0, 1.0);
        let place = outward * STEPS as f32;
        let last = STEPS - 1;
        let step = (place as usize).min(last);
        let square = self.squares[step]
            + (self.squares[step + 1] - self.squares[step]) * (place - step as f32);
        let mut kelvin = self.peak_kelvin * square.sqrt();
        if self.softness == 0.0 {
            return Parcel { kelvin, fill: 1.0 };
        }

        let (mut logit, rim) = edges(outward);
        if self.is_turbulent() {
            let sample = self.turbulence.at(spot);
            // Each has a term that restores the mean effect of the detail that is filtered out.
            let heat = TEMPERATURE_CONTRAST * self.strength;
            let steepness = (0.5 + GREEN_KELVIN / kelvin).min(12.0);
            kelvin *= (heat * sample.fields[0]
                + 0.5 * (steepness * heat * heat) * (sample.lost - 1.0))
                .exp();
            // Noise of variance v flattens the logistic curve by √(1 + πv/8) (MacKay 1992).
            let clumping = OPACITY_CONTRAST * self.strength;
            logit = (logit + clumping * sample.fields[1])
                / (1.0 + 0.39 * clumping.powi(2) * sample.lost).sqrt();
        }
        Parcel { kelvin, fill: 1.0 + self.softness * (rim / (1.0 + (-logit).exp()) - 1.0) }
    }

    /// The light of a parcel under the shift g, with how much it hides as alpha. Gas that is too dim
    /// to be seen hides nothing, so that it never stands as a dark plate against the sky.
    #[inline]
    pub fn light(&self, parcel: Parcel, shifts: Shifts, g: f32) -> Linear {
        let light = shifts.blackbody(parcel.kelvin, g, self.peak);
        let clear = self.softness * DIM / (DIM + light.luminance());
        light.with_alpha(1.0 - clear) * parcel.fill
    }
}

/// How the gas thins out, at a place from 0 on the inner edge to 1 on the outer. The numbers are chosen by
/// eye. The logit of the opacity is high over the body of the disk and falls to both edges, which
/// turbulence tears into wisps. The factor after it takes what is left to nothing.
#[inline]
fn edges(outward: f32) -> (f32, f32) {
    let logit = 4.0 - 8.5 * outward.powi(4) - 6.0 * (1.0 - 12.0 * outward).max(0.0).powi(2);
    (logit, smoothstep(60.0 * outward) * smoothstep(12.0 * (1.0 - outward)))
}

impl Profile {
    /// T⁴, in any unit.
    fn flux(self, hole: BlackHole, disk: Annulus, r: f64) -> f64 {
        let isco = hole.isco();
        match self {
            Self::Uniform => 1.0,
            Self::Power => 1.0 / r,
            Self::PageThorne if disk.inner >= isco * (1.0 - 1e-3) => hole.page_thorne_flux(r),
            Self::PageThorne => {
                // The flux peaks between 1.3 and 1.6 times the ISCO, and is flat there.
                let hot = 1.5 * isco;
                let plunging =
                    hole.page_thorne_flux(hot) * PLUNGE_TEMPERATURE.powi(4) * (r / isco).min(1.0);
                hole.page_thorne_flux(r).max(if r < hot { plunging } else { 0.0 })
            }
        }
    }
}
