//! The sky as the six faces of a cube, each a grid of cells, for finding what is near a direction.

use std::ops::Range;

use nalgebra::Matrix3;

use crate::lanes::{Bundle, Number, Vector};

/// No direction on a face goes less far than this toward it.
pub const CORNER: f64 = 0.577;

/// A box around some directions.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub low: [f64; 3],
    pub high: [f64; 3],
}

/// Those of a box at any angle. The first two are the ends of the edge that is likely to be longest.
pub type Corners = [[f64; 3]; 8];

/// Some cells of a face: the same number from each of some rows, each run a little further along than the last.
pub struct Swath {
    pub face: usize,
    pub rows: Range<usize>,
    /// The first row's run begins in the cell that holds this place, and each next one's this much further on. A run
    /// may reach off the face.
    pub start: f64,
    pub lean: f64,
    pub width: usize,
}

impl Swath {
    /// The first column in a row, which is counted from its own first.
    #[inline(always)]
    pub fn first<V: Number>(&self, row: V) -> V {
        (row * self.lean + self.start).floor()
    }
}

impl Bounds {
    /// Its corners, turned.
    pub fn corners(&self, turn: &Matrix3<f64>) -> Corners {
        std::array::from_fn(|corner| {
            let ends = std::array::from_fn(|axis| {
                if corner >> axis & 1 == 0 { self.low[axis] } else { self.high[axis] }
            });
            (turn * nalgebra::Vector3::from(ends)).into()
        })
    }

    #[inline(always)]
    pub fn hold<V: Number>(&self, Vector([x, y, z]): Vector<V>) -> V::Mask {
        let Self { low, high } = self;
        x.above(low[0])
            & x.below(high[0])
            & y.above(low[1])
            & y.below(high[1])
            & z.above(low[2])
            & z.below(high[2])
    }

    pub fn diameter(&self) -> f64 {
        (Vector(self.high) - Vector(self.low)).length()
    }
}

/// A place on the cube: a face, and two coordinates from −1 to 1.
#[derive(Clone, Copy, Debug)]
pub struct OnCube<V> {
    pub face: V,
    pub at: Vector<V, 2>,
}

impl<V: Number> OnCube<V> {
    /// The unit direction through it.
    #[inline(always)]
    pub fn direction(self) -> Vector<V> {
        let (([on_y, on_z], sign), Vector([across, down])) = (axis_of(self.face), self.at);
        Vector(
            [down, sign, across]
                .or_else(on_y, [across, down, sign].or_else(on_z, [sign, across, down])),
        )
        .unit()
    }

    #[inline(always)]
    pub fn of(Vector([x, y, z]): Vector<V>) -> Self {
        let (along_x, along_y, along_z) =
            ([x.zero(), x, y, z], [x.constant(2.0), y, z, x], [x.constant(4.0), z, x, y]);
        let rest = along_y.or_else(z.abs().le(y.abs()), along_z);
        let [face, depth, across, down] = along_x.or_else(rest[1].abs().le(x.abs()), rest);
        Self {
            face: face + V::flag(depth.below(0.0)),
            at: Vector([across, down]) * depth.abs().recip(),
        }
    }
}

/// Which of the axes a face is on, as two flags for y and for z, and its sign along that.
#[inline(always)]
fn axis_of<V: Number>(face: V) -> ([V::Mask; 2], V) {
    let axis = (face * 0.5).floor();
    ([axis.is(axis.one()), axis.above(1.5)], (face - axis * 2.0) * -2.0 + 1.0)
}

/// How far a vector goes toward a face, across it and down it.
#[inline(always)]
pub fn facing<V: Number>(face: V, Vector([x, y, z]): Vector<V>) -> (V, Vector<V, 2>) {
    let ([on_y, on_z], sign) = axis_of(face);
    let [depth, across, down] = [y, z, x].or_else(on_y, [z, x, y].or_else(on_z, [x, y, z]));
    (depth * sign, Vector([across, down]))
}

