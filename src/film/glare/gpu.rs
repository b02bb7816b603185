//! The filters of a [`GlareBuffer`] on a GPU. It always has the whole frame.

use std::ops::Range;

use super::buffer::{GlareBuffer, Overlay, PerRow};
use super::fisheye::{self, BlurTangentially, FisheyeSampler};
use crate::camera::Projection;
use crate::kernel::gpu::GpuError;
use crate::kernel::{Bundle, Index, Item, Kernel, Real, Vector};
use crate::raster::{
    CropRange, CropWindow, Region, Size, SparseFilter, Strip, StripImage, TentFilter,
};

/// Makes any rows of some light at another size, with a gain on each.
fn resampler(
    light: &StripImage,
    [from, to]: [CropWindow; 2],
    gain: impl PerRow<f32>,
) -> impl Fn(Range<usize>) -> Strip {
    let (across, down) =
        (TentFilter::new(from.columns, to.columns), TentFilter::new(from.rows, to.rows));
    let across: SparseFilter = (0..to.columns.count).map(|col| across.taps_for(col)).collect();
    move |rows| {
        let gained = |row: usize| {
            down.taps_for(row)
                .zip(std::iter::repeat(gain(row)))
                .map(|((source, weight), gain)| (source, weight * gain))
        };
        across.filter_horizontally(
            &light.filter_vertically(&rows.map(gained).collect()),
            from.columns.count,
        )
    }
}

/// Some rows of a frame, as a cutout and as a region.
fn strip_bounds(frame: CropWindow, rows: &Range<usize>) -> (CropWindow, Region) {
    let cutout = CropWindow {
        rows: CropRange { start: rows.start, count: rows.len(), ..frame.rows },
        ..frame
    };
    (cutout, cutout.region())
}

impl GlareBuffer for StripImage {
    type Error = GpuError;

    fn copy(&self) -> Result<Self, GpuError> {
        self.derive(self.size(), |rows| self.rows(rows))
    }

    fn resampled(
        &self,
        cutouts: [CropWindow; 2],
        _: Option<Self>,
        gain: impl PerRow<f32>,
    ) -> Result<Self, GpuError> {
        self.derive(cutouts[1].size(), resampler(self, cutouts, gain))
    }

    fn scale_rows(&mut self, gain: impl PerRow<f32>) -> Result<(), GpuError> {
        self.update(|light, rows| {
            light.filter_vertically(&rows.map(|row| [(row, gain(row))]).collect())
        })
    }

    fn blur_rows(
        &mut self,
        columns: CropRange,
        taps: impl PerRow<Vec<f32>>,
    ) -> Result<(), GpuError> {
        self.update(|light, rows| {
            SparseFilter::blur_rows(
                &light.rows(rows.clone()),
                columns,
                &Vec::from_iter(rows.map(&taps)),
            )
        })
    }

    fn blur(
        &mut self,
        _: usize,
        down: impl PerRow<Vec<(usize, f32)>>,
        columns: CropRange,
        taps: impl PerRow<Vec<f32>>,
    ) -> Result<(), GpuError> {
        *self = self.derive(self.size(), |rows| {
            SparseFilter::blur_rows(
                &self.filter_vertically(&rows.clone().map(&down).collect()),
                columns,
                &Vec::from_iter(rows.map(&taps)),
            )
        })?;
        Ok(())
    }

    fn combine(
        &mut self,
        kept: f32,
        others: &[(Self, f32)],
        overlay: Option<Overlay<Self>>,
    ) -> Result<(), GpuError> {
        let overlay =
            overlay.map(|(plate, cutouts, weight)| resampler(plate, cutouts, move |_| weight));
        self.update(|light, rows| {
            let mut sum = overlay.as_ref().map_or_else(
                || Strip::new(rows.len() * light.size().width),
                |overlay| overlay(rows.clone()),
            );
            for (plate, weight) in
                others.iter().map(|(other, weight)| (other, *weight)).chain([(light, kept)])
            {
                let strip = &plate.rows(rows.clone());
                AddStrip { strip, weight: weight.into(), sum: &mut sum }.launch_on_gpu(strip.len());
            }
            sum
        })
    }

    fn mirror_rim(&mut self, cutout: CropWindow, projection: Projection) -> Result<(), GpuError> {
        if !matches!(projection, Projection::Fisheye(_)) {
            return Ok(());
        }
        let Size { width, height } = self.size();
        self.update(|light, rows| {
            let (mut band, (_, region)) = (light.rows(rows.clone()), strip_bounds(cutout, &rows));
            let covered =
                (0..rows.len()).map(|row| projection.covered_columns(light.size(), region, row));
            let covered = &Vec::from_iter(
                covered.map(|Range { start, end }| [start, end, 0, 0].map(|col| col as f32)),
            );
            // A pixel's image is on the way from it to the center.
            for sources in StripImage::strip_ranges(
                rows.start.min((height - 1) / 2)..rows.end.max(height / 2 + 1),
                width,
            ) {
                let fisheye = FisheyeSampler {
                    light: &light.rows(sources.clone()),
                    cutout: strip_bounds(cutout, &sources).0,
                    region,
                };
                MirrorRimInStrip { fisheye, covered, strip: &mut band }
                    .launch_on_gpu(region.size.area());
            }
            band
        })
    }

    fn blur_tangentially(
        &mut self,
        cutout: CropWindow,
        projection: Projection,
        sigma: f64,
    ) -> Result<(), GpuError> {
        *self = self.derive(self.size(), |rows| {
            let (own, region) = strip_bounds(cutout, &rows);
            let near = own.rows.grown(fisheye::blur_radius(sigma));
            let lens = FisheyeSampler {
                light: &self.rows(near.start..near.start + near.count),
                cutout: CropWindow { rows: near, ..cutout },
                region,
            };
            let mut band = Strip::new(region.size.area());
            BlurTangentially { fisheye: lens, projection, sigma, pixels: &mut band }
                .launch_on_gpu(region.size.area());
            band
        })?;
        Ok(())
    }
}

struct AddStrip<'a> {
    strip: &'a Strip,
    weight: f64,
    sum: &'a mut Strip,
}

impl Kernel for AddStrip<'_> {
    fn run<V: Real>(&mut self, item: Item<V>) {
        self.sum.set(
            item,
            self.sum.get(item).add_scaled(self.strip.get(item), item.zero + self.weight),
        );
    }
}

/// Fills those pixels outside the circle whose images are among some rows.
struct MirrorRimInStrip<'a> {
    fisheye: FisheyeSampler<'a, Strip>,
    /// For each row, the first column that is inside, and the one after the last.
    covered: &'a [[f32; 4]],
    strip: &'a mut Strip,
}

impl Kernel for MirrorRimInStrip<'_> {
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (Vector([col, row]), rows) =
            (self.fisheye.region.size.pixel_of(item), self.fisheye.cutout.rows);
        let (Vector([start, end, ..]), Vector([x, y])) =
            (Index(row).gather_vec4(self.covered), self.fisheye.mirror_pixel(item));
        let is_here =
            y.above(rows.start as f64 - 0.5) & y.below((rows.start + rows.count) as f64 - 0.5);
        self.strip.scatter(
            Index(item.index()),
            (col.lt(start) | end.le(col)) & is_here,
            self.fisheye.pixel(x, y),
        );
    }
}
