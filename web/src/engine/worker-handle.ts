// The page's handle to one web worker: calls to the tasks in `worker.ts` as promises, and a restart
// if the worker crashes.

import type { Problem } from "../types";
import type { Call, Reply, Tasks } from "./worker";

/**
 * What a worker is given when it starts or restarts. All handles share one, which is kept current.
 */
export interface WorkerResources {
  module: WebAssembly.Module;
  /** The user's files, by name. */
  files: Map<string, Uint8Array>;
  /** The sky panorama's JPEGs at full and at half size, once they have been fetched. */
  milkyWay?: [Uint8Array, Uint8Array];
}

/** "The program" is the command-line renderer. */
const CRASHED: Problem = {
  message: "the renderer stopped, most likely for want of memory",
  help: "try a smaller picture or smaller files, or the program",
};

export class WorkerHandle {
  /** Called during a long task with each further fraction of the picture, not with the total. */
  onprogress: (fraction: number) => void = () => {};
  #worker!: Worker;
  #nextId = 0;
  /** Whether this worker has returned a value, which the calls that set it up do not. */
  #hasReturnedResult = false;
  #lastCall: Promise<unknown> = Promise.resolve();
  /** The calls that have no reply yet, by id. */
  readonly #pending = new Map<
    number,
    { resolve(result: never): void; reject(problem: Problem): void }
  >();

  constructor(readonly resources: WorkerResources) {
    this.#start();
  }

  get isIdle(): boolean {
    return this.#pending.size === 0;
  }

  /**
   * Waits for the latest call to settle. Synchronous tasks run in order, so earlier ones have too.
   */
  async idle(): Promise<void> {
    await this.#lastCall;
  }

  /** Runs a task in the worker. The arguments are copied. A failure rejects with a `Problem`. */
  call<K extends keyof Tasks>(
    task: K,
    ...args: Parameters<Tasks[K]>
  ): Promise<Awaited<ReturnType<Tasks[K]>>> {
    const message: Call = { id: this.#nextId++, task, args };
    const answer = new Promise<never>((resolve, reject) =>
      this.#pending.set(message.id, { resolve, reject }),
    );
    const transfer: Transferable[] = [];
    this.#worker.postMessage(message, transfer);
    this.#lastCall = answer.catch(() => {});
    return answer;
  }

  /** Kills the worker at once, and rejects every pending call with `why`. */
  terminate(why: Problem = { message: "the work was given up" }): void {
    this.#worker.terminate();
    for (const { reject } of this.#pending.values()) reject(why);
    this.#pending.clear();
  }

  restart(why?: Problem): void {
    this.terminate(why);
    this.#start();
  }

  #start(): void {
    this.#hasReturnedResult = false;
    this.#worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    this.#worker.addEventListener("message", (event: MessageEvent<Reply>) =>
      this.#onReply(event.data),
    );
    this.#worker.addEventListener("error", () =>
      this.terminate({ message: "a worker could not be started; reload the page" }),
    );
    void this.call("start", this.resources.module);
    if (this.resources.milkyWay) void this.call("setMilkyWay", ...this.resources.milkyWay);
    for (const [name, bytes] of this.resources.files) void this.call("setFile", name, bytes);
  }

  #onReply(reply: Reply): void {
    if ("fraction" in reply) return this.onprogress(reply.fraction);
    // A worker that crashes before its first result is not restarted, since it would crash again.
    if ("crashed" in reply && reply.crashed && this.#hasReturnedResult)
      return this.restart(CRASHED);
    this.#hasReturnedResult ||= "result" in reply && reply.result !== undefined;
    const pending = this.#pending.get(reply.id);
    this.#pending.delete(reply.id);
    if ("problem" in reply) pending?.reject(reply.problem);
    else pending?.resolve(reply.result as never);
  }
}
