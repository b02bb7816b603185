//! The tracers. Each follows rays back from the camera and fills the same [`RayMap`].
//!
//! Tracing knows the camera, the hole and where the disk is. It knows nothing of color.

mod clock;
mod double_negative;
mod fate;
mod flat;
mod kerr;
mod lens;
mod map;
mod optics;
mod path;
mod precision;
mod volume;

use clock::Clock;
pub(crate) use clock::{lookback, shared_delay};
pub use fate::Fate;
use map::MAX_CROSSINGS;
pub use map::{Crossing, Escape, Ray, RayMap};
pub use optics::{Annulus, Method, Optics, Volume};
pub use path::path;
pub(crate) use volume::{Medium, Piece, Sample, Substance};

use crate::lanes::{InstructionSet, MAX_LANES, Real};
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
    medium: Option<&'a dyn Medium>,
    instructions: InstructionSet,
    clock: Clock,
}

impl<'a> Tracer<'a> {
    /// A tracer on the best instructions that the machine has.
    pub fn new(optics: &'a Optics) -> Self {
        Self::with_instructions(optics, InstructionSet::best())
    }

    /// A tracer on these instructions.
    pub fn with_instructions(optics: &'a Optics, instructions: InstructionSet) -> Self {
        Self { optics, medium: None, instructions, clock: Clock::Picture }
    }

    /// The same tracer, gathering the light of the optics' volume from a medium.
    pub(crate) fn through(self, medium: Option<&'a dyn Medium>) -> Self {
        Self { medium, ..self }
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
        let first = map.grow(pixels.len());
        let mut batch = Batch {
            optics: self.optics,
            medium: self.medium,
            instructions: self.instructions,
            clock: self.clock,
            pixels,
            first,
            map,
        };
        match self.optics.method {
            Method::Kerr => kerr::trace(&mut batch),
            Method::DoubleNegative => double_negative::trace(&mut batch),
            Method::Lens(lens) => lens::trace(&mut batch, lens),
            Method::Flat => flat::trace(&mut batch),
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
        let start = |clock: Clock| clock::boyer_lindquist(self.optics, clock).delay;
        Some(f64::from(crossing.delay) + (start(Clock::Travel) - start(self.clock)))
    }
}

/// Rays to trace, and where they go in a map.
struct Batch<'a> {
    optics: &'a Optics,
    medium: Option<&'a dyn Medium>,
    instructions: InstructionSet,
    clock: Clock,
    pixels: &'a [Pixel],
    first: usize,
    map: &'a mut RayMap,
}

impl Batch<'_> {
    /// The views of up to one vector of the batch's rays. Spare lanes look at the center.
    #[inline(always)]
    fn views<V: Real>(&self, zero: V, packet: &[u32]) -> [V; 3] {
        let size = self.optics.size;
        let mut pixels = [size.center(); MAX_LANES];
        for (pixel, &index) in pixels[..V::LANES].iter_mut().zip(packet) {
            *pixel = self.pixels[index as usize];
        }
        let across = zero.fill(|lane| size.screen_from_pixel(pixels[lane])[0]);
        let upward = zero.fill(|lane| size.screen_from_pixel(pixels[lane])[1]);
        self.optics.camera.view(across, upward)
    }

    /// The volume, if its light is being gathered.
    fn volume(&self) -> Option<Volume> {
        self.medium.and(self.optics.volume)
    }

    fn indices(&self) -> Vec<u32> {
        (0..self.pixels.len() as u32).collect()
    }
}
