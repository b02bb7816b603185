//! Ray marching through the clouds: the filter width of the noise, adaptive step sizes and empty-space skipping.
//!
//! - The noise is filtered over the beam's *footprint*, its Gaussian extent, which sets its level of detail.
//! - In a cloud, a *step* is limited by the beam's width, by its optical depth and by the cloud's soft edge.
//! - Outside, a *skip* grows with how far the implicit field is below 0. One that lands in a cloud is rejected.
//! - One ray antialiases a cloud's silhouette: as the beam is occluded from below, its samples move up into the part
//!   that is still unoccluded.
//! - Clouds fade out near the camera (the *near fade*), so that it can see from inside them.
//!
//! A *beam* is the cone of rays that one traced ray stands for, and a *segment* is the part of that ray which one
//! sample covers. Clouds are where the *implicit field*, a mean plus noise, is above 0, and they lie within a
//! *bounding wedge* about the midplane. As they flatten they tend to the *thin disk*, a surface.
//!
//! A *thickness* is the disk's local scale height. Other lengths are in units of r, unless they are in Mino time, which
//! is the parameter along a ray. u is 1/r, and a segment's `du`, `d_cos_theta` and `sweep_rate` (of its angle about the
//! hole) are rates in Mino time. Its `transmittance` is that back to the camera. The rules are our own, and their
//! numbers are chosen by eye. This runs in a [compute kernel](crate::kernel), where `V` is one float per SIMD lane.
//! `inlined!` inlines a closure.

use super::shape::{self, CloudSample};
use crate::geodesic::RaySegment;
use crate::kernel::{Bundle as _, Real, Vector, inlined};
use crate::matter::disk::wedge::{BoundingWedge, MAX_HEIGHT};

/// The noise is filtered over this many of the beam's standard deviations.
const FILTER_SCALE: f64 = 1.15;
/// The least standard deviation of a beam at the camera, as a fraction of the near-fade radius. With no such floor, the
/// steps there would shrink without end.
const MIN_BEAM_WIDTH: f64 = 0.012;
/// Gas at the midplane forms layers that are about this many thicknesses deep.
const LAYER_THICKNESS: f64 = 0.7;

/// A beam's edge is this many standard deviations from its center.
const BEAM_EDGE_SIGMAS: f64 = 2.5;
/// A sample is moved up by at most this fraction of the way to the top of the bounding wedge.
const MAX_LIFT: f64 = 0.4;

/// The longest step in a cloud, in standard deviations of the beam.
const STEP_SIGMAS: f64 = 3.6;
/// The greatest optical depth of a step.
const MAX_STEP_OPTICAL_DEPTH: f64 = 0.25;
/// The longest step in a cloud, as a fraction of the distance from the camera. It limits the steps of a small image.
const MAX_STEP_OVER_DISTANCE: f64 = 0.008;
/// What is added to [`MAX_STEP_OVER_DISTANCE`]'s limit at the camera, in least standard deviations of a beam.
const STEP_AT_CAMERA: f64 = 1.2;
/// The limits on a step's length and optical depth grow as the beam is occluded, by up to this many times themselves.
const OCCLUDED_STEP_GROWTH: f64 = 2.0;
/// A step must not cross much of a cloud's soft edge. It climbs at most this many thicknesses per unit of edge width.
const EDGE_STEP: f64 = 0.48;
/// The slope that the clouds' sides are taken to have, so that a horizontal step climbs the edge too.
const CLOUD_SIDE_SLOPE: f64 = 0.3;
/// The length of a skip in ln r, per unit of the [empty margin](CloudSample::empty_margin) squared: the standard
/// deviations by which the noise falls short of making gas. The size of the eddies that could fill the margin grows as
/// that square. With longer skips, specks of the background show through clouds.
const SKIP_RADIAL: f64 = 0.009;
/// The length of a skip in φ, per unit of the empty margin squared.
const SKIP_AZIMUTHAL: f64 = 0.02;
/// The height of a skip in thicknesses, per unit of the empty margin squared.
const SKIP_VERTICAL: f64 = 0.5;
/// The empty margin beyond which a skip grows only linearly.
const SKIP_KNEE: f64 = 1.0;
/// A segment is rejected if it is longer than this many steps, and finds over [`REJECT_EXTINCTION`].
const REJECT_STEPS: f64 = 2.5;
/// The extinction, as optical depth per thickness, over which a long segment is rejected.
const REJECT_EXTINCTION: f64 = 1.0;
/// A rejected segment is tried again at this fraction of its length.
const RETRY_FRACTION: f64 = 0.4;

