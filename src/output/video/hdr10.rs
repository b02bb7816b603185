//! HDR10's static metadata: the mastering display's color volume (SMPTE ST 2086), and the content's light level.
//!
//! A decoder reads them from the HEVC stream, and Apple's players and most editors from the MP4's boxes, so a video has
//! both. The mastering display has Rec. 2020's primaries and the tone map's peak.

use super::boxes::mp4_box;

/// The xy chromaticities of Rec. 2020's green, blue, red and white, in units of 0.00002.
const CHROMATICITIES: [[u16; 2]; 4] = [[8500, 39850], [6550, 2300], [35400, 14600], [15635, 16450]];
/// A mastering display's luminances are counted in ten-thousandths of a nit.
const UNITS_PER_NIT: u32 = 10_000;
const BLACK_LUMINANCE: u32 = 1;
/// MaxFALL, the mean luminance of the brightest frame, is not known when the first frame is encoded. That is coded as 0.
const MAX_FALL: u16 = 0;

/// The metadata of a video whose luminance rises to a peak, which is also its MaxCLL.
#[derive(Clone, Copy)]
pub struct Hdr10Metadata {
    peak_nits: u16,
}

impl Hdr10Metadata {
    pub fn new(peak_nits: f64) -> Self {
        Self { peak_nits: peak_nits.ceil() as u16 }
    }

    /// The parameters that have x265 put the metadata in the stream, joined by colons.
    pub fn x265_parameters(self) -> String {
        let [green, blue, red, white] = CHROMATICITIES.map(|[x, y]| format!("({x},{y})"));
        let ([peak, black], max_cll) = (self.luminances(), self.peak_nits);
        format!(
            "max-cll={max_cll},{MAX_FALL}:master-display=G{green}B{blue}R{red}WP{white}L({peak},{black})"
        )
    }

    /// The `mdcv` and `clli` boxes of ISO/IEC 14496-12, which have the same fields as HEVC's messages.
    pub fn boxes(self) -> Vec<u8> {
        let chromaticities =
            CHROMATICITIES.as_flattened().iter().flat_map(|part| part.to_be_bytes());
        let display =
            chromaticities.chain(self.luminances().into_iter().flat_map(u32::to_be_bytes));
        let light_level = [self.peak_nits, MAX_FALL].map(u16::to_be_bytes);
        [mp4_box(b"mdcv", &Vec::from_iter(display)), mp4_box(b"clli", light_level.as_flattened())]
            .concat()
    }

    /// The mastering display's greatest and least luminance.
    fn luminances(self) -> [u32; 2] {
        [u32::from(self.peak_nits) * UNITS_PER_NIT, BLACK_LUMINANCE]
    }
}
