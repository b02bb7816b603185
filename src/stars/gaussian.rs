//! The truncated Gaussian.

use std::f64::consts::TAU;

use crate::kernel::{Number, inlined, math};

/// The Gaussian ends at this many variances, and is lowered to reach 0 there.
pub const CUTOFF: f64 = 12.0;
/// Its height there, e^(−`CUTOFF`/2). The fit in [`bell`] is for the same range.
pub const VALUE_AT_CUTOFF: f64 = 0.002_478_752;
/// The part of the Gaussian's integral that is then left.
pub const TRUNCATED_INTEGRAL: f64 = 1.0 - VALUE_AT_CUTOFF * (1.0 + CUTOFF / 2.0);

/// The Gaussian at this many variances from its middle, up to the cutoff. It is the eighth power of a minimax fit to
/// e^(−x/16), and within 3e-5 of itself.
#[inline(always)]
pub fn gaussian<V: Number>(variances: V) -> V {
    const FIT: [f64; 5] = [9.999961e-01, -6.248563e-02, 1.944109e-03, -3.863254e-05, 4.342742e-07];
    math::polynomial(variances.at_most(CUTOFF + 0.01), &FIT).square().square().square()
}

/// Its integral along a line of this length, whose middle is `along` the line and this many variances to the side.
#[inline(always)]
pub fn gaussian_line_integral<V: Number>(along: V, aside: V, length: V) -> V {
    let chord = (-aside + CUTOFF).at_least(0.0).sqrt();
    let whole = gaussian(aside) * (0.5 * TAU.sqrt());
    // From the middle to one end (Abramowitz and Stegun 1964, 26.2.16, within 1e-5).
    let integral = inlined!(|end: V| {
        let reach = end.abs().min(chord);
        let t = (reach * 0.33267 + 1.0).recip();
        let tail = gaussian(reach.mul_add(reach, aside))
            * t
            * math::polynomial(t, &[0.436_183_6, -0.120_167_6, 0.937_298]);
        math::copy_sign(whole - tail - reach * VALUE_AT_CUTOFF, end)
    });
    (integral(along + length * 0.5) - integral(along - length * 0.5)).at_least(0.0)
}
