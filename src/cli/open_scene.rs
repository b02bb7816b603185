//! Opens the scene that the arguments name: reads it, applies `--set` and `--size`, checks it, and loads its files. Any
//! warnings are printed on the way.
//!
//! A [`Draft`] is a scene's editable settings. Checking it gives an [`Animation`], which has a [`Scene`] for each time.
//! A [`Report`] is a message that quotes the scene's file. A scene's `look` is its settings for shading.

use std::io;
use std::sync::Once;

use super::{Failure, SceneArguments, print_message};
use crate::scene::{Animation, Draft, Report, Scene};
use crate::shade::Assets;

impl SceneArguments {
    /// Reads the scene, and applies each `--set`.
    pub fn read_draft(&self) -> Result<Draft, Report> {
        let mut draft = Draft::open(&self.scene)?;
        for setting in &self.set {
            draft.apply(setting)?;
        }
        Ok(draft)
    }

    /// Applies `--size` to a draft, if it is given.
    pub fn apply_size(&self, mut draft: Draft) -> Result<Draft, Report> {
        // The preview reads the scene again while it has the screen.
        static WARNING: Once = Once::new();
        if let Some([width, height]) = self.size {
            if draft.is_overridden("render.width") || draft.is_overridden("render.height") {
                let warning =
                    "warning: `--size` replaces a `--set` of `render.width` or `render.height`";
                WARNING.call_once(|| print_message(warning));
            }
            draft.set("render.width", width)?;
            draft.set("render.height", height)?;
        }
        Ok(draft)
    }

    /// Reads the scene, applies `--set` and `--size`, and passes it to [`check_and_warn`].
    pub fn open(&self) -> Result<(Animation, Scene), Report> {
        check_and_warn(&self.apply_size(self.read_draft()?)?)
    }
}

/// Checks a draft and prints its warnings. Returns its animation, and its scene at time 0.
pub fn check_and_warn(draft: &Draft) -> Result<(Animation, Scene), Report> {
    let animation = Animation::new(draft)?;
    let scene = animation.scene_at(0.0)?;
    animation.warnings().into_iter().for_each(print_message);
    Ok((animation, scene))
}

/// Loads a scene's textures, stars and other files, and prints any warnings about them. A failure quotes the line of
/// `draft` that names the file.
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
