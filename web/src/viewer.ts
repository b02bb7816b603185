// The picture in the window: coarse while it moves, and at rest as a file would have it.

import { byId, shape, sleep } from "./dom";
import type { Progress, Rendered } from "./engine/crew";
import type { Engine, Framing } from "./engine/engine";
import type { Motion } from "./engine/pace";
import type { Player } from "./player";
import type { Bytes } from "./engine/worker";
import type { Scene } from "./scene";
import { type Moment, type Outline, type Pair, type Reading, type Shot, problemOf } from "./types";

/** A picture is refined once it has rested for this long, and a moving one is metered this often. */
const SETTLING = 150;
const METERING = 600;
/** A finer picture fades in over this many milliseconds. A fade of under this many is not worth its copy. */
const SHARPENING = 200;
const LEAST_FADE = 60;
/** The part of the way to the meter's reading that each frame goes. */
const EASING = 0.25;
/** Each step on the way to the finest picture has this many times the last one's pixels, so the early ones add little to the wait. */
const GROWTH = 5;
/** The most pixels on the screen. */
const MOST_PIXELS = 3840 * 2160;

export class Viewer {
  /** Whether it keeps a file's shape, even where it could fill the window. */
  isFramed = false;
  isOutlined = false;
  readonly #canvas = byId<HTMLCanvasElement>("picture");
  /** Is aborted when the picture is out of date. */
  #current = new AbortController();
  /** The same for a frame of a drift, which is slow, and so is given up when that ends. */
  #drift = new AbortController();
  /** Whatever has the engine now. */
  #turn: Promise<unknown> = Promise.resolve();
  #isQueued = false;

  /** The exposure of the moving picture, which eases toward the meter's. */
  #used: Reading | undefined;
  /** The meter's last reading, and when it is to be read again. */
  #metered = { stops: 0, due: 0 };

  constructor(
    readonly scene: Scene,
    readonly engine: Engine,
    readonly player: Player,
  ) {
    scene.on("moment", () => this.outdate());
    player.listeners.push(() => this.outdate());
    scene.on("open", () => {
      this.#used = undefined;
      engine.forgetPace();
    });
    new ResizeObserver(() => this.outdate()).observe(byId("stage"));
  }

  /** The picture's size in the window, in CSS pixels. */
  size({ size, fills }: Moment = this.scene.moment): Pair {
    const [width, height] = [byId("stage").clientWidth || 1, byId("stage").clientHeight || 1];
    const scale = Math.min(width / size[0], height / size[1]);
    return fills && !this.isFramed ? [width, height] : [size[0] * scale, size[1] * scale];
  }

