//! The whole path of one ray, as a polyline for drawing.
//!
//! The compute kernel of `tracer = "kerr"` integrates the ray in `f64`, and a [`StepVisitor`] samples each step's dense
//! output. The visitor is kernel code (see [`crate::kernel`]), though it runs here on a single SIMD lane: `repeat!` is
//! its `while`, `narrow` goes to `f32` and `widen` back, and `push` takes `zero` only for its type. u is 1/r.

use nalgebra::Vector3;

use crate::geodesic::DenseStep;
use crate::geodesic::separated::STATE_WITH_DELAY;
use crate::kernel::{Index, Number, RayKernel, SoaBuffer, repeat};
use crate::raster::Pixel;
use crate::trace::ray_map::buffers::RayMapBuffers;
use crate::trace::tracers::kerr::TraceGeodesics;
use crate::trace::tracers::visitor::{StepAttempt, StepVisitor};
use crate::trace::{Annulus, Optics, RayRequests, Tracer};

/// The distance from one point to the next, as about the angle in radians that it subtends at the hole.
const POINT_SPACING: f64 = 0.01;
/// A path stops at this multiple of the horizon's radius, since the Boyer–Lindquist azimuth diverges there.
const MIN_HORIZON_RATIO: f64 = 1.01;

/// Records r, cosθ and φ at intervals of [`POINT_SPACING`] along a ray.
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
        next_time: V,
        attempt: &StepAttempt<V, N>,
        _: &mut RayMapBuffers,
    ) -> V {
        let (step, accepted) =
            (DenseStep::new(attempt.equations, attempt.step), V::narrow_mask(attempt.accepted));
        let (mut time, zero) = (next_time.narrow(), step.length.zero());
        repeat!(while accepted & time.lt(step.length) => [time] {
            // A segment of no length is a point. The angle swept so far and the transmittance play no part here.
            let (span, swept_angle, transmittance) = (zero, zero, zero.one());
            let sample = step.segment(time / step.length, span, swept_angle, transmittance);
            self.0.push(zero, accepted & time.lt(step.length), [sample.u.recip(), sample.cos_theta, sample.azimuth()]);
            // The interval counts both the swept angle and the relative change in radius, each per unit of Mino time.
            time = time + (sample.sweep_rate + sample.du.abs() / sample.u.at_least(1e-3)).recip() * POINT_SPACING;
        });
        V::widen(time - step.length.zero_unless(accepted))
    }

    #[inline(always)]
    fn end<V: Number>(
        &mut self,
        next_time: V,
        _: Index<V::Single>,
        _: V::Mask,
        _: &mut RayMapBuffers,
    ) -> V {
        next_time.zero()
    }
}

/// Cartesian points along the exact ray through a point of the picture, from the camera back to the sky, the horizon or
/// the disk. Boyer–Lindquist r, θ and φ are taken as spherical coordinates, with the camera at φ = 0.
pub fn path(optics: &Optics, pixel: Pixel) -> Vec<Vector3<f64>> {
    let horizon = optics.camera.hole().outer_horizon();
    let (requests, mut recorder) =
        (RayRequests::from_pixels(&[pixel], optics.size.center()), PathRecorder::default());
    // The kernel needs a `map` of results in which to store the ray's end, which is not read.
    let mut map = RayMapBuffers { ends: SoaBuffer::new(1), ..RayMapBuffers::default() };
    let mut kernel = TraceGeodesics::<_, STATE_WITH_DELAY>::new(
        &Tracer::new(optics),
        &requests,
        &mut map,
        &mut recorder,
    );
    // Follow a ray that falls in all the way down to the horizon.
    kernel.max_u = Some(1.0 / horizon);
    kernel.launch_scalar(1);

    let recorded = (0..recorder.0.len()).map(|index| recorder.0.host_get(index));
    let outside = recorded.filter(|&[r, ..]| r > horizon * MIN_HORIZON_RATIO && r.is_finite());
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

/// Where the straight line between two points crosses the disk, if it does.
fn disk_intersection(
    from: &Vector3<f64>,
    to: &Vector3<f64>,
    disk: Annulus,
) -> Option<Vector3<f64>> {
    let crossing = from.lerp(to, from.z / (from.z - to.z));
    (from.z * to.z < 0.0 && disk.contains(crossing.norm())).then_some(crossing)
}
