//! The declaration of every key of a scene file: [`Settings`] and its tables, which the file's TOML deserializes into.
//!
//! The doc comments, defaults and ranges here are the only definition of the keys. The range checks, the JSON schema,
//! the help in the studio (the web editor) and `docs/scene.md` are all made from them, so the doc comment of a key or
//! of a variant is written for users. Whether the values are valid together is decided in [`check`](super::check).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::kerr;
use crate::shade::{Catalog, SkyTexture};

/// Declares one TOML table as a struct, from lines of the form `key: Type = default`. It derives the serialization and
/// the schema, and implements `Default` and [`Animatable`], by which keyframes set a key.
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

        impl $crate::scene::settings::Animatable for $name {
            fn set(&mut self, key: &str, components: &[f64]) {
                let (name, rest) = key.split_once('.').unwrap_or((key, ""));
                $(if name == stringify!($key) {
                    self.$key.set(rest, components);
                })*
            }
        }
    };
}

mod animatable;
mod animation;
mod camera;
mod camera_move;
mod hex_color;
mod matter;
mod object;
mod output;
mod picture;
mod plasma;
mod sky;

pub use animatable::Animatable;
pub use animation::{Animation, DEFAULT_RATE, Ease, Keyframe, MAX_FRAMES};
pub use camera::{Aim, Camera, CameraPath, Motion, Projection, velocity_table};
pub use camera_move::{LensColumn, Move, RotationOrder, Up};
pub use hex_color::HexColor;
pub use matter::{Disk, Jet, Line};
pub use object::{Object, ObjectKind, ObjectMotion};
pub use output::{ColorSpace, Compression, Mp4Codec, Output, ProRes};
pub use picture::{Backend, Film, Lens, Render, Tracer};
pub use plasma::{Model, Plasma};
pub use sky::{Sky, Stars};

table! {
    /// A scene for kerr-render. Lengths and times are in M, the black hole's mass with G = c = 1, and angles are in
    /// degrees.
    #[schemars(title = "kerr-render scene")]
    Settings {
        /// The black hole: its spin, and its physical scale for telescope images.
        black_hole: BlackHole = BlackHole::default(),
        /// Where the camera is, how it moves and where it looks.
        camera: Camera = Camera::default(),
        /// The background panorama, at infinity.
        sky: Sky = Sky::default(),
        /// Background stars, which are drawn as points and turn with the sky.
        stars: Stars = Stars::default(),
        /// An accretion disk in the equatorial plane, which orbits toward +φ. Without this table there is no disk.
        disk: Option<Disk> = None,
        /// Two glowing jets along the spin axis. Without this table there are no jets.
        jet: Option<Jet> = None,
        /// An emitting and absorbing plasma, shown in false color as a radio telescope sees it. Without this table
        /// there is no plasma.
        plasma: Option<Plasma> = None,
        /// A planet or a star. A scene may have up to 100.
        object: Vec<Object> = Vec::new(),
        /// The disk's emission line, whose profile `kerr-render line` computes.
        line: Line = Line::default(),
        /// The deflection lens, a fast approximation that `tracer = "lens"` selects.
        lens: Lens = Lens::default(),
        /// The image size, and how rays are traced.
        render: Render = Render::default(),
        /// How light becomes a displayed image: exposure, glare, color and tone mapping.
        film: Film = Film::default(),
        /// How videos and EXR files are encoded.
        output: Output = Output::default(),
        /// A camera animation that is imported from another 3D program. `kerr-render camera` exports one with the same
        /// scale, axes and lens settings.
        #[serde(rename = "move")]
        camera_move: Move = Move::default(),
        /// The timing of an animation.
        animation: Option<Animation> = None,
        /// A time in an animation, with the values that any numeric keys have then, such as `camera.r = 12`. A key
        /// starts at time 0 from the value that the scene gives it, or from its default if it has just one keyframe.
        keyframe: Vec<Keyframe> = Vec::new(),
    }
}

