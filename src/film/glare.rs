//! Veiling glare: the light that a lens scatters around every bright thing.
//!
//! It is a sum of Gaussians whose widths are fixed parts of the picture's, so it looks the same at
//! any size. Each is blurred on the level of a pyramid where it is a pixel or two wide. No light is
//! made or lost: what would leave the frame is mirrored back into it.

use std::f32::consts::TAU;

use crate::color::Linear;
use crate::raster::{Border, OutOfMemory, Raster, Resampled, Size};

/// Each Gaussian's standard deviation in widths of the picture, and its share of the glare.
const HALOS: [(f32, f32); 7] = [
    (1.0 / 1024.0, 0.1),
    (1.0 / 512.0, 0.15),
    (1.0 / 256.0, 0.22),
    (1.0 / 128.0, 0.27),
    (1.0 / 64.0, 0.19),
    (1.0 / 32.0, 0.045),
    (1.0 / 10.0, 0.025),
];

/// Scatters this `part` of the light. A picture that goes `all_around` is a map of the sphere.
pub fn spread(light: &mut Raster<Linear>, part: f32, all_around: bool) -> Result<(), OutOfMemory> {
    let pyramid = Pyramid { size: light.size(), part, all_around };
    pyramid.add_halos(light, 0, 1.0 - part)
}

/// A Gaussian blur with this standard deviation, in pixels.
pub fn blur(light: &Raster<Linear>, deviation: f32) -> Result<Raster<Linear>, OutOfMemory> {
    let size = light.size();
    Pyramid { size, part: 1.0, all_around: false }.blur(light, deviation / size.width as f32)
}

struct Pyramid {
    size: Size,
    part: f32,
    all_around: bool,
}

impl Pyramid {
    fn sides(&self) -> Border {
        if self.all_around { Border::Wrap } else { Border::Mirror }
    }

    fn level_of(&self, width: f32) -> u32 {
        (width * self.size.width as f32 / 0.9).log2().max(0.0) as u32
    }

    /// Replaces one level of the pyramid with `direct` of itself, plus its halos and all wider ones,
    /// which come back up from the next level.
    fn add_halos(
        &self,
        light: &mut Raster<Linear>,
        level: u32,
        direct: f32,
    ) -> Result<(), OutOfMemory> {
        let size = light.size();
        let mut wider = None;
        if HALOS.iter().any(|&(width, _)| self.level_of(width) > level) {
            let coarse =
                wider.insert(Resampled::new(light, size.halved(), self.sides()).to_raster()?);
            self.add_halos(coarse, level + 1, 0.0)?;
        }
        let halos = HALOS.iter().filter(|&&(width, _)| self.level_of(width) == level);
        let blurred =
            halos.map(|&(width, share)| Ok((self.blur(light, width)?, share * self.part)));
        let blurred = blurred.collect::<Result<Vec<_>, OutOfMemory>>()?;

        let wider = wider.as_ref().map(|coarse| Resampled::new(coarse, size, self.sides()));
        light.update_rows(|row, pixels| {
            pixels.iter_mut().for_each(|pixel| *pixel = *pixel * direct);
            for (halo, weight) in &blurred {
                pixels
                    .iter_mut()
                    .zip(halo.row(row))
                    .for_each(|(pixel, &halo)| *pixel += halo * *weight);
            }
            if let Some(wider) = &wider {
                pixels.iter_mut().zip(wider.row(row)).for_each(|(pixel, halo)| *pixel += halo);
            }
        });
        Ok(())
    }

    fn blur(&self, light: &Raster<Linear>, width: f32) -> Result<Raster<Linear>, OutOfMemory> {
        let size = light.size();
        // The variance that is left to add, after that of the way down the pyramid and back up, and
        // that by which a pixel's tent is wider than its square.
        let variance = |scale: f32, stretch: f32| {
            (width * self.size.width as f32 * scale * stretch).powi(2)
                - 0.5 * (1.0 - scale * scale)
                - scale * scale / 12.0
        };
        let vertical =
            kernel(variance(size.height as f32 / self.size.height as f32, 1.0), size.height);
        Raster::from_rows(size, |row, pixels| {
            let own = self.circumference(row, size);
            let mut line = vec![Linear::NONE; size.width];
            let mut rest = 1.0;
            for (offset, &weight) in (-(vertical.len() as isize / 2)..).zip(&vertical) {
                // Two rows trade light through the shorter of them, which conserves it on the sphere.
                let other = Border::Mirror.index(row as isize + offset, size.height);
                let weight = weight * (self.circumference(other, size) / own).min(1.0);
                line.iter_mut()
                    .zip(light.row(other))
                    .for_each(|(sum, &pixel)| *sum += pixel * weight);
                rest -= weight;
            }
            if self.all_around {
                line.iter_mut()
                    .zip(light.row(row))
                    .for_each(|(sum, &pixel)| *sum += pixel * rest.max(0.0));
            }

            let scale = size.width as f32 / self.size.width as f32;
            let horizontal = kernel(variance(scale, (1.0 / own).min(32.0)), size.width);
            let reach = horizontal.len() as isize / 2;
            let padded = (-reach..size.width as isize + reach)
                .map(|col| line[self.sides().index(col, size.width)]);
            let padded: Vec<_> = padded.collect();
            for (offset, &weight) in horizontal.iter().enumerate() {
                pixels
                    .iter_mut()
                    .zip(&padded[offset..])
                    .for_each(|(sum, &pixel)| *sum += pixel * weight);
            }
        })
    }

    /// The true length of a row, over the equator's.
    fn circumference(&self, row: usize, size: Size) -> f32 {
        let from_middle = (row as f32 + 0.5) / size.height as f32 - 0.5;
        let latitude = from_middle * TAU * self.size.height as f32 / self.size.width as f32;
        if self.all_around { latitude.cos().abs().max(1e-4) } else { 1.0 }
    }
}

/// Weights of this variance that add up to 1, for a line of this length.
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
