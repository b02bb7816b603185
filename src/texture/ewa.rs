//! EWA texture filtering: the mean of a texture over an elliptical footprint.
//!
//! This is Greene and Heckbert's elliptical weighted average, on the one MIP level whose texels are just finer than the
//! ellipse's minor axis. The weight is a polynomial that approximates a Gaussian. The functions are for [compute
//! kernels](crate::kernel), with one lookup per SIMD lane. `when!` and `repeat!` are a masked `if` and loop, and list
//! what they change. `no_inline` compiles an `inlined!` closure once for all callers.

use super::footprint::Footprint;
use super::mip_map::{TexelTable, Texture, TextureMapping};
use super::texel::{RUN_LENGTH, TexelFormat};
use crate::kernel::{
    Bundle as _, LookupTable, Real, Vector, inlined, math, repeat, unrolled, when,
};

/// The variance, in texels², of the reconstruction filter that makes a continuous image of one level's texels.
const RECONSTRUCTION_VARIANCE: f64 = 0.2;
/// The weight at a distance d is (1 − d²/R²)³. In two dimensions, its R² is this many times its variance.
const SUPPORT_PER_VARIANCE: f64 = 10.0;
/// A bias toward coarser levels, as a factor on the variance that selects the level. It skips the widest filters on the
/// finer level, which cost the most, and widens them by at most a sixth.
const LOD_BIAS: f64 = 1.3;

/// The support of the filter on one MIP level, in that level's texels, whose centers are at integers.
struct EwaEllipse<V: Real> {
    /// The index of the level's first texel in its table.
    start: V::Word,
    /// The level's width and height.
    width: V,
    height: V,
    /// The column and the row of the ellipse's center.
    x: V,
    y: V,
    /// Half of the ellipse's vertical extent.
    half_height: V,
    /// Half of the horizontal chord through the center.
    half_width: V,
    /// How far the middle of each horizontal chord is to the right of the one a row above.
    shear: V,
}

impl Texture {
    /// The filtered, premultiplied RGBA over a footprint, an ellipse in texture coordinates. Only the `active` lanes
    /// are computed.
    #[inline(always)]
    pub fn sample<V: Real>(&self, footprint: &Footprint<V>, active: V::Mask) -> Vector<V, 4> {
        let zero = footprint.max_anisotropy.zero();
        zero.no_inline(inlined!(|| {
            let (level, ellipse) = self.level_and_ellipse(footprint);
            // The finest levels are *supplied* with the image, and the rest *generated*. Each kind has its own table.
            let is_supplied = level.below(self.supplied_levels as f64 - 0.5);
            let is_generated = !is_supplied & level.below(self.levels.len() as f64 - 1.5);
            let mut sums = (Vector::filled(zero), zero);
            for (table, is_in_table) in [(&self.supplied, is_supplied), (&self.generated, is_generated)] {
                when!(active & is_in_table => [sums] {
                    sums = match table {
                        TexelTable::Srgb8(codes) => self.weighted_sum(codes, &ellipse, active & is_in_table),
                        TexelTable::Float16(texels) => self.weighted_sum(texels, &ellipse, active & is_in_table),
                    };
                });
            }
            let (color, weight) = sums;
            // The last level, and any beyond it, is in neither mask. It has no weight, and gives the texture's mean.
            let mean = Vector::splat(zero, self.mean.0.map(f64::from));
            (color * weight.recip()).if_else(weight.above(0.0), mean)
        }))
    }

