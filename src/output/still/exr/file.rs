//! The header and the blocks of an OpenEXR file. Each block is made when it is needed, so no channel is ever copied whole.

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

/// The attributes that hold the exposure in stops, and the name of the color space (as the Color Interop Forum has it).
const EXPOSURE_KEY: &str = "exposureStops";
const COLOR_SPACE_KEY: &str = "colorInteropID";
/// The blocks that each thread has under way.
const BLOCKS_PER_THREAD: usize = 2;

/// Gives the values of a row.
type RowSource<'a> = Box<dyn Fn(usize, &mut [f32]) + Sync + 'a>;

pub struct ExrChannel<'a> {
    pub name: String,
    pub is_half: bool,
    pub fill_row: RowSource<'a>,
}

/// It holds a `region` of a frame, so that a compositor puts a crop in its place.
pub struct ExrFile<'a> {
    pub channels: Vec<ExrChannel<'a>>,
    pub region: Region,
    pub frame: Size,
    pub output: Output,
    pub exposure: Option<f64>,
    pub notes: Vec<String>,
    pub scene: &'a str,
}

impl ExrFile<'_> {
    pub fn write(mut self, writer: impl Write + Seek) -> io::Result<()> {
        self.channels.sort_by(|a, b| a.name.cmp(&b.name));
        let (header, at_once) = (self.header(), BLOCKS_PER_THREAD * rayon::current_num_threads());
        // A block is compressed by way of several copies.
        let rows = Size {
            height: header.compression.scan_lines_per_block() * at_once,
            ..self.region.size
        };
        OutOfMemory::probe(rows, 4 * size_of::<f32>() * self.channels.len())?;
        let written = block::write(writer, [header].into_iter().collect(), true, |meta, writer| {
            for some in Vec::from_iter(block::enumerate_ordered_header_block_indices(&meta.headers))
                .chunks(at_once)
            {
                let chunks: format::Result<Vec<_>> = some
                    .par_iter()
                    .map(|&(_, index)| self.encode_block(&meta.headers, index))
                    .collect();
                some.iter()
                    .zip(chunks?)
                    .try_for_each(|(&(place, _), chunk)| writer.write_chunk(place, chunk))?;
            }
            Ok(())
        });
        written.map_err(io::Error::other)
    }

    fn header(&self) -> Header {
        let Self { region, frame, output, .. } = self;
        let described = self.channels.iter().map(|channel| {
            ChannelDescription::named(
                &*channel.name,
                if channel.is_half { SampleType::F16 } else { SampleType::F32 },
            )
        });
        let mut header =
            Header::new("".into(), (region.size.width, region.size.height), described.collect())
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

    fn encode_block(&self, headers: &[Header], index: BlockIndex) -> format::Result<Chunk> {
        let (header, Vec2(width, rows)) = (&headers[0], index.pixel_size);
        let (mut data, mut values) =
            (Vec::with_capacity(header.channels.bytes_per_pixel * width * rows), vec![0.0; width]);
        for row in (index.pixel_position.y()..).take(rows) {
            for channel in &self.channels {
                (channel.fill_row)(row, &mut values);
                if channel.is_half {
                    let most = f16::MAX.to_f32();
                    data.extend(
                        values.iter().flat_map(|value| {
                            f16::from_f32(value.clamp(-most, most)).to_ne_bytes()
                        }),
                    );
                } else {
                    data.extend_from_slice(bytemuck::cast_slice(&values));
                }
            }
        }
        if !matches!(self.output.compression, Compression::Zip | Compression::Zips)
            || cfg!(target_endian = "big")
        {
            return UncompressedBlock { index, data }.compress_to_chunk(headers);
        }
        let y_coordinate = (self.region.top + index.pixel_position.y()) as i32;
        let block = CompressedScanLineBlock {
            y_coordinate,
            compressed_pixels_le: compress_block(data, self.output.half)?,
        };
        Ok(Chunk { layer_index: 0, compressed_block: CompressedBlock::ScanLine(block) })
    }
}

/// The crate writes attributes in the order of a hash map, which is random. This makes maps until one has them as given.
fn map_in_order(attributes: [(Text, AttributeValue); 2]) -> HashMap<Text, AttributeValue> {
    loop {
        let map = HashMap::from(attributes.clone());
        if map.keys().next() == Some(&attributes[0].0) {
            return map;
        }
    }
}

fn exr_compression(named: Compression) -> format::Compression {
    match named {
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

/// The scene that a file holds, if the whole file can be read.
pub fn embedded_scene(path: &Path) -> Option<String> {
    let attributes = read_first_flat_layer_from_file(path).ok()?.layer_data.attributes;
    let text = attributes.other.get(&Text::from(SCENE_KEY))?.to_text().ok()?;
    String::from_utf8(text.bytes().into()).ok()
}
