//! The keys of `[[object]]`.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::HexColor;

table! {
    Object {
        /// What keyframes and `--set` call it, as in `object.miller.phi`. They can also count from 1, as in `object.1.phi`.
        #[schemars(length(max = 100))]
        name: Option<String> = None,
        /// What it is.
        kind: ObjectKind = ObjectKind::Planet,
        /// The radius of its center.
        #[schemars(range(min = 1, max = 1e4))]
        r: f64 = 30.0,
        /// The angle of its center from the spin axis.
        #[schemars(range(min = 0, max = 180))]
        theta: f64 = 90.0,
        /// Its azimuth at time 0.
        #[schemars(range(min = -1e9, max = 1e9))]
        phi: f64 = 0.0,
        /// Its size.
        #[schemars(range(min = 1e-4, max = 1e4))]
        radius: f64 = 1.0,
        /// How it moves. Keyframes can also move it, but give it no shift.
        motion: ObjectMotion = ObjectMotion::Static,
        /// A factor on its light. At 1 a star has a mean luminance of 1, unshifted, as the disk's hottest ring has.
        #[schemars(range(min = 0, max = 1e12))]
        brightness: f64 = 1.0,
        /// A star's temperature, in kelvin.
        #[schemars(range(min = 100, max = 1e9))]
        temperature: f64 = 5800.0,
        /// The color of a planet's ground, or a tint on its texture. By default it is a gray blue, or no tint.
        color: Option<HexColor> = None,
        /// An equirectangular [image file](#textures) of that ground. Its center faces the hole.
        texture: Option<PathBuf> = None,
        /// Turns a planet about its own axis, toward +φ.
        #[schemars(range(min = -1e9, max = 1e9))]
        yaw: f64 = 0.0,
        /// How much of a planet is under clouds.
        #[schemars(range(min = 0, max = 1))]
        clouds: f64 = 0.0,
        /// Which clouds those are.
        #[schemars(range(min = 0, max = u32::MAX))]
        seed: u32 = 0,
        /// The scale height of a planet's air, over its radius. With 0 it has none.
        #[schemars(range(min = 0, max = 0.1))]
        atmosphere: f64 = 0.007,
        /// The color of that air.
        atmosphere_color: HexColor = HexColor::from("#4a98ff"),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ObjectKind {
    /// Lit by the inner disk.
    Planet,
    /// A blackbody that is darker toward its limb.
    Star,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ObjectMotion {
    /// At rest relative to the distant stars.
    Static,
    /// Toward +φ, at the rate of the circular orbit at its `r`. That is a free orbit at `theta = 90`.
    Orbit,
}
