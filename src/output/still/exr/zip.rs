//! A block under OpenEXR's ZIP: the differences of its even bytes and then of its odd ones, as a zlib stream.
//!
//! The low bytes of 32-bit floats are noise, and they are mixed with the high ones. So all that deflation can find in them is
//! the stretches where a channel is constant. To look for those alone is many times as fast as a general deflater.

use std::io::{self, Write};

/// Bytes are compared this many at a time.
const WORD_BYTES: usize = 16;
/// A stretch is worth a block of its own from this many words on.
const MIN_RUN_WORDS: usize = 2;

/// A block's data as a file holds it. One that `has_halves`, which have less noise, gets a general deflater.
pub fn compress_block(data: Vec<u8>, has_halves: bool) -> io::Result<Vec<u8>> {
    let pairs = data.as_chunks::<2>().0;
    let mut bytes = Vec::with_capacity(data.len());
    for parity in 0..2 {
        let first = if parity == 0 { 128 } else { pairs[pairs.len() - 1][0] };
        bytes.push(pairs[0][parity].wrapping_sub(first) ^ 128);
        bytes.extend(
            pairs[1..]
                .iter()
                .zip(pairs)
                .map(|(own, last)| own[parity].wrapping_sub(last[parity]) ^ 128),
        );
    }
    let zipped = if has_halves {
        // This is OpenEXR's own effort.
        let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::new(4));
        encoder.write_all(&bytes)?;
        encoder.finish()?
    } else {
        deflate_runs(&bytes)
    };
    Ok(if zipped.len() < data.len() { zipped } else { data })
}

/// A zlib stream (RFC 1950) in which each stretch that repeats a pair of bytes is a copy, and all else is stored.
fn deflate_runs(bytes: &[u8]) -> Vec<u8> {
    let mut stream = DeflateWriter { bytes: Vec::with_capacity(bytes.len() + 64), free_bits: 0 };
    stream.bytes.extend([0x78, 0x01]);
    let [words, earlier] =
        [2, 0].map(|start| bytes.get(start..).unwrap_or_default().as_chunks::<WORD_BYTES>().0);
    let (mut written, mut word) = (0, 0);
    while word < words.len() {
        let count = words[word..]
            .iter()
            .zip(&earlier[word..])
            .take_while(|(own, earlier)| own == earlier)
            .count();
        if count >= MIN_RUN_WORDS {
            stream.stored_blocks(&bytes[written..2 + word * WORD_BYTES]);
            stream.run_block(count);
            written = 2 + (word + count) * WORD_BYTES;
        }
        word += count + 1;
    }
    stream.stored_blocks(&bytes[written..]);
    // The last block has fixed codes, and only its end.
    stream.put_bits(0b011, 3 + 7);
    stream.bytes.extend(simd_adler32::adler32(&bytes).to_be_bytes());
    stream.bytes
}

/// Blocks of RFC 1951.
struct DeflateWriter {
    bytes: Vec<u8>,
    /// How many high bits of the last byte are unused.
    free_bits: u32,
}

impl DeflateWriter {
    /// Appends some bits, the lowest first.
    fn put_bits(&mut self, bits: u32, count: u32) {
        let used = (8 - self.free_bits) % 8;
        let last = if used > 0 { self.bytes.pop() } else { None };
        let all = u32::from(last.unwrap_or(0)) | bits << used;
        self.bytes.extend(&all.to_le_bytes()[..(used + count).div_ceil(8) as usize]);
        self.free_bits = (8 - (used + count) % 8) % 8;
    }

    fn stored_blocks(&mut self, bytes: &[u8]) {
        for some in bytes.chunks(u16::MAX.into()) {
            self.put_bits(0b000, 3);
            self.free_bits = 0;
            self.bytes.extend(
                [some.len() as u16, !(some.len() as u16)].map(u16::to_le_bytes).as_flattened(),
            );
            self.bytes.extend(some);
        }
    }

    /// Repeats the last two bytes for some words. The fixed codes of section 3.2.6 are written with their bits reversed.
    fn run_block(&mut self, words: usize) {
        const TWO_BACK: u32 = 0b10000;
        // The length 256 is the code 284 with 29 more, and 16 is the code 267 with 1 more.
        let (long, short) = ((0b0010_0011 | 29 << 8, 13), (0b110_1000 | 1 << 7, 8));
        self.put_bits(0b010, 3);
        for (length, count) in
            std::iter::repeat_n(long, words / 16).chain(std::iter::repeat_n(short, words % 16))
        {
            self.put_bits(length | TWO_BACK << count, count + 5);
        }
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
