//! More rays where the map breaks.
//!
//! Edges, rings and the shadow's rim are all lines at the scale of a cell, so it is scanned across them,
//! and each scan is halved until the map is linear on every piece. A ring a hundredth of a pixel wide
//! costs a few dozen rays that way, where a square grid would need thousands.

use nalgebra::Vector3;

use super::bearing::Layer;
use super::breaks::{self, Break, Edges};
use super::cells::Cell;
use super::grid::Grid;
use super::motion::Sweep;
use super::{Beam, DiskPatch, PIXEL_SPREAD, Sampling, SkyPatch, Tile};
use crate::trace::{Crossing, Escape, Ray, Tracer};

/// The width, in M, of the thinnest image of the disk that has any light to speak of.
const THINNEST_RING: f64 = 0.001;
/// The shortest piece that is halved for the sake of a sliver, in sides of its cell.
const THINNEST_SLIVER: f64 = 1e-5;

/// The scans of some cells.
pub struct Scans {
    cells: Vec<Scanned>,
    /// Scans to a cell, and the pieces that each starts with.
    lines: usize,
    pieces: usize,
    /// Where a scan runs across its strip of the cell, from 0 to 1.
    offset: f64,
    layer: Option<Layer>,
}

struct Scanned {
    cell: Cell,
    /// The axis along which its scans run: 0 to the right, 1 down.
    axis: usize,
    /// The slopes of the sky direction, if the map is linear on the sky across the cell.
    sky_slopes: Option<[Vector3<f32>; 2]>,
    /// The shortest piece that is halved for the sake of an image of the disk, in sides of the cell.
    finest: f64,
}

/// A piece of a scan, between two rays.
#[derive(Clone, Copy)]
struct Piece {
    cell: usize,
    ends: [usize; 2],
    /// These are in sides of its cell.
    middle: [f64; 2],
    length: f64,
}

impl Scanned {
    fn new(cell: Cell, grid: &Grid, layer: Option<Layer>) -> Self {
        let [a, b, c, d] = cell.rays.map(|slot| grid.rays.ray(slot));
        let sides = [[[a, b], [c, d]], [[a, c], [b, d]]];
        let mut contrasts =
            sides.map(|pair| pair.iter().map(|[a, b]| breaks::contrast(a, b)).sum::<f32>());
        // Where two lines meet, the scans must run along neither.
        let unit = |slope: [f32; 2]| slope.map(|part| part / slope[0].hypot(slope[1]));
        for slope in grid.plane.disk.slopes_within(&[a, b, c, d]) {
            let [all, own] = [contrasts, slope].map(unit);
            contrasts = [0, 1].map(|axis| all[axis].min(own[axis]));
        }
        if let Some(layer) = layer {
            // The rays on both sides of a layer may be just alike, and it must still be scanned across.
            let [corner, right, below] =
                [[0., 0.], [1., 0.], [0., 1.]].map(|at| grid.bearing(cell.place(at)));
            if [right, below].iter().any(|next| layer.is_between(grid.optics, &corner, next)) {
                contrasts =
                    [right, below].map(|next| (next.impact.x - corner.impact.x).abs() as f32);
            }
        }
        let slope = |pair: [[Ray; 2]; 2]| {
            let [first, second] = pair.map(|[a, b]| Some(b.sky?.direction - a.sky?.direction));
            let step = Some((first? + second?) * 0.5).filter(|step| step.norm_squared() < 0.25);
            Some(step? / cell.side as f32)
        };
        // The rings have their widths in M, so a large picture needs less of its pixels' width.
        let ring = THINNEST_RING / (grid.optics.pixel_length() * cell.side);
        Self {
            cell,
            axis: usize::from(contrasts[1] > contrasts[0]),
            sky_slopes: slope(sides[0]).zip(slope(sides[1])).map(<[_; 2]>::from),
            finest: match grid.lattice.sampling {
                Sampling::Quick => 1.0 / 8.0,
                _ => ring.clamp(1.0 / 128.0, 1.0 / 32.0),
            },
        }
    }

    /// The change of a crossing over the cell's side at right angles to the scans, where it is known.
    fn sideways(&self, grid: &Grid, order: usize) -> Crossing {
        let [a, b] = [0, 2 - self.axis].map(|corner| grid.rays.ray(self.cell.rays[corner]));
        match (a.crossings.get(order), b.crossings.get(order)) {
            (Some(a), Some(b)) if breaks::are_close(a, b) => breaks::step(a, b),
            _ => Crossing::default(),
        }
    }

