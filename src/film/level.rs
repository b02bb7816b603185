//! One level of the glare's pyramid, and Gaussian blurs on it that are round where the picture is looked
//! at: on a screen, or on the sphere that it is a map of.

use super::glare::Surroundings;
use crate::camera::Projection;
use crate::color::Linear;
use crate::lanes::math;
use crate::raster::{Border, Cutout, OutOfMemory, Raster, Resampled, Size};

/// The pixels around a crop that each level holds. Light from beyond them comes from a picture whose
/// pixels are at most a 32nd of its distance.
const MARGIN: usize = 64;
/// How many pixels a blur reaches where the map is not stretched.
const REACH: f64 = 8.0;
/// The most that a halo is drawn out around the rim of a fisheye that sees all around.
const MOST_STRETCH: f32 = 8.0;

pub struct Level {
    pub cutout: Cutout,
    projection: Projection,
    /// Its width over that of the first level.
    scale: f32,
    /// For longitude and latitude: the true area of a pixel in each row of the frame, over the equator's.
    areas: Option<Raster<Linear>>,
}

/// A cutout with the margin that its glare needs.
pub fn with_margin(cutout: Cutout, projection: Projection) -> Cutout {
    let rows = cutout.rows.grown(MARGIN);
    let stretches = rows.indices().filter_map(|row| row_stretch(projection, cutout.frame(), row));
    let reach = (REACH * stretches.fold(0.0, f64::max)).min(cutout.frame().width as f64);
    Cutout { columns: cutout.columns.grown(MARGIN.max(reach as usize)), rows }
}

fn row_stretch(projection: Projection, frame: Size, row: usize) -> Option<f64> {
    let (_, stretch) = projection.stretch(frame, [0.0, row as f64])?;
    matches!(projection, Projection::Equirectangular(_)).then_some(stretch.min(1e5))
}

impl Level {
    pub fn first(cutout: Cutout, projection: Projection) -> Result<Self, OutOfMemory> {
        let frame = cutout.frame();
        let area =
            |row: usize| row_stretch(projection, frame, row).map(|stretch| 1.0 / stretch as f32);
        let areas = area(0).map(|_| {
            Raster::from_rows(Size { width: 1, ..frame }, |row, values| {
                values.fill(Linear::WHITE * area(row).unwrap_or(1.0))
            })
        });
        Ok(Self { cutout, projection, scale: 1.0, areas: areas.transpose()? })
    }

    /// The level of half the size.
    pub fn next(&self) -> Result<Self, OutOfMemory> {
        let cutout = with_margin(self.cutout.halved(), self.projection);
        let halved = |areas: &Raster<Linear>| {
            Resampled::new(areas, areas.size().halved(), Border::Mirror).to_raster()
        };
        Ok(Self {
            cutout,
            projection: self.projection,
            scale: self.scale * cutout.frame().width as f32 / self.cutout.frame().width as f32,
            areas: self.areas.as_ref().map(halved).transpose()?,
        })
    }

    /// The area of a pixel in one of the cutout's rows.
    fn area(&self, row: usize) -> f32 {
        self.areas.as_ref().map_or(1.0, |areas| areas.row(self.cutout.rows.start + row)[0].alpha())
    }

    /// Its light on the next level, which has the same sum over the sphere.
    pub fn shrink(
        &self,
        light: &mut Raster<Linear>,
        next: &Self,
        surroundings: Surroundings,
    ) -> Result<Raster<Linear>, OutOfMemory> {
        let mut coarse = if self.cutout.is_whole() {
            Raster::new(next.cutout.size())?
        } else {
            let mut coarse = surroundings(next.cutout)?;
            next.mirror_rim(&mut coarse);
            coarse
        };
        self.weigh(light, 1);
        let shrunk = Resampled::between(light, self.cutout, next.cutout);
        coarse.update_rows(|row, pixels| {
            let per_area = 1.0 / next.area(row);
            for (col, (pixel, light)) in pixels.iter_mut().zip(shrunk.row(row)).enumerate() {
                if shrunk.is_exact(col, row) {
                    *pixel = light * per_area;
                }
            }
        });
        self.weigh(light, -1);
        Ok(coarse)
    }

    /// Multiplies each pixel by a power of its area.
    fn weigh(&self, light: &mut Raster<Linear>, power: i32) {
        if self.areas.is_some() {
            light.update_rows(|row, pixels| {
                let weight = self.area(row).powi(power);
                pixels.iter_mut().for_each(|pixel| *pixel = *pixel * weight);
            });
        }
    }

    /// Fills what is outside a fisheye's circle with the mirror image of what is inside.
    pub fn mirror_rim(&self, light: &mut Raster<Linear>) {
        let Projection::Fisheye(_) = self.projection else { return };
        let (frame, Cutout { columns, rows }) = (self.cutout.frame(), self.cutout);
        let [x, y] = frame.center();
        for (index, pixel) in self.cutout.region().pixels().enumerate() {
            if !self.projection.covers(frame, pixel) {
                let [right, down] = [pixel[0] - x, pixel[1] - y];
                // Rounding must not take the image back out of the circle.
                let inward =
                    (frame.width as f64 - 0.75) / (right * right + down * down).sqrt() - 1.0;
                let [col, row] = [x + right * inward.max(0.0), y + down * inward.max(0.0)]
                    .map(|at| at.round() as isize);
                light.values_mut()[index] = light.row(rows.nearest(row))[columns.nearest(col)];
            }
        }
    }

