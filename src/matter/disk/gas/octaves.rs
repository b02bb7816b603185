//! The octaves of the disk's fractal noise: the frequency, cell shape and amplitudes of each. The numbers are chosen by
//! eye.
//!
//! Octave 0 makes spiral arms. The next make long, sheared *filaments*, and the finest make round *billows*. A cell of
//! the noise's lattice has a *frequency*, in cells per unit of ln r; an *aspect*, its length along the orbit over its
//! radial width; and a *shear*, the radians by which it trails per unit of ln r. The *stretch* is the user's factor on
//! the filaments' length, and a *footprint* is the Gaussian over which the noise is filtered.
//!
//! Each octave has one amplitude for the density and one for the *detail* channels: dust, temperature and the density's
//! slope. Both sets have a total variance of about 1. This runs in a [compute kernel](crate::kernel), where `V` is one
//! float per SIMD lane.

use std::f64::consts::{LOG2_E, TAU};

use crate::kernel::{Real, SoaBuffer, Vector, math, record};

/// The number of octaves. `f32` could not place a ray within the cells of one more.
pub const OCTAVES: usize = 12;

/// The frequency of octave 0, the spiral arms.
const ARMS_FREQUENCY: f64 = 2.6;
const ARMS_ASPECT: f64 = 1.5;
const ARMS_SHEAR: f64 = 4.2;
const ARMS_DENSITY_AMPLITUDE: f64 = 0.35;
const ARMS_DETAIL_AMPLITUDE: f64 = 0.51;

/// The frequency of octave 1, the first after the arms.
const FIRST_FREQUENCY: f64 = 16.0;
/// The ratio of each later octave's frequency to the one before.
const LACUNARITY: f64 = 2.27;
/// The ratio of successive amplitudes in the density, which is low enough to give billowing shapes.
const DENSITY_GAIN: f64 = 0.64;
/// The ratio of successive amplitudes in the detail channels, which is high enough to keep detail down to the pixel.
const DETAIL_GAIN: f64 = 0.86;
/// The aspect of a filament's cell, at a stretch of 1. It grows with the stretch.
const FILAMENT_ASPECT: f64 = 16.0;
/// The shear of a filament's cell, at a stretch of 1. It grows with the stretch.
const FILAMENT_SHEAR: f64 = 8.125;
/// The aspect of a billow's cell, which has no shear.
const BILLOW_ASPECT: f64 = 1.1;
/// The frequency at which a cell is halfway from filament to billow, at a stretch of 1. It grows with the stretch.
const TRANSITION_FREQUENCY: f64 = 212.5;
/// The domain warp: how far each octave displaces finer ones, in its own cells per standard deviation.
const WARP: f64 = 0.04;

/// The smallest footprint, as a standard deviation in ln r, that motion blur tries to resolve by sampling more times.
pub const MIN_FOOTPRINT: f64 = 4e-4;

/// The frequency that dominates the look under a footprint whose standard deviation in ln r is 1.
const DOMINANT_FREQUENCY: f64 = 0.15;

/// The squared length of a step in (ln r, φ), in a metric in which the dominant octave's cells are round and ln r keeps
/// its scale. `variance` is the footprint's in ln r, which decides the octave that dominates.
#[inline(always)]
pub fn noise_distance_squared<V: Real>(d_ln_r: V, d_phi: V, variance: V, stretch: f64) -> V {
    let [aspect, shear] = cell_shape(
        (variance + MIN_FOOTPRINT * MIN_FOOTPRINT).recip() * DOMINANT_FREQUENCY.powi(2),
        stretch,
    );
    d_ln_r.square() + ((d_phi + d_ln_r * shear) / aspect).square()
}

/// The aspect and the shear of the cells of a frequency, given its square.
#[inline(always)]
fn cell_shape<V: Real>(frequency_squared: V, stretch: f64) -> [V; 2] {
    let elongation =
        (frequency_squared * (TRANSITION_FREQUENCY * stretch).powi(-2) + 1.0).recip() * stretch;
    [elongation * (FILAMENT_ASPECT - BILLOW_ASPECT) + BILLOW_ASPECT, elongation * FILAMENT_SHEAR]
}

record! {
    /// One octave's lattice and amplitudes. The lattice's planes of constant radius are its *rings*.
    pub struct Octave<V> {
        /// Cells per unit of ln r.
        frequency: V,
        /// The whole number of cells around a ring.
        cells_around: V,
        /// The radians by which the cells trail per unit of ln r.
        shear: V,
        /// The fraction of a cell by which the rings are moved, so that those of different octaves never line up.
        radial_offset: V,
        /// The change of log₂ r^1.5 from one ring to the next, from which a ring's orbital period follows.
        log2_period_step: V,
        /// The amplitude in the density, and that in the detail channels.
        amplitudes: Vector<V, 2>,
        /// The dot product of this with a footprint's (var(ln r), cov(ln r, φ), var(φ)) is its variance in cells².
        variance_weights: Vector<V>,
        /// The displacement of finer octaves in (ln r, φ, cosθ), per unit of this octave's noise.
        warp: Vector<V>,
    }
}

impl Octave {
    /// All the octaves in a buffer that kernels can read, and one more of zeros, since the loop that sums them reads
    /// one ahead. `record!` lets a buffer hold the struct, and `host_set` writes one element.
    pub fn table(stretch: f64) -> SoaBuffer<Self> {
        let mut octaves = SoaBuffer::new(OCTAVES + 1);
        octaves.host_set(0, Self::arms());
        (1..OCTAVES).for_each(|index| octaves.host_set(index, Self::eddies(index as i32, stretch)));
        octaves
    }

    fn arms() -> Self {
        let index = 0;
        Self::new(
            index,
            ARMS_FREQUENCY,
            [ARMS_ASPECT, ARMS_SHEAR],
            [ARMS_DENSITY_AMPLITUDE, ARMS_DETAIL_AMPLITUDE],
        )
    }

    /// Octave `index`, from 1 on. These octaves share the variance that the arms leave.
    fn eddies(index: i32, stretch: f64) -> Self {
        let frequency = FIRST_FREQUENCY * LACUNARITY.powi(index - 1);
        let amplitudes =
            [(DENSITY_GAIN, ARMS_DENSITY_AMPLITUDE), (DETAIL_GAIN, ARMS_DETAIL_AMPLITUDE)].map(
                |(gain, arms)| {
                    ((1.0 - gain * gain) * (1.0 - arms * arms)).sqrt() * gain.powi(index - 1)
                },
            );
        Self::new(index, frequency, cell_shape(frequency * frequency, stretch), amplitudes)
    }

    fn new(index: i32, frequency: f64, [aspect, shear]: [f64; 2], amplitudes: [f64; 2]) -> Self {
        // Successive octaves warp in directions that are a golden angle apart.
        let (cells_per_radian, (sin, cos)) =
            (frequency / aspect, (TAU * math::INVERSE_GOLDEN_RATIO * f64::from(index)).sin_cos());
        Self {
            frequency,
            cells_around: (cells_per_radian * TAU).round(),
            shear,
            radial_offset: frequency.fract(),
            log2_period_step: 1.5 * LOG2_E / frequency,
            amplitudes: Vector(amplitudes),
            variance_weights: Vector([aspect * aspect + shear * shear, 2.0 * shear, 1.0])
                * cells_per_radian.powi(2),
            warp: Vector([cos / frequency, sin / cells_per_radian, 0.5 * cos.signum() / frequency])
                * WARP,
        }
    }
}
