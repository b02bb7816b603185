//! The two tests of automatic device selection: whether a job is long enough to repay a GPU's startup, and whether the
//! GPU renders it correctly.
//!
//! Neither depends on a timing or on the number of threads. So a job (a picture or an animation) gets the same device
//! on every run on one machine.
//!
//! A scene's `optics` hold the picture's size, and the bounds of any *volume*: gas that must be ray marched. A
//! *sampling pass* is one ray per pixel, and adaptive sampling counts as one pass. `Tracer::for_picture` is the ray
//! tracer at the accuracy that a picture needs.

use crate::assets::Assets;
use crate::render::{Device, Exposure, Renderer};
use crate::scene::Scene;
use crate::trace::Tracer;

/// About how many CPU seconds a million pixels take in a scene with no volume, for each sampling pass.
const CPU_SECONDS_WITHOUT_VOLUME: f64 = 0.2;
/// About how many CPU seconds a million pixels take in a scene with a volume, for each sampling pass.
const CPU_SECONDS_WITH_VOLUME: f64 = 1.3;
/// About what a frame of an animation costs, relative to a still.
const ANIMATION_COST_FACTOR: f64 = 2.0;
/// The CPU seconds that a laptop's cores deliver in the few seconds that it takes to open a GPU and compile its
/// shaders.
const BREAK_EVEN_CPU_SECONDS: f64 = 20.0;
/// About how many pixels the test picture has.
const PROBE_PIXELS: usize = 64 * 36;
/// The limit on the RMS difference between the GPU's and the CPU's sRGB values, on a scale from 0 to 1.
const MAX_RMS_ERROR: f64 = 0.005;
/// The limit on the difference in any one channel of any pixel, on a scale from 0 to 1.
const MAX_ERROR: f64 = 0.15;

/// Whether `frames` pictures of a scene are estimated to cost more than a GPU's startup, and a GPU with `f64` could
/// trace their rays.
pub fn repays_gpu_startup(scene: &Scene, frames: u32) -> bool {
    let megapixels = scene.optics.size.area() as f64 * f64::from(scene.sampling.pass_count()) / 1e6;
    let cost = if scene.optics.volume.is_some() {
        CPU_SECONDS_WITH_VOLUME
    } else {
        CPU_SECONDS_WITHOUT_VOLUME
    };
    let pictures = if frames > 1 { ANIMATION_COST_FACTOR * f64::from(frames) } else { 1.0 };
    let has_f64 = true;
    megapixels * cost * pictures > BREAK_EVEN_CPU_SECONDS
        && Tracer::for_picture(&scene.optics).suits_gpu(has_f64)
}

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
