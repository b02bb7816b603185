//! The beams of one *tile*, a rectangle of the picture: the output of [`crate::beams`], and the input of
//! [`crate::shade`].
//!
//! A beam is a ray with a footprint and a weight. It has a hit on the sky, a linked list of hits on surfaces from front
//! to back, and the radiance of any volumes between those. The first beams of a tile each stand for a whole pixel. The
//! rest are subpixel beams, which are splatted onto the pixels around them.
//!
//! A *pass* over a tile has one ray for each pixel, at a common subpixel offset: its [`Lattice`]. Those rays are stored
//! in *blocks* of 4 × 4, and a *slot* is a place in that order.
//!
//! The code over `V` handles one item per SIMD lane; see [`crate::kernel`].

use super::footprint::sphere_hits::SphereHits;
use super::{Lattice, PointSet};
use crate::kernel::{Number, SoaBuffer, Vector, record};
use crate::matter::{BeamHitQueue, Radiance};
use crate::raster::PIXEL_FILTER_SIGMA;

/// The anisotropy limit of a whole pixel's texture footprint: the most texels that one standard deviation may span.
/// A longer footprint is read from a coarser MIP level.
const MAX_ANISOTROPY: f64 = 20.0;
/// The floor of that limit for subpixel beams. A pixel averages many of them, so each can do with less.
const SUBPIXEL_MAX_ANISOTROPY: f64 = 3.0;

record! {
    /// Where a beam meets the celestial sphere.
    pub struct SkyHit<V> {
        /// A unit vector, in the hole's frame turned so that the camera is at φ = 0.
        direction: Vector<V>,
        /// The frequency ratio g, seen over emitted, or 0 for a beam from the horizon.
        shift: V,
        /// The ray differentials: the change of `direction` for one pixel to the right, and for one pixel down.
        differentials: [Vector<V>; 2],
    }
}

record! {
    /// A bundle of rays that is so narrow that its hits move linearly with position in the picture.
    pub struct Beam<V> {
        /// The beam's center, in pixels to the right of and below the center of the tile's first pixel.
        position: Vector<V, 2>,
        /// The fraction of a pixel's area that the beam stands for. It is 0 for a beam that only pads a block.
        weight: V,
        /// The standard deviations of the beam's filter, in pixels to the right and down.
        sigma: Vector<V, 2>,
        /// The index in [`BeamTile::hits`] of the hit nearest to the camera, or −1 if there is none.
        first_hit: V,
        sky: SkyHit<V>,
    }
}

impl<V: Number> Beam<V> {
    /// The most texels that one standard deviation of the beam's texture footprint may span. It falls with the square
    /// of the beam's narrower side.
    #[inline(always)]
    pub fn max_anisotropy(&self) -> V {
        (self.sigma[0].min(self.sigma[1]).square() * (MAX_ANISOTROPY / PIXEL_FILTER_SIGMA.powi(2)))
            .at_least(SUBPIXEL_MAX_ANISOTROPY)
    }
}

/// All that shading needs of one pass over a tile. Beams that are close in `beams` are close in the picture.
#[derive(Clone, Debug)]
pub struct BeamTile {
    pub lattice: Lattice,
    pub beams: SoaBuffer<Beam>,
    /// The lattice's blocks that have pixel beams. `beams` begins with one beam for each slot of these blocks, in this
    /// order, and all later beams are subpixel beams.
    pub pixel_blocks: Vec<u32>,
    /// The pixels onto which subpixel beams are splatted.
    pub supersampled: PointSet,
    /// The change of each beam's sky direction over the shutter interval. It is empty if the rays do not move.
    pub sky_motion: SoaBuffer<Vector<f64>>,
    /// For each beam, the volume radiance in front of its first hit, or along all of it if it has no hit. It is empty
    /// without volumes.
    pub volume_radiance: SoaBuffer<Radiance>,
    /// The surface hits of all beams, as a work queue for shading.
    pub hits: BeamHitQueue,
    /// For each hit, the index of the same beam's next hit behind it, or −1.
    pub next_hit: SoaBuffer<f64>,
    /// For each hit, the volume radiance between it and the next hit or the ray's end. It is empty without volumes.
    pub volume_radiance_behind: SoaBuffer<Radiance>,
    /// Where the beams meet objects, such as planets.
    pub sphere_hits: SphereHits,
    /// How many rays were traced for the tile, not counting interpolated ones.
    pub rays_traced: usize,
}

impl BeamTile {
    /// Frees the spare capacity of the lists of hits, for a tile that is to be cached.
    pub fn shrunk_to_fit(mut self) -> Self {
        self.hits.hits.shrink_to_fit();
        self.next_hit.shrink_to_fit();
        self
    }
}
