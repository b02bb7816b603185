//! Writes the JavaScript and TypeScript bindings of the studio's WebAssembly: `kerr-render-bindgen MODULE FOLDER`.
//!
//! This is the one job of the `wasm-bindgen` command that the studio needs. It builds in a third of that command's time,
//! and `Cargo.lock` keeps it at the version of the `wasm-bindgen` crate, which it must match.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let [module, folder] = &Vec::from_iter(std::env::args_os().skip(1))[..] else {
        return Err("name a WebAssembly module, and a folder for its bindings".into());
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("kerr").web(true)?;
    bindgen.typescript(true).omit_default_module_path(false).remove_name_section(true);
    Ok(bindgen.generate(folder)?)
}
