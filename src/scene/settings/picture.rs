//! The keys of `[lens]`, `[render]` and `[film]` in a scene's TOML file: how the image is traced, and how its light is
//! turned into display colors. `table!` makes a struct of lines `key: Type = default`. Lengths are in M, the hole's
//! mass.
//!
//! "Film" here is the camera's film, and not an animation. `[lens]` is the gravitational lens of [`Tracer::Lens`], but
//! the lens that makes glare is the camera's. A *distant* camera is at infinity. A RIAF (radiatively inefficient
//! accretion flow), a hot spot and a snapshot (of a GRMHD simulation) are the models of a *plasma*, which is matter in
//! physical units. `Optics` holds the checked settings of tracing.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::film::ToneMap;
use crate::shade::Shifts;
use crate::trace::Optics;

table! {
    Lens {
        /// The radius of the sphere within which rays bend. The shadow approaches its true size as this grows.
        #[schemars(range(min = 1e-3, max = 1e12))]
        radius: f64 = 40.0,
    }
}

/// Where the image goes.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Backend {
    /// An image file.
    Image,
    /// The live preview in the terminal.
    Terminal,
}

table! {
    Render {
        /// The image width in pixels. An image has at most 2²⁹ pixels, which is 32768 × 16384.
        #[schemars(range(min = 1, max = 65535))]
        width: u32 = 1920,
        /// The image height in pixels. By default it is 9/16 of the width; half of the width for an equirectangular
        /// image; and equal to the width for a fisheye or a dome.
        #[schemars(range(min = 1, max = 65535))]
        height: Option<u32> = None,
        /// Where the image goes. `-o` and `--preview` override this.
        backend: Backend = Backend::Image,
        /// Which equations the rays follow.
        tracer: Tracer = Tracer::Kerr,
        /// The error allowed in one step of the integrator. Rays near the edge of the shadow, and rays in a narrow
        /// field of view, automatically get a smaller one. In a RIAF, a hot spot or a snapshot, dividing it by 16 also
        /// halves the step size of the radiative transfer.
        #[schemars(range(min = 1e-14, max = 1e-2))]
        tolerance: f64 = Optics::USUAL_TOLERANCE,
        /// The number of rays per pixel. A number gives exactly that many in every pixel.
        #[schemars(extend("minimum" = 1, "maximum" = 4096))]
        samples: OrAuto<u32> = OrAuto::Auto,
        /// Keeps just one lensed image of a plasma or of a disk with an `accretion_rate`, for a distant camera. 0 is
        /// the direct image, and the light of each further one has gone half an orbit more.
        #[schemars(range(min = 0, max = 10))]
        subring: Option<u32> = None,
        /// Which effects of the Doppler and gravitational shifts are shown, on the disk and the sky.
        shifts: Shifts = Shifts::All,
        /// How strongly the shifts are shown: each frequency shift g is raised to this power. 0 shows none, and 1 is
        /// physically correct.
        #[schemars(range(min = 0, max = 1))]
        shift_strength: f64 = 1.0,
    }
}

/// Which equations the rays follow.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Tracer {
    /// The exact Kerr geodesics, in a fast separated form.
    Kerr,
    /// The same geodesics as James et al. (2015) write them: a slow reference, for a camera that is outside the
    /// ergosphere, off the axis and not distant.
    DoubleNegative,
    /// Straight rays that are each bent once, as in a game: see `[lens]`. It has no spin and no disk.
    Lens,
    /// Straight rays in flat space, past a black sphere the size of the horizon.
    Flat,
}

/// A number, or `"auto"`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum OrAuto<T> {
    /// Chosen automatically to suit the scene.
    Auto,
    #[serde(untagged)]
    Given(T),
}

impl<T> OrAuto<T> {
    /// The number, or `None` for `"auto"`.
    pub fn given(self) -> Option<T> {
        if let Self::Given(value) = self { Some(value) } else { None }
    }
}

table! {
    Film {
        /// The exposure in stops. Each stop doubles the light.
        #[schemars(extend("minimum" = -100, "maximum" = 100))]
        exposure: OrAuto<f64> = OrAuto::Auto,
        /// Stops to add to the exposure, for an image that is brighter or darker than the automatic one.
        #[schemars(range(min = -20, max = 20))]
        compensation: f64 = 0.0,
        /// The fraction of all light that the lens scatters into a soft glow. 0 switches it off. By default it is 0.2,
        /// or 0 for a plasma or a disk with an `accretion_rate`.
        #[schemars(range(min = 0, max = 1))]
        glare: Option<f64> = None,
        /// A multiplier of how far the glare reaches.
        #[schemars(range(min = 0.1, max = 4))]
        glare_size: f64 = 1.0,
        /// The fraction of the glare that is drawn out into horizontal streaks, as by an anamorphic lens.
        #[schemars(range(min = 0, max = 1))]
        streaks: f64 = 0.0,
        /// The color saturation: 0 is gray. It does not apply to an EXR file.
        #[schemars(range(min = 0, max = 3))]
        saturation: f64 = 1.0,
        /// How the range of light is mapped to a display's. It does not apply to an EXR file. By default it is
        /// `"filmic"`; `"hue-preserving"` for a disk with `colors` or a `texture`, and for jets with no disk; and
        /// `"none"` for a plasma or a disk with an `accretion_rate`.
        tone_map: Option<ToneMap> = None,
        /// A 3D or 1D lookup table in a `.cube` file, which is applied to the sRGB image after the tone map. It must
        /// expect sRGB or Rec. 709 input, and not a camera's log encoding.
        lut: Option<PathBuf> = None,
        /// The temperature, in kelvin, of the blackbody that is shown as white. By default colors
        /// are left as they are.
        #[schemars(range(min = 2500, max = 1e9))]
        white_balance: Option<f64> = None,
        /// Shifts colors toward green by this many stops, or toward magenta if it is negative.
        #[schemars(range(min = -2, max = 2))]
        tint: f64 = 0.0,
        /// Whether to dither the rounding to integer colors, which prevents banding in dark gradients.
        dither: bool = true,
        /// The bits per channel of a PNG or a PPM: 8 or 16.
        #[schemars(range(min = 8, max = 16))]
        bit_depth: u32 = 8,
    }
}