table! {
    BlackHole {
        /// The dimensionless spin a, about +z. A negative spin is retrograde to the disk. It cannot reach ±1.
        #[schemars(range(min = -1, max = 1))]
        spin: f64 = 0.0,
        /// The mass in solar masses. It sets the physical units of a plasma, or of a disk with an `accretion_rate`.
        #[schemars(range(min = 1e-3, max = 1e13))]
        mass: f64 = 4.063e6,
        /// The distance from Earth in parsecs. With `mass`, it sets angular sizes and fluxes.
        #[schemars(range(min = 1e-6, max = 1e11))]
        distance: f64 = 7778.0,
        /// The source's name, for a FITS header.
        #[schemars(length(max = 68))]
        name: Option<String> = None,
        /// The source's ICRS right ascension in degrees, for a FITS header.
        #[schemars(range(min = 0, max = 360))]
        ra: f64 = 0.0,
        /// The source's ICRS declination in degrees, for a FITS header.
        #[schemars(range(min = -90, max = 90))]
        dec: f64 = 0.0,
    }
}

/// The values of the keys whose defaults depend on other keys.
impl Settings {
    /// Whether the scene is a telescope's image at one frequency, which by default has no sky and no glare.
    pub fn is_telescope_image(&self) -> bool {
        self.plasma.is_some() || self.has_thermal_disk()
    }

    /// Whether the scene has a visible disk in physical units (with an `accretion_rate`). No sky or stars are drawn
    /// then: that disk is traced by separate rays, which carry polarization, so it could not hide them.
    pub fn has_thermal_disk(&self) -> bool {
        self.visible_disk().is_some_and(|disk| disk.accretion_rate.is_some())
    }

    /// Whether the image is a projection on a plane, and not a map of a sphere such as a panorama or a fisheye.
    pub fn has_planar_projection(&self) -> bool {
        matches!(self.camera.projection, Projection::Perspective | Projection::Distant)
    }

    pub fn sky_texture(&self) -> SkyTexture {
        let default =
            if self.is_telescope_image() { SkyTexture::None } else { SkyTexture::MilkyWay };
        self.sky.texture.clone().filter(|_| !self.has_thermal_disk()).unwrap_or(default)
    }

    pub fn sky_brightness(&self) -> f64 {
        self.sky.brightness.unwrap_or(self.sky_texture().default_brightness())
    }

    /// The star catalog. By default the Milky Way comes with the built-in bright stars, and any other sky with none.
    pub fn catalog(&self) -> Catalog {
        let is_milky_way = self.sky_texture() == SkyTexture::MilkyWay;
        self.stars.catalog.clone().filter(|_| !self.has_thermal_disk()).unwrap_or(if is_milky_way {
            Catalog::Bright
        } else {
            Catalog::None
        })
    }

    /// The number of random faint stars that are added to the catalog's.
    pub fn faint_stars(&self) -> u32 {
        self.stars
            .faint
            .filter(|_| !self.has_thermal_disk())
            .unwrap_or(if self.catalog() == Catalog::Bright { 2_000_000 } else { 0 })
    }

    /// The fraction of all light that the camera's lens scatters as glare.
    pub fn glare(&self) -> f64 {
        self.film.glare.unwrap_or(if self.is_telescope_image() { 0.0 } else { 0.2 })
    }

    /// A copy in which the numeric defaults that depend on other keys are filled in, and absent tables are present with
    /// their defaults. It is for looking up values, and not for rendering. `motion = "fido"`, at rest relative to the
    /// local ZAMO, becomes a velocity of zero, from which a keyframed velocity can start.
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
        // `shape` gives these three with the defaults of the plasma's model.
        [plasma.radius, plasma.flattening, plasma.rotation] = plasma.shape().map(Some);
        let disk = filled.disk.get_or_insert_default();
        disk.inner =
            disk.inner.or(kerr::BlackHole::new(self.black_hole.spin).map(|hole| hole.isco()));
        disk.outer = Some(disk.outer());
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
