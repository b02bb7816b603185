//! The setting `disk.thickness` for turbulent gas: a participating medium of procedural clouds, for the ray marcher.
//!
//! For each ray segment, `march` finds the *footprint* (Gaussian extent) of the *beam*, the cone that one ray stands
//! for, and the next step, `shape` turns filtered noise into extinction, `lighting` finds the shadows, and the [gas's
//! shader](GasShader) gives the radiance. Heights are in *thicknesses*: the disk's local scale heights.
//!
//! The *thin disk* is the same gas as a flat surface, and a vertical column has its optical depth. Every effect that
//! only a volume has, such as shadows, haze and slanting paths, is weighted by the *volume blend*, which goes to 0 with
//! the thickness. So the thin disk is the limit of the clouds. The numbers are chosen by eye.
//!
//! Lengths along a ray are in Mino time (the ray's parameter), u is 1/r, and g is the frequency shift, observed over
//! emitted. This runs in a [compute kernel](crate::kernel): `V` is one float per SIMD lane, and `live` masks the lanes
//! in use. `when!` is a masked `if`, and `inlined!` inlines a closure.

mod lighting;
mod march;
mod shape;

use super::Disk;
use super::gas::shader::{DustOffset, GasShader, VolumeTerms};
use super::gas::turbulence::{SamplePoint, TurbulenceSample};
use super::wedge::{BoundingWedge, MAX_HEIGHT};
use crate::geodesic::RaySegment;
use crate::kernel::math::{self, smoothstep};
use crate::kernel::{Bundle as _, Real, inlined, when};
use crate::matter::{Medium, MediumSample, Radiance, ShadingContext};
use lighting::CloudLighting;
use march::MarchState;
use shape::{CloudPoint, CloudShape};

/// Up to this thickness the disk has no visible relief, and is not rendered as clouds.
pub const MIN_CLOUD_THICKNESS: f64 = 0.001;
/// From this thickness on, the volume blend is 1.
const FULL_VOLUME_THICKNESS: f64 = 0.005;
/// The rise of the gas's dustiness (a noisy field that makes dust where it is above 0) per thickness of height, in
/// standard deviations of its noise.
const DUST_PER_HEIGHT: f64 = 2.0;
/// The height at which the disk's interior is as dusty as the thin disk.
const DUST_HEIGHT: f64 = 1.5;
/// The height that a cloud's visible surface gains when all its relief is filtered into fog.
const FOG_HEIGHT: f64 = 0.1;
/// The variance of the visible surface's height, when all its relief is filtered away.
const HEIGHT_VARIANCE: f64 = 0.4;
/// How much cooler the gas is when all its relief is filtered away, in standard deviations of the temperature noise.
/// This stands for the cool peaks that would hide the hot valleys.
const UNRESOLVED_COOLING: f64 = 0.12;
/// Radiance is also scaled by the disk's opacity to this power. A slanting ray meets so much gas that the disk would
/// otherwise hardly dim as it fades out.
const OPACITY_EXPONENT: f64 = 0.4;
/// The optical depth per thickness of the haze that surrounds the clouds.
const HAZE_EXTINCTION: f64 = 0.006;
/// The light that the haze scatters, relative to the dust.
const HAZE_BRIGHTNESS: f64 = 5.0;
/// Extinction grows as a beam's transmittance falls, and is doubled at this transmittance. That ends rays early with no
/// visible threshold.
const TERMINATION_TRANSMITTANCE: f64 = 0.035;

/// The clouds, for one frame.
pub struct Clouds {
    /// The region about the midplane that holds the clouds, up to [`MAX_HEIGHT`] thicknesses.
    wedge: BoundingWedge,
    shape: CloudShape,
    lighting: CloudLighting,
    shader: GasShader,
    /// The weight of the effects that only a volume has, from 0 to 1.
    volume_blend: f64,
    /// The factor on emitted and scattered radiance.
    brightness: f64,
    /// The disk's [opacity](Disk::opacity).
    opacity: f64,
    /// The camera's azimuth, in radians.
    azimuth: f64,
    /// The changes of the camera's azimuth and of the time over the shutter interval, or `None` without motion blur.
    shutter_motion: Option<[f64; 2]>,
}

impl Clouds {
    pub fn new(wedge: BoundingWedge, disk: &Disk, context: &ShadingContext) -> Self {
        let volume_blend = smoothstep(
            (wedge.thickness - MIN_CLOUD_THICKNESS) / (FULL_VOLUME_THICKNESS - MIN_CLOUD_THICKNESS),
        );
        let shape = CloudShape::new(disk, context, wedge.thickness, volume_blend);
        Self {
            lighting: CloudLighting::new(&shape, wedge.thickness),
            wedge,
            shape,
            shader: GasShader::new(disk, context, volume_blend),
            volume_blend,
            brightness: disk.brightness * disk.opacity.powf(OPACITY_EXPONENT * volume_blend),
            opacity: disk.opacity,
            azimuth: (context.view.azimuth.0 % 360.0).to_radians(),
            shutter_motion: context.shutter_motion,
        }
    }

