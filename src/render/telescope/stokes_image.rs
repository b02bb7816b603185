//! The intensity and the polarization in a cutout, from an observer.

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

/// About how many rays of pixels are listed at a time.
const RAYS_PER_BATCH: usize = 1 << 17;
/// A pixel is on an edge if it differs from the mean of two opposite neighbors by this part of the brightest of the
/// three. One that is under this part of the brightest of all counts as if it were that.
const EDGE_CONTRAST: f32 = 0.1;
const BRIGHTNESS_FLOOR: f32 = 0.02;
/// An open shutter's time is halved this often.
const SHUTTER_DEPTH: u32 = 2;

/// What a telescope has of a cutout.
pub struct StokesImage {
    /// I, and then Q, U and V if the light is polarized.
    pub planes: Vec<Raster<f32>>,
    pub rays: usize,
}

impl Renderer<'_> {
    /// One who looks at a scene through some optics.
    pub(crate) fn polarized_observer(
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

    /// It is for a scene that [is observed](Scene::uses_polarized_observer), and leaves out any beam.
    pub(crate) fn stokes_image(
        &self,
        cutout: CropWindow,
        options: &Options,
    ) -> Result<StokesImage, RenderError> {
        let scenes = match &self.shutter {
            Some(shutter) => ShutterInterval::all_at_depth(SHUTTER_DEPTH)
                .map(|moment| shutter.scenes(moment)[1])
                .collect(),
            None => vec![&self.scene],
        };
        let observers = Vec::from_iter(
            scenes.into_iter().filter_map(|scene| self.polarized_observer(scene, &scene.optics)),
        );
        let (Size { width, height }, sampling) = (cutout.size(), self.scene.sampling);
        let [columns, rows] =
            [cutout.columns, cutout.rows].map(|span| Vec::from_iter(span.indices()));
        let count = if self.scene.look.matter.is_polarized() { 4 } else { 1 };
        let mut planes =
            (0..count).map(|_| Raster::zeroed(cutout.size())).collect::<Result<Vec<_>, _>>()?;

        let observe = |planes: &mut [Raster<f32>], indices: &[usize], sharpened: bool| {
            let pixels = Vec::from_iter(
                indices
                    .iter()
                    .map(|index| [columns[index % width] as f64, rows[index / width] as f64]),
            );
            let mut sums: Vec<Stokes> = vec![Vector([0.0; 4]); pixels.len()];
            for observer in &observers {
                let light = observer.pixels(&pixels, sampling, sharpened)?;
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
        let (mut waiting, most) = (Vec::new(), RAYS_PER_BATCH / sampling.pass_count() as usize);
        for (top, left) in (0..height)
            .step_by(Lattice::BLOCK_SIDE)
            .flat_map(|top| (0..width).step_by(Lattice::BLOCK_SIDE).map(move |left| (top, left)))
        {
            waiting.extend((top..height.min(top + Lattice::BLOCK_SIDE)).flat_map(|row| {
                (left..width.min(left + Lattice::BLOCK_SIDE)).map(move |col| row * width + col)
            }));
            if waiting.len() >= most
                || top + Lattice::BLOCK_SIDE >= height && left + Lattice::BLOCK_SIDE >= width
            {
                observe(&mut planes, &waiting, false)?;
                (options.progress)(waiting.drain(..).len() as f64 / cutout.size().area() as f64);
            }
        }
        if sampling == Sampling::Auto {
            edge_pixels(&planes[0])
                .chunks(RAYS_PER_BATCH / 16)
                .try_for_each(|some| observe(&mut planes, some, true))?;
        }
        Ok(StokesImage {
            planes,
            rays: observers.iter().map(|observer| observer.ray_count.load(Ordering::Relaxed)).sum(),
        })
    }
}

/// The indices of the pixels that are on edges.
fn edge_pixels(intensity: &Raster<f32>) -> Vec<usize> {
    let (values, width) = (intensity.values(), intensity.size().width);
    let dim = BRIGHTNESS_FLOOR * values.iter().copied().fold(0.0, f32::max);
    let bends = |index: usize, step: usize| {
        let (Some(before), Some(after)) =
            (values.get(index.wrapping_sub(step)), values.get(index + step))
        else {
            return false;
        };
        (values[index] - before.midpoint(*after)).abs()
            > EDGE_CONTRAST * values[index].max(*before).max(*after).max(dim)
    };
    (0..values.len())
        .filter(|&index| {
            bends(index, width) || (1..width - 1).contains(&(index % width)) && bends(index, 1)
        })
        .collect()
}
