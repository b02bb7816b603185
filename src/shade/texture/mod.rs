//! Textures in linear light, filtered over an elliptical footprint.
//!
//! This is Greene and Heckbert's elliptical weighted average, on the mipmap level whose texels are
//! just finer than the ellipse is narrow.

pub mod builtin;
pub mod file;

use std::f32::consts::{PI, TAU};
use std::ops::Range;

use nalgebra::Vector3;

use crate::color::Linear;
use crate::lanes::math;
use crate::raster::{Border, OutOfMemory, Raster, Resampled, Stored};

/// The variance, in texels², of the filter that joins the texels of one level into a picture.
const RECONSTRUCTION: f32 = 0.2;
/// Under this variance a footprint adds next to nothing to that.
const MAGNIFIED: f32 = 0.16;
/// The filter is (1 − d²/R²)³, whose R² is this many times its variance.
const SUPPORT: f32 = 10.0;

/// Four unsigned 16-bit floats, each with 6 bits of exponent and 10 of mantissa. Unlike IEEE
/// half floats they hold the sun of an HDR panorama, and unpack with a shift and a product.
#[derive(Clone, Copy, Debug, Default)]
pub struct Texel([u16; 4]);

impl Texel {
    const BIAS: f32 = (1u128 << 96) as f32;
    const RANGE: Range<f32> = 1e-9..4e9;
}

impl Stored for Texel {
    /// NaN, infinite and negative channels become 0, so that they cannot spread.
    #[inline]
    fn store(light: Linear) -> Self {
        let Range { start, end } = Self::RANGE;
        let light = light.map(|channel| if channel > start { channel } else { 0.0 });
        let light = light.map(|channel| if channel < f32::INFINITY { channel } else { 0.0 });
        let light =
            light.map(|channel| if channel < end { channel } else { end }) * (1.0 / Self::BIAS);
        let pack = |channel: usize| ((light.0[channel].to_bits() + (1 << 12)) >> 13) as u16;
        Self([pack(0), pack(1), pack(2), pack(3)])
    }

    #[inline]
    fn load(self) -> Linear {
        let unpack = |channel: usize| f32::from_bits(u32::from(self.0[channel]) << 13);
        Linear([unpack(0), unpack(1), unpack(2), unpack(3)]) * Self::BIAS
    }
}

/// What a texture is wrapped around.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surface {
    /// An equirectangular panorama, which has no edges.
    Sphere,
    Plane,
}

/// A part of a texture, whose coordinates run from 0 to 1 rightward and downward.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    pub center: [f32; 2],
    /// Two conjugate semi-axes of the ellipse at one standard deviation.
    pub axes: [[f32; 2]; 2],
    /// The most texels that one standard deviation may span. A longer ellipse is widened.
    pub longest: f32,
}

impl Footprint {
    /// The part of a panorama around a unit direction in its own frame, which moves by any `drift`.
    #[inline]
    pub fn on_sphere(
        d: Vector3<f32>,
        axes: [Vector3<f32>; 2],
        drift: Option<Vector3<f32>>,
        longest: f32,
    ) -> Self {
        let level = (d.x * d.x + d.y * d.y).max(1e-14).sqrt();
        let angle = |y: f32, x: f32| math::rough_atan2(f64::from(y), f64::from(x)) as f32;
        let per_level = 1.0 / level;
        let center = [0.5 + angle(d.y, -d.x) / TAU, angle(level, d.z) / PI];
        let on_map = |step: Vector3<f32>| {
            let east = (d.y * step.x - d.x * step.y) * per_level;
            let south = d.z * (d.x * step.x + d.y * step.y) * per_level - level * step.z;
            [east * per_level * (1.0 / TAU), south * (1.0 / PI)]
        };
        let axes = [on_map(axes[0]), on_map(axes[1])];
        Self { center, axes: drift.map_or(axes, |drift| with_streak(axes, on_map(drift))), longest }
    }
}

/// The axes of a footprint that is drawn out evenly along a streak. Covariances add, and the sum's
/// Cholesky factor is a pair of axes again.
#[inline]
pub fn with_streak([a, b]: [[f32; 2]; 2], streak: [f32; 2]) -> [[f32; 2]; 2] {
    let moment = |i: usize, j: usize| a[i] * a[j] + b[i] * b[j] + streak[i] * streak[j] / 12.0;
    let first = moment(0, 0).sqrt().max(1e-18);
    let shared = moment(0, 1) / first;
    [[first, shared], [0.0, (moment(1, 1) - shared * shared).max(0.0).sqrt()]]
}

/// A picture and its halvings, down to one texel.
#[derive(Debug)]
pub struct Texture {
    surface: Surface,
    levels: Vec<Raster<Texel>>,
}

impl Texture {
    pub fn new(texels: Raster<Texel>, surface: Surface) -> Result<Self, OutOfMemory> {
        let sides = if surface == Surface::Sphere { Border::Wrap } else { Border::Mirror };
        let mut levels = vec![texels];
        while let Some(last) = levels.last().filter(|level| level.size().area() > 1) {
            levels.push(Resampled::new(last, last.size().halved(), sides).to_raster()?);
        }
        Ok(Self { surface, levels })
    }

