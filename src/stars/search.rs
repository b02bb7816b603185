//! The light of the stars in each beam of a tile.
//!
//! Neighboring beams see the same stars, so they are boxed into a tree. A tier is searched once, at
//! the first box that is small on its grid, and the list is narrowed on the way down to a block of beams.
//! A GPU has a [search of its own](super::nearby).

use nalgebra::{Matrix3, Vector3};

use super::Starfield;
use super::cube::Bounds;
use super::nearby::Seekers;
use super::sight::{NOTHING, Node, Sight, StarImage, TakeSights};
use super::star::{Finds, SUMMED_BEYOND, Star};
use super::weigh::{Tint, Weigh};
use crate::beams::{SkyFrame, Tile};
use crate::lanes::{BLOCK, Bundle, Item, Kernel, Planes, Real, Vector, gpu, inlined};
use crate::spectrum::{Shifter, Shifts, TexelShift};
use crate::trace::Optics;

/// A tier is searched at the first box that is no more than this many cells across.
const SEARCH_CELLS: f64 = 56.0;
/// How many boxes make one of the next level: the four that [`Enclose`] reads at once.
const BRANCHES: usize = 4;
/// The most by which the shifts of beams that share their stars' colors may differ.
const SHIFT_RATIO: f64 = 1.04;

/// Finds the starlight in beams.
pub struct Starlight {
    field: Starfield,
    image: StarImage,
    shifter: Shifter,
    texel_shift: TexelShift,
    cell_widths: Vec<f64>,
}

impl Starlight {
    pub fn new(field: Starfield, optics: &Optics, shifter: Shifter) -> Self {
        let cell_widths = field.cubes().map(|cube| cube.cell_width()).collect();
        Self {
            field,
            image: StarImage::new(optics),
            shifter,
            texel_shift: TexelShift::new(shifter),
            cell_widths,
        }
    }

    /// The starlight in each of a tile's beams, times its gain.
    pub fn gather(
        &self,
        tile: &Tile,
        gains: &Planes<f64>,
        frame: &SkyFrame,
    ) -> Planes<Vector<f64>> {
        let count = tile.beams.len();
        if gpu::is_active() {
            return self.seek(tile, gains, frame);
        }
        let Some(turn) = along_picture(tile, gains, frame) else { return Planes::new(count) };
        let (rows, mut nodes) = (turn.transpose().into(), Planes::new(count));
        let (sights, light) = self.take_sights(tile, gains, frame, &rows, &mut nodes);
        let mut tree = vec![nodes];
        while let Some(children) = tree.last().filter(|level| level.len() > 1) {
            let count = children.len().div_ceil(BRANCHES);
            let mut parents = Planes::new(count);
            Enclose { children, parents: &mut parents }.launch(count);
            tree.push(parents);
        }
        let mut lists = vec![Planes::default(); tree.len() + 1];
        let mut search = Search {
            starlight: self,
            are_streaked: frame.is_moving(),
            sights: &sights,
            turn,
            rows,
            tree: &tree,
            cells: Planes::default(),
            light,
        };
        search.descend(0, &mut lists, (1 << self.cell_widths.len()) - 1);
        search.light
    }

    /// The same on a GPU, with no tree.
    fn seek(&self, tile: &Tile, gains: &Planes<f64>, frame: &SkyFrame) -> Planes<Vector<f64>> {
        let (sights, light) = self.take_sights(
            tile,
            gains,
            frame,
            &Matrix3::identity().into(),
            &mut Planes::default(),
        );
        let seekers = Seekers { tile, frame, sights: &sights, shifter: self.shifter };
        let light = self.field.listed.iter().fold(light, |light, tier| seekers.add(tier, &light));
        let faint = self
            .field
            .faint
            .iter()
            .flat_map(|faint| (0..faint.cubes().count()).map(|tier| faint.tier(tier)));
        faint.fold(light, |light, tier| seekers.add(tier, &light))
    }

    /// Each beam's sight on axes that have this `turn`, and its light from the tiers that it sees summed.
    fn take_sights(
        &self,
        tile: &Tile,
        gains: &Planes<f64>,
        frame: &SkyFrame,
        turn: &[[f64; 3]; 3],
        nodes: &mut Planes<Node>,
    ) -> (Planes<Sight>, Planes<Vector<f64>>) {
        let (count, widths) = (tile.beams.len(), self.cell_widths.iter().copied());
        let (mut sights, mut light) = (Planes::new(count), Planes::new(count));
        TakeSights {
            tile,
            gains,
            frame,
            turn,
            image: &self.image,
            field: &self.field,
            cells: [widths.clone().fold(f64::INFINITY, f64::min), widths.fold(0.0, f64::max)],
            texel_shift: &self.texel_shift,
            sights: &mut sights,
            nodes,
            light: &mut light,
        }
        .launch(count);
        (sights, light)
    }
}