    /// The place on the lattice that is a part of a piece's length from its middle.
    fn place(&self, piece: &Piece, part: f64) -> [f64; 2] {
        self.cell.place(piece.moved(self.axis, part))
    }
}

impl Scans {
    pub fn new(cells: Vec<Cell>, grid: &Grid, single: Option<f64>) -> Self {
        let is_quick = grid.lattice.sampling == Sampling::Quick;
        let layer = Layer::of(grid);
        let cells = cells.into_iter().map(|cell| Scanned::new(cell, grid, layer)).collect();
        let pieces = if is_quick { 1 } else { 2 };
        let (lines, offset) = single.map_or((pieces, 0.5), |offset| (1, offset));
        Self { cells, lines, pieces, offset, layer }
    }

    /// Traces the scans, and adds a beam for each of their pieces.
    pub fn add_beams(
        &self,
        tracer: &Tracer,
        grid: &mut Grid,
        sweep: Option<&Sweep>,
        tile: &mut Tile,
    ) {
        let (mut pieces, mut places) = self.first_pieces(grid);
        let mut done = Vec::new();
        while !pieces.is_empty() {
            let pixels: Vec<_> = places.drain(..).map(|place| grid.lattice.pixel(place)).collect();
            tracer.trace(&pixels, &mut grid.rays);
            for piece in std::mem::take(&mut pieces) {
                if piece.length > self.shortest(&piece, grid) {
                    let scanned = &self.cells[piece.cell];
                    pieces.extend(piece.halves(scanned.axis, grid.rays.len() + places.len()));
                    places.push(scanned.place(&piece, 0.0));
                } else {
                    done.push(piece);
                }
            }
        }
        done.sort_by_key(|piece| piece.cell);
        done.iter().for_each(|piece| self.add_beam(piece, grid, sweep, tile));
    }

    /// The length down to which a piece like this is halved.
    fn shortest(&self, piece: &Piece, grid: &Grid) -> f64 {
        let scanned = &self.cells[piece.cell];
        let is_across_layer = self.layer.is_some_and(|layer| {
            let [a, b] = [-0.5, 0.5].map(|part| grid.bearing(scanned.place(piece, part)));
            layer.is_between(grid.optics, &a, &b)
        });
        let [a, b] = piece.ends.map(|end| grid.rays.ray(end));
        match if is_across_layer { Break::Sliver } else { grid.plane.between(&a, &b) } {
            Break::Edge if grid.optics.volume.is_some() => 8.0 * scanned.finest,
            Break::None | Break::Edge => 1.0,
            Break::Sky => 16.0 * scanned.finest,
            Break::Shadow => 4.0 * scanned.finest,
            Break::Disk => scanned.finest,
            Break::Sliver => THINNEST_SLIVER,
        }
    }

    /// The pieces that the scans start with, and the places of the rays that end them.
    fn first_pieces(&self, grid: &Grid) -> (Vec<Piece>, Vec<[f64; 2]>) {
        let (mut pieces, mut places) = (Vec::new(), Vec::new());
        let length = 1.0 / self.pieces as f64;
        for (index, Scanned { cell, axis, .. }) in self.cells.iter().enumerate() {
            for line in 0..self.lines {
                let at = |along: f64| {
                    let mut at = [(line as f64 + self.offset) / self.lines as f64; 2];
                    at[*axis] = along * length;
                    at
                };
                let first = grid.rays.len() + places.len();
                places.extend((0..=self.pieces).map(|end| cell.place(at(end as f64))));
                pieces.extend((0..self.pieces).map(|piece| Piece {
                    cell: index,
                    ends: [first + piece, first + piece + 1],
                    middle: at(piece as f64 + 0.5),
                    length,
                }));
            }
        }
        (pieces, places)
    }

