// End-to-end tests of each feature of the studio, once without WebGPU and once on it. The expected
// pictures and numbers come from the command-line program, unless a test names another source.

import assert from "node:assert/strict";

import { assertMatches, localDifference } from "./compare.js";
import {
  SIMPLE_SCENE,
  decodeExr,
  linkFragment,
  onEachDevice,
  readOutput,
  rgbOf,
  runCli,
} from "./studio.js";

const FILM = `${SIMPLE_SCENE}\n[animation]\nshutter = 0.5\n\n[[keyframe]]\ntime = 2\ncamera.r = 20\n`;

onEachDevice({
  async "it says what renders, and rests on the program's picture"(studio) {
    const status =
      studio.device === "gpu" ? /GPU, with WebGPU/ : /workers? with WebAssembly SIMD · no WebGPU/;
    assert.match(await studio.page.locator("#device").textContent(), status);
    assert.equal((await studio.expectPictureMatchesCli()).size, "240x150");
  },

  async "a drag, the wheel, keys and fingers move the camera"(studio) {
    const { page } = studio;
    await studio.drag([-90, 60]);
    assert.ok((await studio.number("phi")) > 10 && (await studio.number("theta")) < 80);
    await page.mouse.wheel(0, -100);
    await studio.expectText(/r = 3\d\./);
    const [r, theta] = [await studio.number("r"), await studio.number("theta")];
    for (const key of ["ArrowUp", "-", "Shift+ArrowRight"]) await page.keyboard.press(key);
    assert.ok(Math.abs((await studio.number("theta")) - theta + 2) < 1e-6);
    assert.ok((await studio.number("r")) > r && (await studio.number("yaw")) > 0);

    const session = await page.context().newCDPSession(page);
    const touch = (type, ...xs) =>
      session.send("Input.dispatchTouchEvent", {
        type,
        touchPoints: xs.map((x, id) => ({ x, y: 200, id })),
      });
    await touch("touchStart", 400, 500);
    await touch("touchMove", 350, 550);
    await touch("touchEnd");
    await studio.expectText(/r = (1[6-9]|2[01])\./);
    await studio.expectPictureMatchesCli();
  },

  async "controls change the text and keep its comments, and Undo takes that back"(studio) {
    await studio.openPanel("Adjust");
    await studio.page.getByRole("slider", { name: "Spin" }).fill("150");
    await studio.expectText(SIMPLE_SCENE.replace("0.9", "0.5"));
    await studio.type("disk.outer", "12");
    await studio.openTable("render");
    await studio.field("render.shifts").selectOption("color");
    await studio.expectText(/outer = 12\n[^]*\[render\]\nshifts = "color"/);
    await studio.button("Reset render.shifts").click();
    for (let step = 0; step < 4; step++) await studio.button("Undo").click();
    await studio.expectText(SIMPLE_SCENE);
    await studio.button("Redo").click();
    await studio.expectText(/spin = 0.5 {2}# fast/);
  },

  async "every key of the schema has a control with a label and its help"(studio) {
    await studio.reset(
      `${FILM}[jet]\nvisible = false\n[plasma]\nemissivity = 0\n[[object]]\nkind = "star"\n`,
    );
    for (const [table, schema] of Object.entries(JSON.parse(runCli("schema")).properties)) {
      await studio.openTable(table.replace("_", " "));
      const keys = Object.keys((schema.items ?? schema).properties);
      const paths = keys.map((key) => (schema.items ? `${table}.1.${key}` : `${table}.${key}`));
      await studio.field(paths[0]).waitFor();
      const hasLabelAndHelp = (path) => {
        const element = document.getElementById(`key-${path}`);
        return (
          element.labels.length === 1 &&
          document.getElementById(element.getAttribute("aria-describedby")).textContent.length > 3
        );
      };
      assert.deepEqual(
        await studio.page.evaluate(
          `${JSON.stringify(paths)}.filter((path) => !(${hasLabelAndHelp})(path))`,
        ),
        [],
      );
    }
    await studio.button("Remove object 1").click();
    await studio.button("Remove the plasma").click();
    await studio.type("keyframe.1.time", "3");
    await studio.expectText(`${FILM.replace("time = 2", "time = 3")}[jet]\nvisible = false\n`);
  },

  async "an impossible setting stops at its limit, and says why"(studio) {
    await studio.type("camera.r", "1");
    await studio.expectNotice("horizon");
    const [r, horizon] = [await studio.number("r"), 1 + Math.sqrt(1 - 0.81)];
    assert.ok(r > horizon && r < 1.002 * horizon, String(r));
    assert.equal(Number(await studio.field("camera.r").inputValue()), r);
  },

  async "a mistake is marked on its line over the last good picture, and no control overwrites it"(
    studio,
  ) {
    const { page } = studio;
    await studio.openPanel("Text");
    const before = await studio.finePicture();
    await page.getByText("r = 40").click();
    await page.keyboard.press("End");
    await page.keyboard.insertText("\nthetha = 60");
    await page.getByText("Line 7: Unknown key camera.thetha. Did you mean theta?").waitFor();
    assert.equal(
      (await page.locator(".cm-lintRange-error").allTextContents()).join(""),
      "thetha = 60",
    );
    await studio.drag([50, 0]);
    await studio.expectNotice("has a mistake");
    await studio.expectText(/thetha = 60/);
    assert.deepEqual(await studio.finePicture(), before);

    await page.keyboard.press("Control+z");
    await studio.expectText(SIMPLE_SCENE);
    await page.getByText("r = 40").click();
    await page.keyboard.press("End");
    await page.keyboard.insertText("\ntheta = 60");
    await studio.expectPictureMatchesCli();
    await studio.openPanel("Adjust");
    assert.equal(
      await page
        .getByRole("slider", { name: "Angle from the pole" })
        .getAttribute("aria-valuetext"),
      "60°",
    );
  },

  async "saved pictures are the program's pictures of the saved scene"(studio) {
    await studio.button("Play").click();
    await studio.page.waitForTimeout(300);
    const [png, exr] = [
      await studio.download("Save a PNG", [200, 120]),
      await studio.download("Save an EXR"),
    ];
    const toml = await studio.download("Save its TOML");
    assert.deepEqual([png.name, exr.name, toml.name], ["mine.png", "mine.exr", "mine.toml"]);
    assert.match(toml.bytes.toString(), /^# Mine[^]*time = /);
    const command = await studio.page.locator("#commands code").first().textContent();
    runCli(command.replace("kerr-render ", ""), { "mine.toml": toml.bytes });
    runCli("mine.toml --size 200x120 -o mine.exr");
    assertMatches(rgbOf(png.bytes), rgbOf(readOutput("mine.png")), 200);
    assertMatches(decodeExr(exr.bytes), decodeExr(readOutput("mine.exr")), 200, 1);
  },

  async "a large picture shows its progress, and can be cancelled"(studio) {
    const { page } = studio;
    await studio.openPanel("Save");
    for (const side of ["Width", "Height"])
      await page.getByLabel(side, { exact: true }).fill("6000");
    await studio.button("Save a PNG").click();
    await page.waitForFunction(() => document.querySelector("progress").value > 0);
    await studio.button("Cancel").click();
    await studio.expectNotice("cancelled");
    await page.getByLabel("Width", { exact: true }).fill("60000");
    await studio.button("Save an EXR").click();
    await studio.expectNotice("the program can make it");
    await studio.expectPictureMatchesCli();
  },

  async "a film plays and scrubs, and its frame is the program's"(studio) {
    const { page } = studio;
    await studio.reset(FILM);
    await studio.button("Play").click();
    await page.waitForFunction(() => document.querySelector("#scrub").value > 5);
    await page.getByLabel("Frame of the film").fill("30");
    await studio.expectPictureMatchesCli(" --frames 30");
    await studio.openPanel("Save");
    await page.getByText("kerr-render mine.toml --size 1920x1080 -o mine.mp4").waitFor();
    await studio.expectText(FILM);
  },

  async "views become keyframes"(studio) {
    const add = () => studio.page.locator("#keyframe").click();
    await add();
    await studio.drag([0, 120]);
    await studio.button("Back to the film").waitFor();
    await add();
    await studio.expectText(/\[\[keyframe\]\]\ntime = 4[^]*camera.theta = (62\.0|61\.99)/);
    assert.equal(await studio.page.locator("#keyframes i").count(), 2);
    assert.match(
      runCli("ray mine.toml --json", { "mine.toml": await studio.text() }),
      /40\.0,\s+1\.431/,
    );
  },

  async "a view that has left its film outlasts a reset and a reload, and Undo goes back to the film"(
    studio,
  ) {
    await studio.reset(FILM);
    await studio.drag([0, 120]);
    await studio.openTable("disk");
    await studio.button("Reset disk.outer").click();
    await studio.page.reload();
    await studio.ready();
    await studio.button("Back to the film").waitFor();
    await studio.button("Undo").click();
    await studio.button("Back to the film").waitFor({ state: "hidden" });
    await studio.expectText(FILM.replace("outer = 14\n", ""));
  },

  async "no keyframe claims to move a falling camera"(studio) {
    const fall = SIMPLE_SCENE.replace("r = 40", 'r = 40\npath = "geodesic"\nmotion = "free-fall"');
    await studio.reset(fall);
    await studio.drag([0, 120]);
    await studio.page.locator("#keyframe").click();
    await studio.expectNotice("Gravity moves this camera");
    await studio.expectText(fall);
  },

  async "a pixel's ray has the program's b, q and fate"(studio) {
    const { page } = studio;
    await studio.openPanel("Why");
    await studio.finePicture();
    const { width, height } = await page.locator("#picture").boundingBox();
    for (const [x, y, fate] of [
      [280, 270, "horizon"],
      [150, 305, "disk"],
      [60, 120, "sky"],
    ]) {
      await page.mouse.click(x, y);
      const args = `ray mine.toml --size ${width}x${height} --pixel ${x - 0.5},${y - 0.5} --json`;
      const { b, q, end } = JSON.parse(runCli(args, { "mine.toml": SIMPLE_SCENE }));
      const shownFacts = (await page.locator("#facts dd").allTextContents()).map(parseFloat);
      assert.deepEqual(
        [end, ...shownFacts.slice(0, 2)],
        [fate, ...[b, q].map((value) => Number(value.toPrecision(5)))],
      );
      assert.match(await page.locator("#fate").textContent(), new RegExp(fate));
      assert.ok(
        (await page.locator("#diagrams .ray").first().getAttribute("points")).split(" ").length >
          50,
      );
    }
  },

  async "the lensing and the shifts switch off and on"(studio) {
    await studio.reset(`${SIMPLE_SCENE}[render]\nshifts = "color"\n`);
    await studio.openPanel("Why");
    const exact = await studio.finePicture();
    for (const [label, key] of [
      ["Gravity bends the light", /tracer = "flat"/],
      ["shift its color", /shifts = "none"/],
    ]) {
      await studio.page.getByLabel(label).uncheck();
      await studio.expectText(key);
      const { rgb, size } = await studio.expectPictureMatchesCli();
      assert.ok(localDifference(rgb, exact.rgb, parseInt(size)) > 0.25);
      await studio.page.getByLabel(label).check();
      assert.deepEqual(await studio.finePicture(), exact);
    }
  },

  async "the outlines are those of the shadow and of each image"(studio) {
    const { page } = studio;
    await studio.reset(
      SIMPLE_SCENE.replace("0.9", "0").replace(
        "r = 40",
        'projection = "distant"\ntheta = 0\nfield = 40',
      ),
    );
    await studio.openPanel("Why");
    await page.getByLabel("Outline the shadow").check();
    await studio.finePicture();
    const { width, height } = await page.locator("#picture").boundingBox();
    const radii = async (name) => {
      const points = (await page.locator(`#outlines .${name}`).getAttribute("d"))
        .split(/[ML]/)
        .slice(1);
      const all = points
        .map((point) => point.split(","))
        .map(([x, y]) => 40 * Math.hypot(x - 0.5, ((y - 0.5) * height) / width));
      return [Math.min(...all), Math.max(...all)];
    };
    // Gralla, Holz and Wald (2019): with no spin and face-on, the direct image of radius r has the
    // impact parameter b ≈ r + 1, and the later images lie within these ranges of b.
    const bounds = {
      shadow: [5.19, 5.2],
      "image-0": [6.8, 15.1],
      "image-1": [5.4, 6.17],
      "image-2": [5.2, 5.23],
    };
    for (const [name, [least, most]] of Object.entries(bounds)) {
      const [inner, outer] = await radii(name);
      assert.ok(
        inner > least && inner < least + 0.2 && outer < most && outer > most - 0.5,
        `${name}: ${inner} to ${outer}`,
      );
    }
    await page.getByLabel("Outline the shadow").uncheck();
  },

  async "a wrong file and a broken link each give a message, and lose nothing"(studio) {
    for (const [name, contents] of [
      ["a.png", "no picture"],
      ["b.csv", "x,y\n1,2"],
      ["c.docx", "PK"],
      ["d.toml", "\0"],
    ]) {
      await studio.drop(name, contents);
      await studio.expectNotice(`${name} was not used`);
    }
    await studio.page.evaluate((hash) => (location.hash = hash), linkFragment(FILM).slice(0, -9));
    await studio.expectNotice("This link is broken");
    await studio.expectText(SIMPLE_SCENE);

    await studio.drop("e.toml", "[camera\n");
    await studio.expectNotice("e.toml has a mistake");
    await studio.button("Undo").click();
    await studio.expectText(SIMPLE_SCENE);
    await studio.expectPictureMatchesCli();
    assert.equal((await studio.download("Save its TOML")).name, "mine.toml");
  },

  async "text from a scene or a link stays text"(studio) {
    const [{ page }, markup] = [studio, "<img src=x onerror=alert(1)>"];
    const text = `black_hole.name = "${markup}"\nsky.texture = "${markup}.png"`;
    await page.evaluate((hash) => (location.hash = hash), linkFragment(text, `$(${markup}); x`));
    await studio.expectNotice(`${markup}.png`);
    await studio.openTable("black hole");
    assert.equal(await studio.field("black_hole.name").inputValue(), markup);
    await studio.openPanel("Save");
    assert.match(
      await page.locator("#commands code").first().textContent(),
      /^kerr-render [\w .-]+$/,
    );
    assert.equal(await page.locator("img:not(#gallery img)").count(), 0);
  },

  async "a file opens, takes a panorama and a catalog, and is shared; and a reload loses none of it"(
    studio,
  ) {
    const { page } = studio;
    await studio.openPanel("Scenes");
    const [chooser] = await Promise.all([
      page.waitForEvent("filechooser"),
      studio.button("Open a file…").click(),
    ]);
    const buffer = Buffer.from(
      `\ufeff${SIMPLE_SCENE.replace("14", "11").replaceAll("\n", "\r\n")}`,
    );
    await chooser.setFiles({ name: "Other One.TOML", mimeType: "text/plain", buffer });
    await studio.expectText(SIMPLE_SCENE.replace("14", "11"));
    const files = {
      "sky.ppm": "P3 2 1 255 0 0 90 90 0 0",
      "stars.csv": "ra_deg;dec_deg;vmag\r\n260;-20;-3\r\n275;-35;-2\r\n",
    };
    for (const [name, contents] of Object.entries(files)) {
      await studio.drop(name, contents);
      await studio.expectNotice(`${name} is now`);
    }
    await studio.drop("sky.ppm", "damaged");
    await studio.expectNotice("sky.ppm was not used");
    await studio.openPanel("Save");
    await studio.button("Copy a link").click();
    await studio.expectNotice("does not hold sky.ppm or stars.csv");
    const [link, text] = [await page.locator("#link").inputValue(), await studio.text()];
    await studio.reset();
    await page.goto(link);
    await studio.expectText(text);

    await page.reload();
    await studio.ready();
    await studio.expectText(text);
    await studio.expectPictureMatchesCli("", files);
    await studio.button("Undo").click();
    await studio.expectText(SIMPLE_SCENE);
  },

  async "a lost GPU gives a message, and the workers go on with the same scene"(studio) {
    const destroyDeviceOnNextUse = () => {
      const { createCommandEncoder } = GPUDevice.prototype;
      GPUDevice.prototype.createCommandEncoder = function (...args) {
        this.destroy();
        return createCommandEncoder.apply(this, args);
      };
    };
    await studio.finePicture();
    if (studio.device === "gpu")
      await Promise.all(
        studio.page.workers().map((worker) => worker.evaluate(destroyDeviceOnNextUse)),
      );
    await studio.drag([40, 0]);
    if (studio.device === "gpu") await studio.expectNotice("The GPU was lost");
    assert.match(await studio.page.locator("#device").textContent(), /WebAssembly SIMD/);
    await studio.expectPictureMatchesCli();
  },
});
