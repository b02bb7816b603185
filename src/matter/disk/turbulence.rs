//! The disk's turbulence: fractal noise in (ln r, φ, cosθ) that the orbit carries.
//!
//! One pattern that turned with the gas would wind up into rings. Here each octave's lattice is a nest of rings,
//! each of which turns whole at its own orbit's rate. Neighbors slide past each other, so an eddy is torn up in
//! the time that shear would take to do it, and the pattern never ages.

use std::f64::consts::TAU;
use std::ops::Range;

use super::Disk;
use super::octaves::{OCTAVES, Octave};
use super::spot::Spot;
use crate::kerr::{BlackHole, GasFlow};
use crate::lanes::math::{self, smoothstep};
use crate::lanes::random::hash;
use crate::lanes::{Bundle, Planes, Real, Shared, Vector, inlined, record, repeat, when};
use crate::matter::noise::{Grain, STEEPNESS, gradient_noise, surviving};

/// An octave of which a footprint leaves less than this is left out.
const FAINTEST: f64 = 0.1;
/// An octave is nearly linear over this part of a cell.
const LINEAR: f64 = 0.3;
/// The cells by which a ring's lattice rises in one orbit, so that even the ring's own gas keeps changing.
const BOILING: f64 = 0.8;
/// Heat lies along ridges, where an octave of the density is 0. The variance that rounds their crests, and the mean
/// and the standard deviation of √(n² + that) for a normal n.
const CREST: f64 = 0.1;
const RIDGE_MEAN: f64 = 0.893;
const RIDGE_DEVIATION: f64 = 0.55;

/// A pattern repeats after this many of the inner edge's orbits unless the scene says otherwise, so that `f32`
/// can count its turns. Its end fades into its start for up to this many, and for no more than half of itself, since a fade takes twice the work.
const LONGEST_PERIOD: f64 = 512.0;
const JOIN: f64 = 16.0;

record! {
    /// A place in the gas, and the footprint over which it is seen.
    pub struct Parcel<V> {
        ln_r: V,
        phi: V,
        /// cosθ.
        height: V,
        /// From the picture's time.
        time: V,
        /// The footprint's variance in ln r and in height together, its covariance, and its variance in φ.
        blur: Vector<V>,
    }
}

impl<V: Real> Parcel<V> {
    #[inline(always)]
    pub fn of(spot: &Spot<V>) -> Self {
        let [Vector([dr_a, dphi_a]), Vector([dr_b, dphi_b])] = spot.axes;
        let (radial, around) = (Vector([dr_a, dr_b]) * spot.r.recip(), Vector([dphi_a, dphi_b]));
        Self {
            ln_r: math::ln(spot.r.at_least(1e-3)),
            phi: spot.phi,
            height: spot.r.zero(),
            time: spot.time,
            blur: Vector([radial.squared(), radial.dot(around), around.squared()]),
        }
    }
}

record! {
    /// Four fields with no correlation. Unfiltered, each has a mean of 0 and a variance of 1.
    pub struct Weather<V> {
        density: V,
        dust: V,
        heat: V,
        /// How steeply the density rises outward, which turns a cloud toward the center.
        slope: V,
        /// The variance that the footprint has averaged away: of the density, and of each other field.
        lost_density: V,
        lost: V,
    }
}

#[derive(Clone, Debug)]
pub struct Turbulence {
    flow: GasFlow,
    octaves: Planes<Octave>,
    period: f64,
    /// For how long the end of a period fades into its start.
    join: f64,
    /// The picture's time, within half a period of 0.
    time: f64,
    seed: u32,
}

