//! The wedge that a thick disk lies in, and how a ray goes through it.

use crate::geodesic::RaySegment;
use crate::kernel::{Bundle, Real, Vector, math};
use crate::kerr::GasFlow;
use crate::matter::{Annulus, RayCone, ShadingContext, Volume};
use crate::raster::PIXEL_FILTER_SIGMA;

/// It ends at this many thicknesses from the plane.
pub const MAX_HEIGHT: f64 = 3.6;
/// What one piece of a ray may span: in thicknesses, in ln r, and in radians about the hole.
const VERTICAL_STEP: f64 = 0.45;
const RADIAL_STEP: f64 = 0.025;
const ANGULAR_STEP: f64 = 0.1;
/// A narrow ring is crossed in at least this many.
const STEPS_ACROSS: f64 = 8.0;

pub struct BoundingWedge {
    pub edges: Annulus,
    pub thickness: f64,
    pub flow: GasFlow,
    ray_cone: RayCone,
    radial_step: f64,
}

/// A beam's footprint about a piece of it. Each axis is a standard deviation, in M outward, around and up.
pub struct VolumeFootprint<V> {
    /// Across the ray: in the plane of its orbit, where lensing has fanned it out, and at right angles to that.
    pub cross_section: [Vector<V>; 2],
    /// The same two, as they fall along the ray onto a level sheet.
    pub projected: [Vector<V>; 2],
    /// From the camera.
    pub camera_distance: V,
}

impl BoundingWedge {
    pub fn new(volume: Volume, stage: &ShadingContext) -> Self {
        Self {
            edges: volume.extent,
            thickness: volume.thickness,
            flow: GasFlow::new(stage.view.hole),
            ray_cone: stage.ray_cone,
            radial_step: RADIAL_STEP
                .min((volume.extent.outer / volume.extent.inner).ln() / STEPS_ACROSS)
                .max(1e-4),
        }
    }

    /// The factor on the steps in a picture whose beams are widened to save time.
    pub fn step_scale(&self) -> f64 {
        self.ray_cone.width_in_pixels.max(1.0).powi(2)
    }

    /// The length that a piece may have in smooth gas, where that has some thickness.
    #[inline(always)]
    pub fn step_size<V: Real>(&self, piece: &RaySegment<V>, r: V, thickness: V) -> V {
        let rates = [
            piece.d_cos_theta / (thickness * VERTICAL_STEP),
            piece.du * r * (1.0 / self.radial_step),
            piece.sweep_rate * (1.0 / ANGULAR_STEP),
        ];
        Vector(rates).length().recip()
    }

    /// About the soonest that a ray could reach the gas, which is negative within it. The gas has a `thickness`
    /// here, which grows by a `flare` in a unit of ln r. Each speed has a
    /// term for a ray that is turning and has none yet.
    #[inline(always)]
    pub fn clearance<V: Real>(&self, piece: &RaySegment<V>, u: V, thickness: V, flare: f64) -> V {
        let (over, flaring) = (
            piece.cos_theta.abs() - thickness * MAX_HEIGHT,
            piece.du.abs() / u * (MAX_HEIGHT * flare),
        );
        // One that climbs away must first turn, and come back.
        let climb = (piece.d_cos_theta * math::copy_sign(u.one(), piece.cos_theta) - flaring * 2.0)
            .at_least(0.0);
        let away = (climb / (piece.polar_rate() * piece.sweep_rate)).zero_unless(over.above(0.0));
        let beside = (u - 1.0 / self.edges.inner).max(-u + 1.0 / self.edges.outer);
        (over / (piece.polar_rate() + flaring) + away)
            .max(beside / (piece.du.abs() + u * piece.sweep_rate * 0.3))
    }

    #[inline(always)]
    pub fn shift<V: Real>(&self, piece: &RaySegment<V>, u: V) -> V {
        self.flow.shift(piece.energy, piece.angular_momentum, u, piece.du).clamped(1e-3, 1e3)
    }

    /// The length in the gas's frame of a unit of Mino time, in parts of r. A thin disk is as opaque at any slant, and real gas is
    /// not. So only its height counts, and this part of the rest.
    #[inline(always)]
    pub fn path_rate<V: Real>(piece: &RaySegment<V>, r: V, g: V, slant: f64) -> V {
        (piece.d_cos_theta.square() * (1.0 - slant) + (r / g).square() * slant).sqrt()
    }

    /// The gas has some `thickness`, which limits how far a beam can slant through it.
    #[inline(always)]
    pub fn beam_footprint<V: Real>(
        &self,
        piece: &RaySegment<V>,
        r: V,
        thickness: V,
    ) -> VolumeFootprint<V> {
        let [width, fanned] = self.ray_cone.widths(piece, r).scaled(r.splat(PIXEL_FILTER_SIGMA));
        // The cosines and sines of the orbit's tilt to the plane, and of the ray's angle to the radius.
        let turning = Vector([piece.angular_momentum, piece.d_cos_theta.abs() + 1e-9]);
        let Vector([level, tilt]) = turning.normalized();
        let Vector([radial, sideways]) = Vector([piece.du * r, turning.length()]).normalized();
        let per_sideways =
            sideways.max(thickness * (VERTICAL_STEP / RADIAL_STEP)).at_most(1.0).recip();
        let per_tilt = tilt.max(thickness * (VERTICAL_STEP / ANGULAR_STEP)).at_most(1.0).recip();
        let zero = r.zero();
        VolumeFootprint {
            cross_section: [
                Vector([-sideways, radial * level, radial * tilt]) * fanned,
                Vector([zero, -tilt, level]) * width,
            ],
            projected: [
                Vector([fanned * per_sideways, zero, zero]),
                Vector([level * radial * per_sideways, r.one(), zero]) * (width * per_tilt),
            ],
            camera_distance: self.ray_cone.camera_distance(piece, r),
        }
    }
}
