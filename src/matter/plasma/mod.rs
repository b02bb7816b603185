//! `[plasma]`: hot gas as a radio telescope has it, at one frequency.

mod cells;
mod field;
mod flow;
mod gaussian;
mod hot_spot;
mod mesh;
mod pace;
mod power_law;
mod riaf;
mod snapshot;
mod synchrotron;

pub use cells::Heating;
pub(crate) use cells::{Cells, Header, OUTERMOST, PRIMITIVES};
pub use field::Field;
pub use gaussian::Gaussian;
pub use hot_spot::HotSpot;
pub(crate) use mesh::{Funk, Mesh};
pub use power_law::PowerLaw;
pub use riaf::Riaf;
pub(crate) use snapshot::Weighed;
pub use snapshot::{Fit, Scale, Snapshot};

use super::{
    Annulus, AnyMedium, Band, Coefficients, Detail, Glow, Kind, Medium, Polarized, Sample, Setting,
    Stage, Volume,
};
use crate::geodesic::Piece;
use crate::kerr::BlackHole;
use crate::lanes::{Bundle, Real, Vector, inlined};
use flow::{Flow, FlowMedium};
use gaussian::GaussianMedium;
use hot_spot::SpotMedium;
use snapshot::Simulation;
use synchrotron::Units;

/// The detail of a thick flow's image.
const FLOW: Detail = Detail { finest: 0.5, grade: 0.08 };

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

impl Kind for Plasma {
    fn volume(&self, hole: BlackHole) -> Option<Volume> {
        let within = |outer: f64, thickness: f64| {
            Volume::fading(Annulus { inner: hole.outer_horizon(), outer }, thickness)
        };
        Some(match &self.model {
            Model::Gaussian(cloud) => {
                within(gaussian::EDGE * cloud.radius, 1.0 / cloud.flattening).plain()
            }
            Model::Riaf(flow) => within(riaf::EDGE * flow.radius, 1.0 / flow.flattening).plain(),
            Model::HotSpot(spot) => within(spot.outermost(), spot.radius / spot.orbit),
            Model::Snapshot(_) => within(OUTERMOST, f64::INFINITY),
        })
    }

    fn is_timed(&self) -> bool {
        matches!(self.model, Model::HotSpot(_))
    }

    fn band(&self) -> Option<Band> {
        let Self { mass, distance, frequency, beam, .. } = *self;
        let unit = match &self.model {
            Model::Gaussian(Gaussian { light, .. }) | Model::HotSpot(HotSpot { light, .. }) => {
                light.observed(mass, frequency).unit
            }
            Model::Riaf(_) | Model::Snapshot(_) => Units::new(mass, frequency).intensity,
        };
        Some(Band { mass, distance, frequency, beam, unit })
    }

    fn levels(&self) -> Vec<f64> {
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

    fn medium(&self, stage: &Stage) -> Option<AnyMedium> {
        Some(AnyMedium::Plasma(self.in_setting(&stage.setting)?.into()))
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

    pub(super) fn detail(&self) -> Detail {
        let flat = |flattening: f64| {
            let part = (4.0 / flattening).clamp(0.1, 1.0);
            Detail { finest: FLOW.finest * part, grade: FLOW.grade * part }
        };
        match &self.model {
            Model::Gaussian(Gaussian { flattening, .. }) | Model::Riaf(Riaf { flattening, .. }) => {
                flat(*flattening)
            }
            Model::HotSpot(spot) => Detail {
                finest: (spot.radius / 4.0).min(FLOW.finest),
                grade: spot.radius / spot.outermost(),
            },
            Model::Snapshot(_) => FLOW,
        }
    }

    /// A snapshot has none until its cells are loaded.
    pub(super) fn in_setting(&self, setting: &Setting) -> Option<PlasmaMedium> {
        let (&Setting { hole, fineness, azimuth, .. }, units) =
            (setting, Units::new(self.mass, self.frequency));
        let flow = |flow: Flow, outermost: f64| {
            PlasmaMedium::Flow(FlowMedium { flow, hole, units, outermost, fineness })
        };
        let shining = |light: &PowerLaw| light.observed(self.mass, self.frequency);
        Some(match &self.model {
            &Model::Gaussian(plasma) => PlasmaMedium::Gaussian(GaussianMedium {
                plasma,
                hole,
                shining: shining(&plasma.light),
            }),
            &Model::HotSpot(spot) => {
                PlasmaMedium::Spot(SpotMedium::new(spot, shining(&spot.light), setting))
            }
            &Model::Riaf(own) => flow(Flow::Riaf(own, hole.isco()), riaf::EDGE * own.radius),
            Model::Snapshot(snapshot) => {
                let weighed = setting.snapshot.as_ref()?;
                let simulation = Simulation::new(snapshot, weighed, (self.mass, &units), azimuth);
                flow(Flow::Simulation(simulation), weighed.cells.outermost)
            }
        })
    }
}

pub(crate) enum PlasmaMedium {
    Gaussian(GaussianMedium),
    Spot(SpotMedium),
    Flow(FlowMedium),
}

impl PlasmaMedium {
    /// What a short `piece` of each `live` ray does to polarized light.
    #[inline(always)]
    pub fn polarized<V: Real>(&self, piece: &Piece<V>, live: V::Mask) -> Polarized<V> {
        piece.u.apart(inlined!(|| match self {
            Self::Spot(spot) => spot.sample(piece, live),
            Self::Flow(flow) => flow.sample(piece, live),
            Self::Gaussian(cloud) => {
                let Sample { source, pace, clearance, .. } = cloud.sample(piece, live);
                Polarized {
                    coefficients: Coefficients::plain(source.intensity, source.cover),
                    pace,
                    clearance,
                }
            }
        }))
    }
}

impl Medium for PlasmaMedium {
    /// Where only an intensity is carried, the light is absorbed as if it had no polarization.
    #[inline(always)]
    fn sample<V: Real>(&self, piece: &Piece<V>, live: V::Mask) -> Sample<V> {
        if let Self::Gaussian(cloud) = self {
            return cloud.sample(piece, live);
        }
        let Polarized { coefficients, pace, clearance } = self.polarized(piece, live);
        let (intensity, cover) = (coefficients.emission[0], coefficients.absorption[0]);
        Sample {
            source: Glow { color: Vector::filled(pace.zero()), intensity, cover },
            ..Sample::empty(pace, clearance)
        }
    }
}
