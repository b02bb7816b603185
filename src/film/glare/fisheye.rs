//! The two extra steps of glare for a fisheye image.
//!
//! The image ends at a circle, so it is mirrored across that rim before it is blurred, and no light is lost. The
//! projection also stretches the sky tangentially, so a halo that is round on the sky needs a further blur along the
//! circles about the center. The compute kernels here handle one item per SIMD lane: see [`crate::kernel`].
//!
//! The *frame* is the whole image, and a [`CropWindow`] is the rectangle of it that a buffer holds. A `PixelBuffer` is
//! RGBA pixels on the CPU or a GPU.

use std::ops::Range;

use crate::camera::Projection;
use crate::color::Linear;
use crate::kernel::{Bundle as _, Item, Kernel, Real, Vector, inlined, math, repeat};
use crate::raster::{CropWindow, OutOfMemory, PixelBuffer, Raster, Region, Size};

/// The greatest tangential stretch of a halo. The true one has no limit at the rim of a 360° fisheye.
const MAX_STRETCH: f64 = 8.0;
/// The tangential blur's radius, in its own standard deviations.
const RADIUS_SIGMAS: f64 = 3.0;
/// The greatest distance between its taps, in standard deviations of the round blur.
const MAX_TAP_SPACING: f64 = 2.0;

/// Reads a fisheye image for a kernel whose items are the pixels of a region.
pub struct FisheyeSampler<'a, P: ?Sized> {
    /// The pixels in the crop window.
    pub light: &'a P,
    /// The part of the frame that `light` holds.
    pub window: CropWindow,
    /// The region of the frame whose pixels are the items.
    pub region: Region,
}

impl<P: PixelBuffer + ?Sized> FisheyeSampler<'_, P> {
    /// An item's offset from the frame's center, in pixels.
    #[inline(always)]
    fn offset<V: Real>(&self, item: Item<V>) -> Vector<V, 2> {
        let (Region { left, top, size }, [x, y]) = (self.region, self.window.frame().center());
        size.pixel_of(item) + Vector::splat(item.zero, [left as f64 - x, top as f64 - y])
    }

    /// The frame's column and row of an item's mirror image across the image circle.
    #[inline(always)]
    pub fn mirror_pixel<V: Real>(&self, item: Item<V>) -> Vector<V, 2> {
        let offset = self.offset(item);
        // The mirrored radius is the circle's diameter less the item's radius. The 0.75 pixel keeps rounding from
        // taking it back outside.
        let scale = offset.length().recip() * (self.window.frame().width as f64 - 0.75) - 1.0;
        self.frame_position(offset * scale.at_least(0.0))
            .map_each(inlined!(|coordinate: V| coordinate.round()))
    }

    /// The frame's column and row at an offset from its center.
    #[inline(always)]
    fn frame_position<V: Real>(&self, offset: Vector<V, 2>) -> Vector<V, 2> {
        offset + Vector::splat(offset[0], self.window.frame().center())
    }

    /// The RGBA pixel at a column and a row of the frame, which are mirrored at its border and clamped to the window.
    #[inline(always)]
    pub fn pixel<V: Real>(&self, col: V, row: V) -> Vector<V, 4> {
        let CropWindow { columns, rows } = self.window;
        let index = rows.nearest_mirrored(row).to_int() * columns.count as u32
            + columns.nearest_mirrored(col).to_int();
        self.light.gather_pixel(index)
    }

    /// The bilinear interpolation of the pixels at a position in the frame.
    #[inline(always)]
    fn bilinear<V: Real>(&self, Vector([x, y]): Vector<V, 2>) -> Vector<V, 4> {
        let (col, row) = (x.floor(), y.floor());
        let along =
            inlined!(|row: V| self.pixel(col, row).mix(self.pixel(col + 1.0, row), x - col));
        along(row).mix(along(row + 1.0), y - row)
    }
}

/// Some `columns` of one of a window's rows, as a region of the frame.
fn row_region(window: CropWindow, row: usize, columns: &Range<usize>) -> Region {
    let size = Size { width: columns.len(), height: 1 };
    Region { left: window.columns.start + columns.start, top: window.rows.start + row, size }
}

