//! The outlines of the hole's shadow and of each lensed image of the disk, as line segments in the picture.
//!
//! The image of order n is made of the rays that hit the disk after n earlier crossings of the equatorial plane. One of
//! high order is too thin for any grid to find. But the rays that make that crossing within some radius, or that fall
//! into the hole before making it, fill a wide area. So each of an image's two edges is found as the contour of such an
//! area, by marching squares, and is refined by bisection.
//!
//! [`Optics`] are all that rays depend on, such as the camera and the disk's radii. `Tracer::map` traces a ray through
//! each of some points. A traced [`Ray`] lists its `crossings` of the equatorial plane, and has no `sky` if it falls
//! into the hole.

use crate::raster::Pixel;
use crate::scene::Scene;
use crate::trace::{Method, Optics, Ray, Tracer};

/// About how many cells the marching-squares grid has.
const GRID_CELLS: f64 = 20_000.0;
/// The number of bisections that locate a contour along the side of a cell.
const BISECTIONS: usize = 7;
/// How many of the disk's images are outlined. Higher orders cannot be told from the shadow's edge.
const OUTLINED_ORDERS: usize = 3;

/// The outline of the shadow, or the inner and outer edges of one image of the disk. It is complete, even where the
/// disk hides it.
#[derive(Clone, Debug)]
pub struct Outline {
    /// The image's order: how often its light crosses the equatorial plane on the way to the camera. `None` is the
    /// shadow.
    pub order: Option<usize>,
    /// Short line segments in pixel coordinates, in no order.
    pub lines: Vec<[Pixel; 2]>,
}

/// Returns the outline of the shadow, and then those of the lowest-order images of any disk.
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
    // Outlines need neither the slow reference integrator, nor volumes of gas, nor light travel times (`timed`).
    let scene_optics = scene.optics;
    let method = scene_optics.method.fastest();
    let optics = Optics { method, volume: None, timed: false, ..scene_optics };
    let grid = ContourGrid::new(&optics);
    let corners = Tracer::new(&optics).map(&grid.corners);
    let contour = |is_inside: &dyn Fn(&Ray) -> bool| {
        grid.contour(&Vec::from_iter(corners.rays().map(|ray| is_inside(&ray))), is_inside)
    };

    let mut all = vec![Outline { order: None, lines: contour(&|ray| ray.sky.is_none()) }];
    for (order, disk) in (0..OUTLINED_ORDERS).filter_map(|order| Some((order, optics.disk?))) {
        let edge = |radius: f64| {
            contour(&|ray| {
                ray.crossings()
                    .nth(order)
                    .map_or(ray.sky.is_none(), |crossing| f64::from(crossing.r) < radius)
            })
        };
        // Only exact geodesics make higher-order images. A straight ray crosses the plane once at most.
        if order == 0 || method == Method::Kerr {
            all.push(Outline {
                order: Some(order),
                lines: [edge(disk.inner), edge(disk.outer)].concat(),
            });
        }
    }
    all
}

/// A grid of nearly square cells that covers the picture.
struct ContourGrid<'a> {
    optics: &'a Optics,
    /// The cells' corners in pixel coordinates, row by row.
    corners: Vec<Pixel>,
    /// The number of corners in a row.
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

    /// Returns the contour of the area whose rays satisfy `is_inside`. `inside` holds that test's result at each
    /// corner.
    fn contour(&self, inside: &[bool], is_inside: &dyn Fn(&Ray) -> bool) -> Vec<[Pixel; 2]> {
        let (Optics { camera, size, .. }, width) = (self.optics, self.width);
        // Each cell's four corners, in order around it.
        let cells = (0..inside.len() - width).filter(|top_left| (top_left + 1) % width > 0);
        let cells =
            cells.map(|top_left| [top_left, top_left + 1, top_left + width + 1, top_left + width]);
        // A projection covers the points that have a ray: all but those outside a fisheye's circle.
        let has_rays = |cell: &[usize; 4]| {
            cell.iter()
                .all(|&corner| camera.placement().projection.covers(*size, self.corners[corner]))
        };
        // A bracket is a side that the contour crosses, as its [inside, outside] ends. A cell has an even number of
        // them.
        let brackets = cells
            .filter(has_rays)
            .flat_map(|cell| (0..4).map(move |side| [cell[side], cell[(side + 1) % 4]]));
        let brackets = brackets
            .filter(|&[from, to]| inside[from] != inside[to])
            .map(|[from, to]| if inside[from] { [from, to] } else { [to, from] });
        let mut brackets =
            Vec::from_iter(brackets.map(|ends| ends.map(|corner| self.corners[corner])));

        let middles = |brackets: &[[Pixel; 2]]| {
            Vec::from_iter(
                brackets
                    .iter()
                    .map(|[from, to]| [from[0].midpoint(to[0]), from[1].midpoint(to[1])]),
            )
        };
        for _ in 0..BISECTIONS {
            let middles = middles(&brackets);
            for ((bracket, ray), middle) in
                brackets.iter_mut().zip(Tracer::new(self.optics).map(&middles).rays()).zip(&middles)
            {
                bracket[usize::from(!is_inside(&ray))] = *middle;
            }
        }
        // Consecutive brackets are in the same cell, so each pair of crossings is a segment.
        middles(&brackets).as_chunks().0.to_vec()
    }
}
