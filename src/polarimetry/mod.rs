//! What a distant telescope measures: the Stokes parameters in squares of its sky, and their sums over a whole source.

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

/// The rays that one thread traces at a time, and that a GPU does.
const CPU_BATCH_RAYS: usize = 1024;
const GPU_BATCH_RAYS: usize = 1 << 18;
/// A pixel that stands out from its neighbors has rays that are no more than this part of it apart.
const SUPERSAMPLED_SIDE: f64 = 0.25;

/// The light of all of a source.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    /// I, Q, U and V in janskys, with the signs of the IAU.
    pub stokes: [f64; 4],
    /// The mean place of I in M from the hole, to the right and upward.
    pub centroid: [f64; 2],
}

impl Totals {
    /// The part of the light that is linearly polarized, and the angle of its electric vector east of north, in degrees.
    pub fn linear(&self) -> (f64, f64) {
        let [i, q, u, _] = self.stokes;
        (q.hypot(u) / i.max(f64::MIN_POSITIVE), u.atan2(q).to_degrees() / 2.0)
    }
}

pub(crate) struct PolarizedObserver<'a> {
    optics: Optics,
    emitter: Emitter,
    quadtree: ScreenQuadtree,
    band: Band,
    pub subring: Option<u32>,
    pub gpu: Option<&'a Gpu>,
    /// Once this is set, it finds no more light.
    pub stop: Option<&'a AtomicBool>,
    /// How many it has traced.
    pub ray_count: AtomicUsize,
}

