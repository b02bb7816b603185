//! Where a telescope's rays go: one to each square of a tree, which is finer where a source's images are.

use std::f64::consts::FRAC_1_SQRT_2;

use crate::matter::RaySpacing;
use crate::raster::{Pixel, Region};
use crate::trace::Optics;

/// The M from the critical curve to a ray with a margin of 1.
const DISTANCE_PER_MARGIN: f64 = 2.6;
/// Images are squeezed toward that curve, and squares shrink with them, down to some part of their side. That begins this
/// many M away in a picture, whose edges then get more rays, and this many in a sum over the whole source.
const REFINEMENT_DISTANCES: [f64; 2] = [1.0, 4.0];
const MIN_REFINEMENT_SCALE: f64 = 0.125;
/// Beside the curve they are no more than this part of a pixel, however small that is.
const PHOTON_RING_SIDE: f64 = 0.5;

/// A part of the picture, in pixels.
#[derive(Clone, Copy)]
pub struct ScreenCell {
    pub center: Pixel,
    pub side: f64,
}

impl ScreenCell {
    /// How much of it is in a region.
    pub fn coverage_by(&self, Region { left, top, size }: Region) -> f64 {
        let along = |middle: f64, first: usize, length: usize| {
            let past =
                |edge: usize| ((middle - edge as f64 + 0.5) / self.side + 0.5).clamp(0.0, 1.0);
            past(first) - past(first + length)
        };
        along(self.center[0], left, size.width) * along(self.center[1], top, size.height)
    }
}

pub struct ScreenQuadtree {
    optics: Optics,
    detail: RaySpacing,
    /// A pixel's width, and the radius of the source's image, in M.
    pixel_length: f64,
    image_radius: f64,
    refinement_distance: f64,
}

impl ScreenQuadtree {
    pub fn new(optics: &Optics, detail: RaySpacing) -> Self {
        Self {
            optics: *optics,
            detail,
            pixel_length: optics.pixel_length(),
            image_radius: optics.image_radius(),
            refinement_distance: REFINEMENT_DISTANCES[0],
        }
    }

    /// Those of the whole source.
    pub fn source_cells(&self) -> Vec<ScreenCell> {
        let halvings = (2.0 * self.image_radius / self.detail.absolute).log2().ceil();
        let (side, mut all) =
            (0.999 * self.detail.absolute * halvings.exp2() / self.pixel_length, Vec::new());
        Self { refinement_distance: REFINEMENT_DISTANCES[1], ..*self }.subdivide(
            ScreenCell { center: self.optics.size.center(), side },
            f64::INFINITY,
            &mut all,
        );
        all
    }

    /// Whether a square may have light, and one ray is enough for it.
    pub fn is_resolved(&self, square: ScreenCell) -> bool {
        self.max_width(square).is_some_and(|widest| square.side * self.pixel_length <= widest)
    }

    /// The width in M that a square like this one may have. There is none if it has no light.
    fn max_width(
        &self,
        ScreenCell { center: middle @ [col, row], side }: ScreenCell,
    ) -> Option<f64> {
        let ([across, down], width) = (self.optics.size.center(), side * self.pixel_length);
        let nearest = ((col - across).hypot(row - down) - FRAC_1_SQRT_2 * side) * self.pixel_length;
        if nearest > self.image_radius {
            return None;
        }
        let usual = self.detail.absolute.max(self.detail.relative * nearest);
        if nearest >= Optics::MAX_SHADOW_RADIUS + self.refinement_distance || width > usual {
            return Some(usual);
        }
        let margin =
            self.optics.camera.photon_at(self.optics.size, middle).classify().critical_margin;
        let squeeze = (DISTANCE_PER_MARGIN * margin - 0.5 * width) / self.refinement_distance;
        Some(
            (usual * squeeze.min(1.0))
                .max((usual * MIN_REFINEMENT_SCALE).min(PHOTON_RING_SIDE * self.pixel_length)),
        )
    }

    /// Adds those parts of a square that may have light, in an order that keeps neighbors together. None has more than
    /// the `largest` side.
    pub fn subdivide(
        &self,
        square @ ScreenCell { center: [col, row], side }: ScreenCell,
        largest: f64,
        all: &mut Vec<ScreenCell>,
    ) {
        let Some(widest) = self.max_width(square) else { return };
        if side * self.pixel_length <= widest && side <= largest {
            return all.push(square);
        }
        for [right, below] in [[-0.25, -0.25], [0.25, -0.25], [-0.25, 0.25], [0.25, 0.25]] {
            self.subdivide(
                ScreenCell { center: [col + right * side, row + below * side], side: side / 2.0 },
                largest,
                all,
            );
        }
    }
}
