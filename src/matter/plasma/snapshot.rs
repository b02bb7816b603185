//! `model = "snapshot"`: one moment of a simulation, which stands still while light crosses it.

use std::f64::consts::PI;
use std::path::PathBuf;
use std::sync::Arc;

use super::cells::{Cells, Heating, off_grid, unpack};
use super::flow::Fluid;
use super::mesh::split;
use super::synchrotron::{Electrons, Units};
use crate::angle::Degrees;
use crate::geodesic::Piece;
use crate::lanes::{Bundle, Real, Vector, inlined, math};
use crate::matter::cgs::{ELECTRON_MASS, LIGHT_SPEED, PROTON_MASS, centimeters};
use crate::matter::sight::Incidence;

/// Gas within this many radians of the axis is left out, as ipole leaves it.
const POLAR_CUT: f64 = 0.0174;
/// The pieces of a ray to a cell. A grid is taken to have at least and at most this many cells in a radian, or in a
/// unit of ln r.
const PER_CELL: f64 = 2.2;
const COARSEST: f64 = 24.0;
const FINEST: f64 = 30.0;

/// A dump of a simulation, and what makes light of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    /// Its file.
    pub file: PathBuf,
    /// How hot its electrons are.
    pub heating: Heating,
    /// Gas whose magnetization σ is over this is left out.
    pub sigma_cut: f64,
    /// How much gas there is.
    pub scale: Scale,
}

/// What gives a simulation its unit of mass.
#[derive(Clone, Debug, PartialEq)]
pub enum Scale {
    /// It is this many grams.
    MassUnit(f64),
    /// It is the one that gives a flux.
    Fitted(Fit),
}

/// A flux, and the view that has it. All the frames of a film have the same one.
#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    /// The flux.
    pub janskys: f64,
    /// The dump that has it.
    pub file: PathBuf,
    /// The frequency, in hertz.
    pub frequency: f64,
    /// The angle of a distant observer from the axis.
    pub theta: Degrees,
    /// That observer's azimuth.
    pub phi: Degrees,
}

/// A snapshot's cells, and its unit of mass in grams.
#[derive(Clone)]
pub struct Weighed {
    pub cells: Arc<Cells>,
    pub mass_unit: f64,
}

pub struct Simulation {
    cells: Arc<Cells>,
    sigma_cut: f64,
    /// What takes the cells' density and field to the [`Units`].
    per_density: f64,
    per_field: f64,
    /// The camera's azimuth, in cells from the middle of the first.
    azimuth: f64,
    /// The pieces of a ray to a cell along each axis.
    per_cell: [f64; 3],
}

impl Simulation {
    /// Around a hole of some solar masses.
    pub(super) fn new(
        snapshot: &Snapshot,
        weighed: &Weighed,
        (mass, units): (f64, &Units),
        azimuth: Degrees,
    ) -> Self {
        let (grid, density) =
            (&weighed.cells.header.grid, weighed.mass_unit / centimeters(mass).powi(3));
        let spans = [grid.widths[0], PI * grid.widths[1], grid.widths[2]];
        Self {
            cells: weighed.cells.clone(),
            sigma_cut: snapshot.sigma_cut,
            per_density: (density / (PROTON_MASS + ELECTRON_MASS) * units.per_electron).min(1e30),
            per_field: (LIGHT_SPEED * (4.0 * PI * density).sqrt() * units.per_gauss).min(1e30),
            azimuth: (math::principal_angle(azimuth.radians()) - grid.center(2, 0))
                / grid.widths[2],
            per_cell: spans.map(|span| PER_CELL * span * span.recip().clamp(COARSEST, FINEST)),
        }
    }

    #[inline(always)]
    pub(super) fn parcel<V: Real>(&self, piece: &Piece<V>, event: &Incidence<V>) -> Fluid<V> {
        let (cells, grid, place) = (&*self.cells, &self.cells.header.grid, &event.place);
        let x1 = math::ln(place.r);
        let Vector([x2, slopes @ ..]) = cells.inverse.at(x1, math::atan2(place.sin, place.cos));
        let (azimuth, around) = (
            piece.ingoing_azimuth() * (1.0 / grid.widths[2]) + self.azimuth,
            grid.counts[2] as f64,
        );
        let (scalars, [velocity, field], sigma_slopes) = self.interpolate([
            (x1 - grid.center(0, 0)) * (1.0 / grid.widths[0]),
            (x2 - grid.center(1, 0)) * (1.0 / grid.widths[1]) + 1.0,
            azimuth - (azimuth * (1.0 / around)).floor() * around,
        ]);

        // The cells that the ray crosses in a unit of Mino time.
        let (k, first) = (event.momentum, event.momentum[1] / place.r);
        let along =
            Vector([first, (k[2] - slopes[0] * first) / slopes[1], k[3]]) * place.rho_squared;
        let crossed = along * Vector::splat(x1, grid.widths.map(f64::recip));
        // The cut is a sharp edge, and a piece that crosses it counts for the part that is within.
        let Vector([density, temperature, strength, sigma]) = scalars;
        let change = (sigma_slopes.dot(crossed) * piece.length).abs().at_least(1e-20);
        let within = ((-sigma + self.sigma_cut) / change + 0.5).within(0.0, 1.0);
        let is_counted = place.sin.above(POLAR_CUT) & x1.above(grid.start[0].max(0.0));
        Fluid {
            electrons: Electrons {
                density: (density * within * self.per_density).only(is_counted),
                temperature,
                field: strength * self.per_field,
            },
            velocity: place.velocity(off_grid(velocity, place.r, slopes)),
            field: off_grid(field.unit(), place.r, slopes),
            rate: (Vector([crossed[0], crossed[1], crossed[2] * place.sin])
                * Vector::splat(x1, self.per_cell))
            .length(),
        }
    }

    /// A cell's scalars and its vectors at a place among the cells, and the slopes of σ there.
    #[inline(always)]
    fn interpolate<V: Real>(&self, place: [V; 3]) -> (Vector<V, 4>, [Vector<V>; 2], Vector<V>) {
        let (table, [shells, rings, around]) = (&self.cells.table, self.cells.counts);
        let [(shell, out), (ring, down), (cell, on)] =
            [split(place[0], shells), split(place[1], rings), split(place[2], around)];
        let (to_ring, to_shell) = (2 * around as u32, 2 * (around * rings) as u32);
        let first = shell.whole() * to_shell + ring.whole() * to_ring + cell.whole() * 2;
        let corner = inlined!(|index: V::Word| {
            (
                Vector::<V, 4>::from_bits(V::gather_four(table, index)),
                unpack::<V>(V::gather_four(table, index + 1)),
            )
        });
        let edge = inlined!(|index: V::Word| {
            let (from, to) = (corner(index), corner(index + 2));
            (from.mix(to, on), to.0[3] - from.0[3])
        });
        let face = inlined!(|index: V::Word| {
            let (from, to) = (edge(index), edge(index + to_ring));
            (from.mix(to, down), to.0.0[3] - from.0.0[3])
        });
        let (from, to) = (face(first), face(first + to_shell));
        let (((scalars, vectors), third), second) = from.mix(to, out);
        (scalars, vectors, Vector([to.0.0.0[3] - from.0.0.0[3], second, third]))
    }
}
