//! What a distant telescope measures: the Stokes parameters in each pixel, and their totals over a whole source (all
//! the emitting matter). Lengths are in M, the hole's mass.
//!
//! Mueller matrices, which transfer polarized light, cannot be filtered as colors are, so polarized pictures do not go
//! through [`beams`](crate::beams), the rays with pixel footprints that other pictures use. Instead one ray is traced
//! for each *cell* of a [`quadtree`] over the image plane, and cells are summed with a box filter. Far from the hole a
//! cell spans many pixels, which then come from [`interpolation`]. [`mass_unit`] scales a simulation's density to a flux.
//!
//! [`Optics`] is all that rays depend on: the camera, the picture's size, and bounds on the disk and on any volume of
//! gas. [`Sampling`] is either adaptive (`Auto`, or `Quick` for a preview), or a fixed number of *passes*, each a ray
//! per pixel at its own subpixel offset.

mod interpolation;
mod mass_unit;
mod quadtree;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use rayon::prelude::*;

pub(crate) use mass_unit::fit_mass_unit;
use quadtree::{ScreenCell, ScreenQuadtree};

use crate::beams::{Lattice, Sampling};
use crate::kernel::Vector;
use crate::kernel::gpu::{Gpu, GpuError};
use crate::matter::{Band, Emitter, Matter, Stokes, ViewContext, qu_rotation_to_screen};
use crate::raster::{Pixel, Region};
use crate::trace::{Optics, StokesMarcher, Tracer};

/// How many rays one thread traces at a time.
const CPU_BATCH_RAYS: usize = 1024;
/// How many rays a GPU traces at a time.
const GPU_BATCH_RAYS: usize = 1 << 18;
/// The largest side of a cell in a supersampled pixel, in pixels.
const SUPERSAMPLED_SIDE: f64 = 0.25;

/// The flux and the centroid of a whole source.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    /// I, Q, U and V in janskys, with the IAU's sign conventions.
    pub stokes: [f64; 4],
    /// The intensity-weighted mean position, in M from the hole, to the right and upward.
    pub centroid: [f64; 2],
}

impl Totals {
    /// The fraction of the flux that is linearly polarized, and the electric vector position angle (EVPA) in degrees
    /// east of north.
    pub fn linear(&self) -> (f64, f64) {
        let [i, q, u, _] = self.stokes;
        (q.hypot(u) / i.max(f64::MIN_POSITIVE), u.atan2(q).to_degrees() / 2.0)
    }
}

/// Traces polarized rays from a distant camera to one scene's matter.
pub(crate) struct PolarizedObserver<'a> {
    optics: Optics,
    /// The plasma or the thermal disk that gives the light.
    emitter: Emitter,
    quadtree: ScreenQuadtree,
    /// The observing band. It gives the unit of intensity in janskys per steradian, and the angle of 1 M on our sky.
    band: Band,
    /// The order of the one lensed image whose light counts, with 0 for the direct image, or `None` for all of them.
    pub subring: Option<u32>,
    /// The GPU to trace on, or `None` for the CPU's threads.
    pub gpu: Option<&'a Gpu>,
    /// A flag that cancels the work. Once it is set, all further rays give zero.
    pub stop: Option<&'a AtomicBool>,
    /// How many rays have been traced.
    pub ray_count: AtomicUsize,
}

