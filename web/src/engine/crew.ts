// Workers that share the tiles of each picture.

import { aborted, sleep } from "../dom";
import type { Reading, Shot } from "../types";
import { Hand, type Kit } from "./hand";
import type { Bytes } from "./worker";

/** The most workers. Each holds its own copy of the sky and of every file. */
const MOST_HANDS = 8;
/** A worker is given up to this many rough tiles at a time. Fine ones come singly, so that it can soon stop. */
const MOST_TILES = 8;
/** One that has not come back this many milliseconds after its picture was given up is replaced. */
const PATIENCE = 700;

export type Progress = (done: number) => void;
export interface Rendered {
  bytes: Bytes;
  reading?: Reading;
}

export class Crew {
  readonly hands: Hand[];
  /** It gathers the tiles. */
  readonly #leader: Hand;

  constructor(kit: Kit) {
    const count = Math.min(navigator.hardwareConcurrency || 2, MOST_HANDS);
    this.#leader = new Hand(kit);
    this.hands = [this.#leader, ...Array.from({ length: count - 1 }, () => new Hand(kit))];
  }

  /** The one for any other task. */
  get spare(): Hand {
    return this.hands.at(-1) ?? this.#leader;
  }

  /** There must be only one picture under way. */
  async render(shot: Shot, signal: AbortSignal, progress: Progress): Promise<Rendered> {
    signal.throwIfAborted();
    const over = new AbortController();
    try {
      return await Promise.race([this.#share(shot, over.signal, progress), aborted(signal)]);
    } finally {
      over.abort();
      if (signal.aborted) await this.#recall();
    }
  }

  async #share(shot: Shot, over: AbortSignal, progress: Progress): Promise<Rendered> {
    const leader = this.#leader;
    const { tiles, reading } = await leader.call("begin", shot);
    let [next, done] = [0, 0];
    await new Promise<void>((resolve, reject) => {
      const work = async (hand: Hand): Promise<void> => {
        // One that is busy joins in when it can, and is not waited for.
        await hand.idle();
        while (next < tiles && !over.aborted) {
          const share = Math.ceil((tiles - next) / (2 * this.hands.length));
          const [first, count] = [next, shot.purpose === "rough" ? Math.min(share, MOST_TILES) : 1];
          next += count;
          const made = await hand.call("tiles", { ...shot, reading }, first, count);
          if (over.aborted) return;
          void leader.call("receive", first, made);
          progress((done += count) / tiles);
        }
        if (done === tiles) resolve();
      };
      for (const hand of this.hands) work(hand).catch(reject);
    });
    over.throwIfAborted();
    // A telescope's picture has no tiles, and is all made here.
    let finished = 0;
    leader.onpart = (part) => progress((finished += part));
    return { bytes: await leader.call("finish"), reading };
  }

  async #recall(): Promise<void> {
    await Promise.race([Promise.all(this.hands.map((hand) => hand.idle())), sleep(PATIENCE)]);
    for (const hand of this.hands) if (!hand.isIdle) hand.restart();
  }
}
