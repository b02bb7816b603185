//! The frames of a film, one after another.

use kerr_render::output::Order;
use kerr_render::render::{Device, Movie, Options};
use pyo3::prelude::*;

use crate::errors::Result;
use crate::picture::Picture;
use crate::stage::Stage;
use crate::work::{self, Progress};

#[pyclass(module = "kerr_render._native")]
pub struct Film {
    pub movie: Movie,
    pub stage: Stage,
    pub order: Order,
    pub device: Device,
}

#[pymethods]
impl Film {
    /// A frame, or without one the still; and any notice about its device. The rays are kept if the `next` frame has the same.
    fn render(
        &mut self,
        py: Python,
        frame: Option<u32>,
        next: Option<u32>,
        progress: Progress,
    ) -> Result<(Picture, Option<String>)> {
        let frame = frame.or(self.stage.animation.draft().is_animated().then_some(1));
        let picture = work::run(py, &progress, |task| {
            let options = Options {
                progress: &|part| task.advance(part),
                stop: Some(&task.stop),
                ..self.order.options()
            };
            Ok(match frame {
                Some(frame) => self.movie.frame(frame, next, options)?,
                None => self.movie.still(options)?,
            })
        })?;
        let (animation, files) = (self.stage.animation.clone(), self.stage.files.clone());
        Ok((
            Picture { picture, animation, files, order: self.order.clone(), frame },
            self.device.notice(),
        ))
    }
}