impl PolarizedObserver<'_> {
    /// The observer of `matter` through `optics`, whose camera must be distant, at the azimuth and the time of `view`.
    /// The matter's bounds are taken from `matter`, and not from `optics`. Returns `None` if no matter emits a physical
    /// intensity.
    pub fn new(optics: &Optics, matter: &Matter, view: &ViewContext) -> Option<Self> {
        // `spacing` is how far apart rays may be and still resolve the source.
        let (emitter, spacing) = matter.emitter(view)?;
        let optics = Optics { disk: matter.annulus(), volume: matter.volume(view.hole), ..*optics };
        // No rays are spent on the part of a disk that is dark.
        let disk = matter.thermal.map(|disk| disk.bright_annulus(view.hole)).or(optics.disk);
        let (quadtree, band) =
            (ScreenQuadtree::new(&Optics { disk, ..optics }, spacing), matter.band()?);
        Some(Self {
            optics: optics.for_smooth_disk(),
            emitter,
            quadtree,
            band,
            subring: None,
            gpu: None,
            stop: None,
            ray_count: 0.into(),
        })
    }

    /// The mean Stokes parameters in each of these pixels, in the band's unit of intensity. Set `supersample` for
    /// pixels on a sharp edge of the image, which then get more rays under `Sampling::Auto`.
    pub fn pixels(
        &self,
        pixels: &[Pixel],
        sampling: Sampling,
        supersample: bool,
    ) -> Result<Vec<Stokes>, GpuError> {
        if !sampling.is_adaptive() || supersample {
            return self.traced_pixels(pixels, sampling, supersample);
        }
        let interpolated = self.interpolated_pixels(pixels)?;
        // Where the light is too rough to interpolate, the pixels are traced.
        let rough = pixels.iter().zip(&interpolated).filter(|(_, light)| light.is_none());
        let rough = Vec::from_iter(rough.map(|(&pixel, _)| pixel));
        let mut traced = self.traced_pixels(&rough, sampling, supersample)?.into_iter();
        Ok(interpolated.into_iter().filter_map(|light| light.or_else(|| traced.next())).collect())
    }

    /// As [`Self::pixels`], with no interpolation.
    fn traced_pixels(
        &self,
        pixels: &[Pixel],
        sampling: Sampling,
        supersample: bool,
    ) -> Result<Vec<Stokes>, GpuError> {
        // `cells` holds the cells of all the pixels in turn, and `ends` says where each pixel's cells end.
        let (mut cells, mut ends) = (Vec::new(), Vec::new());
        // A `Lattice` is one pass's grid of rays. Its offset is from 0 to 1, so it is centered here. A single pass goes
        // through the pixel's center.
        let offsets = Vec::from_iter((0..sampling.pass_count()).map(|pass| {
            let offset = Lattice::new(Region::whole(self.optics.size), sampling, pass).offset;
            Vector(offset.map(|part| if sampling.pass_count() > 1 { part - 0.5 } else { 0.0 }))
        }));
        for &center in pixels {
            let pixel = ScreenCell { center, side: 1.0 };
            if sampling == Sampling::Auto {
                self.quadtree.subdivide(
                    pixel,
                    if supersample { SUPERSAMPLED_SIDE } else { 1.0 },
                    &mut cells,
                );
            } else {
                let side = (offsets.len() as f64).sqrt().recip();
                cells.extend(
                    offsets
                        .iter()
                        .map(|&offset| ScreenCell { center: (Vector(center) + offset).0, side }),
                );
            }
            ends.push(cells.len());
        }
        let (light, starts) = (self.cell_fluxes(&cells)?, [0].into_iter().chain(ends.clone()));
        Ok(starts.zip(ends).map(|(start, end)| sum(light[start..end].iter().copied())).collect())
    }

    /// The totals of the whole source, even outside the picture, less any light within a `hidden` region of the
    /// picture.
    pub fn totals(&self, hidden: Option<Region>) -> Result<Totals, GpuError> {
        let visible_fraction =
            |cell: &ScreenCell| 1.0 - hidden.map_or(0.0, |region| cell.coverage_by(region));
        let mut cells = self.quadtree.source_cells();
        cells.retain(|cell| visible_fraction(cell) > 0.0);
        // `pixel_length` is a pixel's width at the hole, in M.
        let (light, pixel_length) = (self.cell_fluxes(&cells)?, self.optics.pixel_length());
        let parts = || {
            cells.iter().zip(&light).map(|(cell, &light)| (cell, light * visible_fraction(cell)))
        };
        let (total, center) =
            (sum(parts().map(|(_, light)| light)), Vector(self.optics.size.center()));
        let weighted = sum(parts().map(|(cell, light)| (Vector(cell.center) - center) * light[0]));
        Ok(Totals {
            stokes: (total
                * (self.band.intensity_unit * (pixel_length * self.band.angular_scale()).powi(2)))
            .0,
            centroid: [weighted[0], -weighted[1]]
                .map(|weighted| weighted / total[0].max(f64::MIN_POSITIVE) * pixel_length),
        })
    }

    /// The Stokes parameters at the center of each cell, times its area in pixels.
    fn cell_fluxes(&self, cells: &[ScreenCell]) -> Result<Vec<Stokes>, GpuError> {
        self.ray_count.fetch_add(cells.len(), Ordering::Relaxed);
        let Some(gpu) = self.gpu else {
            return Ok(cells
                .par_chunks(CPU_BATCH_RAYS)
                .flat_map_iter(|batch| self.trace(batch))
                .collect());
        };
        let batches: Result<Vec<_>, _> =
            cells.chunks(GPU_BATCH_RAYS).map(|batch| self.trace_on_gpu(gpu, batch)).collect();
        Ok(batches?.concat())
    }

    /// Runs [`Self::trace`] on a GPU. A batch that does not fit in its memory is split in halves.
    fn trace_on_gpu(&self, gpu: &Gpu, cells: &[ScreenCell]) -> Result<Vec<Stokes>, GpuError> {
        match (gpu.run(|| self.trace(cells)), cells.split_at(cells.len() / 2)) {
            (Err(GpuError::OutOfMemory), (first, second)) if first.len() >= CPU_BATCH_RAYS => {
                Ok([self.trace_on_gpu(gpu, first)?, self.trace_on_gpu(gpu, second)?].concat())
            }
            (light, _) => light,
        }
    }

    /// [`Self::cell_fluxes`] for one batch, on this thread or the active GPU.
    fn trace(&self, cells: &[ScreenCell]) -> Vec<Stokes> {
        if self.stop.is_some_and(|stop| stop.load(Ordering::Relaxed)) {
            return vec![Vector([0.0; 4]); cells.len()];
        }
        let Optics { camera, size, .. } = &self.optics;
        let centers = Vec::from_iter(cells.iter().map(|cell| cell.center));
        // The marcher integrates the polarized transfer along each ray.
        let marcher = StokesMarcher { emitter: &self.emitter, subring: self.subring };
        // Q + iU is rotated from each ray's own axes to the screen's, and then by twice the camera's roll angle.
        let (sin, cos) = (2.0 * camera.placement().turn.roll.radians()).sin_cos();
        let to_screen = |(cell, Vector([i, q, u, v])): (&ScreenCell, Stokes)| {
            let rotation = qu_rotation_to_screen(&camera.photon_at(*size, cell.center))
                .complex_mul(Vector([cos, sin]));
            let Vector([q, u]) = Vector([q, u]).complex_mul(rotation);
            Vector([i, q, u, v]) * cell.side.powi(2)
        };
        cells
            .iter()
            .zip(Tracer::for_picture(&self.optics).trace_stokes(marcher, &centers))
            .map(to_screen)
            .collect()
    }
}

fn sum<const N: usize>(terms: impl Iterator<Item = Vector<f64, N>>) -> Vector<f64, N> {
    terms.fold(Vector([0.0; N]), |sum, term| sum + term)
}
