//! The sky as the six faces of a cube, each a grid of cells, for finding what is near a direction.

use std::ops::Range;

use nalgebra::Matrix3;

use crate::kernel::{Bundle, Number, Vector};

/// No direction on a face goes less far than this toward it.
pub const MIN_FACE_DEPTH: f64 = 0.577;

/// A box around some directions.
#[derive(Clone, Copy, Debug)]
pub struct BoundingBox {
    pub low: [f64; 3],
    pub high: [f64; 3],
}

/// Those of a box at any angle. The first two are the ends of the edge that is likely to be longest.
pub type BoxCorners = [[f64; 3]; 8];

/// Some cells of a face: the same number from each of some rows, each run a little further along than the last.
pub struct CellSwath {
    pub face: usize,
    pub rows: Range<usize>,
    /// The first row's run begins in the cell that holds this place, and each next one's this much further on. A run
    /// may reach off the face.
    pub start: f64,
    pub shear: f64,
    pub width: usize,
}

impl CellSwath {
    /// The first column in a row, which is counted from its own first.
    #[inline(always)]
    pub fn first_column<V: Number>(&self, row: V) -> V {
        (row * self.shear + self.start).floor()
    }
}

impl BoundingBox {
    /// Its corners, turned.
    pub fn corners(&self, turn: &Matrix3<f64>) -> BoxCorners {
        std::array::from_fn(|corner| {
            let ends = std::array::from_fn(|axis| {
                if corner >> axis & 1 == 0 { self.low[axis] } else { self.high[axis] }
            });
            (turn * nalgebra::Vector3::from(ends)).into()
        })
    }

    #[inline(always)]
    pub fn contains<V: Number>(&self, Vector([x, y, z]): Vector<V>) -> V::Mask {
        let Self { low, high } = self;
        x.above(low[0])
            & x.below(high[0])
            & y.above(low[1])
            & y.below(high[1])
            & z.above(low[2])
            & z.below(high[2])
    }

    pub fn diagonal(&self) -> f64 {
        (Vector(self.high) - Vector(self.low)).length()
    }
}

/// A place on the cube: a face, and two coordinates from −1 to 1.
#[derive(Clone, Copy, Debug)]
pub struct CubePoint<V> {
    pub face: V,
    pub uv: Vector<V, 2>,
}

impl<V: Number> CubePoint<V> {
    /// The unit direction through it.
    #[inline(always)]
    pub fn direction(self) -> Vector<V> {
        let (([on_y, on_z], sign), Vector([across, down])) = (face_axis(self.face), self.uv);
        Vector(
            [down, sign, across]
                .if_else(on_y, [across, down, sign].if_else(on_z, [sign, across, down])),
        )
        .normalized()
    }

    #[inline(always)]
    pub fn from_direction(Vector([x, y, z]): Vector<V>) -> Self {
        let (along_x, along_y, along_z) =
            ([x.zero(), x, y, z], [x.constant(2.0), y, z, x], [x.constant(4.0), z, x, y]);
        let rest = along_y.if_else(z.abs().le(y.abs()), along_z);
        let [face, depth, across, down] = along_x.if_else(rest[1].abs().le(x.abs()), rest);
        Self {
            face: face + V::flag(depth.below(0.0)),
            uv: Vector([across, down]) * depth.abs().recip(),
        }
    }
}

/// Which of the axes a face is on, as two flags for y and for z, and its sign along that.
#[inline(always)]
fn face_axis<V: Number>(face: V) -> ([V::Mask; 2], V) {
    let axis = (face * 0.5).floor();
    ([axis.int_eq(axis.one()), axis.above(1.5)], (face - axis * 2.0) * -2.0 + 1.0)
}

/// How far a vector goes toward a face, across it and down it.
#[inline(always)]
pub fn in_face_frame<V: Number>(face: V, Vector([x, y, z]): Vector<V>) -> (V, Vector<V, 2>) {
    let ([on_y, on_z], sign) = face_axis(face);
    let [depth, across, down] = [y, z, x].if_else(on_y, [z, x, y].if_else(on_z, [x, y, z]));
    (depth * sign, Vector([across, down]))
}

