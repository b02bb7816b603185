//! From the preview to files: a view as a keyframe, as a new scene, or as a new picture at full size.

use std::io::{self, Write};
use std::path::Path;
use std::thread::{self, JoinHandle};

use super::events::{EventSender, PreviewEvent};
use crate::output::{self, Destination, Format};
use crate::render::{Device, Renderer};
use crate::scene::{Animation, Draft, View};
use crate::shade::Assets;

/// The view as a scene that renders to a file, and an unused name with this extension.
fn draft_and_destination(view: &View, extension: &str) -> io::Result<(Draft, Destination)> {
    let mut draft = view.draft.clone();
    if draft.wants_terminal() {
        draft.set("render.backend", "image").map_err(io::Error::other)?;
    }
    let destination = Destination::unused(&format!("{}-view", draft.name()), extension)?;
    Ok((draft, destination))
}

/// Saves the scene, and returns what to say.
pub fn save_scene(view: &View) -> io::Result<String> {
    let (draft, destination) = draft_and_destination(view, "toml")?;
    let name =
        destination.write(|file| file.write_all(draft.to_toml(Path::to_path_buf).as_bytes()))?;
    Ok(format!("saved {}", name.display()))
}

/// Adds a view to a film's own file as a keyframe, or to a new one if it has none. Returns that film, and the second of
/// the keyframe.
pub fn add_keyframe(view: &View, film: &Animation) -> io::Result<(Animation, f64)> {
    let (destination, old) = match film.draft().file() {
        Some(file) => (Destination::replacing(file, &[])?, std::fs::read(file)?),
        None => {
            (Destination::unused(&format!("{}-film", film.draft().name()), "toml")?, Vec::new())
        }
    };
    let file = film.draft().file().unwrap_or(destination.path());
    let (film, text, seconds) = film
        .with_keyframe(view, Some(file.into()))
        .map_err(|report| io::Error::other(report.message()))?;
    let mark = if old.starts_with("\u{feff}".as_bytes()) { "\u{feff}" } else { "" };
    let text = if old.contains(&b'\r') { text.replace('\n', "\r\n") } else { text };
    destination.write(|file| write!(file, "{mark}{text}"))?;
    Ok((film, seconds))
}

/// Starts a render on threads of its own, so that the preview goes on, and returns what to say
/// meanwhile. What it has to say at the end is both posted and returned by the thread.
pub fn start_render(
    view: &View,
    assets: Assets,
    device: Device,
    post: EventSender,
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
            output::save(&picture, &draft.provenance(), Format::Png, &destination)
        });
        let note = match saved {
            Ok(name) => format!("rendered {}", name.display()),
            Err(error) => format!("cannot write {name}: {error}"),
        };
        post.send(PreviewEvent::RenderFinished(note.clone()));
        note
    };
    Ok((started, thread::Builder::new().spawn(job)?))
}
