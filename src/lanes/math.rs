//! Elementary functions on lanes. Each is a short series after a range reduction, with as many
//! terms as the lanes' precision needs.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI, SQRT_2, TAU};

use super::Real;

/// The polynomial with these coefficients, lowest power first.
#[inline(always)]
pub fn polynomial<V: Real>(x: V, coefficients: &[f64]) -> V {
    let last = coefficients.len() - 1;
    let mut sum = x.splat(coefficients[last]);
    for power in (0..last).rev() {
        sum = sum.mul_add(x, x.splat(coefficients[power]));
    }
    sum
}

/// The first `single` terms of a series on `f32` lanes, and all of them on `f64` lanes.
#[inline(always)]
fn series<V: Real>(x: V, coefficients: &[f64], single: usize) -> V {
    polynomial(x, if V::SINGLE { &coefficients[..single] } else { coefficients })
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

/// 1/first!, 1/(first + stride)!, …
const fn inverse_factorials<const N: usize>(first: usize, stride: usize) -> [f64; N] {
    let mut terms = [1.0; N];
    let mut k = 0;
    while k < N {
        let mut factor = first + k * stride;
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
pub fn ln<V: Real>(x: V) -> V {
    let (exponent, mantissa) = (x * SQRT_2).split_exponent();
    let z = (mantissa - SQRT_2) / (mantissa + SQRT_2);
    (z * 2.0).mul_add(series(z * z, &ODD_RECIPROCALS[..10], 4), exponent * LN_2)
}

/// e^x, for x held within ±80.
#[inline(always)]
pub fn exp<V: Real>(x: V) -> V {
    const TERMS: [f64; 13] = inverse_factorials(0, 1);
    let x = x.at_least(-80.0).at_most(80.0);
    let whole = (x * LOG2_E).round();
    series(whole.mul_add(x.splat(-LN_2), x), &TERMS, 7) * whole.power_of_two()
}

/// The sine and the cosine.
#[inline(always)]
pub fn sin_cos<V: Real>(angle: V) -> (V, V) {
    const SINE: [f64; 10] = inverse_factorials(1, 2);
    const COSINE: [f64; 11] = inverse_factorials(0, 2);
    let half_turns = (angle * (1.0 / PI)).round();
    let x = half_turns.mul_add(angle.splat(-PI), angle);
    let odd = (half_turns - (half_turns * 0.5).round() * 2.0).abs();
    let sign = odd * -2.0 + 1.0;
    let square = -(x * x);
    (series(square, &SINE, 6) * x * sign, series(square, &COSINE, 7) * sign)
}

/// The angle of the point (x, y), from −π to π.
#[inline(always)]
pub fn atan2<V: Real>(y: V, x: V) -> V {
    if V::SINGLE { rough_atan2(y, x) } else { atan2_from(y, x, &ODD_RECIPROCALS) }
}

/// The same at the precision of `f32`, on any lanes.
#[inline(always)]
pub fn rough_atan2<V: Real>(y: V, x: V) -> V {
    atan2_from(y, x, &ODD_RECIPROCALS[..7])
}

#[inline(always)]
fn atan2_from<V: Real>(y: V, x: V, terms: &[f64]) -> V {
    let (small, large) = (y.abs().min(x.abs()), y.abs().max(x.abs()));
    let past_eighth = (large * (SQRT_2 - 1.0)).lt(small);
    let z = V::select(past_eighth, small - large, small)
        / V::select(past_eighth, small + large, large).at_least(1e-37);
    let offset = V::select(past_eighth, x.splat(FRAC_PI_4), x.zero());
    let angle = z.mul_add(polynomial(-(z * z), terms), offset);
    let angle = V::select(x.abs().lt(y.abs()), -angle + FRAC_PI_2, angle);
    let angle = V::select(x.below(0.0), -angle + PI, angle);
    V::select(y.below(0.0), -angle, angle)
}

/// The same angle, from −π to π.
#[inline(always)]
pub fn principal_angle<V: Real>(angle: V) -> V {
    (angle * (1.0 / TAU)).round().mul_add(angle.splat(-TAU), angle)
}

/// The nearest whole number, for x within ±2²². It is a few times as fast as `as`, which saturates: the
/// sum's last bits are that number.
#[inline(always)]
pub fn nearest(x: f32) -> i32 {
    const SHIFTER: f32 = (3 << 22) as f32;
    (x + SHIFTER).to_bits().wrapping_sub(SHIFTER.to_bits()) as i32
}

/// The index of the unit cell that holds x. On the border of two, it may be either.
#[inline(always)]
pub fn cell(x: f32) -> i32 {
    nearest(x - 0.5)
}

/// The last number on the way from `inside` to `outside` for which a test holds.
pub fn bisect(mut inside: f64, mut outside: f64, holds: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..128 {
        let middle = (inside + outside) / 2.0;
        *if holds(middle) { &mut inside } else { &mut outside } = middle;
    }
    inside
}

/// The product of a matrix, given by rows, and a vector.
#[inline(always)]
pub fn transform<V: Real, const ROWS: usize, const N: usize>(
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

#[inline(always)]
pub fn dot<V: Real>(a: [V; 3], b: [V; 3]) -> V {
    a[0].mul_add(b[0], a[1].mul_add(b[1], a[2] * b[2]))
}

#[inline(always)]
pub fn scale<V: Real>(vector: [V; 3], factor: V) -> [V; 3] {
    [vector[0] * factor, vector[1] * factor, vector[2] * factor]
}

#[inline(always)]
pub fn normalize<V: Real>(vector: [V; 3]) -> [V; 3] {
    scale(vector, dot(vector, vector).sqrt().recip())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lanes::{InstructionSet, Kernel};

    struct AgainstStd;

    impl Kernel for AgainstStd {
        fn run<V: Real>(&mut self, zero: V) {
            let limit = if V::SINGLE { 2e-6 } else { 1e-14 };
            for step in -400..400 {
                let x = zero.fill(|lane| f64::from(step) * 0.0173 + lane as f64 * 0.001);
                let y = x * x - 3.0;
                let (sin, cos) = sin_cos(x);
                for i in 0..V::LANES {
                    let (at, other) = (x.lane(i), y.lane(i));
                    assert!((sin.lane(i) - at.sin()).abs() < limit);
                    assert!((cos.lane(i) - at.cos()).abs() < limit);
                    assert!((exp(x).lane(i) / at.exp() - 1.0).abs() < limit);
                    assert!((ln(exp(x)).lane(i) - at).abs() < limit);
                    assert!((atan2(x, y).lane(i) - at.atan2(other)).abs() < limit);
                    let root = exp(x).rough_inverse_tenth_root().lane(i);
                    assert!((root / (-0.1 * at).exp() - 1.0).abs() < 0.08);
                }
            }
        }
    }

    #[test]
    fn functions_match_the_standard_library_on_every_instruction_set() {
        for set in InstructionSet::available() {
            set.run_single(&mut AgainstStd);
            set.run_double(&mut AgainstStd);
        }
    }
}
