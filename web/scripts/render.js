// The studio's WebAssembly in Node, on one thread.

import { readFileSync } from "node:fs";

import { Easel, Studio, catalog, giveSky, initSync } from "../pkg/kerr.js";

/** @type {(path: string) => Buffer} */
const read = (path) => readFileSync(new URL(path, import.meta.url));

initSync({ module: read("../pkg/kerr_bg.wasm") });
giveSky(read("../../textures/milky-way.jpg"), read("../../textures/milky-way-2.jpg"));

/** @type {import("../src/types").Catalog["scenes"]} */
export const scenes = JSON.parse(catalog()).scenes;

/**
 * A scene as a PNG that fits within a size, or else has its own. A film's is a frame from a third of the way through.
 * @param {string} text
 * @param {[number, number]} [within]
 * @returns {Uint8Array}
 */
export function png(text, within) {
  const [studio, easel] = [new Studio(text, 1), new Easel()];
  /** @type {import("../src/types").State} */
  const { film } = JSON.parse(studio.state());
  /** @type {import("../src/types").Moment} */
  const { size } = JSON.parse(studio.moment());
  const scale = within ? Math.min(within[0] / size[0], within[1] / size[1]) : 1;
  const [width, height] = size.map((side) => Math.round(side * scale));
  const frame = film && Math.ceil(film.frames / 3);
  easel.begin(JSON.stringify({ text, frame, width, height, purpose: "png" }));
  const bytes = easel.finish();
  studio.free();
  easel.free();
  return bytes;
}
