//! Color management for image files: converts their samples to linear sRGB, the renderer's working space.
//!
//! Every format's color tags are applied here: ICC profiles through `moxcms`, ITU-T H.273 code points (CICP), and a
//! gamma or chromaticities.

use std::sync::{Arc, LazyLock};

use moxcms::{
    Chromaticity, CicpProfile, ColorPrimaries, ColorProfile, DataColorSpace, Layout,
    MatrixCoefficients, TransformF32Executor, curve_from_gamma,
};
use nalgebra::{Matrix3, Vector3};

use super::error::{Error, damaged, unsupported};
use crate::color::linear_from_srgb;

/// The CIE xy chromaticities of red, green, blue and white.
pub type Primaries = [[f32; 2]; 4];

const D65: [f32; 2] = [0.3127, 0.3290];
const SRGB: Primaries = [[0.64, 0.33], [0.30, 0.60], [0.15, 0.06], D65];
pub const ADOBE_RGB: Primaries = [[0.64, 0.33], [0.21, 0.71], [0.15, 0.06], D65];
/// CIE XYZ as a set of primaries, with the equal-energy white.
pub const XYZ: Primaries = [[1.0, 0.0], [0.0, 1.0], [0.0, 0.0], [1.0 / 3.0; 2]];
/// Primaries by their names in the Color Interop Forum's IDs.
const NAMED_PRIMARIES: [(&str, Primaries); 8] = [
    ("rec709", SRGB),
    ("srgb", SRGB),
    ("adobergb", ADOBE_RGB),
    ("ciexyzd65", XYZ),
    ("p3d65", [[0.68, 0.32], [0.265, 0.69], [0.15, 0.06], D65]),
    ("rec2020", [[0.708, 0.292], [0.17, 0.797], [0.131, 0.046], D65]),
    ("ap1", [[0.713, 0.293], [0.165, 0.83], [0.128, 0.044], [0.32168, 0.33767]]),
    ("ap0", [[0.7347, 0.2653], [0.0, 1.0], [0.0001, -0.077], [0.32168, 0.33767]]),
];
/// The numbers in ITU-T H.273 of the HDR transfer functions PQ and HLG, which are refused.
const PQ: u8 = 16;
const HLG: u8 = 18;

/// The color channels of a pixel, which come before any alpha.
#[derive(Clone, Copy, PartialEq)]
pub enum ChannelLayout {
    Gray,
    Rgb,
    /// Amounts of ink, where 0 is none.
    Cmyk,
}

impl ChannelLayout {
    /// The number of color channels.
    pub fn channels(self) -> usize {
        match self {
            Self::Gray => 1,
            Self::Rgb => 3,
            Self::Cmyk => 4,
        }
    }

    /// Converts a pixel to RGB by the naive formula, which serves when no profile says better.
    fn to_rgb(self, pixel: &[f32]) -> [f32; 3] {
        match self {
            Self::Gray => [pixel[0]; 3],
            Self::Rgb => [pixel[0], pixel[1], pixel[2]],
            Self::Cmyk => [0, 1, 2].map(|ink| (1.0 - pixel[ink]) * (1.0 - pixel[3])),
        }
    }
}

/// A file's color metadata. Of the fields from `code_points` on, an earlier one overrules those after it. With none,
/// integer samples are sRGB, and floats are linear with sRGB's primaries.
#[derive(Default)]
pub struct ColorTags {
    /// Whether black and white are at video levels: 16 and 235, for 8 bits.
    pub is_limited_range: bool,
    /// The primaries and the transfer function, by their numbers in ITU-T H.273.
    pub code_points: Option<[u8; 2]>,
    /// An embedded ICC profile.
    pub icc: Option<Vec<u8>>,
    /// The exponent that decodes samples to linear, such as 2.2.
    pub gamma: Option<f32>,
    pub primaries: Option<Primaries>,
}

impl ColorTags {
    /// Whether the samples are plain, full-range sRGB.
    pub fn is_srgb(&self) -> bool {
        !self.is_limited_range && matches!(self.profile(), Ok(None))
    }

