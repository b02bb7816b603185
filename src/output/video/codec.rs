//! The kinds of video, and what ffmpeg is told for each.

use std::io;
use std::process::{Command, Stdio};

use crate::raster::{OutOfMemory, Size};
use crate::render::{Keep, Picture};
use crate::scene::ProRes;

/// The macroblocks of 16 × 16 pixels in a frame at H.264's highest level, 6.2 (table A-1).
const H264_MAX_MACROBLOCKS: usize = 139_264;
/// The same in a second.
const H264_MAX_MACROBLOCK_RATE: f64 = 16_711_680.0;
/// The longest side that x264 takes, in pixels.
const H264_MAX_SIDE: usize = 16_384;
/// The shortest and the longest side that x265 takes.
const HEVC_SIDE_RANGE: [usize; 2] = [16, 16_384];
/// The longest side of ProRes.
const PRORES_MAX_SIDE: usize = 16_384;
/// The most pixels in a frame of either: 16384 × 8192.
const MAX_FRAME_PIXELS: usize = 1 << 27;

/// The weights of red and of blue in luma, for sRGB's primaries.
const BT709: [f32; 2] = [0.2126, 0.0722];
/// The same for those of HDR10.
const BT2020: [f32; 2] = [0.2627, 0.0593];

/// What a video holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codec {
    /// 8 bits, in an MP4.
    H264,
    /// 10 bits, in an MP4.
    Hevc,
    /// The same with PQ and Rec. 2020. Its frames must have their [light](Keep::Light).
    Hdr10,
    /// 10 bits, in a QuickTime file.
    ProRes(ProRes),
}

impl Codec {
    /// Its usual name.
    pub fn name(self) -> &'static str {
        match self {
            Self::H264 => "H.264",
            Self::Hevc | Self::Hdr10 => "HEVC",
            Self::ProRes(_) => "ProRes",
        }
    }

    /// What it needs of each frame.
    pub fn keep(self) -> Keep {
        if self == Self::Hdr10 { Keep::Light } else { Keep::Codes { deep: self != Self::H264 } }
    }

    /// Whether it can hold a video like this.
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

    /// Checks that there is an ffmpeg that can encode it, or says what would work.
    pub fn check(self) -> io::Result<()> {
        let advice = "install it, or write a .gif or numbered frames such as frames/shot.####.png";
        let encoders = Command::new("ffmpeg")
            .args(["-hide_banner", "-encoders"])
            .stdin(Stdio::null())
            .output();
        let encoders = encoders.map_err(|error| {
            io::Error::other(format!("a video needs ffmpeg on the PATH ({error}); {advice}"))
        })?;
        // One that lists nothing is given its chance, and reports its own failure.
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

    fn encoder(self) -> &'static str {
        match self {
            Self::H264 => "libx264",
            Self::Hevc | Self::Hdr10 => "libx265",
            Self::ProRes(_) => "prores_ks",
        }
    }

    /// The bytes of a frame.
    pub(crate) fn raw_frame(self, picture: &Picture) -> io::Result<Vec<u8>> {
        if self == Self::Hdr10 && picture.codes.is_some() {
            return Err(io::Error::other("a frame of HDR10 must have its light"));
        }
        match self {
            Self::H264 => Ok(picture.to_srgb(false)?),
            Self::Hdr10 => planar_ycbcr(&picture.to_hdr10()?, picture.region.size, BT2020),
            Self::Hevc | Self::ProRes(_) => {
                planar_ycbcr(&picture.to_srgb(true)?, picture.region.size, BT709)
            }
        }
    }

    /// ffmpeg's names for the format of those, and for the one that is encoded.
    pub(crate) fn pixel_formats(self) -> [&'static str; 2] {
        match self {
            Self::H264 => ["rgb24", "yuv420p"],
            Self::Hevc | Self::Hdr10 => ["yuv444p16be", "yuv420p10le"],
            Self::ProRes(ProRes::Full) => ["yuv444p16be", "yuv444p10le"],
            Self::ProRes(_) => ["yuv444p16be", "yuv422p10le"],
        }
    }

    /// Its names for the matrix, the primaries and the curve. sRGB has BT.709's primaries, with a curve of its own.
    pub(crate) fn color_tags(self) -> [&'static str; 3] {
        if self == Self::Hdr10 {
            ["bt2020nc", "bt2020", "smpte2084"]
        } else {
            ["bt709", "bt709", "iec61966-2-1"]
        }
    }

    /// The encoder's options, for a video that begins with a picture.
    pub(crate) fn encoder_options(self, first: &Picture) -> String {
        // Apple's players take only `hvc1`. A dome may be larger than any level of HEVC.
        let hevc = "-crf 16 -preset medium -tag:v hvc1 -f mp4 -x265-params log-level=error:aq-mode=3:allow-non-conformance=1";
        let options = match self {
            Self::H264 => "-crf 17 -preset medium -aq-mode 3 -f mp4".into(),
            Self::Hevc => hevc.into(),
            // The mastering display has Rec. 2020's primaries and the tone map's peak. The mean light is not known yet.
            Self::Hdr10 => format!(
                "{hevc}:hdr10=1:hdr10-opt=1:repeat-headers=1:max-cll={peak},0:\
                 master-display=G(8500,39850)B(6550,2300)R(35400,14600)WP(15635,16450)L({peak}0000,1)",
                peak = first.output.peak_nits.ceil()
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

/// Planes of Y′, Cb and Cr in the narrow range, from 16-bit codes. ffmpeg's own conversion of those is 0.4% too bright.
fn planar_ycbcr(codes: &[u8], size: Size, [red, blue]: [f32; 2]) -> io::Result<Vec<u8>> {
    // On a scale of 8 bits, Y′ runs from 16 over 219 codes, and Cb and Cr run 112 either way from 128.
    let luma = [red, 1.0 - red - blue, blue];
    let chroma = |own: usize| {
        std::array::from_fn(|channel| {
            (f32::from(channel == own) - luma[channel]) * 112.0 / (1.0 - luma[own])
        })
    };
    let rows: [([f32; 3], f32); 3] =
        [(luma.map(|weight| weight * 219.0), 16.0), (chroma(2), 128.0), (chroma(0), 128.0)];
    let mut bytes = OutOfMemory::zeroed(size, 6)?;
    for (plane, (weights, offset)) in bytes.chunks_mut(2 * size.area()).zip(rows) {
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
