// The page's side of the one worker that renders on WebGPU. The worker's side is `web/rust/gpu.rs`.
// `WorkerResources` are what a worker starts with: the WebAssembly module and the files.

import type { RenderRequest } from "../types";
import { WorkerHandle, type WorkerResources } from "./worker-handle";
import type { ProgressListener, RenderResult } from "./worker-pool";

/**
 * Why WebGPU cannot be used, for the user, or null if it can. A software adapter is refused by
 * default, since it is slower than the CPU workers.
 */
export async function gpuUnavailableReason(allowSoftware: boolean): Promise<string | null> {
  const adapter =
    "gpu" in navigator ? await navigator.gpu.requestAdapter().catch(() => null) : null;
  if (!adapter) return "no WebGPU";
  if (adapter.info.isFallbackAdapter && !allowSoftware) return "WebGPU is only software here";
  // The renderer needs JavaScript Promise Integration to wait for the GPU.
  return "Suspending" in WebAssembly ? null : "WebGPU needs a newer browser";
}

export class GpuRenderer {
  readonly worker: WorkerHandle;
  /** The tail of the queue of renders. The worker takes one picture at a time. */
  #queue: Promise<unknown> = Promise.resolve();

  constructor(resources: WorkerResources) {
    this.worker = new WorkerHandle(resources);
  }

  /** Renders a picture. An abort rejects at once, while the worker stops in its own time. */
  render(
    request: RenderRequest,
    signal: AbortSignal,
    progress: ProgressListener,
  ): Promise<RenderResult> {
    return new Promise((resolve, reject) => {
      // `finished` removes the abort listeners once the worker is done with this picture.
      const [finished, { worker }] = [new AbortController(), this];
      const work = async (): Promise<void> => {
        signal.throwIfAborted();
        signal.addEventListener("abort", () => void worker.call("stopGpu"), {
          signal: finished.signal,
        });
        // The worker reports each further fraction of the picture, and `progress` takes the total.
        let done = 0;
        worker.onprogress = (fraction) => signal.aborted || progress((done += fraction));
        resolve({ bytes: await worker.call("renderOnGpu", request) });
      };
      signal.addEventListener("abort", () => reject(signal.reason), { signal: finished.signal });
      this.#queue = this.#queue
        .then(work)
        .catch(reject)
        .finally(() => finished.abort());
    });
  }
}
