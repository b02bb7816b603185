//! The disk's procedural gas, which the thin disk (a flat surface) and the clouds (a volume) share. This file has its
//! settings and its radial temperature profile.
//!
//! | step | file | gives |
//! | --- | --- | --- |
//! | 1 | `turbulence`, `octaves` | fractal noise at a point, filtered over a footprint |
//! | 2 | `implicit_field` | where there is gas, and its optical depth |
//! | 3 | `shader` | the gas's radiance: blackbody emission under dust |
//! | 4 | `flat` | steps 1 to 3 in the equatorial plane, for the thin disk |
//!
//! Nothing is baked into a texture: every lookup sums the octaves that its *footprint*, a ray's Gaussian filter, can
//! resolve. `V` is one number per SIMD lane, and M is the hole's mass, the unit of length and time.

pub(super) mod flat;
pub(super) mod implicit_field;
pub(super) mod octaves;
pub(super) mod shader;
pub(super) mod turbulence;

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
    /// The profile of a real thin accretion disk (Page and Thorne 1974).
    PageThorne,
    /// A power of r, from the inner edge.
    Power,
    /// One temperature at every radius.
    Uniform,
}

/// The settings of a disk's gas.
#[derive(Clone, Debug, PartialEq)]
pub struct Gas {
    /// The peak temperature, in kelvin.
    pub temperature: f64,
    /// How the temperature falls with radius.
    pub profile: Profile,
    /// Far out, the temperature falls as r to minus this power.
    pub falloff: f64,
    /// A ramp of linear RGB colors from the inner edge to the outer. If it is empty, the gas is a blackbody.
    pub colors: Vec<Linear>,
    /// How much cool dust lies over the gas, from 0 to 1.
    pub dust: f64,
    /// The strength of the turbulence; 0 is smooth.
    pub turbulence: f64,
    /// A factor on how far the turbulence's eddies are stretched along the orbit.
    pub stretch: f64,
    /// The seed of the turbulence's noise.
    pub seed: u32,
    /// The time, in M, after which the turbulence, or a texture that the gas carries around, repeats.
    pub period: Option<f64>,
}

/// The temperature is tabulated over this many equal intervals of ln r.
const TABLE_INTERVALS: usize = 2048;
/// Page and Thorne's gas is cold at the innermost stable circular orbit (ISCO). In a disk that reaches inside it, the
/// gas keeps this fraction of the peak temperature there, and cools as it plunges.
const PLUNGE_TEMPERATURE: f64 = 0.7;
/// Page and Thorne's flux has a flat peak between 1.3 and 1.6 times the ISCO's radius.
pub const PEAK_RADIUS_OVER_ISCO: f64 = 1.5;
/// The turbulence from which the gas is fully [stylized](Gas::stylization).
const FULLY_STYLIZED_TURBULENCE: f64 = 0.5;

impl Gas {
    /// The weight of the effects that are art and not physics: dust, crisp edges and a compressed range of brightness.
    /// It is 0 for smooth gas, which is a plain blackbody, and rises to 1 with the turbulence.
    pub(super) fn stylization(&self) -> f64 {
        (self.turbulence / FULLY_STYLIZED_TURBULENCE).min(1.0)
    }
}

/// The temperature against radius, before turbulence.
pub struct TemperatureTable {
    /// (T/T_peak)², which rises linearly from the ISCO and so interpolates well. The last entry is repeated so that
    /// `gather_vec4`, which reads four values from each lane's index, stays in bounds.
    squares: Vec<f32>,
    /// The radius at which the temperature peaks, in M.
    pub peak_radius: f64,
}

impl TemperatureTable {
    pub fn new(Disk { gas, edges, .. }: &Disk, hole: BlackHole) -> Self {
        let growth = ((edges.outer / edges.inner).ln() / TABLE_INTERVALS as f64).exp();
        let radii = std::iter::successors(Some(edges.inner), |r| Some(r * growth));
        let flux: Vec<f64> =
            radii.take(TABLE_INTERVALS + 1).map(gas.profile.flux(hole, *edges)).collect();
        let peak_flux = flux.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let exponent = gas.falloff / gas.profile.falloff();
        let square = |flux: &f64| match exponent {
            1.0 => (flux / peak_flux).sqrt() as f32,
            _ => (flux / peak_flux).powf(0.5 * exponent) as f32,
        };
        Self {
            squares: flux.iter().chain([&flux[TABLE_INTERVALS]; 3]).map(square).collect(),
            peak_radius: edges.inner
                * growth.powi(flux.iter().take_while(|&&flux| flux < peak_flux).count() as i32),
        }
    }

    /// T/T_peak at a fraction of the way in ln r, from 0 on the inner edge to 1 on the outer.
    #[inline(always)]
    pub fn at<V: Real>(&self, radial_fraction: V) -> V {
        let position = radial_fraction * TABLE_INTERVALS as f64;
        let Vector([before, after, ..]) = Index(position.floor()).gather_vec4(&self.squares);
        (after - before).mul_add(position - position.floor(), before).sqrt()
    }
}

impl Profile {
    /// The profile's natural [falloff](Gas::falloff). That of a uniform profile has no effect.
    pub fn falloff(self) -> f64 {
        if self == Self::PageThorne { 0.75 } else { 0.25 }
    }

    /// The emitted flux, which goes as T⁴, as a function of radius and in an arbitrary unit.
    fn flux(self, hole: BlackHole, disk: Annulus) -> impl Fn(f64) -> f64 {
        let (isco, page_thorne) = (hole.isco(), hole.page_thorne_profile());
        let peak_radius = PEAK_RADIUS_OVER_ISCO * isco;
        let plunge_flux = page_thorne(peak_radius) * PLUNGE_TEMPERATURE.powi(4);
        move |r| match self {
            Self::Uniform => 1.0,
            Self::Power => 1.0 / r,
            Self::PageThorne if disk.inner >= isco * (1.0 - 1e-3) || r >= peak_radius => {
                page_thorne(r)
            }
            Self::PageThorne => page_thorne(r).max(plunge_flux * (r / isco).min(1.0)),
        }
    }
}
