// Compiles the library to WebAssembly, with its bindings, into pkg/.

import { execFileSync } from "node:child_process";
import { join } from "node:path";

const TARGET = "wasm32-unknown-unknown";

/**
 * Runs Cargo at the project's root, and returns what it prints.
 * @type {(...words: string[]) => string}
 */
const cargo = (...words) =>
  execFileSync("cargo", words, {
    cwd: "..",
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });

execFileSync("rustup", ["target", "add", TARGET], { stdio: "inherit" });
// This one runs in web/, whose .cargo/config.toml chooses WebAssembly with SIMD.
execFileSync("cargo", ["build", "--locked", "--profile=web"], { stdio: "inherit" });

/** @type {string} */
const built = JSON.parse(cargo("metadata", "--no-deps", "--format-version=1")).target_directory;
const module = join(built, TARGET, "web", "kerr_render_web.wasm");
cargo("run", "--locked", "--package=kerr-render-bindgen", "--", module, "web/pkg");
