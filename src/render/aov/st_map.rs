//! ST-maps.

use super::fates::map_rays;
use crate::kernel::Vector;
use crate::raster::{Raster, Region, Size};
use crate::render::{Device, RenderError};
use crate::scene::Scene;
use crate::texture::equirect_uv;
use crate::trace::{Optics, Ray, Tracer};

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
