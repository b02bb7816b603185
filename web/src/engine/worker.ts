// The script that runs in each web worker, with a WebAssembly instance of its own.
//
// Each message from the page's `WorkerHandle` names one of `tasks`, and gets one reply. Progress
// messages may come before that. `worker-pool.ts` describes how the tasks make up a picture.

import {
  type InitOutput,
  RenderWorker,
  initSync,
  setFile,
  setGpuRequest,
  setMilkyWay,
  setProgressListener,
  stopGpu,
  takeGpuResult,
} from "../../pkg/kerr";
import {
  type MeterReading,
  type Outline,
  type Problem,
  type RenderRequest,
  toProblem,
} from "../types";

export type Bytes = Uint8Array<ArrayBuffer>;
export type Tasks = typeof tasks;
/** A message from the page. Its reply has the same `id`. */
export interface Call {
  id: number;
  task: keyof Tasks;
  args: unknown[];
}
/**
 * A task's result, its failure, or a further `fraction` of progress. After a failure with `crashed`
 * set, such as a panic, the WebAssembly instance cannot be used again.
 */
export type Reply =
  | { id: number; result: unknown }
  | { id: number; problem: Problem; crashed: boolean }
  | { fraction: number };

/**
 * JavaScript Promise Integration: wraps an export so that it can suspend, and returns a promise.
 */
const { promising } = WebAssembly as unknown as { promising(run: () => void): () => Promise<void> };

let wasm: InitOutput;
let renderer: RenderWorker;
/** Whether the files have changed since the last GPU render, whose cache is then stale. */
let hasNewFiles = false;

/**
 * Most of these are thin wrappers of `RenderWorker`, which `web/rust/worker.rs` documents. `meter`
 * finds a scene's automatic exposure, `warning` is about the files that it loaded, and `outlines`
 * are those of the shadow and of the disk's images. One worker leads each picture: it is sent
 * `begin`, then `receiveTiles` with what all workers rendered, and then `finish`.
 */
const tasks = {
  start(module: WebAssembly.Module): void {
    wasm = initSync({ module });
    renderer = new RenderWorker();
    setProgressListener((fraction: number) => reply({ fraction }));
  },
  setFile(name: string, bytes: Uint8Array | undefined): void {
    setFile(name, bytes);
    clearCaches();
  },
  /** Supplies the built-in sky panorama, as JPEGs at full and at half size. */
  setMilkyWay(full: Uint8Array, half: Uint8Array): void {
    setMilkyWay(full, half);
    clearCaches();
  },
  meter: (request: RenderRequest) =>
    JSON.parse(renderer.meter(JSON.stringify(request))) as MeterReading,
  warning: (): string | undefined => renderer.warning(),
  outlines: (request: RenderRequest) =>
    JSON.parse(renderer.outlines(JSON.stringify(request))) as Outline[],
  begin: (request: RenderRequest) =>
    JSON.parse(renderer.begin(JSON.stringify(request))) as {
      tileCount: number;
      reading: MeterReading;
    },
  renderTiles(request: RenderRequest, first: number, count: number): Float32Array[] {
    const json = JSON.stringify(request);
    return Array.from({ length: count }, (_, index) => renderer.renderTile(json, first + index));
  },
  receiveTiles(first: number, tiles: Float32Array[]): void {
    tiles.forEach((tile, index) => renderer.receiveTile(first + index, tile));
  },
  finish: () => renderer.finish() as Bytes,
  async renderOnGpu(request: RenderRequest): Promise<Bytes> {
    setGpuRequest(JSON.stringify(request), hasNewFiles);
    hasNewFiles = false;
    // This must be the raw export: no JavaScript wrapper may be on the stack when it suspends.
    await promising(wasm.runGpu)();
    return takeGpuResult() as Bytes;
  },
  stopGpu: (): void => stopGpu(),
};

function clearCaches(): void {
  renderer.clearCaches();
  hasNewFiles = true;
}

function reply(message: Reply, transfer: Transferable[] = []): void {
  self.postMessage(message, { transfer });
}

async function runTask({ id, task, args }: Call): Promise<void> {
  try {
    const result: unknown = await (tasks[task] as (...args: unknown[]) => unknown)(...args);
    // Typed arrays in the result are transferred to the page, and not copied.
    const arrays = [result].flat().filter((item) => ArrayBuffer.isView(item));
    reply(
      { id, result },
      arrays.map((array) => array.buffer),
    );
  } catch (thrown) {
    // An expected failure is thrown as a string of JSON. An `Error` is a panic or a trap.
    if (thrown instanceof Error) console.error(thrown);
    reply({ id, problem: toProblem(thrown), crashed: thrown instanceof Error });
  }
}

self.addEventListener("message", (event: MessageEvent<Call>) => void runTask(event.data));
