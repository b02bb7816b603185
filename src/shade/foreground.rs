//! Shades the foreground: all that is in front of the sky in each beam, a bundle of rays at most a pixel wide.
//!
//! A beam has a linked list of hits on surfaces, with volume radiance between them. The hits of all beams are shaded
//! together from a work queue, in wavefront style. Each beam then composites its own from front to back, with the
//! "over" operator on premultiplied alpha. With motion blur that is done for each of a beam's *time samples*, equal
//! parts of the shutter interval, and the results are averaged. [`super::spheres`] inserts any *objects* (planets and
//! stars, which are spheres) last. An index of −1 ends a list of hits.
//!
//! A `Kernel` is a compute kernel, and `V` has one of its items per SIMD lane; see [`crate::kernel`]. `when!` and
//! `repeat!` are a masked `if` and loop, and list what they change. A *tile* is a rectangle of the picture, and a
//! `Radiance` is a color with its opacity.

use super::spheres::{CompositeInFrontOfSpheres, CompositeSpheres};
use crate::beams::BeamTile;
use crate::kernel::{BLOCK_SIZE, Bundle as _, Index, Item, Kernel, Real, SoaBuffer, repeat, when};
use crate::matter::{ObjectShaders, Radiance, ShadeRequest, SurfaceShader};

/// The foreground of each beam of a tile. A buffer may be empty if it would hold only zeros.
pub struct Foreground {
    /// All surfaces, volumes and objects, composited.
    pub total: SoaBuffer<Radiance>,
    /// The part of `total` that comes from objects.
    pub objects: SoaBuffer<Radiance>,
}

/// Shades and composites all that is in front of the sky in a tile's beams. Each of `surfaces`, such as the accretion
/// disk, shades only its own hits.
pub fn shade_foreground(
    tile: &BeamTile,
    surfaces: &[Box<dyn SurfaceShader>],
    object_shaders: &ObjectShaders,
    has_motion_blur: bool,
) -> Foreground {
    let (beam_count, sphere_hits) = (tile.beams.len(), &tile.sphere_hits.queue);
    let mut in_front = if sphere_hits.is_empty() {
        SoaBuffer::default()
    } else {
        SoaBuffer::new(sphere_hits.len())
    };
    let mut foreground = Foreground {
        total: composite_hits(tile, surfaces, has_motion_blur, &mut in_front),
        objects: SoaBuffer::default(),
    };
    if !sphere_hits.is_empty() {
        let Foreground { total, objects } = &mut foreground;
        total.resize(beam_count);
        objects.resize(beam_count);
        CompositeSpheres {
            tile,
            in_front: &in_front,
            sphere_radiance: &object_shaders.shade(sphere_hits),
            total,
            objects,
        }
        .launch(beam_count);
    }
    foreground
}

/// Returns each beam's surfaces and volumes, shaded and composited, without any objects. For each sphere hit, where a
/// beam meets an object, the part in front of it is added to `in_front`.
fn composite_hits(
    tile: &BeamTile,
    surfaces: &[Box<dyn SurfaceShader>],
    has_motion_blur: bool,
    in_front: &mut SoaBuffer<Radiance>,
) -> SoaBuffer<Radiance> {
    let (beam_count, hit_count) = (tile.beams.len(), tile.hits.hits.len());
    if hit_count == 0 {
        return tile.volume_radiance.clone();
    }
    let mut sample_counts = SoaBuffer::default();
    if has_motion_blur {
        sample_counts.resize(hit_count);
        for (surface_index, surface) in surfaces.iter().enumerate() {
            surface.count_time_samples(surface_index, &tile.hits, &mut sample_counts);
        }
        EqualizeSampleCounts { tile, sample_counts: &mut sample_counts }.launch(beam_count);
    }
    let (mut hit_radiance, mut foreground) =
        (SoaBuffer::new(hit_count), SoaBuffer::new(beam_count));
    let mut requests = SoaBuffer::with_capacity(hit_count + BLOCK_SIZE);
    for sample_index in (0..if has_motion_blur { u32::MAX } else { 1 }).map(f64::from) {
        requests.clear();
        QueueTimeSamples { sample_counts: &sample_counts, sample_index, queue: &mut requests }
            .launch(hit_count);
        if requests.is_empty() {
            break;
        }
        for (surface_index, surface) in surfaces.iter().enumerate() {
            surface.shade(surface_index, &tile.hits, &requests, &mut hit_radiance);
        }
        CompositeHits {
            tile,
            sample_counts: &sample_counts,
            sample_index,
            hit_radiance: &hit_radiance,
            foreground: &mut foreground,
        }
        .launch(beam_count);
        if !in_front.is_empty() {
            CompositeInFrontOfSpheres {
                tile,
                sample_counts: &sample_counts,
                sample_index,
                hit_radiance: &hit_radiance,
                in_front,
            }
            .launch(tile.sphere_hits.queue.len());
        }
    }
    foreground
}

