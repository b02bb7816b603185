//! A texture as a MIP map.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::sync::{Arc, OnceLock};

use super::radial_profile::RadialProfile;
use super::texel::{RUN_LENGTH, Texel, TexelImage};
use crate::color::Linear;
use crate::kernel::LookupTable;
use crate::raster::{BorderMode, CropWindow, OutOfMemory, PixelFormat, Raster, Resampler, Size};

/// What a texture is wrapped around.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextureMapping {
    /// An equirectangular panorama, which has no edges.
    Sphere,
    Plane,
}

/// A picture and its halvings, down to one texel.
#[derive(Debug)]
pub struct Texture {
    pub(super) mapping: TextureMapping,
    /// The levels that were given, one after another, and how many they are.
    pub(super) supplied: TexelTable,
    pub(super) supplied_levels: usize,
    /// The same for those that were worked out. There is at least one.
    pub(super) generated: TexelTable,
    /// For each level: its first texel in its table, its width and its height.
    pub(super) levels: Vec<[u32; 4]>,
    /// The last halving.
    pub(super) mean: Linear,
    pub(super) radial_profile: OnceLock<Arc<RadialProfile>>,
}

/// Texels row by row, and then enough more that a run can be read from the last.
#[derive(Debug)]
pub(super) enum TexelTable {
    Srgb8(LookupTable<[u8; 3]>),
    Float16(LookupTable<Texel>),
}

fn padded<T: PixelFormat>(mut values: Vec<T>) -> LookupTable<T> {
    values.reserve_exact(2 * RUN_LENGTH);
    values.extend([T::default(); 2 * RUN_LENGTH]);
    values.into()
}

impl Texture {
    pub fn new(full: TexelImage, wrap: TextureMapping) -> Result<Self, OutOfMemory> {
        let size = full.size();
        let given = match full {
            TexelImage::Srgb8(codes) => TexelTable::Srgb8(padded(codes.into_values())),
            TexelImage::Float16(texels) => TexelTable::Float16(padded(texels.into_values())),
        };
        Self::from_levels(given, 1, size, wrap)
    }

    /// The same for a picture that comes with its first `halvings`.
    pub fn with_mip_levels(
        full: Raster<[u8; 3]>,
        halvings: &[&[[u8; 3]]],
        wrap: TextureMapping,
    ) -> Result<Self, OutOfMemory> {
        let (size, mut codes) = (full.size(), full.into_values());
        OutOfMemory::probe(size, 1)?;
        codes.reserve_exact(
            halvings.iter().map(|level| level.len()).sum::<usize>() + 2 * RUN_LENGTH,
        );
        halvings.iter().for_each(|level| codes.extend_from_slice(level));
        Self::from_levels(TexelTable::Srgb8(padded(codes)), 1 + halvings.len(), size, wrap)
    }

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
        let mut halvings: Vec<Texel> = bytemuck::zeroed_vec(count + RUN_LENGTH);

        let (mut levels, mut finer, mut start) = (Vec::new(), 0, 0);
        for (index, size) in sizes.iter().enumerate() {
            if index == supplied_levels {
                start = 0;
            }
            if index >= supplied_levels {
                let (made, rest) = halvings.split_at_mut(start);
                let (from, texels) = (sizes[index - 1], &mut rest[..size.area()]);
                match &supplied {
                    TexelTable::Srgb8(codes) if start == 0 => {
                        downsample(&codes[finer..], from, mapping, texels)
                    }
                    TexelTable::Float16(floats) if start == 0 => {
                        downsample(&floats[finer..], from, mapping, texels)
                    }
                    _ => downsample(&made[finer..], from, mapping, texels),
                }
            }
            levels.push([start, size.width, size.height, 0].map(|part| part as u32));
            (finer, start) = (start, start + size.area());
        }
        let (mean, radial_profile) = (halvings[finer].into(), OnceLock::new());
        Ok(Self {
            mapping,
            supplied,
            supplied_levels,
            generated: TexelTable::Float16(halvings.into()),
            levels,
            mean,
            radial_profile,
        })
    }

    pub fn size(&self) -> Size {
        let [_, width, height, _] = self.levels[0].map(|part| part as usize);
        Size { width, height }
    }

    /// The full-resolution texels, row by row, if they are stored as 8-bit sRGB.
    pub fn srgb8_texels(&self) -> Option<&[[u8; 3]]> {
        match &self.supplied {
            TexelTable::Srgb8(codes) => Some(&codes[..self.size().area()]),
            TexelTable::Float16(_) => None,
        }
    }

    /// The light of the finest level that is at most this wide.
    pub fn mip_level_within(&self, most: usize) -> Raster<Linear> {
        let wider = self.levels.partition_point(|level| level[1] as usize > most);
        let level = wider.min(self.levels.len() - 1);
        let [start, width, height, _] = self.levels[level].map(|part| part as usize);
        let size = Size { width, height };
        let light =
            match if level < self.supplied_levels { &self.supplied } else { &self.generated } {
                TexelTable::Srgb8(codes) => PixelFormat::decode(&codes[start..], size.area()),
                TexelTable::Float16(texels) => PixelFormat::decode(&texels[start..], size.area()),
            };
        Raster::from_values(size, light.into_owned())
    }

    /// The luminance and the solid angle of each patch of a panorama, a few degrees across.
    pub fn coarse_luminances(&self) -> Vec<[f64; 2]> {
        let level = self.mip_level_within(128.min(self.size().halved().width));
        let size = level.size();
        let patches = (0..size.height).flat_map(|row| {
            let angle = solid_angle(size, row).into();
            level.row(row).iter().map(move |light| [light.luminance().into(), angle])
        });
        patches.collect()
    }
}

/// The solid angle of a texel in one row of a panorama.
pub fn solid_angle(size: Size, row: usize) -> f32 {
    let half_row = FRAC_PI_2 / size.height as f32;
    2.0 * TAU * (half_row * (2 * row + 1) as f32).sin() * half_row.sin() / size.width as f32
}

fn downsample<T: PixelFormat>(level: &[T], size: Size, wrap: TextureMapping, texels: &mut [Texel]) {
    let sides = if wrap == TextureMapping::Sphere { BorderMode::Wrap } else { BorderMode::Mirror };
    Resampler::between(
        level,
        CropWindow::whole(size, sides),
        CropWindow::whole(size.halved(), sides),
    )
    .for_each_row(texels, |_, light, texels| Texel::pack(light, texels));
}
