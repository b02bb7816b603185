//! Whether a GPU is worth its start, and can be trusted. Neither rests on a clock or on the number of threads, so a job
//! gets the same device each time, and in each of its parts.

use crate::assets::Assets;
use crate::render::{Device, Exposure, Picture, Renderer};
use crate::scene::Scene;
use crate::trace::Tracer;

/// About the CPU seconds of a million pixels, without a volume and with one. A film's take twice that.
const CPU_SECONDS_WITHOUT_VOLUME: f64 = 0.2;
const CPU_SECONDS_WITH_VOLUME: f64 = 1.3;
/// To open a GPU and compile for it takes a few seconds, in which a laptop's cores do about this much.
const BREAK_EVEN_CPU_SECONDS: f64 = 20.0;
/// The probe's pixels, and how far they may be from the CPU's: as an RMS of their codes, and at the worst.
const PROBE_PIXELS: usize = 64 * 36;
const MAX_RMS_ERROR: f64 = 0.005;
const MAX_ERROR: f64 = 0.15;

pub fn repays_gpu_startup(scene: &Scene, frames: u32) -> bool {
    let pixels = scene.optics.size.area() as f64 * f64::from(scene.sampling.pass_count()) / 1e6;
    let cost = if scene.optics.volume.is_some() {
        CPU_SECONDS_WITH_VOLUME
    } else {
        CPU_SECONDS_WITHOUT_VOLUME
    };
    let pictures = if frames > 1 { 2.0 * f64::from(frames) } else { 1.0 };
    pixels * cost * pictures > BREAK_EVEN_CPU_SECONDS
        && Tracer::for_picture(&scene.optics).suits_gpu(true)
}

pub fn matches_cpu(device: &Device, scene: &Scene, assets: &Assets) -> bool {
    let suits =
        |gpu: &crate::kernel::gpu::Gpu| Tracer::for_picture(&scene.optics).suits_gpu(gpu.has_f64());
    let renderer = Renderer::new(&scene.with_pixel_count(PROBE_PIXELS), assets);
    let distances = || {
        let expected = renderer.render().ok()?;
        let exposure = Exposure { stops: expected.exposure, peak: None };
        let found = renderer.clone().on(device).render_cached(None, exposure).ok()?;
        let [found, expected] =
            [found, expected].map(|picture: Picture| picture.to_srgb(false).ok());
        Some(Vec::from_iter(
            found?.into_iter().zip(expected?).map(|(a, b)| f64::from(a.abs_diff(b)) / 255.0),
        ))
    };
    device.working_gpu().filter(|gpu| suits(gpu)).and_then(|_| distances()).is_some_and(
        |distances| {
            let squares: f64 = distances.iter().map(|distance| distance * distance).sum();
            squares < MAX_RMS_ERROR * MAX_RMS_ERROR * distances.len() as f64
                && distances.iter().all(|&distance| distance < MAX_ERROR)
        },
    )
}
