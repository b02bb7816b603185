//! The grid cells of a plasma simulation's (GRMHD) snapshot, converted at load time to what radiative transfer needs,
//! and packed for fast gathers.
//!
//! A *dump* is the simulation's file. The cells stay in the simulation's units, so one table serves any mass unit (the
//! scale of the density). They are indexed by *shell* (x1 = ln r), then by *ring* (x2, from pole to pole), then by
//! azimuth. Θ = kT/mc² is the electrons' temperature, and σ = b²/ρ is the magnetization, where b is the field in the
//! gas's rest frame and ρ is the density.

use std::f64::consts::PI;

use rayon::prelude::*;

use super::grid::{InverseGridMap, MksGrid};
use crate::kernel::{LookupTable, Number, Real, Vector, unrolled};
use crate::kerr::{BlackHole, KerrSchildMetric};
use crate::matter::cgs::{ELECTRON_MASS, PROTON_MASS, gravitational_radius};
use crate::matter::plasma::synchrotron::MIN_ELECTRON_TEMPERATURE;

/// Gas beyond this radius, in units of the hole's mass M, is left out, as the ray tracer ipole leaves it out.
pub const SNAPSHOT_MAX_RADIUS: f64 = 100.0;
/// The primitive variables of a cell in a dump: density, internal energy, and three components each of the velocity and
/// of the magnetic field, in the grid's coordinates.
pub const PRIMITIVE_COUNT: usize = 8;
/// How many low bits of an `f32` are dropped from each packed vector component.
const DROPPED_BITS: u32 = 11;

/// The metadata of a dump.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DumpHeader {
    pub hole: BlackHole,
    /// The uniform grid in the modified Kerr–Schild coordinates (x1, x2, x3).
    pub grid: MksGrid,
    /// The radii between which the cells are used, in M.
    pub radii: [f64; 2],
    /// The adiabatic indices of the gas as a whole, of its electrons and of its ions.
    pub adiabatic_indices: [f64; 3],
    /// The weights of a gas that is not pure hydrogen. Each of its cells has one more variable: kT/mₑc² for the mean
    /// temperature T of its particles.
    pub weights: Option<MolecularWeights>,
    /// The units of a simulation with radiation, which is not free of scale.
    pub units: Option<FixedUnits>,
    /// The simulation's time in M, if the dump gives it.
    pub time: Option<f64>,
}

/// A gas's mean molecular weights: its mass for each particle of a kind, in hydrogen atoms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MolecularWeights {
    pub electrons: f64,
    pub ions: f64,
    pub all: f64,
}

/// The physical units in which a simulation was run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FixedUnits {
    /// In grams.
    pub mass_unit: f64,
    /// GM/c², in centimeters.
    pub length_unit: f64,
}

impl FixedUnits {
    /// The hole's mass, in solar masses.
    pub fn hole_mass(&self) -> f64 {
        self.length_unit / gravitational_radius(1.0)
    }
}

/// The ratio of the ions' temperature to the electrons', by the R–β prescription (Mościbrodzka, Falcke and Shiokawa
/// 2016, A&A 586, A38).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Heating {
    /// R_low, the ratio where magnetic pressure dominates.
    pub low: f64,
    /// R_high, the ratio where gas pressure dominates.
    pub high: f64,
}

/// A loaded snapshot.
pub struct SnapshotCells {
    pub header: DumpHeader,
    /// A table that finds x2 from x1 and θ.
    pub inverse_map: InverseGridMap,
    /// The number of stored cells along each axis. For interpolation there is a ghost ring past each pole, and the
    /// first azimuth is repeated after the last.
    pub counts: [usize; 3],
    /// Two entries per cell. The first has the bits of four `f32`s: the electrons' density, Θ, the field's strength
    /// and σ. The second has the velocity and the field, [packed](pack).
    pub table: LookupTable<[u32; 4]>,
}

impl DumpHeader {
    /// The [counts](SnapshotCells::counts) that the loaded snapshot will have.
    pub fn stored_counts(&self) -> [usize; 3] {
        let MksGrid { counts: [shells, rings, azimuths], start, widths, .. } = self.grid;
        [
            shells.min(
                (((SNAPSHOT_MAX_RADIUS.ln() - start[0]) / widths[0]) as usize).saturating_add(2),
            ),
            rings + 2,
            azimuths + 1,
        ]
    }

    /// How many variables each cell needs: the primitives, and any temperature that the `weights` call for.
    fn variable_count(&self) -> usize {
        PRIMITIVE_COUNT + usize::from(self.weights.is_some())
    }

