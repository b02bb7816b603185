//! The keys of a scene file's `[move]` table: a camera animation in another program's file (glTF, or Nuke's `.chan`),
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
        /// The name of the camera to use, if a glTF file has several.
        #[schemars(length(max = 1000))]
        camera: Option<String> = None,
        /// Which axis of a `.chan` file is the spin axis. In glTF it is always y.
        up: Up = Up::Y,
        /// The order in which a `.chan` file's rotations are applied.
        order: RotationOrder = RotationOrder::Zxy,
        /// What the eighth column of a `.chan` file holds.
        lens: LensColumn = LensColumn::Angle,
        /// The width of the sensor that the eighth column refers to, in millimeters.
        #[schemars(range(min = 1e-3, max = 1e4))]
        sensor_width: f64 = 36.0,
        /// The height of that sensor, in millimeters. By default the sensor has the image's aspect ratio.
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

/// What the eighth column of a `.chan` file holds.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum LensColumn {
    /// The sensor's vertical field of view in degrees, as Nuke and Blender write it.
    Angle,
    /// The focal length in millimeters.
    FocalLength,
}
