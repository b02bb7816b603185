//! The whole path of one ray, for drawing.

use nalgebra::Vector3;

use crate::geodesic::DenseStep;
use crate::geodesic::separated::STATE_WITH_DELAY;
use crate::kernel::{Index, Number, RayKernel, SoaBuffer, repeat};
use crate::raster::Pixel;
use crate::trace::ray_map::buffers::RayMapBuffers;
use crate::trace::tracers::kerr::TraceGeodesics;
use crate::trace::tracers::visitor::{StepAttempt, StepVisitor};
use crate::trace::{Annulus, Optics, RayRequests, Tracer};

/// The angle about the hole from one point to the next.
const POINT_SPACING: f64 = 0.01;
/// Boyer–Lindquist azimuth winds without limit at the horizon, so a path stops this far above it.
const MIN_HORIZON_RATIO: f64 = 1.01;

/// Notes r, cosθ and φ at even steps along a ray.
#[derive(Default)]
struct PathRecorder(SoaBuffer<[f64; 3]>);

impl StepVisitor for PathRecorder {
    /// The Mino time from the start of the step to the next point.
    type State<V: Number> = V;

    #[inline(always)]
    fn begin<V: Number>(&self, zero: V) -> V {
        zero
    }

    #[inline(always)]
    fn visit<V: Number, const N: usize>(
        &mut self,
        next: V,
        passing: &StepAttempt<V, N>,
        _: &mut RayMapBuffers,
    ) -> V {
        let (stride, taken) =
            (DenseStep::new(passing.equations, passing.step), V::narrow_mask(passing.accepted));
        let (mut time, zero) = (next.narrow(), stride.length.zero());
        repeat!(while taken & time.lt(stride.length) => [time] {
            let piece = stride.segment(time / stride.length, zero, zero, zero.one());
            self.0.push(zero, taken & time.lt(stride.length), [piece.u.recip(), piece.cos_theta, piece.azimuth()]);
            time = time + (piece.sweep_rate + piece.du.abs() / piece.u.at_least(1e-3)).recip() * POINT_SPACING;
        });
        V::widen(time - stride.length.zero_unless(taken))
    }

    #[inline(always)]
    fn end<V: Number>(
        &mut self,
        next: V,
        _: Index<V::Single>,
        _: V::Mask,
        _: &mut RayMapBuffers,
    ) -> V {
        next.zero()
    }
}

/// Points along the exact ray through a place, from the camera back to the sky, the horizon or the
/// disk. They are Boyer–Lindquist r, θ and φ taken as spherical coordinates, with the camera at φ = 0.
pub fn path(optics: &Optics, pixel: Pixel) -> Vec<Vector3<f64>> {
    let horizon = optics.camera.hole().outer_horizon();
    let (aims, mut pen) =
        (RayRequests::from_pixels(&[pixel], optics.size.center()), PathRecorder::default());
    let mut map = RayMapBuffers { ends: SoaBuffer::new(1), ..RayMapBuffers::default() };
    let mut follow =
        TraceGeodesics::<_, STATE_WITH_DELAY>::new(&Tracer::new(optics), &aims, &mut map, &mut pen);
    follow.max_u = Some(1.0 / horizon);
    follow.launch_scalar(1);

    let drawn = (0..pen.0.len()).map(|index| pen.0.host_get(index));
    let outside = drawn.filter(|&[r, ..]| r > horizon * MIN_HORIZON_RATIO && r.is_finite());
    let mut points: Vec<Vector3<f64>> = Vec::new();
    for [r, cos, phi] in outside {
        let sin = (1.0 - cos * cos).max(0.0).sqrt();
        let point = Vector3::new(sin * phi.cos(), sin * phi.sin(), cos) * r;
        if let Some(hit) = points
            .last()
            .zip(optics.disk)
            .and_then(|(last, disk)| disk_intersection(last, &point, disk))
        {
            points.push(hit);
            break;
        }
        points.push(point);
    }
    points
}

fn disk_intersection(
    from: &Vector3<f64>,
    to: &Vector3<f64>,
    disk: Annulus,
) -> Option<Vector3<f64>> {
    let crossing = from.lerp(to, from.z / (from.z - to.z));
    (from.z * to.z < 0.0 && disk.contains(crossing.norm())).then_some(crossing)
}
