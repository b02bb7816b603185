//! One star: its light, and the list of those that a search has found.

use std::f64::consts::LN_10;

use super::cube_grid::BoundingBox;
use crate::color::luminance;
use crate::kernel::{Number, Real, SoaBuffer, Vector, math, record, when};
use crate::spectrum::{BlackbodyLanes, ShiftModel};

/// The flux of a star of magnitude 0, as the luminance of a white texel times steradians.
const ZERO_MAGNITUDE_FLUX: f64 = 2e-5;

pub fn flux_from_magnitude(magnitude: f64) -> f64 {
    ZERO_MAGNITUDE_FLUX * (-0.4 * LN_10 * magnitude).exp()
}

/// The temperature for a color index B−V (Ballesteros 2012, equation 14). A few carbon stars
/// are far redder than any blackbody that they resemble, hence the limits.
#[inline(always)]
pub fn kelvin_from_color_index<V: Number>(color_index: V) -> V {
    let x = color_index.clamped(-0.4, 2.0) * 0.92;
    (x * 2.0 + (1.7 + 0.62)) * 4600.0 / math::polynomial(x, &[1.7 * 0.62, 1.7 + 0.62, 1.0])
}

record! {
    /// A star that is near some beams.
    pub struct PointStar<V> {
        direction: Vector<V>,
        /// Its color times its flux.
        flux: Vector<V>,
        kelvin: V,
        /// How many cells of its tier go into a radian.
        cells_per_radian: V,
    }
}

impl<V: Real> PointStar<V> {
    #[inline(always)]
    pub fn new(direction: Vector<V>, [flux, kelvin]: [V; 2], density: f64) -> Self {
        Self {
            direction,
            flux: BlackbodyLanes::new(kelvin).color * flux,
            kelvin,
            cells_per_radian: flux.splat(density),
        }
    }

    /// With the light that it has under the shift g.
    #[inline(always)]
    pub fn shifted(self, shifter: ShiftModel, g: V) -> Self {
        let seen = shifter.blackbody(self.kelvin, g, BlackbodyLanes::new(self.kelvin));
        Self { flux: seen * luminance(self.flux), ..self }
    }
}

/// Takes the stars that a tier offers, and keeps those in a box.
pub struct StarCollector<'a> {
    /// From the panorama's frame to that of the box and the list.
    pub rotation: &'a [[f64; 3]; 3],
    pub bounds: &'a BoundingBox,
    pub stars: &'a mut SoaBuffer<PointStar>,
    /// Room for a tier to list cells in.
    pub scratch_cells: &'a mut SoaBuffer<Vector<f64, 2>>,
}

impl StarCollector<'_> {
    /// `shine` gives a star's flux and its temperature, and is asked only if some are kept.
    #[inline(always)]
    pub fn offer<V: Real>(
        &mut self,
        mask: V::Mask,
        direction: Vector<V>,
        density: f64,
        shine: impl Fn() -> [V; 2],
    ) {
        let direction = direction.transformed(self.rotation);
        let is_kept = mask & self.bounds.contains(direction);
        when!(is_kept => { self.stars.push(direction[0], is_kept, PointStar::new(direction, shine(), density)) });
    }
}
