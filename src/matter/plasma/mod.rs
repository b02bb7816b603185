//! `[plasma]`: hot gas as a radio telescope has it, at one frequency.

mod field;
mod flow;
mod fluid;
mod gaussian;
mod hot_spot;
mod power_law;
mod riaf;
mod snapshot;
mod step_control;
mod synchrotron;

pub use field::Field;
pub use gaussian::Gaussian;
pub use hot_spot::HotSpot;
pub use power_law::PowerLaw;
pub use riaf::Riaf;
pub(crate) use snapshot::ScaledSnapshot;
pub use snapshot::cells::Heating;
pub(crate) use snapshot::cells::{DumpHeader, PRIMITIVE_COUNT, SNAPSHOT_MAX_RADIUS, SnapshotCells};
pub(crate) use snapshot::grid::{FmksParameters, MksGrid};
pub use snapshot::{Fit, Scale, Snapshot};

use super::interface::kind::{HasMedium, MatterKind};
use super::{
    Annulus, Band, Medium, MediumSample, PolarizedSample, Radiance, RaySpacing, ShadingContext,
    TransferCoefficients, ViewContext, Volume,
};
use crate::geodesic::RaySegment;
use crate::kernel::{Bundle, Real, Vector, inlined};
use crate::kerr::BlackHole;
use flow::{FlowMedium, FlowModel};
use gaussian::GaussianMedium;
use hot_spot::HotSpotMedium;
use snapshot::SnapshotSampler;
use synchrotron::SynchrotronUnits;

/// The detail of a thick flow's image.
const THICK_FLOW_SPACING: RaySpacing = RaySpacing { absolute: 0.5, relative: 0.08 };

/// A glowing, absorbing plasma around a hole of known mass.
#[derive(Clone, Debug, PartialEq)]
pub struct Plasma {
    /// The hole's mass, in solar masses.
    pub mass: f64,
    /// Its distance, in parsecs.
    pub distance: f64,
    /// The observed frequency, in hertz.
    pub frequency: f64,
    /// The full width at half maximum of a telescope's beam, in radians.
    pub beam: f64,
    /// Where it is, and how it shines.
    pub model: Model,
}

/// A kind of plasma.
#[derive(Clone, Debug, PartialEq)]
pub enum Model {
    /// A cloud with a power law for its spectrum.
    Gaussian(Gaussian),
    /// An analytic hot flow.
    Riaf(Riaf),
    /// A blob on an orbit.
    HotSpot(HotSpot),
    /// A simulation.
    Snapshot(Snapshot),
}

impl MatterKind for Plasma {
    fn volume(&self, hole: BlackHole) -> Option<Volume> {
        let within = |outer: f64, thickness: f64| {
            Volume::fading(Annulus { inner: hole.outer_horizon(), outer }, thickness)
        };
        Some(match &self.model {
            Model::Gaussian(cloud) => {
                within(gaussian::CUTOFF_SIGMAS * cloud.radius, 1.0 / cloud.flattening).smooth()
            }
            Model::Riaf(flow) => {
                within(riaf::CUTOFF_SIGMAS * flow.radius, 1.0 / flow.flattening).smooth()
            }
            Model::HotSpot(spot) => within(spot.max_radius(), spot.radius / spot.orbit),
            Model::Snapshot(_) => within(SNAPSHOT_MAX_RADIUS, f64::INFINITY),
        })
    }

    fn is_time_dependent(&self) -> bool {
        matches!(self.model, Model::HotSpot(_))
    }

    fn band(&self) -> Option<Band> {
        let Self { mass, distance, frequency, beam, .. } = *self;
        let intensity_unit = match &self.model {
            Model::Gaussian(Gaussian { light, .. }) | Model::HotSpot(HotSpot { light, .. }) => {
                light.coefficients(mass, frequency).intensity_unit
            }
            Model::Riaf(_) | Model::Snapshot(_) => {
                SynchrotronUnits::new(mass, frequency).intensity_unit
            }
        };
        Some(Band { mass, distance, frequency, beam, intensity_unit })
    }

    fn brightness_factors(&self) -> Vec<f64> {
        let own = match &self.model {
            Model::Gaussian(Gaussian { light, radius, flattening, .. }) => {
                vec![light.emissivity, light.absorption, radius.powi(2), *flattening]
            }
            Model::HotSpot(HotSpot { light, radius, .. }) => {
                vec![light.emissivity, light.absorption, radius.powi(3)]
            }
            Model::Riaf(flow) => {
                vec![flow.density.powi(2), flow.temperature.powi(2), flow.beta, flow.flattening]
            }
            Model::Snapshot(_) => Vec::new(),
        };
        [own, vec![self.frequency]].concat()
    }
}

