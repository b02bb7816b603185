//! The wedge that bounds a thick disk, and what the ray marcher needs within it: step sizes, the distance to the bound,
//! path lengths and a beam's footprint. The disk's two media, a smooth Gaussian layer and clouds, share it.
//!
//! A disk's *thickness* is its scale height over its radius, so it is a distance in cosθ. A *beam* is the cone of rays
//! that one traced ray stands for, and a *segment* is one marching step of that ray. Lengths along a ray are in Mino
//! time (the ray's parameter), and so are a segment's rates: `du` (u = 1/r), `d_cos_theta`, `sweep_rate` (of its angle
//! about the hole) and `polar_rate` (the amplitude of `d_cos_theta`). This runs in a [compute kernel](crate::kernel),
//! where `V` is one float per SIMD lane.

use crate::geodesic::RaySegment;
use crate::kernel::{Bundle as _, Real, Vector, math};
use crate::kerr::GasFlow;
use crate::matter::{Annulus, RayCone, ShadingContext, Volume};
use crate::raster::PIXEL_FILTER_SIGMA;

/// The wedge ends at |cosθ| = this many thicknesses.
pub const MAX_HEIGHT: f64 = 3.6;
/// The most that one step may span in cosθ, in thicknesses.
const VERTICAL_STEP: f64 = 0.45;
/// The most that one step may span in ln r.
const RADIAL_STEP: f64 = 0.025;
/// The most that one step may sweep about the hole, in radians.
const ANGULAR_STEP: f64 = 0.1;
/// A narrow annulus is crossed in at least this many steps.
const STEPS_ACROSS: f64 = 8.0;

/// The region between two radii that is within [`MAX_HEIGHT`] thicknesses of the equatorial plane.
pub struct BoundingWedge {
    pub edges: Annulus,
    /// The disk's greatest thickness.
    pub thickness: f64,
    /// The gas's orbital motion.
    pub flow: GasFlow,
    /// The model of how wide beams are. Its `width_in_pixels` is that of the finest detail to show.
    ray_cone: RayCone,
    /// The most that one step may span in ln r, for this annulus.
    radial_step: f64,
}

/// A beam's Gaussian extent at a ray segment. Each axis is one standard deviation, in units of the hole's mass M, with
/// radial, azimuthal and vertical components.
pub struct VolumeFootprint<V> {
    /// The axes perpendicular to the ray. The first is in the ray's orbital plane, where lensing has widened the beam,
    /// and the second is normal to that plane.
    pub cross_section: [Vector<V>; 2],
    /// The cross section's axes, projected along the ray onto a horizontal plane.
    pub projected: [Vector<V>; 2],
    /// The approximate distance from the camera, in M.
    pub camera_distance: V,
}

impl BoundingWedge {
    pub fn new(volume: Volume, context: &ShadingContext) -> Self {
        Self {
            edges: volume.extent,
            thickness: volume.thickness,
            flow: GasFlow::new(context.view.hole),
            ray_cone: context.ray_cone,
            radial_step: RADIAL_STEP
                .min((volume.extent.outer / volume.extent.inner).ln() / STEPS_ACROSS)
                .max(1e-4),
        }
    }

    /// A factor on step sizes. It is over 1 in a quick render, whose beams are widened to save time.
    pub fn step_scale(&self) -> f64 {
        self.ray_cone.width_in_pixels.max(1.0).powi(2)
    }

    /// The step size, in Mino time, that resolves smooth gas of this local `thickness`.
    #[inline(always)]
    pub fn step_size<V: Real>(&self, segment: &RaySegment<V>, r: V, thickness: V) -> V {
        let rates = [
            segment.d_cos_theta / (thickness * VERTICAL_STEP),
            segment.du * r * (1.0 / self.radial_step),
            segment.sweep_rate * (1.0 / ANGULAR_STEP),
        ];
        Vector(rates).length().recip()
    }

