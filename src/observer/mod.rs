//! What a distant telescope measures: the Stokes parameters in squares of its sky, and their sums over a whole source.

mod coarse;
mod fit;
mod squares;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use rayon::prelude::*;

pub(crate) use fit::mass_unit;
use squares::{Square, Squares};

use crate::beams::{Lattice, Sampling};
use crate::lanes::Vector;
use crate::lanes::gpu::{Fault, Gpu};
use crate::matter::{Band, Emitter, Matter, Setting, Stokes, to_screen};
use crate::raster::{Pixel, Region};
use crate::trace::{Optics, Polarimeter, Tracer};

/// The rays that one thread traces at a time, and that a GPU does.
const BATCH: usize = 1024;
const GPU_BATCH: usize = 1 << 18;
/// A pixel that stands out from its neighbors has rays that are no more than this part of it apart.
const SHARPENED: f64 = 0.25;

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

pub(crate) struct Observer<'a> {
    optics: Optics,
    emitter: Emitter,
    squares: Squares,
    band: Band,
    pub subring: Option<u32>,
    pub gpu: Option<&'a Gpu>,
    /// Once this is set, it finds no more light.
    pub stop: Option<&'a AtomicBool>,
    /// How many it has traced.
    pub rays: AtomicUsize,
}

impl Observer<'_> {
    /// The camera of the optics is distant, and they need not know of the matter. There is none if that has no intensity.
    pub fn new(optics: &Optics, matter: &Matter, setting: &Setting) -> Option<Self> {
        let (emitter, detail) = matter.emitter(setting)?;
        let optics = Optics { disk: matter.ring(), volume: matter.volume(setting.hole), ..*optics };
        let (squares, band) = (Squares::new(&optics, detail), matter.band()?);
        Some(Self {
            optics,
            emitter,
            squares,
            band,
            subring: None,
            gpu: None,
            stop: None,
            rays: 0.into(),
        })
    }

    /// The mean intensities in some pixels, in the band's unit. Those that are `sharpened` get more rays.
    pub fn pixels(
        &self,
        pixels: &[Pixel],
        sampling: Sampling,
        sharpened: bool,
    ) -> Result<Vec<Stokes>, Fault> {
        if !sampling.is_adaptive() || sharpened {
            return self.traced(pixels, sampling, sharpened);
        }
        let known = self.interpolated(pixels)?;
        let rough = pixels.iter().zip(&known).filter(|(_, light)| light.is_none());
        let rough = Vec::from_iter(rough.map(|(&pixel, _)| pixel));
        let mut traced = self.traced(&rough, sampling, false)?.into_iter();
        Ok(known.into_iter().filter_map(|light| light.or_else(|| traced.next())).collect())
    }

    /// The same from rays of their own.
    fn traced(
        &self,
        pixels: &[Pixel],
        sampling: Sampling,
        sharpened: bool,
    ) -> Result<Vec<Stokes>, Fault> {
        let (mut all, mut ends) = (Vec::new(), Vec::new());
        let offsets = Vec::from_iter((0..sampling.passes()).map(|pass| {
            let offset = Lattice::new(Region::whole(self.optics.size), sampling, pass).offset;
            Vector(offset.map(|part| if sampling.passes() > 1 { part - 0.5 } else { 0.0 }))
        }));
        for &middle in pixels {
            let pixel = Square { middle, side: 1.0 };
            if sampling == Sampling::Auto {
                self.squares.divide(pixel, if sharpened { SHARPENED } else { 1.0 }, &mut all);
            } else {
                let side = (offsets.len() as f64).sqrt().recip();
                all.extend(
                    offsets
                        .iter()
                        .map(|&offset| Square { middle: (Vector(middle) + offset).0, side }),
                );
            }
            ends.push(all.len());
        }
        let (light, starts) = (self.light(&all)?, [0].into_iter().chain(ends.clone()));
        Ok(starts.zip(ends).map(|(start, end)| sum(light[start..end].iter().copied())).collect())
    }

    /// The light of all of the source, but for any that is in a `hidden` part of the picture.
    pub fn totals(&self, hidden: Option<Region>) -> Result<Totals, Fault> {
        let shown = |square: &Square| 1.0 - hidden.map_or(0.0, |region| square.part_in(region));
        let mut all = self.squares.whole();
        all.retain(|square| shown(square) > 0.0);
        let (light, length) = (self.light(&all)?, self.optics.pixel_length());
        let parts =
            || all.iter().zip(&light).map(|(square, &light)| (square, light * shown(square)));
        let (total, center) =
            (sum(parts().map(|(_, light)| light)), Vector(self.optics.size.center()));
        let weighted =
            sum(parts().map(|(square, light)| (Vector(square.middle) - center) * light[0]));
        Ok(Totals {
            stokes: (total * (self.band.unit * (length * self.band.angular_scale()).powi(2))).0,
            centroid: [weighted[0], -weighted[1]]
                .map(|weighted| weighted / total[0].max(f64::MIN_POSITIVE) * length),
        })
    }

    /// The intensities in some squares, each times its area.
    fn light(&self, squares: &[Square]) -> Result<Vec<Stokes>, Fault> {
        self.rays.fetch_add(squares.len(), Ordering::Relaxed);
        let Some(gpu) = self.gpu else {
            return Ok(squares.par_chunks(BATCH).flat_map_iter(|some| self.trace(some)).collect());
        };
        let batches: Result<Vec<_>, _> =
            squares.chunks(GPU_BATCH).map(|some| self.trace_on(gpu, some)).collect();
        Ok(batches?.concat())
    }

    /// Rays that do not fit are taken in halves.
    fn trace_on(&self, gpu: &Gpu, squares: &[Square]) -> Result<Vec<Stokes>, Fault> {
        match (gpu.run(|| self.trace(squares)), squares.split_at(squares.len() / 2)) {
            (Err(Fault::Full), (first, second)) if first.len() >= BATCH => {
                Ok([self.trace_on(gpu, first)?, self.trace_on(gpu, second)?].concat())
            }
            (light, _) => light,
        }
    }

    fn trace(&self, squares: &[Square]) -> Vec<Stokes> {
        if self.stop.is_some_and(|stop| stop.load(Ordering::Relaxed)) {
            return vec![Vector([0.0; 4]); squares.len()];
        }
        let Optics { camera, size, .. } = &self.optics;
        let places = Vec::from_iter(squares.iter().map(|square| square.middle));
        let polarimeter = Polarimeter { emitter: &self.emitter, subring: self.subring };
        let (sin, cos) = (2.0 * camera.placement().turn.roll.radians()).sin_cos();
        let on_sky = |(square, Vector([i, q, u, v])): (&Square, Stokes)| {
            let turn = to_screen(&camera.photon_at(*size, square.middle))
                .complex_times(Vector([cos, sin]));
            let Vector([q, u]) = Vector([q, u]).complex_times(turn);
            Vector([i, q, u, v]) * square.side.powi(2)
        };
        squares
            .iter()
            .zip(Tracer::for_picture(&self.optics).stokes(polarimeter, &places))
            .map(on_sky)
            .collect()
    }
}

fn sum<const N: usize>(terms: impl Iterator<Item = Vector<f64, N>>) -> Vector<f64, N> {
    terms.fold(Vector([0.0; N]), |sum, term| sum + term)
}
