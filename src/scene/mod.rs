//! Scenes: a [`Draft`] is TOML as it is written, and a [`Scene`] is what the rest of the program
//! takes. Every mistake is found here, before any long work.

mod animation;
mod built_in;
mod check;
mod draft;
mod files;
mod flight;
mod idle;
mod keyframes;
mod keys;
mod report;
mod settings;
mod spelling;
mod tidy;
mod track;
mod warnings;

pub use animation::Animation;
pub use built_in::{BUILT_IN, BuiltIn};
pub use draft::Draft;
pub use keys::schema;
use report::Problem;
pub use report::{Report, printable};

pub use crate::beams::Sampling;
use crate::film::Film;
use crate::raster::Size;
use crate::shade::{Look, Plasma};
use crate::trace::Optics;

/// A scene that is possible, as the settings of each stage of the pipeline.
#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    /// What is traced.
    pub optics: Optics,
    /// With how many rays.
    pub sampling: Sampling,
    /// How it is shaded.
    pub look: Look,
    /// How it is developed.
    pub film: Film,
    /// The index of its emission line's emissivity, r^−index.
    pub line_index: f64,
}

impl Scene {
    /// The same scene in a picture of the same shape, with about this many pixels.
    pub(crate) fn with_pixels(&self, pixels: usize) -> Self {
        let aspect = self.optics.size.width as f64 / self.optics.size.height as f64;
        let [width, height] =
            [aspect, 1.0 / aspect].map(|ratio| (pixels as f64 * ratio).sqrt().ceil() as usize);
        Self {
            optics: Optics { size: Size { width, height }, ..self.optics.clone() },
            ..self.clone()
        }
    }

    /// Whether another scene has the same beams, and differs only in how they are shaded.
    pub(crate) fn shares_beams_with(&self, other: &Self) -> bool {
        self.optics == other.optics && self.sampling == other.sampling
    }

    /// For a distant camera on a plasma: that plasma, and the angle across a pixel on our sky.
    pub fn telescope(&self) -> Option<(Plasma, f64)> {
        let camera = &self.optics.camera;
        let plasma = self.look.plasma?;
        camera
            .is_distant()
            .then(|| (plasma, camera.pixel_width(self.optics.size) * plasma.angular_scale()))
    }
}
