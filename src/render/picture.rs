//! A developed picture.

use std::io::{self, Write};

use rayon::prelude::*;

use super::{Layers, Radio};
use crate::camera::Projection;
use crate::color::Linear;
use crate::film::{Film, Grade, SrgbEncoding};
use crate::raster::{OutOfMemory, Raster, Region, Size};
use crate::scene::Output;

/// How many pixels are encoded at a time.
const PIXELS_PER_CHUNK: usize = 1 << 18;

/// A developed picture, or a crop of one.
#[derive(Clone, Debug)]
pub struct Picture {
    /// Its light, after exposure, white balance and glare, and before the tone map. A plasma is gray
    /// here, in proportion to its intensity. It may be empty if [only codes](super::Keep::Codes) were asked for.
    pub light: Raster<Linear>,
    /// Those, if a GPU has made them in its place.
    pub codes: Option<Codes>,
    /// The same with the plasma in false color, if there is one.
    pub false_color: Option<Raster<Linear>>,
    /// Its layers, if they were asked for.
    pub layers: Option<Layers>,
    /// The flux of an intensity, for a distant camera.
    pub radio: Option<Radio>,
    /// Which part of the whole frame it is.
    pub region: Region,
    /// The size of that frame.
    pub frame: Size,
    /// The frame's projection.
    pub projection: Projection,
    /// The film that it is on.
    pub film: Film,
    /// How it is to be encoded.
    pub output: Output,
    /// How its light is shown on a display.
    pub grade: Grade,
    /// The exposure that it got, in stops.
    pub exposure: f64,
    /// The intensity of a plasma, in janskys per steradian, that has the light 1 at an exposure of 0.
    pub peak: Option<f64>,
    /// The credits for the data that it shows.
    pub credits: Vec<&'static str>,
    /// How many rays were traced for it.
    pub rays: usize,
}

/// A picture's sRGB codes, which [`Picture::to_srgb`] gives.
#[derive(Clone, Debug)]
pub struct Codes {
    pub(super) is_16_bit: bool,
    pub(super) bytes: Vec<u8>,
}

impl Picture {
    /// The light that is meant for a display.
    pub fn shown(&self) -> &Raster<Linear> {
        self.false_color.as_ref().unwrap_or(&self.light)
    }

    /// Its tone-mapped sRGB codes, row by row: a byte to a channel, or if `deep` two with the high
    /// one first.
    pub fn to_srgb(&self, deep: bool) -> Result<Vec<u8>, OutOfMemory> {
        let mut bytes = OutOfMemory::zeroed(self.region.size, bytes_per_pixel(deep))?;
        self.encode_rows(&self.grade, 0, deep, &mut bytes);
        Ok(bytes)
    }

    /// The same for HDR10: 16-bit PQ codes with Rec. 2020's primaries. It must have its light.
    pub fn to_hdr10(&self) -> Result<Vec<u8>, OutOfMemory> {
        let mut bytes = OutOfMemory::zeroed(self.region.size, bytes_per_pixel(true))?;
        self.encode_rows(
            &self.grade.for_hdr(self.output.white_nits, self.output.peak_nits),
            0,
            true,
            &mut bytes,
        );
        Ok(bytes)
    }

    /// Writes the same a band at a time, so that they are never all in memory.
    pub fn write_srgb(&self, deep: bool, mut writer: impl Write) -> io::Result<()> {
        let Size { width, height } = self.region.size;
        let rows = (PIXELS_PER_CHUNK / width).clamp(1, height);
        let mut bytes = OutOfMemory::zeroed(Size { width, height: rows }, bytes_per_pixel(deep))?;
        (0..height).step_by(rows).try_for_each(|top| {
            let band = &mut bytes[..rows.min(height - top) * width * bytes_per_pixel(deep)];
            self.encode_rows(&self.grade, top, deep, band);
            writer.write_all(band)
        })
    }

    /// Fills some bytes with the codes of the rows from `top` on.
    fn encode_rows(&self, grade: &Grade, top: usize, deep: bool, bytes: &mut [u8]) {
        bytes.par_chunks_mut(self.region.size.width * bytes_per_pixel(deep)).enumerate().for_each(
            |(row, bytes)| {
                self.encode_row(grade, top + row, deep, bytes);
                // A LUT may lift black, and a dome must get no light from outside its circle.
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
        let pitch = self.region.size.width * bytes_per_pixel(codes.is_16_bit);
        let own = &codes.bytes[row * pitch..][..pitch];
        if codes.is_16_bit == deep {
            bytes.copy_from_slice(own);
        } else {
            let channels = bytes
                .chunks_mut(bytes_per_pixel(deep) / 3)
                .zip(own.chunks(bytes_per_pixel(codes.is_16_bit) / 3));
            channels.for_each(|(channel, own)| channel.fill(own[0]));
        }
    }
}

pub(super) fn bytes_per_pixel(deep: bool) -> usize {
    if deep { 6 } else { 3 }
}
