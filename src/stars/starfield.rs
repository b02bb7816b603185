//! All the stars of a scene, as one list of [tiers](super::tier): a catalog's first, and then the procedural faint
//! ones.
//!
//! A *tier* is the stars in one range of brightness, on a cube map of cells. A *beam*, a bundle of rays, sees only the
//! mean radiance of a tier if it covers many cells. Directions are in the coordinates of the sky's panorama.
//!
//! `V` is a float with one value per SIMD lane; see [`crate::kernel`]. `live` masks the lanes in use.

use std::sync::Arc;

use super::cube_grid::{BoxCorners, CubeGrid};
use super::star::StarCollector;
use super::{CatalogTier, FaintStars};
use crate::kernel::{Bundle as _, Real, Vector};

/// The stars of a scene's sky.
#[derive(Clone, Debug)]
pub struct Starfield {
    /// From the brightest tier to the faintest. It is empty without a catalog.
    pub catalog: Arc<Vec<CatalogTier>>,
    pub faint: Option<Arc<FaintStars>>,
}

impl Starfield {
    /// The grid of each tier, in the order of their indices.
    pub(super) fn grids(&self) -> impl Iterator<Item = CubeGrid> {
        let faint = self.faint.iter().flat_map(|faint| faint.grids());
        self.catalog.iter().map(|tier| tier.grid).chain(faint)
    }

    /// The sum of all stars' fluxes, and the sum of their squares.
    pub fn flux_moments(&self) -> [f64; 2] {
        let all = self
            .catalog
            .iter()
            .map(|tier| tier.flux_moments)
            .chain(self.faint.as_deref().map(FaintStars::flux_moments));
        all.fold([0.0; 2], |sums, moments| [sums[0] + moments[0], sums[1] + moments[1]])
    }

    /// Offers `collector` every star of the tier with this index that may be in the box with these corners, which
    /// bounds some unit directions. It keeps those that are.
    pub(super) fn find(&self, tier: usize, corners: &BoxCorners, collector: &mut StarCollector) {
        match (self.catalog.get(tier), &self.faint) {
            (Some(catalog_tier), _) => catalog_tier.find(corners, collector),
            (None, Some(faint)) => faint.find(tier - self.catalog.len(), corners, collector),
            (None, None) => {}
        }
    }

    /// The mean radiance around `direction` of the stars that a beam does not resolve as points. `axes` are one
    /// standard deviation of the beam's Gaussian, and `radius` is where it is cut off, in radians.
    #[inline(always)]
    pub(super) fn unresolved_radiance<V: Real>(
        &self,
        direction: Vector<V>,
        axes: [Vector<V>; 2],
        radius: V,
        live: V::Mask,
    ) -> Vector<V> {
        let mut radiance = match &self.faint {
            Some(faint) => faint.unresolved_radiance(direction, radius),
            None => Vector::filled(radius.zero()),
        };
        for tier in self.catalog.iter() {
            radiance = radiance + tier.unresolved_radiance(direction, axes, radius, live);
        }
        radiance
    }
}
