//! A scene file's `[plasma]`: hot gas in physical units, observed at one frequency as by a radio telescope.
//!
//! | model | file | emission |
//! | --- | --- | --- |
//! | Gaussian cloud | `gaussian` | a power law, unpolarized |
//! | hot spot | `hot_spot` | a power law, polarized if it has a field |
//! | analytic hot flow | `riaf`, through `flow` | thermal synchrotron |
//! | GRMHD snapshot | `snapshot`, through `flow` | thermal synchrotron |
//!
//! Each is a participating medium, which gives the ray marcher either an intensity or the coefficients of polarized
//! transfer. In this [compute-kernel](crate::kernel) code, the type `V` is one float per SIMD lane, and `live` masks
//! the lanes in use.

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
pub(crate) use snapshot::{
    DumpHeader, FixedUnits, FmksParameters, MksGrid, MolecularWeights, PRIMITIVE_COUNT,
    SNAPSHOT_MAX_RADIUS, ScaledSnapshot, SnapshotCells,
};
pub use snapshot::{Fit, Heating, Scale, Snapshot};

use super::interface::kind::{HasMedium, MatterKind};
use super::{
    Annulus, Band, Medium, MediumSample, PolarizedSample, Radiance, RaySpacing, ShadingContext,
    TransferCoefficients, ViewContext, Volume,
};
use crate::geodesic::RaySegment;
use crate::kernel::{Bundle as _, Real, Vector, inlined};
use crate::kerr::BlackHole;
use flow::{FlowMedium, FlowModel};
use gaussian::GaussianMedium;
use hot_spot::HotSpotMedium;
use snapshot::SnapshotSampler;
use synchrotron::SynchrotronUnits;

/// The spacing of rays on a distant observer's screen that resolves a geometrically thick flow: in units of the hole's
/// mass M, or as a fraction of the distance from the hole if that is greater.
const THICK_FLOW_SPACING: RaySpacing = RaySpacing { absolute: 0.5, relative: 0.08 };

/// An emitting and absorbing plasma around a hole of known mass.
#[derive(Clone, Debug, PartialEq)]
pub struct Plasma {
    /// The hole's mass, in solar masses.
    pub mass: f64,
    /// The hole's distance, in parsecs.
    pub distance: f64,
    /// The observed frequency, in hertz.
    pub frequency: f64,
    /// The full width at half maximum of a telescope's beam (its point-spread function), in radians.
    pub beam: f64,
    /// The plasma's distribution and its emission.
    pub model: Model,
}

/// A model of the plasma.
#[derive(Clone, Debug, PartialEq)]
pub enum Model {
    /// A Gaussian cloud with a power-law spectrum.
    Gaussian(Gaussian),
    /// An analytic radiatively inefficient accretion flow.
    Riaf(Riaf),
    /// A blob on an orbit.
    HotSpot(HotSpot),
    /// A snapshot of a general-relativistic magnetohydrodynamic (GRMHD) simulation.
    Snapshot(Snapshot),
}

impl MatterKind for Plasma {
    fn volume(&self, hole: BlackHole) -> Option<Volume> {
        // The thickness is the density's standard deviation in cosθ. A smooth medium may be interpolated between rays.
        let bound = |outer: f64, thickness: f64| {
            Volume::fading(Annulus { inner: hole.outer_horizon(), outer }, thickness)
        };
        Some(match &self.model {
            Model::Gaussian(cloud) => {
                bound(gaussian::CUTOFF_SIGMAS * cloud.radius, 1.0 / cloud.flattening).smooth()
            }
            Model::Riaf(flow) => {
                bound(riaf::CUTOFF_SIGMAS * flow.radius, 1.0 / flow.flattening).smooth()
            }
            Model::HotSpot(spot) => bound(spot.max_radius(), spot.radius / spot.orbit),
            Model::Snapshot(_) => bound(SNAPSHOT_MAX_RADIUS, f64::INFINITY),
        })
    }

    fn is_time_dependent(&self) -> bool {
        matches!(self.model, Model::HotSpot(_))
    }

    fn band(&self) -> Option<Band> {
        let Self { mass, distance, frequency, beam, .. } = *self;
        // The janskys per steradian in one unit of the intensity that rays accumulate.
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
        let of_model = match &self.model {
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
        [of_model, vec![self.frequency]].concat()
    }
}

impl HasMedium for Plasma {
    type Medium = PlasmaMedium;

    fn medium(&self, context: &ShadingContext) -> Option<PlasmaMedium> {
        self.medium_for_view(&context.view)
    }
}

impl Plasma {
    /// Whether the plasma has a magnetic field, and so emits polarized light.
    pub fn is_magnetized(&self) -> bool {
        !matches!(self.model, Model::Gaussian(_) | Model::HotSpot(HotSpot { field: None, .. }))
    }

