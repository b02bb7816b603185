//! Ray tracing: follows rays back from the camera, and records what they meet in a *ray map* for shading.
//!
//! [`Optics`] says what to trace, a [`Tracer`] traces it, and a [`RayMap`] holds the results. For measurements without
//! a picture there are [`Fan`], [`path()`] and [`shadow()`].
//!
//! Tracing knows the camera, the hole and where matter is. It shades no surface. It does march rays through
//! participating media, without knowing what they are.
//!
//! A *crossing*, or *hit*, is where a ray passes through the equatorial plane, and its *delay* is how long ago the
//! light left there. A ray's *slot* is its index in the map's buffers. The *picture's time* is about when the light now
//! at the camera left the hole's vicinity. The *host* is the CPU, and `gpu::is_active` says if this thread uses a GPU.
//!
//! | private module | its job |
//! | --- | --- |
//! | `optics`, `precision`, `delay` | what is traced; how precisely; where times are counted from |
//! | `tracers` | one tracer for each [`Method`], and the integration loop |
//! | `march` | ray marching through media, for radiance or for Stokes parameters |
//! | `spheres` | the search for where rays pass planets and stars |
//! | `ray_map` | the requests that go in, and the results that come out |
//! | `measure` | fans, paths and the shadow's edge |

mod delay;
mod march;
mod measure;
mod optics;
mod precision;
mod ray_map;
mod spheres;
mod tracers;

use delay::DelayConvention;
pub(crate) use delay::{camera_time_offset, lookback_time, shared_delay};
pub(crate) use march::stokes::StokesMarcher;
pub use measure::fan::{Fan, FanRays, Passage, Station};
pub use measure::path::path;
pub use measure::shadow::shadow;
pub use optics::{Method, Optics};
pub(crate) use ray_map::approaches::{ClosestApproach, ClosestApproaches};
pub(crate) use ray_map::buffers::{OptionalHit, RayEnd, RayMapBuffers, TracedRay};
pub use ray_map::fate::Fate;
pub(crate) use ray_map::per_ray_list::DENSE_ORDERS;
pub(crate) use ray_map::requests::{ImagePoint, RayRequest, RayRequests};
pub use ray_map::{Crossing, Escape, Ray, RayMap};
pub use spheres::Spheres;

use crate::kernel::{InstructionSet, Precision, gpu};
pub use crate::matter::Annulus;
use crate::matter::{AnyMedium, Matter, Stokes};
use crate::raster::Pixel;

/// Traces the rays of one picture.
///
/// ```
/// use kerr_render::{scene::Draft, trace::Tracer};
///
/// let optics = Draft::open("gargantua")?.check()?.optics;
/// let map = Tracer::new(&optics).map(&[optics.size.center(), [0.0, 0.0]]);
/// assert!(map.ray(0).sky.is_none()); // the shadow
/// assert!(map.ray(1).sky.is_some());
/// # Ok::<(), kerr_render::scene::Report>(())
/// ```
#[derive(Clone, Copy)]
pub struct Tracer<'a> {
    optics: &'a Optics,
    /// The media to march through. Empty for a scene without a volume.
    media: &'a [AnyMedium],
    /// The scene's planets and stars, if they are to be searched for.
    spheres: Option<&'a Spheres>,
    /// If set, rays gather Stokes parameters in place of hits and radiance.
    stokes_marcher: Option<StokesMarcher<'a>>,
    /// The SIMD instruction set that compute kernels use on the CPU.
    instructions: InstructionSet,
    /// Whether delays count from the picture's time, or are travel times to the camera.
    delay_convention: DelayConvention,
    /// Whether rays need only be accurate to a small fraction of a pixel.
    for_picture: bool,
    /// See [`Self::with_media_bounds_only`].
    bounds_only: bool,
    /// The fraction of the radius, at each edge of the disk, over which its gas fades to nothing. Such an edge is no
    /// discontinuity, and needs no supersampling. The tracer only carries this for the antialiasing module, `beams`.
    pub(crate) faded_edge: f64,
}

impl<'a> Tracer<'a> {
    /// A tracer that runs on the [chosen](InstructionSet::chosen) SIMD instruction set.
    pub fn new(optics: &'a Optics) -> Self {
        Self::with_instructions(optics, InstructionSet::chosen())
    }

    /// A tracer that runs on this SIMD instruction set.
    pub fn with_instructions(optics: &'a Optics, instructions: InstructionSet) -> Self {
        Self {
            optics,
            media: &[],
            spheres: None,
            stokes_marcher: None,
            instructions,
            delay_convention: DelayConvention::Picture,
            for_picture: false,
            bounds_only: false,
            faded_edge: 0.0,
        }
    }

    /// A tracer whose rays need only be accurate to a small fraction of a pixel, which lets more of them use `f32`.
    pub(crate) fn for_picture(optics: &'a Optics) -> Self {
        Self { for_picture: true, ..Self::new(optics) }
    }

    /// As [`Self::for_picture`], and knowing how far the edges of this matter's disk fade.
    pub(crate) fn for_picture_of_matter(optics: &'a Optics, matter: &Matter) -> Self {
        Self { faded_edge: matter.faded_edge(), ..Self::for_picture(optics) }
    }

    /// Makes the tracer march through `media`, which must lie within the bound [`Optics::volume`].
    pub(crate) fn with_media(self, media: &'a [AnyMedium]) -> Self {
        Self { media, ..self }
    }

    /// Makes the tracer search for planets and stars. The `spheres` must have been built for the same optics.
    pub fn with_spheres(self, spheres: Option<&'a Spheres>) -> Self {
        Self { spheres, ..self }
    }

