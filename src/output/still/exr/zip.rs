//! A fast encoder for OpenEXR's ZIP compression, whose output any reader can decode.
//!
//! ZIP takes an EXR block, which is a few rows of pixels. It reorders the bytes (the even ones, then the odd ones),
//! replaces each by its difference from the one before, and compresses the result as a zlib stream.
//!
//! The low bytes of 32-bit floats are noise, and that reordering leaves them interleaved with the high ones. So all
//! that DEFLATE can find is the runs where a channel is constant, which become a repeated pair of bytes. To encode only
//! those runs is many times as fast as a general compressor.

use std::io::{self, Write};

/// The size of a *word*, the unit in which runs are found.
const WORD_BYTES: usize = 16;
/// The shortest run that is worth a DEFLATE block of its own, in words.
const MIN_RUN_WORDS: usize = 2;

/// Compresses one block's little-endian pixel data, or returns it unchanged if that is no larger, as OpenEXR requires.
/// Half floats are less noisy, so they get a general compressor.
pub fn compress_block(data: Vec<u8>, has_half_floats: bool) -> io::Result<Vec<u8>> {
    let pairs = data.as_chunks::<2>().0;
    let mut bytes = Vec::with_capacity(data.len());
    // Reorder the bytes, and store each difference plus 128 (`^ 128`). The very first byte is stored as it is.
    for parity in 0..2 {
        let predecessor = if parity == 0 { 128 } else { pairs[pairs.len() - 1][0] };
        bytes.push(pairs[0][parity].wrapping_sub(predecessor) ^ 128);
        bytes.extend(
            pairs[1..]
                .iter()
                .zip(pairs)
                .map(|(pair, previous)| pair[parity].wrapping_sub(previous[parity]) ^ 128),
        );
    }
    let zipped = if has_half_floats {
        // Level 4 is OpenEXR's own default.
        let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::new(4));
        encoder.write_all(&bytes)?;
        encoder.finish()?
    } else {
        deflate_runs(&bytes)
    };
    Ok(if zipped.len() < data.len() { zipped } else { data })
}

/// Encodes a zlib stream (RFC 1950) in which each run of a repeated pair of bytes is a back-reference, and all other
/// bytes are stored uncompressed.
fn deflate_runs(bytes: &[u8]) -> Vec<u8> {
    let mut stream = DeflateWriter { bytes: Vec::with_capacity(bytes.len() + 64), free_bits: 0 };
    // The zlib header: DEFLATE with a 32 KiB window, at the fastest level.
    stream.bytes.extend([0x78, 0x01]);
    // A word is part of a run if it equals the bytes that start two before it.
    let [words, earlier] =
        [2, 0].map(|start| bytes.get(start..).unwrap_or_default().as_chunks::<WORD_BYTES>().0);
    let (mut written, mut word) = (0, 0);
    while word < words.len() {
        let count = words[word..]
            .iter()
            .zip(&earlier[word..])
            .take_while(|(current, earlier)| current == earlier)
            .count();
        if count >= MIN_RUN_WORDS {
            stream.stored_blocks(&bytes[written..2 + word * WORD_BYTES]);
            stream.run_block(count);
            written = 2 + (word + count) * WORD_BYTES;
        }
        word += count + 1;
    }
    stream.stored_blocks(&bytes[written..]);
    // An empty final block: 3 bits of header (final, fixed codes), and the 7-bit code for the end of a block.
    stream.put_bits(0b011, 3 + 7);
    stream.bytes.extend(simd_adler32::adler32(&bytes).to_be_bytes());
    stream.bytes
}

/// Writes the blocks of a DEFLATE stream (RFC 1951).
struct DeflateWriter {
    bytes: Vec<u8>,
    /// How many high bits of the last byte are unused.
    free_bits: u32,
}

impl DeflateWriter {
    /// Appends the low `count` bits of `bits`, least significant first.
    fn put_bits(&mut self, bits: u32, count: u32) {
        let used = (8 - self.free_bits) % 8;
        let last = if used > 0 { self.bytes.pop() } else { None };
        let all = u32::from(last.unwrap_or(0)) | bits << used;
        self.bytes.extend(&all.to_le_bytes()[..(used + count).div_ceil(8) as usize]);
        self.free_bits = (8 - (used + count) % 8) % 8;
    }

    /// Appends bytes uncompressed. Each block has 3 bits of header, padding to a byte, its length and that length's
    /// complement.
    fn stored_blocks(&mut self, bytes: &[u8]) {
        for block in bytes.chunks(u16::MAX.into()) {
            self.put_bits(0b000, 3);
            self.free_bits = 0;
            self.bytes.extend(
                [block.len() as u16, !(block.len() as u16)].map(u16::to_le_bytes).as_flattened(),
            );
            self.bytes.extend(block);
        }
    }

    /// Appends a block that repeats the last two bytes for the length of `words` words. It uses the fixed Huffman codes
    /// of section 3.2.6, whose bits are reversed here since they are sent most significant first.
    fn run_block(&mut self, words: usize) {
        /// The 5-bit code for a distance of 2.
        const TWO_BACK: u32 = 0b10000;
        // Each is (bits, bit count). A length of 256 is code 284 with 29 in its extra bits, and 16 is code 267 with 1.
        let (sixteen_words, one_word) = ((0b0010_0011 | 29 << 8, 13), (0b110_1000 | 1 << 7, 8));
        // The block's header: not final, fixed codes.
        self.put_bits(0b010, 3);
        for (length, count) in std::iter::repeat_n(sixteen_words, words / 16)
            .chain(std::iter::repeat_n(one_word, words % 16))
        {
            self.put_bits(length | TWO_BACK << count, count + 5);
        }
        // The code for the end of the block.
        self.put_bits(0, 7);
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;
    use crate::kernel::random::SplitMix64;

    #[test]
    fn zlib_reads_back_any_mixture_of_noise_and_repeats() {
        let mut random = SplitMix64(1);
        for stretches in 0..60 {
            let (mut bytes, mut noise) = (Vec::new(), 0);
            for _ in 0..stretches {
                let [length, repeats] =
                    [(); 2].map(|()| (random.bits() % (1 << (random.bits() % 18))) as usize);
                bytes.extend((0..length).map(|_| random.bits() as u8));
                bytes.extend((random.bits() as u16).to_le_bytes().repeat(repeats));
                noise += length;
            }
            let (stream, mut read) = (deflate_runs(&bytes), Vec::new());
            flate2::read::ZlibDecoder::new(&stream[..]).read_to_end(&mut read).unwrap();
            assert!(
                read == bytes && stream.len() < noise + bytes.len() / 100 + 100 * stretches + 20
            );
        }
    }
}
