//! The mean of a texture over an elliptical footprint.
//!
//! This is Greene and Heckbert's elliptical weighted average, on the mipmap level whose texels are
//! just finer than the ellipse is narrow.

use super::texel::{RUN, Stored};
use super::{Footprint, Store, Texture, Wrap};
use crate::lanes::{Bundle, Real, Table, Vector, inlined, math, repeat, unrolled, when};

/// The variance, in texels², of the filter that joins the texels of one level into a picture.
const RECONSTRUCTION: f64 = 0.2;
/// The filter is (1 − d²/R²)³, whose R² is this many times its variance.
const SUPPORT: f64 = 10.0;
/// A level is taken from this much less variance than it is blurred by. The widest filters on the level before it
/// would cost the most, and it is at most a sixth wider than they are.
const HASTE: f64 = 1.3;

/// A filter on one level, in its texels.
struct Ellipse<V: Real> {
    /// The level's first texel in its table, and its size.
    start: V::Word,
    width: V,
    height: V,
    x: V,
    y: V,
    half_height: V,
    /// Half of its middle row, and how far each row is to the right of the one above.
    half_width: V,
    lean: V,
}

impl Texture {
    /// The mean light over a footprint, for the `live` lanes.
    #[inline(always)]
    pub fn sample<V: Real>(&self, footprint: &Footprint<V>, live: V::Mask) -> Vector<V, 4> {
        let zero = footprint.longest.zero();
        zero.apart(inlined!(|| {
            let (level, ellipse) = self.ellipse(footprint);
            let is_given = level.below(self.given_levels as f64 - 0.5);
            let is_halving = !is_given & level.below(self.levels.len() as f64 - 1.5);
            let mut sums = (Vector::filled(zero), zero);
            for (table, is_here) in [(&self.given, is_given), (&self.halvings, is_halving)] {
                when!(live & is_here => [sums] {
                    sums = match table {
                        Store::Codes(codes) => self.sum(codes, &ellipse, live & is_here),
                        Store::Floats(texels) => self.sum(texels, &ellipse, live & is_here),
                    };
                });
            }
            let (light, weight) = sums;
            let mean = Vector::splat(zero, self.mean.0.map(f64::from));
            (light * weight.recip()).or_else(weight.above(0.0), mean)
        }))
    }

    /// The level for a footprint, and the filter there.
    #[inline(always)]
    fn ellipse<V: Real>(
        &self,
        &Footprint { center, axes, longest }: &Footprint<V>,
    ) -> (V, Ellipse<V>) {
        let size = self.size();
        let texels = Vector::splat(longest, [size.width as f64, size.height as f64]);
        let [a, b] = [axes[0] * texels, axes[1] * texels];
        let (xx, yy) = (a[0] * a[0] + b[0] * b[0], a[1] * a[1] + b[1] * b[1]);
        let xy = a[0] * a[1] + b[0] * b[1];
        let major = (xx + yy) * 0.5 + ((xx - yy).square() * 0.25 + xy * xy).sqrt() + 1e-12;
        let minor = a.area_with(b).square() / major;

        // Level n has already been blurred by a variance of (4ⁿ − 1)/4 texels² of level 0.
        let room = (minor * (1.0 / (RECONSTRUCTION + 0.25)) + 1.0) * HASTE;
        let coarseness = room.max(major * 4.0 / longest.square()).at_most(1e30).at_least(1.0);
        let level = (coarseness.split_exponent().0 * 0.5).floor();
        let shrink = (level * -2.0).power_of_two();
        let (major, minor) = (major * shrink, minor * shrink);
        let pad = (shrink * (RECONSTRUCTION + 0.25) - 0.25).max(-minor + RECONSTRUCTION);
        let (xy, yy) = (xy * shrink, yy * shrink + pad);

        let [start, width, height, _] = V::gather_four(&self.levels, level.whole());
        let (width, height) = (V::from_whole(width), V::from_whole(height));
        let ellipse = Ellipse {
            start,
            width,
            height,
            x: center[0].within(0.0, 1.0) * width - 0.5,
            y: center[1].within(0.0, 1.0) * height - 0.5,
            half_height: (yy * SUPPORT).sqrt(),
            half_width: ((major + pad) * (minor + pad) * SUPPORT / yy).sqrt(),
            lean: xy / yy,
        };
        (level, ellipse)
    }

    /// The weighted sum of the texels in an ellipse, a run at a time, and the sum of their weights.
    #[inline(always)]
    fn sum<V: Real, T: Stored>(
        &self,
        table: &Table<T>,
        ellipse: &Ellipse<V>,
        live: V::Mask,
    ) -> (Vector<V, 4>, V) {
        let &Ellipse { start, width, height, x, y, half_height, half_width, lean } = ellipse;
        let (per_height, per_width) = (half_height.recip(), half_width.recip());
        let (mut light, mut total) = (Vector::filled(x.zero()), x.zero());
        let (mut row, mut done) = ((y - half_height).ceil(), x.zero());
        repeat!(while live & row.lt(y + half_height) => [row, done, light, total] {
            let down = row - y;
            let middle = lean.mul_add(down, x);
            let (mut first, mut end) = ((middle - half_width).ceil(), middle + half_width);
            if self.wrap == Wrap::Plane {
                (first, end) = (first.at_least(0.0), end.min(width));
            }
            first = first + done;

            let (mut line, mut col) = (row, first);
            when!(live & (row.below(0.0) | height.le(row) | col.below(0.0) | width.le(col)) => [line, col] {
                // Past a pole, one comes down on the other side of the sphere.
                let (within, edges) = math::remainder(row, height);
                let (mirrored, _) = math::remainder(edges, edges.splat(2.0));
                line = V::select(mirrored.is_set(), height - within - 1.0, within);
                let across = if self.wrap == Wrap::Sphere { mirrored * (width * 0.5).floor() } else { x.zero() };
                (col, _) = math::remainder(col + across, width);
            });
            let length = (width - col).within(1.0, RUN as f64);
            let texels = T::run::<V>(table, start + line.whole() * width.whole() + col.whole());

            let top = -(down * per_height).square() + 1.0;
            unrolled!(step < RUN => {
                let root = top - ((first - middle + step as f64) * per_width).square();
                let weight = (root * root * root).only(root.above(0.0) & length.above(step as f64));
                (light, total) = (light.plus(texels[step], weight), total + weight);
            });
            let goes_on = (first + length).lt(end);
            (row, done) = (row + V::flag(!goes_on), (done + length).only(goes_on));
        });
        (light, total)
    }
}
