//! A pattern that is born, shears with the orbit, and fades.
//!
//! One pattern that turned forever would wind up into rings. So each ring-shaped band of the disk
//! has two patterns at a time, half a life apart, and a life is about one orbit of that band. The
//! squares of all weights add up to 1, which keeps the contrast constant.

use std::f32::consts::TAU;

use super::noise::{ELONGATION, Layer, Noise, Sample};
use crate::kerr::{BlackHole, GasFlow};
use crate::shade::random::Random;

/// A footprint counts as wide from this standard deviation in ln r.
const WIDE: f32 = 0.006;
/// The width of a band, in ln r.
const BAND: f32 = 0.35;
/// A feature is born as if it had been sheared for this part of a life, and so already trails.
const HEAD_START: f32 = 0.35;

/// In a thick disk, going up is like going on in time, and the two patterns lean opposite ways.
const LIVES_PER_HEIGHT: f32 = 4.0;
pub const LEAN: f32 = 0.5;

/// The footprint, in ln r, under which the finest octave is hardly blurred.
pub const FINEST: f32 = 4e-4;

/// The square of a change of (ln r, φ), as that of ln r which crosses as many features of middle age.
pub fn squared_length([outward, around]: [f32; 2]) -> f32 {
    let shear = 1.5 * TAU * (HEAD_START + 0.5);
    outward.powi(2) + ((around + shear * outward) / ELONGATION).powi(2)
}

/// A place on the disk and in time, and its footprint.
#[derive(Clone, Copy, Debug)]
pub struct Spot {
    pub r: f32,
    pub phi: f32,
    pub time: f64,
    /// cosθ, which is 0 in a thin disk.
    pub height: f32,
    /// The changes of (r, φ) over one standard deviation.
    pub axes: [[f32; 2]; 2],
}

impl Spot {
    /// Four narrower spots side by side, if this one is wide enough in radius to fade strong
    /// octaves. Fading is right only on average, so a true mean is then worth its cost.
    #[inline]
    pub fn quarters(&self) -> Option<[Self; 4]> {
        let [a, b] = self.axes;
        let radial = (a[0] * a[0] + b[0] * b[0]).sqrt();
        (radial > WIDE * self.r && radial < 0.5 * self.r).then(|| {
            // The same ellipse, as one axis that holds all the change of r and one that holds none.
            let lean = (a[0] * a[1] + b[0] * b[1]) / radial;
            let along = (a[0] * b[1] - a[1] * b[0]) / radial;
            let axes = [[0.38 * radial, 0.38 * lean], [0.0, along]];
            [-1.26, -0.35, 0.35, 1.26].map(|step| Self {
                r: self.r + step * radial,
                phi: self.phi + step * lean,
                axes,
                ..*self
            })
        })
    }
}

#[derive(Clone, Debug)]
pub struct Turbulence {
    flow: GasFlow,
    noise: Noise,
    bands: Vec<Band>,
}

#[derive(Clone, Copy, Debug)]
struct Band {
    life: f32,
    lives_per_time: f64,
    /// How many lives pass before they repeat.
    cycle: i64,
    seed: u64,
}

impl Turbulence {
    /// With a `period`, every band's life is a whole fraction of it, and the pattern repeats.
    pub fn new(hole: BlackHole, outer: f64, seed: u32, period: Option<f64>) -> Self {
        let flow = GasFlow::new(hole);
        let mut random = Random(seed.into());
        let bands = (0..(outer.ln() as f32 / BAND) as usize + 3).map(|index| {
            let orbit = flow.period(f64::from(index as f32 * BAND).exp());
            let lives = period.map(|period| (period / orbit).round().max(1.0));
            let life = period.zip(lives).map_or(orbit, |(period, lives)| period / lives);
            let cycle = lives.map_or(i64::MAX, |lives| lives as i64);
            Band { life: life as f32, lives_per_time: 1.0 / life, cycle, seed: random.bits() }
        });
        Self { flow, noise: Noise::new(), bands: bands.collect() }
    }

    #[inline]
    pub fn at(&self, spot: &Spot) -> Sample {
        let ln_r = spot.r.ln();
        let place = (ln_r / BAND).clamp(0.0, self.bands.len() as f32 - 1.001);
        let first = place as usize;
        let outward = smoothstep(place - (place as i32) as f32);
        let rate = self.flow.rate(spot.r.into()) as f32;
        let steepness = self.flow.shear(spot.r.into()) as f32;
        let axes = spot.axes.map(|[dr, dphi]| [dr / spot.r, dphi]);

        let mut layers = [Layer::default(); 4];
        for (index, layer) in layers.iter_mut().enumerate() {
            let band = &self.bands[first + index / 2];
            let offset = 0.5 * (index % 2) as f64 + 0.382 * (first + index / 2) as f64;
            let aloft = spot.height * LIVES_PER_HEIGHT;
            let lives = spot.time * band.lives_per_time + offset + f64::from(aloft);
            let born = lives as i64 - i64::from(lives < 0.0);
            let age = (lives - born as f64) as f32;
            let born = if band.cycle == i64::MAX { born } else { born.rem_euclid(band.cycle) };

            let carried = rate * band.life * (age - aloft);
            let shear = steepness * carried + 1.5 * TAU * HEAD_START;
            let turns = (spot.phi - carried + 1.5 * TAU * HEAD_START * ln_r) / TAU;
            let share = if index < 2 { 1.0 - outward } else { outward };
            *layer = Layer {
                seed: Random(band.seed ^ ((born as u64) << 1) ^ (index as u64 % 2)).bits() as u32,
                weight: (share * smoothstep(1.0 - (2.0 * age - 1.0).abs())).max(0.0).sqrt(),
                ln_r: ln_r + spot.height * if index % 2 == 0 { LEAN } else { -LEAN },
                turns: turns - (turns as i32 - i32::from(turns < 0.0)) as f32,
                blur: axes.iter().map(|[dx, dphi]| ((dphi + shear * dx) / TAU).powi(2)).sum(),
            };
        }
        self.noise.sample(axes[0][0].powi(2) + axes[1][0].powi(2), &layers)
    }
}

/// An S from 0 to 1, with smoothstep(t) + smoothstep(1 − t) = 1.
#[inline]
pub fn smoothstep(t: f32) -> f32 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
