//! The mean of a texture over an elliptical footprint.
//!
//! This is Greene and Heckbert's elliptical weighted average, on the mipmap level whose texels are
//! just finer than the ellipse is narrow.

use super::footprint::Footprint;
use super::mip_map::{TexelTable, Texture, TextureMapping};
use super::texel::{RUN_LENGTH, TexelFormat};
use crate::kernel::{Bundle, LookupTable, Real, Vector, inlined, math, repeat, unrolled, when};

/// The variance, in texels², of the filter that joins the texels of one level into a picture.
const RECONSTRUCTION_VARIANCE: f64 = 0.2;
/// The filter is (1 − d²/R²)³, whose R² is this many times its variance.
const SUPPORT_PER_VARIANCE: f64 = 10.0;
/// A level is taken from this much less variance than it is blurred by. The widest filters on the level before it
/// would cost the most, and it is at most a sixth wider than they are.
const LOD_BIAS: f64 = 1.3;

/// A filter on one level, in its texels.
struct EwaEllipse<V: Real> {
    /// The level's first texel in its table, and its size.
    start: V::Word,
    width: V,
    height: V,
    x: V,
    y: V,
    half_height: V,
    /// Half of its middle row, and how far each row is to the right of the one above.
    half_width: V,
    shear: V,
}

impl Texture {
    /// The mean light over a footprint, for the `live` lanes.
    #[inline(always)]
    pub fn sample<V: Real>(&self, footprint: &Footprint<V>, live: V::Mask) -> Vector<V, 4> {
        let zero = footprint.max_anisotropy.zero();
        zero.no_inline(inlined!(|| {
            let (level, ellipse) = self.level_and_ellipse(footprint);
            let is_given = level.below(self.supplied_levels as f64 - 0.5);
            let is_halving = !is_given & level.below(self.levels.len() as f64 - 1.5);
            let mut sums = (Vector::filled(zero), zero);
            for (table, is_here) in [(&self.supplied, is_given), (&self.generated, is_halving)] {
                when!(live & is_here => [sums] {
                    sums = match table {
                        TexelTable::Srgb8(codes) => self.weighted_sum(codes, &ellipse, live & is_here),
                        TexelTable::Float16(texels) => self.weighted_sum(texels, &ellipse, live & is_here),
                    };
                });
            }
            let (light, weight) = sums;
            let mean = Vector::splat(zero, self.mean.0.map(f64::from));
            (light * weight.recip()).if_else(weight.above(0.0), mean)
        }))
    }

    /// The level for a footprint, and the filter there.
    #[inline(always)]
    fn level_and_ellipse<V: Real>(
        &self,
        &Footprint { center, axes, max_anisotropy }: &Footprint<V>,
    ) -> (V, EwaEllipse<V>) {
        let size = self.size();
        let texels = Vector::splat(max_anisotropy, [size.width as f64, size.height as f64]);
        let [a, b] = [axes[0] * texels, axes[1] * texels];
        let (xx, yy) = (a[0] * a[0] + b[0] * b[0], a[1] * a[1] + b[1] * b[1]);
        let xy = a[0] * a[1] + b[0] * b[1];
        let major = (xx + yy) * 0.5 + ((xx - yy).square() * 0.25 + xy * xy).sqrt() + 1e-12;
        let minor = a.perp_dot(b).square() / major;

        // Level n has already been blurred by a variance of (4ⁿ − 1)/4 texels² of level 0.
        let room = (minor * (1.0 / (RECONSTRUCTION_VARIANCE + 0.25)) + 1.0) * LOD_BIAS;
        let coarseness =
            room.max(major * 4.0 / max_anisotropy.square()).at_most(1e30).at_least(1.0);
        let level = (coarseness.split_exponent().0 * 0.5).floor();
        let shrink = (level * -2.0).exp2_int();
        let (major, minor) = (major * shrink, minor * shrink);
        let pad = (shrink * (RECONSTRUCTION_VARIANCE + 0.25) - 0.25)
            .max(-minor + RECONSTRUCTION_VARIANCE);
        let (xy, yy) = (xy * shrink, yy * shrink + pad);

        let [start, width, height, _] = V::gather4(&self.levels, level.to_int());
        let (width, height) = (V::from_int(width), V::from_int(height));
        let ellipse = EwaEllipse {
            start,
            width,
            height,
            x: center[0].clamped(0.0, 1.0) * width - 0.5,
            y: center[1].clamped(0.0, 1.0) * height - 0.5,
            half_height: (yy * SUPPORT_PER_VARIANCE).sqrt(),
            half_width: ((major + pad) * (minor + pad) * SUPPORT_PER_VARIANCE / yy).sqrt(),
            shear: xy / yy,
        };
        (level, ellipse)
    }

    /// The weighted sum of the texels in an ellipse, a run at a time, and the sum of their weights.
    #[inline(always)]
    fn weighted_sum<V: Real, T: TexelFormat>(
        &self,
        table: &LookupTable<T>,
        ellipse: &EwaEllipse<V>,
        live: V::Mask,
    ) -> (Vector<V, 4>, V) {
        let &EwaEllipse { start, width, height, x, y, half_height, half_width, shear } = ellipse;
        let (per_height, per_width) = (half_height.recip(), half_width.recip());
        let (mut light, mut total) = (Vector::filled(x.zero()), x.zero());
        let (mut row, mut done) = ((y - half_height).ceil(), x.zero());
        repeat!(while live & row.lt(y + half_height) => [row, done, light, total] {
            let down = row - y;
            let middle = shear.mul_add(down, x);
            let (mut first, mut end) = ((middle - half_width).ceil(), middle + half_width);
            if self.mapping == TextureMapping::Plane {
                (first, end) = (first.at_least(0.0), end.min(width));
            }
            first = first + done;

            let (mut line, mut col) = (row, first);
            when!(live & (row.below(0.0) | height.le(row) | col.below(0.0) | width.le(col)) => [line, col] {
                // Past a pole, one comes down on the other side of the sphere.
                let (within, edges) = math::rem_div(row, height);
                let (mirrored, _) = math::rem_div(edges, edges.splat(2.0));
                line = V::select(mirrored.is_set(), height - within - 1.0, within);
                let across = if self.mapping == TextureMapping::Sphere { mirrored * (width * 0.5).floor() } else { x.zero() };
                (col, _) = math::rem_div(col + across, width);
            });
            let length = (width - col).clamped(1.0, RUN_LENGTH as f64);
            let texels = T::load_run::<V>(table, start + line.to_int() * width.to_int() + col.to_int());

            let top = -(down * per_height).square() + 1.0;
            unrolled!(step < RUN_LENGTH => {
                let root = top - ((first - middle + step as f64) * per_width).square();
                let weight = (root * root * root).zero_unless(root.above(0.0) & length.above(step as f64));
                (light, total) = (light.add_scaled(texels[step], weight), total + weight);
            });
            let goes_on = (first + length).lt(end);
            (row, done) = (row + V::flag(!goes_on), (done + length).zero_unless(goes_on));
        });
        (light, total)
    }
}
