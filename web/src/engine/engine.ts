// Which of the workers and the GPU renders each picture.
//
// The workers begin, while the GPU compiles its shaders. It then takes the fine pictures and a still that drifts. It takes
// the quick ones only if it proves fast enough, since each of its pictures has a fixed cost in waiting.

import half from "../../../textures/milky-way-2.jpg";
import whole from "../../../textures/milky-way.jpg";
import { aborted, fetchBytes } from "../dom";
import { sentence, tell } from "../notice";
import { type Shot, problemOf } from "../types";
import { Crew, type Progress, type Rendered } from "./crew";
import { Gpu, lackOfGpu } from "./gpu";
import type { Hand, Kit } from "./hand";
import { MOTIONS, type Motion, Pace } from "./pace";

/** A GPU gets the quick pictures if it makes one with this many times the workers' pixels in a frame's time. */
const LEAD = 2;

const never = (): AbortSignal => new AbortController().signal;
const unseen: Progress = () => {};

/** A rough shot with about this many pixels. */
export type Framing = (pixels: number) => Shot;

export class Engine {
  readonly crew: Crew;
  /** Is told what renders now, in words. */
  onchange: (device: "cpu" | "gpu", words: string) => void = () => {};
  #gpu: Gpu | null = null;
  #isGpuMoving = false;
  /** Every worker, with any GPU's that is still being tried. */
  readonly #hands: Hand[];
  #sky: Promise<void> | null = null;
  #paces = { cpu: new Pace(), gpu: new Pace() };

  /** `wish` is "cpu" or "gpu" to leave it no choice. */
  constructor(
    readonly kit: Kit,
    readonly wish: string | null,
  ) {
    this.crew = new Crew(kit);
    this.#hands = [...this.crew.hands];
  }

  get files(): Kit["files"] {
    return this.kit.files;
  }

  /** Looks for a GPU, and takes it once it has made a plain scene rightly and has compiled for a `first` shot. */
  async start(first: Shot): Promise<void> {
    const lack = this.wish === "cpu" ? "as asked" : await lackOfGpu(this.wish === "gpu");
    this.#useWorkers(lack ?? "starting WebGPU");
    if (lack) return;
    const gpu = new Gpu(this.kit);
    this.#hands.push(gpu.hand);
    try {
      await gpu.render({ ...first, text: "[disk]", frame: null }, never(), unseen);
    } catch (thrown) {
      this.#hands.pop()?.end();
      return this.#useWorkers(`WebGPU failed: ${problemOf(thrown).message.slice(0, 120)}`);
    }
    // That scene may lack a file, which is no fault of the GPU's.
    await gpu.render(first, never(), unseen).catch(() => {});
    [this.#gpu, this.#isGpuMoving] = [gpu, this.wish === "gpu"];
    this.onchange("gpu", "On your GPU, with WebGPU");
  }

  give(name: string, bytes: Uint8Array | undefined): void {
    if (bytes) this.files.set(name, bytes);
    else this.files.delete(name);
    for (const hand of this.#hands) void hand.call("give", name, bytes);
  }

  /** Fetches the Milky Way at its full size, unless that is here or on its way. Only a rough picture does without it. */
  fetchSky(): Promise<void> {
    const fetchBoth = async (): Promise<void> => {
      try {
        this.kit.sky = await Promise.all([fetchBytes(whole), fetchBytes(half)]);
      } catch {
        this.#sky = null;
        throw new Error("the Milky Way could not be fetched; is the network down?");
      }
      for (const hand of this.#hands) void hand.call("giveSky", ...this.kit.sky);
    };
    return (this.#sky ??= fetchBoth());
  }

  /** Loads a scene's files, and returns any warning about them. */
  async check(text: string): Promise<string | undefined> {
    const shot: Shot = {
      text,
      frame: null,
      width: 1,
      height: 1,
      purpose: "rough",
      reading: { stops: 0, peak: null },
    };
    const { spare } = this.crew;
    const [, warning] = await Promise.all([spare.call("meter", shot), spare.call("warning")]);
    return warning;
  }

  /** The next scene may cost far more than the last. */
  forgetPace(): void {
    this.#paces = { cpu: new Pace(), gpu: new Pace() };
  }

  /** A picture with as many pixels as there is time for. */
  async move(
    framing: Framing,
    motion: Motion,
    signal: AbortSignal,
  ): Promise<Rendered & { shot: Shot }> {
    const device =
      (this.#isGpuMoving || motion === "drifting") && this.#gpu?.hand.isIdle ? "gpu" : "cpu";
    const [pace, started] = [this.#paces[device], performance.now()];
    const shot = framing(pace.pixels(motion));
    const rendered = await this.render(shot, signal, unseen, device);
    const milliseconds = performance.now() - started;
    pace.took(motion, shot.width * shot.height, milliseconds);
    if (motion !== "drifting" && device === "gpu" && this.wish !== "gpu") {
      this.#isGpuMoving = milliseconds < 2 * MOTIONS[motion].latest;
    }
    return { ...rendered, shot };
  }

  /** Finds whether the GPU should get the quick pictures. Its first try may have shaders to compile. */
  async audition(framing: Framing, signal: AbortSignal): Promise<void> {
    if (!this.#gpu || this.#isGpuMoving) return;
    const shot = framing(LEAD * this.#paces.cpu.pixels("steered"));
    await this.render(shot, signal, unseen);
    const started = performance.now();
    await this.render(shot, signal, unseen);
    this.#isGpuMoving = performance.now() - started < MOTIONS.steered.latest;
  }

  async render(
    shot: Shot,
    signal: AbortSignal,
    progress: Progress,
    device = "gpu",
  ): Promise<Rendered> {
    if (shot.purpose !== "rough") await Promise.race([this.fetchSky(), aborted(signal)]);
    const gpu = device === "gpu" ? this.#gpu : null;
    if (!gpu) return this.crew.render(shot, signal, progress);
    try {
      return await gpu.render(shot, signal, progress);
    } catch (thrown) {
      signal.throwIfAborted();
      // If the workers can begin the same shot, the fault was the GPU's.
      await this.crew.spare.call("meter", shot);
      this.#hands.pop()?.end();
      this.#gpu = null;
      this.#useWorkers("the GPU was lost");
      tell(`The GPU was lost, and the processor has taken over. ${sentence(problemOf(thrown))}`);
      return this.crew.render(shot, signal, progress);
    }
  }

  #useWorkers(why: string): void {
    const { length } = this.crew.hands;
    this.onchange(
      "cpu",
      `On ${length} ${length > 1 ? "workers" : "worker"} with WebAssembly SIMD · ${why}`,
    );
  }
}
