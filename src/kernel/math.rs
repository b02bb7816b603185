//! Elementary functions for [compute kernels](crate::kernel), whose `Number` is one float per SIMD lane, and a few
//! numerical helpers for the host: the ordinary Rust code that launches kernels. `x.splat(c)` and `x.constant(c)` put c
//! in every lane, whatever x is, and `x.exp2_int()` is 2ˣ for an integer x. `below` and `above` compare, and
//! `V::select(condition, yes, no)` chooses in each lane.
//!
//! Each transcendental function is a range reduction followed by a Taylor series, with as many terms as the lanes'
//! precision needs. Errors are about 10⁻⁶ in `f32` and 10⁻¹⁴ in `f64`.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI, SQRT_2, TAU};

use super::Number;

/// 1/φ. The fractional parts of any run of its multiples are evenly spread: a low-discrepancy sequence.
pub const INVERSE_GOLDEN_RATIO: f64 = 0.618_033_988_749_895;

/// Evaluates a polynomial by Horner's rule. The coefficients go from the lowest power up, and must be constants: on a
/// GPU they are literals in the shader.
#[inline(always)]
pub fn polynomial<V: Number>(x: V, coefficients: &[f64]) -> V {
    let last = coefficients.len() - 1;
    let mut sum = x.constant(coefficients[last]);
    for power in (0..last).rev() {
        sum = sum.mul_add(x, x.constant(coefficients[power]));
    }
    sum
}

/// Evaluates the first `f32_terms` terms of a power series on `f32` lanes, and all of them on `f64` lanes.
#[inline(always)]
fn series<V: Number>(x: V, coefficients: &[f64], f32_terms: usize) -> V {
    polynomial(x, if V::IS_F32 { &coefficients[..f32_terms] } else { coefficients })
}

/// 1, 1/3, 1/5, …: the series of atanh(x)/x in x², and of atan(x)/x in −x².
const ODD_RECIPROCALS: [f64; 17] = {
    let mut terms = [0.0; 17];
    let mut k = 0;
    while k < terms.len() {
        terms[k] = 1.0 / (2 * k + 1) as f64;
        k += 1;
    }
    terms
};

/// The Taylor coefficients 1/first!, 1/(first + step)!, 1/(first + 2 step)!, …
const fn inverse_factorials<const N: usize>(first: usize, step: usize) -> [f64; N] {
    let mut terms = [1.0; N];
    let mut k = 0;
    while k < N {
        let mut factor = first + k * step;
        while factor > 1 {
            terms[k] /= factor as f64;
            factor -= 1;
        }
        k += 1;
    }
    terms
}

/// The natural logarithm of a positive number.
#[inline(always)]
pub fn ln<V: Number>(x: V) -> V {
    // With x = 2ᵉ m and m in [1/√2, √2): ln x = e ln 2 + 2 atanh z, where z = (m − 1)/(m + 1). `mantissa` is √2 m.
    let (exponent, mantissa) = (x * SQRT_2).split_exponent();
    let z = (mantissa - SQRT_2) / (mantissa + SQRT_2);
    (z * 2.0).mul_add(series(z * z, &ODD_RECIPROCALS[..10], 4), exponent * LN_2)
}

/// eˣ, with x clamped to ±80 so that the result is a normal `f32`.
#[inline(always)]
pub fn exp<V: Number>(x: V) -> V {
    const TERMS: [f64; 13] = inverse_factorials(0, 1);
    let x = x.at_least(-80.0).at_most(80.0);
    let exponent = (x * LOG2_E).round();
    let reduced = exponent.mul_add(x.splat(-LN_2), x);
    series(reduced, &TERMS, 7) * exponent.exp2_int()
}

/// A positive `base` raised to an `exponent`.
#[inline(always)]
pub fn pow<V: Number>(base: V, exponent: f64) -> V {
    exp(ln(base) * exponent)
}

/// (1 − e^−τ)/τ: the mean transmittance through a uniform slab of optical `depth` τ. The caller passes the slab's
/// `transmittance` e^−τ, which it usually has already.
#[inline(always)]
pub fn mean_transmittance<V: Number>(depth: V, transmittance: V) -> V {
    // Near τ = 0 the closed form cancels, so its Taylor series is used.
    let series = (depth * (1.0 / 6.0) - 0.5) * depth + 1.0;
    V::select(depth.abs().below(0.02), series, (-transmittance + 1.0) / depth)
}

