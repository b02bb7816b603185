//! `disk.thickness` for a picture, or gas that has no clouds: the thin disk, spread into a Gaussian layer of height h r.
//!
//! A vertical column glows and hides just as the thin disk does at that place.

use std::f64::consts::TAU;

use super::Disk;
use super::thin::ThinDisk;
use super::wedge::{BoundingWedge, MAX_HEIGHT};
use crate::geodesic::RaySegment;
use crate::kernel::{Bundle, Real, Vector, math, repeat, when};
use crate::matter::{
    BeamHit, Hit, Medium, MediumSample, Radiance, ShadingContext, Surface, SurfacePoint, TimeSample,
};
use crate::texture::{FootprintAxes, with_motion_blur};

/// The part of the Gaussian's integral that is left, once it is lowered to reach 0 at the top.
const TRUNCATED_INTEGRAL: f64 = 0.9953;
/// The length of the streak that hides the pieces, in their own.
const SEGMENT_BLUR: f64 = 2.0;
/// The thickness from which a slanting path counts in full. Below it the thin disk is the limit.
const FULL_SLANT_THICKNESS: f64 = 0.1;
/// The most texels that one standard deviation of a piece's footprint may span.
const MAX_ANISOTROPY: f64 = 4.0;
/// Even a smooth disk's walls are soft, or they would fall between the pieces: over two scale heights, and
/// at most this part of the radius.
const MAX_WALL_WIDTH: f64 = 0.12;

pub struct ThickDisk {
    wedge: BoundingWedge,
    surface: ThinDisk,
}

impl ThickDisk {
    pub fn new(wedge: BoundingWedge, disk: &Disk, stage: &ShadingContext) -> Self {
        Self { wedge, surface: ThinDisk::new(disk, stage) }
    }

    /// The changes of (r, φ) over which the disk is filtered: for the beam, and for a piece that is `fine` long.
    #[inline(always)]
    fn footprint<V: Real>(&self, piece: &RaySegment<V>, r: V, fine: V) -> FootprintAxes<V> {
        let [first, second] =
            self.wedge.beam_footprint(piece, r, r.splat(self.wedge.thickness)).projected;
        let axes = [Vector([first[0], first[1] / r]), Vector([second[0], second[1] / r])];
        with_motion_blur(
            axes,
            Vector([piece.du * r * r, piece.angular_momentum]) * (fine * SEGMENT_BLUR),
        )
    }

    /// The light and the opacity of the whole column through a piece.
    #[inline(always)]
    fn column<V: Real>(
        &self,
        piece: &RaySegment<V>,
        point: SurfacePoint<V>,
        fine: V,
        live: V::Mask,
    ) -> Radiance<V> {
        let (zero, one) = (fine.zero(), fine.one());
        let still = SurfacePoint::filled(zero);
        let [along, across] = self.footprint(piece, point.r, fine);
        let patch = BeamHit {
            hit: Hit { surface: zero, point },
            coverage: one,
            axes: [
                SurfacePoint { r: along[0], phi: along[1], ..still },
                SurfacePoint { r: across[0], phi: across[1], ..still },
            ],
            weight: one,
            max_anisotropy: zero + MAX_ANISOTROPY,
            time_jitter: zero,
        };
        let taps = self.surface.time_sample_count(&patch, still).zero_unless(live);
        let mut sum = Radiance::filled(zero);
        repeat!(for index in taps => [sum] {
            let tap = TimeSample::new(index, taps);
            sum = sum.add_scaled(self.surface.radiance(&patch, still, tap, index.lt(taps)), tap.length);
        });
        sum
    }
}

impl Medium for ThickDisk {
    #[inline(always)]
    fn sample<V: Real>(&self, piece: &RaySegment<V>, live: V::Mask) -> MediumSample<V> {
        let BoundingWedge { edges, thickness: h, .. } = self.wedge;
        let u = piece.u.at_least(1e-9);
        let r = u.recip();
        let height = piece.cos_theta * (1.0 / h);
        let fine = self.wedge.step_size(piece, r, r.splat(h));
        let mut sample = MediumSample::empty(fine, self.wedge.clearance(piece, u, r.splat(h), 0.0));
        let inside = live & sample.clearance.below(0.0) & height.abs().below(MAX_HEIGHT);
        when!(inside => [sample] {
            let g = self.wedge.shift(piece, u);
            let path = BoundingWedge::path_rate(piece, r, g, (h / FULL_SLANT_THICKNESS).min(1.0).powi(2)) * piece.length;
            let density = math::exp(height * height * -0.5) - (-0.5 * MAX_HEIGHT * MAX_HEIGHT).exp();
            let inset = (r - edges.inner).min(-r + edges.outer);
            let wall = math::smoothstep(inset * u * (1.0 / (2.0 * h).min(MAX_WALL_WIDTH)));
            let part = density * path * wall * (1.0 / (TRUNCATED_INTEGRAL * TAU.sqrt() * h));

            let at = SurfacePoint { r, phi: piece.azimuth(), shift: g, delay: piece.delay() };
            let column = self.column(piece, at, fine, inside);
            // The column's optical depth, over how much it hides.
            let opacity = column.opacity.clamped(0.0, 0.9995);
            let depth = V::select(opacity.below(1e-3), opacity * 0.5 + 1.0, -math::ln(-opacity + 1.0) / opacity);
            sample.source = Radiance { opacity, ..column }.scaled(depth * part);
        });
        sample
    }
}