    /// The color profile that the tags amount to, or `None` for plain sRGB.
    fn profile(&self) -> Result<Option<ColorProfile>, Error> {
        // Many programs write a gamma of 2.2 and sRGB's primaries where they mean sRGB.
        let gamma = self.gamma.filter(|gamma| (gamma - 2.2).abs() > 0.05);
        let is_other = |given: &Primaries| {
            given.as_flattened().iter().zip(SRGB.as_flattened()).any(|(a, b)| (a - b).abs() > 0.01)
        };
        let primaries = self.primaries.filter(is_other);
        Ok(Some(match (self.code_points, &self.icc) {
            (Some([_, PQ | HLG]), _) => return Err(unsupported("PQ or HLG")),
            (Some([primaries, transfer]), _) => ColorProfile::new_from_cicp(CicpProfile {
                color_primaries: primaries.try_into()?,
                transfer_characteristics: transfer.try_into()?,
                matrix_coefficients: MatrixCoefficients::Identity,
                full_range: true,
            }),
            (None, Some(icc)) => ColorProfile::new_from_slice(icc)?,
            _ if gamma.is_none() && primaries.is_none() => return Ok(None),
            _ => {
                let [red, green, blue, white] =
                    primaries.unwrap_or(SRGB).map(|[x, y]| Chromaticity::new(x, y));
                let mut profile = ColorProfile::new_srgb();
                profile
                    .update_rgb_colorimetry(white.to_xyyb(), ColorPrimaries { red, green, blue });
                profile.cicp = None;
                if let Some(curve) = gamma.map(curve_from_gamma) {
                    [profile.red_trc, profile.green_trc, profile.blue_trc] =
                        [(); 3].map(|()| Some(curve.clone()));
                }
                profile
            }
        }))
    }
}

/// The primaries of a linear space with a Color Interop ID, such as `lin_ap1_scene`.
pub fn primaries_named(id: &str) -> Option<Primaries> {
    Some(NAMED_PRIMARIES.iter().find(|(name, _)| id.contains(&format!("lin_{name}")))?.1)
}

/// The matrix to linear sRGB from linear RGB with other primaries. It adapts their white to D65 by Bradford's method,
/// except that XYZ is converted with no adaptation.
pub fn srgb_from(primaries: Primaries) -> Result<Matrix3<f32>, Error> {
    let point = |[x, y]: [f32; 2]| Vector3::new(x, y, 1.0 - x - y).cast::<f64>();
    let white = |at: [f32; 2]| point(at) / f64::from(at[1]);
    // The matrix from RGB to XYZ. Its columns are the primaries, scaled so that they sum to the white.
    let xyz_from = |[red, green, blue, own_white]: Primaries| {
        let columns = Matrix3::from_columns(&[red, green, blue].map(point));
        Some(columns * Matrix3::from_diagonal(&(columns.try_inverse()? * white(own_white))))
    };
    // Bradford's matrix from XYZ to the responses of the eye's cones, each of which adapts by its own gain.
    let cones =
        Matrix3::new(0.8951, 0.2664, -0.1614, -0.7502, 1.7135, 0.0367, 0.0389, -0.0685, 1.0296);
    let gains = (cones * white(D65)).component_div(&(cones * white(primaries[3])));
    let matrix = || {
        let adapted =
            cones.try_inverse()? * Matrix3::from_diagonal(&gains) * cones * xyz_from(primaries)?;
        let xyz = if primaries[..3] == XYZ[..3] { Matrix3::identity() } else { adapted };
        Some((xyz_from(SRGB)?.try_inverse()? * xyz).cast::<f32>())
    };
    matrix()
        .filter(|matrix| matrix.sum().is_finite())
        .ok_or_else(|| damaged("its primaries are no colors"))
}

/// Converts one image's samples to linear sRGB.
pub struct ColorConversion {
    channel_layout: ChannelLayout,
    /// The normalized samples of black and of white.
    range: [f32; 2],
    transform: ColorTransform,
}

