//! The coordinates of a simulation, in which its cells are all alike: modified Kerr–Schild (Gammie et al. 2003), and
//! their "funky" form (Wong et al. 2022, ApJS 259, 64, appendix F).

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use crate::lanes::{Bundle, Index, Real, Table, Vector};

/// The nodes of an inverse, along ln r and along θ. They place a point within about 10⁻⁴ radians.
const NODES: [usize; 2] = [64, 512];

/// The first coordinate is ln r, the second runs from pole to pole, and the third is the ingoing azimuth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mesh {
    pub counts: [usize; 3],
    pub start: [f64; 3],
    pub widths: [f64; 3],
    /// The width in θ of the cells at the equator, over that of even ones.
    pub equator: f64,
    pub funk: Option<Funk>,
}

/// What widens the cells at the poles, near the hole.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Funk {
    pub fading: f64,
    pub knee: f64,
    pub power: f64,
}

impl Mesh {
    /// The coordinate of the middle of a cell.
    pub fn center(&self, axis: usize, index: usize) -> f64 {
        self.start[axis] + (index as f64 + 0.5) * self.widths[axis]
    }

    /// θ, and its slopes along the first two coordinates.
    pub fn polar(&self, x1: f64, x2: f64) -> Vector<f64> {
        let (sin, cos) = (TAU * x2).sin_cos();
        let squeeze = 1.0 - self.equator;
        let plain = Vector([PI * x2 + 0.5 * squeeze * sin, 0.0, PI * (1.0 + squeeze * cos)]);
        let Some(Funk { fading, knee, power }) = self.funk else { return plain };
        let y = 2.0 * x2 - 1.0;
        let (bulge, whole) =
            ((y.abs() / knee).powf(power), 1.0 + knee.powf(-power) / (power + 1.0));
        let excess = FRAC_PI_2 * (1.0 + y * (1.0 + bulge / (power + 1.0)) / whole) - plain[0];
        let change = Vector([excess, -fading * excess, PI * (1.0 + bulge) / whole - plain[2]]);
        plain.plus(change, (fading * (self.start[0] - x1)).exp())
    }

    /// The second coordinate of a place, by Newton's method from a `guess`.
    fn invert(&self, x1: f64, theta: f64, guess: f64) -> f64 {
        let (mut x2, mut bracket) = (guess, [0.0, 1.0]);
        for _ in 0..60 {
            let Vector([found, _, slope]) = self.polar(x1, x2);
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
pub struct Inverse {
    start: f64,
    /// The nodes to a unit of ln r.
    density: f64,
    nodes: Table<[f32; 4]>,
}

impl Inverse {
    /// It reaches to some ln r.
    pub fn new(grid: &Mesh, end: f64) -> Self {
        let (start, density) = (grid.start[0], (NODES[0] - 1) as f64 / (end - grid.start[0]));
        let mut nodes = Vec::new();
        for x1 in (0..NODES[0]).map(|node| start + node as f64 / density) {
            let mut x2 = 0.0;
            for theta in (0..NODES[1]).map(|node| node as f64 * PI / (NODES[1] - 1) as f64) {
                x2 = grid.invert(x1, theta, x2);
                let Vector([_, first, second]) = grid.polar(x1, x2);
                nodes.push([x2, first, second, 0.0].map(|number| number as f32));
            }
        }
        Self { start, density, nodes: nodes.into() }
    }

    /// The second coordinate, and the slopes of θ as [`Mesh::polar`] has them.
    #[inline(always)]
    pub fn at<V: Real>(&self, x1: V, theta: V) -> Vector<V> {
        let (row, down) = split((x1 - self.start) * self.density, NODES[0]);
        let (col, across) = split(theta * ((NODES[1] - 1) as f64 / PI), NODES[1]);
        let first = row * NODES[1] as f64 + col;
        let (second, nodes) = (first + NODES[1] as f64, &self.nodes);
        let inner = Index(first).read_four(nodes).mix(Index(first + 1.0).read_four(nodes), across);
        let outer =
            Index(second).read_four(nodes).mix(Index(second + 1.0).read_four(nodes), across);
        let Vector([x2, along_first, along_second, _]) = inner.mix(outer, down);
        Vector([x2, along_first, along_second])
    }
}

/// The first of the two nodes that a place is between, among some `count` of them, and how far it is toward the second.
#[inline(always)]
pub fn split<V: Real>(place: V, count: usize) -> (V, V) {
    let place = place.within(0.0, count as f64 - 1.0);
    let first = place.floor().at_most(count as f64 - 2.0);
    (first, place - first)
}
