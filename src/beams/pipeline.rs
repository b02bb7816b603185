//! Runs the steps that make a [`BeamTile`]: primary rays, adaptive supersampling, and then footprints.
//!
//! A pixel with no discontinuity of the ray map under its filter gets one beam. Any other pixel is crossed by *scan
//! lines* of extra rays, and each *interval* between two of those rays becomes a subpixel beam. See [`crate::beams`].
//!
//! A beam is a ray with a footprint, and the ray map takes a point of the image to what its ray finds. A *tile* is a
//! rectangle of the picture. Its *lattice* has one point for each pixel, in *blocks* of 4 × 4, and a *grid* holds their
//! rays. A fixed count of n rays to a pixel takes n *passes*, each with a shifted lattice. `optics` has the camera and
//! all else that the rays' paths depend on, and a `SoaBuffer` is a structure of arrays.

use super::footprint::builder::BeamBuilder;
use super::footprint::pixel::add_pixel_beams;
use super::footprint::sphere_hits::SphereHits;
use super::footprint::subpixel::add_subpixel_beams;
use super::supersampling::{cells, scans};
use super::{BeamTile, Lattice, PointSet, RayGrid, ShutterRays};
use crate::kernel::{BLOCK_SIZE, SoaBuffer};
use crate::matter::BeamHitQueue;
use crate::trace::Tracer;

impl BeamTile {
    /// Traces the beams of a whole lattice, for rays that do not move during the shutter interval.
    pub fn trace(tracer: &Tracer, lattice: Lattice) -> Self {
        let points = PointSet::contributing(&lattice, tracer.optics());
        let (in_motion, shutter_rays) = (false, None);
        Self::new(
            tracer,
            &mut RayGrid::trace(tracer, lattice, &points, in_motion),
            &points,
            shutter_rays,
        )
    }

    /// Builds the beams of some of a grid's points. The rays that supersampling needs are traced and added to `grid`.
    /// With `shutter_rays`, the rays at the two ends of the shutter interval, each beam also gets its motion.
    pub fn new(
        tracer: &Tracer,
        grid: &mut RayGrid,
        points: &PointSet,
        shutter_rays: Option<&ShutterRays>,
    ) -> Self {
        let lattice = grid.lattice;
        let supersampled = if lattice.sampling.is_adaptive() {
            &cells::points_to_supersample(grid) & points
        } else {
            PointSet::empty(&lattice)
        };
        let scans = (!supersampled.is_empty()).then(|| {
            scans::scan_cells(
                tracer,
                grid,
                &supersampled,
                shutter_rays.and_then(ShutterRays::single_scan_offset),
            )
        });
        let smooth = points - &supersampled;
        let blocks = smooth.blocks();

        let beam_count =
            BLOCK_SIZE * blocks.len() + scans.as_ref().map_or(0, |scans| scans.intervals.len());
        let mut tile = Self {
            lattice,
            beams: SoaBuffer::new(beam_count),
            pixel_blocks: Vec::new(),
            supersampled,
            sky_motion: if shutter_rays.is_some() {
                SoaBuffer::new(beam_count)
            } else {
                SoaBuffer::default()
            },
            volume_radiance: if tracer.has_media() {
                SoaBuffer::new(beam_count)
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
        add_pixel_beams(grid, &smooth, &blocks, &mut builder);
        if let Some(scans) = &scans {
            add_subpixel_beams(grid, scans, BLOCK_SIZE * blocks.len(), &mut builder);
        }
        match lattice.sample_weight() {
            // With several passes the rays are off the pixels' centers, so every beam is splatted onto the pixels
            // around it, as a subpixel beam is.
            Some(_) => tile.supersampled = PointSet::pixels(&lattice, grid.optics),
            None => tile.pixel_blocks = blocks,
        }
        tile
    }
}
