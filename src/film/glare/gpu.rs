//! [`GlareBuffer`] on a GPU, where an image is stored as *strips* of rows, since a buffer's size is limited.
//!
//! A GPU always holds the whole *frame* (image), so it needs no *surroundings*, the light from outside a crop. A
//! [`CropWindow`] is a rectangle of a frame, with that frame's size. [`StripImage`]'s `derive` builds a new image strip
//! by strip, and its `update` replaces the strips in place. A [`SparseFilter`] has a list of (source, weight) taps for
//! each output. A `TentFilter` gives the taps that resample one axis. The compute kernels here handle one item per SIMD
//! lane: see [`crate::kernel`].

use std::ops::Range;

use super::buffer::{GlareBuffer, Overlay, PerRow};
use super::fisheye::{self, BlurTangentially, FisheyeSampler};
use crate::camera::Projection;
use crate::kernel::gpu::GpuError;
use crate::kernel::{Bundle as _, Index, Item, Kernel, Real, Vector};
use crate::raster::{
    CropRange, CropWindow, Region, Size, SparseFilter, Strip, StripImage, TentFilter,
};

/// Returns a function that makes any rows of `light`, resampled from the first window to the second and each scaled by
/// its `gain`.
fn resampler(
    light: &StripImage,
    [from, to]: [CropWindow; 2],
    gain: impl PerRow<f32>,
) -> impl Fn(Range<usize>) -> Strip {
    let (horizontal, vertical) =
        (TentFilter::new(from.columns, to.columns), TentFilter::new(from.rows, to.rows));
    let horizontal: SparseFilter =
        (0..to.columns.count).map(|col| horizontal.taps_for(col)).collect();
    move |rows| {
        let scaled_taps = |row: usize| {
            vertical
                .taps_for(row)
                .zip(std::iter::repeat(gain(row)))
                .map(|((source, weight), gain)| (source, weight * gain))
        };
        horizontal.filter_horizontally(
            &light.filter_vertically(&rows.map(scaled_taps).collect()),
            from.columns.count,
        )
    }
}

/// Some rows of the frame, as a crop window and as a region.
fn strip_bounds(frame: CropWindow, rows: &Range<usize>) -> (CropWindow, Region) {
    let window = CropWindow {
        rows: CropRange { start: rows.start, count: rows.len(), ..frame.rows },
        ..frame
    };
    (window, window.region())
}

impl GlareBuffer for StripImage {
    type Error = GpuError;

    fn copy(&self) -> Result<Self, GpuError> {
        self.derive(self.size(), |rows| self.rows(rows))
    }

    fn resampled(
        &self,
        windows: [CropWindow; 2],
        _surroundings: Option<Self>,
        gain: impl PerRow<f32>,
    ) -> Result<Self, GpuError> {
        self.derive(windows[1].size(), resampler(self, windows, gain))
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
        _radius: usize,
        vertical_taps: impl PerRow<Vec<(usize, f32)>>,
        columns: CropRange,
        taps: impl PerRow<Vec<f32>>,
    ) -> Result<(), GpuError> {
        *self = self.derive(self.size(), |rows| {
            SparseFilter::blur_rows(
                &self.filter_vertically(&rows.clone().map(&vertical_taps).collect()),
                columns,
                &Vec::from_iter(rows.map(&taps)),
            )
        })?;
        Ok(())
    }

    fn combine(
        &mut self,
        own_weight: f32,
        others: &[(Self, f32)],
        overlay: Option<Overlay<Self>>,
    ) -> Result<(), GpuError> {
        let overlay =
            overlay.map(|(buffer, windows, weight)| resampler(buffer, windows, move |_| weight));
        self.update(|light, rows| {
            let mut sum = overlay.as_ref().map_or_else(
                || Strip::new(rows.len() * light.size().width),
                |overlay| overlay(rows.clone()),
            );
            for (buffer, weight) in
                others.iter().map(|(other, weight)| (other, *weight)).chain([(light, own_weight)])
            {
                let strip = &buffer.rows(rows.clone());
                AddStrip { strip, weight: weight.into(), sum: &mut sum }.launch_on_gpu(strip.len());
            }
            sum
        })
    }

    fn mirror_rim(&mut self, window: CropWindow, projection: Projection) -> Result<(), GpuError> {
        if !matches!(projection, Projection::Fisheye(_)) {
            return Ok(());
        }
        let Size { width, height } = self.size();
        self.update(|light, rows| {
            let (mut strip, (_, region)) = (light.rows(rows.clone()), strip_bounds(window, &rows));
            let covered =
                (0..rows.len()).map(|row| projection.covered_columns(light.size(), region, row));
            let covered = &Vec::from_iter(
                covered.map(|Range { start, end }| [start, end, 0, 0].map(|col| col as f32)),
            );
            // A pixel's mirror image lies between it and the center, so only those rows are searched.
            for sources in StripImage::strip_ranges(
                rows.start.min((height - 1) / 2)..rows.end.max(height / 2 + 1),
                width,
            ) {
                let fisheye = FisheyeSampler {
                    light: &light.rows(sources.clone()),
                    window: strip_bounds(window, &sources).0,
                    region,
                };
                MirrorRimInStrip { fisheye, covered, strip: &mut strip }
                    .launch_on_gpu(region.size.area());
            }
            strip
        })
    }

    fn blur_tangentially(
        &mut self,
        window: CropWindow,
        projection: Projection,
        sigma: f64,
    ) -> Result<(), GpuError> {
        *self = self.derive(self.size(), |rows| {
            let (strip_window, region) = strip_bounds(window, &rows);
            let source_rows = strip_window.rows.grown(fisheye::blur_radius(sigma));
            let fisheye = FisheyeSampler {
                light: &self.rows(source_rows.start..source_rows.start + source_rows.count),
                window: CropWindow { rows: source_rows, ..window },
                region,
            };
            let mut strip = Strip::new(region.size.area());
            BlurTangentially { fisheye, projection, sigma, pixels: &mut strip }
                .launch_on_gpu(region.size.area());
            strip
        })?;
        Ok(())
    }
}

/// The kernel that adds a weighted strip to a sum.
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

/// The kernel that fills a strip's pixels outside the image circle, if their mirror images are in the sampler's rows.
struct MirrorRimInStrip<'a> {
    fisheye: FisheyeSampler<'a, Strip>,
    /// For each row, the first column inside the circle and the one after the last, padded to four numbers.
    covered: &'a [[f32; 4]],
    strip: &'a mut Strip,
}

impl Kernel for MirrorRimInStrip<'_> {
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (Vector([col, row]), rows) =
            (self.fisheye.region.size.pixel_of(item), self.fisheye.window.rows);
        let (Vector([start, end, ..]), Vector([x, y])) =
            (Index(row).gather_vec4(self.covered), self.fisheye.mirror_pixel(item));
        let is_in_source =
            y.above(rows.start as f64 - 0.5) & y.below((rows.start + rows.count) as f64 - 0.5);
        self.strip.scatter(
            Index(item.index()),
            (col.lt(start) | end.le(col)) & is_in_source,
            self.fisheye.pixel(x, y),
        );
    }
}
