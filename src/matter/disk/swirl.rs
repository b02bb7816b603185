//! `texture = "swirl"`: a color ramp from the inner edge to the outer, perturbed by the gas's turbulence (noise), in
//! the style of the classic black hole drawn in a terminal.
//!
//! It is procedural and not a stored image, so that it fits any disk and can turn forever without winding up. Its
//! numbers are chosen by eye. A *footprint* is the Gaussian in (r, φ) over which it is filtered. This runs in a
//! [compute kernel](crate::kernel): `V` is one float per SIMD lane, and `live` masks the lanes in use. `inlined!`
//! inlines a closure.

use super::Disk;
use super::footprint::DiskFootprint;
use super::gas::turbulence::{SamplePoint, Turbulence, TurbulenceSample};
use crate::color::{Linear, palette};
use crate::kernel::math::smoothstep;
use crate::kernel::{Bundle as _, Index, Real, Vector, inlined};
use crate::kerr::BlackHole;
use crate::matter::Annulus;

/// A standard deviation in ln r that is added to every footprint, to filter out all but the broad octaves of noise.
const EXTRA_BLUR: f64 = 0.014;
/// How far one standard deviation of the noise moves along the color ramp, as a fraction of the disk's width.
const RAMP_POSITION_SIGMA: f64 = 0.12;
/// The fraction of the disk's width over which the outer edge fades out.
const RIM_FADE: f64 = 0.125;

/// The swirl at one frame's time.
pub struct Swirl {
    /// The linear RGBA colors from the inner edge to the outer.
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

    /// The premultiplied RGBA of the swirl over a footprint, before any Doppler or gravitational shift.
    #[inline(always)]
    pub fn texel<V: Real>(&self, footprint: &DiskFootprint<V>, live: V::Mask) -> Vector<V, 4> {
        let radial_fraction = (footprint.r - self.edges.inner) * (1.0 / self.edges.width());
        let mut blurred = *footprint;
        // Widen in r the first of the footprint's two axes, each (r, φ).
        blurred.axes[0][0] = Vector([blurred.axes[0][0], footprint.r * EXTRA_BLUR]).length();
        let full_octave_weight = inlined!(|_: &TurbulenceSample<V>| footprint.r.one());
        let noise = self.turbulence.sample(
            &SamplePoint::from_footprint(&blurred),
            live,
            full_octave_weight,
        );
        let perturbed = radial_fraction + noise.density * RAMP_POSITION_SIGMA;
        let (ramp, last) = (Linear::as_vec4s(&self.ramp), (self.ramp.len() - 1) as f64);
        let ramp_position = (perturbed * last).clamped(0.0, last - 1e-3);
        let stop = Index(ramp_position.floor());
        let color =
            stop.gather_vec4(ramp).mix(stop.gather_vec4(&ramp[1..]), ramp_position - stop.0);
        color * smoothstep((radial_fraction - 1.0) * (-1.0 / RIM_FADE))
    }
}
