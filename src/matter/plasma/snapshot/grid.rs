//! The coordinates of a simulation, in which its cells are all alike: modified Kerr–Schild (Gammie et al. 2003), and
//! their "funky" form (Wong et al. 2022, ApJS 259, 64, appendix F).

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use crate::kernel::{Bundle, Index, LookupTable, Real, Vector};

/// The nodes of an inverse, along ln r and along θ. They place a point within about 10⁻⁴ radians.
const NODES: [usize; 2] = [64, 512];

/// The first coordinate is ln r, the second runs from pole to pole, and the third is the ingoing azimuth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MksGrid {
    pub counts: [usize; 3],
    pub start: [f64; 3],
    pub widths: [f64; 3],
    /// The width in θ of the cells at the equator, over that of even ones.
    pub hslope: f64,
    pub fmks: Option<FmksParameters>,
}

/// What widens the cells at the poles, near the hole.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FmksParameters {
    pub mks_smooth: f64,
    pub poly_xt: f64,
    pub poly_alpha: f64,
}

impl MksGrid {
    /// The coordinate of the middle of a cell.
    pub fn center(&self, axis: usize, index: usize) -> f64 {
        self.start[axis] + (index as f64 + 0.5) * self.widths[axis]
    }

    /// θ, and its slopes along the first two coordinates.
    pub fn theta_and_jacobian(&self, x1: f64, x2: f64) -> Vector<f64> {
        let (sin, cos) = (TAU * x2).sin_cos();
        let squeeze = 1.0 - self.hslope;
        let plain = Vector([PI * x2 + 0.5 * squeeze * sin, 0.0, PI * (1.0 + squeeze * cos)]);
        let Some(FmksParameters { mks_smooth, poly_xt, poly_alpha }) = self.fmks else {
            return plain;
        };
        let y = 2.0 * x2 - 1.0;
        let (bulge, whole) = (
            (y.abs() / poly_xt).powf(poly_alpha),
            1.0 + poly_xt.powf(-poly_alpha) / (poly_alpha + 1.0),
        );
        let excess = FRAC_PI_2 * (1.0 + y * (1.0 + bulge / (poly_alpha + 1.0)) / whole) - plain[0];
        let change = Vector([excess, -mks_smooth * excess, PI * (1.0 + bulge) / whole - plain[2]]);
        plain.add_scaled(change, (mks_smooth * (self.start[0] - x1)).exp())
    }

    /// The second coordinate of a place, by Newton's method from a `guess`.
    fn solve_x2(&self, x1: f64, theta: f64, guess: f64) -> f64 {
        let (mut x2, mut bracket) = (guess, [0.0, 1.0]);
        for _ in 0..60 {
            let Vector([found, _, slope]) = self.theta_and_jacobian(x1, x2);
            if (found - theta).abs() < 1e-7 {
                break;
            }
            bracket[usize::from(found > theta)] = x2;
            let next = x2 - (found - theta) / slope;
            x2 = if bracket[0] < next && next < bracket[1] {
                next
            } else {
                bracket[0].midpoint(bracket[1])
            };
        }
        x2
    }
}

/// The way back from a place to a grid's coordinates.
pub struct InverseGridMap {
    start: f64,
    /// The nodes to a unit of ln r.
    nodes_per_ln_r: f64,
    nodes: LookupTable<[f32; 4]>,
}

impl InverseGridMap {
    /// It reaches to some ln r.
    pub fn new(grid: &MksGrid, end: f64) -> Self {
        let (start, nodes_per_ln_r) =
            (grid.start[0], (NODES[0] - 1) as f64 / (end - grid.start[0]));
        let mut nodes = Vec::new();
        for x1 in (0..NODES[0]).map(|node| start + node as f64 / nodes_per_ln_r) {
            let mut x2 = 0.0;
            for theta in (0..NODES[1]).map(|node| node as f64 * PI / (NODES[1] - 1) as f64) {
                x2 = grid.solve_x2(x1, theta, x2);
                let Vector([_, first, second]) = grid.theta_and_jacobian(x1, x2);
                nodes.push([x2, first, second, 0.0].map(|number| number as f32));
            }
        }
        Self { start, nodes_per_ln_r, nodes: nodes.into() }
    }

    /// The second coordinate, and the slopes of θ as [`MksGrid::theta_and_jacobian`] has them.
    #[inline(always)]
    pub fn at<V: Real>(&self, x1: V, theta: V) -> Vector<V> {
        let (row, down) = bracket((x1 - self.start) * self.nodes_per_ln_r, NODES[0]);
        let (col, across) = bracket(theta * ((NODES[1] - 1) as f64 / PI), NODES[1]);
        let first = row * NODES[1] as f64 + col;
        let (second, nodes) = (first + NODES[1] as f64, &self.nodes);
        let inner =
            Index(first).gather_vec4(nodes).mix(Index(first + 1.0).gather_vec4(nodes), across);
        let outer =
            Index(second).gather_vec4(nodes).mix(Index(second + 1.0).gather_vec4(nodes), across);
        let Vector([x2, along_first, along_second, _]) = inner.mix(outer, down);
        Vector([x2, along_first, along_second])
    }
}

/// The first of the two nodes that a place is between, among some `count` of them, and how far it is toward the second.
#[inline(always)]
pub fn bracket<V: Real>(place: V, count: usize) -> (V, V) {
    let place = place.clamped(0.0, count as f64 - 1.0);
    let first = place.floor().at_most(count as f64 - 2.0);
    (first, place - first)
}
