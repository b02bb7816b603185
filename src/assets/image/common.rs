//! Decodes the formats that the `image` crate reads correctly: PNG, WebP, BMP, TGA, GIF, QOI, PPM and Radiance HDR.
//!
//! The result, a `Decoded`, is the texels and any layout of a panorama (such as a crop) that the metadata give.

use std::io::{BufRead, Cursor, Read, Seek};

use image::codecs::hdr::HdrDecoder;
use image::metadata::Orientation;
use image::{ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

use super::color::{ChannelLayout, ColorTags, XYZ};
use super::error::{Error, checked_size, damaged, refusal, unsupported};
use super::samples::{AlphaMode, Decoded, ImageMetadata, RawSamples};
use crate::raster::{OutOfMemory, Size};

/// The most bytes in a file's header and metadata.
const MAX_METADATA: usize = 256 << 20;
/// The pairs of axes in a Radiance file's resolution line, in the order of EXIF's orientations 1 to 8.
const RADIANCE_AXES: [&str; 8] = ["-Y+X", "-Y-X", "+Y-X", "+Y+X", "+X-Y", "-X-Y", "-X+Y", "+X+Y"];

impl From<ImageError> for Error {
    fn from(error: ImageError) -> Self {
        if matches!(error, ImageError::Unsupported(_)) {
            unsupported(error)
        } else {
            refusal(error)
        }
    }
}

/// Decodes any of these formats but Radiance HDR.
pub fn decode(mut source: impl BufRead + Seek, format: ImageFormat) -> Result<Decoded, Error> {
    let color_tags = if format == ImageFormat::Png {
        png_color_tags(&mut source)?
    } else {
        ColorTags::default()
    };
    source.rewind()?;
    let mut reader = ImageReader::with_format(source, format);
    reader.limits(Limits::no_limits());
    let mut decoder = reader.into_decoder()?;
    let color_tags = ColorTags { icc: decoder.icc_profile()?, ..color_tags };
    let orientation = decoder.orientation()?;
    read(decoder, color_tags, orientation)
}

/// Reads the color tags of a PNG that `image` does not expose: cICP, gAMA and cHRM.
fn png_color_tags(mut source: impl BufRead + Seek) -> Result<ColorTags, Error> {
    // Apple's own variant, which Xcode makes, has this chunk before the header.
    if source.fill_buf()?.get(12..16) == Some(b"CgBI") {
        return Err(unsupported("a PNG that was optimized for iOS"));
    }
    let decoder = png::Decoder::new_with_limits(source, png::Limits { bytes: MAX_METADATA });
    let reader = decoder.read_info().map_err(damaged)?;
    let info = reader.info();
    let points = info.coding_independent_code_points;
    Ok(ColorTags {
        code_points: points.map(|points| [points.color_primaries, points.transfer_function]),
        is_limited_range: points.is_some_and(|points| !points.is_video_full_range_image),
        gamma: info.gamma().map(|gamma| 1.0 / gamma.into_value()),
        primaries: info.chromaticities().map(|at| {
            [at.red, at.green, at.blue, at.white].map(|(x, y)| [x.into_value(), y.into_value()])
        }),
        icc: None,
    })
}

/// Decodes a Radiance HDR file. `image` accepts only one of the format's signatures, orientations and color spaces. So
/// the header is parsed here, and `image` is given a minimal one in its place.
pub fn decode_radiance(mut source: impl BufRead) -> Result<Decoded, Error> {
    let mut lines = (&mut source).take(MAX_METADATA as u64).split(b'\n');
    let mut line = || {
        Ok::<_, Error>(
            String::from_utf8_lossy(&lines.next().ok_or(damaged("in its header"))??).into_owned(),
        )
    };
    let mut color_tags = ColorTags::default();
    loop {
        let entry = line()?;
        match entry.split_once('=') {
            None if entry.trim().is_empty() => break,
            Some(("FORMAT", format)) if format.trim().ends_with("xyze") => {
                color_tags.primaries = Some(XYZ)
            }
            Some(("PRIMARIES", numbers)) if color_tags.primaries.is_none() => {
                let numbers: Vec<f32> = numbers.split_whitespace().flat_map(str::parse).collect();
                // These are the xy of red, green, blue and white. Some programs write zeros to mean unknown.
                color_tags.primaries =
                    numbers.as_chunks().0.try_into().ok().filter(|_| numbers[7] > 0.0);
            }
            _ => {}
        }
    }
    let resolution_line = line()?;
    let [first, rows, second, columns] = resolution_line.split_whitespace().collect::<Vec<_>>()[..]
    else {
        return Err(damaged("it has no size"));
    };
    let exif = (1..).zip(RADIANCE_AXES).find(|(_, axes)| *axes == [first, second].concat());
    let orientation =
        exif.and_then(|(exif, _)| Orientation::from_exif(exif)).ok_or(damaged("it has no axes"))?;
    let header = Cursor::new(format!("#?RADIANCE\n\n-Y {rows} +X {columns}\n"));
    read(HdrDecoder::new(header.chain(source))?, color_tags, orientation)
}

/// Reads the samples from a decoder whose header has been read, and converts them to texels.
fn read(
    mut decoder: impl ImageDecoder,
    color_tags: ColorTags,
    orientation: Orientation,
) -> Result<Decoded, Error> {
    let (width, height) = decoder.dimensions();
    let size = checked_size(width as usize, height as usize)?;
    let color_type = decoder.color_type();
    let metadata = ImageMetadata {
        size,
        channel_layout: if color_type.has_color() {
            ChannelLayout::Rgb
        } else {
            ChannelLayout::Gray
        },
        alpha: if color_type.has_alpha() { AlphaMode::Straight } else { AlphaMode::None },
        color_tags,
        orientation,
        xmp: decoder.xmp_metadata().unwrap_or_default(),
    };
    metadata.decode(match color_type.bytes_per_pixel() / color_type.channel_count() {
        1 => RawSamples::U8(read_samples(decoder, size)?),
        2 => RawSamples::U16(read_samples(decoder, size)?),
        _ => RawSamples::F32(read_samples(decoder, size)?),
    })
}

/// Reads all samples, into memory that is allocated fallibly.
fn read_samples<T: bytemuck::Pod>(decoder: impl ImageDecoder, size: Size) -> Result<Vec<T>, Error> {
    let color_type = decoder.color_type();
    let mut samples = OutOfMemory::zeroed(size, color_type.channel_count().into())?;
    // A decoder may allocate another copy of the image, and would abort if that failed. So `probe` checks that this
    // many bytes for each pixel would fit.
    OutOfMemory::probe(size, color_type.bytes_per_pixel().max(4).into())?;
    decoder.read_image(bytemuck::cast_slice_mut(&mut samples))?;
    Ok(samples)
}
