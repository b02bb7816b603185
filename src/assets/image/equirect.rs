//! From an image that is part of a panorama, or is laid out otherwise, to a map of the whole sphere.

use std::f32::consts::{PI, TAU};

use super::error::{Error, checked_size, unsupported};
use crate::color::Linear;
use crate::raster::{Raster, Size};
use crate::texture::TexelImage;

/// The widths and the heights, in faces, of the usual ways to lay out a cube map.
const CUBE_SHAPES: [[usize; 2]; 6] = [[3, 2], [2, 3], [6, 1], [1, 6], [4, 3], [3, 4]];
/// An image has a shape if it is within one part in this many of that, which allows for a cropped border.
const ASPECT_TOLERANCE_PARTS: usize = 50;

/// How an image lies on the sphere, as its tags say.
#[derive(Clone, Copy)]
pub enum PanoramaLayout {
    /// It is a map of all of it, whatever its shape.
    Whole,
    /// It is a part of such a map. These are in pixels of that map, across and down.
    Part { sphere: [f64; 2], corner: [f64; 2], sides: [f64; 2] },
    /// It is six faces of a cube, one under the other, as OpenEXR has them.
    Cube,
}

impl PanoramaLayout {
    /// The layout in an XMP packet's GPano properties, which may be attributes or elements.
    pub fn from_xmp(xmp: &[u8]) -> Option<Self> {
        let xmp = String::from_utf8_lossy(xmp);
        let number = |name: &str| {
            let (_, rest) = xmp.split_once(&format!("GPano:{name}Pixels"))?;
            let mut parts =
                rest.trim_start_matches(['=', '"', '\'', '>', ' ']).split(['"', '\'', '<']);
            parts.next()?.trim().parse().ok().filter(|number: &f64| number.is_finite())
        };
        let pair = |names: [&str; 2]| Some([number(names[0])?, number(names[1])?]);
        let sphere = pair(["FullPanoWidth", "FullPanoHeight"])?;
        let sides = pair(["CroppedAreaImageWidth", "CroppedAreaImageHeight"])?;
        let corner = pair(["CroppedAreaLeft", "CroppedAreaTop"])?;
        let is_sound = sphere.iter().chain(&sides).all(|&side| side >= 1.0);
        is_sound.then_some(if sphere == sides && corner == [0.0; 2] {
            Self::Whole
        } else {
            Self::Part { sphere, corner, sides }
        })
    }

    /// The map of the whole sphere, which is black where the image does not reach.
    pub fn to_equirect(self, texels: TexelImage) -> Result<TexelImage, Error> {
        Ok(match (self, texels) {
            (Self::Whole, texels) => texels,
            (Self::Cube, TexelImage::Srgb8(faces)) => from_cube(&faces)?,
            (Self::Cube, TexelImage::Float16(faces)) => from_cube(&faces)?,
            (Self::Part { sphere, corner, sides }, TexelImage::Srgb8(part)) => {
                TexelImage::Srgb8(pad_to_sphere(&part, sphere, corner, sides)?)
            }
            (Self::Part { sphere, corner, sides }, TexelImage::Float16(part)) => {
                TexelImage::Float16(pad_to_sphere(&part, sphere, corner, sides)?)
            }
        })
    }
}

/// What to tell the user of a panorama that has no tags and a doubtful shape.
pub fn aspect_warning(Size { width, height }: Size) -> Option<String> {
    let is = |[across, down]: [usize; 2]| {
        (width * down).abs_diff(height * across) * ASPECT_TOLERANCE_PARTS <= width * down
    };
    let advice = match CUBE_SHAPES.into_iter().any(is) {
        true => {
            "if it is a cube map, convert it to an equirectangular one, as ffmpeg's v360 filter does"
        }
        false => "if it shows only a part, pad it to 2:1 or give it GPano tags",
    };
    (!is([2, 1])).then(|| {
        format!(
            "it is {width} × {height} and not 2:1, and is stretched over the whole sphere; {advice}"
        )
    })
}

/// A part of a map in its place on the whole. It may have been scaled since it was tagged, so the tags are scaled too.
fn pad_to_sphere<T: Copy + Default + Send + Sync>(
    part: &Raster<T>,
    sphere: [f64; 2],
    corner: [f64; 2],
    sides: [f64; 2],
) -> Result<Raster<T>, Error> {
    let own = [part.size().width, part.size().height];
    let scaled = |pixels: [f64; 2]| {
        [0, 1].map(|axis| (pixels[axis] * own[axis] as f64 / sides[axis]).round())
    };
    let ([width, height], [left, top]) = (scaled(sphere), scaled(corner));
    let size = checked_size(width as usize, height as usize)?;
    Ok(Raster::from_rows(size, |row, texels| {
        if (0.0..own[1] as f64).contains(&(row as f64 - top)) {
            for (col, &texel) in
                (left.rem_euclid(width) as usize..).zip(part.row((row as f64 - top) as usize))
            {
                texels[col % size.width] = texel;
            }
        }
    })?)
}

/// In OpenEXR's frame +y is up, +z is the center of the map and +x is to the left of that. The texels at
/// the edges of a face are on the edges of the cube.
fn from_cube<T: Copy + Default + Send + Sync + Into<Linear>>(
    faces: &Raster<T>,
) -> Result<TexelImage, Error> {
    let side = faces.size().width;
    if faces.size().height != 6 * side {
        return Err(unsupported("a cube map that is not six squares high"));
    }
    let size = checked_size(4 * side, 2 * side)?;
    Ok(TexelImage::draw(size, |row, texels| {
        let (level, y) = (PI * (row as f32 + 0.5) / size.height as f32).sin_cos();
        for (col, texel) in texels.iter_mut().enumerate() {
            let (sin, cos) = (PI - TAU * (col as f32 + 0.5) / size.width as f32).sin_cos();
            let (x, z) = (level * sin, level * cos);
            let depth = x.abs().max(y.abs()).max(z.abs());
            let (face, at) = match [x, y, z].map(|part| part / depth) {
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
