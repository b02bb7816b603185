// Tests of a first visit: the opening scene and its download size, the gallery, and use on a phone.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { assertMatches } from "./compare.js";
import {
  DEVICES,
  SIMPLE_SCENE,
  linkFragment,
  openStudio,
  readOutput,
  rgbOf,
  runCli,
  siteUrl,
} from "./studio.js";

test("it opens on Gargantua, which moves and fills the window, with under 3 MB", async (context) => {
  const studio = await openStudio("cpu", "", { deviceScaleFactor: 1 });
  const { page } = studio;
  assert.deepEqual(await page.locator("#picture").boundingBox(), {
    x: 0,
    y: 0,
    width: 960,
    height: 600,
  });
  const first = await page.$eval("#picture", (element) => element.toDataURL());
  await page.waitForFunction(
    (old) => document.querySelector("#picture").toDataURL() !== old,
    first,
  );
  await studio.button("Pause").waitFor();
  assert.match(await studio.text(), /Interstellar/);

  // Only the full-size Milky Way is fetched later, and a picture must appear even without it.
  await page.context().route(/milky-way/, (route) => route.abort());
  await page.reload();
  await studio.ready();
  const paths = studio.requests.map((url) => url.replace(siteUrl, "") || "index.html");
  const needed = [...new Set(paths)].filter((path) => !path.includes("milky-way"));
  const bytes = needed.reduce(
    (sum, path) => sum + gzipSync(readFileSync(`dist/${path}`)).length,
    0,
  );
  context.diagnostic(`the first picture needs ${bytes} bytes with gzip`);
  assert.ok(needed.some((path) => path.endsWith(".wasm")) && bytes < 3e6);
  await studio.button("Pause").click();
  await studio.expectNotice("The Milky Way could not be fetched");
  await page.context().close();
});

for (const device of DEVICES) {
  test(`each thumbnail opens its scene, and each kind is saved as the program has it, on the ${device}`, async (context) => {
    const studio = await openStudio(device, linkFragment(SIMPLE_SCENE));
    await studio.openPanel("Scenes");
    const names = await studio.page.locator("#gallery b").allTextContents();
    assert.deepEqual(
      names.map((name) => `${name}.toml`).toSorted(),
      readdirSync("../scenes").toSorted(),
    );
    assert.deepEqual(
      names.map((name) => `${name}.png`).toSorted(),
      readdirSync("dist/thumbnails").toSorted(),
    );
    for (const name of ["gargantua", "planet", "quasar", "inside", "m87", "eht-test-3"]) {
      await studio.openPanel("Scenes");
      await studio.page.locator(`#gallery b:text-is("${name}")`).click();
      await studio.expectText(readFileSync(`../scenes/${name}.toml`, "utf8"));
      const { bytes } = await studio.download("Save a PNG", [192, 108]);
      runCli(`${name} --size 192x108 -o theirs.png`);
      const error = assertMatches(rgbOf(bytes), rgbOf(readOutput("theirs.png")), 192);
      context.diagnostic(`${name} is ${(100 * error).toFixed(3)}% from the program's`);
    }
    assert.equal(await studio.page.locator("#device").getAttribute("data-device"), device);
    assert.deepEqual(studio.faults, []);
    await studio.page.context().close();
  });
}

test("on a phone every control has a name and is within the screen, and Tab reaches the panels", async () => {
  const studio = await openStudio("cpu", linkFragment(SIMPLE_SCENE), {
    viewport: { width: 360, height: 740 },
  });
  const { page } = studio;
  for (const name of ["Scenes", "Adjust", "Text", "Why", "Save"]) {
    for (
      let tabs = 0;
      !(await studio.button(name).evaluate((element) => element === document.activeElement));
      tabs++
    ) {
      assert.ok(tabs < 9);
      await page.keyboard.press("Tab");
    }
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name, exact: true }).waitFor();
    const controls = (await page.locator("body").ariaSnapshot()).match(
      /- '?(button|slider|checkbox|textbox|spinbutton|combobox).*/g,
    );
    assert.deepEqual(
      controls.filter((line) => !/^- '?\w+ "/.test(line)),
      [],
    );
    const edges = await page.$$eval("button, input", (all) =>
      all.map((element) => element.getBoundingClientRect()),
    );
    assert.ok(edges.every(({ left, right }) => left >= 0 && right <= 360));
    await page.keyboard.press("Escape");
  }
  await page.context().close();
});
