//! One octave of three-dimensional gradient noise (Perlin 1985), with its derivative along x and a low-pass gain.
//!
//! The disk, the jets and planets' clouds sum octaves of it. Unlike the usual noise, each of the lattice's planes of
//! constant x can have its own offset in (y, z). That lets the disk's rings slide past each other. The lattice is
//! periodic in y, so it can close around a circle.
//!
//! In this [compute-kernel](crate::kernel) code, the type `V` is one float per SIMD lane, `V::Word` is a `u32` per
//! lane, `record!` declares a struct of `V`s, and `inlined!` forces a closure inline.

use crate::kernel::random::KEY_MULTIPLIERS;
use crate::kernel::{Bundle as _, Real, inlined, math, record};

/// The standard deviation of the raw noise, for gradient components that are uniform in ±2³¹.
const VALUE_SIGMA: f64 = 0.1853 * (1u32 << 31) as f64;
/// The standard deviation of the raw [secondary](NoiseSample::secondary) channel.
const SECONDARY_SIGMA: f64 = 0.38 * (1u32 << 31) as f64;
/// The standard deviation of the raw derivative along x.
const SLOPE_SIGMA: f64 = 0.478 * (1u32 << 31) as f64;
/// The derivative of a sample's `value` along x, per cell, when its `slope` is 1.
pub const SLOPE_SCALE: f64 = SLOPE_SIGMA / VALUE_SIGMA;
/// The coefficient in [`lowpass_gain`] that makes it close to a Gaussian filter's response to the noise.
const LOWPASS_FALLOFF: f64 = 1.1;

record! {
    /// Three uncorrelated channels of noise, each with a mean of 0 and a variance of 1.
    pub struct NoiseSample<V> {
        /// The gradient noise itself.
        value: V,
        /// A nearly free second channel: value noise made from one component of the lattice's gradients.
        secondary: V,
        /// The derivative of `value` along x, divided by [`SLOPE_SCALE`].
        slope: V,
    }
}

/// The noise at `x`, in cells of the lattice. `positions` has the point's (y, z) in the lattice plane before x, and in
/// the one after.
///
/// z is in cells. y is in periods, and one period is `period` cells, which must be a whole number.
#[inline(always)]
pub fn gradient_noise<V: Real>(
    seed: V::Word,
    x: V,
    positions: [[V; 2]; 2],
    period: V,
) -> NoiseSample<V> {
    // Each axis has a large odd multiplier, by which its integer coordinate enters the hash.
    let (key, dx) = (x.floor().to_int() * KEY_MULTIPLIERS[0] + seed, x - x.floor());
    let near = plane_noise(key, dx, positions[0], period);
    let far = plane_noise(key + KEY_MULTIPLIERS[0], dx - 1.0, positions[1], period);
    // The interpolant along x is a quintic, so that the slope has no crease.
    let fade = dx.square() * dx * math::polynomial(dx, &[10.0, -15.0, 6.0]);
    let NoiseSample { value, secondary, slope } = near.mix(far, fade);
    let fade_slope = (dx * (dx - 1.0)).square() * 30.0;
    NoiseSample {
        value: value * (1.0 / VALUE_SIGMA),
        secondary: secondary * (1.0 / SECONDARY_SIGMA),
        slope: fade_slope.mul_add(far.value - near.value, slope) * (1.0 / SLOPE_SIGMA),
    }
}

/// The raw contribution of one lattice plane, whose hash is `key`, at a distance `dx` from it. A row is the lattice's
/// index along y, and a layer its index along z.
#[inline(always)]
fn plane_noise<V: Real>(key: V::Word, dx: V, [y, z]: [V; 2], period: V) -> NoiseSample<V> {
    let y = (y - y.floor()) * period;
    let (row, layer) = (y.floor().min(period - 1.0), z.floor());
    let (dy, dz) = (y - row, z - layer);
    let rows = [row, (row + 1.0).zero_unless((row + 1.0).lt(period))];
    let layer = layer.to_int() * KEY_MULTIPLIERS[2];
    let corner = inlined!(|row_key: V::Word, layer: V::Word, dy: V, dz: V| {
        // One multiplication mixes a word's high half well enough, and each gradient component starts with a different
        // five bits of it. The XOR with `key` keeps the compiler from turning each shift into another multiplication.
        let bits = ((row_key ^ layer) * 0x2c1b_3c6d) ^ key;
        let [a, b, c] = [V::from_int(bits), V::from_int(bits << 5), V::from_int(bits << 10)];
        NoiseSample { value: b.mul_add(dy, c * dz), secondary: c, slope: a }
    });
    let fade = inlined!(|t: V| t.square() * math::polynomial(t, &[3.0, -2.0]));
    let edge = inlined!(|row: V, dy: V| {
        let row_key = key ^ (row.to_int() * KEY_MULTIPLIERS[1]);
        corner(row_key, layer, dy, dz)
            .mix(corner(row_key, layer + KEY_MULTIPLIERS[2], dy, dz - 1.0), fade(dz))
    });
    let in_plane = edge(rows[0], dy).mix(edge(rows[1], dy - 1.0), fade(dy));
    NoiseSample { value: in_plane.slope.mul_add(dx, in_plane.value), ..in_plane }
}

/// The fraction of an octave's amplitude that remains under a footprint with this variance, in cells². It reaches 0, so
/// a sum of octaves can stop there.
#[inline(always)]
pub fn lowpass_gain<V: Real>(variance: V) -> V {
    (variance * -LOWPASS_FALLOFF + 1.0).at_least(0.0).square().square()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::random::{SplitMix64, hash};

    fn at(seed: u32, x: f64, y: f64, z: f64) -> NoiseSample {
        gradient_noise(hash(f64::from(seed).to_int()), x, [[y, z]; 2], 7.0)
    }

    #[test]
    fn the_channels_have_unit_variance_and_no_correlation() {
        let mut random = SplitMix64(1985);
        let mut next = || f64::from(random.uniform()) * 50.0;
        let samples: Vec<_> = (0..40_000).map(|_| at(1, next(), next(), next())).collect();
        let channels = |sample: &NoiseSample| [sample.value, sample.secondary, sample.slope];
        for (i, j) in [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)] {
            let products = samples.iter().map(channels).map(|channels| channels[i] * channels[j]);
            let moment = products.sum::<f64>() / samples.len() as f64;
            assert!((moment - f64::from(i == j)).abs() < 0.05, "{i} {j}: {moment}");
        }
    }

    #[test]
    fn the_noise_is_periodic_and_its_slope_is_its_derivative() {
        for seed in 0..50 {
            let value = |x: f64, y: f64| at(seed, x, y, 0.3).value;
            assert!((value(2.4, 1e-6) - value(2.4, -1e-6)).abs() < 1e-3);
            let derivative = (value(2.401, 0.2) - value(2.399, 0.2)) / 0.002;
            assert!(
                (derivative * VALUE_SIGMA / SLOPE_SIGMA - at(seed, 2.4, 0.2, 0.3).slope).abs()
                    < 1e-3
            );
        }
    }
}
