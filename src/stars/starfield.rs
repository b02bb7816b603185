//! All the stars of a scene.

use std::sync::Arc;

use super::cube_grid::{BoxCorners, CubeGrid};
use super::star::StarCollector;
use super::{CatalogTier, FaintStars};
use crate::kernel::{Bundle, Real, Vector};

/// All the stars of a scene.
#[derive(Clone, Debug)]
pub struct Starfield {
    pub catalog: Arc<Vec<CatalogTier>>,
    pub faint: Option<Arc<FaintStars>>,
}

impl Starfield {
    /// Each tier's grid: the catalog's tiers, and then the faint ones.
    pub(super) fn grids(&self) -> impl Iterator<Item = CubeGrid> {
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
    pub(super) fn find(&self, tier: usize, corners: &BoxCorners, finds: &mut StarCollector) {
        match (self.catalog.get(tier), &self.faint) {
            (Some(listed), _) => listed.find(corners, finds),
            (None, Some(field)) => field.find(tier - self.catalog.len(), corners, finds),
            (None, None) => {}
        }
    }

    /// The summed light under a Gaussian with these axes and this reach, of what it does not see as points.
    #[inline(always)]
    pub(super) fn unresolved_radiance<V: Real>(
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