    /// The extra dustiness of a point for its height. Relief (peaks and valleys) that the footprint filters away leaves
    /// a fog that stands higher than the clouds did, and the heights within it are known only by their variance.
    #[inline(always)]
    fn dust_offset<V: Real>(
        &self,
        at: &CloudPoint<V>,
        noise: &TurbulenceSample<V>,
    ) -> DustOffset<V> {
        // `relative_mean` is the mean density field over that of the disk's interior. The variance of the density noise
        // that was filtered away, `noise.unresolved_density_variance`, runs from 0 to 1.
        let reference_height = at.relative_mean.at_least(0.0) * DUST_HEIGHT
            + noise.unresolved_density_variance * FOG_HEIGHT;
        let per_height = DUST_PER_HEIGHT * self.volume_blend;
        DustOffset {
            mean: (at.height - reference_height) * per_height,
            variance: noise.unresolved_density_variance
                * (HEIGHT_VARIANCE * per_height * per_height),
        }
    }

    /// Samples a segment that is inside the bounding wedge, given the `sample` that it would have if it were empty.
    #[inline(always)]
    fn sample_inside<V: Real>(
        &self,
        segment: &RaySegment<V>,
        [r, ln_r]: [V; 2],
        sample: MediumSample<V>,
        live: V::Mask,
    ) -> MediumSample<V> {
        let thickness = self.shape.thickness(ln_r);
        let mut march = MarchState::new(
            &self.wedge,
            segment,
            [r, thickness],
            sample.step_size,
            self.volume_blend,
        );
        if let Some([camera_turn, duration]) = self.shutter_motion {
            march.add_motion_blur(self.wedge.flow.angular_velocity(r) * -duration + camera_turn);
        }
        let phi = segment.azimuth() + self.azimuth;
        let at = self.shape.locate(SamplePoint {
            ln_r,
            phi,
            cos_theta: march.cos_theta,
            time: -segment.delay(), // The light left this long before the frame's time.
            covariance: march.covariance,
        });
        let coarse = self.lighting.coarse_octaves(&self.shape, &at, march.min_height, live);
        let mut noise = self.lighting.all_octaves(&self.shape, coarse, &at, march.min_height, live);
        noise.temperature = noise.temperature
            - noise.unresolved_density_variance * (UNRESOLVED_COOLING * self.volume_blend);
        let cloud =
            self.shape.sample(&at, &noise, [march.min_height, march.max_height], self.opacity);

        let [step_size, rejected_length] = march.next_step(&cloud, segment.length);
        let g = self.wedge.shift(segment, r.recip());
        let thicknesses_per_length =
            BoundingWedge::path_rate(segment, r, g, self.volume_blend) / thickness;
        let termination_boost =
            segment.transmittance.recip() * (TERMINATION_TRANSMITTANCE * self.volume_blend) + 1.0;
        // A long segment rejects half of its excess over one step, so the cloud counts for at most one step.
        let cloud_depth = march.near_faded(cloud.extinction)
            * thicknesses_per_length
            * (segment.length - rejected_length * 2.0).at_least(0.0)
            * termination_boost;

        let haze_density = smoothstep(at.height * (-1.0 / MAX_HEIGHT) + 1.0)
            * smoothstep(at.relative_mean * 0.5 + 0.5);
        let haze_depth = haze_density
            * thicknesses_per_length
            * (segment.length - rejected_length)
            * (HAZE_EXTINCTION * self.volume_blend * self.opacity);
        let phase = lighting::henyey_greenstein(march.cos_inward);
        let mut color = self.shader.scattered(ln_r, g) * (haze_depth * phase * HAZE_BRIGHTNESS);

        let is_cloudy = live & cloud_depth.above(0.0);
        when!(is_cloudy => [color] {
            let dust_offset = self.dust_offset(&at, &noise);
            let [_reddened, dust] = self.shader.dust_coverage(ln_r, &noise, dust_offset);
            let is_dusty = is_cloudy & dust.above(0.0);
            let illumination =
                self.lighting.illumination(&self.shape, &at, coarse, [cloud.optical_depth_above, phase], is_dusty);
            let illumination = (illumination - 1.0) * self.volume_blend + 1.0;
            let volume_terms = VolumeTerms { dust_offset, illumination };
            color = color.add_scaled(self.shader.radiance(ln_r, &noise, volume_terms, g, is_cloudy), cloud_depth);
        });
        // The `source` is the segment's emission, with its optical depth in `opacity`. `intensity` is for matter that
        // emits at one frequency.
        let source = Radiance {
            color: color * g.splat(self.brightness),
            intensity: g.zero(),
            opacity: cloud_depth + haze_depth,
        };
        MediumSample { source, step_size, rejected_length, ..sample }
    }
}

impl Medium for Clouds {
    #[inline(always)]
    fn sample<V: Real>(&self, segment: &RaySegment<V>, live: V::Mask) -> MediumSample<V> {
        let u = segment.u.at_least(1e-9);
        let (r, ln_r) = (u.recip(), -math::ln(u));
        let thickness = self.shape.thickness(ln_r);
        // The clearance is the least Mino time to the wedge, and negative inside. `flare` is d thickness/d ln r.
        // `no_inline` makes one real call of its closure, to keep the code small.
        let clearance = self.wedge.clearance(segment, u, thickness, self.shape.flare);
        let mut sample =
            MediumSample::empty(self.wedge.step_size(segment, r, thickness), clearance);
        let inside = live & clearance.below(0.0);
        when!(inside => [sample] {
            sample = r.no_inline(inlined!(|| self.sample_inside(segment, [r, ln_r], sample, inside)));
        });
        sample
    }
}
