// The page's end of one worker.

import type { Problem } from "../types";
import type { Reply, Request, Tasks } from "./worker";

/** What every worker is given at its start. */
export interface Kit {
  module: WebAssembly.Module;
  files: Map<string, Uint8Array>;
  sky?: [Uint8Array, Uint8Array];
}

const CRASHED: Problem = {
  message: "the renderer stopped, most likely for want of memory",
  help: "try a smaller picture or smaller files, or the program",
};

export class Hand {
  /** Is told of each part of a picture that one long task has finished. */
  onpart: (part: number) => void = () => {};
  #worker!: Worker;
  #count = 0;
  #hasWorked = false;
  #last: Promise<unknown> = Promise.resolve();
  readonly #waiting = new Map<
    number,
    { resolve(result: never): void; reject(problem: Problem): void }
  >();

  constructor(readonly kit: Kit) {
    this.#start();
  }

  get isIdle(): boolean {
    return this.#waiting.size === 0;
  }

  /** Waits for all that it has been asked so far. */
  async idle(): Promise<void> {
    await this.#last;
  }

  call<K extends keyof Tasks>(
    task: K,
    ...values: Parameters<Tasks[K]>
  ): Promise<Awaited<ReturnType<Tasks[K]>>> {
    const request: Request = { id: this.#count++, task, values };
    const answer = new Promise<never>((resolve, reject) =>
      this.#waiting.set(request.id, { resolve, reject }),
    );
    this.#worker.postMessage(request, []);
    this.#last = answer.catch(() => {});
    return answer;
  }

  /** Ends it in the middle of whatever it is doing. */
  end(why: Problem = { message: "the work was given up" }): void {
    this.#worker.terminate();
    for (const { reject } of this.#waiting.values()) reject(why);
    this.#waiting.clear();
  }

  restart(why?: Problem): void {
    this.end(why);
    this.#start();
  }

  #start(): void {
    this.#hasWorked = false;
    this.#worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    this.#worker.addEventListener("message", (event: MessageEvent<Reply>) =>
      this.#hear(event.data),
    );
    this.#worker.addEventListener("error", () =>
      this.end({ message: "a worker could not be started; reload the page" }),
    );
    void this.call("start", this.kit.module);
    if (this.kit.sky) void this.call("giveSky", ...this.kit.sky);
    for (const [name, bytes] of this.kit.files) void this.call("give", name, bytes);
  }

  #hear(reply: Reply): void {
    if ("part" in reply) return this.onpart(reply.part);
    // One that could not even start would only do the same again.
    if ("crashed" in reply && reply.crashed && this.#hasWorked) return this.restart(CRASHED);
    this.#hasWorked ||= "result" in reply && reply.result !== undefined;
    const waiting = this.#waiting.get(reply.id);
    this.#waiting.delete(reply.id);
    if ("problem" in reply) waiting?.reject(reply.problem);
    else waiting?.resolve(reply.result as never);
  }
}
