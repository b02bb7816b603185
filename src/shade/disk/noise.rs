//! Two independent fields of fractal gradient noise on a cylinder, with an octave on each SIMD lane.

use std::f32::consts::TAU;

use fearless_simd::{Level, dispatch, f32x8, i32x8, prelude::*, u32x8};

const OCTAVES: usize = 8;
/// Lattice cells to a unit of ln r in the first octave, and the ratio from each to the next.
const FIRST_FREQUENCY: f32 = 4.5;
const LACUNARITY: f32 = 2.05;
const GAIN: f32 = 0.84;
/// How much longer than wide a cell is, before it is sheared.
pub const ELONGATION: f32 = 6.5;
/// The standard deviation of one octave, whose gradients are uniform in ±1.
const DEVIATION: f32 = 0.176;

/// One pattern, at one place.
#[derive(Clone, Copy, Debug, Default)]
pub struct Layer {
    pub seed: u32,
    pub weight: f32,
    pub ln_r: f32,
    /// The azimuth in turns, from 0 to 1.
    pub turns: f32,
    /// The footprint's variance in that azimuth, in turns².
    pub blur: f32,
}

/// The two fields at one place. Unfiltered, each has a mean of 0 and a variance of 1.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub fields: [f32; 2],
    /// The variance that the footprint has averaged away.
    pub lost: f32,
}

#[derive(Clone, Debug)]
pub struct Noise {
    level: Level,
    radial: [f32; OCTAVES],
    around: [f32; OCTAVES],
    amplitude: [f32; OCTAVES],
}

impl Noise {
    pub fn new() -> Self {
        let radial: [f32; OCTAVES] =
            std::array::from_fn(|k| FIRST_FREQUENCY * LACUNARITY.powi(k as i32));
        let norm = (0..OCTAVES).map(|k| GAIN.powi(2 * k as i32)).sum::<f32>().sqrt();
        Self {
            level: Level::new(),
            radial,
            around: radial.map(|cells| (cells * TAU / ELONGATION).round()),
            amplitude: std::array::from_fn(|k| GAIN.powi(k as i32) / norm),
        }
    }

    /// The weighted sum of some layers, where the footprint's variance in ln r is `radial_blur`.
    pub fn sample(&self, radial_blur: f32, layers: &[Layer]) -> Sample {
        dispatch!(self.level, simd => self.sample_on(simd, radial_blur, layers))
    }

    #[inline(always)]
    fn sample_on<S: Simd>(&self, simd: S, radial_blur: f32, layers: &[Layer]) -> Sample {
        let radial = f32x8::load_array(simd, self.radial);
        let around = f32x8::load_array(simd, self.around);
        let octave = u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]) * 0x3c6e_f372;
        let zero = f32x8::splat(simd, 0.0);
        let mut fields = [zero; 2];
        let mut kept = zero;
        for layer in layers {
            // Nearly a Gaussian's response to the octave's band of frequencies.
            let blur = radial * radial * radial_blur + around * around * layer.blur;
            let response = (blur * -1.1 + 1.0).max(0.0);
            let weight = response * response * (response * response) * layer.weight;
            let weight = weight * f32x8::load_array(simd, self.amplitude);

            // Offsets keep the lattices of layers and octaves from lining up.
            let seed = mix(octave + layer.seed);
            let x = radial * layer.ln_r + byte(seed, 0);
            let y = around * layer.turns + (byte(seed, 1) + 1.0) * 0.5;
            let values = gradient_noise(seed, x, y, around);
            fields = [values[0].mul_add(weight, fields[0]), values[1].mul_add(weight, fields[1])];
            kept = weight.mul_add(weight, kept);
        }
        Sample {
            fields: [fields[0].reduce_sum() / DEVIATION, fields[1].reduce_sum() / DEVIATION],
            lost: (1.0 - kept.reduce_sum()).max(0.0),
        }
    }
}

/// Perlin's noise, twice over, with a whole period in y. y is from 0 to the period plus 1.
#[inline(always)]
fn gradient_noise<S: Simd>(
    seed: u32x8<S>,
    x: f32x8<S>,
    y: f32x8<S>,
    period: f32x8<S>,
) -> [f32x8<S>; 2] {
    let (left, top) = (x.floor(), y.floor());
    let (dx, dy) = (x - left, y - top);
    let (across, down) = (fade(dx), fade(dy));
    let column = whole(left) * 0x9e37_79b1 + seed;
    let mut sums = [x * 0.0; 2];
    for row in 0..2 {
        let line = top + row as f32;
        let line = whole(line.simd_ge(period).select(line - period, line)) * 0x85eb_ca77;
        let height = if row == 0 { -down + 1.0 } else { down };
        for col in 0..2 {
            let hash = mix((column + 0x9e37_79b1 * col) ^ line);
            let weight = height * if col == 0 { -across + 1.0 } else { across };
            let (u, v) = ((dx - col as f32) * weight, (dy - row as f32) * weight);
            sums[0] = byte(hash, 0).mul_add(u, byte(hash, 1).mul_add(v, sums[0]));
            sums[1] = byte(hash, 2).mul_add(u, byte(hash, 3).mul_add(v, sums[1]));
        }
    }
    sums
}

#[inline(always)]
fn fade<S: Simd>(t: f32x8<S>) -> f32x8<S> {
    t * t * t * (t * (t * 6.0 - 15.0) + 10.0)
}

#[inline(always)]
fn whole<S: Simd>(value: f32x8<S>) -> u32x8<S> {
    value.to_int::<i32x8<S>>().bitcast()
}

#[inline(always)]
fn mix<S: Simd>(key: u32x8<S>) -> u32x8<S> {
    let key = (key ^ (key >> 15)) * 0x2c1b_3c6d;
    let key = (key ^ (key >> 13)) * 0x297a_2d39;
    key ^ (key >> 16)
}

/// One byte of a hash, as a number from −1 to 1.
#[inline(always)]
fn byte<S: Simd>(hash: u32x8<S>, index: u32) -> f32x8<S> {
    (hash << (8 * index)).bitcast::<i32x8<S>>().to_float::<f32x8<S>>() * (1.0 / (1u32 << 31) as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_have_unit_variance_and_close_around_the_circle() {
        let noise = Noise::new();
        let at = |ln_r, seed, turns| {
            noise.sample(0.0, &[Layer { seed, ln_r, weight: 1.0, turns, blur: 0.0 }])
        };
        let squares: f32 =
            (0..20_000).map(|i| at(2.0 + i as f32 * 1e-4, i, 0.3).fields[1].powi(2)).sum();
        assert!((squares / 20_000.0 - 1.0).abs() < 0.05, "{}", squares / 20_000.0);
        for seed in 0..50 {
            assert!((at(2.0, seed, 0.0).fields[0] - at(2.0, seed, 1.0).fields[0]).abs() < 1e-3);
        }
    }
}
