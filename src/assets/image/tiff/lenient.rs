//! Decompresses the strips or tiles of a TIFF file that libtiff reads, and that `tiff-reader` takes for damaged.
//!
//! Such a file has the LZW of libtiff's early versions, or no code to end its LZW, or a last strip that is padded with
//! more rows or bytes, or lengths that are missing or run past the end of the file. A *block* is a strip or a tile.

use tiff_reader::constants::{
    Compression, TAG_COMPRESSION, TAG_FILL_ORDER, TAG_STRIP_BYTE_COUNTS, TAG_STRIP_OFFSETS,
    TAG_TILE_BYTE_COUNTS, TAG_TILE_OFFSETS,
};
use tiff_reader::{TiffFile, filters};
use weezl::decode::Decoder;
use weezl::{BitOrder, LzwStatus};

use super::directory::EditableTiff;
use crate::assets::image::error::{Error, checked_size, damaged};
use crate::raster::OutOfMemory;

/// The values of the tags for one plane to each channel, and for bytes whose bits are in reverse order.
const PLANAR: u16 = 2;
const REVERSED_BITS: u16 = 2;
/// A block may have this many bytes more than twice what its pixels need, before it counts as damaged.
const MAX_PADDING: usize = 4096;

/// Whether [`decompress`] knows the compression of a file's image.
pub fn can_decompress(file: &TiffFile) -> bool {
    use Compression::{Deflate, DeflateOld, Lzw, None, PackBits, Zstd};
    let compression =
        file.ifd(0).ok().and_then(|image| Compression::from_code(image.compression()));
    matches!(compression, Some(None | Lzw | PackBits | Deflate | DeflateOld | Zstd))
}

/// A copy of a file whose blocks are not compressed. `tiff-reader` ignores the padding of such blocks, and still
/// refuses one that is too short.
pub fn decompress(file: &TiffFile) -> Result<TiffFile, Error> {
    let (image, bytes) = (file.ifd(0)?, file.raw_bytes().unwrap_or_default());
    let layout = image.raster_layout()?;
    let (tags, offsets, lengths) = if image.is_tiled() {
        ([TAG_TILE_OFFSETS, TAG_TILE_BYTE_COUNTS], image.tile_offsets(), image.tile_byte_counts())
    } else {
        let tags = [TAG_STRIP_OFFSETS, TAG_STRIP_BYTE_COUNTS];
        (tags, image.strip_offsets(), image.strip_byte_counts())
    };
    let block = checked_size(
        image.tile_width().unwrap_or(image.width()) as usize,
        image.tile_height().unwrap_or(image.rows_per_strip().min(image.height())) as usize,
    )?;
    let planes = if layout.planar_configuration == PLANAR { layout.samples_per_pixel } else { 1 };
    let count = planes * layout.width.div_ceil(block.width) * layout.height.div_ceil(block.height);
    let pixel_bytes = layout.samples_per_pixel / planes * layout.bytes_per_sample;
    OutOfMemory::probe(block, 4 * pixel_bytes)?;
    let limit = 2 * block.area() * pixel_bytes + MAX_PADDING;

    let mut copy = EditableTiff::copy_of(file)?;
    let (mut new_offsets, mut new_lengths) = (Vec::new(), Vec::new());
    for (index, offset) in offsets.into_iter().flatten().take(count).enumerate() {
        let rest = bytes.get(offset as usize..).unwrap_or_default();
        let length = lengths.as_ref().and_then(|lengths| lengths.get(index));
        let length = length.map_or(usize::MAX, |&length| length as usize).min(2 * limit);
        let mut stored = rest.get(..length).unwrap_or(rest).to_vec();
        if image.fill_order() == REVERSED_BITS {
            stored.iter_mut().for_each(|byte| *byte = byte.reverse_bits());
        }
        let samples = match Compression::from_code(image.compression()) {
            Some(Compression::None) => stored,
            Some(Compression::Lzw) => lzw(&stored, limit),
            Some(Compression::PackBits) => pack_bits(&stored, limit),
            _ => filters::decompress(image.compression(), &stored, index, None, limit)?,
        };
        // `tiff-reader` would take an empty block for a black one.
        if samples.is_empty() {
            return Err(damaged(format!("strip or tile {index} is missing")));
        }
        new_offsets.push(copy.append(&samples)?);
        new_lengths.push(samples.len());
    }
    copy.set(tags[0], &new_offsets)?;
    copy.set(tags[1], &new_lengths)?;
    copy.remove(TAG_COMPRESSION);
    copy.remove(TAG_FILL_ORDER);
    copy.open()
}

/// Decodes up to `limit` bytes of LZW. A stream begins with the code 256, which shows the order of its bits: the old
/// style has the least significant first, and widens its codes one code later.
fn lzw(codes: &[u8], limit: usize) -> Vec<u8> {
    let mut decoder = match codes {
        [0, second, ..] if second & 1 == 1 => Decoder::new(BitOrder::Lsb, 8),
        _ => Decoder::with_tiff_size_switch(BitOrder::Msb, 8),
    };
    let (mut bytes, mut read, mut written) = (vec![0; limit], 0, 0);
    loop {
        let step = decoder.decode_bytes(&codes[read..], &mut bytes[written..]);
        (read, written) = (read + step.consumed_in, written + step.consumed_out);
        // Whatever ends the stream, a block that is then too short is refused later.
        if !matches!(step.status, Ok(LzwStatus::Ok)) || step.consumed_in + step.consumed_out == 0 {
            bytes.truncate(written);
            return bytes;
        }
    }
}

/// Decodes about `limit` bytes of PackBits at most (TIFF 6.0, section 9), and drops a last run that is incomplete.
fn pack_bits(mut runs: &[u8], limit: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while let [header, rest @ ..] = runs
        && bytes.len() < limit
    {
        let (length, repeats) = match usize::from(*header) {
            literal @ ..128 => (literal + 1, 1),
            128 => (0, 0),
            repeated => (1, 257 - repeated),
        };
        let Some((run, rest)) = rest.split_at_checked(length) else { break };
        bytes.extend(run.iter().cycle().take(length * repeats));
        runs = rest;
    }
    bytes
}
