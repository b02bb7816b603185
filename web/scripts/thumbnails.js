// Renders each built-in scene small, into public/thumbnails/.

import { mkdirSync, writeFileSync } from "node:fs";

import { png, scenes } from "./render.js";

mkdirSync("public/thumbnails", { recursive: true });
for (const { name, text } of scenes) {
  writeFileSync(`public/thumbnails/${name}.png`, png(text, [320, 180]));
}
