//! JPEG files, with an sRGB profile and holding their scene.

use std::io::{self, Write};
use std::path::Path;

use jpeg_encoder::{ColorType, Encoder, EncodingError, SamplingFactor};
use moxcms::{ColorProfile, ProfileText};

use super::metadata::SCENE_KEY;
use crate::output::panorama;
use crate::render::Picture;

/// From 1 to 100. It is high, since single stars and dark gradients are what JPEG loses first.
const QUALITY: u8 = 95;
/// The scene is in application segments with this number, which no common reader gives a meaning.
const SCENE_SEGMENT: u8 = 15;
/// The bytes of it in each. A segment holds just under 64 KiB, and begins with [`SCENE_KEY`].
const SCENE_BYTES_PER_SEGMENT: usize = 65_000;

/// An ICC header holds the time of its encoding, which would make every run's bytes differ. This is 1 January 1998.
const PROFILE_DATE: [u8; 12] = [7, 206, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0];
/// D50 to the last bit, as ICC.1 section 7.2.16 has it. The crate rounds it otherwise.
const PROFILE_ILLUMINANT: [u8; 12] = [0, 0, 0xf6, 0xd6, 0, 1, 0, 0, 0, 0, 0xd3, 0x2d];

pub fn write(picture: &Picture, scene: &str, file: impl Write) -> io::Result<()> {
    encode(picture, scene, &picture.to_srgb(false)?, &srgb_icc_profile()?, file)
        .map_err(io::Error::other)
}

fn srgb_icc_profile() -> io::Result<Vec<u8>> {
    // The crate does not pad its tags, so each text has an even number of two-byte characters.
    let text = |text: &str| Some(ProfileText::PlainString(text.into()));
    let mut profile = ColorProfile::new_srgb();
    (profile.description, profile.copyright) = (text("sRGB"), text("No copyright"));
    let mut bytes = profile.encode().map_err(io::Error::other)?;
    bytes[24..36].copy_from_slice(&PROFILE_DATE);
    bytes[68..80].copy_from_slice(&PROFILE_ILLUMINANT);
    Ok(bytes)
}

fn encode(
    picture: &Picture,
    scene: &str,
    codes: &[u8],
    profile: &[u8],
    file: impl Write,
) -> Result<(), EncodingError> {
    let mut encoder = Encoder::new(file, QUALITY);
    // A star's color is one pixel wide.
    encoder.set_sampling_factor(SamplingFactor::R_4_4_4);
    if let Some(xmp) = panorama::xmp_packet(picture) {
        encoder.add_app_segment(1, format!("http://ns.adobe.com/xap/1.0/\0{xmp}").into())?;
    }
    encoder.add_icc_profile(profile)?;
    for part in scene.as_bytes().chunks(SCENE_BYTES_PER_SEGMENT) {
        encoder.add_app_segment(SCENE_SEGMENT, [SCENE_KEY.as_bytes(), part].concat())?;
    }
    let size = picture.region.size;
    encoder.encode(codes, size.width as u16, size.height as u16, ColorType::Rgb)
}

/// The scene that a file holds, if the file has its end.
pub fn embedded_scene(path: &Path) -> Option<String> {
    let bytes = std::fs::read(path).ok()?;
    let mut rest = bytes.strip_prefix(b"\xff\xd8")?.strip_suffix(b"\xff\xd9")?;
    let mut scene = Vec::new();
    while let &[0xff, 0xe0..=0xef, high, low, ..] = rest {
        let (segment, after) =
            rest.split_at_checked(2 + usize::from(u16::from_be_bytes([high, low])))?;
        scene.extend(segment.get(4..)?.strip_prefix(SCENE_KEY.as_bytes()).unwrap_or_default());
        rest = after;
    }
    String::from_utf8(scene).ok()
}
