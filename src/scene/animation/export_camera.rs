//! Exports an [`Animation`]'s camera to a file for another 3D program, whether keyframes, free fall or an imported file
//! moves it.

use crate::scene::camera_files::{self, FileConventions, MoveFormat, Pose};
use crate::scene::settings::Projection;
use crate::scene::{Animation, Problem, Report};

impl Animation {
    /// The bytes of a file that has the camera's pose in the middle of each frame's shutter interval. The scene's
    /// `[move]` table gives the scale, the axes and whether the lens is written as an angle or a focal length. A scene
    /// that is not animated gets one frame.
    pub fn camera_move(&self, format: MoveFormat) -> Result<Vec<u8>, Report> {
        // `draft` is the scene's TOML, in which `error` locates the setting at fault.
        let refuse = |problem: Problem| self.draft.error(&problem);
        // A distant camera is at infinity. `base_settings` are the scene's values before any animation is applied.
        if self.base_settings.camera.projection == Projection::Distant {
            return Err(refuse(Problem::new(
                "camera.projection",
                "a distant camera has no place to write",
            )));
        }
        let conventions =
            FileConventions::new(&self.base_settings, self.fps(), format).map_err(refuse)?;
        let frames = Vec::from_iter(1..=if self.draft.is_animated() { self.frames } else { 1 });
        self.check_frames(&frames)?;
        let pose =
            |frame: u32| Pose::from_camera(&self.settings_at(self.mid_shutter(frame)).camera);
        Ok(camera_files::write(frames.into_iter().map(pose), &conventions, format))
    }
}
