//! The trial of a GPU before it is taken automatically: it must render a small picture of the scene as the CPU does.

use crate::assets::Assets;
use crate::render::{Device, Exposure, Renderer};
use crate::scene::Scene;
use crate::trace::Tracer;

/// About how many pixels the test picture has.
const PROBE_PIXELS: usize = 64 * 36;
/// The limit on the RMS difference between the GPU's and the CPU's sRGB values, on a scale from 0 to 1.
const MAX_RMS_ERROR: f64 = 0.005;
/// The limit on the difference in any one channel of any pixel, on a scale from 0 to 1.
const MAX_ERROR: f64 = 0.15;

/// Whether `device` is a GPU that can trace the scene's rays, and that renders a small picture of it as the CPU does.
pub fn matches_cpu(device: &Device, scene: &Scene, assets: &Assets) -> bool {
    let Some(gpu) = device.working_gpu() else { return false };
    if !Tracer::for_picture(&scene.optics).suits_gpu(gpu.has_f64()) {
        return false;
    }
    let Some(errors) = errors_against_cpu(device, scene, assets) else { return false };
    let sum_of_squares: f64 = errors.iter().map(|error| error * error).sum();
    sum_of_squares < MAX_RMS_ERROR * MAX_RMS_ERROR * errors.len() as f64
        && errors.iter().all(|&error| error < MAX_ERROR)
}

/// Renders the test picture on the CPU and on `device`, and returns the absolute difference of each 8-bit sRGB value,
/// on a scale from 0 to 1. Returns `None` if either render fails.
fn errors_against_cpu(device: &Device, scene: &Scene, assets: &Assets) -> Option<Vec<f64>> {
    let renderer = Renderer::new(&scene.with_pixel_count(PROBE_PIXELS), assets);
    let on_cpu = renderer.render().ok()?;
    // `peak` is the intensity by which radio-emitting matter is normalized. `None` means the picture's greatest.
    let exposure = Exposure { stops: on_cpu.exposure, peak: None };
    let on_gpu = renderer.on(device).render_with(exposure).ok()?;
    let is_16_bit = false;
    let pairs = on_gpu.to_srgb(is_16_bit).ok()?.into_iter().zip(on_cpu.to_srgb(is_16_bit).ok()?);
    Some(pairs.map(|(a, b)| f64::from(a.abs_diff(b)) / 255.0).collect())
}