/// Clouds fade out within this many thicknesses of the camera. Inside a dense cloud the camera would otherwise see only
/// the speck that it is in, which would flicker from frame to frame.
const NEAR_FADE_RADIUS: f64 = 1.5;
/// The greatest near-fade radius, in units of r.
const MAX_NEAR_FADE_RADIUS: f64 = 0.04;
/// The limit on extinction at the near-fade radius, as optical depth per that radius. The limit grows as the sixth
/// power of the distance from the camera.
const NEAR_FADE_OPTICAL_DEPTH: f64 = 8.0;

/// The beam's geometry at one segment, and the limits on its steps that do not depend on the noise.
pub struct MarchState<V> {
    /// The footprint's second moments: var(ln r) + var(cosθ), cov(ln r, φ) and var(φ).
    pub covariance: Vector<V>,
    /// The cosθ at which the noise is sampled: that of the beam's unoccluded part.
    pub cos_theta: V,
    /// The least height that one step spans, in thicknesses from the midplane.
    pub min_height: V,
    /// The greatest height that one step spans.
    pub max_height: V,
    /// The cosine of the angle between the ray, traced from the camera, and the direction to the hole.
    pub cos_inward: V,
    /// The sine of the ray's angle to the horizontal, with no sign.
    sin_elevation: V,
    /// The ray's length, in units of r, per unit of Mino time.
    speed: V,
    /// The step that the beam's width and its distance from the camera allow.
    step: V,
    /// The greatest optical depth of a step.
    max_optical_depth: V,
    /// The disk's local scale height over r.
    thickness: V,
    /// The near fade's limit on extinction.
    max_extinction: V,
    /// The step in Mino time that smooth gas would allow, which no step or skip exceeds.
    smooth_step_size: V,
    /// How far the disk acts as a true volume, from 0 for the thin disk's limit to 1.
    volume_blend: f64,
    /// A factor on step sizes, which is over 1 in a quick render. See [`BoundingWedge::step_scale`].
    step_scale: f64,
}

impl<V: Real> MarchState<V> {
    /// The state at a segment whose midpoint has the radius `r` and the local `thickness`.
    #[inline(always)]
    pub fn new(
        wedge: &BoundingWedge,
        segment: &RaySegment<V>,
        [r, thickness]: [V; 2],
        smooth_step_size: V,
        volume_blend: f64,
    ) -> Self {
        let (footprint, u) = (wedge.beam_footprint(segment, r, thickness), r.recip());
        let fade_radius = (thickness * NEAR_FADE_RADIUS).at_most(MAX_NEAR_FADE_RADIUS);
        // The distance from the camera in near-fade radii. The floor on the beam's width falls off with it.
        let fade_distance = (footprint.camera_distance * u / fade_radius).at_most(30.0);
        let min_sigma = fade_radius * MIN_BEAM_WIDTH / (fade_distance.square().square() + 1.0);
        let min_variance = min_sigma.square();
        // A footprint's axes are one standard deviation each, in hole masses, with radial, azimuthal and vertical
        // components.
        let covariance_of = inlined!(|[a, b]: [Vector<V>; 2]| {
            let moment =
                inlined!(|i: usize, j: usize| a[i].mul_add(a[j], b[i] * b[j]) * u.square());
            Vector([
                moment(0, 0) + moment(2, 2) + min_variance,
                moment(0, 1),
                moment(1, 1) + min_variance,
            ])
        });
        let speed = Vector([segment.du * r, segment.sweep_rate]).length();
        let sin_elevation = segment.d_cos_theta.abs() / speed;
        // A layer of gas that is thinner than the beam, or that the beam meets steeply, is seen over the beam's whole
        // projection on it. Otherwise the beam's cross section is the filter.
        let vertical_variance = (footprint.cross_section[0][2].square()
            + footprint.cross_section[1][2].square())
            * u.square()
            + min_variance;
        let unresolved = vertical_variance
            / (vertical_variance
                + (thickness * LAYER_THICKNESS + segment.cos_theta.abs()).square());
        let cross_section = covariance_of(footprint.cross_section);
        let covariance = cross_section.mix(
            covariance_of(footprint.projected),
            (sin_elevation * 2.0).at_most(1.0).square().square().max(unresolved),
        );

        let beam_sigma = ((cross_section[0] + cross_section[2]) * 0.5).sqrt();
        // The wedge's top is at `MAX_HEIGHT` thicknesses. `smooth_sign` points away from the midplane.
        let max_lift = (vertical_variance.sqrt() * BEAM_EDGE_SIGMAS)
            .min((thickness * MAX_HEIGHT - segment.cos_theta.abs()) * (MAX_LIFT * volume_blend));
        let cos_theta = segment.cos_theta
            + unoccluded_offset(segment.transmittance)
                * max_lift
                * shape::smooth_sign(segment.cos_theta / thickness);
        let occlusion_scale = (-segment.transmittance + 1.0).square() * OCCLUDED_STEP_GROWTH + 1.0;
        let step_scale = wedge.step_scale();
        let step = (beam_sigma * STEP_SIGMAS).min(
            footprint.camera_distance * u * (MAX_STEP_OVER_DISTANCE * step_scale)
                + min_sigma * STEP_AT_CAMERA,
        ) * occlusion_scale;
        let mid_height = cos_theta.abs() / thickness;
        let rise = sin_elevation * (segment.length * speed).min(step) / thickness;
        // Extinction is a difference of optical depths over this span of height, which must not vanish.
        let half_span = rise.at_least(0.02) * 0.5;
        Self {
            covariance: covariance * u.splat((1.0 + (FILTER_SCALE - 1.0) * volume_blend).powi(2)),
            cos_theta,
            min_height: (mid_height - half_span).at_least(0.0),
            max_height: mid_height + half_span,
            cos_inward: segment.du * r / speed,
            sin_elevation,
            speed,
            step,
            max_optical_depth: occlusion_scale * (MAX_STEP_OPTICAL_DEPTH * step_scale),
            thickness,
            max_extinction: (fade_distance.square() * fade_distance).square() * thickness
                / fade_radius
                * NEAR_FADE_OPTICAL_DEPTH
                + 1e-20,
            smooth_step_size,
            volume_blend,
            step_scale,
        }
    }

