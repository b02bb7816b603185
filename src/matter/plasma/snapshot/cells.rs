//! The cells of a simulation, as its light needs them. They are in its own units, so that any mass unit can serve.

use std::f64::consts::PI;

use rayon::prelude::*;

use super::grid::{InverseGridMap, MksGrid};
use crate::kernel::{LookupTable, Number, Real, Vector, unrolled};
use crate::kerr::{BlackHole, KerrSchildMetric};
use crate::matter::cgs::{ELECTRON_MASS, PROTON_MASS};
use crate::matter::plasma::synchrotron::MIN_ELECTRON_TEMPERATURE;

/// Gas beyond this radius is left out, as ipole leaves it.
pub const SNAPSHOT_MAX_RADIUS: f64 = 100.0;
/// A cell's numbers in a dump: its density and its internal energy, then its velocity and its field along the grid.
pub const PRIMITIVE_COUNT: usize = 8;
/// The low bits of an `f32` that a vector's component does without.
const DROPPED_BITS: u32 = 11;

/// What a dump says of itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DumpHeader {
    pub hole: BlackHole,
    pub grid: MksGrid,
    /// The adiabatic indices of the gas, of its electrons and of its ions.
    pub adiabatic_indices: [f64; 3],
    pub time: f64,
}

/// The ions' temperature over the electrons' (Mościbrodzka, Falcke and Shiokawa 2016, A&A 586, A38).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Heating {
    /// Where the field's pressure is the greater.
    pub low: f64,
    /// Where the gas's is.
    pub high: f64,
}

pub struct SnapshotCells {
    pub header: DumpHeader,
    pub inverse_map: InverseGridMap,
    /// How many it holds along each axis. It has one more past each pole, and the first again after the last azimuth.
    pub counts: [usize; 3],
    pub max_radius: f64,
    /// Each has the density, Θ, the field's strength and σ; and then its two vectors, [packed](pack).
    pub table: LookupTable<[u32; 4]>,
}

impl DumpHeader {
    /// The counts of its [`SnapshotCells`].
    pub fn stored_counts(&self) -> [usize; 3] {
        let MksGrid { counts: [shells, rings, around], start, widths, .. } = self.grid;
        [
            shells.min(
                (((SNAPSHOT_MAX_RADIUS.ln() - start[0]) / widths[0]) as usize).saturating_add(2),
            ),
            rings + 2,
            around + 1,
        ]
    }

    fn encode_cell(
        &self,
        place: &KerrSchildMetric<f64>,
        slopes: [f64; 2],
        primitives: [f32; PRIMITIVE_COUNT],
        heating: Heating,
    ) -> [[u32; 4]; 2] {
        let [density, energy, u1, u2, u3, b1, b2, b3] = primitives.map(f64::from);
        let velocity =
            place.four_velocity(kerr_schild_from_grid(Vector([u1, u2, u3]), place.r, slopes));
        let field = place
            .norm_squared(place.comoving_field(
                kerr_schild_from_grid(Vector([b1, b2, b3]), place.r, slopes),
                velocity,
            ))
            .max(0.0);

        let ([gas, electrons, ions], density) = (self.adiabatic_indices, density.max(0.0));
        let weakness = ((field / (2.0 * (gas - 1.0) * energy)).powi(2).max(0.0) + 1.0).recip();
        let ratio = heating.low + (heating.high - heating.low) * weakness;
        let heat = PROTON_MASS / ELECTRON_MASS * energy
            / density
            / (1.0 / (electrons - 1.0) + ratio / (ions - 1.0));
        let scalars = [
            density,
            heat.clamped(MIN_ELECTRON_TEMPERATURE, 1e6),
            field.sqrt(),
            (field / density).at_most(1e20),
        ];
        [scalars.map(|number| (number as f32).to_bits()), pack([u1, u2, u3], [b1, b2, b3])]
    }
}

impl SnapshotCells {
    /// The `table` is empty, and has room for them. A closure reads the cells of each shell in turn.
    pub fn new<E>(
        header: DumpHeader,
        heating: Heating,
        mut table: Vec<[u32; 4]>,
        mut read: impl FnMut(usize) -> Result<Vec<[f32; PRIMITIVE_COUNT]>, E>,
    ) -> Result<Self, E> {
        let (grid, counts @ [shells, rings, around]) = (&header.grid, header.stored_counts());
        let half_turn = (PI / grid.widths[2] + 0.25) as usize % grid.counts[2];
        for shell in 0..shells {
            let (primitives, x1, first) = (read(shell)?, grid.center(0, shell), table.len());
            table.resize(first + 2 * rings * around, [0; 4]);
            table[first..].as_chunks_mut().0.par_chunks_mut(around).enumerate().for_each(
                |(ring, cells)| {
                    // Past a pole is the ring beside it, from the other side.
                    let own = ring.clamp(1, rings - 2) - 1;
                    let turn = if own + 1 == ring { 0 } else { half_turn };
                    let Vector([theta, slopes @ ..]) =
                        grid.theta_and_jacobian(x1, grid.center(1, own));
                    let place =
                        KerrSchildMetric::new(header.hole, x1.exp(), theta.sin(), theta.cos());
                    let given = primitives[own * grid.counts[2]..][..grid.counts[2]]
                        .iter()
                        .cycle()
                        .skip(turn);
                    for (cell, given) in cells.iter_mut().zip(given) {
                        *cell = header.encode_cell(&place, slopes, *given, heating);
                    }
                },
            );
        }
        let end =
            (grid.start[0] + grid.counts[0] as f64 * grid.widths[0]).min(SNAPSHOT_MAX_RADIUS.ln());
        Ok(Self {
            header,
            inverse_map: InverseGridMap::new(grid, end),
            counts,
            max_radius: end.exp(),
            table: table.into(),
        })
    }
}

/// A vector along r, θ and φ, from one along the grid, where θ has these slopes.
#[inline(always)]
pub fn kerr_schild_from_grid<V: Number>(
    Vector([first, second, third]): Vector<V>,
    r: V,
    slopes: [V; 2],
) -> Vector<V> {
    Vector([r * first, slopes[0] * first + slopes[1] * second, third])
}

/// Six numbers in four words, each to about four digits. That spares a third of what a ray must fetch.
///
/// A velocity's component has the high bits of a word. The field's has the rest of that one, and ten bits of the fourth.
fn pack(velocity: [f64; 3], field: [f64; 3]) -> [u32; 4] {
    let short =
        |number: f64| ((number as f32).to_bits() + (1 << (DROPPED_BITS - 1))) >> DROPPED_BITS;
    let [x, y, z] =
        [0, 1, 2].map(|axis| short(velocity[axis]) << DROPPED_BITS | short(field[axis]) >> 10);
    [x, y, z, (0..3).map(|axis| (short(field[axis]) & 0x3ff) << (10 * axis)).sum()]
}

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
