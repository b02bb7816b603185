//! The keys of `[[object]]` in a scene's TOML file: a planet or a star.
//!
//! `table!` makes a struct of lines `key: Type = default`. Lengths are in M, the hole's mass, and angles in degrees. A
//! *shift* is one of frequency, the *disk* is the accretion disk, and `--set` overrides a key from the command line.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::HexColor;

table! {
    Object {
        /// The name by which keyframes and `--set` refer to the object, as in `object.miller.phi`. They can also use
        /// its number, counted from 1, as in `object.1.phi`.
        #[schemars(length(max = 100))]
        name: Option<String> = None,
        /// Whether the object is a planet or a star.
        kind: ObjectKind = ObjectKind::Planet,
        /// The distance of the object's center from the hole, as the Boyer–Lindquist radius.
        #[schemars(range(min = 1, max = 1e4))]
        r: f64 = 30.0,
        /// The angle of the object's center from the spin axis.
        #[schemars(range(min = 0, max = 180))]
        theta: f64 = 90.0,
        /// The object's azimuth at time 0.
        #[schemars(range(min = -1e9, max = 1e9))]
        phi: f64 = 0.0,
        /// The object's own radius.
        #[schemars(range(min = 1e-4, max = 1e4))]
        radius: f64 = 1.0,
        /// How the object moves. Keyframes can also move it, but give it no Doppler shift.
        motion: ObjectMotion = ObjectMotion::Static,
        /// A multiplier of the object's light. At 1 a star has a mean luminance of 1 before any shift, like the disk's
        /// hottest ring.
        #[schemars(range(min = 0, max = 1e12))]
        brightness: f64 = 1.0,
        /// A star's temperature, in kelvin.
        #[schemars(range(min = 100, max = 1e9))]
        temperature: f64 = 5800.0,
        /// The color of a planet's ground, or a tint on its texture. By default it is gray-blue, or no tint.
        color: Option<HexColor> = None,
        /// An equirectangular [image file](#textures) of a planet's ground. Its center faces the hole.
        texture: Option<PathBuf> = None,
        /// Turns a planet about its own axis, toward +φ.
        #[schemars(range(min = -1e9, max = 1e9))]
        yaw: f64 = 0.0,
        /// How much of a planet is covered by clouds.
        #[schemars(range(min = 0, max = 1))]
        clouds: f64 = 0.0,
        /// The random seed of a planet's clouds.
        #[schemars(range(min = 0, max = u32::MAX))]
        seed: u32 = 0,
        /// The scale height of a planet's atmosphere, as a fraction of its radius. With 0 it has none.
        #[schemars(range(min = 0, max = 0.1))]
        atmosphere: f64 = 0.007,
        /// The color of a planet's atmosphere.
        atmosphere_color: HexColor = HexColor::from("#4a98ff"),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ObjectKind {
    /// A planet, which is lit by the inner disk.
    Planet,
    /// A star: a blackbody with limb darkening.
    Star,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ObjectMotion {
    /// At rest relative to the distant stars.
    Static,
    /// Toward +φ, at the rate of the circular orbit at its `r`. At `theta = 90` that is a true free orbit.
    Orbit,
}
