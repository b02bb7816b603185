//! How crowded with faint stars each part of the sky is, from 0 to 1. That follows the Milky Way's own
//! light, so they gather in its clouds and thin out in its dust lanes.

use super::Frame;
use super::cube_grid::{CubeGrid, CubePoint, solid_angle_per_area};
use crate::color::{Linear, luminance};
use crate::kernel::{Bundle, Index, Item, Kernel, LookupTable, Real, Vector, inlined, math};
use crate::raster::Raster;
use crate::texture::{Texture, equirect_uv};

/// The Milky Way's luminance at which the stars are as crowded as they get.
const SATURATION_LUMINANCE: f64 = 0.16;
/// The cells along an edge of the cube, which are under half a degree for the lanes and 2° for the clouds.
const FINE_CELLS: usize = 256;
const COARSE_CELLS: usize = 48;
/// The reach of a beam, in fine cells, over which it loses the lanes. At twice that they are gone.
const MAX_SHARP_RADIUS: f64 = 3.46;

#[derive(Debug)]
pub struct StarDensity {
    fine: DensityCubeMap,
    coarse: DensityCubeMap,
}

/// The crowding at the corners of a cube's cells, and then enough more that four can be read from the last.
#[derive(Debug)]
struct DensityCubeMap {
    cells_per_edge: usize,
    corners: LookupTable<f32>,
}

impl StarDensity {
    pub fn new(milky_way: &Texture, frame: Frame) -> Self {
        let turn = Frame::Galactic.panorama_from_j2000() * frame.panorama_from_j2000().transpose();
        let [fine, coarse] = [FINE_CELLS, COARSE_CELLS]
            .map(|cells| DensityCubeMap::new(milky_way, turn.transpose().into(), cells));
        Self { fine, coarse }
    }

    /// Its integral over the sphere.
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

    /// Its value at the fine corner that is nearest to a place.
    #[inline(always)]
    pub fn nearest<V: Real>(&self, CubePoint { face, uv }: CubePoint<V>) -> V {
        let corner = self.fine.cells_per_edge(uv).map_each(inlined!(|cells: V| cells.round()));
        V::from_bits(V::gather(&self.fine.corners, self.fine.index(face, corner).to_int()))
    }

    /// About its mean under a beam with this reach.
    #[inline(always)]
    pub fn mean<V: Real>(&self, direction: Vector<V>, reach: V) -> V {
        let place = CubePoint::from_direction(direction);
        let blur = (reach * (1.0 / (MAX_SHARP_RADIUS * CubeGrid(FINE_CELLS).cell_width())) - 1.0)
            .clamped(0.0, 1.0);
        self.fine.bilinear(place).mix(self.coarse.bilinear(place), blur)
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

    /// How many cells across its face and down it a place is.
    #[inline(always)]
    fn cells_per_edge<V: Real>(&self, at: Vector<V, 2>) -> Vector<V, 2> {
        at.map_each(inlined!(|at: V| (at + 1.0) * (self.cells_per_edge as f64 / 2.0)))
    }

    #[inline(always)]
    fn index<V: Real>(&self, face: V, Vector([col, row]): Vector<V, 2>) -> V {
        let side = (self.cells_per_edge + 1) as f64;
        (face * side + row) * side + col
    }

    #[inline(always)]
    fn bilinear<V: Real>(&self, CubePoint { face, uv }: CubePoint<V>) -> V {
        let cells = self.cells_per_edge(uv);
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

/// The corners of one face.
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
        // The galaxy's plane has about ten times the stars of its poles.
        let root = (luminance(Vector([red, green, blue])) * (1.0 / SATURATION_LUMINANCE))
            .at_most(1.0)
            .sqrt();
        item.store(bytemuck::cast_slice_mut(self.corners), (root * root.sqrt()).to_bits());
    }
}
