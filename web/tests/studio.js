// The harness of the browser tests. It serves the built site (`dist/`), drives it in Chromium with
// Playwright, and runs the command-line program, whose output is the expected value.
//
// The environment may set KERR_RENDER (the program's path), CHROMIUM (the browser's) and DEVICES.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { after, test } from "node:test";
import { deflateSync } from "node:zlib";

import { chromium } from "playwright-core";
import { PNG } from "pngjs";
import { preview } from "vite";

import { assertMatches } from "./compare.js";

const PROGRAM = resolve(process.env.KERR_RENDER ?? "../target/debug/kerr-render");
const NO_BACKGROUND_TRAFFIC = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-quic",
];
const SOFTWARE_GPU = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"];

export const DEVICES = (process.env.DEVICES ?? "cpu gpu").split(" ");

/** A scene that is cheap enough for a software GPU. */
export const SIMPLE_SCENE = `# Mine
[black_hole]
spin = 0.9  # fast

[camera]
r = 40

[disk]
outer = 14
turbulence = 0

[stars]
catalog = "none"
`;

const scratchFolder = mkdtempSync(join(tmpdir(), "kerr-studio-"));
// The site is served from a subfolder, to show that it needs no particular path.
const server = await preview({ base: "/some/folder/", preview: { port: 0 }, logLevel: "error" });
export const siteUrl = server.resolvedUrls.local[0];
const browsers = {};

after(async () => {
  await Promise.all(Object.values(browsers).map((browser) => browser.close()));
  await server.close();
  rmSync(scratchFolder, { recursive: true });
});

/** The URL fragment of a link to a scene, encoded independently of `src/link.ts`. */
export function linkFragment(text, name = "mine") {
  return `#name=${encodeURIComponent(name)}&scene=${deflateSync(text).toString("base64url")}`;
}

/** Writes `files` into the scratch folder, runs the program there, and returns what it printed. */
export function runCli(args, files = {}) {
  for (const [name, contents] of Object.entries(files))
    writeFileSync(join(scratchFolder, name), contents);
  const options = {
    cwd: scratchFolder,
    env: { ...process.env, KERR_RENDER_DEVICE: "cpu" },
    stdio: "pipe",
  };
  return execFileSync(PROGRAM, args.split(" "), options).toString();
}

/** A file from the scratch folder. */
export const readOutput = (name) => readFileSync(join(scratchFolder, name));
/** A PNG's 8-bit RGB values, without alpha. */
export const rgbOf = (png) => PNG.sync.read(png).data.filter((_, index) => index % 4 < 3);

/** An EXR's linear G, B and R planes, as ffmpeg decodes them. */
export function decodeExr(exr) {
  writeFileSync(join(scratchFolder, "read.exr"), exr);
  const args = "-v error -i read.exr -f rawvideo -pix_fmt gbrpf32le -".split(" ");
  return new Float32Array(
    new Uint8Array(execFileSync("ffmpeg", args, { cwd: scratchFolder })).buffer,
  );
}

/** Opens the studio on "cpu" or "gpu" in a new browser context, which has no stored work. */
export async function openStudio(device, hash, options = {}) {
  const candidates = process.env.PATH.split(delimiter).map((directory) =>
    join(directory, "chromium"),
  );
  browsers[device] ??= await chromium.launch({
    executablePath: process.env.CHROMIUM ?? candidates.find(existsSync),
    args: [...NO_BACKGROUND_TRAFFIC, ...(device === "gpu" ? SOFTWARE_GPU : [])],
  });
  // A desktop's layout, with a low pixel ratio so that there are few pixels to render.
  const small = { viewport: { width: 960, height: 600 }, deviceScaleFactor: 0.25, hasTouch: true };
  const context = await browsers[device].newContext({ ...small, ...options });
  const page = await context.newPage();
  page.setDefaultTimeout(device === "gpu" ? 600_000 : 120_000);
  const studio = new StudioPage(page, device);
  await studio.goTo(hash);
  return studio;
}

/**
 * Runs each of `tests` once without WebGPU and once on it. The tests of one device share a page,
 * since shaders are slow to compile.
 */
export function onEachDevice(tests) {
  for (const device of DEVICES) {
    test(device === "gpu" ? "on WebGPU" : "without WebGPU", async (context) => {
      const studio = await openStudio(device, linkFragment(SIMPLE_SCENE));
      for (const [name, run] of Object.entries(tests)) {
        await context.test(name, async () => {
          await studio.reset();
          await run(studio);
          assert.deepEqual(studio.faults.splice(0), []);
        });
      }
      await studio.page.context().close();
    });
  }
}

/** A page object for the studio. */
class StudioPage {
  /**
   * What must never happen: uncaught errors, alert dialogs, and any request but a GET of the site.
   */
  faults = [];
  requests = [];

