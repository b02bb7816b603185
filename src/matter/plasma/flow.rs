//! The medium of a hot, magnetized flow that emits thermal synchrotron radiation.
//!
//! An analytic model or a simulation's snapshot gives the plasma's state at a segment, which is one ray-marching step.
//! This module takes the photon into the plasma's rest frame, finds the coefficients of polarized transfer, and chooses
//! the next step. The *gap* is 1 − r₊/r, the relative distance from the horizon, and a *rate* is in steps per unit of
//! Mino time, the ray's parameter. A segment's `u` is 1/r, and `du` is positive if the ray, traced from the camera,
//! goes inward.
//!
//! In this [compute-kernel](crate::kernel) code, the type `V` is one float per SIMD lane, `live` masks the lanes in
//! use, and `when!` is a masked `if`.

use super::Riaf;
use super::snapshot::SnapshotSampler;
use super::step_control::{PlasmaStepControl, STEPS_PER_OPTICAL_DEPTH};
use super::synchrotron::SynchrotronUnits;
use crate::geodesic::RaySegment;
use crate::kernel::{Bundle as _, Real, Vector, when};
use crate::kerr::BlackHole;
use crate::matter::fluid_frame::PhotonEvent;
use crate::matter::{PolarizedSample, TransferCoefficients};

const STEP_CONTROL: PlasmaStepControl =
    PlasmaStepControl { per_ln_r: 10.0, per_ln_gap: 2.0, per_radian: 10.0, min_gap: 0.004 };
/// Light from within about this gap is so dim that the steps need not resolve the plasma's structure there.
const DIM_GAP: f64 = 0.04;

/// The source of the plasma's state.
pub enum FlowModel {
    /// An analytic radiatively inefficient accretion flow, with the radius of the innermost stable circular orbit.
    Riaf(Riaf, f64),
    Snapshot(SnapshotSampler),
}

/// A synchrotron-emitting flow, for one view.
pub struct FlowMedium {
    pub flow: FlowModel,
    pub hole: BlackHole,
    /// The scales of density, field and intensity for the hole's mass and the observed frequency.
    pub units: SynchrotronUnits,
    /// The radius beyond which there is no plasma, in units of the hole's mass M.
    pub max_radius: f64,
    /// A factor on the number of steps.
    pub step_refinement: f64,
}

impl FlowMedium {
    /// The transfer coefficients of one segment of each `live` ray, and how the march should go on. Its `event` is the
    /// midpoint, with the metric and the photon's momentum there.
    #[inline(always)]
    pub fn sample<V: Real>(&self, segment: &RaySegment<V>, live: V::Mask) -> PolarizedSample<V> {
        let (event, zero) =
            (PhotonEvent::at_segment(segment, self.hole, self.max_radius), segment.u.zero());
        let (metric, gap) = (&event.metric, -segment.u * self.hole.outer_horizon() + 1.0);
        let (is_outside, is_at_horizon) = (
            segment.u.below(1.0 / self.max_radius),
            STEP_CONTROL.has_reached_horizon(segment, gap),
        );

        let (mut coefficients, mut structure_rate) = (TransferCoefficients::filled(zero), zero);
        when!(live & !is_outside & !is_at_horizon => [coefficients, structure_rate] {
            let fluid = match &self.flow {
                FlowModel::Riaf(riaf, isco) => riaf.fluid_at(segment, metric, &self.units, *isco),
                FlowModel::Snapshot(snapshot) => snapshot.fluid_at(segment, &event),
            };
            let ray = event.in_fluid_frame(fluid.velocity, metric.comoving_field(fluid.field, fluid.velocity));
            // The affine length of a unit of Mino time is ρ².
            coefficients = self.units.coefficients(fluid.electrons, &ray).scaled(metric.rho_squared);
            structure_rate = fluid.step_rate;
        });

        // Only a ray that is traced toward the horizon needs shorter steps near it. Light that falls in through the
        // horizon is regular there, so its gap is taken to be large.
        let gap = V::select(segment.du.above(0.0), gap.at_least(0.0), zero + 1e3);
        let (geodesic_rate, structure_rate) = (
            STEP_CONTROL.step_rate(segment, metric.r, gap),
            structure_rate * gap / (gap + DIM_GAP),
        );
        // The first component of the absorption is that of Stokes I: here, the optical depth per unit of Mino time.
        let rate = (Vector([geodesic_rate, structure_rate]).length()
            + coefficients.absorption[0] * STEPS_PER_OPTICAL_DEPTH)
            * self.step_refinement;
        // A low estimate of the Mino time to reach `max_radius`, for empty-space skipping. It is negative inside.
        let time_to_flow =
            (-segment.u + 1.0 / self.max_radius) / segment.du.max(segment.energy.abs());
        PolarizedSample {
            coefficients: coefficients.scaled(segment.length),
            step_size: STEP_CONTROL.step_size(segment, [rate, gap], self.max_radius),
            clearance: time_to_flow,
        }
    }
}
