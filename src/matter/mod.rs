//! What glows around the hole.
//!
//! Each kind of matter is a file here, and a line in `kinds!` below. It says where it is, and gives a
//! `Surface` for rays to hit, a `Medium` for them to pass through, or both. The tracer and the shader
//! know it by those alone. Objects are apart from those, since a scene has any number.
//! Matter in turn knows nothing of pixels, of beams or of the integrator.

mod band;
mod cgs;
mod disk;
mod extent;
mod glow;
mod jet;
mod limb;
mod medium;
mod noise;
mod object;
mod plasma;
mod polarized;
mod sight;
mod spread;
mod surface;
mod thermal;

pub use band::Band;
pub use disk::{Disk, DiskTexture, Gas, Profile};
pub use extent::{Annulus, Volume};
pub(crate) use glow::Glow;
pub use jet::Jet;
pub use limb::Limb;
pub(crate) use medium::{Medium, Sample};
pub(crate) use object::{Aperture, Faces, Glimpse};
pub use object::{Body, Object, Planet};
pub(crate) use plasma::{Cells, Funk, Header, Mesh, OUTERMOST, PRIMITIVES, PlasmaMedium, Weighed};
pub use plasma::{
    Field, Fit, Gaussian, Heating, HotSpot, Model, Plasma, PowerLaw, Riaf, Scale, Snapshot,
};
pub(crate) use polarized::{Coefficients, Detail, Emitter, Polarized, Stokes};
pub(crate) use sight::{Incidence, to_screen};
pub(crate) use spread::{Spread, parting};
pub(crate) use surface::{Contact, Due, Hit, Patch, Patches, Surface, Surfaces, Tap};
pub use thermal::ThermalDisk;

use std::sync::Arc;

use crate::angle::Degrees;
use crate::geodesic::Piece;
use crate::kerr::BlackHole;
use crate::lanes::Real;
use crate::spectrum::Shifter;
use crate::texture::{Source, Texture, Wrap};

/// Declares the kinds, each as its table in a scene, its settings and its medium.
macro_rules! kinds {
    ($($table:ident: $kind:ident => $medium:ty,)*) => {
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
            fn kinds(&self) -> impl Iterator<Item = &dyn Kind> {
                let thermal = self.thermal.as_ref().map(|disk| disk as &dyn Kind);
                [$(self.$table.as_ref().map(|kind| kind as &dyn Kind),)* thermal].into_iter().flatten()
            }
        }

        /// The medium of any kind. A kernel cannot call through a pointer, so they are listed.
        pub(crate) enum AnyMedium {
            $($kind(Box<$medium>),)*
        }

        impl Medium for AnyMedium {
            #[inline(always)]
            fn sample<V: Real>(&self, piece: &Piece<V>, live: V::Mask) -> Sample<V> {
                match self {
                    $(Self::$kind(medium) => medium.sample(piece, live),)*
                }
            }
        }
    };
}

kinds! {
    disk: Disk => disk::DiskMedium,
    jet: Jet => jet::JetMedium,
    plasma: Plasma => plasma::PlasmaMedium,
}

/// What a kind of matter tells the rest of the program. By default it has none of these things.
pub(crate) trait Kind {
    /// The part of the equatorial plane that it covers, if it has edges there.
    fn ring(&self) -> Option<Annulus> {
        None
    }

    /// The part of the radius, at each of those edges, over which it fades to nothing.
    fn bare_rim(&self) -> f64 {
        0.0
    }

    /// Where its [medium](Self::medium) is.
    fn volume(&self, _hole: BlackHole) -> Option<Volume> {
        None
    }

    /// Whether its look depends on when the light left.
    fn is_timed(&self) -> bool {
        false
    }

    /// Whether it has a picture that is stretched to its ring.
    fn is_painted(&self) -> bool {
        false
    }

    /// A texture that it needs, and the scene key that names it.
    fn texture(&self) -> Option<(&'static str, Source)> {
        None
    }

    /// Where its intensity is observed, if it has one in place of a color.
    fn band(&self) -> Option<Band> {
        None
    }

    /// Numbers that its light is about in proportion to. A shutter takes more moments if they change.
    fn levels(&self) -> Vec<f64>;

    /// What shades the hits on its ring.
    fn surface(&self, _stage: &Stage) -> Option<Box<dyn Surfaces>> {
        None
    }

