//! Encodes named channels as a single-part, scan-line OpenEXR file, over the `exr` crate's block interface.
//!
//! A *block* is a few rows of all channels, which are compressed together. Each is generated when it is needed, so no
//! channel is ever copied whole. This module knows nothing of what the channels mean.

use std::collections::HashMap;
use std::io::{self, Seek, Write};
use std::path::Path;

use exr::block::chunk::{Chunk, CompressedBlock, CompressedScanLineBlock};
use exr::block::writer::ChunksWriter;
use exr::block::{self, BlockIndex, UncompressedBlock};
use exr::meta::attribute::Chromaticities;
use exr::meta::{BlockDescription, header::Header};
use exr::prelude::{self as format, *};
use rayon::prelude::*;

use super::zip::compress_block;
use crate::output::still::metadata::SCENE_KEY;
use crate::raster::{OutOfMemory, Region, Size};
use crate::scene::{ColorSpace, Compression, Output};

/// The attribute that holds the exposure, in stops.
const EXPOSURE_KEY: &str = "exposureStops";
/// The attribute that names the color space, by the Color Interop Forum's convention.
const COLOR_SPACE_KEY: &str = "colorInteropID";
/// How many blocks are in memory at a time, for each thread.
const BLOCKS_PER_THREAD: usize = 2;
/// The greatest magnitude that B44 and DWA are trusted with. They work in half floats, and their error can be a stop, which
/// would round a value near 65,504 to infinity.
const MAX_LOSSY_VALUE: f32 = 16384.0;

/// Fills a slice with one channel's values in a row. Rows count from the top of the file's region.
type RowSource<'a> = Box<dyn Fn(usize, &mut [f32]) + Sync + 'a>;

/// One channel of a file, as a name and a source of its values.
pub struct ExrChannel<'a> {
    pub name: String,
    /// Whether it is stored as 16-bit floats rather than 32-bit ones.
    pub is_half: bool,
    pub fill_row: RowSource<'a>,
}

/// All that goes into one EXR file.
pub struct ExrFile<'a> {
    pub channels: Vec<ExrChannel<'a>>,
    /// The data window: the part of the whole image that the file holds, so that a compositor puts a crop in its place.
    pub region: Region,
    /// The size of the display window, which is the whole image.
    pub frame: Size,
    /// The scene's settings for the compression and the color space, and whether colors are `half` floats.
    pub output: Output,
    /// The exposure in stops. It is `None` for a file of data, which then names no color space either.
    pub exposure: Option<f64>,
    /// The lines of the `comments` attribute.
    pub notes: Vec<String>,
    /// The scene's TOML text, to embed.
    pub scene: &'a str,
}