impl Turbulence {
    pub fn new(disk: &Disk, hole: BlackHole, time: f64) -> Self {
        let flow = GasFlow::new(hole);
        // A power of two stays as it is while keyframes move the edge a little.
        let orbit = flow.period(disk.edges.inner).log2().round().exp2();
        let longest = LONGEST_PERIOD * orbit;
        let period = disk.gas.period.map_or(longest, |period| period / (period / longest).ceil());
        Self {
            flow,
            octaves: Octave::all(disk.gas.stretch),
            period,
            join: (period / 2.0).min(JOIN * orbit),
            time: time - period * (time / period).round(),
            seed: hash(0.0.whole() + disk.gas.seed).into(),
        }
    }

    /// The weather at each `live` parcel. Given the weather so far, `wanted` says from 1 to 0 how much finer octaves
    /// could still matter.
    #[inline(always)]
    pub fn at<V: Real>(
        &self,
        parcel: &Parcel<V>,
        live: V::Mask,
        wanted: impl Fn(&Weather<V>) -> V,
    ) -> Weather<V> {
        self.add(Sum::new(parcel), 0..OCTAVES, parcel, live, wanted).weather
    }

    /// How many octaves are so coarse that they are nearly linear over a distance in ln r.
    pub fn linear_over(&self, distance: f64) -> usize {
        (0..OCTAVES)
            .take_while(|&index| self.octaves.at(index).frequency * distance < LINEAR)
            .count()
    }

    /// Adds some octaves to a sum of those before them.
    #[inline(always)]
    pub fn add<V: Real>(
        &self,
        mut sum: Sum<V>,
        octaves: Range<usize>,
        parcel: &Parcel<V>,
        live: V::Mask,
        wanted: impl Fn(&Weather<V>) -> V,
    ) -> Sum<V> {
        let heed = wanted(&sum.weather);
        when!(live & heed.above(0.0) => [sum] { sum = self.add_wanted((sum, heed), octaves, parcel, live, wanted) });
        sum
    }

    /// The same, given the `heed` that the first of them is to get.
    #[inline(always)]
    fn add_wanted<V: Real>(
        &self,
        (mut sum, mut heed): (Sum<V>, V),
        octaves: Range<usize>,
        parcel: &Parcel<V>,
        live: V::Mask,
        wanted: impl Fn(&Weather<V>) -> V,
    ) -> Sum<V> {
        let zero = parcel.ln_r.zero();
        // The light left in some period, and may have left as that one fades into the next or the last.
        let periods = (parcel.time + self.time) * (1.0 / self.period);
        let (own, part) = (periods.round(), periods - periods.round());
        let joined = smoothstep((part.abs() - 0.5) * (self.period / self.join) + 0.5);
        let clock = own * -self.period + self.time;

        let rings_of = inlined!(|index: V, place: Vector<V>| {
            let rings = self.rings(&self.octaves.get(Shared::new(index)), place, parcel.blur);
            AmongRings { left: rings.left.only(index.below(octaves.end as f64)), ..rings }
        });
        let first = zero + octaves.start as f64;
        let mut rings = rings_of(first, sum.place);
        repeat!(in index from first, while live & rings.left.above(0.0) & heed.above(0.0) => [sum, rings, heed] {
            // The next rings are found first, so that the processor has work while it waits for this octave.
            let (octave, next) = (self.octaves.get(Shared::new(index)), rings_of(index + 1.0, sum.place + sum.push));
            let mut grain = self.grain(&octave, &rings, clock, parcel.time);
            when!(live & joined.above(0.0) => [grain] {
                let other = self.grain(&octave, &rings, clock - math::signed(zero + self.period, part), parcel.time);
                grain = grain.times((-joined + 1.0).sqrt()).plus(other, joined.sqrt());
            });
            sum = sum.with(&octave, grain, rings.left, heed);
            (rings, heed) = (next, wanted(&sum.weather));
        });
        sum
    }

