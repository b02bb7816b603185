//! The edges of the shadow and of each image of the disk, as lines in the picture.
//!
//! An image of high order is too thin for any grid to find. But all rays that cross the plane within some radius, or
//! that fall in before they cross it, make a wide patch. So each of an image's two edges is found as the border of such a patch.

use crate::raster::Pixel;
use crate::scene::Scene;
use crate::trace::{Method, Optics, Ray, Tracer};

/// About how many cells the grid has. A border is placed within each by halving this often.
const GRID_CELLS: f64 = 20_000.0;
const BISECTIONS: usize = 7;
/// The images that are outlined. Any later one is as one with the shadow's edge.
const OUTLINED_ORDERS: usize = 3;

/// The edge of one thing in a picture. It is whole, even where the disk hides it.
#[derive(Clone, Debug)]
pub struct Outline {
    /// How often the light of this image of the disk has crossed the plane on its way, or `None` for the shadow.
    pub order: Option<usize>,
    /// Short lines, in no order.
    pub lines: Vec<[Pixel; 2]>,
}

/// Those of the shadow, and of the first images of any disk.
///
/// ```
/// use kerr_render::{render::outlines, scene::Draft};
///
/// // Without spin the shadow's radius is √27, and here a pixel is 1 M wide.
/// let text = "camera = { projection = 'distant', field = 21 }\nrender = { width = 21, height = 21 }";
/// let shadow = &outlines(&Draft::parse(text)?.check()?)[0].lines;
/// let radii = shadow.as_flattened().iter().map(|[x, y]| (x - 10.0).hypot(y - 10.0));
/// assert!(shadow.len() > 100 && radii.into_iter().all(|b| (b - 27f64.sqrt()).abs() < 2e-3));
/// # Ok::<(), kerr_render::scene::Report>(())
/// ```
pub fn outlines(scene: &Scene) -> Vec<Outline> {
    let own = scene.optics;
    let method = own.method.fastest();
    let optics = Optics { method, volume: None, timed: false, ..own };
    let grid = ContourGrid::new(&optics);
    let corners = Tracer::new(&optics).map(&grid.corners);
    let border = |is_inside: &dyn Fn(&Ray) -> bool| {
        grid.contour(&Vec::from_iter(corners.rays().map(|ray| is_inside(&ray))), is_inside)
    };

    let mut all = vec![Outline { order: None, lines: border(&|ray| ray.sky.is_none()) }];
    for (order, disk) in (0..OUTLINED_ORDERS).filter_map(|order| Some((order, optics.disk?))) {
        let edge = |radius: f64| {
            border(&|ray| {
                ray.crossings()
                    .nth(order)
                    .map_or(ray.sky.is_none(), |crossing| f64::from(crossing.r) < radius)
            })
        };
        // Straight rays cross only once.
        if order == 0 || method == Method::Kerr {
            all.push(Outline {
                order: Some(order),
                lines: [edge(disk.inner), edge(disk.outer)].concat(),
            });
        }
    }
    all
}

struct ContourGrid<'a> {
    optics: &'a Optics,
    /// Row by row.
    corners: Vec<Pixel>,
    width: usize,
}

impl<'a> ContourGrid<'a> {
    fn new(optics: &'a Optics) -> Self {
        let side = (optics.size.area() as f64 / GRID_CELLS).sqrt();
        let [columns, rows] = [optics.size.width, optics.size.height].map(|length| {
            let cells = (length as f64 / side).ceil() as usize;
            Vec::from_iter(
                (0..=cells).map(|index| length as f64 * index as f64 / cells as f64 - 0.5),
            )
        });
        let corners =
            rows.iter().flat_map(|&row| columns.iter().map(move |&col| [col, row])).collect();
        Self { optics, corners, width: columns.len() }
    }

    /// The border of a patch, by marching squares, given which corners are `inside` it.
    fn contour(&self, inside: &[bool], is_inside: &dyn Fn(&Ray) -> bool) -> Vec<[Pixel; 2]> {
        let (Optics { camera, size, .. }, width) = (self.optics, self.width);
        let cells = (0..inside.len() - width).filter(|first| (first + 1) % width > 0);
        let cells = cells.map(|first| [first, first + 1, first + width + 1, first + width]);
        let is_seen = |cell: &[usize; 4]| {
            cell.iter()
                .all(|&corner| camera.placement().projection.covers(*size, self.corners[corner]))
        };
        // Each cell has an even number of sides that the border cuts. Their ends are listed with the inner one first.
        let cuts = cells
            .filter(is_seen)
            .flat_map(|cell| (0..4).map(move |side| [cell[side], cell[(side + 1) % 4]]));
        let cuts = cuts
            .filter(|&[from, to]| inside[from] != inside[to])
            .map(|[from, to]| if inside[from] { [from, to] } else { [to, from] });
        let mut cuts = Vec::from_iter(cuts.map(|ends| ends.map(|corner| self.corners[corner])));

        let middles = |cuts: &[[Pixel; 2]]| {
            Vec::from_iter(
                cuts.iter().map(|[from, to]| [from[0].midpoint(to[0]), from[1].midpoint(to[1])]),
            )
        };
        for _ in 0..BISECTIONS {
            let middles = middles(&cuts);
            for ((cut, ray), middle) in
                cuts.iter_mut().zip(Tracer::new(self.optics).map(&middles).rays()).zip(&middles)
            {
                cut[usize::from(!is_inside(&ray))] = *middle;
            }
        }
        middles(&cuts).as_chunks().0.to_vec()
    }
}
