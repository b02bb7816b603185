//! A pattern that is born, shears with the orbit, and fades.
//!
//! One pattern that turned forever would wind up into rings. So each ring-shaped band of the disk
//! has two patterns at a time, half a life apart, and a life is about one orbit of that band. The
//! squares of all weights add up to 1, which keeps the contrast constant.

use std::f64::consts::TAU;

use super::Disk;
use super::noise::{ELONGATION, Layer, Noise, noise};
use super::spot::Spot;
use crate::kerr::{BlackHole, GasFlow};
use crate::lanes::math::{self, smoothstep};
use crate::lanes::random::{STRIDES, hash, uniform};
use crate::lanes::{Index, Real, Vector, inlined};

/// The width of a band, in ln r.
const BAND: f64 = 0.35;
/// The part of a life by which each band is ahead of the last. It is the golden section, so that no two
/// are reborn together.
const STAGGER: f64 = 0.382;
/// A feature is born as if it had been sheared for this part of a life, and so already trails.
const HEAD_START: f64 = 0.35;
/// How far a life of shear turns one ring against another, in radians for a unit of ln r.
const WINDING: f64 = 1.5 * TAU;
/// A band's patterns repeat after this many lives at the latest, so that `f32` can count them.
const MOST_LIVES: f64 = 65536.0;

/// In a thick disk, going up is like going on in time, and the two patterns lean opposite ways.
const LIVES_PER_HEIGHT: f64 = 4.0;
pub const LEAN: f64 = 0.5;

/// The footprint, in ln r, under which the finest octave is hardly blurred.
pub const FINEST: f64 = 4e-4;

/// The square of a change of (ln r, φ), as that of ln r which crosses as many features of middle age.
#[inline(always)]
pub fn squared_length<V: Real>(outward: V, around: V) -> V {
    outward.square()
        + ((around + outward * (WINDING * (HEAD_START + 0.5))) * (1.0 / ELONGATION)).square()
}

#[derive(Clone, Debug)]
pub struct Turbulence {
    flow: GasFlow,
    /// For each band: the length of a life; how many have passed at the picture's time, and what part of
    /// the next; and after how many they repeat.
    bands: Vec<[f32; 4]>,
    seed: u32,
}

impl Turbulence {
    /// If the gas has a period, every band's life is a whole fraction of it, and the pattern repeats.
    pub fn new(disk: &Disk, hole: BlackHole, time: f64) -> Self {
        let flow = GasFlow::new(hole);
        let bands = (0..(disk.edges.outer.ln() / BAND) as u32 + 3).map(f64::from).map(|index| {
            let orbit = flow.period((index * BAND).exp());
            let (life, cycle) = disk.gas.period.map_or((orbit, MOST_LIVES), |period| {
                let cycle = (period / orbit).round().clamp(1.0, MOST_LIVES);
                let cycles = (period / orbit / cycle).round().max(1.0);
                (period / (cycle * cycles), cycle)
            });
            let lives = time / life + STAGGER * index;
            [life, lives.floor().rem_euclid(cycle), lives - lives.floor(), cycle]
                .map(|part| part as f32)
        });
        let seed = hash(0.0.whole() + disk.gas.seed).into();
        Self { flow, bands: bands.collect(), seed }
    }

    #[inline(always)]
    pub fn at<V: Real>(&self, spot: &Spot<V>, live: V::Mask) -> Noise<V> {
        let ln_r = math::ln(spot.r.at_least(1e-3));
        let place = (ln_r * (1.0 / BAND)).within(0.0, self.bands.len() as f64 - 1.001);
        let inner = place.floor();
        let outward = smoothstep(place - inner);
        let (rate, steepness) = (self.flow.rate(spot.r), self.flow.shear(spot.r));
        let [Vector([dr_a, dphi_a]), Vector([dr_b, dphi_b])] = spot.axes;
        let (radial, around) = (Vector([dr_a, dr_b]) * spot.r.recip(), Vector([dphi_a, dphi_b]));
        let aloft = spot.height * LIVES_PER_HEIGHT;

        let layers = inlined!(|band: V, share: V| {
            let Vector([life, passed, begun, cycle]) = Index(band).read_four(&self.bands);
            let lives = spot.time / life + begun + aloft;
            let layer = inlined!(|lives: V, twin: u32, lean: f64| {
                let age = lives - lives.floor();
                let (born, _) = math::remainder(passed + lives.floor(), cycle);
                let carried = rate * life * (age - aloft);
                let shear = steepness * carried + WINDING * HEAD_START;
                let seed = hash(
                    ((band.whole() << 1) + twin) * STRIDES[0]
                        + born.whole() * STRIDES[1]
                        + self.seed,
                );
                let turns = (spot.phi - carried + ln_r * (WINDING * HEAD_START)) * (1.0 / TAU)
                    + uniform::<V>(seed << 16);
                Layer {
                    seed,
                    weight: (share * smoothstep(-(age * 2.0 - 1.0).abs() + 1.0))
                        .at_least(0.0)
                        .sqrt(),
                    ln_r: ln_r + spot.height * lean + uniform::<V>(seed),
                    turns: turns - turns.floor(),
                    blur: (around + radial * shear).squared() * (1.0 / (TAU * TAU)),
                }
            });
            [layer(lives, 0, LEAN), layer(lives + 0.5, 1, -LEAN)]
        });
        let layers = [layers(inner, -outward + 1.0), layers(inner + 1.0, outward)];
        noise(radial.squared(), layers.as_flattened(), live)
    }
}
