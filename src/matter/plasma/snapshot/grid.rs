//! The coordinates in which a plasma (GRMHD) simulation's grid is uniform: modified Kerr–Schild, or MKS (Gammie et al.
//! 2003), and its "funky" form, FMKS (Wong et al. 2022, ApJS 259, 64, appendix F).
//!
//! x1 is ln r, x2 runs from 0 at the north pole to 1 at the south, and x3 is the ingoing Kerr–Schild azimuth. θ(x1, x2)
//! has no closed inverse, so that is tabulated for rays to look up. In this [compute-kernel](crate::kernel) code, the
//! type `V` is one float per SIMD lane.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use crate::kernel::{Bundle as _, Index, LookupTable, Real, Vector};

/// The nodes of the inverse map along ln r and along θ. They place a point within about 10⁻⁴ radians.
const NODES: [usize; 2] = [64, 512];

/// A uniform grid in (x1, x2, x3).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MksGrid {
    /// The number of cells along each axis.
    pub counts: [usize; 3],
    /// The coordinates at which the first cell begins.
    pub start: [f64; 3],
    /// A cell's size along each axis.
    pub widths: [f64; 3],
    /// The width in θ of the cells at the equator, relative to cells that are uniform in θ.
    pub hslope: f64,
    /// `None` for plain MKS.
    pub fmks: Option<FmksParameters>,
}

/// The parameters by which FMKS widens the cells at the poles near the hole, named as in the simulation's files.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FmksParameters {
    /// The rate, per unit of ln r, at which the widening decays from `zero_point`.
    pub mks_smooth: f64,
    /// The value of |2 x2 − 1| from which the cells widen.
    pub poly_xt: f64,
    /// The power by which they widen.
    pub poly_alpha: f64,
    /// The x1 at which the widening is whole: KHARMA's `fmks_zero_point`, or else the grid's inner boundary.
    pub zero_point: f64,
}

impl MksGrid {
    /// The coordinate of a cell's center along one axis.
    pub fn center(&self, axis: usize, index: usize) -> f64 {
        self.start[axis] + (index as f64 + 0.5) * self.widths[axis]
    }

    /// The coordinate at which the last cell ends along one axis.
    pub fn end(&self, axis: usize) -> f64 {
        self.start[axis] + self.counts[axis] as f64 * self.widths[axis]
    }

    /// (θ, ∂θ/∂x1, ∂θ/∂x2) at a point of the grid.
    pub fn theta_and_jacobian(&self, x1: f64, x2: f64) -> Vector<f64> {
        let (sin, cos) = (TAU * x2).sin_cos();
        let squeeze = 1.0 - self.hslope;
        let mks = Vector([PI * x2 + 0.5 * squeeze * sin, 0.0, PI * (1.0 + squeeze * cos)]);
        let Some(FmksParameters { mks_smooth, poly_xt, poly_alpha, zero_point }) = self.fmks else {
            return mks;
        };
        let y = 2.0 * x2 - 1.0;
        let (power, norm) = (
            (y.abs() / poly_xt).powf(poly_alpha),
            1.0 + poly_xt.powf(-poly_alpha) / (poly_alpha + 1.0),
        );
        let excess = FRAC_PI_2 * (1.0 + y * (1.0 + power / (poly_alpha + 1.0)) / norm) - mks[0];
        let change = Vector([excess, -mks_smooth * excess, PI * (1.0 + power) / norm - mks[2]]);
        mks.add_scaled(change, (mks_smooth * (zero_point - x1)).exp())
    }

    /// The x2 of a point, by Newton's method from a `guess`, with bisection as a safeguard.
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

/// A table from (x1, θ) to x2 and the derivatives of θ.
pub struct InverseGridMap {
    /// The x1 of the first row of nodes.
    start: f64,
    nodes_per_ln_r: f64,
    /// (x2, ∂θ/∂x1, ∂θ/∂x2, 0) at each node, in rows of constant x1.
    nodes: LookupTable<[f32; 4]>,
}

impl InverseGridMap {
    /// Tabulates the inverse from the grid's inner boundary out to x1 = `end`.
    pub fn new(grid: &MksGrid, end: f64) -> Self {
        let (start, nodes_per_ln_r) =
            (grid.start[0], (NODES[0] - 1) as f64 / (end - grid.start[0]));
        let mut nodes = Vec::new();
        for x1 in (0..NODES[0]).map(|node| start + node as f64 / nodes_per_ln_r) {
            let mut x2 = 0.0;
            for theta in (0..NODES[1]).map(|node| node as f64 * PI / (NODES[1] - 1) as f64) {
                x2 = grid.solve_x2(x1, theta, x2);
                let Vector([_, d_theta_dx1, d_theta_dx2]) = grid.theta_and_jacobian(x1, x2);
                nodes.push([x2, d_theta_dx1, d_theta_dx2, 0.0].map(|number| number as f32));
            }
        }
        Self { start, nodes_per_ln_r, nodes: nodes.into() }
    }

    /// (x2, ∂θ/∂x1, ∂θ/∂x2) at a point, interpolated bilinearly. `gather_vec4` reads each lane's node.
    #[inline(always)]
    pub fn at<V: Real>(&self, x1: V, theta: V) -> Vector<V> {
        let (row, row_fraction) = bracket((x1 - self.start) * self.nodes_per_ln_r, NODES[0]);
        let (col, col_fraction) = bracket(theta * ((NODES[1] - 1) as f64 / PI), NODES[1]);
        let inner_node = row * NODES[1] as f64 + col;
        let (outer_node, nodes) = (inner_node + NODES[1] as f64, &self.nodes);
        let inner = Index(inner_node)
            .gather_vec4(nodes)
            .mix(Index(inner_node + 1.0).gather_vec4(nodes), col_fraction);
        let outer = Index(outer_node)
            .gather_vec4(nodes)
            .mix(Index(outer_node + 1.0).gather_vec4(nodes), col_fraction);
        let Vector([x2, d_theta_dx1, d_theta_dx2, _]) = inner.mix(outer, row_fraction);
        Vector([x2, d_theta_dx1, d_theta_dx2])
    }
}

/// For linear interpolation among `count` nodes: the index of the node before a position, and the fraction of the way
/// to the next. The position is clamped to the nodes.
#[inline(always)]
pub fn bracket<V: Real>(position: V, count: usize) -> (V, V) {
    let position = position.clamped(0.0, count as f64 - 1.0);
    let first = position.floor().at_most(count as f64 - 2.0);
    (first, position - first)
}
