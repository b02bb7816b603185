//! The light of the stars in each beam of a tile.
//!
//! Neighboring beams see the same stars, so they are boxed into a tree. A tier is searched once, at
//! the first box that is small on its grid, and the list is narrowed on the way down.

use std::f32::consts::TAU;
use std::ops::Range;

use nalgebra::{Matrix3, Vector3, Vector4};

use super::cube::Bounds;
use super::{Star, Starfield};
use crate::color::Linear;
use crate::shade::spectrum::{Shifts, TexelShift};

/// The Gaussian ends at this many variances, and is lowered to reach 0 there.
const CUTOFF: f32 = 12.0;
const RIM: f32 = 0.002_478_752;
/// The part of the Gaussian's integral that is then left.
const KEPT: f32 = 1.0 - RIM * (1.0 + CUTOFF / 2.0);

/// A tier fades from points to summed light as a beam's reach goes between these numbers of cells.
const POINTS_WITHIN: f32 = 3.0;
const SUMMED_BEYOND: f32 = 4.5;
/// A tier is searched at the first box that is no more than this many cells across.
const SEARCH_CELLS: f32 = 20.0;
const BRANCHES: usize = 4;

/// What one beam sees of the sky, in the panorama's frame.
#[derive(Clone, Copy, Debug)]
pub struct Sight {
    pub direction: Vector3<f32>,
    /// Two conjugate semi-axes of its Gaussian at one standard deviation.
    pub axes: [Vector3<f32>; 2],
    /// How far it moves while the shutter is open.
    pub drift: Vector3<f32>,
    pub shift: f32,
}

impl Sight {
    fn turned(&self, turn: &Matrix3<f32>) -> Self {
        let axes = self.axes.map(|axis| turn * axis);
        Self { direction: turn * self.direction, axes, drift: turn * self.drift, ..*self }
    }
}

/// A turn to axes along some sights' streaks and across them, on which their boxes are narrow.
fn along_streaks(sights: &[Sight]) -> Option<Matrix3<f32>> {
    let Sight { direction, drift, .. } = sights.get(sights.len() / 2)?;
    let across = direction.cross(drift).try_normalize(1e-4)?;
    Some(
        Matrix3::from_columns(&[
            across.cross(direction).normalize(),
            across,
            direction.normalize(),
        ])
        .transpose(),
    )
}

#[derive(Clone, Copy)]
struct Node {
    bounds: Bounds,
    /// The least reach of a beam in it, and the longest streak.
    reach: f32,
    streak: f32,
}

/// Finds the starlight in beams.
pub struct Gatherer<'a> {
    field: Starfield<'a>,
    shifts: Shifts,
    texel_shift: TexelShift,
    /// The angular standard deviation of a star's own disk.
    radius: f32,
    cell_widths: Vec<f32>,
}

/// The search of one tile.
struct Search<'a> {
    gatherer: &'a Gatherer<'a>,
    /// The sights, and any turn from the panorama's frame to theirs.
    sights: &'a [Sight],
    turn: Option<Matrix3<f32>>,
    /// The beams' own boxes, then boxes of those, and so on up to one.
    tree: &'a [Vec<Node>],
    /// The stars that have been found, and their tiers' cell widths.
    stars: Vec<Star>,
    widths: Vec<f32>,
    /// A stack: for each box on the way down, the direction and the index of the stars in it. A box's run
    /// begins where its parent's ends, and whatever lies beyond the last run is scrap.
    near: Vec<Vector4<f32>>,
    light: Vec<Linear>,
}

/// The part of a tier that a beam sees as points.
#[inline]
fn as_points(reach: f32, cell_width: f32) -> f32 {
    if reach <= POINTS_WITHIN * cell_width {
        return 1.0;
    }
    ((SUMMED_BEYOND - reach / cell_width) / (SUMMED_BEYOND - POINTS_WITHIN)).max(0.0)
}

impl<'a> Gatherer<'a> {
    pub fn new(field: Starfield<'a>, shifts: Shifts, radius: f32) -> Self {
        let cell_widths = field.cubes().map(|cube| cube.cell_width()).collect();
        Self { field, shifts, texel_shift: TexelShift::new(shifts), radius, cell_widths }
    }

