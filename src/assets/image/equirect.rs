//! Converts a partial panorama, or an OpenEXR cube map, into a full equirectangular (latitude–longitude) map of the
//! sphere. A `TexelImage` is either 8-bit sRGB or linear 16-bit floats, and `Linear` is linear RGBA.

use std::f32::consts::{PI, TAU};

use super::error::{Error, checked_size, unsupported};
use crate::color::Linear;
use crate::raster::{Raster, Size};
use crate::texture::TexelImage;

/// The width and the height, in faces, of each usual way to lay out a cube map.
const CUBE_SHAPES: [[usize; 2]; 6] = [[3, 2], [2, 3], [6, 1], [1, 6], [4, 3], [3, 4]];
/// An aspect ratio matches another to within one part in this many, which allows for a cropped border.
const ASPECT_TOLERANCE_PARTS: usize = 50;

/// How an image maps onto the sphere, according to its metadata.
#[derive(Clone, Copy)]
pub enum PanoramaLayout {
    /// A full equirectangular map, whatever its aspect ratio.
    Whole,
    /// A crop of an equirectangular map: the size of the full map, and the crop's top left corner and size. Each is in
    /// pixels, as `[x, y]`.
    Part { full_size: [f64; 2], corner: [f64; 2], crop_size: [f64; 2] },
    /// The six faces of a cube, one under the other in OpenEXR's order: +x, −x, +y, −y, +z, −z.
    Cube,
}

impl PanoramaLayout {
    /// The layout from an XMP packet's GPano (Google Photo Sphere) properties, which may be attributes or elements.
    pub fn from_xmp(xmp: &[u8]) -> Option<Self> {
        let xmp = String::from_utf8_lossy(xmp);
        let number = |name: &str| {
            let (_, rest) = xmp.split_once(&format!("GPano:{name}Pixels"))?;
            let mut parts =
                rest.trim_start_matches(['=', '"', '\'', '>', ' ']).split(['"', '\'', '<']);
            parts.next()?.trim().parse().ok().filter(|number: &f64| number.is_finite())
        };
        let pair = |names: [&str; 2]| Some([number(names[0])?, number(names[1])?]);
        let full_size = pair(["FullPanoWidth", "FullPanoHeight"])?;
        let crop_size = pair(["CroppedAreaImageWidth", "CroppedAreaImageHeight"])?;
        let corner = pair(["CroppedAreaLeft", "CroppedAreaTop"])?;
        let is_valid = full_size.iter().chain(&crop_size).all(|&side| side >= 1.0);
        is_valid.then_some(if full_size == crop_size && corner == [0.0; 2] {
            Self::Whole
        } else {
            Self::Part { full_size, corner, crop_size }
        })
    }

    /// Converts an image in this layout to a full equirectangular map, which is black where the image does not reach.
    pub fn to_equirect(self, texels: TexelImage) -> Result<TexelImage, Error> {
        Ok(match (self, texels) {
            (Self::Whole, texels) => texels,
            (Self::Cube, TexelImage::Srgb8(faces)) => from_cube(&faces)?,
            (Self::Cube, TexelImage::Float16(faces)) => from_cube(&faces)?,
            (Self::Part { full_size, corner, crop_size }, TexelImage::Srgb8(part)) => {
                TexelImage::Srgb8(pad_to_sphere(&part, full_size, corner, crop_size)?)
            }
            (Self::Part { full_size, corner, crop_size }, TexelImage::Float16(part)) => {
                TexelImage::Float16(pad_to_sphere(&part, full_size, corner, crop_size)?)
            }
        })
    }
}

/// The warning for a panorama that has no layout in its metadata, if its aspect ratio is not 2:1.
pub fn aspect_warning(Size { width, height }: Size) -> Option<String> {
    let has_aspect = |[across, down]: [usize; 2]| {
        (width * down).abs_diff(height * across) * ASPECT_TOLERANCE_PARTS <= width * down
    };
    let advice = match CUBE_SHAPES.into_iter().any(has_aspect) {
        true => {
            "if it is a cube map, convert it to an equirectangular one, as ffmpeg's v360 filter does"
        }
        false => "if it shows only a part, pad it to 2:1 or give it GPano tags",
    };
    (!has_aspect([2, 1])).then(|| {
        format!(
            "it is {width} × {height} and not 2:1, and is stretched over the whole sphere; {advice}"
        )
    })
}

/// Pastes a [crop](PanoramaLayout::Part) into a black map of the whole sphere. The image may have been resized since
/// its metadata were written, so their numbers are scaled to match.
fn pad_to_sphere<T: Copy + Default + Send + Sync>(
    part: &Raster<T>,
    full_size: [f64; 2],
    corner: [f64; 2],
    crop_size: [f64; 2],
) -> Result<Raster<T>, Error> {
    let actual_size = [part.size().width, part.size().height];
    let scaled = |pixels: [f64; 2]| {
        [0, 1].map(|axis| (pixels[axis] * actual_size[axis] as f64 / crop_size[axis]).round())
    };
    let ([width, height], [left, top]) = (scaled(full_size), scaled(corner));
    let size = checked_size(width as usize, height as usize)?;
    Ok(Raster::from_rows(size, |row, texels| {
        if (0.0..actual_size[1] as f64).contains(&(row as f64 - top)) {
            for (col, &texel) in
                (left.rem_euclid(width) as usize..).zip(part.row((row as f64 - top) as usize))
            {
                texels[col % size.width] = texel;
            }
        }
    })?)
}

/// Resamples an OpenEXR cube map bilinearly. In OpenEXR's axes +y is up, +z is the center of the equirectangular map,
/// and +x is to the left of that. The centers of a face's edge texels lie on the edges of the cube.
fn from_cube<T: Copy + Default + Send + Sync + Into<Linear>>(
    faces: &Raster<T>,
) -> Result<TexelImage, Error> {
    let side = faces.size().width;
    if faces.size().height != 6 * side {
        return Err(unsupported("a cube map that is not six squares high"));
    }
    let size = checked_size(4 * side, 2 * side)?;
    Ok(TexelImage::draw(size, |row, texels| {
        let (sin_theta, y) = (PI * (row as f32 + 0.5) / size.height as f32).sin_cos();
        for (col, texel) in texels.iter_mut().enumerate() {
            let (sin, cos) = (PI - TAU * (col as f32 + 0.5) / size.width as f32).sin_cos();
            let (x, z) = (sin_theta * sin, sin_theta * cos);
            let major_axis = x.abs().max(y.abs()).max(z.abs());
            let (face, at) = match [x, y, z].map(|part| part / major_axis) {
                [x, y, z] if x.abs() == 1.0 => (usize::from(x < 0.0), [x * z, -y]),
                [x, y, z] if y.abs() == 1.0 => (2 + usize::from(y < 0.0), [x, -y * z]),
                [x, y, z] => (4 + usize::from(z < 0.0), [-z * x, -y]),
            };
            let [across, down] = at.map(|at| (at + 1.0) / 2.0 * (side - 1) as f32);
            let pair = |at: f32| [at as usize, (at as usize + 1).min(side - 1)];
            let [upper, lower] = pair(down).map(|row| {
                let [left, right]: [Linear; 2] =
                    pair(across).map(|col| faces.row(face * side + row)[col].into());
                left.mix(right, across.fract())
            });
            *texel = upper.mix(lower, down.fract());
        }
    })?)
}
