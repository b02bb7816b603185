//! A texture's storage, as a MIP map: the image at full size (level 0), and at half the size again and again down to
//! one texel.
//!
//! Levels are generated in linear light by [`Resampler`], with the weights 1 3 3 1. [`ewa`](super::ewa) filters them. A
//! `Raster` is a 2D array, a `Texel` is RGBA in 16-bit floats, `Linear` is RGBA in `f32`, and a `LookupTable` is an
//! immutable array that a GPU can read too. `OutOfMemory::probe` tests whether so many bytes for each texel could be
//! allocated.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::sync::{Arc, OnceLock};

use super::radial_profile::RadialProfile;
use super::texel::{RUN_LENGTH, Texel, TexelImage};
use crate::color::Linear;
use crate::kernel::LookupTable;
use crate::raster::{BorderMode, CropWindow, OutOfMemory, PixelFormat, Raster, Resampler, Size};

/// The surface that a texture is mapped onto, which decides what lies past its edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextureMapping {
    /// An equirectangular panorama. It wraps around in longitude, and continues over the poles.
    Sphere,
    /// A flat image.
    Plane,
}

/// A MIP-mapped RGBA texture, with premultiplied alpha.
#[derive(Debug)]
pub struct Texture {
    pub(super) mapping: TextureMapping,
    /// The levels that the caller gave, from level 0 on, in their own format.
    pub(super) supplied: TexelTable,
    /// The number of levels in `supplied`.
    pub(super) supplied_levels: usize,
    /// The remaining levels, which are computed. There is at least one.
    pub(super) generated: TexelTable,
    /// For each level: the index of its first texel in its table, its width, its height, and 0 as padding.
    pub(super) levels: Vec<[u32; 4]>,
    /// The single texel of the last level.
    pub(super) mean: Linear,
    /// The cache of [`Self::radial_profile()`]: the mean color at each radius.
    pub(super) radial_profile: OnceLock<Arc<RadialProfile>>,
}

/// The texels of some levels, one level after another in row-major order, and then [padding](padded).
#[derive(Debug)]
pub(super) enum TexelTable {
    Srgb8(LookupTable<[u8; 3]>),
    Float16(LookupTable<Texel>),
}

/// Appends enough texels that the EWA filter's read of [`RUN_LENGTH`] at once can begin at the last real one.
fn padded<T: PixelFormat>(mut values: Vec<T>) -> LookupTable<T> {
    values.reserve_exact(2 * RUN_LENGTH);
    values.extend([T::default(); 2 * RUN_LENGTH]);
    values.into()
}

impl Texture {
    /// Builds the MIP map of an image.
    pub fn new(full: TexelImage, mapping: TextureMapping) -> Result<Self, OutOfMemory> {
        let size = full.size();
        let supplied = match full {
            TexelImage::Srgb8(codes) => TexelTable::Srgb8(padded(codes.into_values())),
            TexelImage::Float16(texels) => TexelTable::Float16(padded(texels.into_values())),
        };
        Self::from_levels(supplied, 1, size, mapping)
    }

    /// Builds the MIP map of an 8-bit sRGB image whose next levels are already known. `smaller` has the texels of
    /// levels 1, 2 and so on.
    pub fn with_mip_levels(
        full: Raster<[u8; 3]>,
        smaller: &[&[[u8; 3]]],
        mapping: TextureMapping,
    ) -> Result<Self, OutOfMemory> {
        let (size, mut codes) = (full.size(), full.into_values());
        // The smaller levels add about a third of level 0, which is one byte for each of its texels.
        let bytes_per_texel = 1;
        OutOfMemory::probe(size, bytes_per_texel)?;
        codes
            .reserve_exact(smaller.iter().map(|level| level.len()).sum::<usize>() + 2 * RUN_LENGTH);
        smaller.iter().for_each(|level| codes.extend_from_slice(level));
        Self::from_levels(TexelTable::Srgb8(padded(codes)), 1 + smaller.len(), size, mapping)
    }

