//! Motion blur as a filter on the image, for a camera that only turns or zooms.
//!
//! Such a camera keeps its rays, and only moves them to other pixels. So the renderer makes one *still* in the middle
//! of a shutter interval, with a margin (overscan), and each pixel takes the mean of that still along its own path
//! through it. This spares a fast pan from ray marching a volume anew at dozens of instants.
//!
//! A `Kernel` is a compute kernel, and `V` has one of its items per SIMD lane; see [`crate::kernel`]. `repeat!` is a
//! masked loop, and lists what it changes. `inlined!` forces a closure inline. A `FilmTile` holds the pixel sums of one
//! rectangle of an image.

use super::FilmTile;
use crate::beams::Lattice;
use crate::color::Linear;
use crate::kernel::{
    Bundle as _, Index, Item, Kernel, Number, Real, SoaBuffer, Vector, inlined, repeat,
};
use crate::matter::TimeSample;
use crate::raster::Region;

/// Where the pixels of a camera that turns or zooms are in the still, during one shutter interval.
pub struct PanWarp {
    /// The homographies from the picture to the still, at the interval's start and at its end. Each acts on homogeneous
    /// coordinates (1, x, y), with x and y in pixels from the center.
    pub homographies: [[[f64; 3]; 3]; 2],
    /// The centers of the picture and of the still, each in its own pixels.
    pub centers: [[f64; 2]; 2],
}

/// A pixel's path through the still: the parabola through its positions at the interval's start, middle and end.
pub struct PixelPath<V> {
    /// The position in the middle of the interval, in the still's pixels.
    pub middle: Vector<V, 2>,
    /// The offsets from `middle` to the start and to the end.
    pub ends: [Vector<V, 2>; 2],
}

impl PanWarp {
    /// The path of a pixel of the picture.
    #[inline(always)]
    pub fn path<V: Number>(&self, pixel: Vector<V, 2>) -> PixelPath<V> {
        let from_center @ Vector([x, y]) = pixel - Vector::splat(pixel[0], self.centers[0]);
        let end = inlined!(|homography: &[[f64; 3]; 3]| {
            let Vector([w, right, down]) = Vector([x.one(), x, y]).transformed(homography);
            Vector([right, down]) * w.at_least(1e-9).recip() - from_center
        });
        PixelPath {
            middle: from_center + Vector::splat(x, self.centers[1]),
            ends: [end(&self.homographies[0]), end(&self.homographies[1])],
        }
    }
}

impl<V: Number> PixelPath<V> {
    /// The position at a time from −½, the interval's start, to ½, its end.
    #[inline(always)]
    fn at(&self, time: V) -> Vector<V, 2> {
        let [start, end] = self.ends;
        self.middle.add_scaled(end - start, time).add_scaled(start + end, time.square() * 2.0)
    }
}

impl FilmTile {
    /// Adds to each pixel the mean of `still` along the pixel's path, in each of the tile's images (AOVs). The still
    /// must cover the whole of every path.
    pub fn smear(&mut self, still: &Self, warp: &PanWarp) {
        for (aov, sums) in &mut self.aovs {
            // A gain of 1 and an offset of 0 in each channel.
            let (gain, offset) = (Linear::WHITE, Linear::NONE);
            let source = &still.read(*aov, gain, offset);
            SmearAlongPaths {
                source,
                source_region: still.lattice.region,
                warp,
                lattice: &self.lattice,
                sums,
            }
            .launch(self.lattice.region.size.area());
        }
        self.rays_traced += still.rays_traced;
    }
}

/// Adds the mean of `source` along each pixel's path to that pixel's RGBA in `sums`.
struct SmearAlongPaths<'a> {
    /// The still's pixels in `source_region`, in row-major order.
    source: &'a [Linear],
    source_region: Region,
    warp: &'a PanWarp,
    /// The tile's region of the picture, and each pixel's *slot*: its index in `sums`.
    lattice: &'a Lattice,
    sums: &'a mut SoaBuffer<Vector<f64, 4>>,
}

impl SmearAlongPaths<'_> {
    /// The still's value at a position in its pixels, interpolated from the four around it.
    #[inline(always)]
    fn bilinear<V: Real>(&self, position: Vector<V, 2>) -> Vector<V, 4> {
        let (Region { left, top, size }, pixels) =
            (self.source_region, Linear::as_vec4s(self.source));
        let [x, y] = [position[0] - left as f64, position[1] - top as f64];
        let first = y.floor() * size.width as f64 + x.floor();
        let row = inlined!(|first: V| Index(first)
            .gather_vec4(pixels)
            .mix(Index(first + 1.0).gather_vec4(pixels), x - x.floor()));
        row(first).mix(row(first + size.width as f64), y - y.floor())
    }
}

impl Kernel for SmearAlongPaths<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let Region { left, top, size } = self.lattice.region;
        let point = size.pixel_of(item);
        let path = self.warp.path(point + Vector::splat(item.zero, [left as f64, top as f64]));
        // One time sample for each pixel of the path keeps a star's streak from breaking into beads.
        let sample_count = (path.ends[0].length() + path.ends[1].length()).floor() + 1.0;
        let slot = Index(self.lattice.slot(point));
        let mut sum = self.sums.get(slot);
        repeat!(for index in sample_count.zero_unless(item.active) => [sum] {
            let TimeSample { offset, length } = TimeSample::new(index, sample_count);
            sum = sum.add_scaled(self.bilinear(path.at(offset)), length);
        });
        self.sums.scatter(slot, item.active, sum);
    }
}