    /// Whether the plasma looks the same from every azimuth.
    pub(crate) fn is_axisymmetric(&self) -> bool {
        matches!(self.model, Model::Gaussian(_) | Model::Riaf(_))
    }

    pub(crate) fn snapshot(&self) -> Option<&Snapshot> {
        if let Model::Snapshot(snapshot) = &self.model { Some(snapshot) } else { None }
    }

    /// The spacing of rays that resolves the plasma's image. A flatter flow or a smaller hot spot needs closer rays.
    pub(super) fn ray_spacing(&self) -> RaySpacing {
        let for_flattening = |flattening: f64| {
            let scale = (4.0 / flattening).clamp(0.1, 1.0);
            RaySpacing {
                absolute: THICK_FLOW_SPACING.absolute * scale,
                relative: THICK_FLOW_SPACING.relative * scale,
            }
        };
        match &self.model {
            Model::Gaussian(Gaussian { flattening, .. }) | Model::Riaf(Riaf { flattening, .. }) => {
                for_flattening(*flattening)
            }
            Model::HotSpot(spot) => RaySpacing {
                absolute: (spot.radius / 4.0).min(THICK_FLOW_SPACING.absolute),
                relative: spot.radius / spot.max_radius(),
            },
            Model::Snapshot(_) => THICK_FLOW_SPACING,
        }
    }

    /// The medium for one view. It is `None` for a snapshot whose grid cells are not loaded.
    pub(super) fn medium_for_view(&self, view: &ViewContext) -> Option<PlasmaMedium> {
        let (&ViewContext { hole, step_refinement, azimuth, .. }, units) =
            (view, SynchrotronUnits::new(self.mass, self.frequency));
        let flow = |flow: FlowModel, max_radius: f64| {
            PlasmaMedium::Flow(FlowMedium { flow, hole, units, max_radius, step_refinement })
        };
        let observed = |light: &PowerLaw| light.coefficients(self.mass, self.frequency);
        Some(match &self.model {
            &Model::Gaussian(plasma) => PlasmaMedium::Gaussian(GaussianMedium {
                plasma,
                hole,
                coefficients: observed(&plasma.light),
            }),
            &Model::HotSpot(spot) => {
                PlasmaMedium::HotSpot(HotSpotMedium::new(spot, observed(&spot.light), view))
            }
            &Model::Riaf(model) => {
                flow(FlowModel::Riaf(model, hole.isco()), riaf::CUTOFF_SIGMAS * model.radius)
            }
            Model::Snapshot(snapshot) => {
                let scaled = view.snapshot.as_ref()?;
                let sampler = SnapshotSampler::new(snapshot, scaled, (self.mass, &units), azimuth);
                flow(FlowModel::Snapshot(sampler), scaled.cells.header.radii[1])
            }
        })
    }
}

/// The medium of any plasma model.
pub(crate) enum PlasmaMedium {
    Gaussian(GaussianMedium),
    HotSpot(HotSpotMedium),
    Flow(FlowMedium),
}

impl PlasmaMedium {
    /// Samples the plasma for polarized transfer, for one `segment` (a ray-marching step) of each `live` ray.
    #[inline(always)]
    pub fn sample_polarized<V: Real>(
        &self,
        segment: &RaySegment<V>,
        live: V::Mask,
    ) -> PolarizedSample<V> {
        // `no_inline` compiles this large body once for all callers. `segment.u` only selects the number type.
        segment.u.no_inline(inlined!(|| match self {
            Self::HotSpot(spot) => spot.sample(segment, live),
            Self::Flow(flow) => flow.sample(segment, live),
            Self::Gaussian(cloud) => {
                let MediumSample { source, step_size, clearance, .. } = cloud.sample(segment, live);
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
    /// Where only an intensity is carried, light is absorbed as if it were unpolarized.
    #[inline(always)]
    fn sample<V: Real>(&self, segment: &RaySegment<V>, live: V::Mask) -> MediumSample<V> {
        if let Self::Gaussian(cloud) = self {
            return cloud.sample(segment, live);
        }
        let PolarizedSample { coefficients, step_size, clearance } =
            self.sample_polarized(segment, live);
        // Component 0 is Stokes I. In `source`, the step's light, `opacity` is an optical depth.
        let (intensity, opacity) = (coefficients.emission[0], coefficients.absorption[0]);
        MediumSample {
            source: Radiance { color: Vector::filled(step_size.zero()), intensity, opacity },
            ..MediumSample::empty(step_size, clearance)
        }
    }
}
