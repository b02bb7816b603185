//! Chooses what to read of a glTF file that has several cameras or several animations (*clips*), by the scene's
//! `move.camera` and `move.clip`. Each is a name, or a number that counts from 1.
//!
//! A *pointer* is the JSON pointer of an animated property, such as `/nodes/2/rotation`. An error is a clause about the
//! file, to follow "cannot read FILE:".

use std::collections::HashMap;

use super::document::{Animation, Document};

/// The most choices that a message lists.
const MAX_LISTED: usize = 20;

struct Choice<'a, T> {
    number: usize,
    /// The names that select it. The first that it has is the one to show.
    names: [Option<&'a str>; 2],
    item: T,
}

/// The one choice that `wanted` stands for: by its exact name, or else by its name in any case, or else by its number.
fn find<'a, T>(choices: &'a [Choice<T>], wanted: &str) -> Option<&'a T> {
    let only = |matches: &dyn Fn(&Choice<T>) -> bool| {
        let mut found = choices.iter().filter(|choice| matches(choice));
        found.next().filter(|_| found.next().is_none()).map(|choice| &choice.item)
    };
    only(&|choice| choice.names.contains(&Some(wanted)))
        .or_else(|| {
            only(&|choice| {
                choice
                    .names
                    .iter()
                    .flatten()
                    .any(|name| name.to_lowercase() == wanted.to_lowercase())
            })
        })
        .or_else(|| only(&|choice| wanted.trim().parse() == Ok(choice.number)))
}

/// Lists the choices for a message, each by its name if that selects it, and otherwise by its number.
fn list<T>(choices: &[Choice<T>]) -> String {
    let label = |choice: &Choice<T>| match choice.names.iter().flatten().next() {
        Some(name) if find(choices, name).is_some() => format!("{name:?}"),
        Some(name) => format!("{} ({name:?})", choice.number),
        None => choice.number.to_string(),
    };
    let more = (choices.len() > MAX_LISTED).then(|| "and more".into());
    Vec::from_iter(choices.iter().take(MAX_LISTED).map(label).chain(more)).join(", ")
}

/// The indices of a camera's node and of the camera itself. Without `wanted`, the file must have only one such node.
pub fn camera(document: &Document, wanted: Option<&str>) -> Result<(usize, usize), String> {
    let cameras = document.nodes.iter().enumerate().filter_map(|(index, node)| {
        let camera = document.cameras.get(node.camera?)?;
        Some(((index, node.camera?), [node.name.as_deref(), camera.name.as_deref()]))
    });
    let choices = Vec::from_iter((1..).zip(cameras).map(|(number, (item, names))| Choice {
        number,
        names,
        item,
    }));
    let chosen = match (&choices[..], wanted) {
        ([], _) => {
            return Err(
                "it has no camera. Blender exports those only if Cameras is ticked, under Include"
                    .into(),
            );
        }
        ([only], None) => Some(&only.item),
        (_, wanted) => wanted.and_then(|wanted| find(&choices, wanted)),
    };
    chosen.copied().ok_or_else(|| {
        let choices = list(&choices);
        format!("`move.camera` must name or number one of its cameras, which are {choices}")
    })
}

/// The clips to play, of those that animate one of the camera's `pointers`.
///
/// In glTF, clips are alternatives, so several need `wanted`. But some programs export a clip for each object, as for a
/// crane and the camera on it. So `"all"` plays them together if no two animate one node. Blender is known to do that,
/// and its files need no choice then.
pub fn clips<'a>(
    document: &'a Document,
    pointers: &[String],
    wanted: Option<&str>,
) -> Result<Vec<&'a Animation>, String> {
    let choices = (1..).zip(&document.animations).filter_map(|(number, clip)| {
        let names = [clip.name.as_deref(), None];
        clip.channels_of(pointers).next().map(|_| Choice { number, names, item: clip })
    });
    let choices = Vec::from_iter(choices);
    if let Some(clip) = wanted.and_then(|wanted| find(&choices, wanted)) {
        return Ok(vec![clip]);
    }
    // The number of the clip that animates each node or camera.
    let mut animated_by = HashMap::new();
    let are_separate = choices.iter().all(|Choice { number, item: clip, .. }| {
        clip.channels_of(pointers).all(|(pointer, _)| {
            let owner = Vec::from_iter(pointer.split('/').take(3));
            animated_by.insert(owner, number).is_none_or(|other| other == number)
        })
    });
    let wants_all = match wanted {
        Some(wanted) => wanted.eq_ignore_ascii_case("all"),
        None => choices.len() <= 1 || document.asset.generator.contains("Blender"),
    };
    if wants_all && are_separate {
        return Ok(choices.iter().map(|choice| choice.item).collect());
    }
    if choices.is_empty() {
        return Err("no clip moves its camera, so `move.clip` cannot choose one".into());
    }
    let or_all = if are_separate && choices.len() > 1 {
        "; or be \"all\", to play them together"
    } else {
        ""
    };
    Err(format!(
        "`move.clip` must name or number one of the clips that move its camera, which are {}{or_all}",
        list(&choices)
    ))
}
