// Compiles the library to WebAssembly, with its bindings, into pkg/.

import { execFileSync } from "node:child_process";
import { join } from "node:path";

/** @type {(...words: string[]) => string} */
const cargo = (...words) =>
  execFileSync("cargo", words, { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });

const TARGET = "wasm32-unknown-unknown";
/** @type {string} */
const built = JSON.parse(cargo("metadata", "--no-deps", "--format-version=1")).target_directory;

// The tool must have just the version of the crate.
const version = cargo("pkgid", "wasm-bindgen").trim().split("@").at(-1);
const tools = join(built, "tools");
execFileSync("rustup", ["target", "add", TARGET], { stdio: "inherit" });
cargo("install", `wasm-bindgen-cli@${version}`, "--debug", "--bin=wasm-bindgen", `--root=${tools}`);

cargo("build", "--locked", "--profile=web");
const module = join(built, TARGET, "web", "kerr_render_web.wasm");
const options = [
  "--target=web",
  "--out-dir=pkg",
  "--out-name=kerr",
  "--remove-name-section",
  module,
];
execFileSync(join(tools, "bin", "wasm-bindgen"), options, { stdio: "inherit" });