/// x/(eˣ − 1). For x = hν/kT this is the ratio of Planck's law to the Rayleigh–Jeans law.
#[inline(always)]
pub fn planck_factor<V: Number>(x: V) -> V {
    let transmittance = exp(-x);
    transmittance / mean_transmittance(x, transmittance)
}

/// 2ˣ within 0.4%, as a piecewise quadratic whose value and slope are continuous.
#[inline(always)]
pub fn approx_exp2<V: Number>(x: V) -> V {
    let whole = x.floor();
    polynomial(x - whole, &[1.0, 2.0 / 3.0, 1.0 / 3.0]) * whole.exp2_int()
}

/// The sine and the cosine of an angle in radians.
#[inline(always)]
pub fn sin_cos<V: Number>(angle: V) -> (V, V) {
    const SINE: [f64; 10] = inverse_factorials(1, 2);
    const COSINE: [f64; 11] = inverse_factorials(0, 2);
    // Reduce to x in [−π/2, π/2]. An odd number of half turns flips both signs.
    let half_turns = (angle * (1.0 / PI)).round();
    let x = half_turns.mul_add(angle.splat(-PI), angle);
    let odd = (half_turns - (half_turns * 0.5).round() * 2.0).abs();
    let sign = odd * -2.0 + 1.0;
    let square = -(x * x);
    (series(square, &SINE, 6) * x * sign, series(square, &COSINE, 7) * sign)
}

/// The polar angle of the point (x, y), from −π to π.
#[inline(always)]
pub fn atan2<V: Number>(y: V, x: V) -> V {
    if V::IS_F32 { approx_atan2(y, x) } else { atan2_with_terms(y, x, &ODD_RECIPROCALS) }
}

/// [`atan2`] to the precision of `f32`, even on `f64` lanes.
#[inline(always)]
pub fn approx_atan2<V: Number>(y: V, x: V) -> V {
    atan2_with_terms(y, x, &ODD_RECIPROCALS[..7])
}

/// [`atan2`], given the leading `terms` of [`ODD_RECIPROCALS`].
#[inline(always)]
fn atan2_with_terms<V: Number>(y: V, x: V, terms: &[f64]) -> V {
    // Reduce to the first octant. Above π/8, use atan t = π/4 + atan((t − 1)/(t + 1)), so that |z| ≤ tan(π/8).
    let (small, large) = (y.abs().min(x.abs()), y.abs().max(x.abs()));
    let is_past_pi_8 = (large * (SQRT_2 - 1.0)).lt(small);
    let z = V::select(is_past_pi_8, small - large, small)
        / V::select(is_past_pi_8, small + large, large).at_least(1e-37);
    let offset = V::select(is_past_pi_8, x.splat(FRAC_PI_4), x.zero());
    let angle = z.mul_add(polynomial(-(z * z), terms), offset);
    let angle = V::select(x.abs().lt(y.abs()), -angle + FRAC_PI_2, angle);
    let angle = V::select(x.below(0.0), -angle + PI, angle);
    V::select(y.below(0.0), -angle, angle)
}

/// Wraps an angle into the range from −π to π.
#[inline(always)]
pub fn principal_angle<V: Number>(angle: V) -> V {
    (angle * (1.0 / TAU)).round().mul_add(angle.splat(-TAU), angle)
}

/// GLSL's `smoothstep(0, 1, t)`. It is symmetric: smoothstep(t) + smoothstep(1 − t) = 1.
#[inline(always)]
pub fn smoothstep<V: Number>(t: V) -> V {
    let t = t.clamped(0.0, 1.0);
    t * t * (t * -2.0 + 3.0)
}

/// The remainder and then the quotient of a floored division, for integers that are held as floats.
#[inline(always)]
pub fn rem_div<V: Number>(dividend: V, divisor: V) -> (V, V) {
    // The half keeps an exact multiple from being rounded down.
    let quotient = ((dividend + 0.5) / divisor).floor();
    (dividend - quotient * divisor, quotient)
}

