//! What a disk's gas is like, and how hot it is at each radius.

pub(crate) mod flat;
pub(crate) mod implicit_field;
pub(crate) mod octaves;
pub(crate) mod shader;
pub(crate) mod turbulence;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Disk;
use crate::color::Linear;
use crate::kernel::{Index, Real, Vector};
use crate::kerr::BlackHole;
use crate::matter::Annulus;

/// How the temperature falls with radius.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Profile {
    /// That of a real thin accretion disk (Page and Thorne 1974).
    PageThorne,
    /// As a power of r, from the inner edge.
    Power,
    /// It does not.
    Uniform,
}

/// What the gas is like.
#[derive(Clone, Debug, PartialEq)]
pub struct Gas {
    /// The peak temperature, in kelvin.
    pub temperature: f64,
    /// How the temperature falls with radius.
    pub profile: Profile,
    /// Far out, it falls as r to minus this power.
    pub falloff: f64,
    /// Its colors from the inner edge to the outer, or none for a blackbody's.
    pub colors: Vec<Linear>,
    /// How much cool dust lies over it, from 0 to 1.
    pub dust: f64,
    /// The strength of the turbulence; 0 is smooth.
    pub turbulence: f64,
    /// A factor on how far that is drawn out along the orbit.
    pub stretch: f64,
    /// Which pattern the turbulence has.
    pub seed: u32,
    /// The time, in M, after which that pattern repeats.
    pub period: Option<f64>,
}

/// The temperature is tabulated at this many steps in ln r.
const TABLE_INTERVALS: usize = 2048;
/// Page and Thorne's gas is cold at the ISCO. Gas that is drawn inside it keeps this much of the
/// peak temperature there, and cools as it falls.
const PLUNGE_TEMPERATURE: f64 = 0.7;
/// Their flux peaks between 1.3 and 1.6 times the ISCO, and is flat there.
pub const PEAK_RADIUS_OVER_ISCO: f64 = 1.5;
/// From this turbulence on, the gas has all of its art.
const FULLY_STYLIZED_TURBULENCE: f64 = 0.5;

impl Gas {
    /// 0 for smooth gas, which is a plain blackbody, and up to 1 for gas with dust and a compressed brightness.
    pub(super) fn stylization(&self) -> f64 {
        (self.turbulence / FULLY_STYLIZED_TURBULENCE).min(1.0)
    }
}

/// The temperature of smooth gas.
pub struct TemperatureTable {
    /// (T/T_peak)², which rises linearly from the ISCO. The last is repeated to fill a four.
    squares: Vec<f32>,
    /// The radius at which it peaks.
    pub peak_radius: f64,
}

impl TemperatureTable {
    pub fn new(Disk { gas, edges, .. }: &Disk, hole: BlackHole) -> Self {
        let growth = ((edges.outer / edges.inner).ln() / TABLE_INTERVALS as f64).exp();
        let radii = std::iter::successors(Some(edges.inner), |r| Some(r * growth));
        let flux: Vec<f64> =
            radii.take(TABLE_INTERVALS + 1).map(gas.profile.flux(hole, *edges)).collect();
        let most = flux.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let steepening = gas.falloff / gas.profile.falloff();
        let square = |flux: &f64| match steepening {
            1.0 => (flux / most).sqrt() as f32,
            _ => (flux / most).powf(0.5 * steepening) as f32,
        };
        Self {
            squares: flux.iter().chain([&flux[TABLE_INTERVALS]; 3]).map(square).collect(),
            peak_radius: edges.inner
                * growth.powi(flux.iter().take_while(|&&flux| flux < most).count() as i32),
        }
    }

    /// T/T_peak, at a place from 0 on the inner edge to 1 on the outer.
    #[inline(always)]
    pub fn at<V: Real>(&self, outward: V) -> V {
        let place = outward * TABLE_INTERVALS as f64;
        let Vector([before, after, ..]) = Index(place.floor()).gather_vec4(&self.squares);
        (after - before).mul_add(place - place.floor(), before).sqrt()
    }
}

impl Profile {
    /// Its own [falloff](Gas::falloff). That of a uniform one changes nothing.
    pub fn falloff(self) -> f64 {
        if self == Self::PageThorne { 0.75 } else { 0.25 }
    }

    /// T⁴ at each radius, in any unit.
    fn flux(self, hole: BlackHole, disk: Annulus) -> impl Fn(f64) -> f64 {
        let (isco, page_thorne) = (hole.isco(), hole.page_thorne_profile());
        let hot = PEAK_RADIUS_OVER_ISCO * isco;
        let plunging = page_thorne(hot) * PLUNGE_TEMPERATURE.powi(4);
        move |r| match self {
            Self::Uniform => 1.0,
            Self::Power => 1.0 / r,
            Self::PageThorne if disk.inner >= isco * (1.0 - 1e-3) || r >= hot => page_thorne(r),
            Self::PageThorne => page_thorne(r).max(plunging * (r / isco).min(1.0)),
        }
    }
}
