//! Hot, magnetized gas that shines by synchrotron light, whether a formula or a simulation says where it is.

use super::Riaf;
use super::snapshot::SnapshotSampler;
use super::step_control::{PlasmaStepControl, STEPS_PER_OPTICAL_DEPTH};
use super::synchrotron::SynchrotronUnits;
use crate::geodesic::RaySegment;
use crate::kernel::{Bundle, Real, Vector, when};
use crate::kerr::BlackHole;
use crate::matter::fluid_frame::PhotonEvent;
use crate::matter::{PolarizedSample, TransferCoefficients};

const STEP_CONTROL: PlasmaStepControl =
    PlasmaStepControl { per_ln_r: 10.0, per_ln_gap: 2.0, per_radian: 10.0, min_gap: 0.004 };
/// Light that has struggled out from within this gap over the horizon is so dim that its gas's structure matters less.
const DIM_GAP: f64 = 0.04;

pub enum FlowModel {
    /// With the radius of the ISCO.
    Riaf(Riaf, f64),
    Snapshot(SnapshotSampler),
}

pub struct FlowMedium {
    pub flow: FlowModel,
    pub hole: BlackHole,
    pub units: SynchrotronUnits,
    pub max_radius: f64,
    pub step_refinement: f64,
}

impl FlowMedium {
    #[inline(always)]
    pub fn sample<V: Real>(&self, piece: &RaySegment<V>, live: V::Mask) -> PolarizedSample<V> {
        let (event, zero) =
            (PhotonEvent::at_segment(piece, self.hole, self.max_radius), piece.u.zero());
        let (place, gap) = (&event.metric, -piece.u * self.hole.outer_horizon() + 1.0);
        let (is_outside, has_sunk) =
            (piece.u.below(1.0 / self.max_radius), STEP_CONTROL.has_reached_horizon(piece, gap));

        let (mut coefficients, mut structure) = (TransferCoefficients::filled(zero), zero);
        when!(live & !is_outside & !has_sunk => [coefficients, structure] {
            let parcel = match &self.flow {
                FlowModel::Riaf(riaf, isco) => riaf.fluid_at(piece, place, &self.units, *isco),
                FlowModel::Snapshot(simulation) => simulation.fluid_at(piece, &event),
            };
            let sight = event.in_fluid_frame(parcel.velocity, place.comoving_field(parcel.field, parcel.velocity));
            coefficients = self.units.coefficients(parcel.electrons, &sight).scaled(place.rho_squared);
            structure = parcel.step_rate;
        });

        // Light that comes in through the horizon has nothing singular about it there.
        let gap = V::select(piece.du.above(0.0), gap.at_least(0.0), zero + 1e3);
        let (course, structure) =
            (STEP_CONTROL.step_rate(piece, place.r, gap), structure * gap / (gap + DIM_GAP));
        let rate = (Vector([course, structure]).length()
            + coefficients.absorption[0] * STEPS_PER_OPTICAL_DEPTH)
            * self.step_refinement;
        let ahead = (-piece.u + 1.0 / self.max_radius) / piece.du.max(piece.energy.abs());
        PolarizedSample {
            coefficients: coefficients.scaled(piece.length),
            step_size: STEP_CONTROL.step_size(piece, [rate, gap], self.max_radius),
            clearance: ahead,
        }
    }
}
