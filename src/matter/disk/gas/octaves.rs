//! The sizes, shapes and strengths of the turbulence's eddies: spiral arms, then filaments, then billows. The
//! numbers are chosen by eye.

use std::f64::consts::{LOG2_E, TAU};

use crate::kernel::{Real, SoaBuffer, Vector, math, record};

/// `f32` could not place a ray in the cells of one more.
pub const OCTAVES: usize = 12;

/// The first is the arms. Its cells to a unit of ln r, a cell's length over its width, the radians by which it trails
/// in a unit of ln r, and its strength in the density and in the other fields.
const ARMS_FREQUENCY: f64 = 2.6;
const ARMS_ASPECT: f64 = 1.5;
const ARMS_SHEAR: f64 = 4.2;
const ARMS_DENSITY_AMPLITUDE: f64 = 0.35;
const ARMS_DETAIL_AMPLITUDE: f64 = 0.51;

/// The frequency of the next. Then the ratios from each to the one after: of that, of the strength in the density, and
/// of that in the other fields. The first gain makes billows, and the second keeps detail on them down to the pixel.
const FIRST_FREQUENCY: f64 = 16.0;
const LACUNARITY: f64 = 2.27;
const DENSITY_GAIN: f64 = 0.64;
const DETAIL_GAIN: f64 = 0.86;
/// The length and the lean of a filament's cell, the length of a billow's, and the frequency at which a cell is halfway
/// between. All but the billow's grow with the stretch.
const FILAMENT_ASPECT: f64 = 16.0;
const FILAMENT_SHEAR: f64 = 8.125;
const BILLOW_ASPECT: f64 = 1.1;
const TRANSITION_FREQUENCY: f64 = 212.5;
/// How far each octave displaces finer ones, in its own cells.
const WARP: f64 = 0.04;

/// The footprint, in ln r, under which a shutter's taps need come no closer.
pub const MIN_FOOTPRINT: f64 = 4e-4;

/// A footprint with a standard deviation of 1 in ln r shows most plainly the eddies of this frequency.
const DOMINANT_FREQUENCY: f64 = 0.15;

/// The square of a change of (ln r, φ), as that of ln r which crosses as many of the eddies that a footprint shows. That has
/// this `variance` in ln r.
#[inline(always)]
pub fn noise_distance_squared<V: Real>(outward: V, around: V, variance: V, stretch: f64) -> V {
    let [length, lean] = cell_shape(
        (variance + MIN_FOOTPRINT * MIN_FOOTPRINT).recip() * DOMINANT_FREQUENCY.powi(2),
        stretch,
    );
    outward.square() + ((around + outward * lean) / length).square()
}

/// The length and the lean of the cells whose frequency has this square.
#[inline(always)]
fn cell_shape<V: Real>(squared: V, stretch: f64) -> [V; 2] {
    let drawn_out = (squared * (TRANSITION_FREQUENCY * stretch).powi(-2) + 1.0).recip() * stretch;
    [drawn_out * (FILAMENT_ASPECT - BILLOW_ASPECT) + BILLOW_ASPECT, drawn_out * FILAMENT_SHEAR]
}

record! {
    pub struct Octave<V> {
        /// Its cells to a unit of ln r and around a ring, and its lean.
        frequency: V,
        cells_around: V,
        shear: V,
        /// The part of a cell by which its rings are moved, so that those of several octaves never line up.
        radial_offset: V,
        /// How often r^1.5 doubles across a cell.
        log2_period_step: V,
        /// In the density, and in the other fields.
        amplitudes: Vector<V, 2>,
        /// The variance of a footprint in its cells, for each number of a parcel's blur.
        variance_weights: Vector<V>,
        /// How far it displaces the finer ones.
        warp: Vector<V>,
    }
}

impl Octave {
    /// With one more that has no strength, for a kernel that looks ahead.
    pub fn table(stretch: f64) -> SoaBuffer<Self> {
        let mut octaves = SoaBuffer::new(OCTAVES + 1);
        octaves.host_set(0, Self::arms());
        (1..OCTAVES).for_each(|index| octaves.host_set(index, Self::eddies(index as i32, stretch)));
        octaves
    }

    fn arms() -> Self {
        Self::new(
            0,
            ARMS_FREQUENCY,
            [ARMS_ASPECT, ARMS_SHEAR],
            [ARMS_DENSITY_AMPLITUDE, ARMS_DETAIL_AMPLITUDE],
        )
    }

    /// Those after the arms, from 1 on, share the rest of the variance.
    fn eddies(index: i32, stretch: f64) -> Self {
        let frequency = FIRST_FREQUENCY * LACUNARITY.powi(index - 1);
        let strengths =
            [(DENSITY_GAIN, ARMS_DENSITY_AMPLITUDE), (DETAIL_GAIN, ARMS_DETAIL_AMPLITUDE)].map(
                |(gain, arms)| {
                    ((1.0 - gain * gain) * (1.0 - arms * arms)).sqrt() * gain.powi(index - 1)
                },
            );
        Self::new(index, frequency, cell_shape(frequency * frequency, stretch), strengths)
    }

    fn new(index: i32, frequency: f64, [length, shear]: [f64; 2], strengths: [f64; 2]) -> Self {
        let (along, (sin, cos)) =
            (frequency / length, (TAU * math::INVERSE_GOLDEN_RATIO * f64::from(index)).sin_cos());
        Self {
            frequency,
            cells_around: (along * TAU).round(),
            shear,
            radial_offset: frequency.fract(),
            log2_period_step: 1.5 * LOG2_E / frequency,
            amplitudes: Vector(strengths),
            variance_weights: Vector([length * length + shear * shear, 2.0 * shear, 1.0])
                * along.powi(2),
            warp: Vector([cos / frequency, sin / along, 0.5 * cos.signum() / frequency]) * WARP,
        }
    }
}