/// How samples become linear sRGB.
enum ColorTransform {
    /// They are sRGB-encoded, and need only its curve undone.
    Srgb,
    /// They are linear, and this matrix converts their primaries.
    Linear(Matrix3<f32>),
    /// An RGB profile converts them to encoded sRGB, after [`ChannelLayout::to_rgb`].
    ProfileFromRgb(Arc<TransformF32Executor>),
    /// A gray or CMYK profile converts them directly to encoded sRGB.
    ProfileFromSamples(Arc<TransformF32Executor>),
}

impl ColorConversion {
    /// `white` is the greatest integer sample, or `None` for floats, which are always taken to be linear. A gray or
    /// CMYK profile is ignored unless the image has that channel layout.
    pub fn new(
        channel_layout: ChannelLayout,
        tags: &ColorTags,
        white: Option<f32>,
    ) -> Result<Self, Error> {
        let srgb = ColorProfile::new_srgb();
        let to_srgb = |profile: &ColorProfile, layout: Layout| {
            profile.create_transform_f32(layout, &srgb, Layout::Rgb, Default::default())
        };
        let profile = tags.profile()?;
        let transform = match (
            profile.as_ref().map(|profile| (profile, profile.color_space)),
            channel_layout,
        ) {
            (Some((profile, DataColorSpace::Rgb)), _)
                if white.is_none() && tags.icc.is_some() && profile.is_matrix_shaper() =>
            {
                ColorTransform::Linear(
                    Matrix3::from(profile.transform_matrix(&srgb).v).transpose().cast(),
                )
            }
            _ if white.is_none() => {
                ColorTransform::Linear(tags.primaries.map_or(Ok(Matrix3::identity()), srgb_from)?)
            }
            (Some((profile, DataColorSpace::Rgb)), _) => {
                ColorTransform::ProfileFromRgb(to_srgb(profile, Layout::Rgb)?)
            }
            (Some((profile, DataColorSpace::Gray)), ChannelLayout::Gray) => {
                ColorTransform::ProfileFromSamples(to_srgb(profile, Layout::Gray)?)
            }
            // `Rgba` is the layout in `moxcms` for any four samples.
            (Some((profile, DataColorSpace::Cmyk)), ChannelLayout::Cmyk) => {
                ColorTransform::ProfileFromSamples(to_srgb(profile, Layout::Rgba)?)
            }
            _ => ColorTransform::Srgb,
        };
        let limited_range =
            |white: f32| [16.0, 235.0].map(|code| code * (white + 1.0) / 256.0 / white);
        Ok(Self {
            channel_layout,
            range: white.filter(|_| tags.is_limited_range).map_or([0.0, 1.0], limited_range),
            transform,
        })
    }

    /// Converts a row of pixels to linear sRGB. `samples` has their color channels, with integers normalized to a range
    /// of 0 to 1.
    pub fn to_linear(&self, mut samples: Vec<f32>) -> Vec<[f32; 3]> {
        let [black, white] = self.range;
        if black > 0.0 {
            samples
                .iter_mut()
                .for_each(|code| *code = ((*code - black) / (white - black)).clamp(0.0, 1.0));
        }
        let pixels = samples.chunks_exact(self.channel_layout.channels());
        let mut row: Vec<_> = pixels.map(|pixel| self.channel_layout.to_rgb(pixel)).collect();
        // A transform fails only if its two slices hold different numbers of pixels.
        let _ = match &self.transform {
            ColorTransform::Linear(matrix) => {
                return row.iter().map(|&rgb| (matrix * Vector3::from(rgb)).into()).collect();
            }
            ColorTransform::Srgb => Ok(()),
            ColorTransform::ProfileFromRgb(transform) => {
                transform.transform(&row.concat(), row.as_flattened_mut())
            }
            ColorTransform::ProfileFromSamples(transform) => {
                transform.transform(&samples, row.as_flattened_mut())
            }
        };
        static CURVE: LazyLock<Vec<f32>> = LazyLock::new(|| {
            (0..=u16::MAX).map(|code| linear_from_srgb(f32::from(code) / 65535.0)).collect()
        });
        for channel in row.as_flattened_mut() {
            *channel = CURVE[usize::from((*channel * 65535.0 + 0.5) as u16)];
        }
        row
    }
}
