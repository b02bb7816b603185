//! One star: its light, and the list of those that a search has found.

use std::f64::consts::LN_10;

use super::Bounds;
use crate::color::luminance;
use crate::lanes::{Number, Planes, Real, Vector, math, record, when};
use crate::spectrum::{Radiator, Shifter};

/// The flux of a star of magnitude 0, as the luminance of a white texel times steradians.
const ZERO_MAGNITUDE: f64 = 2e-5;

/// A tier fades from points to summed light as a beam's reach goes between these numbers of its cells.
pub const POINTS_WITHIN: f64 = 3.0;
pub const SUMMED_BEYOND: f64 = 4.5;

pub fn flux_of(magnitude: f64) -> f64 {
    ZERO_MAGNITUDE * (-0.4 * LN_10 * magnitude).exp()
}

/// The temperature for a color index B−V (Ballesteros 2012, equation 14). A few carbon stars
/// are far redder than any blackbody that they resemble, hence the limits.
#[inline(always)]
pub fn kelvin_of<V: Number>(color_index: V) -> V {
    let x = color_index.within(-0.4, 2.0) * 0.92;
    (x * 2.0 + (1.7 + 0.62)) * 4600.0 / math::polynomial(x, &[1.7 * 0.62, 1.7 + 0.62, 1.0])
}

/// The part of a tier that a beam sees as points, when it reaches this many of its cells.
#[inline(always)]
pub fn as_points<V: Number>(cells: V) -> V {
    ((cells - SUMMED_BEYOND) * (1.0 / (POINTS_WITHIN - SUMMED_BEYOND))).within(0.0, 1.0)
}

record! {
    /// A star that is near some beams.
    pub struct Star<V> {
        direction: Vector<V>,
        /// Its color times its flux.
        light: Vector<V>,
        kelvin: V,
        /// How many cells of its tier go into a radian.
        density: V,
    }
}

impl<V: Real> Star<V> {
    #[inline(always)]
    pub fn new(direction: Vector<V>, [flux, kelvin]: [V; 2], density: f64) -> Self {
        Self {
            direction,
            light: Radiator::new(kelvin).color * flux,
            kelvin,
            density: flux.splat(density),
        }
    }

    /// With the light that it has under the shift g.
    #[inline(always)]
    pub fn tinted(self, shifter: Shifter, g: V) -> Self {
        let seen = shifter.blackbody(self.kelvin, g, Radiator::new(self.kelvin));
        Self { light: seen * luminance(self.light), ..self }
    }
}

/// Takes the stars that a tier offers, and keeps those in a box.
pub struct Finds<'a> {
    /// From the panorama's frame to that of the box and the list.
    pub turn: &'a [[f64; 3]; 3],
    pub bounds: &'a Bounds,
    pub stars: &'a mut Planes<Star>,
    /// Room for a tier to list cells in.
    pub cells: &'a mut Planes<Vector<f64, 2>>,
}

impl Finds<'_> {
    /// `shine` gives a star's flux and its temperature, and is asked only if some are kept.
    #[inline(always)]
    pub fn offer<V: Real>(
        &mut self,
        mask: V::Mask,
        direction: Vector<V>,
        density: f64,
        shine: impl Fn() -> [V; 2],
    ) {
        let direction = direction.turned(self.turn);
        let is_kept = mask & self.bounds.hold(direction);
        when!(is_kept => { self.stars.push(direction[0], is_kept, Star::new(direction, shine(), density)) });
    }
}
