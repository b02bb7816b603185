//! More rays where the map breaks.
//!
//! A cell is the square between four neighboring pixels' centers. Edges, rings and the shadow's
//! rim are all lines at the scale of a cell, so it is scanned across them, and each scan is halved
//! until the map is linear on every piece. A ring a hundredth of a pixel wide costs a few dozen
//! rays that way, where a square grid would need thousands.

use nalgebra::Vector3;

use super::breaks::{self, Break};
use super::grid::Grid;
use super::{Beam, DiskPatch, PIXEL_SPREAD, Sampling, SkyPatch, Tile, in_blocks};
use crate::trace::{Crossing, Escape, Ray, Tracer};

/// The cells of a tile that need scans.
pub struct Scans {
    cells: Vec<Cell>,
    /// Scans to a cell, and the pieces that each starts with.
    lines: usize,
    /// The shortest piece, in pixels, that is halved for the sake of an image of the disk.
    finest: f32,
}

/// A cell, named by its top left corner.
struct Cell {
    col: isize,
    row: isize,
    /// The axis along which its scans run: 0 to the right, 1 down.
    axis: usize,
    /// The slopes of the sky direction, if the map is linear on the sky across the cell.
    sky_slopes: Option<[Vector3<f32>; 2]>,
}

/// A piece of a scan, between two rays.
#[derive(Clone, Copy)]
struct Piece {
    cell: u32,
    ends: [u32; 2],
    middle: [f32; 2],
    length: f32,
}

/// Marks the pixels whose tents hold a break as `summed`, and lists the cells under them.
pub fn plan(tracer: &Tracer, grid: &Grid, summed: &mut [bool], sampling: Sampling) -> Scans {
    let (width, height) = (grid.region.size.width as isize, grid.region.size.height as isize);
    let cell_index = |col: isize, row: isize| ((row + 1) * (width + 1) + col + 1) as usize;
    let mut needed = vec![false; ((width + 1) * (height + 1)) as usize];
    let mut mark = |cols: [isize; 2], rows: [isize; 2]| {
        for row in rows[0].max(0)..=rows[1].min(height - 1) {
            for col in cols[0].max(0)..=cols[1].min(width - 1) {
                summed[(row * width + col) as usize] = true;
                for (left, top) in [(col - 1, row - 1), (col, row - 1), (col - 1, row), (col, row)]
                {
                    needed[cell_index(left, top)] = true;
                }
            }
        }
    };
    for row in -1..=height {
        for col in -1..=width {
            let ray = grid.ray(col, row);
            if col < width && grid.edges.between(&ray, &grid.ray(col + 1, row)) != Break::None {
                mark([col, col + 1], [row - 1, row + 1]);
            }
            if row < height && grid.edges.between(&ray, &grid.ray(col, row + 1)) != Break::None {
                mark([col - 1, col + 1], [row, row + 1]);
            }
        }
    }

    let mut cells = Vec::new();
    if needed.contains(&true) {
        let places =
            in_blocks(-1..width, -1..height).filter(|&(col, row)| needed[cell_index(col, row)]);
        cells.extend(places.map(|(col, row)| Cell::new(grid, col, row)));
    }
    // The rings have their widths in M, so a large picture needs less of its pixels' width.
    let fine = (0.001 / tracer.optics().pixel_length()) as f32;
    let (lines, finest) = if sampling == Sampling::Quick {
        (1, 1.0 / 8.0)
    } else {
        (2, fine.clamp(1.0 / 128.0, 1.0 / 32.0))
    };
    Scans { cells, lines, finest }
}

impl Cell {
    fn new(grid: &Grid, col: isize, row: isize) -> Self {
        let sides = Self::sides(grid, col, row);
        let [across, down] =
            sides.map(|pair| pair.iter().map(|[a, b]| breaks::contrast(a, b)).sum::<f32>());
        let slope = |pair: [[Ray; 2]; 2]| {
            let [first, second] = pair.map(|[a, b]| Some(b.sky?.direction - a.sky?.direction));
            Some((first? + second?) * 0.5).filter(|slope| slope.norm_squared() < 0.25)
        };
        let sky_slopes = slope(sides[0]).zip(slope(sides[1])).map(<[_; 2]>::from);
        Self { col, row, axis: usize::from(down > across), sky_slopes }
    }

