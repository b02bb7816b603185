//! The profile of an emission line from the thin disk, as a distant telescope has it.

use std::f64::consts::TAU;

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::angle::Degrees;
use crate::kernel::math::INVERSE_GOLDEN_RATIO;
use crate::kerr::BlackHole;
use crate::matter::Limb;
use crate::raster::Pixel;
use crate::trace::{Annulus, Optics, Tracer};

/// The screen is covered by rings that are evenly spaced in the logarithm of their radius, so that
/// the bright inner disk gets its share of rays however large the disk is.
const RINGS: u32 = 2400;
/// The rays on each. It is a Fibonacci number, so steps of the golden ratio spread them most evenly.
const RAYS_PER_RING: u32 = 2584;
/// The smallest ring, which is well inside the image of the horizon.
const MIN_RING_RADIUS: f64 = 0.05;
/// The screen reaches this many M beyond the disk's radius, since lensing moves its image outward by less than that.
const SCREEN_MARGIN: f64 = 8.0;
/// The last bin, at g = 100. It bounds the memory that gas beside the horizon can ask for.
const LAST_BIN: f64 = 1e5;

/// What a profile counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Flux {
    /// Energy.
    Energy,
    /// Photons, as an X-ray detector does.
    Photon,
}

/// How a disk gives off a line. A number is the index of one that has no limb darkening, and is counted in energy.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Emission {
    /// Its emissivity is r^−index.
    pub index: f64,
    /// How that depends on the angle.
    pub limb: Limb,
    /// What is counted.
    pub flux: Flux,
}

impl From<f64> for Emission {
    fn from(index: f64) -> Self {
        Self { index, limb: Limb::None, flux: Flux::Energy }
    }
}

/// The flux at each shift g.
///
/// ```
/// use kerr_render::{angle::Degrees, kerr::BlackHole, line::LineProfile, trace::Annulus};
///
/// // Seen face-on without spin, a ring at r = 12 has g = √(1 − 3/r).
/// let ring = Annulus { inner: 11.9, outer: 12.1 };
/// let line = LineProfile::new(BlackHole::new(0.0).unwrap(), ring, Degrees(0.0), 3.0).unwrap();
/// assert!((line.moments().0 - 0.75f64.sqrt()).abs() < 1e-3);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct LineProfile {
    /// Pairs of g and the flux per unit g, at even steps of [`Self::STEP`]. The area under it is 1.
    pub bins: Vec<[f64; 2]>,
}

/// Why a disk gives no line.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Unseen {
    /// The scene has none.
    #[error("a line comes from the disk, so the scene needs a [disk] that is visible")]
    NoDisk,
    /// It has no area on the sky.
    #[error("a thin disk cannot be seen exactly edge-on; set `camera.theta` to 89 or less")]
    EdgeOn,
    /// It falls between the rays.
    #[error("no ray meets so narrow a disk; move `disk.inner` and `disk.outer` apart")]
    TooNarrow,
}

impl LineProfile {
    /// The width of a bin.
    pub const STEP: f64 = 0.001;

    /// The profile of an opaque disk, seen from the angle `theta`.
    pub fn new(
        hole: BlackHole,
        disk: Annulus,
        theta: Degrees,
        emission: impl Into<Emission>,
    ) -> Result<Self, Unseen> {
        if theta.0 == 90.0 {
            return Err(Unseen::EdgeOn);
        }
        Self::integrate(hole, disk, theta, emission.into()).ok_or(Unseen::TooNarrow)
    }

    fn integrate(
        hole: BlackHole,
        disk: Annulus,
        theta: Degrees,
        Emission { index, limb, flux }: Emission,
    ) -> Option<Self> {
        let optics = Optics { disk: Some(disk), ..Optics::distant(hole, theta, Degrees(0.0))? };
        // A line's intensity, summed over frequency, goes as g⁴. Each of its photons has g times the energy.
        let power = if flux == Flux::Energy { 4 } else { 3 };
        let ring_flux = |ring: u32| {
            let places = ring_points(ring, disk.outer + SCREEN_MARGIN);
            let mut flux = Vec::new();
            for (ray, [x, y]) in Tracer::new(&optics).map(&places).rays().zip(places) {
                let Some((_, hit)) = disk.first_hit(&ray) else { continue };
                let (g, r) = (f64::from(hit.shift), f64::from(hit.r));
                let bin = (g / Self::STEP).clamp(0.0, LAST_BIN) as usize;
                flux.resize(flux.len().max(bin + 1), 0.0);
                // In the plane, the momentum across it is √Q/r.
                let mu =
                    || optics.camera.photon_at(optics.size, [x, y]).carter.max(0.0).sqrt() * g / r;
                let darkening = if limb == Limb::None { 1.0 } else { limb.intensity(mu()) };
                // The area that a ray stands for grows as the square of its radius on the screen.
                flux[bin] +=
                    (x * x + y * y) * g.powi(power) * darkening * (r / disk.inner).powf(-index);
            }
            flux
        };
        let rings: Vec<Vec<f64>> = (0..RINGS).into_par_iter().map(ring_flux).collect();

        // An empty bin is kept at each end.
        let last = rings.iter().map(Vec::len).max()?;
        let flux: Vec<f64> =
            (0..=last).map(|bin| rings.iter().filter_map(|ring| ring.get(bin)).sum()).collect();
        let first = flux.iter().position(|&flux| flux > 0.0)?.saturating_sub(1);
        let area = flux.iter().sum::<f64>() * Self::STEP;
        let bins = (first..=last).map(|bin| [(bin as f64 + 0.5) * Self::STEP, flux[bin] / area]);
        Some(Self { bins: bins.collect() })
    }

    /// The mean of g, and its standard deviation.
    pub fn moments(&self) -> (f64, f64) {
        let moment = |power: i32| {
            self.bins.iter().map(|[g, flux]| g.powi(power) * flux * Self::STEP).sum::<f64>()
        };
        (moment(1), (moment(2) - moment(1).powi(2)).max(0.0).sqrt())
    }
}

/// The places of one ring's rays, on a screen of this radius.
fn ring_points(ring: u32, screen: f64) -> Vec<Pixel> {
    let growth = (screen / MIN_RING_RADIUS).ln() / f64::from(RINGS);
    let ring = f64::from(ring);
    let place = |spoke: f64| {
        // Each spoke has its own place across the ring, or a face-on disk would give a comb.
        let radius =
            MIN_RING_RADIUS * (growth * (ring + (spoke * INVERSE_GOLDEN_RATIO).fract())).exp();
        let (sin, cos) =
            ((spoke + ring * INVERSE_GOLDEN_RATIO) * TAU / f64::from(RAYS_PER_RING)).sin_cos();
        [radius * cos, radius * sin]
    };
    (0..RAYS_PER_RING).map(f64::from).map(place).collect()
}
