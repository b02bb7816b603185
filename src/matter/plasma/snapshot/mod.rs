//! `model = "snapshot"`: one instant of a general-relativistic magnetohydrodynamic (GRMHD) simulation.
//!
//! The snapshot is frozen while light crosses it, which is the "fast light" approximation. This module interpolates its
//! cells trilinearly at a segment (a ray-marching step) and scales them to physical units, and [`super::flow`] turns
//! that into synchrotron radiation. The choices are those of the ray tracer ipole, so the two can be compared.
//!
//! A *dump* is the simulation's file. Its grid is uniform in x1 = ln r, a polar coordinate x2 and the azimuth x3. A
//! *shell* is an index along x1, and a *ring* one along x2. σ = b²/ρ is the magnetization.
//!
//! In this [compute-kernel](crate::kernel) code, the type `V` is one float per SIMD lane, `V::Word` is a `u32` per
//! lane, `splat` broadcasts a constant, and `inlined!` forces a closure inline.

mod cells;
mod grid;

use std::f64::consts::PI;
use std::path::PathBuf;
use std::sync::Arc;

use super::fluid::FluidSample;
use super::synchrotron::{Electrons, SynchrotronUnits};
use crate::angle::Degrees;
use crate::geodesic::RaySegment;
use crate::kernel::{Bundle as _, Real, Vector, inlined, math};
use crate::matter::cgs::{ELECTRON_MASS, LIGHT_SPEED, PROTON_MASS, gravitational_radius};
use crate::matter::fluid_frame::PhotonEvent;
pub use cells::{
    DumpHeader, FixedUnits, Heating, MolecularWeights, PRIMITIVE_COUNT, SNAPSHOT_MAX_RADIUS,
    SnapshotCells,
};
use cells::{kerr_schild_from_grid, unpack};
use grid::bracket;
pub use grid::{FmksParameters, MksGrid};

/// Gas within this many radians of the axis is left out, as ipole leaves it out.
const POLAR_CUT: f64 = 0.0174;
/// The ray-marching steps per cell.
const STEPS_PER_CELL: f64 = 2.2;
/// Steps are chosen as if the grid had at least this many cells per radian, or per unit of ln r.
const MIN_RESOLUTION: f64 = 24.0;
/// Steps are chosen as if the grid had at most this many cells per radian, or per unit of ln r.
const MAX_RESOLUTION: f64 = 30.0;

/// The settings that turn a simulation's dump into an emitting plasma.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    /// The dump's file.
    pub file: PathBuf,
    /// The prescription for the electrons' temperature.
    pub heating: Heating,
    /// Gas whose magnetization σ is over this is left out.
    pub sigma_cut: f64,
    /// The mass unit, which sets the density and the field's strength.
    pub scale: Scale,
}

/// How a simulation, which is free of scale, gets its unit of mass.
#[derive(Clone, Debug, PartialEq)]
pub enum Scale {
    /// The unit is this many grams.
    MassUnit(f64),
    /// The unit is fitted to give an observed flux.
    Fitted(Fit),
}

/// The flux density to which a mass unit is fitted, and the view that must have it. An animation has one fit.
#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    /// The flux density.
    pub janskys: f64,
    /// The dump that is fitted.
    pub file: PathBuf,
    /// The frequency, in hertz.
    pub frequency: f64,
    /// The distant observer's angle from the spin axis.
    pub theta: Degrees,
    /// The observer's azimuth.
    pub phi: Degrees,
}

/// A loaded snapshot with its mass unit.
#[derive(Clone)]
pub struct ScaledSnapshot {
    pub cells: Arc<SnapshotCells>,
    /// In grams.
    pub mass_unit: f64,
}

/// Reads the plasma's state from a snapshot, for one view.
pub struct SnapshotSampler {
    cells: Arc<SnapshotCells>,
    sigma_cut: f64,
    /// The factor from the cells' density to [`SynchrotronUnits`].
    density_scale: f64,
    /// The factor from the cells' field strength to those units.
    field_scale: f64,
    /// The camera's azimuth, in cells from the center of the first.
    azimuth: f64,
    /// The ray-marching steps per cell, along each axis.
    steps_per_cell: [f64; 3],
}

impl SnapshotSampler {
    /// The hole's `mass` is in solar masses, and `azimuth` is the camera's.
    pub(super) fn new(
        snapshot: &Snapshot,
        scaled: &ScaledSnapshot,
        (mass, units): (f64, &SynchrotronUnits),
        azimuth: Degrees,
    ) -> Self {
        let (grid, density_unit) =
            (&scaled.cells.header.grid, scaled.mass_unit / gravitational_radius(mass).powi(3));
        let cell_sizes = [grid.widths[0], PI * grid.widths[1], grid.widths[2]];
        Self {
            cells: scaled.cells.clone(),
            sigma_cut: snapshot.sigma_cut,
            density_scale: (density_unit / (PROTON_MASS + ELECTRON_MASS) * units.per_electron)
                .min(1e30),
            field_scale: (LIGHT_SPEED * (4.0 * PI * density_unit).sqrt() * units.per_gauss)
                .min(1e30),
            azimuth: (math::principal_angle(azimuth.radians()) - grid.center(2, 0))
                / grid.widths[2],
            steps_per_cell: cell_sizes.map(|span| {
                STEPS_PER_CELL * span * span.recip().clamp(MIN_RESOLUTION, MAX_RESOLUTION)
            }),
        }
    }

