//! The keys of `[lens]`, `[render]` and `[film]`: how the picture is made.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::film::ToneMap;
use crate::shade::Shifts;
use crate::trace::Optics;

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
        /// rays in a narrow field, get a smaller one by themselves. In a RIAF, a hot spot or a snapshot, a sixteenth of it
        /// halves the steps of the transfer too.
        #[schemars(range(min = 1e-14, max = 1e-2))]
        tolerance: f64 = Optics::USUAL_TOLERANCE,
        /// Exactly this many rays a pixel.
        #[schemars(extend("minimum" = 1, "maximum" = 4096))]
        samples: OrAuto<u32> = OrAuto::Auto,
        /// Keeps just one image of a plasma or of a disk in physical units, for a distant camera: 0 is the direct one, and
        /// each next has gone half an orbit more.
        #[schemars(range(min = 0, max = 10))]
        subring: Option<u32> = None,
        /// Which effects of the Doppler and gravitational shifts are shown, on the disk and the sky.
        shifts: Shifts = Shifts::All,
        /// How strongly they are shown: each shift g becomes g to this power. 0 is none, and 1 is the truth.
        #[schemars(range(min = 0, max = 1))]
        shift_strength: f64 = 1.0,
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
        /// A factor on how far that glow reaches.
        #[schemars(range(min = 0.1, max = 4))]
        glare_size: f64 = 1.0,
        /// The part of the glare that is drawn out into level streaks, as by an anamorphic lens.
        #[schemars(range(min = 0, max = 1))]
        streaks: f64 = 0.0,
        /// How colorful the picture is: 0 is gray. An EXR file is written before it.
        #[schemars(range(min = 0, max = 3))]
        saturation: f64 = 1.0,
        /// How light is fitted to a display. An EXR file is written before it. By default it is
        /// `"filmic"`, or `"none"` for a plasma.
        tone_map: Option<ToneMap> = None,
        /// A `.cube` file, 3D or 1D, that is applied to the sRGB picture after the tone map. It must be one for
        /// sRGB or Rec. 709, and not for a camera's log.
        lut: Option<PathBuf> = None,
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
