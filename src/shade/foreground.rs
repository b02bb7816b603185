//! All that is in front of the sky in each beam: its patches and veils, one over another.

use super::spheres::{CompositeInFrontOfSpheres, CompositeSpheres};
use crate::beams::BeamTile;
use crate::kernel::{BLOCK_SIZE, Bundle, Index, Item, Kernel, Real, SoaBuffer, repeat, when};
use crate::matter::{ObjectShaders, Radiance, ShadeRequest, SurfaceShader};

/// For each beam. Either is empty if there is none of it.
pub struct Foreground {
    pub total: SoaBuffer<Radiance>,
    /// The part of that which is objects.
    pub objects: SoaBuffer<Radiance>,
}

/// Patches that are `blurred` are taken at several taps.
pub fn shade_foreground(
    tile: &BeamTile,
    surfaces: &[Box<dyn SurfaceShader>],
    faces: &ObjectShaders,
    blurred: bool,
) -> Foreground {
    let (beams, glimpses) = (tile.beams.len(), &tile.sphere_hits.queue);
    let mut fronts =
        if glimpses.is_empty() { SoaBuffer::default() } else { SoaBuffer::new(glimpses.len()) };
    let mut front = Foreground {
        total: composite_hits(tile, surfaces, blurred, &mut fronts),
        objects: SoaBuffer::default(),
    };
    if !glimpses.is_empty() {
        let Foreground { total, objects } = &mut front;
        total.resize(beams);
        objects.resize(beams);
        CompositeSpheres {
            tile,
            in_front: &fronts,
            sphere_radiance: &faces.shade(glimpses),
            total,
            objects,
        }
        .launch(beams);
    }
    front
}

/// The patches and veils of each beam. Those in front of each glimpse go into `fronts`.
fn composite_hits(
    tile: &BeamTile,
    surfaces: &[Box<dyn SurfaceShader>],
    blurred: bool,
    in_front: &mut SoaBuffer<Radiance>,
) -> SoaBuffer<Radiance> {
    let (beams, patches) = (tile.beams.len(), tile.hits.hits.len());
    if patches == 0 {
        return tile.volume_radiance.clone();
    }
    let mut taps = SoaBuffer::default();
    if blurred {
        taps.resize(patches);
        for (number, surface) in surfaces.iter().enumerate() {
            surface.count_time_samples(number, &tile.hits, &mut taps);
        }
        EqualizeSampleCounts { tile, sample_counts: &mut taps }.launch(beams);
    }
    let (mut glows, mut front) = (SoaBuffer::new(patches), SoaBuffer::new(beams));
    let mut due = SoaBuffer::with_capacity(patches + BLOCK_SIZE);
    for sample_index in (0..if blurred { u32::MAX } else { 1 }).map(f64::from) {
        due.clear();
        QueueTimeSamples { sample_counts: &taps, sample_index, queue: &mut due }.launch(patches);
        if due.is_empty() {
            break;
        }
        for (number, surface) in surfaces.iter().enumerate() {
            surface.shade(number, &tile.hits, &due, &mut glows);
        }
        CompositeHits {
            tile,
            sample_counts: &taps,
            sample_index,
            hit_radiance: &glows,
            foreground: &mut front,
        }
        .launch(beams);
        if !in_front.is_empty() {
            CompositeInFrontOfSpheres {
                tile,
                sample_counts: &taps,
                sample_index,
                hit_radiance: &glows,
                in_front,
            }
            .launch(tile.sphere_hits.queue.len());
        }
    }
    front
}

/// Queues the patches that have a tap with this index.
struct QueueTimeSamples<'a> {
    sample_counts: &'a SoaBuffer<f64>,
    sample_index: f64,
    queue: &'a mut SoaBuffer<ShadeRequest>,
}

impl Kernel for QueueTimeSamples<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let due = ShadeRequest {
            beam_hit: item.index(),
            sample_index: item.zero + self.sample_index,
            sample_count: self.sample_counts.get(item).at_least(1.0),
        };
        self.queue.push(item.zero, item.active & due.sample_index.lt(due.sample_count), due);
    }
}

/// Gives all of a beam's patches the taps of the one that needs most, since what one hides of the next changes as
/// they drift.
struct EqualizeSampleCounts<'a> {
    tile: &'a BeamTile,
    sample_counts: &'a mut SoaBuffer<f64>,
}

impl Kernel for EqualizeSampleCounts<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let first = self.tile.beams.get(item).first_hit;
        let (mut patch, mut most) = (first, item.zero);
        repeat!(while item.active & !patch.below(0.0) => [patch, most] {
            (patch, most) = (self.tile.next_hit.get(Index(patch)), self.sample_counts.get(Index(patch)).max(most));
        });
        patch = first;
        repeat!(while item.active & !patch.below(0.0) => [patch] {
            self.sample_counts.scatter(Index(patch), item.active & !patch.below(0.0), most);
            patch = self.tile.next_hit.get(Index(patch));
        });
    }
}

/// Adds one tap to the mean of each beam that has so many.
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
        let (mut patch, mut count) = (beams.get(item).first_hit, item.zero.one());
        if !self.sample_counts.is_empty() {
            when!(item.active & !patch.below(0.0) => [count] { count = self.sample_counts.get(Index(patch)) });
        }
        let live = item.active & count.above(self.sample_index);
        when!(live => {
            let mut glow = volume_radiance.get(item);
            repeat!(while live & !patch.below(0.0) => [patch, glow] {
                glow = glow.over(self.hit_radiance.get(Index(patch)));
                if !volume_radiance_behind.is_empty() {
                    glow = glow.over(volume_radiance_behind.get(Index(patch)));
                }
                patch = next_hit.get(Index(patch));
            });
            let before = self.foreground.get(item);
            self.foreground.set(item, before.add_scaled(glow, count.recip()).if_else(live, before));
        });
    }
}
