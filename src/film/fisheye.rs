//! Glare in a fisheye's picture, which ends at a circle and is stretched along its own circles.

use crate::camera::Projection;
use crate::color::Linear;
use crate::lanes::{Bundle, Item, Kernel, Real, Vector, inlined, math, repeat};
use crate::raster::{Cutout, OutOfMemory, Raster};

/// The most that a halo is drawn out around the rim of a fisheye that sees all around.
const MOST_STRETCH: f64 = 8.0;
/// Taps along a circle reach this many standard deviations, and are at most this many of the round blur's apart.
const REACH: f64 = 3.0;
const SPACING: f64 = 2.0;

/// One row of a cutout, and all of its light.
struct Row<'a> {
    light: &'a Raster<Linear>,
    cutout: Cutout,
    /// The place in the frame of the first pixel that is worked on.
    first: [usize; 2],
}

impl Row<'_> {
    /// An item's place, from the frame's center.
    #[inline(always)]
    fn offset<V: Real>(&self, item: Item<V>) -> Vector<V, 2> {
        let ([left, top], [x, y]) = (self.first, self.cutout.frame().center());
        Vector([item.index() + (left as f64 - x), item.zero + (top as f64 - y)])
    }

    #[inline(always)]
    fn place<V: Real>(&self, offset: Vector<V, 2>) -> Vector<V, 2> {
        offset + Vector::splat(offset[0], self.cutout.frame().center())
    }

    /// The light of the pixel in a column and a row of the frame.
    #[inline(always)]
    fn pixel<V: Real>(&self, col: V, row: V) -> Vector<V, 4> {
        let Cutout { columns, rows } = self.cutout;
        let index = rows.nearest_mirrored(row).whole() * columns.count as u32
            + columns.nearest_mirrored(col).whole();
        Vector::from_bits(V::gather_four(self.light.values(), index))
    }

    /// The light at any place, from the four pixels around it.
    #[inline(always)]
    fn between_pixels<V: Real>(&self, Vector([x, y]): Vector<V, 2>) -> Vector<V, 4> {
        let (col, row) = (x.floor(), y.floor());
        let along =
            inlined!(|row: V| self.pixel(col, row).mix(self.pixel(col + 1.0, row), x - col));
        along(row).mix(along(row + 1.0), y - row)
    }
}

/// Fills what is outside any fisheye's circle with the mirror image of what is inside.
pub fn mirror_rim(light: &mut Raster<Linear>, cutout: Cutout, projection: Projection) {
    let (region, width) = (cutout.region(), cutout.size().width);
    for row in 0..region.size.height {
        let covered = projection.covered(cutout.frame(), region, row);
        for outside in
            [0..covered.start, covered.end..width].into_iter().filter(|outside| !outside.is_empty())
        {
            let (first, mut mirrored) = (
                [region.left + outside.start, region.top + row],
                vec![Linear::NONE; outside.len()],
            );
            MirrorRim { row: Row { light, cutout, first }, mirrored: &mut mirrored }
                .launch(outside.len());
            light.values_mut()[row * width..][outside].copy_from_slice(&mirrored);
        }
    }
}

struct MirrorRim<'a> {
    row: Row<'a>,
    mirrored: &'a mut [Linear],
}

impl Kernel for MirrorRim<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let offset = self.row.offset(item);
        // Rounding must not take the image back out of the circle.
        let inward = offset.length().recip() * (self.row.cutout.frame().width as f64 - 0.75) - 1.0;
        let Vector([x, y]) = self.row.place(offset * inward.at_least(0.0));
        item.store_four(Linear::fours_mut(self.mirrored), self.row.pixel(x.round(), y.round()));
    }
}

/// Draws a round blur of this standard deviation out along the circles, as far as those stretch the sky.
pub fn draw_around(
    light: &mut Raster<Linear>,
    cutout: Cutout,
    projection: Projection,
    deviation: f64,
) -> Result<(), OutOfMemory> {
    light.remake_rows((REACH * MOST_STRETCH * deviation) as usize + 2, |light, row, pixels| {
        let (first, count) = ([cutout.columns.start, cutout.rows.start + row], pixels.len());
        DrawAround {
            own: light.row(row),
            row: Row { light, cutout, first },
            projection,
            deviation,
            pixels,
        }
        .launch(count);
    })
}

struct DrawAround<'a> {
    own: &'a [Linear],
    row: Row<'a>,
    projection: Projection,
    deviation: f64,
    pixels: &'a mut [Linear],
}

impl Kernel for DrawAround<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let offset @ Vector([right, down]) = self.row.offset(item);
        let Some((_, stretch)) =
            self.projection.stretch(self.row.cutout.frame(), self.row.place(offset).0)
        else {
            return;
        };
        let more = (stretch.at_most(MOST_STRETCH).square() - 1.0).at_least(0.0).sqrt();
        let taps = (more * (REACH / SPACING)).ceil().at_least(2.0);
        let turn = more * (REACH * self.deviation) / (taps * offset.length().at_least(1e-3));

        let (mut sum, mut total) = (item.load_four(Linear::fours(self.own)), taps.one());
        repeat!(for tap in taps => [sum, total] {
            let weight = math::exp(((tap + 1.0) / taps).square() * (-0.5 * REACH * REACH));
            let (sin, cos) = math::sin_cos(turn * (tap + 1.0));
            for sin in [sin, -sin] {
                let turned = Vector([right * cos - down * sin, right * sin + down * cos]);
                (sum, total) = (sum.plus(self.row.between_pixels(self.row.place(turned)), weight), total + weight);
            }
        });
        item.store_four(Linear::fours_mut(self.pixels), sum * total.recip());
    }
}
