//! What glows around the hole.
//!
//! Each kind of matter is a file here, and a line in `kinds!` below. It says where it is, and gives a
//! `Surface` for rays to hit, a `Medium` for them to pass through, or both. The tracer and the shader
//! know it by those alone. Objects are apart from those, since a scene has any number.
//! Matter in turn knows nothing of pixels, of beams or of the integrator.

mod band;
mod cgs;
mod disk;
mod emitter;
mod fluid_frame;
mod interface;
mod jet;
mod limb;
mod noise;
mod object;
mod plasma;
mod thermal_disk;

pub use band::Band;
pub use disk::{Disk, DiskTexture, Gas, Profile};
pub(crate) use emitter::Emitter;
pub(crate) use fluid_frame::{PhotonEvent, qu_rotation_to_screen};
pub use interface::bounds::{Annulus, Volume};
pub(crate) use interface::context::{ShadingContext, ViewContext};
pub(crate) use interface::medium::{Medium, MediumSample};
pub(crate) use interface::polarized::{PolarizedSample, RaySpacing, Stokes, TransferCoefficients};
pub(crate) use interface::radiance::Radiance;
pub(crate) use interface::ray_cone::{RayCone, lensing_divergence};
pub(crate) use interface::surface::{
    BeamHit, BeamHitQueue, Hit, ShadeRequest, Surface, SurfacePoint, SurfaceShader, TimeSample,
};
pub use jet::Jet;
pub use limb::Limb;
pub(crate) use object::{BeamSection, ObjectShaders, SphereHit};
pub use object::{Body, Object, Planet};
pub(crate) use plasma::{
    DumpHeader, FmksParameters, MksGrid, PRIMITIVE_COUNT, PlasmaMedium, SNAPSHOT_MAX_RADIUS,
    ScaledSnapshot, SnapshotCells,
};
pub use plasma::{
    Field, Fit, Gaussian, Heating, HotSpot, Model, Plasma, PowerLaw, Riaf, Scale, Snapshot,
};
pub use thermal_disk::ThermalDisk;

use crate::geodesic::RaySegment;
use crate::kernel::Real;
use crate::kerr::BlackHole;
use crate::texture::{TextureMapping, TextureSource};
use interface::kind::{HasMedium, MatterKind};