impl ExrFile<'_> {
    /// Writes the file. Its blocks are compressed in parallel, a batch at a time.
    pub fn write(mut self, writer: impl Write + Seek) -> io::Result<()> {
        // OpenEXR requires its channels in alphabetical order.
        self.channels.sort_by(|a, b| a.name.cmp(&b.name));
        let (header, batch_size) =
            (self.header(), BLOCKS_PER_THREAD * rayon::current_num_threads());
        // Compressing a block makes several copies of it, so check that there is memory for four.
        let batch_pixels = Size {
            height: header.compression.scan_lines_per_block() * batch_size,
            ..self.region.size
        };
        OutOfMemory::probe(batch_pixels, 4 * size_of::<f32>() * self.channels.len())?;
        let checks_compatibility = true;
        let headers = [header].into_iter().collect();
        let written = block::write(writer, headers, checks_compatibility, |meta, writer| {
            for batch in
                Vec::from_iter(block::enumerate_ordered_header_block_indices(&meta.headers))
                    .chunks(batch_size)
            {
                let chunks: format::Result<Vec<_>> = batch
                    .par_iter()
                    .map(|&(_, index)| self.encode_block(&meta.headers, index))
                    .collect();
                batch.iter().zip(chunks?).try_for_each(|(&(chunk_index, _), chunk)| {
                    writer.write_chunk(chunk_index, chunk)
                })?;
            }
            Ok(())
        });
        written.map_err(io::Error::other)
    }

    fn header(&self) -> Header {
        let Self { region, frame, output, .. } = self;
        let descriptions = self.channels.iter().map(|channel| {
            let sample_type = if channel.is_half { SampleType::F16 } else { SampleType::F32 };
            // B44 clips a "perceptually linear" channel at 89, and rounds its shadows to steps of 0.008.
            let is_perceptually_linear = false;
            ChannelDescription::new(&*channel.name, sample_type, is_perceptually_linear)
        });
        let mut header =
            Header::new("".into(), (region.size.width, region.size.height), descriptions.collect())
                .with_encoding(
                    exr_compression(output.compression),
                    BlockDescription::ScanLines,
                    LineOrder::Increasing,
                );
        header.own_attributes =
            LayerAttributes::default().with_position(Vec2(region.left as i32, region.top as i32));
        header.own_attributes.comments =
            Text::new_or_none(self.notes.join("\n")).filter(|_| !self.notes.is_empty());
        header.shared_attributes.display_window =
            IntegerBounds::from_dimensions((frame.width, frame.height));

        let (space, [red, green, blue, white]) = match output.color_space {
            ColorSpace::Rec709 => (
                "lin_rec709_scene",
                [Vec2(0.64, 0.33), Vec2(0.30, 0.60), Vec2(0.15, 0.06), Vec2(0.3127, 0.3290)],
            ),
            ColorSpace::Acescg => (
                "lin_ap1_scene",
                [
                    Vec2(0.713, 0.293),
                    Vec2(0.165, 0.830),
                    Vec2(0.128, 0.044),
                    Vec2(0.32168, 0.33767),
                ],
            ),
        };
        header.shared_attributes.chromaticities = Some(Chromaticities { red, green, blue, white });
        let text = |text: &str| AttributeValue::Text(Text::from_slice_unchecked(text.as_bytes()));
        header.own_attributes.other.insert(SCENE_KEY.into(), text(self.scene));
        if let Some(stops) = self.exposure {
            header.shared_attributes.other = map_in_order([
                (COLOR_SPACE_KEY.into(), text(space)),
                (EXPOSURE_KEY.into(), AttributeValue::F64(stops)),
            ]);
        }
        header
    }

    /// Generates one block, with the channels of each row in turn, and compresses it.
    fn encode_block(&self, headers: &[Header], index: BlockIndex) -> format::Result<Chunk> {
        let (header, Vec2(width, rows)) = (&headers[0], index.pixel_size);
        let (mut data, mut values) =
            (Vec::with_capacity(header.channels.bytes_per_pixel * width * rows), vec![0.0; width]);
        let safe_values = match self.output.compression {
            // B44 keeps the greatest value of each 4 × 4 pixels exactly, and rounds none above it.
            Compression::B44 | Compression::B44a => Some(-MAX_LOSSY_VALUE..=f32::INFINITY),
            Compression::Dwaa | Compression::Dwab => Some(-MAX_LOSSY_VALUE..=MAX_LOSSY_VALUE),
            _ => None,
        };
        let mut could_overflow = false;
        for row in (index.pixel_position.y()..).take(rows) {
            for channel in &self.channels {
                (channel.fill_row)(row, &mut values);
                if let Some(safe) = &safe_values {
                    could_overflow |= values.iter().any(|value| !safe.contains(value));
                }
                if channel.is_half {
                    let max_half = f16::MAX.to_f32();
                    data.extend(values.iter().flat_map(|value| {
                        f16::from_f32(value.clamp(-max_half, max_half)).to_ne_bytes()
                    }));
                } else {
                    data.extend_from_slice(bytemuck::cast_slice(&values));
                }
            }
        }
        let is_little_endian = cfg!(target_endian = "little");
        let compressed_pixels_le = match self.output.compression {
            // In any compression, a block that has its full length is read as uncompressed.
            _ if could_overflow && is_little_endian => data,
            Compression::Zip | Compression::Zips if is_little_endian => {
                compress_block(data, self.output.half)?
            }
            _ => return UncompressedBlock { index, data }.compress_to_chunk(headers),
        };
        let y_coordinate = (self.region.top + index.pixel_position.y()) as i32;
        let block = CompressedScanLineBlock { y_coordinate, compressed_pixels_le };
        Ok(Chunk { layer_index: 0, compressed_block: CompressedBlock::ScanLine(block) })
    }
}

/// Returns a hash map that iterates over two attributes in the given order, by building maps until one does. The `exr`
/// crate writes attributes in the map's order, which is random, and a file's bytes must be reproducible.
fn map_in_order(attributes: [(Text, AttributeValue); 2]) -> HashMap<Text, AttributeValue> {
    loop {
        let map = HashMap::from(attributes.clone());
        if map.keys().next() == Some(&attributes[0].0) {
            return map;
        }
    }
}

fn exr_compression(compression: Compression) -> format::Compression {
    match compression {
        Compression::None => format::Compression::Uncompressed,
        Compression::Rle => format::Compression::RLE,
        Compression::Zips => format::Compression::ZIP1,
        Compression::Zip => format::Compression::ZIP16,
        Compression::Piz => format::Compression::PIZ,
        Compression::Pxr24 => format::Compression::PXR24,
        Compression::B44 => format::Compression::B44,
        Compression::B44a => format::Compression::B44A,
        Compression::Dwaa => format::Compression::DWAA(None),
        Compression::Dwab => format::Compression::DWAB(None),
    }
}

/// Returns the scene text that an EXR file embeds in the attribute `SCENE_KEY`, or `None` if it has none, or is
/// truncated or unreadable.
pub fn embedded_scene(path: &Path) -> Option<String> {
    let attributes = read_first_flat_layer_from_file(path).ok()?.layer_data.attributes;
    let text = attributes.other.get(&Text::from(SCENE_KEY))?.to_text().ok()?;
    String::from_utf8(text.bytes().into()).ok()
}
