//! A disk of glowing gas: its temperature, its turbulence and how much it hides.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Disk;
use super::spot::Spot;
use super::turbulence::Turbulence;
use crate::color::luminance;
use crate::kerr::BlackHole;
use crate::lanes::math::{self, smoothstep};
use crate::lanes::{Index, Real, Vector};
use crate::matter::{Annulus, Stage};
use crate::spectrum::{Blackbody, Radiator, Shifts};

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
const TEMPERATURE_CONTRAST: f64 = 0.13;
const OPACITY_CONTRAST: f64 = 3.0;
/// hc/λk at 555 nm. Luminance L rises as T to the power of about a, which is this over T.
const GREEN_KELVIN: f64 = 26_000.0;
/// Gas that is seen with this much of the peak's luminance hides half of what it otherwise would.
const DIM: f64 = 0.015;

pub struct GasPattern {
    /// (T/T_peak)², which rises linearly from the ISCO. The last is repeated to fill a four.
    squares: Vec<f32>,
    inner: f64,
    per_span: f64,
    peak_kelvin: f64,
    peak: Blackbody,
    strength: f64,
    /// 0 for a smooth opaque disk, whose edges are sharp, and soon 1 for any other.
    softness: f64,
    turbulence: Turbulence,
    shifts: Shifts,
}

impl GasPattern {
    pub fn new(disk: &Disk, stage: &Stage) -> Self {
        let Disk { gas, edges, opacity, .. } = *disk;
        let span = (edges.outer / edges.inner).ln();
        let growth = (span / STEPS as f64).exp();
        let radii = std::iter::successors(Some(edges.inner), |r| Some(r * growth));
        let flux: Vec<f64> =
            radii.take(STEPS + 1).map(gas.profile.flux(stage.hole, edges)).collect();
        let most = flux.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        Self {
            squares: flux
                .iter()
                .chain([&flux[STEPS]; 3])
                .map(|flux| (flux / most).sqrt() as f32)
                .collect(),
            inner: edges.inner,
            per_span: 1.0 / span,
            peak_kelvin: gas.temperature,
            peak: Blackbody::new(gas.temperature as f32),
            strength: gas.turbulence,
            softness: (10.0 * (gas.turbulence + 1.0 - opacity)).min(1.0),
            turbulence: Turbulence::new(disk, stage.hole, stage.time),
            shifts: stage.shifts,
        }
    }

    pub fn is_turbulent(&self) -> bool {
        self.strength > 0.0
    }

    /// The light of a spot under the shift g, with how much it hides as alpha. Gas that is too dim
    /// to be seen hides nothing, so that it never stands as a dark plate against the sky.
    #[inline(always)]
    pub fn light<V: Real>(&self, spot: &Spot<V>, g: V, live: V::Mask) -> Vector<V, 4> {
        let (kelvin, fill) = self.parcel(spot, live);
        let color = self.shifts.blackbody(kelvin, g, Radiator::splat(g, self.peak));
        let clear = (luminance(color) + DIM).recip() * (self.softness * DIM);
        Vector([color[0], color[1], color[2], -clear + 1.0]) * fill
    }

    /// The temperature of the gas at a spot, and how much of the spot it fills.
    #[inline(always)]
    fn parcel<V: Real>(&self, spot: &Spot<V>, live: V::Mask) -> (V, V) {
        let outward = math::ln((spot.r * (1.0 / self.inner)).at_least(1.0)) * self.per_span;
        let outward = outward.within(0.0, 1.0);
        let place = outward * STEPS as f64;
        let Vector([before, after, ..]) = Index(place.floor()).read_four(&self.squares);
        let mut kelvin =
            (after - before).mul_add(place - place.floor(), before).sqrt() * self.peak_kelvin;
        if self.softness == 0.0 {
            return (kelvin, kelvin.one());
        }

        let (mut logit, rim) = edges(outward);
        if self.is_turbulent() {
            let noise = self.turbulence.at(spot, live);
            // Each has a term that restores the mean effect of the detail that is filtered out.
            let heat = TEMPERATURE_CONTRAST * self.strength;
            // That of heat is L″/L′ in ln T, which by Planck's law is a coth(a/2) − 1.
            let a = (kelvin.at_least(1.0).recip() * GREEN_KELVIN).at_most(12.0);
            let steepness = a + (a * 0.5 + 1.0).square().recip() * 2.0 - 1.0;
            let restored = steepness * (noise.lost - 1.0) * (0.5 * heat * heat);
            kelvin = kelvin * math::exp(noise.fields[0] * heat + restored);
            // Noise of variance v flattens the logistic curve by √(1 + πv/8) (MacKay 1992).
            let clumping = OPACITY_CONTRAST * self.strength;
            logit = (logit + noise.fields[1] * clumping)
                / (noise.lost * (0.39 * clumping * clumping) + 1.0).sqrt();
        }
        (kelvin, (rim / (math::exp(-logit) + 1.0) - 1.0) * self.softness + 1.0)
    }
}

/// How the gas thins out, at a place from 0 on the inner edge to 1 on the outer. The numbers are chosen by
/// eye. The logit of the opacity is high over the body of the disk and falls to both edges, which
/// turbulence tears into wisps. The factor after it takes what is left to nothing.
#[inline(always)]
fn edges<V: Real>(outward: V) -> (V, V) {
    let inward = (outward * -12.0 + 1.0).at_least(0.0);
    let logit = outward.square().square() * -8.5 - inward.square() * 6.0 + 4.0;
    (logit, smoothstep(outward * 60.0) * smoothstep((outward - 1.0) * -12.0))
}

impl Profile {
    /// T⁴ at each radius, in any unit.
    fn flux(self, hole: BlackHole, disk: Annulus) -> impl Fn(f64) -> f64 {
        let (isco, page_thorne) = (hole.isco(), hole.page_thorne());
        // The flux peaks between 1.3 and 1.6 times the ISCO, and is flat there.
        let hot = 1.5 * isco;
        let plunging = page_thorne(hot) * PLUNGE_TEMPERATURE.powi(4);
        move |r| match self {
            Self::Uniform => 1.0,
            Self::Power => 1.0 / r,
            Self::PageThorne if disk.inner >= isco * (1.0 - 1e-3) || r >= hot => page_thorne(r),
            Self::PageThorne => page_thorne(r).max(plunging * (r / isco).min(1.0)),
        }
    }
}
