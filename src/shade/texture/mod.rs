//! Textures in linear light, filtered over an elliptical footprint.
//!
//! This is Greene and Heckbert's elliptical weighted average, on the mipmap level whose texels are
//! just finer than the ellipse is narrow.

pub mod builtin;

pub mod file;
mod footprint;
pub mod sphere;
mod texel;

use std::f32::consts::{FRAC_PI_2, TAU};

pub use footprint::{Footprint, place_on_lanes, place_on_panorama, with_streak};
pub use texel::{Texel, Texels};

use crate::color::Linear;
use crate::lanes::math::cell;
use crate::raster::{Border, Light, OutOfMemory, Raster, Resampled, Size};

/// The variance, in texels², of the filter that joins the texels of one level into a picture.
const RECONSTRUCTION: f32 = 0.2;
/// Under this variance a footprint adds next to nothing to that.
const MAGNIFIED: f32 = 0.16;
/// The filter is (1 − d²/R²)³, whose R² is this many times its variance.
const SUPPORT: f32 = 10.0;

/// What a texture is wrapped around.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surface {
    /// An equirectangular panorama, which has no edges.
    Sphere,
    Plane,
}

/// A picture and its halvings, down to one texel.
#[derive(Debug)]
pub struct Texture {
    surface: Surface,
    size: Size,
    full: Texels,
    /// There is at least one.
    halvings: Vec<Raster<Texel>>,
}

/// The covariance of a filter on one level, in texels².
#[derive(Clone, Copy)]
struct Ellipse {
    xy: f32,
    yy: f32,
    determinant: f32,
}

impl Texture {
    pub fn new(full: Texels, surface: Surface) -> Result<Self, OutOfMemory> {
        let first = match &full {
            Texels::Codes(codes) => halve(codes, surface)?,
            Texels::Floats(texels) => halve(texels, surface)?,
        };
        let mut halvings = vec![first];
        while let Some(last) = halvings.last().filter(|level| level.size().area() > 1) {
            halvings.push(halve(last, surface)?);
        }
        Ok(Self { surface, size: full.size(), full, halvings })
    }

    pub fn size(&self) -> Size {
        self.size
    }

    /// The finest halving that is at most this wide.
    pub fn reduced(&self, width: usize) -> &Raster<Texel> {
        let wider = self.halvings.partition_point(|level| level.size().width > width);
        &self.halvings[wider.min(self.halvings.len() - 1)]
    }

    /// The luminance and the solid angle of each patch of a panorama, a few degrees across.
    pub fn patches(&self) -> Vec<[f64; 2]> {
        let level = self.reduced(128);
        let size = level.size();
        let patches = (0..size.height).flat_map(|row| {
            let angle = solid_angle(size, row).into();
            level.row(row).iter().map(move |&texel| [Linear::from(texel).luminance().into(), angle])
        });
        patches.collect()
    }

    /// The mean light over a footprint.
    pub fn sample(&self, &Footprint { center, axes, longest }: &Footprint) -> Linear {
        let [a, b] = axes.map(|[u, v]| [u * self.size.width as f32, v * self.size.height as f32]);
        let (xx, yy) = (a[0] * a[0] + b[0] * b[0], a[1] * a[1] + b[1] * b[1]);
        let magnified = (xx + yy < MAGNIFIED).then(|| match &self.full {
            Texels::Codes(codes) => magnify(codes, center),
            Texels::Floats(texels) => magnify(texels, center),
        });
        if let Some(Some(light)) = magnified {
            return light;
        }
        let xy = a[0] * a[1] + b[0] * b[1];
        let major = 0.5 * (xx + yy) + (0.25 * (xx - yy).powi(2) + xy * xy).sqrt() + 1e-12;
        let minor = (a[0] * b[1] - a[1] * b[0]).powi(2) / major;

        // Level n has already been blurred by a variance of (4ⁿ − 1)/4 texels² of level 0.
        let room = (minor + RECONSTRUCTION + 0.25) / (RECONSTRUCTION + 0.25);
        let coarseness = room.max(4.0 * major / longest.powi(2)).max(1.0);
        let level = whole_log4(coarseness);
        if level >= self.halvings.len() || !(major + center[0] + center[1]).is_finite() {
            return self.halvings[self.halvings.len() - 1].values()[0].into();
        }
        let shrink = 1.0 / (1u64 << (2 * level)) as f32;
        let pad = ((RECONSTRUCTION + 0.25) * shrink - 0.25).max(RECONSTRUCTION - minor * shrink);
        let determinant = (major * shrink + pad) * (minor * shrink + pad);
        let ellipse = Ellipse { xy: xy * shrink, yy: yy * shrink + pad, determinant };
        match (level, &self.full) {
            (0, Texels::Codes(codes)) => self.average(codes, center, ellipse),
            (0, Texels::Floats(texels)) => self.average(texels, center, ellipse),
            _ => self.average(&self.halvings[level - 1], center, ellipse),
        }
    }