    fn add_beam(&self, piece: &Piece, grid: &Grid, sweep: Option<&Sweep>, tile: &mut Tile) {
        let scanned = &self.cells[piece.cell];
        let Cell { home, side, .. } = scanned.cell;
        let [a, b] = piece.ends.map(|end| grid.rays.ray(end));
        let cover = |order: usize| cover(grid.plane.disk, &a, &b, order);
        let first = tile.patches.len() as u32;
        for order in 0..a.crossings.len().max(b.crossings.len()) {
            if let Some((crossing, coverage, along)) = cover(order) {
                let sideways = scanned.sideways(grid, order).times(1.0 / self.lines as f32);
                tile.patches.push(DiskPatch {
                    crossing,
                    coverage,
                    axes: [along.times(PIXEL_SPREAD), sideways.times(PIXEL_SPREAD)],
                    drift: sweep
                        .map(|sweep| sweep.on_disk(home, order, &crossing))
                        .unwrap_or_default(),
                });
            }
        }
        if grid.optics.volume.is_some() {
            let veils = piece.ends.map(|end| grid.rays.veils(end));
            tile.add_veils(&veils, |order| cover(order).is_some());
        }
        let [length, width] =
            [piece.length * side, side / self.lines as f64].map(|side| side as f32);
        let mut spread = [width * PIXEL_SPREAD; 2];
        spread[scanned.axis] = length * PIXEL_SPREAD;
        let drift = sweep.map(|sweep| sweep.on_sky(home)).unwrap_or_default();
        tile.beams.push(Beam {
            place: scanned.place(piece, 0.0).map(|at| at as f32),
            share: Some(length * width),
            spread,
            sky: a.sky.map(|sky| sky_patch(scanned, [sky, b.sky.unwrap_or(sky)], length, drift)),
            patches: first..tile.patches.len() as u32,
        });
    }
}

impl Piece {
    /// The place in its cell that is a part of its length from its middle.
    fn moved(&self, axis: usize, part: f64) -> [f64; 2] {
        let mut at = self.middle;
        at[axis] += part * self.length;
        at
    }

    fn halves(self, axis: usize, middle: usize) -> [Self; 2] {
        [([self.ends[0], middle], -0.25), ([middle, self.ends[1]], 0.25)].map(|(ends, part)| Self {
            ends,
            middle: self.moved(axis, part),
            length: self.length / 2.0,
            ..self
        })
    }
}

/// The middle of the part of a piece that is on one image of the disk, how much of the piece that
/// part is, and the change across it.
fn cover(edges: Edges, a: &Ray, b: &Ray, order: usize) -> Option<(Crossing, f32, Crossing)> {
    let (a, b) = match (a.crossings.get(order), b.crossings.get(order)) {
        (Some(a), Some(b)) if breaks::turn(a.phi, b.phi).abs() < 1.5 => (a, b),
        // Halving has stopped short of the truth, so each end stands for half of the piece.
        (a, b) => {
            let mut hits = [a, b].into_iter().flatten().filter(|end| edges.contains(end.r));
            let hit = *hits.next()?;
            let change = Crossing { r: hit.r, ..Crossing::default() };
            return Some((hit, if hits.next().is_some() { 1.0 } else { 0.5 }, change));
        }
    };
    let step = breaks::step(a, b);
    let [from, to] = if edges.contains(a.r) && edges.contains(b.r) {
        [0.0, 1.0]
    } else {
        [edges.inner, edges.outer].map(|edge| ((edge - a.r) / step.r).clamp(0.0, 1.0))
    };
    let coverage = (to - from).abs();
    (coverage > 0.0).then(|| (a.plus(step, (from + to) / 2.0), coverage, step.times(coverage)))
}

/// The sky between the ends of a piece that is this many pixels long. One that the shadow's rim still
/// cuts counts as sky if its first end does, which is right on average.
fn sky_patch(scanned: &Scanned, [a, b]: [Escape; 2], length: f32, drift: Vector3<f32>) -> SkyPatch {
    let direction = (a.direction + b.direction).try_normalize(1e-3).unwrap_or(a.direction);
    let slopes = scanned.sky_slopes.unwrap_or_else(|| {
        // So near the shadow, the sky is stretched along one line by a radian or more to a pixel.
        let step = b.direction - a.direction;
        let along =
            step.try_normalize(1e-9).unwrap_or(Vector3::x()) * (step.norm() / length).max(0.5);
        let mut slopes = [direction.cross(&along).normalize() * 0.02; 2];
        slopes[scanned.axis] = along;
        slopes
    });
    SkyPatch { direction, shift: (a.shift + b.shift) / 2.0, slopes, drift }
}
