//! The ray map as data layers, which describe the ray through each pixel's center.

use std::io;

use nalgebra::{Rotation3, Vector3};

use super::Destination;
use super::exr::Channels;
use crate::lanes::InstructionSet;
use crate::raster::{OutOfMemory, Raster, Region, Size};
use crate::scene::Scene;
use crate::shade::place_on_panorama;
use crate::trace::{Optics, Ray, RayMap, Tracer};

/// Where a ray ended, with the disk taken as opaque.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Fate {
    /// There is no ray here: it is outside a fisheye's circle.
    #[default]
    NoRay,
    /// On the horizon.
    Horizon,
    /// On the celestial sphere.
    Sky {
        /// The unit direction, in the hole's frame.
        direction: [f32; 3],
        /// The frequency ratio g, seen over emitted.
        shift: f32,
    },
    /// On the disk.
    Disk {
        /// The Boyer–Lindquist radius.
        r: f32,
        /// The Boyer–Lindquist azimuth, in degrees from 0 to 360.
        phi: f32,
        /// The frequency ratio g, seen over emitted.
        shift: f32,
        /// How often the ray had crossed the equatorial plane before.
        order: u8,
        /// The Boyer–Lindquist time from there to the camera, or 0 if there is none.
        delay: f32,
    },
}

impl Fate {
    /// The names of the channels, in the order of [`Self::channels`].
    pub const CHANNELS: [&str; 9] =
        ["fate", "sky.X", "sky.Y", "sky.Z", "disk.r", "disk.phi", "shift", "order", "delay"];

    /// The fate of a ray of a timed tracer, for a camera at this azimuth in radians.
    pub fn of(ray: &Ray, tracer: &Tracer, azimuth: f64) -> Self {
        match (tracer.optics().disk.and_then(|disk| disk.first_hit(ray)), ray.sky) {
            (Some((order, hit)), _) => Self::Disk {
                r: hit.r,
                phi: (f64::from(hit.phi) + azimuth).to_degrees().rem_euclid(360.0) as f32,
                shift: hit.shift,
                order: order as u8,
                delay: tracer.light_time(&hit).unwrap_or(0.0) as f32,
            },
            (None, Some(sky)) => {
                let turned = Rotation3::from_axis_angle(&Vector3::z_axis(), azimuth)
                    * sky.direction.cast::<f64>();
                Self::Sky { direction: turned.cast().into(), shift: sky.shift }
            }
            (None, None) => Self::Horizon,
        }
    }

    /// Its value in each channel. Those that do not apply are 0.
    pub fn channels(self) -> [f32; 9] {
        match self {
            Self::NoRay => [-1., 0., 0., 0., 0., 0., 0., 0., 0.],
            Self::Horizon => [0.; 9],
            Self::Sky { direction: [x, y, z], shift } => [1., x, y, z, 0., 0., shift, 0., 0.],
            Self::Disk { r, phi, shift, order, delay } => {
                [2., 0., 0., 0., r, phi, shift, order.into(), delay]
            }
        }
    }
}

/// The fate of the ray through the center of each pixel in a region, by the tracer that makes the
/// picture.
pub fn fates(
    scene: &Scene,
    region: Region,
    instructions: InstructionSet,
) -> Result<Raster<Fate>, OutOfMemory> {
    let optics = Optics { timed: true, ..scene.optics.clone() };
    let tracer = Tracer::with_instructions(&optics, instructions);
    map_rays(&tracer, region, |ray| Fate::of(ray, &tracer, scene.look.azimuth.radians()))
}

/// Writes an EXR file of where on the panorama each pixel of a region looks, even behind the disk:
/// S in red and T in green, from 0 to 1 with the origin at the bottom left.
pub fn save_st_map(
    scene: &Scene,
    region: Region,
    text: &str,
    destination: &Destination,
) -> io::Result<()> {
    let optics = Optics { disk: None, ..scene.optics.clone() };
    let turn = scene.look.panorama_from_map().cast::<f32>();
    let places = map_rays(&Tracer::new(&optics), region, |ray| {
        let [u, v] = place_on_panorama(turn * ray.sky?.direction);
        Some([u, 1.0 - v])
    })?;
    destination.write(|file| Channels::of_st_map(&places)?.write(region, optics.size, text, file))
}

/// A value for each pixel's ray, or the default for a pixel that has none.
fn map_rays<T: Copy + Default + Send + Sync>(
    tracer: &Tracer,
    region: Region,
    value: impl Fn(&Ray) -> T + Sync,
) -> Result<Raster<T>, OutOfMemory> {
    let Optics { camera, size, .. } = tracer.optics();
    Raster::from_rows(region.size, |row, values| {
        let line =
            Region { top: region.top + row, size: Size { height: 1, ..region.size }, ..region };
        let pixels = line.pixels().collect::<Vec<_>>();
        let mut map = RayMap::default();
        tracer.trace(&pixels, &mut map);
        for ((slot, ray), pixel) in values.iter_mut().zip(map.rays()).zip(pixels) {
            if camera.placement().projection.covers(*size, pixel) {
                *slot = value(&ray);
            }
        }
    })
}
