//! The tracers. Each follows rays back from the camera and fills the same [`RayMap`].
//!
//! Tracing knows the camera, the hole and where the disk is. It knows nothing of color.

mod double_negative;
mod flat;
mod kerr;
mod lens;
mod map;
mod path;
mod volume;

pub use map::{Crossing, Escape, MAX_CROSSINGS, Ray, RayMap};
pub use path::path;
pub(crate) use volume::{Medium, Piece, Sample, Substance};

use crate::camera::{Camera, Motion};
use crate::lanes::{InstructionSet, Real};
use crate::lens::Lens;
use crate::raster::{Pixel, Size};

/// Which equations a [`Tracer`] solves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    /// The exact equations, separated, on SIMD lanes.
    Kerr,
    /// The exact equations as the Double Negative paper gives them.
    DoubleNegative,
    /// One bend of each straight ray. The hole has no spin, and there is no disk.
    Lens(Lens),
    /// Straight rays past a black ball the size of the horizon.
    Flat,
}

/// The part of the equatorial plane that a disk covers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Annulus {
    /// The inner radius, which is outside the horizon.
    pub inner: f64,
    /// The outer radius.
    pub outer: f64,
}

impl Annulus {
    /// Whether a crossing is on the disk.
    pub fn contains(&self, crossing: &Crossing) -> bool {
        (self.inner..=self.outer).contains(&crossing.r.into())
    }

    /// A ray's first crossing on the disk, and how many it made before that one.
    pub fn first_hit(&self, ray: &Ray) -> Option<(usize, Crossing)> {
        ray.crossings.iter().copied().enumerate().find(|(_, crossing)| self.contains(crossing))
    }
}

/// All that a ray map depends on. Two scenes with equal optics can share one.
#[derive(Clone, Debug, PartialEq)]
pub struct Optics {
    /// The camera, and with it the hole.
    pub camera: Camera,
    /// The picture's size.
    pub size: Size,
    /// The disk, if there is one.
    pub disk: Option<Annulus>,
    /// The radius down to which a glowing volume reaches, if there is one.
    pub volume: Option<f64>,
    /// Which equations are solved.
    pub method: Method,
    /// The error allowed in one step of an ordinary ray.
    pub tolerance: f64,
    /// Whether crossings carry their delay.
    pub timed: bool,
}

/// Traces the rays of one picture.
#[derive(Clone, Copy)]
pub struct Tracer<'a> {
    optics: &'a Optics,
    medium: Option<&'a dyn Medium>,
    instructions: InstructionSet,
}

impl<'a> Tracer<'a> {
    /// A tracer on the best instructions that the machine has.
    pub fn new(optics: &'a Optics) -> Self {
        Self::with_instructions(optics, InstructionSet::best())
    }

    /// A tracer on these instructions.
    pub fn with_instructions(optics: &'a Optics, instructions: InstructionSet) -> Self {
        Self { optics, medium: None, instructions }
    }

    /// The same tracer, gathering the light of the optics' volume from a medium.
    pub(crate) fn through(self, medium: Option<&'a dyn Medium>) -> Self {
        Self { medium, ..self }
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

    /// The Boyer–Lindquist time that light took from a crossing to the camera. There is none for a
    /// camera at infinity, or at or inside the horizon.
    pub fn light_time(&self, crossing: &Crossing) -> Option<f64> {
        let camera = &self.optics.camera;
        let outside = camera.velocity().is_some() && !camera.is_distant();
        outside.then(|| f64::from(crossing.delay) - self.optics.boyer_lindquist_origin()[1])
    }
}

/// What a crossing's delay leaves out: about the time that light takes from the hole to a camera at
/// this radius, on the camera's ingoing clock.
pub(crate) fn lookback(r: f64) -> f64 {
    r + 4.0 * r.ln()
}

impl Optics {
    /// About how wide a pixel is at the hole, in M.
    pub(crate) fn pixel_length(&self) -> f64 {
        let distance = if self.camera.is_distant() { 1.0 } else { self.camera.placement().r };
        self.camera.pixel_width(self.size) * distance
    }

    /// The azimuth and the delay of the camera itself, in the terms of a [`Crossing`].
    fn boyer_lindquist_origin(&self) -> [f64; 2] {
        let (hole, placement) = (self.camera.hole(), self.camera.placement());
        let u = 1.0 / placement.r;
        let falling = placement.motion == Motion::FreeFall;
        match self.method {
            _ if self.camera.is_distant() => [0.0, 0.0],
            Method::Flat => [0.0, -placement.r],
            _ => [
                if falling { -hole.azimuth_offset(u) } else { 0.0 },
                hole.time_offset(u) - lookback(placement.r),
            ],
        }
    }
}

/// Rays to trace, and where they go in a map.
struct Batch<'a> {
    optics: &'a Optics,
    medium: Option<&'a dyn Medium>,
    instructions: InstructionSet,
    pixels: &'a [Pixel],
    first: usize,
    map: &'a mut RayMap,
}

impl Batch<'_> {
    /// The views of up to one vector of the batch's rays. Spare lanes look at the center.
    #[inline(always)]
    fn views<V: Real>(&self, zero: V, packet: &[u32]) -> [V; 3] {
        let mut screen = [[0.0; 2]; crate::lanes::MAX_LANES];
        for (place, &index) in screen[..V::LANES].iter_mut().zip(packet) {
            *place = self.optics.size.screen_from_pixel(self.pixels[index as usize]);
        }
        self.optics
            .camera
            .view(zero.fill(|lane| screen[lane][0]), zero.fill(|lane| screen[lane][1]))
    }

    fn indices(&self) -> Vec<u32> {
        (0..self.pixels.len() as u32).collect()
    }
}
