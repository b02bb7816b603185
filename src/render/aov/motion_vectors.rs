//! Motion vectors: the velocity in the picture of what each pixel shows.
//!
//! A lensed point cannot simply be projected to the screen, so the method is that of optical flow. Each ray ends on a
//! *landmark*, whose coordinates stay the same as time passes: a direction on the sky's panorama, a parcel of the
//! disk's gas, or a point on an object. Neighboring pixels give the Jacobian of those coordinates, and a second set of
//! rays gives their change over a short time. The two are solved for the displacement that keeps the landmark fixed.
//!
//! A ray's [`Fate`] is where it ended. Its `delay` is the light's travel time, and its `heading` is the ray's direction
//! at an object (a planet or a star). A scene's `optics` are all that its rays depend on, and its [`Look`] holds the
//! rest: the matter, the sky, the time and the camera's azimuth.

use nalgebra::{Rotation3, Vector3};
use rayon::prelude::*;

use crate::kerr::GasFlow;
use crate::look::Look;
use crate::raster::{Pixel, Raster, Region};
use crate::render::RenderError;
use crate::scene::Scene;
use crate::trace::{Fate, Tracer};

/// The number of rows in each parallel task.
const ROWS_PER_TASK: usize = 32;
/// How many pixels along its row a pixel with no solution searches for a vector to copy.
const MAX_FILL_DISTANCE: usize = 32;

/// What a ray ended on, in coordinates that move with that surface.
#[derive(Clone, Copy)]
struct Landmark {
    surface: Surface,
    position: Vector3<f32>,
}

/// Identifies a surface. Positions can be compared only on the same one.
#[derive(Clone, Copy, PartialEq)]
enum Surface {
    /// The pixel is outside a fisheye's circle.
    NoRay,
    Shadow,
    Sky,
    /// One lensed image of the disk, by the number of times that its rays crossed the equatorial plane before.
    DiskImage(u8),
    /// An object, by its index in the scene.
    Object(u8),
}

/// Where the ray through each pixel of a region ended, at one time.
pub struct FateImage<'a> {
    /// The rays' fates. Their delays are as the tracer counts them, and not converted to light travel times.
    pub fates: &'a Raster<Fate>,
    /// The scene in which the rays were traced.
    pub traced_scene: &'a Scene,
    /// The scene that the rays stand for. It may differ from `traced_scene` in the camera's azimuth and in time.
    pub scene: &'a Scene,
}

impl FateImage<'_> {
    /// Returns the function from a pixel's fate to its landmark. Gas and objects rotate, so their points are identified
    /// by where they are at the time of `reference`, which must be the same for all images that are compared.
    fn landmarks(&self, reference: &Look) -> impl Fn(Fate, Pixel) -> Landmark {
        let (FateImage { traced_scene, scene, .. }, optics) = (self, &self.scene.optics);
        let objects = reference.matter.objects.iter().zip(&scene.look.matter.objects);
        // An object's yaw is its rotation about its own axis.
        let object_rotations = Vec::from_iter(objects.map(|(at_reference, object)| {
            let angle = at_reference.yaw().radians() - object.yaw().radians();
            Rotation3::from_axis_angle(&Vector3::z_axis(), angle as f32)
        }));
        // A fate's direction includes the traced scene's azimuth. Replace that with this scene's. `panorama_from_map`
        // adds this scene's, and rotates the result to the panorama's axes.
        let undo_azimuth =
            Rotation3::from_axis_angle(&Vector3::z_axis(), -traced_scene.look.azimuth.radians());
        let to_panorama = (scene.look.panorama_from_map() * undo_azimuth).cast::<f32>();
        let azimuth_change =
            ((scene.look.azimuth.0 - traced_scene.look.azimuth.0) % 360.0).to_radians();
        let gas_flow = GasFlow::new(optics.camera.hole());
        // A fate's delay plus this is the time from the light's emission to the reference time, in M (the hole's mass).
        // `picture_delay` converts a tracer's delay to how long before the picture's time the light left.
        let time_offset = Tracer::new(optics).with_travel_times().picture_delay(0.0)
            + reference.time
            - scene.look.time;
        let disk = scene.look.matter.disk.as_ref();
        // Procedural gas always orbits. A texture does so only if it is `turning`.
        let disk_rotates = disk.is_some_and(|disk| disk.turning || disk.texture.is_none());
        move |fate, pixel| {
            let (surface, position) = match fate {
                Fate::NoRay => (Surface::NoRay, Vector3::zeros()),
                // The shadow has no features, so it follows the rays' impact parameters, p_θ/E and L/(E sin θ). `ell`
                // is L/sin θ.
                Fate::Horizon => {
                    let photon = optics.camera.photon_at(optics.size, pixel).at_camera;
                    let impact = Vector3::new(photon.p_theta, photon.ell, 0.0) / photon.energy;
                    (Surface::Shadow, impact.cast())
                }
                Fate::Sky { direction, .. } => {
                    (Surface::Sky, to_panorama * Vector3::from(direction))
                }
                Fate::Disk { r, phi, order, delay, .. } => {
                    let advection = if disk_rotates {
                        gas_flow.angular_velocity(f64::from(r)) * (f64::from(delay) + time_offset)
                    } else {
                        0.0
                    };
                    let azimuth = f64::from(phi).to_radians() + azimuth_change + advection;
                    let (sin, cos) = (azimuth as f32).sin_cos();
                    (Surface::DiskImage(order), Vector3::new(r * cos, r * sin, 0.0))
                }
                Fate::Object { index, normal, .. } => (
                    Surface::Object(index),
                    object_rotations[usize::from(index)] * Vector3::from(normal),
                ),
            };
            Landmark { surface, position }
        }
    }
}

