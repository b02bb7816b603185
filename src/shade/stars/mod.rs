//! Stars as points with a flux.
//!
//! Each beam weighs the stars around it with a Gaussian in its own footprint, as Double Negative's
//! did. So a lensed star stays a point, brightens by its magnification and has all its images.
//! Stars come in tiers of falling brightness and growing number. Where a footprint would hold too
//! many of one tier, that tier's summed light takes their place.

pub mod catalog;
mod crowding;
mod cube;
mod faint;
mod gather;
mod image;
mod listed;

use nalgebra::{Matrix3, Vector3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spectrum::{Blackbody, Shifts};

use crate::color::Linear;

use cube::{Bounds, Cube};
pub use faint::FaintStars;
pub use gather::{Gatherer, Sight};
pub use image::StarImage;
pub use listed::{Tier, tiers};

/// The flux of a star of magnitude 0, as the luminance of a white texel times steradians.
const ZERO_MAGNITUDE: f32 = 2e-5;

/// The coordinates of a panorama.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Frame {
    /// Galactic longitude and latitude.
    Galactic,
    /// Right ascension and declination.
    Equatorial,
}

impl Frame {
    /// Takes a J2000 direction to this frame's panorama, whose center is along −x.
    fn panorama_from_j2000(self) -> Matrix3<f32> {
        // The Hipparcos Catalogue (ESA 1997), volume 1, equation 1.5.11.
        #[rustfmt::skip]
        let galactic = Matrix3::<f64>::new(
            -0.054_875_560_4, -0.873_437_090_2, -0.483_835_015_5,
             0.494_109_427_9, -0.444_829_630_0,  0.746_982_244_5,
            -0.867_666_149_0, -0.198_076_373_4,  0.455_983_776_2,
        );
        let frame = if self == Self::Galactic { galactic.cast() } else { Matrix3::identity() };
        Matrix3::from_diagonal(&Vector3::new(-1.0, -1.0, 1.0)) * frame
    }
}

/// One star, in the panorama's frame.
#[derive(Clone, Copy, Debug)]
struct Star {
    direction: Vector3<f32>,
    flux: f32,
    kelvin: f32,
}

impl Star {
    fn flux_of(magnitude: f32) -> f32 {
        ZERO_MAGNITUDE * 10f32.powf(-0.4 * magnitude)
    }

    /// The temperature for a color index B−V (Ballesteros 2012, equation 14). A few carbon stars
    /// are far redder than any blackbody that they resemble, hence the limits.
    fn kelvin_of(color_index: f32) -> f32 {
        let x = 0.92 * color_index.clamp(-0.4, 2.0);
        4600.0 * (1.0 / (x + 1.7) + 1.0 / (x + 0.62))
    }

    #[inline]
    fn light(&self, shifts: Shifts, g: f32) -> Linear {
        let at_rest = Blackbody::new(self.kelvin);
        let light = if shifts == Shifts::None {
            at_rest.color()
        } else {
            shifts.blackbody(self.kelvin, g, at_rest)
        };
        light * self.flux
    }
}

/// All the stars of a scene.
#[derive(Clone, Copy)]
pub struct Starfield<'a> {
    pub listed: &'a [Tier],
    pub faint: Option<&'a FaintStars>,
}

impl Starfield<'_> {
    /// Each tier's grid: the catalog's tiers, and then the faint ones.
    fn cubes(&self) -> impl Iterator<Item = Cube> {
        let faint = self.faint.iter().flat_map(|field| field.cubes());
        self.listed.iter().map(|tier| tier.cube).chain(faint)
    }

    /// The sums of all stars' fluxes, and of the squares of those.
    pub fn flux_moments(&self) -> [f64; 2] {
        let all =
            self.listed.iter().map(|tier| tier.moments).chain(self.faint.map(FaintStars::moments));
        all.fold([0.0; 2], |sums, more| [sums[0] + more[0], sums[1] + more[1]])
    }

    /// Appends the stars of one tier that are within `bounds`.
    fn find(&self, tier: usize, bounds: &Bounds, found: &mut Vec<Star>) {
        match (self.listed.get(tier), &self.faint) {
            (Some(listed), _) => listed.find(bounds, found),
            (None, Some(field)) => field.find(tier - self.listed.len(), bounds, found),
            (None, None) => {}
        }
    }

    /// The summed light in a beam, of the part `share(tier)` of each tier.
    fn summed(&self, sight: &Sight, share: impl Fn(usize) -> f32) -> Linear {
        let listed = self.listed.iter().enumerate().filter(|&(tier, _)| share(tier) > 0.0);
        let light: Linear = listed.map(|(tier, listed)| listed.summed(sight) * share(tier)).sum();
        self.faint.as_ref().map_or(light, |field| {
            light + field.summed(sight, |tier| share(tier + self.listed.len()))
        })
    }
}
