//! The relative density of the procedural faint stars over the sky, from 0 to 1.
//!
//! The density is the Milky Way's luminance to the power ¾, so the stars gather in its clouds and thin out in its dust
//! lanes. It is stored as a fine and a coarse [cube map](super::cube_grid), in the coordinates of the sky's panorama. A
//! `CubeGrid` wraps the number of cells along an edge, and a `CubePoint` is a face with coordinates from −1 to 1. A
//! *beam* is a bundle of rays, and its *filter* is the Gaussian on the sky over which it gathers stars.
//!
//! A `Kernel` is a compute kernel, and `V` has one of its items per SIMD lane; see [`crate::kernel`]. `map_each` maps
//! each component, and `inlined!` forces a closure inline. `gather` reads a table in each lane, and `gather_vec4` four
//! entries in a row.

use super::Frame;
use super::cube_grid::{CubeGrid, CubePoint, solid_angle_per_area};
use crate::color::{Linear, luminance};
use crate::kernel::{Bundle as _, Index, Item, Kernel, LookupTable, Real, Vector, inlined, math};
use crate::raster::Raster;
use crate::texture::{Texture, equirect_uv};

/// The Milky Way's luminance at which the density reaches 1.
const SATURATION_LUMINANCE: f64 = 0.16;
/// The cells along an edge of the fine map. They are under half a degree wide, and resolve the dust lanes.
const FINE_CELLS: usize = 256;
/// The cells along an edge of the coarse map. They are about 2° wide, and resolve the star clouds.
const COARSE_CELLS: usize = 48;
/// A beam whose filter's radius is up to this many fine cells reads the fine map. At twice that it reads the coarse
/// one.
const MAX_SHARP_RADIUS: f64 = 3.46;

/// The density of faint stars in each direction, at two levels of detail.
#[derive(Debug)]
pub struct StarDensity {
    fine: DensityCubeMap,
    coarse: DensityCubeMap,
}

/// The density at the corners of a cube's cells.
#[derive(Debug)]
struct DensityCubeMap {
    cells_per_edge: usize,
    /// Face by face and row by row, with three more entries so that four can be gathered from the last.
    corners: LookupTable<f32>,
}

impl StarDensity {
    /// `milky_way` is in galactic coordinates, and the sky's panorama in `frame`.
    pub fn new(milky_way: &Texture, frame: Frame) -> Self {
        let galactic_from_panorama =
            Frame::Galactic.panorama_from_j2000() * frame.panorama_from_j2000().transpose();
        // nalgebra converts a matrix to an array by columns, so the transpose gives the rows that kernels take.
        let [fine, coarse] = [FINE_CELLS, COARSE_CELLS].map(|cells| {
            DensityCubeMap::new(milky_way, galactic_from_panorama.transpose().into(), cells)
        });
        Self { fine, coarse }
    }

    /// The density's integral over the sphere, in steradians.
    pub fn integral(&self) -> f64 {
        let cube = CubeGrid(COARSE_CELLS);
        let parts = (0..cube.cell_count()).map(|index| {
            let uv = cube.uv_at(Vector(
                [index % cube.0, index / cube.0 % cube.0].map(|line| line as f64 + 0.5),
            ));
            self.coarse.bilinear(CubePoint { face: (index / cube.0.pow(2)) as f64, uv })
                * solid_angle_per_area(uv)
        });
        parts.sum::<f64>() * cube.cell_width().powi(2)
    }

    /// The density at the fine map's corner that is nearest to a point.
    #[inline(always)]
    pub fn nearest<V: Real>(&self, CubePoint { face, uv }: CubePoint<V>) -> V {
        let corner = self.fine.in_cells(uv).map_each(inlined!(|cells: V| cells.round()));
        V::from_bits(V::gather(&self.fine.corners, self.fine.index(face, corner).to_int()))
    }

    /// About the mean density under a beam whose filter has this radius in radians.
    #[inline(always)]
    pub fn mean<V: Real>(&self, direction: Vector<V>, radius: V) -> V {
        let point = CubePoint::from_direction(direction);
        let blur = (radius * (1.0 / (MAX_SHARP_RADIUS * CubeGrid(FINE_CELLS).cell_width())) - 1.0)
            .clamped(0.0, 1.0);
        self.fine.bilinear(point).mix(self.coarse.bilinear(point), blur)
    }
}

impl DensityCubeMap {
    fn new(
        milky_way: &Texture,
        galactic_from_panorama: [[f64; 3]; 3],
        cells_per_edge: usize,
    ) -> Self {
        let (panorama, count) =
            (&milky_way.mip_level_within(4 * cells_per_edge), (cells_per_edge + 1).pow(2));
        let mut corners = vec![0.0; 6 * count + 3];
        for (face, corners) in corners.chunks_exact_mut(count).enumerate() {
            ComputeFaceDensity {
                panorama,
                galactic_from_panorama,
                cube: CubeGrid(cells_per_edge),
                face,
                corners,
            }
            .launch(count);
        }
        Self { cells_per_edge, corners: corners.into() }
    }

    /// Converts face coordinates, from −1 to 1, to cells from the face's first corner.
    #[inline(always)]
    fn in_cells<V: Real>(&self, uv: Vector<V, 2>) -> Vector<V, 2> {
        uv.map_each(inlined!(|uv: V| (uv + 1.0) * (self.cells_per_edge as f64 / 2.0)))
    }

    #[inline(always)]
    fn index<V: Real>(&self, face: V, Vector([col, row]): Vector<V, 2>) -> V {
        let side = (self.cells_per_edge + 1) as f64;
        (face * side + row) * side + col
    }

    #[inline(always)]
    fn bilinear<V: Real>(&self, CubePoint { face, uv }: CubePoint<V>) -> V {
        let cells = self.in_cells(uv);
        let corner = cells.map_each(inlined!(|cells: V| cells
            .floor()
            .clamped(0.0, (self.cells_per_edge - 1) as f64)));
        let (first, Vector([across, down])) = (Index(self.index(face, corner)), cells - corner);
        let row = first.gather_vec4(&self.corners).mix(
            Index(first.0 + (self.cells_per_edge + 1) as f64).gather_vec4(&self.corners),
            down,
        );
        row[0].mix(row[1], across)
    }
}

/// Computes the density at each corner of one face, from the nearest texel of the Milky Way's panorama.
struct ComputeFaceDensity<'a> {
    panorama: &'a Raster<Linear>,
    galactic_from_panorama: [[f64; 3]; 3],
    cube: CubeGrid,
    face: usize,
    corners: &'a mut [f32],
}

impl Kernel for ComputeFaceDensity<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (col, row) = math::rem_div(item.index(), item.zero + (self.cube.0 + 1) as f64);
        let direction = CubePoint {
            face: item.zero + self.face as f64,
            uv: self.cube.uv_at(Vector([col, row])),
        }
        .direction();
        let Vector([u, v]) = equirect_uv(direction.transformed(&self.galactic_from_panorama));
        let [width, height] =
            [self.panorama.size().width, self.panorama.size().height].map(|side| side as f64);
        let texel = (v * height).floor().at_most(height - 1.0) * width
            + (u * width).floor().at_most(width - 1.0);
        let Vector([red, green, blue, _]) = Index(texel).gather_vec4(self.panorama.values());
        // The power ¾ gives the galaxy's plane about ten times the stars of its poles.
        let root = (luminance(Vector([red, green, blue])) * (1.0 / SATURATION_LUMINANCE))
            .at_most(1.0)
            .sqrt();
        item.store(bytemuck::cast_slice_mut(self.corners), (root * root.sqrt()).to_bits());
    }
}