/// Declares the kinds, each as its table in a scene, its settings and its medium.
macro_rules! kinds {
    ($($table:ident: $kind:ident,)*) => {
        /// All the matter in a scene.
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct Matter {
            $(#[doc = concat!("Any `[", stringify!($table), "]`.")] pub $table: Option<$kind>,)*
            /// A `[disk]` in physical units, in place of the other.
            pub thermal: Option<ThermalDisk>,
            /// Each `[[object]]`.
            pub objects: Vec<Object>,
        }

        impl Matter {
            fn kinds(&self) -> impl Iterator<Item = &dyn MatterKind> {
                let thermal = self.thermal.as_ref().map(|disk| disk as &dyn MatterKind);
                [$(self.$table.as_ref().map(|kind| kind as &dyn MatterKind),)* thermal].into_iter().flatten()
            }

            /// The participating media for one frame.
            pub(crate) fn media(&self, context: &ShadingContext) -> Vec<AnyMedium> {
                let media = [$(
                    self.$table
                        .as_ref()
                        .and_then(|kind| kind.medium(context))
                        .map(|medium| AnyMedium::$kind(Box::new(medium))),
                )*];
                media.into_iter().flatten().collect()
            }
        }

        /// The medium of any kind. A kernel cannot call through a pointer, so they are listed.
        pub(crate) enum AnyMedium {
            $($kind(Box<<$kind as HasMedium>::Medium>),)*
        }

        impl Medium for AnyMedium {
            #[inline(always)]
            fn sample<V: Real>(&self, piece: &RaySegment<V>, live: V::Mask) -> MediumSample<V> {
                match self {
                    $(Self::$kind(medium) => medium.sample(piece, live),)*
                }
            }
        }
    };
}

kinds! {
    disk: Disk,
    jet: Jet,
    plasma: Plasma,
}

impl Matter {
    pub(crate) fn annulus(&self) -> Option<Annulus> {
        self.kinds().filter_map(MatterKind::annulus).reduce(Annulus::union)
    }

    pub(crate) fn faded_edge(&self) -> f64 {
        self.kinds()
            .filter(|kind| kind.annulus().is_some())
            .map(MatterKind::faded_edge)
            .reduce(f64::min)
            .unwrap_or(0.0)
    }

    /// A bound on all the media.
    pub(crate) fn volume(&self, hole: BlackHole) -> Option<Volume> {
        self.kinds().filter_map(|kind| kind.volume(hole)).reduce(Volume::union)
    }

    /// Whether any of it has a color, and not an intensity.
    pub(crate) fn has_color(&self) -> bool {
        self.kinds().any(|kind| kind.band().is_none()) || !self.objects.is_empty()
    }

    pub(crate) fn is_time_dependent(&self) -> bool {
        self.kinds().any(MatterKind::is_time_dependent)
    }

    pub(crate) fn is_textured(&self) -> bool {
        self.kinds().any(MatterKind::is_textured)
    }

    pub(crate) fn textures(
        &self,
    ) -> impl Iterator<Item = (&'static str, TextureSource, TextureMapping)> {
        let flat = self
            .kinds()
            .filter_map(MatterKind::texture)
            .map(|(key, source)| (key, source, TextureMapping::Plane));
        let maps = self.objects.iter().filter_map(Object::texture);
        flat.chain(
            maps.map(|(key, path)| {
                (*key, TextureSource::File(path.clone()), TextureMapping::Sphere)
            }),
        )
    }

    /// Where its intensity is observed, if any of it has one.
    pub fn band(&self) -> Option<Band> {
        self.kinds().find_map(MatterKind::band)
    }

    /// Whether its intensity has a polarization.
    pub fn is_polarized(&self) -> bool {
        self.thermal.is_some() || self.plasma.as_ref().is_some_and(Plasma::is_magnetized)
    }

    /// Observes it at another frequency.
    pub(crate) fn set_frequency(&mut self, frequency: f64) {
        self.plasma.iter_mut().for_each(|plasma| plasma.frequency = frequency);
        self.thermal.iter_mut().for_each(|disk| disk.frequency = frequency);
    }

    /// That of it which has an intensity.
    pub(crate) fn emitter(&self, setting: &ViewContext) -> Option<(Emitter, RaySpacing)> {
        let disk = self.thermal.map(|disk| {
            (Emitter::Disk(disk.emitter(setting.hole).into()), ThermalDisk::RAY_SPACING)
        });
        let plasma = |plasma: &Plasma| {
            Some((Emitter::Plasma(plasma.medium_for_view(setting)?.into()), plasma.ray_spacing()))
        };
        disk.or_else(|| plasma(self.plasma.as_ref()?))
    }

    pub(crate) fn brightness_factors(&self) -> impl Iterator<Item = f64> {
        self.kinds().flat_map(MatterKind::brightness_factors).chain(
            self.objects.iter().flat_map(|object| [object.brightness, object.radius.powi(2)]),
        )
    }

    /// In the order of the numbers that [hits](Hit) know them by.
    pub(crate) fn surfaces(&self, stage: &ShadingContext) -> Vec<Box<dyn SurfaceShader>> {
        self.kinds().filter_map(|kind| kind.surface(stage)).collect()
    }

    pub(crate) fn object_shaders(&self, stage: &ShadingContext) -> ObjectShaders {
        ObjectShaders::new(
            &self.objects,
            self.disk.as_ref().map(|disk| disk.as_light(stage.view.hole)),
            stage,
        )
    }
}
