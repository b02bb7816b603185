//! The ray map: the one boundary between tracing and shading.

use nalgebra::Vector3;

use crate::color::Linear;
use crate::lanes::Real;

/// The most crossings of the equatorial plane that are kept for one ray. Each image of the disk is
/// a few times thinner than the last, so later ones have no width in any picture.
pub const MAX_CROSSINGS: usize = 48;

/// Where a ray left the celestial sphere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Escape {
    /// The unit direction, in the hole's frame turned so that the camera is at φ = 0.
    pub direction: Vector3<f32>,
    /// The frequency ratio g, seen over emitted.
    pub shift: f32,
}

/// Where a ray crossed the equatorial plane, on the disk or off it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Crossing {
    /// The Boyer–Lindquist radius.
    pub r: f32,
    /// The Boyer–Lindquist azimuth less the camera's `phi`, from −π to π.
    pub phi: f32,
    /// The frequency ratio g for disk gas there, seen over emitted.
    pub shift: f32,
    /// How long before the picture's time the light left, less a constant of the camera that keeps
    /// it small. [`Tracer::light_time`](super::Tracer::light_time) gives the travel time. It is 0 if
    /// the tracer is not timed.
    pub delay: f32,
}

impl Crossing {
    /// Each of its numbers times a factor, for the change from one crossing to another.
    #[inline]
    pub(crate) fn times(self, factor: f32) -> Self {
        Self::default().plus(self, factor)
    }

    /// This with a part of a change added.
    #[inline]
    pub(crate) fn plus(self, change: Self, part: f32) -> Self {
        Self {
            r: self.r + change.r * part,
            phi: self.phi + change.phi * part,
            shift: self.shift + change.shift * part,
            delay: self.delay + change.delay * part,
        }
    }
}

/// One ray, followed back from the camera.
#[derive(Clone, Copy, Debug)]
pub struct Ray<'a> {
    /// Where it ended, even behind an opaque disk: on the sky, or else on the horizon.
    pub sky: Option<Escape>,
    /// Its crossings, nearest to the camera first. There are none in a scene with nothing in the plane.
    pub crossings: &'a [Crossing],
}

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    sky: Option<Escape>,
    first: u32,
    count: u32,
}

/// A list of traced rays.
#[derive(Clone, Debug, Default)]
pub struct RayMap {
    entries: Vec<Entry>,
    crossings: Vec<Crossing>,
    /// What a medium left, and where each ray's part of that begins.
    veils: Vec<Linear>,
    first_veils: Vec<u32>,
    integrated: usize,
    steps: usize,
}

impl RayMap {
    /// The number of rays.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are no rays.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// How many of the rays were integrated, and not settled by the classifier alone.
    #[doc(hidden)]
    pub fn integrated(&self) -> usize {
        self.integrated
    }

    /// How many steps the separated equations took for them, rejected ones included.
    #[doc(hidden)]
    pub fn steps(&self) -> usize {
        self.steps
    }

    /// The ray with this index.
    #[inline]
    pub fn ray(&self, index: usize) -> Ray<'_> {
        let Entry { sky, first, count } = self.entries[index];
        Ray { sky, crossings: &self.crossings[first as usize..][..count as usize] }
    }

    /// Only where the ray with this index ended.
    #[inline]
    pub(crate) fn escape(&self, index: usize) -> Option<&Escape> {
        self.entries[index].sky.as_ref()
    }

    /// What a medium left on a ray before each crossing and after the last, if it passed through one.
    #[inline]
    pub(crate) fn veils(&self, index: usize) -> &[Linear] {
        match self.first_veils.get(index) {
            Some(&first) if first != u32::MAX => {
                &self.veils[first as usize..][..=self.entries[index].count as usize]
            }
            _ => &[],
        }
    }

    /// All the rays, in order.
    pub fn rays(&self) -> impl Iterator<Item = Ray<'_>> {
        (0..self.len()).map(|index| self.ray(index))
    }

    /// Adds `count` rays that end on the horizon, and returns the index of the first.
    pub(super) fn grow(&mut self, count: usize) -> usize {
        let first = self.len();
        self.entries.resize(first + count, Entry::default());
        self.crossings.reserve(2 * count);
        first
    }

    #[inline(always)]
    pub(super) fn set(&mut self, index: usize, sky: Option<Escape>, crossings: &[Crossing]) {
        let first = self.crossings.len() as u32;
        let count = crossings.len() as u32;
        self.entries[index] = Entry { sky, first, count };
        // There are one or two as a rule, which is too few to be worth a call to copy memory.
        for &crossing in crossings {
            self.crossings.push(crossing);
        }
    }

    pub(super) fn set_veils(&mut self, index: usize, veils: &[Linear]) {
        self.first_veils.resize(self.len(), u32::MAX);
        self.first_veils[index] = self.veils.len() as u32;
        self.veils.extend(veils);
    }

    #[inline(always)]
    pub(super) fn count_steps(&mut self, steps: u32) {
        self.steps += steps as usize;
    }

    pub(super) fn count_integrated(&mut self, rays: usize) {
        self.integrated += rays;
    }
}

impl Escape {
    /// One lane of vectors of directions and shifts.
    #[inline(always)]
    pub(super) fn from_lane<V: Real>(direction: &[V; 3], shift: &V, lane: usize) -> Self {
        let [x, y, z] = direction;
        Self {
            direction: Vector3::new(x.lane(lane) as f32, y.lane(lane) as f32, z.lane(lane) as f32),
            shift: shift.lane(lane) as f32,
        }
    }
}

impl Crossing {
    /// One lane of vectors of r, φ, shift and delay.
    #[inline(always)]
    pub(super) fn from_lane<V: Real>([r, phi, shift, delay]: &[V; 4], lane: usize) -> Self {
        Self {
            r: r.lane(lane) as f32,
            phi: phi.lane(lane) as f32,
            shift: shift.lane(lane) as f32,
            delay: delay.lane(lane) as f32,
        }
    }
}
