//! The keys of a scene file's `[animation]` and `[[keyframe]]` tables. Time in the scene is in M, the black hole's
//! mass. A *hot spot* is an orbiting blob of plasma.
//!
//! `table!` makes a struct from lines of the form `key: Type = default`, whose doc comments are the users' help.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The default of `animation.rate`, in M per second of playback.
pub const DEFAULT_RATE: f64 = 10.0;
/// The most frames in an animation or a camera file: over eleven hours at 24 frames per second.
pub const MAX_FRAMES: f64 = 1e6;

table! {
    Animation {
        /// The frame rate, in frames per second or as a ratio such as `"24000/1001"`. 23.976, 29.97 and the like stand
        /// for the exact NTSC rates.
        #[schemars(range(min = 0.01, max = 1000))]
        #[schemars(extend("type" = ["number", "string"], "pattern" = "^[0-9]+ */ *[0-9]+$"))]
        fps: f64 = 24.0,
        /// The length in seconds. By default the animation runs to its last keyframe (and includes it, if each frame
        /// has one); or else for one circular orbit or one fall at the given `rate`; or else for 10 seconds. It has at
        /// most a million frames.
        #[schemars(range(min = 1e-3, max = 1e8))]
        duration: Option<f64> = None,
        /// The time in M that passes in one second of playback. By default one circular orbit or one fall of the
        /// camera, or one orbit of a hot spot, just fills the animation; otherwise it is 10. Keyframes can change it.
        #[schemars(range(min = 0, max = 1e6))]
        rate: Option<f64> = None,
        /// The fraction of a frame for which the shutter is open, which gives motion blur. 0 is sharp, and 0.5 is the
        /// cinema's 180° shutter.
        #[schemars(range(min = 0, max = 1))]
        shutter: f64 = 0.0,
        /// Whether the keyframes and the disk end as they start, so that the animation loops without a seam.
        #[serde(rename = "loop")]
        loops: bool = false,
    }
}

/// A keyframe's own keys. Any other keys in it are those of the scene.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
pub struct Keyframe {
    /// The keyframe's time, in seconds of playback.
    #[schemars(range(min = 0, max = 1e8))]
    time: Option<f64>,
    /// How values are interpolated through this keyframe. They never overshoot.
    #[serde(default)]
    ease: Ease,
}

/// How values are interpolated through a keyframe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Ease {
    /// Smoothly, without stopping unless the value turns back.
    #[default]
    Smooth,
    /// At a constant speed on each side.
    Linear,
    /// Slowing to a stop on the way in.
    In,
    /// Starting from rest on the way out.
    Out,
    /// Slowing to a stop, and starting from rest.
    InOut,
}
