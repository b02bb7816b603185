//! `texture = "swirl"`: the classic terminal black hole's disk. It is drawn for each ray and not
//! stored, so that it fits any disk and can turn forever without winding up.

use super::Disk;
use super::footprint::DiskFootprint;
use super::gas::turbulence::{SamplePoint, Turbulence, TurbulenceSample};
use crate::color::{Linear, palette};
use crate::kernel::math::smoothstep;
use crate::kernel::{Bundle, Index, Real, Vector, inlined};
use crate::kerr::BlackHole;
use crate::matter::Annulus;

/// Only broad features are wanted, so a footprint is widened by this much in ln r.
const EXTRA_BLUR: f64 = 0.014;
/// How far they move the colors, and where the rim fades out, in parts of the disk's width.
const RAMP_POSITION_SIGMA: f64 = 0.12;
const RIM_FADE: f64 = 0.125;

pub struct Swirl {
    ramp: [Linear; 6],
    edges: Annulus,
    turbulence: Turbulence,
}

impl Swirl {
    pub fn new(disk: &Disk, hole: BlackHole, time: f64) -> Self {
        Self {
            ramp: palette([0xfffbdc, 0xffe060, 0xf0961c, 0xc8500c, 0x8c1c08, 0x500606]),
            edges: disk.edges,
            turbulence: Turbulence::new(disk, hole, time),
        }
    }

    #[inline(always)]
    pub fn texel<V: Real>(&self, spot: &DiskFootprint<V>, live: V::Mask) -> Vector<V, 4> {
        let outward = (spot.r - self.edges.inner) * (1.0 / self.edges.width());
        let mut broad = *spot;
        broad.axes[0][0] = Vector([broad.axes[0][0], spot.r * EXTRA_BLUR]).length();
        let weather = self.turbulence.sample(
            &SamplePoint::from_footprint(&broad),
            live,
            inlined!(|_: &TurbulenceSample<V>| spot.r.one()),
        );
        let swayed = outward + weather.density * RAMP_POSITION_SIGMA;
        let (ramp, last) = (Linear::as_vec4s(&self.ramp), (self.ramp.len() - 1) as f64);
        let place = (swayed * last).clamped(0.0, last - 1e-3);
        let step = Index(place.floor());
        let color = step.gather_vec4(ramp).mix(step.gather_vec4(&ramp[1..]), place - step.0);
        color * smoothstep((outward - 1.0) * (-1.0 / RIM_FADE))
    }
}
