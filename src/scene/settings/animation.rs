//! The keys of `[animation]` and `[[keyframe]]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// In M a second.
pub const DEFAULT_RATE: f64 = 10.0;

table! {
    Animation {
        /// Frames a second, or a ratio such as `"24000/1001"`. 23.976, 29.97 and their like stand for the
        /// exact NTSC rates.
        #[schemars(range(min = 0.01, max = 1000))]
        #[schemars(extend("type" = ["number", "string"], "pattern" = "^[0-9]+ */ *[0-9]+$"))]
        fps: f64 = 24.0,
        /// In seconds. By default it runs to the last keyframe, and through it if there is one for each
        /// frame; or else for one circular orbit or one fall at the given `rate`; or else for 10. A film
        /// has at most a million frames.
        #[schemars(range(min = 1e-3, max = 1e8))]
        duration: Option<f64> = None,
        /// The time in M that passes in a second of film. By default one circular orbit or one fall
        /// just fills the film, and otherwise it is 10. Keyframes can change it.
        /// A hot spot goes around once, by default.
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
