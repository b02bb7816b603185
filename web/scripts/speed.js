// For the benchmark: renders the scene file in the first argument to a PNG twice, with the studio's
// WebAssembly, and prints the shorter time in seconds.

import { readFileSync } from "node:fs";

import { png } from "./render.js";

const text = readFileSync(process.argv[2] ?? "", "utf8");
const seconds = Array.from({ length: 2 }, () => {
  const started = performance.now();
  png(text);
  return (performance.now() - started) / 1000;
});
console.log(Math.min(...seconds));
