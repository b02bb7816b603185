//! `model = "snapshot"`: one moment of a simulation, which stands still while light crosses it.

pub(crate) mod cells;
pub(crate) mod grid;

use std::f64::consts::PI;
use std::path::PathBuf;
use std::sync::Arc;

use super::fluid::FluidSample;
use super::synchrotron::{Electrons, SynchrotronUnits};
use crate::angle::Degrees;
use crate::geodesic::RaySegment;
use crate::kernel::{Bundle, Real, Vector, inlined, math};
use crate::matter::cgs::{ELECTRON_MASS, LIGHT_SPEED, PROTON_MASS, gravitational_radius};
use crate::matter::fluid_frame::PhotonEvent;
use cells::{Heating, SnapshotCells, kerr_schild_from_grid, unpack};
use grid::bracket;

/// Gas within this many radians of the axis is left out, as ipole leaves it.
const POLAR_CUT: f64 = 0.0174;
/// The pieces of a ray to a cell. A grid is taken to have at least and at most this many cells in a radian, or in a
/// unit of ln r.
const STEPS_PER_CELL: f64 = 2.2;
const MIN_RESOLUTION: f64 = 24.0;
const MAX_RESOLUTION: f64 = 30.0;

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
pub struct ScaledSnapshot {
    pub cells: Arc<SnapshotCells>,
    pub mass_unit: f64,
}

pub struct SnapshotSampler {
    cells: Arc<SnapshotCells>,
    sigma_cut: f64,
    /// What takes the cells' density and field to the [`SynchrotronUnits`].
    density_scale: f64,
    field_scale: f64,
    /// The camera's azimuth, in cells from the middle of the first.
    azimuth: f64,
    /// The pieces of a ray to a cell along each axis.
    steps_per_cell: [f64; 3],
}

impl SnapshotSampler {
    /// Around a hole of some solar masses.
    pub(super) fn new(
        snapshot: &Snapshot,
        weighed: &ScaledSnapshot,
        (mass, units): (f64, &SynchrotronUnits),
        azimuth: Degrees,
    ) -> Self {
        let (grid, density) =
            (&weighed.cells.header.grid, weighed.mass_unit / gravitational_radius(mass).powi(3));
        let spans = [grid.widths[0], PI * grid.widths[1], grid.widths[2]];
        Self {
            cells: weighed.cells.clone(),
            sigma_cut: snapshot.sigma_cut,
            density_scale: (density / (PROTON_MASS + ELECTRON_MASS) * units.per_electron).min(1e30),
            field_scale: (LIGHT_SPEED * (4.0 * PI * density).sqrt() * units.per_gauss).min(1e30),
            azimuth: (math::principal_angle(azimuth.radians()) - grid.center(2, 0))
                / grid.widths[2],
            steps_per_cell: spans.map(|span| {
                STEPS_PER_CELL * span * span.recip().clamp(MIN_RESOLUTION, MAX_RESOLUTION)
            }),
        }
    }

    #[inline(always)]
    pub(super) fn fluid_at<V: Real>(
        &self,
        piece: &RaySegment<V>,
        event: &PhotonEvent<V>,
    ) -> FluidSample<V> {
        let (cells, grid, place) = (&*self.cells, &self.cells.header.grid, &event.metric);
        let x1 = math::ln(place.r);
        let Vector([x2, slopes @ ..]) =
            cells.inverse_map.at(x1, math::atan2(place.sin_theta, place.cos_theta));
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
        let within = ((-sigma + self.sigma_cut) / change + 0.5).clamped(0.0, 1.0);
        let is_counted = place.sin_theta.above(POLAR_CUT) & x1.above(grid.start[0].max(0.0));
        FluidSample {
            electrons: Electrons {
                density: (density * within * self.density_scale).zero_unless(is_counted),
                temperature,
                field: strength * self.field_scale,
            },
            velocity: place.four_velocity(kerr_schild_from_grid(velocity, place.r, slopes)),
            field: kerr_schild_from_grid(field.normalized(), place.r, slopes),
            step_rate: (Vector([crossed[0], crossed[1], crossed[2] * place.sin_theta])
                * Vector::splat(x1, self.steps_per_cell))
            .length(),
        }
    }

    /// A cell's scalars and its vectors at a place among the cells, and the slopes of σ there.
    #[inline(always)]
    fn interpolate<V: Real>(&self, place: [V; 3]) -> (Vector<V, 4>, [Vector<V>; 2], Vector<V>) {
        let (table, [shells, rings, around]) = (&self.cells.table, self.cells.counts);
        let [(shell, out), (ring, down), (cell, on)] =
            [bracket(place[0], shells), bracket(place[1], rings), bracket(place[2], around)];
        let (to_ring, to_shell) = (2 * around as u32, 2 * (around * rings) as u32);
        let first = shell.to_int() * to_shell + ring.to_int() * to_ring + cell.to_int() * 2;
        let corner = inlined!(|index: V::Word| {
            (
                Vector::<V, 4>::from_bits(V::gather4(table, index)),
                unpack::<V>(V::gather4(table, index + 1)),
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
