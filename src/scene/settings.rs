//! A scene as it is written. These comments, defaults and ranges are the one definition of the
//! keys: the checks, the JSON schema and `docs/scene.md` are all made from them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::film::ToneMap;
use crate::shade::{Catalog, DiskTexture, Frame, Profile, Shifts, SkyTexture};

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
    };
}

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
        /// A glowing, absorbing plasma as a radio telescope sees it, in false color: the model of
        /// Gold et al. (2020). Without this table there is none.
        plasma: Option<Plasma> = None,
        /// The emission line of `kerr-render line`.
        line: Line = Line::default(),
        /// The deflection lens, for `tracer = "lens"`.
        lens: Lens = Lens::default(),
        /// The picture's size, and how it is traced.
        render: Render = Render::default(),
        /// How light becomes a picture.
        film: Film = Film::default(),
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
        /// In solar masses, for a plasma's physical units.
        #[schemars(range(min = 1e-3, max = 1e13))]
        mass: f64 = 4.063e6,
        /// From us, in parsecs, for the same.
        #[schemars(range(min = 1e-6, max = 1e11))]
        distance: f64 = 7778.0,
    }
}

table! {
    Camera {
        /// The Boyer–Lindquist radius.
        #[schemars(range(min = 0, max = 1e12))]
        r: f64 = 60.0,
        /// The angle from the spin axis: 0 is face-on, and 90 is edge-on.
        #[schemars(range(min = 0, max = 180))]
        theta: f64 = 82.0,
        /// The azimuth. For a falling camera it is the ingoing one, which is finite at the horizon.
        #[schemars(range(min = -1e9, max = 1e9))]
        phi: f64 = 0.0,
        /// When the picture is taken. The disk turns as this grows.
        #[schemars(range(min = -1e9, max = 1e9))]
        time: f64 = 0.0,
        /// How the camera moves.
        motion: Motion = Motion::Fido,
        /// What moves it during a film.
        path: CameraPath = CameraPath::Keyframes,
        /// Where it looks before it is turned.
        aim: Aim = Aim::Hole,
        /// A turn to the right.
        #[schemars(range(min = -1e9, max = 1e9))]
        yaw: f64 = 0.0,
        /// A turn upward, after `yaw`.
        #[schemars(range(min = -1e9, max = 1e9))]
        pitch: f64 = 0.0,
        /// A turn clockwise as seen from behind the camera, after `pitch`.
        #[schemars(range(min = -1e9, max = 1e9))]
        roll: f64 = 0.0,
        /// How the picture maps to directions.
        projection: Projection = Projection::Perspective,
        /// The horizontal field of view. By default it is 45 in perspective, where it must be under
        /// 180; 360 for an equirectangular picture; and 180 for a fisheye or a dome.
        #[schemars(range(min = 1e-9, max = 360))]
        fov: Option<f64> = None,
        /// On a dome, how far above its front edge the camera's view is centered. For a tilted
        /// theater, add its tilt.
        #[schemars(range(min = -180, max = 180))]
        tilt: f64 = 30.0,
        /// The width of a distant camera's picture, in M. It takes the place of `r` and `fov`.
        #[schemars(range(min = 1e-6, max = 1e9))]
        field: f64 = 50.0,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Motion {
    /// With the FIDO, the observer who hovers and lets the spin of space carry it around.
    Fido,
    /// At rest relative to the distant stars, which is impossible inside the ergosphere.
    Static,
    /// Toward +φ, at the rate of the circular orbit at its radius.
    Orbit,
    /// Dropped from rest at infinity. This camera can also be between the horizons.
    FreeFall,
    /// `{ velocity = [v_r, v_theta, v_phi] }` is any velocity relative to the FIDO, in units of c.
    Velocity([f64; 3]),
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CameraPath {
    /// Any keyframes. They place it, and `motion` alone gives its aberration and shifts.
    Keyframes,
    /// Gravity, from this place and `motion`. The film then runs on the camera's own time.
    Geodesic,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Aim {
    /// At the hole, wherever aberration moves it.
    Hole,
    /// Along its own inward axis, as in the Double Negative paper.
    Radial,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Projection {
    /// An ordinary lens.
    Perspective,
    /// Longitude and latitude, as for a 360° picture.
    Equirectangular,
    /// An equidistant fisheye whose circle is as wide as the picture.
    Fisheye,
    /// A dome master: a square fisheye of the dome overhead, with its front at the bottom.
    Dome,
    /// A telescope at infinity.
    Distant,
}

table! {
    Sky {
        /// An equirectangular PNG, JPEG, PPM, TIFF, HDR or EXR file, or a built-in panorama. Its
        /// center is behind the hole as seen from `phi = 0`. A file that is not 2:1 is stretched to
        /// cover the sphere. By default it is `"milky-way"`, or `"none"` behind a plasma.
        texture: Option<SkyTexture> = None,
        /// A factor on the panorama's light. By default it is 0.125 for the Milky Way, and otherwise
        /// 1, at which a white texel is as bright as the disk's hottest ring.
        #[schemars(range(min = 0, max = 1e6))]
        brightness: Option<f64> = None,
        /// Moves the panorama's center to the right.
        #[schemars(range(min = -1e9, max = 1e9))]
        yaw: f64 = 0.0,
        /// Then moves it up.
        #[schemars(range(min = -1e9, max = 1e9))]
        pitch: f64 = 0.0,
        /// Then turns the sky clockwise about it.
        #[schemars(range(min = -1e9, max = 1e9))]
        roll: f64 = 0.0,
        /// The panorama's coordinates, which say where stars belong on it.
        frame: Frame = Frame::Galactic,
    }
}

table! {
    Stars {
        /// A CSV file with the columns `ra_deg`, `dec_deg`, `vmag` and `b_v`, or a built-in catalog.
        /// By default it is `"bright"` on the Milky Way, and `"none"` on any other panorama.
        catalog: Option<Catalog> = None,
        /// How many seeded faint stars to add, which follow the Milky Way. By default there are
        /// 2,000,000 with the bright catalog, and none with any other.
        #[schemars(range(min = 0, max = 2e9))]
        faint: Option<u32> = None,
        /// Which faint stars those are.
        #[schemars(range(min = 0, max = u32::MAX))]
        seed: u32 = 0,
        /// A factor on the light of all stars. At 1, a star of magnitude 0 gives as much light as
        /// 2 × 10⁻⁵ steradians of white panorama.
        #[schemars(range(min = 0, max = 1e6))]
        brightness: f64 = 1.0,
    }
}

table! {
    Disk {
        /// `false` hides the disk and keeps its settings.
        visible: bool = true,
        /// The inner radius, outside the horizon. By default it is the innermost stable circular
        /// orbit (ISCO). Gas inside that orbit plunges.
        #[schemars(range(min = 1, max = 1e6))]
        inner: Option<f64> = None,
        /// The outer radius.
        #[schemars(range(min = 1, max = 1e6))]
        outer: f64 = 20.0,
        /// Its height over its radius. Above 0 it is a volume, which a camera can fly through.
        #[schemars(range(min = 0, max = 0.5))]
        thickness: f64 = 0.0,
        /// An image file as seen from +z, or a built-in picture. Its inscribed circle is the disk's
        /// outer edge, and its alpha lets through what is behind. Without it the disk is glowing gas.
        texture: Option<DiskTexture> = None,
        /// The gas's peak temperature, in kelvin.
        #[schemars(range(min = 100, max = 1e9))]
        temperature: f64 = 5500.0,
        /// How the temperature falls with radius.
        profile: Profile = Profile::PageThorne,
        /// A factor on the disk's light. At 1 the peak temperature has luminance 1, unshifted.
        #[schemars(range(min = 0, max = 1e6))]
        brightness: f64 = 1.0,
        /// How strongly the gas's temperature and opacity vary. With 0 and an `opacity` of 1, the
        /// disk is smooth, opaque and sharp-edged. Any other gas thins out at its edges, and lets
        /// light through wherever it is too dim to be seen.
        #[schemars(range(min = 0, max = 2))]
        turbulence: f64 = 0.7,
        /// How opaque the disk is at its densest.
        #[schemars(range(min = 0, max = 1))]
        opacity: f64 = 1.0,
        /// Which pattern the turbulence has.
        #[schemars(range(min = 0, max = u32::MAX))]
        seed: u32 = 0,
        /// The time after which the disk looks the same again. A film that loops sets it.
        #[schemars(range(min = 1e-3, max = 1e9))]
        period: Option<f64> = None,
    }
}

table! {
    Plasma {
        /// The observed frequency ν_p, in hertz.
        #[schemars(range(min = 1, max = 1e24))]
        frequency: f64 = 230e9,
        /// The emissivity C at the center, in erg/s/cm³/Hz/sr.
        #[schemars(range(min = 0, max = 1))]
        emissivity: f64 = 3e-18,
        /// The absorption A: the absorption coefficient over the emissivity, at ν_p and in cgs.
        #[schemars(range(min = 0, max = 1e20))]
        absorption: f64 = 0.0,
        /// The index α. The emissivity goes as ν^−α.
        #[schemars(range(min = -3, max = 10))]
        spectral_index: f64 = 0.0,
        /// The flattening h. The density goes as exp(−½ (h cosθ)²).
        #[schemars(range(min = 0, max = 1000))]
        flattening: f64 = 0.0,
        /// The rotation l₀. At 1 the plasma is nearly Keplerian, and at 0 it has no angular momentum.
        #[schemars(range(min = -2, max = 2))]
        rotation: f64 = 0.0,
        /// The standard deviation of the density in radius.
        #[schemars(range(min = 1, max = 1000))]
        radius: f64 = 10.0,
        /// The full width at half maximum of a telescope's Gaussian beam, in microarcseconds.
        #[schemars(range(min = 0, max = 1e9))]
        beam: f64 = 0.0,
    }
}

table! {
    Line {
        /// The line's emissivity is r^−index.
        #[schemars(range(min = -10, max = 20))]
        index: f64 = 3.0,
    }
}

table! {
    Lens {
        /// The radius of the sphere in which rays bend. The shadow nears its true size as this grows.
        #[schemars(range(min = 1e-3, max = 1e12))]
        radius: f64 = 40.0,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Backend {
    /// A file.
    Image,
    /// The live preview.
    Terminal,
}

table! {
    Render {
        /// In pixels. A picture has at most 2²⁹ of them, which is 32768 × 16384.
        #[schemars(range(min = 1, max = 65535))]
        width: u32 = 1920,
        /// By default it is 9/16 of the width, or half for an equirectangular picture, or the whole
        /// for a fisheye or a dome.
        #[schemars(range(min = 1, max = 65535))]
        height: Option<u32> = None,
        /// Where the picture goes. `-o` and `--preview` override it.
        backend: Backend = Backend::Image,
        /// Which equations the rays follow.
        tracer: Tracer = Tracer::Kerr,
        /// The error allowed in one step of the integrator. Rays near the edge of the shadow, and
        /// rays in a narrow field, get a smaller one by themselves.
        #[schemars(range(min = 1e-14, max = 1e-2))]
        tolerance: f64 = 1e-5,
        /// Exactly this many rays a pixel.
        #[schemars(extend("minimum" = 1, "maximum" = 4096))]
        samples: OrAuto<u32> = OrAuto::Auto,
        /// Which effects of the Doppler and gravitational shifts are shown, on the disk and the sky.
        shifts: Shifts = Shifts::All,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Tracer {
    /// The exact equations, separated and on SIMD lanes.
    Kerr,
    /// The same equations as the paper gives them: a slow reference, for a camera that is outside
    /// the ergosphere, off the axis and not distant.
    DoubleNegative,
    /// One bend of each straight ray, as in a game: see `[lens]`. It has no spin and no disk.
    Lens,
    /// Straight rays in flat space, past a black ball the size of the horizon.
    Flat,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum OrAuto<T> {
    /// As the scene needs.
    Auto,
    #[serde(untagged)]
    Given(T),
}

impl<T> OrAuto<T> {
    pub fn given(self) -> Option<T> {
        if let Self::Given(value) = self { Some(value) } else { None }
    }
}

table! {
    Film {
        /// In stops: each doubles the light.
        #[schemars(extend("minimum" = -100, "maximum" = 100))]
        exposure: OrAuto<f64> = OrAuto::Auto,
        /// Stops to add to the exposure, for a picture brighter or darker than the automatic one.
        #[schemars(range(min = -20, max = 20))]
        compensation: f64 = 0.0,
        /// The part of all light that the lens scatters into a soft glow. 0 switches it off. By default it
        /// is 0.2, or 0 for a plasma.
        #[schemars(range(min = 0, max = 1))]
        glare: Option<f64> = None,
        /// How light is fitted to a display. An EXR file is written before it. By default it is
        /// `"filmic"`, or `"none"` for a plasma.
        tone_map: Option<ToneMap> = None,
        /// The temperature, in kelvin, of the blackbody that is shown as white. By default colors
        /// are left as they are.
        #[schemars(range(min = 2500, max = 1e9))]
        white_balance: Option<f64> = None,
        /// Moves colors toward green, or toward magenta if it is negative, by this many stops.
        #[schemars(range(min = -2, max = 2))]
        tint: f64 = 0.0,
        /// Whether rounding is dithered, which keeps dark gradients from banding.
        dither: bool = true,
        /// The bits in a channel of a PNG or a PPM: 8 or 16.
        #[schemars(range(min = 8, max = 16))]
        bit_depth: u32 = 8,
    }
}

table! {
    Animation {
        /// Frames a second.
        #[schemars(range(min = 0.01, max = 1000))]
        fps: f64 = 24.0,
        /// In seconds. By default it runs to the last keyframe, or else for one circular orbit or one
        /// fall at the given `rate`, or else for 10. A film has at most a million frames.
        #[schemars(range(min = 1e-3, max = 1e8))]
        duration: Option<f64> = None,
        /// The time in M that passes in a second of film. By default one circular orbit or one fall
        /// just fills the film, and otherwise it is 10.
        #[schemars(range(min = 0, max = 1e6))]
        rate: Option<f64> = None,
        /// The part of a frame for which the shutter is open. 0 is sharp, and the cinema's is 0.5.
        #[schemars(range(min = 0, max = 1))]
        shutter: f64 = 0.0,
        /// Whether the end joins the start without a seam, for the keyframes and the disk.
        #[serde(rename = "loop")]
        loops: bool = false,
    }
}

/// A keyframe's own keys. The others in it are those of the scene.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
pub struct Keyframe {
    /// In seconds of film.
    #[schemars(range(min = 0, max = 1e8))]
    time: Option<f64>,
    /// How the values pass through this keyframe. They never overshoot.
    #[serde(default)]
    ease: Ease,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Ease {
    /// Without a jolt, and without stopping unless they turn back.
    #[default]
    Smooth,
    /// At a steady speed on each side.
    Linear,
    /// Slowing to a stop as they arrive.
    In,
    /// Starting from rest as they leave.
    Out,
    /// Both.
    InOut,
}

impl Settings {
    pub fn sky_texture(&self) -> SkyTexture {
        self.sky.texture.clone().unwrap_or(if self.plasma.is_some() {
            SkyTexture::None
        } else {
            SkyTexture::MilkyWay
        })
    }
}
