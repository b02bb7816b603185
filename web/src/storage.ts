// Keeps the user's work over a reload: the scene in Web Storage, and imported files in IndexedDB.
// Nothing leaves the browser.

import { createStore, entries, set } from "idb-keyval";

import { showNotice } from "./notice";
import type { SavedScene } from "./scene";

/** This is stored as JSON, so renaming a field would lose users' saved work. */
export interface SavedWork extends SavedScene {
  playing: boolean;
}

// The key includes the path, since one origin may host several copies of this page.
const STORAGE_KEY = `kerr-render ${location.pathname.replace(/index\.html$/, "")}`;
const CANNOT_SAVE = "This browser will not keep your work over a reload. Save it before you leave.";
/** A stored file under this size is loaded even if the scene does not name it, for Undo's sake. */
const ALWAYS_LOADED_BYTES = 4 << 20;
const fileStore = createStore(STORAGE_KEY, "files");
let hasWarned = false;

function warnCannotSave(): void {
  if (!hasWarned) showNotice(CANNOT_SAVE);
  hasWarned = true;
}

/** This tab's own work, from `sessionStorage`. A new tab gets the last that any tab saved. */
export function loadSavedWork(): SavedWork | null {
  try {
    return JSON.parse(
      sessionStorage.getItem(STORAGE_KEY) ?? localStorage.getItem(STORAGE_KEY) ?? "null",
    ) as SavedWork | null;
  } catch {
    return null;
  }
}

export function saveWork(work: SavedWork): void {
  try {
    for (const store of [sessionStorage, localStorage])
      store.setItem(STORAGE_KEY, JSON.stringify(work));
  } catch {
    warnCannotSave();
  }
}

/**
 * The stored files, by name. Every render worker gets a copy of each, so a large one is left out
 * unless its name occurs in the saved work.
 */
export async function loadSavedFiles(): Promise<Map<string, Uint8Array>> {
  const [stored, work] = [
    await entries<string, Uint8Array>(fileStore).catch(() => []),
    JSON.stringify(loadSavedWork()),
  ];
  const isNamed = (name: string): boolean => work.includes(JSON.stringify(name).slice(1, -1));
  return new Map(
    stored.filter(([name, bytes]) => bytes.length < ALWAYS_LOADED_BYTES || isNamed(name)),
  );
}

export async function saveFile(name: string, bytes: Uint8Array): Promise<void> {
  await set(name, bytes, fileStore).catch(warnCannotSave);
}
