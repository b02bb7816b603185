//! A beam's way through the clouds: what it can resolve, and how far it may go at a time.

use super::shape::{self, CloudSample};
use crate::geodesic::RaySegment;
use crate::kernel::{Bundle, Real, Vector, inlined};
use crate::matter::disk::wedge::{BoundingWedge, MAX_HEIGHT};

/// The weather is filtered over this many of a beam's standard deviations. At the camera none is under this part of the
/// clearing, or there would be no end of steps.
const FILTER_SCALE: f64 = 1.15;
const MIN_BEAM_WIDTH: f64 = 0.012;
/// Gas at the plane lies in sheets of about this part of the thickness.
const LAYER_THICKNESS: f64 = 0.7;

/// A beam's edge is this many standard deviations from its middle. It is followed at most this part of the way to
/// the wedge's top.
const BEAM_EDGE_SIGMAS: f64 = 2.5;
const MAX_LIFT: f64 = 0.4;

/// A step in a cloud has at most: this many of a beam's standard deviations; this optical depth; and this part of the way
/// from the camera, however small the picture is.
const STEP_SIGMAS: f64 = 3.6;
const MAX_STEP_OPTICAL_DEPTH: f64 = 0.25;
const MAX_STEP_OVER_DISTANCE: f64 = 0.008;
/// At the camera it has this many of the narrowest beam's.
const STEP_AT_CAMERA: f64 = 1.2;
/// Each of those grows as the beam is hidden, by up to this many times itself.
const OCCLUDED_STEP_GROWTH: f64 = 2.0;
/// Nor does it cross much of the shore: it climbs at most this many thicknesses for each unit of the shore's reach, as if
/// the clouds' sides had this slope.
const EDGE_STEP: f64 = 0.48;
const CLOUD_SIDE_SLOPE: f64 = 0.3;
/// Away from a cloud, a stride grows as the square of the gap, as the size of the eddies that could fill it does. It may
/// be this long in ln r, or in φ, and this many thicknesses high, for each unit of that. From this gap on it grows more
/// slowly. With longer ones, specks of what is behind a cloud show through it.
const SKIP_RADIAL: f64 = 0.009;
const SKIP_AZIMUTHAL: f64 = 0.02;
const SKIP_VERTICAL: f64 = 0.5;
const SKIP_KNEE: f64 = 1.0;
/// A piece of this many steps that finds this optical depth in a thickness is tried again, at this part of its length.
const REJECT_STEPS: f64 = 2.5;
const REJECT_EXTINCTION: f64 = 1.0;
const RETRY_FRACTION: f64 = 0.4;

/// Clouds thin out within this many thicknesses of the camera, and at most this part of r. In a dense one it would
/// otherwise see only the speck that it is in, which is another in each frame of a film.
const NEAR_FADE_RADIUS: f64 = 1.5;
const MAX_NEAR_FADE_RADIUS: f64 = 0.04;
/// At the clearing's edge their optical depth is at most this in one of its radii, and it grows as the sixth power.
const NEAR_FADE_OPTICAL_DEPTH: f64 = 8.0;

/// Lengths are in parts of r.
pub struct MarchState<V> {
    /// Its footprint, as a [parcel](crate::matter::disk::gas::turbulence::SamplePoint) has it.
    pub covariance: Vector<V>,
    /// The cosθ of the part of it that is still clear, and the heights that it spans, in thicknesses.
    pub cos_theta: V,
    pub min_height: V,
    pub max_height: V,
    /// The cosine of its angle to the center, and the sine of that to the plane.
    pub cos_inward: V,
    sin_elevation: V,
    /// The length that it goes in a unit of Mino time, and in one step.
    speed: V,
    step: V,
    /// The optical depth that a step may have.
    max_optical_depth: V,
    thickness: V,
    /// The greatest density that it can meet, so near the camera.
    max_extinction: V,
    smooth_step_size: V,
    volume_blend: f64,
    step_scale: f64,
}

