//! A scene as it is written. These comments, defaults and ranges are the one definition of the
//! keys: the checks, the JSON schema and `docs/scene.md` are all made from them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::kerr;
use crate::shade::{Catalog, SkyTexture};

/// Declares a table whose keys each have a default.
macro_rules! table {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $key:ident: $type:ty = $default:expr,)* }) => {
        #[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
        $(#[$about])*
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            $($(#[$doc])* pub $key: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($key: $default,)* }
            }
        }

        impl $crate::scene::settings::Numbers for $name {
            fn set(&mut self, key: &str, numbers: &[f64]) {
                let (name, rest) = key.split_once('.').unwrap_or((key, ""));
                $(if name == stringify!($key) {
                    self.$key.set(rest, numbers);
                })*
            }
        }
    };
}

mod animatable;
mod animation;
mod camera;
mod exchange;
mod hex_color;
mod matter;
mod object;
mod picture;
mod plasma;
mod sky;

pub use animatable::Numbers;
pub use animation::{Animation, DEFAULT_RATE, Ease, Keyframe};
pub use camera::{Aim, Camera, CameraPath, Motion, Projection, velocity_table};
pub use exchange::{
    ColorSpace, Compression, LensColumn, Move, Mp4Codec, Output, ProRes, RotationOrder, Up,
};
pub use hex_color::HexColor;
pub use matter::{Disk, Jet, Line};
pub use object::{Object, ObjectKind, ObjectMotion};
pub use picture::{Backend, Film, Lens, Render, Tracer};
pub use plasma::{Model, Plasma};
pub use sky::{Sky, Stars};

table! {
    /// A scene for kerr-render. Lengths and times are in M, the hole's mass with G = c = 1, and
    /// angles are in degrees.
    #[schemars(title = "kerr-render scene")]
    Settings {
        /// The black hole.
        black_hole: BlackHole = BlackHole::default(),
        /// Where the camera is, how it moves and where it looks.
        camera: Camera = Camera::default(),
        /// The panorama on the celestial sphere.
        sky: Sky = Sky::default(),
        /// Stars, which are drawn as points and turn with the sky.
        stars: Stars = Stars::default(),
        /// A disk in the equatorial plane, which moves toward +φ. Without this table there is none.
        disk: Option<Disk> = None,
        /// Two glowing outflows along the spin axis. Without this table there are none.
        jet: Option<Jet> = None,
        /// A glowing, absorbing plasma as a radio telescope sees it, in false color. Without this table there is none.
        plasma: Option<Plasma> = None,
        /// A planet or a star. A scene may have up to 100.
        object: Vec<Object> = Vec::new(),
        /// The emission line of `kerr-render line`.
        line: Line = Line::default(),
        /// The deflection lens, for `tracer = "lens"`.
        lens: Lens = Lens::default(),
        /// The picture's size, and how it is traced.
        render: Render = Render::default(),
        /// How light becomes a picture.
        film: Film = Film::default(),
        /// How videos and EXR files are encoded.
        output: Output = Output::default(),
        /// A camera's move from another program. `kerr-render camera` writes one with the same scale, axes and lens.
        #[serde(rename = "move")]
        camera_move: Move = Move::default(),
        /// The timing of a film.
        animation: Option<Animation> = None,
        /// A moment of a film, with the values that any numeric keys have then, such as
        /// `camera.r = 12`. A key starts at time 0 from the value that the scene gives it, or from its
        /// default if it has just one keyframe.
        keyframe: Vec<Keyframe> = Vec::new(),
    }
}

table! {
    BlackHole {
        /// The spin a, about +z. A negative spin turns against the disk. It cannot reach ±1.
        #[schemars(range(min = -1, max = 1))]
        spin: f64 = 0.0,
        /// In solar masses, for the physical units of a plasma or of a disk.
        #[schemars(range(min = 1e-3, max = 1e13))]
        mass: f64 = 4.063e6,
        /// From us, in parsecs, for the same.
        #[schemars(range(min = 1e-6, max = 1e11))]
        distance: f64 = 7778.0,
        /// The source's name, for a FITS header.
        #[schemars(length(max = 68))]
        name: Option<String> = None,
        /// Its ICRS right ascension in degrees, for the same.
        #[schemars(range(min = 0, max = 360))]
        ra: f64 = 0.0,
        /// Its declination.
        #[schemars(range(min = -90, max = 90))]
        dec: f64 = 0.0,
    }
}

/// The defaults that depend on other keys.
impl Settings {
    /// Whether it is a telescope's picture at one frequency, which has no sky and no glare.
    pub fn is_telescope_image(&self) -> bool {
        self.plasma.is_some() || self.has_thermal_disk()
    }

    /// Whether its disk is in physical units. No sky is drawn then, since only a telescope's rays see that disk.
    pub fn has_thermal_disk(&self) -> bool {
        self.visible_disk().is_some_and(|disk| disk.accretion_rate.is_some())
    }

    /// Whether it is a picture for a screen, and not a map of a sphere.
    pub fn has_planar_projection(&self) -> bool {
        matches!(self.camera.projection, Projection::Perspective | Projection::Distant)
    }

    pub fn sky_texture(&self) -> SkyTexture {
        let default =
            if self.is_telescope_image() { SkyTexture::None } else { SkyTexture::MilkyWay };
        self.sky.texture.clone().filter(|_| !self.has_thermal_disk()).unwrap_or(default)
    }

    pub fn sky_brightness(&self) -> f64 {
        self.sky.brightness.unwrap_or(if self.sky_texture() == SkyTexture::MilkyWay {
            0.125
        } else {
            1.0
        })
    }

    pub fn catalog(&self) -> Catalog {
        let real_sky = self.sky_texture() == SkyTexture::MilkyWay;
        self.stars.catalog.clone().filter(|_| !self.has_thermal_disk()).unwrap_or(if real_sky {
            Catalog::Bright
        } else {
            Catalog::None
        })
    }

    pub fn faint_stars(&self) -> u32 {
        self.stars
            .faint
            .filter(|_| !self.has_thermal_disk())
            .unwrap_or(if self.catalog() == Catalog::Bright { 2_000_000 } else { 0 })
    }

    pub fn glare(&self) -> f64 {
        self.film.glare.unwrap_or(if self.is_telescope_image() { 0.0 } else { 0.2 })
    }

    /// The same with every default spelled out that is a number, in tables that are absent too.
    pub fn with_defaults(&self) -> Self {
        let mut filled = self.clone();
        filled.camera.fov = Some(self.camera.fov());
        if self.camera.motion == Motion::Fido {
            filled.camera.motion = Motion::Velocity([0.0; 3]);
        }
        filled.sky.brightness = Some(self.sky_brightness());
        filled.stars.faint = Some(self.faint_stars());
        filled.film.glare = Some(self.glare());
        filled.jet.get_or_insert_default();
        filled.animation.get_or_insert_default().rate.get_or_insert(DEFAULT_RATE);
        let plasma = filled.plasma.get_or_insert_default();
        [plasma.radius, plasma.flattening, plasma.rotation] = plasma.shape().map(Some);
        let disk = filled.disk.get_or_insert_default();
        disk.inner =
            disk.inner.or(kerr::BlackHole::new(self.black_hole.spin).map(|hole| hole.isco()));
        disk.falloff = disk.falloff.or(Some(disk.profile.falloff()));
        filled
    }

    pub fn visible_disk(&self) -> Option<&Disk> {
        self.disk.as_ref().filter(|disk| disk.visible)
    }

    pub fn visible_jet(&self) -> Option<&Jet> {
        self.jet.as_ref().filter(|jet| jet.visible)
    }
}