    /// The rays at the ends of the two sides that run to the right, and of the two that run down.
    fn sides<'a>(grid: &'a Grid, col: isize, row: isize) -> [[[Ray<'a>; 2]; 2]; 2] {
        let [a, b, c, d] =
            [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| grid.ray(col + x, row + y));
        [[[a, b], [c, d]], [[a, c], [b, d]]]
    }

    /// The change of (r, φ) for one pixel at right angles to the scans, where it is known.
    fn sideways(&self, grid: &Grid, order: usize) -> [f32; 2] {
        let dx = self.axis as isize;
        let dy = 1 - self.axis as isize;
        let a = grid.ray(self.col, self.row);
        let b = grid.ray(self.col + dx, self.row + dy);
        match (a.crossings.get(order), b.crossings.get(order)) {
            (Some(a), Some(b)) if breaks::are_close(a, b) => breaks::step(a, b),
            _ => [0.0; 2],
        }
    }
}

impl Scans {
    /// Traces the scans, and adds a beam for each of their pieces.
    pub fn add_beams(&self, tracer: &Tracer, grid: &mut Grid, tile: &mut Tile) {
        let (mut pieces, mut places) = self.first_pieces(grid);
        let mut done = Vec::new();
        while !pieces.is_empty() {
            let pixels: Vec<_> = places.drain(..).map(|place| grid.pixel(place)).collect();
            tracer.trace(&pixels, &mut grid.rays);
            for piece in std::mem::take(&mut pieces) {
                let [a, b] = piece.ends.map(|end| grid.rays.ray(end as usize));
                let found = grid.edges.between(&a, &b);
                if piece.length > self.shortest(found) {
                    let middle = (grid.rays.len() + places.len()) as u32;
                    places.push(piece.middle);
                    pieces.extend(piece.halves(self.cells[piece.cell as usize].axis, middle));
                } else {
                    done.push(piece);
                }
            }
        }
        done.sort_by_key(|piece| piece.cell);
        done.iter().for_each(|piece| self.add_beam(piece, grid, tile));
    }

    /// The length down to which a piece with this break is halved.
    fn shortest(&self, found: Break) -> f32 {
        match found {
            Break::None | Break::Edge => 1.0,
            Break::Sky => 16.0 * self.finest,
            Break::Shadow => 4.0 * self.finest,
            Break::Disk => self.finest,
        }
    }

    /// The pieces that the scans start with, and the places of the rays that end them.
    fn first_pieces(&self, grid: &Grid) -> (Vec<Piece>, Vec<[f32; 2]>) {
        let (mut pieces, mut places) = (Vec::new(), Vec::new());
        let length = 1.0 / self.lines as f32;
        for (index, cell) in self.cells.iter().enumerate() {
            for line in 0..self.lines {
                let place = |along: f32| {
                    let mut place = [cell.col as f32, cell.row as f32];
                    place[cell.axis] += along * length;
                    place[1 - cell.axis] += (line as f32 + 0.5) * length;
                    place
                };
                let first = (grid.rays.len() + places.len()) as u32;
                places.extend((0..=self.lines).map(|end| place(end as f32)));
                pieces.extend((0..self.lines as u32).map(|piece| Piece {
                    cell: index as u32,
                    ends: [first + piece, first + piece + 1],
                    middle: place(piece as f32 + 0.5),
                    length,
                }));
            }
        }
        (pieces, places)
    }

    fn add_beam(&self, piece: &Piece, grid: &Grid, tile: &mut Tile) {
        let cell = &self.cells[piece.cell as usize];
        let width = 1.0 / self.lines as f32;
        let [a, b] = piece.ends.map(|end| grid.rays.ray(end as usize));
        let first = tile.patches.len() as u32;
        for order in 0..a.crossings.len().max(b.crossings.len()) {
            if let Some((crossing, coverage, along)) = cover(grid, &a, &b, order) {
                let sideways = cell.sideways(grid, order).map(|slope| slope * width);
                let axes = [along, sideways].map(|axis| axis.map(|step| step * PIXEL_SPREAD));
                tile.patches.push(DiskPatch {
                    crossing,
                    coverage,
                    axes,
                    drift: grid.disk_drift(cell.col, cell.row, order),
                });
            }
        }
        if grid.has_volume {
            let veils = piece.ends.map(|end| grid.rays.veils(end as usize));
            tile.add_veils(&veils, |order| cover(grid, &a, &b, order).is_some());
        }
        let mut spread = [width * PIXEL_SPREAD; 2];
        spread[cell.axis] = piece.length * PIXEL_SPREAD;
        tile.beams.push(Beam {
            place: piece.middle,
            share: Some(piece.length * width),
            spread,
            sky: sky_patch(grid, cell, a.sky, b.sky, piece.length),
            patches: first..tile.patches.len() as u32,
        });
    }
}

impl Piece {
    fn halves(self, axis: usize, middle: u32) -> [Self; 2] {
        [([self.ends[0], middle], -0.25), ([middle, self.ends[1]], 0.25)].map(|(ends, shift)| {
            let mut half = Self { ends, length: self.length / 2.0, ..self };
            half.middle[axis] += shift * self.length;
            half
        })
    }
}

/// The middle of the part of a piece that is on one image of the disk, how much of the piece that
/// part is, and the change of (r, φ) across it.
fn cover(grid: &Grid, a: &Ray, b: &Ray, order: usize) -> Option<(Crossing, f32, [f32; 2])> {
    let edges = grid.edges;
    let (a, b) = match (a.crossings.get(order), b.crossings.get(order)) {
        (Some(a), Some(b)) if breaks::turn(a.phi, b.phi).abs() < 1.5 => (a, b),
        // Halving has stopped short of the truth, so each end stands for half of the piece.
        (a, b) => {
            let mut hits = [a, b].into_iter().flatten().filter(|end| edges.contains(end.r));
            let hit = *hits.next()?;
            return Some((hit, if hits.next().is_some() { 1.0 } else { 0.5 }, [hit.r, 0.0]));
        }
    };
    let [dr, dphi] = breaks::step(a, b);
    let [from, to] = if edges.contains(a.r) && edges.contains(b.r) {
        [0.0, 1.0]
    } else {
        [edges.inner, edges.outer].map(|edge| ((edge - a.r) / dr).clamp(0.0, 1.0))
    };
    let coverage = (to - from).abs();
    let middle = (from + to) / 2.0;
    let mix = |a: f32, b: f32| a + (b - a) * middle;
    let crossing = Crossing {
        r: mix(a.r, b.r),
        phi: a.phi + dphi * middle,
        shift: mix(a.shift, b.shift),
        delay: mix(a.delay, b.delay),
    };
    (coverage > 0.0).then_some((crossing, coverage, [dr * coverage, dphi * coverage]))
}

/// A piece that the shadow's rim still cuts counts as sky if its first end does, which is right on
/// average.
fn sky_patch(
    grid: &Grid,
    cell: &Cell,
    a: Option<Escape>,
    b: Option<Escape>,
    length: f32,
) -> Option<SkyPatch> {
    let a = a?;
    let b = b.unwrap_or(a);
    let direction = (a.direction + b.direction).try_normalize(1e-3).unwrap_or(a.direction);
    let slopes = cell.sky_slopes.unwrap_or_else(|| {
        // So near the shadow, the sky is stretched along one line by a radian or more to a pixel.
        let step = b.direction - a.direction;
        let along =
            step.try_normalize(1e-9).unwrap_or(Vector3::x()) * (step.norm() / length).max(0.5);
        let mut slopes = [direction.cross(&along).normalize() * 0.02; 2];
        slopes[cell.axis] = along;
        slopes
    });
    Some(SkyPatch {
        direction,
        shift: (a.shift + b.shift) / 2.0,
        slopes,
        drift: grid.sky_drift(cell.col, cell.row),
    })
}