/// Queues a request to shade each hit that has a time sample with `sample_index`. Every hit has at least one.
struct QueueTimeSamples<'a> {
    sample_counts: &'a SoaBuffer<f64>,
    sample_index: f64,
    queue: &'a mut SoaBuffer<ShadeRequest>,
}

impl Kernel for QueueTimeSamples<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let request = ShadeRequest {
            beam_hit: item.index(),
            sample_index: item.zero + self.sample_index,
            sample_count: self.sample_counts.get(item).at_least(1.0),
        };
        self.queue.push(
            item.zero,
            item.active & request.sample_index.lt(request.sample_count),
            request,
        );
    }
}

/// Gives all of a beam's hits the largest of their counts of time samples. They must be composited at the same times,
/// since what one hides of the next changes as they move.
struct EqualizeSampleCounts<'a> {
    tile: &'a BeamTile,
    sample_counts: &'a mut SoaBuffer<f64>,
}

impl Kernel for EqualizeSampleCounts<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let first = self.tile.beams.get(item).first_hit;
        let (mut hit, mut max_count) = (first, item.zero);
        repeat!(while item.active & !hit.below(0.0) => [hit, max_count] {
            (hit, max_count) = (self.tile.next_hit.get(Index(hit)), self.sample_counts.get(Index(hit)).max(max_count));
        });
        hit = first;
        repeat!(while item.active & !hit.below(0.0) => [hit] {
            self.sample_counts.scatter(Index(hit), item.active & !hit.below(0.0), max_count);
            hit = self.tile.next_hit.get(Index(hit));
        });
    }
}

/// Composites each beam's hits and volumes at one time sample, and adds the result to the beam's mean in `foreground`.
/// A beam with too few time samples to have this one is left alone.
struct CompositeHits<'a> {
    tile: &'a BeamTile,
    sample_counts: &'a SoaBuffer<f64>,
    sample_index: f64,
    hit_radiance: &'a SoaBuffer<Radiance>,
    foreground: &'a mut SoaBuffer<Radiance>,
}

impl Kernel for CompositeHits<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let BeamTile { beams, volume_radiance, next_hit, volume_radiance_behind, .. } = self.tile;
        let (mut hit, mut count) = (beams.get(item).first_hit, item.zero.one());
        if !self.sample_counts.is_empty() {
            when!(item.active & !hit.below(0.0) => [count] { count = self.sample_counts.get(Index(hit)) });
        }
        let live = item.active & count.above(self.sample_index);
        when!(live => {
            // `volume_radiance` lies in front of the beam's first hit, and `volume_radiance_behind` follows each hit.
            let mut radiance = volume_radiance.get(item);
            repeat!(while live & !hit.below(0.0) => [hit, radiance] {
                radiance = radiance.over(self.hit_radiance.get(Index(hit)));
                if !volume_radiance_behind.is_empty() {
                    radiance = radiance.over(volume_radiance_behind.get(Index(hit)));
                }
                hit = next_hit.get(Index(hit));
            });
            let before = self.foreground.get(item);
            self.foreground.set(item, before.add_scaled(radiance, count.recip()).if_else(live, before));
        });
    }
}
