//! The metadata by which players recognize a 360° video: the MP4 boxes of Google's Spherical Video V2.
//!
//! A [`PanoramaCrop`] places the video's frame, of `size` pixels, at column `left` and row `top` of an equirectangular
//! map of the whole sphere, which has `full_size` pixels.

use std::ops::Range;

use super::boxes::mp4_box;
use crate::output::panorama::PanoramaCrop;

/// The rows of the full equirectangular map that a crop covers. Rows past the poles are left out, since the metadata
/// cannot describe them.
pub fn rows_on_sphere(PanoramaCrop { full_size, size, top, .. }: PanoramaCrop) -> Range<usize> {
    let [first, end] =
        [top, top + size.height as isize].map(|row| row.clamp(0, full_size.height as isize));
    first as usize..end as usize
}

/// The `st3d` and `sv3d` boxes, which say that the video is monoscopic, and which part of the sphere it shows.
pub fn boxes(panorama: PanoramaCrop) -> Vec<u8> {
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