    /// The plasma at a segment's midpoint, which is the `event`: it has the metric and the photon's momentum.
    #[inline(always)]
    pub(super) fn fluid_at<V: Real>(
        &self,
        segment: &RaySegment<V>,
        event: &PhotonEvent<V>,
    ) -> FluidSample<V> {
        let (cells, grid, metric) = (&*self.cells, &self.cells.header.grid, &event.metric);
        let x1 = math::ln(metric.r);
        // `d_theta` is (∂θ/∂x1, ∂θ/∂x2).
        let Vector([x2, d_theta @ ..]) =
            cells.inverse_map.at(x1, math::atan2(metric.sin_theta, metric.cos_theta));
        let (azimuth, azimuths) = (
            segment.ingoing_azimuth() * (1.0 / grid.widths[2]) + self.azimuth,
            grid.counts[2] as f64,
        );
        // The position in cells. The ghost ring (padding for interpolation) past the north pole adds 1 to the second
        // index.
        let (scalars, [velocity, field], sigma_gradient) = self.interpolate([
            (x1 - grid.center(0, 0)) * (1.0 / grid.widths[0]),
            (x2 - grid.center(1, 0)) * (1.0 / grid.widths[1]) + 1.0,
            azimuth - (azimuth * (1.0 / azimuths)).floor() * azimuths,
        ]);

        // The cells that the ray crosses along each axis, per unit of Mino time, the ray's parameter.
        let (k, k_x1) = (event.momentum, event.momentum[1] / metric.r);
        let grid_velocity =
            Vector([k_x1, (k[2] - d_theta[0] * k_x1) / d_theta[1], k[3]]) * metric.rho_squared;
        let cell_rates = grid_velocity * Vector::splat(x1, grid.widths.map(f64::recip));
        // The cut in σ is a discontinuity. To antialias it, a segment counts only for the fraction that is under the
        // cut.
        let Vector([density, temperature, strength, sigma]) = scalars;
        let sigma_change = (sigma_gradient.dot(cell_rates) * segment.length).abs().at_least(1e-20);
        let under_cut = ((-sigma + self.sigma_cut) / sigma_change + 0.5).clamped(0.0, 1.0);
        let is_counted = metric.sin_theta.above(POLAR_CUT)
            & metric.r.above(cells.header.radii[0])
            & x2.above(grid.start[1])
            & x2.below(grid.end(1));
        FluidSample {
            electrons: Electrons {
                density: (density * under_cut * self.density_scale).zero_unless(is_counted),
                temperature,
                field: strength * self.field_scale,
            },
            velocity: metric.four_velocity(kerr_schild_from_grid(velocity, metric.r, d_theta)),
            field: kerr_schild_from_grid(field.normalized(), metric.r, d_theta),
            step_rate: (Vector([cell_rates[0], cell_rates[1], cell_rates[2] * metric.sin_theta])
                * Vector::splat(x1, self.steps_per_cell))
            .length(),
        }
    }

    /// Interpolates trilinearly at a position in cells. Returns the scalars (density, temperature, field strength, σ),
    /// the velocity and the field, and the gradient of σ per cell.
    #[inline(always)]
    fn interpolate<V: Real>(&self, position: [V; 3]) -> (Vector<V, 4>, [Vector<V>; 2], Vector<V>) {
        let (table, [shells, rings, azimuths]) = (&self.cells.table, self.cells.counts);
        // `bracket` gives the index before a position, and the fraction of the way to the next.
        let [(shell, shell_fraction), (ring, ring_fraction), (cell, azimuth_fraction)] = [
            bracket(position[0], shells),
            bracket(position[1], rings),
            bracket(position[2], azimuths),
        ];
        // Each cell has two entries in the table: its scalars, and its packed velocity and field. `gather4` reads one.
        let (ring_stride, shell_stride) = (2 * azimuths as u32, 2 * (azimuths * rings) as u32);
        let first = shell.to_int() * shell_stride + ring.to_int() * ring_stride + cell.to_int() * 2;
        let corner = inlined!(|index: V::Word| {
            (
                Vector::<V, 4>::from_bits(V::gather4(table, index)),
                unpack::<V>(V::gather4(table, index + 1)),
            )
        });
        // Each stage interpolates along one axis, and appends the difference of σ along it. `.0…[3]` is σ.
        let edge = inlined!(|index: V::Word| {
            let (from, to) = (corner(index), corner(index + 2));
            (from.mix(to, azimuth_fraction), to.0[3] - from.0[3])
        });
        let face = inlined!(|index: V::Word| {
            let (from, to) = (edge(index), edge(index + ring_stride));
            (from.mix(to, ring_fraction), to.0.0[3] - from.0.0[3])
        });
        let (from, to) = (face(first), face(first + shell_stride));
        let (((scalars, vectors), d_sigma_dx3), d_sigma_dx2) = from.mix(to, shell_fraction);
        (scalars, vectors, Vector([to.0.0.0[3] - from.0.0.0[3], d_sigma_dx2, d_sigma_dx3]))
    }
}
