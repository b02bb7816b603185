// A worker. Each message names one of its tasks, and gets one reply.

import {
  Easel,
  type InitOutput,
  askGpu,
  fetchFromGpu,
  giveFile,
  giveSky,
  initSync,
  listen,
  stopGpu,
} from "../../pkg/kerr";
import { type Outline, type Problem, type Reading, type Shot, problemOf } from "../types";

export type Bytes = Uint8Array<ArrayBuffer>;
export type Tasks = typeof tasks;
export interface Request {
  id: number;
  task: keyof Tasks;
  values: unknown[];
}
/** A worker that has `crashed` can do no more. */
export type Reply =
  | { id: number; result: unknown }
  | { id: number; problem: Problem; crashed: boolean }
  | { part: number };

/** JavaScript Promise Integration. */
const { promising } = WebAssembly as unknown as { promising(run: () => void): () => Promise<void> };

let wasm: InitOutput;
let easel: Easel;
let hasNewFiles = false;

const tasks = {
  start(module: WebAssembly.Module): void {
    wasm = initSync({ module });
    easel = new Easel();
    listen((part: number) => reply({ part }));
  },
  give(name: string, bytes: Uint8Array | undefined): void {
    giveFile(name, bytes);
    forget();
  },
  giveSky(whole: Uint8Array, half: Uint8Array): void {
    giveSky(whole, half);
    forget();
  },
  meter: (shot: Shot) => JSON.parse(easel.meter(JSON.stringify(shot))) as Reading,
  warning: (): string | undefined => easel.warning(),
  outlines: (shot: Shot) => JSON.parse(easel.outlines(JSON.stringify(shot))) as Outline[],
  begin: (shot: Shot) =>
    JSON.parse(easel.begin(JSON.stringify(shot))) as { tiles: number; reading: Reading },
  tiles(shot: Shot, first: number, count: number): Float32Array[] {
    const json = JSON.stringify(shot);
    return Array.from({ length: count }, (_, index) => easel.tile(json, first + index));
  },
  receive(first: number, tiles: Float32Array[]): void {
    tiles.forEach((tile, index) => easel.receive(first + index, tile));
  },
  finish: () => easel.finish() as Bytes,
  async renderOnGpu(shot: Shot): Promise<Bytes> {
    askGpu(JSON.stringify(shot), hasNewFiles);
    hasNewFiles = false;
    await promising(wasm.runGpu)();
    return fetchFromGpu() as Bytes;
  },
  stopGpu: (): void => stopGpu(),
};

function forget(): void {
  easel.forget();
  hasNewFiles = true;
}

function reply(message: Reply, transfer: Transferable[] = []): void {
  self.postMessage(message, { transfer });
}

async function serve({ id, task, values }: Request): Promise<void> {
  try {
    const result: unknown = await (tasks[task] as (...values: unknown[]) => unknown)(...values);
    const arrays = [result].flat().filter((part) => ArrayBuffer.isView(part));
    reply(
      { id, result },
      arrays.map((array) => array.buffer),
    );
  } catch (thrown) {
    if (thrown instanceof Error) console.error(thrown);
    reply({ id, problem: problemOf(thrown), crashed: thrown instanceof Error });
  }
}

self.addEventListener("message", (event: MessageEvent<Request>) => void serve(event.data));