    /// Makes the tracer treat each medium as black and opaque throughout its bounds. That finds the rays that may touch
    /// a medium, and costs next to nothing.
    pub(crate) fn with_media_bounds_only(self) -> Self {
        Self { bounds_only: true, ..self }
    }

    /// Whether the tracer marches through any media.
    pub(crate) fn has_media(&self) -> bool {
        !self.media.is_empty()
    }

    /// Makes the delay of each crossing the light's travel time, at full precision. This is for measuring, and not for
    /// shading. It has no effect for a camera at or inside the horizon, which has no such time.
    pub fn with_travel_times(self) -> Self {
        let is_outside = self.optics.camera.velocity().is_some();
        Self {
            delay_convention: if is_outside {
                DelayConvention::Travel
            } else {
                DelayConvention::Picture
            },
            ..self
        }
    }

    /// The optics that this tracer traces.
    pub fn optics(&self) -> &'a Optics {
        self.optics
    }

    /// Traces a ray through each of these points of the picture, and appends them to `map` in the same order.
    /// A ray's result does not depend on the others that are traced with it.
    pub fn trace(&self, pixels: &[Pixel], map: &mut RayMap) {
        let is_on_gpu = gpu::is_active();
        for pixels in
            pixels.chunks(if is_on_gpu { ray_map::GPU_BATCH_RAYS } else { ray_map::CPU_BATCH_RAYS })
        {
            let mut buffers = RayMapBuffers::default();
            self.allocate_slots(pixels.len(), &mut buffers);
            self.trace_requests(
                &gpu::on_host(|| RayRequests::from_pixels(pixels, self.optics.size.center())),
                &mut buffers,
            );
            map.batches.push((map.len(), if is_on_gpu { buffers.to_host() } else { buffers }));
        }
    }

    /// The Stokes parameters of the ray through each of these points. Q and U are on each ray's own axes, from which
    /// [`qu_rotation_to_screen`](crate::matter::qu_rotation_to_screen) takes them to the camera's.
    pub(crate) fn trace_stokes(self, marcher: StokesMarcher<'a>, pixels: &[Pixel]) -> Vec<Stokes> {
        let map = Self { stokes_marcher: Some(marcher), ..self }.map(pixels);
        map.batches
            .iter()
            .flat_map(|(_, buffers)| (0..buffers.len()).map(|slot| buffers.stokes.host_get(slot)))
            .collect()
    }

    /// Whether a GPU can trace most of this tracer's rays, given whether it has `f64`.
    pub(crate) fn suits_gpu(&self, has_f64: bool) -> bool {
        match self.optics.method {
            Method::Kerr => has_f64 || self.suits_f32(),
            Method::DoubleNegative => false,
            Method::Lens(_) => {
                has_f64 || tracers::lens::precision(self.optics) == Precision::Single
            }
            Method::Flat => has_f64,
        }
    }

    /// Whether `f32` can serve this camera under [`Method::Kerr`]. Single rays may still be deferred to `f64`.
    fn suits_f32(&self) -> bool {
        precision::suits_f32(self.optics, self.delay_convention)
            || self.for_picture && precision::suits_f32_near_hole(self.optics)
    }

    /// Resizes the buffers that this tracer writes, to hold `slots` rays. Hits need room only if there is a disk or a
    /// medium.
    pub(crate) fn allocate_slots(&self, slots: usize, map: &mut RayMapBuffers) {
        map.ends.resize(slots);
        if self.stokes_marcher.is_some() {
            map.stokes.resize(slots);
        } else if self.optics.emitting_annulus().is_some() {
            map.hits.resize(slots);
        }
        if self.has_media() {
            map.volume_radiance.resize(slots);
        }
        if self.spheres.is_some() {
            // Each ray has a linked list of its closest approaches to the spheres.
            map.approaches.last_link.resize(slots);
        }
    }

    /// Traces a queue of requests. Their slots in `map` must be allocated, and not yet written.
    pub(crate) fn trace_requests(&self, requests: &RayRequests, map: &mut RayMapBuffers) {
        match self.optics.method {
            _ if gpu::is_active() && !self.suits_gpu(!gpu::lacks_f64()) => {
                tracers::cpu_fallback::trace(self, requests, map)
            }
            Method::Kerr => tracers::kerr::trace(self, requests, map),
            Method::DoubleNegative => tracers::double_negative::trace(self, requests, map),
            Method::Lens(lens) => tracers::lens::trace(self, requests, map, lens),
            Method::Flat => tracers::flat::trace(self, requests, map),
        }
    }

    /// Traces a ray through each of these points of the picture, into a new map.
    pub fn map(&self, pixels: &[Pixel]) -> RayMap {
        let mut map = RayMap::default();
        self.trace(pixels, &mut map);
        map
    }

    /// The Boyer–Lindquist time that light took from a crossing to the camera, less r + 2 ln r if the
    /// camera is distant or beyond r = 10⁵. It is `None` for a camera at or inside the horizon.
    pub fn light_time(&self, crossing: &Crossing) -> Option<f64> {
        // `velocity` is relative to the zero-angular-momentum observer, who exists only outside the horizon.
        self.optics.camera.velocity()?;
        Some(f64::from(crossing.delay) - self.delay_offset_from(DelayConvention::Travel))
    }

    /// How much greater this tracer's delays are than those under the `other` convention.
    fn delay_offset_from(&self, other: DelayConvention) -> f64 {
        let start = |convention: DelayConvention| {
            delay::boyer_lindquist_offsets(self.optics, convention).delay
        };
        if other == self.delay_convention {
            0.0
        } else {
            start(self.delay_convention) - start(other)
        }
    }

    /// Converts one of this tracer's delays to how long before the picture's time the light left.
    pub(crate) fn picture_delay(&self, delay: f32) -> f64 {
        f64::from(delay) - self.delay_offset_from(DelayConvention::Picture)
    }
}
