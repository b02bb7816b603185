//! Light that slides through the picture as a camera turns, drawn out along its path.

use super::FilmTile;
use crate::beams::Lattice;
use crate::color::Linear;
use crate::kernel::{
    Bundle, Index, Item, Kernel, Number, Real, SoaBuffer, Vector, inlined, repeat,
};
use crate::matter::TimeSample;
use crate::raster::Region;

/// Where the pixels of a camera that turns or zooms are, in the picture that it has in the middle of a moment.
pub struct PanWarp {
    /// At the moment's start and at its end. Each takes (1, x, y), in pixels from the center, to a multiple of the same.
    pub homographies: [[[f64; 3]; 3]; 2],
    /// The center of the picture, and that of the wider one in the middle of the moment.
    pub centers: [[f64; 2]; 2],
}

/// A parabola in that wider picture.
pub struct PixelPath<V> {
    pub middle: Vector<V, 2>,
    /// From there to its start, and to its end.
    pub ends: [Vector<V, 2>; 2],
}

impl PanWarp {
    #[inline(always)]
    pub fn path<V: Number>(&self, pixel: Vector<V, 2>) -> PixelPath<V> {
        let own @ Vector([x, y]) = pixel - Vector::splat(pixel[0], self.centers[0]);
        let end = inlined!(|homography: &[[f64; 3]; 3]| {
            let Vector([depth, right, down]) = Vector([x.one(), x, y]).transformed(homography);
            Vector([right, down]) * depth.at_least(1e-9).recip() - own
        });
        PixelPath {
            middle: own + Vector::splat(x, self.centers[1]),
            ends: [end(&self.homographies[0]), end(&self.homographies[1])],
        }
    }
}

impl<V: Number> PixelPath<V> {
    /// The place at a time from −½ to ½.
    #[inline(always)]
    fn at(&self, time: V) -> Vector<V, 2> {
        let [start, end] = self.ends;
        self.middle.add_scaled(end - start, time).add_scaled(start + end, time.square() * 2.0)
    }
}

impl FilmTile {
    /// Adds to each pixel the mean along its path of another tally, which must hold all of that path.
    pub fn smear(&mut self, still: &Self, warp: &PanWarp) {
        for (sheet, sums) in &mut self.aovs {
            let source = &still.read(*sheet, Linear::WHITE, Linear::NONE);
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

struct SmearAlongPaths<'a> {
    /// The pixels of a region of the wider picture, row by row.
    source: &'a [Linear],
    source_region: Region,
    warp: &'a PanWarp,
    lattice: &'a Lattice,
    sums: &'a mut SoaBuffer<Vector<f64, 4>>,
}

impl SmearAlongPaths<'_> {
    /// The light at a place, from the four pixels around it.
    #[inline(always)]
    fn bilinear<V: Real>(&self, place: Vector<V, 2>) -> Vector<V, 4> {
        let (Region { left, top, size }, light) =
            (self.source_region, Linear::as_vec4s(self.source));
        let [x, y] = [place[0] - left as f64, place[1] - top as f64];
        let first = y.floor() * size.width as f64 + x.floor();
        let row = inlined!(|first: V| Index(first)
            .gather_vec4(light)
            .mix(Index(first + 1.0).gather_vec4(light), x - x.floor()));
        row(first).mix(row(first + size.width as f64), y - y.floor())
    }
}

impl Kernel for SmearAlongPaths<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let Region { left, top, size } = self.lattice.region;
        let point = size.pixel_of(item);
        let path = self.warp.path(point + Vector::splat(item.zero, [left as f64, top as f64]));
        // One tap to a pixel of the path leaves no beads on a star's streak.
        let taps = (path.ends[0].length() + path.ends[1].length()).floor() + 1.0;
        let slot = Index(self.lattice.slot(point));
        let mut sum = self.sums.get(slot);
        repeat!(for index in taps.zero_unless(item.active) => [sum] {
            let TimeSample { offset, length } = TimeSample::new(index, taps);
            sum = sum.add_scaled(self.bilinear(path.at(offset)), length);
        });
        self.sums.scatter(slot, item.active, sum);
    }
}
