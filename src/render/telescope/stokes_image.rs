//! Renders images of the Stokes parameters for a camera at infinity, before any telescope's beam (its point spread
//! function) is applied.
//!
//! Polarized rays do not go through the renderer of color pictures. A [`PolarizedObserver`] gives each pixel's mean
//! Stokes vector, by polarized radiative transfer. This module feeds it the pixels in batches, averages over the time
//! that the shutter is open, and then supersamples the pixels that lie on edges.
//!
//! A scene's [`Optics`] are all that its rays depend on, such as the camera, and its `look` holds the matter and the
//! time. Its `subring`, if any, is the order of the one lensed image to keep. A `snapshot` is a loaded GRMHD dump.

use std::sync::atomic::Ordering;

use crate::beams::Lattice;
use crate::kernel::Vector;
use crate::matter::Stokes;
use crate::polarimetry::PolarizedObserver;
use crate::raster::{CropWindow, Raster, Size};
use crate::render::motion_blur::shutter::ShutterInterval;
use crate::render::{Options, RenderError, Renderer};
use crate::scene::{Sampling, Scene};
use crate::trace::Optics;

/// About how many rays are requested at a time, which bounds the memory and the time between reports of progress.
const RAYS_PER_BATCH: usize = 1 << 17;
/// About how many rays a supersampled pixel takes.
const RAYS_PER_EDGE_PIXEL: usize = 16;
/// A pixel is on an edge if it differs from the mean of two opposite neighbors by more than this fraction of the
/// brightest of the three.
const EDGE_CONTRAST: f32 = 0.1;
/// In that test, the brightest of the three counts as at least this fraction of the image's peak, so that faint areas
/// are not supersampled.
const BRIGHTNESS_FLOOR: f32 = 0.02;
/// Motion blur averages the middles of 2^`SHUTTER_DEPTH` equal shutter intervals.
const SHUTTER_DEPTH: u32 = 2;

/// The Stokes parameters of each pixel in a crop window, the wanted rectangle of the picture.
pub struct StokesImage {
    /// The images of I, and then of Q, U and V if the light is polarized, in the observing band's unit of intensity.
    pub planes: Vec<Raster<f32>>,
    /// The number of rays that were traced.
    pub rays: usize,
}

impl Renderer<'_> {
    /// Builds the polarized observer of a scene's matter through `optics`, whose camera must be distant. It uses this
    /// renderer's device and cancellation flag. Returns `None` if no matter emits a physical intensity.
    pub(in crate::render) fn polarized_observer(
        &self,
        scene: &Scene,
        optics: &Optics,
    ) -> Option<PolarizedObserver<'_>> {
        let mut observer = PolarizedObserver::new(
            optics,
            &scene.look.matter,
            &scene.look.view_context(optics, self.assets.snapshot()),
        )?;
        (observer.subring, observer.gpu, observer.stop) =
            (scene.subring, self.device.working_gpu(), self.options.stop);
        Some(observer)
    }

    /// Renders the Stokes images of a crop window, for a scene that [uses the polarized
    /// observer](Scene::uses_polarized_observer).
    pub(in crate::render) fn stokes_image(
        &self,
        window: CropWindow,
        options: &Options,
    ) -> Result<StokesImage, RenderError> {
        // A shutter gives the scenes at an interval's start, middle and end.
        const MIDDLE: usize = 1;
        let mut scenes = match &self.shutter {
            Some(shutter) => ShutterInterval::all_at_depth(SHUTTER_DEPTH)
                .map(|interval| shutter.scenes(interval)[MIDDLE])
                .collect(),
            None => vec![&self.scene],
        };
        if scenes.iter().all(|scene| scene.has_intensity_of(scenes[0])) {
            scenes.truncate(1);
        }
        let observers = Vec::from_iter(
            scenes.into_iter().filter_map(|scene| self.polarized_observer(scene, &scene.optics)),
        );
        let (Size { width, height }, sampling) = (window.size(), self.scene.sampling);
        let [columns, rows] =
            [window.columns, window.rows].map(|crop| Vec::from_iter(crop.indices()));
        let plane_count = if self.scene.look.matter.is_polarized() { 4 } else { 1 };
        let mut planes = (0..plane_count)
            .map(|_| Raster::zeroed(window.size()))
            .collect::<Result<Vec<_>, _>>()?;

        // Computes the pixels with these row-major indices, and overwrites them in `planes`.
        let observe = |planes: &mut [Raster<f32>], indices: &[usize], supersample: bool| {
            let pixels = Vec::from_iter(
                indices
                    .iter()
                    .map(|index| [columns[index % width] as f64, rows[index / width] as f64]),
            );
            let mut sums: Vec<Stokes> = vec![Vector([0.0; 4]); pixels.len()];
            for observer in &observers {
                let light = observer.pixels(&pixels, sampling, supersample)?;
                sums.iter_mut().zip(light).for_each(|(sum, light)| {
                    *sum = *sum + light * (observers.len() as f64).recip()
                });
            }
            for (parameter, plane) in planes.iter_mut().enumerate() {
                indices
                    .iter()
                    .zip(&sums)
                    .for_each(|(&index, sum)| plane.values_mut()[index] = sum[parameter] as f32);
            }
            options.check_cancelled()
        };
        // A sampling pass is one ray per pixel. `Sampling::Auto`, which is adaptive, counts as one.
        let (mut batch, batch_size) = (Vec::new(), RAYS_PER_BATCH / sampling.pass_count() as usize);
        // Pixels are listed in square blocks, so that those that share interpolated rays are in the same batch.
        let side = Lattice::BLOCK_SIDE;
        let blocks = (0..height)
            .step_by(side)
            .flat_map(|top| (0..width).step_by(side).map(move |left| (top, left)));
        for (top, left) in blocks {
            batch.extend(
                (top..height.min(top + side)).flat_map(|row| {
                    (left..width.min(left + side)).map(move |col| row * width + col)
                }),
            );
            let is_last_block = top + side >= height && left + side >= width;
            if batch.len() >= batch_size || is_last_block {
                let supersample = false;
                observe(&mut planes, &batch, supersample)?;
                (options.progress)(batch.drain(..).len() as f64 / window.size().area() as f64);
            }
        }
        if sampling == Sampling::Auto {
            let supersample = true;
            edge_pixels(&planes[0])
                .chunks(RAYS_PER_BATCH / RAYS_PER_EDGE_PIXEL)
                .try_for_each(|batch| observe(&mut planes, batch, supersample))?;
        }
        Ok(StokesImage {
            planes,
            rays: observers.iter().map(|observer| observer.ray_count.load(Ordering::Relaxed)).sum(),
        })
    }
}

/// Returns the row-major indices of the pixels whose vertical or horizontal second difference marks an edge.
fn edge_pixels(intensity: &Raster<f32>) -> Vec<usize> {
    let (values, width) = (intensity.values(), intensity.size().width);
    let floor = BRIGHTNESS_FLOOR * values.iter().copied().fold(0.0, f32::max);
    let is_edge_along = |index: usize, stride: usize| {
        let (Some(before), Some(after)) =
            (values.get(index.wrapping_sub(stride)), values.get(index + stride))
        else {
            return false;
        };
        (values[index] - before.midpoint(*after)).abs()
            > EDGE_CONTRAST * values[index].max(*before).max(*after).max(floor)
    };
    (0..values.len())
        .filter(|&index| {
            is_edge_along(index, width)
                || (1..width - 1).contains(&(index % width)) && is_edge_along(index, 1)
        })
        .collect()
}
