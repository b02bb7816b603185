// Draws the scene on the canvas, with progressive refinement.
//
// Each change of the view gets a rough picture, with as many pixels as the engine can render in
// time. Once the view is at rest, larger rough pictures follow, and then a fine one, which is what
// the command-line program would write at that size. The canvas's `data-quality` says which is
// shown.
//
// A "rough" picture has few rays. To "meter" is to find the automatic exposure, or "reading". A
// "film" is an animated scene, and a "turntable" is a still one whose camera circles. The element
// `stage` is the room for the picture, and `frame` is the picture's box within it. The `engine`
// renders on CPU workers or the GPU, and its "pixel budgets" are how many pixels fit in time.

import { byId, createSvgElement, sleep } from "./dom";
import type { Engine, RequestForPixels } from "./engine/engine";
import type { Motion } from "./engine/pixel-budget";
import type { Bytes } from "./engine/worker";
import type { ProgressListener, RenderResult } from "./engine/worker-pool";
import type { Player } from "./player";
import type { Scene } from "./scene";
import {
  type MeterReading,
  type Outline,
  type Pair,
  type RenderRequest,
  type ViewState,
  toProblem,
} from "./types";

/** How long the view must be at rest before refinement begins. */
const REFINE_DELAY_MS = 150;
/** How often auto-exposure is metered while the view moves. */
const METER_INTERVAL_MS = 600;
/** How long a refined picture takes to fade in. */
const CROSSFADE_MS = 200;
/** A shorter crossfade than this is not worth the copy of the canvas that it needs. */
const MIN_CROSSFADE_MS = 60;
/** The fraction of the way to the meter's last reading that the exposure moves in each frame. */
const EXPOSURE_EASING = 0.25;
/** Each refinement pass has this many times the pixels of the last, so early passes cost little. */
const REFINEMENT_RATIO = 5;
/** The most pixels in a picture for the canvas. */
const MAX_PIXELS = 3840 * 2160;

export class Viewer {
  /** Whether to keep the scene's own aspect ratio, even where the picture could fill the window. */
  isFramed = false;
  /** Whether to draw the outlines of the shadow and of the disk's images over the picture. */
  isOutlined = false;
  readonly #canvas = byId<HTMLCanvasElement>("picture");
  /** Aborted when the view changes, which cancels the refinement of the old one. */
  #pictureAbort = new AbortController();
  /** Aborted when the turntable stops. Its frames are slow, so the one under way is cancelled. */
  #turntableAbort = new AbortController();
  /** The tail of the queue of renders. The engine takes one picture at a time. */
  #queue: Promise<unknown> = Promise.resolve();
  /** Whether a redraw is waiting in that queue. */
  #isQueued = false;

  /** The exposure of the moving picture, which eases toward the meter's. */
  #exposure: MeterReading | undefined;
  /** The meter's last reading, and the `performance.now()` at which to meter again. */
  #metered = { stops: 0, nextAt: 0 };

  constructor(
    readonly scene: Scene,
    readonly engine: Engine,
    readonly player: Player,
  ) {
    scene.on("view", () => this.invalidate());
    player.listeners.push(() => this.invalidate());
    scene.on("open", () => {
      this.#exposure = undefined;
      engine.resetPixelBudgets();
    });
    new ResizeObserver(() => this.invalidate()).observe(byId("stage"));
  }

  /** The picture's size in CSS pixels. A view that `fills` may take the window's aspect ratio. */
  size({ size, fills }: ViewState = this.scene.view): Pair {
    const [width, height] = [byId("stage").clientWidth || 1, byId("stage").clientHeight || 1];
    const scale = Math.min(width / size[0], height / size[1]);
    return fills && !this.isFramed ? [width, height] : [size[0] * scale, size[1] * scale];
  }