/// The CPU's [`GlareBuffer::mirror_rim`](super::GlareBuffer::mirror_rim).
pub fn mirror_rim(light: &mut Raster<Linear>, window: CropWindow, projection: Projection) {
    let (region, width) = (window.region(), window.size().width);
    for row in 0..region.size.height {
        let covered = projection.covered_columns(window.frame(), region, row);
        for outside in
            [0..covered.start, covered.end..width].into_iter().filter(|outside| !outside.is_empty())
        {
            let fisheye = FisheyeSampler {
                light: light.values(),
                window,
                region: row_region(window, row, &outside),
            };
            let mut mirrored = vec![Linear::NONE; outside.len()];
            MirrorRim { fisheye, mirrored: &mut mirrored }.launch(outside.len());
            light.values_mut()[row * width..][outside].copy_from_slice(&mirrored);
        }
    }
}

/// The kernel that reads the mirror images of a run of pixels outside the circle.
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

/// How many rows the tangential blur may reach, for a round blur of `sigma` pixels.
pub fn blur_radius(sigma: f64) -> usize {
    (RADIUS_SIGMAS * MAX_STRETCH * sigma) as usize + 2
}

/// The CPU's [`GlareBuffer::blur_tangentially`](super::GlareBuffer::blur_tangentially).
pub fn blur_tangentially(
    light: &mut Raster<Linear>,
    window: CropWindow,
    projection: Projection,
    sigma: f64,
) -> Result<(), OutOfMemory> {
    light.filter_rows_in_place(blur_radius(sigma), |light, row, pixels| {
        let count = pixels.len();
        let fisheye = FisheyeSampler {
            light: light.values(),
            window,
            region: row_region(window, row, &(0..count)),
        };
        BlurTangentially { fisheye, projection, sigma, pixels }.launch(count);
    })
}

/// The kernel that blurs each pixel along its circle about the frame's center.
pub struct BlurTangentially<'a, P: ?Sized> {
    pub fisheye: FisheyeSampler<'a, P>,
    pub projection: Projection,
    /// The standard deviation, in pixels, of the round blur that the image already has.
    pub sigma: f64,
    pub pixels: &'a mut P,
}

impl<P: PixelBuffer + ?Sized> Kernel for BlurTangentially<'_, P> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let offset @ Vector([right, down]) = self.fisheye.offset(item);
        let Some((_, stretch)) = self
            .projection
            .stretch(self.fisheye.window.frame(), self.fisheye.frame_position(offset).0)
        else {
            return;
        };
        // Variances add, so this is the standard deviation that is still missing, in units of `sigma`.
        let extra_sigma = (stretch.at_most(MAX_STRETCH).square() - 1.0).at_least(0.0).sqrt();
        let taps = (extra_sigma * (RADIUS_SIGMAS / MAX_TAP_SPACING)).ceil().at_least(2.0);
        let tap_angle =
            extra_sigma * (RADIUS_SIGMAS * self.sigma) / (taps * offset.length().at_least(1e-3));

        let Vector([col, row]) = self.fisheye.frame_position(offset);
        let (mut sum, mut total) = (self.fisheye.pixel(col, row), taps.one());
        // Each lane loops over its own number of taps, and assigns `sum` and `total`.
        repeat!(for tap in taps => [sum, total] {
            let weight = math::exp(((tap + 1.0) / taps).square() * (-0.5 * RADIUS_SIGMAS * RADIUS_SIGMAS));
            let (sin, cos) = math::sin_cos(tap_angle * (tap + 1.0));
            for sin in [sin, -sin] {
                let rotated = Vector([right * cos - down * sin, right * sin + down * cos]);
                let pixel = self.fisheye.bilinear(self.fisheye.frame_position(rotated));
                (sum, total) = (sum.add_scaled(pixel, weight), total + weight);
            }
        });
        self.pixels.store_pixel(item, sum * total.recip());
    }
}
