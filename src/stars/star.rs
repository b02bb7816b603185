//! A star as a point source with a blackbody's color, and the collector that lists the stars which a search finds.
//!
//! A *tier* is the stars in one range of brightness, on a grid of cells over the sky. A *beam*, a bundle of rays,
//! *resolves* a star, and sees it as a point, if it covers few of those cells.
//!
//! `V` is a float with one value per SIMD lane; see [`crate::kernel`]. `record!` declares a struct that buffers can
//! hold, and `when!` is a masked `if`.

use std::f64::consts::LN_10;

use super::cube_grid::BoundingBox;
use crate::color::luminance;
use crate::kernel::{Number, Real, SoaBuffer, Vector, math, record, when};
use crate::spectrum::{BlackbodyLanes, ShiftModel};

/// The flux of a star of magnitude 0, in steradians times the luminance of a white texel of the sky's panorama.
const ZERO_MAGNITUDE_FLUX: f64 = 2e-5;

/// The flux of a star with this apparent magnitude, by Pogson's ratio.
pub fn flux_from_magnitude(magnitude: f64) -> f64 {
    ZERO_MAGNITUDE_FLUX * (-0.4 * LN_10 * magnitude).exp()
}

/// The temperature in kelvin for a color index B−V (Ballesteros 2012, equation 14, over a common denominator). The
/// index is clamped because a few carbon stars are far redder than any blackbody that they resemble.
#[inline(always)]
pub fn kelvin_from_color_index<V: Number>(color_index: V) -> V {
    let x = color_index.clamped(-0.4, 2.0) * 0.92;
    (x * 2.0 + (1.7 + 0.62)) * 4600.0 / math::polynomial(x, &[1.7 * 0.62, 1.7 + 0.62, 1.0])
}

record! {
    /// A star that a search has found near some beams.
    pub struct PointStar<V> {
        /// A unit vector.
        direction: Vector<V>,
        /// Linear RGB, whose luminance is the star's flux.
        flux: Vector<V>,
        kelvin: V,
        /// The resolution of the grid of the star's tier, which decides whether a beam resolves the star.
        cells_per_radian: V,
    }
}

impl<V: Real> PointStar<V> {
    #[inline(always)]
    pub fn new(direction: Vector<V>, [flux, kelvin]: [V; 2], cells_per_radian: f64) -> Self {
        Self {
            direction,
            flux: BlackbodyLanes::new(kelvin).color * flux,
            kelvin,
            cells_per_radian: flux.splat(cells_per_radian),
        }
    }

    /// The star as it is seen at the frequency ratio `g`, seen over emitted, with the effects that `shift_model` shows.
    #[inline(always)]
    pub fn shifted(self, shift_model: ShiftModel, g: V) -> Self {
        let seen = shift_model.blackbody(self.kelvin, g, BlackbodyLanes::new(self.kelvin));
        Self { flux: seen * luminance(self.flux), ..self }
    }
}

/// Takes the stars that a tier offers, and appends to `stars` those that are within `bounds`.
pub struct StarCollector<'a> {
    /// The rotation, by rows, from the panorama's frame to that of `bounds` and `stars`.
    pub rotation: &'a [[f64; 3]; 3],
    pub bounds: &'a BoundingBox,
    pub stars: &'a mut SoaBuffer<PointStar>,
    /// A work queue in which a tier may list the columns and rows of cells, kept here to spare allocations.
    pub scratch_cells: &'a mut SoaBuffer<Vector<f64, 2>>,
}

impl StarCollector<'_> {
    /// Offers a star in each lane of `mask`, with a direction in the panorama's frame. `flux_and_kelvin` is called only
    /// if some lane's star is kept.
    #[inline(always)]
    pub fn offer<V: Real>(
        &mut self,
        mask: V::Mask,
        direction: Vector<V>,
        cells_per_radian: f64,
        flux_and_kelvin: impl Fn() -> [V; 2],
    ) {
        let direction = direction.transformed(self.rotation);
        let is_kept = mask & self.bounds.contains(direction);
        when!(is_kept => { self.stars.push(direction[0], is_kept, PointStar::new(direction, flux_and_kelvin(), cells_per_radian)) });
    }
}
