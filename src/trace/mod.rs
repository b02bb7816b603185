//! The tracers. Each follows rays back from the camera and fills the same ray map.
//!
//! Tracing knows the camera, the hole and where matter is. It gathers the light of any media without
//! knowing what they are.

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
    media: &'a [AnyMedium],
    spheres: Option<&'a Spheres>,
    stokes_marcher: Option<StokesMarcher<'a>>,
    instructions: InstructionSet,
    delay_convention: DelayConvention,
    for_picture: bool,
    bounds_only: bool,
    /// The part of the radius, at each edge of the disk, over which its gas fades to nothing. Such an edge needs no more rays.
    pub(crate) faded_edge: f64,
}

impl<'a> Tracer<'a> {
    /// A tracer on the [chosen](InstructionSet::chosen) instructions.
    pub fn new(optics: &'a Optics) -> Self {
        Self::with_instructions(optics, InstructionSet::chosen())
    }

    /// A tracer on these instructions.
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

    /// A tracer whose rays need only be right to a small part of a pixel.
    pub(crate) fn for_picture(optics: &'a Optics) -> Self {
        Self { for_picture: true, ..Self::new(optics) }
    }

    /// The same for a picture of some matter.
    pub(crate) fn for_picture_of_matter(optics: &'a Optics, matter: &Matter) -> Self {
        Self { faded_edge: matter.faded_edge(), ..Self::for_picture(optics) }
    }

    /// The same tracer, gathering the light of the media in the optics' volume.
    pub(crate) fn with_media(self, media: &'a [AnyMedium]) -> Self {
        Self { media, ..self }
    }

    /// The same tracer, which also meets any objects that were laid out for its optics.
    pub fn with_spheres(self, spheres: Option<&'a Spheres>) -> Self {
        Self { spheres, ..self }
    }

    /// The same tracer, to which the media are black and opaque as far as they may reach. That costs next to nothing.
    pub(crate) fn with_media_bounds_only(self) -> Self {
        Self { bounds_only: true, ..self }
    }

    /// Whether it gathers any.
    pub(crate) fn has_media(&self) -> bool {
        !self.media.is_empty()
    }

    /// The same tracer, whose crossings hold the light's travel time to all their digits, wherever the
    /// camera has one. It is for measuring, and not for shading.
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

    /// What it traces.
    pub fn optics(&self) -> &'a Optics {
        self.optics
    }

    /// Traces a ray through each of these places, and appends them to `map` in the same order.
    /// A ray's result does not depend on the others that are traced with it.
    pub fn trace(&self, pixels: &[Pixel], map: &mut RayMap) {
        let is_on_gpu = gpu::is_active();
        for pixels in
            pixels.chunks(if is_on_gpu { ray_map::GPU_BATCH_RAYS } else { ray_map::CPU_BATCH_RAYS })
        {
            let mut planes = RayMapBuffers::default();
            self.allocate_slots(pixels.len(), &mut planes);
            self.trace_requests(
                &gpu::on_host(|| RayRequests::from_pixels(pixels, self.optics.size.center())),
                &mut planes,
            );
            map.batches.push((map.len(), if is_on_gpu { planes.to_host() } else { planes }));
        }
    }

    /// The light of the rays through some places, each on [its own axes](crate::matter::to_screen).
    pub(crate) fn trace_stokes(
        self,
        polarimeter: StokesMarcher<'a>,
        pixels: &[Pixel],
    ) -> Vec<Stokes> {
        let map = Self { stokes_marcher: Some(polarimeter), ..self }.map(pixels);
        map.batches
            .iter()
            .flat_map(|(_, planes)| (0..planes.len()).map(|slot| planes.stokes.host_get(slot)))
            .collect()
    }

    /// Whether a GPU, with or without `f64`, can trace most of these rays.
    pub(crate) fn suits_gpu(&self, has_doubles: bool) -> bool {
        match self.optics.method {
            Method::Kerr => has_doubles || self.suits_f32(),
            Method::DoubleNegative => false,
            Method::Lens(_) => {
                has_doubles || tracers::lens::precision(self.optics) == Precision::Single
            }
            Method::Flat => has_doubles,
        }
    }

    /// Whether `f32` can set up its exact rays.
    fn suits_f32(&self) -> bool {
        precision::suits_f32(self.optics, self.delay_convention)
            || self.for_picture && precision::suits_f32_near_hole(self.optics)
    }

    /// Gives a map this many slots.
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
            map.approaches.last_link.resize(slots);
        }
    }

    /// Traces a queue of rays, into slots that have not been used.
    pub(crate) fn trace_requests(&self, aims: &RayRequests, map: &mut RayMapBuffers) {
        match self.optics.method {
            _ if gpu::is_active() && !self.suits_gpu(!gpu::lacks_f64()) => {
                tracers::cpu_fallback::trace(self, aims, map)
            }
            Method::Kerr => tracers::kerr::trace(self, aims, map),
            Method::DoubleNegative => tracers::double_negative::trace(self, aims, map),
            Method::Lens(lens) => tracers::lens::trace(self, aims, map, lens),
            Method::Flat => tracers::flat::trace(self, aims, map),
        }
    }

    /// The rays through these places, as a new map.
    pub fn map(&self, pixels: &[Pixel]) -> RayMap {
        let mut map = RayMap::default();
        self.trace(pixels, &mut map);
        map
    }

    /// The Boyer–Lindquist time that light took from a crossing to the camera, less r + 2 ln r if the
    /// camera is distant or beyond r = 10⁵. There is none for a camera at or inside the horizon.
    pub fn light_time(&self, crossing: &Crossing) -> Option<f64> {
        self.optics.camera.velocity()?;
        Some(f64::from(crossing.delay) - self.delay_offset_from(DelayConvention::Travel))
    }

    /// How much greater its delays are than those on another clock.
    fn delay_offset_from(&self, other: DelayConvention) -> f64 {
        let start =
            |clock: DelayConvention| delay::boyer_lindquist_offsets(self.optics, clock).delay;
        if other == self.delay_convention {
            0.0
        } else {
            start(self.delay_convention) - start(other)
        }
    }

    /// How long before the picture's time the light left, given one of its delays.
    pub(crate) fn picture_delay(&self, delay: f32) -> f64 {
        f64::from(delay) - self.delay_offset_from(DelayConvention::Picture)
    }
}
