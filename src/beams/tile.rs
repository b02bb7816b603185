//! The beams of a tile: what shading is given.

use super::footprint::sphere_hits::SphereHits;
use super::{Lattice, PointSet};
use crate::kernel::{Number, SoaBuffer, Vector, record};
use crate::matter::{BeamHitQueue, Radiance};
use crate::raster::PIXEL_FILTER_SIGMA;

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
    /// The same in no more memory than it needs, to be kept.
    pub fn shrunk_to_fit(mut self) -> Self {
        self.hits.hits.shrink_to_fit();
        self.next_hit.shrink_to_fit();
        self
    }
}
