//! What emits and absorbs light around the hole: the disk, the jets, the plasma, and planets and stars.
//!
//! Each *kind* of matter has a module here and, but for the thermal disk, a line in `kinds!` below. A kind listed there
//! declares its bounds, and provides a `Surface` that shades rays' hits, a `Medium` that rays march through, or both.
//! Those traits are in `interface`. Polarized rendering takes a concrete `Emitter` instead: the plasma or the thermal
//! disk. Planets and stars are separate, since a scene may have many.
//!
//! Matter is given hits and ray segments (ray-marching steps) with their footprints. It knows nothing of how pixels are
//! sampled or how geodesics are integrated.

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
    DumpHeader, FixedUnits, FmksParameters, MksGrid, MolecularWeights, PRIMITIVE_COUNT,
    PlasmaMedium, SNAPSHOT_MAX_RADIUS, ScaledSnapshot, SnapshotCells,
};
pub use plasma::{
    Field, Fit, Gaussian, Heating, HotSpot, Model, Plasma, PowerLaw, Riaf, Scale, Snapshot,
};
pub use thermal_disk::ThermalDisk;

use crate::color::Linear;
use crate::geodesic::RaySegment;
use crate::kernel::Real;
use crate::kerr::BlackHole;
use crate::texture::{TextureMapping, TextureSource};
use interface::kind::{HasMedium, MatterKind};

