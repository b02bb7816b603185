//! The keys of `[output]` in a scene's TOML file: how videos and EXR files are encoded.
//!
//! `table!` makes a struct of lines `key: Type = default`. An EXR's *data layers* are extra channels that say what each
//! pixel's ray first meets, and its *mattes* are the coverage of the sky and of planets and stars.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

table! {
    /// How videos and EXR files are encoded.
    #[derive(Copy)]
    Output {
        /// The codec of an `.mp4` file.
        mp4: Mp4Codec = Mp4Codec::Auto,
        /// The ProRes profile of a `.mov` file.
        mov: ProRes = ProRes::Hq,
        /// For HDR10: the luminance, in nits, at which a linear value of 1 is shown.
        #[schemars(range(min = 10, max = 1000))]
        white_nits: f64 = 203.0,
        /// For HDR10: the peak luminance, in nits, that the tone map rises to.
        #[schemars(range(min = 100, max = 10_000))]
        peak_nits: f64 = 1000.0,
        /// The color primaries of an EXR file.
        color_space: ColorSpace = ColorSpace::Rec709,
        /// Whether an EXR file's colors and mattes are 16-bit half floats. Its data layers always have 32 bits.
        half: bool = false,
        /// How an EXR file is compressed.
        compression: Compression = Compression::Zip,
    }
}

/// The video codec of an MP4 file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Mp4Codec {
    /// H.264, or HEVC for a video that is too large for H.264.
    Auto,
    /// H.264, with 8 bits.
    H264,
    /// HEVC, with 10 bits.
    Hevc,
    /// HEVC with 10 bits and high dynamic range: PQ and Rec. 2020.
    Hdr10,
}

/// A profile of Apple ProRes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ProRes {
    /// 422 Proxy, for editing.
    Proxy,
    /// 422.
    Standard,
    /// 422 HQ.
    Hq,
    /// 4444, with no chroma subsampling.
    #[serde(rename = "4444")]
    Full,
}

/// The primaries of linear RGB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ColorSpace {
    /// Rec. 709, as in sRGB.
    Rec709,
    /// ACEScg (AP1).
    Acescg,
}

/// A compression method of OpenEXR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Compression {
    /// No compression: the largest and the fastest.
    None,
    /// Run-length encoding. Lossless.
    Rle,
    /// Deflate, one row at a time, which Nuke reads fastest. Lossless.
    Zips,
    /// Deflate, sixteen rows at a time. Lossless.
    Zip,
    /// Wavelets, and usually the smallest of the lossless methods.
    Piz,
    /// Rounds 32-bit floats to 24 bits.
    Pxr24,
    /// Slightly lossy for half floats.
    B44,
    /// Like B44, but smaller in areas of one value.
    B44a,
    /// Slightly lossy for colors, like a high-quality JPEG.
    Dwaa,
    /// Like DWAA, in larger blocks.
    Dwab,
}
