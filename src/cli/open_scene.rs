//! The scene that the arguments name, and its files.

use std::io;

use super::{Failure, SceneArguments, print_message};
use crate::scene::{Animation, Draft, Report, Scene};
use crate::shade::Assets;

impl SceneArguments {
    /// The scene as it is written, with any `--set`.
    pub fn read_draft(&self) -> Result<Draft, Report> {
        let mut draft = Draft::open(&self.scene)?;
        for setting in &self.set {
            draft.apply(setting)?;
        }
        Ok(draft)
    }

    /// A draft with any `--size`.
    pub fn apply_size(&self, mut draft: Draft) -> Result<Draft, Report> {
        if let Some([width, height]) = self.size {
            draft.set("render.width", width)?;
            draft.set("render.height", height)?;
        }
        Ok(draft)
    }

    /// The scene with both, [`checked`].
    pub fn open(&self) -> Result<(Animation, Scene), Report> {
        check_and_warn(&self.apply_size(self.read_draft()?)?)
    }
}

/// A draft as a film and as its first moment, with its warnings told.
pub fn check_and_warn(draft: &Draft) -> Result<(Animation, Scene), Report> {
    let animation = Animation::new(draft)?;
    let scene = animation.scene_at(0.0)?;
    animation.warnings().into_iter().for_each(print_message);
    Ok((animation, scene))
}

/// Loads a scene's textures and stars, and tells any warning about them.
pub fn load_assets(draft: &Draft, scene: &Scene) -> Result<Assets, Failure> {
    let assets = Assets::load(&scene.look).map_err(|error| match draft.locate(&error) {
        Some(report) => Failure::from(report),
        None => io::Error::other(error).into(),
    })?;
    for warning in assets.warning().unwrap_or_default().lines() {
        print_message(format!("warning: {warning}"));
    }
    Ok(assets)
}