/// Declares [`Matter`] and `AnyMedium` from a list of the kinds, each as its table's name in a TOML scene file and the
/// type of its settings.
macro_rules! kinds {
    ($($table:ident: $kind:ident,)*) => {
        /// All the matter in a scene.
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct Matter {
            $(#[doc = concat!("Any `[", stringify!($table), "]`.")] pub $table: Option<$kind>,)*
            /// A `[disk]` in physical units, which takes the place of `disk`.
            pub thermal: Option<ThermalDisk>,
            /// Each `[[object]]`.
            pub objects: Vec<Object>,
        }

        impl Matter {
            fn kinds(&self) -> impl Iterator<Item = &dyn MatterKind> {
                let thermal = self.thermal.as_ref().map(|disk| disk as &dyn MatterKind);
                [$(self.$table.as_ref().map(|kind| kind as &dyn MatterKind),)* thermal].into_iter().flatten()
            }

            /// The participating media for one frame of animation.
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

        /// The medium of any kind of matter. This is an enum because a SIMD or GPU compute kernel cannot call through a
        /// pointer. `V` is one float per lane, and `live` masks the lanes in use.
        pub(crate) enum AnyMedium {
            $($kind(Box<<$kind as HasMedium>::Medium>),)*
        }

        impl Medium for AnyMedium {
            #[inline(always)]
            fn sample<V: Real>(&self, segment: &RaySegment<V>, live: V::Mask) -> MediumSample<V> {
                match self {
                    $(Self::$kind(medium) => medium.sample(segment, live),)*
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
    /// The smallest annulus of the equatorial plane that holds all the disks.
    pub(crate) fn annulus(&self) -> Option<Annulus> {
        self.kinds().filter_map(MatterKind::annulus).reduce(Annulus::union)
    }

    /// The narrowest [transparent margin](MatterKind::faded_edge) at any disk's edge, as a fraction of that edge's
    /// radius. It is 0 for a sharp edge or no disk.
    pub(crate) fn faded_edge(&self) -> f64 {
        self.kinds()
            .filter(|kind| kind.annulus().is_some())
            .map(MatterKind::faded_edge)
            .reduce(f64::min)
            .unwrap_or(0.0)
    }

    /// A bound on all the participating media.
    pub(crate) fn volume(&self, hole: BlackHole) -> Option<Volume> {
        self.kinds().filter_map(|kind| kind.volume(hole)).reduce(Volume::union)
    }

    /// Whether any matter emits an RGB color, as opposed to an intensity at a telescope's frequency.
    pub(crate) fn has_color(&self) -> bool {
        self.kinds().any(|kind| kind.band().is_none()) || !self.objects.is_empty()
    }

    /// Whether the picture's main colors are ones that the scene chose, and not a blackbody's: the disk's ramp or
    /// texture, or the jets' color if there is no disk.
    pub(crate) fn has_chosen_colors(&self) -> bool {
        match &self.disk {
            Some(disk) => disk.is_textured() || !disk.gas.colors.is_empty(),
            None => self.jet.is_some(),
        }
    }

    /// The matter that the light meter reads. Brightness and opacity are 1, and a ramp and the jets are white, so that
    /// what a scene dims stays dim. Objects are left out, or one that passed by would change the exposure.
    pub(crate) fn as_metered(&self) -> Self {
        let mut metered = Self { objects: Vec::new(), ..self.clone() };
        if let Some(disk) = &mut metered.disk {
            (disk.brightness, disk.opacity) = (1.0, 1.0);
            disk.gas.colors.fill(Linear::WHITE);
        }
        if let Some(jet) = &mut metered.jet {
            jet.light = Linear::WHITE;
        }
        metered
    }

    /// Whether any kind's appearance depends on the time of emission.
    pub(crate) fn is_time_dependent(&self) -> bool {
        self.kinds().any(MatterKind::is_time_dependent)
    }

    /// Whether any kind shows a texture that is stretched to fit its annulus.
    pub(crate) fn is_textured(&self) -> bool {
        self.kinds().any(MatterKind::is_textured)
    }

    /// The textures that must be loaded, each with the scene file's key that names it, such as `disk.texture`.
    pub(crate) fn textures(
        &self,
    ) -> impl Iterator<Item = (&'static str, TextureSource, TextureMapping)> {
        let on_disk = self
            .kinds()
            .filter_map(MatterKind::texture)
            .map(|(key, source)| (key, source, TextureMapping::Plane));
        let on_planets = self.objects.iter().filter_map(Object::texture);
        on_disk.chain(
            on_planets.map(|(key, path)| {
                (*key, TextureSource::File(path.clone()), TextureMapping::Sphere)
            }),
        )
    }

    /// The observing band: a telescope's frequency and resolution, with the hole's mass and distance. `None` unless
    /// some matter emits at one frequency.
    pub fn band(&self) -> Option<Band> {
        self.kinds().find_map(MatterKind::band)
    }

    /// Whether the emission in the observing band is polarized.
    pub fn is_polarized(&self) -> bool {
        self.thermal.is_some() || self.plasma.as_ref().is_some_and(Plasma::is_magnetized)
    }

    /// Changes the observed frequency, in hertz.
    pub(crate) fn set_frequency(&mut self, frequency: f64) {
        self.plasma.iter_mut().for_each(|plasma| plasma.frequency = frequency);
        self.thermal.iter_mut().for_each(|disk| disk.frequency = frequency);
    }

    /// The light source for polarized rendering, and the spacing of rays that resolves it. A thermal disk is chosen
    /// over a plasma.
    pub(crate) fn emitter(&self, view: &ViewContext) -> Option<(Emitter, RaySpacing)> {
        let disk = self
            .thermal
            .map(|disk| (Emitter::Disk(disk.emitter(view.hole).into()), ThermalDisk::RAY_SPACING));
        let plasma = |plasma: &Plasma| {
            Some((Emitter::Plasma(plasma.medium_for_view(view)?.into()), plasma.ray_spacing()))
        };
        disk.or_else(|| plasma(self.plasma.as_ref()?))
    }

    /// Numbers to which the matter's brightness is roughly proportional. See [`MatterKind::brightness_factors`].
    pub(crate) fn brightness_factors(&self) -> impl Iterator<Item = f64> {
        self.kinds().flat_map(MatterKind::brightness_factors).chain(
            self.objects.iter().flat_map(|object| [object.brightness, object.radius.powi(2)]),
        )
    }

    /// The surfaces' shaders for one frame, indexed by [`Hit::surface`].
    pub(crate) fn surfaces(&self, context: &ShadingContext) -> Vec<Box<dyn SurfaceShader>> {
        self.kinds().filter_map(|kind| kind.surface(context)).collect()
    }

    /// The shaders of the planets and stars for one frame. The disk lights the planets.
    pub(crate) fn object_shaders(&self, context: &ShadingContext) -> ObjectShaders {
        ObjectShaders::new(
            &self.objects,
            self.disk.as_ref().map(|disk| disk.as_light(context.view.hole)),
            context,
        )
    }
}
