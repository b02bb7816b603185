//! The WebAssembly of the studio, the web page on which a user edits and renders scenes.
//!
//! The page and each of its web workers load their own instance. The page uses [`studio`], which holds and edits the
//! scene. A worker uses [`worker`] to render on the CPU, or [`gpu`] to render on WebGPU. Structured values pass to and
//! from TypeScript as JSON, whose types are in `src/types.ts`.

#![cfg(target_family = "wasm")]

mod files;
mod gpu;
mod problem;
mod ray;
mod request;
mod studio;
mod worker;

use kerr_render::scene::{BUILT_IN, Key};
use kerr_render::shade::CREDITS;
use serde_json::json;
use wasm_bindgen::prelude::*;

/// Makes a panic throw a JavaScript `Error` with the panic's message.
#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}

/// The renderer's fixed data as JSON: the built-in scenes, the schema of a scene's TOML tables, and the credits.
#[wasm_bindgen]
pub fn catalog() -> String {
    let scenes = BUILT_IN
        .iter()
        .map(|scene| json!({ "name": scene.name, "summary": scene.summary(), "text": scene.text }));
    json!({ "scenes": Vec::from_iter(scenes), "tables": Key::tables(), "credits": CREDITS })
        .to_string()
}