    /// Selects the MIP level for a footprint, and returns it with the filter's support on that level.
    #[inline(always)]
    fn level_and_ellipse<V: Real>(
        &self,
        &Footprint { center, axes, max_anisotropy }: &Footprint<V>,
    ) -> (V, EwaEllipse<V>) {
        let size = self.size();
        let texels = Vector::splat(max_anisotropy, [size.width as f64, size.height as f64]);
        let [a, b] = [axes[0] * texels, axes[1] * texels];
        // The footprint's covariance in texels of level 0, and its eigenvalues `major` and `minor`.
        let (xx, yy) = (a[0] * a[0] + b[0] * b[0], a[1] * a[1] + b[1] * b[1]);
        let xy = a[0] * a[1] + b[0] * b[1];
        let major = (xx + yy) * 0.5 + ((xx - yy).square() * 0.25 + xy * xy).sqrt() + 1e-12;
        let minor = a.perp_dot(b).square() / major;

        // Level n is already blurred by a variance of (4ⁿ − 1)/4 texels² of level 0. Find the greatest 4ⁿ for which
        // that leaves the reconstruction filter's variance along the minor axis. Go coarser if the major axis would
        // otherwise span more than `max_anisotropy` texels.
        let max_area_ratio = (minor * (1.0 / (RECONSTRUCTION_VARIANCE + 0.25)) + 1.0) * LOD_BIAS;
        let area_ratio =
            max_area_ratio.max(major * 4.0 / max_anisotropy.square()).at_most(1e30).at_least(1.0);
        // The level is ⌊log₄⌋ of the ratio of its texels' area to those of level 0.
        let level = (area_ratio.split_exponent().0 * 0.5).floor();
        // Convert variances to this level's texels.
        let variance_scale = (level * -2.0).exp2_int();
        let (major, minor) = (major * variance_scale, minor * variance_scale);
        // Add level 0's reconstruction filter and take off the level's own blur, but keep at least a reconstruction
        // filter.
        let extra_variance = (variance_scale * (RECONSTRUCTION_VARIANCE + 0.25) - 0.25)
            .max(-minor + RECONSTRUCTION_VARIANCE);
        let (xy, yy) = (xy * variance_scale, yy * variance_scale + extra_variance);
        let determinant = (major + extra_variance) * (minor + extra_variance);

        let [start, width, height, _] = V::gather4(&self.levels, level.to_int());
        let (width, height) = (V::from_int(width), V::from_int(height));
        let ellipse = EwaEllipse {
            start,
            width,
            height,
            x: center[0].clamped(0.0, 1.0) * width - 0.5,
            y: center[1].clamped(0.0, 1.0) * height - 0.5,
            half_height: (yy * SUPPORT_PER_VARIANCE).sqrt(),
            half_width: (determinant * SUPPORT_PER_VARIANCE / yy).sqrt(),
            shear: xy / yy,
        };
        (level, ellipse)
    }

    /// The weighted sum of the texels in an ellipse, and the sum of their weights.
    ///
    /// Each iteration reads one run of up to [`RUN_LENGTH`] texels of a row, so lanes with different ellipses share one
    /// loop.
    #[inline(always)]
    fn weighted_sum<V: Real, T: TexelFormat>(
        &self,
        table: &LookupTable<T>,
        ellipse: &EwaEllipse<V>,
        active: V::Mask,
    ) -> (Vector<V, 4>, V) {
        let &EwaEllipse { start, width, height, x, y, half_height, half_width, shear } = ellipse;
        let (inverse_height, inverse_width) = (half_height.recip(), half_width.recip());
        let (mut color, mut total_weight) = (Vector::filled(x.zero()), x.zero());
        let (mut row, mut columns_done) = ((y - half_height).ceil(), x.zero());
        repeat!(while active & row.lt(y + half_height) => [row, columns_done, color, total_weight] {
            // `columns_done` counts the texels of this row that earlier runs have read.
            let dy = row - y;
            let middle = shear.mul_add(dy, x);
            let (mut first, mut end) = ((middle - half_width).ceil(), middle + half_width);
            if self.mapping == TextureMapping::Plane {
                (first, end) = (first.at_least(0.0), end.min(width));
            }
            first = first + columns_done;

            // Bring a run that starts outside the level back into it. Rows are mirrored, and columns wrap around.
            let (mut stored_row, mut col) = (row, first);
            when!(active & (row.below(0.0) | height.le(row) | col.below(0.0) | width.le(col)) => [stored_row, col] {
                // On a sphere, a row past a pole continues half a turn away in longitude.
                let (wrapped_row, edges_crossed) = math::rem_div(row, height);
                let (mirrored, _) = math::rem_div(edges_crossed, edges_crossed.splat(2.0));
                stored_row = V::select(mirrored.is_set(), height - wrapped_row - 1.0, wrapped_row);
                let is_sphere = self.mapping == TextureMapping::Sphere;
                let pole_shift = if is_sphere { mirrored * (width * 0.5).floor() } else { x.zero() };
                (col, _) = math::rem_div(col + pole_shift, width);
            });
            let length = (width - col).clamped(1.0, RUN_LENGTH as f64);
            let texels = T::load_run::<V>(table, start + stored_row.to_int() * width.to_int() + col.to_int());

            // `falloff` is 1 − d²/R² at a texel, and `row_falloff` is its value in the middle of this row's chord.
            let row_falloff = -(dy * inverse_height).square() + 1.0;
            unrolled!(step < RUN_LENGTH => {
                let falloff = row_falloff - ((first - middle + step as f64) * inverse_width).square();
                let cubed = falloff * falloff * falloff;
                let weight = cubed.zero_unless(falloff.above(0.0) & length.above(step as f64));
                (color, total_weight) = (color.add_scaled(texels[step], weight), total_weight + weight);
            });
            let row_continues = (first + length).lt(end);
            (row, columns_done) = (row + V::flag(!row_continues), (columns_done + length).zero_unless(row_continues));
        });
        (color, total_weight)
    }
}