    /// Generates the levels after the supplied ones. `size` is that of level 0.
    fn from_levels(
        supplied: TexelTable,
        supplied_levels: usize,
        size: Size,
        mapping: TextureMapping,
    ) -> Result<Self, OutOfMemory> {
        let mut sizes = vec![size, size.halved()];
        while let Some(last) = sizes.last().filter(|size| size.area() > 1) {
            sizes.push(last.halved());
        }
        let count = sizes[supplied_levels..].iter().map(|size| size.area()).sum::<usize>();
        OutOfMemory::probe(sizes[0], (count * size_of::<Texel>()).div_ceil(sizes[0].area()))?;
        let mut generated: Vec<Texel> = bytemuck::zeroed_vec(count + RUN_LENGTH);

        // `start` and `finer_start` are the offsets of this level and of the one before it, each in its own table.
        let (mut levels, mut finer_start, mut start) = (Vec::new(), 0, 0);
        for (index, size) in sizes.iter().enumerate() {
            if index == supplied_levels {
                start = 0;
            }
            if index >= supplied_levels {
                let (done, rest) = generated.split_at_mut(start);
                let (from, texels) = (sizes[index - 1], &mut rest[..size.area()]);
                match &supplied {
                    TexelTable::Srgb8(codes) if start == 0 => {
                        downsample(&codes[finer_start..], from, mapping, texels)
                    }
                    TexelTable::Float16(floats) if start == 0 => {
                        downsample(&floats[finer_start..], from, mapping, texels)
                    }
                    _ => downsample(&done[finer_start..], from, mapping, texels),
                }
            }
            levels.push([start, size.width, size.height, 0].map(|number| number as u32));
            (finer_start, start) = (start, start + size.area());
        }
        let (mean, radial_profile) = (generated[finer_start].into(), OnceLock::new());
        Ok(Self {
            mapping,
            supplied,
            supplied_levels,
            generated: TexelTable::Float16(generated.into()),
            levels,
            mean,
            radial_profile,
        })
    }

    /// The size of level 0.
    pub fn size(&self) -> Size {
        let [_, width, height, _] = self.levels[0].map(|number| number as usize);
        Size { width, height }
    }

    /// The full-resolution texels, row by row, if they are stored as 8-bit sRGB.
    pub fn srgb8_texels(&self) -> Option<&[[u8; 3]]> {
        match &self.supplied {
            TexelTable::Srgb8(codes) => Some(&codes[..self.size().area()]),
            TexelTable::Float16(_) => None,
        }
    }

    /// The decoded texels of the finest level that is at most `max_width` wide.
    pub fn mip_level_within(&self, max_width: usize) -> Raster<Linear> {
        let wider = self.levels.partition_point(|level| level[1] as usize > max_width);
        let level = wider.min(self.levels.len() - 1);
        let [start, width, height, _] = self.levels[level].map(|number| number as usize);
        let size = Size { width, height };
        let colors =
            match if level < self.supplied_levels { &self.supplied } else { &self.generated } {
                TexelTable::Srgb8(codes) => PixelFormat::decode(&codes[start..], size.area()),
                TexelTable::Float16(texels) => PixelFormat::decode(&texels[start..], size.area()),
            };
        Raster::from_values(size, colors.into_owned())
    }

    /// The luminance and the solid angle of each texel of a panorama, on a level whose texels are a few degrees across.
    pub fn coarse_luminances(&self) -> Vec<[f64; 2]> {
        let level = self.mip_level_within(128.min(self.size().halved().width));
        let size = level.size();
        let texels = (0..size.height).flat_map(|row| {
            let angle = solid_angle(size, row).into();
            level.row(row).iter().map(move |color| [color.luminance().into(), angle])
        });
        texels.collect()
    }
}

/// The solid angle in steradians of one texel in this row of an equirectangular panorama.
pub fn solid_angle(size: Size, row: usize) -> f32 {
    let half_row = FRAC_PI_2 / size.height as f32;
    2.0 * TAU * (half_row * (2 * row + 1) as f32).sin() * half_row.sin() / size.width as f32
}

/// Fills `texels` with the level after the one that has this `size`.
fn downsample<T: PixelFormat>(
    level: &[T],
    size: Size,
    mapping: TextureMapping,
    texels: &mut [Texel],
) {
    let sides =
        if mapping == TextureMapping::Sphere { BorderMode::Wrap } else { BorderMode::Mirror };
    Resampler::between(
        level,
        CropWindow::whole(size, sides),
        CropWindow::whole(size.halved(), sides),
    )
    .for_each_row(texels, |_, colors, texels| Texel::pack(colors, texels));
}
