//! Elementary functions on lanes. Each is a short series after a range reduction, with as many
//! terms as the lanes' precision needs.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI, SQRT_2, TAU};

use super::Number;

/// The golden section. Any run of its multiples is evenly spread between whole numbers.
pub const INVERSE_GOLDEN_RATIO: f64 = 0.618_033_988_749_895;

/// The polynomial with these coefficients, lowest power first.
#[inline(always)]
pub fn polynomial<V: Number>(x: V, coefficients: &[f64]) -> V {
    let last = coefficients.len() - 1;
    let mut sum = x.constant(coefficients[last]);
    for power in (0..last).rev() {
        sum = sum.mul_add(x, x.constant(coefficients[power]));
    }
    sum
}

/// The first `single` terms of a series on `f32` lanes, and all of them on `f64` lanes.
#[inline(always)]
fn series<V: Number>(x: V, coefficients: &[f64], single: usize) -> V {
    polynomial(x, if V::IS_F32 { &coefficients[..single] } else { coefficients })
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
pub fn ln<V: Number>(x: V) -> V {
    let (exponent, mantissa) = (x * SQRT_2).split_exponent();
    let z = (mantissa - SQRT_2) / (mantissa + SQRT_2);
    (z * 2.0).mul_add(series(z * z, &ODD_RECIPROCALS[..10], 4), exponent * LN_2)
}

/// e^x, for x held within ±80.
#[inline(always)]
pub fn exp<V: Number>(x: V) -> V {
    const TERMS: [f64; 13] = inverse_factorials(0, 1);
    let x = x.at_least(-80.0).at_most(80.0);
    let whole = (x * LOG2_E).round();
    series(whole.mul_add(x.splat(-LN_2), x), &TERMS, 7) * whole.exp2_int()
}

/// A positive number to a power.
#[inline(always)]
pub fn pow<V: Number>(base: V, exponent: f64) -> V {
    exp(ln(base) * exponent)
}

/// The mean of e^−s for s from 0 to a `depth`, given what is `left` there.
#[inline(always)]
pub fn mean_transmittance<V: Number>(depth: V, left: V) -> V {
    let series = (depth * (1.0 / 6.0) - 0.5) * depth + 1.0;
    V::select(depth.abs().below(0.02), series, (-left + 1.0) / depth)
}

/// x/(eˣ − 1), which Planck's law has.
#[inline(always)]
pub fn planck_factor<V: Number>(x: V) -> V {
    let left = exp(-x);
    left / mean_transmittance(x, left)
}

/// 2^x within 0.4%, with no break in itself or in its slope.
#[inline(always)]
pub fn approx_exp2<V: Number>(x: V) -> V {
    let whole = x.floor();
    polynomial(x - whole, &[1.0, 2.0 / 3.0, 1.0 / 3.0]) * whole.exp2_int()
}

/// The sine and the cosine.
#[inline(always)]
pub fn sin_cos<V: Number>(angle: V) -> (V, V) {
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
pub fn atan2<V: Number>(y: V, x: V) -> V {
    if V::IS_F32 { approx_atan2(y, x) } else { atan2_with_terms(y, x, &ODD_RECIPROCALS) }
}

/// The same at the precision of `f32`, on any lanes.
#[inline(always)]
pub fn approx_atan2<V: Number>(y: V, x: V) -> V {
    atan2_with_terms(y, x, &ODD_RECIPROCALS[..7])
}

#[inline(always)]
fn atan2_with_terms<V: Number>(y: V, x: V, terms: &[f64]) -> V {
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
pub fn principal_angle<V: Number>(angle: V) -> V {
    (angle * (1.0 / TAU)).round().mul_add(angle.splat(-TAU), angle)
}

/// An S from 0 to 1, with smoothstep(t) + smoothstep(1 − t) = 1.
#[inline(always)]
pub fn smoothstep<V: Number>(t: V) -> V {
    let t = t.clamped(0.0, 1.0);
    t * t * (t * -2.0 + 3.0)
}

/// What is left of a whole number, after as many whole `divisor`s as go into it. Then how many do.
#[inline(always)]
pub fn rem_div<V: Number>(whole: V, divisor: V) -> (V, V) {
    let times = ((whole + 0.5) / divisor).floor();
    (whole - times * divisor, times)
}

/// A size with the sign of another number.
#[inline(always)]
pub fn copy_sign<V: Number>(size: V, like: V) -> V {
    V::select(like.below(0.0), -size, size)
}

/// A number to some significant digits.
pub fn round_to_digits(number: f64, digits: usize) -> f64 {
    format!("{number:.*e}", digits - 1).parse().unwrap_or(number)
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

    /// How far each function is from the value that is given for it.
    struct Errors<'a> {
        /// x and y, and then each function's value as the sum of two `f32`s.
        given: &'a SoaBuffer<[[f64; 2]; 7]>,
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