    /// Applies the near fade to an extinction, as a soft minimum with the limit here.
    #[inline(always)]
    pub fn near_faded(&self, extinction: V) -> V {
        extinction * self.max_extinction / (extinction + self.max_extinction)
    }

    /// Widens the footprint by the `angle`, in radians, through which the gas moves past it over the shutter interval.
    #[inline(always)]
    pub fn add_motion_blur(&mut self, angle: V) {
        // A box of width 1 has a variance of 1/12.
        self.covariance[2] = self.covariance[2] + angle.square() * (1.0 / 12.0);
    }

    /// Returns the size of the next step, and how much of this segment's `length` is rejected, both in Mino time.
    /// `cloud.edge_width` is the half-width of the soft edge, in units of the field.
    ///
    /// A long segment is sampled at its midpoint, so only its first half is known to be empty, and the rest is marched
    /// again. If the midpoint is in a dense cloud, nothing is known, so the whole segment is rejected and a shorter one
    /// is tried.
    #[inline(always)]
    pub fn next_step(&self, cloud: &CloudSample<V>, length: V) -> [V; 2] {
        // In the thin disk's limit a horizontal path adds no optical depth, and needs no short steps.
        let slant = self.volume_blend.sqrt().max(1e-3);
        let step = (self.thickness * cloud.edge_width * (EDGE_STEP * self.step_scale)
            / (self.sin_elevation + CLOUD_SIDE_SLOPE * slant))
            .min(self.step * (1.0 / slant));
        let extinction = self.near_faded(cloud.extinction) * self.volume_blend;
        let step = step.min(self.thickness * self.max_optical_depth / (extinction + 1e-9));
        let horizontal_rate = self.cos_inward.abs() * (1.0 / SKIP_RADIAL - 1.0 / SKIP_AZIMUTHAL)
            + 1.0 / SKIP_AZIMUTHAL;
        let skip_rate = self.sin_elevation / (self.thickness * SKIP_VERTICAL) + horizontal_rate;
        let skip = cloud.empty_margin.square()
            / (skip_rate * (cloud.empty_margin * (1.0 / SKIP_KNEE) + 1.0));
        let [step, skip] = [step, skip.max(step)]
            .map_each(inlined!(|span: V| (span / self.speed).min(self.smooth_step_size)));
        // Only half of a segment's excess over one step is kept, so the next one's excess is doubled.
        let accepted = [
            skip + (skip - step) * self.volume_blend,
            (length - step).at_least(0.0) * (0.5 * self.volume_blend),
        ];
        if self.volume_blend < 1.0 {
            return accepted;
        }
        let is_rejected =
            (step * REJECT_STEPS).lt(length) & cloud.extinction.above(REJECT_EXTINCTION);
        [(length * RETRY_FRACTION).max(step), length].if_else(is_rejected, accepted)
    }
}

/// The height of a beam's unoccluded part, from −1 at the beam's lower edge to 1 at its upper, given its transmittance.
///
/// A cloud occludes the bottom of a beam first. Sampling at this height gives each silhouette the coverage that many
/// rays would find. The curve approximates the quantile function of a pixel's tent filter.
#[inline(always)]
fn unoccluded_offset<V: Real>(transmittance: V) -> V {
    let signed_opacity = transmittance * -2.0 + 1.0;
    signed_opacity * (signed_opacity.square().square() * 0.45 + 0.55)
}
