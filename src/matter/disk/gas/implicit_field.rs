//! The implicit field that says where the disk has gas, and the optical depth that follows from it.
//!
//! The field is a mean plus the `density` channel of the *turbulence*, a sum of octaves of noise, and there is gas
//! where it is above 0. The mean is constant over the disk's *interior*, and falls across a *rim* at each edge, where
//! the noise tears the gas into wisps.
//!
//! The threshold at 0 is the gas's soft *edge*, which is not to be confused with the disk's inner and outer edge. The
//! variance of the noise that the *footprint* (a ray's Gaussian filter) has removed (`unresolved_density_variance`,
//! from 0 to 1) widens it, by just enough that the mean opacity is the same at any level of detail. The *thin disk* is
//! the gas as a flat surface, and a *volume* is the gas as ray-marched clouds. The method is our own, and its numbers
//! are chosen by eye. This runs in a [compute kernel](crate::kernel), where `V` is one float per SIMD lane.

use super::turbulence::TurbulenceSample;
use crate::kernel::{Number, math};
use crate::matter::Annulus;
use crate::matter::disk::Disk;

/// The standard deviation of the field, when the setting `turbulence` is 1.
const FIELD_SIGMA: f64 = 0.55;
/// The width of the outer rim, as a fraction of the disk's span in ln r.
const OUTER_RIM: f64 = 0.4;
/// The greatest width of the outer rim, in ln r.
const MAX_OUTER_RIM: f64 = 0.8;
/// The width of the inner rim, as a fraction of the disk's span in ln r.
const INNER_RIM: f64 = 0.1;
/// The greatest width of the inner rim, in ln r.
const MAX_INNER_RIM: f64 = 0.15;
/// Next to either edge of the disk there is no gas over this fraction of the inner rim's width. So the edge itself is
/// no discontinuity in the image.
const FADED_EDGE_FRACTION: f64 = 0.15;
/// The mean field in the interior, in standard deviations of the field. The mean there is never under 1.
const INTERIOR_SIGMAS: f64 = 3.3;
/// The mean field toward the end of the outer rim, where only wisps are left, in the same unit.
const OUTER_RIM_SIGMAS: f64 = -1.5;
/// The most standard deviations by which the noise is taken to raise the field.
const MAX_NOISE_SIGMAS: f64 = 3.5;
/// The least softness of the gas's edge in a volume, as a standard deviation of the field.
const VOLUME_SOFTNESS: f64 = 0.015;
/// The least softness in the thin disk, where no path length softens the edge.
const FLAT_SOFTNESS: f64 = 0.05;
/// The softness of gas with no turbulence.
const SMOOTH_GAS_SOFTNESS: f64 = 0.25;
/// The edge's half-width, in standard deviations of its softness.
const EDGE_SIGMAS: f64 = 2.4;
/// The optical depth at the dense end of the edge. With [`EDGE_SIGMAS`], it makes the opacity across the edge follow a
/// Gaussian's cumulative distribution.
const DEPTH_SCALE: f64 = 3.7;
/// Past the edge, the optical depth's derivative is 1 + this × d², for a distance d in edge widths.
const INTERIOR_DENSITY_GROWTH: f64 = 2.0;
/// The greatest variance that a rim's own gradient across a footprint may add to the softness.
const MAX_RIM_VARIANCE: f64 = 0.03;
/// The optical depth is divided by 1 + this at the outer edge of the disk.
const RIM_THINNING: f64 = 2.0;
/// The fraction of the filtered-out variance that a volume ignores. A slanting ray would see a soft edge as thick fog.
const VOLUME_SHARPENING: f64 = 0.3;
/// Finer octaves are skipped where the field is more than this many edge widths below 0.
const OCTAVE_CUTOFF: f64 = 1.1;
/// The finer octaves' weight rises from 0 at [`OCTAVE_CUTOFF`] to 1 over this many edge widths.
const OCTAVE_FADE: f64 = 0.35;

/// The widths of the inner and the outer rim, in ln r.
fn rim_widths(edges: Annulus) -> [f64; 2] {
    let span = (edges.outer / edges.inner).ln();
    [(INNER_RIM * span).min(MAX_INNER_RIM), (OUTER_RIM * span).min(MAX_OUTER_RIM)]
}

/// The width of the empty zone at each edge of the disk, as a fraction of the radius.
pub fn faded_edge(edges: Annulus) -> f64 {
    FADED_EDGE_FRACTION * rim_widths(edges)[0]
}

/// The implicit field at one radius, before noise is added.
#[derive(Clone, Copy)]
pub struct MeanField<V> {
    pub value: V,
    /// The variance that softens the edge, apart from the noise's: the mean's own over the footprint, and a minimum.
    pub variance: V,
    /// A factor on the optical depth, which thins the outer rim into wisps.
    pub depth_factor: V,
}

/// The implicit field of one disk.
#[derive(Clone, Copy)]
pub struct ImplicitField {
    /// ln r at the inner and the outer edge.
    ln_edges: [f64; 2],
    /// One over the widths of the inner and the outer rim.
    inverse_rim_widths: [f64; 2],
    /// The mean field in the interior.
    pub interior_value: f64,
    /// The standard deviation of the field's noise.
    pub sigma: f64,
    /// The variance that softens the edge when all of the density noise is filtered out.
    max_unresolved_variance: f64,
    /// The edge's softness, as a standard deviation of the field, when nothing is filtered out.
    min_softness: f64,
}

