//! The keys of a scene file's `[move]` table: a camera animation in another program's file (glTF or `.chan`),
//! and the conventions of that file. M, the hole's mass, is the scene's unit of length.
//!
//! `table!` makes a struct from lines of the form `key: Type = default`, whose doc comments are the users' help.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

table! {
    Move {
        /// A `.chan`, `.gltf` or `.glb` file that gives the camera's position and orientation, and in perspective its
        /// field of view.
        file: Option<PathBuf> = None,
        /// The length in M of one of the file's units. The hole is at the file's origin.
        #[schemars(range(min = 1e-12, max = 1e12))]
        scale: f64 = 1.0,
        /// The camera to use, if a glTF file has several: its name, or its number from 1.
        #[schemars(length(max = 1000))]
        camera: Option<String> = None,
        /// The animation to play, if several in a glTF file move the camera: its name, or its number from 1. `"all"`
        /// plays together those that move separate nodes, and is the default for Blender's files.
        #[schemars(length(max = 1000))]
        clip: Option<String> = None,
        /// The columns of a `.chan` file, such as `"tx ty tz rx ry rz focal aperture"`. The other names are `frame`,
        /// `vfov`, `hfov`, `vaperture` and `skip`. By default they are those in the file's header, or else Nuke's.
        #[schemars(length(max = 1000))]
        columns: Option<String> = None,
        /// Which axis of a `.chan` file is the spin axis. In glTF it is always y.
        up: Up = Up::Y,
        /// The order in which a `.chan` file's rotations are applied.
        order: RotationOrder = RotationOrder::Zxy,
        /// What the eighth column of a `.chan` file holds, if the columns are Nuke's.
        lens: LensColumn = LensColumn::Angle,
        /// The width of the sensor (the film back) that a `.chan` file's lens refers to, in millimeters. By default it is
        /// Nuke's 24.576; but it is 36 for a focal length, or if `sensor_height` is given.
        #[schemars(range(min = 1e-3, max = 1e4))]
        sensor_width: Option<f64> = None,
        /// The height of that sensor, in millimeters. By default it is Nuke's 18.672.
        #[schemars(range(min = 1e-3, max = 1e4))]
        sensor_height: Option<f64> = None,
    }
}

/// The axis of a `.chan` file that points up, along the spin.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Up {
    /// As in Nuke, Maya and Houdini.
    Y,
    /// As in Blender.
    Z,
}

/// The order in which Euler rotations are applied.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum RotationOrder {
    /// About z, x, then y: Nuke's default.
    Zxy,
    /// About x, y, then z: as in Blender's add-on, Maya and Houdini.
    Xyz,
    /// About x, z, then y.
    Xzy,
    /// About y, x, then z.
    Yxz,
    /// About y, z, then x.
    Yzx,
    /// About z, y, then x.
    Zyx,
}

impl RotationOrder {
    /// The axes (0 is x) in the order in which their rotations are applied.
    pub(crate) fn axes(self) -> [usize; 3] {
        match self {
            Self::Xyz => [0, 1, 2],
            Self::Xzy => [0, 2, 1],
            Self::Yxz => [1, 0, 2],
            Self::Yzx => [1, 2, 0],
            Self::Zxy => [2, 0, 1],
            Self::Zyx => [2, 1, 0],
        }
    }
}

/// What the eighth column of a `.chan` file holds.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum LensColumn {
    /// The sensor's vertical field of view in degrees, as Nuke and Blender write it.
    Angle,
    /// The focal length in millimeters.
    FocalLength,
}
