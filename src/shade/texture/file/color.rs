//! From a file's own colors to linear sRGB.

use std::sync::{Arc, LazyLock};

use moxcms::{
    Chromaticity, CmsError, ColorPrimaries, ColorProfile, DataColorSpace, Layout,
    TransformF32Executor,
};
use nalgebra::{Matrix3, Vector3};

use crate::color::linear_from_srgb;

/// What the first samples of a pixel are.
#[derive(Clone, Copy, PartialEq)]
pub enum Colors {
    Gray,
    Rgb,
    /// With JPEG's matrix.
    YCbCr,
    /// Amounts of ink.
    Cmyk,
}

impl Colors {
    pub fn channels(self) -> usize {
        match self {
            Self::Gray => 1,
            Self::Rgb | Self::YCbCr => 3,
            Self::Cmyk => 4,
        }
    }

    /// A pixel as RGB, when there is no profile to say better.
    fn rgb(self, pixel: &[f32]) -> [f32; 3] {
        match self {
            Self::Gray => [pixel[0]; 3],
            Self::Rgb => [pixel[0], pixel[1], pixel[2]],
            Self::YCbCr => {
                let [y, cb, cr] = [pixel[0], pixel[1] - 128.0 / 255.0, pixel[2] - 128.0 / 255.0];
                [y + 1.402 * cr, y - 0.344_136 * cb - 0.714_136 * cr, y + 1.772 * cb]
            }
            Self::Cmyk => [0, 1, 2].map(|ink| (1.0 - pixel[ink]) * (1.0 - pixel[3])),
        }
    }
}

pub struct Conversion {
    colors: Colors,
    kind: Kind,
}

enum Kind {
    Srgb,
    /// Light, and the matrix from its primaries.
    Linear(Matrix3<f32>),
    /// A profile's way to sRGB codes: from the pixel as RGB, or from its own samples.
    FromRgb(Arc<TransformF32Executor>),
    FromSamples(Arc<TransformF32Executor>),
}

impl Conversion {
    /// A profile for other kinds of colors than these says nothing about them.
    pub fn new(
        colors: Colors,
        profile: Option<&ColorProfile>,
        is_linear: bool,
    ) -> Result<Self, CmsError> {
        let to_srgb = |profile: &ColorProfile, layout: Layout| {
            profile.create_transform_f32(
                layout,
                &ColorProfile::new_srgb(),
                Layout::Rgb,
                Default::default(),
            )
        };
        let kind = match (profile.map(|profile| (profile, profile.color_space)), colors) {
            (Some((profile, DataColorSpace::Rgb)), _)
                if is_linear && profile.is_matrix_shaper() =>
            {
                Kind::Linear(srgb_from(profile))
            }
            _ if is_linear => Kind::Linear(Matrix3::identity()),
            (Some((profile, DataColorSpace::Rgb)), _) => {
                Kind::FromRgb(to_srgb(profile, Layout::Rgb)?)
            }
            (Some((profile, DataColorSpace::Gray)), Colors::Gray) => {
                Kind::FromSamples(to_srgb(profile, Layout::Gray)?)
            }
            // The crate's name for any four samples.
            (Some((profile, DataColorSpace::Cmyk)), Colors::Cmyk) => {
                Kind::FromSamples(to_srgb(profile, Layout::Rgba)?)
            }
            _ => Kind::Srgb,
        };
        Ok(Self { colors, kind })
    }

    /// The light of a line of pixels, whose samples are 1 at their greatest code.
    pub fn light(&self, samples: Vec<f32>) -> Vec<[f32; 3]> {
        let pixels = samples.chunks_exact(self.colors.channels());
        let mut line: Vec<_> = pixels.map(|pixel| self.colors.rgb(pixel)).collect();
        // A transform fails only for lines of unequal lengths.
        let _ = match &self.kind {
            Kind::Linear(matrix) => {
                return line.iter().map(|&rgb| (matrix * Vector3::from(rgb)).into()).collect();
            }
            Kind::Srgb => Ok(()),
            Kind::FromRgb(transform) => {
                transform.transform(&line.concat(), line.as_flattened_mut())
            }
            Kind::FromSamples(transform) => transform.transform(&samples, line.as_flattened_mut()),
        };
        static CURVE: LazyLock<Vec<f32>> = LazyLock::new(|| {
            (0..=u16::MAX).map(|code| linear_from_srgb(f32::from(code) / 65535.0)).collect()
        });
        for channel in line.as_flattened_mut() {
            *channel = CURVE[usize::from((*channel * 65535.0 + 0.5) as u16)];
        }
        line
    }
}

/// sRGB's profile with the chromaticities of another red, green, blue and white.
pub fn with_primaries(chromaticities: [(f32, f32); 4]) -> ColorProfile {
    let [red, green, blue, white] = chromaticities.map(|(x, y)| Chromaticity::new(x, y));
    let mut profile = ColorProfile::new_srgb();
    profile.update_rgb_colorimetry(white.to_xyyb(), ColorPrimaries { red, green, blue });
    profile
}

/// The matrix from light with a profile's primaries, which takes its white to white.
pub fn srgb_from(profile: &ColorProfile) -> Matrix3<f32> {
    Matrix3::from(profile.transform_matrix(&ColorProfile::new_srgb()).v).transpose().cast()
}
