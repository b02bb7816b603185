//! A picture on the disk, which winds up as each of its rings turns at its own rate.

use std::sync::Arc;

use super::Disk;
use super::footprint::{DiskFootprint, STRATUM_WIDTH, align_axes};
use crate::kernel::{Bundle, Real, Vector, inlined, math, when};
use crate::kerr::{BlackHole, GasFlow};
use crate::texture::{Footprint, RadialProfile, Texture};

/// A footprint whose standard deviation in φ is under the first of these is straight. Over the second it
/// goes all around its ring.
const MAX_STRAIGHT_SIGMA: f64 = 0.08;
const FULL_CIRCLE_SIGMA: f64 = 2.0;
/// One that is between them is followed in straight parts with this standard deviation.
const ARC_PART_SIGMA: f64 = 0.7 * MAX_STRAIGHT_SIGMA;

pub struct AdvectedTexture {
    texture: Arc<Texture>,
    radial_profile: Arc<RadialProfile>,
    flow: GasFlow,
    /// The radius that touches the picture's sides.
    outer: f64,
    /// The picture's time, within any period.
    time: f64,
    period: Option<f64>,
}

impl AdvectedTexture {
    pub fn new(texture: &Arc<Texture>, disk: &Disk, hole: BlackHole, time: f64) -> Self {
        let period = disk.gas.period.filter(|_| disk.turning);
        let time = period.map_or(time, |period| time.rem_euclid(period));
        Self {
            texture: texture.clone(),
            radial_profile: texture.radial_profile(),
            flow: GasFlow::new(hole),
            outer: disk.edges.outer,
            time,
            period,
        }
    }

    /// Half the width of a texel.
    pub fn half_texel(&self) -> f64 {
        self.outer / self.texture.size().width as f64
    }

    #[inline(always)]
    pub fn texel<V: Real>(
        &self,
        spot: &DiskFootprint<V>,
        longest: V,
        live: V::Mask,
    ) -> Vector<V, 4> {
        // To repeat, the picture fades into a copy that is winding toward its start.
        let (mut time, mut fade) = (spot.time, spot.time.zero());
        if let Some(period) = self.period {
            let periods = (time + self.time) * (1.0 / period);
            (time, fade) = (time - periods.floor() * period, periods - periods.floor());
        }
        let mut light = Vector::filled(fade.zero());
        for earlier in [0.0].into_iter().chain(self.period) {
            let weight = if earlier == 0.0 { -fade + 1.0 } else { fade };
            light = light.add_scaled(
                self.filtered(&self.advected(spot, time - earlier), longest, live),
                weight,
            );
        }
        light
    }

    /// Where on the picture a spot is, after each ring has turned at its own rate up to this long after the
    /// picture's time.
    #[inline(always)]
    fn advected<V: Real>(&self, spot: &DiskFootprint<V>, later: V) -> DiskFootprint<V> {
        let rate = self.flow.angular_velocity(spot.r);
        let carried = rate * (later + self.time);
        // Plunging gas turns as one and never blurs, so its angle must keep its digits at any time.
        let plunging =
            rate * later + math::principal_angle(self.flow.angular_velocity(0.0) * self.time);
        let phi = spot.phi - V::select(self.flow.is_circular(spot.r), carried, plunging);
        let shear = self.flow.shear(spot.r) * carried / spot.r;
        let sheared =
            inlined!(|Vector([dr, dphi]): Vector<V, 2>| Vector([dr, shear.mul_add(dr, dphi)]));
        DiskFootprint { phi, axes: [sheared(spot.axes[0]), sheared(spot.axes[1])], ..*spot }
    }

    /// The mean over a spot, which shear may have drawn out along its ring.
    #[inline(always)]
    fn filtered<V: Real>(
        &self,
        spot: &DiskFootprint<V>,
        longest: V,
        live: V::Mask,
    ) -> Vector<V, 4> {
        let scale = Vector::splat(longest, [1.0 / self.outer, 1.0]);
        let axes = align_axes(spot.axes, 1);
        let around = axes[0][1];
        let parts = V::select(
            around.below(MAX_STRAIGHT_SIGMA),
            around.one(),
            (around * (STRATUM_WIDTH / ARC_PART_SIGMA)).ceil(),
        );
        let is_arc = around.below(FULL_CIRCLE_SIGMA);
        let mut light = spot.split_gaussian(axes, parts).mean(
            live & is_arc,
            inlined!(|spot: &DiskFootprint<V>, live| {
                let axes = [spot.axes[0] * scale, spot.axes[1] * scale];
                self.texture
                    .sample(&Footprint::on_plane(spot.r * scale[0], spot.phi, axes, longest), live)
            }),
        );
        when!(live & !is_arc => [light] {
            let deviation = Vector([spot.axes[0][0], spot.axes[1][0]]).length();
            light = self.radial_profile.mean(spot.r * scale[0], deviation * scale[0]);
        });
        light
    }
}
