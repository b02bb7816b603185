//! Runs the steps that make the beams of a tile.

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
        add_pixel_beams(grid, &smooth, &blocks, &mut builder);
        if let Some(scans) = &scans {
            add_subpixel_beams(grid, scans, BLOCK_SIZE * blocks.len(), &mut builder);
        }
        match lattice.sample_weight() {
            Some(_) => tile.supersampled = PointSet::pixels(&lattice, grid.optics),
            None => tile.pixel_blocks = blocks,
        }
        tile
    }
}
