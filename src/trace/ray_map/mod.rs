//! The ray map: for each traced ray, where it ended and what it met on the way.
//!
//! This file has the public view, which reads one ray at a time on the CPU (the *host*). Compute kernels, on SIMD lanes
//! or a GPU, use the modules below.
//!
//! | module | holds |
//! | --- | --- |
//! | [`requests`] | the rays that are waiting to be traced |
//! | [`buffers`] | the results, as a structure of arrays |
//! | [`per_ray_list`] | the lists in which the buffers keep hits (plane crossings) and the radiance of media |
//! | [`approaches`] | where rays pass planets and stars |
//! | [`fate`] | the first thing that a ray meets, for data layers (AOVs) |

pub(super) mod approaches;
pub(super) mod buffers;
pub(super) mod fate;
pub(super) mod per_ray_list;
pub(super) mod requests;

use nalgebra::Vector3;

use crate::matter::{Annulus, SurfacePoint};
use approaches::ClosestApproach;
use buffers::RayMapBuffers;

/// How many rays of a [`RayMap`] are traced together into one [`RayMapBuffers`], on the CPU.
pub(super) const CPU_BATCH_RAYS: usize = 4096;
/// How many rays are traced together on a GPU.
pub(super) const GPU_BATCH_RAYS: usize = 1 << 19;

/// Where a ray's light left the celestial sphere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Escape {
    /// The unit direction, in the hole's frame rotated so that the camera is at φ = 0.
    pub direction: Vector3<f32>,
    /// The frequency ratio g, seen over emitted.
    pub shift: f32,
}

/// Where a ray crossed the equatorial plane, on the disk or off it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Crossing {
    /// The Boyer–Lindquist radius.
    pub r: f32,
    /// The Boyer–Lindquist azimuth less the camera's, in radians from −π to π.
    pub phi: f32,
    /// The frequency ratio g for disk gas there, seen over emitted.
    pub shift: f32,
    /// How long before the picture's time the light left, less a constant of the camera that keeps the number small.
    /// [`Tracer::light_time`](super::Tracer::light_time) gives the travel time. It is 0 unless the tracer's settings
    /// are [timed](super::Optics::timed).
    pub delay: f32,
}

/// One ray, followed back from the camera.
#[derive(Clone, Copy, Debug)]
pub struct Ray<'a> {
    /// Where the ray meets the sky, even behind an opaque disk, or `None` if it ends on the horizon.
    pub sky: Option<Escape>,
    buffers: &'a RayMapBuffers,
    /// The ray's index in `buffers`.
    slot: usize,
}

impl Ray<'_> {
    /// The nearest object (planet or star) that the ray enters. Its approaches to objects are listed from the farthest,
    /// and their `impact` is the offset from the object's center to the ray, in the object's radii.
    pub(crate) fn first_object(&self) -> Option<ClosestApproach> {
        self.buffers
            .approaches
            .of_ray(self.slot)
            .filter(|approach| approach.impact.length_squared() < 1.0)
            .last()
    }

    /// Whether the ray hits any object, or passes within a few pixels of one.
    pub(crate) fn passes_near_object(&self) -> bool {
        self.buffers.approaches.of_ray(self.slot).next().is_some()
    }

    /// The ray's crossings of the equatorial plane, nearest to the camera first. None are recorded in a scene with no
    /// matter in that plane.
    pub fn crossings(&self) -> impl ExactSizeIterator<Item = Crossing> {
        (0..self.buffers.ends.host_get(self.slot).hit_count as usize).map(|order| {
            let SurfacePoint { r, phi, shift, delay } =
                self.buffers.hits.host_get(self.slot, order).point;
            Crossing { r: r as f32, phi: phi as f32, shift: shift as f32, delay: delay as f32 }
        })
    }
}

impl Annulus {
    /// The order of a ray's first crossing within this annulus (how many crossings came before it), and that crossing.
    pub fn first_hit(&self, ray: &Ray) -> Option<(usize, Crossing)> {
        ray.crossings().enumerate().find(|(_, crossing)| self.contains(crossing.r.into()))
    }
}

/// A list of traced rays.
#[derive(Clone, Debug, Default)]
pub struct RayMap {
    /// For each batch of rays: the index of its first ray, and its results.
    pub(super) batches: Vec<(usize, RayMapBuffers)>,
}

impl RayMap {
    /// The number of rays.
    pub fn len(&self) -> usize {
        self.batches.last().map_or(0, |(first, buffers)| first + buffers.len())
    }

    /// Whether there are no rays.
    pub fn is_empty(&self) -> bool {
        self.batches.is_empty()
    }

    /// The number of integrator steps of each ray, leaving out those that needed no integration.
    #[doc(hidden)]
    pub fn steps(&self) -> impl Iterator<Item = usize> {
        let steps = self.rays().map(|ray| ray.buffers.ends.host_get(ray.slot).step_count as usize);
        steps.filter(|&steps| steps > 0)
    }

    /// The ray with this index.
    pub fn ray(&self, index: usize) -> Ray<'_> {
        let (first, buffers) =
            &self.batches[self.batches.partition_point(|(first, _)| *first <= index) - 1];
        read_ray(buffers, index - first)
    }

    /// All the rays, in order.
    pub fn rays(&self) -> impl Iterator<Item = Ray<'_>> {
        self.batches
            .iter()
            .flat_map(|(_, buffers)| (0..buffers.len()).map(|slot| read_ray(buffers, slot)))
    }
}

fn read_ray(buffers: &RayMapBuffers, slot: usize) -> Ray<'_> {
    assert!(slot < buffers.len(), "there is no ray with this index");
    let end = buffers.ends.host_get(slot);
    let escape =
        Escape { direction: Vector3::from(end.direction.0).cast(), shift: end.shift as f32 };
    Ray { sky: (end.shift > 0.0).then_some(escape), buffers, slot }
}
