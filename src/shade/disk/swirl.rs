//! `texture = "swirl"`: the classic terminal black hole's disk. It is drawn for each ray and not
//! stored, so that it fits any disk and can turn forever without winding up.

use super::Gas;
use super::turbulence::{Spot, Turbulence, smoothstep};
use crate::color::Linear;
use crate::kerr::BlackHole;
use crate::shade::texture::builtin::palette;
use crate::trace::Annulus;

pub struct Swirl {
    ramp: [Linear; 6],
    inner: f32,
    width: f32,
    turbulence: Turbulence,
}

impl Swirl {
    pub fn new(gas: &Gas, hole: BlackHole, disk: Annulus) -> Self {
        Self {
            ramp: palette([0xfffbdc, 0xffe060, 0xf0961c, 0xc8500c, 0x8c1c08, 0x500606]),
            inner: disk.inner as f32,
            width: (disk.outer - disk.inner) as f32,
            turbulence: Turbulence::new(hole, disk.outer, gas.seed, gas.period),
        }
    }

    pub fn texel(&self, spot: &Spot) -> Linear {
        let outward = (spot.r - self.inner) / self.width;
        // Only the broad features are wanted, so the footprint is widened.
        let mut broad = *spot;
        broad.axes[0][0] = broad.axes[0][0].hypot(0.008 * spot.r);
        let [drift, _] = self.turbulence.at(&broad).fields;
        let place = ((outward + 0.12 * drift) * 5.0).clamp(0.0, 4.999);
        let color = self.ramp[place as usize].mix(self.ramp[place as usize + 1], place.fract());
        color * smoothstep(8.0 * (1.0 - outward))
    }
}
