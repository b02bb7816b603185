//! Where a telescope's rays go: one to each square of a tree, which is finer where a source's images are.

use std::f64::consts::FRAC_1_SQRT_2;

use crate::matter::Detail;
use crate::raster::{Pixel, Region};
use crate::trace::Optics;

/// The M from the critical curve to a ray with a margin of 1.
const PER_MARGIN: f64 = 2.6;
/// Images are squeezed toward that curve, and squares shrink with them, down to some part of their side. That begins this
/// many M away in a picture, whose edges then get more rays, and this many in a sum over the whole source.
const SQUEEZE_BEGINS: [f64; 2] = [1.0, 4.0];
const MOST_SQUEEZED: f64 = 0.125;
/// Beside the curve they are no more than this part of a pixel, however small that is.
const RING_PIXEL: f64 = 0.5;

/// A part of the picture, in pixels.
#[derive(Clone, Copy)]
pub struct Square {
    pub middle: Pixel,
    pub side: f64,
}

impl Square {
    /// How much of it is in a region.
    pub fn part_in(&self, Region { left, top, size }: Region) -> f64 {
        let along = |middle: f64, first: usize, length: usize| {
            let past =
                |edge: usize| ((middle - edge as f64 + 0.5) / self.side + 0.5).clamp(0.0, 1.0);
            past(first) - past(first + length)
        };
        along(self.middle[0], left, size.width) * along(self.middle[1], top, size.height)
    }
}

pub struct Squares {
    optics: Optics,
    detail: Detail,
    /// A pixel's width, and the radius of the source's image, in M.
    length: f64,
    radius: f64,
    squeeze_begins: f64,
}

impl Squares {
    pub fn new(optics: &Optics, detail: Detail) -> Self {
        Self {
            optics: *optics,
            detail,
            length: optics.pixel_length(),
            radius: optics.image_radius(),
            squeeze_begins: SQUEEZE_BEGINS[0],
        }
    }

    /// Those of the whole source.
    pub fn whole(&self) -> Vec<Square> {
        let halvings = (2.0 * self.radius / self.detail.finest).log2().ceil();
        let (side, mut all) =
            (0.999 * self.detail.finest * halvings.exp2() / self.length, Vec::new());
        Self { squeeze_begins: SQUEEZE_BEGINS[1], ..*self }.divide(
            Square { middle: self.optics.size.center(), side },
            f64::INFINITY,
            &mut all,
        );
        all
    }

    /// Whether a square may have light, and one ray is enough for it.
    pub fn is_resolved(&self, square: Square) -> bool {
        self.widest(square).is_some_and(|widest| square.side * self.length <= widest)
    }

    /// The width in M that a square like this one may have. There is none if it has no light.
    fn widest(&self, Square { middle: middle @ [col, row], side }: Square) -> Option<f64> {
        let ([across, down], width) = (self.optics.size.center(), side * self.length);
        let nearest = ((col - across).hypot(row - down) - FRAC_1_SQRT_2 * side) * self.length;
        if nearest > self.radius {
            return None;
        }
        let usual = self.detail.finest.max(self.detail.grade * nearest);
        if nearest >= Optics::WIDEST_SHADOW + self.squeeze_begins || width > usual {
            return Some(usual);
        }
        let margin = self.optics.camera.photon_at(self.optics.size, middle).verdict().margin;
        let squeeze = (PER_MARGIN * margin - 0.5 * width) / self.squeeze_begins;
        Some((usual * squeeze.min(1.0)).max((usual * MOST_SQUEEZED).min(RING_PIXEL * self.length)))
    }

    /// Adds those parts of a square that may have light, in an order that keeps neighbors together. None has more than
    /// the `largest` side.
    pub fn divide(
        &self,
        square @ Square { middle: [col, row], side }: Square,
        largest: f64,
        all: &mut Vec<Square>,
    ) {
        let Some(widest) = self.widest(square) else { return };
        if side * self.length <= widest && side <= largest {
            return all.push(square);
        }
        for [right, below] in [[-0.25, -0.25], [0.25, -0.25], [-0.25, 0.25], [0.25, 0.25]] {
            self.divide(
                Square { middle: [col + right * side, row + below * side], side: side / 2.0 },
                largest,
                all,
            );
        }
    }
}
