//! The boxes by which players know a 360° video (Google's Spherical Video V2). ffmpeg passes them on,
//! but cannot be told to make them, so they are put into its finished file.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::Path;

use crate::output::panorama::PanoramaCrop;

/// The rows of the sphere's map that a panorama has. A video cannot say that it has any past the poles.
pub fn rows_on_sphere(PanoramaCrop { full_size, size, top, .. }: PanoramaCrop) -> Range<usize> {
    let [first, end] =
        [top, top + size.height as isize].map(|row| row.clamp(0, full_size.height as isize));
    first as usize..end as usize
}

/// Tags an MP4 that begins with its `ftyp` and `moov` boxes, as one with a fast start does.
pub fn tag(path: &Path, panorama: PanoramaCrop) -> io::Result<()> {
    let mut plain = File::open(path)?;
    let mut head = Vec::new();
    for _ in ["ftyp", "moov"] {
        let mut size = [0; 4];
        plain.read_exact(&mut size)?;
        head.extend(size);
        (&plain)
            .take(u64::from(u32::from_be_bytes(size)).saturating_sub(4))
            .read_to_end(&mut head)?;
    }
    let added = spherical_boxes(panorama);
    let tagged = insert_in_sample_entry(&head, &added)
        .filter(|tagged| tagged.len() == head.len() + added.len());
    let tagged =
        tagged.ok_or_else(|| io::Error::other("ffmpeg's file cannot be tagged as 360°"))?;
    let other = path.with_extension("tagged");
    let mut file = File::create(&other)?;
    file.write_all(&tagged)?;
    io::copy(&mut plain, &mut file)?;
    drop((plain, file));
    fs::rename(other, path)
}

fn mp4_box(kind: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [&(body.len() as u32 + 8).to_be_bytes(), kind, body].concat()
}

/// The boxes that say that it is for one eye, and which part of the sphere it shows.
fn spherical_boxes(panorama: PanoramaCrop) -> Vec<u8> {
    let PanoramaCrop { full_size, size, left, .. } = panorama;
    let rows = rows_on_sphere(panorama);
    let cropped = [
        (rows.start, full_size.height),
        (full_size.height - rows.end, full_size.height),
        (left, full_size.width),
        (full_size.width - left - size.width, full_size.width),
    ];
    let bounds = cropped
        .map(|(part, whole)| ((part as f64 / whole as f64 * 2f64.powi(32)) as u32).to_be_bytes());
    // Each of these begins with a version and flags of 0.
    let versioned = |kind: &[u8; 4], body: &[u8]| mp4_box(kind, &[&[0; 4], body].concat());
    let projection = [versioned(b"prhd", &[0; 12]), versioned(b"equi", bounds.as_flattened())];
    let spherical = [versioned(b"svhd", b"kerr-render\0"), mp4_box(b"proj", &projection.concat())];
    [versioned(b"st3d", &[0]), mp4_box(b"sv3d", &spherical.concat())].concat()
}

/// A run of boxes with some more in the video's sample entry, which move the frames that much further on.
fn insert_in_sample_entry(mut boxes: &[u8], added: &[u8]) -> Option<Vec<u8>> {
    let mut result = Vec::new();
    while let Some((size, rest)) = boxes.split_first_chunk() {
        let (kind, rest) = rest.split_first_chunk()?;
        let (body, rest) =
            rest.split_at_checked((u32::from_be_bytes(*size) as usize).checked_sub(8)?)?;
        // A table begins with its version and its count.
        let table = body.split_at_checked(8);
        let body = match kind {
            b"moov" | b"trak" | b"mdia" | b"minf" | b"stbl" => insert_in_sample_entry(body, added)?,
            b"stsd" => [table?.0, &insert_in_sample_entry(table?.1, added)?].concat(),
            b"avc1" | b"hvc1" | b"apco" | b"apcn" | b"apch" | b"ap4h" => [body, added].concat(),
            b"stco" => [table?.0, &shift_offsets::<4>(table?.1, added.len())].concat(),
            b"co64" => [table?.0, &shift_offsets::<8>(table?.1, added.len())].concat(),
            _ => body.into(),
        };
        result.extend(mp4_box(kind, &body));
        boxes = rest;
    }
    Some(result)
}

/// Big-endian offsets of `N` bytes, each with a distance added.
fn shift_offsets<const N: usize>(offsets: &[u8], distance: usize) -> Vec<u8> {
    let moved = offsets.chunks_exact(N).map(|offset| {
        offset.iter().fold(0u64, |sum, &byte| sum << 8 | u64::from(byte)) + distance as u64
    });
    moved.flat_map(|offset| offset.to_be_bytes().into_iter().skip(8 - N)).collect()
}
