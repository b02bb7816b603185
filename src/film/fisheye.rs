//! Glare in a fisheye's picture, which ends at a circle and is stretched along its own circles.

use std::ops::Range;

use crate::camera::Projection;
use crate::color::Linear;
use crate::lanes::{Bundle, Item, Kernel, Real, Vector, inlined, math, repeat};
use crate::raster::{Cutout, OutOfMemory, Pixels, Raster, Region, Size};

/// The most that a halo is drawn out around the rim of a fisheye that sees all around.
const MOST_STRETCH: f64 = 8.0;
/// Taps along a circle reach this many standard deviations, and are at most this many of the round blur's apart.
const REACH: f64 = 3.0;
const SPACING: f64 = 2.0;

/// The light of a cutout, and a region of the frame whose pixels are the items of a kernel.
pub struct Circle<'a, P: ?Sized> {
    pub light: &'a P,
    pub cutout: Cutout,
    pub region: Region,
}

impl<P: Pixels + ?Sized> Circle<'_, P> {
    /// An item's place, from the frame's center.
    #[inline(always)]
    fn offset<V: Real>(&self, item: Item<V>) -> Vector<V, 2> {
        let (Region { left, top, size }, [x, y]) = (self.region, self.cutout.frame().center());
        size.place_of(item) + Vector::splat(item.zero, [left as f64 - x, top as f64 - y])
    }

    /// The column and the row of an item's mirror image in the circle.
    #[inline(always)]
    pub fn image<V: Real>(&self, item: Item<V>) -> Vector<V, 2> {
        let offset = self.offset(item);
        // Rounding must not take the image back out of the circle.
        let inward = offset.length().recip() * (self.cutout.frame().width as f64 - 0.75) - 1.0;
        self.place(offset * inward.at_least(0.0)).each(inlined!(|place: V| place.round()))
    }

    #[inline(always)]
    fn place<V: Real>(&self, offset: Vector<V, 2>) -> Vector<V, 2> {
        offset + Vector::splat(offset[0], self.cutout.frame().center())
    }

    /// The light of the pixel in a column and a row of the frame.
    #[inline(always)]
    pub fn pixel<V: Real>(&self, col: V, row: V) -> Vector<V, 4> {
        let Cutout { columns, rows } = self.cutout;
        let index = rows.nearest_mirrored(row).whole() * columns.count as u32
            + columns.nearest_mirrored(col).whole();
        self.light.any(index)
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

/// A part of one of a cutout's rows.
fn run_of(cutout: Cutout, row: usize, columns: &Range<usize>) -> Region {
    let size = Size { width: columns.len(), height: 1 };
    Region { left: cutout.columns.start + columns.start, top: cutout.rows.start + row, size }
}

pub fn mirror_rim(light: &mut Raster<Linear>, cutout: Cutout, projection: Projection) {
    let (region, width) = (cutout.region(), cutout.size().width);
    for row in 0..region.size.height {
        let covered = projection.covered(cutout.frame(), region, row);
        for outside in
            [0..covered.start, covered.end..width].into_iter().filter(|outside| !outside.is_empty())
        {
            let lens =
                Circle { light: light.values(), cutout, region: run_of(cutout, row, &outside) };
            let mut mirrored = vec![Linear::NONE; outside.len()];
            MirrorRim { lens, mirrored: &mut mirrored }.launch(outside.len());
            light.values_mut()[row * width..][outside].copy_from_slice(&mirrored);
        }
    }
}

struct MirrorRim<'a> {
    lens: Circle<'a, [Linear]>,
    mirrored: &'a mut [Linear],
}

impl Kernel for MirrorRim<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let Vector([col, row]) = self.lens.image(item);
        self.mirrored.put(item, self.lens.pixel(col, row));
    }
}

/// How many rows a blur of this standard deviation may be drawn across.
pub fn reach(deviation: f64) -> usize {
    (REACH * MOST_STRETCH * deviation) as usize + 2
}

pub fn draw_around(
    light: &mut Raster<Linear>,
    cutout: Cutout,
    projection: Projection,
    deviation: f64,
) -> Result<(), OutOfMemory> {
    light.remake_rows(reach(deviation), |light, row, pixels| {
        let count = pixels.len();
        let lens =
            Circle { light: light.values(), cutout, region: run_of(cutout, row, &(0..count)) };
        DrawAround { lens, projection, deviation, pixels }.launch(count);
    })
}

pub struct DrawAround<'a, P: ?Sized> {
    pub lens: Circle<'a, P>,
    pub projection: Projection,
    pub deviation: f64,
    pub pixels: &'a mut P,
}

impl<P: Pixels + ?Sized> Kernel for DrawAround<'_, P> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let offset @ Vector([right, down]) = self.lens.offset(item);
        let Some((_, stretch)) =
            self.projection.stretch(self.lens.cutout.frame(), self.lens.place(offset).0)
        else {
            return;
        };
        let more = (stretch.at_most(MOST_STRETCH).square() - 1.0).at_least(0.0).sqrt();
        let taps = (more * (REACH / SPACING)).ceil().at_least(2.0);
        let turn = more * (REACH * self.deviation) / (taps * offset.length().at_least(1e-3));

        let Vector([col, row]) = self.lens.place(offset);
        let (mut sum, mut total) = (self.lens.pixel(col, row), taps.one());
        repeat!(for tap in taps => [sum, total] {
            let weight = math::exp(((tap + 1.0) / taps).square() * (-0.5 * REACH * REACH));
            let (sin, cos) = math::sin_cos(turn * (tap + 1.0));
            for sin in [sin, -sin] {
                let turned = Vector([right * cos - down * sin, right * sin + down * cos]);
                (sum, total) = (sum.plus(self.lens.between_pixels(self.lens.place(turned)), weight), total + weight);
            }
        });
        self.pixels.put(item, sum * total.recip());
    }
}
