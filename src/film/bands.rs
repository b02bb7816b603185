//! The filters of a [`Plate`] on a GPU. It always has the whole frame.

use std::ops::Range;

use super::fisheye::{self, Circle, DrawAround};
use super::plate::{OfRow, Overlay, Plate};
use crate::camera::Projection;
use crate::lanes::gpu::Fault;
use crate::lanes::{Bundle, Index, Item, Kernel, Real, Vector};
use crate::raster::{Band, Bands, Cutout, Lists, Region, Size, Span, Taps};

/// Makes any rows of some light at another size, with a gain on each.
fn resampler(
    light: &Bands,
    [from, to]: [Cutout; 2],
    gain: impl OfRow<f32>,
) -> impl Fn(Range<usize>) -> Band {
    let (across, down) = (Taps::new(from.columns, to.columns), Taps::new(from.rows, to.rows));
    let across: Lists = (0..to.columns.count).map(|col| across.of(col)).collect();
    move |rows| {
        let gained = |row: usize| {
            down.of(row)
                .zip(std::iter::repeat(gain(row)))
                .map(|((source, weight), gain)| (source, weight * gain))
        };
        across.across(&light.down(&rows.map(gained).collect()), from.columns.count)
    }
}

/// Some rows of a frame, as a cutout and as a region.
fn part_of(frame: Cutout, rows: &Range<usize>) -> (Cutout, Region) {
    let cutout =
        Cutout { rows: Span { start: rows.start, count: rows.len(), ..frame.rows }, ..frame };
    (cutout, cutout.region())
}

impl Plate for Bands {
    type Error = Fault;

    fn copy(&self) -> Result<Self, Fault> {
        self.make(self.size(), |rows| self.rows(rows))
    }

    fn resampled(
        &self,
        cutouts: [Cutout; 2],
        _: Option<Self>,
        gain: impl OfRow<f32>,
    ) -> Result<Self, Fault> {
        self.make(cutouts[1].size(), resampler(self, cutouts, gain))
    }

    fn weigh(&mut self, gain: impl OfRow<f32>) -> Result<(), Fault> {
        self.update(|light, rows| light.down(&rows.map(|row| [(row, gain(row))]).collect()))
    }

    fn blur_rows(&mut self, columns: Span, taps: impl OfRow<Vec<f32>>) -> Result<(), Fault> {
        self.update(|light, rows| {
            Lists::along(&light.rows(rows.clone()), columns, &Vec::from_iter(rows.map(&taps)))
        })
    }

    fn blur(
        &mut self,
        _: usize,
        down: impl OfRow<Vec<(usize, f32)>>,
        columns: Span,
        taps: impl OfRow<Vec<f32>>,
    ) -> Result<(), Fault> {
        *self = self.make(self.size(), |rows| {
            Lists::along(
                &self.down(&rows.clone().map(&down).collect()),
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
    ) -> Result<(), Fault> {
        let overlay =
            overlay.map(|(plate, cutouts, weight)| resampler(plate, cutouts, move |_| weight));
        self.update(|light, rows| {
            let mut sum = overlay.as_ref().map_or_else(
                || Band::new(rows.len() * light.size().width),
                |overlay| overlay(rows.clone()),
            );
            for (plate, weight) in
                others.iter().map(|(other, weight)| (other, *weight)).chain([(light, kept)])
            {
                let band = &plate.rows(rows.clone());
                AddBand { band, weight: weight.into(), sum: &mut sum }.launch_on_gpu(band.len());
            }
            sum
        })
    }

    fn mirror_rim(&mut self, cutout: Cutout, projection: Projection) -> Result<(), Fault> {
        if !matches!(projection, Projection::Fisheye(_)) {
            return Ok(());
        }
        let Size { width, height } = self.size();
        self.update(|light, rows| {
            let (mut band, (_, region)) = (light.rows(rows.clone()), part_of(cutout, &rows));
            let covered = (0..rows.len()).map(|row| projection.covered(light.size(), region, row));
            let covered = &Vec::from_iter(
                covered.map(|Range { start, end }| [start, end, 0, 0].map(|col| col as f32)),
            );
            // A pixel's image is on the way from it to the center.
            for sources in
                Bands::runs(rows.start.min((height - 1) / 2)..rows.end.max(height / 2 + 1), width)
            {
                let lens = Circle {
                    light: &light.rows(sources.clone()),
                    cutout: part_of(cutout, &sources).0,
                    region,
                };
                MirrorBand { lens, covered, band: &mut band }.launch_on_gpu(region.size.area());
            }
            band
        })
    }

    fn draw_around(
        &mut self,
        cutout: Cutout,
        projection: Projection,
        deviation: f64,
    ) -> Result<(), Fault> {
        *self = self.make(self.size(), |rows| {
            let (own, region) = part_of(cutout, &rows);
            let near = own.rows.grown(fisheye::reach(deviation));
            let lens = Circle {
                light: &self.rows(near.start..near.start + near.count),
                cutout: Cutout { rows: near, ..cutout },
                region,
            };
            let mut band = Band::new(region.size.area());
            DrawAround { lens, projection, deviation, pixels: &mut band }
                .launch_on_gpu(region.size.area());
            band
        })?;
        Ok(())
    }
}

struct AddBand<'a> {
    band: &'a Band,
    weight: f64,
    sum: &'a mut Band,
}

impl Kernel for AddBand<'_> {
    fn run<V: Real>(&mut self, item: Item<V>) {
        self.sum.set(item, self.sum.get(item).plus(self.band.get(item), item.zero + self.weight));
    }
}

/// Fills those pixels outside the circle whose images are among some rows.
struct MirrorBand<'a> {
    lens: Circle<'a, Band>,
    /// For each row, the first column that is inside, and the one after the last.
    covered: &'a [[f32; 4]],
    band: &'a mut Band,
}

impl Kernel for MirrorBand<'_> {
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (Vector([col, row]), rows) =
            (self.lens.region.size.place_of(item), self.lens.cutout.rows);
        let (Vector([start, end, ..]), Vector([x, y])) =
            (Index(row).read_four(self.covered), self.lens.image(item));
        let is_here =
            y.above(rows.start as f64 - 0.5) & y.below((rows.start + rows.count) as f64 - 0.5);
        self.band.scatter(
            Index(item.index()),
            (col.lt(start) | end.le(col)) & is_here,
            self.lens.pixel(x, y),
        );
    }
}
