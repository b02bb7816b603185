// Runs the studio's WebAssembly in Node, on one thread, for the thumbnails and the benchmark.

import { readFileSync } from "node:fs";

import { RenderWorker, Studio, catalog, initSync, setMilkyWay } from "../pkg/kerr.js";

/** @type {(path: string) => Buffer} */
const read = (path) => readFileSync(new URL(path, import.meta.url));

initSync({ module: read("../pkg/kerr_bg.wasm") });
setMilkyWay(read("../../textures/milky-way.jpg"), read("../../textures/milky-way-2.jpg"));

/** @type {import("../src/types").Catalog["scenes"]} */
export const scenes = JSON.parse(catalog()).scenes;

/**
 * Renders a scene's TOML to a PNG. For a film, it takes the frame a third of the way through.
 * @param {string} text
 * @param {[number, number]} [maxSize] A width and a height to fit. The default is the scene's size.
 * @returns {Uint8Array}
 */
export function png(text, maxSize) {
  const [studio, renderer] = [new Studio(text, 1), new RenderWorker()];
  /** @type {import("../src/types").SceneState} */
  const { film } = JSON.parse(studio.state());
  /** @type {import("../src/types").ViewState} */
  const { size } = JSON.parse(studio.viewState());
  const scale = maxSize ? Math.min(maxSize[0] / size[0], maxSize[1] / size[1]) : 1;
  const [width, height] = size.map((side) => Math.round(side * scale));
  const frame = film && Math.ceil(film.frames / 3);
  renderer.begin(JSON.stringify({ text, frame, width, height, purpose: "png" }));
  // `finish` renders every tile that it has not received, which here is all of them.
  const bytes = renderer.finish();
  studio.free();
  renderer.free();
  return bytes;
}
