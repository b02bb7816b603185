// Drives the built studio in Chromium, beside the program.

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

const PROGRAM = resolve(process.env.KERR_RENDER ?? "../target/debug/kerr-render");
const QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"];
const SOFTWARE_GPU = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"];

export const DEVICES = (process.env.DEVICES ?? "cpu gpu").split(" ");

/** A scene that a GPU in software can render soon. */
export const PLAIN = `# Mine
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

const folder = mkdtempSync(join(tmpdir(), "kerr-studio-"));
const server = await preview({ base: "/some/folder/", preview: { port: 0 }, logLevel: "error" });
export const site = server.resolvedUrls.local[0];
const browsers = {};

after(async () => {
  await Promise.all(Object.values(browsers).map((browser) => browser.close()));
  await server.close();
  rmSync(folder, { recursive: true });
});

export function fragment(text, name = "mine") {
  return `#name=${encodeURIComponent(name)}&scene=${deflateSync(text).toString("base64url")}`;
}

/** Runs the program in a scratch folder, after writing some files there. */
export function program(words, files = {}) {
  for (const [name, contents] of Object.entries(files)) writeFileSync(join(folder, name), contents);
  const options = {
    cwd: folder,
    env: { ...process.env, KERR_RENDER_DEVICE: "cpu" },
    stdio: "pipe",
  };
  return execFileSync(PROGRAM, words.split(" "), options).toString();
}

export const made = (name) => readFileSync(join(folder, name));
export const codes = (png) => PNG.sync.read(png).data.filter((_, index) => index % 4 < 3);

export function light(exr) {
  writeFileSync(join(folder, "read.exr"), exr);
  const words = "-v error -i read.exr -f rawvideo -pix_fmt gbrpf32le -".split(" ");
  return new Float32Array(new Uint8Array(execFileSync("ffmpeg", words, { cwd: folder })).buffer);
}

/** The RMS of their difference, over that of the second. */
export function distance(found, expected) {
  assert.equal(found.length, expected.length);
  let [error, whole] = [0, 0];
  expected.forEach((value, index) => {
    error += (found[index] - value) ** 2;
    whole += value ** 2;
  });
  return Math.sqrt(error / whole);
}

/** A page of its own, with no stored work. */
export async function open(device, hash, options = {}) {
  const places = process.env.PATH.split(delimiter).map((place) => join(place, "chromium"));
  browsers[device] ??= await chromium.launch({
    executablePath: process.env.CHROMIUM ?? places.find(existsSync),
    args: [...QUIET, ...(device === "gpu" ? SOFTWARE_GPU : [])],
  });
  // Its controls are laid out as on a desktop, with few pixels to render.
  const small = { viewport: { width: 960, height: 600 }, deviceScaleFactor: 0.25, hasTouch: true };
  const context = await browsers[device].newContext({ ...small, ...options });
  const page = await context.newPage();
  page.setDefaultTimeout(device === "gpu" ? 600_000 : 120_000);
  const studio = new Studio(page, device);
  await studio.goTo(hash);
  return studio;
}

/** Runs some steps in a studio, once without WebGPU and once on it. They share a page, since shaders are slow to compile. */
export function onEachDevice(steps) {
  for (const device of DEVICES) {
    test(device === "gpu" ? "on WebGPU" : "without WebGPU", async (context) => {
      const studio = await open(device, fragment(PLAIN));
      for (const [fact, step] of Object.entries(steps)) {
        await context.test(fact, async () => {
          await studio.reset();
          await step(studio);
          assert.deepEqual(studio.faults.splice(0), []);
        });
      }
      await studio.page.context().close();
    });
  }
}

class Studio {
  /** Errors that nothing caught, and requests to anywhere else. */
  faults = [];
  requests = [];

  constructor(page, device) {
    Object.assign(this, { page, device });
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on("dialog", (dialog) => this.faults.push(dialog.message()));
    page.context().on("request", (request) => {
      this.requests.push(request.url());
      if (!request.url().startsWith(site) || request.method() !== "GET")
        this.faults.push(request.url());
    });
  }

  async goTo(hash) {
    await this.page.goto(site + (this.device === "gpu" ? "?device=gpu" : "") + hash);
    await this.ready();
  }

  async ready() {
    await this.page.locator(`#device[data-device="${this.device}"]`).waitFor({ state: "attached" });
    await this.page.locator("body.lit").waitFor();
  }

  async reset(text = PLAIN) {
    await this.page.evaluate((hash) => (location.hash = hash), fragment(text));
    await this.holds(text);
    if (await this.page.locator("#panel").isVisible()) await this.button("Close the panel").click();
  }

  button = (name) => this.page.getByRole("button", { name, exact: true });
  field = (key) => this.page.locator(`[id="key-${key}"]`);

  async panel(name) {
    if ((await this.button(name).getAttribute("aria-expanded")) === "false")
      await this.button(name).click();
  }

  async table(name) {
    await this.panel("Adjust");
    const details = this.page.locator("details", {
      has: this.page.locator(`summary:text-is("${name}")`),
    });
    if ((await details.getAttribute("open")) === null) await details.locator("summary").click();
  }

  async type(key, value) {
    await this.table(key.split(".")[0].replace("_", " "));
    await this.field(key).fill(value);
    await this.field(key).press("Enter");
  }

  /** The editor's text, as the page keeps it when it is left. */
  text() {
    return this.page.evaluate(() => {
      dispatchEvent(new Event("pagehide"));
      return JSON.parse(Object.values(sessionStorage)[0]).editor.doc;
    });
  }

  async holds(wanted) {
    const fits = (text) => (typeof wanted === "string" ? text === wanted : wanted.test(text));
    for (let tries = 0; tries < 600 && !fits(await this.text()); tries++)
      await this.page.waitForTimeout(50);
    assert.ok(fits(await this.text()), `${wanted} is not in:\n${await this.text()}`);
  }

  async number(name) {
    return Number(new RegExp(`^${name} = (\\S+)`, "m").exec(await this.text())?.[1]);
  }

  says = (words) => this.page.getByRole("alert").getByText(words).waitFor();

  /** The picture at rest, with its size. */
  async picture() {
    await this.page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
    );
    await this.page.locator('#picture[data-quality="fine"]').waitFor();
    return this.glimpse();
  }

  async glimpse() {
    const [address, size] = await this.page.$eval("#picture", (own) => [
      own.toDataURL(),
      `${own.width}x${own.height}`,
    ]);
    return { codes: codes(Buffer.from(address.split(",")[1], "base64")), size };
  }

  /** It must be the program's picture of the same text. */
  async showsAsTheProgram(more = "", files = {}) {
    const shown = await this.picture();
    program(`shown.toml --size ${shown.size} -o shown.png${more}`, {
      ...files,
      "shown.toml": await this.text(),
    });
    const apart = distance(shown.codes, codes(made("shown.png")));
    assert.ok(apart < 0.005, `${apart} from the program's`);
    return shown;
  }

  async saved(button, [width, height] = []) {
    await this.panel("Save");
    if (width) await this.page.getByLabel("Width", { exact: true }).fill(String(width));
    if (height) await this.page.getByLabel("Height", { exact: true }).fill(String(height));
    const [download] = await Promise.all([
      this.page.waitForEvent("download"),
      this.button(button).click(),
    ]);
    return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
  }

  drop(name, contents) {
    const drop = ([own, bytes]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(bytes)], own));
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
