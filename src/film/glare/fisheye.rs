//! Glare in a fisheye's picture, which ends at a circle and is stretched along its own circles.

use std::ops::Range;

use crate::camera::Projection;
use crate::color::Linear;
use crate::kernel::{Bundle, Item, Kernel, Real, Vector, inlined, math, repeat};
use crate::raster::{CropWindow, OutOfMemory, PixelBuffer, Raster, Region, Size};

/// The most that a halo is drawn out around the rim of a fisheye that sees all around.
const MAX_STRETCH: f64 = 8.0;
/// Taps along a circle reach this many standard deviations, and are at most this many of the round blur's apart.
const RADIUS_SIGMAS: f64 = 3.0;
const MAX_TAP_SPACING: f64 = 2.0;

/// The light of a cutout, and a region of the frame whose pixels are the items of a kernel.
pub struct FisheyeSampler<'a, P: ?Sized> {
    pub light: &'a P,
    pub cutout: CropWindow,
    pub region: Region,
}

impl<P: PixelBuffer + ?Sized> FisheyeSampler<'_, P> {
    /// An item's place, from the frame's center.
    #[inline(always)]
    fn offset<V: Real>(&self, item: Item<V>) -> Vector<V, 2> {
        let (Region { left, top, size }, [x, y]) = (self.region, self.cutout.frame().center());
        size.pixel_of(item) + Vector::splat(item.zero, [left as f64 - x, top as f64 - y])
    }

    /// The column and the row of an item's mirror image in the circle.
    #[inline(always)]
    pub fn mirror_pixel<V: Real>(&self, item: Item<V>) -> Vector<V, 2> {
        let offset = self.offset(item);
        // Rounding must not take the image back out of the circle.
        let inward = offset.length().recip() * (self.cutout.frame().width as f64 - 0.75) - 1.0;
        self.frame_position(offset * inward.at_least(0.0))
            .map_each(inlined!(|place: V| place.round()))
    }

    #[inline(always)]
    fn frame_position<V: Real>(&self, offset: Vector<V, 2>) -> Vector<V, 2> {
        offset + Vector::splat(offset[0], self.cutout.frame().center())
    }

    /// The light of the pixel in a column and a row of the frame.
    #[inline(always)]
    pub fn pixel<V: Real>(&self, col: V, row: V) -> Vector<V, 4> {
        let CropWindow { columns, rows } = self.cutout;
        let index = rows.nearest_mirrored(row).to_int() * columns.count as u32
            + columns.nearest_mirrored(col).to_int();
        self.light.gather_pixel(index)
    }

    /// The light at any place, from the four pixels around it.
    #[inline(always)]
    fn bilinear<V: Real>(&self, Vector([x, y]): Vector<V, 2>) -> Vector<V, 4> {
        let (col, row) = (x.floor(), y.floor());
        let along =
            inlined!(|row: V| self.pixel(col, row).mix(self.pixel(col + 1.0, row), x - col));
        along(row).mix(along(row + 1.0), y - row)
    }
}

/// A part of one of a cutout's rows.
fn row_region(cutout: CropWindow, row: usize, columns: &Range<usize>) -> Region {
    let size = Size { width: columns.len(), height: 1 };
    Region { left: cutout.columns.start + columns.start, top: cutout.rows.start + row, size }
}

pub fn mirror_rim(light: &mut Raster<Linear>, cutout: CropWindow, projection: Projection) {
    let (region, width) = (cutout.region(), cutout.size().width);
    for row in 0..region.size.height {
        let covered = projection.covered_columns(cutout.frame(), region, row);
        for outside in
            [0..covered.start, covered.end..width].into_iter().filter(|outside| !outside.is_empty())
        {
            let fisheye = FisheyeSampler {
                light: light.values(),
                cutout,
                region: row_region(cutout, row, &outside),
            };
            let mut mirrored = vec![Linear::NONE; outside.len()];
            MirrorRim { fisheye, mirrored: &mut mirrored }.launch(outside.len());
            light.values_mut()[row * width..][outside].copy_from_slice(&mirrored);
        }
    }
}

struct MirrorRim<'a> {
    fisheye: FisheyeSampler<'a, [Linear]>,
    mirrored: &'a mut [Linear],
}

impl Kernel for MirrorRim<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let Vector([col, row]) = self.fisheye.mirror_pixel(item);
        self.mirrored.store_pixel(item, self.fisheye.pixel(col, row));
    }
}

/// How many rows a blur of this standard deviation may be drawn across.
pub fn blur_radius(deviation: f64) -> usize {
    (RADIUS_SIGMAS * MAX_STRETCH * deviation) as usize + 2
}

pub fn blur_tangentially(
    light: &mut Raster<Linear>,
    cutout: CropWindow,
    projection: Projection,
    sigma: f64,
) -> Result<(), OutOfMemory> {
    light.filter_rows_in_place(blur_radius(sigma), |light, row, pixels| {
        let count = pixels.len();
        let fisheye = FisheyeSampler {
            light: light.values(),
            cutout,
            region: row_region(cutout, row, &(0..count)),
        };
        BlurTangentially { fisheye, projection, sigma, pixels }.launch(count);
    })
}

pub struct BlurTangentially<'a, P: ?Sized> {
    pub fisheye: FisheyeSampler<'a, P>,
    pub projection: Projection,
    pub sigma: f64,
    pub pixels: &'a mut P,
}

impl<P: PixelBuffer + ?Sized> Kernel for BlurTangentially<'_, P> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let offset @ Vector([right, down]) = self.fisheye.offset(item);
        let Some((_, stretch)) = self
            .projection
            .stretch(self.fisheye.cutout.frame(), self.fisheye.frame_position(offset).0)
        else {
            return;
        };
        let more = (stretch.at_most(MAX_STRETCH).square() - 1.0).at_least(0.0).sqrt();
        let taps = (more * (RADIUS_SIGMAS / MAX_TAP_SPACING)).ceil().at_least(2.0);
        let turn = more * (RADIUS_SIGMAS * self.sigma) / (taps * offset.length().at_least(1e-3));

        let Vector([col, row]) = self.fisheye.frame_position(offset);
        let (mut sum, mut total) = (self.fisheye.pixel(col, row), taps.one());
        repeat!(for tap in taps => [sum, total] {
            let weight = math::exp(((tap + 1.0) / taps).square() * (-0.5 * RADIUS_SIGMAS * RADIUS_SIGMAS));
            let (sin, cos) = math::sin_cos(turn * (tap + 1.0));
            for sin in [sin, -sin] {
                let turned = Vector([right * cos - down * sin, right * sin + down * cos]);
                (sum, total) = (sum.add_scaled(self.fisheye.bilinear(self.fisheye.frame_position(turned)), weight), total + weight);
            }
        });
        self.pixels.store_pixel(item, sum * total.recip());
    }
}