    /// The starlight in each sight.
    pub fn gather(&self, sights: &[Sight]) -> Vec<Linear> {
        let finest = self.cell_widths.iter().copied().fold(f32::INFINITY, f32::min);
        let coarsest = self.cell_widths.iter().copied().fold(0.0, f32::max);
        let turn = along_streaks(sights);
        let turned: Vec<_> =
            turn.iter().flat_map(|turn| sights.iter().map(|sight| sight.turned(turn))).collect();
        let boxed = if turn.is_some() { &turned } else { sights };
        let mut tree =
            vec![boxed.iter().map(|sight| self.leaf(sight, coarsest)).collect::<Vec<_>>()];
        let summed = sights.iter().zip(&tree[0]).map(|(sight, leaf)| {
            if leaf.reach <= POINTS_WITHIN * finest {
                return Linear::NONE;
            }
            let light = self
                .field
                .summed(sight, |tier| 1.0 - as_points(leaf.reach, self.cell_widths[tier]));
            light * self.texel_shift.factor(sight.shift)
        });
        let light = summed.collect();

        while let Some(level) = tree.last().filter(|level| level.len() > 1) {
            let join = |a: Node, b: &Node| Node {
                bounds: a.bounds.union(b.bounds),
                reach: a.reach.min(b.reach),
                streak: a.streak.max(b.streak),
            };
            tree.push(
                level
                    .chunks(BRANCHES)
                    .map(|nodes| nodes[1..].iter().fold(nodes[0], join))
                    .collect(),
            );
        }
        let (stars, widths) = (Vec::new(), Vec::new());
        let mut search = Search {
            gatherer: self,
            sights: boxed,
            turn,
            tree: &tree,
            stars,
            widths,
            near: Vec::new(),
            light,
        };
        if !sights.is_empty() {
            search.descend(tree.len() - 1, 0, 0..0, (1 << self.cell_widths.len()) - 1);
        }
        search.light
    }

    #[inline]
    fn leaf(&self, sight: &Sight, coarsest: f32) -> Node {
        let [a, b] = sight.axes;
        let variance =
            (a.component_mul(&a) + b.component_mul(&b)).add_scalar(self.radius.powi(2)) * CUTOFF;
        let reach = variance.sum().sqrt();
        let streak = sight.drift.abs();
        let farthest = reach + 0.5 * streak.sum();
        // The sphere curves away from the footprint's plane by half the distance squared.
        let extent =
            variance.map(|variance| variance.sqrt() + 0.5 * farthest * farthest) + streak * 0.5;
        let has_points = reach < SUMMED_BEYOND * coarsest;
        Node {
            bounds: if has_points {
                Bounds::around(sight.direction, extent)
            } else {
                Bounds::EMPTY
            },
            reach,
            streak: streak.sum(),
        }
    }
}

