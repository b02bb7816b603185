//! The setting `disk.thickness` for a texture, or for gas without clouds: the thin disk (a flat surface), spread into a
//! Gaussian layer whose scale height is h r, where h is the thickness.
//!
//! This is an emitting and absorbing medium for the ray marcher. Each ray segment shades the thin disk at its own
//! (r, φ), and takes its share of that vertical column's emission and optical depth. So, seen from above, a column has
//! just the thin disk's radiance and opacity.
//!
//! Lengths along a ray are in Mino time (the ray's parameter), u is 1/r, and the `shift` g is the frequency observed
//! over that emitted. This runs in a [compute kernel](crate::kernel): `V` is one float per SIMD lane, and `live` masks
//! the lanes in use. `when!` is a masked `if`, and `repeat!` is a masked loop.

use std::f64::consts::TAU;

use super::Disk;
use super::thin::ThinDisk;
use super::wedge::{BoundingWedge, MAX_HEIGHT};
use crate::geodesic::RaySegment;
use crate::kernel::{Bundle as _, Real, Vector, math, repeat, when};
use crate::matter::{
    BeamHit, Hit, Medium, MediumSample, Radiance, ShadingContext, Surface, SurfacePoint, TimeSample,
};
use crate::texture::{FootprintAxes, with_motion_blur};

/// The integral of the unit Gaussian, once it is lowered to reach 0 at ±[`MAX_HEIGHT`].
const TRUNCATED_INTEGRAL: f64 = 0.9953;
/// The disk's gas or texture is blurred along the ray over this many steps, so that the steps do not show as bands.
const SEGMENT_BLUR: f64 = 2.0;
/// The thickness from which a slanting path counts at its full length. Below it the disk tends to the thin one, whose
/// opacity is the same at any angle.
const FULL_SLANT_THICKNESS: f64 = 0.1;
/// The most texels that one standard deviation of a segment's *footprint*, its Gaussian filter, may span.
const MAX_ANISOTROPY: f64 = 4.0;
/// The density fades at the inner and outer edge over two scale heights, and at most this fraction of the radius. A
/// sharp wall would alias against the steps, even in a smooth disk.
const MAX_WALL_WIDTH: f64 = 0.12;

/// The Gaussian layer, for one frame.
pub struct ThickDisk {
    /// The region that holds the layer, up to [`MAX_HEIGHT`] scale heights from the midplane.
    wedge: BoundingWedge,
    /// The thin disk that gives each column its radiance and opacity.
    surface: ThinDisk,
}

impl ThickDisk {
    pub fn new(wedge: BoundingWedge, disk: &Disk, context: &ShadingContext) -> Self {
        Self { wedge, surface: ThinDisk::new(disk, context) }
    }

    /// The footprint axes, in (r, φ), over which the disk's pattern is filtered for a segment: the projection on the
    /// plane of the *beam* (the cone that the ray stands for), blurred along the ray to cover the `step_size`, which is
    /// in Mino time.
    #[inline(always)]
    fn footprint<V: Real>(&self, segment: &RaySegment<V>, r: V, step_size: V) -> FootprintAxes<V> {
        let [first, second] =
            self.wedge.beam_footprint(segment, r, r.splat(self.wedge.thickness)).projected;
        let axes = [Vector([first[0], first[1] / r]), Vector([second[0], second[1] / r])];
        // The "motion" is the step along the ray. In Mino time, |dr| is r² |du|, and dφ is about the angular momentum.
        with_motion_blur(
            axes,
            Vector([segment.du * r * r, segment.angular_momentum]) * (step_size * SEGMENT_BLUR),
        )
    }

    /// The radiance and the opacity of the whole vertical column at `point`, averaged over the shutter interval.
    #[inline(always)]
    fn column<V: Real>(
        &self,
        segment: &RaySegment<V>,
        point: SurfacePoint<V>,
        step_size: V,
        live: V::Mask,
    ) -> Radiance<V> {
        let (zero, one) = (step_size.zero(), step_size.one());
        let zero_point = SurfacePoint::filled(zero);
        let [along, across] = self.footprint(segment, point.r, step_size);
        // A hit of one whole pixel's beam, all of it on the disk, which is surface number 0. Its point does not move
        // over the shutter interval, so its motion is `zero_point`.
        let beam_hit = BeamHit {
            hit: Hit { surface: zero, point },
            coverage: one,
            axes: [
                SurfacePoint { r: along[0], phi: along[1], ..zero_point },
                SurfacePoint { r: across[0], phi: across[1], ..zero_point },
            ],
            weight: one,
            max_anisotropy: zero + MAX_ANISOTROPY,
            time_jitter: zero,
        };
        let sample_count = self.surface.time_sample_count(&beam_hit, zero_point).zero_unless(live);
        let mut sum = Radiance::filled(zero);
        repeat!(for index in sample_count => [sum] {
            let time_sample = TimeSample::new(index, sample_count);
            let radiance = self.surface.radiance(&beam_hit, zero_point, time_sample, index.lt(sample_count));
            sum = sum.add_scaled(radiance, time_sample.length);
        });
        sum
    }
}

impl Medium for ThickDisk {
    #[inline(always)]
    fn sample<V: Real>(&self, segment: &RaySegment<V>, live: V::Mask) -> MediumSample<V> {
        let BoundingWedge { edges, thickness: h, .. } = self.wedge;
        let u = segment.u.at_least(1e-9);
        let r = u.recip();
        let height = segment.cos_theta * (1.0 / h);
        let step_size = self.wedge.step_size(segment, r, r.splat(h));
        // The clearance is the least Mino time to the wedge, and negative inside. h does not flare with the radius.
        let flare = 0.0;
        let mut sample =
            MediumSample::empty(step_size, self.wedge.clearance(segment, u, r.splat(h), flare));
        let inside = live & sample.clearance.below(0.0) & height.abs().below(MAX_HEIGHT);
        when!(inside => [sample] {
            let g = self.wedge.shift(segment, u);
            let slant = (h / FULL_SLANT_THICKNESS).min(1.0).powi(2);
            let path_length = BoundingWedge::path_rate(segment, r, g, slant) * segment.length;
            let density = math::exp(height * height * -0.5) - (-0.5 * MAX_HEIGHT * MAX_HEIGHT).exp();
            let edge_distance = (r - edges.inner).min(-r + edges.outer);
            let edge_fade = math::smoothstep(edge_distance * u * (1.0 / (2.0 * h).min(MAX_WALL_WIDTH)));
            let column_share = density * path_length * edge_fade * (1.0 / (TRUNCATED_INTEGRAL * TAU.sqrt() * h));

            // The delay is how long before the frame's time the light left.
            let point = SurfacePoint { r, phi: segment.azimuth(), shift: g, delay: segment.delay() };
            let column = self.column(segment, point, step_size, inside);
            // Convert the column's opacity α to the optical depth τ = −ln(1 − α), and scale its emission alike. The
            // series for τ/α avoids 0/0.
            let opacity = column.opacity.clamped(0.0, 0.9995);
            let depth_per_opacity =
                V::select(opacity.below(1e-3), opacity * 0.5 + 1.0, -math::ln(-opacity + 1.0) / opacity);
            sample.source = Radiance { opacity, ..column }.scaled(depth_per_opacity * column_share);
        });
        sample
    }
}
