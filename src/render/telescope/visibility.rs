//! Complex visibilities: the Fourier transform of a radio image, which is what an interferometer measures (the
//! van Cittert–Zernike theorem). The value on each baseline (the separation of two antennas) is a direct sum over the
//! pixels, so baselines need not lie on a grid.

use std::f64::consts::TAU;

use nalgebra::Complex;

use crate::raster::Region;
use crate::render::Picture;

impl Picture {
    /// Returns the complex visibility on one baseline, in janskys, or `None` if the picture has no
    /// [`radio`](Self::radio) image.
    ///
    /// `parameter` is 0, 1, 2 or 3 for Stokes I, Q, U or V; one that the image lacks gives 0. The baseline (u, v) is in
    /// wavelengths toward the east and the north. The phase is +2π (ux + vy), where x and y are the angles east and
    /// north of the uncropped picture's center. Each pixel counts as a point source.
    pub fn visibility(&self, parameter: usize, [east, north]: [f64; 2]) -> Option<Complex<f64>> {
        let radio = self.radio.as_ref()?;
        let Some(plane) = radio.planes().nth(parameter) else { return Some(Complex::default()) };
        // The picture may be a crop, `region`, of the whole frame. `radio.pixel` is a pixel's width in radians.
        let (Region { left, top, size }, center) = (self.region, self.frame.center());
        // East is to the left and north is up, so both pixel axes run against the sky's: hence the minus sign.
        let phasor = |baseline: f64, pixels: f64| {
            let (sin, cos) = (-TAU * baseline * radio.pixel * pixels).sin_cos();
            Complex::new(cos, sin)
        };
        // The transform is separable: sum down each column, and then across the columns.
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
