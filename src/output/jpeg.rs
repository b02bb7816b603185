//! JPEG files, with an sRGB profile.

use std::io::{self, Write};

use jpeg_encoder::{ColorType, Encoder, EncodingError, SamplingFactor};

use super::panorama;
use crate::render::Picture;

const QUALITY: u8 = 95;
/// An ICC header holds the time of its encoding, which would make every run's bytes differ.
const PROFILE_DATE: [u8; 12] = [7, 206, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0];

pub fn write(picture: &Picture, file: impl Write) -> io::Result<()> {
    let mut profile = moxcms::ColorProfile::new_srgb().encode().map_err(io::Error::other)?;
    profile[24..36].copy_from_slice(&PROFILE_DATE);
    encode(picture, &picture.to_srgb(false)?, &profile, file).map_err(io::Error::other)
}

fn encode(
    picture: &Picture,
    codes: &[u8],
    profile: &[u8],
    file: impl Write,
) -> Result<(), EncodingError> {
    let mut encoder = Encoder::new(file, QUALITY);
    // A star's color is one pixel wide.
    encoder.set_sampling_factor(SamplingFactor::R_4_4_4);
    if let Some(xmp) = panorama::xmp(picture) {
        encoder.add_app_segment(1, format!("http://ns.adobe.com/xap/1.0/\0{xmp}").into())?;
    }
    encoder.add_icc_profile(profile)?;
    let size = picture.light.size();
    encoder.encode(codes, size.width as u16, size.height as u16, ColorType::Rgb)
}
