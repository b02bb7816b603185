//! Two independent fields of fractal gradient noise on a cylinder.

use std::f64::consts::TAU;

use crate::lanes::random::STRIDES;
use crate::lanes::{Bundle, Real, Vector, inlined, repeat, unrolled, when};

const OCTAVES: i32 = 8;
/// Lattice cells to a unit of ln r in the first octave, and the ratio from each to the next.
const FIRST_FREQUENCY: f64 = 4.5;
const LACUNARITY: f64 = 2.05;
const GAIN: f64 = 0.84;
/// How much longer than wide a cell is, before it is sheared.
pub const ELONGATION: f64 = 6.5;
/// The standard deviation of one octave, whose gradients are uniform in ±1.
const DEVIATION: f64 = 0.176;
/// (1 − this × the footprint's variance in cells²)⁴ is nearly a Gaussian's response to an octave.
const FADING: f64 = 1.1;
/// A word as a number from −1 to 1.
const PER_WORD: f64 = 1.0 / (1u32 << 31) as f64;

/// One pattern, at one place.
#[derive(Clone, Copy)]
pub struct Layer<V: Real> {
    pub seed: V::Word,
    pub weight: V,
    /// Each layer has an origin of its own, which keeps the lattices of layers and octaves from lining up.
    pub ln_r: V,
    /// The azimuth in turns, from 0 to 1.
    pub turns: V,
    /// The footprint's variance in that azimuth, in turns².
    pub blur: V,
}

/// The two fields at one place. Unfiltered, each has a mean of 0 and a variance of 1.
pub struct Noise<V> {
    pub fields: Vector<V, 2>,
    /// The variance that the footprint has averaged away.
    pub lost: V,
}

/// The weighted sum of some layers, where the footprint's variance in ln r is `radial_blur`.
#[inline(always)]
pub fn noise<V: Real>(radial_blur: V, layers: &[Layer<V>], live: V::Mask) -> Noise<V> {
    let zero = radial_blur.zero();
    let norm = ((1.0 - GAIN.powi(2 * OCTAVES)) / (1.0 - GAIN * GAIN)).sqrt();
    let (mut octave, mut radial, mut amplitude) = (zero, zero + FIRST_FREQUENCY, zero + 1.0 / norm);
    let (mut fields, mut kept) = (Vector::filled(zero), zero);
    let mut least_blur = layers[0].blur;
    for layer in layers {
        least_blur = layer.blur.min(least_blur);
    }
    let cells_around = inlined!(|radial: V| (radial * (TAU / ELONGATION)).round());
    let is_seen = inlined!(|octave: V, radial: V| {
        let blur = radial.square().mul_add(radial_blur, cells_around(radial).square() * least_blur);
        live & octave.below(OCTAVES.into()) & blur.below(1.0 / FADING)
    });
    repeat!(while is_seen(octave, radial) => [octave, radial, amplitude, fields, kept] {
        let around = cells_around(radial);
        for layer in layers {
            let blur = radial.square().mul_add(radial_blur, around.square() * layer.blur);
            let weight = (blur * -FADING + 1.0).at_least(0.0).square().square() * layer.weight * amplitude;

            when!(live & weight.above(0.0) => [fields, kept] {
                let seed = layer.seed + octave.whole() * STRIDES[2];
                fields = fields.plus(gradient_noise(seed, radial * layer.ln_r, around * layer.turns, around), weight);
                kept = weight.mul_add(weight, kept);
            });
        }
        (octave, radial, amplitude) = (octave + 1.0, radial * LACUNARITY, amplitude * GAIN);
    });
    Noise { fields: fields * (zero + PER_WORD / DEVIATION), lost: (-kept + 1.0).at_least(0.0) }
}

/// Perlin's noise, twice over and in units of [`PER_WORD`], with a whole period in y. y is from 0 to the
/// period.
#[inline(always)]
fn gradient_noise<V: Real>(seed: V::Word, x: V, y: V, period: V) -> Vector<V, 2> {
    let (left, top) = (x.floor(), y.floor().min(period - 1.0));
    let (dx, dy) = (x - left, y - top);
    let (across, down) = (fade(dx), fade(dy));
    let column = left.whole() * STRIDES[0] + seed;
    let mut sums = Vector::filled(x.zero());
    unrolled!(row < 2 => {
        let (line, dy, height) = if row == 0 { (top, dy, -down + 1.0) } else { ((top + 1.0).only((top + 1.0).lt(period)), dy - 1.0, down) };
        let line = line.whole() * STRIDES[1];
        unrolled!(col < 2 => {
            let (column, dx, width) =
                if col == 0 { (column, dx, -across + 1.0) } else { (column + STRIDES[0], dx - 1.0, across) };
            // One product mixes the high half of a word well enough, and four bits of that lead each component of
            // a gradient. This is most of the cost of turbulent gas.
            let bits = (column ^ line) * STRIDES[2];
            let gradients = inlined!(|first: u32| {
                Vector([V::from_whole(bits << first), V::from_whole(bits << (first + 8))])
            });
            let weight = height * width;
            sums = sums.plus(gradients(0), dx * weight).plus(gradients(4), dy * weight);
        });
    });
    sums
}

#[inline(always)]
fn fade<V: Real>(t: V) -> V {
    t * t * t * t.mul_add(t.mul_add(t.constant(6.0), t.constant(-15.0)), t.constant(10.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lanes::random::hash;

    #[test]
    fn fields_have_unit_variance_and_close_around_the_circle() {
        let at = |ln_r: f64, seed: u32, turns: f64| {
            let seed = hash(f64::from(seed).whole());
            noise(0.0, &[Layer { seed, ln_r, weight: 1.0, turns, blur: 0.0 }], true)
        };
        let scattered =
            |i: u32| at(2.0 + f64::from(i) * 1e-4, i, (f64::from(i) * 0.618_034).fract());
        let squares: f64 = (0..20_000).map(|i| scattered(i).fields[1].powi(2)).sum();
        assert!((squares / 20_000.0 - 1.0).abs() < 0.05, "{}", squares / 20_000.0);
        for seed in 0..50 {
            assert!((at(2.0, seed, 0.0).fields[0] - at(2.0, seed, 1.0).fields[0]).abs() < 1e-3);
        }
    }
}
