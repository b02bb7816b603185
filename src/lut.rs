//! Color lookup tables (LUTs), as a colorist exports them, from display-encoded RGB to display-encoded RGB.
//!
//! They come from `.cube` files, and post-processing applies one last, in a [compute kernel](crate::kernel) with one
//! pixel per SIMD lane. `V` is a float per lane, and `Index(i).gather_vec4` reads each lane's entry i of a
//! `LookupTable`, a read-only array. `map_each` maps components, `unrolled!` is an unrolled `for`, and `inlined!`
//! inlines a closure.

use crate::kernel::{Bundle as _, Index, LookupTable, Real, Vector, inlined, unrolled};

/// A 1D LUT, a 3D LUT, or the first as a shaper for the second.
#[derive(Debug, Default)]
pub struct Lut {
    /// The 1D LUT: a curve for each channel.
    pub curves: Option<LutTable>,
    /// The 3D LUT.
    pub cube: Option<LutTable>,
}

/// The output colors of a 1D or a 3D LUT, at evenly spaced inputs.
#[derive(Debug)]
pub struct LutTable {
    /// The number of entries along each channel, which is at least 2.
    pub size: usize,
    /// The input color of the first entry, and of the last. Inputs outside this range are clamped.
    pub domain: [[f64; 3]; 2],
    /// Each entry's RGB, and 0 as padding. In a 3D LUT red changes fastest, and blue slowest.
    pub colors: LookupTable<[f32; 4]>,
}

impl Lut {
    /// Applies the LUT, and clamps the result to the range from 0 to 1.
    #[inline(always)]
    pub fn apply<V: Real>(&self, mut color: [V; 3]) -> [V; 3] {
        if let Some(curves) = &self.curves {
            color = curves.interpolate_1d(color);
        }
        if let Some(cube) = &self.cube {
            color = cube.interpolate_3d(color);
        }
        color.map_each(inlined!(|channel: V| channel.clamped(0.0, 1.0)))
    }
}

impl LutTable {
    /// For each channel, the index of the entry below the color, and the fraction of the way to the next.
    #[inline(always)]
    fn locate<V: Real>(&self, color: [V; 3]) -> [Vector<V>; 2] {
        let ([low, high], last) = (self.domain, (self.size - 1) as f64);
        let mut position = Vector(color);
        unrolled!(channel < 3 => {
            let scale = last / (high[channel] - low[channel]);
            position[channel] = ((color[channel] - low[channel]) * scale).clamped(0.0, last);
        });
        let entry = position.map_each(inlined!(|position: V| position.floor().at_most(last - 1.0)));
        [entry, position - entry]
    }

    /// Linear interpolation of each channel along its own curve.
    #[inline(always)]
    fn interpolate_1d<V: Real>(&self, mut color: [V; 3]) -> [V; 3] {
        let [entry, fraction] = self.locate(color);
        unrolled!(channel < 3 => {
            let at = inlined!(|entry: V| Index(entry).gather_vec4(&self.colors)[channel]);
            color[channel] = at(entry[channel]).mix(at(entry[channel] + 1.0), fraction[channel]);
        });
        color
    }

    /// Tetrahedral interpolation. Unlike trilinear, it gives grays only from the entries on the cube's gray diagonal.
    #[inline(always)]
    fn interpolate_3d<V: Real>(&self, color: [V; 3]) -> [V; 3] {
        let [entry, Vector([r, g, b])] = self.locate(color);
        let strides = Vector::splat(r, [0, 1, 2].map(|power| (self.size as f64).powi(power)));
        let (high, low) = (r.max(g).max(b), r.min(g).min(b));
        let middle = r + g + b - high - low;
        // The tetrahedron's edges lead from the cell's near corner to its far one: first along the channel with the
        // greatest fraction, and last along the one with the least. The weights are barycentric coordinates.
        let first =
            V::select(high.le(r), strides[0], V::select(high.le(g), strides[1], strides[2]));
        let last = V::select(b.le(low), strides[2], V::select(g.le(low), strides[1], strides[0]));
        let (near, far) = (entry.dot(strides), (entry + Vector::filled(r.one())).dot(strides));
        let mut sum = Vector::filled(r.zero());
        for (corner, weight) in [
            (near, -high + 1.0),
            (near + first, high - middle),
            (far - last, middle - low),
            (far, low),
        ] {
            sum = sum.add_scaled(Index(corner).gather_vec4(&self.colors), weight);
        }
        [sum[0], sum[1], sum[2]]
    }
}
