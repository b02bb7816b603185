//! The studio's WebAssembly. The page has a [`studio`] of its own, which knows the scene, and each worker has an [`easel`].
//! What passes between those and TypeScript is JSON, whose types are in `src/types.ts`.

#![cfg(target_family = "wasm")]

mod easel;
mod files;
mod gpu;
mod problem;
mod ray;
mod shot;
mod studio;

use kerr_render::scene::{BUILT_IN, Key};
use kerr_render::shade::CREDITS;
use serde_json::json;
use wasm_bindgen::prelude::*;

/// Makes a panic say what it is, as an `Error`.
#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}

/// All that never changes: the built-in scenes, the keys and the credits.
#[wasm_bindgen]
pub fn catalog() -> String {
    let scenes = BUILT_IN
        .iter()
        .map(|scene| json!({ "name": scene.name, "summary": scene.summary(), "text": scene.text }));
    json!({ "scenes": Vec::from_iter(scenes), "tables": Key::tables(), "credits": CREDITS })
        .to_string()
}
