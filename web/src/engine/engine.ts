// Chooses the device for each picture: the pool of CPU workers, or the worker that drives WebGPU.
//
// The pool renders everything at first, while the GPU compiles its shaders. The GPU then takes the
// full-quality pictures and the turntable (a still scene whose camera circles). It takes the
// interactive frames, of steering the camera and of an animation's playback, only if a benchmark
// shows it fast enough, since each of its pictures has a fixed latency. If the GPU fails, the pool
// takes over for good.
//
// A "rough" picture is a preview with few rays. To "meter" a scene is to find its automatic
// exposure, which is called a "reading". A `PixelBudget` says how many pixels fit a frame's time,
// and the pool's `utilityWorker` takes the small tasks.

import milkyWayHalfUrl from "../../../textures/milky-way-2.jpg";
import milkyWayFullUrl from "../../../textures/milky-way.jpg";
import { fetchBytes, rejectOnAbort } from "../dom";
import { formatProblem, showNotice } from "../notice";
import { type RenderRequest, toProblem } from "../types";
import { GpuRenderer, gpuUnavailableReason } from "./gpu";
import { FRAME_TARGETS, type Motion, PixelBudget } from "./pixel-budget";
import type { WorkerHandle, WorkerResources } from "./worker-handle";
import { type ProgressListener, type RenderResult, WorkerPool } from "./worker-pool";

/** To get the interactive frames, the GPU must render this many times the pool's pixels in time. */
const GPU_BENCHMARK_FACTOR = 2;

const neverAborted = (): AbortSignal => new AbortController().signal;
const ignoreProgress: ProgressListener = () => {};

/** Makes a request for a rough picture of the current view, with about this many pixels. */
export type RequestForPixels = (pixels: number) => RenderRequest;

export class Engine {
  readonly pool: WorkerPool;
  /** Called when the device changes, with a description of it for the user. */
  onchange: (device: "cpu" | "gpu", description: string) => void = () => {};
  /** Null until the GPU has passed its trial in `start`, and again after it is lost. */
  #gpu: GpuRenderer | null = null;
  #isGpuInteractive = false;
  /** The pool's workers, and last the GPU's, even during its trial. All of them get every file. */
  readonly #workers: WorkerHandle[];
  #milkyWay: Promise<void> | null = null;
  #budgets = { cpu: new PixelBudget(), gpu: new PixelBudget() };

  /** `forcedDevice` is the URL's `?device=`: "cpu" or "gpu" overrides the automatic choice. */
  constructor(
    readonly resources: WorkerResources,
    readonly forcedDevice: string | null,
  ) {
    this.pool = new WorkerPool(resources);
    this.#workers = [...this.pool.workers];
  }

  get files(): WorkerResources["files"] {
    return this.resources.files;
  }

