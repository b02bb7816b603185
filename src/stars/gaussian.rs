//! The truncated Gaussian with which a beam of rays filters stars, and its integral along a line for motion blur.
//!
//! Distances are in standard deviations, so the filter is e^(−d²/2) − [`VALUE_AT_CUTOFF`] for d² up to [`CUTOFF`], and
//! 0 beyond. Lowering it by that value keeps it continuous, so that a star fades in as it moves into a beam.
//!
//! `V`, a `Number`, is a float or has one per SIMD lane; see [`crate::kernel`]. `inlined!` forces a closure inline.

use std::f64::consts::TAU;

use crate::kernel::{Number, inlined, math};

/// The squared distance at which the filter ends.
pub const CUTOFF: f64 = 12.0;
/// e^(−`CUTOFF`/2). The polynomial in [`gaussian`] is fitted to the same cutoff.
pub const VALUE_AT_CUTOFF: f64 = 0.002_478_752;
/// The filter's integral over the plane, as a fraction of the whole Gaussian's.
pub const TRUNCATED_INTEGRAL: f64 = 1.0 - VALUE_AT_CUTOFF * (1.0 + CUTOFF / 2.0);

/// e^(−x/2) for a squared distance x up to the cutoff, with a relative error under 3e-5. It is the eighth power of a
/// minimax fit to e^(−x/16), and is not lowered.
#[inline(always)]
pub fn gaussian<V: Number>(distance_squared: V) -> V {
    const FIT: [f64; 5] = [9.999961e-01, -6.248563e-02, 1.944109e-03, -3.863254e-05, 4.342742e-07];
    math::polynomial(distance_squared.at_most(CUTOFF + 0.01), &FIT).square().square().square()
}

/// The filter's integral along a line segment of this `length`. The segment's middle is offset from the filter's center
/// by `along` in the segment's own direction, and by the root of `across_squared` at right angles to that.
#[inline(always)]
pub fn gaussian_line_integral<V: Number>(along: V, across_squared: V, length: V) -> V {
    let half_chord = (-across_squared + CUTOFF).at_least(0.0).sqrt();
    let half_integral = gaussian(across_squared) * (0.5 * TAU.sqrt());
    // The signed integral from the line's closest point to `end`. The Gaussian's tail is from Abramowitz and Stegun
    // 1964, 26.2.16, and is within 1e-5.
    let integral = inlined!(|end: V| {
        let distance = end.abs().min(half_chord);
        let t = (distance * 0.33267 + 1.0).recip();
        let tail = gaussian(distance.mul_add(distance, across_squared))
            * t
            * math::polynomial(t, &[0.436_183_6, -0.120_167_6, 0.937_298]);
        math::copy_sign(half_integral - tail - distance * VALUE_AT_CUTOFF, end)
    });
    (integral(along + length * 0.5) - integral(along - length * 0.5)).at_least(0.0)
}
