//! The relativistically broadened profile of an emission line from the thin disk, such as iron Kα, for a distant
//! telescope.
//!
//! Rays are traced from a polar grid on Bardeen's screen (the image plane at infinity, in units of the hole's mass M).
//! Each ray that hits the disk adds its flux to a histogram of the frequency ratio g, seen over emitted.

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

/// The number of rings in the polar grid. They are evenly spaced in the logarithm of their radius, so that the bright
/// inner disk gets enough rays however large the disk is.
const RINGS: u32 = 2400;
/// A Fibonacci number, for which steps of the golden ratio spread the rays most evenly.
const RAYS_PER_RING: u32 = 2584;
/// The radius of the smallest ring in M, which is well inside the image of the horizon.
const MIN_RING_RADIUS: f64 = 0.05;
/// How far the screen extends beyond the disk's outer radius, in M. Lensing moves the disk's image outward by less.
const SCREEN_MARGIN: f64 = 8.0;
/// The index of the last bin, at g = 100. It bounds the memory that gas beside the horizon can ask for.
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

/// How a disk emits a line. An `f64` converts to one with that index and no limb darkening, counted in energy.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Emission {
    /// The emissivity is proportional to r^−index.
    pub index: f64,
    /// Limb darkening: how the intensity depends on the angle of emission.
    pub limb: Limb,
    /// Whether energy or photons are counted.
    pub flux: Flux,
}

impl From<f64> for Emission {
    fn from(index: f64) -> Self {
        Self { index, limb: Limb::None, flux: Flux::Energy }
    }
}

/// A line's flux as a function of the frequency ratio g, seen over emitted.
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
    /// The scene has no visible disk.
    #[error("a line comes from the disk, so the scene needs a [disk] that is visible")]
    NoDisk,
    /// The disk is seen exactly edge-on, and so has no area on the sky.
    #[error("a thin disk cannot be seen exactly edge-on; set `camera.theta` to 89 or less")]
    EdgeOn,
    /// The disk is so narrow that it falls between the rays.
    #[error("no ray meets so narrow a disk; move `disk.inner` and `disk.outer` apart")]
    TooNarrow,
}

impl LineProfile {
    /// The width of a bin, in g.
    pub const STEP: f64 = 0.001;

    /// The profile of an opaque disk between two radii, seen at the angle `theta` from the spin axis.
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

    /// Traces the grid and bins its flux. Returns `None` if no ray hits the disk.
    fn integrate(
        hole: BlackHole,
        disk: Annulus,
        theta: Degrees,
        Emission { index, limb, flux }: Emission,
    ) -> Option<Self> {
        // `Optics` is all that decides where rays go. A distant camera's pixels are 1 M wide on the screen.
        // `Tracer::map` traces a ray through each point, and a hit's `shift` is its g.
        let roll = Degrees(0.0);
        let optics =
            Optics { disk: Some(disk), ..Optics::distant(hole, theta, roll)? }.for_smooth_disk();
        // A line's intensity, summed over frequency, goes as g⁴. Each of its photons has g times the energy.
        let power = if flux == Flux::Energy { 4 } else { 3 };
        let ring_flux = |ring: u32| {
            let points = ring_points(ring, disk.outer + SCREEN_MARGIN);
            let mut flux = Vec::new();
            for (ray, [x, y]) in Tracer::new(&optics).map(&points).rays().zip(points) {
                let Some((_image_order, hit)) = disk.first_hit(&ray) else { continue };
                let (g, r) = (f64::from(hit.shift), f64::from(hit.r));
                let bin = (g / Self::STEP).clamp(0.0, LAST_BIN) as usize;
                flux.resize(flux.len().max(bin + 1), 0.0);
                // μ is the cosine of the angle of emission. In the disk's plane, the photon's momentum across it is
                // √Q/r, where Q is Carter's constant. `optics.size` is that of the picture, which is one pixel.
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

/// The points of one ring's rays, in M from the center of a screen with this radius.
fn ring_points(ring: u32, screen_radius: f64) -> Vec<Pixel> {
    let log_spacing = (screen_radius / MIN_RING_RADIUS).ln() / f64::from(RINGS);
    let ring = f64::from(ring);
    let point = |spoke: f64| {
        // The radius is stratified across the ring's width. Otherwise a face-on disk's profile would be a comb of
        // spikes.
        let radius =
            MIN_RING_RADIUS * (log_spacing * (ring + (spoke * INVERSE_GOLDEN_RATIO).fract())).exp();
        let (sin, cos) =
            ((spoke + ring * INVERSE_GOLDEN_RATIO) * TAU / f64::from(RAYS_PER_RING)).sin_cos();
        [radius * cos, radius * sin]
    };
    (0..RAYS_PER_RING).map(f64::from).map(point).collect()
}
