//! The video codecs: each one's size limits, the raw frames that ffmpeg is sent for it, and its encoder's options.

use std::io;
use std::process::{Command, Stdio};

use super::hdr10::Hdr10Metadata;
use crate::raster::{OutOfMemory, Size};
use crate::render::{Keep, Picture};
use crate::scene::ProRes;

/// The most macroblocks (16 × 16 pixels) in a frame at H.264's highest level, 6.2 (table A-1 of the standard).
const H264_MAX_MACROBLOCKS: usize = 139_264;
/// The most macroblocks per second at H.264's level 6.2.
const H264_MAX_MACROBLOCK_RATE: f64 = 16_711_680.0;
/// The longest side that x264 takes, in pixels.
const H264_MAX_SIDE: usize = 16_384;
/// The shortest and the longest side that x265 takes, in pixels.
const HEVC_SIDE_RANGE: [usize; 2] = [16, 16_384];
/// The longest side of a ProRes frame, in pixels.
const PRORES_MAX_SIDE: usize = 16_384;
/// The most pixels in a frame of HEVC or ProRes: 16384 × 8192.
const MAX_FRAME_PIXELS: usize = 1 << 27;

/// The luma coefficients of red and blue in BT.709, which has sRGB's primaries.
const BT709: [f32; 2] = [0.2126, 0.0722];
/// The luma coefficients of red and blue in BT.2020, which HDR10 uses.
const BT2020: [f32; 2] = [0.2627, 0.0593];

/// A video codec, with its bit depth and its container.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codec {
    /// H.264 with 8 bits, in an MP4.
    H264,
    /// HEVC with 10 bits, in an MP4.
    Hevc,
    /// HEVC with 10 bits, the PQ curve and Rec. 2020's primaries, in an MP4. Its frames must be rendered with their
    /// [linear light](Keep::Light).
    Hdr10,
    /// Apple ProRes with 10 bits, in a QuickTime file.
    ProRes(ProRes),
}

