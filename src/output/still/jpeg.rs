//! Writes JPEG files that have an sRGB ICC profile and embed the text of their scene file, and reads that back.

use std::io::{self, Write};
use std::path::Path;

use jpeg_encoder::{ColorType, Encoder, EncodingError, SamplingFactor};
use moxcms::{ColorProfile, ProfileText};

use super::metadata::SCENE_KEY;
use crate::output::panorama;
use crate::render::Picture;

/// The JPEG quality, from 1 to 100. It is high, since single stars and dark gradients are what JPEG loses first.
const QUALITY: u8 = 95;
/// The scene's text is stored in APP15 segments, which no common reader interprets.
const SCENE_SEGMENT: u8 = 15;
/// The bytes of the scene's text in each segment. A segment holds just under 64 KiB, including the prefix
/// [`SCENE_KEY`], which marks it as ours.
const SCENE_BYTES_PER_SEGMENT: usize = 65_000;

/// A fixed creation date for the ICC header, 1 January 1998. The real time would make each run's bytes differ.
const PROFILE_DATE: [u8; 12] = [7, 206, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0];
/// The illuminant D50 exactly as ICC.1 section 7.2.16 encodes it. The `moxcms` crate rounds it differently.
const PROFILE_ILLUMINANT: [u8; 12] = [0, 0, 0xf6, 0xd6, 0, 1, 0, 0, 0, 0, 0xd3, 0x2d];

/// Encodes a picture as 8-bit sRGB, and embeds the TOML text `scene` and any XMP (panorama metadata and credits).
pub fn write(picture: &Picture, scene: &str, file: impl Write) -> io::Result<()> {
    let is_16_bit = false;
    encode(picture, scene, &picture.to_srgb(is_16_bit)?, &srgb_icc_profile()?, file)
        .map_err(io::Error::other)
}

fn srgb_icc_profile() -> io::Result<Vec<u8>> {
    // `moxcms` does not pad its tags to four bytes, so each text must have an even number of two-byte characters.
    let text = |text: &str| Some(ProfileText::PlainString(text.into()));
    let mut profile = ColorProfile::new_srgb();
    (profile.description, profile.copyright) = (text("sRGB"), text("No copyright"));
    let mut bytes = profile.encode().map_err(io::Error::other)?;
    // Overwrite two fields of the ICC header.
    bytes[24..36].copy_from_slice(&PROFILE_DATE);
    bytes[68..80].copy_from_slice(&PROFILE_ILLUMINANT);
    Ok(bytes)
}

fn encode(
    picture: &Picture,
    scene: &str,
    srgb: &[u8],
    profile: &[u8],
    file: impl Write,
) -> Result<(), EncodingError> {
    let mut encoder = Encoder::new(file, QUALITY);
    // No chroma subsampling, since a star's color is one pixel wide.
    encoder.set_sampling_factor(SamplingFactor::R_4_4_4);
    // XMP goes in an APP1 segment.
    if let Some(xmp) = panorama::xmp_packet(picture) {
        encoder.add_app_segment(1, format!("http://ns.adobe.com/xap/1.0/\0{xmp}").into())?;
    }
    encoder.add_icc_profile(profile)?;
    for part in scene.as_bytes().chunks(SCENE_BYTES_PER_SEGMENT) {
        encoder.add_app_segment(SCENE_SEGMENT, [SCENE_KEY.as_bytes(), part].concat())?;
    }
    let size = picture.region.size;
    encoder.encode(srgb, size.width as u16, size.height as u16, ColorType::Rgb)
}

/// Returns the scene text that a JPEG file embeds, which is empty if it has none. Returns `None` if the file is
/// truncated or unreadable.
pub fn embedded_scene(path: &Path) -> Option<String> {
    let bytes = std::fs::read(path).ok()?;
    // A complete file lies between the markers for the start and the end of the image.
    let mut rest = bytes.strip_prefix(b"\xff\xd8")?.strip_suffix(b"\xff\xd9")?;
    let mut scene = Vec::new();
    // Each application segment has a marker (APP0 to APP15), a length that counts itself, and a payload.
    while let &[0xff, 0xe0..=0xef, high, low, ..] = rest {
        let (segment, after) =
            rest.split_at_checked(2 + usize::from(u16::from_be_bytes([high, low])))?;
        scene.extend(segment.get(4..)?.strip_prefix(SCENE_KEY.as_bytes()).unwrap_or_default());
        rest = after;
    }
    String::from_utf8(scene).ok()
}