  outdate(): void {
    this.#current.abort();
    if (this.#motion !== "drifting") this.#drift.abort();
    this.#canvas.dataset.quality = "rough";
    if (this.#isQueued) return;
    this.#isQueued = true;
    this.#turn = this.#turn.then(() => this.#draw());
  }

  /** Renders a file, while the picture in the window waits. */
  async render(shot: Shot, signal: AbortSignal, progress: Progress): Promise<Bytes> {
    this.#current.abort();
    const rendered = this.#turn.then(() => this.engine.render(shot, signal, progress));
    this.#turn = rendered.catch(() => {});
    try {
      return (await rendered).bytes;
    } finally {
      if (this.#canvas.dataset.quality !== "fine") this.outdate();
    }
  }

  get #motion(): Motion {
    return this.player.isPlaying ? (this.scene.state.film ? "played" : "drifting") : "steered";
  }

  async #draw(): Promise<void> {
    await new Promise(requestAnimationFrame);
    [this.#isQueued, this.#current] = [false, new AbortController()];
    const [{ signal }, { moment }] = [this.#current, this.scene];
    const size = this.size(moment);
    const finest = Math.min(size[0] * size[1] * devicePixelRatio ** 2, MOST_PIXELS);
    const framing: Framing = (pixels) => {
      const scale = Math.sqrt(Math.min(pixels, finest) / (size[0] * size[1]));
      const side = (length: number): number => Math.max(Math.round(length * scale), 1);
      const { text, frame } = moment;
      return {
        text,
        frame,
        width: side(size[0]),
        height: side(size[1]),
        purpose: "rough",
        reading: this.#used,
      };
    };
    try {
      const pixels = await this.#move(framing, size);
      this.scene.rendered(moment.text, null);

      for (let waited = 0; waited < SETTLING && !signal.aborted; waited += 10) await sleep(10);
      if (this.#motion !== "drifting") await this.#refine(framing, [pixels, finest], signal);
    } catch (thrown) {
      if (!signal.aborted) this.scene.rendered(moment.text, problemOf(thrown));
    } finally {
      showProgress(0);
    }
  }

  /** Returns how many pixels it could afford. */
  async #move(framing: Framing, [width, height]: Pair): Promise<number> {
    const [motion, started] = [this.#motion, performance.now()];
    const own = new AbortController();
    if (motion === "drifting") this.#drift = own;
    this.#ease(framing(1));
    const [rendered, outlines] = await Promise.all([
      this.engine.move(framing, motion, own.signal),
      this.isOutlined
        ? this.engine.crew.spare.call("outlines", framing(Infinity)).catch(() => [])
        : [],
    ]);
    if (!this.#used) this.#adopt(rendered);
    this.#show(rendered.shot, rendered, motion === "drifting" ? performance.now() - started : 0);
    this.player.shown();
    Object.assign(byId("frame").style, { width: `${width}px`, height: `${height}px` });
    byId("outlines").replaceChildren(...outlines.map(pathOf));
    return rendered.shot.width * rendered.shot.height;
  }

  async #refine(framing: Framing, [coarse, finest]: Pair, signal: AbortSignal): Promise<void> {
    const steps = [finest / GROWTH ** 2, finest / GROWTH];
    for (const pixels of steps.filter((step) => step > 2 * coarse)) {
      const shot = { ...framing(pixels), reading: undefined };
      const rendered = await this.engine.render(
        shot,
        signal,
        (done) => showProgress((done * pixels) / finest),
        "cpu",
      );
      this.#adopt(rendered);
      this.#show(shot, rendered, SHARPENING);
    }
    const shot: Shot = { ...framing(finest), purpose: "fine", reading: undefined };
    const rendered = await this.engine.render(shot, signal, (done) =>
      showProgress((1 + (GROWTH - 1) * done) / GROWTH),
    );
    signal.throwIfAborted();
    this.#adopt(rendered);
    this.#show(shot, rendered, SHARPENING);
    this.#canvas.dataset.quality = "fine";
    showProgress(0);
    await this.engine.audition(framing, signal);
  }

  /** Moves the exposure toward the meter's, which is read now and then beside the work. */
  #ease(shot: Shot): void {
    if (!this.#used) return;
    const metered = this.#metered;
    this.#used = {
      stops: this.#used.stops + EASING * (metered.stops - this.#used.stops),
      peak: null,
    };
    if (performance.now() < metered.due) return;
    metered.due = Infinity;
    this.engine.crew.spare
      .call("meter", { ...shot, reading: undefined })
      .then(({ stops }) => (metered.stops = stops))
      .catch(() => {})
      .finally(() => (metered.due = performance.now() + METERING));
  }

  #adopt({ reading }: Rendered): void {
    if (!reading) return;
    this.#used = reading;
    this.#metered = { stops: reading.stops, due: performance.now() + METERING };
  }

  /** The last picture is laid over the new one, and fades away for some milliseconds. */
  #show({ width, height }: Shot, { bytes }: Rendered, fading: number): void {
    const [canvas, last] = [this.#canvas, byId<HTMLCanvasElement>("last")];
    last.getAnimations().forEach((fade) => fade.cancel());
    if (fading > LEAST_FADE) {
      sized(last, canvas.width, canvas.height)?.drawImage(canvas, 0, 0);
      last.animate({ opacity: [1, 0] }, fading);
    }
    sized(canvas, width, height)?.putImageData(
      new ImageData(new Uint8ClampedArray(bytes.buffer), width, height),
      0,
      0,
    );
    // The sky waits for the first picture. If it then fails to come, the first fine one says so.
    if (!document.body.classList.contains("lit")) this.engine.fetchSky().catch(() => {});
    document.body.classList.add("lit");
  }
}

function sized(
  canvas: HTMLCanvasElement,
  width: number,
  height: number,
): CanvasRenderingContext2D | null {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  return canvas.getContext("2d");
}

function showProgress(done: number): void {
  byId("refining").style.scale = `${Math.min(done, 1)} 1`;
}

function pathOf({ order, lines }: Outline): SVGElement {
  const d = lines.map(([from, to]) => `M${from.join()}L${to.join()}`).join("");
  return shape("path", { d, class: order === null ? "shadow" : `image-${order}` });
}