    /// An estimate of the least Mino time in which the ray could reach the wedge. It is negative inside.
    ///
    /// `thickness` is the local one, and `flare` is its growth per unit of ln r. Each speed of approach has a term from
    /// the ray's sweep about the hole, for a ray at a turning point, whose present speed is 0.
    #[inline(always)]
    pub fn clearance<V: Real>(&self, segment: &RaySegment<V>, u: V, thickness: V, flare: f64) -> V {
        let (above_top, flare_rate) = (
            segment.cos_theta.abs() - thickness * MAX_HEIGHT,
            segment.du.abs() / u * (MAX_HEIGHT * flare),
        );
        // A ray that climbs away from the wedge must first turn and come back.
        let climb = (segment.d_cos_theta * math::copy_sign(u.one(), segment.cos_theta)
            - flare_rate * 2.0)
            .at_least(0.0);
        let return_time =
            (climb / (segment.polar_rate() * segment.sweep_rate)).zero_unless(above_top.above(0.0));
        let outside_edges = (u - 1.0 / self.edges.inner).max(-u + 1.0 / self.edges.outer);
        (above_top / (segment.polar_rate() + flare_rate) + return_time)
            .max(outside_edges / (segment.du.abs() + u * segment.sweep_rate * 0.3))
    }

    /// The frequency shift g, observed over emitted. Gas off the plane is taken to move as that in the plane does.
    #[inline(always)]
    pub fn shift<V: Real>(&self, segment: &RaySegment<V>, u: V) -> V {
        self.flow.shift(segment.energy, segment.angular_momentum, u, segment.du).clamped(1e-3, 1e3)
    }

    /// The path length that counts toward optical depth, per unit of Mino time and in units of r.
    ///
    /// At a `slant` of 1 this is the true length in the gas's frame, under the shift `g`. At 0 it is only the change of
    /// height, so the gas is equally opaque at any angle, as the thin disk is.
    #[inline(always)]
    pub fn path_rate<V: Real>(segment: &RaySegment<V>, r: V, g: V, slant: f64) -> V {
        (segment.d_cos_theta.square() * (1.0 - slant) + (r / g).square() * slant).sqrt()
    }

    /// The beam's footprint at a segment. A grazing beam's projection would be endless, so the local `thickness` limits
    /// it.
    #[inline(always)]
    pub fn beam_footprint<V: Real>(
        &self,
        segment: &RaySegment<V>,
        r: V,
        thickness: V,
    ) -> VolumeFootprint<V> {
        // `PIXEL_FILTER_SIGMA` turns a full width into a standard deviation.
        let [sigma_normal, sigma_in_plane] =
            self.ray_cone.widths(segment, r).scaled(r.splat(PIXEL_FILTER_SIGMA));
        // Two angles orient the beam: its orbital plane's tilt to the equator, and the ray's angle to the radius.
        let angular_velocity = Vector([segment.angular_momentum, segment.d_cos_theta.abs() + 1e-9]);
        let Vector([cos_tilt, sin_tilt]) = angular_velocity.normalized();
        let Vector([cos_radial, sin_radial]) =
            Vector([segment.du * r, angular_velocity.length()]).normalized();
        let radial_stretch =
            sin_radial.max(thickness * (VERTICAL_STEP / RADIAL_STEP)).at_most(1.0).recip();
        let tilt_stretch =
            sin_tilt.max(thickness * (VERTICAL_STEP / ANGULAR_STEP)).at_most(1.0).recip();
        let zero = r.zero();
        VolumeFootprint {
            cross_section: [
                Vector([-sin_radial, cos_radial * cos_tilt, cos_radial * sin_tilt])
                    * sigma_in_plane,
                Vector([zero, -sin_tilt, cos_tilt]) * sigma_normal,
            ],
            projected: [
                Vector([sigma_in_plane * radial_stretch, zero, zero]),
                Vector([cos_tilt * cos_radial * radial_stretch, r.one(), zero])
                    * (sigma_normal * tilt_stretch),
            ],
            camera_distance: self.ray_cone.camera_distance(segment, r),
        }
    }
}
