// The worker that renders on WebGPU.

import type { Shot } from "../types";
import type { Progress, Rendered } from "./crew";
import { Hand, type Kit } from "./hand";

/** Why WebGPU cannot be used, if it cannot. One that is only software is slower than the workers are. */
export async function lackOfGpu(takesSoftware: boolean): Promise<string | null> {
  const adapter =
    "gpu" in navigator ? await navigator.gpu.requestAdapter().catch(() => null) : null;
  if (!adapter) return "no WebGPU";
  if (adapter.info.isFallbackAdapter && !takesSoftware) return "WebGPU is only software here";
  return "Suspending" in WebAssembly ? null : "WebGPU needs a newer browser";
}

export class Gpu {
  readonly hand: Hand;
  /** It makes one picture at a time. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(kit: Kit) {
    this.hand = new Hand(kit);
  }

  /** A picture that is given up is not waited for. */
  render(shot: Shot, signal: AbortSignal, progress: Progress): Promise<Rendered> {
    return new Promise((resolve, reject) => {
      const [over, { hand }] = [new AbortController(), this];
      const work = async (): Promise<void> => {
        signal.throwIfAborted();
        signal.addEventListener("abort", () => void hand.call("stopGpu"), { signal: over.signal });
        let done = 0;
        hand.onpart = (part) => signal.aborted || progress((done += part));
        resolve({ bytes: await hand.call("renderOnGpu", shot) });
      };
      signal.addEventListener("abort", () => reject(signal.reason), { signal: over.signal });
      this.#turn = this.#turn
        .then(work)
        .catch(reject)
        .finally(() => over.abort());
    });
  }
}