/// `magnitude`, negated where `sign` is negative. Unlike IEEE's copysign it takes no absolute value.
#[inline(always)]
pub fn copy_sign<V: Number>(magnitude: V, sign: V) -> V {
    V::select(sign.below(0.0), -magnitude, magnitude)
}

/// Rounds to a number of significant decimal digits.
pub fn round_to_digits(number: f64, digits: usize) -> f64 {
    format!("{number:.*e}", digits - 1).parse().unwrap_or(number)
}

/// The cubic Hermite polynomial that goes from 0 to `rise` as `t` goes from 0 to 1, with the slopes `start` and `end`.
pub fn hermite(t: f64, rise: f64, start: f64, end: f64) -> f64 {
    t * (start + t * (3.0 * rise - 2.0 * start - end + t * (start + end - 2.0 * rise)))
}

/// Finds by bisection where a predicate changes, given that it `holds` at `inside` and not at `outside`. Returns the
/// last point at which it held.
pub fn bisect(mut inside: f64, mut outside: f64, holds: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..128 {
        let middle = (inside + outside) / 2.0;
        *if holds(middle) { &mut inside } else { &mut outside } = middle;
    }
    inside
}

/// The product of a row-major matrix from the host and a vector.
#[inline(always)]
pub fn transform<V: Number, const ROWS: usize, const N: usize>(
    matrix: &[[f64; N]; ROWS],
    vector: [V; N],
) -> [V; ROWS] {
    let mut product = [vector[0].zero(); ROWS];
    for (sum, row) in product.iter_mut().zip(matrix) {
        *sum = vector[0] * row[0];
        for column in 1..N {
            *sum = vector[column].mul_add(sum.splat(row[column]), *sum);
        }
    }
    product
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::{Index, InstructionSet, Item, Precision, RayKernel, SoaBuffer};

    /// A kernel that measures each function's error against a reference value, in either precision. `widen` converts
    /// from the `f32` of its buffers, and `narrow` converts back.
    struct Errors<'a> {
        /// The arguments x and y, and then each function's reference value as the sum of two `f32`s.
        given: &'a SoaBuffer<[[f64; 2]; 7]>,
        /// Each function's error: relative for `exp` and the inverse tenth root, and absolute for the others.
        found: SoaBuffer<[f64; 6]>,
    }

    impl RayKernel for Errors<'_> {
        #[inline(always)]
        fn run<V: Number>(&mut self, item: Item<V::Single>) {
            let [[x, y], given @ ..] = self.given.get(item);
            let (x, y) = (V::widen(x), V::widen(y));
            let (sin, cos) = sin_cos(x);
            let root = exp(x).approx_inverse_tenth_root();
            let ours = [sin, cos, exp(x), ln(exp(x)), atan2(x, y), root];
            let mut errors = [item.zero; 6];
            for index in 0..6 {
                let [high, low] = given[index];
                let unit = if matches!(index, 2 | 5) { V::widen(high) } else { x.one() };
                errors[index] = ((ours[index] - V::widen(high) - V::widen(low)) / unit).narrow();
            }
            self.found.scatter(Index(item.index()), item.active, errors);
        }
    }

    #[test]
    fn functions_match_the_standard_library_on_every_instruction_set() {
        let single = |value: f64| f64::from(value as f32);
        let split = |value: f64| [single(value), value - single(value)];
        let count = 7999;
        let mut given = SoaBuffer::new(count);
        for index in 0..count {
            let x = single((index as f64 - 4000.0) * 0.00173);
            let y = single(x * x - 3.0);
            let [a, b, c, d, e, f] =
                [x.sin(), x.cos(), x.exp(), x, x.atan2(y), (-0.1 * x).exp()].map(split);
            given.host_set(index, [[x, y], a, b, c, d, e, f]);
        }
        for set in InstructionSet::available() {
            for (precision, limit) in [(Precision::Single, 2e-6), (Precision::Double, 1e-14)] {
                let mut errors = Errors { given: &given, found: SoaBuffer::new(count) };
                errors.launch_in(precision, count, set);
                for [exact @ .., rough] in (0..count).map(|index| errors.found.host_get(index)) {
                    assert!(exact.iter().all(|error| error.abs() < limit), "{exact:?}");
                    assert!(rough.abs() < 0.08);
                }
            }
        }
    }
}
