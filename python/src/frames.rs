//! Renders a scene's still, or the frames of its animation one after another, into pictures in memory.

use kerr_render::output::Order;
use kerr_render::render::{Device, Movie, Options};
use kerr_render::scene::Animation;
use pyo3::prelude::*;

use crate::errors::Result;
use crate::files::OverlayFiles;
use crate::picture::Picture;
use crate::work::{self, Progress};

/// A renderer that keeps what consecutive frames can share, such as their auto-exposure metering and their traced rays.
#[pyclass(module = "kerr_render._native")]
pub struct FrameRenderer {
    /// The library's renderer of an animation's frames.
    pub movie: Movie,
    /// The scene and its files (some in memory), which each [`Picture`] needs in order to be saved.
    pub animation: Animation,
    pub files: OverlayFiles,
    /// The layers (AOVs) and the crop that were asked for.
    pub order: Order,
    pub device: Device,
}

#[pymethods]
impl FrameRenderer {
    /// Renders a `frame`, counted from 1. Without one it renders the still, or frame 1 of an animated scene.
    ///
    /// `next` is the frame that will follow, for which the rays are kept if it has the same ones. The string is a
    /// warning that the CPU has taken over from a GPU. `work::run` releases the GIL, and watches for Ctrl-C.
    fn render(
        &mut self,
        py: Python,
        frame: Option<u32>,
        next: Option<u32>,
        progress: Progress,
    ) -> Result<(Picture, Option<String>)> {
        let frame = frame.or(self.animation.draft().is_animated().then_some(1));
        let picture = work::run(py, &progress, |task| {
            let options = Options {
                progress: &|fraction| task.advance(fraction),
                stop: Some(&task.stop),
                ..self.order.options()
            };
            Ok(match frame {
                Some(frame) => self.movie.frame(frame, next, options)?,
                None => self.movie.still(options)?,
            })
        })?;
        let (animation, files) = (self.animation.clone(), self.files.clone());
        Ok((
            Picture { picture, animation, files, order: self.order.clone(), frame },
            self.device.notice(),
        ))
    }
}
