//! `texture = "swirl"`: the classic terminal black hole's disk. It is drawn for each ray and not
//! stored, so that it fits any disk and can turn forever without winding up.

use super::Disk;
use super::spot::Spot;
use super::turbulence::{Parcel, Turbulence, Weather};
use crate::color::{Linear, palette};
use crate::kerr::BlackHole;
use crate::lanes::math::smoothstep;
use crate::lanes::{Bundle, Index, Real, Vector, inlined};
use crate::matter::Annulus;

/// Only broad features are wanted, so a footprint is widened by this much in ln r.
const BROAD: f64 = 0.014;
/// How far they move the colors, and where the rim fades out, in parts of the disk's width.
const SWAY: f64 = 0.12;
const RIM: f64 = 0.125;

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
    pub fn texel<V: Real>(&self, spot: &Spot<V>, live: V::Mask) -> Vector<V, 4> {
        let outward = (spot.r - self.edges.inner) * (1.0 / self.edges.width());
        let mut broad = *spot;
        broad.axes[0][0] = Vector([broad.axes[0][0], spot.r * BROAD]).length();
        let weather =
            self.turbulence.at(&Parcel::of(&broad), live, inlined!(|_: &Weather<V>| spot.r.one()));
        let swayed = outward + weather.density * SWAY;
        let (ramp, last) = (Linear::fours(&self.ramp), (self.ramp.len() - 1) as f64);
        let place = (swayed * last).within(0.0, last - 1e-3);
        let step = Index(place.floor());
        let color = step.read_four(ramp).mix(step.read_four(&ramp[1..]), place - step.0);
        color * smoothstep((outward - 1.0) * (-1.0 / RIM))
    }
}