    /// One cell's two table entries. `d_theta` is (∂θ/∂x1, ∂θ/∂x2) there.
    fn encode_cell(
        &self,
        metric: &KerrSchildMetric<f64>,
        d_theta: [f64; 2],
        variables: &[f32],
        heating: Heating,
    ) -> [[u32; 4]; 2] {
        let [density, energy, u1, u2, u3, b1, b2, b3] =
            std::array::from_fn(|index| f64::from(variables[index]));
        let velocity =
            metric.four_velocity(kerr_schild_from_grid(Vector([u1, u2, u3]), metric.r, d_theta));
        let b_squared = metric
            .norm_squared(metric.comoving_field(
                kerr_schild_from_grid(Vector([b1, b2, b3]), metric.r, d_theta),
                velocity,
            ))
            .max(0.0);

        let ([gamma, gamma_e, gamma_i], density) = (self.adiabatic_indices, density.max(0.0));
        // R_high's weight is β²/(1 + β²), where β is the gas's pressure over the magnetic pressure.
        let high_weight =
            ((b_squared / (2.0 * (gamma - 1.0) * energy)).powi(2).max(0.0) + 1.0).recip();
        let temperature_ratio = heating.low + (heating.high - heating.low) * high_weight;
        let (electron_density, theta_e) = match self.weights {
            None => {
                let heat_capacity = 1.0 / (gamma_e - 1.0) + temperature_ratio / (gamma_i - 1.0);
                (density, PROTON_MASS / ELECTRON_MASS * energy / density / heat_capacity)
            }
            // The pressures of the electrons and the ions add up to the gas's: T/μ = Tₑ/μₑ + Tᵢ/μᵢ.
            Some(MolecularWeights { electrons, ions, all }) => {
                let mean_over_electrons = all / electrons + all / ions * temperature_ratio;
                (density / electrons, f64::from(variables[PRIMITIVE_COUNT]) / mean_over_electrons)
            }
        };
        let scalars = [
            electron_density,
            theta_e.clamped(MIN_ELECTRON_TEMPERATURE, 1e6),
            b_squared.sqrt(),
            (b_squared / density).at_most(1e20),
        ];
        [scalars.map(|number| (number as f32).to_bits()), pack([u1, u2, u3], [b1, b2, b3])]
    }
}

impl SnapshotCells {
    /// Converts a dump's cells. `read` returns the variables of one shell's cells, and is called for each in turn.
    /// `table` must be empty: the caller reserves its memory, so as to report a failure.
    pub fn new<E>(
        header: DumpHeader,
        heating: Heating,
        mut table: Vec<[u32; 4]>,
        mut read: impl FnMut(usize) -> Result<Vec<f32>, E>,
    ) -> Result<Self, E> {
        let (grid, counts @ [shells, rings, azimuths]) = (&header.grid, header.stored_counts());
        // The cells in π radians of azimuth.
        let half_turn = (PI / grid.widths[2] + 0.25) as usize % grid.counts[2];
        for shell in 0..shells {
            let (primitives, x1, first) = (read(shell)?, grid.center(0, shell), table.len());
            table.resize(first + 2 * rings * azimuths, [0; 4]);
            table[first..].as_chunks_mut().0.par_chunks_mut(azimuths).enumerate().for_each(
                |(ring, cells)| {
                    // A ghost ring past a pole is the ring next to it, half a turn away.
                    let source_ring = ring.clamp(1, rings - 2) - 1;
                    let azimuth_shift = if source_ring + 1 == ring { 0 } else { half_turn };
                    let Vector([theta, d_theta @ ..]) =
                        grid.theta_and_jacobian(x1, grid.center(1, source_ring));
                    let metric =
                        KerrSchildMetric::new(header.hole, x1.exp(), theta.sin(), theta.cos());
                    let ring_length = grid.counts[2] * header.variable_count();
                    let source = primitives[source_ring * ring_length..][..ring_length]
                        .chunks(header.variable_count())
                        .cycle()
                        .skip(azimuth_shift);
                    for (cell, source) in cells.iter_mut().zip(source) {
                        *cell = header.encode_cell(&metric, d_theta, source, heating);
                    }
                },
            );
        }
        let end = grid.end(0).min(SNAPSHOT_MAX_RADIUS.ln());
        Ok(Self {
            header,
            inverse_map: InverseGridMap::new(grid, end),
            counts,
            table: table.into(),
        })
    }
}

/// Converts a vector's contravariant components from the grid's (x1, x2, x3) to Kerr–Schild (r, θ, φ), given `d_theta`
/// = (∂θ/∂x1, ∂θ/∂x2).
#[inline(always)]
pub fn kerr_schild_from_grid<V: Number>(
    Vector([v1, v2, v3]): Vector<V>,
    r: V,
    d_theta: [V; 2],
) -> Vector<V> {
    Vector([r * v1, d_theta[0] * v1 + d_theta[1] * v2, v3])
}

/// Packs two vectors into four words, with 21 bits or about four digits per component. That saves a third of what a ray
/// must fetch.
///
/// Word i has velocity component i in its high 21 bits, and the high 11 bits of field component i in the rest. The
/// fourth word has the low 10 bits of each field component.
fn pack(velocity: [f64; 3], field: [f64; 3]) -> [u32; 4] {
    let rounded =
        |number: f64| ((number as f32).to_bits() + (1 << (DROPPED_BITS - 1))) >> DROPPED_BITS;
    let [x, y, z] =
        [0, 1, 2].map(|axis| rounded(velocity[axis]) << DROPPED_BITS | rounded(field[axis]) >> 10);
    [x, y, z, (0..3).map(|axis| (rounded(field[axis]) & 0x3ff) << (10 * axis)).sum()]
}

/// The inverse of [`pack`] for each SIMD lane: the velocity and the field. `V` is one float per lane, and `V::Word` one
/// `u32`.
#[inline(always)]
pub fn unpack<V: Real>(words: [V::Word; 4]) -> [Vector<V>; 2] {
    let mut vectors = [Vector([V::from_bits(words[0]); 3]); 2];
    unrolled!(axis < 3 => {
        vectors[0][axis] = V::from_bits(words[axis] & (u32::MAX << DROPPED_BITS));
        let low = (words[3] >> (10 * axis as u32)) & 0x3ff;
        vectors[1][axis] = V::from_bits((words[axis] << (32 - DROPPED_BITS)) | (low << DROPPED_BITS));
    });
    vectors
}
