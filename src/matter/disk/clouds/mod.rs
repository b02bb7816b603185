//! `disk.thickness` for turbulent gas: a volume of clouds.
//!
//! A column's optical depth is the thin disk's. All that only a volume can have, such as shadows, comes in with its
//! *solidity*, which is 0 when it has no thickness. So the thin disk is its limit.

mod lighting;
mod march;
mod shape;

use super::Disk;
use super::gas::shader::{DustOffset, GasShader, VolumeTerms};
use super::gas::turbulence::{SamplePoint, TurbulenceSample};
use super::wedge::{BoundingWedge, MAX_HEIGHT};
use crate::geodesic::RaySegment;
use crate::kernel::math::{self, smoothstep};
use crate::kernel::{Bundle, Real, inlined, when};
use crate::matter::{Medium, MediumSample, Radiance, ShadingContext};
use lighting::CloudLighting;
use march::MarchState;
use shape::{CloudPoint, CloudShape};

/// Gas that is no thicker than the first of these has no tops to be seen. From the second on, the solidity is 1.
pub const MIN_CLOUD_THICKNESS: f64 = 0.001;
const FULL_VOLUME_THICKNESS: f64 = 0.005;
/// The dustiness rises by this much in each thickness of height, and is the thin disk's at this height.
const DUST_PER_HEIGHT: f64 = 2.0;
const DUST_HEIGHT: f64 = 1.5;
/// With all tops filtered away: the height that their fog adds, and the variance of their own, in thicknesses.
const FOG_HEIGHT: f64 = 0.1;
const HEIGHT_VARIANCE: f64 = 0.4;
/// Peaks are cool, and hide the valleys. Where they are filtered away, all the gas is this many standard deviations cooler.
const UNRESOLVED_COOLING: f64 = 0.12;
/// A slanting ray meets so much gas that it would hardly dim as the opacity falls, without this power of that.
const OPACITY_EXPONENT: f64 = 0.4;
/// The optical depth of a haze over one thickness, and how bright it is beside the dust.
const HAZE_EXTINCTION: f64 = 0.006;
const HAZE_BRIGHTNESS: f64 = 5.0;
/// The optical depth grows as less of a beam is clear, and is doubled at this part. So a beam comes to an end, and
/// with no step in the picture.
const TERMINATION_TRANSMITTANCE: f64 = 0.035;

pub struct Clouds {
    wedge: BoundingWedge,
    shape: CloudShape,
    lighting: CloudLighting,
    shader: GasShader,
    volume_blend: f64,
    brightness: f64,
    opacity: f64,
    azimuth: f64,
    shutter_motion: Option<[f64; 2]>,
}

impl Clouds {
    pub fn new(wedge: BoundingWedge, disk: &Disk, stage: &ShadingContext) -> Self {
        let volume_blend = smoothstep(
            (wedge.thickness - MIN_CLOUD_THICKNESS) / (FULL_VOLUME_THICKNESS - MIN_CLOUD_THICKNESS),
        );
        let shape = CloudShape::new(disk, stage, wedge.thickness, volume_blend);
        Self {
            lighting: CloudLighting::new(&shape, wedge.thickness),
            wedge,
            shape,
            shader: GasShader::new(disk, stage, volume_blend),
            volume_blend,
            brightness: disk.brightness * disk.opacity.powf(OPACITY_EXPONENT * volume_blend),
            opacity: disk.opacity,
            azimuth: (stage.view.azimuth.0 % 360.0).to_radians(),
            shutter_motion: stage.shutter_motion,
        }
    }

    /// How much dustier a parcel is for its height. Tops that are filtered away leave a fog that stands higher than they
    /// did, and whose valleys are known only by their variance.
    #[inline(always)]
    fn dust_offset<V: Real>(
        &self,
        here: &CloudPoint<V>,
        weather: &TurbulenceSample<V>,
    ) -> DustOffset<V> {
        let usual = here.relative_mean.at_least(0.0) * DUST_HEIGHT
            + weather.unresolved_density * FOG_HEIGHT;
        let loft = DUST_PER_HEIGHT * self.volume_blend;
        DustOffset {
            mean: (here.height - usual) * loft,
            variance: weather.unresolved_density * (HEIGHT_VARIANCE * loft * loft),
        }
    }