    /// A Gaussian blur whose standard deviation is this part of the picture's width.
    pub fn blur(&self, light: &Raster<Linear>, halo: f32) -> Result<Raster<Linear>, OutOfMemory> {
        let deviation = halo * self.cutout.frame().width as f32;
        // The variance of the way down the pyramid and back up, and that by which a pixel's tent is wider
        // than its square, need not be added again.
        let blurred = 0.5 * (1.0 - self.scale.powi(2)) + self.scale.powi(2) / 12.0;
        let variance = |stretch: f32| (deviation * stretch).powi(2) - blurred;
        let vertical = kernel(variance(1.0), self.cutout.frame().height);
        // Near a pole the two blurs do not commute, and half of one on each side of the other is round.
        let share = if self.areas.is_some() { 0.5 } else { 1.0 };
        let along_row = |row: usize, line: &[Linear], pixels: &mut [Linear]| {
            self.blur_row(line, share * variance(1.0 / self.area(row)), pixels)
        };
        let begun = self.areas.as_ref().map(|_| {
            Raster::from_rows(light.size(), |row, pixels| along_row(row, light.row(row), pixels))
        });
        let begun = begun.transpose()?;
        let round = Raster::from_rows(light.size(), |row, pixels| {
            along_row(row, &self.blur_down(begun.as_ref().unwrap_or(light), row, &vertical), pixels)
        })?;
        match self.projection {
            Projection::Fisheye(_) if deviation > 0.5 => self.draw_around(&round, deviation),
            _ => Ok(round),
        }
    }

    /// One row of the blur down the columns.
    fn blur_down(&self, light: &Raster<Linear>, row: usize, kernel: &[f32]) -> Vec<Linear> {
        let rows = self.cutout.rows;
        let mut line = vec![Linear::NONE; light.size().width];
        let mut add = |row: usize, weight: f32| {
            line.iter_mut().zip(light.row(row)).for_each(|(sum, &pixel)| *sum += pixel * weight)
        };
        let mut kept = 0.0;
        for (other, &weight) in
            ((rows.start + row) as isize - kernel.len() as isize / 2..).zip(kernel)
        {
            // Two rows trade light through the shorter of them, which conserves it on the sphere.
            let other = rows.nearest(other);
            let traded = weight * (self.area(other) / self.area(row)).min(1.0);
            add(other, traded);
            kept += weight - traded;
        }
        if kept > 0.0 {
            add(row, kept);
        }
        line
    }

    fn blur_row(&self, line: &[Linear], variance: f32, pixels: &mut [Linear]) {
        let columns = self.cutout.columns;
        let kernel = kernel(variance, columns.length);
        let first = columns.start as isize - kernel.len() as isize / 2;
        let padded =
            (first..).take(line.len() + kernel.len()).map(|col| line[columns.nearest(col)]);
        let padded: Vec<_> = padded.collect();
        for (offset, &weight) in kernel.iter().enumerate() {
            pixels
                .iter_mut()
                .zip(&padded[offset..])
                .for_each(|(sum, &pixel)| *sum += pixel * weight);
        }
    }

    /// Draws a round blur out along the circles of a fisheye, as far as that stretches the sky.
    fn draw_around(
        &self,
        round: &Raster<Linear>,
        deviation: f32,
    ) -> Result<Raster<Linear>, OutOfMemory> {
        let frame = self.cutout.frame();
        let [x, y] = frame.center().map(|at| at as f32);
        Raster::from_rows(round.size(), |row, pixels| {
            let places = self.cutout.region().row(row).pixels();
            for ((pixel, &own), place) in pixels.iter_mut().zip(round.row(row)).zip(places) {
                *pixel = own;
                let Some((_, stretch)) = self.projection.stretch(frame, place) else { continue };
                let more = ((stretch as f32).min(MOST_STRETCH).powi(2) - 1.0).max(0.0).sqrt();
                // Taps reach three standard deviations, and are at most two of the round blur's apart.
                let taps = (1.5 * more).ceil().max(2.0);
                let [right, down] = [place[0] as f32 - x, place[1] as f32 - y];
                let turn = 3.0 * more * deviation / (taps * (right * right + down * down).sqrt());
                let mut total = 1.0;
                for tap in (1..=taps as u32).map(|tap| tap as f32) {
                    let weight = (-4.5 * (tap / taps).powi(2)).exp();
                    let (sin, cos) = (turn * tap).sin_cos();
                    for sin in [sin, -sin] {
                        let at = [x + right * cos - down * sin, y + right * sin + down * cos];
                        *pixel += self.between_pixels(round, at) * weight;
                    }
                    total += 2.0 * weight;
                }
                *pixel = *pixel * (1.0 / total);
            }
        })
    }

    /// The light at a place in the frame, from the four pixels around it.
    #[inline]
    fn between_pixels(&self, light: &Raster<Linear>, [x, y]: [f32; 2]) -> Linear {
        let Cutout { columns, rows } = self.cutout;
        let [col, row] = [x, y].map(|at| math::cell(at) as isize);
        let along = |row: isize| {
            let line = light.row(rows.nearest(row));
            line[columns.nearest(col)].mix(line[columns.nearest(col + 1)], x - col as f32)
        };
        along(row).mix(along(row + 1), y - row as f32)
    }
}

/// Weights of this variance that add up to 1, for a line of this length. A blur that is as wide as the
/// line leaves it even.
fn kernel(variance: f32, length: usize) -> Vec<f32> {
    let variance = variance.clamp(0.0, (length as f32).powi(2));
    if variance < 0.4 {
        return vec![variance / 2.0, 1.0 - variance, variance / 2.0];
    }
    let reach = (3.2 * variance.sqrt()).ceil() as i32;
    let weights = (-reach..=reach).map(|offset| (-0.5 * (offset as f32).powi(2) / variance).exp());
    let total: f32 = weights.clone().sum();
    weights.map(|weight| weight / total).collect()
}