impl Codec {
    /// The codec's name, for messages.
    pub fn name(self) -> &'static str {
        match self {
            Self::H264 => "H.264",
            Self::Hevc | Self::Hdr10 => "HEVC",
            Self::ProRes(_) => "ProRes",
        }
    }

    /// The form in which frames must be rendered for this codec, as [`Options::keep`](crate::render::Options::keep)
    /// takes it: linear light, or sRGB code values, which are `deep` if they have 16 bits.
    pub fn keep(self) -> Keep {
        if self == Self::Hdr10 { Keep::Light } else { Keep::Codes { deep: self != Self::H264 } }
    }

    /// Whether a video of this size and frame rate is within the codec's limits.
    pub fn can_hold(self, size: Size, fps: f64) -> bool {
        let (shortest, longest) = (size.width.min(size.height), size.width.max(size.height));
        let blocks = size.width.div_ceil(16) * size.height.div_ceil(16);
        match self {
            Self::H264 => {
                blocks <= H264_MAX_MACROBLOCKS
                    && blocks as f64 * fps <= H264_MAX_MACROBLOCK_RATE
                    && longest <= H264_MAX_SIDE
            }
            Self::Hevc | Self::Hdr10 => {
                shortest >= HEVC_SIDE_RANGE[0]
                    && longest <= HEVC_SIDE_RANGE[1]
                    && size.area() <= MAX_FRAME_PIXELS
            }
            Self::ProRes(_) => longest <= PRORES_MAX_SIDE && size.area() <= MAX_FRAME_PIXELS,
        }
    }

    /// Checks that an ffmpeg that can encode this codec is installed. The error tells the user what to do otherwise.
    pub fn check(self) -> io::Result<()> {
        let advice = "install it, or write a .gif or numbered frames such as frames/shot.####.png";
        let encoders = Command::new("ffmpeg")
            .args(["-hide_banner", "-encoders"])
            .stdin(Stdio::null())
            .output();
        let encoders = encoders.map_err(|error| {
            io::Error::other(format!("a video needs ffmpeg on the PATH ({error}); {advice}"))
        })?;
        // An ffmpeg that prints no list of encoders is accepted here. If it fails later, it reports that itself.
        let listed = String::from_utf8_lossy(&encoders.stdout);
        if listed.contains("Encoders:") && !listed.contains(self.encoder()) {
            return Err(io::Error::other(format!(
                "{} needs an ffmpeg with {}; {advice}",
                self.name(),
                self.encoder()
            )));
        }
        Ok(())
    }

    /// ffmpeg's name for the encoder.
    fn encoder(self) -> &'static str {
        match self {
            Self::H264 => "libx264",
            Self::Hevc | Self::Hdr10 => "libx265",
            Self::ProRes(_) => "prores_ks",
        }
    }

    /// Converts a picture to the bytes that are piped to ffmpeg, in the first of [`Self::pixel_formats`].
    pub(super) fn raw_frame(self, picture: &Picture) -> io::Result<Vec<u8>> {
        // A picture that has `codes`, which are encoded sRGB values, has them in place of its linear light.
        if self == Self::Hdr10 && picture.codes.is_some() {
            return Err(io::Error::other("a frame of HDR10 must have its light"));
        }
        let is_16_bit = self != Self::H264;
        match self {
            Self::H264 => Ok(picture.to_srgb(is_16_bit)?),
            Self::Hdr10 => planar_ycbcr(&picture.to_hdr10()?, picture.region.size, BT2020),
            Self::Hevc | Self::ProRes(_) => {
                planar_ycbcr(&picture.to_srgb(is_16_bit)?, picture.region.size, BT709)
            }
        }
    }

    /// ffmpeg's names for two pixel formats: that of [`Self::raw_frame`], and that of the encoded video.
    pub(super) fn pixel_formats(self) -> [&'static str; 2] {
        match self {
            Self::H264 => ["rgb24", "yuv420p"],
            Self::Hevc | Self::Hdr10 => ["yuv444p16be", "yuv420p10le"],
            Self::ProRes(ProRes::Full) => ["yuv444p16be", "yuv444p10le"],
            Self::ProRes(_) => ["yuv444p16be", "yuv422p10le"],
        }
    }

    /// ffmpeg's names for the Y′CbCr matrix, the primaries and the transfer function. sRGB has BT.709's primaries, with
    /// a transfer function of its own.
    pub(super) fn color_tags(self) -> [&'static str; 3] {
        if self == Self::Hdr10 {
            ["bt2020nc", "bt2020", "smpte2084"]
        } else {
            ["bt709", "bt709", "iec61966-2-1"]
        }
    }

    /// ffmpeg's options for the encoder and the container, separated by spaces. The `first` frame gives HDR10's peak
    /// luminance.
    pub(super) fn encoder_options(self, first: &Picture) -> String {
        // Apple's players accept only the `hvc1` tag. A planetarium dome's frame may exceed every level of HEVC, which
        // must be allowed.
        let hevc = "-crf 16 -preset medium -tag:v hvc1 -f mp4 -x265-params log-level=error:aq-mode=3:allow-non-conformance=1";
        let options = match self {
            Self::H264 => "-crf 17 -preset medium -aq-mode 3 -f mp4".into(),
            Self::Hevc => hevc.into(),
            Self::Hdr10 => format!(
                "{hevc}:hdr10=1:hdr10-opt=1:repeat-headers=1:{}",
                Hdr10Metadata::new(first.output.peak_nits).x265_parameters()
            ),
            Self::ProRes(profile) => {
                let profile = match profile {
                    ProRes::Proxy => "proxy",
                    ProRes::Standard => "standard",
                    ProRes::Hq => "hq",
                    ProRes::Full => "4444",
                };
                format!("-profile:v {profile} -vendor apl0 -f mov")
            }
        };
        format!("-c:v {} {options}", self.encoder())
    }
}

/// Converts interleaved R′G′B′ to planes of Y′, Cb and Cr in the narrow range, given the luma coefficients of red and
/// blue. Both have big-endian 16-bit samples. It is done here since ffmpeg's own conversion from 16 bits is 0.4% too
/// bright.
fn planar_ycbcr(codes: &[u8], size: Size, [red, blue]: [f32; 2]) -> io::Result<Vec<u8>> {
    // On a scale of 8 bits, Y′ runs from 16 over 219 codes, and Cb and Cr run 112 either way from 128.
    let luma = [red, 1.0 - red - blue, blue];
    let chroma = |primary: usize| {
        std::array::from_fn(|channel| {
            (f32::from(channel == primary) - luma[channel]) * 112.0 / (1.0 - luma[primary])
        })
    };
    // The RGB weights and the offset of Y′, Cb and Cr.
    let matrix: [([f32; 3], f32); 3] =
        [(luma.map(|weight| weight * 219.0), 16.0), (chroma(2), 128.0), (chroma(0), 128.0)];
    let bytes_per_pixel = 6;
    let mut bytes = OutOfMemory::zeroed(size, bytes_per_pixel)?;
    for (plane, (weights, offset)) in bytes.chunks_mut(2 * size.area()).zip(matrix) {
        for (sample, pixel) in
            plane.as_chunks_mut().0.iter_mut().zip(codes.as_chunks().0.as_chunks::<3>().0)
        {
            let sum: f32 = pixel
                .iter()
                .zip(weights)
                .map(|(&code, weight)| f32::from(u16::from_be_bytes(code)) * weight)
                .sum();
            *sample = (((sum / 65535.0 + offset) * 256.0 + 0.5) as u16).to_be_bytes();
        }
    }
    Ok(bytes)
}
