//! Jolts: sudden changes in the velocity of a camera with `motion = "path"`. Its velocity sets its aberration, so a jolt
//! makes the whole view jump.

use nalgebra::Vector3;
use rayon::prelude::*;

use crate::camera::OnFido;
use crate::scene::settings::Motion;
use crate::scene::{Animation, Problem};

/// The least change of velocity between frames that is a jolt, in units of c. It shifts the view by about a degree.
const MIN_JOLT: f64 = 0.02;
/// The factor by which a jolt exceeds the change of velocity two frames before and after it.
const JOLT_CONTRAST: f64 = 4.0;

impl Animation {
    /// Warns of the first jolt before any `release`, the time at which the camera begins to fall freely.
    pub(super) fn first_jolt(&self) -> Option<Problem> {
        if self.base_settings.camera.motion != Motion::Path {
            return None;
        }
        let times = (1..=self.frames).map(|frame| self.mid_shutter(frame));
        let times = Vec::from_iter(
            times.take_while(|&seconds| self.release.is_none_or(|release| seconds < release)),
        );
        let velocities: Vec<_> =
            times.par_iter().map(|&seconds| self.path_velocity(seconds)).collect::<Option<_>>()?;
        let changes = Vec::from_iter(velocities.windows(2).map(|pair| (pair[1] - pair[0]).norm()));
        let is_jolt = |&index: &usize| {
            let around =
                [index.wrapping_sub(2), index + 2].into_iter().flat_map(|at| changes.get(at));
            let usual = around.copied().reduce(f64::max);
            usual.is_some_and(|usual| changes[index] > MIN_JOLT.max(JOLT_CONTRAST * usual))
        };
        let index = (0..changes.len()).find(is_jolt)?;
        let message = format!(
            "the camera's velocity changes by {:.2} c in the frame after {:.2} s, so the whole view jumps",
            changes[index], times[index]
        );
        let (key, advice) = match self.camera_move {
            Some(_) => ("move.file", "ease the move there, in the program that made it"),
            None => ("keyframe", "give the keyframe there ease = \"in-out\""),
        };
        Some(
            Problem::new(key, message)
                .help(format!("{advice}; or put `camera.release` where the move ends")),
        )
    }

    /// The camera's velocity relative to the FIDO (the zero-angular-momentum observer), in world axes. `None` if it has
    /// none, or one that is refused.
    fn path_velocity(&self, seconds: f64) -> Option<Vector3<f64>> {
        let camera = self.settings_at(seconds).camera;
        let Motion::Velocity(spherical) = camera.motion else { return None };
        let velocity = camera.local_to_world() * OnFido::from_spherical(spherical).0;
        (velocity.norm() < 1.0).then_some(velocity)
    }
}
