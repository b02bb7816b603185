//! What a compositor or an astronomer wants beside the picture: its passes, and the ray map itself.

use super::motion_vectors::{self, FateImage};
use crate::kernel::InstructionSet;
use crate::kernel::gpu::Gpu;
use crate::raster::{BorderMode, CropWindow, Raster, Region};
use crate::render::tiles::tiling::gpu_tiles;
use crate::render::{Device, Layer, Layers, RenderError, Renderer};
use crate::scene::Scene;
use crate::shade::Passes;
use crate::trace::{Fate, Optics, Ray, Tracer, shared_delay};

/// The fate of the ray through the center of each pixel in a region, by the tracer that makes the
/// picture.
pub fn fates(
    scene: &Scene,
    region: Region,
    instructions: InstructionSet,
) -> Result<Raster<Fate>, RenderError> {
    trace_fates(scene, region, instructions, None)
}

/// The same on a device.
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

fn fates_on_tracer_clock(
    scene: &Scene,
    region: Region,
    instructions: InstructionSet,
    gpu: Option<&Gpu>,
) -> Result<Raster<Fate>, RenderError> {
    let (optics, solids) = (Optics { timed: true, ..scene.optics }, scene.spheres());
    let tracer = Tracer::with_instructions(&optics, instructions)
        .with_travel_times()
        .with_spheres(solids.as_ref());
    map_rays(gpu, &tracer, region, |ray| {
        Fate::with_tracer_delay(ray, &tracer, scene.look.azimuth.radians())
    })
}

/// Outside the horizon, those are what they have already.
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
    /// The layers of its picture, given any passes.
    pub(crate) fn layers(&self, passes: Option<Raster<Passes>>) -> Result<Layers, RenderError> {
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
        let motion = match self.motion_reference.as_ref().filter(|_| picks.has(Layer::Motion)) {
            Some((soon, frames)) => {
                let have_moved =
                    soon.optics != scene.optics || !scene.look.matter.objects.is_empty();
                let moved = have_moved.then(|| trace(soon)).transpose()?;
                let now = FateImage { fates: &fates, traced_scene: scene, scene };
                let later = moved.as_ref().map_or(FateImage { scene: soon, ..now }, |fates| {
                    FateImage { fates, traced_scene: soon, scene: soon }
                });
                motion_vectors::motion_vectors(&now, &later, *frames, region)?
            }
            None if picks.has(Layer::Motion) => Raster::zeroed(region.size)?,
            None => Raster::empty(),
        };
        let (passes, shared_delay) =
            (passes.unwrap_or_else(Raster::empty), shared_delay(&scene.optics.camera));
        Ok(Layers { picks, passes, fates: with_light_times(fates, scene), motion, shared_delay })
    }
}

/// A value for each pixel's ray, or the default for a pixel that has none.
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
            for tile in gpu_tiles(CropWindow::new(*size, region, BorderMode::Mirror), false) {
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
