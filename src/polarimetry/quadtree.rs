//! Where a telescope's rays go: one to each leaf of a quadtree over the image plane.
//!
//! The tree is implicit, and no ray is traced to build it. A cell is split until it is as small as the [`RaySpacing`]
//! of the source (the emitting matter) asks. It is split further near the *critical curve*, the shadow's edge, where
//! lensing compresses the source's higher-order images into the photon ring. These rules are our own.
//!
//! The camera is distant, so the image plane is measured in M (the hole's mass), with the hole at the picture's center.
//! [`Optics`] holds that camera, the picture's size in pixels, and the bounds of the matter.

use std::f64::consts::FRAC_1_SQRT_2;

use crate::matter::RaySpacing;
use crate::raster::{Pixel, Region};
use crate::trace::Optics;

/// Converts a ray's `critical_margin` to about its distance from the critical curve, in M. That margin is 0 on the
/// curve and at most 1; without spin it is |1 − b²/27|, for the impact parameter b.
const DISTANCE_PER_MARGIN: f64 = 2.6;
/// How many M from the critical curve cells begin to shrink: first in a picture, whose edges are supersampled anyway,
/// and then in a sum over the whole source.
const REFINEMENT_DISTANCES: [f64; 2] = [1.0, 4.0];
/// The factor by which cells shrink at the critical curve.
const MIN_REFINEMENT_SCALE: f64 = 0.125;
/// At the critical curve, cells also shrink to at most this many pixels in a picture, however small a pixel is. In a
/// sum over the whole source it is this many M, so that the sum's cost does not grow with the picture's size.
const PHOTON_RING_SIDE: f64 = 0.5;

/// A square of the picture. Its center and its side are in pixels.
#[derive(Clone, Copy)]
pub struct ScreenCell {
    pub center: Pixel,
    pub side: f64,
}

impl ScreenCell {
    /// The fraction of this cell's area that lies within a region of the picture.
    pub fn coverage_by(&self, Region { left, top, size }: Region) -> f64 {
        let overlap = |center: f64, first: usize, length: usize| {
            let fraction_past =
                |edge: usize| ((center - edge as f64 + 0.5) / self.side + 0.5).clamp(0.0, 1.0);
            fraction_past(first) - fraction_past(first + length)
        };
        overlap(self.center[0], left, size.width) * overlap(self.center[1], top, size.height)
    }
}

/// The rule that divides the image plane into cells, for one source and one camera.
pub struct ScreenQuadtree {
    optics: Optics,
    /// How far apart rays may be and still resolve the source: the greater of `absolute`, in M, and the fraction
    /// `relative` of their distance from the hole.
    spacing: RaySpacing,
    /// A pixel's width, in M.
    pixel_length: f64,
    /// The distance from the hole on the image plane beyond which the source has no light, in M.
    image_radius: f64,
    /// One of the [`REFINEMENT_DISTANCES`].
    refinement_distance: f64,
    /// The [`PHOTON_RING_SIDE`] in M.
    ring_width: f64,
}

impl ScreenQuadtree {
    pub fn new(optics: &Optics, spacing: RaySpacing) -> Self {
        Self {
            optics: *optics,
            spacing,
            pixel_length: optics.pixel_length(),
            image_radius: optics.image_radius(),
            refinement_distance: REFINEMENT_DISTANCES[0],
            ring_width: PHOTON_RING_SIDE * optics.pixel_length(),
        }
    }

    /// The cells that cover the whole source, inside the picture or not.
    pub fn source_cells(&self) -> Vec<ScreenCell> {
        // The root's side is just under a power of two times the finest spacing, so that leaves are just small enough.
        let levels = (2.0 * self.image_radius / self.spacing.absolute).log2().ceil();
        let side = 0.999 * self.spacing.absolute * levels.exp2() / self.pixel_length;
        let mut cells = Vec::new();
        let (refinement_distance, ring_width) = (REFINEMENT_DISTANCES[1], PHOTON_RING_SIDE);
        Self { refinement_distance, ring_width, ..*self }.subdivide(
            ScreenCell { center: self.optics.size.center(), side },
            f64::INFINITY,
            &mut cells,
        );
        cells
    }

    /// Whether a cell may have light, and one ray is enough for it.
    pub fn is_resolved(&self, cell: ScreenCell) -> bool {
        self.max_width(cell).is_some_and(|max_width| cell.side * self.pixel_length <= max_width)
    }

    /// The greatest width in M that a leaf may have where this cell is, or `None` if the cell can have no light.
    fn max_width(
        &self,
        ScreenCell { center: center @ [col, row], side }: ScreenCell,
    ) -> Option<f64> {
        let ([center_col, center_row], width) =
            (self.optics.size.center(), side * self.pixel_length);
        // A lower bound on the distance from the hole to any point of the cell, in M.
        let nearest =
            ((col - center_col).hypot(row - center_row) - FRAC_1_SQRT_2 * side) * self.pixel_length;
        if nearest > self.image_radius {
            return None;
        }
        let unrefined = self.spacing.absolute.max(self.spacing.relative * nearest);
        if nearest >= Optics::MAX_SHADOW_RADIUS + self.refinement_distance || width > unrefined {
            return Some(unrefined);
        }
        let margin =
            self.optics.camera.photon_at(self.optics.size, center).classify().critical_margin;
        let refinement = (DISTANCE_PER_MARGIN * margin - 0.5 * width) / self.refinement_distance;
        Some(
            (unrefined * refinement.min(1.0))
                .max((unrefined * MIN_REFINEMENT_SCALE).min(self.ring_width)),
        )
    }

    /// Appends to `cells` the leaves within `cell` that may have light, in Morton order, which keeps neighbors
    /// together. No leaf's side is more than `max_side` pixels.
    pub fn subdivide(
        &self,
        cell @ ScreenCell { center: [col, row], side }: ScreenCell,
        max_side: f64,
        cells: &mut Vec<ScreenCell>,
    ) {
        let Some(max_width) = self.max_width(cell) else { return };
        if side * self.pixel_length <= max_width && side <= max_side {
            return cells.push(cell);
        }
        for [right, below] in [[-0.25, -0.25], [0.25, -0.25], [-0.25, 0.25], [0.25, 0.25]] {
            self.subdivide(
                ScreenCell { center: [col + right * side, row + below * side], side: side / 2.0 },
                max_side,
                cells,
            );
        }
    }
}
