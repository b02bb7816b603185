//! The ICC profiles of image files.

use std::sync::Arc;

use moxcms::{CmsError, ColorProfile, DataColorSpace, Layout, TransformF32Executor};

use crate::color::linear_from_srgb;

/// From a file's color profile to linear sRGB.
pub struct Conversion {
    transform: Arc<TransformF32Executor>,
    gray: bool,
}

impl Conversion {
    /// `None` for a profile that does not describe the decoded pixels: CMYK is already RGB by then.
    pub fn new(icc: &[u8]) -> Result<Option<Self>, CmsError> {
        let profile = ColorProfile::new_from_slice(icc)?;
        let layout = match profile.color_space {
            DataColorSpace::Rgb => Layout::Rgba,
            DataColorSpace::Gray => Layout::GrayAlpha,
            _ => return Ok(None),
        };
        let srgb = ColorProfile::new_srgb();
        let transform =
            profile.create_transform_f32(layout, &srgb, Layout::Rgba, Default::default())?;
        Ok(Some(Self { transform, gray: layout == Layout::GrayAlpha }))
    }

    /// Converts a line of codes from 0 to 1. A gray one is in each of its three channels.
    pub fn apply(&self, line: &mut [[f32; 4]]) {
        let first = if self.gray { 2 } else { 0 };
        let source: Vec<f32> = line.iter().flat_map(|pixel| &pixel[first..]).copied().collect();
        // It fails only for buffers of unequal lengths.
        let _ = self.transform.transform(&source, line.as_flattened_mut());
        for pixel in line {
            pixel[..3].iter_mut().for_each(|channel| *channel = linear_from_srgb(*channel));
        }
    }
}
