//! Light that slides through the picture as a camera turns, drawn out along its path.

use super::Tally;
use crate::beams::Lattice;
use crate::color::Linear;
use crate::lanes::{Bundle, Index, Item, Kernel, Number, Planes, Real, Vector, inlined, repeat};
use crate::matter::Tap;
use crate::raster::Region;

/// Where the pixels of a camera that turns or zooms are, in the picture that it has in the middle of a moment.
pub struct Slide {
    /// At the moment's start and at its end. Each takes (1, x, y), in pixels from the center, to a multiple of the same.
    pub homographies: [[[f64; 3]; 3]; 2],
    /// The center of the picture, and that of the wider one in the middle of the moment.
    pub centers: [[f64; 2]; 2],
}

/// A parabola in that wider picture.
pub struct Path<V> {
    pub middle: Vector<V, 2>,
    /// From there to its start, and to its end.
    pub ends: [Vector<V, 2>; 2],
}

impl Slide {
    #[inline(always)]
    pub fn path<V: Number>(&self, pixel: Vector<V, 2>) -> Path<V> {
        let own @ Vector([x, y]) = pixel - Vector::splat(pixel[0], self.centers[0]);
        let end = inlined!(|homography: &[[f64; 3]; 3]| {
            let Vector([depth, right, down]) = Vector([x.one(), x, y]).turned(homography);
            Vector([right, down]) * depth.at_least(1e-9).recip() - own
        });
        Path {
            middle: own + Vector::splat(x, self.centers[1]),
            ends: [end(&self.homographies[0]), end(&self.homographies[1])],
        }
    }
}

impl<V: Number> Path<V> {
    /// The place at a time from −½ to ½.
    #[inline(always)]
    fn at(&self, time: V) -> Vector<V, 2> {
        let [start, end] = self.ends;
        self.middle.plus(end - start, time).plus(start + end, time.square() * 2.0)
    }
}

impl Tally {
    /// Adds to each pixel the mean along its path of another tally, which must hold all of that path.
    pub fn smear(&mut self, still: &Self, slide: &Slide) {
        for (sheet, sums) in &mut self.sheets {
            let light = &still.read(*sheet, Linear::WHITE, Linear::NONE);
            Smear { light, from: still.lattice.region, slide, lattice: &self.lattice, sums }
                .launch(self.lattice.region.size.area());
        }
        self.rays += still.rays;
    }
}

struct Smear<'a> {
    /// The pixels of a region of the wider picture, row by row.
    light: &'a [Linear],
    from: Region,
    slide: &'a Slide,
    lattice: &'a Lattice,
    sums: &'a mut Planes<Vector<f64, 4>>,
}

impl Smear<'_> {
    /// The light at a place, from the four pixels around it.
    #[inline(always)]
    fn between<V: Real>(&self, place: Vector<V, 2>) -> Vector<V, 4> {
        let (Region { left, top, size }, light) = (self.from, Linear::fours(self.light));
        let [x, y] = [place[0] - left as f64, place[1] - top as f64];
        let first = y.floor() * size.width as f64 + x.floor();
        let row = inlined!(|first: V| Index(first)
            .read_four(light)
            .mix(Index(first + 1.0).read_four(light), x - x.floor()));
        row(first).mix(row(first + size.width as f64), y - y.floor())
    }
}

impl Kernel for Smear<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let Region { left, top, size } = self.lattice.region;
        let point = size.place_of(item);
        let path = self.slide.path(point + Vector::splat(item.zero, [left as f64, top as f64]));
        // One tap to a pixel of the path leaves no beads on a star's streak.
        let taps = (path.ends[0].length() + path.ends[1].length()).floor() + 1.0;
        let slot = Index(self.lattice.slot(point));
        let mut sum = self.sums.get(slot);
        repeat!(for index in taps.only(item.exists) => [sum] {
            let Tap { offset, length } = Tap::new(index, taps);
            sum = sum.plus(self.between(path.at(offset)), length);
        });
        self.sums.scatter(slot, item.exists, sum);
    }
}