impl PolarizedObserver<'_> {
    /// The camera of the optics is distant, and they need not know of the matter. There is none if that has no intensity.
    pub fn new(optics: &Optics, matter: &Matter, setting: &ViewContext) -> Option<Self> {
        let (emitter, detail) = matter.emitter(setting)?;
        let optics =
            Optics { disk: matter.annulus(), volume: matter.volume(setting.hole), ..*optics };
        let (quadtree, band) = (ScreenQuadtree::new(&optics, detail), matter.band()?);
        Some(Self {
            optics,
            emitter,
            quadtree,
            band,
            subring: None,
            gpu: None,
            stop: None,
            ray_count: 0.into(),
        })
    }

    /// The mean intensities in some pixels, in the band's unit. Those that are `sharpened` get more rays.
    pub fn pixels(
        &self,
        pixels: &[Pixel],
        sampling: Sampling,
        sharpened: bool,
    ) -> Result<Vec<Stokes>, GpuError> {
        if !sampling.is_adaptive() || sharpened {
            return self.traced_pixels(pixels, sampling, sharpened);
        }
        let known = self.interpolated_pixels(pixels)?;
        let rough = pixels.iter().zip(&known).filter(|(_, light)| light.is_none());
        let rough = Vec::from_iter(rough.map(|(&pixel, _)| pixel));
        let mut traced = self.traced_pixels(&rough, sampling, false)?.into_iter();
        Ok(known.into_iter().filter_map(|light| light.or_else(|| traced.next())).collect())
    }

    /// The same from rays of their own.
    fn traced_pixels(
        &self,
        pixels: &[Pixel],
        sampling: Sampling,
        sharpened: bool,
    ) -> Result<Vec<Stokes>, GpuError> {
        let (mut all, mut ends) = (Vec::new(), Vec::new());
        let offsets = Vec::from_iter((0..sampling.pass_count()).map(|pass| {
            let offset = Lattice::new(Region::whole(self.optics.size), sampling, pass).offset;
            Vector(offset.map(|part| if sampling.pass_count() > 1 { part - 0.5 } else { 0.0 }))
        }));
        for &center in pixels {
            let pixel = ScreenCell { center, side: 1.0 };
            if sampling == Sampling::Auto {
                self.quadtree.subdivide(
                    pixel,
                    if sharpened { SUPERSAMPLED_SIDE } else { 1.0 },
                    &mut all,
                );
            } else {
                let side = (offsets.len() as f64).sqrt().recip();
                all.extend(
                    offsets
                        .iter()
                        .map(|&offset| ScreenCell { center: (Vector(center) + offset).0, side }),
                );
            }
            ends.push(all.len());
        }
        let (light, starts) = (self.cell_fluxes(&all)?, [0].into_iter().chain(ends.clone()));
        Ok(starts.zip(ends).map(|(start, end)| sum(light[start..end].iter().copied())).collect())
    }

    /// The light of all of the source, but for any that is in a `hidden` part of the picture.
    pub fn totals(&self, hidden: Option<Region>) -> Result<Totals, GpuError> {
        let shown =
            |square: &ScreenCell| 1.0 - hidden.map_or(0.0, |region| square.coverage_by(region));
        let mut all = self.quadtree.source_cells();
        all.retain(|square| shown(square) > 0.0);
        let (light, length) = (self.cell_fluxes(&all)?, self.optics.pixel_length());
        let parts =
            || all.iter().zip(&light).map(|(square, &light)| (square, light * shown(square)));
        let (total, center) =
            (sum(parts().map(|(_, light)| light)), Vector(self.optics.size.center()));
        let weighted =
            sum(parts().map(|(square, light)| (Vector(square.center) - center) * light[0]));
        Ok(Totals {
            stokes: (total
                * (self.band.intensity_unit * (length * self.band.angular_scale()).powi(2)))
            .0,
            centroid: [weighted[0], -weighted[1]]
                .map(|weighted| weighted / total[0].max(f64::MIN_POSITIVE) * length),
        })
    }

    /// The intensities in some squares, each times its area.
    fn cell_fluxes(&self, squares: &[ScreenCell]) -> Result<Vec<Stokes>, GpuError> {
        self.ray_count.fetch_add(squares.len(), Ordering::Relaxed);
        let Some(gpu) = self.gpu else {
            return Ok(squares
                .par_chunks(CPU_BATCH_RAYS)
                .flat_map_iter(|some| self.trace(some))
                .collect());
        };
        let batches: Result<Vec<_>, _> =
            squares.chunks(GPU_BATCH_RAYS).map(|some| self.trace_on_gpu(gpu, some)).collect();
        Ok(batches?.concat())
    }

    /// Rays that do not fit are taken in halves.
    fn trace_on_gpu(&self, gpu: &Gpu, squares: &[ScreenCell]) -> Result<Vec<Stokes>, GpuError> {
        match (gpu.run(|| self.trace(squares)), squares.split_at(squares.len() / 2)) {
            (Err(GpuError::OutOfMemory), (first, second)) if first.len() >= CPU_BATCH_RAYS => {
                Ok([self.trace_on_gpu(gpu, first)?, self.trace_on_gpu(gpu, second)?].concat())
            }
            (light, _) => light,
        }
    }

    fn trace(&self, squares: &[ScreenCell]) -> Vec<Stokes> {
        if self.stop.is_some_and(|stop| stop.load(Ordering::Relaxed)) {
            return vec![Vector([0.0; 4]); squares.len()];
        }
        let Optics { camera, size, .. } = &self.optics;
        let places = Vec::from_iter(squares.iter().map(|square| square.center));
        let polarimeter = StokesMarcher { emitter: &self.emitter, subring: self.subring };
        let (sin, cos) = (2.0 * camera.placement().turn.roll.radians()).sin_cos();
        let on_sky = |(square, Vector([i, q, u, v])): (&ScreenCell, Stokes)| {
            let turn = qu_rotation_to_screen(&camera.photon_at(*size, square.center))
                .complex_mul(Vector([cos, sin]));
            let Vector([q, u]) = Vector([q, u]).complex_mul(turn);
            Vector([i, q, u, v]) * square.side.powi(2)
        };
        squares
            .iter()
            .zip(Tracer::for_picture(&self.optics).trace_stokes(polarimeter, &places))
            .map(on_sky)
            .collect()
    }
}

fn sum<const N: usize>(terms: impl Iterator<Item = Vector<f64, N>>) -> Vector<f64, N> {
    terms.fold(Vector([0.0; N]), |sum, term| sum + term)
}