impl ImplicitField {
    /// The `volume_blend` runs from 0 for the thin disk to 1 for a full volume.
    pub fn new(disk: &Disk, volume_blend: f64) -> Self {
        let ln_edges = [disk.edges.inner.ln(), disk.edges.outer.ln()];
        let sigma = FIELD_SIGMA * disk.gas.turbulence;
        let turbulent_softness = FLAT_SOFTNESS + (VOLUME_SOFTNESS - FLAT_SOFTNESS) * volume_blend;
        Self {
            ln_edges,
            inverse_rim_widths: rim_widths(disk.edges).map(f64::recip),
            interior_value: (INTERIOR_SIGMAS * sigma).max(1.0),
            sigma,
            max_unresolved_variance: sigma.powi(2) * (1.0 - VOLUME_SHARPENING * volume_blend),
            // The stylization is 0 for smooth gas, and rises to 1 with the turbulence.
            min_softness: SMOOTH_GAS_SOFTNESS
                + (turbulent_softness - SMOOTH_GAS_SOFTNESS) * disk.gas.stylization(),
        }
    }

    /// The mean field at a radius, for a footprint with this variance in ln r.
    #[inline(always)]
    pub fn mean<V: Number>(&self, ln_r: V, ln_r_variance: V) -> MeanField<V> {
        // The progress across each rim, from 0 in the interior to 1 at the disk's edge.
        let inner_rim =
            ((ln_r - self.ln_edges[0]) * -self.inverse_rim_widths[0] + 1.0).clamped(0.0, 2.0);
        let outer_rim =
            ((ln_r - self.ln_edges[1]) * self.inverse_rim_widths[1] + 1.0).clamped(0.0, 2.0);
        // At the disk's edges the mean is so low that no noise can raise it to make gas. The outer rim first falls
        // smoothly to its wisps, and takes the rest of that drop at its very end.
        let edge_drop =
            self.interior_value + EDGE_SIGMAS * self.min_softness + MAX_NOISE_SIGMAS * self.sigma;
        let rim_drop = self.interior_value - OUTER_RIM_SIGMAS * self.sigma;
        let final_drop = outer_rim.square().square().square().square() * (edge_drop - rim_drop);
        let slope = inner_rim * (2.0 * edge_drop * self.inverse_rim_widths[0])
            + outer_rim
                * (-outer_rim + 1.0).at_least(0.0)
                * (6.0 * rim_drop * self.inverse_rim_widths[1]);
        MeanField {
            value: -(inner_rim.square() * edge_drop
                + math::smoothstep(outer_rim) * rim_drop
                + final_drop)
                + self.interior_value,
            variance: (slope.square() * ln_r_variance).at_most(MAX_RIM_VARIANCE)
                + self.min_softness.powi(2),
            depth_factor: (outer_rim.square().square() * RIM_THINNING + 1.0).recip(),
        }
    }

    /// The half-width of the gas's soft edge, in units of the field.
    #[inline(always)]
    pub fn edge_width<V: Number>(&self, mean: &MeanField<V>, noise: &TurbulenceSample<V>) -> V {
        (noise.unresolved_density_variance * self.max_unresolved_variance + mean.variance).sqrt()
            * EDGE_SIGMAS
    }

    /// The field: its mean plus the noise.
    #[inline(always)]
    pub fn value<V: Number>(&self, mean: &MeanField<V>, noise: &TurbulenceSample<V>) -> V {
        noise.density * self.sigma + mean.value
    }

    /// The weight of the finer octaves that `noise` still lacks: 1 where they may make gas, and 0 or less where they
    /// almost surely cannot. It falls gradually, since a sharp cutoff would slice through the few clouds that do reach
    /// past it.
    #[inline(always)]
    pub fn octave_weight<V: Number>(&self, mean: &MeanField<V>, noise: &TurbulenceSample<V>) -> V {
        let uncertainty = (noise.unresolved_density_variance * self.sigma.powi(2) + mean.variance)
            .sqrt()
            * EDGE_SIGMAS;
        ((self.value(mean, noise) * uncertainty.recip() + OCTAVE_CUTOFF) * (1.0 / OCTAVE_FADE))
            .at_most(1.0)
    }

    /// The optical depth of a vertical column. Its derivative with respect to the field is a smoothstep across the
    /// edge.
    #[inline(always)]
    pub fn optical_depth<V: Number>(&self, mean: &MeanField<V>, noise: &TurbulenceSample<V>) -> V {
        let in_edge_widths = self.value(mean, noise) * self.edge_width(mean, noise).recip();
        // t runs from 0 to 1 across the edge, and t³(2 − t) is the smoothstep's integral.
        let (t, past_edge) =
            ((in_edge_widths * 0.5 + 0.5).clamped(0.0, 1.0), (in_edge_widths - 1.0).at_least(0.0));
        let growth = past_edge.square() * (INTERIOR_DENSITY_GROWTH / 3.0) + 1.0;
        (t.square() * t * (-t + 2.0) + past_edge * growth) * mean.depth_factor * DEPTH_SCALE
    }

    /// The opacity of an optical depth, by the Beer–Lambert law.
    #[inline(always)]
    pub fn opacity<V: Number>(depth: V) -> V {
        -math::exp(-depth) + 1.0
    }
}
