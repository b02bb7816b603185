//! Traces the AOVs (arbitrary output variables) that hold data and not light, and assembles a picture's [`Layers`].
//!
//! A ray's [`Fate`] is where it ended (the sky, the horizon, the disk or an object), with its frequency shift and its
//! delay, the light travel time. The picture's own rays are mostly interpolated, so fates get rays of their own: one
//! through the center of each pixel, with no filtering.
//!
//! A scene's [`Optics`] are all that its rays depend on; if they are `timed`, rays carry their delays. Rays are traced
//! from azimuth 0, and the camera's own, `look.azimuth`, is added afterward. Objects (planets and nearby stars) are
//! traced as `spheres`.

use super::motion_vectors::{FateImage, motion_vectors};
use crate::kernel::InstructionSet;
use crate::kernel::gpu::Gpu;
use crate::raster::{BorderMode, CropWindow, Raster, Region};
use crate::render::tiles::tiling::gpu_tiles;
use crate::render::{Device, Layer, Layers, RenderError, Renderer};
use crate::scene::Scene;
use crate::shade::Passes;
use crate::trace::{Fate, Optics, Ray, Tracer, shared_delay};

/// Traces a ray through the center of each pixel in a region, and returns where each ended. It uses the scene's method
/// of tracing, on the CPU with the given SIMD instructions.
pub fn fates(
    scene: &Scene,
    region: Region,
    instructions: InstructionSet,
) -> Result<Raster<Fate>, RenderError> {
    let gpu = None;
    trace_fates(scene, region, instructions, gpu)
}

/// Like [`fates`], but on the given device.
pub fn fates_on(
    device: &Device,
    scene: &Scene,
    region: Region,
) -> Result<Raster<Fate>, RenderError> {
    device.with_cpu_fallback(|| {
        trace_fates(scene, region, InstructionSet::chosen(), device.working_gpu())
    })
}

fn trace_fates(
    scene: &Scene,
    region: Region,
    instructions: InstructionSet,
    gpu: Option<&Gpu>,
) -> Result<Raster<Fate>, RenderError> {
    Ok(with_light_times(fates_on_tracer_clock(scene, region, instructions, gpu)?, scene))
}

/// Traces fates whose delays are still as the tracer counts them. [`with_light_times`] converts those.
fn fates_on_tracer_clock(
    scene: &Scene,
    region: Region,
    instructions: InstructionSet,
    gpu: Option<&Gpu>,
) -> Result<Raster<Fate>, RenderError> {
    let (optics, spheres) = (Optics { timed: true, ..scene.optics }, scene.spheres());
    let tracer = Tracer::with_instructions(&optics, instructions)
        .with_travel_times()
        .with_spheres(spheres.as_ref());
    map_rays(gpu, &tracer, region, |ray| {
        Fate::with_tracer_delay(ray, &tracer, scene.look.azimuth.radians())
    })
}

/// Converts the tracer's delays to light travel times. They already are such, unless the camera is inside the horizon,
/// where it has no velocity relative to a FIDO (the zero-angular-momentum observer).
fn with_light_times(mut fates: Raster<Fate>, scene: &Scene) -> Raster<Fate> {
    if scene.optics.camera.velocity().is_none() {
        let tracer = Tracer::new(&scene.optics);
        fates.update_rows(|_, fates| {
            fates.iter_mut().for_each(|fate| *fate = fate.with_light_time(&tracer))
        });
    }
    fates
}

impl Renderer<'_> {
    /// Traces the data AOVs that the options pick, and joins them to `passes`: the light split by what emitted it,
    /// which was accumulated with the picture.
    pub(in crate::render) fn layers(
        &self,
        passes: Option<Raster<Passes>>,
    ) -> Result<Layers, RenderError> {
        let (scene, region, picks) = (&self.scene, self.output_region(), self.options.picks);
        let trace = |scene: &Scene| {
            self.options.check_cancelled()?;
            fates_on_tracer_clock(
                scene,
                region,
                InstructionSet::chosen(),
                self.device.working_gpu(),
            )
        };
        let fates = if picks.has(Layer::Rays) || picks.has(Layer::Motion) {
            trace(scene)?
        } else {
            Raster::empty()
        };
        // The motion reference is the scene at a nearby time, with that time's offset in frames.
        let motion = match self.motion_reference.as_ref().filter(|_| picks.has(Layer::Motion)) {
            Some((reference, frames)) => {
                // If only the azimuth and the time differ, the same rays serve both scenes.
                let needs_new_rays =
                    reference.optics != scene.optics || !scene.look.matter.objects.is_empty();
                let reference_fates = needs_new_rays.then(|| trace(reference)).transpose()?;
                let now = FateImage { fates: &fates, traced_scene: scene, scene };
                let later = match &reference_fates {
                    Some(fates) => FateImage { fates, traced_scene: reference, scene: reference },
                    None => FateImage { scene: reference, ..now },
                };
                motion_vectors(&now, &later, *frames, region)?
            }
            None if picks.has(Layer::Motion) => Raster::zeroed(region.size)?,
            None => Raster::empty(),
        };
        // The shared delay is a part of the light travel time that a far camera's delays all omit, for precision.
        let (passes, shared_delay) =
            (passes.unwrap_or_else(Raster::empty), shared_delay(&scene.optics.camera));
        Ok(Layers { picks, passes, fates: with_light_times(fates, scene), motion, shared_delay })
    }
}

/// Traces the ray through each pixel's center in a region, and maps it to a value. A pixel that has no ray, outside a
/// fisheye's circle, gets the default value.
pub(super) fn map_rays<T: Copy + Default + Send + Sync>(
    gpu: Option<&Gpu>,
    tracer: &Tracer,
    region: Region,
    value: impl Fn(&Ray) -> T + Sync,
) -> Result<Raster<T>, RenderError> {
    let (Optics { camera, size, .. }, mut raster) = (tracer.optics(), Raster::new(region.size)?);
    let values_in = |part: Region| {
        Vec::from_iter(tracer.map(&Vec::from_iter(part.pixels())).rays().map(|ray| value(&ray)))
    };
    match gpu {
        Some(gpu) => {
            // Tiles are rectangles that a GPU traces at once. They would be smaller if motion blur moved the rays.
            let rays_move = false;
            for tile in gpu_tiles(CropWindow::new(*size, region, BorderMode::Mirror), rays_move) {
                raster.paste(region, tile, &gpu.run(|| values_in(tile))?);
            }
        }
        None => {
            raster.update_rows(|row, values| values.copy_from_slice(&values_in(region.row(row))))
        }
    }
    raster.update_rows(|row, values| {
        camera.placement().projection.clear_uncovered(*size, region, row, values)
    });
    Ok(raster)
}