/// Returns the motion vectors of a region at the time of `now`, in pixels per frame, to the right and upward. `later`
/// is the same region `frames` frames later, or earlier if that is negative.
pub fn motion_vectors(
    now: &FateImage,
    later: &FateImage,
    frames: f64,
    region: Region,
) -> Result<Raster<[f32; 2]>, RenderError> {
    let (mut vectors, width) = (Raster::zeroed(region.size)?, region.size.width);
    let [landmark_now, landmark_later] = [now, later].map(|image| image.landmarks(&now.scene.look));
    let row_of = |image: &FateImage, landmark: &dyn Fn(Fate, Pixel) -> Landmark, row: usize| {
        let row = row.min(region.size.height - 1);
        let fates = image.fates.row(row).iter().zip(region.row(row).pixels());
        Vec::from_iter(fates.map(|(&fate, pixel)| landmark(fate, pixel)))
    };
    let tasks = vectors.values_mut().par_chunks_mut(ROWS_PER_TASK * width).enumerate();
    tasks.for_each(|(task, vectors)| {
        let top = task * ROWS_PER_TASK;
        let [mut above, mut current] =
            [top.saturating_sub(1), top].map(|row| row_of(now, &landmark_now, row));
        for (row, vectors) in (top..).zip(vectors.chunks_mut(width)) {
            let below = row_of(now, &landmark_now, row + 1);
            let later_row = row_of(later, &landmark_later, row);
            let solve = |(col, &fate): (usize, &Fate)| {
                let neighbors = [
                    [current[col.saturating_sub(1)], current[(col + 1).min(width - 1)]],
                    [below[col], above[col]],
                ];
                solve_displacement(current[col], neighbors, later_row[col], fate)
            };
            let displacements = Vec::from_iter(now.fates.row(row).iter().enumerate().map(solve));
            for (col, vector) in vectors.iter_mut().enumerate() {
                // A pixel that an edge has just crossed has no solution. Copy the nearest on the same surface.
                let nearest_solved = || {
                    (1..=MAX_FILL_DISTANCE)
                        .flat_map(|distance| [col.wrapping_sub(distance), col + distance])
                        .find_map(|other| {
                            let displacement = displacements.get(other)?;
                            displacement.filter(|_| current[other].surface == current[col].surface)
                        })
                };
                *vector = displacements[col]
                    .or_else(nearest_solved)
                    .unwrap_or_default()
                    .map(|pixels| pixels / frames as f32);
            }
            (above, current) = (current, below);
        }
    });
    Ok(vectors)
}

/// Solves for the displacement of a pixel's landmark, in pixels to the right and upward.
///
/// `neighbors` are the landmarks of the pixels `[[left, right], [below, above]]`, and `later` is the one that this
/// pixel shows at the other time. Returns `None` if those that are needed are on another surface, or the Jacobian is
/// singular.
fn solve_displacement(
    Landmark { surface, position }: Landmark,
    neighbors: [[Landmark; 2]; 2],
    later: Landmark,
    fate: Fate,
) -> Option<[f32; 2]> {
    // A central difference, or a one-sided one at the edge of the surface or of the region.
    let derivative = |[before, after]: [Landmark; 2]| {
        let offset = |other: Landmark| {
            (other.surface == surface && other.position != position)
                .then(|| other.position - position)
        };
        match (offset(before), offset(after)) {
            (Some(backward), Some(forward)) => Some((forward - backward) * 0.5),
            (backward, forward) => forward.or(backward.map(|backward| -backward)),
        }
    };
    let (d_dx, d_dy) = (derivative(neighbors[0])?, derivative(neighbors[1])?);
    let change = (later.surface == surface).then(|| position - later.position)?;
    // Solve x d_dx + y d_dy = change by Cramer's rule, projected along an axis. The surface's normal gives the
    // least-squares solution. A sphere curves away at its limb, so there the ray's direction is the better axis.
    let axis =
        if let Fate::Object { heading, .. } = fate { heading.into() } else { d_dx.cross(&d_dy) };
    let displacement = [change.cross(&d_dy), d_dx.cross(&change)]
        .map(|area| area.dot(&axis) / d_dx.cross(&d_dy).dot(&axis));
    displacement.iter().all(|pixels| pixels.is_finite()).then_some(displacement)
}
