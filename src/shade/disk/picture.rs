//! A picture on the disk, which winds up as each of its rings turns at its own rate.

use std::f32::consts::TAU;
use std::sync::OnceLock;

use crate::color::Linear;
use crate::shade::texture::{Footprint, Texture, with_streak};

/// A footprint whose standard deviation in φ is under the first of these is straight. Over the second it
/// goes all around its ring.
const STRAIGHT: f32 = 0.08;
const ALL_AROUND: f32 = 2.0;
/// A bent footprint is followed for this many standard deviations each way.
const REACH: f32 = 2.5;
/// The mean of each ring is tabulated from this many pieces of it, and for at most this many rings.
const PIECES: usize = 96;
const MOST_RINGS: usize = 1024;

pub struct Picture<'a> {
    texture: &'a Texture,
    /// The radius that touches the picture's sides.
    outer: f32,
    /// The sum of the rings' means, from the center out to each.
    sums: OnceLock<Vec<Linear>>,
}

impl<'a> Picture<'a> {
    pub fn new(texture: &'a Texture, outer: f32) -> Self {
        Self { texture, outer, sums: OnceLock::new() }
    }

    /// Half the width of a texel.
    pub fn finest(&self) -> f32 {
        self.outer / self.texture.size().width as f32
    }

    /// The mean over an ellipse in (r, φ), which shear may have drawn out along its ring.
    #[inline]
    pub fn mean(&self, r: f32, phi: f32, axes: [[f32; 2]; 2], longest: f32) -> Linear {
        if axes[0][1].powi(2) + axes[1][1].powi(2) < STRAIGHT.powi(2) {
            self.straight(r, phi, axes, longest)
        } else {
            self.bent(r, phi, axes, longest)
        }
    }

    #[inline]
    fn straight(&self, r: f32, phi: f32, axes: [[f32; 2]; 2], longest: f32) -> Linear {
        let (sin, cos) = phi.sin_cos();
        let scale = 0.5 / self.outer;
        let on_picture = |outward: f32, along: f32| {
            [(outward * cos - along * sin) * scale, -(outward * sin + along * cos) * scale]
        };
        self.texture.sample(&Footprint {
            center: on_picture(r, 0.0).map(|at| at + 0.5),
            axes: axes.map(|[dr, dphi]| on_picture(dr, r * dphi)),
            longest,
        })
    }

    /// Follows the arc in straight pieces.
    fn bent(&self, r: f32, phi: f32, axes: [[f32; 2]; 2], longest: f32) -> Linear {
        // The same ellipse, as one axis that holds all the change of φ and one that holds none.
        let [[around, lean], [_, across]] =
            with_streak(axes.map(|[dr, dphi]| [dphi, dr]), [0.0; 2]);
        if around >= ALL_AROUND || around.is_nan() {
            return self.rings(r, lean.hypot(across));
        }
        // Each piece has this part of the ellipse's length, and the next is twice that further on.
        let part = 0.7 * STRAIGHT / around;
        let spread = (1.0 - part * part).sqrt();
        let each_way = (REACH * spread / (2.0 * part)).ceil() as i32;
        let (mut sum, mut total) = (Linear::NONE, 0.0);
        for place in (-each_way..=each_way).map(|piece| 2.0 * part * piece as f32) {
            let weight = (-0.5 * (place / spread).powi(2)).exp();
            let axes = [[lean * part, around * part], [across, 0.0]];
            sum += self.straight(r + place * lean, phi + place * around, axes, longest) * weight;
            total += weight;
        }
        sum * (1.0 / total)
    }

    /// The mean of the rings about a radius, with this standard deviation.
    fn rings(&self, r: f32, deviation: f32) -> Linear {
        let count = self.texture.size().width.min(MOST_RINGS);
        let width = self.outer / count as f32;
        let sums = self.sums.get_or_init(|| {
            let step = TAU / PIECES as f32;
            let axes = [[0.5 * width, 0.0], [0.0, 0.5 * step]];
            let mut sums = vec![Linear::NONE];
            for ring in 0..count {
                let piece = |piece: usize| {
                    self.straight((ring as f32 + 0.5) * width, piece as f32 * step, axes, 24.0)
                };
                sums.push(
                    sums[ring] + (0..PIECES).map(piece).sum::<Linear>() * (1.0 / PIECES as f32),
                );
            }
            sums
        });
        let up_to = |place: f32| {
            let ring = (place as usize).min(count - 1);
            sums[ring].mix(sums[ring + 1], place - ring as f32)
        };
        let half = (3f32.sqrt() * deviation / width).max(0.5);
        let middle = (r / width).min(count as f32);
        let [from, to] = [(middle - half).max(0.0), (middle + half).min(count as f32)];
        (up_to(to) + up_to(from) * -1.0) * (1.0 / (to - from))
    }
}
