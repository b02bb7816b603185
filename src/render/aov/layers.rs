//! What a compositor or an astronomer wants beside the picture: its passes, and the ray map itself.

use super::motion_vectors::{self, FateImage};
use crate::kernel::gpu::Gpu;
use crate::kernel::{InstructionSet, Vector};
use crate::raster::{BorderMode, CropWindow, Raster, Region, Size};
use crate::render::tiles::tiling::gpu_tiles;
use crate::render::{Device, Layer, Picks, RenderError, Renderer};
use crate::scene::Scene;
use crate::shade::Passes;
use crate::texture::equirect_uv;
use crate::trace::{Fate, Optics, Ray, Tracer, shared_delay};

/// A picture taken apart.
#[derive(Clone, Debug)]
pub struct Layers {
    /// Which were asked for. A raster that none of those needs is empty.
    pub picks: Picks,
    /// Its light before the glare, by where it came from.
    pub passes: Raster<Passes>,
    /// The fate of the ray through each pixel's center.
    pub fates: Raster<Fate>,
    /// The pixels by which what that ray shows moves in a frame, to the right and upward. They are 0 unless the picture is a
    /// [`Movie`](crate::render::Movie)'s.
    pub motion: Raster<[f32; 2]>,
    /// The travel time that all their delays leave out: 0, or r + 2 ln r for a camera beyond r = 10⁵.
    pub shared_delay: f64,
}

/// Where on the panorama each pixel looks, even behind the disk.
#[derive(Clone, Debug)]
pub struct StMap {
    /// S and T, from 0 to 1 with the origin at the bottom left, or `None` in the shadow.
    pub places: Raster<Option<[f32; 2]>>,
    /// Which part of the whole frame it is.
    pub region: Region,
    /// The size of that frame.
    pub frame: Size,
}

impl StMap {
    /// Traces a region of a scene.
    pub fn new(scene: &Scene, region: Region) -> Result<Self, RenderError> {
        Self::on(&Device::default(), scene, region)
    }

    /// The same on a device.
    pub fn on(device: &Device, scene: &Scene, region: Region) -> Result<Self, RenderError> {
        let optics = Optics { disk: None, ..scene.optics };
        let turn = scene.look.panorama_from_map();
        let place = |ray: &Ray| {
            let Vector([u, v]) = equirect_uv(Vector((turn * ray.sky?.direction.cast()).into()));
            Some([u as f32, 1.0 - v as f32])
        };
        let places = device.with_cpu_fallback(|| {
            map_rays(device.working_gpu(), &Tracer::new(&optics), region, place)
        })?;
        Ok(Self { places, region, frame: optics.size })
    }
}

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
fn map_rays<T: Copy + Default + Send + Sync>(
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
