// What outlasts a reload. It stays in this browser.

import { createStore, entries, set } from "idb-keyval";

import { tell } from "./notice";
import type { Kept } from "./scene";

export interface Work extends Kept {
  playing: boolean;
}

// Several copies of the studio may be on one host.
const NAME = `kerr-render ${location.pathname.replace(/index\.html$/, "")}`;
const FULL = "This browser will not keep your work over a reload. Save it before you leave.";
/** A kept file of under this many bytes is loaded even if the work does not name it, so that Undo finds it. */
const SMALL = 4 << 20;
const files = createStore(NAME, "files");
let isTold = false;

function lost(): void {
  if (!isTold) tell(FULL);
  isTold = true;
}

/** A tab has its own, and a new one starts from the latest. */
export function lastWork(): Work | null {
  try {
    return JSON.parse(
      sessionStorage.getItem(NAME) ?? localStorage.getItem(NAME) ?? "null",
    ) as Work | null;
  } catch {
    return null;
  }
}

export function keepWork(work: Work): void {
  try {
    for (const store of [sessionStorage, localStorage]) store.setItem(NAME, JSON.stringify(work));
  } catch {
    lost();
  }
}

/** Every worker gets a copy of each, so a large one that the work no longer names is left where it is. */
export async function keptFiles(): Promise<Map<string, Uint8Array>> {
  const [all, work] = [
    await entries<string, Uint8Array>(files).catch(() => []),
    JSON.stringify(lastWork()),
  ];
  const isNamed = (name: string): boolean => work.includes(JSON.stringify(name).slice(1, -1));
  return new Map(all.filter(([name, bytes]) => bytes.length < SMALL || isNamed(name)));
}

export async function keepFile(name: string, bytes: Uint8Array): Promise<void> {
  await set(name, bytes, files).catch(lost);
}
