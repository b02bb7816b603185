//! A cube map of cells over the sky: the spatial index that finds the stars near a direction.
//!
//! Faces 0 to 5 are those toward +x, −x, +y, −y, +z and −z. A direction's *depth* is its component toward a face. Its
//! coordinates `uv` on the face are its next two components in cyclic order, divided by the depth, and run from −1 to
//! 1. Columns count along u ("across") and rows along v ("down").
//!
//! `V`, a `Number`, is a float or has one per SIMD lane; see [`crate::kernel`]. `a.if_else(mask, b)` is `a` where the
//! mask holds and otherwise `b`, and `flag` turns a mask into 1 or 0.

use std::ops::Range;

use nalgebra::Matrix3;

use crate::kernel::{Bundle as _, Number, Vector};

/// The least depth of a unit direction that is on a face: just under 1/√3, which it has at a corner.
pub const MIN_FACE_DEPTH: f64 = 0.577;

/// An axis-aligned box in space around some unit directions.
#[derive(Clone, Copy, Debug)]
pub struct BoundingBox {
    pub low: [f64; 3],
    pub high: [f64; 3],
}

/// The corners of a rotated box. The search for stars turns its boxes so that the edge between the first two corners is
/// likely the longest.
pub type BoxCorners = [[f64; 3]; 8];

/// A parallelogram of cells on one face: a run of `width` cells in each of `rows`. A run may reach off the face.
pub struct CellSwath {
    pub face: usize,
    pub rows: Range<usize>,
    /// The first row's run begins in the column that holds this coordinate, which is in cells.
    pub start: f64,
    /// How many cells further along each row's run begins than that of the row before.
    pub shear: f64,
    pub width: usize,
}

impl CellSwath {
    /// The column at which a run begins, for a row that is counted from the swath's first.
    #[inline(always)]
    pub fn first_column<V: Number>(&self, row: V) -> V {
        (row * self.shear + self.start).floor()
    }
}

impl BoundingBox {
    /// The box's corners after a rotation. Bit n of a corner's index picks the high end of axis n.
    pub fn corners(&self, rotation: &Matrix3<f64>) -> BoxCorners {
        std::array::from_fn(|corner| {
            let ends = std::array::from_fn(|axis| {
                if corner >> axis & 1 == 0 { self.low[axis] } else { self.high[axis] }
            });
            (rotation * nalgebra::Vector3::from(ends)).into()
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

/// A point on the cube: a face from 0 to 5, and two coordinates from −1 to 1.
#[derive(Clone, Copy, Debug)]
pub struct CubePoint<V> {
    pub face: V,
    pub uv: Vector<V, 2>,
}

impl<V: Number> CubePoint<V> {
    /// The unit direction through the point.
    #[inline(always)]
    pub fn direction(self) -> Vector<V> {
        let (([on_y, on_z], sign), Vector([across, down])) = (face_axis(self.face), self.uv);
        Vector(
            [down, sign, across]
                .if_else(on_y, [across, down, sign].if_else(on_z, [sign, across, down])),
        )
        .normalized()
    }

    /// The point that a direction passes through. Its face is that of the largest component.
    #[inline(always)]
    pub fn from_direction(Vector([x, y, z]): Vector<V>) -> Self {
        // For each axis: its positive face, the depth, and the components across and down.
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

/// Whether a face's axis is y and whether it is z, and the face's sign along that axis.
#[inline(always)]
fn face_axis<V: Number>(face: V) -> ([V::Mask; 2], V) {
    let axis = (face * 0.5).floor();
    ([axis.int_eq(axis.one()), axis.above(1.5)], (face - axis * 2.0) * -2.0 + 1.0)
}

/// A vector's depth toward a face, and its components across and down the face, not divided by that depth.
#[inline(always)]
pub fn in_face_frame<V: Number>(face: V, Vector([x, y, z]): Vector<V>) -> (V, Vector<V, 2>) {
    let ([on_y, on_z], sign) = face_axis(face);
    let [depth, across, down] = [y, z, x].if_else(on_y, [z, x, y].if_else(on_z, [x, y, z]));
    (depth * sign, Vector([across, down]))
}

/// The Jacobian from area on a face to solid angle: (1 + u² + v²)^(−3/2).
#[inline(always)]
pub fn solid_angle_per_area<V: Number>(uv: Vector<V, 2>) -> V {
    let squared = uv.length_squared() + 1.0;
    (squared * squared.sqrt()).recip()
}

/// A grid with this many cells along each edge of the cube.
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

    /// A cell's index, counted face by face and then row by row.
    pub fn index(self, face: usize, row: usize, col: usize) -> usize {
        (face * self.0 + row) * self.0 + col
    }

    /// The face coordinates of a point that is given in cells from the face's first corner.
    #[inline(always)]
    pub fn uv_at<V: Number>(self, Vector([col, row]): Vector<V, 2>) -> Vector<V, 2> {
        Vector([col * self.cell_width() - 1.0, row * self.cell_width() - 1.0])
    }

    /// The index of the cell that holds a direction.
    pub fn index_of(self, direction: [f32; 3]) -> usize {
        let CubePoint { face, uv } = CubePoint::from_direction(Vector(direction.map(f64::from)));
        self.index(face as usize, self.row_or_column(uv[1]), self.row_or_column(uv[0]))
    }

    /// The row or column that holds a face coordinate, clamped to the face.
    fn row_or_column(self, coordinate: f64) -> usize {
        ((((coordinate + 1.0) * 0.5 * self.0 as f64) as i32).max(0) as usize).min(self.0 - 1)
    }

    /// Swaths, at most one for each face, that hold every cell whose directions may be in a box.
    pub fn swaths(self, corners: &BoxCorners) -> impl Iterator<Item = CellSwath> {
        (0..6).filter_map(move |face| {
            let (axis, sign) = (face / 2, if face % 2 == 0 { 1.0 } else { -1.0 });
            let [near, far] = min_max(corners.map(|corner| corner[axis] * sign));
            if far < MIN_FACE_DEPTH {
                return None;
            }
            // The range of columns (1) or rows (2) that the box projects to. No direction on the face has less than
            // the least depth, so the box is cut off there.
            let index_range = |next: usize| {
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
            let (columns, rows) = (index_range(1)?, index_range(2)?);
            let upright = CellSwath {
                face,
                start: columns.start as f64,
                shear: 0.0,
                width: columns.len(),
                rows,
            };
            let sheared =
                (near > 0.5 * MIN_FACE_DEPTH).then(|| self.sheared_swath(corners, &upright));
            Some(sheared.filter(|swath| swath.width < upright.width).unwrap_or(upright))
        })
    }

    /// A swath over the same rows as an upright one, sheared to follow the box's long edge. For a long, slanting box,
    /// as around a streak of motion blur, it has far fewer cells.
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
        // Widen the run by the shear over a row's own height, and by 0.1 cells for the SIMD code's rounding in `f32`.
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
