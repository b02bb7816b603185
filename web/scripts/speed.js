// For the benchmark: prints the seconds that a scene file takes to a PNG, at best.

import { readFileSync } from "node:fs";

import { png } from "./render.js";

const text = readFileSync(process.argv[2] ?? "", "utf8");
const seconds = Array.from({ length: 2 }, () => {
  const started = performance.now();
  png(text);
  return (performance.now() - started) / 1000;
});
console.log(Math.min(...seconds));
