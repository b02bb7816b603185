//! The keys of `[move]` and `[output]`: files that other programs write and read.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

table! {
    Move {
        /// A `.chan`, `.gltf` or `.glb` file that places and turns the camera, and gives an ordinary lens its field.
        file: Option<PathBuf> = None,
        /// The M in one of the file's units. The hole is at its origin.
        #[schemars(range(min = 1e-12, max = 1e12))]
        scale: f64 = 1.0,
        /// The name of a glTF file's camera, if it has several.
        #[schemars(length(max = 1000))]
        camera: Option<String> = None,
        /// Which axis of a `.chan` file is the spin axis. In glTF that is always y.
        up: Up = Up::Y,
        /// The order in which a `.chan` file's rotations are applied.
        order: RotationOrder = RotationOrder::Zxy,
        /// What its eighth column holds.
        lens: LensColumn = LensColumn::Angle,
        /// The width of the sensor that this refers to, in millimeters.
        #[schemars(range(min = 1e-3, max = 1e4))]
        sensor_width: f64 = 36.0,
        /// Its height. By default it has the picture's shape.
        #[schemars(range(min = 1e-3, max = 1e4))]
        sensor_height: Option<f64> = None,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Up {
    /// As in Nuke, Maya and Houdini.
    Y,
    /// As in Blender.
    Z,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum RotationOrder {
    /// Nuke's default.
    Zxy,
    /// That of Blender's add-on, Maya and Houdini.
    Xyz,
    /// About x first.
    Xzy,
    /// About y first.
    Yxz,
    /// About y first.
    Yzx,
    /// About z first.
    Zyx,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum LensColumn {
    /// The sensor's vertical field in degrees, as Nuke and Blender write it.
    Angle,
    /// The focal length in millimeters.
    FocalLength,
}

table! {
    /// How videos and EXR files are encoded.
    #[derive(Copy)]
    Output {
        /// What an `.mp4` holds.
        mp4: Mp4Codec = Mp4Codec::Auto,
        /// Which ProRes a `.mov` holds.
        mov: ProRes = ProRes::Hq,
        /// In HDR10, the nits of a light of 1.
        #[schemars(range(min = 10, max = 1000))]
        white_nits: f64 = 203.0,
        /// The nits that its tone map runs up to.
        #[schemars(range(min = 100, max = 10_000))]
        peak_nits: f64 = 1000.0,
        /// The primaries of an EXR's light.
        color_space: ColorSpace = ColorSpace::Rec709,
        /// Whether its light and its mattes are half floats. Its data always has 32 bits.
        half: bool = false,
        /// How it is compressed.
        compression: Compression = Compression::Zip,
    }
}

/// What an MP4 holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Mp4Codec {
    /// H.264, or HEVC for a video that is too large for that.
    Auto,
    /// H.264, with 8 bits.
    H264,
    /// HEVC, with 10 bits.
    Hevc,
    /// The same with high dynamic range: PQ and Rec. 2020.
    Hdr10,
}

/// A profile of ProRes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ProRes {
    /// 422 Proxy, for editing.
    Proxy,
    /// 422.
    Standard,
    /// 422 HQ.
    Hq,
    /// 4444, with color at every pixel.
    #[serde(rename = "4444")]
    Full,
}

/// The primaries of linear light.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ColorSpace {
    /// Those of sRGB.
    Rec709,
    /// ACES's AP1.
    Acescg,
}

/// A compression of OpenEXR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Compression {
    /// The largest and the fastest.
    None,
    /// Runs of one value.
    Rle,
    /// A row at a time, which Nuke reads fastest.
    Zips,
    /// Sixteen rows at a time.
    Zip,
    /// Wavelets, and as a rule the smallest that loses nothing.
    Piz,
    /// It rounds 32 bits to 24.
    Pxr24,
    /// It loses a little of half floats.
    B44,
    /// The same, and smaller where they are flat.
    B44a,
    /// It loses a little of the light, as a fine JPEG does.
    Dwaa,
    /// The same in larger blocks.
    Dwab,
}
