//! The whole path of one ray, for drawing.

use std::sync::{Mutex, PoisonError};

use nalgebra::Vector3;

use super::volume::{Piece, Sample, Substance};
use super::{Annulus, Method, Optics, Tracer, Volume};
use crate::geodesic::separated::{DU, N_Z, U};
use crate::lanes::{InstructionSet, Mask, Real};
use crate::raster::Pixel;

/// The angle about the hole from one point to the next.
const SPACING: f64 = 0.01;
/// Boyer–Lindquist azimuth winds without limit at the horizon, so a path stops this far above it.
const CLEARANCE: f64 = 1.01;

struct Recorder(Mutex<Vec<[f64; 3]>>);

impl Substance for Recorder {
    #[inline(always)]
    fn sample<V: Real>(&self, piece: &Piece<V>, live: V::Mask) -> Sample<V> {
        let y = &piece.y;
        let zero = piece.length.zero();
        let point = [y[U].recip().lane(0), y[N_Z].lane(0), piece.chart.azimuth(y).lane(0)];
        self.0.lock().unwrap_or_else(PoisonError::into_inner).extend(live.any().then_some(point));
        let rate = piece.frequency + y[DU].abs() / y[U].at_least(1e-3);
        Sample::empty(rate.recip() * SPACING, zero)
    }
}

/// Points along the exact ray through a place, from the camera back to the sky, the horizon or the
/// disk. They are Boyer–Lindquist r, θ and φ taken as spherical coordinates, with the camera at φ = 0.
pub fn path(optics: &Optics, pixel: Pixel) -> Vec<Vector3<f64>> {
    let horizon = optics.camera.hole().outer_horizon();
    let extent = Annulus { inner: horizon, outer: f64::INFINITY };
    let volume = Some(Volume { extent, thickness: f64::INFINITY });
    let exact = Optics { method: Method::Kerr, volume, ..optics.clone() };
    let recorder = Recorder(Mutex::default());
    Tracer::with_instructions(&exact, InstructionSet::SCALAR)
        .through(Some(&recorder))
        .map(&[pixel]);

    let recorded = recorder.0.into_inner().unwrap_or_else(PoisonError::into_inner);
    let outside = recorded.into_iter().filter(|&[r, ..]| r > horizon * CLEARANCE && r.is_finite());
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
