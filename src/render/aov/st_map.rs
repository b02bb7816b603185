//! ST-maps (UV maps) of the black hole's gravitational lens: for each pixel, the texture coordinates on the sky's
//! equirectangular panorama that its ray reaches. With one, a compositor can lens another sky without tracing again.

use super::fates::map_rays;
use crate::kernel::Vector;
use crate::raster::{Raster, Region, Size};
use crate::render::{Device, RenderError};
use crate::scene::Scene;
use crate::texture::equirect_uv;
use crate::trace::{Optics, Ray, Tracer};

/// The point on the sky's panorama that each pixel's center sees. The disk and other matter are ignored.
#[derive(Clone, Debug)]
pub struct StMap {
    /// The coordinates S and T, from 0 to 1 with the origin at the bottom left. They are `None` in the hole's shadow
    /// and outside a fisheye's circle.
    pub places: Raster<Option<[f32; 2]>>,
    /// The region of the whole frame (the uncropped picture) that the map covers, in pixels.
    pub region: Region,
    /// The size of the whole frame.
    pub frame: Size,
}

impl StMap {
    /// Traces the ST-map of a region of a scene's frame, on the CPU.
    pub fn new(scene: &Scene, region: Region) -> Result<Self, RenderError> {
        Self::on(&Device::default(), scene, region)
    }

    /// Like [`new`](Self::new), but on the given device.
    pub fn on(device: &Device, scene: &Scene, region: Region) -> Result<Self, RenderError> {
        // The optics are all that rays depend on. Without a disk, every ray that escapes has a direction on the `sky`.
        let optics = Optics { disk: None, ..scene.optics };
        // Rays are traced from azimuth 0. This rotation adds the camera's azimuth, and the panorama's orientation.
        let to_panorama = scene.look.panorama_from_map();
        let coordinates = |ray: &Ray| {
            let Vector([u, v]) =
                equirect_uv(Vector((to_panorama * ray.sky?.direction.cast()).into()));
            Some([u as f32, 1.0 - v as f32])
        };
        // `map_rays` traces each pixel's ray and applies `coordinates`. If the GPU fails, the CPU may do it again.
        let places = device.with_cpu_fallback(|| {
            map_rays(device.working_gpu(), &Tracer::new(&optics), region, coordinates)
        })?;
        Ok(Self { places, region, frame: optics.size })
    }
}
