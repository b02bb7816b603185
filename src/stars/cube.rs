//! The sky as the six faces of a cube, each a grid of cells, for finding what is near a direction.

use std::ops::Range;

use nalgebra::Matrix3;

use crate::lanes::{Bundle, Number, Vector, math};

/// A box around some directions.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub low: [f64; 3],
    pub high: [f64; 3],
}

impl Bounds {
    /// A box around the same directions, turned.
    pub fn turned(&self, turn: &Matrix3<f64>) -> Self {
        let [low, high] = [self.low, self.high].map(nalgebra::Vector3::from);
        let (center, reach) = (turn * (high + low) / 2.0, turn.abs() * (high - low) / 2.0);
        Self { low: (center - reach).into(), high: (center + reach).into() }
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

/// The solid angle at a place on a face, over the area there.
#[inline(always)]
pub fn foreshortening<V: Number>(at: Vector<V, 2>) -> V {
    let squared = at.squared() + 1.0;
    (squared * squared.sqrt()).recip()
}

/// One of the six.
#[derive(Clone, Copy)]
pub struct Face([[f64; 3]; 3]);

impl Face {
    pub fn new(face: usize) -> Self {
        let mut rows = [[0.0; 3]; 3];
        (0..3).for_each(|next| rows[(face / 2 + next) % 3][next] = 1.0);
        rows[face / 2][0] = if face.is_multiple_of(2) { 1.0 } else { -1.0 };
        Self(rows)
    }

    /// The unit direction through a place on it.
    #[inline(always)]
    pub fn direction<V: Number>(&self, Vector([across, down]): Vector<V, 2>) -> Vector<V> {
        Vector(math::transform(&self.0, [across.one(), across, down])).unit()
    }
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

    /// The face, the rows and the columns of each rectangle of cells that `bounds` may touch.
    pub fn rectangles(
        self,
        Bounds { low, high }: &Bounds,
    ) -> impl Iterator<Item = (usize, Range<usize>, Range<usize>)> {
        // No direction on a face is further than this from its axis.
        const CORNER: f64 = 0.577;
        (0..6).filter_map(move |face| {
            let axis = face / 2;
            let (near, far) =
                if face % 2 == 0 { (low[axis], high[axis]) } else { (-high[axis], -low[axis]) };
            if far < CORNER {
                return None;
            }
            let (most, least) = (1.0 / near.max(CORNER), 1.0 / far);
            let lines = |next: usize| {
                let (low, high) = (low[(axis + next) % 3], high[(axis + next) % 3]);
                let (from, to) = ((low * most).min(low * least), (high * most).max(high * least));
                (from <= 1.0 && to >= -1.0).then(|| self.line(from)..self.line(to) + 1)
            };
            Some((face, lines(2)?, lines(1)?))
        })
    }
}
