//! One octave of gradient noise in three dimensions (Perlin 1985), on a lattice whose planes can slide past
//! each other.

use crate::kernel::random::KEY_MULTIPLIERS;
use crate::kernel::{Bundle, Real, inlined, math, record};

/// The standard deviations of the three numbers of a grain, for gradients that are uniform in ±2³¹.
const VALUE_SIGMA: f64 = 0.1853 * (1u32 << 31) as f64;
const SECONDARY_SIGMA: f64 = 0.38 * (1u32 << 31) as f64;
const SLOPE_SIGMA: f64 = 0.478 * (1u32 << 31) as f64;
/// The rise of the field across a cell, at a slope of 1.
pub const SLOPE_SCALE: f64 = SLOPE_SIGMA / VALUE_SIGMA;
/// (1 − this × a footprint's variance in cells²)⁴ is nearly a Gaussian's response to the noise.
const LOWPASS_FALLOFF: f64 = 1.1;

record! {
    /// Three numbers with a mean of 0, a variance of 1 and no correlation.
    pub struct NoiseSample<V> {
        value: V,
        /// A by-product, which is one component of the gradients as a value noise.
        secondary: V,
        /// The rise of the field across the planes.
        slope: V,
    }
}

/// The noise at `x` cells across the planes. Its place (y, z) is given for the plane before it and for the one after.
/// The lattice repeats after a whole `period` in y, which is given in periods.
#[inline(always)]
pub fn gradient_noise<V: Real>(
    seed: V::Word,
    x: V,
    places: [[V; 2]; 2],
    period: V,
) -> NoiseSample<V> {
    let (key, dx) = (x.floor().to_int() * KEY_MULTIPLIERS[0] + seed, x - x.floor());
    let near = plane_noise(key, dx, places[0], period);
    let far = plane_noise(key + KEY_MULTIPLIERS[0], dx - 1.0, places[1], period);
    // Across the planes the fade is a quintic, so that the slope has no crease.
    let fade = dx.square() * dx * math::polynomial(dx, &[10.0, -15.0, 6.0]);
    let NoiseSample { value, secondary, slope } = near.mix(far, fade);
    let fade_slope = (dx * (dx - 1.0)).square() * 30.0;
    NoiseSample {
        value: value * (1.0 / VALUE_SIGMA),
        secondary: secondary * (1.0 / SECONDARY_SIGMA),
        slope: fade_slope.mul_add(far.value - near.value, slope) * (1.0 / SLOPE_SIGMA),
    }
}

/// What one plane gives at `dx` from itself.
#[inline(always)]
fn plane_noise<V: Real>(key: V::Word, dx: V, [y, z]: [V; 2], period: V) -> NoiseSample<V> {
    let y = (y - y.floor()) * period;
    let (row, level) = (y.floor().min(period - 1.0), z.floor());
    let (dy, dz) = (y - row, z - level);
    let rows = [row, (row + 1.0).zero_unless((row + 1.0).lt(period))];
    let level = level.to_int() * KEY_MULTIPLIERS[2];
    let corner = inlined!(|line: V::Word, level: V::Word, dy: V, dz: V| {
        // One product mixes the high half of a word well enough, and five bits of that lead each component. The
        // key keeps the compiler from making each shift another product.
        let bits = ((line ^ level) * 0x2c1b_3c6d) ^ key;
        let [a, b, c] = [V::from_int(bits), V::from_int(bits << 5), V::from_int(bits << 10)];
        NoiseSample { value: b.mul_add(dy, c * dz), secondary: c, slope: a }
    });
    let fade = inlined!(|t: V| t.square() * math::polynomial(t, &[3.0, -2.0]));
    let edge = inlined!(|row: V, dy: V| {
        let line = key ^ (row.to_int() * KEY_MULTIPLIERS[1]);
        corner(line, level, dy, dz)
            .mix(corner(line, level + KEY_MULTIPLIERS[2], dy, dz - 1.0), fade(dz))
    });
    let within = edge(rows[0], dy).mix(edge(rows[1], dy - 1.0), fade(dy));
    NoiseSample { value: within.slope.mul_add(dx, within.value), ..within }
}

/// The part of the noise that is left under a footprint with this variance, in cells².
#[inline(always)]
pub fn lowpass_gain<V: Real>(blur: V) -> V {
    (blur * -LOWPASS_FALLOFF + 1.0).at_least(0.0).square().square()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::random::{SplitMix64, hash};

    fn at(seed: u32, x: f64, y: f64, z: f64) -> NoiseSample {
        gradient_noise(hash(f64::from(seed).to_int()), x, [[y, z]; 2], 7.0)
    }

    #[test]
    fn its_three_numbers_have_unit_variance_and_no_correlation() {
        let mut random = SplitMix64(1985);
        let mut next = || f64::from(random.uniform()) * 50.0;
        let grains: Vec<_> = (0..40_000).map(|_| at(1, next(), next(), next())).collect();
        let numbers = |grain: &NoiseSample| [grain.value, grain.secondary, grain.slope];
        for (i, j) in [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)] {
            let products = grains.iter().map(numbers).map(|numbers| numbers[i] * numbers[j]);
            let moment = products.sum::<f64>() / grains.len() as f64;
            assert!((moment - f64::from(i == j)).abs() < 0.05, "{i} {j}: {moment}");
        }
    }

    #[test]
    fn it_closes_around_its_period_and_its_slope_is_its_derivative() {
        for seed in 0..50 {
            let field = |x: f64, y: f64| at(seed, x, y, 0.3).value;
            assert!((field(2.4, 1e-6) - field(2.4, -1e-6)).abs() < 1e-3);
            let rise = (field(2.401, 0.2) - field(2.399, 0.2)) / 0.002;
            assert!(
                (rise * VALUE_SIGMA / SLOPE_SIGMA - at(seed, 2.4, 0.2, 0.3).slope).abs() < 1e-3
            );
        }
    }
}
