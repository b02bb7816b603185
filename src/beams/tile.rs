//! The beams of a tile: what shading is given.

use super::footprint::sphere_hits::SphereHits;
use super::footprint::stencil::RayStencil;
use super::footprint::subpixel::add_subpixel_beams;
use super::supersampling::{cells, scans};
use super::{Lattice, PointSet, RayGrid, ShutterRays};
use crate::kernel::{
    BLOCK_SIZE, Bundle, Item, Kernel, Number, Real, SoaBuffer, Vector, record, repeat, when,
};
use crate::matter::{Annulus, BeamHit, BeamHitQueue, Radiance, SurfacePoint};
use crate::raster::PIXEL_FILTER_SIGMA;
use crate::trace::Tracer;

/// The most texels that one standard deviation of a whole pixel's footprint may span. A longer one is
/// read from a coarser level. Many small beams average each other, so they can do with less, down to this.
const MAX_ANISOTROPY: f64 = 20.0;
const SUBPIXEL_MAX_ANISOTROPY: f64 = 3.0;

record! {
    /// Where a beam meets the celestial sphere.
    pub struct SkyHit<V> {
        direction: Vector<V>,
        /// It is 0 for a beam from the horizon.
        shift: V,
        /// The change of direction for one pixel to the right, and for one pixel down.
        differentials: [Vector<V>; 2],
    }
}

record! {
    /// A bundle of rays that is narrow enough for the map to be linear across it.
    pub struct Beam<V> {
        /// In pixels from the tile's first.
        position: Vector<V, 2>,
        /// The part of a pixel's area that it stands for. It is 0 for one that only fills up a block.
        weight: V,
        /// The standard deviations of its profile, in pixels to the right and down.
        sigma: Vector<V, 2>,
        /// The index of its nearest patch, or −1.
        first_hit: V,
        sky: SkyHit<V>,
    }
}

impl<V: Number> Beam<V> {
    /// The most texels that one standard deviation of its footprint may span.
    #[inline(always)]
    pub fn max_anisotropy(&self) -> V {
        (self.sigma[0].min(self.sigma[1]).square() * (MAX_ANISOTROPY / PIXEL_FILTER_SIGMA.powi(2)))
            .at_least(SUBPIXEL_MAX_ANISOTROPY)
    }
}

/// Neighbors in its list of beams are close in the picture.
#[derive(Clone, Debug)]
pub struct BeamTile {
    pub lattice: Lattice,
    pub beams: SoaBuffer<Beam>,
    /// The blocks of the lattice whose pixels its first beams are, one each. Any beams after those are small.
    pub pixel_blocks: Vec<u32>,
    /// The pixels that sum small beams.
    pub supersampled: PointSet,
    /// The change of each beam's direction while the shutter is open. It is empty if the rays stand still.
    pub sky_motion: SoaBuffer<Vector<f64>>,
    /// What the media glow and hide in front of each beam's nearest patch. It is empty without media.
    pub volume_radiance: SoaBuffer<Radiance>,
    /// The images of surfaces in all beams.
    pub hits: BeamHitQueue,
    /// For each of those, the index of the next behind it or −1, and any veil between the two.
    pub next_hit: SoaBuffer<f64>,
    pub volume_radiance_behind: SoaBuffer<Radiance>,
    pub sphere_hits: SphereHits,
    /// How many rays were traced for it.
    pub rays_traced: usize,
}

impl BeamTile {
    /// Traces the beams of a whole lattice.
    pub fn trace(tracer: &Tracer, lattice: Lattice) -> Self {
        let points = PointSet::contributing(&lattice, tracer.optics());
        Self::new(tracer, &mut RayGrid::trace(tracer, lattice, &points, false), &points, None)
    }

    /// The beams of some of a grid's points, which drift as any `sweep` says. Rays that they need are
    /// added to the grid.
    pub fn new(
        tracer: &Tracer,
        grid: &mut RayGrid,
        points: &PointSet,
        shutter_rays: Option<&ShutterRays>,
    ) -> Self {
        let lattice = grid.lattice;
        let broken = if lattice.sampling.is_adaptive() {
            &cells::points_to_supersample(grid) & points
        } else {
            PointSet::empty(&lattice)
        };
        let scans = (!broken.is_empty()).then(|| {
            scans::scan_cells(
                tracer,
                grid,
                &broken,
                shutter_rays.and_then(ShutterRays::single_scan_offset),
            )
        });
        let smooth = points - &broken;
        let blocks = smooth.blocks();

        let count =
            BLOCK_SIZE * blocks.len() + scans.as_ref().map_or(0, |scans| scans.intervals.len());
        let mut tile = Self {
            lattice,
            beams: SoaBuffer::new(count),
            pixel_blocks: Vec::new(),
            supersampled: broken,
            sky_motion: if shutter_rays.is_some() {
                SoaBuffer::new(count)
            } else {
                SoaBuffer::default()
            },
            volume_radiance: if tracer.has_media() {
                SoaBuffer::new(count)
            } else {
                SoaBuffer::default()
            },
            hits: BeamHitQueue::default(),
            next_hit: SoaBuffer::default(),
            volume_radiance_behind: SoaBuffer::default(),
            sphere_hits: SphereHits::new(grid, (&smooth, &blocks), scans.as_ref(), shutter_rays),
            rays_traced: grid.rays_traced,
        };
        let mut builder =
            BeamBuilder { tile: &mut tile, thin_disk: grid.optics.thin_disk(), shutter_rays };
        BuildPixelBeams { grid, points: &smooth, blocks: &blocks, builder: &mut builder }
            .launch(BLOCK_SIZE * blocks.len());
        if let Some(scans) = &scans {
            add_subpixel_beams(grid, scans, BLOCK_SIZE * blocks.len(), &mut builder);
        }
        match lattice.sample_weight() {
            Some(_) => tile.supersampled = PointSet::pixels(&lattice, grid.optics),
            None => tile.pixel_blocks = blocks,
        }
        tile
    }