/// A turn to axes on which the boxes of a tile's beams are narrow: those of one beam's streak, or else of its
/// footprint. There is none if no beam sees the sky.
fn along_picture(tile: &Tile, gains: &Planes<f64>, frame: &SkyFrame) -> Option<Matrix3<f64>> {
    let (count, gains) = (tile.beams.len(), gains.plane(0));
    let index = (count / 2..count).chain(0..count / 2).find(|&index| gains[index] > 0.0)?;
    let drift = if tile.drifts.is_empty() { Vector::filled(0.0) } else { tile.drifts.at(index) };
    let (patch, drift) = frame.turned(tile.beams.at(index).sky, drift);
    let ways = patch.slopes.into_iter().chain(drift);
    let longest = ways.max_by(|a, b| a.squared().total_cmp(&b.squared()))?;
    let [direction, along] =
        [patch.direction, longest].map(|vector| Vector3::from(vector.unit().0));
    let Some(aside) = direction.cross(&along).try_normalize(1e-3) else {
        return Some(Matrix3::identity());
    };
    Some(Matrix3::from_columns(&[aside.cross(&direction), aside, direction]).transpose())
}

/// The search of one tile.
struct Search<'a> {
    starlight: &'a Starlight,
    are_streaked: bool,
    sights: &'a Planes<Sight>,
    /// From the panorama's frame to that of the sights, and the same by rows.
    turn: Matrix3<f64>,
    rows: [[f64; 3]; 3],
    /// The beams' own boxes, then boxes of those, and so on up to one.
    tree: &'a [Planes<Node>],
    cells: Planes<Vector<f64, 2>>,
    light: Planes<Vector<f64>>,
}

impl Search<'_> {
    /// Visits a node. The last of the `lists` has its parent's stars, and the others are for its own level and
    /// those under it. There is a bit for each tier that is `pending`.
    fn descend(&mut self, index: usize, lists: &mut [Planes<Star>], mut pending: u32) {
        let level = lists.len() - 2;
        let node = self.tree[level].at(index);
        let [.., stars, inherited] = lists else { return };
        if node.reach > NOTHING / 2.0 {
            return;
        }
        let bounds = Bounds { low: node.corners[0].0, high: (-node.corners[1]).0 };
        stars.clear();
        Narrow { inherited, bounds: &bounds, stars }.launch(inherited.len());

        // No box under it can be shorter than a streak.
        let diameter = bounds.diameter() + node.minus_streak;
        for (tier, &width) in self.starlight.cell_widths.iter().enumerate() {
            if node.reach >= SUMMED_BEYOND * width {
                pending &= !(1 << tier);
            } else if pending >> tier & 1 == 1 && (level == 0 || diameter < SEARCH_CELLS * width) {
                pending &= !(1 << tier);
                let mut finds =
                    Finds { turn: &self.rows, bounds: &bounds, stars, cells: &mut self.cells };
                self.starlight.field.find(
                    tier,
                    &bounds.corners(&self.turn.transpose()),
                    &mut finds,
                );
            }
        }

        let (beams, [least, most]) =
            (BRANCHES.pow(level as u32), [node.shifts[0], -node.shifts[1]]);
        let shares_colors =
            self.starlight.shifter.shown == Shifts::None || most <= least * SHIFT_RATIO;
        if pending == 0 && stars.is_empty() {
            return;
        }
        if pending == 0 && beams <= BLOCK && shares_colors {
            self.weigh(index * beams..(index + 1) * beams, stars, least.midpoint(most));
        } else {
            for child in index * BRANCHES..self.tree[level - 1].len().min((index + 1) * BRANCHES) {
                self.descend(child, &mut lists[..=level], pending);
            }
        }
    }

    fn weigh(&mut self, beams: std::ops::Range<usize>, stars: &mut Planes<Star>, shift: f64) {
        let Starlight { shifter, texel_shift, .. } = self.starlight;
        if shifter.shown != Shifts::None {
            let count = stars.len();
            Tint { stars, shifter: *shifter, shift }.launch(count);
        }
        let tinted = (shifter.shown == Shifts::All).then_some((texel_shift, shift));
        Weigh {
            beams,
            sights: self.sights,
            stars,
            are_streaked: self.are_streaked,
            tinted,
            light: &mut self.light,
        }
        .launch(BLOCK);
    }
}

/// Makes one level of the tree from the one under it.
struct Enclose<'a> {
    children: &'a Planes<Node>,
    parents: &'a mut Planes<Node>,
}

impl Kernel for Enclose<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let left = item.index() * -(BRANCHES as f64) + self.children.len() as f64;
        let parent = Node::filled(item.zero).numbered(inlined!(|plane, zero: V| {
            let children = item.load_four(self.children.plane(plane).as_chunks().0);
            let child = inlined!(|index: usize| V::select(
                left.above(index as f64),
                children[index],
                zero + NOTHING
            ));
            children[0].min(child(1)).min(child(2).min(child(3)))
        }));
        self.parents.set(item, parent);
    }
}

/// Keeps those of a list's stars that are in a box.
struct Narrow<'a> {
    inherited: &'a Planes<Star>,
    bounds: &'a Bounds,
    stars: &'a mut Planes<Star>,
}

impl Kernel for Narrow<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let star = self.inherited.get(item);
        self.stars.push(item.zero, item.exists & self.bounds.hold(star.direction), star);
    }
}
