// For the benchmark: prints the seconds that a built-in scene takes to a PNG of 960 × 540, at best.

import { png, scenes } from "./render.js";

const text = scenes.find(({ name }) => name === process.argv[2])?.text ?? "";
const seconds = Array.from({ length: 4 }, () => {
  const started = performance.now();
  png(text, [960, 540]);
  return (performance.now() - started) / 1000;
});
console.log(Math.min(...seconds));
