//! Adds metadata to a finished MP4 or QuickTime video, where ffmpeg can copy it but cannot create it.
//!
//! Such a file is a tree of *boxes*. Each has a big-endian 32-bit size, a four-letter type and a body. A track's
//! *sample entry* is the box that describes its encoding, and a *chunk* is a run of its frames.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

/// Rewrites a video with the boxes `added` in its sample entry. It must begin with its `ftyp` and `moov` boxes, as
/// `-movflags +faststart` leaves it.
pub fn add_to_video(path: &Path, added: &[u8]) -> io::Result<()> {
    let mut original = File::open(path)?;
    let mut head = Vec::new();
    for _ in ["ftyp", "moov"] {
        let mut size = [0; 4];
        original.read_exact(&mut size)?;
        head.extend(size);
        (&original)
            .take(u64::from(u32::from_be_bytes(size)).saturating_sub(4))
            .read_to_end(&mut head)?;
    }
    // The length shows that the boxes went into exactly one sample entry.
    let tagged = insert_in_sample_entry(&head, added)
        .filter(|tagged| tagged.len() == head.len() + added.len());
    let tagged =
        tagged.ok_or_else(|| io::Error::other("ffmpeg's file cannot be given its metadata"))?;
    let new_path = path.with_extension("tagged");
    let mut file = File::create(&new_path)?;
    file.write_all(&tagged)?;
    io::copy(&mut original, &mut file)?;
    drop((original, file));
    fs::rename(new_path, path)
}

/// Serializes a box. Its size includes the 8 bytes of its header.
pub fn mp4_box(kind: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [&(body.len() as u32 + 8).to_be_bytes(), kind, body].concat()
}

/// Copies a sequence of boxes, and appends `added` to the video's sample entry within them. That moves the frames
/// further into the file, so the tables of chunk offsets are corrected too. Returns `None` if a box is malformed.
fn insert_in_sample_entry(mut boxes: &[u8], added: &[u8]) -> Option<Vec<u8>> {
    let mut result = Vec::new();
    while let Some((size, rest)) = boxes.split_first_chunk() {
        let (kind, rest) = rest.split_first_chunk()?;
        let (body, rest) =
            rest.split_at_checked((u32::from_be_bytes(*size) as usize).checked_sub(8)?)?;
        // A box that holds a table begins with 8 bytes: its version and flags, and its number of entries.
        let table = body.split_at_checked(8);
        let body = match kind {
            // The containers on the way to the sample table.
            b"moov" | b"trak" | b"mdia" | b"minf" | b"stbl" => insert_in_sample_entry(body, added)?,
            b"stsd" => [table?.0, &insert_in_sample_entry(table?.1, added)?].concat(),
            // The sample entries of H.264, HEVC and the ProRes profiles.
            b"avc1" | b"hvc1" | b"apco" | b"apcn" | b"apch" | b"ap4h" => [body, added].concat(),
            // The tables of chunk offsets, in 32 and in 64 bits.
            b"stco" => [table?.0, &shift_offsets::<4>(table?.1, added.len())].concat(),
            b"co64" => [table?.0, &shift_offsets::<8>(table?.1, added.len())].concat(),
            _ => body.into(),
        };
        result.extend(mp4_box(kind, &body));
        boxes = rest;
    }
    Some(result)
}

/// Adds `distance` to each entry in a table of big-endian offsets of `N` bytes.
fn shift_offsets<const N: usize>(offsets: &[u8], distance: usize) -> Vec<u8> {
    let moved = offsets.chunks_exact(N).map(|offset| {
        offset.iter().fold(0u64, |sum, &byte| sum << 8 | u64::from(byte)) + distance as u64
    });
    moved.flat_map(|offset| offset.to_be_bytes().into_iter().skip(8 - N)).collect()
}