    #[inline(always)]
    fn rings<V: Real>(
        &self,
        octave: &Octave<V>,
        Vector([ln_r, phi, height]): Vector<V>,
        blur: Vector<V>,
    ) -> AmongRings<V> {
        let across = ln_r.mul_add(octave.frequency, octave.stagger);
        let rate = inlined!(|ring: V| {
            self.flow.rate_from_power(math::rough_exp2((ring - octave.stagger) * octave.doublings))
                * (1.0 / TAU)
        });
        AmongRings {
            across,
            turns: ln_r.mul_add(octave.lean, phi) * (1.0 / TAU),
            up: height * octave.frequency,
            rates: [rate(across.floor()), rate(across.floor() + 1.0)],
            left: surviving(octave.fading.dot(blur)) * (1.0 + FAINTEST) - FAINTEST,
        }
    }

    /// One octave, a `time` after the `clock`.
    #[inline(always)]
    fn grain<V: Real>(
        &self,
        octave: &Octave<V>,
        rings: &AmongRings<V>,
        clock: V,
        time: V,
    ) -> Grain<V> {
        let on_ring = inlined!(|ring: V, rate: V| {
            // The clock's many turns must not take the digits of the delay's few.
            let (early, late) = (rate * clock, rate * time);
            let risen = (early + late).mul_add(ring.constant(BOILING), ring * math::GOLDEN);
            [rings.turns - (early - early.round() + late), rings.up + risen]
        });
        let first = rings.across.floor();
        let places = [on_ring(first, rings.rates[0]), on_ring(first + 1.0, rings.rates[1])];
        gradient_noise(octave.frequency.to_bits() + self.seed, rings.across, places, octave.cells)
    }
}

record! {
    /// Where a parcel is among the rings of an octave.
    struct AmongRings<V> {
        /// In cells across them, turns around them and cells up, before they have moved.
        across: V,
        turns: V,
        up: V,
        /// The turns in an M of the ring before it, and of the one after.
        rates: [V; 2],
        /// The part of the octave that its footprint leaves.
        left: V,
    }
}

record! {
    /// The weather from the first few octaves.
    pub struct Sum<V> {
        weather: Weather<V>,
        /// The parcel's (ln r, φ, cosθ), as all but the last have displaced it, and the last one's push.
        place: Vector<V>,
        push: Vector<V>,
        /// The rise of the density in a unit of ln r.
        rise: V,
    }
}

impl<V: Real> Sum<V> {
    #[inline(always)]
    pub fn new(parcel: &Parcel<V>) -> Self {
        let (zero, one) = (parcel.ln_r.zero(), parcel.ln_r.one());
        Self {
            weather: Weather { lost_density: one, lost: one, ..Weather::filled(zero) },
            place: Vector([parcel.ln_r, parcel.phi, parcel.height]),
            push: Vector::filled(zero),
            rise: zero,
        }
    }

    /// The same a step away, over which its octaves are [linear](Turbulence::linear_over).
    #[inline(always)]
    pub fn moved(mut self, step: Vector<V>) -> Self {
        self.weather.density = self.rise.mul_add(step[0], self.weather.density);
        Self { place: self.place + step, ..self }
    }

    /// With another octave, of which this part is `left`. The density takes only so much `heed` of it.
    #[inline(always)]
    fn with(
        self,
        octave: &Octave<V>,
        Grain { field, other: dust, slope }: Grain<V>,
        left: V,
        heed: V,
    ) -> Self {
        let (before, Vector([main, detail])) = (self.weather, octave.strengths * left);
        let ridge = ((field.square() + CREST).sqrt() - RIDGE_MEAN) * (-1.0 / RIDGE_DEVIATION);
        // Ridges are half as wide as the octave, and fade sooner.
        Self {
            weather: Weather {
                density: field.mul_add(main * heed, before.density),
                lost_density: before.lost_density - main.square(),
                ..before.plus(
                    Weather { dust, heat: ridge * left, slope, lost: -detail, ..before },
                    detail,
                )
            },
            place: self.place + self.push,
            push: octave.warp * (field * left),
            rise: slope.mul_add(main * heed * octave.frequency * STEEPNESS, self.rise),
        }
    }
}
