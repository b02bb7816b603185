//! PNG files.

use std::io::{BufRead, Seek};

use moxcms::{CicpProfile, ColorProfile, MatrixCoefficients, curve_from_gamma};
use png::{BitDepth, ColorType, Decoder, Info, Limits, Transformations};

use super::color::{Colors, with_primaries};
use super::samples::{Alpha, Layout, Samples, orientation};
use super::{Error, checked_size, damaged, unsupported};
use crate::raster::OutOfMemory;
use crate::shade::texture::Texels;

/// The transfer functions of HDR television, in ITU-T H.273.
const PQ: u8 = 16;
const HLG: u8 = 18;

pub fn decode(source: impl BufRead + Seek) -> Result<Texels, Error> {
    // The limit is on all but the pixels.
    let mut decoder = Decoder::new_with_limits(source, Limits { bytes: 256 << 20 });
    decoder.set_transformations(Transformations::EXPAND);
    let (width, height) = decoder.read_header_info().map_err(damaged)?.size();
    let size = checked_size(width as usize, height as usize)?;
    let mut reader = decoder.read_info().map_err(damaged)?;
    let (kind, depth) = reader.output_color_type();
    let (colors, alpha) = match kind {
        ColorType::Grayscale => (Colors::Gray, Alpha::None),
        ColorType::GrayscaleAlpha => (Colors::Gray, Alpha::Straight),
        ColorType::Rgb | ColorType::Indexed => (Colors::Rgb, Alpha::None),
        ColorType::Rgba => (Colors::Rgb, Alpha::Straight),
    };
    let profile = profile(reader.info())?;

    let samples = if depth == BitDepth::Sixteen {
        let mut words: Vec<u16> = OutOfMemory::zeroed(size, kind.samples())?;
        reader.next_frame(bytemuck::cast_slice_mut(&mut words)).map_err(damaged)?;
        words.iter_mut().for_each(|word| *word = u16::from_be(*word));
        Samples::Words(words)
    } else {
        let mut bytes = OutOfMemory::zeroed(size, kind.samples())?;
        reader.next_frame(&mut bytes).map_err(damaged)?;
        Samples::Bytes(bytes)
    };
    let orientation = orientation(reader.info().exif_metadata.as_deref());
    Layout { size, colors, alpha, profile, orientation }.texels(samples)
}

/// The colors of a file that is not sRGB, from its chunks in the order that the standard gives.
fn profile(info: &Info) -> Result<Option<ColorProfile>, Error> {
    if let Some(points) = info.coding_independent_code_points {
        if matches!(points.transfer_function, PQ | HLG) {
            return Err(unsupported("PQ or HLG"));
        }
        return Ok(Some(ColorProfile::new_from_cicp(CicpProfile {
            color_primaries: points.color_primaries.try_into()?,
            transfer_characteristics: points.transfer_function.try_into()?,
            matrix_coefficients: MatrixCoefficients::Identity,
            full_range: true,
        })));
    }
    if let Some(icc) = &info.icc_profile {
        return Ok(Some(ColorProfile::new_from_slice(icc)?));
    }
    // Many programs write a gamma of 1/2.2 and sRGB's primaries where they mean sRGB.
    let gamma = info
        .gamma()
        .map(|gamma| 1.0 / gamma.into_value())
        .filter(|gamma| (gamma - 2.2).abs() > 0.05);
    let primaries = info.chromaticities().map(|at| {
        [at.red, at.green, at.blue, at.white].map(|(x, y)| (x.into_value(), y.into_value()))
    });
    let primaries = primaries.filter(|[_, (x, y), ..]| (x - 0.3).hypot(y - 0.6) > 0.01);
    if gamma.is_none() && primaries.is_none() {
        return Ok(None);
    }
    let mut profile = primaries.map_or_else(ColorProfile::new_srgb, with_primaries);
    if let Some(curve) = gamma.map(curve_from_gamma) {
        profile.cicp = None;
        [profile.red_trc, profile.green_trc, profile.blue_trc] =
            [(); 3].map(|()| Some(curve.clone()));
    }
    Ok(Some(profile))
}