    fn medium(&self, _stage: &Stage) -> Option<AnyMedium> {
        None
    }
}

/// What matter is told of where it is seen from, and when.
pub(crate) struct Setting {
    pub hole: BlackHole,
    /// The camera's azimuth, and the picture's time.
    pub azimuth: Degrees,
    pub time: f64,
    /// How many times the usual number of pieces a ray has in a magnetized plasma.
    pub fineness: f64,
    pub snapshot: Option<Weighed>,
}

/// The same, and all else of the picture that it is in.
pub(crate) struct Stage {
    pub setting: Setting,
    pub spread: Spread,
    pub shifter: Shifter,
    /// How far the azimuth and the time go on, in radians and in M, if the shutter is open for any time.
    pub sweep: Option<[f64; 2]>,
    /// The textures that were [asked for](Kind::texture), by their keys.
    pub textures: Vec<(&'static str, Arc<Texture>)>,
}

impl Stage {
    pub fn texture(&self, key: &str) -> Option<&Arc<Texture>> {
        self.textures.iter().find_map(|(own, texture)| (*own == key).then_some(texture))
    }
}

impl Matter {
    pub(crate) fn ring(&self) -> Option<Annulus> {
        self.kinds().filter_map(Kind::ring).reduce(Annulus::union)
    }

    pub(crate) fn bare_rim(&self) -> f64 {
        self.kinds()
            .filter(|kind| kind.ring().is_some())
            .map(Kind::bare_rim)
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

    pub(crate) fn is_timed(&self) -> bool {
        self.kinds().any(Kind::is_timed)
    }

    pub(crate) fn is_painted(&self) -> bool {
        self.kinds().any(Kind::is_painted)
    }

    pub(crate) fn textures(&self) -> impl Iterator<Item = (&'static str, Source, Wrap)> {
        let flat =
            self.kinds().filter_map(Kind::texture).map(|(key, source)| (key, source, Wrap::Plane));
        let maps = self.objects.iter().filter_map(Object::texture);
        flat.chain(maps.map(|(key, path)| (*key, Source::File(path.clone()), Wrap::Sphere)))
    }

    /// Where its intensity is observed, if any of it has one.
    pub fn band(&self) -> Option<Band> {
        self.kinds().find_map(Kind::band)
    }

    /// Whether its intensity has a polarization.
    pub fn is_polarized(&self) -> bool {
        self.thermal.is_some() || self.plasma.as_ref().is_some_and(Plasma::is_magnetized)
    }

    /// Observes it at another frequency.
    pub(crate) fn tune(&mut self, frequency: f64) {
        self.plasma.iter_mut().for_each(|plasma| plasma.frequency = frequency);
        self.thermal.iter_mut().for_each(|disk| disk.frequency = frequency);
    }

    /// That of it which has an intensity.
    pub(crate) fn emitter(&self, setting: &Setting) -> Option<(Emitter, Detail)> {
        let disk = self
            .thermal
            .map(|disk| (Emitter::Disk(disk.face(setting.hole).into()), ThermalDisk::DETAIL));
        let plasma = |plasma: &Plasma| {
            Some((Emitter::Plasma(plasma.in_setting(setting)?.into()), plasma.detail()))
        };
        disk.or_else(|| plasma(self.plasma.as_ref()?))
    }

    pub(crate) fn levels(&self) -> impl Iterator<Item = f64> {
        self.kinds().flat_map(Kind::levels).chain(
            self.objects.iter().flat_map(|object| [object.brightness, object.radius.powi(2)]),
        )
    }

    /// In the order of the numbers that [hits](Hit) know them by.
    pub(crate) fn surfaces(&self, stage: &Stage) -> Vec<Box<dyn Surfaces>> {
        self.kinds().filter_map(|kind| kind.surface(stage)).collect()
    }

    pub(crate) fn faces(&self, stage: &Stage) -> Faces {
        Faces::new(
            &self.objects,
            self.disk.as_ref().map(|disk| disk.lamp(stage.setting.hole)),
            stage,
        )
    }

    pub(crate) fn media(&self, stage: &Stage) -> Vec<AnyMedium> {
        self.kinds().filter_map(|kind| kind.medium(stage)).collect()
    }
}