  /** Marks the picture as out of date, and queues a redraw. */
  invalidate(): void {
    this.#pictureAbort.abort();
    if (this.#motion !== "turntable") this.#turntableAbort.abort();
    this.#canvas.dataset.quality = "rough";
    if (this.#isQueued) return;
    this.#isQueued = true;
    this.#queue = this.#queue.then(() => this.#draw());
  }

  /**
   * Renders a picture to save. Refinement of the canvas is cancelled, and starts again afterward.
   */
  async render(
    request: RenderRequest,
    signal: AbortSignal,
    progress: ProgressListener,
  ): Promise<Bytes> {
    this.#pictureAbort.abort();
    const rendered = this.#queue.then(() => this.engine.render(request, signal, progress));
    this.#queue = rendered.catch(() => {});
    try {
      return (await rendered).bytes;
    } finally {
      if (this.#canvas.dataset.quality !== "fine") this.invalidate();
    }
  }

  get #motion(): Motion {
    return this.player.isPlaying ? (this.scene.state.film ? "playback" : "turntable") : "steering";
  }

  /** Draws the current view: first roughly, and then, if it stays at rest, in full. */
  async #draw(): Promise<void> {
    await new Promise(requestAnimationFrame);
    [this.#isQueued, this.#pictureAbort] = [false, new AbortController()];
    const [{ signal }, { view }] = [this.#pictureAbort, this.scene];
    const size = this.size(view);
    const finePixels = Math.min(size[0] * size[1] * devicePixelRatio ** 2, MAX_PIXELS);
    const requestFor: RequestForPixels = (pixels) => {
      const scale = Math.sqrt(Math.min(pixels, finePixels) / (size[0] * size[1]));
      const side = (length: number): number => Math.max(Math.round(length * scale), 1);
      const { text, frame } = view;
      return {
        text,
        frame,
        width: side(size[0]),
        height: side(size[1]),
        purpose: "rough",
        reading: this.#exposure,
      };
    };
    try {
      const pixels = await this.#renderMoving(requestFor, size);
      this.scene.setRenderError(view.text, null);

      for (let waited = 0; waited < REFINE_DELAY_MS && !signal.aborted; waited += 10)
        await sleep(10);
      if (this.#motion !== "turntable")
        await this.#refine(requestFor, [pixels, finePixels], signal);
    } catch (thrown) {
      if (!signal.aborted) this.scene.setRenderError(view.text, toProblem(thrown));
    } finally {
      showProgress(0);
    }
  }

  /** Shows one rough picture within the time for a frame, and returns how many pixels it had. */
  async #renderMoving(requestFor: RequestForPixels, [width, height]: Pair): Promise<number> {
    const [motion, started] = [this.#motion, performance.now()];
    const abort = new AbortController();
    if (motion === "turntable") this.#turntableAbort = abort;
    this.#easeExposure(requestFor(1));
    const [rendered, outlines] = await Promise.all([
      this.engine.renderMoving(requestFor, motion, abort.signal),
      this.isOutlined
        ? this.engine.pool.utilityWorker.call("outlines", requestFor(Infinity)).catch(() => [])
        : [],
    ]);
    if (!this.#exposure) this.#adoptReading(rendered);
    // A turntable's slow frames are crossfaded, each over the time that it took to render.
    this.#show(
      rendered.request,
      rendered,
      motion === "turntable" ? performance.now() - started : 0,
    );
    this.player.onPictureShown();
    Object.assign(byId("frame").style, { width: `${width}px`, height: `${height}px` });
    byId("outlines").replaceChildren(...outlines.map(outlinePath));
    return rendered.request.width * rendered.request.height;
  }

  /** Shows up to two larger rough pictures, and then the fine one. */
  async #refine(
    requestFor: RequestForPixels,
    [roughPixels, finePixels]: Pair,
    signal: AbortSignal,
  ): Promise<void> {
    const steps = [finePixels / REFINEMENT_RATIO ** 2, finePixels / REFINEMENT_RATIO];
    for (const pixels of steps.filter((step) => step > 2 * roughPixels)) {
      const request = { ...requestFor(pixels), reading: undefined };
      const rendered = await this.engine.render(
        request,
        signal,
        (done) => showProgress((done * pixels) / finePixels),
        "cpu",
      );
      this.#adoptReading(rendered);
      this.#show(request, rendered, CROSSFADE_MS);
    }
    const request: RenderRequest = {
      ...requestFor(finePixels),
      purpose: "fine",
      reading: undefined,
    };
    const rendered = await this.engine.render(request, signal, (done) =>
      showProgress((1 + (REFINEMENT_RATIO - 1) * done) / REFINEMENT_RATIO),
    );
    signal.throwIfAborted();
    this.#adoptReading(rendered);
    this.#show(request, rendered, CROSSFADE_MS);
    this.#canvas.dataset.quality = "fine";
    showProgress(0);
    await this.engine.benchmarkGpu(requestFor, signal);
  }

  /**
   * Moves the exposure toward the meter's last reading, and meters again in the background if due.
   */
  #easeExposure(request: RenderRequest): void {
    if (!this.#exposure) return;
    const metered = this.#metered;
    this.#exposure = {
      stops: this.#exposure.stops + EXPOSURE_EASING * (metered.stops - this.#exposure.stops),
      // With no `peak`, a radio picture is scaled to its own greatest intensity.
      peak: null,
    };
    if (performance.now() < metered.nextAt) return;
    metered.nextAt = Infinity;
    this.engine.pool.utilityWorker
      .call("meter", { ...request, reading: undefined })
      .then(({ stops }) => (metered.stops = stops))
      .catch(() => {})
      .finally(() => (metered.nextAt = performance.now() + METER_INTERVAL_MS));
  }

  /** Sets the exposure to that of a rendered picture, with no easing. The GPU reports none. */
  #adoptReading({ reading }: RenderResult): void {
    if (!reading) return;
    this.#exposure = reading;
    this.#metered = { stops: reading.stops, nextAt: performance.now() + METER_INTERVAL_MS };
  }

  /** Puts a picture on the canvas. The previous one is laid over it, and fades out in `fadeMs`. */
  #show({ width, height }: RenderRequest, { bytes }: RenderResult, fadeMs: number): void {
    const [canvas, previous] = [this.#canvas, byId<HTMLCanvasElement>("last")];
    previous.getAnimations().forEach((fade) => fade.cancel());
    if (fadeMs > MIN_CROSSFADE_MS) {
      resizedContext(previous, canvas.width, canvas.height)?.drawImage(canvas, 0, 0);
      previous.animate({ opacity: [1, 0] }, fadeMs);
    }
    resizedContext(canvas, width, height)?.putImageData(
      new ImageData(new Uint8ClampedArray(bytes.buffer), width, height),
      0,
      0,
    );
    // The full-size sky panorama is fetched only after the first picture, which the class "lit"
    // marks. A failure is ignored here, since the first fine picture tries again and reports it.
    if (!document.body.classList.contains("lit")) this.engine.fetchMilkyWay().catch(() => {});
    document.body.classList.add("lit");
  }
}

function resizedContext(
  canvas: HTMLCanvasElement,
  width: number,
  height: number,
): CanvasRenderingContext2D | null {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  return canvas.getContext("2d");
}

/** Sets the bar along the top of the picture to a fraction from 0 to 1. */
function showProgress(done: number): void {
  byId("refining").style.scale = `${Math.min(done, 1)} 1`;
}

function outlinePath({ order, lines }: Outline): SVGElement {
  const d = lines.map(([from, to]) => `M${from.join()}L${to.join()}`).join("");
  return createSvgElement("path", { d, class: order === null ? "shadow" : `image-${order}` });
}
