//! The tracers. Each follows rays back from the camera and fills the same ray map.
//!
//! Tracing knows the camera, the hole and where matter is. It gathers the light of any media without
//! knowing what they are.

mod aim;
mod aside;
mod bend;
mod clock;
mod double_negative;
mod encounters;
mod fan;
mod fate;
mod flat;
mod kerr;
mod lens;
mod line;
mod list;
mod map;
mod march;
mod optics;
mod path;
mod pieces;
mod polarimeter;
mod precision;
mod propagator;
mod roster;
mod run;
mod series;
mod shadow;
mod solids;
mod visitor;

pub(crate) use aim::{Aim, Aims, Place};
use clock::Clock;
pub(crate) use clock::{camera_lead, lookback, shared_delay};
pub(crate) use encounters::{Encounter, Encounters};
pub use fan::{Fan, FanRays, Passage, Station};
pub use fate::Fate;
pub use list::{Crossing, Escape, Ray, RayMap};
pub(crate) use map::{End, Nth, RayPlanes, Traced};
pub use optics::{Method, Optics};
pub use path::path;
pub(crate) use polarimeter::Polarimeter;
pub(crate) use series::PLANAR;
pub use shadow::shadow;
pub use solids::Solids;

use crate::lanes::{InstructionSet, Precision, gpu};
pub use crate::matter::{Annulus, Volume};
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
    solids: Option<&'a Solids>,
    polarimeter: Option<Polarimeter<'a>>,
    instructions: InstructionSet,
    clock: Clock,
    for_picture: bool,
    scouts: bool,
    /// The part of the radius, at each edge of the disk, over which its gas fades to nothing. Such an edge needs no more rays.
    pub(crate) bare_rim: f64,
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
            solids: None,
            polarimeter: None,
            instructions,
            clock: Clock::Picture,
            for_picture: false,
            scouts: false,
            bare_rim: 0.0,
        }
    }

    /// A tracer whose rays need only be right to a small part of a pixel.
    pub(crate) fn for_picture(optics: &'a Optics) -> Self {
        Self { for_picture: true, ..Self::new(optics) }
    }

    /// The same for a picture of some matter.
    pub(crate) fn for_picture_of(optics: &'a Optics, matter: &Matter) -> Self {
        Self { bare_rim: matter.bare_rim(), ..Self::for_picture(optics) }
    }

    /// The same tracer, gathering the light of the media in the optics' volume.
    pub(crate) fn through(self, media: &'a [AnyMedium]) -> Self {
        Self { media, ..self }
    }

    /// The same tracer, which also meets any objects that were laid out for its optics.
    pub fn among(self, solids: Option<&'a Solids>) -> Self {
        Self { solids, ..self }
    }

    /// The same tracer, to which the media are black and opaque as far as they may reach. That costs next to nothing.
    pub(crate) fn scouting(self) -> Self {
        Self { scouts: true, ..self }
    }

    /// Whether it gathers any.
    pub(crate) fn marches(&self) -> bool {
        !self.media.is_empty()
    }

    /// The same tracer, whose crossings hold the light's travel time to all their digits, wherever the
    /// camera has one. It is for measuring, and not for shading.
    pub fn with_travel_times(self) -> Self {
        let is_outside = self.optics.camera.velocity().is_some();
        Self { clock: if is_outside { Clock::Travel } else { Clock::Picture }, ..self }
    }

    /// What it traces.
    pub fn optics(&self) -> &'a Optics {
        self.optics
    }

    /// Traces a ray through each of these places, and appends them to `map` in the same order.
    /// A ray's result does not depend on the others that are traced with it.
    pub fn trace(&self, pixels: &[Pixel], map: &mut RayMap) {
        let is_on_gpu = gpu::is_active();
        for pixels in pixels.chunks(if is_on_gpu { list::GPU_BATCH } else { list::BATCH }) {
            let mut planes = RayPlanes::default();
            self.make_room(pixels.len(), &mut planes);
            self.fill(
                &gpu::on_host(|| Aims::through(pixels, self.optics.size.center())),
                &mut planes,
            );
            map.batches.push((map.len(), if is_on_gpu { planes.fetched() } else { planes }));
        }
    }

    /// The light of the rays through some places, each on [its own axes](crate::matter::to_screen).
    pub(crate) fn stokes(self, polarimeter: Polarimeter<'a>, pixels: &[Pixel]) -> Vec<Stokes> {
        let map = Self { polarimeter: Some(polarimeter), ..self }.map(pixels);
        map.batches
            .iter()
            .flat_map(|(_, planes)| (0..planes.len()).map(|slot| planes.stokes.at(slot)))
            .collect()
    }

    /// Whether a GPU, with or without `f64`, can trace most of these rays.
    pub(crate) fn suits_gpu(&self, has_doubles: bool) -> bool {
        match self.optics.method {
            Method::Kerr => has_doubles || self.suits_single(),
            Method::DoubleNegative => false,
            Method::Lens(_) => has_doubles || lens::precision(self.optics) == Precision::Single,
            Method::Flat => has_doubles,
        }
    }

    /// Whether `f32` can set up its exact rays.
    fn suits_single(&self) -> bool {
        precision::suits_single(self.optics, self.clock)
            || self.for_picture && precision::suits_single_in_well(self.optics)
    }

    /// Gives a map this many slots.
    pub(crate) fn make_room(&self, slots: usize, map: &mut RayPlanes) {
        map.ends.resize(slots);
        if self.polarimeter.is_some() {
            map.stokes.resize(slots);
        } else if self.optics.extent().is_some() {
            map.hits.resize(slots);
        }
        if self.marches() {
            map.veils.resize(slots);
        }
        if self.solids.is_some() {
            map.encounters.last.resize(slots);
        }
    }

    /// Traces a queue of rays, into slots that have not been used.
    pub(crate) fn fill(&self, aims: &Aims, map: &mut RayPlanes) {
        match self.optics.method {
            _ if gpu::is_active() && !self.suits_gpu(!gpu::lacks_doubles()) => {
                aside::trace(self, aims, map)
            }
            Method::Kerr => kerr::trace(self, aims, map),
            Method::DoubleNegative => double_negative::trace(self, aims, map),
            Method::Lens(lens) => lens::trace(self, aims, map, lens),
            Method::Flat => flat::trace(self, aims, map),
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
        Some(f64::from(crossing.delay) - self.lead(Clock::Travel))
    }

    /// How much greater its delays are than those on another clock.
    fn lead(&self, other: Clock) -> f64 {
        let start = |clock: Clock| clock::boyer_lindquist(self.optics, clock).delay;
        if other == self.clock { 0.0 } else { start(self.clock) - start(other) }
    }

    /// How long before the picture's time the light left, given one of its delays.
    pub(crate) fn picture_delay(&self, delay: f32) -> f64 {
        f64::from(delay) - self.lead(Clock::Picture)
    }
}
