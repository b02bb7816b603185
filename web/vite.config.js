import { defineConfig } from "vite";

// Relative addresses let any host serve the site, from any folder.
export default defineConfig({
  base: "./",
  build: { assetsInlineLimit: 0, modulePreload: { polyfill: false } },
  worker: { format: "es" },
});
