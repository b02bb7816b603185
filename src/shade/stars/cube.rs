//! The sky as the six faces of a cube, each a grid of cells, for finding what is near a direction.

use std::ops::Range;

use nalgebra::{Matrix3, Vector3, Vector4};

/// A box around some directions. Its corners have a fourth coordinate that holds everything, so that
/// a test is one SIMD comparison with each.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    low: Vector4<f32>,
    high: Vector4<f32>,
}

impl Bounds {
    pub const EMPTY: Self =
        Self { low: Vector4::new(9., 9., 9., 9.), high: Vector4::new(-9., -9., -9., -9.) };

    #[inline]
    pub fn around(center: Vector3<f32>, reach: Vector3<f32>) -> Self {
        let (low, high) = (center - reach, center + reach);
        Self {
            low: Vector4::new(low.x, low.y, low.z, f32::MIN),
            high: Vector4::new(high.x, high.y, high.z, f32::MAX),
        }
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self {
            low: self.low.zip_map(&other.low, |a, b| if a < b { a } else { b }),
            high: self.high.zip_map(&other.high, |a, b| if a > b { a } else { b }),
        }
    }

    /// A box around the same directions, turned.
    pub fn turned(&self, turn: &Matrix3<f32>) -> Self {
        let (center, reach) = (self.high.xyz() + self.low.xyz(), self.high.xyz() - self.low.xyz());
        Self::around(turn * center / 2.0, turn.abs() * reach / 2.0)
    }

    #[inline]
    pub fn contains(&self, direction: &Vector3<f32>) -> bool {
        self.holds(&Vector4::new(direction.x, direction.y, direction.z, 0.0))
    }

    /// The same for a direction with any fourth coordinate.
    #[inline]
    pub fn holds(&self, point: &Vector4<f32>) -> bool {
        (0..4).fold(true, |all, k| all & (self.low[k] <= point[k]) & (point[k] <= self.high[k]))
    }

    #[inline]
    pub fn diameter(&self) -> f32 {
        (self.high - self.low).xyz().norm()
    }
}

/// A place on the cube: a face, and two coordinates from −1 to 1.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub face: usize,
    pub at: [f32; 2],
}

impl Place {
    pub fn of(direction: &Vector3<f32>) -> Self {
        let axis = direction.iamax();
        let at = [1, 2].map(|next| direction[(axis + next) % 3] / direction[axis].abs());
        Self { face: 2 * axis + usize::from(direction[axis] < 0.0), at }
    }

    /// The solid angle there, over the area on the face.
    #[inline]
    pub fn foreshortening(self) -> f32 {
        let squared = 1.0 + self.at[0].powi(2) + self.at[1].powi(2);
        1.0 / (squared * squared.sqrt())
    }

    pub fn direction(self) -> Vector3<f32> {
        self.on_cube().normalize()
    }

    pub fn on_cube(self) -> Vector3<f32> {
        let axis = self.face / 2;
        let mut point = Vector3::zeros();
        point[axis] = if self.face.is_multiple_of(2) { 1.0 } else { -1.0 };
        [point[(axis + 1) % 3], point[(axis + 2) % 3]] = self.at;
        point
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
    pub fn cell_width(self) -> f32 {
        2.0 / self.0 as f32
    }

    #[inline]
    pub fn index(self, face: usize, row: usize, col: usize) -> usize {
        (face * self.0 + row) * self.0 + col
    }

    /// The place that is these parts of a cell from a cell's corner.
    #[inline]
    pub fn place(self, face: usize, row: usize, col: usize, within: [f32; 2]) -> Place {
        let at = [col as i32 as f32 + within[0], row as i32 as f32 + within[1]];
        Place { face, at: at.map(|at| at * self.cell_width() - 1.0) }
    }

    pub fn index_of(self, direction: &Vector3<f32>) -> usize {
        let Place { face, at } = Place::of(direction);
        self.index(face, self.line(at[1]), self.line(at[0]))
    }

    #[inline]
    fn line(self, coordinate: f32) -> usize {
        ((((coordinate + 1.0) * 0.5 * self.0 as f32) as i32).max(0) as usize).min(self.0 - 1)
    }

    /// Calls `visit` with the face, row and columns of each run of cells that `bounds` may touch.
    #[inline]
    pub fn for_each_run(self, bounds: &Bounds, mut visit: impl FnMut(usize, usize, Range<usize>)) {
        // No direction on a face is further than this from its axis.
        const CORNER: f32 = 0.577;
        for face in 0..6 {
            let axis = face / 2;
            let Bounds { low, high } = bounds;
            let (near, far) =
                if face % 2 == 0 { (low[axis], high[axis]) } else { (-high[axis], -low[axis]) };
            if far < CORNER {
                continue;
            }
            let most = 1.0 / near.max(CORNER);
            let least = 1.0 / far;
            let [across, down] = [1, 2].map(|next| {
                let (low, high) = (low[(axis + next) % 3], high[(axis + next) % 3]);
                [(low * most).min(low * least), (high * most).max(high * least)]
            });
            if [across, down].iter().all(|[from, to]| *from <= 1.0 && *to >= -1.0) {
                for row in self.line(down[0])..=self.line(down[1]) {
                    visit(face, row, self.line(across[0])..self.line(across[1]) + 1);
                }
            }
        }
    }
}
