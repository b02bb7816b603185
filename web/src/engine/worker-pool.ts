// A pool of web workers that render the tiles of one picture in parallel, on the CPU.
//
// The workers share no memory. One of them, the leader, meters the scene (finds its automatic
// exposure) and says how many tiles there are. Every worker then renders tiles, which the page
// forwards to the leader, and the leader develops the picture (glare, tone mapping and encoding).

import { rejectOnAbort, sleep } from "../dom";
import type { MeterReading, RenderRequest } from "../types";
import type { Bytes } from "./worker";
import { WorkerHandle, type WorkerResources } from "./worker-handle";

/** The pool is no larger than this, since each worker holds its own sky texture and files. */
const MAX_WORKERS = 8;
/** A rough preview's tiles go out in batches. Others go singly, so that a render can stop soon. */
const MAX_TILES_PER_BATCH = 8;
/** A worker that is still busy this long after its picture was cancelled is restarted. */
const CANCEL_TIMEOUT_MS = 700;

/** Is called with the fraction of the picture that is done, from 0 to 1. */
export type ProgressListener = (done: number) => void;
export interface RenderResult {
  /** RGBA pixels or a file, according to the request's purpose. */
  bytes: Bytes;
  /** The metered exposure that was used. A picture from the GPU, not this pool, has none. */
  reading?: MeterReading;
}

export class WorkerPool {
  readonly workers: WorkerHandle[];
  /** The worker that gathers the tiles. It renders tiles too. */
  readonly #leader: WorkerHandle;

  constructor(resources: WorkerResources) {
    const count = Math.min(navigator.hardwareConcurrency || 2, MAX_WORKERS);
    this.#leader = new WorkerHandle(resources);
    this.workers = [
      this.#leader,
      ...Array.from({ length: count - 1 }, () => new WorkerHandle(resources)),
    ];
  }

  /**
   * The worker for small tasks beside a render, such as metering. It is the leader only if alone.
   */
  get utilityWorker(): WorkerHandle {
    return this.workers.at(-1) ?? this.#leader;
  }

  /** Renders a picture. The caller must not start another until this one has settled. */
  async render(
    request: RenderRequest,
    signal: AbortSignal,
    progress: ProgressListener,
  ): Promise<RenderResult> {
    signal.throwIfAborted();
    const finished = new AbortController();
    try {
      return await Promise.race([
        this.#renderTiles(request, finished.signal, progress),
        rejectOnAbort(signal),
      ]);
    } finally {
      finished.abort();
      if (signal.aborted) await this.#restartBusyWorkers();
    }
  }

  /** `finished` is aborted once `render` stops waiting, so that no more tiles are handed out. */
  async #renderTiles(
    request: RenderRequest,
    finished: AbortSignal,
    progress: ProgressListener,
  ): Promise<RenderResult> {
    const leader = this.#leader;
    const { tileCount, reading } = await leader.call("begin", request);
    let [next, done] = [0, 0];
    await new Promise<void>((resolve, reject) => {
      const work = async (worker: WorkerHandle): Promise<void> => {
        // A busy worker joins in when it is free. The picture does not wait for it.
        await worker.idle();
        while (next < tileCount && !finished.aborted) {
          // Guided self-scheduling: batches shrink toward the end, so that the workers end
          // together.
          const batchSize = Math.ceil((tileCount - next) / (2 * this.workers.length));
          const [first, count] = [
            next,
            request.purpose === "rough" ? Math.min(batchSize, MAX_TILES_PER_BATCH) : 1,
          ];
          next += count;
          const renderedTiles = await worker.call(
            "renderTiles",
            { ...request, reading },
            first,
            count,
          );
          if (finished.aborted) return;
          leader.call("receiveTiles", first, renderedTiles).catch(reject);
          progress((done += count) / tileCount);
        }
        if (done === tileCount) resolve();
      };
      for (const worker of this.workers) work(worker).catch(reject);
    });
    finished.throwIfAborted();
    // A polarized picture has no tiles. The leader renders all of it in `finish`, and reports
    // progress.
    let developed = 0;
    leader.onprogress = (fraction) => progress((developed += fraction));
    return { bytes: await leader.call("finish"), reading };
  }

  async #restartBusyWorkers(): Promise<void> {
    await Promise.race([
      Promise.all(this.workers.map((worker) => worker.idle())),
      sleep(CANCEL_TIMEOUT_MS),
    ]);
    for (const worker of this.workers) if (!worker.isIdle) worker.restart();
  }
}