  /**
   * Looks for a GPU. It is put to use once its picture of a simple scene agrees with the CPU's, and
   * it has compiled the shaders for the `first` request.
   */
  async start(first: RenderRequest): Promise<void> {
    const whyNoGpu =
      this.forcedDevice === "cpu"
        ? "as asked"
        : await gpuUnavailableReason(this.forcedDevice === "gpu");
    this.#announceCpu(whyNoGpu ?? "starting WebGPU");
    if (whyNoGpu) return;
    const gpu = new GpuRenderer(this.resources);
    this.#workers.push(gpu.worker);
    try {
      const simpleScene: RenderRequest = { ...first, text: "[disk]", frame: null };
      await gpu.render(simpleScene, neverAborted(), ignoreProgress);
    } catch (thrown) {
      this.#workers.pop()?.terminate();
      return this.#announceCpu(`WebGPU failed: ${toProblem(thrown).message.slice(0, 120)}`);
    }
    // The user's scene may lack a file, which is no fault of the GPU's.
    await gpu.render(first, neverAborted(), ignoreProgress).catch(() => {});
    [this.#gpu, this.#isGpuInteractive] = [gpu, this.forcedDevice === "gpu"];
    this.onchange("gpu", "On your GPU, with WebGPU");
  }

  /** Sets a file in every worker, or removes it if `bytes` is undefined. */
  setFile(name: string, bytes: Uint8Array | undefined): void {
    if (bytes) this.files.set(name, bytes);
    else this.files.delete(name);
    for (const worker of this.#workers) void worker.call("setFile", name, bytes);
  }

  /**
   * Fetches the full-size Milky Way panorama, once, and gives it to every worker. Rough pictures
   * make do with the small one in the WebAssembly. After a failure, the next call tries again.
   */
  fetchMilkyWay(): Promise<void> {
    const fetchBoth = async (): Promise<void> => {
      try {
        this.resources.milkyWay = await Promise.all([
          fetchBytes(milkyWayFullUrl),
          fetchBytes(milkyWayHalfUrl),
        ]);
      } catch {
        this.#milkyWay = null;
        throw new Error("the Milky Way could not be fetched; is the network down?");
      }
      for (const worker of this.#workers)
        void worker.call("setMilkyWay", ...this.resources.milkyWay);
    };
    return (this.#milkyWay ??= fetchBoth());
  }

  /** Has a worker load a scene's files. Returns any warning, and throws if one cannot be loaded. */
  async validateAssets(text: string): Promise<string | undefined> {
    // With a reading given, the "meter" task only loads the files.
    const request: RenderRequest = {
      text,
      frame: null,
      width: 1,
      height: 1,
      purpose: "rough",
      reading: { stops: 0, peak: null },
    };
    const { utilityWorker } = this.pool;
    const [, warning] = await Promise.all([
      utilityWorker.call("meter", request),
      utilityWorker.call("warning"),
    ]);
    return warning;
  }

  /**
   * Forgets the measured frame times, since a newly opened scene may cost far more than the last.
   */
  resetPixelBudgets(): void {
    this.#budgets = { cpu: new PixelBudget(), gpu: new PixelBudget() };
  }

  /** Renders one frame of a moving view, with as many pixels as there is time for. */
  async renderMoving(
    requestFor: RequestForPixels,
    motion: Motion,
    signal: AbortSignal,
  ): Promise<RenderResult & { request: RenderRequest }> {
    const device =
      (this.#isGpuInteractive || motion === "turntable") && this.#gpu?.worker.isIdle
        ? "gpu"
        : "cpu";
    const [budget, started] = [this.#budgets[device], performance.now()];
    const request = requestFor(budget.pixels(motion));
    const rendered = await this.render(request, signal, ignoreProgress, device);
    const milliseconds = performance.now() - started;
    budget.recordFrame(motion, request.width * request.height, milliseconds);
    // A GPU that takes twice the time allowed gives the interactive frames back to the pool.
    if (motion !== "turntable" && device === "gpu" && this.forcedDevice !== "gpu") {
      this.#isGpuInteractive = milliseconds < 2 * FRAME_TARGETS[motion].maxMs;
    }
    return { ...rendered, request };
  }

  /** Times the GPU, to decide whether it gets the interactive frames. */
  async benchmarkGpu(requestFor: RequestForPixels, signal: AbortSignal): Promise<void> {
    if (!this.#gpu || this.#isGpuInteractive) return;
    const request = requestFor(GPU_BENCHMARK_FACTOR * this.#budgets.cpu.pixels("steering"));
    // The first render is not timed, since it may have shaders to compile.
    await this.render(request, signal, ignoreProgress);
    const started = performance.now();
    await this.render(request, signal, ignoreProgress);
    this.#isGpuInteractive = performance.now() - started < FRAME_TARGETS.steering.maxMs;
  }

  /** Renders on the GPU if there is one and `device` is "gpu", and otherwise on the pool. */
  async render(
    request: RenderRequest,
    signal: AbortSignal,
    progress: ProgressListener,
    device = "gpu",
  ): Promise<RenderResult> {
    if (request.purpose !== "rough")
      await Promise.race([this.fetchMilkyWay(), rejectOnAbort(signal)]);
    const gpu = device === "gpu" ? this.#gpu : null;
    if (!gpu) return this.pool.render(request, signal, progress);
    try {
      return await gpu.render(request, signal, progress);
    } catch (thrown) {
      signal.throwIfAborted();
      // If the pool cannot meter the scene either, the scene is at fault, and this throws its
      // error.
      await this.pool.utilityWorker.call("meter", request);
      this.#workers.pop()?.terminate();
      this.#gpu = null;
      this.#announceCpu("the GPU was lost");
      showNotice(
        `The GPU was lost, and the processor has taken over. ${formatProblem(toProblem(thrown))}`,
      );
      return this.pool.render(request, signal, progress);
    }
  }

  #announceCpu(why: string): void {
    const { length } = this.pool.workers;
    this.onchange(
      "cpu",
      `On ${length} ${length > 1 ? "workers" : "worker"} with WebAssembly SIMD · ${why}`,
    );
  }
}
