//! Motion vectors: how fast what each pixel shows moves through the picture.
//!
//! Each ray ends on a landmark that stays the same as time passes: a place on the sky, a parcel of gas or a spot on an
//! object. The neighbors' landmarks say how far the pixel must go to follow it.

use nalgebra::{Rotation3, Vector3};
use rayon::prelude::*;

use crate::kerr::GasFlow;
use crate::look::Look;
use crate::raster::{Pixel, Raster, Region};
use crate::render::RenderError;
use crate::scene::Scene;
use crate::trace::{Fate, Tracer};

/// The rows that are worked on at a time.
const ROWS_PER_TASK: usize = 32;
/// How many pixels away a vector may be borrowed from.
const MAX_FILL_DISTANCE: usize = 32;

/// Which thing it is on, and where.
#[derive(Clone, Copy)]
struct Landmark(u32, Vector3<f32>);

/// The fates of a region at one moment, each on its tracer's own clock.
pub struct FateImage<'a> {
    pub fates: &'a Raster<Fate>,
    /// The scene that they were traced in, and the one that they stand for, which may have another azimuth and time.
    pub traced_scene: &'a Scene,
    pub scene: &'a Scene,
}

impl FateImage<'_> {
    /// The landmark of each fate. Gas and ground are known by where they are in a look that is `now`.
    fn landmarks(&self, now: &Look) -> impl Fn(Fate, Pixel) -> Landmark {
        let spins =
            now.matter.objects.iter().zip(&self.scene.look.matter.objects).map(|(now, own)| {
                Rotation3::from_axis_angle(
                    &Vector3::z_axis(),
                    (now.yaw().radians() - own.yaw().radians()) as f32,
                )
            });
        let spins = Vec::from_iter(spins);
        let (FateImage { traced_scene, scene, .. }, optics) = (self, &self.scene.optics);
        let to_map =
            Rotation3::from_axis_angle(&Vector3::z_axis(), -traced_scene.look.azimuth.radians());
        let (on_panorama, flow) = (
            (scene.look.panorama_from_map() * to_map).cast::<f32>(),
            GasFlow::new(optics.camera.hole()),
        );
        let turn = ((scene.look.azimuth.0 - traced_scene.look.azimuth.0) % 360.0).to_radians();
        let lead =
            Tracer::new(optics).with_travel_times().picture_delay(0.0) + now.time - scene.look.time;
        let is_carried = scene
            .look
            .matter
            .disk
            .as_ref()
            .is_some_and(|disk| disk.turning || disk.texture.is_none());
        move |fate, pixel| match fate {
            Fate::NoRay => Landmark(0, Vector3::zeros()),
            // The shadow has nothing in it, and goes with the rays' impact parameters.
            Fate::Horizon => {
                let arrival = optics.camera.photon_at(optics.size, pixel).at_camera;
                Landmark(
                    1,
                    (Vector3::new(arrival.p_theta, arrival.ell, 0.0) / arrival.energy).cast(),
                )
            }
            Fate::Sky { direction, .. } => Landmark(2, on_panorama * Vector3::from(direction)),
            Fate::Disk { r, phi, order, delay, .. } => {
                let carried = if is_carried {
                    flow.angular_velocity(f64::from(r)) * (f64::from(delay) + lead)
                } else {
                    0.0
                };
                let (sin, cos) = ((f64::from(phi).to_radians() + turn + carried) as f32).sin_cos();
                Landmark(3 + 4 * u32::from(order), Vector3::new(r * cos, r * sin, 0.0))
            }
            Fate::Object { index, normal, .. } => Landmark(
                4 + 4 * u32::from(index),
                spins[usize::from(index)] * Vector3::from(normal),
            ),
        }
    }
}

/// The pixels to the right and upward in one frame, from two moments that are this many `frames` apart.
pub fn motion_vectors(
    now: &FateImage,
    later: &FateImage,
    frames: f64,
    region: Region,
) -> Result<Raster<[f32; 2]>, RenderError> {
    let (mut vectors, width) = (Raster::zeroed(region.size)?, region.size.width);
    let [here, there] = [now, later].map(|glance| glance.landmarks(&now.scene.look));
    let row_of = |glance: &FateImage, landmark: &dyn Fn(Fate, Pixel) -> Landmark, row: usize| {
        let row = row.min(region.size.height - 1);
        Vec::from_iter(
            glance
                .fates
                .row(row)
                .iter()
                .zip(region.row(row).pixels())
                .map(|(&fate, pixel)| landmark(fate, pixel)),
        )
    };
    vectors.values_mut().par_chunks_mut(ROWS_PER_TASK * width).enumerate().for_each(
        |(band, vectors)| {
            let [mut above, mut own] =
                [(band * ROWS_PER_TASK).saturating_sub(1), band * ROWS_PER_TASK]
                    .map(|row| row_of(now, &here, row));
            for (row, vectors) in (band * ROWS_PER_TASK..).zip(vectors.chunks_mut(width)) {
                let (below, moved) = (row_of(now, &here, row + 1), row_of(later, &there, row));
                let step = |(col, &fate): (usize, &Fate)| {
                    let sides = [
                        [own[col.saturating_sub(1)], own[(col + 1).min(width - 1)]],
                        [below[col], above[col]],
                    ];
                    solve_displacement(own[col], sides, moved[col], fate)
                };
                let steps = Vec::from_iter(now.fates.row(row).iter().enumerate().map(step));
                for (col, vector) in vectors.iter_mut().enumerate() {
                    // Where an edge has just passed, it goes as the nearest pixel of its kind does.
                    let beside = || {
                        (1..=MAX_FILL_DISTANCE)
                            .flat_map(|far| [col.wrapping_sub(far), col + far])
                            .find_map(|other| {
                                steps.get(other)?.filter(|_| own[other].0 == own[col].0)
                            })
                    };
                    *vector = steps[col]
                        .or_else(beside)
                        .unwrap_or_default()
                        .map(|pixels| pixels / frames as f32);
                }
                (above, own) = (own, below);
            }
        },
    );
    Ok(vectors)
}

/// The step that finds a landmark again, given those on each side of it along two axes, and the one that has `moved` to
/// its place. It is the least-squares solution.
fn solve_displacement(
    Landmark(kind, own): Landmark,
    sides: [[Landmark; 2]; 2],
    moved: Landmark,
    fate: Fate,
) -> Option<[f32; 2]> {
    let slope = |sides: [Landmark; 2]| {
        let step =
            |Landmark(other, place): Landmark| (other == kind && place != own).then(|| place - own);
        match (step(sides[0]), step(sides[1])) {
            (Some(back), Some(on)) => Some((on - back) * 0.5),
            (back, on) => on.or(back.map(|back| -back)),
        }
    };
    let (across, upward, change) =
        (slope(sides[0])?, slope(sides[1])?, (moved.0 == kind).then(|| own - moved.1)?);
    // A ball's surface curls away at its limb, and is better measured as the ray sees it.
    let axis = if let Fate::Object { heading, .. } = fate {
        heading.into()
    } else {
        across.cross(&upward)
    };
    let step = [change.cross(&upward), across.cross(&change)]
        .map(|area| area.dot(&axis) / across.cross(&upward).dot(&axis));
    step.iter().all(|pixels| pixels.is_finite()).then_some(step)
}
