//! A lookup table from a display's colors to others, as a colorist makes one.

use crate::kernel::{Bundle, Index, LookupTable, Real, Vector, inlined, unrolled};

/// A curve for each channel, a cube of colors, or the one and then the other.
#[derive(Debug, Default)]
pub struct Lut {
    pub curves: Option<LutTable>,
    pub cube: Option<LutTable>,
}

/// The colors that a LUT gives, at even steps of the colors that it takes.
#[derive(Debug)]
pub struct LutTable {
    /// How many there are along a channel.
    pub size: usize,
    /// The least color that they span, and the greatest.
    pub domain: [[f64; 3]; 2],
    /// In a cube red changes fastest, and blue slowest.
    pub colors: LookupTable<[f32; 4]>,
}

impl Lut {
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
    /// The entry before each channel, and the part of the way to the next.
    #[inline(always)]
    fn locate<V: Real>(&self, color: [V; 3]) -> [Vector<V>; 2] {
        let ([least, most], last) = (self.domain, (self.size - 1) as f64);
        let mut place = Vector(color);
        unrolled!(channel < 3 => {
            let scale = last / (most[channel] - least[channel]);
            place[channel] = ((color[channel] - least[channel]) * scale).clamped(0.0, last);
        });
        let entry = place.map_each(inlined!(|place: V| place.floor().at_most(last - 1.0)));
        [entry, place - entry]
    }

    #[inline(always)]
    fn interpolate_1d<V: Real>(&self, mut color: [V; 3]) -> [V; 3] {
        let [entry, part] = self.locate(color);
        unrolled!(channel < 3 => {
            let at = inlined!(|entry: V| Index(entry).gather_vec4(&self.colors)[channel]);
            color[channel] = at(entry[channel]).mix(at(entry[channel] + 1.0), part[channel]);
        });
        color
    }

    /// Interpolates in a tetrahedron, which keeps grays on the cube's diagonal.
    #[inline(always)]
    fn interpolate_3d<V: Real>(&self, color: [V; 3]) -> [V; 3] {
        let [entry, Vector([r, g, b])] = self.locate(color);
        let strides = Vector::splat(r, [0, 1, 2].map(|power| (self.size as f64).powi(power)));
        let (most, least) = (r.max(g).max(b), r.min(g).min(b));
        let middle = r + g + b - most - least;
        // The way to the far corner goes along the channel with the greatest part first, and the least last.
        let first =
            V::select(most.le(r), strides[0], V::select(most.le(g), strides[1], strides[2]));
        let last =
            V::select(b.le(least), strides[2], V::select(g.le(least), strides[1], strides[0]));
        let (near, far) = (entry.dot(strides), (entry + Vector::filled(r.one())).dot(strides));
        let mut sum = Vector::filled(r.zero());
        for (corner, weight) in [
            (near, -most + 1.0),
            (near + first, most - middle),
            (far - last, middle - least),
            (far, least),
        ] {
            sum = sum.add_scaled(Index(corner).gather_vec4(&self.colors), weight);
        }
        [sum[0], sum[1], sum[2]]
    }
}
