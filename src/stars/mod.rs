//! Stars as points with a flux.
//!
//! Each beam weighs the stars around it with a Gaussian in its own footprint, as Double Negative's
//! did. So a lensed star stays a point, brightens by its magnification and has all its images.
//! Stars come in tiers of falling brightness and growing number. Where a footprint would hold too
//! many of one tier, that tier's summed light takes their place.

mod accumulate;
pub mod catalog;
mod catalog_tier;
mod cube_grid;
mod density;
mod faint;
mod filter;
mod gpu_search;
mod search;
mod star;

use std::sync::Arc;

use nalgebra::{Matrix3, Vector3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::kernel::{Bundle, Real, Vector};
pub use catalog_tier::{CatalogTier, catalog_tiers};
use cube_grid::{BoundingBox, BoxCorners, CubeGrid};
pub use faint::FaintStars;
pub use search::StarfieldShader;
use star::StarCollector;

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
    fn panorama_from_j2000(self) -> Matrix3<f64> {
        // The Hipparcos Catalogue (ESA 1997), volume 1, equation 1.5.11.
        #[rustfmt::skip]
        let galactic = Matrix3::new(
            -0.054_875_560_4, -0.873_437_090_2, -0.483_835_015_5,
             0.494_109_427_9, -0.444_829_630_0,  0.746_982_244_5,
            -0.867_666_149_0, -0.198_076_373_4,  0.455_983_776_2,
        );
        let frame = if self == Self::Galactic { galactic } else { Matrix3::identity() };
        Matrix3::from_diagonal(&Vector3::new(-1.0, -1.0, 1.0)) * frame
    }
}

/// All the stars of a scene.
#[derive(Clone, Debug)]
pub struct Starfield {
    pub catalog: Arc<Vec<CatalogTier>>,
    pub faint: Option<Arc<FaintStars>>,
}

impl Starfield {
    /// Each tier's grid: the catalog's tiers, and then the faint ones.
    fn grids(&self) -> impl Iterator<Item = CubeGrid> {
        let faint = self.faint.iter().flat_map(|field| field.grids());
        self.catalog.iter().map(|tier| tier.grid).chain(faint)
    }

    /// The sums of all stars' fluxes, and of the squares of those.
    pub fn flux_moments(&self) -> [f64; 2] {
        let all = self
            .catalog
            .iter()
            .map(|tier| tier.flux_moments)
            .chain(self.faint.as_deref().map(FaintStars::flux_moments));
        all.fold([0.0; 2], |sums, more| [sums[0] + more[0], sums[1] + more[1]])
    }

    /// Looks for the stars of one tier, in a box whose `corners` are given in the panorama's frame.
    fn find(&self, tier: usize, corners: &BoxCorners, finds: &mut StarCollector) {
        match (self.catalog.get(tier), &self.faint) {
            (Some(listed), _) => listed.find(corners, finds),
            (None, Some(field)) => field.find(tier - self.catalog.len(), corners, finds),
            (None, None) => {}
        }
    }

    /// The summed light under a Gaussian with these axes and this reach, of what it does not see as points.
    #[inline(always)]
    fn unresolved_radiance<V: Real>(
        &self,
        direction: Vector<V>,
        axes: [Vector<V>; 2],
        reach: V,
        live: V::Mask,
    ) -> Vector<V> {
        let mut light = match &self.faint {
            Some(field) => field.unresolved_radiance(direction, reach),
            None => Vector::filled(reach.zero()),
        };
        for tier in self.catalog.iter() {
            light = light + tier.unresolved_radiance(direction, axes, reach, live);
        }
        light
    }
}
