//! Textures in linear light: a picture and its halvings, for kernels to filter. They know nothing of files.

mod filter;
mod footprint;
mod rings;
mod texel;

use std::f32::consts::{FRAC_PI_2, TAU};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

pub use footprint::{Axes, Footprint, place_on_panorama, with_streak};
pub use rings::Rings;
pub use texel::{Texel, Texels};

use crate::color::Linear;
use crate::lanes::Table;
use crate::raster::{Border, Cutout, Light, OutOfMemory, Raster, Resampled, Size};
use texel::RUN;

/// Where a texture's texels come from.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    File(PathBuf),
    MilkyWay,
    Grid,
    Nebula,
    Swatches,
}

/// What a texture is wrapped around.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    /// An equirectangular panorama, which has no edges.
    Sphere,
    Plane,
}

/// A picture and its halvings, down to one texel.
#[derive(Debug)]
pub struct Texture {
    wrap: Wrap,
    /// The levels that were given, one after another, and how many they are.
    given: Store,
    given_levels: usize,
    /// The same for those that were worked out. There is at least one.
    halvings: Store,
    /// For each level: its first texel in its table, its width and its height.
    levels: Vec<[u32; 4]>,
    /// The last halving.
    mean: Linear,
    rings: OnceLock<Arc<Rings>>,
}

/// Texels row by row, and then enough more that a run can be read from the last.
#[derive(Debug)]
enum Store {
    Codes(Table<[u8; 3]>),
    Floats(Table<Texel>),
}

fn padded<T: Light>(mut values: Vec<T>) -> Table<T> {
    values.reserve_exact(2 * RUN);
    values.extend([T::default(); 2 * RUN]);
    values.into()
}

impl Texture {
    pub fn new(full: Texels, wrap: Wrap) -> Result<Self, OutOfMemory> {
        let size = full.size();
        let given = match full {
            Texels::Codes(codes) => Store::Codes(padded(codes.into_values())),
            Texels::Floats(texels) => Store::Floats(padded(texels.into_values())),
        };
        Self::from_levels(given, 1, size, wrap)
    }

    /// The same for a picture that comes with its first `halvings`.
    pub fn with_halvings(
        full: Raster<[u8; 3]>,
        halvings: &[Raster<[u8; 3]>],
        wrap: Wrap,
    ) -> Result<Self, OutOfMemory> {
        let (size, mut codes) = (full.size(), full.into_values());
        OutOfMemory::probe(size, 1)?;
        codes.reserve_exact(
            halvings.iter().map(|level| level.size().area()).sum::<usize>() + 2 * RUN,
        );
        halvings.iter().for_each(|level| codes.extend(level.values()));
        Self::from_levels(Store::Codes(padded(codes)), 1 + halvings.len(), size, wrap)
    }

    fn from_levels(
        given: Store,
        given_levels: usize,
        size: Size,
        wrap: Wrap,
    ) -> Result<Self, OutOfMemory> {
        let mut sizes = vec![size, size.halved()];
        while let Some(last) = sizes.last().filter(|size| size.area() > 1) {
            sizes.push(last.halved());
        }
        let count = sizes[given_levels..].iter().map(|size| size.area()).sum::<usize>();
        OutOfMemory::probe(sizes[0], (count * size_of::<Texel>()).div_ceil(sizes[0].area()))?;
        let mut halvings: Vec<Texel> = bytemuck::zeroed_vec(count + RUN);

        let (mut levels, mut finer, mut start) = (Vec::new(), 0, 0);
        for (index, size) in sizes.iter().enumerate() {
            if index == given_levels {
                start = 0;
            }
            if index >= given_levels {
                let (made, rest) = halvings.split_at_mut(start);
                let (from, texels) = (sizes[index - 1], &mut rest[..size.area()]);
                match &given {
                    Store::Codes(codes) if start == 0 => halve(&codes[finer..], from, wrap, texels),
                    Store::Floats(floats) if start == 0 => {
                        halve(&floats[finer..], from, wrap, texels)
                    }
                    _ => halve(&made[finer..], from, wrap, texels),
                }
            }
            levels.push([start, size.width, size.height, 0].map(|part| part as u32));
            (finer, start) = (start, start + size.area());
        }
        let (mean, rings) = (halvings[finer].into(), OnceLock::new());
        Ok(Self {
            wrap,
            given,
            given_levels,
            halvings: Store::Floats(halvings.into()),
            levels,
            mean,
            rings,
        })
    }

    pub fn size(&self) -> Size {
        let [_, width, height, _] = self.levels[0].map(|part| part as usize);
        Size { width, height }
    }

    /// The means of the rings about its center.
    pub fn rings(&self) -> Arc<Rings> {
        self.rings.get_or_init(|| Rings::new(self).into()).clone()
    }

    /// The light of the finest level that is at most this wide.
    pub fn reduced(&self, most: usize) -> Raster<Linear> {
        let wider = self.levels.partition_point(|level| level[1] as usize > most);
        let level = wider.min(self.levels.len() - 1);
        let [start, width, height, _] = self.levels[level].map(|part| part as usize);
        let size = Size { width, height };
        let light = match if level < self.given_levels { &self.given } else { &self.halvings } {
            Store::Codes(codes) => Light::light(&codes[start..], size.area()),
            Store::Floats(texels) => Light::light(&texels[start..], size.area()),
        };
        Raster::from_values(size, light.into_owned())
    }

    /// The luminance and the solid angle of each patch of a panorama, a few degrees across.
    pub fn patches(&self) -> Vec<[f64; 2]> {
        let level = self.reduced(128.min(self.size().halved().width));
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

fn halve<T: Light>(level: &[T], size: Size, wrap: Wrap, texels: &mut [Texel]) {
    let sides = if wrap == Wrap::Sphere { Border::Wrap } else { Border::Mirror };
    Resampled::between(level, Cutout::whole(size, sides), Cutout::whole(size.halved(), sides))
        .update(texels, |_, light, texels| Texel::pack(light, texels));
}