    /// What a piece within the wedge does, given the `sample` of an empty one.
    #[inline(always)]
    fn sample_inside<V: Real>(
        &self,
        piece: &RaySegment<V>,
        [r, ln_r]: [V; 2],
        sample: MediumSample<V>,
        live: V::Mask,
    ) -> MediumSample<V> {
        let thickness = self.shape.thickness(ln_r);
        let mut way = MarchState::new(
            &self.wedge,
            piece,
            [r, thickness],
            sample.step_size,
            self.volume_blend,
        );
        if let Some([turn, time]) = self.shutter_motion {
            way.add_motion_blur(self.wedge.flow.angular_velocity(r) * -time + turn);
        }
        let phi = piece.azimuth() + self.azimuth;
        let here = self.shape.locate(SamplePoint {
            ln_r,
            phi,
            cos_theta: way.cos_theta,
            time: -piece.delay(),
            covariance: way.covariance,
        });
        let coarse = self.lighting.coarse_octaves(&self.shape, &here, way.min_height, live);
        let mut weather =
            self.lighting.all_octaves(&self.shape, coarse, &here, way.min_height, live);
        weather.temperature = weather.temperature
            - weather.unresolved_density * (UNRESOLVED_COOLING * self.volume_blend);
        let cloud =
            self.shape.sample(&here, &weather, [way.min_height, way.max_height], self.opacity);

        let [step_size, rejected_length] = way.next_step(&cloud, piece.length);
        let g = self.wedge.shift(piece, r.recip());
        let per_length = BoundingWedge::path_rate(piece, r, g, self.volume_blend) / thickness;
        let closing =
            piece.transmittance.recip() * (TERMINATION_TRANSMITTANCE * self.volume_blend) + 1.0;
        let depth = way.near_faded(cloud.extinction)
            * per_length
            * (piece.length - rejected_length * 2.0).at_least(0.0)
            * closing;

        let hazy = smoothstep(here.height * (-1.0 / MAX_HEIGHT) + 1.0)
            * smoothstep(here.relative_mean * 0.5 + 0.5);
        let haze = hazy
            * per_length
            * (piece.length - rejected_length)
            * (HAZE_EXTINCTION * self.volume_blend * self.opacity);
        let phase = lighting::henyey_greenstein(way.cos_inward);
        let mut color = self.shader.scattered(ln_r, g) * (haze * phase * HAZE_BRIGHTNESS);

        let is_cloudy = live & depth.above(0.0);
        when!(is_cloudy => [color] {
            let dust_offset = self.dust_offset(&here, &weather);
            let [_, dust] = self.shader.dust_coverage(ln_r, &weather, dust_offset);
            let lit = self.lighting.illumination(&self.shape, &here, coarse, [cloud.optical_depth_above, phase], is_cloudy & dust.above(0.0));
            let around = VolumeTerms { dust_offset, illumination: (lit - 1.0) * self.volume_blend + 1.0 };
            color = color.add_scaled(self.shader.radiance(ln_r, &weather, around, g, is_cloudy), depth);
        });
        let source = Radiance {
            color: color * g.splat(self.brightness),
            intensity: g.zero(),
            opacity: depth + haze,
        };
        MediumSample { source, step_size, rejected_length, ..sample }
    }
}

impl Medium for Clouds {
    #[inline(always)]
    fn sample<V: Real>(&self, piece: &RaySegment<V>, live: V::Mask) -> MediumSample<V> {
        let u = piece.u.at_least(1e-9);
        let (r, ln_r) = (u.recip(), -math::ln(u));
        let thickness = self.shape.thickness(ln_r);
        let clearance = self.wedge.clearance(piece, u, thickness, self.shape.flare);
        let mut sample = MediumSample::empty(self.wedge.step_size(piece, r, thickness), clearance);
        let inside = live & clearance.below(0.0);
        when!(inside => [sample] { sample = r.no_inline(inlined!(|| self.sample_inside(piece, [r, ln_r], sample, inside))) });
        sample
    }
}
