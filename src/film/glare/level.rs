//! One level of the glare's pyramid, and Gaussian blurs on it that are round where the picture is looked
//! at: on a screen, or on the sphere that it is a map of.

use super::buffer::{GlareBuffer, RenderSurroundings};
use crate::camera::Projection;
use crate::color::Linear;
use crate::raster::{
    BorderMode, CropWindow, OutOfMemory, Raster, Resampler, Size, gaussian_weights,
};

/// The pixels around a crop that each level holds. Light from beyond them comes from a picture whose
/// pixels are at most a 32nd of its distance.
const MARGIN: usize = 64;
/// How many pixels a blur reaches where the map is not stretched.
const BLUR_RADIUS: f64 = 8.0;
/// How many standard deviations a blur reaches.
const RADIUS_SIGMAS: f64 = 3.2;

pub struct PyramidLevel {
    pub cutout: CropWindow,
    projection: Projection,
    /// Its width over that of the first level.
    scale: f32,
    /// For longitude and latitude: the true area of a pixel in each row of the frame, over the equator's.
    areas: Option<Raster<Linear>>,
}

/// A cutout with the margin that its glare needs.
pub fn with_margin(cutout: CropWindow, projection: Projection) -> CropWindow {
    let rows = cutout.rows.grown(MARGIN);
    let stretches = rows.indices().filter_map(|row| row_stretch(projection, cutout.frame(), row));
    let reach = (BLUR_RADIUS * stretches.fold(0.0, f64::max)).min(cutout.frame().width as f64);
    CropWindow { columns: cutout.columns.grown(MARGIN.max(reach as usize)), rows }
}

fn row_stretch(projection: Projection, frame: Size, row: usize) -> Option<f64> {
    let (_, stretch) = projection.stretch(frame, [0.0, row as f64])?;
    matches!(projection, Projection::Equirectangular(_)).then_some(stretch.min(1e5))
}

impl PyramidLevel {
    pub fn first(cutout: CropWindow, projection: Projection) -> Result<Self, OutOfMemory> {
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
            Resampler::new(areas, areas.size().halved(), BorderMode::Mirror).to_raster()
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
    pub fn downsample<P: GlareBuffer, E: From<P::Error>>(
        &self,
        light: &mut P,
        next: &Self,
        surroundings: RenderSurroundings<P, E>,
    ) -> Result<P, E> {
        let mut around =
            (!self.cutout.is_whole()).then(|| surroundings(next.cutout)).transpose()?;
        if let Some(around) = &mut around {
            around.mirror_rim(next.cutout, self.projection)?;
        }
        self.weight_by_area(light, 1)?;
        let coarse =
            light.resampled([self.cutout, next.cutout], around, |row| 1.0 / next.area(row))?;
        self.weight_by_area(light, -1)?;
        Ok(coarse)
    }

    /// Multiplies each pixel by a power of its area.
    fn weight_by_area<P: GlareBuffer>(&self, light: &mut P, power: i32) -> Result<(), P::Error> {
        if self.areas.is_some() {
            light.scale_rows(|row| self.area(row).powi(power))
        } else {
            Ok(())
        }
    }

    /// A Gaussian blur whose standard deviation is this part of the picture's width.
    pub fn blur<P: GlareBuffer>(&self, light: &mut P, halo: f32) -> Result<(), P::Error> {
        let deviation = halo * self.cutout.frame().width as f32;
        // The variance of the way down the pyramid and back up, and that by which a pixel's tent is wider
        // than its square, need not be added again.
        let blurred = 0.5 * (1.0 - self.scale.powi(2)) + self.scale.powi(2) / 12.0;
        let variance = |stretch: f32| (deviation * stretch).powi(2) - blurred;
        let vertical = gaussian_taps(variance(1.0), self.cutout.frame().height);
        // Near a pole the two blurs do not commute, and half of one on each side of the other is round.
        let share = if self.areas.is_some() { 0.5 } else { 1.0 };
        let columns = self.cutout.columns;
        let along = |row: usize| {
            gaussian_taps(share * variance(1.0 / self.area(row)), columns.frame_length)
        };
        if self.areas.is_some() {
            light.blur_rows(columns, along)?;
        }
        light.blur(vertical.len() / 2, |row| self.vertical_taps(row, &vertical), columns, along)?;
        match self.projection {
            Projection::Fisheye(_) if deviation > 0.5 => {
                light.blur_tangentially(self.cutout, self.projection, deviation.into())
            }
            _ => Ok(()),
        }
    }

    /// The rows that go into one row of the blur down the columns, and their weights.
    fn vertical_taps(&self, row: usize, taps: &[f32]) -> Vec<(usize, f32)> {
        let rows = self.cutout.rows;
        let first = (rows.start + row) as isize - taps.len() as isize / 2;
        let traded = (first..).zip(taps).map(|(other, weight)| {
            // Two rows trade light through the shorter of them, which conserves it on the sphere.
            let other = rows.nearest(other);
            (other, weight * (self.area(other) / self.area(row)).min(1.0))
        });
        let mut others: Vec<_> = traded.collect();
        others[taps.len() / 2].1 += 1.0 - others.iter().map(|(_, weight)| weight).sum::<f32>();
        others
    }
}

/// Weights of this variance that add up to 1, for a line of this length. A blur that is as wide as the
/// line leaves it even.
fn gaussian_taps(variance: f32, length: usize) -> Vec<f32> {
    let variance = f64::from(variance).clamp(0.0, (length as f64).powi(2));
    let reach = (RADIUS_SIGMAS * variance.sqrt()).ceil().max(1.0) as i32;
    let weights: Vec<_> = (-reach..=reach).map(f64::from).map(gaussian_weights(variance)).collect();
    let total: f64 = weights.iter().sum();
    weights.iter().map(|weight| (weight / total) as f32).collect()
}
