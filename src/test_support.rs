//! The few views into the rendering pipeline that `tests/suite` needs beyond the public interface. They may change at
//! any time.
//!
//! They are here, and their tests are not unit tests, because a unit test that renders would have Cargo compile the
//! whole pipeline a second time.

use std::collections::BTreeSet;

use crate::beams::{BeamTile, ImpactParameters, Lattice};
use crate::kernel::SoaBuffer;
use crate::kernel::gpu::null_driver::NullDriver;
pub use crate::kernel::gpu::recorder::Shader;
pub use crate::kernel::gpu::recorder::capture::capture_shaders;
use crate::kernel::gpu::{Gpu, on_host};
use crate::raster::Region;
use crate::render::{Device, FaultInjection};
use crate::scene::Scene;
use crate::trace::{RayRequests, Tracer};

/// A GPU that runs no shader, and so renders black, but that counts its workgroups and can have `faults`.
pub fn null_gpu(faults: FaultInjection) -> Device {
    Device::from_gpu(Gpu::new(NullDriver::new(faults)), "nothing")
}

/// The shaders that `render` has a GPU compile, on a device that runs nothing. That reaches the compute kernels which
/// the CPU never launches. Its work queues all stay empty, so the kernels that trace one ray of `scene` are launched
/// directly.
pub fn shaders_on_null_gpu(scene: &Scene, render: impl FnOnce(&Device)) -> BTreeSet<Shader> {
    let gpu = Gpu::new(NullDriver::new(FaultInjection::default()));
    render(&Device::from_gpu(gpu.clone(), "nothing"));
    // The settings of tracing, and the planets and stars.
    let (optics, spheres) = (scene.optics, scene.spheres());
    let trace_directly = || {
        // `origin` is the pixel that requests count from. `on_host` builds them on the CPU, and `map` traces them.
        let (pixel, origin) = ([0.0; 2], [0.0; 2]);
        let requests = on_host(|| RayRequests::from_pixels(&[pixel], origin));
        ImpactParameters::compute(&optics, &requests, &mut SoaBuffer::new(1));
        Tracer::new(&optics).with_spheres(spheres.as_ref()).map(&[pixel, optics.size.center()]);
    };
    gpu.run(trace_directly).expect("a device that runs nothing cannot fail");
    gpu.shaders().into_iter().collect()
}

/// Where a pixel's one beam (its bundle of rays) meets the sky, whether its ray was traced or interpolated.
pub struct SkyBeam {
    /// The pixel's column and row in the picture.
    pub pixel: [f64; 2],
    /// The unit direction on the celestial sphere.
    pub direction: [f64; 3],
    /// The angle on the sky, in radians, that the pixel's longer side spans.
    pub pixel_angle: f64,
}

/// The beams that reach the sky in one tile (a rectangle) of a scene's picture, leaving out the pixels that are
/// supersampled.
pub fn sky_beams(scene: &Scene, tile: Region) -> Vec<SkyBeam> {
    let tracer = Tracer::for_picture_of_matter(&scene.optics, &scene.look.matter);
    // A `Lattice` lays out one pass: a grid of one ray for each pixel.
    let first_pass = Lattice::new(tile, scene.sampling, 0);
    let beams = BeamTile::trace(&tracer, first_pass).beams;
    // `weight` is a beam's fraction of its pixel, and the frequency `shift` is 0 for a beam from the horizon.
    (0..beams.len())
        .map(|index| beams.host_get(index))
        .filter(|beam| beam.weight == 1.0 && beam.sky.shift > 0.0)
        .map(|beam| SkyBeam {
            pixel: [tile.left as f64 + beam.position[0], tile.top as f64 + beam.position[1]],
            direction: beam.sky.direction.0,
            pixel_angle: beam.sky.differentials[0].length().max(beam.sky.differentials[1].length()),
        })
        .collect()
}
