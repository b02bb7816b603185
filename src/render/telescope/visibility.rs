//! Visibilities.

use std::f64::consts::TAU;

use nalgebra::Complex;

use crate::raster::Region;
use crate::render::Picture;

impl Picture {
    /// What an interferometer measures of a Stokes parameter, counted from 0 for I, in janskys. Its baseline is in wavelengths
    /// toward the east and the north, and the phase is +2π (ux + vy) from the hole. Each pixel counts as a point.
    pub fn visibility(&self, parameter: usize, [east, north]: [f64; 2]) -> Option<Complex<f64>> {
        let radio = self.radio.as_ref()?;
        let Some(plane) = radio.planes().nth(parameter) else { return Some(Complex::default()) };
        let (Region { left, top, size }, center) = (self.region, self.frame.center());
        // East is to the left, and north is up.
        let phasor = |baseline: f64, pixels: f64| {
            let (sin, cos) = (-TAU * baseline * radio.pixel * pixels).sin_cos();
            Complex::new(cos, sin)
        };
        let mut columns = vec![Complex::<f64>::default(); size.width];
        for row in 0..size.height {
            let phasor = phasor(north, (top + row) as f64 - center[1]);
            columns
                .iter_mut()
                .zip(plane.row(row))
                .for_each(|(sum, &flux)| *sum += phasor * f64::from(flux));
        }
        Some(
            (left..)
                .zip(columns)
                .map(|(col, sum)| sum * phasor(east, col as f64 - center[0]))
                .sum(),
        )
    }
}
