//! The profile of an emission line from the thin disk, as a distant telescope has it.

use std::f64::consts::TAU;

use rayon::prelude::*;

use crate::angle::Degrees;
use crate::camera::{Camera, Placement, Projection};
use crate::kerr::BlackHole;
use crate::raster::Size;
use crate::trace::{Annulus, Method, Optics, RayMap, Tracer};

/// The screen is covered by rings that are evenly spaced in the logarithm of their radius, so that
/// the bright inner disk gets its share of rays however large the disk is.
const RINGS: u32 = 2400;
const SPOKES: u32 = 2584;
const GOLDEN: f64 = 0.618_033_988_749_895;
/// The smallest ring, which is well inside the image of the horizon.
const SMALLEST: f64 = 0.05;

/// The energy flux at each shift g.
#[derive(Clone, Debug, PartialEq)]
pub struct LineProfile {
    /// Pairs of g and the flux per unit g, at even steps of [`Self::STEP`]. The area under it is 1.
    pub bins: Vec<[f64; 2]>,
}

impl LineProfile {
    /// The width of a bin.
    pub const STEP: f64 = 0.001;

    /// The profile of an opaque disk whose emissivity is r^−index, seen from the angle `theta`.
    /// There is none from exactly edge-on.
    pub fn new(hole: BlackHole, disk: Annulus, theta: Degrees, index: f64) -> Option<Self> {
        // The screen's unit is M, and the tolerance is not tightened for pixels.
        let placement =
            Placement { theta, projection: Projection::Distant(1.0), ..Placement::default() };
        let camera = Camera::new(hole, placement).ok()?;
        let size = Size { width: 1, height: 1 };
        let optics = Optics {
            camera,
            size,
            disk: Some(disk),
            volume: None,
            method: Method::Kerr,
            tolerance: 1e-5,
            timed: false,
        };
        let growth = ((disk.outer + 8.0) / SMALLEST).ln() / f64::from(RINGS);

        let ring = |ring: u32| {
            // Each spoke has its own place across the ring, or a face-on disk would give a comb.
            let place = |spoke: u32| {
                let radius = SMALLEST
                    * (growth * (f64::from(ring) + (f64::from(spoke) * GOLDEN).fract())).exp();
                let (sin, cos) = ((f64::from(spoke) + f64::from(ring) * GOLDEN) * TAU
                    / f64::from(SPOKES))
                .sin_cos();
                [radius * cos, radius * sin]
            };
            let places = (0..SPOKES).map(place).collect::<Vec<_>>();
            let mut map = RayMap::default();
            let mut flux = Vec::new();
            Tracer::new(&optics).trace(&places, &mut map);
            for (ray, [x, y]) in map.rays().zip(places) {
                let Some((_, hit)) = disk.first_hit(&ray) else { continue };
                let (g, r) = (f64::from(hit.shift), f64::from(hit.r));
                let bin = (g / Self::STEP).clamp(0.0, 1e5) as usize;
                flux.resize(flux.len().max(bin + 1), 0.0);
                flux[bin] += (x * x + y * y) * g.powi(4) * (r / disk.inner).powf(-index);
            }
            flux
        };
        let rings: Vec<Vec<f64>> = (0..RINGS).into_par_iter().map(ring).collect();
        let count = rings.iter().map(Vec::len).max()?;
        let flux: Vec<f64> =
            (0..=count).map(|bin| rings.iter().filter_map(|ring| ring.get(bin)).sum()).collect();
        let first = flux.iter().position(|&flux| flux > 0.0)?;
        let area = flux.iter().sum::<f64>() * Self::STEP;
        let bins = (first.saturating_sub(1)..=count)
            .map(|bin| [(bin as f64 + 0.5) * Self::STEP, flux[bin] / area]);
        (theta.0 != 90.0).then(|| Self { bins: bins.collect() })
    }

    /// The mean of g, and its standard deviation.
    pub fn moments(&self) -> (f64, f64) {
        let moment = |power: i32| {
            self.bins.iter().map(|[g, flux]| g.powi(power) * flux * Self::STEP).sum::<f64>()
        };
        (moment(1), (moment(2) - moment(1).powi(2)).max(0.0).sqrt())
    }
}
