//! The whole path of one ray, for drawing.

use nalgebra::Vector3;

use super::kerr::Follow;
use super::map::RayPlanes;
use super::visitor::{Passing, Visitor};
use super::{Aims, Annulus, Optics, Tracer};
use crate::geodesic::Stride;
use crate::geodesic::separated::TIMED;
use crate::lanes::{Index, Number, Planes, RayKernel, repeat};
use crate::raster::Pixel;

/// The angle about the hole from one point to the next.
const SPACING: f64 = 0.01;
/// Boyer–Lindquist azimuth winds without limit at the horizon, so a path stops this far above it.
const CLEARANCE: f64 = 1.01;

/// Notes r, cosθ and φ at even steps along a ray.
#[derive(Default)]
struct Pen(Planes<[f64; 3]>);

impl Visitor for Pen {
    /// The Mino time from the start of the step to the next point.
    type Memory<V: Number> = V;

    #[inline(always)]
    fn begin<V: Number>(&self, zero: V) -> V {
        zero
    }

    #[inline(always)]
    fn visit<V: Number, const N: usize>(
        &mut self,
        next: V,
        passing: &Passing<V, N>,
        _: &mut RayPlanes,
    ) -> V {
        let (stride, taken) =
            (Stride::new(passing.rays, passing.step), V::narrow_mask(passing.taken));
        let (mut time, zero) = (next.narrow(), stride.length.zero());
        repeat!(while taken & time.lt(stride.length) => [time] {
            let piece = stride.piece(time / stride.length, zero, zero, zero.one());
            self.0.push(zero, taken & time.lt(stride.length), [piece.u.recip(), piece.cos, piece.azimuth()]);
            time = time + (piece.frequency + piece.du.abs() / piece.u.at_least(1e-3)).recip() * SPACING;
        });
        V::widen(time - stride.length.only(taken))
    }

    #[inline(always)]
    fn end<V: Number>(&mut self, next: V, _: Index<V::Single>, _: V::Mask, _: &mut RayPlanes) -> V {
        next.zero()
    }
}

/// Points along the exact ray through a place, from the camera back to the sky, the horizon or the
/// disk. They are Boyer–Lindquist r, θ and φ taken as spherical coordinates, with the camera at φ = 0.
pub fn path(optics: &Optics, pixel: Pixel) -> Vec<Vector3<f64>> {
    let horizon = optics.camera.hole().outer_horizon();
    let (aims, mut pen) = (Aims::through(&[pixel], optics.size.center()), Pen::default());
    let mut map = RayPlanes { ends: Planes::new(1), ..RayPlanes::default() };
    let mut follow = Follow::<_, TIMED>::new(&Tracer::new(optics), &aims, &mut map, &mut pen);
    follow.deepest = Some(1.0 / horizon);
    follow.launch_alone(1);

    let drawn = (0..pen.0.len()).map(|index| pen.0.at(index));
    let outside = drawn.filter(|&[r, ..]| r > horizon * CLEARANCE && r.is_finite());
    let mut points: Vec<Vector3<f64>> = Vec::new();
    for [r, cos, phi] in outside {
        let sin = (1.0 - cos * cos).max(0.0).sqrt();
        let point = Vector3::new(sin * phi.cos(), sin * phi.sin(), cos) * r;
        if let Some(hit) =
            points.last().zip(optics.disk).and_then(|(last, disk)| hit(last, &point, disk))
        {
            points.push(hit);
            break;
        }
        points.push(point);
    }
    points
}

fn hit(from: &Vector3<f64>, to: &Vector3<f64>, disk: Annulus) -> Option<Vector3<f64>> {
    let crossing = from.lerp(to, from.z / (from.z - to.z));
    (from.z * to.z < 0.0 && disk.contains(crossing.norm())).then_some(crossing)
}