impl Search<'_> {
    /// Visits a node, given its parent's part of `near`, and a bit for each tier that has not been
    /// searched.
    fn descend(&mut self, level: usize, index: usize, inherited: Range<usize>, mut pending: u32) {
        let node = &self.tree[level][index];
        let found = self.stars.len();
        let mut own = inherited.end..inherited.end;
        if self.near.len() < own.end + inherited.len() {
            self.near.resize(2 * own.end + inherited.len(), Default::default());
        }
        // Whether a star is inside cannot be predicted, so each is copied, and kept without a branch.
        let (parents, room) = self.near.split_at_mut(own.start);
        let mut kept = 0;
        for star in &parents[inherited] {
            room[kept] = *star;
            kept += usize::from(node.bounds.holds(star));
        }
        own.end += kept;
        if pending != 0 {
            pending = self.search(node, level, pending);
        }
        if self.stars.len() > found {
            self.near.truncate(own.end);
            self.near.extend(
                (found..self.stars.len()).map(|star| self.stars[star].direction.push(star as f32)),
            );
            own.end = self.near.len();
        }

        if !own.is_empty() && level == 0 {
            self.weigh(index, own, node.reach);
        } else if !own.is_empty() || pending != 0 {
            for child in index * BRANCHES..self.tree[level - 1].len().min((index + 1) * BRANCHES) {
                self.descend(level - 1, child, own.clone(), pending);
            }
        }
        self.stars.truncate(found);
        self.widths.truncate(found);
    }

    /// Searches the pending tiers for which a node is small enough, and returns those that are left.
    fn search(&mut self, node: &Node, level: usize, mut pending: u32) -> u32 {
        // No box below it can be shorter than a streak.
        let diameter = node.bounds.diameter() - node.streak;
        for (tier, &width) in self.gatherer.cell_widths.iter().enumerate() {
            if node.reach >= SUMMED_BEYOND * width {
                pending &= !(1 << tier);
            } else if pending >> tier & 1 == 1 && (level == 0 || diameter < SEARCH_CELLS * width) {
                pending &= !(1 << tier);
                let first = self.stars.len();
                let bounds =
                    self.turn.map_or(node.bounds, |turn| node.bounds.turned(&turn.transpose()));
                self.gatherer.field.find(tier, &bounds, &mut self.stars);
                if let Some(turn) = self.turn {
                    self.stars[first..]
                        .iter_mut()
                        .for_each(|star| star.direction = turn * star.direction);
                }
                self.widths.resize(self.stars.len(), width);
            }
        }
        pending
    }

    /// Adds some of the `near` stars to a beam, under the Gaussian whose covariance is that of the
    /// footprint plus that of a star. The star's part keeps it finite on a caustic.
    fn weigh(&mut self, index: usize, near: Range<usize>, reach: f32) {
        let Sight { direction, axes: [a, b], drift, shift } = self.sights[index];
        let size = self.gatherer.radius.powi(2);
        let across = [direction.cross(&a), direction.cross(&b)];
        let per_determinant =
            1.0 / (across[0].dot(&b).powi(2) + size * (a.norm_squared() + b.norm_squared() + size));
        // The product of two offsets, in units of the Gaussian's own variance.
        let product = |x: &Vector3<f32>, y: &Vector3<f32>| {
            (x.dot(&across[0]) * y.dot(&across[0])
                + x.dot(&across[1]) * y.dot(&across[1])
                + size * x.dot(y))
                * per_determinant
        };
        let streak = if drift == Vector3::zeros() { 0.0 } else { product(&drift, &drift).sqrt() };
        let peak = per_determinant.sqrt() * (1.0 / (TAU * KEPT));
        for near in &self.near[near] {
            let offset = near.xyz() - direction;
            let weight = if streak < 0.3 {
                gaussian(product(&offset, &offset))
            } else {
                let along = product(&offset, &drift) / streak;
                streaked(along, (product(&offset, &offset) - along * along).max(0.0), streak)
            };
            if weight > 0.0 {
                let star = near.w as u32 as usize;
                let share = weight * peak * as_points(reach, self.widths[star]);
                self.light[index] += self.stars[star].light(self.gatherer.shifts, shift) * share;
            }
        }
    }
}

/// The Gaussian at this many variances from its center.
#[inline]
fn gaussian(squared: f32) -> f32 {
    if squared < CUTOFF { (-0.5 * squared).exp() - RIM } else { 0.0 }
}

/// Its mean along a line of this length, whose middle is `along` the line and this many variances to the side.
#[inline]
fn streaked(along: f32, aside: f32, length: f32) -> f32 {
    let chord = (CUTOFF - aside).max(0.0).sqrt();
    let [from, to] =
        [along - 0.5 * length, along + 0.5 * length].map(|end| end.clamp(-chord, chord));
    if from == to {
        return 0.0;
    }
    let peak = (-0.5 * aside).exp();
    // The integral from the middle to one end (Abramowitz and Stegun 1964, 26.2.16, within 1e-5).
    let integral = |end: f32| {
        let height = if end.abs() == chord { RIM } else { (-0.5 * (aside + end * end)).exp() };
        let t = 1.0 / (1.0 + 0.33267 * end.abs());
        let tail = height * t * (0.436_183_6 + t * (0.937_298 * t - 0.120_167_6));
        (0.5 * TAU.sqrt() * peak - tail).copysign(end) - RIM * end
    };
    (integral(to) - integral(from)) / length
}