/// The solid angle at a place on a face, over the area there.
#[inline(always)]
pub fn solid_angle_per_area<V: Number>(at: Vector<V, 2>) -> V {
    let squared = at.length_squared() + 1.0;
    (squared * squared.sqrt()).recip()
}

/// A cube with this many cells along each edge.
#[derive(Clone, Copy, Debug)]
pub struct CubeGrid(pub usize);

impl CubeGrid {
    pub fn cell_count(self) -> usize {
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
    pub fn uv_at<V: Number>(self, Vector([col, row]): Vector<V, 2>) -> Vector<V, 2> {
        Vector([col * self.cell_width() - 1.0, row * self.cell_width() - 1.0])
    }

    pub fn index_of(self, direction: [f32; 3]) -> usize {
        let CubePoint { face, uv } = CubePoint::from_direction(Vector(direction.map(f64::from)));
        self.index(face as usize, self.row_or_column(uv[1]), self.row_or_column(uv[0]))
    }

    fn row_or_column(self, coordinate: f64) -> usize {
        ((((coordinate + 1.0) * 0.5 * self.0 as f64) as i32).max(0) as usize).min(self.0 - 1)
    }

    /// The cells that a box may touch.
    pub fn swaths(self, corners: &BoxCorners) -> impl Iterator<Item = CellSwath> {
        (0..6).filter_map(move |face| {
            let (axis, sign) = (face / 2, if face % 2 == 0 { 1.0 } else { -1.0 });
            let [near, far] = min_max(corners.map(|corner| corner[axis] * sign));
            if far < MIN_FACE_DEPTH {
                return None;
            }
            // Where it reaches behind the face's edge, its part there is taken to be at that depth.
            let lines = |next: usize| {
                let [low, high] = min_max(corners.map(|corner| corner[(axis + next) % 3]));
                let [from, to] = min_max([
                    low / far,
                    high / far,
                    low / near.max(MIN_FACE_DEPTH),
                    high / near.max(MIN_FACE_DEPTH),
                ]);
                (from <= 1.0 && to >= -1.0)
                    .then(|| self.row_or_column(from)..self.row_or_column(to) + 1)
            };
            let (columns, rows) = (lines(1)?, lines(2)?);
            let upright = CellSwath {
                face,
                start: columns.start as f64,
                shear: 0.0,
                width: columns.len(),
                rows,
            };
            let leaning =
                (near > 0.5 * MIN_FACE_DEPTH).then(|| self.sheared_swath(corners, &upright));
            Some(leaning.filter(|band| band.width < upright.width).unwrap_or(upright))
        })
    }

    /// The same rows, with runs that follow a box's long edge.
    fn sheared_swath(
        self,
        corners: &BoxCorners,
        &CellSwath { face, ref rows, .. }: &CellSwath,
    ) -> CellSwath {
        let cells = corners.map(|corner| {
            [1, 2].map(|next| {
                (corner[(face / 2 + next) % 3] / corner[face / 2].abs() + 1.0) / self.cell_width()
            })
        });
        let rise = cells[1][1] - cells[0][1];
        let shear = if rise.abs() > 1.0 { (cells[1][0] - cells[0][0]) / rise } else { 0.0 };
        let [from, to] = min_max(cells.map(|[col, row]| col - shear * (row - rows.start as f64)));
        // A row has a height of its own, and a kernel may round its start otherwise.
        let (start, end) = (from + shear.min(0.0) - 0.1, to + shear.max(0.0) + 0.1);
        CellSwath { face, rows: rows.clone(), start, shear, width: (end - start) as usize + 2 }
    }
}

/// The least and the greatest of some numbers.
fn min_max<const N: usize>(values: [f64; N]) -> [f64; 2] {
    values.into_iter().fold([values[0]; 2], |[low, high], value| {
        [Number::min(value, low), Number::max(value, high)]
    })
}