  constructor(page, device) {
    Object.assign(this, { page, device });
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on("dialog", (dialog) => this.faults.push(dialog.message()));
    page.context().on("request", (request) => {
      this.requests.push(request.url());
      if (!request.url().startsWith(siteUrl) || request.method() !== "GET")
        this.faults.push(request.url());
    });
  }

  async goTo(hash) {
    await this.page.goto(siteUrl + (this.device === "gpu" ? "?device=gpu" : "") + hash);
    await this.ready();
  }

  async ready() {
    await this.page.locator(`#device[data-device="${this.device}"]`).waitFor({ state: "attached" });
    await this.page.locator("body.lit").waitFor();
  }

  /** Opens a scene through a link, and closes the side panel. */
  async reset(text = SIMPLE_SCENE) {
    await this.page.evaluate((hash) => (location.hash = hash), linkFragment(text));
    await this.expectText(text);
    if (await this.page.locator("#panel").isVisible()) await this.button("Close the panel").click();
  }

  button = (name) => this.page.getByRole("button", { name, exact: true });
  field = (key) => this.page.locator(`[id="key-${key}"]`);

  async openPanel(name) {
    if ((await this.button(name).getAttribute("aria-expanded")) === "false")
      await this.button(name).click();
  }

  /** Expands the section of the Adjust panel for one table of the scene. */
  async openTable(name) {
    await this.openPanel("Adjust");
    const details = this.page.locator("details", {
      has: this.page.locator(`summary:text-is("${name}")`),
    });
    if ((await details.getAttribute("open")) === null) await details.locator("summary").click();
  }

  /** Enters a value in the field of a scene key, such as "camera.r". */
  async type(key, value) {
    await this.openTable(key.split(".")[0].replace("_", " "));
    await this.field(key).fill(value);
    await this.field(key).press("Enter");
  }

  /** The editor's text. It is read from the saved work, after a `pagehide` event forces a save. */
  text() {
    return this.page.evaluate(() => {
      dispatchEvent(new Event("pagehide"));
      return JSON.parse(Object.values(sessionStorage)[0]).editor.doc;
    });
  }

  /** Waits up to 30 s for the editor's text to equal a string, or to match a regular expression. */
  async expectText(wanted) {
    const matches = (text) => (typeof wanted === "string" ? text === wanted : wanted.test(text));
    for (let tries = 0; tries < 600 && !matches(await this.text()); tries++)
      await this.page.waitForTimeout(50);
    assert.ok(matches(await this.text()), `${wanted} is not in:\n${await this.text()}`);
  }

  /** The first number that the editor's text assigns to a key of this name. */
  async number(name) {
    return Number(new RegExp(`^${name} = (\\S+)`, "m").exec(await this.text())?.[1]);
  }

  expectNotice = (words) => this.page.getByRole("alert").getByText(words).waitFor();

  /** Waits for the fully refined picture, and returns its RGB values and its size. */
  async finePicture() {
    await this.page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
    );
    await this.page.locator('#picture[data-quality="fine"]').waitFor();
    return this.readCanvas();
  }

  async readCanvas() {
    const [dataUrl, size] = await this.page.$eval("#picture", (canvas) => [
      canvas.toDataURL(),
      `${canvas.width}x${canvas.height}`,
    ]);
    return { rgb: rgbOf(Buffer.from(dataUrl.split(",")[1], "base64")), size };
  }

  /** Asserts that the canvas looks just like the program's picture of the same text. */
  async expectPictureMatchesCli(extraArgs = "", files = {}) {
    const shown = await this.finePicture();
    runCli(`shown.toml --size ${shown.size} -o shown.png${extraArgs}`, {
      ...files,
      "shown.toml": await this.text(),
    });
    assertMatches(shown.rgb, rgbOf(readOutput("shown.png")), parseInt(shown.size));
    return shown;
  }

  /** Clicks a button of the Save panel, and returns the file that the browser downloads. */
  async download(button, [width, height] = []) {
    await this.openPanel("Save");
    if (width) await this.page.getByLabel("Width", { exact: true }).fill(String(width));
    if (height) await this.page.getByLabel("Height", { exact: true }).fill(String(height));
    const [file] = await Promise.all([
      this.page.waitForEvent("download"),
      this.button(button).click(),
    ]);
    return { name: file.suggestedFilename(), bytes: readFileSync(await file.path()) };
  }

  /** Drops a file on the picture. */
  drop(name, contents) {
    const drop = ([fileName, bytes]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(bytes)], fileName));
      document
        .querySelector("#picture")
        .dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    };
    return this.page.evaluate(drop, [name, [...Buffer.from(contents)]]);
  }

  async drag([right, down]) {
    await this.page.mouse.move(300, 200);
    await this.page.mouse.down();
    await this.page.mouse.move(300 + right, 200 + down, { steps: 3 });
    await this.page.mouse.up();
  }
}