    /// The mean light over a footprint.
    pub fn sample(&self, footprint: &Footprint) -> Linear {
        let size = self.levels[0].size();
        let [a, b] = footprint.axes.map(|[u, v]| [u * size.width as f32, v * size.height as f32]);
        let (xx, yy) = (a[0] * a[0] + b[0] * b[0], a[1] * a[1] + b[1] * b[1]);
        if let Some(light) = (xx + yy < MAGNIFIED).then(|| self.magnify(footprint.center)).flatten()
        {
            return light;
        }
        let xy = a[0] * a[1] + b[0] * b[1];
        let major = 0.5 * (xx + yy) + (0.25 * (xx - yy).powi(2) + xy * xy).sqrt() + 1e-12;
        let minor = (a[0] * b[1] - a[1] * b[0]).powi(2) / major;

        // Level n has already been blurred by a variance of (4ⁿ − 1)/4 texels² of level 0.
        let room = (minor + RECONSTRUCTION + 0.25) / (RECONSTRUCTION + 0.25);
        let coarseness = room.max(4.0 * major / footprint.longest.powi(2)).max(1.0);
        let index = ((coarseness.to_bits() >> 23) as usize - 127) / 2;
        if index + 1 >= self.levels.len() || !major.is_finite() {
            return self.levels[self.levels.len() - 1].values()[0].load();
        }
        let shrink = f32::from_bits((127 - 2 * index as u32) << 23);
        let pad = ((RECONSTRUCTION + 0.25) * shrink - 0.25).max(RECONSTRUCTION - minor * shrink);
        let determinant = (major * shrink + pad) * (minor * shrink + pad);
        self.average(index, footprint.center, xy * shrink, yy * shrink + pad, determinant)
    }

    /// The quadratic B-spline through the texels around a place, unless that is at an edge. It is
    /// nearly the same filter, at a third of the cost.
    #[inline]
    fn magnify(&self, [u, v]: [f32; 2]) -> Option<Linear> {
        let level = &self.levels[0];
        let size = self.levels[0].size();
        let spline = |at: f32| {
            let whole = at as i32;
            let t = at - (at as i32) as f32;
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
            sum += (texels[0].load() * across[0]
                + texels[1].load() * across[1]
                + texels[2].load() * across[2])
                * weight;
        }
        Some(sum)
    }

    /// The weighted mean on one level, given the filter's covariance there.
    #[inline]
    fn average(
        &self,
        index: usize,
        center: [f32; 2],
        xy: f32,
        yy: f32,
        determinant: f32,
    ) -> Linear {
        let level = &self.levels[index];
        let size = self.levels[index].size();
        let (x, y) = (center[0] * size.width as f32 - 0.5, center[1] * size.height as f32 - 0.5);
        let half_height = (SUPPORT * yy).sqrt();
        let half_width = (SUPPORT * determinant / yy).sqrt();
        let lean = xy / yy;
        let per_height = 1.0 / half_height;
        let per_width = 1.0 / half_width;
        let (rows, columns) = ((2.0 * half_height) as isize + 1, (2.0 * half_width) as usize + 1);

        let mut sum = Linear::NONE;
        let mut total = 0.0;
        let top = next_whole(y - half_height);
        for row in top..top + rows {
            let down = row as f32 - y;
            let middle = x + lean * down;
            let height = 1.0 - (down * per_height).powi(2);
            let first = next_whole(middle - half_width);
            let mut across = (first as f32 - middle) * per_width;
            let mut add = |texel: &Texel| {
                let root = height - across * across;
                let weight = if root > 0.0 { root * root * root } else { 0.0 };
                sum += texel.load() * weight;
                total += weight;
                across += per_width;
            };
            let inside = (row as usize) < size.height && first >= 0;
            match inside
                .then(|| level.row(row as usize).get(first as usize..first as usize + columns))
            {
                Some(Some(texels)) => texels.iter().for_each(add),
                _ => (first..)
                    .take(columns)
                    .for_each(|col| add(self.texel_past_edge(level, col, row))),
            }
        }
        sum * (1.0 / total)
    }

    fn texel_past_edge<'a>(&self, level: &'a Raster<Texel>, col: isize, row: isize) -> &'a Texel {
        let size = level.size();
        let col = match self.surface {
            Surface::Plane => Border::Mirror.index(col, size.width),
            Surface::Sphere => {
                // Past a pole, one comes down on the other side of the sphere.
                let poles = row.div_euclid(size.height as isize);
                Border::Wrap.index(col + poles * (size.width / 2) as isize, size.width)
            }
        };
        &level.row(Border::Mirror.index(row, size.height))[col]
    }
}

/// The least whole number above `x`.
#[inline]
fn next_whole(x: f32) -> isize {
    let truncated = x as i32;
    (truncated + i32::from(truncated as f32 <= x)) as isize
}
