//! Saves the preview's current [`View`] to a file: as a keyframe, as a new scene, or as a PNG at full size.
//!
//! A view is the still that the preview shows, with the user's changes. It holds that still both as a [`Draft`], which
//! is a scene as written in TOML, and as the checked `scene`. An [`Animation`] is a whole scene file over time.
//! `Assets` are a scene's loaded files, such as textures, and a `Device` is the CPU or a GPU.

use std::io::{self, Write};
use std::path::Path;
use std::thread::{self, JoinHandle};

use super::events::{EventSender, PreviewEvent};
use crate::output::{self, Destination, Format};
use crate::render::{Device, Renderer};
use crate::scene::{Animation, Draft, View};
use crate::shade::Assets;

/// The view's scene, set to render to a file and not to the terminal, and an unused file name with this extension.
fn draft_and_destination(view: &View, extension: &str) -> io::Result<(Draft, Destination)> {
    let mut draft = view.draft.clone();
    if draft.wants_terminal() {
        draft.set("render.backend", "image").map_err(io::Error::other)?;
    }
    let destination = Destination::unused(&format!("{}-view", draft.name()), extension)?;
    Ok((draft, destination))
}

/// Saves the view as a new scene file. Returns a message for the user.
pub fn save_scene(view: &View) -> io::Result<String> {
    let (draft, destination) = draft_and_destination(view, "toml")?;
    // The new file is in the current folder, so the paths of the files that it names start from there.
    let bytes = draft.with_files(Path::to_path_buf).without_displaced_keys().to_bytes();
    let name = destination.write(|file| file.write_all(&bytes))?;
    Ok(format!("saved {}", name.display()))
}

/// Adds the view as a keyframe to the animation's file, or to a new file if the animation has none (a built-in scene).
/// Returns the new animation, and the keyframe's time in seconds.
pub fn add_keyframe(view: &View, animation: &Animation) -> io::Result<(Animation, f64)> {
    // `replacing` allows the file to be overwritten, unless it is one of these.
    let protected_files = &[];
    let destination = match animation.draft().file() {
        Some(file) => Destination::replacing(file, protected_files)?,
        None => Destination::unused(&format!("{}-film", animation.draft().name()), "toml")?,
    };
    let file = animation.draft().file().unwrap_or(destination.path());
    let (animation, _, seconds) = animation
        .with_keyframe(view, Some(file.into()))
        .map_err(|report| io::Error::other(report.message()))?;
    destination.write(|file| file.write_all(&animation.draft().without_overrides().to_bytes()))?;
    Ok((animation, seconds))
}

/// Starts to render the view to a new PNG, on a thread pool of its own so that the preview stays responsive.
///
/// Returns a message to show meanwhile, and the thread. The thread both sends its final message as an event and
/// returns it, since the preview may have quit by then.
pub fn start_render(
    view: &View,
    assets: Assets,
    device: Device,
    sender: EventSender,
) -> io::Result<(String, JoinHandle<String>)> {
    let (draft, destination) = draft_and_destination(view, "png")?;
    let scene = view.scene.clone();
    let name = destination.path().display().to_string();
    let started = format!("rendering {name} ...");
    let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads());
    let pool = pool.build().map_err(io::Error::other)?;
    let job = move || {
        let saved = pool.install(|| {
            let picture = Renderer::new(&scene, &assets).on(&device).render()?;
            // The provenance is the scene's text, which is stored in the PNG.
            output::save(&picture, &draft.provenance(), Format::Png, &destination)
        });
        let message = match saved {
            Ok(name) => format!("rendered {}", name.display()),
            Err(error) => format!("cannot write {name}: {error}"),
        };
        sender.send(PreviewEvent::RenderFinished(message.clone()));
        message
    };
    Ok((started, thread::Builder::new().spawn(job)?))
}