impl HasMedium for Plasma {
    type Medium = PlasmaMedium;

    fn medium(&self, stage: &ShadingContext) -> Option<PlasmaMedium> {
        self.medium_for_view(&stage.view)
    }
}

impl Plasma {
    /// Whether it has a magnetic field, and so a polarized light.
    pub fn is_magnetized(&self) -> bool {
        !matches!(self.model, Model::Gaussian(_) | Model::HotSpot(HotSpot { field: None, .. }))
    }

    pub(crate) fn snapshot(&self) -> Option<&Snapshot> {
        if let Model::Snapshot(snapshot) = &self.model { Some(snapshot) } else { None }
    }

    pub(super) fn ray_spacing(&self) -> RaySpacing {
        let flat = |flattening: f64| {
            let part = (4.0 / flattening).clamp(0.1, 1.0);
            RaySpacing {
                absolute: THICK_FLOW_SPACING.absolute * part,
                relative: THICK_FLOW_SPACING.relative * part,
            }
        };
        match &self.model {
            Model::Gaussian(Gaussian { flattening, .. }) | Model::Riaf(Riaf { flattening, .. }) => {
                flat(*flattening)
            }
            Model::HotSpot(spot) => RaySpacing {
                absolute: (spot.radius / 4.0).min(THICK_FLOW_SPACING.absolute),
                relative: spot.radius / spot.max_radius(),
            },
            Model::Snapshot(_) => THICK_FLOW_SPACING,
        }
    }

    /// A snapshot has none until its cells are loaded.
    pub(super) fn medium_for_view(&self, setting: &ViewContext) -> Option<PlasmaMedium> {
        let (&ViewContext { hole, step_refinement, azimuth, .. }, units) =
            (setting, SynchrotronUnits::new(self.mass, self.frequency));
        let flow = |flow: FlowModel, max_radius: f64| {
            PlasmaMedium::Flow(FlowMedium { flow, hole, units, max_radius, step_refinement })
        };
        let shining = |light: &PowerLaw| light.coefficients(self.mass, self.frequency);
        Some(match &self.model {
            &Model::Gaussian(plasma) => PlasmaMedium::Gaussian(GaussianMedium {
                plasma,
                hole,
                coefficients: shining(&plasma.light),
            }),
            &Model::HotSpot(spot) => {
                PlasmaMedium::HotSpot(HotSpotMedium::new(spot, shining(&spot.light), setting))
            }
            &Model::Riaf(own) => {
                flow(FlowModel::Riaf(own, hole.isco()), riaf::CUTOFF_SIGMAS * own.radius)
            }
            Model::Snapshot(snapshot) => {
                let weighed = setting.snapshot.as_ref()?;
                let simulation =
                    SnapshotSampler::new(snapshot, weighed, (self.mass, &units), azimuth);
                flow(FlowModel::Snapshot(simulation), weighed.cells.max_radius)
            }
        })
    }
}

pub(crate) enum PlasmaMedium {
    Gaussian(GaussianMedium),
    HotSpot(HotSpotMedium),
    Flow(FlowMedium),
}

impl PlasmaMedium {
    /// What a short `piece` of each `live` ray does to polarized light.
    #[inline(always)]
    pub fn sample_polarized<V: Real>(
        &self,
        piece: &RaySegment<V>,
        live: V::Mask,
    ) -> PolarizedSample<V> {
        piece.u.no_inline(inlined!(|| match self {
            Self::HotSpot(spot) => spot.sample(piece, live),
            Self::Flow(flow) => flow.sample(piece, live),
            Self::Gaussian(cloud) => {
                let MediumSample { source, step_size, clearance, .. } = cloud.sample(piece, live);
                PolarizedSample {
                    coefficients: TransferCoefficients::unpolarized(
                        source.intensity,
                        source.opacity,
                    ),
                    step_size,
                    clearance,
                }
            }
        }))
    }
}

impl Medium for PlasmaMedium {
    /// Where only an intensity is carried, the light is absorbed as if it had no polarization.
    #[inline(always)]
    fn sample<V: Real>(&self, piece: &RaySegment<V>, live: V::Mask) -> MediumSample<V> {
        if let Self::Gaussian(cloud) = self {
            return cloud.sample(piece, live);
        }
        let PolarizedSample { coefficients, step_size, clearance } =
            self.sample_polarized(piece, live);
        let (intensity, opacity) = (coefficients.emission[0], coefficients.absorption[0]);
        MediumSample {
            source: Radiance { color: Vector::filled(step_size.zero()), intensity, opacity },
            ..MediumSample::empty(step_size, clearance)
        }
    }
}