    /// The same in no more memory than it needs, to be kept.
    pub fn shrunk_to_fit(mut self) -> Self {
        self.hits.hits.shrink_to_fit();
        self.next_hit.shrink_to_fit();
        self
    }
}

/// Puts a beam together, from its farthest patch to its nearest.
pub struct BeamBuilder<'a> {
    tile: &'a mut BeamTile,
    /// The part of the plane whose hits are patches.
    pub thin_disk: Option<Annulus>,
    pub shutter_rays: Option<&'a ShutterRays<'a>>,
}

record! {
    /// What is behind the part of a beam that has yet to be put together.
    pub struct PartialBeam<V> {
        /// The index of the nearest patch, or −1.
        first_hit: V,
        /// In front of that.
        volume_radiance: Radiance<V>,
    }
}

impl<V: Number> PartialBeam<V> {
    #[inline(always)]
    pub fn empty(zero: V) -> Self {
        Self { first_hit: zero - 1.0, volume_radiance: Radiance::filled(zero) }
    }
}

impl BeamBuilder<'_> {
    pub fn has_media(&self) -> bool {
        !self.tile.volume_radiance.is_empty()
    }

    #[inline(always)]
    pub fn add_hit<V: Real>(
        &mut self,
        mask: V::Mask,
        patch: BeamHit<V>,
        drift: SurfacePoint<V>,
        behind: PartialBeam<V>,
    ) -> PartialBeam<V> {
        let zero = behind.first_hit.zero();
        let index = self.tile.hits.hits.push(zero, mask, patch);
        if self.shutter_rays.is_some() {
            self.tile.hits.motions.push_at(index, mask, drift);
        }
        if self.has_media() {
            self.tile.volume_radiance_behind.push_at(index, mask, behind.volume_radiance);
        }
        self.tile.next_hit.push_at(index, mask, behind.first_hit);
        PartialBeam { first_hit: index, volume_radiance: Radiance::filled(zero) }
    }

    #[inline(always)]
    pub fn add_beam<V: Real>(
        &mut self,
        item: Item<V>,
        beam: Beam<V>,
        drift: Vector<V>,
        behind: PartialBeam<V>,
    ) {
        self.tile.beams.set(item, Beam { first_hit: behind.first_hit, ..beam });
        if self.shutter_rays.is_some() {
            self.tile.sky_motion.set(item, drift);
        }
        if self.has_media() {
            self.tile.volume_radiance.set(item, behind.volume_radiance);
        }
    }
}

/// The beam around each point's own ray.
struct BuildPixelBeams<'a, 'b> {
    grid: &'a RayGrid<'a>,
    points: &'a PointSet,
    blocks: &'a [u32],
    builder: &'a mut BeamBuilder<'b>,
}

impl Kernel for BuildPixelBeams<'_, '_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (at, zero, lattice) =
            (item.in_listed_block(self.blocks), item.zero, &self.grid.lattice);
        let (live, stencil) = (at.is_marked(&self.points.marks), RayStencil::new(self.grid, at));
        let (ray, share) = (&stencil.center, lattice.sample_weight().unwrap_or(1.0));
        let spread = zero + PIXEL_FILTER_SIGMA * share.sqrt();
        let beam = Beam {
            position: lattice.point(at.index()) + Vector::splat(zero, lattice.offset),
            weight: (zero + share).zero_unless(live),
            sigma: Vector([spread; 2]),
            first_hit: zero,
            sky: SkyHit {
                direction: ray.end.direction,
                shift: ray.end.shift.zero_unless(live),
                differentials: stencil.sky_differentials(),
            },
        };

        let mut time_jitter = zero;
        if share < 1.0 {
            time_jitter = lattice
                .time_jitter(lattice.point(at.index()), zero + (lattice.offset[0] / share).floor());
        }
        let builder = &mut *self.builder;
        let mut behind = PartialBeam::empty(zero);
        let orders = ray.end.hit_count + f64::from(builder.has_media());
        repeat!(for back in orders.zero_unless(live) => [behind] {
            let order = orders - back - 1.0;
            if let Some(sheet) = builder.thin_disk {
                let nth = ray.hit(order);
                let is_on = live & nth.exists & sheet.contains_lanes(nth.hit.point.r);
                when!(is_on => [behind] {
                    let patch = BeamHit {
                        hit: nth.hit,
                        coverage: zero.one(),
                        axes: stencil.hit_differentials(order, nth).scaled(spread),
                        weight: beam.weight,
                        max_anisotropy: beam.max_anisotropy(),
                        time_jitter,
                    };
                    let mut drift = SurfacePoint::filled(zero);
                    if let Some(sweep) = builder.shutter_rays {
                        drift = sweep.surface_motion(at, order, nth);
                    }
                    behind = builder.add_hit(is_on, patch, drift, behind);
                });
            }
            if builder.has_media() {
                behind.volume_radiance = ray.volume_radiance(order).over(behind.volume_radiance);
            }
        });
        let drift = match builder.shutter_rays {
            Some(sweep) => sweep.sky_motion(at),
            None => Vector::filled(zero),
        };
        builder.add_beam(item, beam, drift, behind);
    }
}
