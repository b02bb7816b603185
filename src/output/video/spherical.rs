//! Adds the metadata by which players recognize a 360° video (Google's Spherical Video V2). ffmpeg copies that metadata
//! but cannot create it, so it is inserted into the finished file.
//!
//! An MP4 or QuickTime file is a tree of *boxes*. Each has a big-endian 32-bit size, a four-letter type and a body. A
//! track's *sample entry* is the box that describes its encoding, and a *chunk* is a run of its frames.
//!
//! A [`PanoramaCrop`] places the video's frame, of `size` pixels, at column `left` and row `top` of an equirectangular
//! map of the whole sphere, which has `full_size` pixels.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::Path;

use crate::output::panorama::PanoramaCrop;

/// The rows of the full equirectangular map that a crop covers. Rows past the poles are left out, since the metadata
/// cannot describe them.
pub fn rows_on_sphere(PanoramaCrop { full_size, size, top, .. }: PanoramaCrop) -> Range<usize> {
    let [first, end] =
        [top, top + size.height as isize].map(|row| row.clamp(0, full_size.height as isize));
    first as usize..end as usize
}

/// Rewrites a video with 360° metadata. It must begin with its `ftyp` and `moov` boxes, as `-movflags +faststart`
/// leaves it.
pub fn tag(path: &Path, panorama: PanoramaCrop) -> io::Result<()> {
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
    let added = spherical_boxes(panorama);
    // The length shows that the boxes went into exactly one sample entry.
    let tagged = insert_in_sample_entry(&head, &added)
        .filter(|tagged| tagged.len() == head.len() + added.len());
    let tagged =
        tagged.ok_or_else(|| io::Error::other("ffmpeg's file cannot be tagged as 360°"))?;
    let new_path = path.with_extension("tagged");
    let mut file = File::create(&new_path)?;
    file.write_all(&tagged)?;
    io::copy(&mut original, &mut file)?;
    drop((original, file));
    fs::rename(new_path, path)
}

/// Serializes a box. Its size includes the 8 bytes of its header.
fn mp4_box(kind: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [&(body.len() as u32 + 8).to_be_bytes(), kind, body].concat()
}

/// The `st3d` and `sv3d` boxes, which say that the video is monoscopic, and which part of the sphere it shows.
fn spherical_boxes(panorama: PanoramaCrop) -> Vec<u8> {
    let PanoramaCrop { full_size, size, left, .. } = panorama;
    let rows = rows_on_sphere(panorama);
    // How much is cropped from the top, the bottom, the left and the right. Each is stored as a 0.32 fixed-point
    // fraction.
    let cropped = [
        (rows.start, full_size.height),
        (full_size.height - rows.end, full_size.height),
        (left, full_size.width),
        (full_size.width - left - size.width, full_size.width),
    ];
    let bounds = cropped
        .map(|(part, whole)| ((part as f64 / whole as f64 * 2f64.powi(32)) as u32).to_be_bytes());
    // A "full box" begins with a version and flags, which are all 0 here.
    let full_box = |kind: &[u8; 4], body: &[u8]| mp4_box(kind, &[&[0; 4], body].concat());
    // The projection's header (`prhd`) has a yaw, a pitch and a roll of 0, and `svhd` names the tool.
    let projection = [full_box(b"prhd", &[0; 12]), full_box(b"equi", bounds.as_flattened())];
    let spherical = [full_box(b"svhd", b"kerr-render\0"), mp4_box(b"proj", &projection.concat())];
    [full_box(b"st3d", &[0]), mp4_box(b"sv3d", &spherical.concat())].concat()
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