impl<V: Real> MarchState<V> {
    /// `pace` is the one that smooth gas would allow.
    #[inline(always)]
    pub fn new(
        wedge: &BoundingWedge,
        piece: &RaySegment<V>,
        [r, thickness]: [V; 2],
        pace: V,
        volume_blend: f64,
    ) -> Self {
        let (track, u) = (wedge.beam_footprint(piece, r, thickness), r.recip());
        let clearing = (thickness * NEAR_FADE_RADIUS).at_most(MAX_NEAR_FADE_RADIUS);
        let away = (track.camera_distance * u / clearing).at_most(30.0);
        let narrowest = clearing * MIN_BEAM_WIDTH / (away.square().square() + 1.0);
        let least = narrowest.square();
        let moments = inlined!(|[a, b]: [Vector<V>; 2]| {
            let moment =
                inlined!(|i: usize, j: usize| a[i].mul_add(a[j], b[i] * b[j]) * u.square());
            Vector([moment(0, 0) + moment(2, 2) + least, moment(0, 1), moment(1, 1) + least])
        });
        let speed = Vector([piece.du * r, piece.sweep_rate]).length();
        let sin_elevation = piece.d_cos_theta.abs() / speed;
        // A sheet that is thinner than the beam, or that the beam meets steeply, is seen over its whole shadow.
        let upright = (track.cross_section[0][2].square() + track.cross_section[1][2].square())
            * u.square()
            + least;
        let unresolved =
            upright / (upright + (thickness * LAYER_THICKNESS + piece.cos_theta.abs()).square());
        let section = moments(track.cross_section);
        let blur = section.mix(
            moments(track.projected),
            (sin_elevation * 2.0).at_most(1.0).square().square().max(unresolved),
        );

        let beam = ((section[0] + section[2]) * 0.5).sqrt();
        let reach = (upright.sqrt() * BEAM_EDGE_SIGMAS)
            .min((thickness * MAX_HEIGHT - piece.cos_theta.abs()) * (MAX_LIFT * volume_blend));
        let cos_theta = piece.cos_theta
            + unoccluded_offset(piece.transmittance)
                * reach
                * shape::smooth_sign(piece.cos_theta / thickness);
        let hurry = (-piece.transmittance + 1.0).square() * OCCLUDED_STEP_GROWTH + 1.0;
        let step_scale = wedge.step_scale();
        let step = (beam * STEP_SIGMAS).min(
            track.camera_distance * u * (MAX_STEP_OVER_DISTANCE * step_scale)
                + narrowest * STEP_AT_CAMERA,
        ) * hurry;
        let (middle, rise) = (
            cos_theta.abs() / thickness,
            sin_elevation * (piece.length * speed).min(step) / thickness,
        );
        Self {
            covariance: blur * u.splat((1.0 + (FILTER_SCALE - 1.0) * volume_blend).powi(2)),
            cos_theta,
            min_height: (middle - rise.at_least(0.02) * 0.5).at_least(0.0),
            max_height: middle + rise.at_least(0.02) * 0.5,
            cos_inward: piece.du * r / speed,
            sin_elevation,
            speed,
            step,
            max_optical_depth: hurry * (MAX_STEP_OPTICAL_DEPTH * step_scale),
            thickness,
            max_extinction: (away.square() * away).square() * thickness / clearing
                * NEAR_FADE_OPTICAL_DEPTH
                + 1e-20,
            smooth_step_size: pace,
            volume_blend,
            step_scale,
        }
    }

    /// What is left of a density, so near the camera.
    #[inline(always)]
    pub fn near_faded(&self, density: V) -> V {
        density * self.max_extinction / (density + self.max_extinction)
    }

    /// Blurs it over an angle by which the gas passes it while the shutter is open.
    #[inline(always)]
    pub fn add_motion_blur(&mut self, angle: V) {
        self.covariance[2] = self.covariance[2] + angle.square() * (1.0 / 12.0);
    }

    /// The Mino time that the next piece may take, and that which this one must give back. A stride vouches only for
    /// the way to its middle. If that is in a cloud it vouches for nothing, and a shorter one is tried.
    #[inline(always)]
    pub fn next_step(&self, cloud: &CloudSample<V>, length: V) -> [V; 2] {
        // Without solidity a level way counts for nothing, and needs no short steps.
        let slant = self.volume_blend.sqrt().max(1e-3);
        let step = (self.thickness * cloud.edge_width * (EDGE_STEP * self.step_scale)
            / (self.sin_elevation + CLOUD_SIDE_SLOPE * slant))
            .min(self.step * (1.0 / slant));
        let density = self.near_faded(cloud.extinction) * self.volume_blend;
        let step = step.min(self.thickness * self.max_optical_depth / (density + 1e-9));
        let across = self.cos_inward.abs() * (1.0 / SKIP_RADIAL - 1.0 / SKIP_AZIMUTHAL)
            + 1.0 / SKIP_AZIMUTHAL;
        let rate = self.sin_elevation / (self.thickness * SKIP_VERTICAL) + across;
        let stride =
            cloud.empty_margin.square() / (rate * (cloud.empty_margin * (1.0 / SKIP_KNEE) + 1.0));
        let [step, stride] = [step, stride.max(step)]
            .map_each(inlined!(|span: V| (span / self.speed).min(self.smooth_step_size)));
        let onward = [
            stride + (stride - step) * self.volume_blend,
            (length - step).at_least(0.0) * (0.5 * self.volume_blend),
        ];
        if self.volume_blend < 1.0 {
            return onward;
        }
        let has_plunged =
            (step * REJECT_STEPS).lt(length) & cloud.extinction.above(REJECT_EXTINCTION);
        [(length * RETRY_FRACTION).max(step), length].if_else(has_plunged, onward)
    }
}

/// A cloud hides the lower part of a beam first, so what is still `clear` passes ever higher, from −1 at its lower
/// edge to 1 at its upper. To follow that gives each crest the coverage that many rays would find. The curve is about
/// that of a pixel's tent.
#[inline(always)]
fn unoccluded_offset<V: Real>(clear: V) -> V {
    let hidden = clear * -2.0 + 1.0;
    hidden * (hidden.square().square() * 0.45 + 0.55)
}
