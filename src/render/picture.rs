//! The result of a render, and its encoding as integer code values for a display.
//!
//! A [`Picture`] normally holds linear light. The tone map, any LUT and the dither are applied only when a file or a
//! screen asks for code values. Throughout, `deep` means 16 bits per channel rather than 8. A *radio source* is matter
//! that emits a physical intensity at one frequency, and not an RGB color. The *frame* is the whole picture, before any
//! crop.

use std::io::{self, Write};

use rayon::prelude::*;

use super::{Layers, Radio};
use crate::camera::Projection;
use crate::color::Linear;
use crate::film::{Film, Grade, SrgbEncoding};
use crate::raster::{OutOfMemory, Raster, Region, Size};
use crate::scene::Output;

/// About how many pixels [`Picture::write_srgb`] encodes at a time.
const PIXELS_PER_CHUNK: usize = 1 << 18;

/// A rendered picture, or a crop of one, with what is needed to display it or to write it to a file.
#[derive(Clone, Debug)]
pub struct Picture {
    /// Linear RGB, after exposure, white balance and glare (bloom), and before the tone map. A radio source is gray
    /// here, in proportion to its intensity. It may be empty if [only code values](super::Keep::Codes) were asked for.
    pub light: Raster<Linear>,
    /// The sRGB code values, if a GPU has produced them in place of `light`.
    pub codes: Option<Codes>,
    /// A version of `light` in which a radio source's intensity is in false color. `None` without such a source.
    pub false_color: Option<Raster<Linear>>,
    /// The AOVs (arbitrary output variables), if they were asked for.
    pub layers: Option<Layers>,
    /// The image in janskys per pixel, if the scene has a radio source and a distant camera (a telescope at infinity).
    pub radio: Option<Radio>,
    /// The region of the whole frame that the picture covers, in pixels.
    pub region: Region,
    /// The size of the whole frame.
    pub frame: Size,
    /// The frame's projection.
    pub projection: Projection,
    /// The scene's settings for exposure, glare, tone map, dither and bit depth.
    pub film: Film,
    /// The scene's settings for video and EXR files.
    pub output: Output,
    /// The display transform: saturation, tone map and any LUT.
    pub grade: Grade,
    /// The exposure that was applied, in stops.
    pub exposure: f64,
    /// For a radio source, the intensity that has the value 1 in `light` at 0 stops, in janskys per steradian.
    pub peak: Option<f64>,
    /// Attributions for the third-party data in the picture, such as a sky map or a star catalog.
    pub credits: Vec<&'static str>,
    /// The number of rays that were traced for the picture.
    pub rays: usize,
}

/// The sRGB code values that a GPU has encoded for a picture. Read them with [`Picture::to_srgb`].
#[derive(Clone, Debug)]
pub struct Codes {
    pub(super) is_16_bit: bool,
    /// RGB, row by row. A 16-bit channel is big-endian.
    pub(super) bytes: Vec<u8>,
}

impl Picture {
    /// The linear light to display: `false_color` if there is one, and otherwise `light`.
    pub fn shown(&self) -> &Raster<Linear> {
        self.false_color.as_ref().unwrap_or(&self.light)
    }

    /// Returns the tone-mapped sRGB code values, as RGB row by row. A channel is one byte, or two big-endian bytes if
    /// `deep` is set.
    pub fn to_srgb(&self, deep: bool) -> Result<Vec<u8>, OutOfMemory> {
        let mut bytes = OutOfMemory::zeroed(self.region.size, bytes_per_pixel(deep))?;
        let top = 0;
        self.encode_rows(&self.grade, top, deep, &mut bytes);
        Ok(bytes)
    }

    /// Returns HDR10 code values: big-endian 16-bit RGB with the PQ curve and Rec. 2020's primaries. The picture must
    /// have been rendered with [its linear light](super::Keep::Light).
    pub fn to_hdr10(&self) -> Result<Vec<u8>, OutOfMemory> {
        let (top, deep) = (0, true);
        let mut bytes = OutOfMemory::zeroed(self.region.size, bytes_per_pixel(deep))?;
        // The two levels are the display's reference white and its peak, in cd/m².
        let grade = self.grade.for_hdr(self.output.white_nits, self.output.peak_nits);
        self.encode_rows(&grade, top, deep, &mut bytes);
        Ok(bytes)
    }

    /// Writes the bytes of [`to_srgb`](Self::to_srgb) a few rows at a time, so that they are never all in memory.
    pub fn write_srgb(&self, deep: bool, mut writer: impl Write) -> io::Result<()> {
        let Size { width, height } = self.region.size;
        let rows = (PIXELS_PER_CHUNK / width).clamp(1, height);
        let mut bytes = OutOfMemory::zeroed(Size { width, height: rows }, bytes_per_pixel(deep))?;
        (0..height).step_by(rows).try_for_each(|top| {
            let chunk = &mut bytes[..rows.min(height - top) * width * bytes_per_pixel(deep)];
            self.encode_rows(&self.grade, top, deep, chunk);
            writer.write_all(chunk)
        })
    }

    /// Fills `bytes` with the code values of whole rows, starting at the picture's row `top`.
    fn encode_rows(&self, grade: &Grade, top: usize, deep: bool, bytes: &mut [u8]) {
        bytes.par_chunks_mut(self.region.size.width * bytes_per_pixel(deep)).enumerate().for_each(
            |(row, bytes)| {
                self.encode_row(grade, top + row, deep, bytes);
                // Clear the pixels outside a fisheye's circle: a LUT may lift black, and a planetarium's dome must get
                // no light there.
                let covered = self.projection.covered_columns(self.frame, self.region, top + row);
                let outside = bytes
                    .chunks_mut(bytes_per_pixel(deep))
                    .enumerate()
                    .filter(|(col, _)| !covered.contains(col));
                if covered.len() < self.region.size.width {
                    outside.for_each(|(_, pixel)| pixel.fill(0));
                }
            },
        );
    }

    /// Encodes one row from linear light, or copies it from the GPU's code values if the picture has those.
    fn encode_row(&self, grade: &Grade, row: usize, deep: bool, bytes: &mut [u8]) {
        let Some(codes) = &self.codes else {
            let encoding = SrgbEncoding {
                grade,
                deep,
                dither: self.film.dither,
                region: self.region.row(row),
            };
            return encoding.write(self.shown().row(row), bytes);
        };
        let stride = self.region.size.width * bytes_per_pixel(codes.is_16_bit);
        let stored = &codes.bytes[row * stride..][..stride];
        if codes.is_16_bit == deep {
            bytes.copy_from_slice(stored);
        } else {
            // Convert the bit depth: keep the high byte for 16 to 8 bits, and repeat the byte for 8 to 16.
            let channels = bytes
                .chunks_mut(bytes_per_pixel(deep) / 3)
                .zip(stored.chunks(bytes_per_pixel(codes.is_16_bit) / 3));
            channels.for_each(|(channel, stored)| channel.fill(stored[0]));
        }
    }
}

pub(super) fn bytes_per_pixel(deep: bool) -> usize {
    if deep { 6 } else { 3 }
}