    /// The weighted mean on one level.
    #[inline]
    fn average<T: Light>(&self, level: &Raster<T>, [u, v]: [f32; 2], ellipse: Ellipse) -> Linear {
        let Ellipse { xy, yy, determinant } = ellipse;
        let size = level.size();
        let (x, y) = (u * size.width as f32 - 0.5, v * size.height as f32 - 0.5);
        let half_height = (SUPPORT * yy).sqrt();
        let half_width = (SUPPORT * determinant / yy).sqrt();
        let (per_height, per_width) = (1.0 / half_height, 1.0 / half_width);
        let lean = xy / yy;
        let columns = cell(2.0 * half_width) as usize + 1;

        let mut sum = Linear::NONE;
        let mut total = 0.0;
        let top = cell(y - half_height) as isize + 1;
        for row in top..top + cell(2.0 * half_height) as isize + 1 {
            let down = row as f32 - y;
            let middle = x + lean * down;
            let height = 1.0 - (down * per_height).powi(2);
            let first = cell(middle - half_width) as isize + 1;
            let mut across = (first as f32 - middle) * per_width;
            let add = |texel: T| {
                let root = height - across * across;
                let weight = if root > 0.0 { root * root * root } else { 0.0 };
                sum += texel.into() * weight;
                total += weight;
                across += per_width;
            };
            if (row as usize) < size.height && first >= 0 && first as usize + columns <= size.width
            {
                level.row(row as usize)[first as usize..][..columns].iter().copied().for_each(add);
            } else {
                (first..).take(columns).map(|col| self.past_edge(level, col, row)).for_each(add);
            }
        }
        sum * (1.0 / total)
    }

    fn past_edge<T: Light>(&self, level: &Raster<T>, col: isize, row: isize) -> T {
        let size = level.size();
        let col = match self.surface {
            Surface::Plane => Border::Mirror.index(col, size.width),
            Surface::Sphere => {
                // Past a pole, one comes down on the other side of the sphere.
                let poles = row.div_euclid(size.height as isize);
                Border::Wrap.index(col + poles * (size.width / 2) as isize, size.width)
            }
        };
        level.row(Border::Mirror.index(row, size.height))[col]
    }
}

/// The solid angle of a texel in one row of a panorama.
pub fn solid_angle(size: Size, row: usize) -> f32 {
    let half_row = FRAC_PI_2 / size.height as f32;
    2.0 * TAU * (half_row * (2 * row + 1) as f32).sin() * half_row.sin() / size.width as f32
}

fn halve<T: Light>(level: &Raster<T>, surface: Surface) -> Result<Raster<Texel>, OutOfMemory> {
    let sides = if surface == Surface::Sphere { Border::Wrap } else { Border::Mirror };
    Resampled::new(level, level.size().halved(), sides).to_raster()
}

/// The quadratic B-spline through the texels around a place, unless that is at an edge. It is nearly
/// the same filter, at a third of the cost.
#[inline]
fn magnify<T: Light>(level: &Raster<T>, [u, v]: [f32; 2]) -> Option<Linear> {
    let size = level.size();
    let spline = |at: f32| {
        let whole = cell(at);
        let t = at - whole as f32;
        ((whole - 1) as usize, [0.5 * (1.0 - t) * (1.0 - t), 0.5 + t * (1.0 - t), 0.5 * t * t])
    };
    let (left, across) = spline(u * size.width as f32);
    let (top, down) = spline(v * size.height as f32);
    if left >= size.width.saturating_sub(2) || top >= size.height.saturating_sub(2) {
        return None;
    }
    let mut sum = Linear::NONE;
    for (row, weight) in (top..).zip(down) {
        let texels = &level.row(row)[left..][..3];
        let light = |col: usize| texels[col].into() * across[col];
        sum += (light(0) + light(1) + light(2)) * weight;
    }
    Some(sum)
}

/// The logarithm to the base 4 of a number of at least 1, rounded down, from its exponent's bits.
#[inline]
fn whole_log4(x: f32) -> usize {
    ((x.to_bits() >> 23) as usize - 127) / 2
}
