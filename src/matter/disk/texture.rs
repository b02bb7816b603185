//! An image on the disk, advected by the orbiting gas: each radius turns at its own Keplerian rate, so the image winds
//! up.
//!
//! A lookup maps its *footprint*, a Gaussian filter with two axes in (r, φ), back to the image at time 0. Differential
//! rotation shears the footprint into an arc, which is filtered as one ellipse, as a row of ellipses (*strata*), or as
//! a whole circle, by its length. A footprint's `time` is that of emission, less the frame's. M is the hole's mass, the
//! unit of length and time. This runs in a [compute kernel](crate::kernel): `V` is one float per SIMD lane, and `live`
//! masks the lanes in use. `when!` is a masked `if`, and `inlined!` inlines a closure.

use std::sync::Arc;

use super::Disk;
use super::footprint::{DiskFootprint, STRATUM_WIDTH, align_axes};
use crate::kernel::{Bundle as _, Real, Vector, inlined, math, when};
use crate::kerr::{BlackHole, GasFlow};
use crate::texture::{Footprint, RadialProfile, Texture};

/// A footprint whose standard deviation in φ is under this many radians is filtered as one straight ellipse.
const MAX_STRAIGHT_SIGMA: f64 = 0.08;
/// A footprint whose standard deviation in φ is over this many radians takes the mean of its whole circle.
const FULL_CIRCLE_SIGMA: f64 = 2.0;
/// An arc between those limits is split into straight ellipses with at most this standard deviation in φ.
const ARC_PART_SIGMA: f64 = 0.7 * MAX_STRAIGHT_SIGMA;

/// The disk's image at one frame's time.
pub struct AdvectedTexture {
    texture: Arc<Texture>,
    /// The image's mean around each circle about its center.
    radial_profile: Arc<RadialProfile>,
    /// The gas's orbital motion.
    flow: GasFlow,
    /// The disk's outer radius, whose circle touches the image's sides.
    outer: f64,
    /// The frame's time in M, reduced modulo any period.
    time: f64,
    /// The time in M after which the pattern must repeat, if the image turns and the scene gives one.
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

    /// Half the width of a texel on the disk, in M.
    pub fn half_texel(&self) -> f64 {
        self.outer / self.texture.size().width as f64
    }

    /// The premultiplied RGBA of the advected image over a footprint, before any frequency shift. `max_anisotropy` is
    /// the most texels that one standard deviation may span.
    #[inline(always)]
    pub fn texel<V: Real>(
        &self,
        footprint: &DiskFootprint<V>,
        max_anisotropy: V,
        live: V::Mask,
    ) -> Vector<V, 4> {
        // A wound-up image never repeats. To loop, it is cross-faded over each period into a copy that is one period
        // earlier, and so is unwinding toward the image at time 0.
        let (mut time, mut fade) = (footprint.time, footprint.time.zero());
        if let Some(period) = self.period {
            let periods = (time + self.time) * (1.0 / period);
            (time, fade) = (time - periods.floor() * period, periods - periods.floor());
        }
        let mut rgba = Vector::filled(fade.zero());
        for lag in [0.0].into_iter().chain(self.period) {
            let weight = if lag == 0.0 { -fade + 1.0 } else { fade };
            rgba = rgba.add_scaled(
                self.filtered(&self.advected(footprint, time - lag), max_anisotropy, live),
                weight,
            );
        }
        rgba
    }

    /// Maps a footprint from the disk to the image, undoing the rotation from time 0 to `time_offset` after the frame's
    /// time.
    #[inline(always)]
    fn advected<V: Real>(&self, footprint: &DiskFootprint<V>, time_offset: V) -> DiskFootprint<V> {
        let omega = self.flow.angular_velocity(footprint.r);
        let orbiting_angle = omega * (time_offset + self.time);
        // Gas inside the innermost stable circular orbit rotates rigidly and is never blurred by shear. Its angle must
        // stay precise at any time, so the large part is reduced to one turn in `f64`. Its rate is the same at any such
        // radius, even 0.
        let plunging_angle = omega * time_offset
            + math::principal_angle(self.flow.angular_velocity(0.0) * self.time);
        let phi = footprint.phi
            - V::select(self.flow.is_circular(footprint.r), orbiting_angle, plunging_angle);
        // `flow.shear` is −d ln Ω/d ln r, so this is the change of the image's φ per unit of r.
        let shear = self.flow.shear(footprint.r) * orbiting_angle / footprint.r;
        let sheared =
            inlined!(|Vector([dr, dphi]): Vector<V, 2>| Vector([dr, shear.mul_add(dr, dphi)]));
        DiskFootprint {
            phi,
            axes: [sheared(footprint.axes[0]), sheared(footprint.axes[1])],
            ..*footprint
        }
    }

    /// The mean of the image over a footprint in the image's own (r, φ), which shear may have stretched into an arc.
    #[inline(always)]
    fn filtered<V: Real>(
        &self,
        footprint: &DiskFootprint<V>,
        max_anisotropy: V,
        live: V::Mask,
    ) -> Vector<V, 4> {
        let to_image = Vector::splat(max_anisotropy, [1.0 / self.outer, 1.0]);
        // Only the first of these axes changes φ. One of n strata is `STRATUM_WIDTH`/n times as wide as the whole.
        // `on_plane` takes polar coordinates in which a radius of 1 touches the image's sides.
        let phi_coordinate = 1;
        let axes = align_axes(footprint.axes, phi_coordinate);
        let sigma_phi = axes[0][1];
        let strata = V::select(
            sigma_phi.below(MAX_STRAIGHT_SIGMA),
            sigma_phi.one(),
            (sigma_phi * (STRATUM_WIDTH / ARC_PART_SIGMA)).ceil(),
        );
        let is_arc = sigma_phi.below(FULL_CIRCLE_SIGMA);
        let mut rgba = footprint.split_gaussian(axes, strata).mean(
            live & is_arc,
            inlined!(|footprint: &DiskFootprint<V>, live| {
                let axes = [footprint.axes[0] * to_image, footprint.axes[1] * to_image];
                self.texture.sample(
                    &Footprint::on_plane(
                        footprint.r * to_image[0],
                        footprint.phi,
                        axes,
                        max_anisotropy,
                    ),
                    live,
                )
            }),
        );
        when!(live & !is_arc => [rgba] {
            let sigma_r = Vector([footprint.axes[0][0], footprint.axes[1][0]]).length();
            rgba = self.radial_profile.mean(footprint.r * to_image[0], sigma_r * to_image[0]);
        });
        rgba
    }
}
