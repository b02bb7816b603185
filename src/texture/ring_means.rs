//! Builds a texture's [`RadialProfile`], its mean color at each radius, by filtering the texture along concentric
//! rings.

use std::f64::consts::TAU;
use std::sync::Arc;

use super::footprint::Footprint;
use super::mip_map::Texture;
use super::radial_profile::RadialProfile;
use crate::color::Linear;
use crate::kernel::{Bundle as _, Item, Kernel, Real, Vector, repeat};

/// The number of filtered lookups, evenly spaced around a ring, whose mean is the ring's.
const ARCS_PER_RING: f64 = 96.0;
/// A texture has as many rings as it is texels wide, up to this limit.
const MAX_RINGS: usize = 1024;
/// The most texels that one standard deviation of a lookup's ellipse may span before a coarser MIP level is read.
const MAX_ANISOTROPY: f64 = 24.0;

impl Texture {
    /// The azimuthal average of a planar texture about its center. It is computed on the first call, and then cached.
    pub fn radial_profile(&self) -> Arc<RadialProfile> {
        let compute = || {
            let count = self.size().width.min(MAX_RINGS);
            let mut means = vec![Linear::NONE; count];
            AverageRings { texture: self, means: &mut means }.launch(count);
            RadialProfile::from_ring_means(&means).into()
        };
        self.radial_profile.get_or_init(compute).clone()
    }
}

/// The [compute kernel](crate::kernel) that finds the mean color of each ring, with one ring per SIMD lane. The
/// outermost ring touches the texture's sides. `repeat!` is a loop over lanes, and lists what it changes.
struct AverageRings<'a> {
    texture: &'a Texture,
    means: &'a mut [Linear],
}

impl Kernel for AverageRings<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (zero, ring_width, arc_angle) =
            (item.zero, 1.0 / self.means.len() as f64, TAU / ARCS_PER_RING);
        // The standard deviations of a lookup's footprint, in (radius, angle).
        let axes = [
            Vector::splat(zero, [0.5 * ring_width, 0.0]),
            Vector::splat(zero, [0.0, 0.5 * arc_angle]),
        ];
        let (radius, mut sum) = ((item.index() + 0.5) * ring_width, Vector::filled(zero));
        repeat!(for arc in zero + ARCS_PER_RING => [sum] {
            let footprint = Footprint::on_plane(radius, arc * arc_angle, axes, zero + MAX_ANISOTROPY);
            sum = sum + self.texture.sample(&footprint, item.active);
        });
        item.store_vec4(Linear::as_vec4s_mut(self.means), sum * (zero + 1.0 / ARCS_PER_RING));
    }
}
