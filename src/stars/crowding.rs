//! How crowded with faint stars each part of the sky is, from 0 to 1. That follows the Milky Way's own
//! light, so they gather in its clouds and thin out in its dust lanes.

use super::Frame;
use super::cube::{Cube, OnCube, foreshortening};
use crate::color::{Linear, luminance};
use crate::lanes::{Bundle, Index, Item, Kernel, Real, Table, Vector, inlined, math};
use crate::raster::Raster;
use crate::texture::{Texture, place_on_panorama};

/// The Milky Way's luminance at which the stars are as crowded as they get.
const CROWDED: f64 = 0.16;
/// The cells along an edge of the cube, which are under half a degree for the lanes and 2° for the clouds.
const FINE_CELLS: usize = 256;
const SMOOTH_CELLS: usize = 48;
/// The reach of a beam, in fine cells, over which it loses the lanes. At twice that they are gone.
const SHARP_REACH: f64 = 3.46;

#[derive(Debug)]
pub struct Crowding {
    fine: Map,
    smooth: Map,
}

/// The crowding at the corners of a cube's cells, and then enough more that four can be read from the last.
#[derive(Debug)]
struct Map {
    cells: usize,
    corners: Table<f32>,
}

impl Crowding {
    pub fn new(milky_way: &Texture, frame: Frame) -> Self {
        let turn = Frame::Galactic.panorama_from_j2000() * frame.panorama_from_j2000().transpose();
        let [fine, smooth] = [FINE_CELLS, SMOOTH_CELLS]
            .map(|cells| Map::new(milky_way, turn.transpose().into(), cells));
        Self { fine, smooth }
    }

    /// Its integral over the sphere.
    pub fn solid_angle(&self) -> f64 {
        let cube = Cube(SMOOTH_CELLS);
        let parts = (0..cube.cells()).map(|index| {
            let at = cube.place(Vector(
                [index % cube.0, index / cube.0 % cube.0].map(|line| line as f64 + 0.5),
            ));
            self.smooth.at(OnCube { face: (index / cube.0.pow(2)) as f64, at }) * foreshortening(at)
        });
        parts.sum::<f64>() * cube.cell_width().powi(2)
    }

    /// Its value at the fine corner that is nearest to a place.
    #[inline(always)]
    pub fn near<V: Real>(&self, OnCube { face, at }: OnCube<V>) -> V {
        let corner = self.fine.cells(at).each(inlined!(|cells: V| cells.round()));
        V::from_bits(V::gather(&self.fine.corners, self.fine.index(face, corner).whole()))
    }

    /// About its mean under a beam with this reach.
    #[inline(always)]
    pub fn mean<V: Real>(&self, direction: Vector<V>, reach: V) -> V {
        let place = OnCube::of(direction);
        let blur =
            (reach * (1.0 / (SHARP_REACH * Cube(FINE_CELLS).cell_width())) - 1.0).within(0.0, 1.0);
        self.fine.at(place).mix(self.smooth.at(place), blur)
    }
}

impl Map {
    fn new(milky_way: &Texture, galactic_from_panorama: [[f64; 3]; 3], cells: usize) -> Self {
        let (panorama, count) = (&milky_way.reduced(4 * cells), (cells + 1).pow(2));
        let mut corners = vec![0.0; 6 * count + 3];
        for (face, corners) in corners.chunks_exact_mut(count).enumerate() {
            ReadCrowding { panorama, galactic_from_panorama, cube: Cube(cells), face, corners }
                .launch(count);
        }
        Self { cells, corners: corners.into() }
    }

    /// How many cells across its face and down it a place is.
    #[inline(always)]
    fn cells<V: Real>(&self, at: Vector<V, 2>) -> Vector<V, 2> {
        at.each(inlined!(|at: V| (at + 1.0) * (self.cells as f64 / 2.0)))
    }

    #[inline(always)]
    fn index<V: Real>(&self, face: V, Vector([col, row]): Vector<V, 2>) -> V {
        let side = (self.cells + 1) as f64;
        (face * side + row) * side + col
    }

    #[inline(always)]
    fn at<V: Real>(&self, OnCube { face, at }: OnCube<V>) -> V {
        let cells = self.cells(at);
        let corner =
            cells.each(inlined!(|cells: V| cells.floor().within(0.0, (self.cells - 1) as f64)));
        let (first, Vector([across, down])) = (Index(self.index(face, corner)), cells - corner);
        let row = first
            .read_four(&self.corners)
            .mix(Index(first.0 + (self.cells + 1) as f64).read_four(&self.corners), down);
        row[0].mix(row[1], across)
    }
}

/// The corners of one face.
struct ReadCrowding<'a> {
    panorama: &'a Raster<Linear>,
    galactic_from_panorama: [[f64; 3]; 3],
    cube: Cube,
    face: usize,
    corners: &'a mut [f32],
}

impl Kernel for ReadCrowding<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (col, row) = math::remainder(item.index(), item.zero + (self.cube.0 + 1) as f64);
        let direction =
            OnCube { face: item.zero + self.face as f64, at: self.cube.place(Vector([col, row])) }
                .direction();
        let Vector([u, v]) = place_on_panorama(direction.turned(&self.galactic_from_panorama));
        let [width, height] =
            [self.panorama.size().width, self.panorama.size().height].map(|side| side as f64);
        let texel = (v * height).floor().at_most(height - 1.0) * width
            + (u * width).floor().at_most(width - 1.0);
        let Vector([red, green, blue, _]) = Index(texel).read_four(self.panorama.values());
        // The galaxy's plane has about ten times the stars of its poles.
        let root = (luminance(Vector([red, green, blue])) * (1.0 / CROWDED)).at_most(1.0).sqrt();
        item.store(bytemuck::cast_slice_mut(self.corners), (root * root.sqrt()).to_bits());
    }
}
