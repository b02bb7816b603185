//! The cells of a simulation, as its light needs them. They are in its own units, so that any mass unit can serve.

use std::f64::consts::PI;

use rayon::prelude::*;

use super::mesh::{Inverse, Mesh};
use super::synchrotron::COLDEST;
use crate::kerr::{BlackHole, Ingoing};
use crate::lanes::{Number, Real, Table, Vector, unrolled};
use crate::matter::cgs::{ELECTRON_MASS, PROTON_MASS};

/// Gas beyond this radius is left out, as ipole leaves it.
pub const OUTERMOST: f64 = 100.0;
/// A cell's numbers in a dump: its density and its internal energy, then its velocity and its field along the grid.
pub const PRIMITIVES: usize = 8;
/// The low bits of an `f32` that a vector's component does without.
const SPARE: u32 = 11;

/// What a dump says of itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Header {
    pub hole: BlackHole,
    pub grid: Mesh,
    /// The adiabatic indices of the gas, of its electrons and of its ions.
    pub indices: [f64; 3],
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

pub struct Cells {
    pub header: Header,
    pub inverse: Inverse,
    /// How many it holds along each axis. It has one more past each pole, and the first again after the last azimuth.
    pub counts: [usize; 3],
    pub outermost: f64,
    /// Each has the density, Θ, the field's strength and σ; and then its two vectors, [packed](pack).
    pub table: Table<[u32; 4]>,
}

impl Header {
    /// The counts of its [`Cells`].
    pub fn held(&self) -> [usize; 3] {
        let Mesh { counts: [shells, rings, around], start, widths, .. } = self.grid;
        [
            shells.min((((OUTERMOST.ln() - start[0]) / widths[0]) as usize).saturating_add(2)),
            rings + 2,
            around + 1,
        ]
    }

    fn cell(
        &self,
        place: &Ingoing<f64>,
        slopes: [f64; 2],
        primitives: [f32; PRIMITIVES],
        heating: Heating,
    ) -> [[u32; 4]; 2] {
        let [density, energy, u1, u2, u3, b1, b2, b3] = primitives.map(f64::from);
        let velocity = place.velocity(off_grid(Vector([u1, u2, u3]), place.r, slopes));
        let field = place
            .squared(place.field(off_grid(Vector([b1, b2, b3]), place.r, slopes), velocity))
            .max(0.0);

        let ([gas, electrons, ions], density) = (self.indices, density.max(0.0));
        let weakness = ((field / (2.0 * (gas - 1.0) * energy)).powi(2).max(0.0) + 1.0).recip();
        let ratio = heating.low + (heating.high - heating.low) * weakness;
        let heat = PROTON_MASS / ELECTRON_MASS * energy
            / density
            / (1.0 / (electrons - 1.0) + ratio / (ions - 1.0));
        let scalars =
            [density, heat.within(COLDEST, 1e6), field.sqrt(), (field / density).at_most(1e20)];
        [scalars.map(|number| (number as f32).to_bits()), pack([u1, u2, u3], [b1, b2, b3])]
    }
}

impl Cells {
    /// The `table` is empty, and has room for them. A closure reads the cells of each shell in turn.
    pub fn new<E>(
        header: Header,
        heating: Heating,
        mut table: Vec<[u32; 4]>,
        mut read: impl FnMut(usize) -> Result<Vec<[f32; PRIMITIVES]>, E>,
    ) -> Result<Self, E> {
        let (grid, counts @ [shells, rings, around]) = (&header.grid, header.held());
        let half_turn = (PI / grid.widths[2] + 0.25) as usize % grid.counts[2];
        for shell in 0..shells {
            let (primitives, x1, first) = (read(shell)?, grid.center(0, shell), table.len());
            table.resize(first + 2 * rings * around, [0; 4]);
            table[first..].as_chunks_mut().0.par_chunks_mut(around).enumerate().for_each(
                |(ring, cells)| {
                    // Past a pole is the ring beside it, from the other side.
                    let own = ring.clamp(1, rings - 2) - 1;
                    let turn = if own + 1 == ring { 0 } else { half_turn };
                    let Vector([theta, slopes @ ..]) = grid.polar(x1, grid.center(1, own));
                    let place = Ingoing::new(header.hole, x1.exp(), theta.sin(), theta.cos());
                    let given = primitives[own * grid.counts[2]..][..grid.counts[2]]
                        .iter()
                        .cycle()
                        .skip(turn);
                    for (cell, given) in cells.iter_mut().zip(given) {
                        *cell = header.cell(&place, slopes, *given, heating);
                    }
                },
            );
        }
        let end = (grid.start[0] + grid.counts[0] as f64 * grid.widths[0]).min(OUTERMOST.ln());
        Ok(Self {
            header,
            inverse: Inverse::new(grid, end),
            counts,
            outermost: end.exp(),
            table: table.into(),
        })
    }
}

/// A vector along r, θ and φ, from one along the grid, where θ has these slopes.
#[inline(always)]
pub fn off_grid<V: Number>(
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
    let short = |number: f64| ((number as f32).to_bits() + (1 << (SPARE - 1))) >> SPARE;
    let [x, y, z] = [0, 1, 2].map(|axis| short(velocity[axis]) << SPARE | short(field[axis]) >> 10);
    [x, y, z, (0..3).map(|axis| (short(field[axis]) & 0x3ff) << (10 * axis)).sum()]
}

#[inline(always)]
pub fn unpack<V: Real>(words: [V::Word; 4]) -> [Vector<V>; 2] {
    let mut vectors = [Vector([V::from_bits(words[0]); 3]); 2];
    unrolled!(axis < 3 => {
        vectors[0][axis] = V::from_bits(words[axis] & (u32::MAX << SPARE));
        let low = (words[3] >> (10 * axis as u32)) & 0x3ff;
        vectors[1][axis] = V::from_bits((words[axis] << (32 - SPARE)) | (low << SPARE));
    });
    vectors
}