/// The solid angle at a place on a face, over the area there.
#[inline(always)]
pub fn foreshortening<V: Number>(at: Vector<V, 2>) -> V {
    let squared = at.squared() + 1.0;
    (squared * squared.sqrt()).recip()
}

/// A cube with this many cells along each edge.
#[derive(Clone, Copy, Debug)]
pub struct Cube(pub usize);

impl Cube {
    pub fn cells(self) -> usize {
        6 * self.0 * self.0
    }

    /// The width of a cell in the middle of a face, in radians.
    pub fn cell_width(self) -> f64 {
        2.0 / self.0 as f64
    }

    pub fn index(self, face: usize, row: usize, col: usize) -> usize {
        (face * self.0 + row) * self.0 + col
    }

    /// The place on a face that is this many cells across it and down it.
    #[inline(always)]
    pub fn place<V: Number>(self, Vector([col, row]): Vector<V, 2>) -> Vector<V, 2> {
        Vector([col * self.cell_width() - 1.0, row * self.cell_width() - 1.0])
    }

    pub fn index_of(self, direction: [f32; 3]) -> usize {
        let OnCube { face, at } = OnCube::of(Vector(direction.map(f64::from)));
        self.index(face as usize, self.line(at[1]), self.line(at[0]))
    }

    fn line(self, coordinate: f64) -> usize {
        ((((coordinate + 1.0) * 0.5 * self.0 as f64) as i32).max(0) as usize).min(self.0 - 1)
    }

    /// The cells that a box may touch.
    pub fn bands(self, corners: &Corners) -> impl Iterator<Item = Swath> {
        (0..6).filter_map(move |face| {
            let (axis, sign) = (face / 2, if face % 2 == 0 { 1.0 } else { -1.0 });
            let [near, far] = range(corners.map(|corner| corner[axis] * sign));
            if far < CORNER {
                return None;
            }
            // Where it reaches behind the face's edge, its part there is taken to be at that depth.
            let lines = |next: usize| {
                let [low, high] = range(corners.map(|corner| corner[(axis + next) % 3]));
                let [from, to] =
                    range([low / far, high / far, low / near.max(CORNER), high / near.max(CORNER)]);
                (from <= 1.0 && to >= -1.0).then(|| self.line(from)..self.line(to) + 1)
            };
            let (columns, rows) = (lines(1)?, lines(2)?);
            let upright =
                Swath { face, start: columns.start as f64, lean: 0.0, width: columns.len(), rows };
            let leaning = (near > 0.5 * CORNER).then(|| self.leaning(corners, &upright));
            Some(leaning.filter(|band| band.width < upright.width).unwrap_or(upright))
        })
    }

    /// The same rows, with runs that follow a box's long edge.
    fn leaning(self, corners: &Corners, &Swath { face, ref rows, .. }: &Swath) -> Swath {
        let cells = corners.map(|corner| {
            [1, 2].map(|next| {
                (corner[(face / 2 + next) % 3] / corner[face / 2].abs() + 1.0) / self.cell_width()
            })
        });
        let rise = cells[1][1] - cells[0][1];
        let lean = if rise.abs() > 1.0 { (cells[1][0] - cells[0][0]) / rise } else { 0.0 };
        let [from, to] = range(cells.map(|[col, row]| col - lean * (row - rows.start as f64)));
        // A row has a height of its own, and a kernel may round its start otherwise.
        let (start, end) = (from + lean.min(0.0) - 0.1, to + lean.max(0.0) + 0.1);
        Swath { face, rows: rows.clone(), start, lean, width: (end - start) as usize + 2 }
    }
}

/// The least and the greatest of some numbers.
fn range<const N: usize>(values: [f64; N]) -> [f64; 2] {
    values.into_iter().fold([values[0]; 2], |[low, high], value| {
        [Number::min(value, low), Number::max(value, high)]
    })
}
