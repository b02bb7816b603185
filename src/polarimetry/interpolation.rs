//! Bicubic interpolation of the Stokes parameters, for pixels that then need no rays of their own.
//!
//! In most of a large picture the pixels are far smaller than any feature of the source (the emitting matter). There,
//! rays are traced only at *nodes*, the corners of square *blocks* of pixels. If the 4 × 4 nodes around a block are
//! smooth, its pixels come from the bicubic through them. Other pixels are traced, with one ray for each *cell* (a
//! square) of the observer's quadtree, which knows how closely rays must be spaced to resolve the source.
//!
//! A [`Stokes`] vector is [I, Q, U, V], and a [`Pixel`] is a `[column, row]` whose whole numbers are pixels' centers.

use std::array::from_fn;
use std::collections::{BTreeMap, BTreeSet};

use super::quadtree::ScreenCell;
use super::{PolarizedObserver, sum};
use crate::beams::Lattice;
use crate::kernel::cubic::{self, NODES};
use crate::kernel::gpu::GpuError;
use crate::matter::Stokes;
use crate::raster::Pixel;

/// The side of a block, in pixels.
const BLOCK_SIDE: f64 = Lattice::BLOCK_SIDE as f64;
/// A block is interpolated only where the quadtree would trace one ray for a cell this many blocks wide. No feature can
/// then hide between the nodes.
const RESOLVED_BLOCKS: f64 = 2.0;
/// The largest third difference of any Stokes parameter that counts as smooth, as a fraction of the least intensity at
/// the nodes. The cubic's error is about a fortieth of that.
const MAX_ROUGHNESS: f64 = 0.02;

/// The column and the row of a block, or of the node at its top left corner.
type BlockIndex = [i64; 2];
/// The Stokes parameters at the 4 × 4 nodes around a block, row by row.
type StokesStencil = [[Stokes; NODES]; NODES];

impl PolarizedObserver<'_> {
    /// The Stokes parameters of each of these pixels, or `None` for one that cannot be interpolated.
    pub(super) fn interpolated_pixels(
        &self,
        pixels: &[Pixel],
    ) -> Result<Vec<Option<Stokes>>, GpuError> {
        let block_of = |pixel: &Pixel| pixel.map(|at| (at / BLOCK_SIDE).floor() as i64);
        let corner = |block: BlockIndex| block.map(|at| at as f64 * BLOCK_SIDE - 0.5);
        let mut blocks = Vec::from_iter(pixels.iter().map(block_of));
        blocks.dedup();
        blocks.retain(|&block| {
            let center = corner(block).map(|at| at + BLOCK_SIDE / 2.0);
            self.quadtree.is_resolved(ScreenCell { center, side: RESOLVED_BLOCKS * BLOCK_SIDE })
        });

        let nodes =
            BTreeSet::from_iter(blocks.iter().flat_map(|&block| stencil_nodes(block)).flatten());
        // A cell's flux is its Stokes vector times its area, so a cell of one pixel gives just that vector.
        let cells = nodes.iter().map(|&node| ScreenCell { center: corner(node), side: 1.0 });
        let light = self.cell_fluxes(&Vec::from_iter(cells))?;
        let light = BTreeMap::from_iter(nodes.into_iter().zip(light));
        let stencils = blocks
            .into_iter()
            .map(|block| (block, stencil_nodes(block).map(|row| row.map(|node| light[&node]))));
        let smooth = BTreeMap::from_iter(stencils.filter(|(_, stencil)| is_smooth(stencil)));

        let bicubic = |pixel: &Pixel| {
            let stencil = smooth.get(&block_of(pixel))?;
            // The weights of the four nodes along each axis, at the pixel's center.
            let [across, down] = pixel.map(|at| Lattice::cubic_weights(at.rem_euclid(BLOCK_SIDE)));
            let along = |line: [Stokes; NODES], weights: [f64; NODES]| {
                sum(line.into_iter().zip(weights).map(|(light, weight)| light * weight))
            };
            Some(along(stencil.map(|row| along(row, across)), down))
        };
        Ok(pixels.iter().map(bicubic).collect())
    }
}

/// The nodes around a block, row by row: its own four corners and one more on each side.
fn stencil_nodes([col, row]: BlockIndex) -> [[BlockIndex; NODES]; NODES] {
    from_fn(|down| from_fn(|across| [col + across as i64 - 1, row + down as i64 - 1]))
}

/// Whether the third difference along every row and column of the nodes is within [`MAX_ROUGHNESS`].
fn is_smooth(stencil: &StokesStencil) -> bool {
    let least = stencil.as_flattened().iter().map(|light| light[0]).fold(f64::MAX, f64::min);
    let mut lines = (0..NODES).flat_map(|index| [stencil[index], stencil.map(|row| row[index])]);
    lines.all(|line| {
        let [_squared_first, squared_third] = cubic::squared_differences(line, 1.0);
        squared_third.0.iter().all(|&squared| squared <= (MAX_ROUGHNESS * least).powi(2))
    })
}
